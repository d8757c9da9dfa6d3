"""`diff` on edits to compiler output and to shipped kernels: what does it prove, is it ever wrong,
and what does it cost?"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import shapes
from common import ANALYSED, Context, Figure, at_least, at_most, measure, measured, peak_bytes

COUNTS = ("made", "with_new_error", "proved", "undecided", "executed", "differing",
          "wrongly_proved")
ENDING = re.compile(r"(?m)^(\s*)(s_endpgm|s_set_?pc_[bi]64 s\[30:31\])")


def sample(files: Sequence[Path], count: int) -> list[Path]:
    return sorted(files)[::max(1, len(files) // count)][:count]


def random_edits(context: Context, name: str, files: Sequence[Path],
                 one_in: int) -> Iterator[Figure]:
    run = measure([context.program("edits"), "1", str(one_in), "1", *files])
    print(run.stderr, end="")
    safe: Counter[str] = Counter()
    wild: Counter[str] = Counter()
    for kind in run.json()["kinds"]:
        (safe if kind["safe"] else wild).update({count: kind[count] for count in COUNTS})
    sound = safe["made"] - safe["with_new_error"]
    yield measured(f"{name}: functions", run.json()["functions"])
    yield at_least(f"{name}: proved, of {sound:,} safe edits", 100 * safe["proved"] / sound, 95,
                   "%")
    yield measured(f"{name}: proved, of {wild['made']:,} arbitrary edits", wild["proved"])
    yield measured(f"{name}: seen to differ, of {wild['executed'] + safe['executed']:,} executed",
                   wild["differing"] + safe["differing"])
    yield at_most(f"{name}: proved, and yet seen to differ",
                  wild["wrongly_proved"] + safe["wrongly_proved"], 0)
    yield measured(f"{name}: undecided", wild["undecided"] + safe["undecided"])


def source_of(context: Context, file: Path) -> Path:
    if file.suffix == ".s":
        return file
    source = context.scratch / "source.s"
    measure([context.waitless, "disassemble", file, "-o", source])
    return source


def tightened(context: Context, name: str, files: Sequence[Path]) -> Iterator[Figure]:
    edited = unproved = 0
    for file in files:
        old, new = source_of(context, file), context.scratch / "tight.s"
        for options in list[str](), ["--assume-no-fences"]:
            measure([context.waitless, "fix", "--tighten", *options, old, "-o", new], ANALYSED)
            run = measure([context.waitless, "diff", "--format", "json", *options, old, new],
                          ANALYSED)
            for function in run.json()["functions"]:
                edited += not function["unchanged"]
                unproved += not function["same"]
                if not function["same"]:
                    print(file, *options, function["name"], function["differences"][0]["reason"])
    yield at_most(f"{name}: not proved, of {edited:,} tightened functions", unproved, 0)


def least_seconds(*command: str | Path) -> float:
    return min(measure([*command, "-j1"], ANALYSED).cpu_seconds for _ in range(3))


def cost(context: Context, name: str, files: Sequence[Path]) -> Iterator[Figure]:
    """A dead instruction goes into the first function, or into all of them."""
    for which, count in ("one function", 1), ("every function", 0):
        ratios = []
        for file in files:
            old, new = source_of(context, file), context.scratch / "edited.s"
            new.write_text(ENDING.sub(r"\1s_cmp_eq_u32 0, 0\n\1\2", old.read_text(), count))
            checks = sum(least_seconds(context.waitless, "check", path) for path in (old, new))
            ratios.append((least_seconds(context.waitless, "diff", old, new), checks))
        yield at_most(f"{name}, {which} edited: time over checking both",
                      sum(pair[0] for pair in ratios) / sum(pair[1] for pair in ratios), 5, "x")
        yield at_most(f"{name}, {which} edited: the same, for the worst file",
                      max(diff / checks for diff, checks in ratios), 5, "x")


def limits(context: Context) -> Iterator[Figure]:
    old, new = context.scratch / "old.s", context.scratch / "new.s"
    old.write_text(shapes.tangled_lds(25_000, 0))
    new.write_text(shapes.tangled_lds(25_000, 1))
    command: list[str | Path] = [context.waitless, "diff", "--format", "json", old, new]
    run = measure(command, ANALYSED)
    name = "100,000 instructions with 25,000 tangled branches"
    yield Figure(f"{name}: verdict", run.json()["functions"][0]["verdict"])
    yield at_most(f"{name}: time", run.cpu_seconds, 20, " s")
    yield at_most(f"{name}: memory", peak_bytes(command, ANALYSED) / 2**20, 2048, " MiB")


def run(context: Context) -> Iterator[Figure]:
    yield from limits(context)
    corpus = context.corpus_files()
    yield from random_edits(context, "corpus", sample(corpus, 80), 3)
    yield from tightened(context, "corpus", sample(corpus, 30))
    yield from cost(context, "corpus", sample(corpus, 10))
    objects = list(context.checkout("aiter").rglob("*.co"))
    yield from random_edits(context, "AITER", sample(objects, 30), 1)
    yield from tightened(context, "AITER", sample(objects, 10))
    yield from cost(context, "AITER", sample(objects, 5))
