/* What would be gained if a bottleneck were gone, and a sentence that says so. */
#ifndef WLS_TIMING_BOTTLENECK_H
#define WLS_TIMING_BOTTLENECK_H

#include "timing/profile.h"

/* Simulates the run again without the profile's bottleneck, and fills `without` and `sentence`.
 * It overwrites the run's records. */
void wls_explain_bottleneck(const wls_function *function, wls_run *run, wls_arena *keep,
                            wls_arena *scratch, wls_time_profile *profile);

/* A unit, or "bandwidth". */
static inline const char *wls_bottleneck_name(const wls_time_profile *profile)
{
    return profile->bottleneck.cause == WLS_CAUSE_BANDWIDTH
               ? wls_cause_name(WLS_CAUSE_BANDWIDTH)
               : wls_unit_name(profile->bottleneck.unit);
}

/* What a unit runs: "LDS accesses". */
const char *wls_work_of(wls_unit unit);

#endif
