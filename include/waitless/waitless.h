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

#ifdef __cplusplus
}
#endif

#endif
