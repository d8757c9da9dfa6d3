"""Synthetic kernels of any size, in the shapes that strain an analysis."""

import random
from collections.abc import Callable, Iterator

Shape = Callable[["Writer", int], Iterator[str]]


class Writer:
    """Writes correct code for one chip, with varied operands so that few lines repeat."""

    def __init__(self, chip: str) -> None:
        self.chip = chip
        self.random = random.Random(1)
        self.has_new_names = chip.startswith(("gfx11", "gfx12"))

    def wait(self, loads: int) -> str:
        if self.chip.startswith("gfx12"):
            return f"s_wait_loadcnt_dscnt {loads << 8:#x}"
        return f"s_waitcnt vmcnt({loads}) lgkmcnt(0)"

    def work(self, waits: bool = True) -> Iterator[str]:
        """Ten instructions, of which one load is left in flight."""
        pick = self.random.randrange
        far, near, offset = pick(8, 40), pick(40, 72), 4 * pick(512)
        word, lds_read = ("b32", "ds_load") if self.has_new_names else ("dword", "ds_read")
        yield f"global_load_{word} v{far}, v[0:1], off offset:{offset}"
        yield f"{lds_read}_b32 v{near}, v2 offset:{offset}"
        yield f"global_load_{word} v{pick(200, 250)}, v[0:1], off offset:{4 * pick(512)}"
        yield f"s_add_i32 s{pick(20, 60)}, s{pick(20, 60)}, {pick(64)}"
        yield f"v_mul_f32_e32 v{pick(72, 200)}, v{pick(72, 200)}, v{pick(72, 200)}"
        yield self.wait(1) if waits else "s_nop 0"
        yield f"v_fma_f32 v{pick(72, 200)}, v{far}, v{near}, v{pick(72, 200)}"
        yield f"v_add_f32_e32 v{pick(72, 200)}, v{near}, v{pick(72, 200)}"
        yield f"v_max_f32_e32 v{pick(72, 200)}, s{pick(4, 12)}, v{pick(72, 200)}"
        yield self.wait(0) if self.chip.startswith("gfx12") and waits else "s_nop 0"

    def branch(self, label: str) -> Iterator[str]:
        yield f"s_cmp_lt_i32 s{self.random.randrange(4, 24)}, {self.random.randrange(8)}"
        yield f"s_cbranch_scc1 {label}"


def straight(writer: Writer, size: int) -> Iterator[str]:
    for _ in range(size // 10):
        yield from writer.work()


def many_blocks(writer: Writer, size: int) -> Iterator[str]:
    for index in range(size // 23):
        yield from writer.branch(f".Lelse{index}")
        yield from writer.work()
        yield from (f"s_branch .Lend{index}", f".Lelse{index}:")
        yield from writer.work()
        yield f".Lend{index}:"


def nest(writer: Writer, name: str, depth: int) -> Iterator[str]:
    for level in range(depth):
        yield f".L{name}_{level}:"
        yield from writer.work()
    for level in reversed(range(depth)):
        yield from writer.branch(f".L{name}_{level}")


def many_loops(writer: Writer, size: int) -> Iterator[str]:
    for index in range(size // (12 * 8)):
        yield from nest(writer, f"nest{index}", 8)


def deep_loops(writer: Writer, size: int) -> Iterator[str]:
    """One nest, which deepens with the size."""
    yield from nest(writer, "nest", size // 12)


def tangled(writer: Writer, size: int) -> Iterator[str]:
    """Branches both ways between nearby blocks, which makes one large irreducible loop."""
    blocks = size // 12
    for index in range(blocks):
        yield f".Lblock{index}:"
        yield from writer.work()
        target = min(max(index + writer.random.randint(-20, 20), 0), blocks - 1)
        yield from writer.branch(f".Lblock{target}")


def no_waits(writer: Writer, size: int) -> Iterator[str]:
    """A finding in every ten instructions."""
    for _ in range(size // 10):
        yield from writer.work(waits=False)


SHAPES: list[Shape] = [straight, many_blocks, many_loops, deep_loops, tangled, no_waits]


def kernel(shape: Shape, chip: str, size: int) -> str:
    """A file with one kernel of about `size` instructions."""
    lines = (line if line.endswith(":") else f"\t{line}" for line in shape(Writer(chip), size))
    header = f'.amdgcn_target "amdgcn-amd-amdhsa--{chip}"\n.text\n{shape.__name__}:\n'
    return header + "\n".join(lines) + "\n\ts_endpgm\n"


def tangled_lds(blocks: int, unread: int = 0) -> str:
    """Each block writes LDS, and may go to one far from it. `unread` is a value that none reads."""
    lines = ['.amdgcn_target "amdgcn-amd-amdhsa--gfx942"', "k:", f"v_mov_b32 v255, {unread}",
             "v_lshlrev_b32 v254, 2, v0"]
    for i in range(blocks):
        lines += [f"b{i}:", f"v_add_f32 v{i % 251}, v{i * 7 % 251}, v{i * 11 % 251}",
                  f"s_add_u32 s{i % 53}, s{i * 5 % 53}, {i}", f"ds_write_b32 v254, v{i % 251}",
                  f"s_cbranch_scc1 b{i * 7919 % blocks}"]
    return "\n".join([*lines, "s_endpgm", ""])
