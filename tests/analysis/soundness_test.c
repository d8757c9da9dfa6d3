/* Pruning must never lose a path that can run. The executor finds such paths by computing values.
 */
#include "analysis/paths.h"
#include "executor/agreement.h"
#include "executor/random_program.h"
#include "support/load.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    PROGRAMS = 600,
    RUNS = 24,
    LABELS = 6,
};

/* Few registers and small constants, so that tests often bear on each other. */
static const char *word(uint64_t *seed)
{
    return ONE_OF(seed, "s0", "s0", "s1", "s1", "s2", "s3");
}

static const char *word_or_constant(uint64_t *seed)
{
    return random_below(seed, 3) == 0
               ? word(seed)
               : ONE_OF(seed, "0", "1", "1", "2", "3", "4", "8", "-1", "-2", "31", "0x80000000");
}

static const char *mask(uint64_t *seed, bool is_wide)
{
    return is_wide ? ONE_OF(seed, "s[2:3]", "s[4:5]", "s[6:7]", "vcc", "exec")
                   : ONE_OF(seed, "s2", "s4", "s6", "vcc_lo", "exec_lo");
}

static const char *mask_or_constant(uint64_t *seed, bool is_wide)
{
    return random_below(seed, 3) ? mask(seed, is_wide) : ONE_OF(seed, "0", "-1", "0", "-1", "1");
}

static void write_arithmetic(wls_builder *text, uint64_t *seed)
{
    const char *result = word(seed), *a = random_below(seed, 2) ? result : word(seed);
    const char *b = word_or_constant(seed);
    bool swapped = random_below(seed, 6) == 0;
    wls_appendf(text, "s_%s %s, %s, %s\n",
                ONE_OF(seed, "add_u32", "add_u32", "sub_u32", "sub_u32", "add_i32", "sub_i32",
                       "addc_u32", "subb_u32", "mul_i32", "and_b32", "or_b32", "xor_b32",
                       "andn2_b32", "xnor_b32", "lshl_b32", "lshr_b32", "ashr_i32", "min_u32",
                       "max_u32", "min_i32", "max_i32", "cselect_b32"),
                result, swapped ? b : a, swapped ? a : b);
}

static void write_masking(wls_builder *text, uint64_t *seed, bool is_wide)
{
    int bits = is_wide ? 64 : 32;
    const char *result = mask(seed, is_wide), *a = mask_or_constant(seed, is_wide);
    const char *b = mask_or_constant(seed, is_wide);
    if (random_below(seed, 3))
        wls_appendf(text, "s_%s_b%d %s, %s, %s\n",
                    ONE_OF(seed, "and", "andn2", "or", "orn2", "xor", "nand", "cselect", "cselect"),
                    bits, result, a, b);
    else
        wls_appendf(text, "s_%s_b%d %s, %s\n",
                    ONE_OF(seed, "mov", "mov", "not", "and_saveexec", "or_saveexec"), bits,
                    is_wide ? "s[4:5]" : "s4", a);
}

static void write_lane_test(wls_builder *text, uint64_t *seed, bool is_wide)
{
    const char *a = word_or_constant(seed), *b = ONE_OF(seed, "v0", "v0", "0", "1", "3");
    if (random_below(seed, 2))
        wls_appendf(text, "v_cndmask_b32_e64 v0, 0, 1, %s\n", is_wide ? "s[4:5]" : "s4");
    if (random_below(seed, 4) == 0)
        write_masking(text, seed, is_wide);
    const char *relation = ONE_OF(seed, "eq", "ne", "lt", "le", "gt", "ge");
    wls_appendf(text, "v_cmp_%s_%s_e64 %s, %s, %s\n", relation, ONE_OF(seed, "u32", "i32"),
                is_wide ? "vcc" : "vcc_lo", a, b);
}

static void write_branch(wls_builder *text, uint64_t *seed)
{
    const char *a = word(seed), *b = word_or_constant(seed);
    const char *relation = ONE_OF(seed, "eq", "lg", "lt", "le", "gt", "ge");
    uint32_t kind = random_below(seed, 8);
    if (kind < 4)
        wls_appendf(text, "s_cmp_%s_%s %s, %s\n", relation, ONE_OF(seed, "u32", "i32"), a, b);
    else if (kind == 4)
        wls_appendf(text, "s_bitcmp%s_b32 %s, %s\n", ONE_OF(seed, "0", "1"), a, b);
    const char *condition =
        kind < 6 ? ONE_OF(seed, "scc0", "scc1") : ONE_OF(seed, "vccz", "vccnz", "execz", "execnz");
    wls_appendf(text, "s_cbranch_%s .L%u\n", condition, random_below(seed, LABELS));
}

/* A loop with an exit after each step, and then a test of the bits of its bound. */
static void write_counted_loop(wls_builder *text, uint64_t *seed, unsigned name)
{
    const char *type = ONE_OF(seed, "u32", "i32"), *relation = ONE_OF(seed, "lt", "le");
    wls_appendf(text, "s_mov_b32 s0, %s\n.Lloop%u:\n", word_or_constant(seed), name);
    for (uint32_t steps = 1 + random_below(seed, 3); steps > 0; steps--)
        wls_appendf(text, "s_add_u32 s0, s0, %s\ns_cmp_%s_%s s0, s1\ns_cbranch_scc0 .Lexit%u\n",
                    ONE_OF(seed, "1", "1", "2", "2", "3"), relation, type, name);
    wls_appendf(text, "s_branch .Lloop%u\n.Lexit%u: s_add_u32 s2, s1, %u\n", name, name,
                random_below(seed, 3));
    wls_appendf(text, "s_bitcmp1_b32 s2, %u\ns_cbranch_scc1 .L%u\n", random_below(seed, 2), name);
}

static const char *scalar_program(wls_arena *arena, uint64_t seed, bool is_wide)
{
    wls_builder text = {.arena = arena};
    for (unsigned label = 0; label < LABELS; label++) {
        for (uint32_t count = 2 + random_below(&seed, 6); count > 0; count--) {
            uint32_t kind = random_below(&seed, 13);
            const char *result = word(&seed);
            if (kind < 3)
                write_arithmetic(&text, &seed);
            else if (kind < 5)
                write_masking(&text, &seed, is_wide);
            else if (kind == 5)
                wls_appendf(&text, "s_mov_b32 %s, %s\n", result, word_or_constant(&seed));
            else if (kind == 6)
                wls_appendf(&text, "s_load_dword %s, s[8:9], 0\ns_waitcnt lgkmcnt(0)\n", result);
            else if (kind == 7)
                write_lane_test(&text, &seed, is_wide);
            else
                write_branch(&text, &seed);
        }
        if (random_below(&seed, 12) == 0)
            write_counted_loop(&text, &seed, label);
        /* With a branch to the next instruction, a run would not show which edge it took. */
        wls_appendf(&text, "s_nop 0\n.L%u:\n", label);
    }
    wls_appendf(&text, "s_endpgm\n");
    return wls_built(&text);
}

/* A finding at the top of each block makes every branch matter. */
static wls_findings findings_everywhere(wls_arena *arena, const wls_cfg *cfg)
{
    static const wls_rule rule = {.kind = WLS_KIND_WAIT};
    wls_findings findings = {0};
    wls_finding finding = {.rule = &rule, .cure = {.kind = WLS_CURE_WAIT}, .producer = WLS_NONE};
    wls_wait_require(&finding.cure.wait, WLS_CNT_LOAD, 0);
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        finding.consumer = cfg->blocks[block].first;
        finding.consumer_block = block;
        WLS_PUSH(arena, &findings.list, finding);
    }
    return findings;
}

typedef struct follower {
    const wls_cfg *cfg;
    const char *text;
    uint32_t block, last; /* where the run is; no instruction before the first */
} follower;

static void follow_in_graph(void *data, const wls_function *function, uint32_t instruction,
                            const uint8_t *bounds __attribute__((unused)))
{
    follower *run = data;
    const wls_block *block = &run->cfg->blocks[run->block];
    if (run->last + 1 == block->end) {
        uint32_t matches = 0, from = run->block;
        for (uint32_t i = 0; i < block->edge_count; i++) {
            uint32_t next = wls_outgoing(run->cfg, from, i)->to;
            if (run->cfg->blocks[next].first == instruction && matches++ == 0)
                run->block = next;
        }
        if (matches != 1)
            fail_msg("line %u can go to line %u in\n%s", function->instructions[run->last].line,
                     function->instructions[instruction].line, run->text);
    }
    run->last = instruction;
}

TEST(every_run_is_a_path_of_the_graph)
{
    unsigned pruned = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        wls_arena arena = {0};
        const char *text = scalar_program(&arena, seed, seed % 2);
        loaded *program = load_assembly(seed % 2 ? "gfx942" : "gfx1030", text);
        wls_findings findings = findings_everywhere(&arena, &program->cfg);
        wls_paths paths;
        wls_find_feasible_paths(&program->cfg, &findings, NULL, &arena, &paths);
        pruned += paths.is_pruned;
        for (uint64_t run = 0; run < RUNS; run++) {
            follower place = {&paths.cfg, text, 0, WLS_NONE};
            execute_path(&arena, program->cfg.function, (executor_rules){0},
                         (walk){BRANCH_BY_VALUES, seed * RUNS + run, 60, follow_in_graph, &place});
        }
        unload(program);
        wls_arena_free(&arena);
    }
    assert_true(pruned > PROGRAMS / 4);
}

/* Once the reported waits are made, no run may meet a fault. */
TEST(no_run_meets_a_pruned_fault)
{
    unsigned fewer = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        wls_arena arena = {0};
        const char *text =
            random_program(&arena, (program_shape){random_program_chips[seed % WLS_FAMILY_COUNT],
                                                   seed, 60, SOME_WAITS, true});
        loaded *program = load_assembly(NULL, text);
        const wls_function *function = program->cfg.function;
        wls_findings findings = check_loaded(program, (wls_check_options){.repairing = true});
        fewer += findings.list.count <
                 check_loaded(program, (wls_check_options){.all_paths = true, .repairing = true})
                     .list.count;
        wls_wait *cures = WLS_NEW_ARRAY(&arena, wls_wait, function->instruction_count);
        for (uint32_t i = 0; i < findings.list.count; i++) {
            const wls_finding *finding = &findings.list.items[i];
            if (finding->rule->kind == WLS_KIND_WAIT && finding->severity == WLS_ERROR)
                wls_wait_combine(&cures[finding->consumer], &finding->cure.wait);
        }
        for (uint64_t run = 0; run < RUNS; run++) {
            fault_list faults =
                execute_path(&arena, function, (executor_rules){.added_waits = cures},
                             (walk){.choice = BRANCH_BY_VALUES, .seed = run, .branch_limit = 40});
            /* A fault that the check misses on every path is for the executor's own tests. */
            if (faults.count &&
                !compare_with_executor(&arena, &program->cfg, WLS_TRACK_EVENTS).disagreement)
                fail_msg("seed %u: %s", (unsigned)seed, describe_faults(&arena, function, faults));
        }
        unload(program);
        wls_arena_free(&arena);
    }
    assert_true(fewer > PROGRAMS / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_run_is_a_path_of_the_graph),
        cmocka_unit_test(no_run_meets_a_pruned_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
