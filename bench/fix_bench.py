"""`fix` on compiler output and on hand-written kernels: is it right, and what does it gain?"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import wait_text
from common import (ANALYSED, Context, Figure, Skipped, at_least, at_most, chip_of, measure,
                    measured)

REFILLED_FILES = 100  # drawn by seed
# Timing and tightening cost far more than checking, so they use one file in this many.
SAMPLE_ONE_IN = 23
COUNTS = ("counter waits", "depctr waits", "nop slots")
NOISE = 0.03  # as in src/timing/noise.h


def written(context: Context, name: str, text: str) -> Path:
    file = context.scratch / name
    file.write_text(text)
    return file


def fixed(context: Context, file: Path, *options: str | Path) -> str:
    return measure([context.waitless, "fix", *options, file], ANALYSED).stdout


def clocks(context: Context, text: str, *options: str) -> list[int]:
    """The prediction for each function."""
    file = written(context, "timed.s", text)
    run = measure([context.waitless, "analyze", "--format", "json", *options, file], ANALYSED)
    return [function["cycles"] for function in run.json()["functions"]]


def assembles(context: Context, file: Path, original: Path) -> bool:
    system = "amdpal" if "-amdpal-" in file.read_text()[:200] else "amdhsa"
    wave64 = ["-mattr=+wavefrontsize64"] if "wave64" in original.parent.name else []
    run = measure(["llvm-mc-22", f"-triple=amdgcn-amd-{system}", f"-mcpu={chip_of(original)}",
                   *wave64, "-filetype=obj", file, "-o", context.scratch / "out.o"], (0, 1))
    return run.status == 0


def change(name: str, before: int, after: int) -> Figure:
    share = f" ({(after - before) / before:+.2%})" if before else ""
    return Figure(name, f"{before:,} to {after:,}{share}")


def refill(context: Context, files: Sequence[Path]) -> Iterator[Figure]:
    """Strips every wait and cure, and puts back what `fix` finds missing."""
    theirs: Counter[str] = Counter()
    ours: Counter[str] = Counter()
    strict: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    for index, file in enumerate(files):
        text = file.read_text()
        stripped = written(context, "stripped.s", wait_text.without_waits_or_cures(text))
        run = measure([context.waitless, "fix", stripped], ANALYSED)
        refilled = written(context, "refilled.s", run.stdout)
        execution = measure([context.program("faults"), refilled])
        failures["files that do not come out clean"] += run.status != 0
        failures["files that do not assemble"] += not assembles(context, refilled, file)
        failures["faults that the executor finds"] += int(execution.stdout)
        failures["files that a second run changes"] += fixed(context, refilled) != run.stdout
        if run.status or execution.stderr:
            print(file, execution.stderr or run.stderr[-1000:], sep="\n")
        theirs += wait_text.tally(text)
        ours += wait_text.tally(run.stdout)
        strict += wait_text.tally(fixed(context, stripped, "--strict"))
        if index % SAMPLE_ONE_IN == 0:
            theirs["clocks"] += sum(clocks(context, wait_text.without_delays(text)))
            ours["clocks"] += sum(clocks(context, wait_text.without_delays(run.stdout)))
    yield measured("refill: files", len(files))
    for name, count in failures.items():
        yield at_most(f"refill: {name}", count, 0)
    for name in (*COUNTS, "clocks"):
        yield change(f"refill: {name}, LLVM's to ours", theirs[name], ours[name])
    for name in COUNTS:
        yield change(f"refill --strict: {name}, LLVM's to ours", theirs[name], strict[name])


def kind_of_difference(function: wait_text.Function, ours: wait_text.Function,
                       place: int, name: str) -> str:
    count = ours.fields.get((place, name))
    if count is not None:
        return "ours is weaker" if count > function.fields[place, name] else "ours is stronger"
    if name == "xcnt":
        return "xcnt that another wait or the order of accesses implies"
    if function.has_fences:
        return "absent, in a function with atomics, cache operations or transfers"
    if any(at < place and field == name and (at, field) not in function.fields
           for at, field in ours.fields):
        return "absent, after a wait of ours that LLVM lacks (before a loop)"
    return "absent (left from an early round, or a flush before a loop)"


def match(context: Context, files: Sequence[Path]) -> Iterator[Figure]:
    """How many of LLVM's wait fields come back in the same place with the same count."""
    added = 0
    kinds: Counter[str] = Counter()
    fields: Counter[str] = Counter()  # this and the next are by the corpus's folder
    same: Counter[str] = Counter()
    for file in files:
        text = file.read_text()
        stripped = written(context, "stripped.s", wait_text.without_counter_waits(text))
        refilled = fixed(context, stripped, "--tracking", "brackets")
        for theirs, ours in zip(wait_text.functions_of(text), wait_text.functions_of(refilled)):
            if theirs.has_barrier:
                continue
            fields[file.parent.name] += len(theirs.fields)
            same[file.parent.name] += len(theirs.fields.items() & ours.fields.items())
            added += len(ours.fields.keys() - theirs.fields.keys())
            kinds.update(kind_of_difference(theirs, ours, *key)
                         for key, count in theirs.fields.items() if ours.fields.get(key) != count)
    yield at_least(f"brackets: share reproduced of LLVM's {fields.total():,} wait fields",
                   100 * same.total() / fields.total(), 95, "%")
    for build, count in fields.items():
        if same[build] < 0.95 * count:
            yield measured(f"brackets: share in {build}, of {count:,}",
                           100 * same[build] / count, "%")
    for kind, count in kinds.most_common():
        yield measured(f"brackets: {kind}", count)
    yield measured("brackets: fields of ours where LLVM has none", added)


def tighten(context: Context, name: str, texts: Sequence[str], *options: str) -> Iterator[Figure]:
    """The texts have been repaired already, so that only tightening is measured."""
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    functions = slower = faster = unsettled = unproved = 0
    for text in texts:
        tight = fixed(context, written(context, "loose.s", text), "--tighten", *options)
        again = fixed(context, written(context, "tight.s", tight), "--tighten", *options)
        old, new = clocks(context, text), clocks(context, tight)
        functions += len(old)
        slower += sum(b * (1 - NOISE) > a for a, b in zip(old, new))
        faster += sum(a * (1 - NOISE) > b for a, b in zip(old, new))
        if not options:
            versions = [context.scratch / "loose.s", context.scratch / "tight.s"]
            unproved += measure([context.waitless, "diff", *versions], ANALYSED).status != 0
        unsettled += again != tight
        before += wait_text.tally(text) + Counter(clocks=sum(old))
        after += wait_text.tally(tight) + Counter(clocks=sum(new))
    name = f"{' '.join(('--tighten', *options))}, {len(texts)} {name}"
    for count in (*COUNTS, "clocks"):
        if before[count]:
            yield change(f"{name}: {count}", before[count], after[count])
    yield Figure(f"{name}: functions predicted faster, and slower, beyond the noise",
                 f"{faster:,} and {slower:,} of {functions:,}")
    if not options:
        yield at_most(f"{name}: files that `diff` does not prove the same", unproved, 0)
    yield at_most(f"{name}: files that a second run changes", unsettled, 0)


def hand_written(context: Context) -> Iterator[Figure]:
    kernels = sorted(context.checkout("hipBLASLt").glob("**/CustomKernels/*.s"))
    texts = [fixed(context, file, "--expand") for file in kernels[::SAMPLE_ONE_IN]]
    yield from tighten(context, "hipBLASLt kernels", texts)
    yield from tighten(context, "hipBLASLt kernels", texts, "--assume-no-fences")


def run(context: Context) -> Iterator[Figure]:
    files = context.corpus_files()
    drawn = random.Random(1).sample(files, min(REFILLED_FILES, len(files)))
    yield from refill(context, drawn)
    yield from match(context, drawn)
    sample = [fixed(context, file) for file in files[::SAMPLE_ONE_IN]]
    yield from tighten(context, "corpus files", sample)
    try:
        yield from hand_written(context)
    except Skipped as reason:
        yield Figure("hand-written kernels", f"skipped: {reason}")
