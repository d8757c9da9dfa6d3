#include "corpus/mutation.h"

#include "check/check.h"
#include "executor/agreement.h"
#include "support/random.h"

#include <stdio.h>

static void complain(mutation_run *run, const char *path, const char *subject, const char *text)
{
    fprintf(stderr, "%s: %s: %.*s\n", path, subject, (int)strcspn(text, "\n"), text);
    run->disagreements++;
}

static void mutate_function(mutation_run *run, const char *path, wls_arena *arena,
                            const wls_cfg *cfg)
{
    run->functions++;
    instruction_list *waited_for =
        WLS_NEW_ARRAY(arena, instruction_list, cfg->function->instruction_count);
    verdict original =
        compare_by_rules(arena, cfg, WLS_TRACK_EVENTS, (executor_rules){.waited_for = waited_for});
    if (original.disagreement) {
        complain(run, path, cfg->function->name, original.disagreement);
        return;
    }
    mutant_list mutants = list_mutants(arena, cfg->function);
    run->mutants += mutants.count;
    for (uint32_t i = 0; i < mutants.count; i++) {
        if (run->one_in > 1 && random_below(&run->seed, run->one_in))
            continue;
        wls_arena_mark mark = wls_arena_save(arena);
        wls_cfg changed = apply_mutant(arena, cfg, mutants.items[i]);
        /* In correct code, only what a wait waits for can be harmed by its change. */
        executor_rules rules = {
            .producers = original.errors ? NULL : &waited_for[mutants.items[i].instruction],
        };
        verdict result = compare_by_rules(arena, &changed, WLS_TRACK_EVENTS, rules);
        run->tried++;
        run->faulty += result.errors > 0;
        if (result.disagreement)
            complain(run, path, describe_mutant(arena, cfg->function, mutants.items[i]),
                     result.disagreement);
        wls_arena_restore(arena, mark);
    }
}

void mutate_file(mutation_run *run, const char *path)
{
    wls_arena arena = {0}, scratch = {0};
    wls_loader loader = {0};
    const wls_input *input;
    const wls_module *module;
    wls_error error;
    bool opened = wls_open_file(&arena, path, &(wls_input_options){0}, &input, &error) == WLS_OK &&
                  wls_open_module(&arena, input, 0, &module, &error) == WLS_OK;
    if (!opened)
        complain(run, path, "not read", error.message);
    for (uint32_t i = 0; opened && i < module->function_count; i++) {
        wls_arena_mark mark = wls_arena_save(&arena);
        wls_cfg cfg;
        if (wls_prepare_function(module, i, &loader, &arena, &scratch, &cfg, &error) == WLS_OK)
            mutate_function(run, path, &arena, &cfg);
        else
            complain(run, path, module->function_names[i], error.message);
        wls_arena_restore(&arena, mark);
    }
    wls_arena_free(&loader.arena);
    wls_arena_free(&scratch);
    wls_arena_free(&arena);
}
