"""One small kernel for each thing that the race check must see, or must see through.

v0 is the work-item, v1 four times that, v2 the same for the partner wave, v3 loaded data, s6 the
wave's number, and s4 an argument. v8 is stored at the end.
"""
import re
import unittest

from command import ROOT, CommandTest, waitless

START = """.amdgcn_target "amdgcn-amd-amdhsa--{target}"
.text
.type k,@function
k:
s_load_{words} s[8:9], s[0:1], 0
s_load_{words} s[4:5], s[0:1], 8
v_lshlrev_b32 v1, 2, v0
v_xor_b32 v2, {row}, v1
v_readfirstlane_b32 s6, v0
s_lshr_b32 s6, s6, {shift}
{wait}
global_load_{word} v3, v1, s[8:9]
v_mov_b32 v8, 0
{wait}
"""
END = """
{wait}
global_store_{word} v1, v8, s[8:9]
s_endpgm
.section .rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr 32
.amdhsa_next_free_sgpr 32
.amdhsa_user_sgpr_kernarg_segment_ptr 1
{mode}
.end_amdhsa_kernel
"""
DIALECTS = {
    "gfx950": {"words": "dwordx2", "word": "dword", "row": 256, "shift": 6, "wait": "s_waitcnt 0",
               "mode": ".amdhsa_accum_offset 32"},
    "gfx1250": {"words": "b64", "word": "b32", "row": 128, "shift": 5,
                "wait": "s_wait_kmcnt 0\ns_wait_loadcnt_dscnt 0",
                "mode": ".amdhsa_wavefront_size32 1"},
}
SYNC = "s_waitcnt 0; s_barrier; "
FLAG = "v_mov_b32 v4, 0; v_mov_b32 v5, 1; "  # one address and one value, for every work-item
ON_DATA = "v_readfirstlane_b32 s10, v3; s_cmp_eq_u32 s10, 0; "
# s10 is worked out from the loop's count by way of floating point.
LOOP_AND_TAIL = ("v_cvt_f32_u32 v6, s4; v_rcp_iflag_f32 v6, v6; v_cvt_u32_f32 v6, v6; "
                 "v_readfirstlane_b32 s10, v6; "
                 ".Lloop:; {access}; s_sub_u32 s4, s4, 1; s_cbranch_scc0 .Lloop; "
                 "s_cmp_eq_u32 {tested}, 1; s_cbranch_scc1 .Lend; {tail}; .Lend:")


class Shapes(CommandTest):
    def report(self, body, target="gfx950", size=256, flags=()):
        """Statements are parted by `;`. One that ends in `!RULE` must get that finding."""
        dialect = DIALECTS[target]
        text = (START.format(target=target, **dialect) + body.replace("; ", "\n")
                + END.format(**dialect))
        marks = {(number, rule) for number, line in enumerate(text.splitlines(), 1)
                 for rule in re.findall(r"!(\S+)", line)}
        path = self.write("k.s", text.replace("!", "// "))
        report = self.parse(waitless("check", path, "--format", "json", "--rule", "hazard=off",
                                     "--workgroup-size", str(size), *flags))
        self.assertEqual(report["not_analysed"], [])
        self.assertEqual({(finding["line"], finding["rule"]) for finding in report["findings"]},
                         marks, text)
        return report

    def expect(self, body, unproved=0, **options):
        self.assertEqual(self.report(body, **options)["summary"]["lds_unproved"], unproved)

    def test_a_finding_names_two_waves_and_a_byte(self):
        report = self.report("ds_write_b32 v1, v3; s_barrier; "
                             "ds_read_b32 v8, v2 !lds-race-missing-wait")
        waves = report["findings"][0]["waves"]
        self.assertEqual(waves["first"] ^ waves["second"], 1)
        self.assertEqual(waves["byte"] // 256, waves["first"])
        self.assertEqual(report["findings"][0]["needs"], "s_waitcnt lgkmcnt(0)")

    def test_a_count_that_is_unwritten_on_a_path_that_cannot_run_is_still_uniform(self):
        """Tensile loads its arguments under one of two tests of the same flag."""
        count = ("s_cmp_eq_u32 s4, 0; s_cbranch_scc1 .La; s_mov_b32 s20, {first}; .La:; "
                 "s_cmp_eq_u32 s4, 0; s_cbranch_scc0 .Lb; s_mov_b32 s20, s5; .Lb:; ")
        loop = (".Lloop:; ds_write_b32 v1, v3{mark}; " + SYNC +
                "ds_read_b32 v9, v2; {sync}v_add_u32 v8, v8, v9; "
                "s_sub_u32 s20, s20, 1; s_cbranch_scc0 .Lloop; s_barrier")
        self.expect(count.format(first="s4") + loop.format(mark="", sync=SYNC))
        self.expect(count.format(first="s4") + loop.format(mark=" !lds-race-missing-barrier",
                                                           sync="s_waitcnt 0; "))
        self.expect(ON_DATA + count.format(first="s10") + loop.format(mark="", sync=SYNC),
                    unproved=2)

    def test_a_mask_from_arithmetic_that_is_not_modelled_proves_no_race(self):
        guarded = ("v_cmpx_gt_u32 vcc, {}, v0; ds_write_b32 v1, v3; s_waitcnt 0; "
                   "ds_read_b32 v8, v1 offset:256")
        self.expect(guarded.format("s4") + " !lds-race-missing-barrier")
        # 64 again, so only the first wave runs.
        self.expect("v_cvt_f32_u32 v4, 64; v_cvt_u32_f32 v4, v4; " + guarded.format("v4"),
                    unproved=2)

    def test_what_is_not_searched_is_counted(self):
        self.expect("ds_write_b32 v1, v3; ds_read_b32 v8, v2", unproved=2, flags=["--no-races"])
        self.expect("s_mov_b32 m0, 0; global_load_lds_dword v1, s[8:9]; "
                    "ds_read_b32 v8, v1 !lds-dma-overlap", unproved=2, flags=["--no-races"])

    def test_one_wave_has_no_race(self):
        self.expect("ds_write_b32 v1, v3; ds_read_b32 v8, v2", size=64)

    def test_neighbouring_bytes_are_apart(self):
        self.expect("ds_write_b16 v1, v3; ds_read_u16 v8, v2 offset:2; " + SYNC)
        self.expect("ds_write_b16 v1, v3; ds_read_u8 v8, v2 offset:1 !lds-race-missing-barrier")

    def test_atomics_race_only_with_other_accesses(self):
        self.expect("ds_add_u32 v1, v3; ds_max_u32 v2, v3; " + SYNC + "ds_read_b32 v8, v1")
        self.expect("ds_add_u32 v1, v3; ds_read_b32 v8, v2 !lds-race-missing-barrier")

    def test_a_transposing_read_is_a_read(self):
        self.expect("v_lshlrev_b32 v4, 1, v1; v_lshlrev_b32 v5, 1, v2; ds_write_b32 v4, v3; "
                    "s_barrier; ds_read_b64_tr_b16 v[8:9], v5 !lds-race-missing-wait")

    def test_the_same_bytes_from_every_wave_are_harmless(self):
        lanes = "v_and_b32 v4, 252, v1; "
        self.expect(lanes + "ds_write_b32 v4, v4; ds_read_b32 v8, v4")
        self.expect(lanes + "ds_write_b32 v4, v3 !lds-race-same-address; " + SYNC
                    + "ds_read_b32 v8, v4")
        self.expect(lanes + "s_mov_b32 m0, 0; global_load_lds_dword v4, s[8:9]; s_waitcnt 0; "
                    "ds_read_b32 v8, v4")

    def test_a_reader_must_itself_have_written_those_bytes(self):
        def under(mask, mark=""):
            return (f"{FLAG}{mask}; ds_write_b32 v4, v5; s_mov_b64 exec, -1; "
                    f"ds_read_b32 v8, v4{mark}")

        def past(test):
            return f"{FLAG}{test}s_cbranch_scc1 .L; ds_write_b32 v4, v5; .L:; ds_read_b32 v8, v4"

        self.expect(under("s_mov_b64 exec, s[4:5]"))
        self.expect(under("v_and_b32 v6, 63, v0; v_cmpx_gt_u32 vcc, s4, v6"))
        self.expect(under("v_cmpx_gt_u32 vcc, s4, v0", " !lds-race-missing-barrier"))
        self.expect(under("v_cmpx_gt_u32 vcc, 7, v3", " !lds-race-missing-barrier"))
        self.expect(past("s_cmp_eq_u32 s4, 0; "))
        self.expect(past(ON_DATA), unproved=2)

    def test_the_halves_of_a_register_are_not_the_same_bytes(self):
        self.expect(FLAG + "s_cmp_eq_u32 s6, 0; s_cbranch_scc1 .L; ds_write_b16 v4, v5; "
                    "s_branch .M; .L:; ds_write_b16_d16_hi v4, v5 !lds-race-missing-barrier; .M:; "
                    + SYNC + "ds_read_b32 v8, v4")

    def test_waves_on_different_trips_do_not_write_the_same(self):
        loop = (FLAG + "s_mov_b32 s10, s5; .L:; s_mul_i32 s10, s10, s10; {value}"
                "ds_write_b32 v4, v5; {sync}s_cmp_lt_u32 s10, s4; s_cbranch_scc1 .L; "
                "ds_read_b32 v8, v4")
        counted = "v_mov_b32 v5, s10; "
        self.expect(loop.format(value="", sync=""))
        self.expect(loop.format(value=counted, sync=SYNC))
        self.expect(loop.format(value=counted, sync=""), unproved=2)

    def test_what_a_branch_chooses_differs_between_waves_if_the_branch_does(self):
        def chosen(test, first, second):
            return (f"{FLAG}{test}s_mov_b32 s11, {first}; s_cbranch_scc1 .L; "
                    f"s_mov_b32 s11, {second}; .L:; " + SYNC)

        stored = "v_mov_b32 v5, s11; ds_write_b32 v4, v5; " + SYNC + "ds_read_b32 v8, v4"
        tested = ("s_cmp_eq_u32 s11, 0; s_cbranch_scc1 .M; ds_write_b32 v1, v3; s_branch .N; "
                  ".M:; ds_read_b32 v8, v2; .N:; " + SYNC)
        for values in [(0, 1), ("s4", "s5")]:
            self.expect(chosen("s_cmp_eq_u32 s4, 0; ", *values) + stored)
            self.expect(chosen("s_cmp_eq_u32 s4, 0; ", *values) + tested)
            self.expect(chosen(ON_DATA, *values) + stored, unproved=1)
        self.expect(chosen(ON_DATA, "s4", "s5") + tested, unproved=2)
        self.report(chosen(ON_DATA, 0, 1) + tested.replace("v2", "v2 !lds-race-missing-barrier"))
        self.expect(chosen("s_cmp_eq_u32 s6, 0; ", "s4", "s5") + tested, unproved=2)

    def test_waves_may_part_at_a_branch_on_exec(self):
        some = "v_cmpx_eq_u32 vcc, 0, v3; s_cbranch_execz .M; "
        self.expect(some + "ds_write_b32 v1, v3; s_branch .N; .M:; s_mov_b64 exec, -1; "
                    "ds_read_b32 v8, v2; .N:; s_mov_b64 exec, -1; " + SYNC, unproved=2)
        self.expect("s_mov_b32 s12, 0; " + some + "s_mov_b32 s12, 256; .M:; s_mov_b64 exec, -1; "
                    "v_add_u32 v4, s12, v1; ds_write_b32 v4, v3; " + SYNC + "ds_read_b32 v8, v1",
                    unproved=1)

    def test_a_result_that_is_never_used_is_harmless(self):
        self.expect("ds_write_b32 v1, v3; ds_read_b32 v9, v2; " + SYNC)

    def test_only_the_used_part_of_a_wide_read_can_race(self):
        pair = "ds_write_b32 v1, v3; ds_read2_b32 v[10:11], v1 offset1:64{}; s_waitcnt 0; "
        self.expect(pair.format("") + "v_mov_b32 v8, v10")
        self.expect(pair.format(" !lds-race-missing-barrier") + "v_mov_b32 v8, v11")
        wide = ("v_lshlrev_b32 v4, 3, v0; v_xor_b32 v5, 512, v4; ds_write_b32 v5, v3 offset:4; "
                "ds_read_b64{} v[10:11], v4{}; s_waitcnt 0; v_mov_b32 v8, v10")
        self.expect(wide.format("", ""))
        self.expect(wide.format("_tr_b16", " !lds-race-missing-barrier"))

    def test_a_copy_of_its_own_that_may_hold_the_same_is_no_race(self):
        self.expect("v_and_b32 v4, 252, v1; global_load_dword v5, v4, s[8:9]; s_waitcnt 0; "
                    "v_mul_f32 v5, 2.0, v5; ds_write_b32 v4, v5; ds_read_b32 v8, v4", unproved=2)

    def test_a_stride_keeps_waves_apart_on_any_trips(self):
        def loop(stride, offset=0):
            return (f"v_add_u32 v4, {offset}, v1; s_mov_b32 s10, 0; .L:; ds_write_b32 v4, v3; "
                    f"v_add_u32 v4, {stride}, v4; s_add_u32 s10, s10, 1; s_cmp_lt_u32 s10, s4; "
                    "s_cbranch_scc1 .L; " + SYNC + "ds_read_b32 v8, v2")

        self.expect(loop(1024))
        self.expect(loop(3072, 2))
        self.expect(loop(1536), unproved=1)
        self.expect("v_mul_u32_u24 v4, 1024, v3; v_add_u32 v4, v4, v1; ds_write_b32 v4, v3")
        self.expect("v_mul_u32_u24 v4, 1024, v3; v_add_u32 v4, v4, v1; v_cmpx_ne_u32 vcc, 63, v0; "
                    "v_cmpx_ne_u32 vcc, 127, v0; v_cmpx_ne_u32 vcc, 191, v0; "
                    "ds_write_b64 v4, v[2:3]; s_mov_b64 exec, -1", unproved=1)

    def test_waves_may_take_turns(self):
        self.expect("v_and_b32 v4, 252, v1; s_mov_b32 s10, 0; .L:; s_cmp_eq_u32 s10, s6; "
                    "s_cbranch_scc0 .K; ds_read_b32 v9, v4; s_waitcnt 0; v_add_u32 v9, v9, v3; "
                    "ds_write_b32 v4, v9; .K:; " + SYNC + "s_add_u32 s10, s10, 1; "
                    "s_cmp_lt_u32 s10, 4; s_cbranch_scc1 .L; ds_read_b32 v8, v4")

    def test_only_the_first_trip_is_the_first(self):
        def loop(start, is_first, step, mark=""):
            return (f"s_mov_b32 s10, {start}; .L:; s_cmp_{is_first}; s_cbranch_scc1 .K; s_barrier; "
                    f".K:; ds_write_b32 v1, v3{mark}; " + SYNC + "ds_read_b32 v9, v2; s_waitcnt 0; "
                    f"v_add_u32 v8, v8, v9; s_add_u32 s10, s10, {step}; s_cmp_lg_u32 s10, s4; "
                    "s_cbranch_scc1 .L")

        race = " !lds-race-missing-barrier"
        self.expect(loop(0, "eq_u32 s10, 0", 1))
        self.expect(loop(0, "lt_i32 s10, 1", 1))
        self.expect(loop(8, "gt_i32 s10, 7", -1))
        self.expect(loop("s5", "eq_u32 s10, s5", 64))
        self.report(loop("s5", "le_i32 s10, s5", -1, race))
        self.report(loop(-2, "eq_u32 s10, 0", 1, race))
        self.report(loop(0, "eq_u32 s10, 0", 0x40000000, race))

    def test_lanes_under_one_mask_need_not_run_together(self):
        """Lane (i, j) of a 16 by 16 group divides a[i][k] by a[k][k] if j == k and i > k."""
        self.report("v_and_b32 v4, 15, v0; v_lshrrev_b32 v5, 4, v0; v_mul_u32_u24 v6, 68, v4; "
                    "v_cmpx_eq_u32 vcc, s4, v4; v_cmpx_lt_u32 vcc, s4, v5; ds_read_b32 v8, v6; "
                    "s_waitcnt 0; ds_write_b32 v1, v8; s_mov_b64 exec, -1; " + SYNC)

    def test_a_later_trip_with_fewer_lanes_does_not_replace_a_result(self):
        self.expect("ds_write_b32 v1, v3; s_mov_b32 s10, 0; .L:; s_mov_b64 exec, -1; "
                    "v_cmpx_lt_u32 vcc, s10, v3; ds_read_b32 v9, v2 !lds-race-missing-barrier; "
                    "s_waitcnt 0; s_add_u32 s10, s10, 1; s_cmp_lt_u32 s10, s4; s_cbranch_scc1 .L; "
                    "v_mov_b32 v9, 0; s_mov_b64 exec, -1; v_mov_b32 v8, v9")

    def test_a_loaded_address_is_undecided_unless_barriers_part_it(self):
        self.expect("ds_write_b32 v1, v3; " + SYNC + "ds_read_b32 v8, v3")
        self.expect("ds_write_b32 v1, v3; ds_read_b32 v8, v3; " + SYNC, unproved=2)

    def test_a_flag_in_lds_leaves_what_it_guards_undecided(self):
        report = self.report(
            "v_mov_b32 v4, 0x1000; s_cmp_eq_u32 s6, 0; s_cbranch_scc0 .Lspin; "
            "ds_write_b32 v1, v3; s_waitcnt 0; ds_write_b32 v4, v4; s_branch .Lend; "
            ".Lspin:; ds_read_b32 v5, v4; s_waitcnt 0; v_cmp_eq_u32 vcc, 0, v5; "
            "s_cbranch_vccnz .Lspin; ds_read_b32 v8, v2; .Lend:")
        self.assertGreater(report["summary"]["lds_unproved"], 0)

    def test_masks_that_exclude_each_other_are_no_race(self):
        def guarded(test, access):
            return (f"v_cmp_{test}_u32 vcc, s4, v4; s_and_saveexec_b64 s[10:11], vcc; {access}; "
                    "s_mov_b64 exec, s[10:11]; ")

        first = "v_mov_b32 v4, v1; " + guarded("gt", "ds_write_b32 v1, v3") + "v_mov_b32 v4, v2; "
        self.expect(first + guarded("gt", "ds_read_b32 v8, v2 !lds-race-missing-barrier"))
        self.expect(first + guarded("le", "ds_read_b32 v8, v2"), unproved=2)

    def test_a_counted_loop_ends_with_the_right_buffer(self):
        loop = ("s_mov_b32 s7, {}; v_mov_b32 v4, v1; .Lloop:; v_xor_b32 v4, 0x400, v4; " + SYNC
                + "ds_write_b32 v4, v3; s_sub_u32 s7, s7, 1; s_cmp_lg_u32 s7, 0; "
                "s_cbranch_scc1 .Lloop; ds_read_b32 v8, v2")
        self.expect(loop.format(5))
        self.expect(loop.format(6) + " !lds-race-missing-barrier")

    def test_addresses_that_lanes_swap_are_followed(self):
        swap = "v_mov_b32 v4, v1; v_mov_b32 v5, {}; v_permlane32_swap_b32 v4, v5; "
        self.expect(swap.format("v1") + "ds_write_b32 v1, v3; ds_read_b32 v8, v4; " + SYNC)
        self.expect(swap.format("v2") + "ds_write_b32 v1, v3; "
                    "ds_read_b32 v8, v4 !lds-race-missing-barrier")

    def test_addresses_that_registers_swap_are_followed(self):
        swap = "ds_write_b32 v1, v3; v_mov_b32 v4, v1; v_swap_b32 v4, v2; "
        self.expect(swap + "ds_read_b32 v8, v2; " + SYNC)
        self.expect(swap + "ds_read_b32 v8, v4 !lds-race-missing-barrier")

    def test_a_branch_on_a_quotient_from_vector_code_is_uniform(self):
        self.expect("v_cvt_f32_u32 v4, s4; v_cvt_u32_f32 v4, v4; v_cmpx_eq_u32 vcc, s5, v4; "
                    "v_add_u32 v4, 1, v4; s_mov_b64 exec, -1; v_readfirstlane_b32 s7, v4; "
                    "s_cmp_eq_u32 s7, 0; s_cbranch_scc1 .Lend; ds_write_b32 v1, v3; " + SYNC
                    + "ds_read_b32 v8, v2; .Lend:; " + SYNC)

    def severities(self, body):
        findings = sorted(self.report(body)["findings"], key=lambda finding: finding["line"])
        return [finding["severity"] for finding in findings]

    def test_a_race_past_a_branch_on_a_computed_remainder_is_a_warning(self):
        """A tail that picks its buffer so may never pick the one that the last trip filled."""
        write, read = "ds_write_b32 v1, v3", "ds_read_b32 v8, v2 !lds-race-missing-"
        transfer = "s_lshl_b32 m0, s6, 8; global_load_lds_dword v1, s[8:9]"
        for access, use, is_repaired in ((write, f"s_barrier; {read}wait", True),
                                         (write, f"{read}barrier", False),
                                         (transfer, "ds_read_b32 v8, v1 !lds-dma-overlap", True)):
            for tested, severity in (("s5", "error"), ("s10", "warning")):
                body = LOOP_AND_TAIL.format(access=access, tested=tested, tail=use)
                self.assertEqual(self.severities(body), [severity])
            options = (self.folder / "k.s", "--workgroup-size", "256", "--rule", "hazard=off")
            self.run_expecting(0, "fix", *options, "--in-place")
            left = self.json_expecting(0, "check", *options)["findings"]
            self.assertEqual(len(left), 0 if is_repaired else 1)

    def test_that_holds_for_an_access_before_the_loop_but_not_for_one_after_it(self):
        write = "ds_write_b32 v1, v3; "
        body = LOOP_AND_TAIL.format(access="s_nop 0", tested="s10",
                                    tail="ds_read_b32 v8, v2 !lds-race-missing-barrier")
        self.assertEqual(self.severities(write + body), ["warning"])
        self.assertEqual(self.severities(body.replace("s_cmp_eq", write + "s_cmp_eq")), ["error"])

    def test_a_warning_past_such_a_branch_hides_no_error(self):
        def severities(first_use, rule):
            tail = (f"ds_write_b32 v1, v3 offset:1024; {first_use}; "
                    f"ds_read_b32 v9, v2 offset:1024 !{rule}; s_waitcnt 0; v_add_u32 v8, v8, v9")
            return self.severities(
                LOOP_AND_TAIL.format(access="ds_write_b32 v1, v3", tested="s10", tail=tail))

        self.assertEqual(severities("s_barrier; ds_read_b32 v8, v2", "lds-race-missing-wait"),
                         ["error"])
        self.assertEqual(severities("ds_read_b32 v8, v2 !lds-race-missing-barrier",
                                    "lds-race-missing-barrier"), ["warning", "error"])

    def test_what_was_found_stands_when_the_graph_of_feasible_paths_is_past_the_budget(self):
        """Nine flags that are each tested twice make 512 copies of the code between."""
        def on_flags(branch, label, action):
            return "".join(f"s_bitcmp1_b32 s4, {bit}; {branch} .L{label}{bit}; "
                           f"{action.format(10 + bit)}; .L{label}{bit}:; " for bit in range(9))

        sync = "s_waitcnt lgkmcnt(0); s_barrier; "
        exchange = (f"ds_write_b32 v1, v3; {sync}ds_read_b32 v9, v2; {sync}"
                    "v_add_u32 v8, v8, v9; ")
        self.expect("ds_write_b32 v1, v3; s_barrier; ds_read_b32 v8, v2 !lds-race-missing-wait; "
                    + SYNC + on_flags("s_cbranch_scc1", "load", "global_load_dword v{}, v1, s[8:9]")
                    + 60 * exchange + on_flags("s_cbranch_scc0", "zero", "v_mov_b32 v{}, 0")
                    + "global_load_dword v4, v1, s[8:9]; v_add_u32 v8, v8, v4 !missing-wait")

    def test_fix_leaves_a_race_alone_if_its_path_cannot_run(self):
        self.expect("s_cmp_lt_u32 s4, 4; s_cbranch_scc0 .Lnone; ds_write_b32 v1, v3; .Lnone:; "
                    "s_barrier; s_cmp_gt_u32 s4, 8; s_cbranch_scc0 .Lend; ds_read_b32 v8, v2; "
                    ".Lend:")
        path = self.folder / "k.s"
        fixed = self.run_expecting(0, "fix", path, "--workgroup-size", "256", "--rule",
                                   "hazard=off", "-o", self.folder / "fixed.s")
        self.assertEqual((self.folder / "fixed.s").read_text(), path.read_text(), fixed.stderr)

    def test_a_barrier_that_only_some_waves_reach(self):
        self.expect("s_cmp_lt_u32 s6, 2; s_cbranch_scc1 .Lon; s_barrier !barrier-count; .Lon:; "
                    "s_barrier")

    def test_an_access_past_known_lds(self):
        body = "ds_write_b32 v1, v3{}; " + SYNC + "ds_read_b32 v8, v2"
        self.expect(body.format(""), flags=["--lds-bytes", "1024"])
        self.expect(body.format(" !lds-past-allocation"), flags=["--lds-bytes", "512"])

    def test_an_unused_read_past_known_lds_is_excused_only_as_a_loops_prefetch(self):
        report = self.json_expecting(1, "check", "--lds-bytes", "0",
                                     ROOT / "tests/faults/overruns.s")
        self.assertEqual([(found["line"], found["rule"]) for found in report["findings"]],
                         [(6, "register-past-allocation"), (7, "register-past-allocation"),
                          (9, "lds-past-allocation")])
        self.expect(".Ltile:; ds_read_b32 v9, v1 offset:4096; s_waitcnt 0; s_sub_u32 s4, s4, 1; "
                    "s_cbranch_scc0 .Ltile", flags=["--lds-bytes", "1024"])

    def test_a_split_barrier_orders_what_is_done_at_its_signal(self):
        self.expect("ds_store_b32 v1, v3; s_wait_dscnt 0; s_barrier_signal -1; s_barrier_wait -1; "
                    "ds_load_b32 v8, v2", target="gfx1250")
        self.expect("ds_store_b32 v1, v3; s_barrier_signal -1; s_wait_dscnt 0; s_barrier_wait -1; "
                    "ds_load_b32 v8, v2 !lds-race-missing-wait", target="gfx1250")
        self.expect("s_barrier_signal -1; s_barrier_signal -1 !barrier-pairing; s_barrier_wait -1",
                    target="gfx1250")

    def test_a_named_barrier_orders_only_its_own_waves(self):
        pairs = ("s_lshr_b32 s7, s6, 1; s_add_u32 m0, s7, 0x20001; s_barrier_init m0; "
                 "s_barrier_join m0; s_barrier_signal -1; s_barrier_wait -1; ds_store_b32 v1, v3; "
                 "s_wait_dscnt 0; s_barrier_signal m0; s_barrier_wait 1; ")
        self.expect(pairs + "ds_load_b32 v8, v2", target="gfx1250", size=128)
        self.expect(pairs + "v_xor_b32 v2, 256, v1; ds_load_b32 v8, v2 !lds-race-missing-barrier",
                    target="gfx1250", size=128)


if __name__ == "__main__":
    unittest.main()
