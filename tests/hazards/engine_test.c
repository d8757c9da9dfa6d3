/* What the engine does with any rule: paths, root causes, findings' words, and rewriters' queries.
 */
#include "hazards/hazard_check.h"
#include "support/unit.h"

#define READ_LANE "v_readfirstlane_b32 s4, v0\n"
#define STORE "buffer_store_dword v1, off, s[0:3], s4\n"
#define DPP "v_mov_b32_dpp v2, v1 row_shr:1\n"
#define MFMA "v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], 0\n"

/* The findings as "line: cure" lines, with a `?` for a warning. */
static void check_cures(const char *target, wls_check_options options, const char *text,
                        const char *expected)
{
    loaded *program = load_assembly(target, text);
    wls_findings findings = find_hazards(program, options);
    wls_builder found = {.arena = &program->arena};
    for (uint32_t i = 0; i < findings.list.count; i++) {
        const wls_finding *finding = &findings.list.items[i];
        wls_appendf(&found, "%u%s: %s\n", line_of(program, finding->consumer),
                    finding->severity == WLS_WARNING ? "?" : "",
                    wls_cure_text(found.arena, &program->cfg.function->target, &finding->cure));
    }
    assert_string_equal(wls_built(&found), expected);
    unload(program);
}

#define assert_cures(target, text, expected) check_cures(target, DEFAULT_OPTIONS, text, expected)

TEST(the_shortest_path_counts_and_is_shown)
{
    loaded *program = load_assembly("gfx900", READ_LANE "s_cbranch_scc0 .Lshort\n"
                                                        "s_nop 1\n"
                                                        "s_branch .Ljoin\n"
                                                        ".Lshort:\n"
                                                        "s_nop 0\n"
                                                        ".Ljoin:\n" STORE);
    wls_findings findings = find_hazards(program, DEFAULT_OPTIONS);
    assert_int_equal(findings.list.count, 1);
    const wls_finding *finding = &findings.list.items[0];
    assert_int_equal(finding->cure.count, 3);
    assert_int_equal(finding->producer, 0);
    assert_int_equal(finding->path_length, 2);
    assert_int_equal(program->cfg.edges[finding->path[0]].kind, WLS_EDGE_TAKEN);
    assert_string_equal(finding->message, "buffer_store_dword reads s4 too soon after "
                                          "v_readfirstlane_b32 writes s4 (2 of 5 wait states)");
    unload(program);
}

TEST(every_producer_in_range_counts)
{
    assert_cures("gfx942",
                 "v_mfma_f32_32x32x2_f32 v[16:31], v0, v1, 0\n"
                 "v_mfma_f32_4x4x1_16b_f32 v[32:35], v0, v1, 0\n"
                 "global_store_dwordx4 v[2:3], v[30:33], off\n",
                 "3: s_nop 15\ns_nop 0\n");
}

TEST(a_long_clause_is_judged_as_a_whole_and_a_label_does_not_end_it)
{
    assert_cures("gfx900:xnack+",
                 "s_load_dword s10, s[0:1], 0\ns_load_dword s11, s[2:3], 0\n"
                 "s_load_dword s12, s[2:3], 0\ns_load_dword s13, s[2:3], 0\n"
                 "s_load_dword s14, s[2:3], 0\n.Ltop:\ns_load_dword s15, s[2:3], 0\n"
                 "s_load_dword s0, s[2:3], 0\ns_load_dword s1, s[2:3], 0\ns_cbranch_scc0 .Ltop\n",
                 "8: s_nop 0\n");
}

TEST(a_clause_is_a_warning_when_xnack_is_unspecified)
{
    assert_cures("gfx900", "s_load_dword s4, s[0:1], 0\ns_load_dword s0, s[2:3], 0\n",
                 "2?: s_nop 0\n");
}

TEST(only_the_bits_that_s_nop_keeps_count)
{
    assert_cures("gfx900", READ_LANE "s_nop 17\n" STORE, "3: s_nop 2\n");
}

TEST(one_cure_serves_later_consumers)
{
    assert_cures("gfx942", MFMA "v_add_f32 v16, v16, v17\nv_mov_b32 v4, v18\n", "2: s_nop 10\n");
    assert_cures("gfx1200",
                 "v_add_f32 v0, s0, s2\ns_mov_b32 s0, 0\ns_mov_b32 s2, 0\n"
                 "v_mov_b32 v1, s0\nv_mov_b32 v2, s2\n",
                 "4: s_wait_alu depctr_sa_sdst(0)\n");
}

TEST(a_later_finding_counts_on_an_earlier_cure_and_says_so)
{
    loaded *program = load_assembly("gfx900", READ_LANE "v_mov_b32 v1, 0\n" DPP STORE);
    wls_findings findings = find_hazards(program, DEFAULT_OPTIONS);
    assert_int_equal(findings.list.count, 2);
    assert_int_equal(findings.list.items[1].cure.count, 1);
    assert_string_equal(findings.list.items[1].consumer_note,
                        "needs 5 wait states in between, and has 2");
    assert_contains(findings.list.items[1].note, "2 wait states more");
    unload(program);
}

TEST(a_cure_that_the_back_edge_needs_serves_the_first_trip_too)
{
    assert_cures("gfx900",
                 READ_LANE ".Ltop:\n" DPP "s_nop 2\n" STORE
                           "v_mov_b32 v1, 0\ns_cbranch_scc0 .Ltop\n",
                 "3: s_nop 0\n");
}

TEST(rules_on_one_consumer_give_one_cure_of_each_kind)
{
    assert_cures("gfx900", "v_cmpx_eq_u32 vcc, v0, v1\nv_mov_b32 v1, 0\n" DPP, "3: s_nop 3\n");
    assert_cures("gfx1200",
                 "v_cndmask_b32 v0, s0, v1, vcc_lo\nv_cmp_eq_u32 vcc_lo, v0, v1\ns_mov_b32 s0, 0\n"
                 "v_cndmask_b32 v0, s0, v1, vcc_lo\n",
                 "4: s_wait_alu depctr_sa_sdst(0) depctr_va_vcc(0)\n");
}

#define WARNING_THEN_ERROR READ_LANE "s_nop 1\nv_mov_b32 v2, 0\n" DPP STORE

TEST(the_cure_of_a_warning_hides_no_error)
{
    check_cures("gfx900", STRICT_OPTIONS, WARNING_THEN_ERROR, "4?: s_nop 1\n5: s_nop 0\n");
}

TEST(a_caller_that_makes_every_cure_gets_no_needless_one)
{
    loaded *program = load_assembly("gfx900", WARNING_THEN_ERROR);
    wls_findings findings = find_hazard_cures(program, WLS_DEMAND_LLVM);
    assert_int_equal(findings.list.count, 1);
    assert_int_equal(findings.list.items[0].cure.count, 2);
    unload(program);
}

TEST(a_field_of_the_consumer_is_lowered_just_enough)
{
    assert_cures("gfx1100", "v_mov_b32 v1, 0\nv_nop\nv_nop\nlds_direct_load v1 wait_vdst:15\n",
                 "4: wait_vdst:2\n");
    assert_cures("gfx1200", "v_exp_f32 v1, 0\nv_nop\nds_direct_load v1 wait_va_vdst:15\n",
                 "3: wait_va_vdst:0\n");
    assert_cures("gfx1200", "ds_store_b32 v0, v1\nds_direct_load v1 wait_vm_vsrc:1\n",
                 "2: wait_vm_vsrc:0\n");
}

TEST(the_move_before_a_permlane_changes_no_register)
{
    assert_cures("gfx1250", "v_cmpx_eq_u32 v0, v1\ns_set_vgpr_msb 0x41\nv_permlane64_b32 v2, v3\n",
                 "3: v_mov_b32 v3, v3\n");
    assert_cures("gfx1250", "v_cmpx_eq_u32 v0, v1\ns_set_vgpr_msb 0x40\nv_permlane64_b32 v2, v3\n",
                 "3: v_nop\n");
}

TEST(calls_and_returns_need_sgpr_writes_to_be_done)
{
    assert_cures("gfx1200", "s_mov_b32 s4, 0\ns_setpc_b64 s[30:31]\n",
                 "2: s_wait_alu depctr_sa_sdst(0)\n");
    assert_cures("gfx1200",
                 "s_mov_b32 s4, 0\ns_swappc_b64 s[30:31], s[0:1]\ns_mov_b32 s4, 1\n"
                 "v_mov_b32 v0, s4\ns_endpgm\n",
                 "4: s_wait_alu depctr_sa_sdst(0)\n");
}

/* The graph of feasible paths holds the middle block twice. */
#define CORRELATED(mark)                                                                           \
    "s_cmp_eq_u32 s8, 0\ns_cbranch_scc1 .Lmiddle\n" READ_LANE                                      \
    ".Lmiddle:\ns_cbranch_scc0 .Lend\nbuffer_store_dword v1, off, s[0:3], s4" mark                 \
    "\n.Lend:\ns_endpgm\n"

TEST(a_path_that_cannot_run_shows_no_hazard)
{
    assert_findings("gfx900", DEFAULT_OPTIONS, CORRELATED(""));
    assert_findings("gfx900", (wls_check_options){.all_paths = true},
                    CORRELATED(" ; expect: valu-sgpr-vmem"));
}

TEST(a_producer_keeps_its_hazard_however_many_are_open)
{
    wls_arena arena = {0};
    for (unsigned open = 0; open < 20; open++) {
        wls_builder text = {.arena = &arena};
        for (unsigned i = 0; i < open; i++)
            wls_appendf(&text, "v_mfma_f32_32x32x4_2b_f16 a[%u:%u], v[0:1], v[2:3], 0\n", 4 * i,
                        4 * i + 31);
        wls_appendf(&text, "v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], v[8:11]\n"
                           "v_mov_b32 v12, v4\n");
        assert_int_equal(count_hazards("gfx942", DEFAULT_OPTIONS, wls_built(&text)), 1);
    }
    wls_arena_free(&arena);
}

TEST(code_that_cannot_run_is_not_judged)
{
    assert_cures("gfx900", "s_branch .Lend\n" READ_LANE STORE ".Lend:\ns_endpgm\n", "");
}

static void assert_needed(const char *target, const char *text, const char *expected)
{
    loaded *program = load_assembly(target, text);
    const uint8_t *needed;
    wls_error error;
    assert_int_equal(
        wls_needed_wait_states(&program->cfg, &program->arena, &program->scratch, &needed, &error),
        WLS_OK);
    wls_builder found = {.arena = &program->arena};
    for (uint32_t i = 0; i < program->cfg.function->instruction_count; i++)
        if (wls_operation_at(program->cfg.function, i)->mnemonic == WLS_OP_S_NOP)
            wls_appendf(&found, "%u ", needed[i]);
    assert_string_equal(wls_built(&found), expected);
    unload(program);
}

TEST(an_s_nop_keeps_only_what_some_rule_needs)
{
    assert_needed("gfx942", "s_nop 3\n" MFMA "s_nop 7\ns_nop 7\nv_mov_b32 v0, v16\n", "0 3 8 ");
    assert_needed("gfx900", "v_mov_b32 v2, 0\ns_nop 7\n" DPP, "2 ");
    assert_needed("gfx900", READ_LANE "s_nop 7\ns_cbranch_scc0 .Lon\ns_nop 7\n.Lon:\n" STORE,
                  "4 0 ");
    assert_needed("gfx900", "s_load_dword s4, s[0:1], 0\ns_nop 3\ns_load_dword s0, s[2:3], 0\n",
                  "1 ");
    assert_needed("gfx1100", "s_nop 1\nv_nop\ns_nop 3\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n",
                  "0 1 ");
    assert_needed("gfx1150",
                  "s_setprio 2\nexp mrt0 v0, v0, v0, v0\ns_setprio 0\ns_nop 0\ns_nop 0\ns_endpgm\n",
                  "1 1 ");
    assert_needed("gfx900", READ_LANE "s_nop 1\n" STORE, "2 ");
}

static wls_hazard_waits waits_of(const char *name, unsigned wave_size)
{
    wls_target target;
    wls_error error;
    assert_int_equal(wls_parse_target(wls_text_of(name), &target, &error), WLS_OK);
    assert_int_equal(wls_set_wave_size(&target, wave_size, &error), WLS_OK);
    return wls_waits_that_end_hazards(&target);
}

TEST(the_table_says_which_waits_it_relies_on)
{
    uint32_t fields = 1u << WLS_CNT_SA_SDST | 1u << WLS_CNT_VA_SDST | 1u << WLS_CNT_VA_VCC;
    assert_int_equal(waits_of("gfx942", 64).for_others, 0);
    assert_int_equal(waits_of("gfx1100", 32).for_sgpr_reads, 0);
    assert_int_equal(waits_of("gfx1100", 64).for_sgpr_reads, fields);
    assert_int_equal(waits_of("gfx1200", 32).for_sgpr_reads, fields);
    assert_int_equal(waits_of("gfx1200", 32).for_others & fields, 0);
    assert_int_equal(waits_of("gfx1010", 32).for_others & fields, 1u << WLS_CNT_SA_SDST);
    assert_int_equal(waits_of("gfx1250", 32).for_others & fields, fields);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shortest_path_counts_and_is_shown),
        cmocka_unit_test(every_producer_in_range_counts),
        cmocka_unit_test(a_long_clause_is_judged_as_a_whole_and_a_label_does_not_end_it),
        cmocka_unit_test(a_clause_is_a_warning_when_xnack_is_unspecified),
        cmocka_unit_test(only_the_bits_that_s_nop_keeps_count),
        cmocka_unit_test(one_cure_serves_later_consumers),
        cmocka_unit_test(a_later_finding_counts_on_an_earlier_cure_and_says_so),
        cmocka_unit_test(a_cure_that_the_back_edge_needs_serves_the_first_trip_too),
        cmocka_unit_test(rules_on_one_consumer_give_one_cure_of_each_kind),
        cmocka_unit_test(the_cure_of_a_warning_hides_no_error),
        cmocka_unit_test(a_caller_that_makes_every_cure_gets_no_needless_one),
        cmocka_unit_test(a_field_of_the_consumer_is_lowered_just_enough),
        cmocka_unit_test(the_move_before_a_permlane_changes_no_register),
        cmocka_unit_test(calls_and_returns_need_sgpr_writes_to_be_done),
        cmocka_unit_test(a_path_that_cannot_run_shows_no_hazard),
        cmocka_unit_test(a_producer_keeps_its_hazard_however_many_are_open),
        cmocka_unit_test(code_that_cannot_run_is_not_judged),
        cmocka_unit_test(an_s_nop_keeps_only_what_some_rule_needs),
        cmocka_unit_test(the_table_says_which_waits_it_relies_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
