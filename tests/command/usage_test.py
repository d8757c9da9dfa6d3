"""Help, mistyped arguments, `explain`, and output that cannot be written."""
import os
import re
import resource
import subprocess
import unittest

from command import ROOT, WAITLESS, CommandTest
from samples import TARGET, clean, faulty


class Usage(CommandTest):
    def test_every_command_has_help_with_examples(self):
        names = re.findall(r"(?m)^  ([a-z]+)  ", self.run_expecting(0, "--help").stdout)
        self.assertLessEqual({"check", "fix", "analyze", "trace", "list", "explain"}, set(names))
        for name in names:
            examples = self.run_expecting(0, name, "--help").stdout.split("examples:")[1]
            self.assertIn(f"waitless {name}", examples)

    def test_the_shared_options_suit_every_command_that_reads_code(self):
        kernel = self.write("k.s", clean())
        options = "--target gfx942 -j 2 --strict --all-paths --tracking brackets".split()
        for name in "check", "fix", "analyze", "trace":
            self.assertTrue(self.run_expecting(0, name, *options, kernel).stdout)

    def test_a_slip_gets_a_suggestion(self):
        for arguments, advice in [
            ("chekc k.s", "did you mean `check`"),
            ("check --target gfx924 k.s", "did you mean `gfx942`"),
            ("check --strikt k.s", "did you mean `--strict`"),
            ("check --stri k.s", "did you mean `--strict`"),
            ("check --formt=json k.s", "did you mean `--format`"),
            ("check --format jsno k.s", "did you mean `json`"),
            ("check --target gfx492 k.s", "gfx942"),
            ("check k.s --target", "--target needs a value"),
            ("check --strict=1 k.s", "takes no value"),
            ("check -j 0 k.s", "from 1 to"),
            ("check --defsym TILE k.s", "NAME=NUMBER"),
            ("check", "too few arguments"),
            ("explain missing-wiat", "did you mean `missing-wait`"),
        ]:
            with self.subTest(arguments):
                self.assertIn(advice, self.run_expecting(2, *arguments.split()).stderr)

    def test_words_are_explained(self):
        self.assertIn("`latent`", self.run_expecting(0, "explain", "Exposure").stdout)
        explanation = self.run_expecting(0, "explain", "vgpr-dpp").stdout
        self.assertIn("wait state: One issue slot", explanation)
        self.assertNotIn("xnack", explanation)

    def test_every_rule_is_explained(self):
        for line in self.run_expecting(0, "explain").stdout.splitlines():
            explanation = self.run_expecting(0, "explain", line.split()[0]).stdout
            self.assertRegex(explanation, r"Source:\s\w")

    def test_the_rule_reference_is_current(self):
        self.assertEqual(self.run_expecting(0, "explain", "--markdown").stdout,
                         (ROOT / "docs/rules.md").read_text(), "run `make docs`")

    def test_completion_offers_commands_options_and_values(self):
        script = self.write("completion", self.run_expecting(0, "--bash-completion").stdout)
        for typed, offered in [("ch", "check"), ("check --stri", "--strict"),
                               ("check --format sa", "sarif")]:
            program = (f'source "$0"; COMP_WORDS=(waitless {typed}); '
                       f'COMP_CWORD={len(typed.split())}; _waitless; echo "${{COMPREPLY[*]}}"')
            self.assertEqual(subprocess.check_output(["bash", "-c", program, script], text=True),
                             offered + "\n")


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))


class Output(CommandTest):
    def test_a_full_disk_is_not_success(self):
        path = self.write("k.s", TARGET + clean())
        for command in ["check", "fix", "analyze", "trace", "list"]:
            with self.subTest(command), open("/dev/full", "w") as full:
                self.assertIn("No space", self.run_expecting(2, command, path, stdout=full).stderr)

    def test_a_closed_pipe_is_not_success(self):
        path = self.write("k.s", TARGET + clean())
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in ["check", "fix"]:
            self.assertIn("Broken pipe", self.run_expecting(2, command, path, stdout=writer).stderr)

    def test_a_failed_write_leaves_the_old_file_and_no_other(self):
        path = self.write("k.s", TARGET + faulty())
        old = self.write("report.txt", "old")
        self.run_expecting(2, "check", path, "-o", old, preexec_fn=limit_file_size)
        self.run_expecting(2, "fix", path, "--in-place", preexec_fn=limit_file_size)
        self.assertEqual({file.name: file.read_text() for file in self.folder.iterdir()},
                         {"k.s": TARGET + faulty(), "report.txt": "old"})

    def test_a_kill_leaves_the_old_text_or_the_new(self):
        old = TARGET + "".join(faulty(f"k{i}") for i in range(5000))
        path = self.write("k.s", old)
        new = self.run_expecting(0, "fix", path).stdout
        with subprocess.Popen([WAITLESS, "fix", path, "--in-place"],
                              stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and len(os.listdir(self.folder)) == 1:
                pass  # until the new text is being written
            run.kill()
        self.assertIn(path.read_text(), [old, new])
        self.assertEqual(self.json_expecting(int(path.read_text() == old), "check",
                                             self.folder)["summary"]["files"], 1)

    def test_output_keeps_a_files_mode_and_links(self):
        real = self.write("real.txt", "old")
        real.chmod(0o640)
        link = self.folder / "link.txt"
        link.symlink_to(real)
        self.run_expecting(0, "check", self.write("k.s", TARGET + clean()), "-o", link)
        self.assertTrue(link.is_symlink())
        self.assertEqual((real.stat().st_mode & 0o777, real.read_text()[:6]), (0o640, "passed"))


if __name__ == "__main__":
    unittest.main()
