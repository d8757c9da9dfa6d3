"""Stretches of executed instructions with the clocks that they took on a GPU, and our predictions.

The data is two files of JSON lines. Each line has `target`, `kind` (run, loop or wave), `waves`
(the mean number on the SIMD) and `instructions`.

measured.jsonl  `kernel` and `median`, the clocks. The instructions are in executed order.
stalls.jsonl    `path`, `clocks`, and `line_stall`: the clocks lost at each instruction. `order`, if
                it is there, gives the executed order as inclusive ranges of indices.
"""

import hashlib
import itertools
import json
import math
import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from common import measure

ALONE_BELOW = 1.05
LOOP_TRIPS = 12
SEED = "set aside:"


def set_aside(kernels: Iterable[str]) -> set[str]:
    """The quarter of one source's kernels that nothing may be designed on or fitted to."""
    ranked = sorted(set(kernels), key=lambda name: hashlib.sha256((SEED + name).encode()).digest())
    return set(ranked[:math.ceil(len(ranked) / 4)])


@dataclass(frozen=True, eq=False)
class Row:
    target: str
    kernel: str
    source: str  # the project whose traces it is from
    kind: str
    waves: int
    alone: bool
    clocks: float
    order: Sequence[int]  # for each executed instruction, its line
    line_stalls: Sequence[float]  # empty if they are not known
    path: Path  # of the executed instructions, as a fragment

    @property
    def is_rdna(self) -> bool:
        return not self.target.startswith("gfx9")

    @property
    def slot(self) -> int:
        """The clocks between two issues of one wave, which is also llvm-mca's unit of time."""
        return 1 if self.is_rdna else 4


@dataclass(frozen=True)
class Prediction:
    clocks: float
    least: float
    most: float
    stalls: Sequence[float]  # of each executed instruction


CATEGORIES: dict[str, Callable[[Row], bool]] = {
    "CDNA runs, one wave": lambda row: not row.is_rdna and row.kind == "run" and row.alone,
    "CDNA runs, shared SIMD": lambda row: not row.is_rdna and row.kind == "run" and not row.alone,
    "CDNA loop trips": lambda row: not row.is_rdna and row.kind == "loop",
    "CDNA whole waves": lambda row: not row.is_rdna and row.kind == "wave",
    "RDNA runs": lambda row: row.is_rdna and row.kind == "run",
    "RDNA loop trips": lambda row: row.is_rdna and row.kind == "loop",
    "RDNA whole waves": lambda row: row.is_rdna and row.kind == "wave",
}


def kernel_and_source(fields: Mapping[str, Any]) -> tuple[str, str]:
    if "kernel" in fields:
        return fields["kernel"], "flydsl" if fields["target"] == "gfx950" else "tinygrad"
    parts = PurePosixPath(fields["path"]).parts
    return (parts[1], "flydsl") if parts[0] == "examples" else (parts[-2], "decoder")


def make_row(fields: Mapping[str, Any], path: Path) -> Row:
    lines = fields["instructions"]
    ranges = fields.get("order") or [(0, len(lines) - 1)]
    order = [index for first, last in ranges for index in range(first, last + 1)]
    path.write_text("".join(lines[index] + "\n" for index in order))
    kernel, source = kernel_and_source(fields)
    return Row(fields["target"], kernel, source, fields["kind"], round(fields["waves"]),
               fields["waves"] < ALONE_BELOW, fields.get("median") or fields["clocks"], order,
               fields.get("line_stall", ()), path)


def read_rows(folder: Path, scratch: Path) -> tuple[list[Row], list[Row]]:
    """The rows that the model may be fitted to, and those that are set aside."""
    lines = [line for name in ("measured.jsonl", "stalls.jsonl")
             for line in (folder / name).read_text().splitlines()]
    rows = [make_row(json.loads(line), scratch / f"row{i}.s") for i, line in enumerate(lines)]
    aside = {kernel for source in {row.source for row in rows}
             for kernel in set_aside(row.kernel for row in rows if row.source == source)}
    return ([row for row in rows if row.kernel not in aside],
            [row for row in rows if row.kernel in aside])


def read_prediction(result: Mapping[str, Any], is_loop: bool) -> Prediction:
    stalls = [instruction["stall"] for instruction in result["instructions"]]
    if is_loop:
        loop = result["loops"][0]
        clocks, (least, most) = loop["cycles_per_iteration"], loop["cycles_per_iteration_range"]
    else:
        clocks, (least, most) = result["issue_span"], result["cycles_range"]
    return Prediction(clocks, least, most, stalls)


def predict(waitless: Path, rows: Sequence[Row],
            figures: Mapping[str, int]) -> dict[Row, Prediction]:
    """What `waitless analyze` says of each row, with these figures overriding the model's."""
    model = rows[0].path.with_name("model.json")
    model.write_text(json.dumps({"version": 2, "figures": figures}))

    def settings(row: Row) -> tuple[str, int, bool]:
        return row.target, row.waves, row.kind == "loop"

    predictions = {}
    for (target, waves, is_loop), group in itertools.groupby(sorted(rows, key=settings), settings):
        by_path = {str(row.path): row for row in group}
        command = [str(waitless), "analyze", "--target", target, "--waves", str(waves),
                   "--model", str(model), "--format", "json", *by_path]
        if is_loop:
            command += ["--iterations", str(LOOP_TRIPS)]
        for result in measure(command, (0, 1)).json()["functions"]:
            predictions[by_path[result["file"]]] = read_prediction(result, is_loop)
    return predictions


def mean_error(rows: Sequence[Row], clocks: Callable[[Row], float]) -> float:
    """In percent of the measured clocks."""
    return 100 * statistics.fmean(abs(clocks(row) / row.clocks - 1) for row in rows)


def top_five_share(row: Row, prediction: Prediction) -> float:
    """What the five lines that are predicted to stall most lose, over what the worst five do."""
    predicted = [0.0] * len(row.line_stalls)
    for line, stall in zip(row.order, prediction.stalls):
        predicted[line] += stall
    chosen = sorted(range(len(predicted)), key=lambda line: -predicted[line])[:5]
    return sum(row.line_stalls[line] for line in chosen) / sum(sorted(row.line_stalls)[-5:])
