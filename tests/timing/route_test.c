/* Paths and trip counts on worked examples, and what must hold of any program. */
#include "executor/random_program.h"
#include "support/unit.h"
#include "timing/analysed.h"
#include "timing/predict.h"

#define MOV "v_mov_b32 v9, 0\n"

static const char diamond[] = "s_cbranch_scc0 short\n" MOV MOV MOV "s_branch join\n"
                              "short:\n" MOV "join:\ns_endpgm";

TEST(the_route_takes_the_longer_arm_unless_told_otherwise)
{
    /* A branch costs 4 if it is not taken, and 20 if it is. */
    wls_analysis_options options = on_waves(1);
    const wls_analysis *result = analysed("gfx942", options, diamond);
    assert_int_equal(result->issue_span, 4 + 3 * 4 + 20);
    assert_int_equal(result->rows[5].tally.executions, 0);
    options.shortest = true;
    result = analysed("gfx942", options, diamond);
    assert_int_equal(result->issue_span, 20 + 4);
    assert_string_equal(result->blocks[1], "short");
}

static const char nest[] = "outer:\n" MOV "inner:\n" MOV MOV "s_cbranch_scc0 inner\n"
                           "s_cbranch_scc1 outer\ns_endpgm";

TEST(nested_loops_multiply_however_many_trips_they_make)
{
    static const uint64_t cases[][2] = {{1, 1}, {2, 3}, {7, 1000}, {1001, 13}, {99991, 100003}};
    for (size_t i = 0; i < WLS_COUNT_OF(cases); i++) {
        uint64_t outer = cases[i][0], inner = cases[i][1];
        wls_trip_count counts[] = {{"outer", outer, false}, {"inner", inner, false}};
        wls_analysis_options options = on_waves(1);
        options.trip_counts.items = counts;
        options.trip_counts.count = 2;
        const wls_analysis *result = analysed("gfx942", options, nest);
        /* The last trip of each loop saves 16, since its branch is not taken. */
        uint64_t trip = 4 + (28 * inner - 16) + 20;
        assert_int_equal(result->issue_span, outer * trip - 16);
        assert_int_equal(result->rows[1].tally.executions, outer * inner);
        assert_int_equal(result->rows[5].tally.issue, result->issue_span);
        assert_int_equal(result->loops[0].profile.clocks, trip * result->loops[0].profile.trips);
        assert_int_equal(result->loops[1].profile.clocks, 28 * result->loops[1].profile.trips);
    }
}

TEST(one_loop_can_be_picked)
{
    wls_analysis_options options = on_waves(1);
    options.loop = "inner";
    const wls_analysis *result = analysed("gfx942", options, nest);
    assert_int_equal(result->loop_count, 1);
    assert_int_equal(result->profile.clocks, 28 * WLS_DEFAULT_TRIPS);
    options.loop = "elsewhere";
    assert_null(analysed("gfx942", options, nest));
}

TEST(a_loop_with_its_test_at_the_top_leaves_from_there)
{
    const wls_analysis *result = analysed(
        "gfx942", on_waves(1), "top:\ns_cbranch_scc0 done\n" MOV "s_branch top\ndone:\ns_endpgm");
    assert_int_equal(result->rows[0].tally.executions, WLS_DEFAULT_TRIPS);
    assert_int_equal(result->issue_span, (WLS_DEFAULT_TRIPS - 1) * 28 + 20);
}

TEST(a_loop_with_no_exit_still_ends)
{
    const wls_analysis *result = analysed("gfx942", on_waves(2), "top:\ns_barrier\ns_branch top");
    assert_int_equal(result->rows[0].tally.executions, WLS_DEFAULT_TRIPS);
}

TEST(two_calls_to_one_subroutine_are_not_a_loop)
{
#define CALL "s_call_b64 s[4:5], .Lwork\n"
    const wls_analysis *result =
        analysed("gfx942", on_waves(1),
                 "kernel:\n" CALL CALL "s_endpgm\n.Lwork:\n" MOV "s_setpc_b64 s[4:5]");
    assert_int_equal(result->loop_count, 0);
    assert_int_equal(result->calls, 2);
    assert_int_equal(result->issue_span, 20 + 20);
}

static uint64_t total_of(const wls_charges *charges)
{
    uint64_t total = 0;
    for (unsigned cause = 0; cause < WLS_CAUSE_COUNT; cause++)
        for (unsigned unit = 0; unit < WLS_UNIT_COUNT; unit++)
            total += charges->clocks[cause][unit];
    return total;
}

static void assert_consistent(const wls_analysis *result)
{
    assert_int_equal(total_of(&result->profile.causes), result->profile.clocks);
    assert_true(result->issue_span <= result->profile.clocks);
    for (uint32_t i = 0; i < result->loop_count; i++)
        assert_int_equal(total_of(&result->loops[i].profile.causes),
                         result->loops[i].profile.clocks);

    uint64_t executed = 0, on_path = 0;
    for (uint32_t i = 0; i < result->row_count; i++)
        executed += result->rows[i].tally.executions;
    assert_int_equal(executed, result->profile.instructions);
    /* If no trip was left out, the critical path spans the whole run. */
    for (uint32_t i = 0; i < result->profile.path_length; i++)
        on_path += result->profile.path[i].clocks;
    if (result->moment_count == executed)
        assert_int_equal(on_path, result->profile.clocks);
}

TEST(every_clock_of_a_random_program_is_charged_once)
{
    wls_arena arena = {0};
    for (uint64_t seed = 0; seed < UINT64_C(20) * WLS_FAMILY_COUNT; seed++) {
        program_shape shape = {random_program_chips[seed % WLS_FAMILY_COUNT], seed,
                               .statements = 60};
        wls_analysis_options options = on_waves(1 + seed % 4);
        options.iterations = seed % 5 ? 3 : 40;
        options.shortest = seed % 7 == 0;
        options.timeline = true;
        assert_consistent(analysed(NULL, options, random_program(&arena, shape)));
        wls_arena_reset(&arena);
    }
    wls_arena_free(&arena);
}

TEST(a_weighted_loop_is_within_two_percent_of_the_same_code_written_out)
{
    static const char body[] = "global_load_dwordx2 v[2:3], v[0:1], off\n"
                               "ds_read_b64 v[4:5], v6\n"
                               "s_waitcnt vmcnt(3) lgkmcnt(1)\n"
                               "v_exp_f32 v7, v7\n" MOV;
    wls_arena arena = {0};
    wls_builder unrolled = {.arena = &arena};
    for (int trip = 0; trip < 2000; trip++)
        wls_append(&unrolled, wls_text_of(body));
    for (uint32_t waves = 1; waves <= 8; waves *= 2) {
        for (const char *const *chip = (const char *[]){"gfx942", "gfx1030", NULL}; *chip; chip++) {
            wls_analysis_options options = on_waves(waves);
            override_figure(&options, WLS_FETCH_MISS, 0); /* written out, it outgrows the cache */
            uint64_t exact = analysed(*chip, options, wls_built(&unrolled))->profile.clocks;
            options.iterations = 2000;
            assert_in_range(analysed(*chip, options, body)->profile.clocks, exact - exact / 50,
                            exact + exact / 50);
        }
    }
    wls_arena_free(&arena);
}

TEST(the_quick_prediction_is_the_default_analysis)
{
    const wls_analysis *result = analysed("gfx942", (wls_analysis_options){.waves = 0}, nest);
    loaded *program = load_assembly("gfx942", nest);
    uint64_t cycles, elapsed[6] = {0}, span = 0;
    wls_error error;
    assert_int_equal(wls_predict_clocks(&program->cfg, 0, &program->arena, &program->scratch,
                                        &cycles, elapsed, &error),
                     WLS_OK);
    for (size_t i = 0; i < WLS_COUNT_OF(elapsed); i++)
        span += elapsed[i];
    assert_int_equal(cycles, result->profile.clocks);
    assert_int_equal(span, result->issue_span);
    unload(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_route_takes_the_longer_arm_unless_told_otherwise),
        cmocka_unit_test(nested_loops_multiply_however_many_trips_they_make),
        cmocka_unit_test(one_loop_can_be_picked),
        cmocka_unit_test(a_loop_with_its_test_at_the_top_leaves_from_there),
        cmocka_unit_test(a_loop_with_no_exit_still_ends),
        cmocka_unit_test(two_calls_to_one_subroutine_are_not_a_loop),
        cmocka_unit_test(every_clock_of_a_random_program_is_charged_once),
        cmocka_unit_test(a_weighted_loop_is_within_two_percent_of_the_same_code_written_out),
        cmocka_unit_test(the_quick_prediction_is_the_default_analysis),
    };
    return cmocka_run_group_tests(tests, NULL, forget_analysis);
}
