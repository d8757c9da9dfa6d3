"""Finds the aliases and symbolic constants that LLVM's assembler accepts, by trying them."""

import re
import subprocess

import rules
from probe import Chip, Sample, without_suffix


def alias_candidates(probe: str) -> list[str]:
    """LLVM does not list its aliases, but nearly all are an older name of the instruction."""
    names = set()
    listing = subprocess.run([probe, "names"], check=True, text=True, stdout=subprocess.PIPE).stdout
    for line in listing.splitlines():
        opcode, mnemonic = line.split("\t")
        if mnemonic:
            names.add(without_suffix(mnemonic))
        elif opcode.endswith(("_e32", "_e64")) or opcode.startswith(("S_", "DS_")):
            names.add(without_suffix(opcode.lower()))
    for pattern, replacement in rules.ALIAS_SPELLINGS:
        names |= {pattern.sub(replacement, name) for name in names}
    return sorted(name for name in names if not re.search(r"_(t16|fake16|gfx\d+|mac)(_|$)", name)
                  or "v_mac" in name)


def find_aliases(chip: Chip, samples: list[Sample], candidates: list[str]) -> dict[str, str]:
    """Tries each known spelling with the operands of the chip's own instructions, in rounds."""
    own = {sample.mnemonic for sample in samples}
    shapes: dict[str, dict[str, int]] = {}
    for sample in samples:
        if ".l" not in sample.text and not re.search("dpp|sdwa", sample.opcode):
            counts = shapes.setdefault(kind_of(sample.mnemonic), {})
            counts[sample.operand_text] = counts.get(sample.operand_text, 0) + 1
    known = chip.known_mnemonics([name for name in candidates if name not in own])
    untried = {name: sorted(shapes[kind_of(name)], key=shapes[kind_of(name)].__getitem__,
                            reverse=True) for name in known if kind_of(name) in shapes}
    aliases: dict[str, str] = {}
    start, end = 0, 4
    while tries := [(name, text) for name, texts in untried.items() if name not in aliases
                    for text in texts[start:end]]:
        for (name, _), result in zip(tries, chip.assemble(" ".join(each) for each in tries)):
            if result:
                aliases.setdefault(name, result.mnemonic)
        start, end = end, end * 3
    # A spelling that the assembler knows but that nothing explains means a lost opcode.
    lost = [name for name in known if aliases.get(name) not in own]
    if lost:
        raise LookupError(f"{chip.name} has {', '.join(lost)}, but no sample of it assembles")
    return aliases


def kind_of(mnemonic: str) -> str:
    """An alias takes the operands of an instruction of its own kind."""
    kind = re.match(r"v_(dual|s?mfma|cmp)|s_(buffer_)?load|[a-z]+", mnemonic)
    assert kind
    return {"bvh": "image", "export": "exp", "lds": "ds"}.get(kind[0], kind[0])


def printed_constants(chip: Chip) -> set[str]:
    """Names as LLVM 22 prints them, and as earlier versions did, without `WAVE_`."""
    lines = [f"s_getreg_b32 s0, hwreg({number})" for number in range(64)]
    lines += [f"s_sendmsg {number}" for number in range(256)]
    text = " ".join(sample.text for sample in chip.assemble(lines) if sample)
    names = set(re.findall(r"\b(?:HW_REG|MSG)_\w+", text))
    return names | {name.replace("REG_WAVE_", "REG_") for name in names}


def find_constants(chip: Chip, names: list[str]) -> dict[str, int]:
    tries = [(name, line.format(name), mask) for name in names for line, mask in (
        [("s_getreg_b32 s0, hwreg({})", 63)] if name.startswith("HW_REG_") else
        [("s_sendmsg sendmsg({})", 255), ("s_sendmsg sendmsg({}, 1)", 15)])]
    values: dict[str, int] = {}
    for (name, _, mask), sample in zip(tries, chip.assemble(line for _, line, _ in tries)):
        if sample:
            values.setdefault(name, int(sample.operands[-1].value) & mask)
    return values
