/* What the versions of a function cost: their clocks, those of each loop, and their registers. */
#ifndef WLS_COMPARE_SPEED_H
#define WLS_COMPARE_SPEED_H

#include "timing/setup.h"

/* Simulating costs many times what checking does, so it has a budget, in executions of one
 * instruction by one wave: so many to start with, and so many for each instruction that is read. */
enum {
    WLS_SPARE_EXECUTIONS = 40000,
    WLS_EXECUTIONS_PER_INSTRUCTION = 2,
};

typedef struct wls_loop_speed {
    const char *label;
    uint32_t header; /* its first instruction */
    uint32_t trips;
    uint64_t clocks; /* of that many trips in the steady state */
} wls_loop_speed;

typedef struct wls_speed {
    uint64_t clocks;
    uint32_t waves; /* that were simulated */
    bool is_rough;  /* the budget cut something; otherwise the figures are those of `analyze` */
    wls_occupancy occupancy;
    const wls_loop_speed *loops;
    uint32_t loop_count;
} wls_speed;

typedef struct wls_speed_job {
    const wls_check_options *check_options;
    const wls_analysis_options *options; /* waves that these ask for all run */
    uint64_t *budget; /* which is drawn on. Past it, fewer waves run, but always one. */
    wls_arena *keep, *scratch;
    wls_error *error;
} wls_speed_job;

/* For one graph or two, which are treated alike. */
wls_status wls_measure_speeds(const wls_speed_job *job, const wls_cfg *cfgs, unsigned count,
                              wls_speed *speeds);

#endif
