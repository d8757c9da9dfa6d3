"""Code that others enter, whose bytes are counted, or that has races: what `fix` must keep, add
and refuse."""
import unittest

from command import ROOT, CommandTest, waitless

FAULTS = ROOT / "tests" / "faults"
TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack-"'
LOAD, USE = "global_load_dword v1, v0, s[0:1]", "v_mov_b32 v2, v1"
WAIT, OTHER = "s_waitcnt vmcnt(0)", "v_mov_b32 v9, v8"
DESCRIPTOR = (".rodata|.p2align 6|.amdhsa_kernel k|.amdhsa_next_free_vgpr 16|"
              ".amdhsa_next_free_sgpr 32|.amdhsa_accum_offset 16|.end_amdhsa_kernel")
NO_FENCES = ("--tighten", "--assume-no-fences")


def source(lines):
    return f"{TARGET}|{lines}|".replace("|", "\n")


def sample(name):
    return (FAULTS / f"{name}.s").read_text()


class FixTest(CommandTest):
    def fix(self, status, text, *options):
        return self.run_expecting(status, "fix", "--rule", "lint=off", *options,
                                  self.write("k.s", text))

    def assert_unchanged(self, status, text, *options, says=""):
        with self.subTest(text[:400]):
            result = self.fix(status, text, *options)
            self.assertEqual(result.stdout, text)
            self.assertIn(says, result.stderr)

    def assert_adds(self, text, added, before, *options):
        with self.subTest(text):
            output = self.fix(0, text, *options).stdout
            self.assertEqual(output.split(), text.replace(before, f"{added} {before}").split())


class WaysIn(FixTest):
    def test_a_wait_goes_where_nothing_else_comes_in(self):
        text = source(f"k:|v_nop|.Lt:|{WAIT}|{USE}|s_endpgm|{DESCRIPTOR}")
        self.assertEqual(self.fix(0, text, "--tighten").stdout, text.replace(f"{WAIT}\n", ""))

    def test_it_stays_where_something_does(self):
        for name in ("noreturn", "shared-tail", "kernel-into-kernel", "unanalysed-caller"):
            self.assert_unchanged(0, sample(name), "--tighten")
        kernel = f"k:|v_nop|.Lt:|{WAIT}|{USE}|s_endpgm"
        for status, rest in [
                (0, ".rodata|table:|.quad .Lt"),
                (3, f".type j,@function|j:|{LOAD}|v_unknown v1|s_branch .Lt"),
                (3, f".type j,@function|j:|{LOAD}|s_cbranch_join s4|s_branch -7"),
                (0, f".type j,@function|j:|{LOAD}|s_getpc_b64 s[4:5]|"
                    "s_add_u32 s4, s4, k@rel32@lo+4|s_addc_u32 s5, s5, k@rel32@hi+12|"
                    "s_setpc_b64 s[4:5]")]:
            self.assert_unchanged(status, source(f"{kernel}|{rest}|{DESCRIPTOR}"), "--tighten")
        self.assert_unchanged(0, source(f".type j,@function|j:|{LOAD}|{kernel}|{DESCRIPTOR}"),
                              "--tighten", "--kernel", "k")

    def test_what_is_not_known_to_be_a_kernel_keeps_its_entry_wait(self):
        for opening in ("", "s_mov_b32 s4, 0|", "s_nop 3|"):
            self.assert_unchanged(0, source(f"f:|{opening}{WAIT}|{USE}|s_endpgm"), *NO_FENCES)

    def test_every_exported_label_is_checked(self):
        summary = self.json_expecting(1, "check", FAULTS / "second-entry.s")["summary"]
        self.assertEqual((summary["functions"], summary["instructions"], summary["errors"]),
                         (2, 6, 1))
        self.assert_adds(sample("second-entry"), WAIT, "v_add_f32")
        for lines in (
                f".weak e|k:|s_branch .Lx|e:|{LOAD}|.Lx:|{USE}|s_endpgm",
                f".globl e|k:|s_endpgm|.Ltable:|.long 0x7e000001|e:|{LOAD}|{USE}|s_endpgm",
                f".globl e|k:|s_endpgm|.Le:|{LOAD}|{USE}|s_endpgm|e = .Le",
                f".globl e|k:|s_endpgm|s_nop 0|e:|{LOAD}|{USE}|s_endpgm",
                f".globl e|k:|s_mov_b32 s4, 0|e:|{LOAD}|s_cmp_eq_u32 s4, 0|s_cbranch_scc1 .Lx|"
                f"{USE}|.Lx:|s_endpgm"):
            self.assert_adds(source(lines), WAIT, USE)
            self.assert_adds(source(f".if 1|.endif|{lines}"), WAIT, USE)


class Calls(FixTest):
    WRITE = "v_readfirstlane_b32 s0, v9"
    READER = (".type g,@function|g:|s_waitcnt 0|global_store_dword v0, v1, s[0:1]|s_waitcnt 0|"
              "s_setpc_b64 s[30:31]")

    def test_a_hazard_across_a_return(self):
        text = sample("hazard-across-return")
        finding, = self.json_expecting(1, "check", self.write("k.s", text))["findings"]
        self.assertEqual((finding["rule"], finding["line"], finding["needs"]),
                         ("valu-sgpr-vmem", 5, "s_nop 3"))
        self.assertEqual(finding["producer"]["line"], 10)
        self.assert_adds(text, "s_nop 3", "global_load_dword")

    def test_a_hazard_into_a_callee_is_cured_in_the_caller(self):
        call = "s_call_b64 s[30:31], g"
        self.assert_adds(source(f"k:|{self.WRITE}|{call}|s_endpgm|{self.READER}"), "s_nop 2", call)
        self.assert_adds(source(f"k:|s_call_b64 s[30:31], f|{call}|s_endpgm|{self.READER}|"
                                f".type f,@function|f:|s_waitcnt 0|{self.WRITE}|"
                                "s_setpc_b64 s[30:31]"), "s_nop 1", call)

    def test_tightening_keeps_such_a_cure(self):
        self.assert_unchanged(0, source(f"k:|{self.WRITE}|s_nop 2|s_call_b64 s[30:31], g|s_endpgm|"
                                        f"{self.READER}"), "--tighten")


class CountedBytes(FixTest):
    def test_an_edit_that_would_move_a_table_is_refused(self):
        says = "it would move the target"
        self.assert_unchanged(1, sample("getpc-in-macro"), "--target", "gfx942:xnack-", says=says)
        self.assert_unchanged(1, sample("unanalysed-getpc"), says=says)
        self.assert_unchanged(1, source(f"k:|{LOAD}|{USE}|s_endpgm|s_endpgm|.rodata|.quad k+16"),
                              says=says)

    def test_so_is_one_that_would_break_another_arm_of_a_condition(self):
        for lines in (f"k:|.ifdef X|s_cbranch_scc1 3|.endif|{LOAD}|{USE}|s_endpgm",
                      f"k:|{LOAD}|s_cbranch_scc1 1|.ifndef X|{USE}|.else|v_nop|.endif|s_endpgm"):
            self.assert_unchanged(1, source(lines), says="it would move the target")

    def test_no_branch_is_put_out_of_reach(self):
        body = f"{LOAD}|{USE}|"
        for lines in (f"k:|s_cbranch_scc1 .Lend|{body}{'v_nop|' * 32764}.Lend:",
                      f"k:|s_cbranch_scc1 .Lend|{body}.rept 32764|v_nop|.endr|.Lend:",
                      f"k:|.Ltop:|{body}{'v_nop|' * 32764}s_cbranch_scc1 .Ltop"):
            self.assert_unchanged(1, source(f"{lines}|s_endpgm"), says="no longer reach")

    def test_a_repair_outlives_a_tightening_that_fails(self):
        self.assert_adds(sample("tighten-loses-repair"), WAIT, "v_add_f32", "--tighten")
        # The repair alone fits the padding that the branch counts; with an s_nop less, it does not.
        padded = source(f"k:|s_cbranch_scc1 7|s_nop 0|{LOAD}|{USE}|.p2align 5|s_endpgm")
        self.assertIn(WAIT, self.fix(0, padded, "--tighten").stdout)
        fixed_size = source(f"k:|v_nop|s_nop 0|{LOAD}|s_waitcnt vmcnt(1)|{USE}|s_endpgm|"
                            '.if . - k != 28|.error "size"|.endif')
        self.assertEqual(self.fix(0, fixed_size, "--tighten").stdout,
                         fixed_size.replace("vmcnt(1)", "vmcnt(0)"))

    def test_a_numeric_branch_to_an_exported_start_can_be_expanded(self):
        output = self.fix(0, source(".globl k|k:|v_nop|s_cbranch_scc1 -2|s_endpgm"), "--expand")
        self.assertRegex(output.stdout, r"(\.L\w+):\s+v_nop\s+s_cbranch_scc1 \1\n")


class Tightening(FixTest):
    def test_a_wait_for_translations_is_no_fence(self):
        for name in ("keep-atomic", "keep-msb"):
            self.assert_unchanged(0, sample(name), *NO_FENCES)

    def test_an_expansion_never_replaces_its_source(self):
        text = sample("expand-in-place")
        self.assertIn("does not replace its input", self.fix(2, text, "--expand", "-i").stderr)
        self.assertEqual((self.folder / "k.s").read_text(), text)

    def test_an_image_waits_for_all_of_its_address(self):
        options = "--target", "gfx906:xnack-", *NO_FENCES
        output = self.fix(0, sample("image-address"), *options).stdout
        self.assertIn(WAIT, output[:output.index("image_sample")])

    def test_nothing_moves_across_a_condition(self):
        self.assert_unchanged(0, sample("sunk-into-if"), "--target", "gfx942:xnack-", "--tighten")
        for heading, middle in [("", f".ifdef X|{USE}|.endif"), ("", f".rept N|{USE}|.endr"),
                                (f".macro M|.ifdef X|{USE}|.endif|.endm|", "M")]:
            text = source(f"{heading}k:|{LOAD}|{WAIT}|{OTHER}|{middle}|{OTHER}|{USE}|s_endpgm")
            self.assert_unchanged(0, text, "--tighten", "--defsym", "N=0", says="other symbols")


class Races(FixTest):
    def waits_before_barriers(self, text):
        lines = text.splitlines()
        return [lines[n - 1] for n, line in enumerate(lines) if line == "s_barrier"]

    def test_filling_in_waits_leaves_no_race_and_tightening_makes_none(self):
        for name, first in [("fill-write", "s_waitcnt lgkmcnt(0)"), ("fill-transfer", WAIT)]:
            kernel = sample(name)
            for text in (kernel, kernel[:kernel.index(".rodata")]):
                for options in ((), ("--tighten",), NO_FENCES):
                    with self.subTest(name, options=options, is_kernel=text == kernel):
                        waits = self.waits_before_barriers(self.fix(0, text, *options).stdout)
                        self.assertEqual(len(waits), 2)
                        self.assertIn(first, waits[0])
                        self.assertIn("lgkmcnt(0)", waits[1])

    def test_an_undecided_access_gets_its_wait(self):
        text = sample("unproved-lds")
        self.assert_adds(text, WAIT, "ds_read_b32")
        written = text.replace("s_mov_b32 m0", "ds_write_b32 v6, v7\ns_waitcnt 0\ns_mov_b32 m0")
        self.assertEqual(waitless("check", self.write("k.s", written)).returncode, 0)
        self.assert_adds(written, WAIT, "ds_read_b32")

    def test_a_fence_that_check_sees_is_filled_in_or_added_under_strict(self):
        text = (ROOT / "tests/cases/workgroup/flag-after-load-wait-only.bad.s").read_text()
        bare = "".join(line for line in text.splitlines(True) if "s_wait" not in line)
        self.assertIn("warning", self.fix(0, text).stderr)
        for result in (self.fix(0, text, "--strict"), self.fix(0, bare)):
            self.assertNotIn("warning", result.stderr)

    def test_a_missing_barrier_is_named_and_never_added(self):
        text = sample("fill-write").replace("s_barrier\n", "", 1)
        result = self.fix(1, text)
        self.assertEqual(result.stdout.count("s_barrier"), 1)
        self.assertIn("k.s:15: cannot add a barrier: it is missing before this line", result.stderr)


if __name__ == "__main__":
    unittest.main()
