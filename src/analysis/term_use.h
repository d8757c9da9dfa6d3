/* What the range evaluator notes on each term that a branch depends on. */
#ifndef WLS_ANALYSIS_TERM_USE_H
#define WLS_ANALYSIS_TERM_USE_H

#include "analysis/terms.h"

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

#endif
