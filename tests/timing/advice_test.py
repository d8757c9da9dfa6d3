"""Advice, judged as a user would: move the line, then run `diff` and `analyze` on the result."""
import random
import unittest

from command import CommandTest

START = """\
k:
s_load_dwordx4 s[4:7], s[0:1], 0
v_lshlrev_b32 v0, 2, v0
v_mov_b32 v1, 1.0
s_waitcnt lgkmcnt(0)
"""
END = """\
global_store_dword v0, v1, s[6:7]
s_endpgm
"""
DESCRIPTOR = """\
.amdhsa_kernel k
.amdhsa_next_free_vgpr 16
.amdhsa_next_free_sgpr 16
.amdhsa_accum_offset 16
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel
"""
WORK = "v_mul_f32 v1, v1, v1\n" * 40
LOAD = "global_load_dword v2, v0, s[4:5]\n"
USE = "s_waitcnt vmcnt(0)\nv_add_f32 v1, v1, v2\n"
FIRST_LINE = START.count("\n") + 1
ONE_WAVE = "--waves", 1, "--memory", 300


class Advice(CommandTest):
    def analysed(self, text, *options, status=0):
        report = self.json_expecting(status, "analyze", "--target", "gfx942", *options,
                                     self.write("k.s", text))
        return report["functions"][0]

    def advised(self, body, *options):
        """Each piece is followed before it is returned."""
        text = START + body + END + DESCRIPTOR
        options = options or ONE_WAVE
        result = self.analysed(text, *options)
        for advice in result["advice"]:
            lines = text.splitlines(keepends=True)
            lines.insert(advice["move_before"] - 1, lines.pop(advice["line"] - 1))
            moved = "".join(lines)
            self.json_expecting(0, "diff", "--target", "gfx942", self.write("old.s", text),
                                self.write("new.s", moved))
            self.assertEqual(result["cycles"] - self.analysed(moved, *options)["cycles"],
                             advice["cycles_gained"])
            self.assertGreater(advice["cycles_gained"], 0.03 * result["cycles"])
        return result["advice"]

    def test_a_load_goes_up_to_the_wait_for_its_address(self):
        (advice,) = self.advised(WORK + LOAD + USE)
        self.assertEqual((advice["line"], advice["move_before"]), (FIRST_LINE + 40, FIRST_LINE))
        self.assertGreaterEqual(advice["cycles_gained"], 40 * 4)
        self.assertIn(f"passing line {FIRST_LINE - 1} is not proved safe", advice["text"])

    def test_what_stops_a_load(self):
        for obstacle, reason in [("v_add_u32 v0, 4, v0", "writes v0"),
                                 ("v_mov_b32 v2, 0\nv_add_f32 v1, v1, v2", "reads v2"),
                                 ("s_mov_b64 exec, 15", "writes exec"),
                                 ("global_store_dword v0, v1, s[6:7]", "not proved"),
                                 ("s_sleep 2", "is there to delay it"),
                                 ("s_waitcnt vmcnt(0)", "would hold for it"),
                                 ("s_barrier", "not proved")]:
            with self.subTest(obstacle):
                (advice,) = self.advised(f"v_add_u32 v0, 4, v0\n{obstacle}\n" + WORK + LOAD + USE)
                self.assertEqual(advice["move_before"], FIRST_LINE + 2 + obstacle.count("\n"))
                self.assertIn(reason, advice["text"])

    def test_it_keeps_clear_of_a_hazard(self):
        (advice,) = self.advised("v_readfirstlane_b32 s4, v0\n" + WORK + LOAD + USE)
        self.assertEqual(advice["move_before"], FIRST_LINE + 1 + 5)

    def test_it_does_not_spoil_a_counted_wait(self):
        older = "global_load_dword v3, v0, s[4:5] offset:256\n"
        (advice,) = self.advised(older + WORK + LOAD + "s_waitcnt vmcnt(1)\nv_add_f32 v1, v1, v3\n"
                                 + USE)
        self.assertEqual(advice["move_before"], FIRST_LINE + 1)

    def test_in_a_loop_it_stays_below_the_label(self):
        back = "s_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, s7\ns_cbranch_scc1 top\n"
        for label in "top:\n", "top: ":
            (advice,) = self.advised("s_mov_b32 s8, 0\n" + label + WORK + LOAD + USE + back)
            self.assertEqual(advice["move_before"], FIRST_LINE + 2)

    def test_a_region_is_advised_on_its_own_clocks(self):
        (advice,) = self.advised(WORK + WORK + LOAD + USE, *ONE_WAVE,
                                 "--lines", f"{FIRST_LINE + 40}-{FIRST_LINE + 82}")
        self.assertEqual(advice["move_before"], FIRST_LINE + 40)

    def test_no_advice_for_a_gain_within_the_noise(self):
        self.assertEqual(self.advised("v_mul_f32 v1, v1, v1\n" + LOAD + USE), [])

    def test_no_advice_for_a_line_that_is_several_instructions(self):
        macro = f".macro fetch\n{LOAD}{USE}.endm\n"
        self.assertEqual(self.advised(macro + WORK + "fetch\n"), [])

    def test_no_advice_for_broken_code(self):
        text = START + WORK + LOAD + USE + LOAD + "v_add_f32 v1, v1, v2\n" + END + DESCRIPTOR
        self.assertEqual(self.analysed(text, *ONE_WAVE, status=1)["advice"], [])

    def test_it_is_in_the_summary(self):
        path = self.write("k.s", START + WORK + LOAD + USE + END + DESCRIPTOR)
        text = self.run_expecting(0, "analyze", "--target", "gfx942", *ONE_WAVE, path).stdout
        self.assertRegex(text, f"advice +Move the load at line {FIRST_LINE + 40} up 40 ")

    def test_random_kernels(self):
        chance = random.Random(17)
        pieces = [WORK, WORK, LOAD + USE, "v_add_u32 v0, 4, v0\n", "s_barrier\n",
                  "global_store_dword v0, v1, s[6:7]\n",
                  "global_load_dword v3, v0, s[6:7]\ns_waitcnt vmcnt(0)\nv_add_f32 v1, v1, v3\n",
                  "s_load_dword s9, s[4:5], 0\ns_waitcnt lgkmcnt(0)\nv_add_f32 v1, s9, v1\n"]
        given = [self.advised("".join(chance.choices(pieces, k=6)), "--waves", waves)
                 for waves in [1, 4] * 12]
        self.assertGreater(sum(map(bool, given)), 5)


if __name__ == "__main__":
    unittest.main()
