/* libwaitless: checks, repairs and times the waits and hazards of AMD GPU machine code.
 *
 * An input (a file or a buffer) holds modules, and a module holds functions for one target. Work
 * is done a function at a time, through a context that holds the options and working memory:
 *
 *     waitless_context *context = waitless_context_new();
 *     waitless_open_memory(context, "kernel.s", text, size, &input);
 *     waitless_report_new(context, &report);
 *     waitless_check_input(context, input, report);
 *     waitless_report_write(context, report, WAITLESS_FORMAT_TEXT, sink, user);
 *
 * Errors.  The library never prints or exits. A call that can fail returns a status, and
 *          waitless_error() says why. After any failure, running out of memory included, every
 *          object can still be used and freed.
 * Threads. A context, and any object that a call changes, belongs to one thread at a time. Inputs
 *          and modules never change once open, and threads may share them.
 * Memory.  Every _free function accepts NULL. A string or structure that the library returns
 *          lasts as long as the object it came from. Later versions may add members at the end of
 *          a structure, so use the library's pointers and never make arrays of your own.
 */
#ifndef WAITLESS_WAITLESS_H
#define WAITLESS_WAITLESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WAITLESS_API __attribute__((visibility("default")))

typedef enum waitless_status {
    WAITLESS_OK = 0,
    WAITLESS_NO_MEMORY = 1,
    WAITLESS_BAD_USAGE = 2,   /* an option or argument is wrong or missing */
    WAITLESS_IO_ERROR = 3,    /* a file could not be read, or a sink failed */
    WAITLESS_MALFORMED = 4,   /* the input breaks the rules of its format */
    WAITLESS_UNSUPPORTED = 5, /* valid input that cannot be handled, such as another target */
    WAITLESS_OVER_LIMIT = 6,  /* past a stated limit on size, depth or time */
    WAITLESS_NEEDS_LLVM = 7,  /* this form of input needs LLVM, and none was found */
    WAITLESS_NO_CODE = 8,     /* the input holds no AMD GPU code */
} waitless_status;

/* "0.1.0" */
WAITLESS_API const char *waitless_version(void);

/* ---- Contexts and options ---------------------------------------------------------------- */

typedef struct waitless_context waitless_context;

/* Both return NULL if memory runs out. A copy has the same options, for another thread. */
WAITLESS_API waitless_context *waitless_context_new(void);
WAITLESS_API waitless_context *waitless_context_copy(const waitless_context *context);
WAITLESS_API void waitless_context_free(waitless_context *context);

/* Why the context's last call failed; safe to show on a terminal. */
WAITLESS_API const char *waitless_error(const waitless_context *context);

/* Each is 0 by default, and takes 0 or 1 unless it says otherwise. */
typedef enum waitless_option {
    WAITLESS_WAVE_SIZE = 0,  /* 32 or 64, for input that does not say */
    WAITLESS_TRACKING = 1,   /* a waitless_tracking */
    WAITLESS_ALL_PATHS = 2,  /* take every path as able to run */
    WAITLESS_STRICT = 3,     /* also report what only some sources demand, or is unproved */
    WAITLESS_FLAT = 4,       /* a waitless_flat */
    WAITLESS_SHOW_STATE = 5, /* put what is in flight at each line into reports */
    WAITLESS_COLOUR = 6,     /* use terminal colours in text output */
    WAITLESS_TEXT_ORDER = 7, /* a waitless_text_order */
    WAITLESS_THREADS = 8,    /* how many contexts work at once; they share one budget for caches */
} waitless_option;

/* Whether assembly lists instructions as they lie in memory, or as they ran (from a trace). */
typedef enum waitless_text_order {
    WAITLESS_LAYOUT_ORDER = 0,
    WAITLESS_EXECUTED_ORDER = 1, /* branches are not followed */
    WAITLESS_EXECUTED_IF_UNLABELLED = 2,
} waitless_text_order;

typedef enum waitless_tracking {
    WAITLESS_TRACK_EVENTS = 0,
    WAITLESS_TRACK_BRACKETS = 1, /* LLVM's coarser scheme */
} waitless_tracking;

/* What flat_* accesses are taken to reach. */
typedef enum waitless_flat {
    WAITLESS_FLAT_BY_TARGET = 0, /* global on gfx803, which has no global_*; else generic */
    WAITLESS_FLAT_GENERIC = 1,   /* global memory or LDS */
    WAITLESS_FLAT_GLOBAL = 2,
} waitless_flat;

WAITLESS_API waitless_status waitless_set_option(waitless_context *context, waitless_option option,
                                                 int value);
/* "gfx942", "gfx90a:xnack-": for input that does not say. In a bundle it selects. */
WAITLESS_API waitless_status waitless_set_target(waitless_context *context, const char *target);
/* For macro assembly: where .include looks, and a symbol as "NAME=N". */
WAITLESS_API waitless_status waitless_add_include_directory(waitless_context *context,
                                                            const char *path);
WAITLESS_API waitless_status waitless_define_symbol(waitless_context *context,
                                                    const char *definition);
/* Once there is a pattern, only functions whose symbol or C++ name matches one are selected. */
WAITLESS_API waitless_status waitless_add_kernel_pattern(waitless_context *context,
                                                         const char *glob);

/* The name nearest to a mistyped one, or NULL if none is near. */
WAITLESS_API const char *waitless_suggest(const char *typed, const char *const *names,
                                          size_t count);
/* Copies text, such as a function's name, in the form that is safe to show on a terminal. */
WAITLESS_API void waitless_printable(char *buffer, size_t capacity, const char *text);

/* ---- Input ------------------------------------------------------------------------------- */

typedef struct waitless_input waitless_input;
typedef struct waitless_module waitless_module;

/* Opens assembly, a listing, a code object, a bundle or a host binary. "-" is standard input. */
WAITLESS_API waitless_status waitless_open_file(waitless_context *context, const char *path,
                                                waitless_input **input);
/* The data is not copied, and must outlive the input. `name` is for messages. */
WAITLESS_API waitless_status waitless_open_memory(waitless_context *context, const char *name,
                                                  const void *data, size_t size,
                                                  waitless_input **input);
/* Free its modules first. */
WAITLESS_API void waitless_input_free(waitless_input *input);
/* Whether a sweep of a directory should open this file. */
WAITLESS_API bool waitless_recognise_file(const char *path);

WAITLESS_API size_t waitless_module_count(const waitless_input *input);
WAITLESS_API waitless_status waitless_open_module(waitless_context *context,
                                                  const waitless_input *input, size_t index,
                                                  waitless_module **module);
WAITLESS_API void waitless_module_free(waitless_module *module);

/* The selected functions, which are numbered from 0. There may be none. */
WAITLESS_API size_t waitless_function_count(const waitless_module *module);
/* The symbol, or NULL if there is no such function. */
WAITLESS_API const char *waitless_function_name(const waitless_module *module, size_t function);

/* ---- Output ------------------------------------------------------------------------------ */

/* Receives output piece by piece. Returns 0, or anything else to fail the call. */
typedef int waitless_sink(void *user, const char *data, size_t size);

typedef enum waitless_format {
    WAITLESS_FORMAT_TEXT = 0,
    WAITLESS_FORMAT_JSON = 1,
    WAITLESS_FORMAT_SARIF = 2,
    WAITLESS_FORMAT_HTML = 3,
    WAITLESS_FORMAT_DOT = 4,
} waitless_format;

/* ---- Checking ---------------------------------------------------------------------------- */

/* Gathers the results of any number of functions. It keeps its own copy of everything, and its
 * order does not depend on the order in which they were added. */
typedef struct waitless_report waitless_report;

WAITLESS_API waitless_status waitless_report_new(waitless_context *context,
                                                 waitless_report **report);
WAITLESS_API void waitless_report_free(waitless_report *report);

/* Checks one function. One that cannot be analysed is recorded as such, and is not a failure. */
WAITLESS_API waitless_status waitless_check(waitless_context *context,
                                            const waitless_module *module, size_t function,
                                            waitless_report *report);
/* Checks every selected function of every module, and records a module that does not open. */
WAITLESS_API waitless_status waitless_check_input(waitless_context *context,
                                                  const waitless_input *input,
                                                  waitless_report *report);
/* Describes one function without checking it, for waitless_report_write_list(). */
WAITLESS_API waitless_status waitless_list(waitless_context *context, const waitless_module *module,
                                           size_t function, waitless_report *report);
/* Records that a file, or a module in it, did not open, with the context's last error. */
WAITLESS_API waitless_status waitless_report_failure(waitless_context *context,
                                                     waitless_report *report, const char *file,
                                                     waitless_status failure);
/* Moves everything from `other` into `report`, and frees `other` even on failure. */
WAITLESS_API waitless_status waitless_report_merge(waitless_context *context,
                                                   waitless_report *report, waitless_report *other);

typedef struct waitless_summary {
    uint64_t files;
    uint64_t functions, instructions; /* that were analysed */
    uint64_t errors, warnings;
    uint64_t unproved;     /* places that are neither proved safe nor proved wrong */
    uint64_t silenced;     /* findings hidden by a comment or the baseline */
    uint64_t not_analysed; /* functions and files */
    uint64_t unreadable;   /* those of them that are damaged, missing or over a limit */
    uint64_t unreachable;  /* instructions that no path leads to, and so were not checked */
} waitless_summary;

#define WAITLESS_NO_ADDRESS UINT64_MAX

typedef struct waitless_place {
    const char *file;
    uint32_t line;    /* 0 if there is none */
    uint64_t address; /* or WAITLESS_NO_ADDRESS */
    const char *instruction;
} waitless_place;

typedef struct waitless_finding {
    const char *rule;
    bool is_hazard; /* else a wait */
    bool is_error;  /* else a warning */
    const char *function;
    const char *message;
    const char *needs; /* the cure, one instruction a line; NULL if there is none */
    const waitless_place *consumer;
    const waitless_place *producer; /* or NULL */
    /* The least time from producer to consumer, and the time that the producer usually takes, in
     * clocks. Both are 0 where they do not apply. */
    uint32_t least_clocks, usual_latency;
} waitless_finding;

/* Something that was not analysed. */
typedef struct waitless_gap {
    const char *file;
    const char *function; /* NULL if a whole file or module did not open */
    const char *reason;
} waitless_gap;

/* Findings come errors first and most exposed first, or else in the order of the input. */
WAITLESS_API void waitless_report_keep_input_order(waitless_report *report, bool keep);

/* What these return lasts until the report next changes. The last two give NULL past the end. */
WAITLESS_API const waitless_summary *waitless_report_summary(waitless_report *report);
WAITLESS_API const waitless_finding *waitless_report_finding(waitless_report *report, size_t index);
WAITLESS_API const waitless_gap *waitless_report_gap(waitless_report *report, size_t index);

/* The command's exit status, the first that applies: 2 something was unreadable, 1 errors were
 * found, 3 something (or everything) was not analysed, 0 clean. */
WAITLESS_API int waitless_report_verdict(waitless_report *report);

/* As text, JSON or SARIF. */
WAITLESS_API waitless_status waitless_report_write(waitless_context *context,
                                                   waitless_report *report, waitless_format format,
                                                   waitless_sink *sink, void *user);
/* The functions from waitless_list(), as text or JSON. */
WAITLESS_API waitless_status waitless_report_write_list(waitless_context *context,
                                                        waitless_report *report,
                                                        waitless_format format, waitless_sink *sink,
                                                        void *user);

/* A baseline holds the findings that a project has accepted for now. Applying one silences them,
 * wherever their lines have moved; do it once, after all checks. It names files relative to its
 * own `path`, so it works from any directory. */
WAITLESS_API waitless_status waitless_report_write_baseline(waitless_context *context,
                                                            waitless_report *report,
                                                            const char *path, waitless_sink *sink,
                                                            void *user);
WAITLESS_API waitless_status waitless_report_apply_baseline(waitless_context *context,
                                                            waitless_report *report,
                                                            const char *path);

/* Explains one rule as text, or lists them all if `rule` is NULL. */
WAITLESS_API waitless_status waitless_explain(waitless_context *context, const char *rule,
                                              waitless_sink *sink, void *user);
/* Writes the reference of all rules, in Markdown. */
WAITLESS_API waitless_status waitless_write_rule_reference(waitless_context *context,
                                                           waitless_sink *sink, void *user);

/* ---- Fixing ------------------------------------------------------------------------------ */

/* The new text of one input, and how it came about. It keeps its own copy of everything. */
typedef struct waitless_fix waitless_fix;

/* With none of these, what is missing is added and nothing is weakened. */
enum {
    WAITLESS_FIX_TIGHTEN = 1 << 0, /* then wait less, where nothing could tell */
    /* With WAITLESS_FIX_TIGHTEN: the code has no fences, flags or volatile accesses. */
    WAITLESS_FIX_ASSUME_NO_FENCES = 1 << 1,
    WAITLESS_FIX_EXPAND = 1 << 2, /* first expand macros, repeats, includes and symbols */
};

/* Fixes the selected functions of an assembly file, and checks the result. Errors that remain are
 * not a failure: see waitless_fix_report(). Binaries and listings are WAITLESS_UNSUPPORTED. */
WAITLESS_API waitless_status waitless_fix_input(waitless_context *context,
                                                const waitless_input *input, unsigned flags,
                                                waitless_fix **fix);
WAITLESS_API void waitless_fix_free(waitless_fix *fix);

/* The whole new text. A NUL follows it, which `size` does not count; `size` may be NULL. */
WAITLESS_API const char *waitless_fix_text(const waitless_fix *fix, size_t *size);
/* Whether that differs from the input. */
WAITLESS_API bool waitless_fix_differs(const waitless_fix *fix);
/* The check of the new text. It belongs to the fix. */
WAITLESS_API waitless_report *waitless_fix_report(waitless_fix *fix);

typedef struct waitless_fix_totals {
    uint64_t added, changed, removed; /* instructions */
    uint64_t refused;                 /* repairs that could not be written, as within a macro */
} waitless_fix_totals;

WAITLESS_API const waitless_fix_totals *waitless_fix_count(const waitless_fix *fix);

WAITLESS_API waitless_status waitless_fix_write_text(waitless_context *context,
                                                     const waitless_fix *fix, waitless_sink *sink,
                                                     void *user);
/* A unified diff from the input to the new text; nothing if they are the same. */
WAITLESS_API waitless_status waitless_fix_write_diff(waitless_context *context,
                                                     const waitless_fix *fix, waitless_sink *sink,
                                                     void *user);
/* What changed and why, for people: a line for each of the first `most_lines`, then totals. */
WAITLESS_API waitless_status waitless_fix_write_summary(waitless_context *context,
                                                        const waitless_fix *fix, size_t most_lines,
                                                        waitless_sink *sink, void *user);

/* ---- Machine models ---------------------------------------------------------------------- */

/* The built-in models of all targets, with the user's changes. */
typedef struct waitless_model waitless_model;

WAITLESS_API waitless_status waitless_model_new(waitless_context *context, waitless_model **model);
WAITLESS_API void waitless_model_free(waitless_model *model);

/* Overrides figures from a model file, in place of any file loaded before. */
WAITLESS_API waitless_status waitless_model_load(waitless_context *context, waitless_model *model,
                                                 const char *path);
/* Where vector memory accesses hit: "l1", "l2", "dram" (the default), or a number of clocks. */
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
     * own. 0: once, and 10 trips. */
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

#define WAITLESS_ALL_FUNCTIONS SIZE_MAX

/* Checks and times one function, or all that are selected. In a file with LLVM-MCA-BEGIN regions,
 * each region gives a result instead, unless lines or a loop are selected. A function that cannot
 * be analysed is recorded as such, and is not a failure. */
WAITLESS_API waitless_status waitless_analyze(waitless_context *context,
                                              const waitless_module *module, size_t function,
                                              waitless_analysis *analysis);
/* After the last function: fails if a label, region or range in the settings matched nothing. */
WAITLESS_API waitless_status waitless_analysis_confirm(waitless_context *context,
                                                       const waitless_analysis *analysis);

/* All times are in shader clocks. Instructions are numbered from 0 within their result. */
typedef struct waitless_timing {
    const char *function;
    const char *region;  /* NULL for a whole function */
    uint64_t errors;     /* that `check` finds; if any, these are the clocks of broken code */
    uint64_t cycles;     /* until every wave is done */
    uint64_t issue_span; /* from the first wave's first issue to its last */
    uint32_t waves, occupancy;
    const char *occupancy_limit; /* "vgprs", "sgprs", "lds" or "hardware" */
    const char *bottleneck;      /* a resource, such as "valu" */
    const char *explanation;     /* one sentence */
    size_t instruction_count, loop_count;
} waitless_timing;

typedef struct waitless_loop_timing {
    const char *label;
    size_t first_instruction;
    uint64_t trips;
    double cycles_per_iteration; /* in the steady state, with all the waves running */
    const char *bottleneck, *explanation;
} waitless_loop_timing;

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

/* ---- Trace metrics ----------------------------------------------------------------------- */

/* Lower bounds on time, in clocks, for the blocks of one function. A block's trace is one path
 * through it with no loop. Figures are worked out when first asked for, and kept. The object has
 * its own copy of everything, so the module and the model can be freed. */
typedef struct waitless_traces waitless_traces;

typedef enum waitless_strategy {
    WAITLESS_FEWEST_INSTRUCTIONS = 0,
    WAITLESS_LOCAL = 1, /* each block alone */
} waitless_strategy;

/* `model` may be NULL for the built-in one; `waves` share the units. A function that cannot be
 * analysed is not a failure: it has no blocks, and waitless_traces_gap() says why. */
WAITLESS_API waitless_status waitless_trace(waitless_context *context,
                                            const waitless_module *module, size_t function,
                                            const waitless_model *model, waitless_strategy strategy,
                                            unsigned waves, waitless_traces **traces);
WAITLESS_API void waitless_traces_free(waitless_traces *traces);
/* NULL if the function was analysed. */
WAITLESS_API const char *waitless_traces_gap(const waitless_traces *traces);

#define WAITLESS_NO_BLOCK SIZE_MAX

/* Blocks are numbered from 0 in layout order. One with no label is called "line 12" or "0x1a40". */
WAITLESS_API size_t waitless_block_count(const waitless_traces *traces);
WAITLESS_API size_t waitless_find_block(const waitless_traces *traces, const char *label);

/* Makes these blocks, in this order, the only trace. */
WAITLESS_API waitless_status waitless_traces_follow(waitless_context *context,
                                                    waitless_traces *traces, const size_t *blocks,
                                                    size_t count);
/* Gives a block other instructions, one a line; its edges stay. Only the figures that depend on the
 * block are worked out again. */
WAITLESS_API waitless_status waitless_traces_change_block(waitless_context *context,
                                                          waitless_traces *traces, size_t block,
                                                          const char *instructions);

/* "matrix", "valu", ... "issue", then NULL. The arrays below are in this order. */
WAITLESS_API const char *waitless_resource_name(size_t resource);

typedef struct waitless_block_metrics {
    const char *label;
    size_t predecessor, successor; /* on its trace, or WAITLESS_NO_BLOCK */
    uint64_t critical_path;
    uint64_t resource_depth, resource_depth_bottom; /* above the block, without it and with it */
    uint64_t resource_length;
    const char *limiting_resource;
    const uint64_t *resource_uses, *resource_depths, *resource_heights;
    /* An instruction's slack is the critical path less its depth and its height. */
    size_t instruction_count;
    const uint64_t *depths, *heights;
} waitless_block_metrics;

/* The result lasts until the next call on `traces`. Fails for a block that is on no trace. */
WAITLESS_API waitless_status waitless_measure_block(waitless_context *context,
                                                    waitless_traces *traces, size_t block,
                                                    const waitless_block_metrics **metrics);

/* Things to add to a trace or take from it. Instructions are one a line; NULL is none. */
typedef struct waitless_trace_change {
    const size_t *blocks;
    size_t block_count;
    const char *instructions;
} waitless_trace_change;

/* The resource length of a block's trace after a change; nothing is really changed. `added`,
 * `removed` and `limiting_resource` may be NULL. */
WAITLESS_API waitless_status waitless_what_if(waitless_context *context, waitless_traces *traces,
                                              size_t block, const waitless_trace_change *added,
                                              const waitless_trace_change *removed,
                                              uint64_t *resource_length,
                                              const char **limiting_resource);

/* What is written, beside the answer to the last what-if query: one block, or WAITLESS_NO_BLOCK for
 * all; and whether text shows units and instructions. */
WAITLESS_API void waitless_traces_show(waitless_traces *traces, size_t block, bool in_detail);
/* Several functions as one document: text, JSON or dot. */
WAITLESS_API waitless_status waitless_traces_write(waitless_context *context,
                                                   waitless_traces *const *traces, size_t count,
                                                   waitless_format format, waitless_sink *sink,
                                                   void *user);

/* ---- The HTML page ----------------------------------------------------------------------- */

/* One self-contained page: listings, findings, timing and block bounds. */
typedef struct waitless_page waitless_page;

WAITLESS_API waitless_status waitless_page_new(waitless_context *context, waitless_page **page);
WAITLESS_API void waitless_page_free(waitless_page *page);

/* Adds a function's listing. It is timed with `analysis`, which gets the results too, and its
 * blocks are bounded by `traces`, which must be of the same function; either may be NULL. Once the
 * page holds 64 MiB, further functions are left out with a note. */
WAITLESS_API waitless_status waitless_page_add(waitless_context *context, waitless_page *page,
                                               const waitless_module *module, size_t function,
                                               waitless_analysis *analysis,
                                               waitless_traces *traces);
/* The report's findings are listed, and shown in place in the functions that were added. */
WAITLESS_API waitless_status waitless_page_write(waitless_context *context,
                                                 const waitless_page *page, waitless_report *report,
                                                 waitless_sink *sink, void *user);

#ifdef __cplusplus
}
#endif

#endif
