"""Assembly that needs llvm-mc: where its findings are, its errors, and its limits."""
import os
import unittest
from pathlib import Path

from command import CommandTest
from forms import FAULT, kernel

LOAD = "global_load_dword v2, v[0:1], off\n"
USE = "v_mov_b32 v3, v2\n"


class Macros(CommandTest):
    def check(self, status, text, *options, target="gfx900:xnack-", **process):
        path = self.write("main.s", text)
        chosen = ["--target", target] if target else []
        return self.json_expecting(status, "check", *chosen, *options, path, **process)

    def places(self, text, *options):
        return [(Path(found["file"]).name, found["line"], found["producer"]["line"])
                for found in self.check(1, text, *options)["findings"]]

    def reason(self, status, text, *options, **process):
        return self.check(status, text, *options, **process)["not_analysed"][0]["reason"]

    def test_a_macro_gives_the_outermost_call_and_the_line_in_its_body(self):
        (found,) = self.check(1, ".macro use n\ns_nop 0\nv_mov_b32 v[\\n+1], v[\\n]\n.endm\n"
                                 ".macro outer\nuse 2\n.endm\n" + LOAD + "outer\n")["findings"]
        self.assertEqual((found["line"], found["producer"]["line"]), (9, 8))
        self.assertEqual(found["instruction"], "v_mov_b32_e32 v3, v2")
        self.assertEqual(found["source"]["line"], 3)

    def test_a_repeat_gives_the_line_in_its_body(self):
        text = ".rept 2\ns_nop 0\n" + FAULT + "s_waitcnt vmcnt(0)\n.endr\n"
        self.assertEqual(self.places(text), [("main.s", 4, 3)] * 2)

    def test_an_include_gives_its_own_file_even_on_its_last_line(self):
        self.write("far/outer.inc", 's_nop 0\n.include "inner.inc"\n')
        self.write("far/inner.inc", "\n" + FAULT.strip())
        text = '.include "outer.inc"\ns_waitcnt vmcnt(0)\n' + FAULT
        self.assertCountEqual(self.places(text, "-I", self.folder / "far"),
                              [("inner.inc", 3, 2), ("main.s", 4, 3)])

    def test_a_macro_keeps_its_call_across_an_include_and_a_change_of_section(self):
        self.write("nop.inc", "s_nop 0\n")
        text = '.macro m\n.text\n.include "nop.inc"\n' + FAULT + ".endm\n.rodata\nm\n"
        self.assertEqual(self.places(text), [("main.s", 8, 8)])

    def test_an_include_with_a_computed_name_gives_its_own_file(self):
        self.write("body1.inc", FAULT)
        text = '.macro take n\n.include "body\\n\\().inc"\n.endm\ntake 1\n'
        self.assertEqual(self.places(text), [("body1.inc", 2, 1)])

    def test_comments_line_ends_and_the_files_own_lines_do_not_move_a_finding(self):
        text = ('\ufeff.file 1 "k.c"\n/* .macro\n.rept 9 */ .set n, 2 ; .endm\n.loc 1 70\n' + LOAD +
                "# if it is so\nnext: v_mov_b32 v3, /* x\n*/ v[n] // y\n").replace("\n", "\r\n")
        (found,) = self.check(1, text)["findings"]
        self.assertEqual((found["line"], found["source"]["file"], found["source"]["line"]),
                         (7, "k.c", 70))

    def test_conditions_and_symbols(self):
        text = LOAD + ".if CAREFUL\ns_waitcnt vmcnt(0)\n.endif\n" + USE
        self.check(0, text, "--defsym", "CAREFUL=1")
        self.check(1, text, "--defsym", "CAREFUL=0")
        self.assertRegex(self.reason(2, text), r"main\.s:2: .*--defsym")

    def test_the_expansion_can_be_checked_with_the_same_options(self):
        options = ["--target", "gfx900:xnack-", "--defsym", "N=2"]
        source = self.write("main.s", ".set m, N\n.rept N\nv_mov_b32 v[m], N\n.endr\n" + FAULT)
        expanded = self.folder / "expanded.s"
        self.run_expecting(0, "fix", "--expand", *options, source, "-o", expanded)
        self.assertEqual(expanded.read_text().count("v_mov_b32_e32 v2, 2"), 2)
        self.run_expecting(0, "check", *options, expanded)
        self.run_expecting(0, "check", *options[:2], expanded,
                           env={**os.environ, "WAITLESS_LLVM": "/nowhere"})

    def test_a_printed_message_does_not_spoil_the_object(self):
        self.assertEqual(self.places('.print "hello"\n' + FAULT), [("main.s", 3, 2)])

    def test_words_are_decoded(self):
        text = ".long 0xdc508000\n.long 0x027f0000\n.long 0xbf800000, 0x7e060302\n"
        self.assertEqual(self.places(text), [("main.s", 3, 1)])

    def test_words_count_wherever_control_runs_into_them(self):
        load_words, use_word = ".long 0xdc508000, 0x027f0000\n", ".long 0x7e060302\n"
        for directive in (".text\n", ".section .text\n", ".size k, .-k\n"):
            for rest in ("", "later:\n"):
                text = "k:\n" + LOAD + directive + use_word + rest + "s_endpgm\n"
                self.assertEqual(self.places(text), [("main.s", 4, 2)], text)
        self.assertEqual(self.places(".text\n" + load_words + USE), [("main.s", 3, 2)])

    def test_padding_with_a_stated_value_is_code(self):
        # Each fills one word. All zeros is v_cndmask_b32 v0, s0, v0, vcc.
        before = "global_load_dword v0, v[2:3], off\ns_nop 0\n"
        for padding in (".p2alignl 4, 0x7e020300", ".balignl 16, 0x7e020300, 12", ".p2align 4, 0",
                        ".balignw 16, 0", ".align 16, 0"):
            self.assertEqual(self.places(f"{before}{padding}\ns_endpgm\n"), [("main.s", 3, 1)],
                             padding)

    def test_padding_that_does_nothing_needs_no_llvm(self):
        environment = {**os.environ, "WAITLESS_LLVM": str(self.folder)}
        for padding in (".p2align 4", ".p2align 4,, 12", ".p2alignl 4, 0xbf800000",
                        ".rodata\n.p2align 4, 0\n.text", "s_endpgm\n.p2align 4, 0"):
            self.check(0, f".p2align 8, 0\n{LOAD}{padding}\ns_endpgm\n", env=environment)
        ending = "s_trap 2\n.size {0}, .-{0}\n.text\n.p2alignl 6, 0xbf9f0000\n.fill 8, 4, 0"
        self.check(0, "".join(kernel(name, ending.format(name)) for name in "ab"), env=environment)

    def test_a_word_that_does_not_decode_spoils_only_its_function(self):
        text = kernel("bad", ".long 0xffffffff\ns_endpgm") + kernel("good", "s_endpgm")
        report = self.check(3, text)
        self.assertEqual(report["summary"]["functions"], 1)
        self.assertRegex(report["not_analysed"][0]["reason"], r"main\.s:6: .*0xffffffff")

    def test_numeric_branches(self):
        text = LOAD + "s_cbranch_scc0 {}\ns_mov_b32 s0, 0x1234\ns_waitcnt vmcnt(0)\n" + USE
        self.check(0, text.format(2))
        self.assertEqual(self.places(text.format(3)), [("main.s", 5, 1)])
        self.assertIn("middle of an instruction", self.reason(3, text.format(1)))
        self.assertIn("outside the function", self.reason(3, text.format(-9)))

    def test_a_jump_by_a_count_of_bytes(self):
        text = (LOAD + "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, {}\ns_addc_u32 s1, s1, 0\n"
                "s_setpc_b64 s[0:1]\ns_waitcnt vmcnt(0)\n" + USE)
        self.check(0, text.format(12))
        self.assertEqual(self.places(text.format(16)), [("main.s", 7, 1)])

    def test_a_label_is_seen_anywhere_in_an_expression(self):
        text = "k:\ns_mov_b32 s0, 4 + helper\ns_endpgm\nhelper:\ns_endpgm\n"
        self.assertEqual([found["rule"] for found in self.check(1, text)["findings"]],
                         ["entry-wait"])

    def test_functions_without_directives(self):
        text = ".rept 0\n.endr\nfirst:\ns_branch on\non:\ns_endpgm\nsecond:\n" + FAULT
        report = self.check(1, text)
        self.assertEqual(report["summary"]["functions"], 2)
        self.assertEqual(report["findings"][0]["function"], "second")

    def test_gfx941_is_read_as_gfx942(self):
        text = '.amdgcn_target "amdgcn-amd-amdhsa--gfx941"\n.rept 1\n' + FAULT + ".endr\n"
        self.assertIn("gfx941 is read as gfx942", str(self.check(1, text, target=None)["notes"]))

    def test_code_object_v2(self):
        text = ('.hsa_code_object_version 2,1\n.hsa_code_object_isa 9,0,6,"AMD","AMDGPU"\n'
                ".amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t\nwavefront_size = 6\n"
                ".end_amd_kernel_code_t\n.if .option.machine_version_major == 9\n" + FAULT +
                ".endif\n")
        (found,) = self.check(1, text, target=None)["findings"]
        self.assertEqual((found["function"], found["line"], found["target"]), ("k", 10, "gfx906"))

    def test_settings_that_only_the_text_shows(self):
        wide = ".rept 1\nv_cmp_eq_u32 s[0:1], v0, v1\n.endr\n"
        self.check(0, wide, target="gfx1030")
        self.check(2, wide, "--wave32", target="gfx1030")
        self.check(0, ".rept 1\nv_add_f16 v0.l, v1.h, v2.l\n.endr\n", target="gfx1100")
        self.check(0, ".rept 1\nv_add_f16 v0, v1, v2\n.endr\n", target="gfx1100")
        text = ".rept 0\n.endr\n" + kernel("k", FAULT, ".amdhsa_reserve_xnack_mask 0")
        self.assertEqual(self.check(1, text, target="gfx900")["findings"][0]["target"],
                         "gfx900:xnack-")

    def test_errors_name_the_users_file_and_line(self):
        self.write("bad.inc", "s_nop 0\n\nv_nonsense v0\n")
        self.assertRegex(self.reason(3, '.include "bad.inc"\n'), r"bad\.inc:3: .*v_nonsense")
        self.assertRegex(self.reason(2, ".macro m\nnonsense\n.endm\n\nm\n"), r"main\.s:5: ")
        self.assertRegex(self.reason(2, '\n.include "absent.inc"\n'), r"main\.s:2: .*-I")
        self.assertRegex(self.reason(2, ".rept 1\n.endr\ns_nop 0\n.rodata\ns_nop 0\n"),
                         r"main\.s:5: .*data section")

    def test_preprocessor_lines_are_not_comments(self):
        for line in ("#if 0", "# define COUNT 1", '#  include "a.h"', "# endif", "# ifdef a"):
            for start in ("", ".rept 0\n.endr\n"):
                with self.subTest(line=line, start=start):
                    self.assertIn("preprocessor", self.reason(3, f"{start}{line}\ns_endpgm\n"))
        self.check(0, "# define the loop\n# include the rest\n# 1 \"a.S\"\ns_endpgm\n")

    def test_no_code_is_not_clean(self):
        self.assertIn("no instructions", self.reason(3, ".macro m\ns_endpgm\n.endm\n"))

    def test_limits(self):
        self.assertRegex(self.reason(2, "\n.rept 4000000000\ns_nop 0\n.endr\n"),
                         r"main\.s:2: .*repeats")
        self.assertIn("repeats", self.reason(2, ".rept 9999\n" * 3 + "s_nop 0\n" + ".endr\n" * 3))
        nested = "n = 9999\n" + ".rept n\n" * 2 + "s_nop 0\n" + ".endr\n" * 2
        self.assertIn("repeats", self.reason(2, nested))
        self.assertIn("nest", self.reason(2, '.include "main.s"\n'))
        self.assertIn("nested", self.reason(2, ".macro m\nm\n.endm\nm\n"))
        self.assertIn("repeats", self.reason(2, "s_nop 0\n.fill 1000000000, 4, 1\n"))
        self.assertIn("64 MiB", self.reason(2, "s_nop 0\n.set n, 1 << 40\n.zero n\n"))
        os.mkfifo(self.folder / "pipe")
        self.assertIn("regular file", self.reason(2, '.include "pipe"\n'))

    def test_a_runaway_macro_is_stopped(self):
        text = ".macro m n\n.if \\n\n" + "m (\\n-1)\n" * 9 + ".endif\n.endm\nm 15\n"
        environment = {**os.environ, "WAITLESS_ASSEMBLER_SECONDS": "1"}
        self.assertIn("limit of 1 s", self.reason(2, text, env=environment))

    def test_without_llvm(self):
        environment = {**os.environ, "WAITLESS_LLVM": str(self.folder)}
        self.check(1, ".set n, 1\n" + FAULT, env=environment)
        self.assertRegex(self.reason(2, "\n.rept 1\n" + FAULT + ".endr\n", env=environment),
                         r"main\.s:2: `\.rept`.*install LLVM 19")


if __name__ == "__main__":
    unittest.main()
