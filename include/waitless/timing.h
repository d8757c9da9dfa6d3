/* Machine models, and predicting clocks with them. */
#ifndef WAITLESS_TIMING_H
#define WAITLESS_TIMING_H

#include "check.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Machine models ---------------------------------------------------------------------- */

/* The built-in models of all targets, with the user's changes. */
typedef struct waitless_model waitless_model;

WAITLESS_API waitless_status waitless_model_new(waitless_context *context, waitless_model **model);
WAITLESS_API void waitless_model_free(waitless_model *model);

/* Overrides figures from a model file, in place of any file loaded before. */
WAITLESS_API waitless_status waitless_model_load(waitless_context *context, waitless_model *model,
                                                 const char *path);
/* Where vector memory accesses hit: "l1", "l2", "dram", "mixed" (the default: not known), or a
 * number of clocks. */
WAITLESS_API waitless_status waitless_model_set_memory(waitless_context *context,
                                                       waitless_model *model, const char *level);
/* Writes the model of the context's target, as a model file. */
WAITLESS_API waitless_status waitless_model_write(waitless_context *context,
                                                  const waitless_model *model, waitless_sink *sink,
                                                  void *user);

/* ---- Timing ------------------------------------------------------------------------------ */

/* Holds the settings for timing functions, and gathers its own copy of the results. */
typedef struct waitless_analysis waitless_analysis;

/* `model` must outlive the analysis; NULL is the built-in one. */
WAITLESS_API waitless_status waitless_analysis_new(waitless_context *context,
                                                   const waitless_model *model,
                                                   waitless_analysis **analysis);
WAITLESS_API void waitless_analysis_free(waitless_analysis *analysis);

#define WAITLESS_MOST_WAVES 32
#define WAITLESS_MOST_TRIPS 1000000000

/* Each is 0 by default. */
typedef enum waitless_analysis_option {
    WAITLESS_WAVES = 0, /* that share the SIMD; 0: the occupancy, or 1 for a fragment */
    /* How often code with no loop is repeated; or else the trips of each loop with no count of its
     * own. 0: once; and what the code says, or else 10 trips. */
    WAITLESS_ITERATIONS = 1,
    WAITLESS_SHORTEST_PATH = 2, /* 1: take the way with the fewest instructions, not the most */
    WAITLESS_FIRST_LINE = 3,    /* analyse only the instructions from this line on */
    WAITLESS_LAST_LINE = 4,     /* and up to this one */
    WAITLESS_VIEWS = 5,         /* waitless_view bits: what text shows after the summary */
} waitless_analysis_option;

typedef enum waitless_view {
    WAITLESS_VIEW_LISTING = 1 << 0,
    WAITLESS_VIEW_TIMELINE = 1 << 1, /* adds it to JSON too */
} waitless_view;

WAITLESS_API waitless_status waitless_analysis_set(waitless_context *context,
                                                   waitless_analysis *analysis,
                                                   waitless_analysis_option option, uint64_t value);
/* How often the top of the loop with that label runs, each time that the loop is entered. */
WAITLESS_API waitless_status waitless_analysis_set_trips(waitless_context *context,
                                                         waitless_analysis *analysis,
                                                         const char *label, uint64_t trips);
/* Analyse only the loop with that label, or only the LLVM-MCA-BEGIN region with that name. */
WAITLESS_API waitless_status waitless_analysis_select_loop(waitless_context *context,
                                                           waitless_analysis *analysis,
                                                           const char *label);
WAITLESS_API waitless_status waitless_analysis_select_region(waitless_context *context,
                                                             waitless_analysis *analysis,
                                                             const char *name);

/* Sets the stalls of a rocprofv3 thread trace beside the predicted ones. The path is its code.json,
 * or a folder that holds one. */
WAITLESS_API waitless_status waitless_analysis_load_measured(waitless_context *context,
                                                             waitless_analysis *analysis,
                                                             const char *path);

#define WAITLESS_ALL_FUNCTIONS SIZE_MAX

/* Checks and times one function, or all that are selected. In a file with LLVM-MCA-BEGIN regions,
 * each region gives a result instead, unless lines or a loop are selected. A function that cannot
 * be analysed is recorded as such, and is not a failure. */
WAITLESS_API waitless_status waitless_analyze(waitless_context *context,
                                              const waitless_module *module, size_t function,
                                              waitless_analysis *analysis);
/* For analysing on several threads. A branch is an empty analysis with the settings of `analysis`,
 * which must outlive it; any number of threads may make branches at once. Merging appends a
 * branch's results and frees it, even on failure. */
WAITLESS_API waitless_status waitless_analysis_branch(waitless_context *context,
                                                      const waitless_analysis *analysis,
                                                      waitless_analysis **branch);
WAITLESS_API waitless_status waitless_analysis_merge(waitless_context *context,
                                                     waitless_analysis *analysis,
                                                     waitless_analysis *branch);
/* After the last function: fails if a label, region, range or trace in the settings matched
 * nothing. */
WAITLESS_API waitless_status waitless_analysis_confirm(waitless_context *context,
                                                       const waitless_analysis *analysis);

/* All times are in shader clocks. Instructions are numbered from 0 within their result. The fields
 * are those of the JSON in docs/analyze.md, which explains them. */

typedef struct waitless_time_cause {
    const char *cause, *resource;
    double cycles;
} waitless_time_cause;

typedef struct waitless_critical_step {
    size_t instruction;
    double cycles;
    const char *cause;
    bool loop_carried;
} waitless_critical_step;

/* Where the time goes: in a whole function, or in one trip of a loop. */
typedef struct waitless_profile {
    double least_cycles, most_cycles; /* the range */
    const char *bottleneck_cause;
    double bottleneck_gain;
    double executed, bytes; /* instructions, and bytes of vector memory, for one wave */
    double bandwidth;       /* how much of the compute unit's share is used, from 0 to 1 */
    const double *busy;     /* from 0 to 1, in the order of waitless_resource_name() */
    const waitless_time_cause *causes;
    const waitless_critical_step *critical_path;
    size_t cause_count, critical_path_length;
} waitless_profile;

/* Moving a load to just before another instruction is proved to keep the results. */
typedef struct waitless_advice {
    size_t instruction, move_before;
    uint64_t cycles_gained;
    const char *text;
} waitless_advice;

/* One execution of one instruction. */
typedef struct waitless_moment {
    uint32_t wave, instruction;
    uint64_t issue, start, done;
} waitless_moment;

/* What `check` found, in short; waitless_check() gives the rest. */
typedef struct waitless_timing_finding {
    const char *rule, *message;
    bool is_error;
    uint32_t line;
    uint64_t address;
} waitless_timing_finding;

typedef struct waitless_timing {
    const char *function;
    const char *region;  /* NULL for a whole function */
    uint64_t errors;     /* that `check` finds; if any, these are the clocks of broken code */
    uint64_t cycles;     /* until every wave is done */
    uint64_t issue_span; /* from the first wave's first issue to its last */
    uint32_t waves, occupancy;
    const char *occupancy_limit; /* "vgprs", "sgprs", "lds", "workgroups" or "hardware" */
    const char *bottleneck;      /* a resource, such as "valu" */
    const char *explanation;     /* one sentence */
    size_t instruction_count, loop_count;

    const char *file, *target;
    double cycles_per_wave;
    uint64_t iterations;
    uint32_t vgprs, sgprs, lds_bytes; /* that are allocated */
    uint32_t to_free;                 /* of whichever limits the occupancy, for more waves; or 0 */
    uint32_t live_vgprs, live_sgprs;  /* the peaks */
    const char *memory_level;
    uint32_t memory_latency;
    const char *model_file; /* or NULL */
    bool model_is_measured, executed_order, turnover;
    uint32_t calls;
    const waitless_profile *profile;
    const char *const *path; /* the names of its blocks */
    const waitless_timing_finding *findings;
    const waitless_advice *advice;
    const waitless_moment *timeline; /* only with WAITLESS_VIEW_TIMELINE */
    size_t path_length, finding_count, advice_count, timeline_length;
} waitless_timing;

typedef struct waitless_loop_timing {
    const char *label;
    size_t first_instruction;
    uint64_t trips;
    double cycles_per_iteration; /* in the steady state, with all the waves running */
    const char *bottleneck, *explanation;

    uint32_t depth;
    bool trips_given, trips_known;
    struct {
        uint64_t arithmetic, addresses, copies, memory, control;
    } mix; /* instructions in one trip */
    uint32_t live_vgprs, live_sgprs;
    const waitless_profile *profile;
} waitless_loop_timing;

/* An operand that was ready too late. */
typedef struct waitless_dependency {
    const char *register_name;
    size_t producer;
    uint32_t cycles;
    bool partial_write;
} waitless_dependency;

/* As the first wave ran it. */
typedef struct waitless_instruction_timing {
    const char *text;
    uint32_t line;       /* 0 if there is none */
    uint64_t address;    /* or WAITLESS_NO_ADDRESS */
    uint64_t executions; /* 0 if it is not on the path */
    uint64_t issue;      /* of the first */
    uint64_t stall;      /* of them all */
    bool critical;       /* on the critical path */
    /* The register that it waited for longest, or NULL; its producer; and for how long. */
    const char *dependency_register;
    size_t dependency_producer;
    uint32_t dependency_cycles;

    uint64_t start; /* of the first, on its unit */
    const char *resource;
    uint32_t latency;
    bool is_wait;
    const char *stall_cause; /* NULL if it never stalled */
    size_t blocked_by;
    const waitless_dependency *dependencies;
    size_t dependency_count;
    double bank_conflict; /* 0 unless it is an LDS access whose addresses are known */
    uint32_t bank_cycles, cache_lines;
    uint64_t measured_executions; /* 0 if there is no measurement */
    double measured_stall;        /* of one */
} waitless_instruction_timing;

/* Each gives NULL past the end. */
WAITLESS_API const waitless_timing *waitless_analysis_result(const waitless_analysis *analysis,
                                                             size_t index);
WAITLESS_API const waitless_loop_timing *waitless_analysis_loop(const waitless_analysis *analysis,
                                                                size_t result, size_t index);
WAITLESS_API const waitless_instruction_timing *
waitless_analysis_instruction(const waitless_analysis *analysis, size_t result, size_t index);
WAITLESS_API const waitless_gap *waitless_analysis_gap(const waitless_analysis *analysis,
                                                       size_t index);

/* The command's exit status: 1 if `check` found errors, else 3 if something (or everything) was
 * not analysed, else 0. */
WAITLESS_API int waitless_analysis_verdict(const waitless_analysis *analysis);

/* As text or JSON. */
WAITLESS_API waitless_status waitless_analysis_write(waitless_context *context,
                                                     const waitless_analysis *analysis,
                                                     waitless_format format, waitless_sink *sink,
                                                     void *user);

#ifdef __cplusplus
}
#endif

#endif
