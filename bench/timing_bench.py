"""`analyze`: its speed beside llvm-mca's, and its error against clocks measured on GPUs.

The clocks are read from timing/measured.jsonl under --data; bench/traces.py gives the format.
"""

import json
import resource
import subprocess
from collections.abc import Iterator
from pathlib import Path

from common import ANALYSED, Context, Figure, at_most, cpu_seconds, measured
from speed_bench import LINEAR
from timing_fit import fitters
from traces import CATEGORIES, HEADLINE, Row, mean_error, predict, read_rows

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
            yield at_most(name, ratio, 0.1)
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
        return row.slot * (issues[-row.length] - issues[row.length]) / (trips - 2)
    return row.slot * (issues[-1] - issues[0])


def accuracy(context: Context) -> Iterator[Figure]:
    rows = read_rows(context.checkout("timing") / "measured.jsonl", context.scratch)
    shipped = predict(context.waitless, rows, {})
    held_out = {row: clocks for fitter in fitters(context.waitless, rows)
                for row, clocks in fitter.cross_validate().items()}
    mca = {row: clocks for row in rows if (clocks := mca_clocks(row)) is not None}
    counted = {row: row.slot * row.length for row in rows}
    for category, belongs in CATEGORIES.items():
        chosen = [row for row in rows if belongs(row)]
        name = f"{category} ({len(chosen)} rows): mean error"
        error = mean_error(chosen, held_out)
        if category == HEADLINE:
            yield at_most(f"{name}, cross-validated by kernel", error, 15, "%")
        else:
            yield measured(f"{name}, cross-validated by kernel", error, "%")
        yield measured("  in sample", mean_error(chosen, shipped), "%")
        finished = [row for row in chosen if row in mca]
        yield measured(f"  llvm-mca, on the {len(finished)} rows that it finishes",
                       mean_error(finished, mca), "%")
        yield measured("  instruction count", mean_error(chosen, counted), "%")


def run(context: Context) -> Iterator[Figure]:
    yield from speed(context)
    yield from accuracy(context)
