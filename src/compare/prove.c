/* Runs both versions side by side on terms, a segment at a time, and compares what they do.
 *
 * Equal terms are equal values, so the order of instructions and the names of registers play no
 * part. Loops go by induction. A round guesses that loop variables which start equal are equal, and
 * at its end checks that each trip keeps them so; where one does not, the next round tells them
 * apart. Guesses only ever get weaker, so a round that fails under them would fail later too, and
 * one that confirms them all is a proof. */
#include "compare/prove.h"

#include "analysis/effects.h"
#include "compare/alignment.h"
#include "compare/execute.h"
#include "compare/explain.h"
#include "compare/fences.h"
#include "compare/lanes.h"
#include "compare/memory.h"
#include "compare/pointers.h"
#include "compare/registers.h"

enum {
    MOST_ROUNDS = 24, /* of one attempt */
    SPARE_STEPS = 1 << 18,
    STEPS_PER_INSTRUCTION = 8,
    /* A step can keep some 300 bytes, so this larger share has a limit. */
    MORE_STEPS_PER_INSTRUCTION = 56,
    MOST_MORE_STEPS = 1 << 21,
};

static const char *const premise_texts[WLS_PREMISE_COUNT] = {
    [WLS_PREMISE_NO_ALIAS] = "accesses through different pointer arguments do not overlap",
    [WLS_PREMISE_PLAIN_ACCESSES] =
        ("a load with no cache flags is no signal between waves, so it may pass or be passed by an "
         "unrelated access"),
    [WLS_PREMISE_WAITS_FOR_LOADS] = ("a wait for a load was not also a fence between an earlier "
                                     "store and a later load, neither with cache flags"),
    [WLS_PREMISE_NO_FENCES] = "the code has no fences, flags or volatile accesses",
    [WLS_PREMISE_BUFFERS] =
        "all that a buffer's descriptor covers can be read, so an added buffer load cannot fault",
    [WLS_PREMISE_SOME_LANE] =
        "v_readfirstlane runs with a lane switched on, or its result does not matter",
    [WLS_PREMISE_CALLS] = "called functions keep the calling convention, and do as they did",
    [WLS_PREMISE_DATA] = "the data and code at addresses worked out from s_getpc are as they were",
    [WLS_PREMISE_NAN_PAYLOAD] =
        "where two NaNs meet in an operation whose sources were swapped, either may come out",
    [WLS_PREMISE_UNWRITTEN] =
        "it does not matter what a register holds before the kernel first writes it",
    [WLS_PREMISE_FULL_WAVES] = "every wave starts with all its lanes, as matrix instructions need",
};

/* Guesses */

static wls_guess first_guess(void)
{
    wls_guess guess = {0};
    for (unsigned number = 0; number < WLS_REGISTER_COUNT; number++)
        guess.counterpart[number] = (uint16_t)number;
    return guess;
}

/* The registers of one version, in the order in which they are first named; then the others. */
typedef struct naming {
    uint16_t order[WLS_REGISTER_COUNT];
    unsigned count;
    wls_register_set named;
    bool has_matrix;
} naming;

static void add_name(naming *names, unsigned number)
{
    if (!wls_has_register(&names->named, number))
        names->order[names->count++] = (uint16_t)number;
    wls_set_bit(names->named.words, number);
}

static void find_names(const wls_pairing *pairing, unsigned version, naming *names)
{
    wls_analyses *analyses = wls_analyses_of(pairing->versions[version]);
    for (uint32_t i = 0; i < analyses->function->instruction_count; i++) {
        wls_effect_list effects;
        wls_effects_at(analyses, i, &effects);
        WLS_EACH_EFFECT (effect, &effects, WLS_READS | WLS_MAY_WRITE)
            for (unsigned k = 0; effect->operand != WLS_NO_OPERAND && k < effect->registers.count;
                 k++)
                add_name(names, effect->registers.first + k);
        names->has_matrix |= wls_has(wls_operation_at(analyses->function, i), WLS_IS_MATRIX);
    }
}

/* 1 for an SGPR and 2 for a vector register that may take another's place, else 0. In a kernel
 * these are the ones that start out empty. Nothing is known of any other function's. */
static unsigned file_of_spare(const wls_proof *proof, unsigned number)
{
    const wls_entry_state *entry = &proof->entry;
    if (!entry->is_known || proof->functions[0]->callable)
        return 0;
    if (wls_is_vector(number))
        return number - WLS_VGPR0 >= (entry->ids_are_packed ? 1 : entry->workitem_ids) ? 2 : 0;
    return number >= entry->set_sgprs && number <= WLS_VCC_HI;
}

/* Pairs the registers by the order in which they are first named. False if none moves. */
static bool guess_renaming(const wls_proof *proof, naming *names, wls_guess *guess)
{
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        for (unsigned number = 0; number < WLS_REGISTER_COUNT; number++)
            add_name(&names[version], number);
    unsigned next[3] = {0};
    bool moves = false;
    for (unsigned i = 0; i < WLS_REGISTER_COUNT; i++) {
        unsigned number = names[WLS_EDITED].order[i], file = file_of_spare(proof, number);
        if (file == 0)
            continue;
        while (file_of_spare(proof, names[WLS_ORIGINAL].order[next[file]]) != file)
            next[file]++;
        guess->counterpart[number] = names[WLS_ORIGINAL].order[next[file]++];
        moves |= guess->counterpart[number] != number;
    }
    return moves;
}

static bool has_whole_waves(const wls_function *function)
{
    wls_workgroup group = wls_workgroup_of(function);
    return !function->callable && group.origin >= WLS_SIZE_REQUIRED &&
           group.workitems % function->target.wave_size == 0;
}

/* Rounds */

static void renew_budget(wls_proof *proof)
{
    int64_t size =
        (int64_t)proof->functions[0]->instruction_count + proof->functions[1]->instruction_count;
    proof->budget = SPARE_STEPS + STEPS_PER_INSTRUCTION * size +
                    WLS_MIN(MORE_STEPS_PER_INSTRUCTION * size, MOST_MORE_STEPS);
}

static void start_round(wls_proof *proof)
{
    wls_arena_reset(&proof->round);
    proof->table.round++;
    proof->premises = 0;
    proof->mismatch = NULL;
    proof->machine = NULL;
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        proof->executions[version] =
            WLS_NEW_ARRAY(&proof->round, wls_visit, proof->functions[version]->instruction_count);
    wls_start_registers(proof);
    wls_start_lanes(proof);
    wls_start_memory(proof);
    wls_start_pointers(proof);
}

/* Returns how many segments came before the first mismatch. It goes on to the end of any loop that
 * is open there, since the cause may lie on the way round. */
static uint32_t run_segments(wls_proof *proof)
{
    const wls_cfg *graph = &proof->pairing->graph;
    uint32_t passed = 0, last_of_loops = 0;
    for (uint32_t rank = 0;
         rank < graph->reachable_count && proof->budget >= 0 &&
         (!proof->mismatch || rank <= last_of_loops || proof->guess->finds_steps);
         rank++) {
        uint32_t segment = graph->order[rank];
        for (uint32_t i = 0; i < graph->blocks[segment].incoming_count; i++)
            last_of_loops = WLS_MAX(
                last_of_loops, wls_rank_of(proof->pairing, wls_incoming(graph, segment, i)->from));
        wls_run_segment(proof, segment);
        passed += !proof->mismatch;
    }
    return passed;
}

static bool guesses_hold(wls_proof *proof)
{
    bool hold = wls_confirm_classes(proof);
    hold &= wls_confirm_lanes(proof);
    hold &= wls_confirm_unwritten_data(proof);
    return wls_confirm_pointers(proof) && hold;
}

static void keep_difference(const wls_mismatch *found, wls_arena *keep, wls_comparison *result)
{
    wls_difference kept = found->difference;
    kept.reason = wls_string(keep, wls_text_of(kept.reason));
    WLS_PUSH(keep, &result->differences, kept);
}

static void keep_mismatch(wls_proof *proof, wls_arena *keep, wls_comparison *result)
{
    wls_mismatch cause;
    bool has_cause = wls_find_cause(proof, &cause);
    result->verdict = has_cause ? cause.verdict : proof->mismatch->verdict;
    result->differences.count = 0;
    if (proof->mismatch->verdict == WLS_VERDICT_UNPROVED)
        result->verdict = WLS_VERDICT_UNPROVED;
    if (has_cause)
        keep_difference(&cause, keep, result);
    if (!has_cause || memcmp(cause.difference.at, proof->mismatch->difference.at,
                             sizeof cause.difference.at) != 0)
        keep_difference(proof->mismatch, keep, result);
}

typedef struct attempts {
    wls_proof *proof;
    wls_arena *keep;
    wls_comparison *result;
    uint64_t furthest; /* that one has got */
} attempts;

/* How far a failed round got: in segments, then in actions that matched. */
static uint64_t progress_of(const wls_proof *proof, uint32_t passed)
{
    uint32_t matched = 1;
    for (uint32_t i = 0; i < proof->functions[WLS_EDITED]->instruction_count; i++)
        matched += proof->executions[WLS_EDITED][i].has_partner;
    return (uint64_t)passed << 32 | matched;
}

static bool accept(const attempts *tried, unsigned premises)
{
    tried->result->verdict = WLS_VERDICT_SAME;
    tried->result->differences.count = 0;
    for (unsigned i = 0; i < WLS_PREMISE_COUNT; i++)
        if ((tried->proof->premises | premises) >> i & 1)
            WLS_PUSH(tried->keep, &tried->result->assumptions, premise_texts[i]);
    return true;
}

static bool attempt_in_windows(const attempts *tried, const wls_windows *windows)
{
    wls_proof *proof = tried->proof;
    for (uint32_t i = 0; i < windows->count; i++)
        if (!wls_run_window(proof, &windows->items[i]))
            return false;
    wls_check_speculation(proof);
    wls_compare_fences(proof);
    return !proof->mismatch && proof->budget >= 0 && accept(tried, 0);
}

/* True if it is a proof. Otherwise the result has the mismatch of the attempt that got furthest. */
static bool attempt(attempts *tried, const wls_guess *guess, unsigned premises)
{
    wls_proof *proof = tried->proof;
    proof->guess = guess;
    proof->loop_variables = (wls_map){0};
    proof->loop_histories.count = 0;
    renew_budget(proof);
    bool values_agree = false;
    uint32_t passed = 0;
    for (unsigned round = 0; round < MOST_ROUNDS && !values_agree; round++) {
        start_round(proof);
        passed = run_segments(proof);
        /* Until the steps are known, values that are the same need not look it. */
        bool steps_hold = proof->budget < 0 || (proof->mismatch && !guess->finds_steps) ||
                          wls_confirm_steps(proof);
        if (!steps_hold) {
            proof->mismatch = NULL;
            continue;
        }
        if (proof->mismatch || proof->budget < 0)
            break;
        values_agree = guesses_hold(proof);
    }
    if (values_agree) {
        wls_check_speculation(proof);
        wls_compare_fences(proof);
    }
    if (proof->budget < 0 || (!values_agree && !proof->mismatch))
        return false;
    if (!proof->mismatch)
        return accept(tried, premises);
    uint64_t progress = progress_of(proof, passed);
    if (progress > tried->furthest)
        keep_mismatch(proof, tried->keep, tried->result);
    tried->furthest = WLS_MAX(tried->furthest, progress);
    return false;
}

/* In a loop with several entries, a value from before it can change between two trips. */
static bool can_count_trips(const wls_loops *loops)
{
    for (uint32_t i = 0; i < loops->count; i++)
        if (loops->loops[i].irreducible)
            return false;
    return loops->count != 0;
}

/* The guesses go from the likeliest and cheapest to those that need an assumption. */
static void try_guesses(attempts *tried, naming *names)
{
    wls_proof *proof = tried->proof;
    wls_guess plain = first_guess();
    plain.waves_are_full = has_whole_waves(proof->functions[0]);
    if (attempt(tried, &plain, 0))
        return;
    wls_changes changes = wls_find_changes(proof);
    const wls_loops *loops = wls_loops_of(wls_analyses_of(proof->pairing->versions[WLS_ORIGINAL]));
    wls_guess renamed = plain;
    plain.any_loop_registers = true;
    if (changes.renames && ((loops->count && attempt(tried, &plain, 0)) ||
                            (guess_renaming(proof, names, &renamed) &&
                             attempt(tried, &renamed, 1u << WLS_PREMISE_UNWRITTEN))))
        return;
    bool needs_full_waves =
        names[0].has_matrix && !plain.waves_are_full && !proof->functions[0]->callable;
    unsigned premises = needs_full_waves ? 1u << WLS_PREMISE_FULL_WAVES : 0;
    plain.waves_are_full |= needs_full_waves;
    plain.some_lane_runs = true;
    if ((changes.renames || changes.reshapes) && (needs_full_waves || proof->may_read_idle_lane) &&
        attempt(tried, &plain, premises))
        return;
    plain.finds_steps = can_count_trips(loops);
    plain.splits_merges = true;
    if (changes.reshapes && proof->pairing->graph.block_count > 1)
        attempt(tried, &plain, premises);
}

static bool refuse(wls_comparison *result, wls_arena *keep, unsigned version, uint32_t instruction,
                   const char *reason)
{
    wls_difference found = {.at = {WLS_NONE, WLS_NONE}, .reason = reason};
    found.at[version] = instruction;
    result->verdict = WLS_VERDICT_UNPROVED;
    WLS_PUSH(keep, &result->differences, found);
    return false;
}

/* False, with the reason in the result, if the version has something that terms cannot express. */
static bool can_model(const wls_function *function, unsigned version, const naming *names,
                      wls_arena *keep, wls_comparison *result)
{
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        wls_text symbol = wls_find_unknown_symbol(function, wls_operation_at(function, i));
        if (symbol.size)
            return refuse(result, keep, version, i,
                          wls_format(keep,
                                     "the value of `%.*s` is not known; --defsym gives it one",
                                     WLS_SHOW(symbol)));
    }
    /* Where the two share a file, the VGPRs from that number on are the AGPRs. */
    uint32_t first = function->descriptor.first_agpr;
    if (!first || !wls_target_in(&function->target, WLS_SHARED_REGISTER_FILE))
        return true;
    for (unsigned i = 0; first + i < WLS_REGISTER_COUNT - WLS_AGPR0; i++)
        if (wls_has_register(&names->named, WLS_VGPR0 + first + i) &&
            wls_has_register(&names->named, WLS_AGPR0 + i))
            return refuse(result, keep, version, WLS_NONE,
                          wls_format(keep,
                                     "v%u and a%u are one register, and the code uses both names",
                                     first + i, i));
    return true;
}

const wls_proof *wls_prove(const wls_pairing *pairing, const wls_compare_options *options,
                           wls_arena *keep, wls_arena *scratch, wls_comparison *result)
{
    wls_proof *proof = WLS_NEW(scratch, wls_proof);
    wls_free_later(scratch, &proof->round);
    proof->pairing = pairing;
    proof->options = options;
    proof->arena = scratch;
    proof->table.terms = &proof->terms;
    proof->table.graph = &pairing->graph;
    proof->sums.table = &proof->table;
    wls_start_terms(&proof->terms, scratch);
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        proof->functions[version] = pairing->versions[version]->function;
    attempts tried = {proof, keep, result, 0};
    wls_guess local = first_guess();
    local.is_local = true;
    proof->guess = &local;
    renew_budget(proof);
    start_round(proof);
    wls_windows windows = {0};
    bool is_aligned = wls_align_versions(proof, &windows);
    /* Where only waits and nops have changed, as after `fix`, there are no values to compare. */
    if (is_aligned && windows.count == 0 && attempt_in_windows(&tried, &windows))
        return proof;
    naming *names = WLS_NEW_ARRAY(scratch, naming, WLS_VERSIONS);
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        find_names(pairing, version, &names[version]);
        wls_unite_registers(&proof->named, &names[version].named);
        if (!can_model(proof->functions[version], version, &names[version], keep, result))
            return NULL;
    }
    wls_add_registers(&proof->named, (wls_registers){WLS_MODE_STATE, 2});
    proof->entry = wls_entry_state_of(proof->functions[WLS_ORIGINAL]);
    if (!is_aligned || windows.count == 0 || !attempt_in_windows(&tried, &windows))
        try_guesses(&tried, names);
    if (result->verdict == WLS_VERDICT_SAME)
        return proof;
    if (result->differences.count == 0) {
        refuse(result, keep, WLS_EDITED, WLS_NONE,
               "the proof used up its budget of steps, and was given up");
        result->verdict = WLS_VERDICT_UNDECIDED;
    }
    return NULL;
}
