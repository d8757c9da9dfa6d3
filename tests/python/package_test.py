"""The Python package gives what the command gives."""
import contextlib
import io
import json
import os
import pickle
import re
import resource
import subprocess
import sys
import threading
import typing
import unittest
from concurrent.futures import ThreadPoolExecutor

import waitless
from command import ROOT, CommandTest
from command import waitless as command
from waitless._record import Record, field_types

FAULTY = ROOT / "examples/tile_sum.s"
LOOP = ROOT / "examples/matrix_loop.s"
FRAGMENT = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm\n"
RACE = ("v_lshlrev_b32 v1, 2, v0\nv_sub_u32 v2, 1020, v1\nds_write_b32 v1, v0\n"
        "ds_read_b32 v3, v2\ns_waitcnt lgkmcnt(0)\nglobal_store_dword v1, v3, s[0:1]\ns_endpgm\n")
CALLS = {"check": waitless.check, "fix": waitless.fix, "analyze": waitless.analyze,
         "trace": waitless.trace,
         "diff": lambda code, **options: waitless.diff(code, code, **options)}


class AsTheCommand(CommandTest):
    def assert_same(self, result, *arguments):
        shown = command(*arguments)
        self.assertEqual((result.status, str(result)), (shown.returncode, shown.stdout))
        self.assertEqual(result.to_dict(), self.parse(command(*arguments, "--format", "json")))
        self.assert_typed(result)

    def assert_typed(self, value, hint=None):
        """Every field of the JSON is declared in results.py, with the type that it has."""
        allowed = typing.get_args(hint) if typing.get_origin(hint) is typing.Union else [hint]
        if isinstance(value, Record):
            hints = field_types(type(value))
            for name in value.to_dict():
                self.assertIn(name, hints, f"declare it in {type(value).__name__}")
                with self.subTest(f"{type(value).__name__}.{name}"):
                    self.assert_typed(getattr(value, name), hints[name])
        elif isinstance(value, (list, dict)):
            for item in list(value.values() if isinstance(value, dict) else value)[:20]:
                self.assert_typed(item, typing.get_args(allowed[0])[-1])
        else:
            self.assertIn(type(value), [*allowed, *[int] * (float in allowed)])

    def test_check(self):
        self.assert_same(waitless.check(FAULTY), "check", FAULTY)
        self.assert_same(waitless.check(LOOP, show_state=True), "check", LOOP, "--show-state")
        racy = ROOT / "examples/reverse_fma.s"
        self.assert_same(waitless.check(racy, no_races=True), "check", racy, "--no-races")
        path = self.write("k.s", RACE + "other:\nv_add_f23 v1, v2, v3\n")
        self.assert_same(waitless.check(path, target="gfx942", workgroup_size=(64, 4), strict=True),
                         "check", path, "--target=gfx942", "--workgroup-size=64,4", "--strict")

    def test_the_cases(self):
        for case in sorted((ROOT / "tests/cases").glob("*.bad.s"))[::10]:
            with self.subTest(case.name):
                self.assert_same(waitless.check(case), "check", case)

    def test_sarif(self):
        self.assertEqual(str(waitless.check(FAULTY, format="sarif")),
                         command("check", FAULTY, "--format=sarif").stdout)

    def test_fix(self):
        fixed = waitless.fix(FAULTY, tighten=True)
        self.assertEqual(fixed.text, command("fix", "--tighten", FAULTY).stdout)
        self.assertEqual(fixed.patch, command("fix", "--tighten", "--diff", FAULTY).stdout)
        self.assertEqual(str(fixed), fixed.text)
        self.assertTrue(fixed.ok)

    def test_analyze(self):
        self.assert_same(waitless.analyze(FAULTY), "analyze", FAULTY)
        self.assert_same(waitless.analyze(LOOP, waves=2, iterations=3, memory="l2",
                                          view=["listing", "timeline"]),
                         "analyze", LOOP, "--waves=2", "--iterations=3", "--memory=l2",
                         "--view=listing", "--view=timeline")

    def test_trace(self):
        self.assert_same(waitless.trace(LOOP), "trace", LOOP)
        path = self.write("k.s", "k: s_cbranch_scc1 end\nv_exp_f32 v0, v0\nend: s_endpgm\n")
        self.assert_same(waitless.trace(path, target="gfx942", add_block="2", add="s_nop 3"),
                         "trace", path, "--target=gfx942", "--add-block=2", "--add=s_nop 3")

    def test_diff(self):
        fixed = waitless.fix(LOOP).text
        old = self.write("old.s", fixed)
        for text, same in [(fixed.replace("s_endpgm", "s_nop 0\ns_endpgm"), True),
                           (fixed.replace("s_endpgm", "ds_write_b32 v0, v1\ns_endpgm"), False),
                           (LOOP.read_text(), False)]:
            new = self.write("new.s", text)
            self.assert_same(waitless.diff(old, new, assume_no_alias=True),
                             "diff", old, new, "--assume-no-alias")
            self.assertEqual(waitless.diff(fixed, text.encode()).same, same)

    def test_every_flag_is_an_option(self):
        """But for those that pick or write files."""
        left_out = {"help", "output", "exclude", "in_place", "diff", "verbose", "write_baseline",
                    "prune_baseline", "skip_non_gpu", "cause", "format", "dump"}
        for name in CALLS:
            flags = re.findall(r"(?m)^ +(?:-\w, )?--([\w-]+)", command(name, "--help").stdout)
            self.assertIn("target", flags)
            for option in {flag.replace("-", "_") for flag in flags} - left_out:
                with self.subTest(f"{name} {option}"):
                    try:
                        CALLS[name](FAULTY, **{option: None})
                    except (waitless.Error, TypeError) as error:
                        self.assertNotIn("unknown option", str(error))


class Inputs(CommandTest):
    def test_text_bytes_and_a_path(self):
        data = FAULTY.read_bytes()
        for code in (FAULTY, data.decode(), data, bytearray(data)):
            (finding,) = waitless.check(code).findings
            self.assertEqual((finding.rule, finding.line, finding.producer.line),
                             ("missing-wait", 17, 13))

    def test_a_code_object(self):
        assembled = subprocess.run(["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942",
                                    "-filetype=obj"], input=f"k:\n{FRAGMENT}".encode(),
                                   stdout=subprocess.PIPE, check=True).stdout
        self.assertEqual([found.address for found in waitless.check(assembled).findings], [8])
        fixed = waitless.fix(assembled)
        self.assertEqual((fixed.added, waitless.check(fixed.data).ok), (1, True))
        self.assertRaises(TypeError, getattr, fixed, "text")

    def test_options_as_dicts_and_lists(self):
        self.write("n.inc", "n = N\n")
        text = '.include "n.inc"\nds_read_b32 v1, v0\nv_mov_b32 v2, v[n]\n'
        given = {"target": "gfx942", "include": self.folder}
        self.assertTrue(waitless.check(text, defsym={"N": 0}, **given).ok)
        self.assertFalse(waitless.check(text, defsym=["N=1"], **given).ok)
        self.assertTrue(waitless.check(text, defsym="N=1", rule={"missing-wait": "off"}, **given))

    def test_text_reads_no_file_that_it_was_not_given(self):
        secret = self.write("secret.txt", "MARKER\n")
        self.write(".waitless.yaml", "rules: {missing-wait: off}\n")
        with contextlib.chdir(self.folder):
            self.assertFalse(waitless.check(FRAGMENT, target="gfx942").ok)
            for name in (secret, secret.name):
                with self.assertRaisesRegex(waitless.Error, "is not under an include folder"):
                    waitless.check(f'.include "{name}"\n', target="gfx942")

    def test_a_path_takes_its_settings(self):
        self.write(".waitless.yaml", "target: gfx942\n")
        path = self.write("k.s", FRAGMENT)
        self.assertEqual(waitless.check(path).targets, ["gfx942"])
        self.assertRaises(waitless.Error, waitless.check, path, no_settings=True)

    def test_bytes_that_are_not_utf8_come_back_unchanged(self):
        data = b"; caf\xe9\r\n" + FRAGMENT.encode()
        fixed = waitless.fix(data, target="gfx942")
        self.assertTrue(fixed.data.startswith(b"; caf\xe9\r\n"))
        self.assertEqual(waitless.fix(fixed.text, target="gfx942").data, fixed.data)

    def test_bad_input_raises(self):
        for name, call in CALLS.items():
            for code, options, message in [
                    (FRAGMENT, {}, "name the chip"), (FRAGMENT, {"target": "gfx1"}, "gfx1"),
                    ("", {}, "no instructions"), (b"\0\1", {}, "NUL"),
                    (self.folder / "absent.s", {}, "absent.s"),
                    (str(FAULTY), {"target": "gfx942"}, "pathlib.Path"),
                    (FAULTY, {"kernel": ["tile_sum", "typo"]}, "typo"),
                    (FAULTY, {"target": "gfx942\0"}, "NUL"),
                    (FAULTY, {"lds_bytes": 1 << 32}, "lds_bytes"),
                    (FAULTY, {"workgroup_size": 2000}, "work-items")]:
                with self.subTest(f"{name}: {message}"):
                    self.assertRaisesRegex(waitless.Error, message, call, code, **options)
            self.assertRaisesRegex(TypeError, "targte", call, FAULTY, targte="gfx942")
            self.assertRaises(TypeError, call, None)


class Results(unittest.TestCase):
    def test_a_result_is_true_only_if_clean(self):
        self.assertFalse(waitless.check(FAULTY))
        self.assertFalse(waitless.check("v_add_f23 v0, v0, v0", target="gfx942"))
        self.assertTrue(waitless.check("s_endpgm", target="gfx942"))

    def test_it_can_go_to_another_process(self):
        report = waitless.check(FAULTY)
        copy = pickle.loads(pickle.dumps(report))
        self.assertEqual((copy, str(copy), copy.findings), (report, str(report), report.findings))
        json.dumps(report.to_dict())

    def test_a_mistyped_field_raises(self):
        self.assertRaises(AttributeError, getattr, waitless.check(FAULTY), "finding")

    def test_a_finding_prints_as_one_line(self):
        (finding,) = waitless.check(FRAGMENT, target="gfx942", name="mine.s").findings
        self.assertRegex(str(finding), r"^mine.s:2:1: error: .* \[missing-wait\]$")

    def test_assert_clean(self):
        self.assertTrue(waitless.assert_clean(waitless.fix(FAULTY).text).ok)
        with self.assertRaises(AssertionError) as failure:
            waitless.assert_clean(FAULTY)
        self.assertIn(str(waitless.check(FAULTY)), str(failure.exception))
        with self.assertRaisesRegex(AssertionError, "v_add_f23"):
            waitless.assert_clean("v_add_f23 v0, v0, v0", target="gfx942")
        lenient = {"rule": "missing-wait=warning"}
        waitless.assert_clean(FAULTY, **lenient)
        self.assertRaises(AssertionError, waitless.assert_clean, FAULTY, allow_warnings=False,
                          **lenient)


class Threads(CommandTest):
    def test_calls_with_other_options_do_not_meet(self):
        def work(number):
            target = ("gfx900", "gfx942", "gfx1100")[number % 3]
            text = "s_nop 0\n" * (number % 5) + FRAGMENT + ".rept 0\n.endr\n" * (number == 40)
            return [str(call(text, target=target)) for call in CALLS.values()]

        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(work, range(120))), list(map(work, range(120))))

    def test_python_runs_during_a_call(self):
        """The call cannot end until this thread has filled the pipe that it reads."""
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        reports = []
        reader = threading.Thread(target=lambda: reports.append(waitless.check(pipe)))
        reader.start()
        pipe.write_text(FAULTY.read_text())
        reader.join()
        self.assertEqual(reports[0].summary.errors, 1)

    def test_nothing_is_kept_between_calls(self):
        def peak_after(calls):
            for _ in range(calls):
                waitless.fix(FAULTY)
                self.assertRaises(waitless.Error, waitless.analyze, FRAGMENT)
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

        before = peak_after(10)
        self.assertLess(peak_after(1500) - before, 4096)  # in KiB


class Manual(CommandTest):
    def test_the_generator_picks_the_faster_schedule(self):
        made = subprocess.run([sys.executable, ROOT / "examples/generate.py"], text=True,
                              capture_output=True, check=True)
        slow, fast = map(int, re.findall(r"(\d+) clocks", made.stderr))
        self.assertLess(fast, slow)
        waitless.assert_clean(made.stdout, workgroup_size=256)
        self.assertEqual(waitless.analyze(made.stdout, waves=1).functions[0].cycles, fast)

    def test_the_first_example_runs(self):
        code, shown = re.search(r"(?s)```python\n(.*?)```\s+```\n(.*?)```",
                                (ROOT / "docs/python.md").read_text()).groups()
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(code, {})
        self.assertEqual(re.sub(r"\d+ clocks", "", output.getvalue()),
                         re.sub(r"\d+ clocks", "", shown))


if __name__ == "__main__":
    unittest.main()
