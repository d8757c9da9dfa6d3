"""Fails if a folder of src/ includes a header from one that docs/architecture.md lists below it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> int:
    layers = re.findall(r"(?m)^\| `src/(\w+)` \|", (ROOT / "docs/architecture.md").read_text())
    faults = [
        f"{file.relative_to(ROOT)} must not use src/{used}"
        for file in sorted(ROOT.glob("src/**/*.[ch]"))
        for used in re.findall(r'(?m)^#include "(\w+)/', file.read_text())
        if layers.index(used) > layers.index(file.relative_to(ROOT).parts[1])
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
