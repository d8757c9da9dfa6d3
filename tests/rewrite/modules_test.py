"""Assembles random modules before and after `fix`, and runs both from every entry.

WAITLESS_MODULES=N makes a longer run.
"""
import os
import subprocess
import unittest
from collections import Counter

from command import CommandTest, waitless
from machine_code import load, run
from random_module import Module

RUNS = 12
FIRST_SEED = int(os.environ.get("WAITLESS_FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("WAITLESS_MODULES", 24)))


class RandomModules(CommandTest):
    def runs_of(self, text, entries):
        code, symbols = load(subprocess.run(
            ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-mattr=-xnack",
             "-filetype=obj"], input=text.encode(), stdout=subprocess.PIPE, check=True).stdout)
        return [run(code, symbols[entry], seed) for entry in entries for seed in range(RUNS)]

    def judge(self, old_runs, new_runs, status, keeps_fences):
        for old, new in zip(old_runs, new_runs):
            self.assertEqual(old.trace, new.trace, "an address leads somewhere else")
            self.assertLessEqual(new.faults, old.faults if status else set())
            for before, after in zip(old.at_stores, new.at_stores if keeps_fences else []):
                self.assertTrue(all(map(int.__le__, after, before)), "a store may come sooner")

    def test_every_address_holds_and_no_entry_meets_a_fault(self):
        seen = Counter()
        for seed in SEEDS:
            module = Module(seed)
            text = module.text()
            runs = self.runs_of(text, module.entries)
            last = [["--tighten", "--assume-no-fences"], ["--tighten", "--expand"]][seed % 2]
            for options in ([], ["--tighten"], last):
                with self.subTest(seed=seed, options=options):
                    result = waitless("fix", "--rule", "lint=off", *options,
                                      self.write("module.s", text))
                    self.assertIn(result.returncode, (0, 1, 3), result.stderr)
                    new_runs = runs if result.stdout == text else self.runs_of(result.stdout,
                                                                               module.entries)
                    self.judge(runs, new_runs, result.returncode,
                               "--assume-no-fences" not in options)
                    seen[" ".join(options), "changed"] += result.stdout != text
                    seen[" ".join(options), "passed"] += result.returncode == 0
                    text, runs = result.stdout, new_runs
        self.assertGreater(seen["", "changed"], len(SEEDS) / 2)
        self.assertGreater(seen["", "passed"], len(SEEDS) / 4)
        self.assertGreater(seen["--tighten", "changed"], len(SEEDS) / 8)


if __name__ == "__main__":
    unittest.main()
