"""What a command's output may replace."""
import os
import unittest

from command import CommandTest
from samples import TARGET, clean, faulty

REPORTS = ["check", "analyze", "trace", "list"]


class Guards(CommandTest):
    def setUp(self):
        super().setUp()
        self.kernel = self.write("kernels/k.s", TARGET + faulty())

    def assert_spared(self, path, *arguments, **options):
        before = path.read_bytes()
        self.assertIn("overwrite", self.run_expecting(2, *arguments, **options).stderr)
        self.assertEqual(path.read_bytes(), before)

    def test_a_report_never_replaces_its_input_by_any_name(self):
        plain = self.write("plain", TARGET + clean())
        (self.folder / "soft.json").symlink_to(plain)
        os.link(plain, self.folder / "hard.json")
        for command in REPORTS:
            for name in ["plain", "soft.json", "hard.json", "kernels/../plain"]:
                self.assert_spared(plain, command, plain, "-o", self.folder / name)
        with plain.open() as stream:
            self.assert_spared(plain, "check", "-", "-o", plain, stdin=stream)

    def test_a_forgotten_name_does_not_cost_a_kernel(self):
        other = self.write("kernels/j.s", TARGET + clean())
        self.assert_spared(other, "check", "--write-baseline", other, self.kernel)
        self.assert_spared(other, "check", other.parent, "-o", other)
        self.assert_spared(other, "model", "gfx942", "-o", other)
        self.assert_spared(other, "explain", "-o", other)
        self.assert_spared(other, "fix", "--diff", self.kernel, "-o", other)

    def test_code_is_known_by_its_name_or_its_contents(self):
        for name, content in [
                ("macros.inc", "FIRST a, b\n"), ("k.HIP", "int x;"), ("object", b"\x7fELF\2\0"),
                ("a.txt", "/* A\ncomment */\nloop:\n  v_mov_b32 v0, 0\n"), ("b.txt", "N = 4\n"),
                ("c.txt", "\ufeff; note\r\n.text\r\n"), ("d.txt", "PROLOGUE\n  s_endpgm\n"),
                ("e.txt", "\nk.o:\tfile format elf64-amdgpu\n"), ("script", "#!/bin/sh\n")]:
            with self.subTest(name):
                path = self.write(name, content)
                self.assert_spared(path, "check", self.kernel, "-o", path)

    def test_a_report_replaces_any_earlier_report(self):
        kernel = self.write("kernels/v_add.s", TARGET + clean("global_sum"))
        output = self.write("kernels/out", "")
        runs = [[command] for command in REPORTS] + [
            ["check", "--show-state"], ["analyze", "--view", "listing"],
            ["trace", "--format", "dot"], ["trace", "--details"],
            *(["check", "--format", name] for name in ["json", "sarif", "html"])]
        for run in runs + runs[:1]:
            self.run_expecting(0, *run, kernel.name, "-o", output, cwd=kernel.parent)
        for _ in range(2):
            self.run_expecting(0, "fix", "--diff", self.kernel, "-o", output)
        self.run_expecting(1, "check", kernel.parent, "-o", output)

    def test_nothing_that_was_read_is_replaced(self):
        piece = self.write("kernels/piece", "; only a comment\n")
        source = self.write("kernels/m.s", TARGET + '.include "piece"\n' + faulty())
        for command in [*REPORTS, "fix"]:
            self.assert_spared(piece, command, source, "-o", piece)
        self.assert_spared(piece, "check", source, "--write-baseline", piece)
        self.assert_spared(piece, "check", source.parent, "-j4", "--format", "html", "-o", piece)

        baseline, model = self.folder / "baseline.json", self.folder / "model.json"
        for _ in range(2):
            self.run_expecting(0, "check", self.kernel, "--write-baseline", baseline)
        for option in ["--baseline", "--write-baseline"]:
            self.assert_spared(baseline, "check", self.kernel, option, baseline, "-o", baseline)
        self.run_expecting(0, "model", "gfx942", "-o", model)
        self.assert_spared(model, "analyze", self.kernel, "--model", model, "-o", model)

    def test_fix_may_replace_its_own_input_unless_it_expands_it(self):
        before = self.kernel.read_text()
        for destination in [["-i"], ["-o", self.kernel]]:
            self.run_expecting(2, "fix", "--expand", self.kernel, *destination)
        self.assertEqual(self.kernel.read_text(), before)
        self.run_expecting(0, "fix", self.kernel, "-o", self.kernel)
        self.run_expecting(0, "check", self.kernel)

    def test_fix_in_place_repairs_every_hard_link(self):
        other = self.folder / "kernels/other.s"
        os.link(self.kernel, other)
        self.run_expecting(0, "fix", "-i", self.kernel)
        self.run_expecting(0, "check", other)
        self.assertTrue(other.samefile(self.kernel))
        self.assertEqual(sorted(os.listdir(other.parent)), ["k.s", "other.s"])


if __name__ == "__main__":
    unittest.main()
