"""Finding LLVM, and ending its processes. Scripts stand in for installations that misbehave."""
import os
import select
import signal
import subprocess
import time
import unittest

from command import WAITLESS, CommandTest
from forms import FAULT, assemble, kernel, tool

MACROS = f".rept 1\n{FAULT}.endr\ns_endpgm\n"
LACKS_CHIP = "echo \"'gfx900' is not a recognized processor for this target\" >&2"


class Llvm(CommandTest):
    def script(self, name, commands):
        self.write(name, f"#!/bin/sh\n{commands}\n").chmod(0o755)

    def install(self, name):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        resources = tool("clang", "-print-resource-dir").decode().strip()
        path.symlink_to(os.path.join(resources, "../../.."))

    def environment(self, **more):
        return {**os.environ, "WAITLESS_LLVM": str(self.folder / "rocm"), **more}

    def check_both_forms(self, status):
        for path in (self.write("k.s", MACROS), self.write("k.o", assemble(kernel("k", MACROS)))):
            self.run_expecting(status, "check", "--target", "gfx900", path, env=self.environment())

    def test_the_layout_of_therock(self):
        self.install("rocm/lib/llvm")
        self.check_both_forms(1)

    def test_one_that_lacks_the_chip_gives_way_to_the_next(self):
        self.script("rocm/llvm/bin/llvm-mc", LACKS_CHIP)
        result = self.run_expecting(2, "check", "--target", "gfx900", self.write("k.s", MACROS),
                                    env=self.environment())
        self.assertIn("no LLVM that was found knows gfx900", result.stderr)
        self.install("rocm/lib/llvm")
        self.check_both_forms(1)

    def test_the_assembler_ends_when_waitless_is_killed(self):
        marker = self.folder / "started"
        self.script("rocm/bin/llvm-mc", f"echo $$ > {marker}.new; mv {marker}.new {marker}\n"
                                        "exec sleep 60")
        for number in (signal.SIGTERM, signal.SIGKILL):
            marker.unlink(missing_ok=True)
            command = [WAITLESS, "check", "--target", "gfx900", self.write("k.s", MACROS)]
            with subprocess.Popen(command, env=self.environment()) as process:
                while not marker.exists() and process.poll() is None:
                    time.sleep(0.02)
                assembler = os.pidfd_open(int(marker.read_text()))
                self.addCleanup(os.close, assembler)
                process.send_signal(number)
            self.assertEqual(select.select([assembler], [], [], 20)[0], [assembler])

    def test_a_disassembler_that_hangs_is_given_up(self):
        source = self.write("hang.c", "#include <unistd.h>\n"
                                      "__attribute__((constructor)) void f(void) { pause(); }")
        (self.folder / "rocm/lib").mkdir(parents=True)
        tool("clang", "-shared", "-fPIC", source, "-o", self.folder / "rocm/lib/libLLVM.so.22.1")
        path = self.write("k.o", assemble(kernel("k", "s_endpgm")))
        report = self.json_expecting(3, "check", path,
                                     env=self.environment(WAITLESS_ASSEMBLER_SECONDS="1"))
        self.assertIn("gave no answer", report["not_analysed"][0]["reason"])


if __name__ == "__main__":
    unittest.main()
