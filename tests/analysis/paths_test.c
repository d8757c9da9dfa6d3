/* Each case guards a load and then a wait that counts on it. The two guards agree, or they don't.
 */
#include "analysis/paths.h"
#include "support/load.h"
#include "support/unit.h"

/* `first` may go to .Lskip, past the second load; `second` may go to .Lout, past the use. */
static const char *guarded(wls_arena *arena, const char *first, const char *second)
{
    return wls_format(arena,
                      "global_load_dword v2, v0, s[0:1]\n%s\n"
                      "global_load_dword v3, v0, s[0:1] offset:256\n"
                      ".Lskip:\n%s\n"
                      "s_waitcnt vmcnt(1)\n"
                      "v_mul_f32 v4, v2, v2\n"
                      ".Lout: s_endpgm\n",
                      first, second);
}

/* A stale VCCZ has a rule of its own, which is not what these tests are about. */
static uint32_t count_findings(const char *target, const char *text, bool all_paths)
{
    loaded *program = load_assembly(target, text);
    wls_findings findings = check_loaded(program, (wls_check_options){.all_paths = all_paths});
    uint32_t count = 0;
    for (uint32_t i = 0; i < findings.list.count; i++)
        count += !strstr(findings.list.items[i].rule->name, "vccz");
    unload(program);
    return count;
}

static void assert_count(const char *target, const char *text, uint32_t expected)
{
    if (count_findings(target, text, true) != 1 || count_findings(target, text, false) != expected)
        fail_msg("expected %u findings, and 1 on all paths, in\n%s", expected, text);
}

static void assert_guards(const char *target, const char *first, const char *second, bool agree)
{
    wls_arena arena = {0};
    assert_count(target, guarded(&arena, first, second), !agree);
    wls_arena_free(&arena);
}

#define SKIP_IF(test) test "\ns_cbranch_scc1 .Lskip"
#define OUT_IF(test) test "\ns_cbranch_scc1 .Lout"
#define AGREE(first, second) assert_guards("gfx942", first, second, true)
#define DIFFER(first, second) assert_guards("gfx942", first, second, false)

TEST(the_same_comparison)
{
    AGREE(SKIP_IF("s_cmp_eq_u32 s8, 1"), OUT_IF("s_cmpk_eq_i32 s8, 1"));
    AGREE(SKIP_IF("s_cmp_lg_u32 s8, 1"), "s_cmp_eq_u32 1, s8\ns_cbranch_scc0 .Lout");
    AGREE(SKIP_IF("s_cmp_eq_u64 s[8:9], s[10:11]"), OUT_IF("s_cmp_eq_u64 s[10:11], s[8:9]"));
    AGREE(SKIP_IF("s_cmp_eq_u32 s8, 1"), "s_cbranch_scc1 .Lout");
    DIFFER(SKIP_IF("s_cmp_eq_u32 s8, 1"), OUT_IF("s_cmp_eq_u32 s8, 2"));
    DIFFER(SKIP_IF("s_cmp_eq_u32 s8, 1"), OUT_IF("s_cmp_eq_u32 s9, 1"));
    DIFFER(SKIP_IF("s_cmp_eq_u32 s8, 1"), OUT_IF("s_bcnt1_i32_b32 s9, s9"));
}

TEST(implied_comparisons)
{
    AGREE(SKIP_IF("s_cmp_eq_u32 s8, 1"), OUT_IF("s_cmp_le_u32 s8, 2"));
    AGREE(SKIP_IF("s_cmp_lt_i32 s8, 0"), OUT_IF("s_cmp_gt_u32 s8, 100"));
    AGREE(SKIP_IF("s_cmp_lt_i32 s8, s9"), OUT_IF("s_cmp_ge_i32 s9, s8"));
    AGREE(SKIP_IF("s_cmp_lt_i32 s8, s9"), OUT_IF("s_cmp_lg_u32 s9, s8"));
    AGREE(SKIP_IF("s_cmp_lt_u32 s8, 64"), "s_lshr_b32 s9, s8, 6\ns_cbranch_scc0 .Lout");
    DIFFER(SKIP_IF("s_cmp_lt_i32 s8, 2"), OUT_IF("s_cmp_le_u32 s8, 2"));
    DIFFER(SKIP_IF("s_cmp_lt_i32 s8, s9"), OUT_IF("s_cmp_lt_u32 s8, s9"));
    DIFFER(SKIP_IF("s_cmp_le_u32 s8, 64"), "s_lshr_b32 s9, s8, 6\ns_cbranch_scc0 .Lout");
}

TEST(through_copies_and_arithmetic)
{
    AGREE(SKIP_IF("s_mov_b32 s9, s8\ns_cmp_eq_u32 s8, 1"),
          OUT_IF("s_mov_b32 s8, 7\ns_cmp_eq_u32 s9, 1"));
    AGREE(SKIP_IF("s_cmp_eq_u32 s8, 1"), OUT_IF("s_sub_u32 s8, s8, 1\ns_cmp_eq_u32 s8, 0"));
    AGREE(SKIP_IF("s_cmp_eq_u32 s8, 0"), OUT_IF("s_sub_u32 s8, s8, 1"));
    AGREE(SKIP_IF("s_mul_i32 s10, s8, s9\ns_cmp_gt_u32 s10, 5"),
          OUT_IF("s_mul_i32 s11, s9, s8\ns_cmp_gt_u32 s11, 5"));
    AGREE(SKIP_IF("s_cmp_eq_u32 s8, s9"), OUT_IF("s_sub_u32 s10, s9, s8\ns_cmp_eq_u32 s10, 0"));
    AGREE(SKIP_IF("s_cmp_lt_u32 s8, s9"), OUT_IF("s_xor_b32 s10, s9, s8"));
    DIFFER(SKIP_IF("s_cmp_gt_u32 s8, 5"), OUT_IF("s_add_u32 s8, s8, 1\ns_cmp_gt_u32 s8, 5"));
}

TEST(known_bits)
{
    AGREE(SKIP_IF("s_bitcmp1_b32 s8, 3"), OUT_IF("s_and_b32 s9, s8, 12"));
    AGREE(SKIP_IF("s_bitcmp1_b32 s8, 3"), OUT_IF("s_bitset0_b32 s8, 2\ns_bfe_u32 s9, s8, 0x10003"));
    DIFFER(SKIP_IF("s_and_b32 s9, s8, 12"), OUT_IF("s_bitcmp1_b32 s8, 3"));
    DIFFER(SKIP_IF("s_bitcmp1_b32 s8, 3"), OUT_IF("s_bitset0_b32 s8, 3\ns_bitcmp1_b32 s8, 3"));
}

TEST(flags)
{
    AGREE("s_mov_b32 s9, 0\ns_cbranch_vccz .Lskip\ns_mov_b32 s9, 1", OUT_IF("s_cmp_eq_u32 s9, 0"));
    AGREE(SKIP_IF("s_cmp_gt_i32 s8, 4\ns_cselect_b32 s9, 1, 0"), OUT_IF("s_cmp_lg_u32 s9, 0"));
    AGREE("s_mov_b64 s[8:9], -1\ns_cbranch_scc1 .Lskip\ns_mov_b64 s[8:9], 0",
          "s_and_b64 vcc, exec, s[8:9]\ns_cbranch_vccnz .Lout");
    AGREE(SKIP_IF("s_cmp_gt_i32 s8, 4\ns_cselect_b64 s[10:11], -1, 0"),
          "s_andn2_b64 vcc, exec, s[10:11]\ns_cbranch_vccz .Lout");
    assert_guards("gfx1030", "s_mov_b32 s8, -1\ns_cbranch_scc1 .Lskip\ns_mov_b32 s8, 0",
                  "s_and_b32 vcc_lo, exec_lo, s8\ns_cbranch_vccnz .Lout", true);
    /* With no lane running, a flag of all ones still gives 0. */
    DIFFER("s_mov_b64 s[8:9], -1\ns_cbranch_scc1 .Lskip\ns_mov_b64 s[8:9], 0",
           "s_mov_b64 exec, s[12:13]\ns_and_b64 vcc, exec, s[8:9]\ns_cbranch_vccnz .Lout");
}

TEST(lane_masks)
{
    AGREE("s_and_saveexec_b64 s[8:9], vcc\ns_cbranch_execz .Lskip", "s_cbranch_execz .Lout");
    AGREE("s_and_saveexec_b64 s[8:9], s[10:11]\ns_cbranch_execz .Lskip",
          "s_or_b64 exec, exec, s[8:9]\n"
          "s_and_saveexec_b64 s[8:9], s[10:11]\ns_cbranch_execz .Lout");
    AGREE("s_cbranch_vccz .Lskip", "s_cbranch_vccz .Lout");
    DIFFER("s_cbranch_vccz .Lskip", "v_cmp_eq_u32 vcc, 0, v1\ns_cbranch_vccz .Lout");
    /* A write to half of VCC need not reach the bit that the branch tests. */
    DIFFER("s_cbranch_scc1 .Lskip",
           "s_mov_b32 vcc_lo, 0\ns_mov_b32 vcc_hi, 0\ns_cbranch_vccz .Lout");
}

TEST(vector_compares_of_scalars)
{
    AGREE(SKIP_IF("s_cmp_lt_i32 s8, 4"), "v_cmp_gt_i32 vcc, 5, s8\ns_cbranch_vccnz .Lout");
    DIFFER(SKIP_IF("s_cmp_lt_i32 s8, 4"), "v_cmp_gt_i32 vcc, 5, v8\ns_cbranch_vccnz .Lout");
    const char *flags = SKIP_IF("s_cmp_eq_u32 s8, 1\ns_cselect_b64 s[10:11], 0, -1\n"
                                "v_cndmask_b32 v8, 0, 1, s[10:11]\nv_cmp_ne_u32 s[12:13], 1, v8");
    AGREE(flags, "s_and_b64 vcc, exec, s[12:13]\ns_cbranch_vccnz .Lout");
    DIFFER(flags, "s_and_b64 vcc, exec, s[12:13]\ns_cbranch_vccz .Lout");
}

TEST(writes_that_are_not_modelled_end_a_fact)
{
    DIFFER(SKIP_IF("s_cmp_eq_u32 s8, 1"), OUT_IF("v_readfirstlane_b32 s8, v1\ns_cmp_eq_u32 s8, 1"));
    DIFFER(SKIP_IF("s_cmp_eq_u32 s8, 1"), OUT_IF("s_movreld_b32 s4, s2\ns_cmp_eq_u32 s8, 1"));
    DIFFER(SKIP_IF("s_cmp_eq_u32 s8, 1"),
           OUT_IF("s_load_dwordx4 s[8:11], s[0:1], 0\ns_waitcnt lgkmcnt(0)\ns_cmp_eq_u32 s8, 1"));
}

/* Only the first trip comes with no load behind the one that is used. */
static void assert_loop(const char *start, const char *skip, const char *again, uint32_t expected)
{
    wls_arena arena = {0};
    assert_count("gfx942",
                 wls_format(&arena,
                            "%s\nglobal_load_dword v2, v0, s[0:1]\n"
                            ".Lloop: %s\ns_cbranch_scc1 .Lskip\n"
                            "s_waitcnt vmcnt(1)\n"
                            "v_mul_f32 v4, v2, v2\n"
                            ".Lskip: global_store_dword v0, v5, s[0:1]\n"
                            "%s\ns_cbranch_scc1 .Lloop\ns_endpgm\n",
                            start, skip, again),
                 expected);
    wls_arena_free(&arena);
}

TEST(loop_counters)
{
    assert_loop("s_mov_b32 s8, 0", "s_cmp_eq_u32 s8, 0", "s_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, s9",
                0);
    assert_loop("s_mov_b32 s8, 1", "s_cmp_eq_u32 s8, 0", "s_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, s9",
                1);
    assert_loop("s_mov_b32 s8, s9", "s_cmp_eq_u32 s8, s9",
                "s_sub_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0", 0);
    assert_loop("s_mov_b32 s8, 0", "s_bitcmp0_b32 s8, 0",
                "s_add_u32 s8, s8, 1\ns_cmp_lg_u32 s8, s9", 0);
}

/* The loop loads v2 and v3 in turn, and the parity of its trips tells which came last. */
static void assert_ping_pong(unsigned step, const char *parity, uint32_t expected)
{
    wls_arena arena = {0};
    const char *next = wls_format(&arena, "s_addk_i32 s8, %u\ns_cmp_lt_i32 s8, s9\n", step);
    assert_count("gfx942",
                 wls_format(&arena,
                            "s_cmp_gt_i32 s9, 0\ns_cbranch_scc0 .Lout\ns_mov_b32 s8, 0\n"
                            ".Lloop: global_load_dword v2, v0, s[0:1]\n%ss_cbranch_scc0 .Lexit\n"
                            "global_load_dword v3, v0, s[0:1]\n%ss_cbranch_scc1 .Lloop\n"
                            ".Lexit: %s\ns_cbranch_scc1 .Lout\n"
                            "s_waitcnt vmcnt(1)\n"
                            "v_mul_f32 v4, v2, v2\n"
                            ".Lout: s_endpgm\n",
                            next, next, parity),
                 expected);
    wls_arena_free(&arena);
}

TEST(the_exit_of_an_unrolled_loop_shows_the_low_bits_of_its_bound)
{
    assert_ping_pong(1, "s_and_b32 s10, s9, 1", 0);
    assert_ping_pong(1, "s_and_b32 s10, s9, 2", 1);
    assert_ping_pong(32, "s_add_u32 s10, s9, 31\ns_lshr_b32 s10, s10, 5\ns_and_b32 s10, s10, 1", 0);
    assert_ping_pong(32, "s_add_u32 s10, s9, 30\ns_lshr_b32 s10, s10, 5\ns_and_b32 s10, s10, 1", 1);
}

TEST(a_fault_on_a_late_trip_is_found)
{
    assert_findings("gfx942", DEFAULT_OPTIONS,
                    "s_mov_b32 s8, 0\n"
                    ".Lloop: global_load_dword v2, v0, s[0:1]\n"
                    "s_cmp_eq_u32 s8, 5000\n"
                    "s_cbranch_scc1 .Luse\n"
                    "s_waitcnt vmcnt(0)\n"
                    ".Luse: v_mul_f32 v4, v2, v2 ; expect: wait\n"
                    "s_add_u32 s8, s8, 1\n"
                    "s_cmp_lt_u32 s8, 6000\n"
                    "s_cbranch_scc1 .Lloop\n");
}

TEST(a_subroutine_returns_only_to_its_caller)
{
    assert_count("gfx942",
                 "s_call_b64 s[8:9], .Lroutine\n"
                 "v_mul_f32 v4, v2, v2\n"
                 "global_load_dword v2, v0, s[0:1]\n"
                 "s_call_b64 s[8:9], .Lroutine\n"
                 "s_endpgm\n"
                 ".Lroutine: s_setpc_b64 s[8:9]\n",
                 0);
}

/* More calls than a block may have copies for any other reason. */
TEST(a_subroutine_may_have_many_callers)
{
    wls_arena arena = {0};
    wls_builder text = {.arena = &arena};
    wls_appendf(&text, "s_call_b64 s[8:9], .Lroutine\nv_mul_f32 v4, v2, v2\n"
                       "global_load_dword v2, v0, s[0:1]\n");
    for (int call = 0; call < 2000; call++)
        wls_appendf(&text, "s_call_b64 s[8:9], .Lroutine\n");
    wls_appendf(&text, "s_endpgm\n.Lroutine: s_setpc_b64 s[8:9]\n");
    assert_count("gfx942", wls_built(&text), 0);
    wls_arena_free(&arena);
}

/* The routine adds s6 to its return address, and its second caller computes 8, 12 or 16 for it. */
TEST(a_return_address_may_have_a_computed_offset)
{
    loaded *program = load_assembly("gfx942", "s_getpc_b64 s[4:5]\n"
                                              "s_mov_b32 s6, 8\n"
                                              "s_branch .Lroutine\n"
                                              "s_mov_b32 s7, 0\n"
                                              "s_cbranch_vccz .Lcall\n"
                                              "s_mov_b32 s7, 4\n"
                                              "s_cbranch_scc1 .Lcall\n"
                                              "s_mov_b32 s7, 8\n"
                                              ".Lcall: s_getpc_b64 s[4:5]\n"
                                              "s_add_u32 s6, s7, 8\n"
                                              "s_branch .Lroutine\n"
                                              "s_nop 0\n"
                                              "s_nop 0\n"
                                              "s_endpgm\n"
                                              ".Lroutine: s_add_u32 s4, s4, s6\n"
                                              "s_addc_u32 s5, s5, 0\n"
                                              "s_setpc_b64 s[4:5]\n");
    wls_arena arena = {0};
    wls_paths paths;
    wls_pair_returns(&program->cfg, &arena, &paths);
    unsigned returns = 0;
    for (uint32_t i = 0; i < paths.cfg.block_count; i++) {
        const wls_block *block = &paths.cfg.blocks[i];
        if (block->end == paths.cfg.function->instruction_count) {
            assert_int_equal(block->edge_count, 1);
            returns++;
        }
    }
    assert_int_equal(returns, 4);
    wls_arena_free(&arena);
    unload(program);
}

TEST(hazards_are_pruned_too)
{
    assert_count("gfx900",
                 "s_cmp_eq_u32 s8, 0\n"
                 "s_cbranch_scc1 .Lskip\n"
                 "v_readfirstlane_b32 s0, v0\n"
                 ".Lskip: s_cbranch_scc0 .Lout\n"
                 "global_load_dword v2, v0, s[0:1]\n"
                 ".Lout: s_endpgm\n",
                 0);
}

TEST(a_pruned_use_does_not_hide_a_later_one)
{
    assert_findings("gfx942", DEFAULT_OPTIONS,
                    "s_cmp_eq_u32 s8, 0\n"
                    "s_cbranch_scc1 .Lskip\n"
                    "global_load_dword v2, v0, s[0:1]\n"
                    ".Lskip: s_cbranch_scc0 .Llater\n"
                    "v_mul_f32 v4, v2, v2\n"
                    ".Llater: v_mul_f32 v5, v2, v2 ; expect: wait\n"
                    "v_mul_f32 v6, v2, v2\n");
}

TEST(the_witness_gives_branches_and_conditions)
{
    wls_arena arena = {0};
    loaded *program = load_assembly(
        "gfx942", guarded(&arena, SKIP_IF("s_cmp_eq_u32 s8, 1"), OUT_IF("s_bitcmp1_b32 s9, 4")));
    for (int all_paths = 0; all_paths < 2; all_paths++) {
        wls_findings findings = check_loaded(program, (wls_check_options){.all_paths = all_paths});
        const wls_finding *finding = &findings.list.items[0];
        assert_int_equal(finding->step_count, 2);
        assert_true(finding->steps[0].branch == 2 && finding->steps[0].taken);
        assert_string_equal(finding->steps[0].condition, "s8 == 1");
        assert_true(finding->steps[1].branch == 5 && !finding->steps[1].taken);
        assert_string_equal(finding->steps[1].condition, "bit 4 of s9 == 0");
        assert_false(finding->paths_merged);
    }
    unload(program);
    wls_arena_free(&arena);
}

/* Each of `count` bits guards a load, and later the use of that load. */
static const char *independent_guards(wls_arena *arena, unsigned count)
{
    wls_builder text = {.arena = arena};
    for (unsigned i = 0; i < count; i++)
        wls_appendf(&text,
                    "s_bitcmp1_b32 s8, %u\ns_cbranch_scc1 .La%u\n"
                    "global_load_dword v%u, v0, s[0:1]\n.La%u:\n",
                    i, i, 10 + i, i);
    for (unsigned i = 0; i < count; i++)
        wls_appendf(&text, "s_bitcmp1_b32 s8, %u\ns_cbranch_scc0 .Lb%u\nv_mov_b32 v%u, 0\n.Lb%u:\n",
                    i, i, 10 + i, i);
    wls_appendf(&text, "s_endpgm\n");
    return wls_built(&text);
}

TEST(branches_that_skip_only_arithmetic_do_not_use_up_the_budget)
{
    wls_arena arena = {0};
    wls_builder skips = {.arena = &arena};
    for (unsigned i = 0; i < 40; i++)
        wls_appendf(&skips, "s_bitcmp1_b32 s9, %u\ns_cbranch_scc1 .La%u\nv_nop\n.La%u:\n", i % 20,
                    i, i);
    wls_appendf(&skips, OUT_IF("s_cmp_eq_u32 s8, 1"));
    AGREE(SKIP_IF("s_cmp_eq_u32 s8, 1"), wls_built(&skips));
    wls_arena_free(&arena);
}

TEST(nor_do_such_branches_within_a_hazard)
{
    wls_arena arena = {0};
    wls_builder skips = {.arena = &arena};
    for (unsigned i = 0; i < 40; i++)
        wls_appendf(&skips,
                    "s_bitcmp1_b32 s9, %u\nv_readfirstlane_b32 s10, v0\n"
                    "s_cbranch_scc1 .La%u\nv_nop\n.La%u: v_mov_b32 v8, s10\n",
                    i % 20, i, i);
    wls_appendf(&skips, OUT_IF("s_cmp_eq_u32 s8, 1"));
    loaded *program =
        load_assembly("gfx942", guarded(&arena, SKIP_IF("s_cmp_eq_u32 s8, 1"), wls_built(&skips)));
    wls_findings findings = check_loaded(program, DEFAULT_OPTIONS);
    assert_int_equal(findings.list.count, 40);
    for (uint32_t i = 0; i < findings.list.count; i++) {
        assert_int_equal(findings.list.items[i].rule->kind, WLS_KIND_HAZARD);
        assert_false(findings.list.items[i].paths_merged);
    }
    unload(program);
    wls_arena_free(&arena);
}

TEST(past_the_budget_findings_say_so)
{
    wls_arena arena = {0};
    assert_int_equal(count_findings("gfx942", independent_guards(&arena, 9), false), 0);
    loaded *program = load_assembly("gfx942", independent_guards(&arena, 30));
    wls_findings findings = check_loaded(program, DEFAULT_OPTIONS);
    assert_true(findings.list.count > 0);
    for (uint32_t i = 0; i < findings.list.count; i++)
        assert_true(findings.list.items[i].paths_merged);
    unload(program);
    wls_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_comparison),
        cmocka_unit_test(implied_comparisons),
        cmocka_unit_test(through_copies_and_arithmetic),
        cmocka_unit_test(known_bits),
        cmocka_unit_test(flags),
        cmocka_unit_test(lane_masks),
        cmocka_unit_test(vector_compares_of_scalars),
        cmocka_unit_test(writes_that_are_not_modelled_end_a_fact),
        cmocka_unit_test(loop_counters),
        cmocka_unit_test(the_exit_of_an_unrolled_loop_shows_the_low_bits_of_its_bound),
        cmocka_unit_test(a_fault_on_a_late_trip_is_found),
        cmocka_unit_test(a_subroutine_returns_only_to_its_caller),
        cmocka_unit_test(a_subroutine_may_have_many_callers),
        cmocka_unit_test(a_return_address_may_have_a_computed_offset),
        cmocka_unit_test(hazards_are_pruned_too),
        cmocka_unit_test(a_pruned_use_does_not_hide_a_later_one),
        cmocka_unit_test(the_witness_gives_branches_and_conditions),
        cmocka_unit_test(branches_that_skip_only_arithmetic_do_not_use_up_the_budget),
        cmocka_unit_test(nor_do_such_branches_within_a_hazard),
        cmocka_unit_test(past_the_budget_findings_say_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
