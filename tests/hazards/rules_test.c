/* Every rule fires when the code is just short of it, and is silent when the code just meets it. */
#include "check/hazards/plan.h"
#include "hazards/examples.h"
#include "hazards/hazard_check.h"
#include "support/unit.h"

typedef enum shape {
    ONE_BLOCK,
    ACROSS_A_JOIN,
    ACROSS_A_BACK_EDGE,
} shape;

static void append_gap(wls_builder *text, const hazard_example *example, unsigned given,
                       bool enough)
{
    unsigned lacking = given + !enough;
    if (example->enough)
        wls_appendf(text, "%s\n", enough ? example->enough : example->too_little);
    for (unsigned i = lacking; i < example->states; i++)
        wls_appendf(text, "s_nop 0\n");
    for (unsigned i = !enough; i < example->valus; i++)
        wls_appendf(text, "v_nop\n");
}

static uint32_t next_line(wls_builder *text)
{
    uint32_t line = 1;
    for (size_t i = 0; i < text->size; i++)
        line += text->data[i] == '\n';
    return line;
}

/* Across the back edge, the branch is one of the wait states. The first trip skips the consumer. */
static const char *write_program(wls_arena *arena, const hazard_example *example, shape layout,
                                 bool enough, uint32_t *consumer_line)
{
    wls_builder text = {.arena = arena};
    if (layout == ONE_BLOCK)
        wls_appendf(&text, "%s\n", example->producer);
    else if (layout == ACROSS_A_JOIN)
        wls_appendf(&text, "s_cbranch_scc0 .Ljoin\n%s\n.Ljoin:\n", example->producer);
    else
        wls_appendf(&text, "s_branch .Lproducer\n.Ltop:\n");
    append_gap(&text, example, layout == ACROSS_A_BACK_EDGE, enough);
    *consumer_line = next_line(&text);
    wls_appendf(&text, "%s\n.Lend:\ns_endpgm\n", example->consumer);
    if (layout == ACROSS_A_BACK_EDGE)
        wls_appendf(&text, ".Lproducer:\n%s\ns_branch .Ltop\n", example->producer);
    return wls_built(&text);
}

static unsigned count_on_line(const loaded *program, const wls_findings *findings, uint32_t line)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < findings->list.count; i++)
        count += line_of(program, findings->list.items[i].consumer) == line;
    return count;
}

/* Returns what is wrong, or NULL. */
static const char *judge(const hazard_example *example, loaded *program, bool enough, uint32_t line)
{
    wls_check_options options = {.strict = example->strict};
    wls_findings findings = find_hazards(program, options);
    if (count_on_line(program, &findings, line) != !enough)
        return enough ? "a finding, though the rule is met" : "not exactly one finding";
    if (enough)
        return NULL;
    const wls_finding *finding = findings.list.items;
    while (line_of(program, finding->consumer) != line)
        finding++;
    if (strcmp(finding->rule->name, example->rule) != 0)
        return finding->rule->name;
    if (finding->severity != (example->strict || example->warns ? WLS_WARNING : WLS_ERROR) ||
        !finding->message)
        return "the wrong severity, or no message";
    wls_findings by_default = find_hazards(program, DEFAULT_OPTIONS);
    if (example->strict && count_on_line(program, &by_default, line))
        return "a finding without --strict";
    if (finding->cure.kind == WLS_CURE_OPERAND)
        return finding->cure.count < WLS_MAX(example->valus, 1u) ? NULL
                                                                 : "a field that is too high";
    if ((finding->cure.kind == WLS_CURE_S_NOP || finding->cure.kind == WLS_CURE_V_NOP) &&
        !example->enough && finding->cure.count != 1)
        return "more padding than is lacking";
    return count_hazards(example->target, options, with_cures(program, &findings))
               ? "a cure that does not work"
               : NULL;
}

static void try_examples(shape layout)
{
    wls_arena arena = {0};
    unsigned failures = 0;
    for (size_t i = 0; i < hazard_example_count; i++) {
        const hazard_example *example = &hazard_examples[i];
        for (int enough = 0; enough <= 1; enough++) {
            /* The branch alone meets a need of one wait state. */
            if (layout == ACROSS_A_BACK_EDGE && example->states == 1 && !enough)
                continue;
            uint32_t line;
            const char *text = write_program(&arena, example, layout, enough, &line);
            loaded *program = load_assembly(example->target, text);
            const char *fault = judge(example, program, enough, line);
            if (fault)
                print_error("%s on %s: %s\n%s\n", example->rule, example->target, fault, text);
            failures += fault != NULL;
            unload(program);
        }
    }
    wls_arena_free(&arena);
    assert_int_equal(failures, 0);
}

TEST(examples_in_one_block)
{
    try_examples(ONE_BLOCK);
}

TEST(examples_across_a_join)
{
    try_examples(ACROSS_A_JOIN);
}

TEST(examples_across_a_back_edge)
{
    try_examples(ACROSS_A_BACK_EDGE);
}

/* Rules that are not about a gap between two instructions. */
typedef struct whole_example {
    const char *rule, *target, *before, *faulty, *sound, *after;
    bool strict;
} whole_example;

#define SKIP "s_cbranch_scc0 .Ljoin\n"
#define JOIN ".Ljoin:\n"
#define SHIFT "v_lshlrev_b64 v[0:1], v7, v[2:3]\n"
#define MAD(sources) "v_mad_u64_u32 v[0:1], null, " sources "\n"
#define DOUBLE_PAIR "v_dual_add_f64 v[6:7], v[4:5], v[2:3] :: v_dual_mul_f32 v9, v15, v8\n"
#define EXPORT "exp mrt0 v0, v0, v0, v0\n"
#define LOWER "s_setprio 0\ns_waitcnt_expcnt null, 0\ns_nop 0\n"
#define ARRIVE "s_wait_alu depctr_vm_vsrc(0)\nds_atomic_async_barrier_arrive_b64 v2\n"
#define PERM "v_perm_pk16_b4_u4 v[0:1], v2, v3, v[4:5]\n"
#define PROLOGUE "global_prefetch_b8 v0, s[0:1] scope:SCOPE_SE\nv_nop\n"
#define DESCRIPTOR(vgprs, more)                                                                    \
    ".rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr " vgprs "\n.amdhsa_next_free_sgpr 8\n" more \
    ".end_amdhsa_kernel\n"
#define FOUR(text) text text text text
#define NOPS_62 FOUR(FOUR("v_nop\nv_nop\nv_nop\n")) FOUR("v_nop\nv_nop\nv_nop\n") "v_nop\nv_nop\n"

static const whole_example whole_examples[] = {
    {"shift64-last-vgpr", "gfx942", SHIFT, "v_mov_b32 v5, 0\n", "v_mov_b32 v9, 0\n", "", false},
    {"shift64-last-vgpr", "gfx9-4-generic", SHIFT, "", "v_mov_b32 v8, 0\n", "", false},
    {"mad-forward", "gfx1100", "", MAD("v1, v2, 0"), MAD("v2, v3, 0"), "", false},
    {"mad-forward", "gfx11-generic", "", MAD("v2, v3, v[0:1]"), MAD("v2, v3, v[4:5]"), "", false},
    {"vopd-last-vgpr", "gfx1250", "k:\n" DOUBLE_PAIR "s_endpgm\n", DESCRIPTOR("16", ""),
     DESCRIPTOR("17", ""), "", false},
    {"vopd-last-vgpr", "gfx1251", "", DOUBLE_PAIR,
     "v_dual_add_f32 v6, v4, v2 :: v_dual_mul_f32 v9, v15, v8\n", "", false},
    {"shift64-last-vgpr", "gfx90a", SKIP, "v_mov_b32 v6, 0\n", "v_mov_b32 v8, 0\n", JOIN SHIFT,
     false},
    {"shift64-last-vgpr", "gfx90a", "k:\n" SHIFT "s_endpgm\n",
     DESCRIPTOR("8", ".amdhsa_accum_offset 8\n"), DESCRIPTOR("9", ".amdhsa_accum_offset 12\n"), "",
     false},
    {"branch-offset-3f", "gfx1010", "", "s_cbranch_scc0 63\n", "s_cbranch_scc0 62\n",
     NOPS_62 "v_nop\ns_endpgm\n", false},
    {"export-priority", "gfx1150", "", "s_setprio 1\n", "s_setprio 2\n",
     EXPORT EXPORT "s_setprio 0\ns_nop 0\ns_nop 0\ns_endpgm\n", false},
    {"export-priority", "gfx1150", "s_setprio 2\n" SKIP EXPORT LOWER, "", "s_nop 0\n",
     "s_setprio 2\n" JOIN "v_nop\n", false},
    {"export-priority", "gfx1150", "s_setprio 2\n" EXPORT LOWER "s_nop 0\n", "", "s_setprio 2\n",
     "v_nop\n", false},
    {"async-barrier-after", "gfx1250", ARRIVE, "s_nop 0\n", "s_wait_alu depctr_vm_vsrc(0)\n",
     "v_nop\n", false},
    {"async-barrier-after", "gfx1250", SKIP ARRIVE JOIN, "", "s_wait_alu depctr_vm_vsrc(0)\n",
     "s_endpgm\n", false},
    {"perm-pk16", "gfx1250", PERM, "s_nop 0\n", "v_nop\n", "s_endpgm\n", true},
    {"perm-pk16", "gfx1250", SKIP PERM JOIN, "", "v_nop\n", "s_endpgm\n", true},
    {"entry-vmem", "gfx1250", "k:\n", "", PROLOGUE,
     "s_load_b32 s2, s[0:1], 0\ns_endpgm\n" DESCRIPTOR("8", ""), true},
    {"entry-vmem", "gfx1250", "k:\n", SKIP PROLOGUE, PROLOGUE SKIP,
     JOIN "v_mov_b32 v0, 0\ns_endpgm\n" DESCRIPTOR("8", ""), true},
};

TEST(whole_examples_fire_and_their_twins_do_not)
{
    for (size_t i = 0; i < WLS_COUNT_OF(whole_examples); i++) {
        const whole_example *example = &whole_examples[i];
        wls_check_options options = {.strict = example->strict};
        wls_arena arena = {0};
        const char *faulty =
            wls_format(&arena, "%s%s%s", example->before, example->faulty, example->after);
        const char *sound =
            wls_format(&arena, "%s%s%s", example->before, example->sound, example->after);
        loaded *program = load_assembly(example->target, faulty);
        wls_findings findings = find_hazards(program, options);
        if (findings.list.count != 1 || count_hazards(example->target, options, sound))
            fail_msg("%s:\n%s", example->rule, faulty);
        assert_string_equal(findings.list.items[0].rule->name, example->rule);
        assert_int_equal(count_hazards(example->target, DEFAULT_OPTIONS, faulty), !example->strict);
        wls_cure_kind kind = findings.list.items[0].cure.kind;
        if (kind == WLS_CURE_INSERT || kind == WLS_CURE_WAIT || kind == WLS_CURE_V_NOP)
            assert_int_equal(
                count_hazards(example->target, options, with_cures(program, &findings)), 0);
        unload(program);
        wls_arena_free(&arena);
    }
}

TEST(every_rule_has_an_example_and_its_words)
{
    const wls_rule *rule;
    for (size_t i = 0; (rule = wls_hazard_rule_at(i)); i++) {
        bool has_example = false;
        for (size_t j = 0; j < hazard_example_count; j++)
            has_example |= strcmp(hazard_examples[j].rule, rule->name) == 0;
        for (size_t j = 0; j < WLS_COUNT_OF(whole_examples); j++)
            has_example |= strcmp(whole_examples[j].rule, rule->name) == 0;
        if (!has_example)
            fail_msg("%s has no example", rule->name);
        assert_true(rule->families && *rule->summary && *rule->explanation && *rule->source);
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(wls_hazard_rule_at(j)->name, rule->name);
    }
}

TEST(strict_rows_are_explained_as_such)
{
    const wls_hazard *hazard;
    for (size_t i = 0; (hazard = wls_hazard_at(i)); i++)
        for (size_t j = 0; j < hazard->row_count; j++)
            if (hazard->rows[j].demand > WLS_DEMAND_USUAL)
                assert_contains(hazard->rule.explanation, "--strict");
}

TEST(rows_that_only_warn_say_why)
{
    const wls_hazard *hazard;
    for (size_t i = 0; (hazard = wls_hazard_at(i)); i++) {
        for (size_t j = 0; j < hazard->row_count; j++) {
            const wls_hazard_row *row = &hazard->rows[j];
            assert_int_equal(row->doubt != NULL, row->demand == WLS_DEMAND_USUAL);
            if (row->doubt)
                assert_contains(hazard->rule.explanation, "a warning");
        }
    }
}

TEST(the_rows_of_any_target_fit_in_one_word)
{
    const wls_processor *processor;
    for (size_t i = 0; (processor = wls_processor_at(i)); i++) {
        wls_target target = {.processor = processor, .wave_size = 64};
        unsigned count = 0;
        const wls_hazard *hazard;
        for (size_t j = 0; (hazard = wls_hazard_at(j)); j++)
            for (size_t k = 0; k < hazard->row_count; k++)
                count += wls_row_holds(hazard, &hazard->rows[k], &target);
        assert_in_range(count, 1, WLS_MOST_ROWS);
    }
}

/* Code that looks like an example but is sound: without --strict, or even with it. */
static const struct {
    const char *target;
    bool strict;
    const char *text;
} sound_code[] = {
    {"gfx900", true, "v_readfirstlane_b32 s4, v0\ns_load_dword s5, s[0:1], s4"},
    {"gfx900", true, "v_readfirstlane_b32 s4, v0\nv_mov_b32 v1, s4"},
    {"gfx900", true, "v_readfirstlane_b32 s4, v0\nv_writelane_b32 v1, s4, 0"},
    {"gfx900", true, "s_mov_b64 exec, -1\nv_mov_b32_dpp v2, v1 row_shr:1"},
    {"gfx900", true, "s_setreg_b32 hwreg(HW_REG_MODE, 0, 28), s0\nv_nop"},
    {"gfx900", true, "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0\ns_getreg_b32 s0, hwreg(HW_REG_MODE)"},
    {"gfx900", true, "s_mov_b32 m0, -1\nds_read_b32 v0, v1"},
    {"gfx803", true, "s_mov_b32 m0, 1\ns_movrels_b32 s0, s4"},
    {"gfx900", true, "global_store_dwordx2 v[0:1], v[2:3], off\nv_mov_b32 v3, 0"},
    {"gfx900", true, "global_store_dwordx4 v[0:1], v[4:7], off\nv_mov_b32 v0, 0"},
    {"gfx900", true, "ds_write_b128 v0, v[4:7]\nv_mov_b32 v7, 0"},
    {"gfx90a", true, "buffer_store_dwordx4 v[4:7], off, s[0:3], s8\nv_mov_b32 v7, 0"},
    {"gfx900", true, "v_cmp_eq_u32 vcc, v0, v1\ns_cbranch_vccz .Lon\n.Lon:\ns_endpgm"},
    {"gfx900:xnack-", true, "s_load_dword s4, s[0:1], 0\ns_load_dword s0, s[2:3], 0"},
    {"gfx900:xnack+", true, "global_load_dword v0, v[0:1], off\ns_load_dword s0, s[0:1], 0"},
    {"gfx900:xnack+", true,
     "global_store_dword v[0:1], v2, off\nglobal_load_dword v2, v[0:1], off"},
    {"gfx1010:xnack+", true,
     "global_load_dword v0, v[0:1], off\nglobal_load_dword v1, v[2:3], off"},
    {"gfx942", true, "v_exp_f32 v1, v0\nv_log_f32 v2, v1"},
    {"gfx942", true, "v_cvt_sr_fp8_f32 v1, v2, v3\nv_mov_b32 v2, v1"},
    {"gfx942", true, "v_cmpx_eq_u32 s[0:1], v0, v1\nv_mov_b32 v2, 0"},
    {"gfx90a", true, "v_dot2c_f32_f16 v1, v2, v3\nv_dot2c_f32_f16 v1, v4, v5"},
    {"gfx942", true, "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], 0\nv_mov_b32 v0, 0"},
    {"gfx942", true,
     "v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[4:7], v8\n"
     "v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[4:7], v8\nv_mov_b32 v8, 0"},
    {"gfx942", true,
     "v_mov_b32 v1, 0\nv_mfma_f64_4x4x4_4b_f64 a[0:1], v[2:3], v[4:5], 0\n"
     "ds_write_b32 v0, v1"},
    {"gfx908", true, "v_mov_b32 v1, 0\nv_nop\nds_write_b32 v0, v1\nv_accvgpr_read_b32 v2, a0"},
    {"gfx1010", false, "global_load_dword v1, v0, s[0:1]\ns_waitcnt vmcnt(0)\ns_mov_b32 s0, 0"},
    {"gfx1010", false,
     "global_store_dword v1, v0, s[0:1]\ns_waitcnt_vscnt null, 0\ns_mov_b32 s0, 0"},
    {"gfx1010", true, "ds_write_b32 v0, v1\nglobal_store_dword v1, v0, s[0:1]"},
    {"gfx1030", true, "global_load_dword v1, v0, s[0:1]\ns_mov_b32 s0, 0\nv_cmpx_eq_u32 v0, v2"},
    {"gfx1150", true, "v_rcp_f32 v1, v0\nv_mov_b32 v2, v1"},
    {"gfx1100", true,
     "v_mov_b32 v0, 0\ns_mov_b32 exec_lo, -1\nv_mov_b32 v1, 0\nv_add_f32 v2, v0, v1"},
    {"gfx1100 wave64", true,
     "v_mov_b32 v0, 0\nv_nop\nv_nop\ns_mov_b64 exec, -1\nv_nop\n"
     "v_mov_b32 v1, 0\nv_add_f32 v2, v0, v1"},
    {"gfx1100 wave64", true,
     "v_mov_b32 v0, 0\ns_mov_b64 exec, -1\nv_mov_b32 v1, 0\n"
     "v_mov_b32 v0, 1\nv_add_f32 v2, v0, v1"},
    {"gfx1100 wave64", true,
     "v_rcp_f32 v0, v5\ns_mov_b64 exec, -1\nv_nop\nv_nop\nv_nop\nv_mov_b32 v1, 0\nv_nop\nv_nop\n"
     "v_add_f32 v2, v0, v1"},
    {"gfx1250", true, "v_exp_f16 v1.l, v0.l\nv_mov_b16 v0.h, v1.h"},
    {"gfx900", true, "s_mov_b32 m0, 1\nv_mov_b32 v0, m0"},
    {"gfx1100", true, "v_exp_f32 v2, v1\nv_mov_b32 v1, 0\nv_nop\nlds_direct_load v1 wait_vdst:1"},
    {"gfx1100", true, "v_cndmask_b32_e64 v0, v1, v2, s2\ns_mov_b32 s2, 0\ns_mov_b32 s4, s2"},
    {"gfx1100 wave64", true, "v_mov_b32 v0, s2\ns_mov_b32 s2, 0\ns_mov_b32 s4, s2"},
    {"gfx1100 wave64", true, "v_add_co_ci_u32 v0, vcc, v1, v2, vcc\nv_cndmask_b32 v4, v1, v2, vcc"},
    {"gfx1100 wave64", true,
     "v_cndmask_b32 v0, v1, v2, vcc\nv_cmp_eq_u32 vcc, v0, v1\n"
     "s_mov_b64 s[0:1], vcc"},
    {"gfx1200", true, "v_mov_b32 v0, s2\ns_mov_b32 s4, 0\nv_mov_b32 v1, s4"},
    {"gfx1200", true, "v_mov_b32 v0, s2\n" FOUR("ds_nop\n") "s_mov_b32 s2, 0\nv_mov_b32 v1, s2"},
    {"gfx1250", true, "v_mov_b32 v0, s2\ns_mov_b32 s2, 0\nv_mov_b32 v1, s2"},
    {"gfx1250", true, "s_mov_b32 s103, 0\ns_mov_b32 s0, src_flat_scratch_base_lo"},
    {"gfx1250", true,
     "v_wmma_f32_16x16x4_f32 v[16:23], v[0:1], v[2:3], v[16:23]\nv_mov_b32 v0, v16"},
    {"gfx1250", true, "v_exp_f32 v1, v0\ns_set_vgpr_msb 1\nv_mov_b32 v2, v1"},
    {"gfx1150", true, MAD("v0, v1, v[0:1]")},
    {"gfx1010 wave64", true, "s_mov_b32 vcc_lo, 0\ns_cbranch_vccz .Lon\n.Lon:\ns_endpgm"},
    {"gfx1100", true, "v_mov_b32 v2, 0\nv_dual_mov_b32 v10, v2 :: v_dual_mov_b32 v11, v3"},
    {"gfx1200", true, "v_mov_b32 v2, 0\nv_dual_mov_b32 v10, v2 :: v_dual_mov_b32 v11, v4"},
    {"gfx1250", true, "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"},
};

TEST(look_alikes_are_left_alone)
{
    for (size_t i = 0; i < WLS_COUNT_OF(sound_code); i++)
        if (count_hazards(sound_code[i].target, (wls_check_options){.strict = sound_code[i].strict},
                          sound_code[i].text))
            fail_msg("a finding on %s in:\n%s", sound_code[i].target, sound_code[i].text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_in_one_block),
        cmocka_unit_test(examples_across_a_join),
        cmocka_unit_test(examples_across_a_back_edge),
        cmocka_unit_test(whole_examples_fire_and_their_twins_do_not),
        cmocka_unit_test(every_rule_has_an_example_and_its_words),
        cmocka_unit_test(strict_rows_are_explained_as_such),
        cmocka_unit_test(rows_that_only_warn_say_why),
        cmocka_unit_test(the_rows_of_any_target_fit_in_one_word),
        cmocka_unit_test(look_alikes_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
