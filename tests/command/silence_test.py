"""Silencing findings with a comment or a baseline."""
import json
import unittest

from command import CommandTest
from samples import TARGET, faulty, unknown

VERSION_1 = """{"waitless_baseline": 1, "findings": [
  {"file": "k.s", "target": "gfx942:xnack-", "function": "kernel", "rule": "missing-wait",
   "consumer": "v_mov_b32 v9 v1", "producer": "global_load_dword v1 v0 s[0:1]", "count": 1}]}"""


class Comments(CommandTest):
    def test_only_the_named_rules_are_silenced(self):
        for comment, is_silent in [
            ("; waitless: ignore", True),
            ("// WAITLESS:ignore because the lanes differ", True),
            ("/* waitless: ignore(vgpr-dpp, missing-wait) */", True),
            ("; waitless: ignore -- this hazard is known", True),
            ("; waitless: ignore false positive", True),
            ("; waitless: ignore(wait)", True),
            ("; waitless: ignore (hazard)", False),
            ("; waitless: ignore(missing)", False),
            ("; waitless: ignore(wait) the lanes differ", True),
            ("; as waitless shows, this is safe; waitless: ignore", True),
        ]:
            with self.subTest(comment):
                path = self.write("k.s", TARGET + faulty(comment=" " + comment))
                summary = self.json_expecting(int(not is_silent), "check", path)["summary"]
                self.assertEqual(summary["silenced"], int(is_silent))

    def test_a_mistyped_comment_silences_nothing_and_says_so(self):
        for comment, advice in [
            ("ignore hazard", "ignore(hazard)"),
            ("ignore: missing_wait", "ignore(missing-wait)"),
            ("ignore {hazards}", "ignore(hazard)"),
            ("ignore no-such-rule", "ignore(RULE)"),
            ("ignore(missing-wiat)", "did you mean `missing-wait`"),
            ("ignore(missing-wait", "ignore(RULE)"),
            ("ignore dpp", "ignore(RULE)"),
            ("ignore only hazards", "ignore(hazard)"),
            ("ignore missing wait", "ignore(wait)"),
            ("ignore sgpr-vmem for now", "ignore(RULE)"),
            ("ignore()", "ignore(RULE)"),
            ("ignored", "ignore(RULE)"),
            ("disable", "ignore(RULE)"),
        ]:
            with self.subTest(comment):
                path = self.write("k.s", TARGET + faulty(comment=" ; waitless: " + comment))
                note = self.json_expecting(1, "check", path)["findings"][0]["note"]
                self.assertIn("mistyped", note)
                self.assertIn(advice, note)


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

    def check_folder(self, status, *options):
        return self.json_expecting(status, "check", self.folder / "src", "--baseline",
                                   self.baseline, *options)

    def entries(self):
        return [(entry["file"], entry["function"])
                for entry in json.loads(self.baseline.read_text())["findings"]]

    def test_it_follows_a_renamed_file_but_not_a_copy(self):
        self.accept(faulty())
        self.write("src/copy.s", self.source.read_text())
        self.assertEqual(self.check_folder(1)["summary"]["errors"], 1)
        self.source.unlink()
        report = self.check_folder(0, "--prune-baseline")
        self.assertEqual((report["summary"]["silenced"], report["stale"]), (1, []))
        self.assertEqual(self.entries(), [("src/copy.s", "kernel")])

    def test_one_gone_file_excuses_only_one_new_file(self):
        self.accept(faulty())
        self.write("src/a.s", self.source.read_text())
        self.source.rename(self.folder / "src/b.s")
        self.assertEqual(self.check_folder(1)["summary"]["errors"], 1)

    def test_pruning_drops_stale_entries_and_accepts_nothing(self):
        self.accept(faulty() + faulty("mended"))
        self.write("src/k.s", TARGET + faulty() + faulty("new"))
        self.assertEqual([entry["function"] for entry in self.check_folder(1)["stale"]], ["mended"])
        text = self.run_expecting(1, "check", self.source, "--baseline", self.baseline).stdout
        self.assertIn("no longer matches", text)
        self.assertEqual(len(self.entries()), 2)
        self.check_folder(1, "--prune-baseline")
        self.assertEqual(self.entries(), [("src/k.s", "kernel")])

    def test_what_was_not_checked_is_not_stale(self):
        self.accept(faulty() + faulty("other"))
        self.assertEqual(self.check_folder(0, "--kernel", "other", "--prune-baseline")["stale"], [])
        clean = self.write("clean.s", TARGET + "k: s_endpgm\n")
        self.run_expecting(0, "check", clean, "--baseline", self.baseline, "--prune-baseline")
        self.write("src/k.s", TARGET + faulty() + unknown("other"))
        self.assertEqual(self.check_folder(3, "--prune-baseline")["stale"], [])
        self.assertEqual(len(self.entries()), 2)

    def test_it_survives_a_target_that_gains_xnack_but_not_another_chip(self):
        path, baseline = self.write("k.s", faulty()), self.folder / "b.json"
        self.run_expecting(0, "check", path, "--target", "gfx942", "--write-baseline", baseline)
        for target, status in [("gfx942:xnack-", 0), ("gfx950", 1)]:
            report = self.json_expecting(status, "check", path, "--target", target, "--baseline",
                                         baseline)
            self.assertEqual(report["stale"], [])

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
