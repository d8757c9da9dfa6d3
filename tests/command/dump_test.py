"""`check --dump`; manual_test.py runs the dumps that docs/architecture.md shows."""
import unittest

from command import ROOT, CommandTest

KERNEL = ROOT / "examples/two_buffers.s"


class DumpTest(CommandTest):
    def test_paths_repeat_a_block_that_one_branch_decides_for_another(self):
        printed = self.run_expecting(0, "check", "--dump=paths",
                                     ROOT / "tests/cases/correlated-branches.good.s").stdout
        self.assertEqual(printed.count("(.Lno_prefetch)"), 2)

    def test_a_wrong_name_lists_the_right_ones(self):
        self.assertIn("liveness", self.run_expecting(2, "check", "--dump=life", KERNEL).stderr)


if __name__ == "__main__":
    unittest.main()
