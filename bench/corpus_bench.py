"""`check` on compiler output: no false alarm, and every weakened wait judged rightly."""

from collections.abc import Iterator

from common import ANALYSED, Context, Figure, at_most, measure, measured

# Trying every mutant takes about seven minutes of CPU time.
SAMPLE_ONE_IN = 4


def run(context: Context) -> Iterator[Figure]:
    files = context.corpus_files()
    check = measure([context.waitless, "check", "-j", "1", "--format", "json", *files], ANALYSED)
    report = check.json()
    summary = report["summary"]
    yield measured("builds (a chip and its flags)", len({file.parent for file in files}))
    for total in ("files", "functions", "instructions"):
        yield measured(total, summary[total])
    # hazards_bench.py judges the hazard errors.
    errors = [f for f in report["findings"] if (f["kind"], f["severity"]) == ("wait", "error")]
    expert = sum(error["rule"].startswith("expert-") for error in errors)
    yield at_most("wait errors outside expert scheduling", len(errors) - expert, 0)
    yield measured("wait errors under expert scheduling (LLVM's: docs/llvm.md)", expert)
    yield at_most("functions not analysed", len(report["not_analysed"]), 0)
    yield measured("warnings", summary["warnings"])
    yield measured("instructions checked a CPU second", summary["instructions"] / check.cpu_seconds)

    mutation = measure([context.program("mutants"), str(SAMPLE_ONE_IN), *files])
    print(mutation.stderr, end="")
    totals = mutation.json()
    yield measured("mutants (one wait deleted or loosened)", totals["mutants"])
    yield measured(f"mutants tried (a seeded sample, 1 in {SAMPLE_ONE_IN})", totals["tried"])
    yield measured("tried mutants with a register fault", totals["faulty"])
    yield at_most("disagreements with the executor", totals["disagreements"], 0)
