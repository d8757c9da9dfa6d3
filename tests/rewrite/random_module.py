"""Writes seeded gfx942 modules in which functions share code and addresses are counted in bytes.

Branches depend on a generator of random bits in s20, so every path can really run. Each word of a
table, and each store's offset, is unlike any other: a run shows where each address has led.
"""
import random
from dataclasses import dataclass

TABLE_MARK = 0x7E000000
WAITS = ["s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)", "s_waitcnt vmcnt(1)", "s_waitcnt lgkmcnt(1)",
         "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)", "s_nop 0", "s_nop 4"]
DESCRIPTOR = """.p2align 6
.amdhsa_kernel {}
.amdhsa_next_free_vgpr 16
.amdhsa_next_free_sgpr 40
.amdhsa_accum_offset 16
.end_amdhsa_kernel"""


@dataclass
class Line:
    text: str
    size: int = 0
    label: str = ""
    span: tuple = ()  # two labels: `{bytes}` and `{words}` in the text are the distance
    alignment: int = 1
    may_be_inline: bool = False  # a distance that is small needs no literal


class Module:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.serial = 0
        self.lines, self.heading, self.places = [], [], {}
        self.wait_share = self.random.choice([0, 0.3, 0.6])
        self.number_share = self.random.choice([0, 0.1, 0.5])
        self.macro_share = self.random.choice([0, 0, 0.15])
        self.entries = [f"entry{n}" for n in range(self.random.randint(1, 4))]
        self.callees = [f"callee{n}" for n in range(self.random.randint(0, 2))]
        self.joins = {name: [self.new_label() for _ in range(3)] for name in self.entries}
        self.tables = [self.new_label() for _ in range(2)]
        is_typed = self.chance(0.7)
        kernels = [name for name in self.entries if is_typed and self.chance(0.5)]
        unwritten = list(self.tables)
        for name in self.entries:
            runs_on = self.write_entry(name, is_typed, name in kernels)
            if unwritten and not runs_on and self.chance(0.4):
                self.write_table(unwritten.pop())
        for name in self.callees:
            self.write_callee(name, is_typed)
        for name in unwritten:
            self.write_table(name)
        self.ending = [".rodata", *map(DESCRIPTOR.format, kernels)]

    def chance(self, share):
        return self.random.random() < share

    def new_label(self):
        self.serial += 1
        return f".L{self.serial}"

    def add(self, text, size=4, **more):
        self.lines.append(Line(text, size, **more))

    def place(self, label):
        self.add(f"{label}:", 0, label=label)
        return label

    def write_work(self):
        self.serial += 1
        first, second = self.random.randint(1, 4), self.random.randint(1, 4)
        self.add(*self.random.choice([
            (f"global_load_dword v{first}, v0, s[8:9]", 8),
            (f"global_load_dword v{first}, v0, s[0:1]", 8),
            (f"global_store_dword v0, v{first}, s[0:1] offset:{self.serial}", 8),
            (f"ds_read_b32 v{first}, v0", 8),
            (f"v_add_f32 v{first}, v{second}, v9", 4),
            ("v_mov_b32 v9, v10", 4),
            ("v_mov_b32 v9, s12", 4),
            ("v_readfirstlane_b32 s8, v9", 4),
            (f".long {0x7E120300 + first:#x} ; v_mov_b32 v9, v{first}", 4)]))

    def write_address(self, pair, label):
        base = self.new_label()
        low, high = f"s{pair}", f"s{pair + 1}"
        self.add(f"s_getpc_b64 s[{pair}:{pair + 1}]")
        if self.chance(self.number_share):
            self.add("", 0, label=base)
            self.add(f"s_add_u32 {low}, {low}, {{bytes}}", span=(base, label), may_be_inline=True)
            self.add(f"s_addc_u32 {high}, {high}, {{sign}}", span=(base, label))
        elif self.chance(0.5):
            self.place(base)
            self.add(f"s_add_u32 {low}, {low}, ({label}-{base})&4294967295", 8)
            self.add(f"s_addc_u32 {high}, {high}, ({label}-{base})>>32", 8)
        else:
            self.add(f"s_add_u32 {low}, {low}, {label}@rel32@lo+4", 8)
            self.add(f"s_addc_u32 {high}, {high}, {label}@rel32@hi+12", 8)

    def write_branch(self, mnemonic, label):
        if not self.chance(self.number_share):
            self.add(f"{mnemonic} {label}")
            return
        after = self.new_label()
        if self.chance(0.3):
            self.add(f".set SKIP{self.serial}, {{words}}", 0, span=(after, label))
            self.add(f"{mnemonic} SKIP{self.serial}")
        else:
            self.add(f"{mnemonic} {{words}}", span=(after, label))
        self.add("", 0, label=after)

    def write_jump(self, label):
        if self.chance(0.3):
            self.write_address(6, label)
            self.add("s_setpc_b64 s[6:7]")
        else:
            self.write_branch("s_branch", label)

    def write_coin(self):
        self.add("s_mul_i32 s20, s20, 0x2c9277b5", 8)
        self.add("s_bitcmp1_b32 s20, 29")

    def write_statement(self, targets, callees):
        kind = self.random.random()
        if kind < 0.08 and targets:
            self.write_coin()
            self.write_branch("s_cbranch_scc1", self.random.choice(targets))
        elif kind < 0.12 and targets:
            self.write_coin()
            self.write_branch("s_cbranch_scc0", after := self.new_label())
            self.write_jump(self.random.choice(targets))
            self.place(after)
        elif kind < 0.2:
            self.write_address(4, self.random.choice(self.tables))
            self.add(f"s_load_dword s12, s[4:5], {self.random.choice([0, 4])}", 8)
        elif kind < 0.24 and callees:
            self.write_branch("s_call_b64 s[30:31],", self.random.choice(callees))
        elif kind < 0.28 and callees:
            self.write_address(6, self.random.choice(callees))
            self.add("s_swappc_b64 s[30:31], s[6:7]")
        elif kind < 0.29:
            self.add(".p2align 4", 0, alignment=16)
        else:
            self.write_work()
        while self.chance(self.wait_share):
            self.add(self.random.choice(WAITS))

    def write_run(self, targets, callees):
        wrapped = self.chance(self.macro_share)
        opening, closing = self.random.choice([
            (f".macro BODY{self.serial}", f".endm\nBODY{self.serial}"), (".rept 1", ".endr"),
            (".ifndef OTHER", ".else\nv_nop\n.endif")])
        self.serial += 1
        self.add(opening if wrapped else "", 0)
        for _ in range(self.random.randint(1, 5)):
            self.write_statement(targets, callees)
        self.add(closing if wrapped else "", 0)

    def write_entry(self, name, is_typed, is_kernel):
        """Says whether it runs on into the next."""
        if is_kernel:
            self.add(".p2align 8", 0, alignment=256)
        self.heading.append(f".globl {name}")
        if is_typed and (is_kernel or name == self.entries[0] or self.chance(0.8)):
            self.heading.append(f".type {name},@function")
        self.place(name)
        others = [label for labels in self.joins.values() for label in labels] + self.entries
        targets = self.joins[name] + self.random.sample(others, self.random.choice([0, 0, 2]))
        for label in self.joins[name]:
            self.write_run(targets, self.callees)
            self.place(label)
        self.write_run(targets, self.callees)
        ending = self.random.random()
        if ending < 0.15 and name != self.entries[-1]:
            return True
        if ending < 0.3:
            self.write_jump(self.random.choice(others))
        elif ending < 0.35:
            self.add("s_cbranch_join s9")  # no analysis follows it, and a run ends there
        self.add("s_endpgm")
        return False

    def write_callee(self, name, is_typed):
        if is_typed:
            self.heading.append(f".type {name},@function")
        self.place(name)
        if self.wait_share:
            self.add("s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)")
        self.write_run([], [])
        self.add("s_endpgm" if self.chance(0.15) else "s_setpc_b64 s[30:31]")

    def write_table(self, label):
        self.place(label)
        self.serial += 2
        self.add(f".long {TABLE_MARK + self.serial - 1:#x}, {TABLE_MARK + self.serial:#x}", 8)

    def distance(self, line):
        return self.places[line.span[1]] - self.places[line.span[0]] if line.span else 0

    def lay_out(self):
        """Says whether any size has changed."""
        offset = 0
        for line in self.lines:
            offset += -offset % line.alignment
            self.places[line.label] = offset
            offset += line.size
        grown = [line for line in self.lines if line.may_be_inline and line.size == 4
                 and not -16 <= self.distance(line) <= 64]
        for line in grown:
            line.size = 8
        return bool(grown)

    def text(self):
        while self.lay_out():
            pass
        body = [line.text.format(bytes=self.distance(line), words=self.distance(line) // 4,
                                 sign=self.distance(line) >> 32)
                for line in self.lines if line.text]
        return "\n".join(['.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"', ".text",
                          *self.heading, *body, *self.ending, ""])
