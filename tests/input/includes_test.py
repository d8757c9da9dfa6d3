"""Which file an include finds, and which files it may read."""
import ctypes
import os
import shutil
import unittest
from pathlib import Path

from command import ROOT, CommandTest
from forms import FAULT

FAULTS = ROOT / "tests/faults"
TARGET = ["--target", "gfx900:xnack-"]
HAS_LANDLOCK = ctypes.CDLL(None).syscall(444, 0, 0, 1) > 0  # asks for its version


class Includes(CommandTest):
    def setUp(self):
        super().setUp()
        self.secret = self.write("elsewhere/secret.txt", "MARKER-1234\n")
        self.work = self.write("work/src/.keep", "").parents[1]

    def check(self, status, text, *options):
        self.write("work/src/k.s", text)
        return self.run_expecting(status, "check", *TARGET, *options, "--format", "json", "src/k.s",
                                  cwd=self.work)

    def test_the_assemblers_order_comes_first(self):
        folder = FAULTS / "include-order"
        self.run_expecting(1, "check", "-I", "tuned", "src/k.s", cwd=folder)
        self.run_expecting(0, "check", "src/k.s", cwd=folder)

    def test_the_working_folder_comes_before_an_include_folder(self):
        self.write("work/body.inc", FAULT)
        self.write("work/other/body.inc", "s_endpgm\n")
        self.check(1, '.include "body.inc"\n', "-I", "other")

    def test_nothing_outside_is_read(self):
        (self.work / "src/link").symlink_to(self.secret)
        self.write("work/src/inner.inc", f'.include "{self.secret}"\n')
        for directive in (".include", ".incbin", ".INCLUDE"):
            for text in (f'{directive} "{self.secret}"', f'{directive} "../elsewhere/secret.txt"',
                         f'{directive} "link"', '.include "inner.inc"',
                         f'.macro m p\n{directive} "\\p"\n.endm\nm "{self.secret}"',
                         f'.irp d, {directive[1:]}\n.\\d "{self.secret}"\n.endr'):
                with self.subTest(text):
                    result = self.check(2, f"s_nop 0\n{text}\n")
                    self.assertRegex(result.stdout, "is not under|argument cannot be")
                    self.assertNotIn("MARKER", result.stdout + result.stderr)

    @unittest.skipUnless(HAS_LANDLOCK, "this kernel cannot confine the assembler")
    def test_nor_with_the_guards_taken_away(self):
        for start, name in [(".purgem .incbin\n", "incbin"), ("", "iNcBiN")]:
            result = self.check(2, f'{start}.irp d, {name}\n.\\d "{self.secret}"\n.endr\n')
            self.assertIn("Could not find", result.stdout)

    def test_an_assembler_that_needs_other_files_still_starts(self):
        self.write("llvm/bin/llvm-mc", f'#!/bin/sh\ncat {self.secret} >/dev/null &&\n'
                   f'exec {shutil.which("llvm-mc-22")} "$@"\n').chmod(0o755)
        (self.folder / "llvm/lib").symlink_to(Path(shutil.which("llvm-mc-22")).resolve().parents[1]
                                              / "lib")
        self.run_expecting(1, "check", *TARGET, self.write("k.s", ".rept 0\n.endr\n" + FAULT),
                           env={**os.environ, "WAITLESS_LLVM": str(self.folder / "llvm")})

    def test_an_include_folder_allows_it(self):
        self.write("elsewhere/body.inc", FAULT)
        text = '.include "../elsewhere/body.inc"\n'
        self.check(2, text)
        self.check(1, text, "-I", "../elsewhere")

    def test_a_file_that_is_no_assembly_is_not_quoted(self):
        result = self.run_expecting(2, "check", "--format", "sarif", FAULTS / "leak/include.s")
        self.assertNotIn("MARKER", result.stdout + result.stderr)

    def test_an_include_that_is_not_reached_does_no_harm(self):
        self.check(0, f'.if 0\n.include "{self.secret}"\n.include "absent"\n.endif\ns_endpgm\n')

    def test_incbin_gives_words(self):
        self.write("work/src/use.bin", bytes.fromhex("ffffffff0203067e"))
        self.check(1, FAULT.splitlines()[0] + '\n.incbin "use.bin", 4, 4\n')

    def test_fix_reads_its_output_with_the_same_includes(self):
        self.write("work/src/n.inc", "n = 2\n")
        path = self.write("work/src/k.s", '.include "n.inc"\n' + FAULT)
        self.assertIn("s_waitcnt", self.run_expecting(0, "fix", *TARGET, path).stdout)


if __name__ == "__main__":
    unittest.main()
