/* What `analyze` does with each function: checks it, times it or its regions, and adds source
 * lines, measured stalls and advice. */
#ifndef WLS_ADVICE_TIMINGS_H
#define WLS_ADVICE_TIMINGS_H

#include "check/settings/levels.h"
#include "input/input.h"
#include "timing/analysis.h"
#include "timing/measured.h"
#include "timing/region.h"

#include <waitless/waitless.h>

/* The settings, and the results for any number of functions in the order that they were analysed.
 * All zeros but for `arena` is the default. */
typedef struct wls_timings {
    wls_arena *arena; /* that all of it lives in */
    wls_analysis_options options;
    wls_region lines;   /* zeros if none are selected */
    const char *region; /* the name of the one that is selected, or NULL */
    wls_measurements measurements;
    bool shows_listing; /* in text; a result that has moments shows its timeline */

    WLS_LIST(const wls_analysis *) results;
    WLS_LIST(const waitless_gap *) gaps;
} wls_timings;

/* The same settings, with no results; they still point into `timings`. */
wls_timings wls_branch_timings(const wls_timings *timings, wls_arena *arena);
/* Appends the results of a branch, which stay in its arena. */
void wls_merge_timings(wls_timings *timings, const wls_timings *branch);

/* A module whose functions are being timed. */
typedef struct wls_timing_job {
    wls_timings *timings;
    const wls_module *module;
    wls_marked_regions *marked; /* the module's */
    const wls_check_options *check_options;
    wls_rule_levels levels; /* for the function in hand */
    wls_arena *keep, *scratch;
    wls_error *error;
} wls_timing_job;

/* Adds the results for the module's function `index`, of which `cfg` is the prepared graph. */
wls_status wls_time_function(wls_timing_job *job, uint32_t index, const wls_cfg *cfg);
/* Records a failure to prepare or time a function as a gap, unless it is not the function's fault.
 * Returns what is left of the status. */
wls_status wls_note_timing_gap(const wls_timing_job *job, uint32_t index, wls_status status);
/* After the last function: fails if something in the settings matched nothing. */
wls_status wls_confirm_timings(const wls_timings *timings, wls_error *error);

#endif
