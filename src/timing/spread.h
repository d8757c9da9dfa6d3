/* The range around a prediction. */
#ifndef WLS_TIMING_SPREAD_H
#define WLS_TIMING_SPREAD_H

#include "timing/profile.h"

/* Simulates the run again in the best and the worst scenario, and fills the profile's `least` and
 * `most`. With `of_one_wave`, the range also holds the first wave's issue span, which is what a
 * trace measures. It overwrites the run's records. */
void wls_find_spread(const wls_run *run, bool of_one_wave, wls_arena *scratch,
                     wls_time_profile *profile);

#endif
