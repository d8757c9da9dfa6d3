/* Decides which facts are worth keeping where: those that a branch near a finding can still use. */
#ifndef WLS_ANALYSIS_RELEVANCE_H
#define WLS_ANALYSIS_RELEVANCE_H

#include "analysis/term_use.h"
#include "analysis/values.h"
#include "ir/finding.h"

/* A live term that takes a new value on the way into a block. */
typedef struct wls_renewal {
    wls_term *term;
    wls_term **before; /* that value's name along each of the block's incoming edges */
    wls_range after_first_trip;
} wls_renewal;

typedef WLS_LIST(wls_renewal) wls_renewals;
typedef WLS_LIST(uint32_t) wls_thresholds;

typedef struct wls_relevance {
    wls_terms *terms;
    wls_term **conditions;  /* of each edge, as conditions.h has them, where they matter */
    wls_term **jumps_to;    /* of each block, likewise */
    wls_renewals *renewals; /* of each block */
    bool *keeps_facts;      /* for each block: whether any term is live there */
    /* For each register: the values at which a test of what was merged in it changes its outcome.
     */
    wls_thresholds bounds[WLS_SCALAR_END + 1];
} wls_relevance;

/* Places, and SGPRs that were spilled, share the last. */
static inline uint32_t wls_bounds_slot(const wls_term *merge)
{
    return WLS_MIN(merge->form.low, WLS_SCALAR_END);
}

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
