/* Weakens the waits of a file one at a time, and compares the check with the executor on each. */
#ifndef TESTS_CORPUS_MUTATION_H
#define TESTS_CORPUS_MUTATION_H

#include <stdint.h>

typedef struct mutation_run {
    uint64_t seed;
    uint32_t one_in; /* the sample: each mutant is tried with this chance; 0 or 1 tries all */
    /* Totals, added to by each call. */
    uint64_t functions, mutants, tried, faulty, disagreements;
} mutation_run;

/* Also compares each function as it stands. Prints every disagreement to standard error, and
 * counts what cannot be analysed as one. */
void mutate_file(mutation_run *run, const char *path);

#endif
