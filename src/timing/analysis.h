/* The timing of one function or region: all that the reports show, in plain structures.
 *
 * An analysis keeps its own copy of everything, so it outlives the function, and all of its text
 * has been through wls_printable(). Instructions are named by their index in `rows`. Unless a field
 * says otherwise it is about the first wave, which is the oldest and so the most favoured. */
#ifndef WLS_TIMING_ANALYSIS_H
#define WLS_TIMING_ANALYSIS_H

#include "timing/model_file.h"
#include "timing/occupancy.h"
#include "timing/profile.h"

enum {
    WLS_DEFAULT_TRIPS = 10,
    WLS_MOST_MOMENTS = 1 << 15,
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
    bool timeline;    /* keep `moments` */
} wls_analysis_options;

/* One instruction. */
typedef struct wls_row {
    const char *text;
    const char *label; /* if a block starts here and has one, else NULL */
    const char *file;
    uint64_t address; /* or WLS_NO_ADDRESS */
    uint32_t line;    /* or 0 */
    wls_cost cost;
    uint32_t counters; /* bit N: it raises counter N until it is done */
    bool critical;     /* on the critical path of the whole route */
    wls_tally tally;   /* no executions: it is not on the route */
    wls_dependency dependency;
    /* One for each of its reads and partial writes that was ever held up. */
    const wls_dependency *operand_dependencies;
    uint32_t operand_dependency_count;
} wls_row;

typedef struct wls_loop_timing {
    const char *label;
    uint32_t header; /* its first instruction */
    uint32_t depth;  /* 1 for an outermost loop */
    uint64_t trips;  /* as taken for the total, and for the loops around it */
    bool trips_given;
    wls_time_profile profile; /* of its steady state */
} wls_loop_timing;

/* One execution, for a timeline. */
typedef struct wls_moment {
    uint64_t issue, start, done;
    uint32_t instruction;
    uint32_t stall; /* clocks just before its issue */
    uint8_t cause;  /* of the stall */
} wls_moment;

/* What `check` found. */
typedef struct wls_kept_finding {
    const char *place, *rule, *message;
    uint32_t line;
    uint64_t address;
    bool is_error;
} wls_kept_finding;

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
    const wls_row *rows;
    uint32_t row_count;
    /* The start of the route, for as long as no trip is left out: `moment_count` for the first
     * wave, then as many for the second, and so on. */
    const wls_moment *moments;
    uint32_t moment_count;
} wls_analysis;

/* What to analyse. */
typedef struct wls_analysis_input {
    const wls_function *function; /* whole, for its occupancy */
    const wls_cfg *cfg;           /* of the function, or of a region that was cut from it */
    const char *region;
    const wls_findings *findings; /* in the whole function */
    const wls_check_options *check_options;
} wls_analysis_input;

/* Sets `*analysis` to NULL if the options name a loop that is not there. Of the options it changes
 * only the `used` flags. */
wls_status wls_analyze(const wls_analysis_input *subject, wls_analysis_options *options,
                       wls_arena *keep, wls_arena *scratch, const wls_analysis **analysis,
                       wls_error *error);

/* "v3", "vcc_lo" */
const char *wls_dependency_register(wls_arena *arena, const wls_dependency *dependency);

static inline double wls_per_trip(const wls_time_profile *profile, uint64_t clocks)
{
    return (double)clocks / profile->trips;
}

#endif
