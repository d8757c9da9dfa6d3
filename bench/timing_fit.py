#!/usr/bin/env python3
"""Fits the machine models' free figures to measured clocks, and prints them.

Only figures that no source gives are free, and each is a property of the hardware. The search
starts from the built-in model, and changes one figure at a time while that lowers the error by
more than a trifle. Every kind of row has the same weight. The kernels that bench/traces.py sets
aside take no part.
"""

import argparse
import statistics
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import corpus
from traces import CATEGORIES, Row, mean_error, predict, read_rows

Choices = Mapping[str, Sequence[int]]

LEAST_GAIN = 0.2  # in points of mean error

# Two more were chosen by eye: memory.queue_dwords from the longest bursts that do not stall, and
# bandwidth.l2 from the launches.
CDNA_CHOICES: Choices = {
    "memory.store_per_line": (6, 8, 12),
    "bandwidth.dram": (14, 16, 20),
    "bandwidth.burst": (128, 256, 512),
    "barrier.skew_percent": (0, 25, 40),
    "barrier.latency": (16, 32),
}

RDNA_CHOICES: Choices = {
    "vgpr.read_ahead": (0, 1, 2, 3),
    "unit.valu.queue": (4, 6, 8),
    "gap.memory_to_valu": (0, 4, 7),
    "gap.valu_sgpr_to_salu": (8, 14, 20),
    "counter.valu_sgpr": (12, 18, 24),
    "counter.salu_sgpr": (8, 12, 16),
    "vmem_store.issue_per_size": (0, 2),
    "barrier.latency": (10, 20),
}


def errors(waitless: Path, rows: Sequence[Row], figures: Mapping[str, int]) -> dict[str, float]:
    predictions = predict(waitless, rows, figures)
    groups = {name: list(filter(belongs, rows)) for name, belongs in CATEGORIES.items()}
    return {name: mean_error(group, lambda row: predictions[row].clocks)
            for name, group in groups.items() if group}


def fit(waitless: Path, rows: Sequence[Row], choices: Choices) -> dict[str, int]:
    """The figures that should differ from the built-in ones."""
    best: dict[str, int] = {}
    least = statistics.fmean(errors(waitless, rows, best).values())
    improved = True
    while improved:
        improved = False
        for name, values in choices.items():
            for value in values:
                trial = {**best, name: value}
                error = statistics.fmean(errors(waitless, rows, trial).values())
                if error < least - LEAST_GAIN:
                    best, least, improved = trial, error, True
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that bench/traces.py describes")
    parser.add_argument("--waitless", type=Path, default=corpus.ROOT / "build" / "waitless")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        usable, _ = read_rows(options.data, Path(scratch))
        for is_rdna, choices in (False, CDNA_CHOICES), (True, RDNA_CHOICES):
            rows = [row for row in usable if row.is_rdna == is_rdna]
            figures = fit(options.waitless, rows, choices)
            print(*(f"{name} = {value}" for name, value in figures.items()), sep="\n")
            for name, error in errors(options.waitless, rows, figures).items():
                print(f"  {name}: {error:.1f}% in sample")


if __name__ == "__main__":
    main()
