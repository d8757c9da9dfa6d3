#include "compare/trials.h"

#include "analysis/links.h"
#include "base/bits.h"
#include "base/hash.h"
#include "base/map.h"
#include "compare/compare.h"
#include "executor/meanings.h"
#include "executor/workgroup.h"
#include "ir/launch.h"
#include "support/random.h"

#include <stdio.h>

enum {
    LAUNCHES = 3,
    STEP_LIMIT = 4000,
    OTHERS_RUN_ONE_IN = 8, /* a wild edit that is proved always runs */
    SOME_LANES = 23,       /* so that others are switched off from the start */
};

/* All that other waves and the host can see of one run. */
typedef struct outcome {
    bool is_known; /* it ran to its end */
    uint64_t hash;
} outcome;

/* Effects may come in any order between two barriers, except that those on one word may not. */
static uint64_t hash_effects(wls_arena *arena, const group_run *run)
{
    uint32_t phases[MOST_GROUP_WAVES] = {0};
    wls_map last_at = {0};
    uint64_t total = 0;
    for (uint32_t i = 0; i < run->effects.count; i++) {
        const group_effect *effect = &run->effects.items[i];
        phases[effect->wave] += effect->kind == GROUP_BARRIER;
        uint64_t hash = stir(stir(effect->address, effect->opcode),
                             wls_hash(effect->data, sizeof effect->data));
        /* No other wave sees private memory, so a barrier means nothing to it. */
        uint32_t phase = effect->space == SPACE_PRIVATE ? 0 : phases[effect->wave];
        hash = stir(stir(hash, phase), (uint64_t)effect->kind << 32 | effect->space << 24 |
                                           effect->wave << 16 | effect->lane << 8 | effect->size);
        for (unsigned byte = 0; byte < effect->size; byte += 4) {
            uint64_t place[] = {effect->address + byte,
                                effect->space == SPACE_PRIVATE ? 3u + effect->lane : effect->space,
                                effect->wave};
            uint32_t *last =
                wls_map_add(arena, &last_at, &(wls_text){(const char *)place, sizeof place});
            *last = (uint32_t)stir(*last, hash);
            total += *last;
        }
        total += hash;
    }
    return total;
}

static outcome execute(wls_arena *arena, const wls_function *function, const group_launch *launch,
                       uint64_t *reached)
{
    wls_arena_mark mark = wls_arena_save(arena);
    group_run run = run_workgroup(arena, function, launch);
    outcome result = {run.ending == GROUP_FINISHED,
                      run.ending == GROUP_FINISHED ? hash_effects(arena, &run) : 0};
    for (uint32_t i = 0;
         reached && result.is_known && i < WLS_WORDS_FOR(function->instruction_count); i++)
        reached[i] |= run.reached[i];
    wls_arena_restore(arena, mark);
    return result;
}

typedef struct trial {
    trial_run *run;
    const char *name;
    const wls_cfg *cfg;
    wls_arena arena, scratch;
    group_launch launches[LAUNCHES];
    outcome outcomes[LAUNCHES];
} trial;

static bool differs(trial *test, const wls_function *edited, unsigned launches)
{
    for (unsigned i = 0; i < launches; i++) {
        if (!test->outcomes[i].is_known)
            continue;
        outcome now = execute(&test->arena, edited, &test->launches[i], NULL);
        if (now.is_known && now.hash != test->outcomes[i].hash)
            return true;
    }
    return false;
}

static bool assumes(const wls_comparison *result, const char *words)
{
    for (uint32_t i = 0; i < result->assumptions.count; i++)
        if (strstr(result->assumptions.items[i], words))
            return true;
    return false;
}

static bool has_new_error(trial *test, const wls_cfg *edited)
{
    wls_comparison checked;
    wls_error error;
    if (wls_compare_checked(test->cfg, edited, &(wls_compare_options){0}, &test->arena,
                            &test->scratch, &checked, &error) != WLS_OK)
        return false;
    for (uint32_t i = 0; i < checked.new_findings.list.count; i++)
        if (checked.new_findings.list.items[i].severity == WLS_ERROR)
            return true;
    return false;
}

static void judge(trial *test, edit_kind kind, const edited_function *edited)
{
    edit_totals *totals = &test->run->kinds[kind];
    wls_cfg cfg;
    wls_comparison result;
    wls_build_cfg(&edited->function, &test->arena, &test->scratch, &cfg);
    wls_compare(test->cfg, &cfg, &(wls_compare_options){0}, &test->arena, &test->scratch, &result);
    bool is_proved = result.verdict == WLS_VERDICT_SAME, is_wild = kind >= FIRST_WILD_EDIT;
    /* The executor does give unwritten registers values, and floating point is to it a hash of the
     * sources in their order. */
    bool is_beyond_executor =
        assumes(&result, "before the kernel first writes") || assumes(&result, "NaN");
    bool is_sampled = random_below(&test->run->seed, OTHERS_RUN_ONE_IN) == 0;
    unsigned launches = is_beyond_executor ? 0 : is_wild && is_proved ? LAUNCHES : is_sampled;
    bool is_different = differs(test, &edited->function, launches);
    totals->executed += launches && test->outcomes[0].is_known;
    totals->made++;
    totals->undecided += result.verdict == WLS_VERDICT_UNDECIDED;
    totals->differing += is_different;
    totals->wrongly_proved += is_proved && is_different;
    bool is_broken = !is_wild && !test->run->ignores_errors && has_new_error(test, &cfg);
    totals->with_new_error += is_broken;
    totals->proved += is_proved && !is_broken;
    if (is_proved ? is_different : !is_wild && !is_broken && test->run->lists_unproved)
        fprintf(stderr, "%s: %s: %s%s:%s: %s\n", test->name, edited->function.name,
                is_proved ? "WRONGLY PROVED" : "not proved", is_different ? ", and differs" : "",
                edited->description, is_proved ? "" : result.differences.items[0].reason);
}

void try_edits(trial_run *run, const char *name, const wls_cfg *cfg)
{
    trial test = {.run = run, .name = name, .cfg = cfg};
    const wls_function *function = cfg->function;
    uint64_t *reached = wls_new_bits(&test.arena, function->instruction_count);
    for (unsigned i = 0; i < LAUNCHES; i++) {
        group_launch *launch = &test.launches[i];
        *launch = seeded_launch(&test.arena, function, random_next(&run->seed));
        launch->records_effects = true;
        launch->step_limit = STEP_LIMIT;
        launch->modest_vector_data = i == 1;
        bool is_partial = i == 2 && wls_workgroup_of(function).origin < WLS_SIZE_REQUIRED;
        launch->size[0] =
            WLS_MIN(launch->size[0], is_partial ? SOME_LANES : function->target.wave_size);
        test.outcomes[i] = execute(&test.arena, function, launch, reached);
    }
    run->functions++;
    for (edit_kind kind = 0; kind < EDIT_KIND_COUNT; kind++) {
        for (unsigned i = 0; i < run->edits_of_each_kind; i++) {
            wls_arena_mark mark = wls_arena_save(&test.arena);
            edited_function edited;
            if (edit_function(&test.arena, function, kind, kind >= FIRST_WILD_EDIT ? reached : NULL,
                              &run->seed, &edited))
                judge(&test, kind, &edited);
            wls_arena_restore(&test.arena, mark);
        }
    }
    wls_arena_free(&test.scratch);
    wls_arena_free(&test.arena);
}

bool try_edits_in_file(trial_run *run, const char *path)
{
    wls_arena arena = {0}, scratch = {0};
    wls_loader loader = {0};
    const wls_input *input;
    const wls_module *module;
    wls_error error;
    bool opened = wls_open_file(&arena, path, &(wls_input_options){0}, &input, &error) == WLS_OK &&
                  wls_open_module(&arena, input, 0, &module, &error) == WLS_OK;
    for (uint32_t i = 0; opened && i < module->function_count; i++) {
        wls_arena_mark mark = wls_arena_save(&arena);
        wls_cfg cfg;
        if ((run->one_in <= 1 || random_below(&run->seed, run->one_in) == 0) &&
            wls_prepare_function(module, i, &loader, &arena, &scratch, &cfg, &error) == WLS_OK)
            try_edits(run, path, &cfg);
        wls_arena_restore(&arena, mark);
    }
    wls_arena_free(&loader.arena);
    wls_arena_free(&scratch);
    wls_arena_free(&arena);
    return opened;
}

edit_totals total_of(const trial_run *run, bool wild)
{
    edit_totals all = {0};
    for (edit_kind kind = wild ? FIRST_WILD_EDIT : 0;
         kind < (wild ? EDIT_KIND_COUNT : FIRST_WILD_EDIT); kind++) {
        const edit_totals *part = &run->kinds[kind];
        all.made += part->made;
        all.with_new_error += part->with_new_error;
        all.proved += part->proved;
        all.undecided += part->undecided;
        all.executed += part->executed;
        all.differing += part->differing;
        all.wrongly_proved += part->wrongly_proved;
    }
    return all;
}
