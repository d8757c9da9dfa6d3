/* The range evaluator: what each path has shown of the values that branches test. */
#ifndef WLS_ANALYSIS_RANGE_EVALUATOR_H
#define WLS_ANALYSIS_RANGE_EVALUATOR_H

#include "analysis/copies.h"
#include "analysis/relevance.h"

typedef struct wls_trip_limits {
    uint32_t iterations;  /* values of a loop's counter that are told apart */
    bool keeps_constants; /* even those of a counter that no branch compares with a constant */
} wls_trip_limits;

/* `counts` is as in paths.h. */
wls_evaluator wls_range_evaluator(const wls_cfg *cfg, const wls_relevance *relevance,
                                  wls_term *const *counts, wls_trip_limits limits,
                                  wls_arena *arena);

#endif
