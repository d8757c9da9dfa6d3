/* The one driver that splits blocks: a copy for each set of facts that a block is reached with.
 * What a fact means is up to an evaluator, of ranges or of lanes. */
#ifndef WLS_ANALYSIS_COPIES_H
#define WLS_ANALYSIS_COPIES_H

#include "ir/cfg.h"

/* A fact whose `term` has this bit is no reason for a copy: where it differs, it is joined. */
#define WLS_MINOR_FACT UINT32_C(0x80000000)

typedef struct wls_fact {
    uint32_t term;  /* a term's id */
    uint32_t value; /* the evaluator's number for what is known of it */
} wls_fact;

typedef WLS_LIST(wls_fact) wls_fact_list;

typedef struct wls_copy {
    uint32_t block;
    uint32_t fact_count;
    const wls_fact *facts; /* by term */
    uint32_t *next;        /* along each outgoing edge: a copy, or WLS_NONE if it cannot be taken */
    uint32_t merges;       /* how often other facts were joined with its own */
    bool is_merged;        /* its facts, or those it came from, were blurred for lack of room */
    bool is_due;
} wls_copy;

typedef WLS_LIST(wls_copy) wls_copies; /* the first is the entry */

typedef struct wls_evaluator {
    void *context;
    /* Called before the edges of a copy are crossed. */
    void (*enter)(void *context, const wls_copy *copy);
    /* Adds the facts beyond the edge, in any order. False if it cannot be taken. */
    bool (*cross)(void *context, const wls_copy *copy, uint32_t edge, wls_fact_list *arriving);
    /* A value that covers both, or WLS_NONE to drop the fact. It must stop changing in the end. */
    uint32_t (*join)(void *context, const wls_copy *copy, wls_fact kept, uint32_t arriving);
    uint64_t *work;          /* which the driver adds to as well */
    const bool *keeps_facts; /* for each block, whether it can have any; NULL if all can */
    wls_fact_list at_entry;
} wls_evaluator;

typedef struct wls_copy_limits {
    uint32_t per_block;
    bool may_merge; /* when a block is full; otherwise the search fails */
    uint64_t work;
} wls_copy_limits;

/* Some of the copies may be unreachable. False if a limit stopped it. */
bool wls_make_copies(const wls_cfg *cfg, const wls_evaluator *evaluator, wls_copy_limits limits,
                     wls_arena *arena, wls_copies *copies);

/* The reachable copies, in the order of a walk from the entry. Returns how many. */
uint32_t wls_list_reachable_copies(const wls_cfg *cfg, const wls_copies *copies, wls_arena *arena,
                                   uint32_t **reachable);

#endif
