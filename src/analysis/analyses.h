/* What is known of one graph of one function. Each analysis is computed when it is first asked
 * for, and then kept for as long as the graph. Any pass gets there by wls_analyses_of(pass->cfg).
 *
 * To add an analysis, give it a member here, and a function in its own header that fills the
 * member on the first call. Ask only once the function is prepared and no longer changes. */
#ifndef WLS_ANALYSIS_ANALYSES_H
#define WLS_ANALYSIS_ANALYSES_H

#include "ir/loops.h"

typedef struct wls_analyses {
    const wls_function *function;
    const wls_cfg *cfg;
    wls_arena *arena; /* for results; nothing but the end of the graph releases any of it */

    /* NULL until asked for. */
    const wls_loops *loops;
    const uint8_t *modes;
    const struct wls_liveness *liveness;
    struct wls_values *values;
    struct wls_decider_search *deciders;
    const uint64_t *trips;
} wls_analyses;

wls_analyses *wls_analyses_of(const wls_cfg *cfg);

const wls_loops *wls_loops_of(wls_analyses *analyses);

#endif
