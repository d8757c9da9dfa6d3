"""Runs the commands that the manual shows after a `$`, and compares their output."""
import os
import re
import subprocess
import unittest
from pathlib import Path

from command import ROOT, WAITLESS, CommandTest


def words(line):
    return " ".join(line.split())


class ManualTest(CommandTest):
    def follow(self, page, fewest_commands):
        """Each line shown must be printed, in that order; others may come between."""
        (self.folder / "examples").symlink_to(ROOT / "examples")
        environment = {**os.environ, "PATH": f"{Path(WAITLESS).parent}:{os.environ['PATH']}"}
        steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ |```).*\n)*)", (ROOT / page).read_text())
        self.assertGreaterEqual(len(steps), fewest_commands)
        for command, shown in steps:
            run = subprocess.run(command, shell=True, cwd=self.folder, env=environment, text=True,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            self.assertIn(run.returncode, (0, 1), run.stdout)
            printed = map(words, run.stdout.splitlines())
            for line in shown.splitlines():
                self.assertTrue(line == "..." or words(line) in printed,
                                f"`{command}` does not print\n{line}\nbut\n{run.stdout}")

    def test_readme(self):
        self.follow("README.md", 1)

    def test_walkthrough(self):
        self.follow("docs/walkthrough.md", 9)

    def test_architecture(self):
        self.follow("docs/architecture.md", 5)


if __name__ == "__main__":
    unittest.main()
