"""Directories and threads."""
import subprocess
import unittest

from command import CommandTest
from samples import TARGET, clean, faulty, unknown


class Sweeps(CommandTest):
    def test_the_output_is_the_same_for_any_number_of_threads(self):
        for number in range(12):
            functions = [[faulty, clean, unknown][i % 3](f"k{i}") for i in range(number * 9 + 1)]
            self.write(f"tree/{number % 3}/{number}.s", TARGET + "".join(functions))
        for number in [5, 11]:
            source = self.write("source.s", TARGET + "".join(
                f".type o{i},@function\n" + faulty(f"o{i}") for i in range(number)))
            subprocess.run(["llvm-mc-22", "-g", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942",
                            "-mattr=-xnack", "-filetype=obj", source, "-o",
                            self.folder / f"tree/{number}.o"], check=True)
        self.write("tree/broken.s", TARGET + "/*")
        for command in ["check", "list", "analyze", "trace"]:
            results = [self.run_expecting(2, command, self.folder / "tree", "-j", jobs)
                       for jobs in [1, 2, 7]]
            self.assertEqual(len({(result.stdout, result.stderr) for result in results}), 1)
        summary = self.json_expecting(2, "check", self.folder / "tree")["summary"]
        self.assertEqual((summary["files"], summary["errors"]), (15, 210 + 16))

    def test_a_directory_yields_each_gpu_file_once(self):
        kernel = self.write("tree/a/k.s", TARGET + faulty())
        self.write("tree/README.md", "Not code.")
        self.write("tree/.git/old.s", TARGET + faulty())
        (self.folder / "tree/link.s").symlink_to(kernel)
        (self.folder / "tree/a/loop").symlink_to(self.folder / "tree")
        summary = self.json_expecting(1, "check", self.folder / "tree", kernel)["summary"]
        self.assertEqual((summary["files"], summary["errors"]), (1, 1))

    def test_a_directory_with_no_code_is_not_clean(self):
        self.write("README.md", "Not code.")
        self.assertIn("no AMD GPU code", self.run_expecting(3, "check", self.folder).stderr)


if __name__ == "__main__":
    unittest.main()
