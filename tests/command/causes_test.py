"""Long reports: causes, the verdict, and SARIF's limits."""
import json
import re
import unittest

from command import ROOT, CommandTest
from marked import kernel
from samples import TARGET, clean, faulty

HAZARD = "{}:\n  v_exp_f32 v{n}, v0\n  v_add_f32 v9, v{n}, v0\n  s_endpgm\n"


def many(count):
    return "".join(faulty(f"k{index}", f"v{10 + index % 200}") for index in range(count))


def headings(text):
    return re.findall(r"(?m)^\S+:\d+: (?:error|warning): .*\[(.*)\]$", text)


class Causes(CommandTest):
    def setUp(self):
        super().setUp()
        wide = "".join(faulty(name, "v[2:3]") for name in "xyz")
        wide = wide.replace("dword", "dwordx2").replace("b32 v9", "b64 v[8:9]")
        self.write("a.s", TARGET + many(20) + HAZARD.format("h", n=1))
        self.write("b.s", TARGET + wide + HAZARD.format("g", n=2) + HAZARD.format("h", n=3))

    def test_registers_widths_and_files_do_not_part_a_cause(self):
        report = self.json_expecting(1, "check", self.folder)
        self.assertEqual([(cause["shape"], cause["findings"], cause["files"])
                          for cause in report["causes"]],
                         [("v_exp, then v_add", 3, 2), ("global_load, then v_mov", 23, 2)])

    def test_findings_and_causes_point_at_each_other_in_any_order(self):
        for options in [["-j1"], ["-j4"], ["--sort", "position"]]:
            report = self.json_expecting(1, "check", self.folder, *options)
            for index, cause in enumerate(report["causes"]):
                own = [finding for finding in report["findings"] if finding["cause"] == index]
                self.assertEqual(len(own), cause["findings"])
                self.assertEqual({finding["rule"] for finding in own}, {cause["rule"]})
                self.assertIn(report["findings"][cause["example"]], own)

    def test_errors_come_before_warnings(self):
        report = self.json_expecting(1, "check", self.folder, "--rule", "hazard=warning")
        self.assertEqual([cause["severity"] for cause in report["causes"]], ["error", "warning"])

    def test_a_race_is_ranked_however_many_branches_lie_within_it(self):
        branches = "".join(f"s_cmp_eq_u32 s2, {n}\ns_cbranch_scc1 .L{n}\nv_nop\n.L{n}:\n"
                           for n in range(300))
        body = ("v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x100, v1\nds_write_b32 v1, v0\n"
                f"{branches}s_barrier\nds_read_b32 v3, v2\ns_waitcnt lgkmcnt(0)\n"
                "global_store_dword v1, v3, s[0:1]")
        path = self.write("race.s", kernel("gfx942", body, group_segment_fixed_size=1024))
        race, = self.json_expecting(1, "check", path)["findings"]
        self.assertEqual(race["exposure"]["level"], "latent")

    def test_a_long_report_shows_each_cause_once(self):
        text = self.run_expecting(1, "check", self.folder).stdout
        self.assertTrue(text.startswith("26 findings have 2 causes"), text)
        self.assertRegex(text, r"2 +error +immediate +23 +2 +missing-wait")
        self.assertEqual(len(headings(text)), 2)
        self.assertIn("--all", text)
        self.assertIn("failed: 26 errors", text)

    def test_the_rest_can_be_seen(self):
        self.assertEqual(len(headings(self.run_expecting(1, "check", self.folder, "--all").stdout)),
                         26)
        text = self.run_expecting(1, "check", self.folder, "--cause", 2).stdout
        self.assertEqual(headings(text), ["missing-wait"] * 23)
        self.run_expecting(2, "check", self.folder, "--cause", 3)

    def test_a_short_report_shows_every_finding(self):
        text = self.run_expecting(1, "check", self.folder / "b.s").stdout
        self.assertEqual(len(headings(text)), 5)
        self.assertNotIn("cause", text)

    def test_a_cause_that_a_baseline_takes_whole_is_gone(self):
        baseline = self.folder / "b.json"
        self.run_expecting(0, "check", self.folder, "--rule", "hazard=off", "--write-baseline",
                           baseline)
        report = self.json_expecting(1, "check", self.folder, "--baseline", baseline)
        self.assertEqual([cause["findings"] for cause in report["causes"]], [3])


class Verdicts(CommandTest):
    def test_it_names_the_chip_and_a_target_that_was_not_used(self):
        path = ROOT / "tests/faults/other-target.s"
        verdict = self.run_expecting(0, "check", "--target", "gfx942", path).stdout.splitlines()[-1]
        self.assertRegex(verdict, "^passed: .* for gfx90a; --target was not used$")
        report = self.json_expecting(0, "check", "--target", "gfx942", path)
        self.assertEqual(report["targets"], ["gfx90a"])
        self.assertIn("--target gfx942 was not used", report["notes"][0])
        self.assertEqual(self.json_expecting(0, "check", "--target", "gfx90a", path)["notes"], [])

    def test_it_says_when_only_xnack_was_overridden(self):
        path = self.write("k.s", TARGET + clean())
        self.assertIn("not used",
                      self.run_expecting(0, "check", "--target", "gfx942:xnack+", path).stdout)

    def test_a_name_with_no_brackets_silences_nothing(self):
        result = self.run_expecting(1, "check", "--target", "gfx942",
                                    ROOT / "tests/faults/ignore-typo.s")
        self.assertIn("mistyped", result.stdout)

    def test_every_kernel_pattern_must_match_in_some_file(self):
        self.write("a.s", TARGET + clean("good"))
        self.write("b.s", TARGET + clean("fine"))
        self.run_expecting(0, "check", self.folder, "-j2", "--kernel", "good", "--kernel", "fine",
                           "--kernel", "go*")
        for command in ["check", "list", "analyze", "trace"]:
            result = self.run_expecting(2, command, self.folder, "--kernel", "good", "--kernel",
                                        "typo")
            self.assertIn("`typo`", result.stderr)
            self.assertNotIn("passed", result.stdout)


class Sarif(CommandTest):
    def sarif(self, *arguments):
        result = self.run_expecting(1, "check", *arguments, "--format", "sarif", cwd=self.folder)
        return json.loads(result.stdout)["runs"][0]

    def test_a_uri_has_the_real_bytes_of_a_name(self):
        self.write("a\tb\x1b.s", TARGET + faulty())
        location = self.sarif(".")["results"][0]["locations"][0]["physicalLocation"]
        self.assertEqual(location["artifactLocation"]["uri"], "a%09b%1B.s")

    def test_past_the_limit_errors_and_every_cause_stay(self):
        self.write("k.s", TARGET + HAZARD.format("h", n=1) + HAZARD.format("g", n=1) + many(25000))
        run = self.sarif("k.s", "--rule", "hazard=warning", "--sort", "position")
        levels = [result["level"] for result in run["results"]]
        self.assertEqual((levels.count("error"), levels.count("warning")), (24999, 1))
        notice = run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
        self.assertIn("2 of 25002 findings are left out", notice)
        self.assertEqual(len(self.sarif("k.s", "--all")["results"]), 25002)


if __name__ == "__main__":
    unittest.main()
