/* Usage: bench_mutants ONE_IN FILE...
 * Compares the check with the executor on a seeded sample of the files' mutants; prints JSON. */
#include "corpus/mutation.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: %s ONE_IN FILE...\n", argv[0]);
        return 2;
    }
    mutation_run run = {.seed = 1, .one_in = (uint32_t)strtoul(argv[1], NULL, 10)};
    for (int i = 2; i < argc; i++)
        mutate_file(&run, argv[i]);
    printf("{\"functions\": %" PRIu64 ", \"mutants\": %" PRIu64 ", \"tried\": %" PRIu64
           ", \"faulty\": %" PRIu64 ", \"disagreements\": %" PRIu64 "}\n",
           run.functions, run.mutants, run.tried, run.faulty, run.disagreements);
    return 0;
}
