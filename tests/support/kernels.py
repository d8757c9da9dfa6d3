"""The kernels of tests/kernels, compiled for one chip of each family on first use."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def compiled_kernels():
    """Paths such as BUILD/kernels/gfx1100-wave64/own-calls.s"""
    directory = Path(os.environ.get("WAITLESS_BUILD", ROOT / "build")) / "kernels"
    command = [sys.executable, ROOT / "bench/corpus.py", "--own", "--list", "--corpus", directory]
    return [Path(line) for line in subprocess.check_output(command, text=True).splitlines()]


if __name__ == "__main__":
    print(*compiled_kernels(), sep="\n")
