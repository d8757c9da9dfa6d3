/* The executor against cases worked out from the rules, and against itself. */
#include "executor/executor.h"
#include "executor/random_program.h"
#include "support/load.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>

/* `expected` lists the faults as "producer>consumer" line numbers, with 0 for the caller. */
static void expect_with(executor_rules rules, const char *target, const char *expected,
                        const char *text)
{
    loaded *program = load_assembly(target, text);
    const wls_function *function = program->cfg.function;
    fault_list faults = execute_all_paths(&program->arena, function, rules);
    wls_builder found = {.arena = &program->arena};
    for (uint32_t i = 0; i < faults.count; i++) {
        uint32_t producer = faults.items[i].producer;
        const char *pair =
            wls_format(&program->arena, "%u>%u",
                       producer == WLS_NONE ? 0 : function->instructions[producer].line,
                       function->instructions[faults.items[i].consumer].line);
        if (!strstr(wls_built(&found), pair))
            wls_appendf(&found, "%s%s", found.size ? " " : "", pair);
    }
    if (strcmp(wls_built(&found), expected) != 0)
        fail_msg("%s: expected \"%s\" but found \"%s\" in\n%s", target, expected, found.data, text);
    unload(program);
}

static void expect(const char *target, const char *expected, const char *text)
{
    expect_with((executor_rules){0}, target, expected, text);
}

#define LOAD(to) "global_load_dword " to ", v[20:21], off\n"
#define LOAD12(to) "global_load_b32 " to ", v[20:21], off\n"
#define LDS(to) "ds_read_b32 " to ", v20\n"
#define USE(what) "v_mov_b32 v30, " what "\n"
#define SET(what) "v_mov_b32 " what ", 0\n"
#define SAMPLE(to) "image_sample " to ", v20, s[8:15], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D\n"
#define TWICE(text) text text
#define SEVEN(text) TWICE(TWICE(text)) TWICE(text) text
#define EXPERT "s_setreg_imm32_b32 hwreg(26, 0, 2), 2\n"

TEST(a_wait_leaves_the_newest_of_each_queue)
{
    expect("gfx900", "2>5", LOAD("v0") LOAD("v1") "s_waitcnt vmcnt(1)\n" USE("v0") USE("v1"));
    expect("gfx900", "1>6",
           "s_load_dword s0, s[8:9], 0\n" LDS("v0") LDS("v1") "s_waitcnt lgkmcnt(1)\n" USE("v0")
               USE("s0"));
    expect("gfx900", "1>4",
           LDS("v0") "s_load_dword s0, s[8:9], 0\ns_waitcnt lgkmcnt(1)\n" USE("v0"));
}

TEST(stores_age_loads_only_on_a_shared_counter)
{
    const char *text =
        LOAD("v0") "global_store_dword v[20:21], v1, off\ns_waitcnt vmcnt(1)\n" USE("v0");
    expect("gfx900", "", text);
    expect("gfx1030", "1>4", text);
}

TEST(samples_and_loads_are_apart_without_a_descriptor)
{
    expect("gfx1030", "1>4", LOAD("v0") SAMPLE("v1") "s_waitcnt vmcnt(1)\n" USE("v0"));
    expect("gfx1200", "1>3", SAMPLE("v1") "s_wait_loadcnt 0\n" USE("v1"));
}

TEST(flat_needs_both_counters_unless_it_is_global)
{
    const char *text = "flat_load_dword v0, v[20:21]\ns_waitcnt vmcnt(0)\n" USE("v0");
    expect("gfx900", "1>3", text);
    expect("gfx803", "", text);
    expect_with((executor_rules){.flat_is_global = WLS_OFF}, "gfx803", "1>3", text);
}

TEST(a_full_counter_stalls_issue)
{
    expect("gfx942", "1>16", LDS("v0") TWICE(SEVEN(LDS("v1"))) USE("v0"));
    expect("gfx942", "", LDS("v0") TWICE(SEVEN(LDS("v1"))) "ds_write_b32 v20, v0\n");
}

TEST(loads_may_overwrite_loads_only_in_order)
{
    expect("gfx1100", "", LOAD12("v0") LOAD12("v0"));
    expect("gfx1200", "1>2", LOAD12("v0") LOAD12("v0"));
    expect("gfx1100", "1>2", LOAD12("v0") SAMPLE("v0"));
    expect("gfx1100", "", SAMPLE("v0") SAMPLE("v0"));
    expect("gfx1150", "1>2", SAMPLE("v0") SAMPLE("v0"));
    expect("gfx900", "1>2", LOAD("v0") LDS("v0"));
    expect("gfx1200", "",
           "global_load_d16_b16 v0, v[20:21], off\nglobal_load_d16_hi_b16 v0, v[20:21], off\n");
}

TEST(exports_hold_their_sources_and_exec)
{
    expect("gfx900", "1>3 1>4",
           "exp mrt0 v0, off, off, off\n" USE("v0") SET("v0") "s_mov_b64 exec, -1\n");
    expect(
        "gfx900", "1>4",
        "exp mrt0 v0, off, off, off\nexp pos0 v1, off, off, off\ns_waitcnt expcnt(1)\n" SET("v0"));
}

TEST(translation_holds_sources_until_something_drains_it)
{
    expect("gfx1250", "1>2", LOAD12("v0") SET("v20"));
    expect("gfx1250", "", LOAD12("v0") "s_wait_loadcnt 0\n" SET("v20"));
    expect("gfx1250", "", LOAD12("v0") "s_load_b32 s0, s[8:9], 0\n" SET("v20"));
    expect("gfx1250", "", LOAD12("v0") "global_load_b32 v20, v[22:23], off\n");
    expect("gfx1250", "1>3",
           LOAD12("v0") "s_cbranch_scc0 .L\n" SET("v20") "s_endpgm\n.L:\n" SET("v21"));
    expect("gfx1200", "", LOAD12("v0") SET("v20"));
}

TEST(expert_mode_leaves_two_interlocks_to_software)
{
    expect("gfx1200", "2>4", EXPERT SET("v20") USE("v20") LOAD12("v0"));
    expect("gfx1200", "",
           EXPERT SET("v20") SET("v1") "s_wait_alu depctr_va_vdst(1)\n" LOAD12("v0"));
    expect("gfx1200", "2>5",
           EXPERT "v_rcp_f32 v20, v2\n" SET("v1") "s_wait_alu depctr_va_vdst(1)\n" LOAD12("v0"));
    expect("gfx1200", "2>3", EXPERT LOAD12("v0") SET("v20"));
    expect("gfx1200", "", EXPERT LOAD12("v0") "s_wait_loadcnt 0\n" SET("v20"));
}

TEST(the_callee_drains_on_entry_and_before_it_returns)
{
    expect("gfx900", "", LOAD("v0") "s_swappc_b64 s[28:29], s[26:27]\n" USE("v0"));
    expect("gfx900", "0>1", USE("v0") "s_waitcnt 0\ns_setpc_b64 s[30:31]\n");
    expect("gfx900", "2>3", "s_waitcnt 0\n" LOAD("v0") "s_setpc_b64 s[30:31]\n");
}

TEST(some_instructions_need_an_empty_counter)
{
    expect("gfx900", "1>2", LOAD("v0") "s_barrier\n");
    expect("gfx942", "", LOAD("v0") "s_barrier\n");
    expect("gfx900", "1>2", LOAD("v0") "s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)\n");
    expect("gfx900", "1>2", "ds_gws_sema_v gds\ns_nop 0\ns_waitcnt lgkmcnt(0)\ns_endpgm\n");
}

TEST(every_arm_and_back_edge_is_walked)
{
    expect("gfx900", "1>6",
           LOAD("v0") "s_cbranch_scc0 .L\n" LOAD("v1") ".L:\ns_waitcnt vmcnt(1)\n" USE("v0"));
    expect("gfx900", "3>2", ".L:\n" USE("v0") LDS("v0") "s_cbranch_scc0 .L\n");
}

static unsigned count_faulty_walks(const char *text, branch_choice choice)
{
    loaded *program = load_assembly("gfx900", text);
    unsigned faulty = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        walk path = {.choice = choice, .seed = seed};
        faulty +=
            execute_path(&program->arena, program->cfg.function, (executor_rules){0}, path).count >
            0;
    }
    unload(program);
    return faulty;
}

TEST(values_keep_a_walk_off_paths_that_cannot_run)
{
#define GUARDED(second_test)                                                                       \
    "s_cmp_lt_i32 s4, 1\ns_cbranch_scc1 .A\n" LOAD(                                                \
        "v0") ".A:\n" second_test "\ns_cbranch_scc1 .B\ns_waitcnt vmcnt(0)\n.B:\n" USE("v0")
    assert_int_equal(count_faulty_walks(GUARDED("s_cmp_le_i32 s4, 0"), BRANCH_BY_VALUES), 0);
    assert_in_range(count_faulty_walks(GUARDED("s_cmp_le_i32 s4, 0"), BRANCH_AT_RANDOM), 10, 40);
    assert_in_range(count_faulty_walks(GUARDED("s_cmp_le_i32 s4, 1"), BRANCH_BY_VALUES), 10, 50);
    /* The walk stops at a condition that it cannot compute. */
    assert_int_equal(count_faulty_walks(GUARDED("s_bcnt1_i32_b32 s5, s4"), BRANCH_BY_VALUES), 0);
}

TEST(scalar_arithmetic_is_the_hardwares)
{
    static const struct {
        const char *code;
        uint32_t s0;
    } cases[] = {
        {"s_add_u32 s0, -1, 2\ns_addc_u32 s0, s0, 5", 7},
        {"s_sub_u32 s0, 1, 2\ns_subb_u32 s0, 9, 2", 6},
        {"s_add_i32 s1, 0x7fffffff, 1\ns_cselect_b32 s0, 3, 4", 3},
        {"s_movk_i32 s0, 0xfffe\ns_mulk_i32 s0, 3", (uint32_t)-6},
        {"s_ashr_i32 s0, -8, 33", (uint32_t)-4},
        {"s_min_u32 s0, -1, 5", 5},
        {"s_mov_b64 s[2:3], 1\ns_lshl_b64 s[2:3], s[2:3], 33\ns_mov_b32 s0, s3", 2},
        {"s_and_saveexec_b64 s[2:3], 6\ns_andn2_b32 s0, s2, exec_lo", ~6u},
        {"v_mov_b32 v0, 3\nv_cmp_lt_u32 vcc, 2, v0\ns_mov_b32 s0, vcc_hi", UINT32_MAX},
    };
    for (size_t i = 0; i < WLS_COUNT_OF(cases); i++) {
        char text[400];
        snprintf(text, sizeof text,
                 "%s\ns_cmp_eq_u32 s0, %#x\ns_cbranch_scc0 .L\n" LOAD("v1")
                     USE("v1") ".L:\ns_endpgm",
                 cases[i].code, cases[i].s0);
        if (count_faulty_walks(text, BRANCH_BY_VALUES) != 100)
            fail_msg("s0 is not %#x after\n%s", cases[i].s0, cases[i].code);
    }
}

static void note_bound(void *data, const wls_function *function, uint32_t instruction,
                       const uint8_t *bounds)
{
    if (is_observable(wls_operation_at(function, instruction)))
        wls_appendf(data, "%u,%u ", bounds[WLS_CNT_LOAD], bounds[WLS_CNT_DS]);
}

TEST(observers_see_the_most_that_each_counter_can_hold)
{
    loaded *program = load_assembly(
        "gfx900", LOAD("v0") LOAD("v1") "s_load_dwordx2 s[0:1], s[8:9], 0\n" SET(
                      "v5") "s_waitcnt vmcnt(1)\ns_barrier\ns_waitcnt lgkmcnt(0)\ns_endpgm\n");
    wls_builder seen = {.arena = &program->arena};
    execute_path(&program->arena, program->cfg.function, (executor_rules){0},
                 (walk){.observe = note_bound, .data = &seen});
    assert_string_equal(wls_built(&seen), "0,0 1,0 2,0 1,2 1,0 ");
    unload(program);
}

/* Marks the faults of one walk among all of them, and fails on one that is not there. */
static void mark_faults(fault_list walked, fault_list all, bool *marks, const char *text)
{
    for (uint32_t i = 0; i < walked.count; i++) {
        uint32_t at = 0;
        while (at < all.count && memcmp(&all.items[at], &walked.items[i], sizeof(fault)) != 0)
            at++;
        if (at == all.count)
            fail_msg("the search misses a fault of instruction %u in\n%s", walked.items[i].consumer,
                     text);
        marks[at] = true;
    }
}

/* Programs this small have few enough paths for random walks to meet nearly every fault. */
TEST(following_one_event_finds_what_whole_walks_find)
{
    unsigned faults = 0, met = 0;
    for (uint64_t seed = 0; seed < 1300; seed++) {
        wls_arena arena = {0};
        program_shape shape = {random_program_chips[seed % WLS_FAMILY_COUNT], seed,
                               .statements = 14};
        const char *text = random_program(&arena, shape);
        loaded *program = load_assembly(NULL, text);
        const wls_function *function = program->cfg.function;
        executor_rules rules = {.flat_is_global = seed % 2 ? WLS_ON : WLS_OFF};
        fault_list all = execute_all_paths(&arena, function, rules);
        bool *marks = WLS_NEW_ARRAY(&arena, bool, all.count + 1);
        for (walk path = {.branch_limit = 12}; path.seed < 40; path.seed++)
            mark_faults(execute_path(&arena, function, rules, path), all, marks, text);
        for (uint32_t i = 0; i < all.count; i++)
            met += marks[i];
        faults += all.count;
        unload(program);
        wls_arena_free(&arena);
    }
    assert_true(faults > 1000);
    assert_in_range(met, faults - faults / 100, faults);
}

TEST(the_assembler_accepts_random_programs)
{
    for (unsigned family = 0; family < WLS_FAMILY_COUNT; family++) {
        wls_arena arena = {0};
        program_shape shape = {random_program_chips[family], family, .statements = 5000};
        const char *command = wls_format(
            &arena, "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=%s -filetype=null", shape.chip);
        /* NOLINTNEXTLINE(bugprone-command-processor): made of constants. */
        FILE *assembler = popen(command, "w");
        if (!assembler)
            abort();
        fputs(random_program(&arena, shape), assembler);
        assert_int_equal(pclose(assembler), 0);
        wls_arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_leaves_the_newest_of_each_queue),
        cmocka_unit_test(stores_age_loads_only_on_a_shared_counter),
        cmocka_unit_test(samples_and_loads_are_apart_without_a_descriptor),
        cmocka_unit_test(flat_needs_both_counters_unless_it_is_global),
        cmocka_unit_test(a_full_counter_stalls_issue),
        cmocka_unit_test(loads_may_overwrite_loads_only_in_order),
        cmocka_unit_test(exports_hold_their_sources_and_exec),
        cmocka_unit_test(translation_holds_sources_until_something_drains_it),
        cmocka_unit_test(expert_mode_leaves_two_interlocks_to_software),
        cmocka_unit_test(the_callee_drains_on_entry_and_before_it_returns),
        cmocka_unit_test(some_instructions_need_an_empty_counter),
        cmocka_unit_test(every_arm_and_back_edge_is_walked),
        cmocka_unit_test(values_keep_a_walk_off_paths_that_cannot_run),
        cmocka_unit_test(scalar_arithmetic_is_the_hardwares),
        cmocka_unit_test(observers_see_the_most_that_each_counter_can_hold),
        cmocka_unit_test(following_one_event_finds_what_whole_walks_find),
        cmocka_unit_test(the_assembler_accepts_random_programs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
