/* What survives of the text, and the numbers that must follow the code. */
#include "rewrite/fixing.h"
#include "support/unit.h"

#include "base/text.h"

#define TWELVE_TIMES(text) text text text text text text text text text text text text
#define TWELVE_MOVES TWELVE_TIMES(" v_mov_b32 v7, 0\n")
#define SIXTY_MOVES TWELVE_MOVES TWELVE_MOVES TWELVE_MOVES TWELVE_MOVES TWELVE_MOVES

TEST(indentation_and_comments_survive)
{
    assert_fix("gfx942", REPAIR,
               "\tds_read_b32 v0, v9   // load\n"
               "\t; the use\n"
               "+\t  s_waitcnt lgkmcnt(0)\n"
               "\t  V_MOV_B32 v1, v0 /* use */\n"
               "\ts_endpgm\n");
}

TEST(a_label_on_the_same_line_stays_ahead)
{
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n"
               " s_cbranch_scc1 use\n"
               " s_nop 0\n"
               "-use: /* here */ v_mov_b32 v1, v0 ; last\n"
               "+use: /* here */ s_waitcnt lgkmcnt(0)\n"
               "+                v_mov_b32 v1, v0 ; last\n"
               " s_endpgm\n");
}

TEST(nothing_lands_in_a_block_comment)
{
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n"
               " /* a comment\n"
               "-  */ v_mov_b32 v1, v0\n"
               "+  */ s_waitcnt lgkmcnt(0)\n"
               "+     v_mov_b32 v1, v0\n"
               " s_endpgm\n");
    assert_fix("gfx942", REPAIR,
               "- ds_read_b32 v0, v9 /* a comment\n"
               "+ ds_read_b32 v0, v9 \n"
               "+ s_waitcnt lgkmcnt(0)/* a comment\n"
               " that goes on */\n"
               "loop:\n"
               " v_mov_b32 v1, v0\n"
               " s_cbranch_scc1 loop\n"
               " s_endpgm\n");
}

TEST(line_ends_and_byte_order_marks_survive)
{
    assert_fix("gfx942", REPAIR,
               "\xef\xbb\xbf ds_read_b32 v0, v9\r\n"
               "+ s_waitcnt lgkmcnt(0)\r\n"
               " v_mov_b32 v1, v0");
    assert_fix("gfx1100", REPAIR,
               "-\xef\xbb\xbf s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\r\n"
               "+\xef\xbb\xbf s_nop 0\r\n"
               "+ s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\r\n"
               " s_endpgm\r\n");
}

TEST(a_removed_line_leaves_its_label_and_comment)
{
    assert_fix("gfx942", TIGHTEN,
               " v_mov_b32 v1, 0\n"
               "- s_waitcnt vmcnt(0)\r\n"
               "- s_waitcnt vmcnt(0) ; why\n"
               "+ ; why\n"
               "-here: s_waitcnt vmcnt(0)\n"
               "+here:\n"
               " s_endpgm\n");
}

TEST(a_function_that_cannot_be_analysed_is_passed_through)
{
    assert_partial_fix(1, "gfx942", REPAIR,
                       "first:\n"
                       " ds_read_b32 v0, v9\n"
                       " v_mov_b32 v1, v0\n"
                       " v_no_such_thing v1\n"
                       " s_endpgm\n"
                       "second:\n"
                       " ds_read_b32 v0, v9\n"
                       "+ s_waitcnt lgkmcnt(0)\n"
                       " v_mov_b32 v1, v0\n"
                       " s_endpgm\n");
}

TEST(a_clause_ends_at_a_new_wait)
{
    assert_fix("gfx1030", REPAIR,
               "- s_clause 0x2\n"
               "+ s_clause 0x1\n"
               " global_load_dword v0, v[8:9], off\n"
               " global_load_dword v1, v[8:9], off\n"
               "+ s_waitcnt vmcnt(0)\n"
               " global_load_dword v2, v[0:1], off\n"
               " s_endpgm\n");
    assert_fix("gfx1030", REPAIR,
               "- s_clause 0x1\n"
               " global_load_dwordx2 v[0:1], v[8:9], off\n"
               "+ s_waitcnt vmcnt(0)\n"
               " global_load_dword v2, v[0:1], off\n"
               " s_endpgm\n");
    assert_fix("gfx1030", REPAIR,
               " global_load_dwordx2 v[0:1], v[8:9], off\n"
               "+ s_waitcnt vmcnt(0)\n"
               " s_clause 0x1\n"
               " global_load_dword v2, v[0:1], off\n"
               " global_load_dword v3, v[0:1], off\n"
               " s_endpgm\n");
}

TEST(a_delay_keeps_pointing_at_its_instructions)
{
    assert_fix("gfx1100", REPAIR,
               " ds_load_b32 v0, v9\n"
               " v_mov_b32 v1, 1\n"
               "- s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)\n"
               "+ s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)\n"
               " v_add_f32 v2, v1, v1\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_add_f32 v3, v2, v0\n"
               " s_endpgm\n");
    /* The second instruction moves out of reach. */
    assert_fix("gfx1100", REPAIR,
               " ds_load_b32 v0, v9\n"
               " v_mov_b32 v1, 1\n"
               "- s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_4) | instid1(VALU_DEP_1)\n"
               "+ s_delay_alu instid0(VALU_DEP_1)\n"
               " v_add_f32 v2, v1, v1\n"
               " s_mov_b32 s0, 0\n"
               " s_mov_b32 s1, 0\n"
               " s_mov_b32 s2, 0\n"
               " s_mov_b32 s3, 0\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_add_f32 v3, v2, v0\n"
               " s_endpgm\n");
    /* A v_nop puts the producer one further back. */
    assert_fix("gfx1100", REPAIR,
               " v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]\n"
               "+ v_nop\n"
               "- s_delay_alu instid0(VALU_DEP_1)\n"
               "+ s_delay_alu instid0(VALU_DEP_2)\n"
               " v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]\n"
               " s_endpgm\n");
}

TEST(a_relocation_keeps_its_distance_from_the_program_counter)
{
    assert_fix("gfx1200", REPAIR,
               " v_mov_b32 v0, s0\n"
               " s_getpc_b64 s[0:1]\n"
               "+ s_wait_alu depctr_sa_sdst(0)\n"
               "- s_add_co_u32 s0, s0, table@rel32@lo+4\n"
               "- s_add_co_ci_u32 s1, s1, table@rel32@hi+12\n"
               "+ s_add_co_u32 s0, s0, table@rel32@lo+8\n"
               "+ s_add_co_ci_u32 s1, s1, table@rel32@hi+16\n"
               " s_endpgm\n");
}

TEST(numeric_branches_follow_their_targets)
{
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n"
               "- s_cbranch_scc0 2 ; over the use\n"
               "+ s_cbranch_scc0 3 ; over the use\n"
               " s_mov_b32 s0, 0\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v1, v0\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v2, v0\n"
               " ds_read_b32 v0, v9\n"
               "- s_cbranch_scc1 -4\n"
               "+ s_cbranch_scc1 -5\n"
               " s_endpgm\n");
}

TEST(a_branch_does_not_land_on_the_offset_that_gfx1010_gets_wrong)
{
    assert_fix("gfx1010", REPAIR,
               " ds_read_b32 v0, v9\n"
               "- s_cbranch_scc0 62\n"
               "+ s_cbranch_scc0 64\n"
               "+ s_nop 0\n" SIXTY_MOVES " s_mov_b32 s0, 0\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v1, v0\n"
               " s_endpgm\n");
}

TEST(program_counter_arithmetic_follows_its_target)
{
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n"
               " s_cbranch_scc0 near\n"
               " s_getpc_b64 s[0:1]\n"
               "- s_add_u32 s0, s0, 16\n"
               "+ s_add_u32 s0, s0, 20\n"
               " s_addc_u32 s1, s1, 0\n"
               " s_setpc_b64 s[0:1]\n"
               "near:\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v1, v0\n"
               " s_endpgm\n");
    /* Past 64 the number takes a word of its own, which is further to go again. */
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n"
               " s_cbranch_scc0 near\n"
               " s_getpc_b64 s[0:1]\n"
               "- s_add_u32 s0, s0, 0x40\n"
               "+ s_add_u32 s0, s0, 0x48\n"
               " s_addc_u32 s1, s1, 0\n"
               " s_setpc_b64 s[0:1]\n"
               "near:\n" TWELVE_MOVES "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v1, v0\n"
               " s_endpgm\n");
    /* The number goes through another register, and backward by its magnitude. */
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v1, v0\n"
               " ds_read_b32 v0, v9\n"
               " s_cbranch_scc0 done\n"
               " s_getpc_b64 s[0:1]\n"
               "- s_add_i32 s2, -24, 4\n"
               "+ s_add_i32 s2, -28, 4\n"
               " s_abs_i32 s2, s2\n"
               " s_sub_u32 s0, s0, s2\n"
               " s_subb_u32 s1, s1, 0\n"
               " s_setpc_b64 s[0:1]\n"
               "done:\n"
               " s_endpgm\n");
    /* The number leads out of the function, so nothing may move. */
    assert_partial_fix(1, "gfx942", REPAIR,
                       " s_getpc_b64 s[0:1]\n"
                       " s_add_u32 s0, s0, 0x1000\n"
                       " s_addc_u32 s1, s1, 0\n"
                       " s_load_dword s2, s[0:1], 0\n"
                       " s_waitcnt vmcnt(0)\n"
                       " s_mov_b32 s4, 0\n"
                       " v_mov_b32 v1, s2\n"
                       " s_endpgm\n");
}

TEST(no_use_of_the_program_counter_loses_its_data)
{
    /* Each loads the word after the s_endpgm, by a number that cannot be adjusted. */
    static const char *const loads[] = {
        " s_load_dword s2, s[0:1], 16\n",
        " s_add_u32 s[n], s0, 4\n s_addc_u32 s1, s1, 0\n s_load_dword s2, s[0:1], 20\n",
        " s_mov_b64 s[4:5], s[0:1]\n s_load_dword s2, s[4:5], 20\n",
        " s_add_u32 s0, s0, distance\n s_addc_u32 s1, s1, 0\n s_load_dword s2, s[0:1], 0\n",
        " s_mov_b32 s9, n\n s_add_u32 s0, s0, 20\n s_load_dword s2, s[0:1], 0\n",
    };
    wls_arena arena = {0};
    for (size_t i = 0; i < WLS_COUNT_OF(loads); i++)
        assert_partial_fix(1, "gfx942", REPAIR,
                           wls_format(&arena,
                                      "n = 0\ndistance = 24\n s_getpc_b64 s[0:1]\n%s"
                                      " v_mov_b32 v0, s2\n s_endpgm\n .long 7\n",
                                      loads[i]));
    wls_arena_free(&arena);
    assert_fix("gfx942", REPAIR,
               " s_getpc_b64 s[0:1]\n"
               " s_add_u32 s0, s0, .Ldata\n"
               " s_addc_u32 s1, s1, 0\n"
               " s_load_dword s2, s[0:1], 4\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v0, s2\n"
               " s_endpgm\n"
               ".Ldata: .long 7\n");
}

TEST(a_branch_by_a_symbol_stops_only_the_edits_that_it_crosses)
{
    assert_partial_fix(1, "gfx942", REPAIR,
                       "distance = 1\n"
                       " ds_read_b32 v0, v9\n"
                       " s_cbranch_scc0 distance\n"
                       " v_mov_b32 v1, v0\n"
                       " ds_read_b32 v2, v9\n"
                       "+ s_waitcnt lgkmcnt(0)\n"
                       " v_mov_b32 v3, v2\n"
                       " s_endpgm\n");
}

TEST(padding_that_an_edit_would_shrink_is_not_a_cure)
{
    assert_fix("gfx942", REPAIR,
               ".set n, 4\n"
               " ds_read_b32 v0, v9\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_readfirstlane_b32 s[n], v0\n"
               ".p2align 5\n"
               "+ s_nop 4\n"
               " global_store_dword v1, v2, s[4:5]\n"
               " s_endpgm\n");
    assert_fix("gfx942", TIGHTEN,
               ".set n, 4\n"
               " v_readfirstlane_b32 s[n], v0\n"
               " s_nop 4\n"
               ".p2align 5\n"
               " global_store_dword v1, v2, s[4:5]\n"
               " s_endpgm\n");
}

TEST(macros_and_symbols_survive)
{
    assert_fix("gfx942", REPAIR,
               ".set sum, 4\n"
               ".set most, 1\n"
               ".macro fetch reg\n"
               " ds_read_b32 v[\\reg], v9\n"
               ".endm\n"
               ".macro add a, b\n"
               " v_add_f32 v[sum], v[\\a], v[\\b]\n"
               ".endm\n"
               " fetch 0\n"
               " fetch 1\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " add 0, 1\n"
               " fetch 2\n"
               " s_waitcnt lgkmcnt(most)\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v[sum + 1], v2\n"
               " s_endpgm\n");
    assert_partial_fix(1, "gfx942", REPAIR,
                       ".rept 2\n"
                       " ds_read_b32 v0, v9\n"
                       " v_mov_b32 v1, v0\n"
                       ".endr\n"
                       " s_endpgm\n");
}

TEST(a_wait_for_the_start_of_a_repeat_goes_above_it)
{
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               ".rept 3\n"
               " v_add_f32 v1, v0, v1\n"
               ".endr\n"
               " s_endpgm\n");
}

TEST(changes_and_refusals_are_counted)
{
    wls_arena arena = {0};
    fixed result = fix_text(&arena, "gfx942", TIGHTEN,
                            " s_nop 5\n"
                            " ds_read_b32 v0, v9\n"
                            " s_waitcnt vmcnt(0)\n"
                            " v_exp_f32 v1, v0\n"
                            " v_mov_b32 v2, v1\n"
                            ".rept 3\n"
                            " ds_read_b32 v0, v9\n"
                            " v_mov_b32 v1, v0\n"
                            ".endr\n"
                            " s_endpgm\n");
    waitless_fix_totals expected = {.added = 1, .changed = 1, .removed = 1, .refused = 1};
    assert_memory_equal(&result.totals, &expected, sizeof expected);
    assert_contains(result.summary, "1 instruction added, 1 changed, 1 removed; 1 repair refused");
    wls_arena_free(&arena);
}

TEST(a_branch_that_would_fall_short_leaves_its_function_alone)
{
    wls_arena arena = {0};
    wls_builder text = {.arena = &arena};
    wls_appendf(&text, " s_cbranch_scc0 32767\n ds_read_b32 v0, v9\n");
    for (int words = 2; words < 32767; words++)
        wls_appendf(&text, " v_mov_b32 v1, v0\n");
    wls_appendf(&text, " s_endpgm\n");
    fixed result = fix_text(&arena, "gfx942", REPAIR, wls_built(&text));
    assert_int_equal(result.verdict, 1);
    assert_true(strcmp(result.text, text.data) == 0);
    assert_contains(result.summary, "the branch on line 1 would no longer reach its target");
    wls_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indentation_and_comments_survive),
        cmocka_unit_test(a_label_on_the_same_line_stays_ahead),
        cmocka_unit_test(nothing_lands_in_a_block_comment),
        cmocka_unit_test(line_ends_and_byte_order_marks_survive),
        cmocka_unit_test(a_removed_line_leaves_its_label_and_comment),
        cmocka_unit_test(a_function_that_cannot_be_analysed_is_passed_through),
        cmocka_unit_test(a_clause_ends_at_a_new_wait),
        cmocka_unit_test(a_delay_keeps_pointing_at_its_instructions),
        cmocka_unit_test(a_relocation_keeps_its_distance_from_the_program_counter),
        cmocka_unit_test(numeric_branches_follow_their_targets),
        cmocka_unit_test(a_branch_does_not_land_on_the_offset_that_gfx1010_gets_wrong),
        cmocka_unit_test(program_counter_arithmetic_follows_its_target),
        cmocka_unit_test(no_use_of_the_program_counter_loses_its_data),
        cmocka_unit_test(a_branch_by_a_symbol_stops_only_the_edits_that_it_crosses),
        cmocka_unit_test(padding_that_an_edit_would_shrink_is_not_a_cure),
        cmocka_unit_test(macros_and_symbols_survive),
        cmocka_unit_test(a_wait_for_the_start_of_a_repeat_goes_above_it),
        cmocka_unit_test(changes_and_refusals_are_counted),
        cmocka_unit_test(a_branch_that_would_fall_short_leaves_its_function_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
