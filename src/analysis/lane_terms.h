/* Evaluates terms to lane values, for one launch and one path's values of the merges. */
#ifndef WLS_ANALYSIS_LANE_TERMS_H
#define WLS_ANALYSIS_LANE_TERMS_H

#include "analysis/lane_values.h"
#include "analysis/values.h"

typedef struct wls_lane_terms wls_lane_terms;

/* `size` is as in wls_lane_query. */
wls_lane_terms *wls_new_lane_terms(wls_values *values, const uint32_t size[3], wls_arena *arena);
wls_lane_values *wls_lane_values_of(wls_lane_terms *evaluator);

/* Says that a term other than a merge may be given a value. Call it before any evaluation. */
void wls_allow_binding(wls_lane_terms *evaluator, const wls_term *term);
/* Takes back every value that was given. A merge with none is a symbol. */
void wls_clear_bindings(wls_lane_terms *evaluator);
void wls_bind_term(wls_lane_terms *evaluator, const wls_term *term, wls_lane_value value);
/* Gives it a value that is never taken back. */
void wls_fix_term(wls_lane_terms *evaluator, const wls_term *term, wls_lane_value value);

/* `half` is 0 unless the term is wide. */
wls_lane_value wls_evaluate_lanes(wls_lane_terms *evaluator, wls_term *term, unsigned half);

#endif
