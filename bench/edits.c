/* Usage: bench_edits SEED ONE_IN EDITS FILE...
 * Makes EDITS seeded edits of each kind to one function in ONE_IN, and has the executor judge what
 * the prover says of them. Prints JSON, and on standard error each safe edit that is not proved. */
#include "compare/trials.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc < 5) {
        fprintf(stderr, "usage: %s SEED ONE_IN EDITS FILE...\n", argv[0]);
        return 2;
    }
    trial_run run = {.seed = strtoull(argv[1], NULL, 10),
                     .one_in = (unsigned)strtoul(argv[2], NULL, 10),
                     .edits_of_each_kind = (unsigned)strtoul(argv[3], NULL, 10),
                     .lists_unproved = true};
    for (int i = 4; i < argc; i++)
        if (!try_edits_in_file(&run, argv[i]))
            fprintf(stderr, "%s: not read\n", argv[i]);
    printf("{\"functions\": %" PRIu64 ", \"kinds\": [", run.functions);
    for (edit_kind kind = 0; kind < EDIT_KIND_COUNT; kind++) {
        const edit_totals *totals = &run.kinds[kind];
        printf("%s\n{\"name\": \"%s\", \"safe\": %s, \"made\": %" PRIu64
               ", \"with_new_error\": %" PRIu64 ", \"proved\": %" PRIu64 ", \"undecided\": %" PRIu64
               ", \"executed\": %" PRIu64 ", \"differing\": %" PRIu64
               ", \"wrongly_proved\": %" PRIu64 "}",
               kind ? "," : "", edit_names[kind], kind < FIRST_WILD_EDIT ? "true" : "false",
               totals->made, totals->with_new_error, totals->proved, totals->undecided,
               totals->executed, totals->differing, totals->wrongly_proved);
    }
    printf("]}\n");
    return 0;
}
