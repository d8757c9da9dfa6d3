/* Loop counters that move one way by small steps. A loop is taken not to make the millions of trips
 * that would bring one round again, so a test for its first trip fails on every later one. */
#ifndef WLS_ANALYSIS_COUNTERS_H
#define WLS_ANALYSIS_COUNTERS_H

#include "analysis/values.h"

/* For a term that is born at the top of a loop: what it can be on every trip but the first. That
 * says something only of a counter, and of a counter's order to its own first value. */
wls_range wls_range_after_first_trip(wls_values *values, const wls_term *term);

#endif
