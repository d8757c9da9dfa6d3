#!/usr/bin/env python3
"""Draws errors at random from `waitless check --format json` reports, to be read against the code.

Each draw takes a kernel family, then one of its files with an error, then one of that file's
errors, so that no large family or file fills the sample. A family is a folder's name, whatever the
chip; the kernels of a flat folder are told apart by the start of their names.
"""

import argparse
import json
import random
import re
from pathlib import Path
from typing import Any

FLAT_FOLDERS = ("CustomKernels", "kernels")
CHIP = re.compile(r"_?(gfx\w+|MI\d+)$")


def family_of(file: Path) -> str:
    if file.parent.name in FLAT_FOLDERS:
        return "_".join(file.stem.split("_")[:4 if file.stem.startswith("Custom") else 2])
    names = (CHIP.sub("", folder.name) for folder in file.parents)
    return next(name for name in names if name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rule", action="append", help="draw only from this rule; may be repeated")
    options = parser.parse_args()

    families: dict[str, dict[str, list[Any]]] = {}
    for report in options.reports:
        for finding in json.loads(report.read_text())["findings"]:
            is_wanted = not options.rule or finding["rule"] in options.rule
            if finding["severity"] == "error" and is_wanted:
                files = families.setdefault(family_of(Path(finding["file"])), {})
                files.setdefault(finding["file"], []).append(finding)

    generator = random.Random(options.seed)
    drawn: list[Any] = []
    while families and len(drawn) < options.count:
        family = generator.choice(sorted(families))
        file = generator.choice(sorted(families[family]))
        errors = families[family][file]
        drawn.append({"family": family, **errors.pop(generator.randrange(len(errors)))})
        if not errors:
            del families[family][file]
        if not families[family]:
            del families[family]
    print(json.dumps(drawn, indent=1))


if __name__ == "__main__":
    main()
