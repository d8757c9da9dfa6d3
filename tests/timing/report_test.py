"""What `waitless analyze` tells an author beside the clocks."""
import json
import unittest

from command import CommandTest

MOV = "v_mov_b32 v9, 0\n"
SUM = """\
sum:
s_mov_b32 s4, s7
.Lloop:
v_lshlrev_b32 v1, 2, v0
global_load_dword v2, v1, s[0:1]
v_add_u32 v0, 64, v0
s_waitcnt vmcnt(0)
v_mov_b32 v5, v2
v_fmac_f32 v3, v5, v5
s_sub_u32 s4, s4, 1
s_cmp_lg_u32 s4, 0
s_cbranch_scc1 .Lloop
global_store_dword v4, v3, s[2:3]
s_endpgm
"""


class ReportTest(CommandTest):
    def arguments(self, text, *options, target="gfx942"):
        return "analyze", "--target", target, self.write("k.s", text), *options

    def result(self, text, *options, target="gfx942"):
        report = self.json_expecting(0, *self.arguments(text, *options, target=target))
        (only,) = report["functions"]
        return only

    def output(self, text, *options):
        return self.run_expecting(0, *self.arguments(text, *options)).stdout


class Loops(ReportTest):
    def test_mix_and_live_registers(self):
        result = self.result(SUM)
        (loop,) = result["loops"]
        self.assertEqual(loop["mix"], {"arithmetic": 1, "addresses": 2, "copies": 1, "memory": 1,
                                       "control": 4})
        # v0, v3 and v4 all the way round, and one of v1, v2 and v5; s0 to s4.
        self.assertEqual((loop["live_vgprs"], loop["live_sgprs"]), (4, 5))
        self.assertEqual((result["live_vgprs"], result["live_sgprs"]), (4, 5))
        self.assertIn("1 useful arithmetic, 2 address arithmetic", self.output(SUM))

    def test_registers_to_free_in_a_loop(self):
        def kernel(live):
            sums = "".join(f"v_add_f32 v{i}, v{i}, v{i}\n" for i in range(live))
            return f"k:\nv_mov_b32 v70, 0\n.Lloop:\n{sums}s_cbranch_scc1 .Lloop\ns_endpgm\n"

        self.assertRegex(self.output(kernel(67)), r"\n    registers +67 .*; free 3 here for")
        self.assertRegex(self.output(kernel(60)), r"\n    registers +60 .*fits in the 64 ")

    def test_each_half_of_a_pair_has_its_own_purpose(self):
        text = ("k:\n.Lloop:\nv_fmac_f32 v3, v4, v4\ns_cbranch_scc1 .Lloop\n"
                "v_dual_mul_f32 v1, v3, v3 :: v_dual_add_nc_u32 v0, 4, v0\n"
                "global_store_b32 v0, v1, s[0:1]\ns_endpgm\n")
        self.assertEqual(self.result(text, target="gfx1100")["loops"][0]["mix"]["arithmetic"], 1)

    def test_ranges_and_clocks_per_wave(self):
        result = self.result(SUM, "--waves", 4)
        low, high = result["cycles_range"]
        self.assertTrue(low < result["cycles"] < high)
        self.assertEqual(result["cycles_per_wave"], result["cycles"] / 4)
        low, high = result["loops"][0]["cycles_per_iteration_range"]
        self.assertTrue(low < result["loops"][0]["cycles_per_iteration"] < high)

    def test_any_label_at_its_top_names_a_loop(self):
        plain = f"k:\n.Lloop:\n{MOV}s_cbranch_scc1 .Lloop\ns_endpgm\n"
        repeated = plain.replace(MOV, f".rept 2\n{MOV}.endr\n")
        for text in plain, repeated, MOV.join(repeated.partition(".Lloop:")[::2]).replace(
                ".rept", ".Lloop: ; the top\n.rept"):
            (loop,) = self.result(text, "--trips", ".Lloop=100")["loops"]
            self.assertEqual((loop["label"], loop["trips"], loop["trips_known"]),
                             (".Lloop", 100, True))
        self.assertEqual(self.result(plain, "--trips", "k=7")["loops"][0]["trips"], 7)
        self.assertFalse(self.result(plain)["loops"][0]["trips_known"])


class Occupancy(ReportTest):
    def occupancy(self, *options, target="gfx942", vgprs=8, sgprs=8, lds=0):
        text = (f"k:\ns_endpgm\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr {vgprs}\n"
                f".amdhsa_next_free_sgpr {sgprs}\n.amdhsa_group_segment_fixed_size {lds}\n"
                ".end_amdhsa_kernel\n")
        found = self.result(text, *options, target=target)["occupancy"]
        return found["waves"], found["limit"], found["to_free"]

    def test_what_to_free_for_another_wave(self):
        self.assertEqual(self.occupancy(), (8, "hardware", None))
        self.assertEqual(self.occupancy(vgprs=133), (3, "vgprs", 5))

    def test_a_trap_handler_takes_sgprs(self):
        # With the 6 that are reserved, 75 round up to 96, and the handler has 16 more.
        self.assertEqual(self.occupancy(sgprs=74), (8, "hardware", None))
        self.assertEqual(self.occupancy(sgprs=75), (7, "sgprs", 1))

    def test_lds_comes_in_granules(self):
        self.assertEqual(self.occupancy(lds=12800), (5, "lds", 12800 - 10752))
        self.assertEqual(self.occupancy(lds=13000), (4, "lds", 200))
        self.assertEqual(self.occupancy("--lds-bytes", 13000)[:2], (4, "lds"))

    def test_gfx1250_has_no_cu_mode(self):
        # Three groups of 8 waves fit in 320 KB, on 4 SIMDs.
        found = self.occupancy("--workgroup-size", 256, target="gfx1250", lds=100000)
        self.assertEqual(found[:2], (6, "lds"))

    def test_workgroups_come_whole(self):
        self.assertEqual(self.occupancy("--workgroup-size", 1024, vgprs=72), (4, "vgprs", 8))
        self.assertEqual(self.occupancy("--workgroup-size", 768)[:2], (6, "workgroups"))


class Listing(ReportTest):
    def test_it_keeps_to_the_chosen_loop(self):
        listing = self.output(SUM, "--view", "listing", "--loop", ".Lloop")
        self.assertIn("v_fmac_f32", listing)
        self.assertNotIn("s_mov_b32", listing)
        self.assertNotIn("s_endpgm", listing)

    def test_what_never_runs_is_folded(self):
        text = f"k:\ns_cbranch_scc0 .Lend\n{MOV * 5}.Lend:\ns_endpgm\n"
        listing = self.output(text, "--view", "listing", "--route", "shortest")
        self.assertIn("(5 instructions off the path, 3 to 7)", listing)
        self.assertNotIn("v_mov_b32", listing)

    def test_source_lines(self):
        text = f'.file 1 "sum.hip"\nk:\n.loc 1 7 0\n{MOV}{MOV}.loc 1 9 0\ns_endpgm\n'
        self.assertRegex(self.output(text, "--view", "listing"),
                         r"; sum.hip:7\n.*v_mov.*\n.*v_mov.*\n +; sum.hip:9\n.*s_endpgm")


class Measured(ReportTest):
    def trace(self, lines, name="sum", folder="ui_output_agent_1_dispatch_2"):
        """Each instruction runs 4 times, and stalls for as long as its place in the trace."""
        rows, address = [[f"; {name}", 0, 0, f"{name}()", 1, 0x1000, 0, 0, 0, 0]], 0x1000
        for number, text in enumerate(lines, 1):
            if text:
                rows.append([text, 0, number, "", 1, address, 4, 99, 4 * number, 7])
            address += 8 if text and text.startswith("global") else 4
        header = "ISA, _, LineNumber, Source, Codeobj, Vaddr, Hit, Latency, Stall, Idle"
        return self.write(f"att/{folder}/code.json", json.dumps({"code": rows, "header": header}))

    def lines(self):
        return [line.replace(".Lloop", "65526") for line in SUM.splitlines() if ":" != line[-1]]

    def stalls(self, *options):
        return [row["measured_stall"] for row in self.result(SUM, *options)["instructions"]]

    def test_stalls_stand_beside_the_predicted_ones(self):
        file = self.trace(self.lines())
        for path in file, file.parent, file.parent.parent:
            self.assertEqual(self.stalls("--measured", path), list(range(1, 13)))
        self.assertEqual(self.stalls("--measured", file, "--lines", "5-7"), [3, 4, 5])
        self.assertEqual(self.stalls(), [None] * 12)
        text = self.output(SUM, "--measured", file, "--view", "listing", "--waves", 1)
        self.assertRegex(text, r"line 14: stalls for 12 clocks each time, predicted 0")
        self.assertRegex(text, r"\d\.\d +5\.0 issue +\* s_waitcnt")

    def test_a_trace_may_leave_out_what_never_ran(self):
        lines = self.lines()
        lines[5:7] = None, None
        self.assertEqual(self.stalls("--measured", self.trace(lines))[4:8], [5, None, None, 8])

    def test_refusals(self):
        def refusal(path):
            return self.run_expecting(2, *self.arguments(SUM, "--measured", path)).stderr

        edited = [line.replace("v5", "v6") for line in self.lines()]
        self.assertIn("a trace of other code", refusal(self.trace(edited)))
        self.assertIn("a trace of other code", refusal(self.trace(self.lines(), name="other")))
        self.assertIn("holds 2 traces", refusal(self.trace([], folder="ui_output_2").parents[1]))
        self.assertIn("holds no code.json", refusal(self.write("empty/x", "").parent))
        self.assertIn("row 1 of", refusal(self.write("bad.json", '{"code": [["s_nop 0", 1]]}')))
        self.assertIn("no instructions", refusal(self.write("bad.json", '{"code": null}')))


class OldModels(ReportTest):
    def test_version_1_sets_the_default_latency_with_that_of_dram(self):
        for version, latency in (1, 400), (2, 454):
            model = self.write("m.json", json.dumps({"version": version,
                                                     "figures": {"memory.dram": 400}}))
            self.assertEqual(self.result(SUM, "--model", model)["memory"]["latency"], latency)


if __name__ == "__main__":
    unittest.main()
