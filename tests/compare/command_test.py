"""`waitless diff` on whole files: pairing, descriptors, data, objects, reports and limits."""
import sys
import unittest
from pathlib import Path

import marked
from command import CommandTest, waitless
from kernels import compiled_kernels

sys.path.insert(0, str(Path(__file__).parents[1] / "input"))
import forms  # noqa: E402

HEAD = '.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\n'
FIELDS = ".amdhsa_user_sgpr_kernarg_segment_ptr 1"
SLOW = """s_load_dwordx4 s[4:7], s[0:1], 0x0
v_lshlrev_b32 v1, 2, v0
s_waitcnt lgkmcnt(0)
loop:
global_load_dword v2, v1, s[4:5]
s_waitcnt vmcnt(0)
v_mul_f32 v2, v2, v2
global_load_dword v3, v1, s[4:5] offset:1024
s_waitcnt vmcnt(0)
v_add_f32 v2, v2, v3
global_store_dword v1, v2, s[6:7]
v_add_u32 v1, 0x800, v1
v_cmp_gt_u32 vcc, 0x8000, v1
s_cbranch_vccnz loop
s_endpgm"""
SECOND_LOAD = "global_load_dword v3, v1, s[4:5] offset:1024\n"
FAST = SLOW.replace(SECOND_LOAD, "").replace("loop:\n", "loop:\n" + SECOND_LOAD)
TABLE = """s_getpc_b64 s[4:5]
s_add_u32 s4, s4, table@rel32@lo+4
s_addc_u32 s5, s5, table@rel32@hi+12
s_load_dword s6, s[4:5], 0x4
s_waitcnt lgkmcnt(0)
v_mov_b32 v1, s6
ds_write_b32 v0, v1
s_endpgm
.rodata
.type table,@object
table:
.long 1, 2 ; a comment
.size table, 8"""


def source(body, name="k", fields=""):
    return HEAD + forms.kernel(name, body, f"{FIELDS}\n{fields}")


class Diff(CommandTest):
    def diff(self, status, old, new, *options):
        files = self.write("old.s", old), self.write("new.s", new)
        return self.json_expecting(status, "diff", *files, *options)

    def reason(self, old, new):
        return self.diff(1, old, new)["functions"][0]["differences"][0]["reason"]

    def linked(self, name, text):
        return forms.link(self.write(name, forms.assemble(text)))

    def test_a_gain_is_what_analyze_predicts(self):
        old, new = (source(body).replace("vgpr 8", "vgpr 200") for body in (SLOW, FAST))
        function = self.diff(0, old, new)["functions"][0]
        self.assertEqual((function["name"], function["same"], function["differences"]),
                         ("k", True, []))
        self.assertLess(function["cycles"]["new"], function["cycles"]["old"])
        self.assertFalse(function["loops"][0]["noise"] or function["rough"])
        for side in "old", "new":
            timing = self.json_expecting(0, "analyze", self.folder / f"{side}.s")["functions"][0]
            self.assertEqual(function["cycles"][side], timing["cycles"])
            self.assertEqual(function["loops"][0][side]["cycles_per_iteration"],
                             timing["loops"][0]["cycles_per_iteration"])
        text = self.run_expecting(0, "diff", self.folder / "old.s", self.folder / "new.s").stdout
        self.assertRegex(text, r"one trip of loop .*% fewer")
        self.assertIn("passed: 1 of 1 function proved the same", text)

    def test_it_takes_the_options_of_analyze(self):
        options = "--waves", "1", "--trips", "loop=3", "--memory", "l2"
        function = self.diff(0, source(SLOW), source(FAST), *options)["functions"][0]
        timing = self.json_expecting(0, "analyze", self.folder / "new.s", *options)["functions"][0]
        self.assertEqual(function["cycles"]["new"], timing["cycles"])
        wrong = self.write("wrong.s", source(FAST.replace("1024", "512")))
        text = self.run_expecting(1, "diff", self.folder / "old.s", wrong, *options).stdout
        self.assertIn("fewer, but not proved the same", text)

    def test_a_large_simulation_is_cut_unless_asked_for(self):
        old = source(SLOW.replace("loop:\n", "loop:\n" + "v_mul_f32 v4, v4, v4\n" * 2000))
        new = old.replace("loop:\n", "loop:\ns_nop 0\n")
        quick, full = (self.diff(0, old, new, *options)["functions"][0]
                       for options in ([], ["--full-timing"]))
        self.assertEqual((quick["rough"], full["rough"], full["noise"]), (True, False, True))
        self.assertLess(quick["waves"]["new"], full["waves"]["new"])

    def test_a_difference_is_placed_in_both_files(self):
        step = "v_add_u32 v1, 0x800, v1\n"
        new = SLOW.replace(step, "").replace("global_store", step + "global_store")
        difference = self.diff(1, source(SLOW), source(new))["functions"][0]["differences"][0]
        self.assertEqual((difference["old"]["line"], difference["new"]["line"]), (17, 18))
        self.assertIn("line 18 now reads v1 after line 17 has overwritten it", difference["reason"])

    def test_only_new_findings_count(self):
        old = source(SLOW.replace("s_waitcnt vmcnt(0)\nv_add", "v_add"))
        function = self.diff(0, old, "\n\n" + old.replace("v3", "v7"))["functions"][0]
        self.assertEqual(function["new_findings"], [])
        self.assertIn("1 error", function["assumptions"][0])
        function = self.diff(1, old, old.replace("s_waitcnt lgkmcnt(0)\n", ""))["functions"][0]
        self.assertEqual([finding["rule"] for finding in function["new_findings"]],
                         ["missing-wait"])
        self.assertFalse(function["same"])

    def test_a_missing_barrier_that_was_undecided_is_not_new(self):
        body = ("v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x100, v1\n{}ds_write_b32 v1, v0\n"
                "ds_read_b32 v3, v2\ns_waitcnt lgkmcnt(0)\nglobal_store_dword v1, v3, s[0:1]")
        detour = "v_mul_lo_u32 v4, v0, s0\nv_add_u32 v2, v2, v4\nv_sub_u32 v2, v2, v4\n"
        old, new = (marked.kernel("gfx900", body.format(more), group_segment_fixed_size=1024)
                    for more in (detour, ""))
        summary = self.json_expecting(0, "check", self.write("undecided.s", old))["summary"]
        self.assertEqual(summary["lds_unproved"], 2)
        self.json_expecting(1, "check", self.write("decided.s", new))
        function = self.diff(0, old, new)["functions"][0]
        self.assertEqual(function["new_findings"], [])
        self.assertIn("1 error", function["assumptions"][-1])

    def test_functions_are_paired_by_name(self):
        a, b, c = (forms.kernel(name, SLOW.replace("loop", name + "loop"), FIELDS)
                   for name in "abc")
        functions = self.diff(1, HEAD + a + b, HEAD + c + a)["functions"]
        self.assertEqual([(f["name"], f["verdict"]) for f in functions],
                         [("c", "added"), ("a", "same"), ("b", "removed")])
        self.assertTrue(self.diff(0, HEAD + a + b, HEAD + c + a, "--kernel", "a")["same"])
        self.assertTrue(self.diff(0, HEAD + a, HEAD + b)["same"])

    def test_what_lies_outside_the_instructions(self):
        old = source(SLOW)
        self.assertIn("floating-point mode",
                      self.reason(old, source(SLOW, fields=".amdhsa_float_round_mode_32 3")))
        self.assertIn("starts with",
                      self.reason(old, source(SLOW, fields=".amdhsa_user_sgpr_dispatch_ptr 1")))
        self.assertIn("gfx906", self.reason(old, old.replace("gfx900", "gfx906")))
        self.assertEqual(self.diff(1, old, old.replace("vgpr 8", "vgpr 2").replace("v3",
                                                                                   "v5"))["same"],
                         False)
        occupancy = self.diff(0, old, old.replace("vgpr 8",
                                                  "vgpr 128"))["functions"][0]["occupancy"]
        self.assertEqual(occupancy["new"], 2)

    def test_a_symbol_is_compared_by_its_value(self):
        body = source(SLOW.replace("0x800,", "STEP,"))
        for before, after in (".set STEP, {}\n", ""), ("", ".set STEP, {}\n"):
            self.diff(1, *(before.format(n) + body + after.format(n) for n in (4096, 8192)))
        self.diff(0, ".set STEP, 0x800\n" + body, source(SLOW))

    def test_data_is_compared_wherever_it_lies(self):
        old, moved = source(TABLE), source("s_nop 0\n" * 100 + TABLE)
        changed = moved.replace("1, 2", "1, 3")
        self.diff(0, old, moved.replace("a comment", "another"))
        self.assertIn("`table` has changed", self.reason(old, changed))
        self.diff(1, old, old.replace("s_add_u32", "s_nop 0\ns_add_u32"))
        objects = [self.linked(f"{i}.o", text) for i, text in enumerate((old, moved, changed))]
        self.run_expecting(0, "diff", objects[0], objects[1])
        self.run_expecting(0, "diff", objects[0], self.write("moved.s", moved))
        self.assertIn("`table` has changed",
                      self.run_expecting(1, "diff", objects[0], objects[2]).stdout)

    def test_source_is_the_same_as_its_object(self):
        for path in compiled_kernels()[::4]:
            chip, _, variant = path.parent.name.partition("-")
            if "-amdhsa-" in path.read_text()[:200]:
                flags = ["-mattr=+wavefrontsize64"] * (variant == "wave64")
                self.run_expecting(0, "diff", path, self.write("k.o",
                                                               forms.assemble(path.read_text(),
                                                                              chip, *flags)))

    def test_bundles_are_paired_by_chip(self):
        def bundled(name, bodies):
            objects = {chip: forms.assemble(source(body).replace("gfx900", chip), chip)
                       for chip, body in bodies.items()}
            return self.write(name, forms.bundle(objects))
        old = bundled("old.bin", {"gfx900": SLOW, "gfx906": SLOW})
        new = bundled("new.bin", {"gfx906": FAST.replace("0x800,", "0x400,"), "gfx900": FAST})
        functions = self.json_expecting(1, "diff", old, new)["functions"]
        self.assertEqual({f["target"]: f["same"] for f in functions},
                         {"gfx900": True, "gfx906": False})

    def test_statuses_of_trouble(self):
        good = self.write("good.s", source(SLOW))
        self.assertIn("absent.s",
                      self.run_expecting(2, "diff", good, self.folder / "absent.s").stderr)
        self.run_expecting(2, "diff", good)
        self.run_expecting(2, "diff", good, good, "--kernel", "absent")
        self.run_expecting(2, "diff", good, good, "-o", good)
        self.run_expecting(0, "diff", "-", good, input=source(FAST))
        report = self.diff(3, source(SLOW), source("v_made_up v0, v1\n" + SLOW))
        self.assertEqual((report["same"], len(report["not_analysed"])), (False, 1))

    def test_past_its_budget_it_is_undecided(self):
        def tangle(first):
            blocks = (f"b{i}:\nv_add_f32 v{i % 251}, v{i * 7 % 251}, v{i * 11 % 251}\n"
                      f"ds_write_b32 v0, v{i % 251}\ns_cbranch_scc1 b{i * 7919 % 3000}\n"
                      for i in range(3000))
            return HEAD + f"k:\nv_mov_b32 v255, {first}\n" + "".join(blocks) + "s_endpgm\n"
        self.assertEqual(self.diff(1, tangle(0), tangle(1))["functions"][0]["verdict"], "undecided")

    def test_every_output_of_tighten_is_proved(self):
        edited = 0
        for path in compiled_kernels()[::5]:
            for options in [], ["--assume-no-fences"]:
                tight = self.write("tight.s", waitless("fix", "--tighten", *options, path).stdout)
                report = self.json_expecting(0, "diff", path, tight, *options)
                edited += sum(not function["unchanged"] for function in report["functions"])
        self.assertGreater(edited, 20)


if __name__ == "__main__":
    unittest.main()
