"""Text as people really write and paste it, and lines that cannot be read."""
import os
import shutil
import unittest

from command import ROOT, CommandTest
from forms import FAULT, assemble, kernel

FAULTS = ROOT / "tests/faults"
LOAD, USE = (line + "\n" for line in FAULT.splitlines())
NO_LLVM = {**os.environ, "WAITLESS_LLVM": "/nowhere"}


class TextTest(CommandTest):
    def check(self, status, text, *options, target="gfx900:xnack-", **process):
        chosen = ["--target", target] if target else []
        return self.json_expecting(status, "check", *chosen, *options, self.write("k.s", text),
                                   **process)

    def only_finding(self, *arguments):
        (found,) = self.json_expecting(1, "check", *arguments)["findings"]
        return found


class AsTheAssemblerReadsIt(TextTest):
    def test_the_samples(self):
        for name, options, function, line in [
                ("symbol-like-register.s", [], "k", 9), ("words-after-size.s", [], "k", 6),
                ("untyped-after-typed.s", [], "second", 8),
                ("target-in-if.s", ["--defsym", "CHIP=942"], "k", 8),
                ("wave64-exec.s", ["--target", "gfx1100"], "k", 6)]:
            with self.subTest(name):
                found = self.only_finding(*options, FAULTS / name)
                self.assertEqual((found["function"], found["line"]), (function, line))

    def test_other_ways_in_and_rare_spellings(self):
        end, other = "s_endpgm\n", '.section .text.b,"ax"\n'
        words = ".long 0xdc508000, 0x027f0000, 0x7e060302, 0xbf810000\n"
        for text in [
                f"k: {end}.Lx:\n{FAULT}{end}.globl t\n.set t, .Lx\n",
                f"k: {end}.globl t\nt = .\n{FAULT}{end}",
                f"k: {end}.type .Lj,@function\n.Lj: {words}",
                f".text 1\nx: {USE}{end}.text 0\nk: {LOAD}",
                f".type k,@function\nk: {LOAD}.size k, 8\n{other}j: {end}.text\nx: {USE}{end}",
                f"k: {LOAD}s_cbranch_scc0 1f\ns_waitcnt 0\n01: {USE}s_waitcnt 0\n1: {end}",
                f"a@b: {LOAD}s_branch x?y\ns_waitcnt 0\nx?y: {USE}{end}"]:
            with self.subTest(text):
                report = self.check(1, text)
                self.assertEqual((len(report["findings"]), report["not_analysed"]), (1, []))

    def test_every_symbol_has_its_value(self):
        for start, name in [(".amdhsa_code_object_version 5\ntile.rows = 9\n", "tile.rows"),
                            ("", ".amdgcn.gfx_generation_number")]:
            text = (f"{start}{LOAD}s_mov_b32 s4, {name}\ns_cmp_eq_u32 s4, N\n"
                    f"s_cbranch_scc1 e\n{USE}e:")
            self.check(0, text.replace("N", "9") + "s_endpgm\n")
            self.check(1, text.replace("N", "8") + "s_endpgm\n")

    def test_an_image_address_is_as_long_as_it_is_written(self):
        text = (FAULTS / "image-address.s").read_text().replace("s_waitcnt vmcnt(0)\n", "", 1)
        self.assertEqual(self.check(1, text)["findings"][0]["registers"], "v6")
        self.check(0, text.replace("v[4:6]", "v[4:5]"))

    def test_a_symbol_from_the_command_line_wins_over_a_register(self):
        text = (FAULTS / "symbol-like-register.s").read_text().replace(".set M0, 64", "")
        self.check(1, text, "--defsym", "M0=64")
        self.check(0, text, "--defsym", "M0=0")
        self.check(2, text, "--defsym", "M0=0", env=NO_LLVM)

    def test_without_llvm_a_number_is_left_unknown(self):
        text = (f"n = 0\ns_mov_b32 s4, n\n{LOAD}s_cmp_eq_u32 s4, 0\ns_cbranch_scc1 end\n{USE}"
                "end:\ns_endpgm\n")
        self.check(0, text)
        self.check(1, text, env=NO_LLVM)

    def test_only_the_target_that_is_reached_counts(self):
        line = '.amdgcn_target "amdgcn-amd-amdhsa--{}"\n'
        self.write("chip.inc", line.format("gfx906"))
        for start in (".if 0\n" + line.format("gfx803") + '.endif\n.include "chip.inc"\n',
                      ".macro chip c\n" + line.format("\\c") + ".endm\nchip gfx906\n"):
            (found,) = self.check(1, start + FAULT, target=None)["findings"]
            self.assertEqual(found["target"], "gfx906")
        unreached = ".if 0\n" + line.format("gfx803") + ".endif\ns_endpgm\n"
        (gap,) = self.check(2, unreached, target=None)["not_analysed"]
        self.assertIn("--target", gap["reason"])
        both = ".rept 1\n" + line.format("gfx900") + line.format("gfx906") + ".endr\ns_endpgm\n"
        self.assertIn("two targets", self.check(3, both)["not_analysed"][0]["reason"])

    def test_wide_exec_shows_wave64_in_every_form(self):
        text = (FAULTS / "wave64-exec.s").read_text()
        self.check(1, ".rept 1\n" + text + ".endr\n", target="gfx1100")
        self.json_expecting(1, "check", self.write("k.o", assemble(text, "gfx1100")))
        self.check(0, text, "--wave32", target="gfx1100")
        self.check(0, text + "v_cmp_eq_u32 vcc_lo, v0, v0\n", target="gfx1100")

    def test_a_descriptor_can_say_that_xnack_is_off(self):
        text = kernel("k", FAULT, ".amdhsa_reserve_xnack_mask 0")
        (found,) = self.check(1, text, "--rule=lint=off", target="gfx900", env=NO_LLVM)["findings"]
        self.assertEqual(found["target"], "gfx900:xnack-")

    def test_code_object_v2_as_clang_14_writes_it(self):
        text = ('.hsa_code_object_version 2,1\n.hsa_code_object_isa 9,0,7,"AMD","AMDGPU"\n'
                ".amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t\nworkitem_vgpr_count = 4\n"
                f".end_amd_kernel_code_t\n{FAULT}s_endpgm\n"
                '.amd_amdgpu_isa "amdgcn-amd-amdhsa--gfx907"\n')
        for ending in ("", ".rept 0\n.endr\n"):
            (found,) = self.check(1, text + ending, "--rule=lint=off", target=None)["findings"]
            self.assertEqual((found["target"], found["line"]), ("gfx906", 9))

    def test_flow_style_metadata_gives_the_workgroup(self):
        self.run_expecting(0, "check", FAULTS / "listing-waves.s")

    def test_a_huge_count_is_refused_at_once(self):
        quickly = {**os.environ, "WAITLESS_ASSEMBLER_SECONDS": "1"}
        for lines in ("n = 1 << 29\n.fill n, 4, 0", ".fill 1 << 26, 8, 0", ".p2align 31",
                      ".ds.l 1 << 28", ".dcb 1 << 28, 0",
                      ".fill (b - a) << 28, 4, 0\na: s_nop 0\nb:",
                      ".macro m n\n.skip \\n\n.endm\nm 2000000000"):
            report = self.check(2, f".rept 0\n.endr\ns_nop 0\n{lines}\n", env=quickly)
            self.assertIn("more than 64 MiB", report["not_analysed"][0]["reason"])
        self.check(1, f"{LOAD}.fill (b - a) / 4, 4, 0x7e060302\na: s_endpgm\nb:\n")


class Pasted(TextTest):
    def test_the_samples(self):
        for name, function, line in [("compiler-explorer", "tile_sum(float*, int)", 10),
                                     ("rga", "main", 13), ("rocgdb", "tile_sum", 10)]:
            with self.subTest(name):
                found = self.only_finding("--target", "gfx942:xnack-", FAULTS / f"pasted-{name}.s")
                self.assertEqual((found["function"], found["line"]), (function, line))

    def test_compiler_explorer_with_templates_calls_and_directives(self):
        name = "void ns::scale<float, 4>(float*, int)"
        text = (f".globl {name}\n.type {name},@function\n{name}: ; @{name}\ns_getpc_b64 s[4:5]\n"
                "s_add_u32 s4, s4, ns::help<1, 2>(int, int)@rel32@lo+4\n"
                "s_addc_u32 s5, s5, ns::help<1, 2>(int, int)@rel32@hi+12\n"
                f"s_swappc_b64 s[30:31], s[4:5]\n{FAULT}s_endpgm\n.set {name}.num_vgpr, 4\n")
        (found,) = self.check(1, text, env=NO_LLVM)["findings"]
        self.assertEqual((found["function"], found["line"]), (name, 9))

    def test_compiler_explorer_with_data_and_what_is_left_of_the_metadata(self):
        text = (FAULTS / "pasted-compiler-explorer.s").read_text() + (
            "\ntable:\n  .long 1\n__hip_cuid_5f3a:\n  .byte 0 ; 0x0\n\n---\namdhsa.kernels:\n"
            "  - .args:\n      - .offset: 0\n    .name: k\n"
            "amdhsa.target:   'amdgcn-amd-amdhsa--gfx942:xnack-'\namdhsa.version:\n  - 1\n...\n")
        report = self.check(1, text + f"next(int):\n{FAULT}", target=None, env=NO_LLVM)
        self.assertEqual({found["line"] for found in report["findings"]}, {10, 33})
        self.assertEqual(report["not_analysed"], [])

    def test_a_listing_as_a_terminal_or_a_chat_gives_it(self):
        rocgdb, rga = ((FAULTS / f"pasted-{name}.s").read_text() for name in ("rocgdb", "rga"))
        middle = "   0x00007ffff7e00030"
        for text in ["\ufeff" + rga, f"```asm\n{rga}```\n", f"TargetChip = t\n{rga}NumVgprs = 6;\n",
                     'Thread 6 "a.out" hit Breakpoint 1\n' + rocgdb,
                     rocgdb.replace(middle, "--Type <RET> for more, q to quit--\n" + middle),
                     rocgdb.replace(middle, "11\ts_sum += v1;\n" + middle).expandtabs(),
                     rocgdb.replace(">:\t", ">:\t00 01 06 c0\t").expandtabs()]:
            with self.subTest(text):
                report = self.check(1, text, target="gfx942:xnack-")
                self.assertEqual((len(report["findings"]), report["not_analysed"]), (1, []))
        self.check(3, rocgdb.replace(middle, "> " + middle), target="gfx942:xnack-")
        self.check(3, rocgdb.replace(middle, "waitcnt 0\n" + middle).replace("cnt(3)", "cnt(2)"),
                   target="gfx942:xnack-")

    def test_rocgdb_with_branches_bytes_and_no_heading(self):
        text = ("(gdb) x/5i $pc\n"
                f"=> 0x7f0000001000 <a<int>::k()+0>:\t{LOAD}"
                "   0x7f0000001008 <a<int>::k()+8>:\t01 00 85 bf\ts_cbranch_scc1 {} # 0x7f00 <k>\n"
                "   0x7f000000100c <a<int>::k()+12>:\ts_waitcnt vmcnt(0)\n"
                f"12\t    sum += x[i];\n   0x7f0000001010:\t{USE}")
        self.check(0, text.format(0))
        self.assertEqual(self.check(1, text.format(1))["findings"][0]["line"], 6)

    def test_rocgdb_in_the_order_of_the_source_is_refused(self):
        text = f"3\tuse(x);\n 0x1008 <+8>:\t{USE}4\tx = *p;\n 0x1000 <+0>:\t{LOAD}"
        self.assertIn("disassemble /s", self.check(3, text)["not_analysed"][0]["reason"])

    def test_rga_gives_the_wave_size(self):
        text = "shader main\n  asic(GFX10)\n  wave_size({})\n  v_cmp_eq_u32 vcc, v0, v1\nend\n"
        self.check(0, text.format(64), target="gfx1030")
        self.check(3, text.format(32), target="gfx1030")

    def test_a_listing_quotes_a_repeated_instruction_at_its_own_address(self):
        shown = self.run_expecting(1, "check", "--target", "gfx942", FAULTS / "wrong-quote.lst")
        self.assertIn("000000000018", shown.stdout)
        self.assertNotIn("00000000000C", shown.stdout)

    def test_a_listing_can_name_its_target(self):
        text = (FAULTS / "wrong-quote.lst").read_text().replace(
            "amdgpu\n", 'amdgpu\n\t.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"\n')
        (found,) = self.check(1, text, target=None)["findings"]
        self.assertEqual(found["target"], "gfx942:xnack-")

    def test_a_lookalike_is_named(self):
        (gap,) = self.json_expecting(2, "check", FAULTS / "pasted-no-break-space.s")["not_analysed"]
        self.assertEqual(gap["line"], 9)
        self.assertIn("no-break space", gap["reason"])
        for line, name in [("s_mov_b32 s0, \u20131", "en dash"), ("\u2003s_nop 0", "U+2003"),
                           ("s_mov_b32 s0\uff0c1", "full-width"), ("\ufeffs_nop 0", "byte order"),
                           ("\x1b[1ms_nop\x1b[m 0", "colour code")]:
            self.assertIn(name, self.check(2, f"s_nop 0\n{line}\n")["not_analysed"][0]["reason"])
        self.check(0, 's_endpgm ; a\u00a0b\n.ident "a\u00a0b"\n')


class Bundled(TextTest):
    def bundle(self, entries):
        return "".join(f"\n# __CLANG_OFFLOAD_BUNDLE____START__ {name}\n{body}\n"
                       f"# __CLANG_OFFLOAD_BUNDLE____END__ {name}\n" for name, body in entries)

    def entry(self, chip, body):
        target = f"amdgcn-amd-amdhsa--{chip}"
        return f"hip-{target}", f'.amdgcn_target "{target}"\nk:\n{body}s_endpgm'

    def test_each_chip_is_checked_at_its_own_lines(self):
        text = self.bundle([self.entry("gfx900", ""), ("host-x86_64-unknown-linux-gnu-", "k: ret"),
                            self.entry("gfx942", ".rept 0\n.endr\n" + FAULT)])
        report = self.check(1, text, target=None)
        self.assertEqual(report["targets"], ["gfx900", "gfx942"])
        self.assertEqual([(found["part"], found["line"]) for found in report["findings"]],
                         [("gfx942", text.splitlines().index(USE.strip()) + 1)])
        self.check(0, text, target="gfx900")
        self.assertIn("--offload-arch", self.run_expecting(2, "fix", self.folder / "k.s").stderr)

    def test_text_between_the_entries_is_not_dropped(self):
        self.check(3, self.bundle([self.entry("gfx900", ""), self.entry("gfx942", "")]) + FAULT)

    def test_one_entry_is_ordinary_assembly(self):
        path = self.write("k.s", self.bundle([self.entry("gfx900", FAULT)]))
        self.assertIn("s_waitcnt", self.run_expecting(0, "fix", path).stdout)


class UnknownInstructions(TextTest):
    def lines(self, status, text):
        """Of the findings and of the gap; the same when the text goes through llvm-mc."""
        results = []
        for ending in ("", ".rept 0\n.endr\n"):
            report = self.check(status, text + "s_endpgm\n" + ending)
            self.assertEqual(report["summary"]["functions"], 0)
            results.append((sorted(found["line"] for found in report["findings"]),
                            [gap["line"] for gap in report["not_analysed"]]))
        self.assertEqual(results[0], results[1])
        return results[0]

    def test_findings_before_and_after_it_are_reported(self):
        self.assertEqual(self.lines(1, FAULT + "s_waitcn vmcnt(0)\n" + FAULT), ([2, 5], [3]))

    def test_it_may_be_the_wait_or_another_load(self):
        self.assertEqual(self.lines(3, LOAD + "s_waitcn vmcnt(0)\n" + USE), ([], [2]))
        text = LOAD + "global_lod_dword v5, v[0:1], off\ns_waitcnt vmcnt(1)\n" + USE
        self.assertEqual(self.lines(3, text), ([], [2]))

    def test_a_vector_instruction_is_no_wait(self):
        self.assertEqual(self.lines(1, LOAD + "v_add_f23 v7, v8, v8\n" + USE), ([3], [2]))

    def test_in_a_loop_it_lies_only_on_the_way_round(self):
        self.assertEqual(self.lines(1, f"top:\n{FAULT}s_slep 1\ns_cbranch_scc0 top\n"), ([3], [4]))

    def test_fix_leaves_the_function_alone(self):
        bad = "bad:\n" + FAULT + "s_waitcnt vmcnt(0)\ns_barier\ns_endpgm\n"
        path = self.write("k.s", bad + "good:\n" + FAULT + "s_endpgm\n")
        fixed = self.run_expecting(1, "fix", "--tighten", "--target", "gfx900:xnack-", path).stdout
        self.assertTrue(fixed.startswith(bad))
        self.assertIn("s_waitcnt", fixed[len(bad):])


class CommitHook(TextTest):
    def hook(self, status, *names):
        (entry,) = [line.split()[2:] for line in
                    (ROOT / ".pre-commit-hooks.yaml").read_text().splitlines() if "entry:" in line]
        return self.run_expecting(status, *entry, *names, cwd=self.folder)

    def test_it_passes_over_macros_and_host_code_only(self):
        self.write("macros.s", ".set n, 1\n.macro m\nv_mov_b32 v[n], 0\n.endm\n")
        self.write("x86.S", '#include "x.h"\n.globl f\nf:\n  movq %rdi, %rax\n  ret\n')
        self.write("no-target.s", '.include "macros.s"\nm\n')
        shutil.copy(FAULTS / "words-after-size.s", self.folder / "bad.s")
        self.assertEqual(self.hook(0, "macros.s", "x86.S").stderr.count("skipped"), 2)
        self.hook(1, "macros.s", "x86.S", "bad.s")
        self.hook(2, "no-target.s")
        self.assertIn("another processor",
                      self.run_expecting(3, "check", self.folder / "x86.S").stderr)


if __name__ == "__main__":
    unittest.main()
