"""What `fix` costs beside `check`, and how that grows with the input."""

from collections.abc import Callable, Iterator
from pathlib import Path

import wait_text
from common import ANALYSED, Context, Figure, at_most, cpu_seconds, side_by_side

CHIPS = ("gfx900", "gfx942", "gfx1030", "gfx1100-wave64", "gfx1200", "gfx1250")
TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n'
FAULT = "global_load_dword v1, v0, s[0:1]\nv_mov_b32 v2, v1\n"
MODES: list[list[str]] = [[], ["--tighten"]]
SMALL_SIZE = 3000
LINEAR_GROWTH = 15  # for ten times the size; a square would give 100


def written(context: Context, text: str) -> Path:
    file = context.scratch / "input.s"
    file.write_text(text)
    return file


def beside_check(context: Context) -> Iterator[Figure]:
    """For the largest file of each chip, on one thread."""
    worst: dict[tuple[str, int], float] = {}
    for chip in CHIPS:
        text = max(context.corpus_files(chip), key=lambda file: file.stat().st_size).read_text()
        lines = text.splitlines(True)
        waits = [n for n, line in enumerate(lines) if wait_text.COUNTER_WAIT.match(line)]
        lost = set(waits[::10])
        some = "".join(line for n, line in enumerate(lines) if n not in lost)
        variants: list[tuple[str, int, str, list[str]]] = [
            ("fix, as compiled", 3, text, []),
            ("fix, a tenth of the waits deleted", 3, some, []),
            ("fix, every wait and cure deleted", 3, wait_text.without_waits_or_cures(text), []),
            ("fix --tighten, as compiled", 10, text, ["--tighten"]),
        ]
        for name, limit, variant, options in variants:
            file = written(context, variant)
            fix, check = side_by_side([context.waitless, "fix", "-j", "1", *options, file],
                                      [context.waitless, "check", "-j", "1", file], ANALYSED, 3)
            worst[name, limit] = max(fix / check, worst.get((name, limit), 0))
    for (name, limit), ratio in worst.items():
        yield at_most(f"CPU time over check's, worst chip: {name}", ratio, limit)


def label_differences(count: int) -> str:
    return "k:\n" + "".join(
        f"s_getpc_b64 s[4:5]\n.Lbase{n}:\ns_add_u32 s4, s4, .Lnext{n}-.Lbase{n}\n"
        f"s_addc_u32 s5, s5, 0\ns_setpc_b64 s[4:5]\n.Lnext{n}:\n{FAULT}"
        for n in range(count)) + "s_endpgm\n"


def table_addresses(count: int) -> str:
    return "k:\n" + "".join(
        f"s_getpc_b64 s[4:5]\n.Lbase{n}:\ns_add_u32 s4, s4, .Ltable-.Lbase{n}\n"
        f"s_addc_u32 s5, s5, 0\n{FAULT}" for n in range(count)) + "s_endpgm\n.Ltable:\n.long 42\n"


def numeric_branches(count: int) -> str:
    return "k:\n" + f"s_cbranch_execz 3\n{FAULT}" * count + "s_endpgm\n"


def kernels_through_the_assembler(count: int) -> str:
    return ".if 1\n.endif\n" + "".join(f".type k{n},@function\nk{n}:\n{FAULT}s_endpgm\n"
                                       for n in range(count))


def calls(count: int) -> str:
    return "".join(f".type k{n},@function\nk{n}:\ns_call_b64 s[30:31], f{n}\n{FAULT}s_endpgm\n"
                   f".type f{n},@function\nf{n}:\ns_waitcnt 0\ns_setpc_b64 s[30:31]\n"
                   for n in range(count))


SHAPES: list[Callable[[int], str]] = [label_differences, table_addresses, numeric_branches,
                                      kernels_through_the_assembler, calls]


def growth(context: Context) -> Iterator[Figure]:
    for shape in SHAPES:
        for options in MODES:
            small, large = (
                cpu_seconds([context.waitless, "fix", "-j", "1", *options,
                             written(context, TARGET + shape(count))], runs=2)
                for count in (SMALL_SIZE, 10 * SMALL_SIZE))
            name = f"{' '.join(('fix', *options))}, {shape.__name__.replace('_', ' ')}"
            yield at_most(f"{name}: CPU time for {10 * SMALL_SIZE:,} over that for {SMALL_SIZE:,}",
                          large / small, LINEAR_GROWTH)


def run(context: Context) -> Iterator[Figure]:
    yield from beside_check(context)
    yield from growth(context)
