"""Waits and hazard cures as they stand in a compiler's assembly text: strip, count and compare."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

COUNTER_WAIT = re.compile(r"\s*(s_waitcnt(?:_vscnt)?|s_wait_\w+cnt)\s+([^;/]*)")
DEPCTR_WAIT = re.compile(r"\s*(s_waitcnt_depctr|s_wait_alu)\s")
NOP = re.compile(r"\s*(?:s_nop\s+(\w+)|v_nop\b)")
HINT = re.compile(r"\s*(s_clause|s_delay_alu)\s")
INSTRUCTION = re.compile(r"\s+([a-z][a-z0-9]*_[a-z0-9_]+|exp|export)\b")
FENCE = re.compile(r"atomic|_inv|_wb|async|tensor|_lds|\blds\b|\bglc\b|\bsc[01]\b|scope:")
FUNCTION_LABEL = re.compile(r"([A-Za-z_][\w.$]*):")


def without_counter_waits(text: str) -> str:
    return "".join(line for line in text.splitlines(True) if not COUNTER_WAIT.match(line))


def without_waits_or_cures(text: str) -> str:
    lines = without_counter_waits(text).splitlines(True)
    return "".join(line for line in lines if not DEPCTR_WAIT.match(line) and not NOP.match(line))


def without_delays(text: str) -> str:
    """Stripping waits leaves the distances in s_delay_alu wrong, so timings leave them all out."""
    return "".join(line for line in text.splitlines(True) if "s_delay_alu" not in line)


def tally(text: str) -> Counter[str]:
    """How many counter waits, depctr waits and nop slots there are."""
    counts: Counter[str] = Counter()
    for line in text.splitlines():
        if COUNTER_WAIT.match(line):
            counts["counter waits"] += 1
        elif DEPCTR_WAIT.match(line):
            counts["depctr waits"] += 1
        elif nop := NOP.match(line):
            counts["nop slots"] += int(nop[1] or "0", 0) + 1
    return counts


def fields_of(mnemonic: str, operands: str) -> dict[str, int]:
    if mnemonic == "s_waitcnt":
        return {name: int(count) for name, count in re.findall(r"(\w+)\((\d+)\)", operands)}
    count = int(operands.split(",")[-1], 0)
    names = mnemonic.split("_")[2:]
    return dict(zip(names, (count >> 8, count & 0x3F) if len(names) == 2 else (count,)))


@dataclass
class Function:
    """A field's place is the index of the next instruction that is not a wait, nop or hint."""

    work: list[str] = field(default_factory=list)
    fields: dict[tuple[int, str], int] = field(default_factory=dict)

    @property
    def has_barrier(self) -> bool:
        return any(line.startswith("s_barrier") for line in self.work)

    @property
    def has_fences(self) -> bool:
        return any(FENCE.search(line) for line in self.work)


def functions_of(text: str) -> Iterator[Function]:
    function = None
    for line in text.partition(".amdgpu_metadata")[0].splitlines():
        if FUNCTION_LABEL.match(line):
            if function and function.work:
                yield function
            function = Function()
        elif function is None or DEPCTR_WAIT.match(line) or NOP.match(line) or HINT.match(line):
            continue
        elif wait := COUNTER_WAIT.match(line):
            for name, count in fields_of(wait[1], wait[2]).items():
                place = (len(function.work), name)
                function.fields[place] = min(count, function.fields.get(place, count))
        elif INSTRUCTION.match(line):
            function.work.append(line.strip())
    if function and function.work:
        yield function
