/* Loops as users know them: by a label, and with a number of trips. */
#ifndef WLS_TIMING_NAMED_LOOPS_H
#define WLS_TIMING_NAMED_LOOPS_H

#include "analysis/analyses.h"
#include "timing/options.h"

typedef enum wls_trips_origin {
    WLS_TRIPS_ASSUMED,
    WLS_TRIPS_GIVEN,   /* by the user, for this loop or for all */
    WLS_TRIPS_COUNTED, /* from the code and the kernel's arguments */
} wls_trips_origin;

typedef struct wls_named_loop {
    const char *label;
    uint64_t trips; /* how often its header runs, each time that it is entered */
    wls_trips_origin origin;
    bool is_named;  /* the user has given trips to it in particular */
    bool is_picked; /* by the options' `loop` */
} wls_named_loop;

/* One for each of the graph's loops. Of the options it changes only the `used` flags. */
wls_named_loop *wls_name_loops(wls_analyses *analyses, wls_analysis_options *options,
                               wls_arena *arena);

#endif
