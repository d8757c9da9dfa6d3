"""Small faults and their repaired twins. The marks in them are model-labelled.

In NAME.bad.s the line with `expect: KIND` gets a finding of that kind, and no other line gets one.
NAME.good.s gets none. A `flags:` comment gives options.
"""
import re
import unittest
from pathlib import Path

from command import CommandTest, waitless

CASES = sorted(Path(__file__).parent.glob("*.s"))
WORKGROUP_CASES = sorted(Path(__file__).parent.glob("workgroup/*.s"))


def flags_of(case):
    found = re.search(r"// flags: (.*)", case.read_text())
    return found.group(1).split() if found else []


def marks_of(case):
    return {(number, kind) for number, line in enumerate(case.read_text().splitlines(), 1)
            for kind in re.findall(r"// expect: (\w+)", line)}


class Cases(CommandTest):
    def findings(self, path, *flags):
        result = waitless("check", path, "--format", "json", *flags)
        report = self.parse(result)
        self.assertEqual(report["not_analysed"], [])
        self.assertEqual(result.returncode, int(report["summary"]["errors"] > 0))
        return {(finding["line"], finding["kind"]) for finding in report["findings"]}

    def test_findings_are_the_marked_ones(self):
        self.assertGreater(len(CASES), 60)
        for case in CASES + WORKGROUP_CASES:
            with self.subTest(case.name):
                self.assertEqual(bool(marks_of(case)), case.name.endswith(".bad.s"))
                self.assertEqual(self.findings(case, *flags_of(case)), marks_of(case))

    def test_how_a_file_is_saved_changes_nothing(self):
        def upper_case_instructions(text):
            return re.sub(r"(?m)^  (?!s_c?branch).*", lambda line: line.group().upper(), text)

        for case in CASES[::3]:
            text = upper_case_instructions(case.read_text()).replace("  ", "\t")
            text = "\ufeff" + text.replace("\n", " ; naïve 矩阵\r\n").rstrip()
            with self.subTest(case.name):
                saved = self.write(case.name, text)
                self.assertEqual(self.findings(saved, *flags_of(case)), marks_of(case))

    def test_strict_flags_what_rests_on_one_source(self):
        for name in ["fp-counter-saturation.good.s", "fp-dpp-plain-operand.good.s"]:
            with self.subTest(name):
                self.assertEqual(len(self.findings(CASES[0].parent / name, "--strict")), 1)


if __name__ == "__main__":
    unittest.main()
