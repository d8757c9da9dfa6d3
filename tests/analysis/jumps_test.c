#include "support/load.h"
#include "support/unit.h"

/* Each call and jump of the first function by line, as in "5>8 9:return"; or why it failed. */
static const char *describe_jumps(wls_arena *arena, const char *chip, const char *text)
{
    static const char *const flows[] = {"open", "local", "call", "tail", "return"};
    wls_input_options options = {0};
    wls_loader loader = {0};
    wls_arena scratch = {0};
    wls_error error;
    const wls_input *input = NULL;
    const wls_module *module = NULL;
    wls_cfg cfg;
    assert_int_equal(wls_parse_target(wls_text_of(chip), &options.target, &error), WLS_OK);
    wls_bytes bytes = {(const uint8_t *)text, strlen(text)};
    if (wls_open_memory(arena, "t.s", bytes, &options, &input, &error) != WLS_OK ||
        wls_open_module(arena, input, 0, &module, &error) != WLS_OK)
        fail_msg("%s", error.message);
    wls_builder result = {.arena = arena};
    if (wls_prepare_function(module, 0, &loader, arena, &scratch, &cfg, &error) != WLS_OK) {
        wls_appendf(&result, " %s", error.message);
        cfg.block_count = 0;
    }
    for (uint32_t block = 0; block < cfg.block_count; block++) {
        const wls_instruction *all = cfg.function->instructions;
        const wls_instruction *last = &all[cfg.blocks[block].end - 1];
        if (!wls_has(last->operation, WLS_IS_CALL | WLS_IS_JUMP))
            continue;
        if (last->flow != WLS_FLOW_LOCAL)
            wls_appendf(&result, " %u:%s", last->line, flows[last->flow]);
        for (uint32_t i = 0; last->flow == WLS_FLOW_LOCAL && i < cfg.blocks[block].edge_count; i++)
            wls_appendf(&result, " %u>%u", last->line,
                        all[cfg.blocks[wls_outgoing(&cfg, block, i)->to].first].line);
    }
    if (cfg.block_count && cfg.function->callable)
        wls_appendf(&result, " callable");
    wls_arena_free(&scratch);
    wls_arena_free(&loader.arena);
    return wls_built(&result) + 1;
}

static void assert_jumps(const char *chip, const char *expected, const char *text)
{
    wls_arena arena = {0};
    assert_string_equal(describe_jumps(&arena, chip, text), expected);
    wls_arena_free(&arena);
}

static void assert_refused(const char *reason, const char *text)
{
    wls_arena arena = {0};
    assert_contains(describe_jumps(&arena, "gfx942", text), reason);
    wls_arena_free(&arena);
}

#define DESCRIPTOR_END                                                                             \
    ".amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 32\n"                                        \
    ".amdhsa_accum_offset 4\n.end_amdhsa_kernel\n"

TEST(llvm_long_branch)
{
    assert_jumps("gfx942", "5>1",
                 ".Ltop: s_cbranch_scc0 .Lout\n"
                 "s_getpc_b64 s[4:5]\n"
                 ".Lpost: s_add_u32 s4, s4, (.Ltop-.Lpost)&4294967295\n"
                 "s_addc_u32 s5, s5, (.Ltop-.Lpost)>>32\n"
                 "s_setpc_b64 s[4:5]\n"
                 ".Lout: s_endpgm\n");
    assert_jumps("gfx1200", "7>9",
                 "s_getpc_b64 s[4:5]\n"
                 ".Lpost: s_wait_alu 0xfffe\n"
                 "s_sext_i32_i16 s5, s5\n"
                 "s_add_co_u32 s4, s4, (.Lfar-.Lpost)&4294967295\n"
                 "s_add_co_ci_u32 s5, s5, (.Lfar-.Lpost)>>32\n"
                 "s_wait_alu 0xfffe\n"
                 "s_setpc_b64 s[4:5]\n"
                 "v_nop\n"
                 ".Lfar: s_endpgm\n");
    assert_jumps("gfx1250", "1>3",
                 "s_add_pc_i64 .Lfar-.Lpost\n"
                 ".Lpost: v_nop\n"
                 ".Lfar: s_endpgm\n");
    assert_jumps("gfx1250", "3>5",
                 "s_get_pc_i64 s[0:1]\n"
                 ".Lpost: s_add_nc_u64 s[0:1], s[0:1], .Lfar-.Lpost\n"
                 "s_set_pc_i64 s[0:1]\n"
                 "v_nop\n"
                 ".Lfar: s_endpgm\n");
}

TEST(tensile_long_branch_follows_only_the_arm_that_runs)
{
    assert_jumps("gfx942", "9>1 12:open",
                 ".Ltop: s_cbranch_vccz out\n"
                 "s_getpc_b64 s[4:5]\n"
                 "s_add_i32 s6, .Ltop, 0x4\n"
                 "s_cmp_ge_i32 s6, 0\n"
                 "s_cbranch_scc1 positive\n"
                 "s_abs_i32 s6, s6\n"
                 "s_sub_u32 s4, s4, s6\n"
                 "s_subb_u32 s5, s5, 0\n"
                 "s_setpc_b64 s[4:5]\n"
                 "positive: s_add_u32 s4, s4, s6\n"
                 "s_addc_u32 s5, s5, 0\n"
                 "s_setpc_b64 s[4:5]\n"
                 "out: s_endpgm\n");
}

TEST(byte_offset)
{
    assert_jumps("gfx942", "4>6",
                 "s_getpc_b64 s[4:5]\n"
                 "s_add_u32 s4, s4, 20\n"
                 "s_addc_u32 s5, s5, 0\n"
                 "s_setpc_b64 s[4:5]\n"
                 "v_mov_b32 v0, 0x12345\n"
                 "s_endpgm\n");
    assert_refused("the middle of an instruction", "s_getpc_b64 s[4:5]\n"
                                                   "s_add_u32 s4, s4, 16\n"
                                                   "s_addc_u32 s5, s5, 0\n"
                                                   "s_setpc_b64 s[4:5]\n"
                                                   "v_mov_b32 v0, 0x12345\n"
                                                   "s_endpgm\n");
}

TEST(each_caller_has_its_own_offset)
{
    assert_jumps("gfx942", "11>4 11>8",
                 "s_getpc_b64 s[4:5]\n"
                 "s_mov_b32 s6, 8\n"
                 "s_branch .Lroutine\n"
                 "s_getpc_b64 s[4:5]\n"
                 "s_mov_b32 s6, 16\n"
                 "v_mov_b32 v0, 0x12345\n"
                 "s_branch .Lroutine\n"
                 "s_endpgm\n"
                 ".Lroutine: s_add_u32 s4, s4, s6\n"
                 "s_addc_u32 s5, s5, 0\n"
                 "s_setpc_b64 s[4:5]\n");
}

/* The routine returns to the branch on line 3, which calls it again if SCC is set. */
#define CALLED_BY_A_BRANCH(last)                                                                   \
    "s_getpc_b64 s[4:5]\n"                                                                         \
    "s_cmp_eq_u32 s8, 0\n"                                                                         \
    "s_cbranch_scc1 .Lroutine\n"                                                                   \
    "s_endpgm\n"                                                                                   \
    ".Lroutine: s_add_u32 s4, s4, 4\n"                                                             \
    "s_addc_u32 s5, s5, 0\n" last "\n"                                                             \
    "s_setpc_b64 s[4:5]\n"

TEST(adding_to_an_address_leaves_no_carry)
{
    assert_jumps("gfx942", "8>3", CALLED_BY_A_BRANCH("s_nop 0"));
    assert_jumps("gfx942", "8>3 8>4", CALLED_BY_A_BRANCH("s_cmp_eq_u32 s9, 0"));
    assert_jumps("gfx942", "8>3 8>4", CALLED_BY_A_BRANCH("s_addc_u32 s9, s9, 0"));
}

TEST(subroutine_returns_to_its_callers)
{
    assert_jumps("gfx942", "1>4 2>4 5>2 5>3",
                 "s_call_b64 s[30:31], .Lroutine\n"
                 "s_call_b64 s[30:31], .Lroutine\n"
                 "s_endpgm\n"
                 ".Lroutine: s_mov_b64 s[8:9], s[30:31]\n"
                 "s_setpc_b64 s[8:9]\n");
}

TEST(call_through_one_of_several_labels)
{
    assert_jumps("gfx942", "8>10 8>11 10>9 11>9",
                 "s_getpc_b64 s[4:5]\n"
                 "s_add_u32 s4, s4, .Lfirst@rel32@lo+4\n"
                 "s_addc_u32 s5, s5, .Lfirst@rel32@hi+12\n"
                 "s_cbranch_vccz .Lcall\n"
                 "s_getpc_b64 s[4:5]\n"
                 "s_add_u32 s4, s4, .Lsecond@rel32@lo+4\n"
                 "s_addc_u32 s5, s5, .Lsecond@rel32@hi+12\n"
                 ".Lcall: s_swappc_b64 s[6:7], s[4:5]\n"
                 "s_endpgm\n"
                 ".Lfirst: s_setpc_b64 s[6:7]\n"
                 ".Lsecond: s_setpc_b64 s[6:7]\n");
}

TEST(calls_to_other_functions)
{
    assert_jumps("gfx942", "4:call 6:call",
                 "s_getpc_b64 s[4:5]\n"
                 "s_add_u32 s4, s4, other@rel32@lo+4\n"
                 "s_addc_u32 s5, s5, other@rel32@hi+12\n"
                 "s_swappc_b64 s[30:31], s[4:5]\n"
                 "v_readfirstlane_b32 s4, v0\n"
                 "s_swappc_b64 s[30:31], s[4:5]\n"
                 "s_endpgm\n");
}

TEST(tail_calls)
{
    assert_jumps("gfx942", "6:tail callable",
                 "s_getpc_b64 s[4:5]\n"
                 "s_add_u32 s4, s4, other@gotpcrel32@lo+4\n"
                 "s_addc_u32 s5, s5, other@gotpcrel32@hi+12\n"
                 "s_load_dwordx2 s[4:5], s[4:5], 0\n"
                 "s_waitcnt lgkmcnt(0)\n"
                 "s_setpc_b64 s[4:5]\n");
    assert_jumps("gfx942", "4:tail callable",
                 "s_waitcnt 0\n"
                 "v_readfirstlane_b32 s4, v0\n"
                 "v_readfirstlane_b32 s5, v1\n"
                 "s_setpc_b64 s[4:5]\n");
}

TEST(return_address_survives_in_a_lane)
{
    assert_jumps("gfx942", "3:call 6:return callable",
                 "v_writelane_b32 v40, s30, 0\n"
                 "v_writelane_b32 v40, s31, 1\n"
                 "s_swappc_b64 s[30:31], s[16:17]\n"
                 "v_readlane_b32 s5, v40, 1\n"
                 "v_readlane_b32 s4, v40, 0\n"
                 "s_setpc_b64 s[4:5]\n");
}

TEST(unknown_targets_are_not_taken_for_returns)
{
    assert_refused("t.s:3: cannot follow `s_setpc_b64 s[30:31]`: its target is not known",
                   "s_waitcnt 0\n"
                   "s_load_dwordx2 s[30:31], s[0:1], 0\n"
                   "s_setpc_b64 s[30:31]\n");
    assert_refused("its target is not known", "s_load_dwordx2 s[4:5], s[0:1], 0\n"
                                              "s_setpc_b64 s[4:5]\n");
    assert_refused("a kernel cannot return",
                   "k: s_setpc_b64 s[30:31]\n.amdhsa_kernel k\n" DESCRIPTOR_END);
}

TEST(computed_targets_are_refused)
{
    assert_refused("values that are not constants", "s_getpc_b64 s[4:5]\n"
                                                    "s_add_u32 s4, s4, s0\n"
                                                    "s_addc_u32 s5, s5, 0\n"
                                                    "s_swappc_b64 s[30:31], s[4:5]\n"
                                                    "s_endpgm\n");
    assert_refused("stored away", "s_getpc_b64 s[4:5]\n"
                                  "v_mov_b32 v0, s4\n"
                                  "v_readfirstlane_b32 s4, v0\n"
                                  "s_swappc_b64 s[30:31], s[4:5]\n"
                                  "s_endpgm\n");
}

TEST(a_trap_handler_just_ends)
{
    assert_jumps("gfx942", "1:open", "s_rfe_b64 s[0:1]\n");
}

TEST(the_entry_for_preloaded_arguments_is_checked)
{
    assert_findings("gfx942", DEFAULT_OPTIONS,
                    "k: s_mov_b32 s8, 0\n"
                    "s_branch .Lcommon\n"
                    ".p2align 8\n"
                    "s_cmp_eq_u32 s8, 0\n"
                    "s_cbranch_scc1 .Lcommon\n"
                    "global_load_dword v2, v0, s[0:1]\n"
                    ".Lcommon: v_mov_b32 v1, v2 ; expect: wait\n"
                    "s_endpgm\n"
                    ".rodata\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                    ".amdhsa_user_sgpr_kernarg_preload_length 2\n" DESCRIPTOR_END);
}

TEST(a_wave_that_starts_there_has_nothing_in_flight)
{
    assert_findings("gfx942", DEFAULT_OPTIONS,
                    "k: s_load_dwordx2 s[8:9], s[0:1], 0\n"
                    "s_branch .Lcommon\n"
                    ".p2align 8\n"
                    "s_mov_b64 s[8:9], s[2:3]\n"
                    ".Lcommon: v_mov_b32 v1, s8 ; expect: wait\n"
                    "s_endpgm\n"
                    ".rodata\n.amdhsa_kernel k\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                    ".amdhsa_user_sgpr_kernarg_preload_length 2\n" DESCRIPTOR_END);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(llvm_long_branch),
        cmocka_unit_test(tensile_long_branch_follows_only_the_arm_that_runs),
        cmocka_unit_test(byte_offset),
        cmocka_unit_test(each_caller_has_its_own_offset),
        cmocka_unit_test(adding_to_an_address_leaves_no_carry),
        cmocka_unit_test(subroutine_returns_to_its_callers),
        cmocka_unit_test(call_through_one_of_several_labels),
        cmocka_unit_test(calls_to_other_functions),
        cmocka_unit_test(tail_calls),
        cmocka_unit_test(return_address_survives_in_a_lane),
        cmocka_unit_test(unknown_targets_are_not_taken_for_returns),
        cmocka_unit_test(computed_targets_are_refused),
        cmocka_unit_test(a_trap_handler_just_ends),
        cmocka_unit_test(the_entry_for_preloaded_arguments_is_checked),
        cmocka_unit_test(a_wave_that_starts_there_has_nothing_in_flight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
