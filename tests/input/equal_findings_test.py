"""The same kernels, with faults put in, give the same findings in every form."""
import random
import re
import unittest
from collections import Counter

from command import CommandTest
from forms import FAULT, HOST, assemble, bundle, compress, host_object, link, tool
from kernels import compiled_kernels

CONFIGS = ("gfx803", "gfx942", "gfx1030", "gfx1100-wave64", "gfx1250")
CURE = re.compile(r"\t(s_wait|s_nop|v_nop)")
INSTRUCTION = re.compile(r"\t[a-z]+_\w+")
# The kernels call this, and the linker needs it.
ELSEWHERE = [".text", ".p2align 2", ".globl elsewhere", ".type elsewhere,@function", "elsewhere:",
             "\ts_endpgm"]


def with_faults(text):
    """Drops a third of the waits and nops."""
    chance = random.Random(1)
    return [line for line in text.splitlines() if not (CURE.match(line) and chance.random() < 0.33)]


def as_macros(lines):
    prelude = ".macro emit statement:vararg\n\\statement\n.endm\n"
    return prelude + "".join(
        f".rept 1\n{line}\n.endr\n" if INSTRUCTION.match(line) else line + "\n" for line in lines
    ).replace("\ts_endpgm", "emit s_endpgm").replace("\ts_barrier\n", "emit s_barrier\n")


def as_words(text, chip, flags):
    """Each instruction that needs no label becomes `.long` words."""
    shown = tool("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}", "-show-encoding", *flags,
                 input=text.encode()).decode()

    def words(match):
        data = bytes(int(byte, 16) for byte in match[1].split(","))
        return ".long " + ", ".join(
            hex(int.from_bytes(data[at:at + 4], "little")) for at in range(0, len(data), 4))

    return re.sub(r"^\t.*; encoding: \[([0-9a-fx,]+)\]$", words, shown, flags=re.MULTILINE)


def needs_descriptor(found):
    return found["kind"] in ("race", "lint") or found["rule"].endswith("-at-barrier")


def essence(report, is_listing=False):
    """What does not depend on the form. A branch's operand does."""
    findings = Counter(
        (found["function"], found["rule"], found["severity"], found["needs"], found["registers"],
         found["instruction"].split()[0]) for found in report["findings"]
        if not (is_listing and needs_descriptor(found)))
    return findings, report["not_analysed"], report["summary"]["functions"]


class EqualFindings(CommandTest):
    def make_containers(self, linked, chip):
        plain = self.write("plain.hipfb", bundle({chip: linked.read_bytes()}))
        packed = self.folder / "zstd.hipfb"
        tool("clang-offload-bundler", "--type=o", "--compress", "--input=/dev/null",
             f"--input={linked}", f"--targets={HOST},hipv4-amdgcn-amd-amdhsa--{chip}",
             f"--output={packed}")
        host = self.write("host.o", host_object([plain]))
        library, archive = self.folder / "libhost.so", self.folder / "libhost.a"
        tool("ld.lld", "-shared", host, "-o", library)
        tool("llvm-ar", "rcs", archive, host)
        yield from (plain, packed, host, library, archive)
        yield self.write("embedded.o", host_object([linked], ".rodata"))
        for version in (1, 2, 3):
            yield self.write(f"v{version}.hipfb", compress(plain.read_bytes(), version))

    def make_forms(self, lines, chip, flags):
        text = "\n".join(lines) + "\n"
        relocatable = self.write("kernels.o", assemble(text, chip, *flags))
        linked = link(relocatable)
        yield from (relocatable, linked)
        yield self.write("macros.s", as_macros(lines))
        yield self.write("words.s", as_words(text, chip, flags))
        yield self.write("plain.lst", tool("llvm-objdump", "-d", *flags, linked))
        yield self.write("labels.lst", tool("llvm-objdump", "-d", "--symbolize-operands",
                                            "--no-show-raw-insn", *flags, linked))
        if chip == "gfx942":  # A container does not depend on the chip.
            yield from self.make_containers(linked, chip)

    def test_every_form(self):
        sources = [path for path in compiled_kernels() if path.parent.name in CONFIGS
                   and path.stem in ("own-calls", "own-arrays")]
        self.assertEqual(len(sources), 2 * len(CONFIGS))
        for source in sources:
            chip = source.parent.name.split("-")[0]
            flags = ["--mattr=+wavefrontsize64"] if "wave64" in source.parent.name else []
            lines = with_faults(source.read_text()) + ELSEWHERE
            assembly = self.write("kernels.s", "\n".join(lines) + "\n")
            expected = self.json_expecting(1, "check", assembly)
            self.assertGreater(len(essence(expected)[0]), 3)
            for form in self.make_forms(lines, chip, flags):
                with self.subTest(source=source, form=form.name):
                    report = self.json_expecting(1, "check", "--target", chip, form)
                    is_listing = form.suffix == ".lst"
                    self.assertEqual(essence(report, is_listing), essence(expected, is_listing))

    def rules_in_text_and_object(self, status, text):
        forms = (self.write("k.s", text), self.write("k.o", assemble(text)))
        in_text, in_object = (
            [found["rule"] for found in
             self.json_expecting(status, "check", "--target", "gfx900:xnack-", form)["findings"]]
            for form in forms)
        self.assertEqual(in_text, in_object)
        return in_text

    def test_code_goes_on_after_a_visit_to_another_section(self):
        load, use = FAULT.splitlines(True)
        for leave, back in ((".text 1", ".text"), ('.section .text.j,"ax"', ".previous"),
                            ('.pushsection .text.j,"ax"', ".popsection")):
            for before, after in (("", ""), ("s_branch on\n", "on:\n")):
                text = f"k:\n{load}{before}{leave}\nj:\ns_endpgm\n{back}\n{after}{use}s_endpgm\n"
                with self.subTest(text):
                    self.assertEqual(self.rules_in_text_and_object(1, text), ["missing-wait"])

    def test_control_is_followed_into_another_function(self):
        load, use = FAULT.splitlines(True)
        text = f".type k,@function\n.type j,@function\nk:\n{load}{{}}j:\n{use}s_endpgm\n"
        for way_in in ("", "s_branch j\n"):
            with self.subTest(way_in):
                rules = self.rules_in_text_and_object(1, text.format(way_in))
                self.assertEqual(rules, ["missing-wait"])
        for end in ("s_endpgm\n", "s_trap 2\n.size k, .-k\n"):
            with self.subTest(end):
                self.assertEqual(self.rules_in_text_and_object(0, text.format(end)), [])


if __name__ == "__main__":
    unittest.main()
