/* Where the time of a simulated run went. */
#ifndef WLS_TIMING_PROFILE_H
#define WLS_TIMING_PROFILE_H

#include "timing/simulate.h"

/* Clocks, by their cause and by the unit of the instruction that caused them. */
typedef struct wls_charges {
    uint64_t clocks[WLS_CAUSE_COUNT][WLS_UNIT_COUNT];
} wls_charges;

/* An instruction on the critical path. */
typedef struct wls_critical {
    uint64_t clocks; /* of the path that it accounts for */
    uint32_t instruction;
    uint8_t cause;     /* wls_cause: what it mostly made the next one wait for */
    bool loop_carried; /* its result was what a later trip waited for */
} wls_critical;

/* A unit that several waves keep full; or else the one whose instructions account for most of the
 * critical path. */
typedef struct wls_bottleneck {
    wls_unit unit;
    wls_cause cause;      /* the way in which they mostly hold things up */
    uint32_t instruction; /* the costliest of them, or WLS_NONE */
    double share;         /* of the critical path, from 0 to 1; not for WLS_CAUSE_UNIT */
    uint64_t without;     /* the profile's clocks if it were gone */
    const char *sentence;
} wls_bottleneck;

/* Of a whole route, or of `trips` trips of a loop in its steady state. */
typedef struct wls_time_profile {
    uint64_t clocks;
    uint32_t trips;             /* divide by this for one trip's figures; 1 for a whole route */
    uint64_t instructions;      /* that each wave ran */
    wls_charges causes;         /* each clock of the first wave, once: they add up to `clocks` */
    double use[WLS_UNIT_COUNT]; /* the share of the time that each unit is busy */
    uint64_t bytes;             /* that each wave loaded from and stored to vector memory */
    double bandwidth_use[2];    /* how much of the SIMD's share loads, and stores, take */
    uint64_t least, most;       /* the range of `clocks` */
    /* The chain of instructions, through any of the waves, each of which held up the next. It is
     * in layout order, with all the executions of an instruction merged. */
    const wls_critical *path;
    uint32_t path_length;
    wls_bottleneck bottleneck;
} wls_time_profile;

static inline double wls_bandwidth_use(const wls_time_profile *profile)
{
    return WLS_MAX(profile->bandwidth_use[0], profile->bandwidth_use[1]);
}

/* What the first wave spent on one instruction, over a whole route. */
typedef struct wls_tally {
    uint64_t executions;
    uint64_t issue, start; /* of the first execution */
    uint64_t stall; /* in all: clocks for which the wave was free to issue it, but could not */
    /* Of the costliest of those stalls; `blocker` is an instruction. */
    uint64_t worst_stall;
    uint32_t blocker;
    uint8_t cause;
} wls_tally;

/* Why a record could not issue sooner, and the record that held it up. */
typedef struct wls_blame {
    wls_cause cause;
    uint32_t record;
} wls_blame;

wls_blame wls_blame_for_stall(const wls_run *run, uint32_t record);

/* Clocks between the first wave's issues at two stops. */
uint64_t wls_issue_span(const wls_run *run, uint32_t from, uint32_t to);
/* A run's clocks: the whole of them, or those of its window if the route is a steady one. */
uint64_t wls_run_clocks(const wls_run *run);

/* Fills all but the range, and the bottleneck's `without` and `sentence`. `tallies` is optional and
 * zeroed, with one for each instruction. */
void wls_profile_run(const wls_run *run, wls_arena *keep, wls_arena *scratch,
                     wls_time_profile *profile, wls_tally *tallies);

/* "wait", "other_waves" */
const char *wls_cause_name(wls_cause cause);
/* What the wave is doing meanwhile: "waiting for an operand". */
const char *wls_cause_meaning(wls_cause cause);

#endif
