#!/usr/bin/env python3
"""Fits the machine models' free figures to measured clocks, and prints them.

Only figures that no source gives are free, and each is a property of the hardware. The search
starts from a guess that owes nothing to the fit, and changes one figure at a time while that lowers
the mean relative error over all the rows that it is given.
"""

import argparse
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import corpus
from traces import CATEGORIES, Row, mean_error, predict, read_rows

# The values that each figure may take; the first is where the search starts.
Choices = Mapping[str, Sequence[int]]

CDNA_CHOICES: Choices = {
    "unit.vmem.queue": (8, 2, 3, 4, 6, 12),
    "vmem_load.busy": (0, 8, 16, 24, 32),
    "vmem_load.busy_per_size": (16, 8, 12, 20),
    "vmem_store.busy": (0, 4, 8, 16),
    "vmem_store.busy_per_size": (16, 8, 12, 24),
    "unit.lds.queue": (8, 2, 4, 16),
    "lds_read.busy_per_size": (8, 2, 4),
    "lds_permute.issue": (4, 8, 12),
    "smem.busy": (4, 8, 12, 16),
    "gap.lds_dma_to_m0": (0, 16, 20, 24),
}

RDNA_CHOICES: Choices = {
    "unit.vmem.queue": (16, 8, 32, 64, 128),
    "vmem_load.busy_per_size": (4, 2, 3, 5, 6, 8),
    "vmem_store.busy_per_size": (4, 2, 8),
    "vmem_store.issue_per_size": (0, 1, 2, 3),
    "smem.busy": (1, 2, 4),
    "gap.valu_sgpr_to_salu": (0, 8, 12, 16),
    "counter.valu_sgpr": (5, 12, 16, 20, 24, 28),
    "counter.salu_sgpr": (2, 4, 8, 12, 16),
    "barrier.latency": (0, 5, 10, 20),
}

Figures = dict[str, int]


class Fitter:
    """Fits one model to any part of its rows, and remembers every prediction."""

    def __init__(self, waitless: Path, rows: Sequence[Row], choices: Choices) -> None:
        self.waitless = waitless
        self.rows = rows
        self.choices = choices
        self.known: dict[tuple[int, ...], dict[Row, float]] = {}

    def predictions(self, figures: Figures) -> dict[Row, float]:
        key = tuple(figures.values())
        if key not in self.known:
            self.known[key] = predict(self.waitless, self.rows, figures)
        return self.known[key]

    def fit(self, rows: Sequence[Row]) -> Figures:
        def error(figures: Figures) -> float:
            return mean_error(rows, self.predictions(figures))

        best = {name: values[0] for name, values in self.choices.items()}
        while True:
            before = best
            for name, values in self.choices.items():
                best = min([best, *({**best, name: value} for value in values)], key=error)
            if best == before:
                return best

    def cross_validate(self) -> dict[Row, float]:
        """Predicts each kernel's rows with figures that were fitted without that kernel."""
        held_out = {}
        for kernel in sorted({row.kernel for row in self.rows}):
            figures = self.fit([row for row in self.rows if row.kernel != kernel])
            predictions = self.predictions(figures)
            held_out.update({row: predictions[row] for row in self.rows if row.kernel == kernel})
        return held_out


def fitters(waitless: Path, rows: Sequence[Row]) -> list[Fitter]:
    return [Fitter(waitless, [row for row in rows if not row.is_rdna], CDNA_CHOICES),
            Fitter(waitless, [row for row in rows if row.is_rdna], RDNA_CHOICES)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="measured clocks, as bench/traces.py describes")
    parser.add_argument("--waitless", type=Path, default=corpus.ROOT / "build" / "waitless")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for fitter in fitters(options.waitless, read_rows(options.data, Path(scratch))):
            figures = fitter.fit(fitter.rows)
            print(*(f"{name} = {value}" for name, value in figures.items()), sep="\n")
            for name, belongs in CATEGORIES.items():
                if rows := [row for row in fitter.rows if belongs(row)]:
                    error = mean_error(rows, fitter.predictions(figures))
                    print(f"  {name}: {error:.1f}% in sample")


if __name__ == "__main__":
    main()
