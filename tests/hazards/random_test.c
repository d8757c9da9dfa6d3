/* Seeded programs, made by shuffling the rules' examples between branches. */
#include "hazards/examples.h"
#include "hazards/hazard_check.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    PROGRAMS = 3000,
    BLOCKS = 5,
    LONGEST_BLOCK = 4,
    EXAMPLES_A_PROGRAM = 3,
};

/* Block N runs into block N + 1, and may branch to `jumps[N]` as well. */
typedef struct program {
    const char *target;
    const char *blocks[BLOCKS];
    uint32_t jumps[BLOCKS];
} program;

/* Labels cannot be repeated, control must stay where it is put, a cure that is a field of the
 * consumer cannot be made by adding a line, and a v_mov that cures can start another hazard. */
static bool can_be_shuffled(const hazard_example *example)
{
    static const char *const awkward[] = {
        ".L", "s_rfe", "s_setpc", "wait_v", "s_set_vgpr_msb", "v_permlane16_b32", "v_permlane64"};
    for (size_t i = 0; i < WLS_COUNT_OF(awkward); i++)
        if (strstr(example->producer, awkward[i]) || strstr(example->consumer, awkward[i]))
            return false;
    return true;
}

static const hazard_example *pick_example(uint64_t *seed, const char *target)
{
    for (;;) {
        const hazard_example *example = &hazard_examples[random_below(seed, hazard_example_count)];
        if (can_be_shuffled(example) && (!target || strcmp(example->target, target) == 0))
            return example;
    }
}

static const char *pick_piece(wls_arena *arena, uint64_t *seed, const hazard_example *example)
{
    switch (random_below(seed, 6)) {
    case 0:
        return wls_format(arena, "s_nop %u", random_below(seed, 5));
    case 1:
        return example->enough ? example->enough : "v_nop";
    case 2:
    case 3:
        return example->producer;
    default:
        return example->consumer;
    }
}

static program make_program(wls_arena *arena, uint64_t *seed, bool with_loops)
{
    const hazard_example *examples[EXAMPLES_A_PROGRAM];
    program made = {0};
    for (unsigned i = 0; i < EXAMPLES_A_PROGRAM; i++) {
        examples[i] = pick_example(seed, made.target);
        made.target = examples[i]->target;
    }
    for (uint32_t block = 0; block < BLOCKS; block++) {
        wls_builder text = {.arena = arena};
        for (unsigned left = random_below(seed, LONGEST_BLOCK + 1); left > 0; left--)
            wls_appendf(&text, "%s\n",
                        pick_piece(arena, seed, examples[random_below(seed, EXAMPLES_A_PROGRAM)]));
        made.blocks[block] = wls_built(&text);
        uint32_t lowest = with_loops ? 0 : block + 1;
        made.jumps[block] =
            random_below(seed, 3) ? lowest + random_below(seed, BLOCKS + 1 - lowest) : WLS_NONE;
    }
    return made;
}

static const char *text_of(wls_arena *arena, const program *made)
{
    wls_builder text = {.arena = arena};
    for (uint32_t block = 0; block < BLOCKS; block++) {
        wls_appendf(&text, ".L%u:\n%s", block, made->blocks[block]);
        if (made->jumps[block] != WLS_NONE)
            wls_appendf(&text, "s_cbranch_scc0 .L%u\n", made->jumps[block]);
    }
    wls_appendf(&text, ".L%u:\ns_endpgm\n", BLOCKS);
    return wls_built(&text);
}

/* One path as straight code, in which each branch goes to the next instruction. */
static const char *text_of_path(wls_arena *arena, const program *made, unsigned taken)
{
    wls_builder text = {.arena = arena};
    for (uint32_t block = 0; block < BLOCKS;) {
        bool branches = made->jumps[block] != WLS_NONE;
        wls_appendf(&text, "%s", made->blocks[block]);
        if (branches)
            wls_appendf(&text, "s_cbranch_scc0 .L%u\n.L%u:\n", block, block);
        block = branches && (taken >> block & 1) ? made->jumps[block] : block + 1;
    }
    wls_appendf(&text, "s_endpgm\n");
    return wls_built(&text);
}

/* `holds` says whether the property does, and counts the programs that put it to the test. */
static void for_random_programs(unsigned count, bool with_loops,
                                bool (*holds)(loaded *, const program *, unsigned *telling))
{
    uint64_t seed = 1;
    unsigned telling = 0;
    for (unsigned i = 0; i < count; i++) {
        wls_arena arena = {0};
        program made = make_program(&arena, &seed, with_loops);
        const char *text = text_of(&arena, &made);
        loaded *code = load_assembly(made.target, text);
        if (!holds(code, &made, &telling))
            fail_msg("on %s:\n%s", made.target, text);
        unload(code);
        wls_arena_free(&arena);
    }
    assert_in_range(telling, count / 10, count - 1);
}

static bool agrees_with_its_paths(loaded *code, const program *made, unsigned *telling)
{
    bool on_some_path = false;
    for (unsigned taken = 0; taken < 1u << BLOCKS && !on_some_path; taken++)
        on_some_path =
            count_hazards(made->target, STRICT_OPTIONS, text_of_path(&code->arena, made, taken));
    *telling += on_some_path;
    return on_some_path == (find_hazards(code, STRICT_OPTIONS).list.count != 0);
}

TEST(a_graph_has_a_finding_exactly_if_one_of_its_paths_has)
{
    for_random_programs(PROGRAMS / 3, false, agrees_with_its_paths);
}

static const char *list_errors(loaded *code, wls_check_options options)
{
    wls_findings findings = find_hazards(code, options);
    wls_builder text = {.arena = &code->arena};
    for (uint32_t i = 0; i < findings.list.count; i++) {
        const wls_finding *finding = &findings.list.items[i];
        if (finding->severity == WLS_ERROR)
            wls_appendf(&text, "%u %s %u\n", finding->consumer, finding->rule->name,
                        finding->cure.count);
    }
    return wls_built(&text);
}

/* Where a rule has both an error and a warning for one place, only the error is shown at first. */
static bool is_cured_in_one_round(loaded *code, const program *made, unsigned *telling)
{
    wls_findings checked = find_hazards(code, DEFAULT_OPTIONS);
    wls_findings cautious = find_hazard_cures(code, WLS_DEMAND_ANY);
    *telling += checked.list.count != 0;
    loaded *cured = load_assembly(made->target, with_cures(code, &checked));
    bool has_error = *list_errors(cured, DEFAULT_OPTIONS) != '\0';
    unload(cured);
    return !has_error && !count_hazards(made->target, STRICT_OPTIONS, with_cures(code, &cautious));
}

TEST(one_round_of_cures_leaves_clean_code)
{
    for_random_programs(PROGRAMS, true, is_cured_in_one_round);
}

static bool has_the_same_errors(loaded *code, const program *made, unsigned *telling)
{
    (void)made;
    const char *errors = list_errors(code, DEFAULT_OPTIONS);
    *telling += *errors != '\0';
    return strcmp(errors, list_errors(code, (wls_check_options){.strict = true, .terse = true})) ==
           0;
}

TEST(strict_adds_only_warnings)
{
    for_random_programs(PROGRAMS, true, has_the_same_errors);
}

static unsigned states_along_path(const wls_cfg *cfg, const wls_finding *finding)
{
    unsigned states = 0;
    uint32_t at = finding->producer + 1;
    for (uint32_t i = 0; i <= finding->path_length; i++) {
        const wls_edge *edge = i < finding->path_length ? &cfg->edges[finding->path[i]] : NULL;
        const wls_block *block = &cfg->blocks[edge ? edge->from : finding->consumer_block];
        assert_in_range(at, block->first, edge ? block->end : finding->consumer);
        for (; at < (edge ? block->end : finding->consumer); at++)
            states += wls_wait_states(&cfg->function->target, wls_operation_at(cfg->function, at));
        if (edge)
            at = cfg->blocks[edge->to].first;
    }
    return states;
}

static bool has_true_paths(loaded *code, const program *made, unsigned *telling)
{
    (void)made;
    wls_findings findings = find_hazards(code, STRICT_OPTIONS);
    bool leaves_a_block = false;
    for (uint32_t i = 0; i < findings.list.count; i++) {
        const wls_finding *finding = &findings.list.items[i];
        if (finding->producer == WLS_NONE)
            continue;
        const char *claim =
            wls_format(&code->arena, "and has %u", states_along_path(&code->cfg, finding));
        if (finding->cure.kind == WLS_CURE_S_NOP &&
            strcmp(finding->rule->name, "soft-clause") != 0 &&
            strcmp(strstr(finding->consumer_note, "and has"), claim) != 0)
            return false;
        leaves_a_block |= finding->path_length != 0;
    }
    *telling += leaves_a_block;
    return true;
}

TEST(a_finding_has_the_wait_states_of_its_path)
{
    for_random_programs(PROGRAMS, true, has_true_paths);
}

static const char *with_worths(loaded *code, const uint8_t *worths)
{
    const wls_function *function = code->cfg.function;
    wls_builder text = {.arena = &code->arena};
    wls_text rest = code->module->source->text, line;
    for (uint32_t number = 1, at = 0; wls_next_line(&rest, &line); number++) {
        bool is_instruction = at < function->instruction_count && line_of(code, at) == number;
        if (!is_instruction || wls_operation_at(function, at)->mnemonic != WLS_OP_S_NOP)
            wls_appendf(&text, "%.*s\n", WLS_SHOW(line));
        else if (worths[at])
            wls_appendf(&text, "s_nop %u\n", worths[at] - 1);
        at += is_instruction;
    }
    return wls_built(&text);
}

static bool stays_clean_when_cut(loaded *code, const program *made, unsigned *telling)
{
    wls_findings cures = find_hazard_cures(code, WLS_DEMAND_ANY);
    const char *cured = with_cures(code, &cures);
    loaded *clean = load_assembly(made->target, cured);
    const uint8_t *needed;
    wls_error error;
    assert_int_equal(
        wls_needed_wait_states(&clean->cfg, &clean->arena, &clean->scratch, &needed, &error),
        WLS_OK);
    const char *cut = with_worths(clean, needed);
    *telling += strcmp(cut, cured) != 0;
    bool is_clean = !count_hazards(made->target, STRICT_OPTIONS, cut);
    unload(clean);
    return is_clean;
}

TEST(cutting_every_s_nop_to_its_need_leaves_clean_code)
{
    for_random_programs(PROGRAMS, true, stays_clean_when_cut);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_graph_has_a_finding_exactly_if_one_of_its_paths_has),
        cmocka_unit_test(one_round_of_cures_leaves_clean_code),
        cmocka_unit_test(strict_adds_only_warnings),
        cmocka_unit_test(a_finding_has_the_wait_states_of_its_path),
        cmocka_unit_test(cutting_every_s_nop_to_its_need_leaves_clean_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
