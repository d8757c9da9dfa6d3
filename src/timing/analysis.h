/* The timing of one function or region: all that the reports show, in plain structures.
 *
 * An analysis keeps its own copy of everything, so it outlives the function, and all of its text
 * has been through wls_printable(). Instructions are named by their index in `rows`. Unless a field
 * says otherwise it is about the first wave, which is the oldest and so the most favoured. */
#ifndef WLS_TIMING_ANALYSIS_H
#define WLS_TIMING_ANALYSIS_H

#include "timing/lds_banks.h"
#include "timing/mix.h"
#include "timing/profile.h"
#include "timing/setup.h"

enum {
    WLS_MOST_MOMENTS = 1 << 15,
};

/* One instruction. */
typedef struct wls_row {
    const char *text;
    const char *label; /* if a block starts here and has one, else NULL */
    const char *file;
    uint64_t address; /* or WLS_NO_ADDRESS */
    uint32_t line;    /* or 0 */
    wls_cost cost;
    const wls_bank_map *banks; /* with a timeline, where the cost has a bank conflict; else NULL */
    uint32_t counters;         /* bit N: it raises counter N until it is done */
    bool critical;             /* on the critical path of the whole route */
    wls_tally tally;           /* no executions: it is not on the route */
    wls_dependency dependency;
    /* One for each of its reads and partial writes that was ever held up. */
    const wls_dependency *operand_dependencies;
    uint32_t operand_dependency_count;
    uint32_t loop;    /* the header of the innermost loop that holds it, or WLS_NONE */
    bool is_selected; /* it lies within the loop that was picked, if one was */

    /* Left for the caller to fill. */
    const char *source_file; /* of the program that it was compiled from, or NULL */
    uint32_t source_line;
    uint64_t measured_executions; /* 0 if there is no measurement */
    double measured_stall;        /* for one of them */
} wls_row;

/* One execution, for a timeline. */
typedef struct wls_moment {
    uint64_t issue, start, done;
    uint32_t instruction;
    uint32_t stall;   /* clocks just before its issue */
    uint32_t blocker; /* the instruction that caused the stall */
    uint8_t cause;    /* of the stall */
} wls_moment;

typedef struct wls_loop_timing {
    const char *label;
    uint32_t header; /* its first instruction */
    uint32_t outer;  /* the header of the loop around it, or WLS_NONE */
    uint32_t depth;  /* 1 for an outermost loop */
    uint64_t trips;  /* as taken for the total, and for the loops around it */
    wls_trips_origin origin;
    wls_mix mix; /* of one trip */
    wls_pressure pressure;
    wls_time_profile profile; /* of its steady state */
    /* If the route's timeline ends before this loop: a few trips of the loop alone, while there is
     * room for them. Laid out as the route's are. */
    const wls_moment *moments;
    uint32_t moment_count;
} wls_loop_timing;

/* What `check` found. */
typedef struct wls_kept_finding {
    const char *place, *rule, *message;
    uint32_t line;
    uint64_t address;
    bool is_error;
} wls_kept_finding;

/* An edit that is proved to keep the results, and is predicted to gain. */
typedef struct wls_advice {
    uint32_t load, before; /* move the one to just before the other */
    uint32_t stalled;      /* the instruction that waits for the load */
    uint64_t gain;         /* in clocks of the whole route */
    const char *text;
} wls_advice;

typedef struct wls_analysis {
    const char *name, *file;
    const char *region; /* its name or its lines, or NULL for a whole function */
    wls_target target;
    const wls_kept_finding *faults; /* of the whole function */
    uint32_t fault_count, error_count;

    /* What was assumed. */
    wls_occupancy occupancy;
    uint32_t waves;
    wls_memory_level memory;
    uint32_t memory_latency;
    bool has_turnover;      /* waves that end are replaced, and the first is one of those */
    const char *model_file; /* or NULL */
    bool measured;          /* the model's issue rules come from measurements of this family */
    bool executed_order, shortest;
    uint64_t iterations;       /* times that the whole was repeated */
    uint32_t calls;            /* on the route; the time inside them is not counted */
    const char *const *blocks; /* the route's, by name, each once */
    uint32_t block_count;

    wls_time_profile profile; /* of the whole route: its clocks run until every wave is done */
    uint64_t issue_span;      /* from the first wave's first issue to its last */
    const wls_loop_timing *loops;
    uint32_t loop_count;
    wls_row *rows;
    uint32_t row_count;
    wls_pressure pressure;
    /* The start of the route, for as long as no trip is left out: `moment_count` for the first
     * wave, then as many for the second, and so on. */
    const wls_moment *moments;
    uint32_t moment_count;

    /* Left for the caller to fill. */
    bool is_measured; /* some rows have a measured stall */
    const wls_advice *advice;
    uint32_t advice_count;
} wls_analysis;

/* `findings` are those of the whole function. Sets `*analysis` to NULL if the options name a loop
 * that is not there. Of the options it changes only the `used` flags. */
wls_status wls_analyze(const wls_timed_code *code, const wls_findings *findings,
                       wls_analysis_options *options, wls_arena *keep, wls_arena *scratch,
                       wls_analysis **analysis, wls_error *error);

/* "v3", "vcc_lo" */
const char *wls_dependency_register(wls_arena *arena, const wls_dependency *dependency);

static inline double wls_per_trip(const wls_time_profile *profile, uint64_t clocks)
{
    return (double)clocks / profile->trips;
}

/* So that versions with different occupancies compare. */
static inline double wls_clocks_per_wave(const wls_analysis *analysis)
{
    return (double)analysis->profile.clocks / analysis->waves;
}

#endif
