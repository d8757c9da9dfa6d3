/* The counter type, and the interface through which other passes drive a tracker. */
#include "waits/expect.h"

#include "check/waits/tracker.h"

/* Steps all but the last instruction, compares the last one's needs, and sees that the cautious
 * wait meets them. */
static void expect_needs(wls_tracker_options options, const char *text, const char *required,
                         const char *cautious)
{
    loaded *program = load_assembly("gfx942", text);
    const wls_function *function = program->cfg.function;
    wls_tracker *tracker = wls_new_tracker(&program->scratch, &program->cfg, &options);
    wls_tracker_enter(tracker);
    for (uint32_t i = 0; i + 1 < function->instruction_count; i++)
        wls_tracker_step(tracker, i);
    wls_needs needs;
    assert_true(wls_tracker_needs(tracker, function->instruction_count - 1, &needs));
    assert_string_equal(wls_wait_text(&program->arena, &function->target, &needs.required),
                        required);
    assert_string_equal(wls_wait_text(&program->arena, &function->target, &needs.cautious),
                        cautious);
    wls_tracker_wait(tracker, &needs.cautious);
    assert_false(wls_tracker_needs(tracker, function->instruction_count - 1, &needs));
    unload(program);
}

TEST(a_counter_brackets_its_scores)
{
    wls_target target;
    wls_error error;
    assert_int_equal(wls_parse_target(wls_text_of("gfx900"), &target, &error), WLS_OK);
    wls_counters counters;
    wls_init_counters(&counters, &target);
    wls_counter *exports = &counters.of[WLS_CNT_EXP];
    assert_int_equal(wls_counter_capacity(exports), 7);
    assert_int_equal(wls_counter_capacity(&counters.of[WLS_CNT_STORE]), 0);
    wls_counter_raise(exports, 1);
    uint32_t first = wls_counter_score(exports, 0);
    wls_counter_raise(exports, 6);
    assert_true(wls_counter_is_pending(exports, first));
    wls_counter_raise(exports, 1);
    assert_false(wls_counter_is_pending(exports, first));
    assert_int_equal(wls_counter_outstanding(exports), 7);
    wls_counter_wait(exports, 2);
    wls_counter_wait(exports, 5);
    assert_true(wls_counter_is_pending(exports, wls_counter_score(exports, 1)));
    assert_false(wls_counter_is_pending(exports, wls_counter_score(exports, 2)));
}

TEST(caution_adds_what_any_source_demands)
{
    wls_tracker_options options = {.doubts = true};
    expect_needs(options, "ds_read_b32 v0, v9\nds_read_b32 v0, v9\n", "", "s_waitcnt lgkmcnt(0)");
    expect_needs(
        options,
        repeated("ds_read_b32 v0, v9\n", 20, "ds_write_b32 v9, v8\n", "v_mov_b32 v1, v0\n"), "",
        "s_waitcnt lgkmcnt(14)");
    const char *past_flat = "global_load_dword v0, v[8:9], off\n"
                            "global_load_dword v1, v[8:9], off\n"
                            "flat_store_dword v[8:9], v7\n"
                            "v_mov_b32 v2, v0\n";
    expect_needs(options, past_flat, "s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0)");
    options.tracking = WLS_TRACK_BRACKETS;
    expect_needs(options, past_flat, "s_waitcnt vmcnt(0)", "s_waitcnt vmcnt(0)");
}

TEST(bounds_count_every_possible_increment_and_join_by_the_greater)
{
    loaded *program = load_assembly("gfx803", "s_load_dwordx2 s[8:9], s[0:1], 0\n"
                                              "flat_load_dword v0, v[8:9]\n"
                                              "s_waitcnt lgkmcnt(1)\n");
    wls_tracker_options options = {.flat = WLS_FLAT_GLOBAL, .bounds = true};
    wls_tracker *tracker = wls_new_tracker(&program->scratch, &program->cfg, &options);
    wls_wait_state joined = {0};
    wls_tracker_enter(tracker);
    wls_tracker_step(tracker, 0);
    wls_tracker_step(tracker, 1);
    assert_true(wls_tracker_join(tracker, &joined, NULL));
    wls_tracker_step(tracker, 2);
    assert_int_equal(wls_tracker_bound(tracker, WLS_CNT_DS), 1);
    assert_false(wls_tracker_join(tracker, &joined, NULL));
    wls_tracker_load(tracker, &joined);
    assert_int_equal(wls_tracker_bound(tracker, WLS_CNT_DS), 3);
    assert_int_equal(wls_tracker_bound(tracker, WLS_CNT_LOAD), 1);
    unload(program);
}

TEST(a_state_does_not_grow_with_the_code)
{
    loaded *program =
        load_assembly("gfx1030", repeated("", 1000, "s_load_dword s8, s[0:1], 0\n", ""));
    wls_tracker *tracker =
        wls_new_tracker(&program->scratch, &program->cfg, &(wls_tracker_options){0});
    wls_tracker_enter(tracker);
    for (uint32_t i = 0; i < program->cfg.function->instruction_count; i++)
        wls_tracker_step(tracker, i);
    wls_wait_state last = {0};
    wls_tracker_join(tracker, &last, NULL);
    assert_int_equal(last.count, 1);
    unload(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_brackets_its_scores),
        cmocka_unit_test(caution_adds_what_any_source_demands),
        cmocka_unit_test(bounds_count_every_possible_increment_and_join_by_the_greater),
        cmocka_unit_test(a_state_does_not_grow_with_the_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
