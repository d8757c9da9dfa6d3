/* All that is settled before a function is simulated: the machine, the waves, what each instruction
 * costs, and the routes. */
#ifndef WLS_TIMING_SETUP_H
#define WLS_TIMING_SETUP_H

#include "ir/finding.h"
#include "timing/named_loops.h"
#include "timing/occupancy.h"
#include "timing/simulate.h"

/* What to time. */
typedef struct wls_timed_code {
    const wls_function *function; /* whole, for its occupancy */
    const wls_cfg *cfg;           /* of the function, or of a region that was cut from it */
    const char *region;           /* its name, or NULL */
    const wls_check_options *check_options;
} wls_timed_code;

/* It points into itself, so it must not be copied. */
typedef struct wls_setup {
    const wls_timed_code *code;
    wls_analysis_options *options;
    wls_analyses *analyses; /* of the graph that is simulated */
    const wls_loops *loops;
    wls_named_loop *named; /* for each loop */
    uint32_t picked;       /* the loop that the options select, or WLS_NONE */

    wls_model model;
    wls_occupancy occupancy;
    uint32_t waves;
    uint32_t group;      /* of them meet at each barrier */
    bool has_turnover;   /* along the main route, waves that end are replaced */
    bool is_small;       /* the launch does not fill the chip, so its data stay in the caches */
    uint64_t iterations; /* times that the main way is repeated */
    wls_program program;
    wls_planner planner;
} wls_setup;

/* Finds and names the loops, which is enough to tell whether the options' loop is there. All lives
 * in `arena`; `temporary` is left as it was. */
void wls_start_setup(wls_setup *setup, const wls_timed_code *code, wls_analysis_options *options,
                     wls_arena *arena, wls_arena *temporary);
wls_status wls_finish_setup(wls_setup *setup, wls_error *error);

/* Through the function, or round the loop that was picked. */
static inline const wls_way *wls_main_way(const wls_setup *setup)
{
    return setup->picked == WLS_NONE ? &setup->planner.through
                                     : &setup->planner.rounds[setup->picked];
}

/* A run of the likeliest scenario, ready to be simulated. */
wls_run wls_run_along(const wls_setup *setup, const wls_route *route);

#endif
