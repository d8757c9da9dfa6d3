"""What telling paths apart costs, beside a sweep with --all-paths.

It sweeps the corpus with some waits deleted, since code with no finding pays nothing, and with
--data ROCm's kernel trees too.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from common import Context, Figure, at_most, measure, measured
from projects_bench import Batch, miopen_batches

COST_LIMIT = 3
MODES: tuple[list[str], ...] = (["--all-paths"], [])
CONFIGS = ("gfx942", "gfx1100", "gfx1200")
WAIT = re.compile(r"\s*s_wait(cnt|_loadcnt|_dscnt|_kmcnt)\b")
DELETE_ONE_IN = 10
HIPBLASLT_ONE_IN = 5  # its files are alike, and slow to assemble


def compare(context: Context, name: str, batches: list[Batch]) -> Iterator[Figure]:
    seconds, errors, merged = [0.0, 0.0], [0, 0], 0
    for batch in batches:
        for index, mode in enumerate(MODES):
            command = [str(context.waitless), "check", "-j1", "--format=json", *mode]
            command += batch.flags() + [str(file) for file in batch.files]
            sweep = measure(command, (0, 1, 2, 3))
            report = sweep.json()
            seconds[index] += sweep.cpu_seconds
            errors[index] += report["summary"]["errors"]
            merged += sum(finding["paths_merged"] and finding["severity"] == "error"
                          for finding in report["findings"])
    yield measured(f"{name}: errors on all paths", errors[0])
    yield measured(f"{name}: errors on feasible paths", errors[1])
    yield measured(f"{name}: of those, past the budget", merged)
    yield measured(f"{name}: CPU time with --all-paths", seconds[0], " s")
    yield at_most(f"{name}: CPU time over that", seconds[1] / seconds[0], COST_LIMIT, "x")


def weakened_corpus(context: Context) -> Path:
    waits = 0
    for file in context.corpus_files(*CONFIGS):
        kept = []
        for line in file.read_text().splitlines(keepends=True):
            is_wait = WAIT.match(line) is not None
            waits += is_wait
            if not is_wait or waits % DELETE_ONE_IN:
                kept.append(line)
        (context.scratch / f"{file.parent.name}-{file.name}").write_text("".join(kept))
    return context.scratch


def run(context: Context) -> Iterator[Figure]:
    yield from compare(context, "weakened corpus", [Batch([weakened_corpus(context)])])
    yield from compare(context, "AITER", [Batch(sorted(context.checkout("aiter").rglob("*.co")))])
    custom = sorted(context.checkout("hipBLASLt").rglob("CustomKernels/*.s"))
    yield from compare(context, "hipBLASLt", [Batch(custom[::HIPBLASLT_ONE_IN])])
    yield from compare(context, "MIOpen", miopen_batches(context.checkout("MIOpen"))[0])
