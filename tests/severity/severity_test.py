"""Broken rules that a mechanism makes up for, each beside a near miss that stays an error.

NAME.good.s has no error. In NAME.bad.s the line with `expect:` is the only error. The marks are
model-labelled.
"""
import unittest
from pathlib import Path

from command import CommandTest, waitless

HERE = Path(__file__).parent
MFMA = "v_mfma_f32_16x16x32_fp8_fp8 v[8:11], v[0:1], v[2:3], 0\n"
OTHER_MFMA = "v_mfma_f32_16x16x32_fp8_fp8 v[12:15], v[0:1], v[2:3], v[12:15]\n"
USE = "v_add_f32 v4, v11, v4\n"


class Severity(CommandTest):
    def findings(self, path, *flags):
        report = self.parse(waitless("check", path, "--format", "json", *flags))
        self.assertEqual(report["not_analysed"], [])
        return sorted((found["line"], found["severity"]) for found in report["findings"])

    def findings_in(self, target, text):
        return self.findings(self.write("k.s", text), "--target", target)

    def test_a_bad_twin_has_the_marked_error(self):
        cases = sorted(HERE.glob("*.bad.s"))
        self.assertGreater(len(cases), 6)
        for case in cases:
            with self.subTest(case.name):
                lines = enumerate(case.read_text().splitlines(), 1)
                self.assertEqual(self.findings(case),
                                 [(number, "error") for number, line in lines if "expect:" in line])

    def test_a_good_twin_has_at_most_the_warning_that_it_allows(self):
        for case in sorted(HERE.glob("*.good.s")):
            with self.subTest(case.name):
                allowed = [["warning"]] if "At most a warning" in case.read_text() else []
                self.assertIn([severity for _, severity in self.findings(case)], [[], *allowed])

    def test_strict_shows_and_fix_repairs_what_was_lowered(self):
        for name in ["barrier-without-xnack", "mfma-behind-mfmas", "mfma-taken-branch",
                     "mfma-then-packed", "readlane-salu-store", "replay-single-group",
                     "sdwa-low-half"]:
            with self.subTest(name):
                case = HERE / f"{name}.good.s"
                self.assertEqual({found[1] for found in self.findings(case, "--strict")},
                                 {"warning"})
                fixed = self.write("fixed.s", self.run_expecting(0, "fix", case).stdout)
                self.assertEqual(self.findings(fixed, "--strict"), [])

    def test_a_stall_must_be_long_enough(self):
        self.assertEqual(self.findings_in("gfx942", MFMA + OTHER_MFMA + USE), [(3, "error")])
        self.assertEqual(self.findings_in("gfx942", MFMA + OTHER_MFMA + "s_nop 2\n" + USE), [])
        self.assertEqual(self.findings_in("gfx950", MFMA + OTHER_MFMA + "s_nop 2\n" + USE),
                         [(4, "error")])

    def test_a_stall_must_lie_on_every_short_path(self):
        text = (MFMA + "s_cbranch_scc0 .Lother\n" + OTHER_MFMA * 2 + "s_branch .Ljoin\n"
                ".Lother:\n" + MFMA + "s_nop 4\n.Ljoin:\n" + USE)
        self.assertEqual(self.findings_in("gfx942", text), [(10, "error")])

    def test_the_same_bytes_after_a_branch(self):
        load, branch = "s_load_dword s8, s[0:1], 0x10\n", "s_cbranch_scc1 .Lend\n"
        for between, expected in [("s_nop 0\n", []), ("s_add_u32 s0, s0, 4\n", [(4, "error")])]:
            text = load + branch + between + load + ".Lend:\ns_endpgm\n"
            self.assertEqual(self.findings_in("gfx942:xnack-", text), expected)

    def test_what_is_lowered_hides_no_error(self):
        text = "global_load_dword v1, v0, s[0:1]\ns_barrier\nv_mov_b32 v2, v1\n"
        self.assertEqual(self.findings_in("gfx906:xnack-", text), [(2, "warning"), (3, "error")])
        text = MFMA + OTHER_MFMA * 2 + USE + "v_mov_b32 v5, v12\n"
        self.assertEqual(self.findings_in("gfx942", text), [(5, "error")])

    def test_replay_stays_an_error_where_the_mode_is_not_known(self):
        access = "global_store_b32 v0, v1, s[0:1]\nv_mov_b32 v0, 0\n"
        for text in ["s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 24, 4), s0\n" + access,
                     "s_wait_idle\n" + access + "s_set_pc_i64 s[30:31]\n"]:
            with self.subTest(text):
                self.assertEqual(self.findings_in("gfx1250", text), [(3, "error")])


if __name__ == "__main__":
    unittest.main()
