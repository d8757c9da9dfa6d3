/* The per-lane evaluator as copies.h drives it. A copy's facts are the waves that get there, the
 * values of the live merges, and the constants that guards have shown values to be. */
#ifndef WLS_ANALYSIS_LANE_EVALUATOR_H
#define WLS_ANALYSIS_LANE_EVALUATOR_H

#include "analysis/copies.h"
#include "analysis/lane_demand.h"
#include "analysis/lane_terms.h"

typedef struct wls_lane_problem {
    wls_values *values;
    wls_lane_terms *terms; /* after `enter`, it evaluates as in that copy */
    const wls_lane_demand *demand;
    wls_term **conditions; /* of each edge, or NULL */
    bool all_paths;
} wls_lane_problem;

wls_evaluator wls_lane_evaluator(const wls_lane_problem *problem, wls_arena *arena);
/* Of the copy that was last entered. */
uint32_t wls_entered_waves(const wls_evaluator *evaluator);

#endif
