"""--rule, --exclude and .waitless.yaml."""
import re
import unittest

from command import ROOT, CommandTest
from samples import TARGET, clean, faulty

SYMBOLIC = """.include "sizes.inc"
kernel:
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(SLACK + EXTRA)
  v_mov_b32 v9, v1
  s_endpgm
"""
WITH_DESCRIPTOR = """.amdhsa_kernel {0}
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 16
.end_amdhsa_kernel
"""


class Rules(CommandTest):
    def counts(self, status, *rules):
        path = self.write("k.s", TARGET + faulty())
        options = [f"--rule={rule}" for rule in rules]
        summary = self.json_expecting(status, "check", path, *options)["summary"]
        return summary["errors"], summary["warnings"], summary["silenced"]

    def test_a_rule_or_a_kind_takes_a_level(self):
        self.assertEqual(self.counts(0, "missing-wait=off"), (0, 0, 1))
        self.assertEqual(self.counts(0, "wait=warning"), (0, 1, 0))
        self.assertEqual(self.counts(1, "hazard=off"), (1, 0, 0))
        self.assertEqual(self.counts(0, "wait=error", "wait=off"), (0, 0, 1))

    def test_a_rule_wins_over_its_kind_in_either_order(self):
        self.assertEqual(self.counts(1, "wait=off", "missing-wait=error"), (1, 0, 0))
        self.assertEqual(self.counts(1, "missing-wait=error", "wait=off"), (1, 0, 0))

    def test_a_mistyped_rule_is_refused(self):
        for rule, advice in [("missing-wiat=off", "`missing-wait`"), ("wait=of", "off, warning"),
                             ("wait", "NAME=off")]:
            self.assertIn(advice, self.run_expecting(2, "check", "-", "--rule", rule).stderr)

    def test_analyze_counts_errors_as_check_does(self):
        path = self.write("k.s", TARGET + faulty())
        self.run_expecting(1, "analyze", path)
        self.run_expecting(0, "analyze", path, "--rule", "wait=warning")

    def test_a_rule_that_is_off_loses_no_wait_to_tightening(self):
        path = self.write("k.s", TARGET + clean())
        result = self.run_expecting(0, "fix", "--tighten", "--assume-no-fences", "--rule",
                                    "wait=off", path)
        self.assertIn("s_waitcnt vmcnt(0)", result.stdout)


class Exclusions(CommandTest):
    FILES = {"a.s", "old/b.s", "src/old/c.s", "src/d.asm", "src/bold/e.s"}

    def left_out(self, *options):
        for name in self.FILES:
            self.write(name, TARGET + faulty())
        report = self.json_expecting(1, "check", ".", *options, cwd=self.folder)
        return self.FILES - {finding["file"].removeprefix("./") for finding in report["findings"]}

    def test_on_the_command_line(self):
        for pattern, expected in [("old", {"old/b.s", "src/old/c.s"}), ("*.asm", {"src/d.asm"}),
                                  ("./src/old/", {"src/old/c.s"}), ("b.s", {"old/b.s"}),
                                  ("*/bold/*", {"src/bold/e.s"})]:
            self.assertEqual(self.left_out("--exclude", pattern), expected, pattern)

    def test_in_the_settings_a_slash_starts_at_their_folder(self):
        for pattern, expected in [("old/", {"old/b.s", "src/old/c.s"}), ("old/*", {"old/b.s"}),
                                  ("/old", {"old/b.s"}), ("**/old/*", {"old/b.s", "src/old/c.s"}),
                                  ("src/**/d.*", {"src/d.asm"}), ("src/**/c.s", {"src/old/c.s"})]:
            self.write(".waitless.yaml", f"exclude: '{pattern}'")
            self.assertEqual(self.left_out(), expected, pattern)

    def test_to_exclude_everything_is_not_to_pass(self):
        path = self.write("k.s", TARGET + clean())
        self.assertIn("excluded", self.run_expecting(3, "check", path, "--exclude", "*.s").stderr)


class SettingsFiles(CommandTest):
    def test_the_nearest_holds_and_the_command_line_wins(self):
        self.write(".waitless.yaml", "target: gfx90a\nrules: {missing-wait: off}\n")
        self.write("new/.waitless.yaml", "target: gfx942\n")
        old, new = self.write("old/deep/k.s", faulty()), self.write("new/k.s", faulty())
        report = self.json_expecting(1, "check", old, new)
        self.assertEqual(report["targets"], ["gfx90a", "gfx942"])
        self.assertEqual([finding["file"] for finding in report["findings"]], [str(new)])
        self.assertEqual(len([note for note in report["notes"] if ".waitless.yaml" in note]), 2)
        report = self.json_expecting(1, "check", "k.s", "--target", "gfx950", "--rule",
                                     "wait=error", cwd=old.parent)
        self.assertEqual(report["targets"], ["gfx950"])
        self.assertIn("--target", self.run_expecting(2, "check", old, "--no-settings").stderr)

    def test_includes_and_symbols_hold_for_check_and_fix(self):
        self.write(".waitless.yaml", "target: gfx942:xnack-\nincludes: inc\nsymbols: {SLACK: 1}\n")
        self.write("inc/sizes.inc", ".set EXTRA, 0\n")
        path = self.write("src/k.s", SYMBOLIC)
        self.run_expecting(1, "check", path)
        self.run_expecting(0, "check", path, "--defsym", "SLACK=0")
        self.assertIn("vmcnt(0)", self.run_expecting(0, "fix", path).stdout)

    def test_overrides_hold_by_path_and_kernel(self):
        self.write(".waitless.yaml", """
            rules: {wait: warning}
            overrides:
              - {paths: strict, rules: {wait: error}}
              - {paths: [strict/*.s], kernels: ["old_*"], rules: [missing-wait=off]}
            """)
        for folder in ["strict", "loose"]:
            self.write(f"{folder}/k.s", TARGET + faulty("new") + faulty("old_one"))
        findings = self.json_expecting(1, "check", ".", cwd=self.folder)["findings"]
        self.assertEqual([(each["file"], each["function"], each["severity"]) for each in findings],
                         [("./strict/k.s", "new", "error"), ("./loose/k.s", "new", "warning"),
                          ("./loose/k.s", "old_one", "warning")])

    def test_the_launch_holds_by_kernel(self):
        self.write(".waitless.yaml", "lds-bytes: 64\noverrides:\n- {kernels: b, lds-bytes: 0x100}")
        path = self.write("k.s", TARGET + clean("a") + clean("b") + WITH_DESCRIPTOR.format("a") +
                          WITH_DESCRIPTOR.format("b"))
        for options, sizes in [([], [64, 256]), (["--lds-bytes", 8], [8, 8])]:
            functions = self.json_expecting(0, "list", path, *options)["functions"]
            self.assertEqual([function["lds_bytes"] for function in functions], sizes)

    def test_each_file_has_the_baseline_that_its_settings_name(self):
        for project in ["a", "b"]:
            self.write(f"{project}/.waitless.yaml", "baseline: known.json")
            self.write(f"{project}/k.s", TARGET + faulty(project))
            self.assertIn("known.json", self.run_expecting(2, "check", self.folder).stderr)
            self.run_expecting(0, "check", ".", "--write-baseline", "known.json",
                               cwd=self.folder / project)
        self.assertEqual(self.json_expecting(0, "check", self.folder)["summary"]["silenced"], 2)
        self.write("b/k.s", TARGET + clean())
        self.run_expecting(0, "check", self.folder, "--prune-baseline")
        self.assertNotIn("missing-wait", (self.folder / "b/known.json").read_text())
        self.assertIn("missing-wait", (self.folder / "a/known.json").read_text())

    def test_a_report_never_replaces_the_settings(self):
        settings = self.write(".waitless.yaml", "target: gfx942")
        self.run_expecting(2, "check", self.write("k.s", clean()), "-o", settings)
        self.assertEqual(settings.read_text(), "target: gfx942")

    def test_the_example_in_the_manual_is_read_however_it_was_saved(self):
        example = re.search(r"(?s)```yaml\n(.*?)```", (ROOT / "docs/settings.md").read_text())[1]
        self.write("include/none.inc", "")
        self.write("waitless.json", '{"waitless_baseline": 1, "findings": []}')
        path = self.write("gfx950/k.s", clean())
        for saved in [example, "\ufeff" + example.replace("\n", "\r\n"), example.encode("utf-16"),
                      f"---\n{example}...\n"]:
            self.write(".waitless.yaml", saved)
            self.assertEqual(self.json_expecting(0, "check", path)["targets"], ["gfx950"])

    def test_empty_settings_say_nothing(self):
        path = self.write("k.s", TARGET + faulty())
        for text in ["", "# to do\n", "rules:\nexclude:\noverrides:\n"]:
            self.write(".waitless.yaml", text)
            self.run_expecting(1, "check", path)

    def test_a_fault_is_named_once_with_its_line(self):
        for name in ["a.s", "b.s"]:
            self.write(name, TARGET + clean())
        for text, cause in [
            ("\ntagret: gfx942", ":2: unknown key `tagret`; did you mean `target`?"),
            ("defsym: A=1", "the keys here are version, target"),
            ("rules:\n  vgpr-dp: off", ":2: there is no rule or kind `vgpr-dp`; did you mean"),
            ("rules: {wait: no}", "off, warning or error"),
            ("target: gfx924", "`gfx924`"),
            ("target: [gfx942]", "a single value"),
            ("target: gfx942\ntarget: gfx950", ":2: `target` is given twice"),
            ("version: 2", "version 2"),
            ("paths: a", "in an item of `overrides`"),
            ("overrides:\n- rules: {wait: off}", ":2: an override needs"),
            ("overrides:\n- {kernels: k, target: gfx942}", "whole file"),
            ("overrides:\n- {path: k}", "did you mean `paths`"),
            ("workgroup-size: [64, 64]", "not possible"),
            ("workgroup-size: 1,2,3,4", "three dimensions"),
            ("exclude: [*.s]", "quote a pattern"),
            ("rules:\n\twait: off", "indent with spaces"),
            ("target:\u00a0gfx942", "no-break space"),
            ("```yaml\ntarget: gfx942\n```", "Markdown fence"),
            ("includes: [..]", "outside"),
            ("baseline: ../b.json", "outside"),
            ("includes: absent", "cannot be reached"),
            ("version: 1\n---\nversion: 1", "second document"),
            ("exclude: " + "[" * 100000, "a single value"),
        ]:
            with self.subTest(text[:40]):
                self.write(".waitless.yaml", text)
                complaint = self.run_expecting(2, "check", self.folder).stderr
                self.assertIn(cause, complaint)
                self.assertEqual(complaint.count(".waitless.yaml:"), 1)

    def test_the_other_spelling_is_not_passed_over(self):
        self.write(".waitless.yml", "rules: {wait: error}")
        self.assertIn("name it .waitless.yaml",
                      self.run_expecting(2, "check", self.write("k.s", TARGET + clean())).stderr)


if __name__ == "__main__":
    unittest.main()
