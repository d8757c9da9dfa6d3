"""What the benchmarks share: their inputs, their results, and the measuring of a child."""

import functools
import json
import os
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import corpus

Command = Sequence[str | Path]

# Every exit status of waitless but 2, which is bad usage or unreadable input.
ANALYSED = (0, 1, 3)

# GNU time reads a command's peak memory, since a child of ours would inherit our own.
WITH_PEAK = ("time", "--quiet", "--format=\n%M")


@dataclass(frozen=True)
class Figure:
    """One row of the table. `met` is None where there is no target."""

    name: str
    value: str
    target: str = ""
    met: bool | None = None


def number(value: float, unit: str = "") -> str:
    digits = f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.3g}"
    return digits + unit


def measured(name: str, value: float, unit: str = "") -> Figure:
    return Figure(name, number(value, unit))


def at_most(name: str, value: float, limit: float, unit: str = "") -> Figure:
    return Figure(name, number(value, unit), f"<= {number(limit, unit)}", value <= limit)


def at_least(name: str, value: float, limit: float, unit: str = "") -> Figure:
    return Figure(name, number(value, unit), f">= {number(limit, unit)}", value >= limit)


class Skipped(Exception):
    """Raised by a benchmark whose input is not there; the message says how to provide it."""


@dataclass(frozen=True)
class Context:
    build: Path  # holds waitless and the bench_NAME programs
    corpus_directory: Path
    data: Path | None  # holds checkouts of third-party projects
    scratch: Path  # an empty directory, removed afterwards

    @property
    def waitless(self) -> Path:
        return self.build / "waitless"

    def program(self, name: str) -> Path:
        """What bench/NAME.c is built as."""
        return self.build / f"bench_{name}"

    def corpus_files(self, *configs: str) -> list[Path]:
        """The corpus, compiled first if need be: all of it, or the folders named."""
        files = _built_corpus(self.corpus_directory)
        return [file for file in files if not configs or file.parent.name in configs]

    def checkout(self, name: str) -> Path:
        """A third-party project such as "aiter", from the directory given with --data."""
        if self.data is None or not (self.data / name).is_dir():
            raise Skipped(f"needs --data DIR, with a checkout of {name} in DIR")
        return self.data / name


@functools.cache
def _built_corpus(directory: Path) -> list[Path]:
    return corpus.build(directory)


def chip_of(corpus_file: Path) -> str:
    return next(config.chip for config in corpus.CONFIGS if config.name == corpus_file.parent.name)


@dataclass(frozen=True)
class Run:
    status: int
    cpu_seconds: float  # user and system, with the child's own children
    stdout: str
    stderr: str

    def json(self) -> Any:
        return json.loads(self.stdout)


def measure(command: Command, statuses: Collection[int] = (0,)) -> Run:
    """Runs the command to its end. A status other than those given is an error."""
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        run = Run(child.returncode, usage.ru_utime + usage.ru_stime, stdout.read(), stderr.read())
    if run.status not in statuses:
        shown = " ".join(map(str, command[:8]))
        raise RuntimeError(f"`{shown}` gave status {run.status}: {run.stderr[:1000]}")
    return run


def cpu_seconds(command: Command, statuses: Collection[int] = (0,), runs: int = 5) -> float:
    """The least CPU time of several runs, since noise only ever adds."""
    return min(measure(command, statuses).cpu_seconds for _ in range(runs))


def side_by_side(first: Command, second: Command, statuses: Collection[int] = (0,),
                 runs: int = 5) -> tuple[float, float]:
    """The CPU times of the pair of runs with the median ratio.

    A shared machine has slow spells, and this way one falls on both sides of a ratio.
    """
    pairs = [(measure(first, statuses).cpu_seconds, measure(second, statuses).cpu_seconds)
             for _ in range(runs)]
    return sorted(pairs, key=lambda pair: pair[0] / pair[1])[runs // 2]


def peak_of(run: Run) -> int:
    """The largest resident set, in bytes, of a command that was run after WITH_PEAK."""
    return int(run.stderr.split()[-1]) * 1024


def peak_bytes(command: Command, statuses: Collection[int] = (0,)) -> int:
    return peak_of(measure([*WITH_PEAK, *command], statuses))
