"""Installs waitless in each way that users can, and uses it away from the checkout.

usage: check_installation.py BUILD, after `make package`. It builds the project four times more,
which is why it is not part of `make test`.
"""
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop()).resolve()
CLIENT_PROJECT = """
cmake_minimum_required(VERSION 3.20)
project(client C)
find_package(waitless 0.1 REQUIRED)
foreach(library waitless static)
    add_executable(${library}_client jit_client.c)
    target_link_libraries(${library}_client waitless::${library})
endforeach()
"""


class Installation(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for example in (ROOT / "examples").glob("*.[sc]"):
            shutil.copy(example, self.folder)

    def run_here(self, *command, status=0, **environment):
        result = subprocess.run(list(map(str, command)), cwd=self.folder, text=True,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                env={**os.environ, "MAKEFLAGS": "", **environment})
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout

    def check_command(self, prefix):
        command = prefix / "bin/waitless"
        self.assertIn("lgkmcnt(2)", self.run_here(command, "check", "tile_sum.s", status=1))
        self.run_here(command, "fix", "tile_sum.s", "-o", "fixed.s")
        self.run_here(command, "check", "fixed.s")
        self.assertIn("<script", self.run_here(command, "analyze", "fixed.s", "--format", "html"))
        self.assertIn(".SS waitless fix", (prefix / "share/man/man1/waitless.1").read_text())
        self.run_here("bash", "-n", prefix / "share/bash-completion/completions/waitless")

    def check_library(self, prefix):
        [archive] = prefix.rglob("libwaitless.a")
        libraries = archive.parent
        for options in [["-g", archive], ["-D", libraries / "libwaitless.so"]]:
            names = self.run_here("nm", "--defined-only", "--just-symbols", *options).split()
            self.assertIn("waitless_check", names)
            self.assertEqual([name for name in names if not name.startswith("waitless_")], [])

        flags = self.run_here("pkg-config", "--cflags", "--libs", "waitless",
                              PKG_CONFIG_PATH=str(libraries / "pkgconfig")).split()
        self.run_here("cc", "jit_client.c", *flags, "-o", "plain_client")
        self.run_here("c++", "-fsyntax-only", "-x", "c++", prefix / "include/waitless/waitless.h")
        (self.folder / "CMakeLists.txt").write_text(CLIENT_PROJECT)
        self.run_here("cmake", "-S", ".", "-B", ".", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_here("cmake", "--build", ".")
        for client in ["./plain_client", "./waitless_client", "./static_client"]:
            self.assertIn("slack 0: clean", self.run_here(client, LD_LIBRARY_PATH=str(libraries)))

    def build_and_install(self, source):
        self.run_here("make", "-C", source, "demo")
        self.run_here("cmake", "--install", source / "build", "--prefix", self.folder / "prefix")
        shutil.rmtree(source)
        return self.folder / "prefix"

    def test_the_debian_package(self):
        [package] = BUILD.glob("waitless_*.deb")
        self.assertIn("libjansson", self.run_here("dpkg-deb", "--field", package, "Depends"))
        self.run_here("dpkg-deb", "--extract", package, "root")
        self.check_command(self.folder / "root/usr")
        self.check_library(self.folder / "root/usr")

    def test_the_source_archive(self):
        [archive] = BUILD.glob("waitless-*.tar.gz")
        self.assertNotRegex(self.run_here("tar", "-xvf", archive), r"/(build|\.git)/")
        self.check_command(self.build_and_install(self.folder / archive.name[:-len(".tar.gz")]))

    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_a_clone(self):
        self.run_here("git", "clone", ROOT.as_uri(), "clone")
        prefix = self.build_and_install(self.folder / "clone")
        self.check_command(prefix)
        self.check_library(prefix)

    def new_environment(self):
        """With Debian's own build backend, and no network."""
        self.run_here("/usr/bin/python3", "-m", "venv", "environment")
        return self.folder / "environment/bin/pip", "--no-index", "-f", "/usr/share/python-wheels"

    def check_python(self, source):
        pip, *offline = self.new_environment()
        self.run_here(pip, "install", *offline, source)
        self.assertIn("lgkmcnt(2)", self.run_here(pip.with_name("waitless"), "check", "tile_sum.s",
                                                  status=1))
        shutil.copy(ROOT / "examples/generate.py", self.folder)
        python = pip.with_name("python")
        self.assertIn("s_waitcnt", self.run_here(python, "-I", "generate.py"))
        installed = self.run_here(python, "-I", "-c", "import waitless; print(waitless.__file__)")
        self.assertTrue(Path(installed.strip()).with_name("py.typed").exists())
        self.assertTrue(installed.startswith(str(self.folder)), installed)

    def test_pip_from_the_checkout(self):
        self.check_python(ROOT)

    def test_pip_from_a_wheel(self):
        pip, *offline = self.new_environment()
        self.run_here(pip, "wheel", *offline, ROOT)
        [wheel] = self.folder.glob("waitless-*-py3-none-linux_*.whl")
        self.check_python(wheel)

    @unittest.skipUnless((ROOT / ".git").exists(), "this is not a git checkout")
    def test_pip_from_a_git_url(self):
        self.check_python(f"git+{ROOT.as_uri()}")


if __name__ == "__main__":
    unittest.main()
