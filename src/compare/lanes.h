/* Whether one lane mask lies within another, also through merges and round loops.
 *
 * A vector write leaves the lanes outside EXEC as they were. This is what shows that no later
 * instruction sees those lanes, so that what a register held before does not matter. */
#ifndef WLS_COMPARE_LANES_H
#define WLS_COMPARE_LANES_H

#include "compare/proof.h"

/* The loop variables that are taken to be equal, in this round. Their application has it. */
typedef struct wls_loop_class {
    wls_term *entry_exec;
    const wls_application *back_edges; /* of its first member; NULL until the round is over */
    uint8_t assumed_within;            /* a bit for each half of `entry_exec` */
    bool is_split;
} wls_loop_class;

void wls_start_lanes(wls_proof *proof);

/* Both are as wide as EXEC. A mask that a loop carries is assumed to stay within the EXEC that the
 * loop was entered with, until that has been refuted. */
bool wls_is_within(wls_proof *proof, wls_term *inner, wls_term *outer);

/* Checks those assumptions, once every loop's `back_edges` is known. False if one was refuted. */
bool wls_confirm_lanes(wls_proof *proof);

#endif
