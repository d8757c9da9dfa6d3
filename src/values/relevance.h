/* Decides which facts are worth keeping where: those that a branch near a finding can still use. */
#ifndef WLS_VALUES_RELEVANCE_H
#define WLS_VALUES_RELEVANCE_H

#include "ir/finding.h"
#include "values/conditions.h"

typedef struct wls_term_use {
    uint64_t *live;   /* the blocks at whose top its fact is kept; NULL if there are none */
    uint8_t tested;   /* how far below it the terms are known to be part of a condition, plus 1 */
    uint32_t visited; /* the last search that came here */
    uint8_t visited_depth;
    uint32_t masks; /* its bits that some condition picks out */
    /* For loop_exits.c. A bit subject is an operand of a mask or a shift; each is listed under the
     * term that it is, or adds a constant to. */
    bool is_bit_subject, is_earlier_test;
    WLS_LIST(wls_term *) bit_subjects;
    const struct wls_loop_test *loop_test;
} wls_term_use;

static inline wls_term_use *wls_use_of(wls_arena *arena, wls_term *term)
{
    if (!term->use)
        term->use = WLS_NEW(arena, wls_term_use);
    return term->use;
}

/* A live term that takes a new value on the way into a block. */
typedef struct wls_renewal {
    wls_term *term;
    wls_term **before; /* that value's name along each of the block's incoming edges */
} wls_renewal;

typedef WLS_LIST(wls_renewal) wls_renewals;
typedef WLS_LIST(uint32_t) wls_bounds;

typedef struct wls_relevance {
    wls_conditions conditions;
    wls_renewals *renewals; /* of each block */
    bool *keeps_facts;      /* for each block: whether any term is live there */
    /* For each slot: the values at which a test of what was merged in it changes its outcome. */
    wls_bounds bounds[WLS_SLOT_COUNT];
} wls_relevance;

/* Which branches to decide. */
typedef enum wls_scope {
    WLS_SCOPE_RETURNS,       /* the jumps through registers that are not calls, wherever they are */
    WLS_SCOPE_EVERY_FINDING, /* those that lead to a finding */
    /* Fewer of those: none for findings within a block, and none on EXEC or over mere arithmetic.
     * Facts are kept only about the values that are tested, and not about what they were made from.
     */
    WLS_SCOPE_LEAN,
} wls_scope;

/* Whether the producer comes before the consumer in one block, so that all that a path can change
 * is whether the block runs. */
static inline bool wls_is_within_block(const wls_cfg *cfg, const wls_finding *finding)
{
    return finding->producer < finding->consumer &&
           finding->producer >= cfg->blocks[finding->consumer_block].first;
}

/* False if the work is past the budget. */
bool wls_find_relevance(const wls_cfg *cfg, const wls_findings *findings, wls_scope scope,
                        wls_arena *arena, wls_relevance *relevance);

static inline bool wls_is_live(const wls_term *term, uint32_t block)
{
    return term->use && term->use->live && term->use->live[block / 64] >> (block % 64) & 1;
}

#endif
