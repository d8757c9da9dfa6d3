"""Runs the probe, whose reports probe.cpp describes."""

import enum
import re
import subprocess
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Iterable, NamedTuple, Optional


class Flag(enum.IntEnum):
    """Bit numbers of SIInstrFlags, from llvm/lib/Target/AMDGPU/SIDefines.h in LLVM 22."""

    SOP1 = 2
    SOP2 = 3
    SOPC = 4
    SOPK = 5
    SOPP = 6
    VOP1 = 7
    VOP2 = 8
    VOPC = 9
    VOP3 = 10
    VOP3P = 12
    VINTRP = 13
    SDWA = 14
    DPP = 15
    TRANS = 16
    MUBUF = 17
    MTBUF = 18
    SMRD = 19
    MIMG = 20
    VIMAGE = 21
    VSAMPLE = 22
    EXP = 23
    FLAT = 24
    DS = 25
    LDSDIR = 28
    VINTERP = 29
    TENSOR = 38
    ASYNC = 41
    GLOBAL = 51
    FP_ATOMIC = 53
    MAI = 54
    DOT = 55
    SCRATCH = 56
    ATOMIC_NO_RETURN = 57
    ATOMIC_RETURN = 58
    WMMA = 59
    GWS = 62
    SWMMAC = 63


class Operand(NamedTuple):
    value: str
    letters: str


@dataclass(frozen=True, eq=False)
class Sample:
    """One instruction, and what LLVM knows of its opcode."""

    text: str
    opcode: str
    flags: int
    memory: str
    size: int
    operands: tuple[Operand, ...]
    reads: frozenset[str]
    writes: frozenset[str]

    def has(self, *flags: Flag) -> bool:
        return any(self.flags >> flag & 1 for flag in flags)

    @cached_property
    def mnemonic(self) -> str:
        return without_suffix(self.text.partition(" ")[0])

    @property
    def operand_text(self) -> str:
        return self.text.partition(" ")[2].strip()


def without_suffix(mnemonic: str) -> str:
    return re.sub(r"(_e32|_e64|_dpp|_sdwa)+$", "", mnemonic)


@cache  # chips share most of their instructions
def read_sample(line: str) -> Sample:
    text, opcode, flags, memory, size, operands, reads, writes = line.split("\t")
    return Sample(text, opcode, int(flags), memory, int(size),
                  tuple(Operand(*word.split("/")) for word in operands.split()),
                  frozenset(reads.split()), frozenset(writes.split()))


@dataclass(frozen=True)
class Chip:
    """A processor in one wave size."""

    probe: str
    name: str
    wave_size: int

    @property
    def generation(self) -> int:
        return int(self.name[3:5] if self.name.startswith("gfx1") else self.name[3])

    def run(self, command: str, true16: bool, lines: Iterable[str] = ()) -> list[str]:
        features = f"+wavefrontsize{self.wave_size},{'+' if true16 else '-'}real-true16"
        return subprocess.run([self.probe, command, self.name, features], check=True, text=True,
                              input="".join(line + "\n" for line in lines),
                              stdout=subprocess.PIPE).stdout.splitlines()

    def samples(self) -> list[Sample]:
        """From gfx11, LLVM has two syntaxes for 16-bit operands: `v0.l`, and plain `v0`."""
        lines = self.run("samples", False)
        if self.generation >= 11:
            lines += self.run("samples", True)
        return [read_sample(line) for line in dict.fromkeys(lines)]

    def assemble(self, lines: Iterable[str]) -> list[Optional[Sample]]:
        return [None if line.startswith("error\t") else read_sample(line)
                for line in self.run("assemble", False, lines)]

    def known_mnemonics(self, names: list[str]) -> list[str]:
        """Those that the assembler rejects for their operands at worst."""
        refusal = re.compile(r"error\t(invalid instruction|instruction not supported)")
        return [name for name, line in zip(names, self.run("assemble", False, names))
                if not refusal.match(line)]
