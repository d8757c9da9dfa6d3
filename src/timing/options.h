/* What users can choose when they time a function. */
#ifndef WLS_TIMING_OPTIONS_H
#define WLS_TIMING_OPTIONS_H

#include "timing/model_file.h"

enum {
    WLS_DEFAULT_TRIPS = 10
};

typedef struct wls_trip_count {
    const char *label; /* of the loop's header */
    uint64_t trips;
    bool used; /* some analysis has met the loop */
} wls_trip_count;

/* All zeros is the default. */
typedef struct wls_analysis_options {
    wls_model_options machine;
    uint32_t waves; /* 0: the occupancy, or 1 for a fragment */
    /* How often code with no loop is repeated, or else the trips of a loop that has no count. */
    uint64_t iterations;
    WLS_LIST(wls_trip_count) trip_counts;
    const char *loop; /* analyse just the loop with this label */
    bool shortest;    /* take the way with the fewest instructions, not the most */
    /* Leave out what is dear and seldom decides between two placings of waits: the lanes'
     * addresses, counted trips, and the replacing of waves. */
    bool is_quick;
    bool timeline; /* keep `moments` */
} wls_analysis_options;

#endif
