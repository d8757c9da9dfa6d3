"""Rules that LLVM gained after version 22, or that only its register allocator keeps."""
import unittest
from pathlib import Path

from command import CommandTest, waitless

HERE = Path(__file__).parent
EXPERT = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2\n"
MANY_GROUPS = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1\n"
STORE = "global_store_b32 v0, v1, s[0:1]\n"
ATOMIC = "global_atomic_add_u32 v0, v2, s[2:3]\n"


class RecentRules(CommandTest):
    def findings(self, path, *flags):
        report = self.parse(waitless("check", path, "--format", "json", *flags))
        self.assertEqual(report["not_analysed"], [])
        return [(found["line"], found["rule"], found["severity"]) for found in report["findings"]]

    def rules_in(self, target, text, *flags):
        found = self.findings(self.write("k.s", text), "--target", target, *flags)
        return [(rule, severity) for _, rule, severity in found]

    def test_each_file_gets_its_one_finding(self):
        for name, line, rule in [
            ("shift64", 3, "shift64-last-vgpr"),
            ("vccz", 5, "stale-vccz"),
            ("mad-forward", 3, "mad-forward"),
            ("atomic-replay", 8, "atomic-replay"),
            ("vopd-last-vgpr", 11, "vopd-last-vgpr"),
            ("mixhi", 4, "dst-sel-forward"),
        ]:
            with self.subTest(name):
                self.assertEqual(self.findings(HERE / f"{name}.s"), [(line, rule, "error")])

    def test_fix_cures_those_that_have_a_cure(self):
        for name, cure in [("vccz", "s_mov_b64 vcc, vcc"), ("atomic-replay", "s_wait_xcnt 0x0"),
                           ("mixhi", "s_nop 0")]:
            with self.subTest(name):
                self.assertIn(cure, self.run_expecting(0, "fix", HERE / f"{name}.s").stdout)

    def test_same_parity_needs_strict(self):
        path = HERE / "vopd-same-parity.s"
        self.assertEqual(self.findings(path), [])
        self.assertEqual(self.findings(path, "--strict"), [(4, "vopd-same-parity", "warning")])

    def test_the_overlap_that_llvm_itself_allows_a_mad_needs_strict(self):
        text = "v_mad_u64_u32 v[1:2], null, s0, s1, v[0:1]\n"
        self.assertEqual(self.rules_in("gfx1100", text), [])
        self.assertEqual(self.rules_in("gfx1100", text, "--strict"), [("mad-forward", "warning")])

    def test_atomics_and_replay(self):
        buffer_atomic = "buffer_atomic_add_u32 v2, v0, s[4:7], null offen\n"
        for text, expected in [
            (MANY_GROUPS + STORE + "v_nop\n" + ATOMIC, [("atomic-replay", "error")]),
            (MANY_GROUPS + STORE + "s_wait_xcnt 0\n" + ATOMIC, []),
            (MANY_GROUPS + STORE + "s_wait_storecnt 0\n" + ATOMIC, []),
            (MANY_GROUPS + ATOMIC + ATOMIC, []),
            (MANY_GROUPS + STORE + buffer_atomic, [("atomic-replay", "warning")]),
            (STORE + "v_nop\n" + ATOMIC, []),
        ]:
            with self.subTest(text):
                self.assertEqual(self.rules_in("gfx1250", text), expected)

    def test_only_a_large_wmma_orders_earlier_valus(self):
        self.assertEqual(self.findings(HERE / "xdl.s"), [])
        text = (HERE / "xdl.s").read_text()
        small = text.replace("f32_16x16x32_f16 v[8:15]", "f16_16x16x32_f16 v[8:11]")
        for faulty in [small.replace("v[8:15]", "v[8:11]"), text.replace("vdst(1)", "vdst(2)")]:
            self.assertEqual(self.rules_in("gfx1250", faulty), [("expert-valu-result", "error")])

    def test_a_64_bit_compare_does_not_follow_other_valus(self):
        for compare, expected in [("v_cmp_eq_u32 vcc_lo, v2, v4", []),
                                  ("v_cmp_eq_u64 vcc_lo, v[2:3], v[4:5]",
                                   [("disputed-wait", "warning")])]:
            text = (f"{EXPERT}v_mov_b32 v0, 0\n{compare}\n"
                    "s_wait_alu depctr_va_vdst(1)\nds_store_b32 v0, v1\n")
            self.assertEqual(self.rules_in("gfx1200", text), expected)

    def test_an_opening_write_back_is_no_release(self):
        self.assertEqual(self.rules_in("gfx1250", "global_wb\nv_nop\n" + STORE), [])
        self.assertEqual(self.rules_in("gfx1250", "global_wb scope:SCOPE_DEV\nv_nop\n" + STORE),
                         [("write-back-at-store", "warning")])

    def test_the_prologue_prefetches_through_a_pair_that_is_free(self):
        text = (HERE / "old-prologue.s").read_text()
        busy = text.replace(" s_load_b32 s4, s[0:1], 0",
                            " s_mov_b32 s65, 4\n s_load_b32 s4, s[0:1], s65")
        for source, pair in [(text, "s[64:65]"), (busy, "s[66:67]")]:
            fixed = self.run_expecting(0, "fix", "--strict", self.write("k.s", source)).stdout
            self.assertIn(f"s_mov_b64 {pair}, 0", fixed)
            self.assertIn(f"global_prefetch_b8 v0, {pair} scope:SCOPE_SE", fixed)

    def test_a_wait_for_nothing_is_quoted(self):
        shown = self.run_expecting(1, "check", "--target", "gfx942", HERE / "empty-wait.s").stdout
        self.assertIn("s_waitcnt vmcnt(63)", shown)
        self.assertIn("a count of 63 on vmcnt means no wait", shown)


if __name__ == "__main__":
    unittest.main()
