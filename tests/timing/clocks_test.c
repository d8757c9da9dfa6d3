/* Every expected clock here is worked out from the published rules, as its comment shows. */
#include "support/unit.h"
#include "timing/analysed.h"

#define MOV "v_mov_b32 v9, 0\n"
#define LOAD(dst) "global_load_dword " dst ", v[0:1], off\n"
#define MFMA(acc) "v_mfma_f32_16x16x32_bf16 " acc ", v[0:3], v[4:7], " acc "\n"
#define WMMA "v_wmma_f32_16x16x16_f16 v[8:15], v[0:3], v[4:7], v[8:15]\n"

/* ---- GCN and CDNA ---- */

TEST(a_wave64_issues_every_fourth_clock_dependent_or_not)
{
    assert_issues("gfx950",
                  "v_mov_b32 v0, 1\nv_add_f32 v1, v0, v0\ns_mov_b32 s0, 0\ns_add_u32 s0, s0, 1", 0,
                  4, 8, 12);
}

TEST(a_transcendental_holds_the_vector_unit_but_not_the_wave)
{
    assert_issues("gfx950", "v_exp_f32 v0, v1\n" MOV, 0, 8);
    assert_issues("gfx906", "v_exp_f32 v0, v1\n" MOV, 0, 16);
    assert_issues("gfx906", "v_exp_f32 v0, v1\ns_mov_b32 s0, 0\n" MOV, 0, 4, 16);
}

TEST(a_nop_lasts_one_more_slot_than_its_operand)
{
    assert_issues("gfx942", MOV "s_nop 0\ns_nop 7\n" MOV, 0, 4, 8, 8 + 4 * 8);
    assert_issues("gfx1100", "s_nop 3\n" MOV, 0, 4);
}

TEST(pipeline_gaps_count_from_the_producer_and_need_no_dependency)
{
    assert_issues("gfx950", MOV "ds_read_b32 v0, v1", 0, 12);
    assert_issues("gfx950", MOV "s_nop 0\nds_read_b32 v0, v1", 0, 4, 12);
    assert_issues("gfx950", "v_readfirstlane_b32 s0, v0\n" MOV "s_mov_b32 s1, 0", 0, 4, 20);
    assert_issues("gfx950", "v_cmp_eq_u32 vcc, v0, v1\ns_cbranch_vccz next\nnext:\n" MOV, 0, 24,
                  28);
}

TEST(lds_writes_issue_more_slowly_the_wider_they_are)
{
    assert_issues("gfx950",
                  "ds_write_b16 v0, v1\nds_write_b64 v0, v[2:3]\nds_write_b128 v0, v[4:7]\n" MOV, 0,
                  8, 8 + 12, 8 + 12 + 20);
}

TEST(mfmas_chain_at_the_rate_of_their_passes)
{
    /* Four passes are 16 clocks, and 16-byte sources keep the vector unit for 8. */
    assert_issues("gfx950", MFMA("a[0:3]") MFMA("a[0:3]") MOV MOV MOV MFMA("a[0:3]"), 0, 16, 24, 28,
                  32, 36);
    /* Packed f32 waits for passes + 3 slots, and nothing overlaps an f32 MFMA of 8 passes. */
    assert_issues("gfx950", MFMA("a[0:3]") "v_pk_add_f32 v[8:9], v[8:9], v[8:9]", 0, 28);
    assert_issues("gfx942", "v_mfma_f32_16x16x4_f32 a[0:3], v0, v1, a[0:3]\n" MOV, 0, 32);
}

/* ---- Counters ---- */

TEST(a_wait_blocks_until_enough_loads_are_back)
{
    /* The memory path takes a dword load every 16 clocks, and each returns 100 after that. */
    assert_issues("gfx942", LOAD("v2") LOAD("v3") "s_waitcnt vmcnt(1)\ns_waitcnt vmcnt(0)\n" MOV, 0,
                  4, 100, 116, 120);
    assert_issues("gfx942", LOAD("v2") "s_waitcnt vmcnt(1)\ns_waitcnt lgkmcnt(0)", 0, 4, 8);
    assert_issues("gfx1100", "global_load_b32 v2, v[0:1], off\ns_waitcnt vmcnt(0)\n" MOV, 0, 100,
                  102);
    assert_issues("gfx1200", "global_load_b32 v2, v[0:1], off\ns_wait_dscnt 0\ns_wait_loadcnt 0", 0,
                  1, 100);
}

TEST(stores_have_their_own_counter_from_gfx10)
{
    const char *text = "global_store_dword v[0:1], v2, off\ns_waitcnt vmcnt(0)";
    assert_issues("gfx900", text, 0, 100);
    assert_issues("gfx1030", text, 0, 3);
}

TEST(a_wait_names_the_load_that_it_blocks_on)
{
    const wls_analysis *result =
        analysed("gfx942", on_waves(1), LOAD("v2") LOAD("v3") LOAD("v4") "s_waitcnt vmcnt(1)");
    /* The wave is free at 12, and the second load is back at 16 + 100. */
    assert_int_equal(result->rows[3].tally.cause, WLS_CAUSE_WAIT);
    assert_int_equal(result->rows[3].tally.blocker, 1);
    assert_int_equal(result->rows[3].tally.stall, 116 - 12);
    assert_int_equal(result->profile.causes.clocks[WLS_CAUSE_WAIT][WLS_UNIT_VMEM], 116 - 12);
}

TEST(a_full_counter_stalls_the_wave)
{
    /* vmcnt holds 15 on gfx803, so 15 loads go in each latency. */
    wls_analysis_options options = on_waves(1);
    options.machine.memory_clocks = 1500;
    options.iterations = 16;
    const wls_analysis *result = analysed("gfx803", options, "flat_load_dword v2, v[0:1]");
    assert_int_equal(result->issue_span, 1500);
    assert_int_equal(result->rows[0].tally.cause, WLS_CAUSE_COUNTER_FULL);
}

TEST(a_run_lasts_until_its_stores_have_left_the_unit)
{
#define STORE "global_store_dwordx4 v[0:1], v[4:7], off\n"
    const wls_analysis *result = analysed("gfx950", on_waves(1), STORE STORE STORE "s_endpgm");
    assert_int_equal(result->issue_span, 12);
    assert_int_equal(result->profile.clocks, 3 * (4 + 4 * 16));
}

TEST(deleting_a_wait_does_not_make_the_use_earlier_than_its_load)
{
    assert_issues("gfx942", LOAD("v2") "v_mov_b32 v3, v2", 0, 100);
}

TEST(only_the_first_scalar_load_of_a_kernel_misses)
{
#define SCALAR "s_load_dword s2, s[0:1], 0\ns_waitcnt lgkmcnt(0)\n"
    assert_issues("gfx950", SCALAR SCALAR, 0, 100 + 44, 148, 148 + 44);
}

/* ---- RDNA ---- */

TEST(a_dependent_instruction_issues_at_once_and_waits_in_the_queue)
{
    const char *chain = "v_mov_b32 v0, 1\nv_add_f32 v1, v0, v0\nv_add_f32 v2, v1, v1";
    const wls_analysis *result = analysed("gfx1100", on_waves(1), chain);
    assert_int_equal(result->rows[2].tally.issue, 2);
    assert_int_equal(result->rows[2].tally.start, 10);
    assert_int_equal(result->profile.clocks, 15);
    assert_issues("gfx1030", chain, 0, 5, 10);
}

TEST(a_delay_hint_takes_no_slot_and_holds_the_instructions_that_it_names)
{
    assert_issues("gfx1100",
                  "v_mov_b32 v0, 1\n"
                  "s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(TRANS32_DEP_1)\n"
                  "v_rcp_f32 v1, v0\n" MOV "v_mov_b32 v2, v1",
                  0, 1, 5, 6, 5 + 10);
}

TEST(a_scalar_result_reaches_the_vector_unit_later_than_the_scalar_one)
{
    assert_issues("gfx1100", "s_mov_b32 s0, 1\ns_add_u32 s1, s0, 1\nv_mov_b32 v0, s1", 0, 2, 2 + 7);
}

TEST(a_dual_pair_takes_one_clock_and_wave64_two)
{
    assert_issues("gfx1100", "v_dual_mov_b32 v0, 0 :: v_dual_mov_b32 v1, 0\n" MOV, 0, 1);
    assert_issues("gfx1030 wave64", MOV MOV MOV, 0, 2, 4);
}

TEST(ten_chained_wmmas_take_160_clocks_a_trip)
{
    const wls_analysis *result = analysed("gfx1201", on_waves(1),
                                          "top:\n" WMMA WMMA WMMA WMMA WMMA WMMA WMMA WMMA WMMA WMMA
                                          "s_sub_u32 s0, s0, 1\ns_cbranch_scc0 top");
    const wls_time_profile *loop = &result->loops[0].profile;
    assert_int_equal(loop->clocks, 160 * loop->trips);
    assert_int_equal(loop->bottleneck.unit, WLS_UNIT_MATRIX);
}

/* ---- Several waves ---- */

TEST(waves_share_a_unit_and_the_oldest_goes_first)
{
    const wls_analysis *result = analysed("gfx942", on_waves(4), MOV MOV MOV);
    assert_int_equal(result->profile.clocks, 4 * 3 * 4);
    assert_int_equal(result->issue_span, 8);
    assert_true(result->profile.use[WLS_UNIT_VALU] == 1);
}

TEST(waves_issue_to_different_units_together)
{
    /* The second wave is one slot behind the first all the way. */
    const wls_analysis *result =
        analysed("gfx942", on_waves(2), MOV "s_mov_b32 s0, 0\n" MOV "s_mov_b32 s0, 0");
    assert_int_equal(result->profile.clocks, 16 + 4);
}

TEST(a_second_copy_of_a_unit_doubles_its_rate)
{
    wls_analysis_options options = on_waves(4);
    override_figure(&options, WLS_UNIT_FIGURE(WLS_UNIT_VALU, WLS_COPIES), 2);
    assert_int_equal(analysed("gfx942", options, MOV MOV MOV)->profile.clocks, 2 * 3 * 4);
}

TEST(other_waves_hide_latency)
{
    /* The fourth wave's load starts at 3 * 16; then come its latency, the wait and the move. */
    const wls_analysis *result =
        analysed("gfx942", on_waves(4), LOAD("v2") "s_waitcnt vmcnt(0)\n" MOV);
    assert_int_equal(result->profile.clocks, 48 + 100 + 4 + 4);
}

TEST(priority_beats_age)
{
    /* The first wave lowers its priority at 12, so the second's two moves come before its last. */
    const wls_analysis *result =
        analysed("gfx942", on_waves(2), "s_setprio 3\n" MOV MOV "s_setprio 0\n" MOV);
    assert_int_equal(result->rows[4].tally.issue, 20);
}

TEST(a_barrier_holds_each_wave_until_the_last_arrives)
{
    wls_analysis_options options = on_waves(3);
    override_figure(&options, WLS_CLASS_FIGURE(WLS_CLASS_BARRIER, WLS_LATENCY), 8);
    const wls_analysis *result = analysed("gfx942", options, MOV MOV "s_barrier");
    assert_int_equal(result->rows[2].tally.issue, 3 * 8 + 8);
    assert_int_equal(result->rows[2].tally.cause, WLS_CAUSE_BARRIER);

    /* A signal does not wait. The third wave gets to it at 6. */
    result = analysed("gfx1200", options, MOV MOV "s_barrier_signal -1\ns_barrier_wait -1");
    assert_int_equal(result->rows[2].tally.issue, 2);
    assert_int_equal(result->rows[3].tally.issue, 6 + 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wave64_issues_every_fourth_clock_dependent_or_not),
        cmocka_unit_test(a_transcendental_holds_the_vector_unit_but_not_the_wave),
        cmocka_unit_test(a_nop_lasts_one_more_slot_than_its_operand),
        cmocka_unit_test(pipeline_gaps_count_from_the_producer_and_need_no_dependency),
        cmocka_unit_test(lds_writes_issue_more_slowly_the_wider_they_are),
        cmocka_unit_test(mfmas_chain_at_the_rate_of_their_passes),
        cmocka_unit_test(a_wait_blocks_until_enough_loads_are_back),
        cmocka_unit_test(stores_have_their_own_counter_from_gfx10),
        cmocka_unit_test(a_wait_names_the_load_that_it_blocks_on),
        cmocka_unit_test(a_full_counter_stalls_the_wave),
        cmocka_unit_test(a_run_lasts_until_its_stores_have_left_the_unit),
        cmocka_unit_test(deleting_a_wait_does_not_make_the_use_earlier_than_its_load),
        cmocka_unit_test(only_the_first_scalar_load_of_a_kernel_misses),
        cmocka_unit_test(a_dependent_instruction_issues_at_once_and_waits_in_the_queue),
        cmocka_unit_test(a_delay_hint_takes_no_slot_and_holds_the_instructions_that_it_names),
        cmocka_unit_test(a_scalar_result_reaches_the_vector_unit_later_than_the_scalar_one),
        cmocka_unit_test(a_dual_pair_takes_one_clock_and_wave64_two),
        cmocka_unit_test(ten_chained_wmmas_take_160_clocks_a_trip),
        cmocka_unit_test(waves_share_a_unit_and_the_oldest_goes_first),
        cmocka_unit_test(waves_issue_to_different_units_together),
        cmocka_unit_test(a_second_copy_of_a_unit_doubles_its_rate),
        cmocka_unit_test(other_waves_hide_latency),
        cmocka_unit_test(priority_beats_age),
        cmocka_unit_test(a_barrier_holds_each_wave_until_the_last_arrives),
    };
    return cmocka_run_group_tests(tests, NULL, forget_analysis);
}
