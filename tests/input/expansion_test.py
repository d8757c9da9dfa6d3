"""What `fix --expand` writes: the same object, and nothing that the user's build rejects."""
import unittest

from command import ROOT, CommandTest
from forms import FAULT, assemble, kernel

FAULTS = ROOT / "tests/faults"
NOT_PLAIN = ".rept 0\n.endr\n"


class Expansion(CommandTest):
    def expand(self, text, *options):
        return self.run_expecting(0, "fix", "--expand", *options, self.write("k.s", text)).stdout

    def test_ignore_comments_stay_with_their_instructions(self):
        sample = (FAULTS / "expand-loses-ignore.s").read_text()
        self.assertIn("s_nop 15 ; waitless: ignore\n", self.expand(sample, "--tighten"))
        text = ".macro two\ns_nop 1\ns_nop 2\n.endm\ntwo // waitless: ignore(hazard)\ns_nop 3\n"
        self.assertEqual(self.expand(text, "--target", "gfx900").split("\n")[-4:-1],
                         ["\ts_nop 1 ; waitless: ignore(hazard)",
                          "\ts_nop 2 ; waitless: ignore(hazard)", "\ts_nop 3"])

    def test_no_setting_is_added(self):
        sample = (FAULTS / "expand-adds-target.s").read_text()
        for text in (sample, NOT_PLAIN + kernel("k", "s_endpgm", ".amdhsa_accum_offset 4")):
            expanded = self.expand(text, "--target", "gfx90a")
            self.assertNotIn("amdgcn_target", expanded)
            self.assertEqual(assemble(expanded, "gfx90a", "-mattr=-xnack"),
                             assemble(text, "gfx90a", "-mattr=-xnack"))

    def test_the_target_that_was_reached_is_kept(self):
        expanded = self.expand((FAULTS / "target-in-if.s").read_text(), "--defsym", "CHIP=942")
        self.assertIn('"amdgcn-amd-amdhsa--gfx942"', expanded)
        self.assertNotIn("gfx90a", expanded)

    def test_expanding_again_changes_nothing(self):
        text = kernel("k", "s_endpgm").replace("sgpr 40", "sgpr later") + "later = 40\n"
        once = self.expand(NOT_PLAIN + text, "--target", "gfx900")
        self.assertIn(".amdhsa_next_free_sgpr 40\n", once)
        self.assertEqual(self.expand(NOT_PLAIN + once, "--target", "gfx900"), once)

    def test_words_that_llvm_cannot_spell_stay_words(self):
        text = ".long 0x7e060302\n" + (FAULTS / "expand-words.s").read_text()
        expanded = self.expand(text, "--target", "gfx942")
        self.assertIn("\tv_mov_b32_e32 v3, v2\n\t.long 0xe0511000, 0x80010203 ; buffer_", expanded)
        self.assertEqual(assemble(expanded, "gfx942"), assemble(text, "gfx942"))

    def test_a_wait_can_go_before_such_words(self):
        text = FAULT.splitlines()[0].replace("v2,", "v3,") + "\n.long 0xE0511000, 0x80010203\n"
        self.assertIn("s_waitcnt vmcnt(0)\n\t.long",
                      self.expand(text + "s_endpgm\n", "--target", "gfx942:xnack-"))

    def test_a_literal_that_is_a_distance_stays_an_expression(self):
        text = "a: .long 0xbe8000ff\n.long b - a\nb: s_endpgm\n"
        self.assertRegex(self.expand(text, "--target", "gfx900"), r"\.long\s+b-a")


if __name__ == "__main__":
    unittest.main()
