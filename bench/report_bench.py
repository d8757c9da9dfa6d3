"""How long a report on a real project is, and how the cost of each format grows with its size."""

from collections.abc import Iterator
from pathlib import Path

from common import ANALYSED, Command, Context, Figure, at_most, measure, measured, side_by_side

FEW, MANY = 3_000, 30_000
# Ten times the kernels may cost this much more for each, for the caches. Quadratic would be 10.
LINEAR = 1.5
KERNEL = "k{}:\n global_load_dword v1, v0, s[0:1]\n v_mov_b32 v2, v1\n s_endpgm\n"


def small_kernels(context: Context, count: int) -> Path:
    file = context.scratch / f"{count}.s"
    kernels = "".join(KERNEL.format(index) for index in range(count))
    file.write_text('.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n' + kernels)
    return file


def growth(context: Context) -> Iterator[Figure]:
    few, many = small_kernels(context, FEW), small_kernels(context, MANY)
    for form in ("text", "json", "sarif", "html"):
        check: Command = [context.waitless, "check", "-j", "1", "--all", "--format", form]
        short, long = side_by_side([*check, few], [*check, many], ANALYSED, runs=3)
        name = f"growth of time a kernel, {FEW:,} to {MANY:,} kernels, {form} ({long:.2f} s)"
        yield at_most(name, long / short * FEW / MANY, LINEAR)


def length(context: Context, name: str, paths: list[Path], most_lines: int,
           most_causes: int | None = None) -> Iterator[Figure]:
    lines = measure([context.waitless, "check", *paths], ANALYSED).stdout.splitlines()
    findings, _, _, causes, *_ = lines[0].split()  # "8686 findings have 22 causes, worst first:"
    yield measured(f"{name}: findings", int(findings))
    yield (at_most(f"{name}: causes", int(causes), most_causes) if most_causes
           else measured(f"{name}: causes", int(causes)))
    yield at_most(f"{name}: lines of text", len(lines), most_lines)


def run(context: Context) -> Iterator[Figure]:
    yield from growth(context)
    aiter = context.checkout("aiter") / "hsa"
    folders = [aiter / "gfx942" / folder for folder in ("pa", "mla", "bf16gemm")]
    yield from length(context, "AITER's gfx942 pa, mla and bf16gemm", folders, 600, 80)
    yield from length(context, "all of AITER", [aiter], 3000)
