"""Correct compiled kernels get no finding, and an error without a barrier or a wait before one."""
import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

from command import CommandTest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WAITLESS_BUILD", ROOT / "build"))


def race_kernels():
    command = [sys.executable, ROOT / "bench/corpus.py", "--races", "gfx942", "gfx1200",
               "--corpus", BUILD / "race-kernels", "--list"]
    return subprocess.check_output(command, text=True).splitlines()


class Mutants(CommandTest):
    def test_the_kernels_are_clean(self):
        report = self.parse(self.run_expecting(0, "check", "--format", "json", *race_kernels()))
        self.assertEqual(report["findings"], [])

    def test_each_mutant_that_races_gets_an_error(self):
        result = subprocess.run([BUILD / "bench_races", "mutate", "3", *race_kernels()],
                                capture_output=True, text=True, check=True)
        counts = json.loads(result.stdout)
        self.assertGreater(counts["racy"], 50)
        self.assertEqual(counts["caught"], counts["racy"], result.stderr)


if __name__ == "__main__":
    unittest.main()
