/* What one path has shown of terms, and what follows from that. */
#ifndef WLS_ANALYSIS_FACTS_H
#define WLS_ANALYSIS_FACTS_H

#include "analysis/terms.h"

typedef struct wls_facts {
    wls_arena *arena;
    WLS_LIST(wls_term *) subjects; /* the terms that have a fact */
    uint32_t path;                 /* a fact or a result with an older number is stale */
    uint32_t revision;
    uint64_t work; /* terms visited so far */
} wls_facts;

/* A set of terms serves only the last one that was started. */
void wls_start_facts(wls_facts *facts, wls_terms *terms, wls_arena *arena);
void wls_clear_facts(wls_facts *facts);
/* Sets a term's fact, and draws no conclusions. */
void wls_set_fact(wls_facts *facts, wls_term *term, const wls_range *range);
/* Of a term among the `subjects`. */
const wls_range *wls_fact_of(const wls_term *term);

/* The values that the term can have. */
wls_range wls_evaluate_term(wls_facts *facts, wls_term *term);
/* Adds that the term is in `range`, and what that means for its parts. False if it cannot be. */
bool wls_assume(wls_facts *facts, wls_term *term, wls_range range);

#endif
