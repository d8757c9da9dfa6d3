"""A small kernel generator that leaves the waits to waitless.

The kernel sums tiles of a matrix with their rows reversed, so each tile goes through LDS, the fast
memory that a workgroup shares. It is written in two schedules and with no waits at all. waitless
fills those in, and its clocks choose the schedule.

    PYTHONPATH=build/python python3 examples/generate.py > kernel.s
"""

import sys

import waitless

TARGET = "gfx942:xnack-"
WORKITEMS = 256
TILES = 4
TILE_BYTES = 4 * WORKITEMS


def load(tile: int) -> list[str]:
    return [f"global_load_dword v{4 + tile}, v1, s[4:5] offset:{tile * TILE_BYTES}"]


def add(tile: int) -> list[str]:
    return [f"ds_write_b32 v1, v{4 + tile} offset:{tile * TILE_BYTES}",
            "s_barrier",
            f"ds_read_b32 v8, v2 offset:{tile * TILE_BYTES}",
            "v_add_f32 v3, v3, v8"]


def generate(loads_first: bool) -> str:
    lines = ["s_load_dwordx4 s[4:7], s[0:1], 0",
             "v_lshlrev_b32 v1, 2, v0",
             f"v_sub_u32 v2, {TILE_BYTES - 4}, v1",
             "v_mov_b32 v3, 0"]
    steps = [(step, tile) for tile in range(TILES) for step in (load, add)]
    if loads_first:
        steps.sort(key=lambda pair: pair[0] is add)
    for step, tile in steps:
        lines += step(tile)
    lines += ["global_store_dword v1, v3, s[6:7]", "s_endpgm"]
    return (f'.amdgcn_target "amdgcn-amd-amdhsa--{TARGET}"\nsum_tiles:\n'
            + "".join(f"  {line}\n" for line in lines))


def main() -> None:
    kernels = {}
    for name, loads_first in [("tile by tile", False), ("loads first", True)]:
        fixed = waitless.fix(generate(loads_first), workgroup_size=WORKITEMS)
        waitless.assert_clean(fixed.text, workgroup_size=WORKITEMS)
        clocks = waitless.analyze(fixed.text, waves=1).functions[0].cycles
        print(f"{name}: {fixed.added} waits added, {clocks} clocks", file=sys.stderr)
        kernels[clocks] = fixed.text
    print(kernels[min(kernels)], end="")


if __name__ == "__main__":
    main()
