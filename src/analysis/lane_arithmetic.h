/* The primitives of terms.h, on lane values. */
#ifndef WLS_ANALYSIS_LANE_ARITHMETIC_H
#define WLS_ANALYSIS_LANE_ARITHMETIC_H

#include "analysis/lane_values.h"

/* For a kind that can be folded, or an uninterpreted function. */
wls_lane_value wls_compute_lanes(wls_lane_values *values, const wls_lane_recipe *recipe);

static inline wls_lane_value wls_combine_lanes(wls_lane_values *values, wls_term_kind kind,
                                               wls_lane_value a, wls_lane_value b)
{
    return wls_compute_lanes(values, &(wls_lane_recipe){.kind = kind, .operands = {a, b}});
}

/* Across lanes. A mask is its two halves, of which the second is 0 in wave32. */
wls_lane_value wls_ballot_lanes(wls_lane_values *values, wls_lane_value flags, unsigned half);
wls_lane_value wls_lane_bits_of_mask(wls_lane_values *values, const wls_lane_value mask[2]);
wls_lane_value wls_read_one_lane(wls_lane_values *values, wls_lane_value value,
                                 wls_lane_value lane);
/* Where the mask may or may not be empty, it is taken not to be. */
wls_lane_value wls_read_first_lane(wls_lane_values *values, wls_lane_value value,
                                   const wls_lane_value mask[2]);

#endif
