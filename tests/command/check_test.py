"""The contract of `check`: statuses, JSON, text, SARIF, and bad input."""
import os
import pty
import re
import unittest

from command import ROOT, CommandTest, waitless
from samples import TARGET, clean, faulty, unknown


class Statuses(CommandTest):
    def test_the_first_status_that_applies_wins(self):
        good = self.write("good.s", TARGET + clean())
        bad = self.write("bad.s", TARGET + faulty())
        odd = self.write("odd.s", TARGET + unknown())
        self.run_expecting(0, "check", good)
        self.run_expecting(3, "check", good, odd)
        self.run_expecting(1, "check", good, odd, bad)
        self.run_expecting(2, "check", good, odd, bad, self.folder / "absent.s")

    def test_a_warning_alone_passes(self):
        case = ROOT / "tests/cases/lds-store-pending-at-barrier.bad.s"
        self.assertEqual(self.json_expecting(0, "check", case)["summary"]["warnings"], 1)

    def test_a_repeated_hazard_warning_is_shown_once_with_its_other_places(self):
        transfer = "  s_add_u32 m0, s8, 256\n  buffer_load_dword v0, s[4:7], 0 offen lds\n"
        path = self.write("k.s", TARGET + "a:\n" + transfer * 12 + "  s_endpgm\n"
                          + "b:\n" + transfer + "  s_endpgm\n")
        text = self.run_expecting(0, "check", path).stdout
        self.assertEqual(re.findall(r"k\.s:(\d+): warning", text), ["4", "30"])
        self.assertEqual(re.findall(r"also at: (.*)", text),
                         ["6, 8, 10, 12, 14, 16, 18, 20, 22, 24", "26"])
        self.assertIn("13 warnings", text)
        self.assertEqual(len(self.json_expecting(0, "check", path)["findings"]), 13)

    def test_one_unknown_instruction_spoils_only_its_function(self):
        path = self.write("k.s", TARGET + unknown("first") + faulty("second"))
        report = self.json_expecting(1, "check", path)
        self.assertEqual([f["function"] for f in report["findings"]], ["second"])
        [gap] = report["not_analysed"]
        self.assertEqual((gap["file"], gap["function"]), (str(path), "first"))
        self.assertIn("k.s:3: ", gap["reason"])
        self.assertIn("v_no_such_thing", gap["reason"])

    def test_bad_input_names_its_cause_and_is_never_clean(self):
        for content, status, cause in [
            ("", 3, "no instructions"),
            (TARGET + "// only a comment\n", 3, "no instructions"),
            (clean(), 2, "--target"),
            (TARGET.replace("gfx942:xnack-", "gfx700") + clean(), 3, "k.s:1: "),
            (TARGET + "/* open\n" + clean(), 2, "k.s:2: this comment has no"),
            (TARGET + clean() + clean(), 2, "k.s:7: `kernel` is already defined on line 2"),
            (TARGET + "  s_branch nowhere\n", 3, "k.s:2: `s_branch nowhere` goes to no"),
            (TARGET + "  v_mov_b32 v999, 0\n", 3, "k.s:2: "),
            (TARGET + "  v_mov_b32 v0\n", 3, "k.s:2: "),
            (TARGET + ".amdgpu_metadata\n" + faulty(), 2, "no `.end_amdgpu_metadata`"),
            ((TARGET + clean()).encode("utf-16"), 2, "UTF-16"),
        ]:
            with self.subTest(cause):
                result = self.run_expecting(status, "check", self.write("k.s", content))
                self.assertIn(cause, result.stdout + result.stderr)
                self.assertNotIn("passed", result.stdout)

    def test_code_that_cannot_be_reached_is_counted(self):
        path = self.write("k.s", TARGET + clean() + faulty(".Ldead"))
        self.assertIn("2 unreachable instructions", self.run_expecting(0, "check", path).stdout)

    def test_standard_input(self):
        report = self.json_expecting(1, "check", "-", "--target", "gfx942", input=faulty())
        self.assertEqual(report["findings"][0]["line"], 3)

    def test_kernel_patterns_select(self):
        path = self.write("k.s", TARGET + faulty("gemm_a") + clean("copy"))
        self.run_expecting(0, "check", path, "--kernel", "copy")
        self.run_expecting(1, "check", path, "--kernel", "copy", "--kernel", "gemm_*")
        result = self.run_expecting(2, "check", path, "--kernel", "cpy")
        self.assertIn("no function matches", result.stderr)


class Formats(CommandTest):
    def test_json_has_the_promised_fields(self):
        path = self.write("k.s", TARGET + faulty())
        report = self.json_expecting(1, "check", path)
        [finding] = report["findings"]
        promised = {"rule": "missing-wait", "kind": "wait", "severity": "error", "line": 4,
                    "file": str(path), "function": "kernel", "address": None,
                    "needs": "s_waitcnt vmcnt(0)"}
        self.assertEqual({key: finding[key] for key in promised}, promised)
        self.assertEqual((finding["producer"]["line"], finding["producer"]["address"]), (3, None))
        totals = {"files": 1, "functions": 1, "instructions": 3, "errors": 1, "warnings": 0}
        self.assertEqual({key: report["summary"][key] for key in totals}, totals)
        self.assertEqual(report["schema"], 1)

    def test_carets_stand_under_the_register(self):
        text = TARGET + faulty().replace("  v_mov", "\t/* é */ v_mov")
        lines = self.run_expecting(1, "check", self.write("k.s", text)).stdout.splitlines()
        at = next(i for i, line in enumerate(lines) if "v_mov_b32" in line)
        self.assertEqual(lines[at + 1].index("^^ "), lines[at].index("v1"))

    def test_totals_are_never_capped(self):
        path = self.write("k.s", TARGET + "".join(faulty(f"k{i}") for i in range(3000)))
        self.assertEqual(len(self.json_expecting(1, "check", path)["findings"]), 3000)
        self.assertIn("3000 errors", self.run_expecting(1, "check", path).stdout)

    def test_the_most_exposed_finding_comes_first(self):
        slow = faulty("slow").replace("  v_mov", "  s_nop 15\n" * 40 + "  v_mov")
        path = self.write("k.s", TARGET + slow + faulty("fast"))
        found = self.json_expecting(1, "check", path)["findings"]
        self.assertEqual([(f["function"], f["exposure"]["level"]) for f in found],
                         [("fast", "immediate"), ("slow", "latent")])
        found = self.json_expecting(1, "check", path, "--sort", "position")["findings"]
        self.assertEqual([f["function"] for f in found], ["slow", "fast"])

    def test_inline_assembly_is_named(self):
        text = TARGET + faulty().replace("  v_mov", "\t;;#ASMSTART\n  v_mov")
        result = self.run_expecting(1, "check", self.write("k.s", text))
        self.assertIn("inline assembly", result.stdout)

    def test_input_cannot_drive_the_terminal(self):
        text = (TARGET + faulty('"k\x1b[2J"', comment=" ; \x1b]0;x\x07 \u202e")).encode() + b";\xff"
        path = self.write("a\x1b[31m.s", text)
        for output in ["text", "json", "sarif"]:
            result = self.run_expecting(1, "check", path, "--format", output)
            self.assertNotRegex(result.stdout, "[\x1b\x07\u202e]")
        self.assertNotIn("\x1b", self.run_expecting(2, "check", "\x1b[2Jabsent").stderr)

    def on_terminal(self, **environment):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        waitless("check", self.write("k.s", TARGET + faulty()), stdout=theirs,
                 env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment})
        os.close(theirs)
        return os.read(ours, 4096)

    def test_colour_only_on_a_terminal(self):
        self.assertIn(b"\x1b[", self.on_terminal())
        self.assertNotIn(b"\x1b[", self.on_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b[", waitless("check", self.folder / "k.s").stdout)

    def test_sarif(self):
        self.write("a b.s", TARGET + faulty() + unknown("odd"))
        result = self.run_expecting(1, "check", "./a b.s", "--format", "sarif", cwd=self.folder)
        log = self.parse(result)
        [run] = log["runs"]
        [found] = run["results"]
        self.assertEqual((log["version"], found["level"]), ("2.1.0", "error"))
        self.assertIn(found["ruleId"], [rule["id"] for rule in run["tool"]["driver"]["rules"]])
        self.assertEqual(found["locations"][0]["physicalLocation"],
                         {"artifactLocation": {"uri": "a%20b.s"},
                          "region": {"startLine": 4, "startColumn": 3}})
        self.assertEqual(found["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 3)
        [invocation] = run["invocations"]
        self.assertFalse(invocation["executionSuccessful"])
        self.assertIn("odd", invocation["toolExecutionNotifications"][0]["message"]["text"])

    def test_show_state(self):
        path = self.write("k.s", TARGET + clean())
        report = self.json_expecting(0, "check", path, "--show-state")
        in_flight = [state["in_flight"] for state in report["states"]]
        self.assertEqual([state is not None for state in in_flight], [False, True, False, False])
        self.assertIn("v1", in_flight[1])

    def test_list(self):
        path = self.write("k.s", TARGET + clean("a") + "b:\n  s_setpc_b64 s[30:31]\n")
        listed = self.json_expecting(0, "list", path)["functions"]
        self.assertEqual([(f["name"], f["kind"], f["instructions"]) for f in listed],
                         [("a", "kernel", 4), ("b", "function", 1)])


if __name__ == "__main__":
    unittest.main()
