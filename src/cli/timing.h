/* The options that say what is simulated, which `analyze` and `diff` share. */
#ifndef CLI_TIMING_H
#define CLI_TIMING_H

#include "model.h"

enum {
    MOST_TRIP_COUNTS = 256
};

/* Must be the first member of the subcommand's settings. */
typedef struct timing_settings {
    model_settings model;
    uint64_t numbers[WAITLESS_VIEWS + 1];      /* by waitless_analysis_option */
    const char *trip_counts[MOST_TRIP_COUNTS]; /* "LABEL=N" */
    size_t trip_count;
} timing_settings;

uint64_t *number_for(invocation *call, waitless_analysis_option option);

bool apply_waves(invocation *call, const char *value);
bool apply_iterations(invocation *call, const char *value);
bool apply_trips(invocation *call, const char *value);
bool apply_route(invocation *call, const char *value);

/* Rows for a table of options. */
#define ROUTE_OPTIONS                                                                              \
    {"waves", "N", "waves that share the SIMD; by default a kernel's occupancy", apply_waves, 0},  \
        {"iterations", "N", "repeat code that has no loop; or the trips of every loop",            \
         apply_iterations, 0},                                                                     \
        {"trips", "LABEL=N", "the trips of one loop", apply_trips, 0},                             \
        {"route", "longest|shortest", "which way to take at branches", apply_route, 0}

/* An empty analysis with those settings, or NULL after complaining. */
waitless_analysis *make_analysis(invocation *call, const waitless_model *model);

#endif
