/* A function's timing as the public header shows it. */
#ifndef WLS_API_ANALYZE_RESULTS_H
#define WLS_API_ANALYZE_RESULTS_H

#include "timing/analysis.h"

#include <waitless/waitless.h>

typedef struct wls_published_timing {
    waitless_timing timing;
    const waitless_loop_timing *loops;
    const waitless_instruction_timing *instructions;
} wls_published_timing;

/* It points to the result's strings. */
const wls_published_timing *wls_publish_timing(wls_arena *arena, const wls_analysis *result);

#endif
