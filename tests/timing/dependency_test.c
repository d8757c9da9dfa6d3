/* Critical dependencies, the critical path and the bottleneck, on worked examples. */
#include "support/unit.h"
#include "timing/analysed.h"

static void assert_dependency(const wls_dependency *found, uint32_t producer, unsigned vgpr,
                              uint32_t cycles)
{
    assert_int_equal(found->cycles, cycles);
    assert_int_equal(found->producer, producer);
    assert_int_equal(found->number, WLS_VGPR0 + vgpr);
}

static const wls_row *last_row(const char *target, const char *text)
{
    const wls_analysis *result = analysed(target, on_waves(1), text);
    return &result->rows[result->row_count - 1];
}

TEST(the_slowest_operand_is_critical_in_either_position)
{
    /* The root is ready at 10 and the sum at 1 + 5; the product could have started at 2. */
#define PRODUCERS "v_sqrt_f32 v1, v0\nv_add_f32 v2, v0, v0\n"
    assert_dependency(&last_row("gfx1100", PRODUCERS "v_mul_f32 v3, v2, v1")->dependency, 0, 1, 8);
    const wls_row *row = last_row("gfx1100", PRODUCERS "v_mul_f32 v3, v1, v2");
    assert_dependency(&row->dependency, 0, 1, 8);
    assert_int_equal(row->operand_dependency_count, 2);
    assert_dependency(&row->operand_dependencies[0], 0, 1, 8);
    assert_dependency(&row->operand_dependencies[1], 1, 2, 4);
}

TEST(a_tie_goes_to_the_older_producer_and_then_the_lower_register)
{
    /* Both are ready at 10. */
#define TIED "v_sqrt_f32 v5, v0\ns_nop 3\nv_add_f32 v2, v0, v0\n"
    assert_dependency(&last_row("gfx1100", TIED "v_mul_f32 v3, v5, v2")->dependency, 0, 5, 4);
    assert_dependency(&last_row("gfx1100", TIED "v_mul_f32 v3, v2, v5")->dependency, 0, 5, 4);
#define PAIR "v_dual_mov_b32 v1, 0 :: v_dual_mov_b32 v2, 0\n"
    assert_dependency(&last_row("gfx1100", PAIR "v_mul_f32 v3, v2, v1")->dependency, 0, 1, 4);
    assert_dependency(&last_row("gfx1100", PAIR "v_mul_f32 v3, v1, v2")->dependency, 0, 1, 4);
}

TEST(a_tuple_has_several_producers)
{
    const wls_row *row =
        last_row("gfx1100", "v_rcp_f32 v1, v4\nv_mov_b32 v0, 0\nv_lshlrev_b64 v[2:3], 1, v[0:1]");
    assert_dependency(&row->dependency, 0, 1, 8);
}

TEST(a_value_that_is_ready_in_time_is_no_dependency)
{
    assert_int_equal(
        last_row("gfx1100", "v_mov_b32 v1, 0\ns_nop 3\nv_mov_b32 v2, v1")->dependency.cycles, 0);
    assert_int_equal(last_row("gfx942", "v_mov_b32 v1, 0\nv_mov_b32 v2, v1")->dependency.cycles, 0);
    assert_int_equal(last_row("gfx1100", "v_rcp_f32 v1, v0\nv_mov_b32 v1, 0")->dependency.cycles,
                     0);
}

TEST(a_partial_write_depends_falsely_on_the_last_write)
{
    const wls_row *row = last_row("gfx1100", "v_rcp_f32 v1, v0\nv_add_f16 v1.h, v2.l, v2.l");
    assert_dependency(&row->dependency, 0, 1, 9);
    assert_true(row->dependency.is_false);
    assert_int_equal(row->tally.start, 10);

    row = last_row("gfx1030", "v_rcp_f32 v1, v0\n"
                              "v_mov_b32_sdwa v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE");
    assert_dependency(&row->dependency, 0, 1, 9);

    /* A load need only finish after the earlier one, so it is not held up. */
    row = last_row("gfx900", "global_load_short_d16 v2, v[0:1], off\n"
                             "global_load_short_d16_hi v2, v[0:1], off");
    assert_dependency(&row->dependency, 0, 2, 100 - 4);
    assert_true(row->dependency.is_false);
    assert_int_equal(row->tally.issue, 4);
}

TEST(reading_one_half_does_not_depend_on_a_write_to_the_other)
{
#define HALF "v_rcp_f16 v1.h, v0.l\n"
    assert_int_equal(last_row("gfx1100", HALF "v_add_f16 v2.l, v1.l, v1.l")->dependency.cycles, 0);
    assert_dependency(&last_row("gfx1100", HALF "v_add_f16 v2.l, v1.h, v1.h")->dependency, 0, 1, 9);
}

TEST(the_critical_path_skips_what_runs_in_a_shadow)
{
    const wls_analysis *result = analysed("gfx942", on_waves(1),
                                          "global_load_dword v2, v[0:1], off\n"
                                          "v_mov_b32 v5, 0\n"
                                          "s_waitcnt vmcnt(0)\n"
                                          "v_add_f32 v3, v2, v2");
    const wls_time_profile *profile = &result->profile;
    assert_int_equal(profile->path_length, 3);
    assert_int_equal(profile->path[0].clocks, 100);
    assert_false(result->rows[1].critical);
    assert_int_equal(profile->bottleneck.unit, WLS_UNIT_VMEM);
    /* With no latency, four instructions take 16 clocks. */
    assert_int_equal(profile->bottleneck.without, 16);
    assert_string_equal(
        profile->bottleneck.sentence,
        "The latency of vector memory accesses takes 93% of the critical path, most "
        "of all at line 1; with no such latency, the whole would take 16 clocks, "
        "85% fewer.");
}

TEST(a_loop_carried_chain_sets_the_pace)
{
    wls_analysis_options options = on_waves(1);
    options.iterations = 100;
    const wls_analysis *result =
        analysed("gfx1030", options, "v_rcp_f32 v0, v1\nv_mov_b32 v7, 0\nv_add_f32 v1, v0, v0");
    const wls_time_profile *loop = &result->loops[0].profile;
    assert_int_equal(loop->clocks, (10 + 5) * loop->trips);
    assert_int_equal(result->profile.clocks, 1500);
    assert_int_equal(loop->path_length, 2);
    assert_false(loop->path[0].loop_carried);
    assert_int_equal(loop->path[1].instruction, 2);
    assert_true(loop->path[1].loop_carried);
    assert_dependency(&result->rows[0].dependency, 2, 1, 4);
}

TEST(more_waves_move_the_bottleneck_from_latency_to_the_unit)
{
    const char *text = "top:\n"
                       "global_load_dword v2, v[0:1], off\n"
                       "s_waitcnt vmcnt(0)\n"
                       "v_mfma_f32_32x32x8_f16 a[0:15], v[2:3], v[4:5], a[0:15]\n"
                       "s_cbranch_scc0 top";
    const wls_time_profile *loop = &analysed("gfx942", on_waves(1), text)->loops[0].profile;
    assert_int_equal(loop->clocks, (100 + 4 + 4 + 20) * loop->trips);
    assert_int_equal(loop->bottleneck.unit, WLS_UNIT_VMEM);
    loop = &analysed("gfx942", on_waves(8), text)->loops[0].profile;
    assert_int_equal(loop->clocks, 8 * 32 * loop->trips);
    assert_int_equal(loop->bottleneck.unit, WLS_UNIT_MATRIX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slowest_operand_is_critical_in_either_position),
        cmocka_unit_test(a_tie_goes_to_the_older_producer_and_then_the_lower_register),
        cmocka_unit_test(a_tuple_has_several_producers),
        cmocka_unit_test(a_value_that_is_ready_in_time_is_no_dependency),
        cmocka_unit_test(a_partial_write_depends_falsely_on_the_last_write),
        cmocka_unit_test(reading_one_half_does_not_depend_on_a_write_to_the_other),
        cmocka_unit_test(the_critical_path_skips_what_runs_in_a_shadow),
        cmocka_unit_test(a_loop_carried_chain_sets_the_pace),
        cmocka_unit_test(more_waves_move_the_bottleneck_from_latency_to_the_unit),
    };
    return cmocka_run_group_tests(tests, NULL, forget_analysis);
}
