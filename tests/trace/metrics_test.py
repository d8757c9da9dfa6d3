"""Worked diamonds and loops. The figures come from the model file given here."""
import html
import json
import subprocess
import unittest

from command import CommandTest

TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n'
# Every instruction issues in 4 clocks. v_exp holds the vector ALU for 16; a load takes 100.
FIGURES = {
    "valu.issue": 4, "valu.busy": 4, "valu.latency": 4, "unit.valu.count": 1,
    "salu.issue": 4, "salu.busy": 4, "salu.latency": 4, "unit.salu.count": 1,
    "trans.issue": 4, "trans.busy": 16, "trans.latency": 16,
    "branch.issue": 4, "wait.issue": 4, "control.issue": 4,
    "lds_read.issue": 4, "lds_read.latency": 100, "lds_read.latency_per_size": 0,
    "lds_write.issue": 4, "lds_write.issue_per_size": 0,
    "lds_write.latency": 60, "lds_write.latency_per_size": 0,
}
# The longer arm comes first, which is the one that LLVM's ranking would pick.
DIAMOND = """top:
  v_exp_f32 v1, v0
  s_cbranch_scc1 .Lshort
.Llong:
  v_exp_f32 v2, v1
  v_exp_f32 v2, v2
  v_exp_f32 v2, v2
  s_branch .Ljoin
.Lshort:
  v_mov_b32 v2, 0
.Ljoin:
  v_add_f32 v3, v1, v2
  s_endpgm
"""
LOOP = """before:
  v_mov_b32 v1, 0
.Lhead:
  v_exp_f32 v1, v1
  v_exp_f32 v5, v1
  s_cbranch_scc1 .Lafter
.Llatch:
  v_add_f32 v1, v1, v1
  s_branch .Lhead
.Lafter:
  s_endpgm
"""


class Metrics(CommandTest):
    def trace(self, text, *options, **figures):
        model = {"version": 1, "figures": {name: {"value": value}
                                           for name, value in {**FIGURES, **figures}.items()}}
        report = self.json_expecting(0, "trace", self.write("k.s", TARGET + text), *options,
                                     "--model", self.write("model.json", json.dumps(model)))
        [self.function] = report["functions"]
        return {block["label"]: block for block in self.function["blocks"]}

    def assert_fields(self, block, **fields):
        self.assertEqual({name: block[name] for name in fields}, fields)

    def times(self, block):
        return [(row["depth"], row["height"], row["slack"]) for row in block["instructions"]]

    def test_a_diamond(self):
        blocks = self.trace(DIAMOND)
        for label in ["top", ".Lshort", ".Ljoin"]:
            self.assert_fields(blocks[label], trace=["top", ".Lshort", ".Ljoin"], critical_path=16,
                               resource_length=24, limiting_resource="valu")
        self.assert_fields(blocks[".Llong"], trace=["top", ".Llong", ".Ljoin"], critical_path=64,
                           resource_depth=16, resource_depth_bottom=64, resource_length=68)
        self.assertEqual(blocks[".Llong"]["resources"]["valu"],
                         {"use": 48, "depth": 16, "height": 52})
        self.assertEqual(self.times(blocks[".Llong"]),
                         [(16, 48, 0), (32, 32, 0), (48, 16, 0), (0, 0, 64)])
        # v1 passes through the short arm, and is what makes its critical path.
        self.assertEqual(self.times(blocks[".Lshort"]), [(0, 4, 12)])

    def test_the_local_strategy_and_a_named_path(self):
        self.assert_fields(self.trace(DIAMOND, "--strategy", "local")[".Llong"], trace=[".Llong"],
                           critical_path=32, resource_depth=0, resource_length=48)
        blocks = self.trace(DIAMOND, "--path", "top,.Llong,.Ljoin")
        self.assertEqual(list(blocks), ["top", ".Llong", ".Ljoin"])
        self.assert_fields(blocks["top"], critical_path=64, resource_length=68)

    def test_a_trace_enters_a_loop_but_neither_leaves_nor_repeats_it(self):
        blocks = self.trace(LOOP)
        self.assertEqual({label: block["trace"] for label, block in blocks.items()}, {
            "before": ["before", ".Lhead", ".Llatch"], ".Lhead": [".Lhead", ".Llatch"],
            ".Llatch": [".Lhead", ".Llatch"], ".Lafter": [".Lhead", ".Lafter"]})
        # v1 is carried round the loop, so its last write has a height; v5 is not.
        self.assertEqual(self.times(blocks[".Llatch"])[0], (16, 4, 0))
        self.assertEqual(self.times(blocks[".Lhead"])[:2], [(0, 20, 0), (16, 0, 4)])

    def test_a_wait_consumes_only_what_it_covers(self):
        text = ("k:\n ds_write_b32 v0, v1\n v_exp_f32 v0, v0\n ds_read_b32 v2, v0\n"
                " s_waitcnt lgkmcnt({})\n s_endpgm\n")
        for count, depth, heights in [(0, 116, (60, 100)), (1, 60, (60, 0)), (2, 0, (0, 0))]:
            times = self.times(self.trace(text.format(count))["k"])
            self.assertEqual((times[3][0], (times[0][1], times[2][1])), (depth, heights))

    def test_unit_counts_scale_and_round_up_and_issue_loses_ties(self):
        self.assert_fields(self.trace("k:\n" + " v_mov_b32 v1, 0\n" * 3)["k"],
                           resource_length=12, limiting_resource="valu")
        block = self.trace("k:\n" + " v_exp_f32 v1, v0\n" * 2 + " s_mov_b32 s0, 0\n",
                           "--waves", 2, **{"unit.valu.count": 3, "unit.salu.count": 2})["k"]
        self.assert_fields(block, resource_length=22, limiting_resource="valu")  # 64 / 3
        self.assertEqual(block["resources"]["salu"]["use"], 4)

    def test_what_if(self):
        for options, length, resource in [
            (["--add-block", ".Llong", "--remove", "s_cbranch_scc1 .Lshort"], 72, "valu"),
            (["--block", ".Llong", "--remove-block", ".Llong"], 20, "valu"),
            (["--add", "s_mov_b32 s0, 0"] * 3, 32, "issue"),
            (["--remove-block", ".Llong,.Llong"], 0, "issue"),
        ]:
            with self.subTest(options):
                self.trace(DIAMOND, *options)
                self.assert_fields(self.function["what_if"], resource_length=length,
                                   limiting_resource=resource)

    def test_wrong_names_are_refused(self):
        path = self.write("k.s", TARGET + DIAMOND)
        for options, cause in [(["--block", ".Lnone"], "`.Lnone`"),
                               (["--path", "top,.Ljoin"], "`.Ljoin` cannot be block 2"),
                               (["--add", "v_nothing v0"], "v_nothing")]:
            self.assertIn(cause, self.run_expecting(2, "trace", path, *options).stderr)

    def test_a_function_that_does_not_parse_is_reported(self):
        report = self.json_expecting(3, "trace", self.write("k.s", TARGET + DIAMOND + "b: v_odd\n"))
        self.assertEqual([gap["function"] for gap in report["not_analysed"]], ["b"])

    def test_a_long_function_lists_only_the_nearest_labels(self):
        text = "k:\n" + "".join(f" s_branch .L{i}\n.L{i}:\n" for i in range(2000)) + " s_endpgm\n"
        self.assert_fields(self.trace(text)[".L1000"], trace_blocks=2001, successor=".L1001",
                           trace=[f".L{i}" for i in range(992, 1009)])
        self.assertEqual(len(self.trace(text, "--block", ".L1000")[".L1000"]["trace"]), 2001)

    def test_dot_draws_every_edge_and_keeps_names_as_text(self):
        text = DIAMOND.replace("top:", '"a\\"]; x -> y [b&lt;\\N":')
        graph = self.run_expecting(0, "trace", self.write("k.s", TARGET + text), "--format", "dot")
        drawn = subprocess.run(["dot", "-Tsvg"], input=graph.stdout, text=True, check=True,
                               capture_output=True).stdout
        self.assertEqual((drawn.count('class="node"'), drawn.count('class="edge"')), (4, 4))
        self.assertIn('a\\"]; x -> y [b&lt;\\N', html.unescape(drawn))


if __name__ == "__main__":
    unittest.main()
