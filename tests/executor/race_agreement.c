#include "executor/race_agreement.h"

#include "base/bits.h"
#include "isa/identity.h"
#include "support/load.h"
#include "support/random.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SEEDS_FOR_COVERAGE = 6
};

wls_findings check_for_races(wls_arena *arena, const wls_function *function)
{
    wls_arena scratch = {0};
    wls_cfg *cfg = WLS_NEW(arena, wls_cfg);
    wls_build_cfg(function, arena, &scratch, cfg);
    wls_findings findings;
    wls_error error;
    if (wls_check_function(cfg, &(wls_check_options){.terse = true}, arena, &scratch, &findings,
                           &error) != WLS_OK) {
        fprintf(stderr, "%s: %s\n", function->name, error.message);
        abort();
    }
    wls_arena_free(&scratch);
    return findings;
}

bool is_lds_error(const wls_finding *finding)
{
    return finding->severity == WLS_ERROR && (finding->rule->kind == WLS_KIND_RACE ||
                                              strcmp(finding->rule->name, "lds-dma-overlap") == 0);
}

/* Enough steps for a few trips of every loop. */
static group_launch short_launch(wls_arena *arena, const wls_function *function, uint64_t seed)
{
    group_launch launch = seeded_launch(arena, function, seed);
    launch.step_limit = 2000 + 3 * function->instruction_count;
    launch.modest_vector_data = seed % 2;
    return launch;
}

confirmation confirm_race(wls_arena *arena, const wls_function *function,
                          const wls_finding *finding, unsigned seeds, confirmation enough)
{
    race_witness witness = {finding->producer == WLS_NONE ? finding->consumer : finding->producer,
                            finding->consumer, finding->waves.byte,
                            (uint8_t)finding->waves.first_wave,
                            (uint8_t)finding->waves.second_wave};
    confirmation best = NOT_REACHED;
    for (unsigned seed = 0; seed < seeds && best < enough; seed++) {
        wls_arena_mark mark = wls_arena_save(arena);
        group_launch launch = short_launch(arena, function, seed);
        group_run run = run_with_witnesses(arena, function, &launch, &witness, 1);
        const observed_race *race = find_observed_race(&run, witness.first, witness.second);
        confirmation found =
            wls_has_bit(run.reached, witness.first) && wls_has_bit(run.reached, witness.second)
                ? NOT_MET
                : NOT_REACHED;
        if (race)
            found = finding->waves.known && !run.witnessed[0] ? PAIR_MET
                    : race->harmful                           ? HARM_MET
                                                              : WITNESS_MET;
        best = WLS_MAX(best, found);
        wls_arena_restore(arena, mark);
    }
    return best;
}

/* ---- Mutants ---- */

/* The instructions to drop: a split barrier has two. */
typedef struct barrier_mutant {
    uint32_t first, second;
} barrier_mutant;

typedef WLS_LIST(barrier_mutant) barrier_mutants;

static uint32_t await_after(const wls_function *function, uint32_t signal)
{
    for (uint32_t i = signal; i < function->instruction_count; i++)
        if (wls_operation_at(function, i)->mnemonic == WLS_OP_S_BARRIER_WAIT)
            return i;
    return signal;
}

static barrier_mutants list_barrier_mutants(wls_arena *arena, const wls_function *function)
{
    barrier_mutants mutants = {0};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        wls_mnemonic mnemonic = wls_operation_at(function, i)->mnemonic;
        if (mnemonic != WLS_OP_S_BARRIER && mnemonic != WLS_OP_S_BARRIER_SIGNAL)
            continue;
        WLS_PUSH(arena, &mutants,
                 (barrier_mutant){i, mnemonic == WLS_OP_S_BARRIER ? i : await_after(function, i)});
        bool has_wait = false;
        for (uint32_t before = i; before-- > 0;) {
            const wls_operation *operation = wls_operation_at(function, before);
            if (wls_has(operation, WLS_IS_BARRIER | WLS_IS_CONTROL) ||
                (has_wait && wls_has(operation, WLS_IS_MEMORY)))
                break;
            if (operation->wait && (operation->wait->counters & ((1u << WLS_FIRST_DEPCTR) - 1))) {
                WLS_PUSH(arena, &mutants, (barrier_mutant){before, before});
                has_wait = true;
            }
        }
    }
    return mutants;
}

static const wls_function *without(wls_arena *arena, const wls_function *function,
                                   barrier_mutant change, const wls_operation *nop)
{
    wls_function *changed = WLS_COPY(arena, wls_function, function, 1);
    changed->instructions =
        WLS_COPY(arena, wls_instruction, function->instructions, function->instruction_count);
    changed->instructions[change.first].operation = changed->instructions[change.second].operation =
        nop;
    return changed;
}

static bool has_new_finding(const wls_findings *old, const wls_findings *now, wls_severity severity)
{
    for (const wls_finding *a = now->list.items; a < now->list.items + now->list.count; a++) {
        bool is_new = a->severity == severity && a->rule->kind != WLS_KIND_HAZARD;
        for (const wls_finding *b = old->list.items;
             is_new && b < old->list.items + old->list.count; b++)
            is_new = a->rule != b->rule || a->severity != b->severity ||
                     a->consumer != b->consumer || !wls_same_wait(&a->cure.wait, &b->cure.wait);
        if (is_new)
            return true;
    }
    return false;
}

static const observed_race *find_new_race(const group_run *old, const group_run *now)
{
    for (const observed_race *race = now->races.items; race < now->races.items + now->races.count;
         race++)
        if (race->harmful && !find_observed_race(old, race->first, race->second))
            return race;
    return NULL;
}

/* The seeded launch that runs the most of the function. */
static group_run widest_run(wls_arena *arena, const wls_function *function, group_launch *launch)
{
    group_run best = {0};
    uint32_t most = 0;
    for (uint64_t seed = 0; seed < SEEDS_FOR_COVERAGE && most < function->instruction_count * 0.9;
         seed++) {
        group_launch tried = short_launch(arena, function, seed);
        group_run run = run_workgroup(arena, function, &tried);
        uint32_t reached = 0;
        for (size_t word = 0; word < WLS_WORDS_FOR(function->instruction_count); word++)
            reached += (uint32_t)__builtin_popcountll(run.reached[word]);
        if (reached > most || seed == 0)
            best = run, most = reached, *launch = tried;
    }
    return best;
}

void mutate_barriers(race_mutation *run, const char *path, wls_arena *arena,
                     const wls_function *function)
{
    barrier_mutants mutants = list_barrier_mutants(arena, function);
    if (function->callable || mutants.count == 0)
        return;
    run->functions++;
    run->mutants += mutants.count;
    loaded *nop = load_assembly("gfx900", "s_nop 0\n");
    group_launch launch;
    group_run original = widest_run(arena, function, &launch);
    assert(original.reached);
    wls_findings known = check_for_races(arena, function);
    uint32_t wanted = run->most_for_each_function ? run->most_for_each_function : mutants.count;
    for (uint32_t left = mutants.count; left > 0 && wanted > 0; left--) {
        barrier_mutant *drawn = &mutants.items[random_below(&run->seed, left)], change = *drawn;
        *drawn = mutants.items[left - 1];
        if (!wls_has_bit(original.reached, change.first))
            continue;
        wanted--;
        run->tried++;
        wls_arena_mark mark = wls_arena_save(arena);
        const wls_function *changed =
            without(arena, function, change, wls_operation_at(nop->cfg.function, 0));
        group_run now = run_workgroup(arena, changed, &launch);
        const observed_race *race = find_new_race(&original, &now);
        if (race) {
            wls_findings found = check_for_races(arena, changed);
            bool is_caught = has_new_finding(&known, &found, WLS_ERROR);
            bool is_undecided = found.lds_unproved || found.unproved > known.unproved ||
                                has_new_finding(&known, &found, WLS_WARNING);
            run->racy++;
            run->caught += is_caught;
            run->undecided += !is_caught && is_undecided;
            if (!is_caught)
                fprintf(
                    stderr, "%s: %s without %s: %s: %s in wave %u and %s in wave %u, at byte %#x\n",
                    path, function->name, wls_place_name(arena, function, change.first),
                    is_undecided ? "undecided" : "no new error",
                    wls_place_name(arena, function, race->first), race->first_wave,
                    wls_place_name(arena, function, race->second), race->second_wave, race->byte);
        }
        wls_arena_restore(arena, mark);
    }
    unload(nop);
}

bool visit_functions(const char *path, function_visitor *visit, void *context)
{
    wls_arena arena = {0}, scratch = {0};
    wls_loader loader = {0};
    const wls_input *input;
    const wls_module *module;
    wls_error error;
    bool is_read = wls_open_file(&arena, path, &(wls_input_options){0}, &input, &error) == WLS_OK &&
                   wls_open_module(&arena, input, 0, &module, &error) == WLS_OK;
    for (uint32_t i = 0; is_read && i < module->function_count; i++) {
        wls_cfg cfg;
        is_read =
            wls_prepare_function(module, i, &loader, &arena, &scratch, &cfg, &error) == WLS_OK;
        wls_arena work = {0};
        if (is_read)
            visit(context, path, &work, cfg.function);
        wls_arena_free(&work);
    }
    if (!is_read)
        fprintf(stderr, "%s: %s\n", path, error.message);
    wls_arena_free(&loader.arena);
    wls_arena_free(&scratch);
    wls_arena_free(&arena);
    return is_read;
}
