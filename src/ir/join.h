/* Lays several functions end to end as one, so that a pass can follow control between them. */
#ifndef WLS_IR_JOIN_H
#define WLS_IR_JOIN_H

#include "ir/function.h"

/* Start one as `{.arena = arena}`. */
typedef struct wls_joiner {
    wls_arena *arena;
    WLS_LIST(wls_instruction) instructions;
    WLS_LIST(wls_label) labels;
    WLS_LIST(wls_jump) jumps;
} wls_joiner;

/* Appends a function's code, adding the bits of `origin` to each instruction's. Returns where it
 * starts. */
uint32_t wls_join_function(wls_joiner *joiner, const wls_function *function, unsigned origin);
/* Appends what keeps control from running on into the next function: a branch to instruction
 * `target`, or s_endpgm if that is WLS_NONE. */
void wls_join_stop(wls_joiner *joiner, const wls_target *chip, uint32_t target);
/* The code so far, with the name, target and descriptor of `first`. */
wls_function *wls_joined_function(wls_joiner *joiner, const wls_function *first);

#endif
