/* Joins, loops, root causes, and what a finding shows. */
#include "waits/expect.h"

#include "check/waits/check_waits.h"

#define LOAD(number) "global_load_dword v" #number ", v[20:21], off\n"
#define LDS(number) "ds_read_b32 v" #number ", v20\n"
#define USE(number) "v_mov_b32 v30, v" #number "\n"

TEST(a_join_keeps_the_least_age)
{
    expect_both("gfx900",
                LOAD(0) LOAD(1) "s_cbranch_scc1 .Ljoin\n" LOAD(2) ".Ljoin:\n"
                                                                  "s_waitcnt vmcnt(2)\n" USE(0),
                "7 missing-wait: s_waitcnt vmcnt(1)");
    expect_both("gfx900",
                LOAD(0) LOAD(1) "s_cbranch_scc1 .Ljoin\n" LOAD(2) ".Ljoin:\n"
                                                                  "s_waitcnt vmcnt(1)\n" USE(0),
                "");
}

TEST(only_brackets_mix_kinds_that_share_no_path)
{
    const char *code = "s_cbranch_scc1 .Lelse\n"
                       "s_load_dword s8, s[0:1], 0\n"
                       "s_branch .Ljoin\n"
                       ".Lelse:\n" LDS(0) LDS(1) LDS(2) ".Ljoin:\n" USE(0);
    expect_events("gfx900", code, "9 missing-wait: s_waitcnt lgkmcnt(2)");
    expect_brackets("gfx900", code, "9 missing-wait: s_waitcnt lgkmcnt(0)");
}

TEST(a_block_can_be_its_own_predecessor)
{
    expect_both("gfx1030",
                ".Lloop:\n"
                "s_waitcnt vmcnt(2)\n" USE(0) LOAD(0) LOAD(1) "s_cbranch_scc1 .Lloop\n",
                "3 missing-wait: s_waitcnt vmcnt(1)");
    expect_both("gfx1030",
                ".Lloop:\n"
                "s_waitcnt vmcnt(1)\n" USE(0) LOAD(0) LOAD(1) "s_cbranch_scc1 .Lloop\n",
                "");
}

TEST(a_loop_with_two_entries_settles)
{
    expect_both("gfx900",
                "s_cbranch_scc1 .Lsecond\n"
                ".Lfirst:\n" USE(0) ".Lsecond:\n" LDS(0) "s_cbranch_vccz .Lfirst\n"
                                                         "s_endpgm\n",
                "3 missing-wait: s_waitcnt lgkmcnt(0)");
}

TEST(one_cause_is_one_finding)
{
    expect_both("gfx900",
                LOAD(0) LOAD(1) USE(1) USE(0) "s_cbranch_scc1 .Lend\n" USE(1) ".Lend:\n" USE(0),
                "3 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx900", LOAD(0) LDS(1) "v_add_f32 v2, v0, v1\n",
                "3 missing-wait: s_waitcnt vmcnt(0) lgkmcnt(0)");
}

TEST(a_cure_from_a_later_round_reaches_the_later_blocks)
{
    expect_both("gfx942",
                LOAD(0) ".Lloop:\n" USE(1) "s_cbranch_scc1 .Lskip\n" USE(0) ".Lskip:\n" LOAD(
                    1) "s_cbranch_vccz .Lloop\n" USE(0),
                "3 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx942",
                LOAD(0) LOAD(1) ".Lloop:\n" USE(0) USE(1) LOAD(1) LOAD(0) "s_cbranch_scc1 .Lloop\n",
                "4 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(a_cure_hides_no_other_fault)
{
    expect_both("gfx900", LOAD(0) LOAD(1) USE(0) USE(1),
                "3 missing-wait: s_waitcnt vmcnt(1); 4 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx900", LOAD(0) "s_cbranch_scc1 .Lskip\n" USE(0) ".Lskip:\n" USE(0),
                "3 missing-wait: s_waitcnt vmcnt(0); 5 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(the_witness_is_the_path_of_least_age_and_not_the_shortest)
{
    loaded *program =
        load_assembly("gfx900", LOAD(0) "s_cbranch_scc1 .Llong\n" LOAD(
                                    1) ".Ljoin:\n"
                                       "s_waitcnt vmcnt(1)\n" USE(0) "s_endpgm\n"
                                                                     ".Llong:\n"
                                                                     "s_cbranch_vccz .Lback\n"
                                                                     "s_endpgm\n"
                                                                     ".Lback:\n"
                                                                     "s_branch .Ljoin\n");
    wls_findings findings = check_only_waits(program, DEFAULT_OPTIONS);
    assert_int_equal(findings.list.count, 1);
    const wls_finding *finding = &findings.list.items[0];
    static const wls_edge_kind kinds[] = {WLS_EDGE_TAKEN, WLS_EDGE_TAKEN, WLS_EDGE_JUMP};
    assert_int_equal(finding->path_length, WLS_COUNT_OF(kinds));
    uint32_t block = 0;
    for (uint32_t i = 0; i < finding->path_length; i++) {
        const wls_edge *edge = &program->cfg.edges[finding->path[i]];
        assert_int_equal(edge->from, block);
        assert_int_equal(edge->kind, kinds[i]);
        block = edge->to;
    }
    assert_int_equal(block, finding->consumer_block);
    assert_int_equal(finding->producer, 0);
    assert_int_equal(finding->wait, 3);
    unload(program);
}

TEST(a_finding_says_why_the_wait_is_too_weak)
{
    static const struct {
        wls_tracking tracking;
        const char *code, *why;
    } cases[] = {
        {WLS_TRACK_EVENTS, LOAD(0) LOAD(1) "s_waitcnt vmcnt(2)\n" USE(0),
         "lets 2 stay in flight on vmcnt, and only 1 of its kind follows the load"},
        {WLS_TRACK_EVENTS, LDS(0) "s_waitcnt lgkmcnt(1)\n" USE(0), "is the last of its kind"},
        {WLS_TRACK_EVENTS, "s_load_dword s8, s[0:1], 0\ns_waitcnt lgkmcnt(1)\nv_mov_b32 v0, s8\n",
         "only 0 is enough"},
        {WLS_TRACK_EVENTS, LOAD(0) "s_waitcnt lgkmcnt(0)\n" USE(0), "does not wait on vmcnt"},
        {WLS_TRACK_BRACKETS,
         "s_load_dword s8, s[0:1], 0\n" LDS(0) LDS(1) "s_waitcnt lgkmcnt(1)\n" USE(0),
         "unlike operations share a counter"},
    };
    for (size_t i = 0; i < WLS_COUNT_OF(cases); i++) {
        loaded *program = load_assembly("gfx900", cases[i].code);
        wls_findings findings =
            check_only_waits(program, (wls_check_options){.tracking = cases[i].tracking});
        assert_int_equal(findings.list.count, 1);
        assert_contains(findings.list.items[0].message, "is read before its");
        assert_contains(findings.list.items[0].wait_note, cases[i].why);
        unload(program);
    }
}

TEST(the_state_is_shown_before_each_instruction)
{
    loaded *program = load_assembly(
        "gfx900", LOAD(0) "s_load_dword s8, s[0:1], 0\n" LOAD(1) "s_waitcnt vmcnt(1) lgkmcnt(0)\n"
                                                                 "s_endpgm\n");
    const char *states[5] = {0};
    wls_error error;
    wls_pass pass = {&program->cfg, &DEFAULT_OPTIONS, &program->arena, &program->scratch, NULL,
                     &error};
    assert_int_equal(wls_describe_wait_states(&pass, states), WLS_OK);
    assert_null(states[0]);
    assert_string_equal(states[3],
                        "vmcnt <= 2: v1 (load, line 3, age 0), v0 (load, line 1, age 1); "
                        "lgkmcnt <= 1: s8 (scalar memory access, line 2, any order)");
    assert_string_equal(states[4], "vmcnt <= 1: v1 (load, line 3, age 0)");
    unload(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_join_keeps_the_least_age),
        cmocka_unit_test(only_brackets_mix_kinds_that_share_no_path),
        cmocka_unit_test(a_block_can_be_its_own_predecessor),
        cmocka_unit_test(a_loop_with_two_entries_settles),
        cmocka_unit_test(one_cause_is_one_finding),
        cmocka_unit_test(a_cure_from_a_later_round_reaches_the_later_blocks),
        cmocka_unit_test(a_cure_hides_no_other_fault),
        cmocka_unit_test(the_witness_is_the_path_of_least_age_and_not_the_shortest),
        cmocka_unit_test(a_finding_says_why_the_wait_is_too_weak),
        cmocka_unit_test(the_state_is_shown_before_each_instruction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
