"""What a JIT pays to check a kernel of about 1,000 instructions through the library."""

from collections.abc import Iterator

from common import Context, Figure, at_most, cpu_seconds, measure, measured
from speed_bench import instruction_count

SIZE = 1000


def run(context: Context) -> Iterator[Figure]:
    for chip in ("gfx942", "gfx1100", "gfx1200"):
        files = [file for file in context.corpus_files(chip) if not file.name.startswith("own-")]
        file = min(files, key=lambda candidate: abs(instruction_count(candidate) - SIZE))
        name = f"{chip} {file.name}, {instruction_count(file):,} instructions"
        new, kept = map(float, measure([context.program("jit"), file]).stdout.split())
        assembler = cpu_seconds(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}",
                                 "-filetype=obj", file, "-o", context.scratch / "out.o"])
        yield at_most(f"library call, {name}", kept * 1e3, 1, " ms")
        yield measured("  with a new context each time", new * 1e3, " ms")
        yield measured("  over a run of llvm-mc on it", kept / assembler)
