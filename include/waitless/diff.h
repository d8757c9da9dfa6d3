/* Proving that an edit keeps what code computes, and saying what it gains. The members are those of
 * the JSON output, which docs/diff.md describes. Every string is safe to show on a terminal. */
#ifndef WAITLESS_DIFF_H
#define WAITLESS_DIFF_H

#include "check.h"
#include "timing.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The comparison of two inputs. It keeps its own copy of everything. */
typedef struct waitless_diff waitless_diff;

enum {
    /* Accesses through different pointer arguments do not overlap. */
    WAITLESS_DIFF_ASSUME_NO_ALIAS = 1 << 0,
    /* The code has no fences, flags or volatile accesses, as for WAITLESS_FIX_ASSUME_NO_FENCES. */
    WAITLESS_DIFF_ASSUME_NO_FENCES = 1 << 1,
    WAITLESS_DIFF_NO_TIMING = 1 << 2,              /* leave out clocks, registers and occupancy */
    WAITLESS_DIFF_NO_TIMING_IF_UNCHANGED = 1 << 3, /* for functions that were not edited */
    WAITLESS_DIFF_FULL_TIMING = 1 << 4, /* simulate as `analyze` does, however long it takes */
};

/* Compares the selected functions, which are paired by name; if each input has just one, whatever
 * their names. `timing` may be NULL; of its settings, the model, waves, trips and route count. A
 * function that cannot be analysed is recorded as such in waitless_diff_report(), and is not a
 * failure. */
WAITLESS_API waitless_status waitless_diff_inputs(waitless_context *context,
                                                  const waitless_input *old_input,
                                                  const waitless_input *new_input,
                                                  const waitless_analysis *timing, unsigned flags,
                                                  waitless_diff **diff);
WAITLESS_API void waitless_diff_free(waitless_diff *diff);

/* One reason why two versions are not proved the same. */
typedef struct waitless_difference {
    const waitless_place *old_place, *new_place; /* either may be NULL */
    const char *reason;
    const struct waitless_difference *next; /* or NULL */
} waitless_difference;

/* What one version costs. */
typedef struct waitless_cost {
    uint64_t cycles;
    uint32_t waves; /* that share the SIMD for those clocks */
    uint32_t occupancy, vgprs, sgprs, lds_bytes;
    bool is_rough; /* to save time, it was simulated with fewer waves or less detail */
} waitless_cost;

/* A loop as one version has it. */
typedef struct waitless_loop_cost {
    const char *label;
    const waitless_place *header;
    double cycles_per_iteration;
} waitless_loop_cost;

typedef struct waitless_loop_change {
    const waitless_loop_cost *old_loop, *new_loop; /* one may be NULL */
    bool is_noise; /* for each wave, the clocks differ by no more than any edit moves them */
    const struct waitless_loop_change *next; /* or NULL */
} waitless_loop_change;

typedef struct waitless_function_diff {
    const char *name, *demangled, *target;
    const char *part; /* which of the file's modules it is in; NULL if the file has one */
    /* "same", "differs", "unproved", "undecided" (past the budget), "added" or "removed" */
    const char *verdict;
    bool same;      /* it is proved to compute the same, and has no new error */
    bool unchanged; /* it was not edited */
    const char *const *assumptions;
    size_t assumption_count;
    const waitless_difference *differences;      /* the first cause comes first; NULL if `same` */
    size_t first_new_finding, new_finding_count; /* for waitless_report_finding() */
    const waitless_cost *old_cost, *new_cost;    /* NULL if it was not timed */
    bool is_noise;
    const waitless_loop_change *loops; /* the first, or NULL */
} waitless_function_diff;

/* In the order of the new input, and then those that are gone. NULL past the end. */
WAITLESS_API const waitless_function_diff *waitless_diff_function(const waitless_diff *diff,
                                                                  size_t index);
/* The new findings, and what was not analysed. It belongs to the diff; leave its order as it is. */
WAITLESS_API waitless_report *waitless_diff_report(waitless_diff *diff);
/* Whether every function was compared, and is the same. */
WAITLESS_API bool waitless_diff_is_same(const waitless_diff *diff);
/* The command's exit status, the first that applies: 2 something was unreadable, 1 a function is
 * not proved the same, 3 something (or everything) was not analysed, 0 all are the same. */
WAITLESS_API int waitless_diff_verdict(const waitless_diff *diff);

/* As text or JSON. */
WAITLESS_API waitless_status waitless_diff_write(waitless_context *context,
                                                 const waitless_diff *diff, waitless_format format,
                                                 waitless_sink *sink, void *user);

#ifdef __cplusplus
}
#endif

#endif
