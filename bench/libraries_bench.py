"""Debian's ROCm libraries: analysed whole, against the time that llvm-objdump takes to list them.

The packages are downloaded into the build directory, unless --data DIR has them unpacked in
DIR/libraries. Listing all of librocsparse takes minutes, so the two tools are timed on a seeded
sample of its code objects. That is the harder case for us, since few encodings come twice.
"""

import mmap
import random
import struct
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import corpus
from common import (ANALYSED, WITH_PEAK, Command, Context, Figure, at_most, measure, measured,
                    peak_bytes, peak_of, side_by_side)

LIBRARIES = {"librocrand1": "librocrand.so.1.*", "librocsparse0": "librocsparse.so.0.*"}
BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
SAMPLE_SIZE = 60


def find_library(context: Context, package: str) -> Path:
    pattern = f"usr/lib/*/{LIBRARIES[package]}"
    given = list((context.data / "libraries").glob(pattern)) if context.data else []
    return given[0] if given else next(corpus.unpack(package, context.build).glob(pattern))


def code_objects(library: mmap.mmap) -> Iterator[slice]:
    """Where each one lies. This shares no code with the reader that it measures."""
    start = library.find(BUNDLE_MAGIC, 0)
    while start >= 0:
        (count,) = struct.unpack_from("<Q", library, start + len(BUNDLE_MAGIC))
        entry = start + len(BUNDLE_MAGIC) + 8
        for _ in range(count):
            offset, size, name_size = struct.unpack_from("<QQQ", library, entry)
            entry += 24 + name_size
            if size:
                yield slice(start + offset, start + offset + size)
        start = library.find(BUNDLE_MAGIC, entry)


def extract_sample(library: Path, directory: Path) -> tuple[list[Path], int]:
    """The sample, and the number of code objects in all."""
    directory.mkdir()
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        places = list(code_objects(data))
        chosen = sorted(random.Random(1).sample(range(len(places)), min(SAMPLE_SIZE, len(places))))
        for index in chosen:
            (directory / f"{index:04}.co").write_bytes(data[places[index]])
    return sorted(directory.iterdir()), len(places)


def compare_with_objdump(context: Context, package: str, library: Path) -> Iterator[Figure]:
    sample, total = extract_sample(library, context.scratch / package)
    check: Command = [context.waitless, "check", "-j1", "--format", "json", *sample]
    quietly = ["sh", "-c", 'exec "$@" >/dev/null', "sh"]
    disassemble: Command = [*quietly, "llvm-objdump-22", "-d", *sample]
    measure([*quietly, "llvm-objdump-22", "-h", *sample])  # check may find errors, but it may not
    ours, theirs = side_by_side(check, disassemble, ANALYSED, runs=3)
    name = f"{package}, {len(sample)} of {total} code objects"
    instructions = measure(check, ANALYSED).json()["summary"]["instructions"]
    yield measured(f"{name}: llvm-objdump-22 -d", instructions / theirs, " instructions/s")
    yield at_most(f"{name}: CPU time, as a share of that", ours / theirs, 1 / 7)
    quick = min(measure([*check, "--no-races"], ANALYSED).cpu_seconds for _ in range(3))
    yield measured(f"{name}: the same with --no-races", quick / theirs)


def check_whole(context: Context, package: str, library: Path) -> Iterator[Figure]:
    run = measure([*WITH_PEAK, context.waitless, "check", "-j1", "--format", "json", library],
                  ANALYSED)
    report = run.json()
    summary = report["summary"]
    yield measured(f"{package}: functions", summary["functions"])
    yield measured(f"{package}: instructions", summary["instructions"])
    yield at_most(f"{package}: functions not analysed", len(report["not_analysed"]), 0)
    yield measured(f"{package}: errors", summary["errors"])
    kinds = Counter((found["severity"], found["rule"]) for found in report["findings"])
    for (severity, rule), count in sorted(kinds.items()):
        yield measured(f"{package}: {severity}s of {rule}", count)
    yield measured(f"{package}: CPU time on one thread", run.cpu_seconds, " s")
    speed = summary["instructions"] / run.cpu_seconds
    yield measured(f"{package}: speed", speed, " instructions/s")
    # The resident set holds the heap, and also LLVM's code and the pages of the file in use.
    yield at_most(f"{package}: peak resident memory, -j1", peak_of(run) / 1e6, 300, " MB")


def run(context: Context) -> Iterator[Figure]:
    for package in LIBRARIES:
        library = find_library(context, package)
        yield from check_whole(context, package, library)
        yield from compare_with_objdump(context, package, library)
    largest = find_library(context, "librocsparse0")
    peak = peak_bytes([context.waitless, "check", "-j8", largest], ANALYSED)
    yield at_most("librocsparse0: peak resident memory, -j8", peak / 1e6, 300, " MB")
