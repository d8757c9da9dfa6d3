/* Edits functions at random, and sets what the prover says beside what the executor sees. */
#ifndef TESTS_COMPARE_TRIALS_H
#define TESTS_COMPARE_TRIALS_H

#include "compare/edits.h"
#include "ir/cfg.h"

typedef struct edit_totals {
    uint64_t made;
    uint64_t with_new_error; /* a safe kind of edit that left a wait or wait state missing */
    uint64_t proved, undecided;
    uint64_t executed, differing;
    uint64_t wrongly_proved; /* proved, and yet differing */
} edit_totals;

typedef struct trial_run {
    uint64_t seed;
    unsigned edits_of_each_kind; /* to each function */
    unsigned one_in;             /* of a file's functions; 0 or 1 takes all */
    bool lists_unproved;         /* safe edits, on standard error; the wrongly proved always are */
    bool ignores_errors;         /* in code that has no waits to begin with */
    /* Totals, added to by each call. */
    uint64_t functions;
    edit_totals kinds[EDIT_KIND_COUNT];
} trial_run;

void try_edits(trial_run *run, const char *name, const wls_cfg *cfg);
/* False if the file does not open. */
bool try_edits_in_file(trial_run *run, const char *path);

/* Over the safe kinds, or the wild ones. */
edit_totals total_of(const trial_run *run, bool wild);

#endif
