"""A property: plain assembly, the same program dressed up in symbols, conditions, includes and raw
words, and the object that llvm-mc makes of it have the same functions, target and findings."""
import os
import random
import unittest
from collections import Counter

from command import CommandTest, waitless
from forms import assemble

SEEDS = range(int(os.environ.get("SEEDS", "20")))
CHIPS = {"gfx900": "dword", "gfx90a": "dword", "gfx942": "dword", "gfx1030": "dword",
         "gfx1100": "b32"}
# Names that the assembler takes for symbols, though they look like registers.
SYMBOLS = ["n", "count", "M0", "S3", "V1", "Scc", "VCC_LO", ".Lsize", "tile.rows"]


class Program:
    """Lines with `{}` for a number that a symbol may stand for, each with that number or None."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.chip = chance.choice(sorted(CHIPS))
        self.is_rdna = len(self.chip) == 7
        self.target = self.chip + ("" if self.is_rdna else chance.choice(["", ":xnack-"]))
        self.is_wide = self.is_rdna and chance.random() < 0.4
        self.lines = []
        self.labels = 0
        for number in range(chance.randint(1, 4)):
            self.add_function(f"f{number}")
        if self.runs_on:
            self.add("s_endpgm")

    def add(self, text, number=None):
        self.lines.append((text, number))

    def add_instruction(self):
        pick = self.chance.randint
        load = (f"global_load_{CHIPS[self.chip]} v[{{}}], v0, s[0:1]", pick(1, 2))
        use = (f"v_add_f32 v{pick(4, 5)}, v[{{}}], v{pick(1, 5)}", pick(1, 2))
        text, number = self.chance.choice([
            load, load, use, use,
            (f"v_exp_f32 v{pick(4, 5)}, v0", None), ("s_waitcnt vmcnt({})", pick(0, 1)),
            ("s_mov_b32 s4, {}", pick(0, 1)), ("s_nop {}", pick(0, 2)),
            ("v_readfirstlane_b32 s1, v0", None)])
        self.add(text, number)

    def add_body(self, depth=0):
        for _ in range(self.chance.randint(1, 5)):
            if depth < 2 and self.chance.random() < 0.25:
                self.labels += 1
                label = self.chance.choice([".L", "skip", ".over"]) + str(self.labels)
                self.add("s_cmp_eq_u32 s4, {}", self.chance.randint(0, 1))
                self.add(f"s_cbranch_scc1 {label}")
                self.add_body(depth + 1)
                self.add(f"{label}:")
            self.add_instruction()

    def add_start(self):
        """An object with no descriptor shows its wave size only in each function's code."""
        if self.is_wide:
            self.add("s_mov_b64 exec, -1")

    def add_subroutine(self, caller):
        self.add(f"s_call_b64 s[6:7], {caller}_helper")
        self.add("s_endpgm")
        if self.chance.random() < 0.3:
            self.add(f"{caller}_dead:")
            self.add("s_endpgm")
        self.add(f"{caller}_helper:")
        self.add_start()
        self.add_body()
        self.add("s_setpc_b64 s[6:7]")

    def add_function(self, name):
        chance = self.chance
        is_typed, is_kernel = chance.random() < 0.5, chance.random() < 0.3
        if chance.random() < 0.3:
            self.add(f".globl {name}")
        if is_typed:
            self.add(f".type {name},@function")
        self.add(f"{name}:")
        self.add_start()
        self.add_body()
        is_cut_short = is_typed and chance.random() < 0.2
        if is_cut_short:
            self.add(f".size {name}, .-{name}")
            self.add_instruction()
        ending = chance.random()
        self.runs_on = ending >= 0.9
        if ending < 0.15:
            self.add_subroutine(name)
        elif not self.runs_on:
            self.add("s_endpgm")
        if is_typed and not is_cut_short and chance.random() < 0.5:
            self.add(f".size {name}, .-{name}")
        if is_kernel:
            fields = ".amdhsa_accum_offset 8\n" if self.chip in ("gfx90a", "gfx942") else ""
            fields += f".amdhsa_wavefront_size32 {int(not self.is_wide)}\n" if self.is_rdna else ""
            self.add(f".rodata\n.p2align 6\n.amdhsa_kernel {name}\n.amdhsa_next_free_vgpr 8\n"
                     f".amdhsa_next_free_sgpr 8\n{fields}.end_amdhsa_kernel\n.text")

    def target_line(self, target=None):
        return f'.amdgcn_target "amdgcn-amd-amdhsa--{target or self.target}"\n'

    def assemble(self, text):
        features = ["-xnack"] * (":" in self.target) + ["+wavefrontsize64"] * self.is_wide
        return assemble(text, self.chip, "-mattr=" + ",".join(features))

    def plain(self):
        return self.target_line() + "".join(
            text.format(number) + "\n" for text, number in self.lines)


class Dresser:
    """Respells a program without changing its object. Each way is used in some programs only, since
    any one of them may send the whole file to the assembler."""

    def __init__(self, program, write):
        self.program, self.write, self.chance = program, write, program.chance
        ways = [self.with_symbol, self.under_condition, self.included, self.as_words, self.as_macro]
        self.ways = self.chance.sample(ways, self.chance.randint(1, 2))
        self.count = 0

    def with_symbol(self, text, number):
        name = self.chance.choice(SYMBOLS)
        return f".set {name}, {number or 0}\n{text.format(name)}"

    def under_condition(self, text, number):
        return (f".ifdef ABSENT\ns_waitcnt vmcnt(0)\ns_mov_b64 exec, 0\n.else\n"
                f"{text.format(number)}\n.endif")

    def included(self, text, number):
        return f'.include "{self.write(text.format(number))}"'

    def as_macro(self, text, number):
        self.count += 1
        body = text.format("\\n")
        return f".macro m{self.count} n\n{body}\n.endm\nm{self.count} {number or 0}"

    def as_words(self, text, number):
        words = {"s_nop {}": 0xbf800000 + (number or 0),
                 "s_endpgm": 0xbfb00000 if self.program.chip == "gfx1100" else 0xbf810000}
        return f".long {words[text]:#x}" if text in words else text.format(number)

    def dress(self):
        target = self.program.target_line()
        if self.under_condition in self.ways:
            target = f".ifdef ABSENT\n{self.program.target_line('gfx803')}.else\n{target}.endif\n"
        lines = []
        for text, number in self.program.lines:
            may_change = text[0] != "." and text[-1] != ":" and self.chance.random() < 0.5
            lines.append(self.chance.choice(self.ways)(text, number) if may_change
                         else text.format(number))
        return target + "\n".join(lines) + "\n"


class ReadersAgree(CommandTest):
    def write_include(self, text):
        name = f"part{len(list(self.folder.glob('*.inc')))}.inc"
        self.write(name, text + "\n")
        return name

    def essence(self, path):
        report = self.parse(waitless("check", "--format", "json", path))
        listed = self.parse(waitless("list", "--format", "json", path))
        self.assertEqual(report["not_analysed"], [])
        functions = [(found["name"], found["target"], found["instructions"], found["wave_size"])
                     for found in listed["functions"]]
        return functions, Counter(
            (found["function"], found["rule"], found["severity"], found["needs"],
             found["registers"]) for found in report["findings"])

    def test_generated_sources(self):
        findings = 0
        for seed in SEEDS:
            program = Program(seed)
            plain = program.plain()
            dressed = Dresser(program, self.write_include).dress()
            with self.subTest(seed=seed):
                expected = self.essence(self.write("k.o", program.assemble(plain)))
                self.assertEqual(self.essence(self.write("plain.s", plain)), expected, plain)
                self.assertEqual(self.essence(self.write("dressed.s", dressed)), expected, dressed)
                findings += len(expected[1])
        self.assertGreater(findings, len(SEEDS))


if __name__ == "__main__":
    unittest.main()
