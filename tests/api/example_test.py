"""The example client, which is linked with the shared library."""
import subprocess
import unittest
from pathlib import Path

from command import WAITLESS


class Example(unittest.TestCase):
    def test_it_passes_right_waits_and_finds_loose_ones(self):
        output = subprocess.check_output([Path(WAITLESS).with_name("jit_client")], text=True)
        first, *findings, last = output.splitlines()
        self.assertEqual((first, last), ("slack 0: clean", "slack 1: not clean"))
        self.assertEqual(sorted(findings), sorted(
            f"line {7 + 2 * load} needs s_waitcnt vmcnt({3 - load})" for load in range(4)))


if __name__ == "__main__":
    unittest.main()
