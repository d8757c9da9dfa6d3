"""`waitless analyze` and `waitless model`, as users run them."""
import json
import re
import unittest

from command import CommandTest, waitless
from kernels import compiled_kernels

MOV = "v_mov_b32 v9, 0\n"
LOAD = "global_load_dword v2, v[0:1], off\n"
WAIT = "s_waitcnt vmcnt(0)\n"
USE = "v_mov_b32 v3, v2\n"
LOOP = f"kernel:\n{MOV}.Ltop:\n{LOAD}{WAIT}{USE}s_cbranch_scc0 .Ltop\ns_endpgm\n"


class AnalyzeTest(CommandTest):
    def arguments(self, text, *options):
        return "analyze", "--target", "gfx942", "--waves", 1, self.write("k.s", text), *options

    def results(self, text, *options, status=0):
        return self.json_expecting(status, *self.arguments(text, *options))["functions"]

    def result(self, text, *options, status=0):
        (only,) = self.results(text, *options, status=status)
        return only

    def refusal(self, text, *options):
        result = self.run_expecting(2, *self.arguments(text, *options))
        self.assertEqual(result.stdout, "")
        return result.stderr


class Reports(AnalyzeTest):
    def test_json(self):
        result = self.result(LOOP, "--memory", 200, "--trips", ".Ltop=3")
        # The load waits 12 clocks after a move, but in the loop the taken branch covers that.
        trip = 200 + 4 + 4 + 20
        self.assertEqual(result["name"], "kernel")
        self.assertEqual(result["issue_span"], 12 + 3 * trip - 16)
        self.assertEqual(result["cycles"], result["issue_span"] + 4)
        self.assertEqual(sum(cause["cycles"] for cause in result["causes"]), result["cycles"])
        self.assertEqual([row["issue"] for row in result["instructions"][:4]], [0, 12, 212, 216])
        self.assertIn(4, [link["line"] for link in result["critical_path"]])
        (loop,) = result["loops"]
        self.assertEqual((loop["label"], loop["cycles_per_iteration"], loop["bottleneck"]),
                         (".Ltop", trip, "vmem"))
        (wait,) = result["waits"]
        self.assertEqual((wait["line"], wait["blocked_by"]["line"]), (5, 4))
        self.assertEqual(wait["cycles"], 3 * 196)

    def test_memory_levels(self):
        for level, latency in ("l1", 119), ("L2", 216), ("dram", 879), ("0x40", 64):
            result = self.result(LOAD + WAIT, "--memory", level)
            self.assertEqual(result["memory"]["latency"], latency)
            self.assertEqual(result["issue_span"], -(-latency // 4) * 4)

    def test_iterations_repeat_straight_code(self):
        self.assertEqual(self.result(MOV * 3)["loops"], [])
        result = self.result(MOV * 3, "--iterations", 10**9)
        self.assertEqual(result["cycles"], 12 * 10**9)
        self.assertEqual(result["loops"][0]["cycles_per_iteration"], 12)

    def test_the_route_can_be_chosen(self):
        text = f"kernel:\ns_cbranch_scc0 .Lend\n{MOV}.Lend:\ns_endpgm\n"
        for route, runs in (("longest", 1), ("shortest", 0)):
            rows = self.result(text, "--route", route)["instructions"]
            self.assertEqual(rows[1]["executions"], runs)

    def test_a_fragment_runs_on_one_wave_and_a_kernel_at_its_occupancy(self):
        for text, waves in (MOV, 1), (MOV + "s_endpgm\n", 8):
            report = self.json_expecting(0, "analyze", "--target", "gfx942", "-", input=text)
            self.assertEqual(report["functions"][0]["waves"], waves)

    def test_errors_come_first(self):
        output = self.run_expecting(1, *self.arguments(LOAD + USE)).stdout
        self.assertRegex(output, r"\Aerror: check finds 1 error .*broken code\n  line 2: ")
        result = self.result(LOAD + USE, status=1)
        self.assertEqual((result["errors"], result["findings"][0]["line"]), (1, 2))

    def test_views(self):
        summary = self.run_expecting(0, *self.arguments(LOOP)).stdout
        self.assertIn("assumed to take 454 clocks", summary)
        self.assertIn("loop .Ltop: 484 clocks per iteration, 10 trips assumed", summary)
        self.assertNotIn("s_endpgm", summary)
        listing = self.run_expecting(0, *self.arguments(LOOP, "--view", "listing")).stdout
        self.assertRegex(listing, r"\n +5 +468 +10 +452.0 issue +\* s_waitcnt .*; wait <- 4")
        options = "--view", "timeline", "--memory", 16
        timeline = self.run_expecting(0, *self.arguments(LOAD + WAIT, *options)).stdout
        self.assertRegex(timeline, r" 0 \|I={15} +\| global_load.*\n +16 \| {4}\.{12}I +\| s_wait")
        self.assertEqual(self.result(LOAD + WAIT, *options)["timeline"][0]["done"], 16)

    def test_what_cannot_be_analysed_is_named(self):
        report = self.json_expecting(3, *self.arguments("v_no_such_thing v0\n"))
        self.assertIn("v_no_such_thing", report["not_analysed"][0]["reason"])

    def test_occupancy_is_the_compilers(self):
        compared = 0
        for path in compiled_kernels():
            if path.name not in ("own-arrays.s", "own-mfma.s", "own-wmma.s"):
                continue
            pattern = r"\.amdhsa_kernel (\S+).*?; Occupancy: (\S+)"
            stated = dict(re.findall(pattern, path.read_text(), re.DOTALL))
            report = json.loads(waitless("analyze", "--format", "json", path).stdout)
            for result in report["functions"]:
                if stated.get(result["name"], "").isdigit():
                    self.assertEqual(result["waves"], int(stated[result["name"]]), path)
                    compared += 1
        self.assertGreater(compared, 20)

    def test_what_limits_occupancy(self):
        def occupancy(code, lds=0):
            text = (f"k:\n{code}\ns_endpgm\n.amdhsa_kernel k\n"
                    f".amdhsa_group_segment_fixed_size {lds}\n.end_amdhsa_kernel\n")
            found = self.result(text)["occupancy"]
            return found["waves"], found["limit"]

        self.assertEqual(occupancy(MOV), (8, "hardware"))
        self.assertEqual(occupancy("v_mov_b32 v128, 0"), (3, "vgprs"))
        self.assertEqual(occupancy("v_accvgpr_write_b32 a127, v127"), (2, "vgprs"))
        self.assertEqual(occupancy("s_mov_b32 s101, 0"), (6, "sgprs"))
        self.assertEqual(occupancy(MOV, lds=20000), (3, "lds"))


class Selection(AnalyzeTest):
    MARKED = (f"{MOV}# LLVM-MCA-BEGIN outer\n{MOV}; LLVM-MCA-BEGIN inner\n{MOV}{MOV}"
              f"; LLVM-MCA-END inner\n{MOV}// LLVM-MCA-END\n{MOV}")

    def test_regions(self):
        for text in self.MARKED, self.MARKED.replace("\n", "\r\n"):
            found = [(result["region"], result["cycles"]) for result in self.results(text)]
            self.assertEqual(found, [("outer", 16), ("inner", 8)])
        self.assertEqual(self.result(self.MARKED, "--region", "inner")["cycles"], 8)

    def test_lines(self):
        result = self.result(LOOP, "--lines", "4-6", "--memory", 100)
        self.assertEqual((result["cycles"], result["loops"]), (108, []))
        result = self.result(LOOP, "--lines", "3-7", "--memory", 100)
        self.assertEqual(result["loops"][0]["cycles_per_iteration"], 128)

    def test_what_matches_nothing_is_refused(self):
        for options, message in [
            (("--loop", ".Lnone"), "no loop has the label `.Lnone`"),
            (("--trips", ".Lnone=3"), "no loop has the label `.Lnone`"),
            (("--region", "x"), "no region named `x`"),
            (("--lines", "50-60"), "hold no instruction"),
            (("--lines", "5-2"), "--lines"),
            (("--trips", "7"), "LABEL=N"),
            (("--trips", ".Ltop=0"), "--trips"),
            (("--waves", "0"), "--waves"),
            (("--memory", "l3"), "l1, l2, dram"),
        ]:
            with self.subTest(options):
                self.assertIn(message, self.refusal(LOOP, *options))
        self.assertIn("k.s:2: LLVM-MCA-END ends no", self.refusal(MOV + "; LLVM-MCA-END\n"))

    def test_limits(self):
        def nest(depth):
            return ("".join(f".L{i}:\n{MOV}" for i in range(depth))
                    + "".join(f"s_cbranch_scc0 .L{i}\n" for i in reversed(range(depth))))

        trips = [loop["trips"] for loop in self.result(nest(40))["loops"]]
        self.assertEqual(trips, [1] * 37 + [10] * 3)
        for depth, trips, reason in [(2, 10**9, "10^12 instructions"), (30, 2, "to simulate"),
                                     (3000, 1, "nested over 64")]:
            report = self.json_expecting(3, *self.arguments(nest(depth), "--iterations", trips))
            self.assertIn(reason, report["not_analysed"][0]["reason"])


class ExecutedOrder(AnalyzeTest):
    def test_branches_whose_targets_are_not_there(self):
        # Forward conditions fall through at 4 clocks; the others are taken, at 20.
        text = "s_cbranch_scc0 88\ns_cbranch_execz .LBB0_3\ns_branch 737\ns_cbranch_scc1 65000\n"
        result = self.result(text + MOV)
        self.assertTrue(result["executed_order"])
        self.assertEqual([row["issue"] for row in result["instructions"]], [0, 4, 8, 28, 48])
        self.assertEqual(result["loops"], [])

    def test_one_trip_of_a_loop(self):
        for target in "65533", "-3", ".LBB0_1":
            result = self.result(f"{MOV}{MOV}s_cbranch_scc0 {target}\n")
            self.assertEqual(result["loops"][0]["cycles_per_iteration"], 28)

    def test_the_order_can_be_stated(self):
        self.assertEqual(self.result(LOOP, "--order", "executed")["executed"], 6)


class Models(AnalyzeTest):
    def model(self, figures, **fields):
        return self.write("model.json", json.dumps({"version": 1, "figures": figures, **fields}))

    def test_a_printed_model_reads_back(self):
        for target in "gfx803", "gfx950", "gfx1030", "gfx1201", "gfx1250", "gfx11-generic":
            printed = self.run_expecting(0, "model", target).stdout
            for figure in json.loads(printed)["figures"].values():
                self.assertTrue(figure["source"])
            again = self.run_expecting(0, "model", target, "--model", self.write("m.json", printed))
            self.assertEqual(again.stdout, printed)

    def test_a_figure_is_measured_only_on_its_own_family(self):
        for target, basis in ("gfx950", "measured"), ("gfx942", "assumed"):
            figures = json.loads(self.run_expecting(0, "model", target).stdout)["figures"]
            self.assertEqual(figures["branch.taken"]["basis"], basis)

    def test_overriding(self):
        path = self.model({"valu.busy": 12, "memory.dram": {"value": 400}})
        self.assertEqual(self.result(MOV * 3, "--model", path)["issue_span"], 24)
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
        self.assertEqual(self.result(LOAD + WAIT, "--model", path)["issue_span"], 400)

    def test_bad_files(self):
        for figures, fields, message in [
            ({"valu.latncy": 1}, {}, "did you mean `valu.latency`"),
            ({"valu.busy": -1}, {}, "from 0 to"),
            ({"valu.busy": 1.5}, {}, "whole number"),
            ({"unit.valu.count": 0}, {}, "from 1 to 4"),
            ({"issue.interval": 3}, {}, "power of two"),
            ({}, {"version": 3}, '"version": 1 or 2'),
            ({}, {"family": "gfx1100"}, "is a model of gfx1100"),
        ]:
            with self.subTest(message):
                self.assertIn(message, self.refusal(MOV, "--model", self.model(figures, **fields)))

    def test_a_model_of_zeros_still_ends(self):
        names = json.loads(self.run_expecting(0, "model", "gfx942").stdout)["figures"]
        times = r"(?!unit)\w+\.(issue|busy|latency|taken)|gap"
        zeros = {name: 0 for name in names if re.match(times, name)}
        result = self.result(LOOP, "--model", self.model(zeros), "--memory", 0)
        self.assertEqual(result["cycles"], 0)


if __name__ == "__main__":
    unittest.main()
