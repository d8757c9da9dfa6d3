/* Holds the race check against the workgroup executor. */
#ifndef TESTS_EXECUTOR_RACE_AGREEMENT_H
#define TESTS_EXECUTOR_RACE_AGREEMENT_H

#include "executor/workgroup.h"
#include "ir/finding.h"

/* With the default options. Aborts if the function cannot be analysed. */
wls_findings check_for_races(wls_arena *arena, const wls_function *function);
/* An error about two LDS accesses, of two waves or of one. */
bool is_lds_error(const wls_finding *finding);

/* What runs with several seeds show of a finding, from least to most. */
typedef enum confirmation {
    NOT_REACHED, /* no run came to both accesses */
    NOT_MET,
    PAIR_MET, /* the two race, but not in the waves and at the byte that it names */
    WITNESS_MET,
    HARM_MET, /* and the order of the two could change a value that is used */
} confirmation;

confirmation confirm_race(wls_arena *arena, const wls_function *function,
                          const wls_finding *finding, unsigned seeds, confirmation enough);

typedef struct race_mutation {
    uint64_t seed;
    uint32_t most_for_each_function; /* a seeded sample of its mutants; 0 for all */
    uint64_t functions, mutants, tried;
    uint64_t racy;      /* the executor meets a harmful race that the original does not have */
    uint64_t caught;    /* of those: the check has an error that it did not have */
    uint64_t undecided; /* of the rest: it counts more as unproved, or has a new warning */
} race_mutation;

/* Drops each barrier, and each wait before a barrier, in turn. Names what it misses on stderr. */
void mutate_barriers(race_mutation *run, const char *path, wls_arena *arena,
                     const wls_function *function);

typedef void function_visitor(void *context, const char *path, wls_arena *arena,
                              const wls_function *function);
/* False if some of the file cannot be read. */
bool visit_functions(const char *path, function_visitor *visit, void *context);

#endif
