"""Writes mnemonics.h and table.inc. Run it through generate.sh; see docs/opcodes.md."""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable

import later
from forms import Form, Slot, chip_forms
from names import alias_candidates, find_aliases, find_constants, printed_constants
from probe import Chip

BUCKET_COUNT = 8192
NOTICE = " * Written by tools/opcodes/generate.sh from LLVM 22; do not edit. */\n" \
    "/* clang-format off */\n"


@dataclass
class Facts:
    """Each fact maps to its instruction sets, as a wls_isas."""

    forms: dict[str, dict[Form, int]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(int)))
    aliases: dict[str, dict[str, int]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(int)))
    constants: dict[tuple[str, int], int] = field(default_factory=lambda: defaultdict(int))


def read_columns(header: Path) -> list[tuple[str, int]]:
    """The chip and wave size of each instruction set."""
    columns = []
    for name, twin in re.findall(r"^    WLS_ISA_(\w+?)(_WAVE64)?,", header.read_text(), re.M):
        is_wave32 = name.startswith("GFX1") and not twin
        columns.append((name.lower().replace("_", "-"), 32 if is_wave32 else 64))
    return columns


def gather(probe: str, columns: list[tuple[str, int]]) -> Facts:
    facts = Facts()
    candidates = alias_candidates(probe)
    chips = {column: Chip(probe, *column) for column in columns if column[0] not in later.STAND_INS}
    constant_names = sorted(set().union(*map(printed_constants, chips.values())))
    aliases: dict[str, dict[str, str]] = {}
    known: dict[tuple[str, int], later.Forms] = {}
    for index, (name, wave_size) in enumerate(columns):
        column = (later.STAND_INS.get(name, name), wave_size)
        chip = chips[column]
        if column not in known:
            samples = chip.samples()
            known[column] = chip_forms(chip, samples)
            if chip.name not in aliases:  # the same in both wave sizes
                aliases[chip.name] = find_aliases(chip, samples, candidates)
        forms = later.forms_of(name, known[column], known.get((later.GFX1170_DONOR, wave_size), {}))
        for mnemonic, found in forms.items():
            for form in found:
                facts.forms[mnemonic][form] |= 1 << index
        for alias, mnemonic in aliases[chip.name].items():
            facts.aliases[alias][mnemonic] |= 1 << index
        for constant in find_constants(chip, constant_names).items():
            facts.constants[constant] |= 1 << index
    return facts


def name_hash(name: str) -> int:
    """The same as name_hash in src/isa/table.c."""
    data, value = name.encode(), 0
    for word in [data[at:at + 8] for at in range(0, len(data) - 8, 8)] + [data[-8:]]:
        value = (value + int.from_bytes(word, "little")) * 0x9E3779B97F4A7C15 % 2**64
    return value >> 51


def either(prefix: str, names: Iterable[str]) -> str:
    return "|".join(prefix + name for name in sorted(names)) or "0"


def slot_row(slot: Slot) -> str:
    widths = sum(1 << width - 1 for width in slot.widths)
    return f"{{{widths:#x},{either('WLS_TAKES_', slot.takes)},{either('WLS_', slot.use)}," \
        f"WLS_ROLE_{slot.role}}}"


def form_row(form: Form, first_slot: int) -> str:
    return f"{{{either('WLS_', form.traits)},{first_slot},{either('WLS_FORM_', form.flags)}," \
        f"{either('WLS_WITH_', form.wanted)},{either('WLS_WITH_', form.unwanted)}," \
        f"{len(form.slots)},WLS_{form.encoding},{form.size},{form.access_bytes}}}"


def array(declaration: str, rows: Iterable[str]) -> str:
    return f"\n{declaration}[] = {{\n" + "".join(row + ",\n" for row in rows) + "};\n"


def bucket_rows(names: list[str]) -> list[str]:
    buckets = [0] * BUCKET_COUNT
    for index, name in enumerate(names[1:], 1):
        at = name_hash(name)
        while buckets[at % BUCKET_COUNT]:
            at += 1
        buckets[at % BUCKET_COUNT] = index
    return [",".join(map(str, buckets[at:at + 32])) for at in range(0, BUCKET_COUNT, 32)]


def table_text(facts: Facts, mnemonics: list[str]) -> str:
    names = ["", *mnemonics, *sorted(facts.aliases.keys() - facts.forms.keys())]
    slots: list[Slot] = []
    first_slots: dict[tuple[Slot, ...], int] = {}
    form_numbers: dict[Form, int] = {}
    name_rows, constant_rows = [], []
    choice_rows: list[str] = []
    alias_rows: list[str] = []
    offset = 0
    for name in names:
        name_rows.append(f"{{{offset},{len(choice_rows)},{len(alias_rows)}}}")
        offset += len(name) + 1
        for form, isas in sorted(facts.forms.get(name, {}).items(), key=lambda item: item[0].size):
            if form.slots not in first_slots:
                first_slots[form.slots] = len(slots)
                slots += form.slots
            choice_rows.append(f"{{{isas:#x},{form_numbers.setdefault(form, len(form_numbers))}}}")
        alias_rows += [f"{{{isas:#x},WLS_OP_{mnemonic.upper()}}}"
                       for mnemonic, isas in facts.aliases.get(name, {}).items()]
    name_rows.append(f"{{{offset},{len(choice_rows)},{len(alias_rows)}}}")
    strings = list(names)
    for (name, value), isas in sorted(facts.constants.items()):
        constant_rows.append(f"{{{offset},{isas:#x},{value}}}")
        strings.append(name)
        offset += len(name) + 1
    return "/* The opcode table, for table.c.\n" + NOTICE + \
        "\nstatic const char strings[] =\n" + \
        "\n".join(f'"{text}\\0"' for text in strings) + ";\n" + \
        array("static const name_row names", name_rows) + \
        array("static const uint16_t buckets", bucket_rows(names)) + \
        array("static const alias_row aliases", alias_rows) + \
        array("static const constant_row constants", constant_rows) + \
        array("static const wls_choice choices",
              (",".join(choice_rows[at:at + 6]) for at in range(0, len(choice_rows), 6))) + \
        array("const wls_form wls_forms",
              (form_row(form, first_slots[form.slots]) for form in form_numbers)) + \
        array("const wls_slot wls_slots", map(slot_row, slots))


def header_text(mnemonics: list[str]) -> str:
    return "/* Every mnemonic of the supported targets, in alphabetical order.\n" + NOTICE + \
        "#ifndef WLS_ISA_MNEMONICS_H\n#define WLS_ISA_MNEMONICS_H\n\n" \
        "typedef enum wls_mnemonic {\n    WLS_OP_NONE,\n" + \
        "".join(f"    WLS_OP_{mnemonic.upper()},\n" for mnemonic in mnemonics) + \
        "    WLS_MNEMONIC_COUNT\n} wls_mnemonic;\n\n#endif\n"


def main(probe: str, folder: Path, only_check: bool) -> None:
    facts = gather(probe, read_columns(folder / "table.h"))
    mnemonics = sorted(facts.forms)
    for path, text in [(folder / "mnemonics.h", header_text(mnemonics)),
                       (folder / "table.inc", table_text(facts, mnemonics))]:
        if not only_check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path.name} is out of date; run tools/opcodes/generate.sh")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:] == ["--check"])
