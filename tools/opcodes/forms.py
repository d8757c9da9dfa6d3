"""Turns LLVM's samples into forms: the rows that src/isa/table.h describes.

Sets hold the names of C constants, without their prefix.
"""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Iterator

import rules
from probe import Chip, Flag, Operand, Sample

Names = frozenset[str]
NOTHING: Names = frozenset()


@dataclass(frozen=True)
class Slot:
    role: str
    use: Names
    takes: Names
    widths: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Form:
    encoding: str
    traits: Names
    slots: tuple[Slot, ...]
    flags: Names
    wanted: Names
    unwanted: Names
    size: int
    access_bytes: int


ENCODINGS = [  # the first flag that an opcode has
    (Flag.TENSOR, "TENSOR"), (Flag.GLOBAL, "GLOBAL"), (Flag.SCRATCH, "SCRATCH"),
    (Flag.FLAT, "FLAT"), (Flag.MUBUF, "BUFFER"), (Flag.MTBUF, "BUFFER"), (Flag.MIMG, "IMAGE"),
    (Flag.VIMAGE, "IMAGE"), (Flag.VSAMPLE, "IMAGE"), (Flag.DS, "DS"), (Flag.LDSDIR, "LDSDIR"),
    (Flag.EXP, "EXPORT"), (Flag.SMRD, "SMEM"), (Flag.SOP1, "SOP1"), (Flag.SOP2, "SOP2"),
    (Flag.SOPC, "SOPC"), (Flag.SOPK, "SOPK"), (Flag.SOPP, "SOPP"), (Flag.VINTRP, "VINTERP"),
    (Flag.VINTERP, "VINTERP"), (Flag.VOP3P, "VOP3P"), (Flag.VOP3, "VOP3"), (Flag.VOP1, "VOP1"),
    (Flag.VOP2, "VOP2"), (Flag.VOPC, "VOPC"),
]
VMEM = {"BUFFER", "IMAGE", "FLAT", "GLOBAL", "SCRATCH", "TENSOR"}
MEMORY = VMEM | {"SMEM", "DS"}
FLAG_TRAITS = {
    Flag.ASYNC: "IS_ASYNC", Flag.GWS: "IS_GWS", Flag.FP_ATOMIC: "IS_FP_ATOMIC",
    Flag.TRANS: "IS_TRANS", Flag.WMMA: "IS_WMMA", Flag.SWMMAC: "IS_WMMA", Flag.DPP: "IS_DPP",
    Flag.SDWA: "IS_SDWA",
}
TAKES = {"s": "SGPR", "v": "VGPR", "a": "AGPR", "c": "CONSTANT", "l": "LOW_VGPRS"}
TOKEN = re.compile(r"\w+\([^)]*\)|\w+:\[[^]]*\]|\[v.*?\](?=, s)|[^\s,]+")
REGISTER = re.compile(r"[sva](\d+(\.l)?|\[(\d+):(\d+)\])|m0|null")
OTHER_OPERAND = re.compile(r"\[.*|vcc(_lo)?|off|-?\d\w*|\w+\(.*\)|attr.*|p10|mrt0")


@cache
def encoding_of(sample: Sample) -> str:
    if sample.mnemonic.startswith("v_dual_"):
        return "VOPD"
    if sample.has(Flag.MAI) and not sample.has(Flag.VOP1):
        return "VOP3P"
    # DPP and SDWA opcodes do not say which short encoding they extend; chip_forms settles it.
    return next((name for flag, name in ENCODINGS if sample.has(flag)), "VOP2")


def unit_of(encoding: str) -> str:
    if encoding in VMEM:
        return "IS_VMEM"
    return {"S": "IS_SALU", "V": "IS_VALU"}[encoding[0]] if re.match("SOP|V", encoding) \
        else "IS_" + encoding


@cache
def halves(sample: Sample) -> list[Sample]:
    """Each half of a VOPD pair becomes an instruction of its own."""
    if "::" not in sample.text:
        return [sample]
    parts = []
    for text in sample.text.split(" :: "):
        hides_mask = text.startswith("v_dual_cndmask") and text.count(",") == 2
        parts.append(replace(sample, text=text, size=12 if "0x" in text else 8,
                             reads=sample.reads - (NOTHING if hides_mask else {"VCC"})))
    return parts


def operand_tokens(sample: Sample) -> list[str]:
    """The printed operands; the terms of a wait count as one."""
    tokens = [token for token in TOKEN.findall(sample.operand_text)
              if REGISTER.fullmatch(token) or OTHER_OPERAND.fullmatch(token)]
    return tokens[:1] if sample.has(Flag.SOPP) else tokens


def register_slot(sample: Sample, token: str) -> Slot:
    """The role is a first guess: DST for any result, MASK for any lane mask that is read."""
    uses = [operand.letters for operand in sample.operands if operand.value == token] or ["s"]
    letters, mnemonic = "".join(uses), sample.mnemonic
    takes = {TAKES[letter] for letter in uses[0] if letter in TAKES} or {"SGPR"}
    match = re.search(r"(\d+):(\d+)", token)
    widths = frozenset({int(match[2]) - int(match[1]) + 1 if match else 1})
    if token.endswith(".l"):
        takes.add("HALF")
    if "d" not in letters:
        return Slot("MASK" if "m" in letters else "", frozenset({"READ"}), frozenset(takes), widths)
    use = {"WRITE", "PARTIAL"} if "HALF" in takes else {"WRITE"}
    # Some real opcodes lose the tie of their old value, which is then a second copy or missing.
    if len(uses) > 1 or Operand("0", "v") in sample.operands:
        is_input = rules.ACCUMULATES.fullmatch(mnemonic) or encoding_of(sample) in MEMORY and \
            "d16" not in mnemonic
        use.add("READ" if is_input else "PARTIAL")
    return Slot("DST", frozenset(use), frozenset(takes), widths)


def first_slots(sample: Sample) -> Iterator[Slot]:
    tokens = operand_tokens(sample)
    for index, token in enumerate(tokens):
        if REGISTER.fullmatch(token):
            yield register_slot(sample, token)
        elif token.startswith("vcc"):
            role, use = ("DST", "WRITE") if index < 2 else ("MASK", "READ")
            yield Slot(role, frozenset({use}), frozenset({"VCC", "NOTHING"}),
                       frozenset({2 if token == "vcc" else 1}))
        elif token.startswith("["):
            yield Slot("", frozenset({"READ"}), frozenset({"VGPR"}))
        elif token == "off":
            yield Slot("", NOTHING, frozenset({"OFF"}))
        elif token[0].isalpha() and "(" not in token:
            yield Slot("IMMEDIATE" if token == "mrt0" else "OTHER", NOTHING, frozenset({"NAME"}))
        else:
            is_last = index == len(tokens) - 1
            if is_last and any("p" in operand.letters for operand in sample.operands):
                role = "TARGET"
            elif "(" in token or sample.has(Flag.SOPP) or sample.has(Flag.SOPK) and \
                    not any("(" in other for other in tokens):
                role = "IMMEDIATE"
            else:
                role = ""
            yield Slot(role, NOTHING, frozenset({"CONSTANT"}))


def with_use(slot: Slot, *use: str) -> Slot:
    return replace(slot, use=slot.use | set(use))


def alu_slots(sample: Sample, slots: list[Slot]) -> list[Slot]:
    mnemonic = sample.mnemonic
    if rules.RESULT_LISTED_AS_INPUT.fullmatch(mnemonic):
        slots[0] = replace(slots[0], role="DST", use=slots[0].use - {"READ"} | {"WRITE"})
    if rules.RESULT_LISTED_AS_INPUT_AND_READ.fullmatch(mnemonic):
        slots[0] = replace(with_use(slots[0], "WRITE"), role="DST")
    if rules.ACCUMULATES.fullmatch(mnemonic):
        slots[0] = with_use(slots[0], "READ")
    if rules.KEEPS_RESULT.fullmatch(mnemonic) or sample.has(Flag.DPP) and slots and \
            slots[0].role == "DST" and "VGPR" in slots[0].takes:
        slots[0] = with_use(slots[0], "PARTIAL")
    if rules.INDEXED_RESULT.fullmatch(mnemonic):
        slots[0] = with_use(slots[0], "INDEXED")
    if rules.INDEXED_SOURCE.fullmatch(mnemonic):
        slots[1] = with_use(slots[1], "INDEXED")
    has_room = not any(slot.takes == {"CONSTANT"} for slot in slots)
    inputs = [] if rules.ONLY_SCALES.fullmatch(mnemonic) else ["SRC0", "SRC1", "SRC2"]
    sources = iter(inputs + ["SCALE", "SCALE"])
    for index, slot in enumerate(slots):
        role, takes = slot.role, set(slot.takes)
        if role == "DST" and index > 0:
            role = next(sources) if "READ" in slot.use else "DST2"
        elif role == "":
            role = next(sources)
        elif role == "OTHER":
            next(sources)
        if role == "SCALE":  # LLVM 20 also printed SGPRs and constants here
            takes |= {"SGPR", "CONSTANT"}
        if has_room and "CONSTANT" in takes:
            takes.add("LITERAL")
        slots[index] = replace(slot, role=role, takes=frozenset(takes))
    return slots


def vector_roles(sample: Sample, encoding: str, slots: list[Slot], is_dma: bool) -> list[str]:
    """The roles of a memory instruction's vector operands, a plain result aside."""
    if encoding in ("BUFFER", "IMAGE"):
        return ["ADDRESS"] if is_dma or slots and slots[0].use == {"WRITE"} else ["DATA", "ADDRESS"]
    if sample.has(Flag.ASYNC) and is_dma:
        from_lds = rules.FROM_LDS.fullmatch(sample.mnemonic)
        return ["ADDRESS", "LDS_ADDRESS"] if from_lds else ["LDS_ADDRESS", "ADDRESS"]
    return ["DATA"] if rules.HAS_NO_ADDRESS.fullmatch(sample.mnemonic) \
        else ["ADDRESS", "DATA", "DATA1"]


def scalar_roles(sample: Sample, encoding: str, slots: list[Slot]) -> list[str]:
    if encoding == "SMEM":
        if sample.has(Flag.ATOMIC_RETURN, Flag.ATOMIC_NO_RETURN) or "_store_" in sample.mnemonic:
            return ["DATA", "BASE", "OFFSET"]
        if slots and slots[0].takes == {"CONSTANT"}:  # s_atc_probe and the PC-relative prefetches
            return ["OTHER", "BASE", "OFFSET"] if "atc" in sample.mnemonic \
                else ["OFFSET", "OTHER", "OTHER"]
        return ["BASE", "OFFSET", "OTHER", "OTHER"]
    return {"BUFFER": ["BASE", "OFFSET"], "IMAGE": ["BASE", "SAMPLER"]}.get(encoding, ["BASE"] * 4)


def memory_slots(sample: Sample, encoding: str, slots: list[Slot], is_dma: bool) -> list[Slot]:
    if encoding == "IMAGE":  # the NSA list hides LLVM's operands, and any width may be printed
        slots[1] = Slot("", frozenset({"READ"}), frozenset({"VGPR", "LIST"}),
                        frozenset(range(1, 17)))
        slots[2] = replace(slots[2], widths=slots[2].widths | {4})  # with r128
    vectors = iter(vector_roles(sample, encoding, slots, is_dma))
    scalars = iter(scalar_roles(sample, encoding, slots))
    for index, slot in enumerate(slots):
        if slot.role == "DST" and "READ" not in slot.use:
            continue
        is_last = index == len(slots) - 1
        is_scalar = slot.takes & {"SGPR", "CONSTANT"} or slot.takes == {"OFF"} and is_last
        slots[index] = replace(slot, role=next(scalars if is_scalar else vectors))
    if encoding == "SMEM" and slots[-1:] == [Slot("OFFSET", NOTHING, frozenset({"CONSTANT"}))]:
        slots[-1] = replace(slots[-1], takes=frozenset({"CONSTANT", "NOTHING"}))
    return slots


def mark_half(generation: int, mnemonic: str, slot: Slot) -> Slot:
    half = "HIGH_HALF" if rules.HIGH_HALF.fullmatch(mnemonic) else \
        "LOW_HALF" if rules.LOW_HALF.fullmatch(mnemonic) and generation > 8 else ""
    if not half or slot.role not in ("DST", "DATA") or slot.widths != {1}:
        return slot
    return with_use(slot, half, "PARTIAL") if slot.role == "DST" else with_use(slot, half)


def slots_of(generation: int, sample: Sample, encoding: str, is_dma: bool) -> tuple[Slot, ...]:
    slots = list(first_slots(sample))
    if encoding == "EXPORT":
        slots[1:] = [replace(slot, role="DATA", takes=slot.takes | {"OFF"}) for slot in slots[1:]]
    elif encoding in MEMORY:
        slots = memory_slots(sample, encoding, slots, is_dma)
    elif sample.mnemonic == "s_endpgm":
        slots = [Slot("IMMEDIATE", NOTHING, frozenset({"CONSTANT", "NOTHING"}))]
    else:
        slots = alu_slots(sample, slots)
    return tuple(mark_half(generation, sample.mnemonic, slot) for slot in slots)


def memory_traits(sample: Sample, is_dma: bool) -> set[str]:
    mnemonic = sample.mnemonic
    if is_dma:
        return {"IS_LDS_DMA", "STORES" if rules.FROM_LDS.fullmatch(mnemonic) else "LOADS"}
    if rules.CACHE_CONTROL.fullmatch(mnemonic):
        return {"IS_CACHE_CONTROL"}
    if rules.PREFETCH.fullmatch(mnemonic):
        return {"IS_PREFETCH"}
    if rules.MOVES_NO_DATA.fullmatch(mnemonic):
        return set()
    # LLVM says that a sample with no result may store, but counts it as any other sample.
    if rules.TRAITS["IS_SAMPLE"].fullmatch(mnemonic):
        return {"LOADS"}
    # LLVM also gives plain LDS stores the flag of an atomic that returns nothing.
    is_flagged = sample.has(Flag.ATOMIC_RETURN, Flag.ATOMIC_NO_RETURN) and "load" in sample.memory
    if is_flagged or rules.ALSO_ATOMIC.fullmatch(mnemonic):
        return {"IS_ATOMIC", "LOADS", "STORES"}
    return {word.upper() + "S" for word in sample.memory.split()}


def traits_of(sample: Sample, encoding: str, slots: tuple[Slot, ...], is_dma: bool) -> Names:
    mnemonic = sample.mnemonic
    traits = {unit_of(encoding)}
    traits |= {name for flag, name in FLAG_TRAITS.items() if sample.has(flag)}
    traits |= {name for name, pattern in rules.TRAITS.items() if pattern.fullmatch(mnemonic)}
    if encoding in MEMORY:
        traits |= memory_traits(sample, is_dma)
    if any(slot.role == "TARGET" for slot in slots) and not traits & {"IS_CALL", "IS_JUMP"}:
        traits.add("IS_BRANCH")
        if not rules.ALWAYS_BRANCHES.fullmatch(mnemonic):
            traits.add("IS_CONDITIONAL")
    if encoding == "SOPP" and not traits & {"IS_BRANCH", "IS_WAIT"} and \
            not rules.HARMLESS_SOPP.fullmatch(mnemonic):
        traits.add("HAS_SIDE_EFFECTS")
    if (encoding in MEMORY or traits & {"IS_LDSDIR", "IS_MESSAGE"}) and \
            any("WRITE" in slot.use for slot in slots):
        traits.add("RETURNS")
    return frozenset(traits)


def flags_of(generation: int, sample: Sample, encoding: str, slots: tuple[Slot, ...]) -> Names:
    mnemonic, tokens = sample.mnemonic, operand_tokens(sample)
    reads = {name.replace("FLAT_SCR", "FLAT_SCRATCH") for name in sample.reads}
    if any(slot.role == "MASK" for slot in slots):
        reads.discard("VCC")
    if "m0" in tokens:
        reads.discard("M0")
    if rules.ALSO_READS_EXEC.fullmatch(mnemonic):
        reads.add("EXEC")
    if rules.ALSO_READS_M0.fullmatch(mnemonic):
        reads.add("M0")
    if encoding == "DS":
        reads.discard("M0")
        if rules.DS_READS_M0.fullmatch(mnemonic) or \
                generation == 8 and not rules.DS_NEVER_READS_M0.fullmatch(mnemonic):
            reads.add("M0")
    flags = {"READS_" + name for name in reads & {"EXEC", "VCC", "SCC", "M0", "FLAT_SCRATCH"}}
    flags |= {"WRITES_" + name for name in sample.writes & {"EXEC", "SCC", "M0"}}
    if encoding == "SOP1" and "EXEC" in sample.writes:
        flags.add("EXEC_AS_RESULT")
    if encoding == "IMAGE" and sum("d" in operand.letters for operand in sample.operands) > 1:
        flags.add("REWRITES_RAY")
    if rules.SIZED_BY_DMASK.fullmatch(mnemonic):
        flags.add("SIZED_BY_DMASK")
    if "16" in mnemonic and any("LITERAL" in slot.takes for slot in slots):
        flags.add("16_BIT")
    return frozenset(flags)


def selectors_of(sample: Sample, encoding: str, traits: Names) -> tuple[Names, Names]:
    """The modifiers that this form needs, and those that choose another."""
    words = set(sample.text.upper().replace("ROW_EN", "ROW").split())
    words |= {name[3:] for name in traits & {"IS_DPP", "IS_SDWA"}}
    choosing = {"DPP", "SDWA", "LDS", "ROW"}
    if encoding == "BUFFER":
        choosing |= {"TFE", "OFFEN", "IDXEN"}
    if "IS_ATOMIC" in traits and encoding != "DS":
        choosing.add("RETURN")
        words |= {"RETURN"} if "RETURNS" in traits else set()
    return frozenset(choosing & words), frozenset(choosing - words)


@cache
def form_of(generation: int, sample: Sample) -> Form:
    encoding = encoding_of(sample)
    is_dma = bool(rules.LDS_DMA.fullmatch(sample.mnemonic)) or "lds" in sample.text.split()
    slots = slots_of(generation, sample, encoding, is_dma)
    traits = traits_of(sample, encoding, slots, is_dma)
    access_bytes = next(size for pattern, size in rules.ACCESS_BYTES
                        if pattern.search(sample.mnemonic)) if traits & {"LOADS", "STORES"} else 0
    size = sample.size
    if encoding == "IMAGE":  # the parser adds the words of an NSA list
        size = 12 if generation >= 12 else 8
    return Form(encoding, traits, slots, flags_of(generation, sample, encoding, slots),
                *selectors_of(sample, encoding, traits), size, access_bytes)


def image_atomic_forms(form: Form) -> list[Form]:
    """One LLVM opcode may stand for both the returning form and the other."""
    def variant(returns: bool) -> Form:
        extra = frozenset({"RETURN"})
        data = replace(form.slots[0], role="DATA",
                       use=frozenset({"READ", "WRITE"} if returns else {"READ"}))
        return replace(form, slots=(data, *form.slots[1:]),
                       traits=form.traits | {"RETURNS"} if returns else form.traits - {"RETURNS"},
                       wanted=form.wanted | extra if returns else form.wanted - extra,
                       unwanted=form.unwanted - extra if returns else form.unwanted | extra)
    return [variant(False), variant(True)]


def without_agprs(form: Form) -> Form:
    """On gfx908, LLVM's classes for memory operands hold AGPRs, which its assembler refuses."""
    return replace(form, slots=tuple(replace(slot, takes=slot.takes - {"AGPR"})
                                     for slot in form.slots))


@cache
def merged(forms: tuple[Form, ...]) -> list[Form]:
    """Joins forms that differ only in register file, 16-bit syntax, or the width of image data."""
    loose = frozenset({"VGPR", "AGPR", "HALF"})
    joined: dict[Form, Form] = {}
    for form in forms:
        key = replace(form, slots=tuple(
            replace(slot, takes=slot.takes - loose, use=slot.use - {"PARTIAL"},
                    widths=frozenset() if form.encoding == "IMAGE" else slot.widths)
            for slot in form.slots))
        joined[key] = replace(form, slots=tuple(
            replace(new, takes=new.takes | old.takes, use=new.use | old.use,
                    widths=new.widths | old.widths)
            for new, old in zip(form.slots, joined.get(key, form).slots)))
    return list(joined.values())


def chip_forms(chip: Chip, samples: list[Sample]) -> dict[str, list[Form]]:
    """Every form of every mnemonic of one chip."""
    distinct = {re.sub(r"\[v.*\],|\d+", "", half.operand_text) + half.mnemonic
                if "::" in sample.text else half.opcode + half.text: half
                for sample in samples for half in halves(sample)}
    short = {sample.mnemonic: encoding_of(sample) for sample in samples
             if sample.has(Flag.VOP1, Flag.VOPC)}
    forms: dict[str, list[Form]] = {}
    for sample in distinct.values():
        form = form_of(chip.generation, sample)
        if chip.name == "gfx908" and form.encoding in MEMORY:
            form = without_agprs(form)
        if form.encoding == "VOP2":
            form = replace(form, encoding=short.get(sample.mnemonic, "VOP2"))
        is_image_atomic = form.encoding == "IMAGE" and "IS_ATOMIC" in form.traits
        forms.setdefault(sample.mnemonic, []).extend(
            image_atomic_forms(form) if is_image_atomic else [form])
    return {mnemonic: merged(tuple(dict.fromkeys(found))) for mnemonic, found in forms.items()}
