/* Copies of blocks, one for each set of facts that a block can be reached with. */
#ifndef WLS_VALUES_COPIES_H
#define WLS_VALUES_COPIES_H

#include "values/relevance.h"

typedef struct wls_fact {
    uint32_t term, range; /* a term's id, and an index among the distinct ranges */
} wls_fact;

typedef struct wls_copy {
    uint32_t block;
    uint32_t fact_count;
    const wls_fact *facts; /* by term */
    uint32_t *next;        /* along each outgoing edge: a copy, or WLS_NONE if it cannot be taken */
    uint32_t merges;       /* how often other facts were merged into its own */
    bool is_merged;        /* its facts, or those it came from, were blurred for lack of room */
    bool is_due;
} wls_copy;

typedef WLS_LIST(wls_copy) wls_copies; /* the first is the entry */

typedef struct wls_copy_limits {
    uint32_t per_block;
    uint32_t iterations;  /* values of a loop's counter that are told apart */
    bool keeps_constants; /* even those of a counter that no branch compares with a constant */
    bool may_merge;       /* when a block is full; otherwise the search fails */
    uint64_t work;
} wls_copy_limits;

/* Some of the copies may be unreachable. False if a limit stopped it. */
bool wls_make_copies(const wls_cfg *cfg, const wls_relevance *relevance, wls_copy_limits limits,
                     wls_arena *arena, wls_copies *copies);

#endif
