"""Runs the bytes of a gfx942 object, for the few instructions that random_module.py writes.

It uses nothing of waitless. A load stays in flight until a wait proves it done.
"""
import struct
from dataclasses import dataclass, field

MASK = 0xFFFFFFFF
VGPR = 256
SGPR_TO_MEMORY_STATES = 5  # from a VALU's write of an SGPR to a vector memory access that reads it


def load(data):
    """The code with its relocations applied, and the offset of each symbol."""
    start, = struct.unpack_from("<Q", data, 0x28)
    count, = struct.unpack_from("<H", data, 0x3C)
    sections = [struct.unpack_from("<IIQQQQIIQQ", data, start + 64 * n) for n in range(count)]
    contents = [data[section[4]:section[4] + section[5]] for section in sections]
    text = next(n for n, section in enumerate(sections) if section[2] & 4)
    table = next(n for n, section in enumerate(sections) if section[1] == 2)
    symbols = list(struct.iter_unpack("<IBBHQQ", contents[table]))
    names = contents[sections[table][6]]
    code = bytearray(contents[text])
    for section, content in zip(sections, contents):
        if section[1] != 4 or section[7] != text:
            continue
        for place, kind, symbol, addend in struct.iter_unpack("<QIIq", content):
            value = symbols[symbol][4] + addend - place
            if kind == 14:
                struct.pack_into("<h", code, place, (value - 4) // 4)
            else:
                struct.pack_into("<I", code, place, {10: value, 11: value >> 32}[kind] & MASK)
    return code, {names[symbol[0]:names.index(0, symbol[0])].decode(): symbol[4]
                  for symbol in symbols}


@dataclass
class Wave:
    code: bytearray
    pc: int
    sgprs: dict
    scc: int = 0
    clock: int = 0  # in wait states
    written_at: dict = field(default_factory=dict)  # by a VALU, for each SGPR
    # The register that each access in flight will write, or None.
    vector: list = field(default_factory=list)
    lds: list = field(default_factory=list)
    scalar: list = field(default_factory=list)
    trace: list = field(default_factory=list)  # all that ran but waits and nops, less distances
    faults: set = field(default_factory=set)  # places in the trace
    at_stores: list = field(default_factory=list)  # how many accesses were in flight

    def take_word(self):
        self.pc += 4
        return struct.unpack_from("<I", self.code, self.pc - 4)[0]

    def use(self, *registers, ordered_with=None):
        for queue in (self.vector, self.lds, self.scalar):
            if queue is not ordered_with and set(registers) & set(queue):
                self.faults.add(len(self.trace))

    def source(self, code):
        if code == 255:
            return self.take_word()
        if code >= 128:
            return (code - 128 if code <= 192 else 192 - code) & MASK
        return self.sgprs.get(code, 0)

    def pair(self, first):
        return self.sgprs[first] | self.sgprs[first + 1] << 32

    def set_pair(self, first, value):
        self.sgprs.update({first: value & MASK, first + 1: value >> 32})

    def wait(self, counts):
        del self.vector[:max(len(self.vector) - (counts & 15 | counts >> 10 & 48), 0)]
        del self.lds[:max(len(self.lds) - (counts >> 8 & 15), 0)]
        if counts >> 8 & 15 == 0:
            self.scalar.clear()

    def step_scalar(self, word):
        """Returns what goes in the trace; None for a wait, and False at the end."""
        offset = 4 * struct.unpack("<h", struct.pack("<H", word & 0xFFFF))[0]
        result, opcode = word >> 16 & 127, word >> 8 & 255
        if word >> 16 == 0xBF80:
            self.clock += word & 15
            return None
        if word >> 16 == 0xBF8C:
            return self.wait(word & 0xFFFF)
        if word >> 16 == 0xBF81 or word & 0xFFFFFF00 == 0xBE802E00:
            return False
        if word >> 23 == 0x17F:
            self.pc += offset * {2: 1, 4: 1 - self.scc, 5: self.scc}[result]
        elif word >> 16 == 0xBF0D:
            self.scc = self.source(word & 255) >> self.source(opcode) & 1
        elif word >> 23 == 0x17D:
            target = self.pc if opcode == 28 else self.pair(word & 255)
            if {28: True, 29: False, 30: True}[opcode]:
                self.set_pair(result, self.pc)
            self.pc = target
        elif word >> 23 == 0x175:
            self.set_pair(result, self.pc)
            self.pc += offset
        else:
            first, second = self.source(word & 255), self.source(opcode)
            value = {0x100: first + second, 0x104: first + second + self.scc,
                     0x124: first * second & MASK}[word >> 23]
            self.sgprs[result], self.scc = value & MASK, value >> 32
        return word >> 16

    def step_memory(self, word):
        second = self.take_word()
        if word >> 26 == 0x30:
            self.use(word >> 6 & 127)
            self.scalar.append(word >> 6 & 127)
            return struct.unpack_from("<I", self.code, self.pair(2 * (word & 63)) + second)
        is_lds, is_store = word >> 26 == 0x36, word >> 18 & 127 == 28
        if not is_lds and self.clock - self.written_at.get(second >> 16 & 127, -99) \
                <= SGPR_TO_MEMORY_STATES:
            self.faults.add(len(self.trace))
        queue = self.lds if is_lds else self.vector
        if is_store and not is_lds:
            self.use(VGPR + (second >> 8 & 255))
            self.at_stores.append((len(self.vector), len(self.lds), len(self.scalar)))
            queue.append(None)
        else:
            self.use(VGPR + (second >> 24), ordered_with=queue)
            queue.append(VGPR + (second >> 24))
        return word, second

    def step_vector(self, word):
        result = word >> 17 & 255
        self.use(word & 511)
        if word & 0xFE01FE00 == 0x7E000400:
            self.written_at[result] = self.clock
        else:
            self.use(VGPR + result)
        return word


def run(code, entry, seed, most_steps=300):
    wave = Wave(code, entry, {20: 2 * seed * 0x9E3779B9 + 1 & MASK})
    while len(wave.trace) < most_steps:
        word = wave.take_word()
        wave.clock += 1
        step = {2: wave.step_scalar, 3: wave.step_memory}.get(word >> 30, wave.step_vector)
        seen = step(word)
        if seen is False:
            break
        if seen is not None:
            wave.trace.append(seen)
    return wave
