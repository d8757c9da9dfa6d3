/* What the public functions that take a machine model share. */
#ifndef WLS_API_MODEL_H
#define WLS_API_MODEL_H

#include "api/internal.h"
#include "timing/options.h"

struct waitless_model {
    wls_arena arena;
    wls_model_options options;
};

/* Its model, waves, trips and route, for timing whole functions elsewhere. */
wls_analysis_options wls_copy_timing_options(const waitless_analysis *analysis, wls_arena *arena);
/* The results so far. */
const struct wls_timings *wls_timings_of(const waitless_analysis *analysis);

#endif
