"""The cost of `check`, waits and hazards together: beside the assembler's, and as kernels grow."""

import re
from collections.abc import Iterator
from pathlib import Path

import shapes
from common import (ANALYSED, Command, Context, Figure, at_most, chip_of, measure, measured,
                    peak_bytes, side_by_side)

CONFIGS = ("gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200", "gfx1200-expert", "gfx1250")
COMPARED_SIZE = 30_000
COMPARED_SHAPES: list[shapes.Shape] = [shapes.straight, shapes.many_blocks, shapes.many_loops]
SMALL, LARGE = 100_000, 1_000_000
# Ten times the size may cost this much more an instruction, for the caches. Quadratic would be 10.
LINEAR = 1.5
FOR_COMPILER_OUTPUT, FOR_SHAPES = 1 / 18, 1 / 10


def check(context: Context, file: Path) -> Command:
    return [context.waitless, "check", "-j", "1", file]


def instruction_count(file: Path) -> int:
    return len(re.findall(r"^\t[a-z]", file.read_text(), re.MULTILINE))


def against_assembler(context: Context, name: str, chip: str, file: Path, most: float) -> Figure:
    output = context.scratch / "out.o"
    assemble: Command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}",
                         "-filetype=obj", file, "-o", output]
    measure(assemble)  # it must succeed, whereas check may find errors
    ours, theirs = side_by_side(check(context, file), assemble, ANALYSED, runs=15)
    times = f"{ours * 1e3:.1f} ms / {theirs * 1e3:.0f} ms"
    return at_most(f"check / llvm-mc, {name} ({times})", ours / theirs, most)


def write_kernel(context: Context, shape: shapes.Shape, chip: str, size: int) -> Path:
    file = context.scratch / f"{size}.s"
    file.write_text(shapes.kernel(shape, chip, size))
    return file


def growth(context: Context, shape: shapes.Shape, chip: str) -> Iterator[Figure]:
    small, large = (check(context, write_kernel(context, shape, chip, n)) for n in (SMALL, LARGE))
    name = f"{chip} {shape.__name__}"
    small_seconds, seconds = side_by_side(small, large, ANALYSED)
    peak = peak_bytes(large, ANALYSED)
    yield at_most(f"growth of time an instruction, {name} ({seconds:.2f} s)",
                  seconds / small_seconds * SMALL / LARGE, LINEAR)
    yield at_most(f"growth of memory an instruction, {name} ({peak / 1e6:.0f} MB)",
                  peak / peak_bytes(small, ANALYSED) * SMALL / LARGE, LINEAR)


def run(context: Context) -> Iterator[Figure]:
    for config in CONFIGS:
        sizes = {file: instruction_count(file) for file in context.corpus_files(config)}
        file = min(sizes, key=lambda candidate: abs(sizes[candidate] - COMPARED_SIZE))
        name = f"{config} {file.name}, {sizes[file]:,} instructions"
        yield against_assembler(context, name, chip_of(file), file, FOR_COMPILER_OUTPUT)
    for chip in ("gfx942", "gfx1200"):
        for shape in COMPARED_SHAPES:
            file = write_kernel(context, shape, chip, COMPARED_SIZE)
            yield against_assembler(context, f"{chip} {shape.__name__}", chip, file, FOR_SHAPES)
    yield measured(f"growth is from {SMALL:,} instructions to", LARGE)
    for chip in ("gfx942", "gfx1200"):
        for shape in shapes.SHAPES:
            yield from growth(context, shape, chip)
