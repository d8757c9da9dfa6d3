"""Lets pip build waitless: CMake makes the library and the command, and the wheel carries both."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

BUILD = Path("build-pip")  # not build/, which is make's


class BuildWithCMake(build_py):
    def run(self) -> None:
        super().run()
        subprocess.run(["cmake", "-S", ".", "-B", BUILD / "cmake"], check=True)
        subprocess.run(["cmake", "--build", BUILD / "cmake", "--parallel", str(os.cpu_count() or 1),
                        "--target", "waitless", "python_package"], check=True)
        shutil.copy(BUILD / "cmake/python/waitless/libwaitless.so", f"{self.build_lib}/waitless")


setup(
    version=re.findall(r"project\(waitless VERSION (\S+)", Path("CMakeLists.txt").read_text())[0],
    package_dir={"": "python"},
    packages=["waitless"],
    package_data={"waitless": ["py.typed"]},
    data_files=[("bin", [str(BUILD / "cmake/waitless")])],
    cmdclass={"build_py": BuildWithCMake},
    # The wheel is for one platform, but ctypes makes it good for any version of Python.
    options={"build": {"build_base": str(BUILD)},
             "bdist_wheel": {"plat_name": sysconfig.get_platform()}},
)
