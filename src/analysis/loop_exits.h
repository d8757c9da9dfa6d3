/* What leaving a counted loop at one of its exits shows about the loop's bound.
 *
 * An unrolled loop has an exit after each step, and the code after it often picks a buffer by the
 * low bits of the bound. A counter that was below the bound at one test and is not at the next is
 * within one step of it, so the two share those bits. */
#ifndef WLS_ANALYSIS_LOOP_EXITS_H
#define WLS_ANALYSIS_LOOP_EXITS_H

#include "analysis/facts.h"

typedef struct wls_loop_test {
    wls_term *counter, *bound;
    /* The orders to the bound of the counter plus two constants: this test, and the one before. */
    wls_term *order, *earlier_order;
    uint32_t offset, earlier_offset;
} wls_loop_test;

/* Fills in its part of the uses of the terms, once those that are tested have been marked. */
void wls_find_loop_tests(wls_terms *terms, wls_arena *arena);
/* Draws the conclusions from the facts so far. False if they contradict each other. */
bool wls_conclude_from_exits(wls_facts *facts);

#endif
