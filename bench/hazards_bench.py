"""The hazard check on compiler output: its errors, the weakened cures it notices, and its speed."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from common import ANALYSED, Command, Context, Figure, at_most, measure, measured

BUILDS = ("gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010",
          "gfx1030", "gfx1100", "gfx1100-wave64", "gfx1150", "gfx1150-wave64", "gfx1200",
          "gfx1200-wave64", "gfx1200-libclc", "gfx1250")
# Each weakened cure costs a check of its whole function, and these builds have many thousands.
SAMPLE_ONE_IN = {build: 5 for build in BUILDS if build.startswith("gfx1200") or "wave64" in build}
TIMED_RUNS = 5


def unexplained_errors(context: Context) -> Iterator[Figure]:
    files = context.corpus_files()
    command: Command = [context.waitless, "check", "-j", "1", "--format", "json", *files]
    findings = measure(command, ANALYSED).json()["findings"]
    errors = [f for f in findings if (f["kind"], f["severity"]) == ("hazard", "error")]
    faults = Counter(known_llvm_fault(Path(f["file"]), f["line"], f["rule"]) for f in errors)
    yield at_most("hazard errors that are no known LLVM fault", faults.pop(None, 0), 0)
    for fault, count in faults.most_common():
        yield measured(f"hazard errors from LLVM's fault: {fault}", count)


def known_llvm_fault(file: Path, line: int, rule: str) -> str | None:
    """The faults that docs/llvm.md reduces."""
    lines = file.read_text().splitlines()
    if rule == "trans-coexec" and "v_dual_" in lines[line - 1]:
        return "VOPD overwrites a transcendental's source"
    if rule.startswith("mfma-") and file.parent.name == "gfx9-4-generic":
        return "gfx9-4-generic is padded for gfx942 alone"
    if rule == "mfma-acc-read" and sum("v_mfma" in text for text in lines[line - 5:line]) > 1:
        return "only the nearest MFMA is weighed"
    return None


def program(context: Context, job: str, number: int, build: str) -> str:
    files = context.corpus_files(build)
    return measure([context.program("hazards"), job, str(number), *files]).stdout


def weakened_cures(context: Context, build: str) -> Iterator[Figure]:
    one_in = SAMPLE_ONE_IN.get(build, 1)
    rows = [line.split("\t") for line in program(context, "weaken", one_in, build).splitlines()]
    outcomes = Counter(outcome for _, _, _, outcome, _ in rows)
    sample = f", 1 in {one_in}" if one_in > 1 else ""
    yield measured(f"{build}: cures weakened{sample}", len(rows))
    if not rows:
        return
    by_default = outcomes["error"] + outcomes["warning"]
    yield measured(f"{build}: noticed by default", 100 * by_default / len(rows), "%")
    with_strict = by_default + outcomes["strict"]
    yield measured(f"{build}: noticed with --strict", 100 * with_strict / len(rows), "%")
    missed = Counter(kind for _, _, kind, outcome, _ in rows if outcome == "nothing")
    for kind, count in missed.most_common():
        yield measured(f"{build}: not noticed, {kind}", count)


def speed(context: Context, build: str) -> Figure:
    instructions, seconds = map(float, program(context, "time", TIMED_RUNS, build).split())
    return measured(f"{build}: hazard pass, an instruction", 1e9 * seconds / instructions, " ns")


def run(context: Context) -> Iterator[Figure]:
    yield from unexplained_errors(context)
    for build in BUILDS:
        yield from weakened_cures(context, build)
        yield speed(context, build)
