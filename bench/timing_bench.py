"""`analyze`: its speed beside llvm-mca's, and its error against clocks measured on GPUs.

The clocks are read from the folder timing under --data; bench/traces.py and bench/launches.py give
the formats. The targets are for the kernels that are set aside.
"""

import json
import random
import resource
import statistics
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from common import ANALYSED, Context, Figure, at_least, at_most, cpu_seconds, measure, measured
from launches import Launch, costs, launch_error, read_launches
from speed_bench import LINEAR
from traces import CATEGORIES, Prediction, Row, mean_error, predict, read_rows, top_five_share

ERROR_TARGETS = {"CDNA runs, one wave": 22, "CDNA loop trips": 12, "CDNA whole waves": 25}
MCA_CPU_SECONDS = 5
MCA_TRIPS = 10

# Loads, LDS and arithmetic, correctly waited for; it assembles on every target used here.
BLOCK = """\
global_load_dwordx4 v[4:7], v[0:1], off
ds_read_b64 v[8:9], v2
v_mul_f32 v10, v11, v12
v_fma_f32 v13, v10, v11, v13
s_add_u32 s0, s0, 64
v_exp_f32 v14, v15
s_waitcnt vmcnt(0) lgkmcnt(0)
v_add_f32 v16, v4, v8
v_max_f32 v17, v5, v9
v_fma_f32 v18, v6, v7, v18
"""


def mca_command(target: str, path: Path, iterations: int) -> list[str]:
    return ["llvm-mca-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}",
            f"-iterations={iterations}", str(path)]


def speed(context: Context) -> Iterator[Figure]:
    def seconds(target: str, path: Path, iterations: int, runs: int = 15) -> float:
        return cpu_seconds([context.waitless, "analyze", "--target", target, "--waves", "1",
                            "--iterations", str(iterations), path], ANALYSED, runs)

    path = context.scratch / "block.s"
    for target in "gfx950", "gfx1100":
        for copies in 2, 10, 100:
            path.write_text(BLOCK * copies)
            ratio = seconds(target, path, 100) / cpu_seconds(mca_command(target, path, 100))
            name = f"CPU time over llvm-mca's, {target}, 100 x {10 * copies} instructions"
            yield at_most(name, ratio, 0.05)
    times = []
    for copies in 5_000, 50_000:
        path.write_text(BLOCK * copies)
        times.append(seconds("gfx950", path, 1, runs=3))
    yield at_most("growth of time an instruction, from 50,000 to 500,000",
                  times[1] / times[0] / 10, LINEAR)


def limit_cpu_time() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MCA_CPU_SECONDS, MCA_CPU_SECONDS))


def mca_clocks(row: Row) -> float | None:
    """From its timeline, so that it is not charged for results in flight. None if it fails."""
    trips = MCA_TRIPS if row.kind == "loop" else 1
    command = mca_command(row.target, row.path, trips)
    command += ["-json", "-timeline", "-timeline-max-cycles=0", f"-timeline-max-iterations={trips}"]
    run = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_cpu_time)
    if run.returncode:
        return None
    timeline = json.loads(run.stdout)["CodeRegions"][0]["TimelineView"]["TimelineInfo"]
    issues: list[int] = [entry["CycleIssued"] for entry in timeline]
    if row.kind == "loop":
        return row.slot * (issues[-len(row.order)] - issues[len(row.order)]) / (trips - 2)
    return row.slot * (issues[-1] - issues[0])


def errors(rows: Sequence[Row], ours: Mapping[Row, Prediction], is_aside: bool) -> Iterator[Figure]:
    mca = {row: clocks for row in rows if (clocks := mca_clocks(row)) is not None}
    for category, belongs in CATEGORIES.items():
        if not (chosen := list(filter(belongs, rows))):
            continue
        name = f"{category}, {'set aside' if is_aside else 'fitted'} ({len(chosen)} rows): error"
        error = mean_error(chosen, lambda row: ours[row].clocks)
        target = ERROR_TARGETS.get(category) if is_aside else None
        yield at_most(name, error, target, "%") if target else measured(name, error, "%")
        if finished := [row for row in chosen if row in mca]:
            yield measured(f"  llvm-mca, on the {len(finished)} rows that it finishes",
                           mean_error(finished, mca.__getitem__), "%")
        yield measured("  instruction count",
                       mean_error(chosen, lambda row: row.slot * len(row.order)), "%")


def lines_and_ranges(rows: Sequence[Row], ours: Mapping[Row, Prediction],
                     is_aside: bool) -> Iterator[Figure]:
    def judged(name: str, percent: float, target: float) -> Figure:
        name = f"{name}, {'set aside' if is_aside else 'fitted'}"
        return at_least(name, percent, target, "%") if is_aside else measured(name, percent, "%")

    shares = [top_five_share(row, ours[row]) for row in rows
              if row.line_stalls and row.kind != "run"]
    yield judged(f"the true top five's stalls in our top five lines ({len(shares)} rows)",
                 100 * statistics.fmean(shares), 75)
    within = [ours[row].least <= row.clocks <= ours[row].most for row in rows]
    yield judged("measurements within their range", 100 * statistics.fmean(within), 80)
    for kind in "run", "loop", "wave":
        widths = [ours[row].most / max(ours[row].least, 1) for row in rows if row.kind == kind]
        yield measured(f"  median high over low, {kind}s", statistics.median(widths))


def accuracy(context: Context) -> Iterator[Figure]:
    fitted, aside = read_rows(context.checkout("timing"), context.scratch)
    ours = predict(context.waitless, fitted + aside, {})
    for rows in aside, fitted:
        yield from errors(rows, ours, rows is aside)
        yield from lines_and_ranges(rows, ours, rows is aside)


def launches(context: Context) -> Iterator[Figure]:
    fitted, aside = read_launches(context.checkout("timing") / "launches.jsonl",
                                  context.checkout("aiter"))

    def error(scored: Sequence[Launch], method: str) -> float:
        return launch_error(scored, fitted, lambda launch: costs(
            context.waitless, launch.code, launch.loop)[method].of(launch))

    for scored in aside, fitted:
        name = f"launches, {'set aside' if scored is aside else 'fitted'} ({len(scored)}): error"
        ours = error(scored, "waitless")
        yield at_most(name, ours, 9, "%") if scored is aside else measured(name, ours, "%")
        for method in "instruction count", "bytes moved":
            yield measured(f"  {method}", error(scored, method), "%")


def noise(context: Context) -> Iterator[Figure]:
    """An s_nop can only cost time, so whatever it seems to gain is noise."""
    def clocks(text: str) -> list[int]:
        path.write_text(text)
        report = measure([context.waitless, "analyze", "--format", "json", path], ANALYSED).json()
        return [function["cycles"] for function in report["functions"]]

    path = context.scratch / "padded.s"
    chance = random.Random(1)
    files = [file for file in context.corpus_files() if file.stat().st_size < 100_000]
    gains = []
    for file in chance.sample(files, 150):
        lines = file.read_text().splitlines(keepends=True)
        if places := [i for i, line in enumerate(lines) if line.startswith("\tv_")]:
            old = clocks("".join(lines))
            lines.insert(chance.choice(places), "\ts_nop 0\n")
            new = clocks("".join(lines))
            gains.append(max((1 - b / a for a, b in zip(old, new) if a), default=0))
    yield measured(f"added s_nops that seem to gain over 3% (of {len(gains)})",
                   100 * statistics.fmean(gain > 0.03 for gain in gains), "%")
    yield measured("  the largest such gain", 100 * max(gains), "%")


def advice(context: Context) -> Iterator[Figure]:
    """Follows each piece of advice by moving the line, and judges the result from outside."""
    def functions(file: Path, *options: str) -> list[Any]:
        report = measure([context.waitless, "analyze", "--format", "json", *options, file],
                         ANALYSED).json()
        return list(report["functions"])

    moved = context.scratch / "moved.s"
    files = [file for file in context.corpus_files() if file.stat().st_size < 300_000]
    count, holds = 0, []
    for file in random.Random(1).sample(files, 100):
        for function in functions(file):
            count += 1
            for piece in function["advice"]:
                lines = file.read_text().splitlines(keepends=True)
                lines.insert(piece["move_before"] - 1, lines.pop(piece["line"] - 1))
                moved.write_text("".join(lines))
                only = "--kernel", function["name"]
                diff = subprocess.run([context.waitless, "diff", *only, file, moved],
                                      capture_output=True)
                gain = function["cycles"] - functions(moved, *only)[0]["cycles"]
                holds.append(diff.returncode == 0 and gain == piece["cycles_gained"])
    yield measured(f"pieces of advice for {count} compiled functions", len(holds))
    yield at_most("  that diff does not prove, or that gain another amount", holds.count(False), 0)


def run(context: Context) -> Iterator[Figure]:
    yield from speed(context)
    yield from noise(context)
    yield from advice(context)
    yield from accuracy(context)
    yield from launches(context)
