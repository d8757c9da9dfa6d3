"""AITER's code objects, to source and back; and each that has a missing wait, repaired.

It takes seeded samples, unless WAITLESS_ALL_OBJECTS is set; all take half an hour.
"""

import os
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from common import ANALYSED, Command, Context, Figure, at_least, at_most, measure, measured
from elf_parts import sections, symbols

STATUSES = (0, 1, 2, 3)
ROUND_TRIP_SAMPLE = 200
REPAIR_SAMPLE = 50


def make_again(context: Context, path: Path) -> bytes | None:
    """By the commands at the top of its source."""
    source, relocatable, linked = (context.scratch / name for name in ("k.s", "k.o", "k.co"))
    if measure([context.waitless, "disassemble", path, "-o", source], STATUSES).status != 0:
        return None
    flags = re.findall(r"llvm-mc (.*) k\.s", source.read_text())[0].split()
    commands: list[Command] = [["llvm-mc-22", *flags, source, "-o", relocatable],
                               ["ld.lld-22", "-shared", relocatable, "-o", linked]]
    made = all(subprocess.run(command).returncode == 0 for command in commands)
    return linked.read_bytes() if made else None


def round_trips(context: Context, paths: list[Path]) -> Iterator[Figure]:
    same: Counter[str] = Counter()
    for path in paths:
        old, new = path.read_bytes(), make_again(context, path)
        if new is not None:
            before, after = sections(old), sections(new)
            same.update(name for name in (".text", ".rodata", ".note")
                        if before.get(name) == after.get(name))
            same["symbols"] += symbols(old) == symbols(new)
    yield measured("objects", len(paths))
    yield at_least("to source and back, with the same .text",
                   100 * same[".text"] / len(paths), 99, "%")
    for name in (".rodata", ".note", "symbols"):
        yield measured(f"and with the same {name}", 100 * same[name] / len(paths), "%")


def with_missing_waits(context: Context, paths: list[Path]) -> list[Path]:
    report = measure([context.waitless, "check", "--format", "json", *paths], ANALYSED).json()
    return sorted({Path(found["file"]) for found in report["findings"]
                   if found["severity"] == "error"
                   and (found["kind"] == "wait" or found["rule"] == "lds-race-missing-wait")})


def without_places(data: bytes) -> object:
    return sections(data)[".note"], data[:16], sorted(symbol[:3] for symbol in symbols(data))


def repairs(context: Context, paths: list[Path]) -> Iterator[Figure]:
    faulty = with_missing_waits(context, paths)
    refusals: Counter[str] = Counter()
    still_faulty = unproved = altered = 0
    seconds = 0.0
    output = context.scratch / "fixed.co"
    for path in faulty:
        run = measure([context.waitless, "fix", "-j1", path, "-o", output], STATUSES)
        seconds += run.cpu_seconds
        if run.status == 2:
            reason = run.stderr.partition("cannot be fixed: ")[2].strip()
            refusals[re.sub(r"`[^`]*`|0x[0-9a-f]+", "X", reason)] += 1
            continue
        still_faulty += len(with_missing_waits(context, [output]))
        unproved += measure([context.waitless, "diff", path, output], STATUSES).status != 0
        altered += without_places(path.read_bytes()) != without_places(output.read_bytes())
    yield at_least(f"objects with a missing wait, of {len(paths)}", len(faulty), 1)
    yield at_most("refused", sum(refusals.values()), 0)
    for reason, count in refusals.most_common():
        yield measured(f"refused: {reason}", count)
    yield at_most("with a missing wait after `fix`", still_faulty, 0)
    yield at_most("not proved the same by `diff`", unproved, 0)
    yield at_most("with other metadata, symbols or version", altered, 0)
    yield measured("CPU time of one `fix`, with LLVM's", seconds / max(len(faulty), 1), " s")


def run(context: Context) -> Iterator[Figure]:
    paths = sorted(context.checkout("aiter").rglob("*.co"))
    random.Random(1).shuffle(paths)
    takes_all = "WAITLESS_ALL_OBJECTS" in os.environ
    yield from round_trips(context, paths if takes_all else paths[:ROUND_TRIP_SAMPLE])
    yield from repairs(context, paths if takes_all else paths[:REPAIR_SAMPLE])
