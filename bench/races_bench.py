"""The race check against the workgroup executor, and its cost and reach on shipped kernels.

All draws are seeded. A mutant lacks one barrier, or one wait before a barrier.
"""

import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import corpus
import shapes
from common import (ANALYSED, Command, Context, Figure, at_least, at_most, measure, measured,
                    peak_bytes)

CHIPS = ("gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200")
BATCHES = 10
MUTATED_SAMPLE, MUTANTS_OF_EACH = 40, 5
ERRORS_DRAWN = 50


def draw(items: list[Any], count: int) -> list[Any]:
    return random.Random(1).sample(items, min(count, len(items)))


def check(context: Context, files: list[Path]) -> Command:
    return [context.waitless, "check", "-j1", "--format", "json", *files]


def mutants(context: Context, name: str, files: list[Path], most: int) -> Iterator[Figure]:
    counts = measure([context.program("races"), "mutate", str(most), *files]).json()
    yield measured(f"{name}: mutants tried", counts["tried"])
    yield measured(f"{name}: those that the executor shows to race", counts["racy"])
    yield at_least(f"{name}: share that gets a new error",
                   100 * counts["caught"] / counts["racy"], 99, "%")
    yield measured(f"{name}: undecided, or given a warning", counts["undecided"])


def sweep_beside_objdump(context: Context, files: list[Path]) -> tuple[list[Any], float, float]:
    """The reports and the two CPU times. The tools take turns, since the machine's speed drifts."""
    reports, ours, theirs = [], 0.0, 0.0
    for batch in (files[start::BATCHES] for start in range(BATCHES)):
        checked = measure(check(context, batch), ANALYSED)
        reports.append(checked.json())
        ours += checked.cpu_seconds
        theirs += measure(["sh", "-c", 'exec "$@" >/dev/null', "sh", "llvm-objdump-22", "-d",
                           *batch]).cpu_seconds
    return reports, ours, theirs


def decided(name: str, reports: list[Any]) -> Figure:
    total, unproved = (sum(report["summary"][count] for report in reports)
                       for count in ("lds_accesses", "lds_unproved"))
    return at_least(f"{name}: share of {total:,} LDS accesses decided",
                    100 * (1 - unproved / total), 95, "%")


def race_errors(report: Any) -> list[Any]:
    return [finding for finding in report["findings"]
            if finding["kind"] == "race" and finding["severity"] == "error"]


def confirm(context: Context, errors: list[Any]) -> Iterator[Figure]:
    outcomes: Counter[str] = Counter()
    for error in draw(errors, ERRORS_DRAWN):
        command: Command = [context.program("races"), "confirm", error["file"],
                            str(error["address"]), str(error["waves"]["byte"]), error["rule"]]
        outcomes[json.loads(measure(command).stdout.splitlines()[0])["outcome"]] += 1
    yield at_least(f"AITER: of {outcomes.total()} race errors drawn, the executor meets with harm",
                   outcomes.pop("met", 0), 45)
    for outcome, count in outcomes.most_common():
        yield measured(f"AITER: of the rest, {outcome}", count)


def limits(context: Context) -> Iterator[Figure]:
    path = context.scratch / "tangled.s"
    path.write_text(shapes.tangled_lds(25_000))
    command = [*check(context, [path]), "--workgroup-size", "1024"]
    checked = measure(command, ANALYSED)
    name = "100,000 instructions with 25,000 tangled branches"
    yield measured(f"{name}: accesses undecided", checked.json()["summary"]["lds_unproved"])
    yield at_most(f"{name}: time", checked.cpu_seconds, 20, " s")
    yield at_most(f"{name}: memory", peak_bytes(command, ANALYSED) / 2**20, 2048, " MiB")


def run(context: Context) -> Iterator[Figure]:
    yield from limits(context)
    own = corpus.build_race_kernels(context.scratch, CHIPS)
    yield from mutants(context, "own kernels", own, 0)
    report = measure(check(context, context.corpus_files("gfx942", "gfx1200")), ANALYSED).json()
    yield at_most("corpus, gfx942 and gfx1200: race errors", len(race_errors(report)), 0)

    objects = sorted(context.checkout("aiter").rglob("*.co"))
    reports, ours, theirs = sweep_beside_objdump(context, objects)
    yield at_most("AITER: CPU time, as a share of llvm-objdump's", ours / theirs, 2 / 3)
    yield decided("AITER", reports)
    yield from confirm(context, [error for report in reports for error in race_errors(report)])
    # Most of those for gfx1250 do not state their size, so the executor cannot launch them rightly.
    sized = [file for file in objects if "gfx1250" not in file.parts]
    yield from mutants(context, "AITER, gfx942 and gfx950", draw(sized, MUTATED_SAMPLE),
                       MUTANTS_OF_EACH)

    custom = sorted(context.checkout("hipBLASLt").rglob("CustomKernels/*.s"))
    yield decided("hipBLASLt", [measure(check(context, custom), ANALYSED).json()])
