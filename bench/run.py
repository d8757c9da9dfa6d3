#!/usr/bin/env python3
"""Runs the benchmarks and prints each figure beside its target.

A benchmark is a file bench/NAME_bench.py with a function
`run(context: Context) -> Iterable[Figure]`. The status is 1 if a target is missed.
"""

import argparse
import importlib
import sys
import tempfile
from pathlib import Path

import corpus
from common import Context, Figure, Skipped

VERDICTS = {None: "", True: "met", False: "MISSED"}


def benchmark_names() -> list[str]:
    files = Path(__file__).parent.glob("*_bench.py")
    return sorted(file.stem.removesuffix("_bench") for file in files)


def run_benchmark(name: str, options: argparse.Namespace) -> list[Figure]:
    figures: list[Figure] = []
    with tempfile.TemporaryDirectory(prefix="waitless-bench-") as scratch:
        context = Context(options.build, options.corpus, options.data, Path(scratch))
        try:
            for figure in importlib.import_module(f"{name}_bench").run(context):
                figures.append(figure)
        except Skipped as reason:
            figures.append(Figure(f"not measured: {reason}", ""))
        except RuntimeError as error:
            print(error, file=sys.stderr)
            figures.append(Figure("the benchmark ran to its end", "no", "yes", False))
    return figures


def print_table(figures: list[Figure]) -> None:
    """In Markdown, aligned so that it reads well in a terminal too."""
    rows = [("Figure", "Measured", "Target", "Verdict")]
    rows += [(row.name, row.value, row.target, VERDICTS[row.met]) for row in figures]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = [" | ".join(cell.ljust(width) for cell, width in zip(row, widths)) for row in rows]
    lines.insert(1, " | ".join("-" * width for width in widths))
    print(*(f"| {line} |" for line in lines), "", sep="\n", flush=True)


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> int:
    names = benchmark_names()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(names)}")
    parser.add_argument("--build", type=absolute, default=corpus.ROOT / "build", metavar="DIR")
    parser.add_argument("--corpus", type=absolute, default=corpus.DEFAULT_DIRECTORY, metavar="DIR")
    parser.add_argument("--data", type=absolute, metavar="DIR",
                        help="holds checkouts of ROCm's aiter, hipBLASLt and MIOpen, "
                             "and timing/measured.jsonl")
    options = parser.parse_args()
    for name in options.names:
        if name not in names:
            parser.error(f"no benchmark is named {name}; there are: {', '.join(names)}")
    missed = 0
    for name in options.names or names:
        print(f"## {name}\n", flush=True)
        figures = run_benchmark(name, options)
        print_table(figures)
        missed += sum(figure.met is False for figure in figures)
    print(f"targets missed: {missed}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
