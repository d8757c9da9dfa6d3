/* What the clocks depend on that code does not show, above all which cache its data are in. The
 * prediction is for the likeliest scenario, and its range runs from the best to the worst. */
#ifndef WLS_TIMING_SCENARIO_H
#define WLS_TIMING_SCENARIO_H

#include "timing/cost.h"

typedef enum wls_outlook {
    WLS_LIKELY,
    WLS_BEST,
    WLS_WORST,
} wls_outlook;

typedef struct wls_scenario {
    int32_t extra_latency; /* of each vector memory access, beyond that in its cost */
    int32_t extra_in_l2;   /* the same for those that end in L2 */
    uint32_t cold_miss;    /* added to the first scalar load of a kernel */
    /* For each wls_reuse: a compute unit's share, in bytes a clock. 0 is no limit. */
    uint32_t bandwidth[WLS_REUSE_COUNT];
    /* The other waves of a workgroup reach a barrier later by this percentage of the time that a
     * wave has waited for memory since the last one. */
    uint32_t skew_percent;
    bool cold_code; /* the instruction cache starts empty */
} wls_scenario;

static inline int32_t wls_extra_latency(const wls_scenario *scenario, const wls_traffic *traffic)
{
    return wls_ends_in_l2(traffic) ? scenario->extra_in_l2 : scenario->extra_latency;
}

wls_scenario wls_scenario_of(const wls_model *model, wls_outlook outlook);

#endif
