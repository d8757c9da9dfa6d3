"""tools/install-packages.sh, against stand-ins for the system's commands."""
import subprocess
import unittest

from command import ROOT, CommandTest


class Packages(CommandTest):
    def install(self, user, missing):
        stand_ins = {
            "id": f"echo {user}",
            "dpkg-query": f'[ "$4" = "{missing}" ] || echo installed',
            "apt-get": 'echo "apt-get $*"',
            "sudo": "exit 1",
        }
        for name, body in stand_ins.items():
            self.write(name, f"#!/bin/sh\n{body}\n").chmod(0o755)
        return subprocess.run([ROOT / "tools/install-packages.sh", "build"], text=True,
                              stdin=subprocess.DEVNULL, capture_output=True,
                              env={"PATH": f"{self.folder}:/usr/bin:/bin"})

    def test_root_installs_only_what_is_missing_and_says_so(self):
        result = self.install(0, "libdw-dev")
        self.assertEqual(result.returncode, 0)
        self.assertIn("Installing: libdw-dev\n", result.stdout)
        self.assertRegex(result.stdout, r"apt-get install .*recommends libdw-dev\n")

    def test_without_the_right_it_prints_the_packages_and_stops(self):
        result = self.install(1000, "libdw-dev")
        self.assertEqual(result.returncode, 1)
        self.assertIn("apt-get install libdw-dev", result.stderr)
        self.assertNotIn("apt-get", result.stdout)

    def test_nothing_missing_needs_no_right(self):
        result = self.install(1000, "")
        self.assertEqual((result.returncode, result.stdout), (0, ""))


if __name__ == "__main__":
    unittest.main()
