"""How much of three public projects is analysed whole, of what LLVM 22 can assemble or decode.

MIOpen has thousands of generated files, of which a seeded sample is taken.
"""

import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import Command, Context, Figure, at_least, measure, measured

GENERATED_SAMPLE = 300
MIOPEN_SYMBOL = "ROCM_METADATA_VERSION=5"
# MIOpen's files do not name their chip. A folder may; otherwise the first that fits is taken.
CHIP_OF_FOLDER = {"gfx90a": "gfx90a", "gfx940": "gfx942", "gfx1030": "gfx1030", "gtc": "gfx908"}
CHIPS_TO_TRY = ("gfx906", "gfx803")


@dataclass(frozen=True)
class Batch:
    files: list[Path]
    chip: str | None = None
    includes: Path | None = None

    def flags(self) -> list[str]:
        if self.chip is None:
            return []
        xnack = ":xnack-" if self.chip.startswith("gfx9") else ""
        return ["--target", self.chip + xnack, "-I", str(self.includes), "--defsym", MIOPEN_SYMBOL]


def llvm_reads(file: Path, batch: Batch) -> bool:
    if file.suffix == ".co":
        listing = subprocess.run(["llvm-objdump-22", "-d", file], capture_output=True, text=True)
        return listing.returncode == 0 and "\t.long " not in listing.stdout
    command = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-filetype=null"]
    text = file.read_text(errors="replace")
    if batch.chip is None:
        command.append("-mcpu=gfx942")
        text = re.sub(r"\.amdgcn_target.*", "", text)
    else:
        command += [f"-mcpu={batch.chip}", "-mattr=-xnack", f"--defsym={MIOPEN_SYMBOL}"]
        command += [f"-I={batch.includes}", f"-I={file.parent}"]
    return subprocess.run(command, input=text, capture_output=True, text=True).returncode == 0


def miopen_batches(root: Path) -> tuple[list[Batch], int]:
    """The batches, and the number of files that they were sampled from."""
    kernels = root / "src/kernels"
    written = sorted([*kernels.glob("*.s"), *kernels.glob("dynamic_igemm/*.s")])
    generated = sorted(kernels.glob("dynamic_igemm/*/**/*.s"))
    by_chip: dict[str, list[Path]] = {}
    for file in random.Random(1).sample(generated, min(GENERATED_SAMPLE, len(generated))):
        folder = file.relative_to(kernels).parts[1]
        chip = next(chip for word, chip in CHIP_OF_FOLDER.items() if word in folder)
        by_chip.setdefault(chip, []).append(file)
    for file in written:
        fitting = (chip for chip in CHIPS_TO_TRY if llvm_reads(file, Batch([], chip, kernels)))
        by_chip.setdefault(next(fitting, CHIPS_TO_TRY[0]), []).append(file)
    batches = [Batch(files, chip, kernels) for chip, files in by_chip.items()]
    return batches, len(written) + len(generated)


def kind_of(reason: str) -> str:
    """The reason without its place and its particulars."""
    return re.sub(r"`[^`]*`|0x[0-9a-f]+", "X", re.sub(r"^(\S+: )+", "", reason))


def sweep(context: Context, project: str, batches: list[Batch]) -> Iterator[Figure]:
    total = unreadable = 0
    reasons: Counter[str] = Counter()
    for batch in batches:
        flags = ["--format", "json", *batch.flags()]
        command: Command = [context.waitless, "check", *flags, *batch.files]
        left_out = measure(command, (0, 1, 2, 3)).json()["not_analysed"]
        total += len(batch.files)
        for file, reason in {entry["file"]: entry["reason"] for entry in left_out}.items():
            if llvm_reads(Path(file), batch):
                reasons[kind_of(reason)] += 1
            else:
                unreadable += 1
    whole = total - unreadable - sum(reasons.values())
    yield measured(f"{project}: files checked", total)
    yield measured(f"{project}: files that LLVM 22 cannot assemble or decode", unreadable)
    yield measured(f"{project}: files analysed whole", whole)
    yield at_least(f"{project}: share of the rest", 100 * whole / (total - unreadable), 99, "%")
    for reason, count in reasons.most_common():
        yield measured(f"{project}: files left out: {reason}", count)


def run(context: Context) -> Iterator[Figure]:
    yield from sweep(context, "AITER", [Batch(sorted(context.checkout("aiter").rglob("*.co")))])
    custom = sorted(context.checkout("hipBLASLt").rglob("CustomKernels/*.s"))
    yield from sweep(context, "hipBLASLt", [Batch(custom)])
    batches, in_all = miopen_batches(context.checkout("MIOpen"))
    yield measured("MIOpen: files in all", in_all)
    yield from sweep(context, "MIOpen", batches)
