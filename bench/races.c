/* Usage: bench_races mutate MOST FILE...    drops barriers and waits, at most MOST a function (0:
 * all) bench_races confirm FILE [PLACE BYTE RULE]    runs its race errors, or the one at that
 *                                                      address or line
 * Prints JSON, a line for each result. */
#include "executor/race_agreement.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SEEDS = 96
};

typedef struct wanted_race {
    uint64_t place, byte;
    const char *rule; /* NULL for all */
} wanted_race;

static void mutate(void *run, const char *path, wls_arena *arena, const wls_function *function)
{
    mutate_barriers(run, path, arena, function);
}

static void confirm(void *context, const char *path, wls_arena *arena, const wls_function *function)
{
    static const char *const outcomes[] = {
        [NOT_REACHED] = "not reached",       [NOT_MET] = "not met", [PAIR_MET] = "met elsewhere",
        [WITNESS_MET] = "met, with no harm", [HARM_MET] = "met",
    };
    (void)path;
    const wanted_race *wanted = context;
    wls_findings findings = check_for_races(arena, function);
    for (uint32_t i = 0; i < findings.list.count; i++) {
        const wls_finding *finding = &findings.list.items[i];
        const wls_instruction *at = &function->instructions[finding->consumer];
        if (is_lds_error(finding) &&
            (!wanted->rule || (wanted->place == (at->line ? at->line : at->address) &&
                               wanted->byte == finding->waves.byte &&
                               strcmp(wanted->rule, finding->rule->name) == 0)))
            printf("{\"rule\": \"%s\", \"place\": \"%s\", \"outcome\": \"%s\"}\n",
                   finding->rule->name, wls_place_name(arena, function, finding->consumer),
                   outcomes[confirm_race(arena, function, finding, SEEDS, HARM_MET)]);
    }
}

int main(int argc, char **argv)
{
    if ((argc == 3 || argc == 6) && strcmp(argv[1], "confirm") == 0) {
        wanted_race wanted = {0};
        if (argc == 6)
            wanted = (wanted_race){strtoull(argv[3], NULL, 0), strtoull(argv[4], NULL, 0), argv[5]};
        return !visit_functions(argv[2], confirm, &wanted);
    }
    if (argc < 4 || strcmp(argv[1], "mutate") != 0) {
        fprintf(stderr, "usage: %s mutate MOST FILE... | confirm FILE [PLACE BYTE RULE]\n",
                argv[0]);
        return 2;
    }
    race_mutation run = {.seed = 1, .most_for_each_function = (uint32_t)strtoul(argv[2], NULL, 10)};
    bool is_read = true;
    for (int i = 3; i < argc; i++)
        is_read &= visit_functions(argv[i], mutate, &run);
    printf("{\"functions\": %" PRIu64 ", \"mutants\": %" PRIu64 ", \"tried\": %" PRIu64
           ", \"racy\": %" PRIu64 ", \"caught\": %" PRIu64 ", \"undecided\": %" PRIu64 "}\n",
           run.functions, run.mutants, run.tried, run.racy, run.caught, run.undecided);
    return !is_read;
}
