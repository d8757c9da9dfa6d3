/* How often loops run, where that follows from constants and the arguments that were given. */
#ifndef WLS_ANALYSIS_TRIPS_H
#define WLS_ANALYSIS_TRIPS_H

#include "analysis/analyses.h"

/* For each of wls_loops_of(): how often the first wave runs its header, each time that it enters.
 * 0 if that is not known, or differs from one time to the next. */
const uint64_t *wls_trips_of(wls_analyses *analyses);

#endif
