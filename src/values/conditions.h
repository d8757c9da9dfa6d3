/* Names every scalar value of a function as a term, and finds the condition of each edge. */
#ifndef WLS_VALUES_CONDITIONS_H
#define WLS_VALUES_CONDITIONS_H

#include "ir/cfg.h"
#include "values/terms.h"

/* A state is a term for each slot: the scalar registers up to SCC, and then these. */
enum {
    WLS_SLOT_VCCNZ = WLS_SCC + 1, /* what s_cbranch_vccnz tests, which can lag behind VCC */
    /* For each pair of SGPRs: where in the function it points, if it holds such an address. */
    WLS_SLOT_PLACES,
    WLS_SLOT_COUNT = WLS_SLOT_PLACES + WLS_VCC_LO / 2,
};

typedef struct wls_conditions {
    wls_terms terms;
    wls_term ***at_end;  /* each block's last state; NULL if it was not wanted */
    wls_term **of_edge;  /* 1 where control goes that way, else 0; NULL if nothing is known */
    wls_term **jumps_to; /* for each block that ends in a jump with a choice: the place; or NULL */
} wls_conditions;

/* The number that stands for an instruction in the slots of places. */
static inline uint32_t wls_place_of(const wls_function *function, uint32_t instruction)
{
    uint64_t address = function->instructions[instruction].address;
    return address == WLS_NO_ADDRESS ? instruction : (uint32_t)address;
}

/* `wanted` has a bit for each block, and holds all the predecessors of those that it holds. False
 * if the function has too many values to name. */
bool wls_find_conditions(const wls_cfg *cfg, const uint64_t *wanted, wls_arena *arena,
                         wls_conditions *conditions);

/* For a term born at the top of the edge's target: the same value, as named before the edge. */
wls_term *wls_term_before_edge(wls_conditions *conditions, const wls_edge *edge, wls_term *term);

#endif
