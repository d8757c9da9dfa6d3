"""Whole GEMM launches with the microseconds that they took, and our predictions.

launches.jsonl has a line for each: `chip`, the code object's `path` in ROCm/aiter and its git
`blob`, the main `loop` and its `trips`, the `rounds` of workgroups that a CU runs, and `us`.
"""

import functools
import hashlib
import json
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from common import measure
from traces import set_aside

TRIPS = 10


@dataclass(frozen=True)
class Launch:
    chip: str
    code: Path
    loop: str
    trips: float
    rounds: int
    microseconds: float


@dataclass(frozen=True)
class Cost:
    """Of one workgroup, in clocks or in any other unit."""

    fixed: float
    per_trip: float

    def of(self, launch: Launch) -> float:
        return launch.rounds * (self.fixed + launch.trips * self.per_trip)


@functools.cache
def blob_of(path: Path) -> str:
    content = path.read_bytes() if path.exists() else b""
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def read_launches(data: Path, aiter: Path) -> tuple[list[Launch], list[Launch]]:
    """Those that the model may be fitted to, and those set aside. The checkout must have the very
    code that was timed."""
    rows = [json.loads(line) for line in data.read_text().splitlines()]
    aside = set_aside(Path(row["path"]).stem for row in rows)
    launches = [Launch(row["chip"], aiter / row["path"], row["loop"], row["trips"], row["rounds"],
                       row["us"]) for row in rows if blob_of(aiter / row["path"]) == row["blob"]]
    return ([launch for launch in launches if launch.code.stem not in aside],
            [launch for launch in launches if launch.code.stem in aside])


@functools.cache
def costs(waitless: Path, code: Path, label: str) -> dict[str, Cost]:
    """By each way of predicting."""
    command: list[str | Path] = [waitless, "analyze", "--format", "json",
                                 "--trips", f"{label}={TRIPS}", code]
    (result,) = measure(command, (0, 1)).json()["functions"]
    loop = next(loop for loop in result["loops"] if loop["label"] == label)

    def split(whole: float, per_trip: float) -> Cost:
        return Cost(whole - TRIPS * per_trip, per_trip)

    return {"waitless": split(result["cycles"], loop["cycles_per_iteration"]),
            "instruction count": split(result["executed"], loop["executed"]),
            "bytes moved": split(result["bytes"], loop["bytes"])}


def launch_error(scored: Sequence[Launch], fitted: Sequence[Launch],
                 cost: Callable[[Launch], float]) -> float:
    """In percent, with one clock for each chip: the median that the `fitted` launches imply."""
    rates = {chip: statistics.median(cost(launch) / launch.microseconds for launch in fitted
                                     if launch.chip == chip)
             for chip in {launch.chip for launch in fitted}}
    return 100 * statistics.fmean(abs(cost(launch) / rates[launch.chip] / launch.microseconds - 1)
                                  for launch in scored if launch.chip in rates)
