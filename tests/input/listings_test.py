"""llvm-objdump listings, in the styles that it has had, and as people edit them."""
import os
import unittest

from command import CommandTest
from forms import FAULT, assemble, kernel, link, tool

SKIP = ("global_load_dword v2, v[0:1], off\ns_cbranch_scc0 {}\nwait: s_waitcnt vmcnt(0)\n"
        "use: v_mov_b32 v3, v2\ns_endpgm")

OLD_STYLE = """
a.co:\tfile format ELF64-amdgpu

Disassembly of section .text:
0000000000001000 first:
\tglobal_load_dword v2, v[0:1], off  // 000000001000: DC508000 027F0000
\ts_cbranch_scc0 BB0_2               // 000000001008: BF840001
\ts_waitcnt vmcnt(0)                 // 00000000100C: BF8C0F70

BB0_2:
\tv_mov_b32_e32 v3, v2               // 000000001010: 7E060302
\ts_endpgm                           // 000000001014: BF810000
second:
\ts_endpgm                           // 000000001018: BF810000
"""


class Listings(CommandTest):
    def listing(self, text, *flags, chip="gfx900"):
        linked = link(self.write("a.o", assemble(text, chip, "-g")))
        return tool("llvm-objdump", "-d", *flags, linked).decode()

    def check(self, status, text, target="gfx900"):
        """Always without LLVM, which a listing does not need."""
        environment = {**os.environ, "WAITLESS_LLVM": str(self.folder)}
        return self.json_expecting(status, "check", "--target", target, self.write("a.txt", text),
                                   env=environment)

    def test_loads_and_samples_are_in_order_unless_a_descriptor_is_shown(self):
        body = ("global_load_dword v2, v[0:1], off\n"
                "image_sample v3, v[4:5], s[4:11], s[12:15] dmask:1 dim:SQ_RSRC_IMG_2D\n"
                "s_waitcnt vmcnt(1)\nv_mov_b32 v6, v2\ns_endpgm")
        report = self.check(0, self.listing(kernel("k", body), chip="gfx1030"), "gfx1030")
        self.assertIn("return in order", report["notes"][0])
        unordered = kernel("k", body, ".amdhsa_memory_ordered 0")
        self.check(1, self.listing(unordered, "-D", chip="gfx1030"), "gfx1030")

    def test_every_style(self):
        styles = ([], ["--symbolize-operands"], ["--no-leading-addr", "--no-show-raw-insn"],
                  ["--line-numbers"], ["--disassemble-all"], ["--disassemble-zeroes"],
                  ["--syms"], ["--all-headers", "--full-contents"])
        for flags in styles:
            with self.subTest(flags=flags):
                self.check(0, self.listing(kernel("k", SKIP.format("wait")), *flags))
                text = self.listing(kernel("k", SKIP.format(1)) + kernel("j", "s_endpgm"), *flags)
                report = self.check(1, text)
                (found,) = report["findings"]
                self.assertIn("v_mov_b32", text.splitlines()[found["line"] - 1])
                self.assertEqual(found["address"] - found["producer"]["address"], 16)
                self.assertEqual(report["summary"]["functions"], 2)
                self.assertEqual(report["not_analysed"], [])

    def test_the_old_style(self):
        for text in (OLD_STYLE, "\ufeff" + OLD_STYLE.replace("\n", "\r\n")):
            report = self.check(1, text)
            self.assertEqual([(found["function"], found["line"], found["address"])
                              for found in report["findings"]], [("first", 11, 0x1010)])
            self.assertEqual(report["summary"]["functions"], 2)

    def test_a_line_deleted_or_typed_in(self):
        lines = self.listing(kernel("k", SKIP.format("wait"))).splitlines()
        wait = next(i for i, line in enumerate(lines) if "s_waitcnt" in line)
        del lines[wait]
        self.check(1, "\n".join(lines))
        lines.insert(wait, "s_waitcnt vmcnt(0)")
        self.check(0, "\n".join(lines))

    def test_what_cannot_be_analysed(self):
        for body, words in ((".long -1\ns_endpgm", ".long 0xffffffff"),
                            ("s_nop 1\n.zero 64\ns_endpgm", "..."),
                            ("s_branch 999\ns_endpgm", "not an instruction")):
            report = self.check(3, self.listing(kernel("k", body) + kernel("j", "s_endpgm")))
            self.assertIn(words, report["not_analysed"][0]["reason"])
            self.assertEqual(report["summary"]["functions"], 1)

    def test_the_target_must_be_given(self):
        path = self.write("a.txt", self.listing(kernel("k", FAULT)))
        self.assertIn("--target", self.run_expecting(2, "check", path).stderr)

    def test_a_host_listing_is_not_gpu_code(self):
        text = "a.out:\tfile format elf64-x86-64\n\nDisassembly of section .text:\n"
        self.assertIn("elf64-x86-64", self.check(3, text)["not_analysed"][0]["reason"])

    def test_wave64_shows_in_the_lane_masks(self):
        plain = "s_load_dword s1, s[4:5], 0\nv_cndmask_b32_e64 v0, v1, v2, s[0:1]\n"
        for text in (plain, "<k>:\n" + plain):
            self.assertIn("wave64", str(self.check(1, text, "gfx1030")["notes"]))


if __name__ == "__main__":
    unittest.main()
