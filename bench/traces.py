"""Stretches of executed instructions with the clocks that they took on a GPU, and our predictions.

The data is a file of JSON lines, each with `target`, `kernel`, `kind` (run, loop or wave), `waves`
(the mean number on the SIMD), `median` (clocks) and `instructions` (in executed order).
"""

import itertools
import json
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from common import measure

ALONE_BELOW = 1.05


@dataclass(frozen=True)
class Row:
    target: str
    kernel: str
    kind: str
    waves: int
    alone: bool
    clocks: float
    length: int
    path: Path  # of its instructions, as a fragment

    @property
    def is_rdna(self) -> bool:
        return not self.target.startswith("gfx9")

    @property
    def slot(self) -> int:
        """The clocks between two issues of one wave, which is also llvm-mca's unit of time."""
        return 1 if self.is_rdna else 4


HEADLINE = "gfx950 runs, one wave"

CATEGORIES: dict[str, Callable[[Row], bool]] = {
    HEADLINE: lambda row: not row.is_rdna and row.kind == "run" and row.alone,
    "gfx950 runs, shared SIMD": lambda row: not row.is_rdna and row.kind == "run" and not row.alone,
    "gfx950 loop trips": lambda row: not row.is_rdna and row.kind == "loop",
    "gfx950 whole waves": lambda row: not row.is_rdna and row.kind == "wave",
    "RDNA runs": lambda row: row.is_rdna and row.kind == "run",
    "RDNA loop trips": lambda row: row.is_rdna and row.kind == "loop",
    "RDNA whole waves": lambda row: row.is_rdna and row.kind == "wave",
}


def read_rows(data: Path, scratch: Path) -> list[Row]:
    rows = []
    for index, line in enumerate(data.read_text().splitlines()):
        fields = json.loads(line)
        path = scratch / f"row{index}.s"
        path.write_text("\n".join(fields["instructions"]) + "\n")
        rows.append(Row(fields["target"], fields["kernel"], fields["kind"], round(fields["waves"]),
                        fields["waves"] < ALONE_BELOW, fields["median"],
                        len(fields["instructions"]), path))
    return rows


def predict(waitless: Path, rows: Sequence[Row], figures: Mapping[str, int]) -> dict[Row, float]:
    """What `waitless analyze` says of each row, with these figures overriding the model's."""
    model = rows[0].path.with_name("model.json")
    model.write_text(json.dumps({"version": 1, "figures": figures}))

    def settings(row: Row) -> tuple[str, int, bool]:
        return row.target, row.waves, row.kind == "loop"

    predictions = {}
    for (target, waves, is_loop), group in itertools.groupby(sorted(rows, key=settings), settings):
        by_path = {str(row.path): row for row in group}
        command = [str(waitless), "analyze", "--target", target, "--waves", str(waves),
                   "--model", str(model), "--format", "json", *by_path]
        if is_loop:
            command += ["--iterations", "1"]
        for result in measure(command, (0, 1)).json()["functions"]:
            clocks = result["loops"][0]["cycles_per_iteration"] if is_loop else result["issue_span"]
            predictions[by_path[result["file"]]] = clocks
    return predictions


def mean_error(rows: Sequence[Row], predictions: Mapping[Row, float]) -> float:
    """In percent of the measured clocks."""
    return 100 * statistics.fmean(abs(predictions[row] / row.clocks - 1) for row in rows)
