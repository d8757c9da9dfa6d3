/* Compares the wait check with the executor, on a function and on mutants of it. */
#ifndef TESTS_EXECUTOR_AGREEMENT_H
#define TESTS_EXECUTOR_AGREEMENT_H

#include "executor/executor.h"
#include "ir/finding.h"

typedef struct verdict {
    uint32_t errors;          /* wait errors, but for those about LDS addresses */
    const char *disagreement; /* NULL if there is none */
} verdict;

/* Runs `check --all-paths`. The two agree if the executor finds no fault once the waits that the
 * errors ask for are made, and if it finds each error's producer and consumer at fault without
 * them. Brackets are coarse on purpose, and are held only to the first. */
verdict compare_with_executor(wls_arena *arena, const wls_cfg *cfg, wls_tracking tracking);
verdict compare_by_rules(wls_arena *arena, const wls_cfg *cfg, wls_tracking tracking,
                         executor_rules rules);

/* One wait made weaker: deleted, or with one field dropped or raised by one. */
typedef struct mutant {
    uint32_t instruction;
    wls_wait wait;
} mutant;

typedef WLS_LIST(mutant) mutant_list;

mutant_list list_mutants(wls_arena *arena, const wls_function *function);
/* The graph of a copy of the function, with that one change. */
wls_cfg apply_mutant(wls_arena *arena, const wls_cfg *cfg, mutant change);
/* "line 12 as `s_waitcnt vmcnt(2)`" */
const char *describe_mutant(wls_arena *arena, const wls_function *function, mutant change);

#endif
