"""Silencing findings with a comment or a baseline."""
import unittest

from command import CommandTest
from samples import TARGET, faulty

VERSION_1 = """{"waitless_baseline": 1, "findings": [
  {"file": "k.s", "target": "gfx942:xnack-", "function": "kernel", "rule": "missing-wait",
   "consumer": "v_mov_b32 v9 v1", "producer": "global_load_dword v1 v0 s[0:1]", "count": 1}]}"""


class Comments(CommandTest):
    def test_only_the_named_rules_are_silenced(self):
        for comment, is_silent in [
            ("; waitless: ignore", True),
            ("// WAITLESS:ignore because the lanes differ", True),
            ("/* waitless: ignore(vgpr-dpp, missing-wait) */", True),
            ("; waitless: ignore(wait)", True),
            ("; waitless: ignore (hazard)", False),
            ("; waitless: ignore(missing)", False),
            ("; waitless: ignored", False),
        ]:
            with self.subTest(comment):
                path = self.write("k.s", TARGET + faulty(comment=" " + comment))
                summary = self.json_expecting(int(not is_silent), "check", path)["summary"]
                self.assertEqual(summary["silenced"], int(is_silent))


class Baselines(CommandTest):
    def accept(self, text):
        self.source = self.write("src/k.s", TARGET + text)
        self.baseline = self.folder / "baseline.json"
        self.run_expecting(0, "check", self.source, "--write-baseline", self.baseline)

    def check(self, status, text):
        self.write("src/k.s", TARGET + text)
        return self.json_expecting(status, "check", "k.s", "--baseline", "../baseline.json",
                                   cwd=self.source.parent)

    def test_it_survives_moved_lines_spacing_and_another_directory(self):
        self.accept(faulty())
        report = self.check(0, "\n\n// new\n" + faulty().replace(", ", ",\t"))
        self.assertEqual(report["summary"]["silenced"], 1)

    def test_a_new_finding_is_reported(self):
        self.accept(faulty())
        found = self.check(1, faulty() + faulty("other"))["findings"]
        self.assertEqual([finding["function"] for finding in found], ["other"])
        self.assertEqual(self.check(1, faulty(register="v2"))["summary"]["errors"], 1)

    def test_one_more_of_the_same_is_reported(self):
        self.accept(faulty())
        twice = faulty().replace("  s_endpgm\n", faulty().replace("kernel:\n", ""))
        summary = self.check(1, twice)["summary"]
        self.assertEqual((summary["errors"], summary["silenced"]), (1, 1))

    def test_version_1_opens_however_it_was_saved(self):
        path = self.write("k.s", TARGET + faulty())
        for text in [VERSION_1, "\ufeff" + VERSION_1.replace("\n", "\r\n")]:
            self.run_expecting(0, "check", path, "--baseline", self.write("old.json", text))

    def test_a_bad_baseline_names_its_fault(self):
        path = self.write("k.s", TARGET + faulty())
        for text, cause in [
            (VERSION_1[:-3], "b.json:3: not valid JSON"),
            (VERSION_1.replace('baseline": 1', 'baseline": 2'), "version 2"),
            (VERSION_1.replace('"rule"', '"role"'), "finding 1: "),
            ("[]", "not a baseline"),
        ]:
            with self.subTest(cause):
                baseline = self.write("b.json", text)
                result = self.run_expecting(2, "check", path, "--baseline", baseline)
                self.assertIn(cause, result.stderr)

    def test_unreadable_input_leaves_the_old_baseline(self):
        baseline = self.write("b.json", VERSION_1)
        self.run_expecting(2, "check", self.folder / "absent.s", "--write-baseline", baseline)
        self.assertEqual(baseline.read_text(), VERSION_1)


if __name__ == "__main__":
    unittest.main()
