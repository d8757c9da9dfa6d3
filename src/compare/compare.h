/* Proves that two versions of a function do the same; docs/diff.md says what that means.
 *
 * The proof takes every result to arrive as soon as its instruction has issued. So it holds only
 * for code that has the waits and wait states it needs: check the new version too, or call
 * wls_compare_checked(), which does. */
#ifndef WLS_COMPARE_COMPARE_H
#define WLS_COMPARE_COMPARE_H

#include "ir/finding.h"

typedef enum wls_verdict {
    WLS_VERDICT_UNPROVED,
    WLS_VERDICT_DIFFERS,
    WLS_VERDICT_SAME,
    WLS_VERDICT_UNDECIDED, /* the proof was given up at its budget */
} wls_verdict;

/* Indices for whatever there is one of in each version. */
enum {
    WLS_ORIGINAL,
    WLS_EDITED,
    WLS_VERSIONS,
};

typedef struct wls_difference {
    uint32_t at[WLS_VERSIONS];             /* an instruction of each version, or WLS_NONE */
    wls_registers registers[WLS_VERSIONS]; /* for the carets; may be none */
    const char *reason;                    /* lower case, no full stop */
} wls_difference;

/* All zeros is the default. */
typedef struct wls_compare_options {
    bool assume_no_alias;  /* accesses through different pointer arguments do not overlap */
    bool assume_no_fences; /* no wait is there to order global memory for another wave */
    wls_check_options check;
    /* The module of each version, or NULL. With them, an address that is worked out from the
     * program counter is known by what lies there, so code and data may have moved. */
    const struct wls_module *modules[WLS_VERSIONS];
    uint32_t function_indexes[WLS_VERSIONS];
} wls_compare_options;

typedef struct wls_comparison {
    wls_verdict verdict;
    /* Unless they are the same: the first cause, and perhaps the store or branch that it reaches.
     */
    WLS_LIST(wls_difference) differences;
    WLS_LIST(const char *) assumptions; /* that the proof used */
    /* The new version's findings that the old one does not have, if both were checked. */
    wls_findings new_findings;
} wls_comparison;

/* The function's name; or, if it has only its address, which an edit moves, one from its order. */
const char *wls_lasting_name(wls_arena *arena, const struct wls_module *module, uint32_t index);

/* Whether the two have the same instructions, branches and launch, so that nothing that `check` or
 * `analyze` says of them can differ. */
bool wls_is_unchanged(const wls_cfg *old, const wls_cfg *new, wls_arena *scratch);

/* Both graphs are from wls_prepare_function(), or wls_build_cfg() on an edited copy. The result is
 * in `keep`. The budget of the proof is linear in the code. */
void wls_compare(const wls_cfg *old, const wls_cfg *new, const wls_compare_options *options,
                 wls_arena *keep, wls_arena *scratch, wls_comparison *result);

/* Also checks both. A new error takes back a verdict of "same". */
wls_status wls_compare_checked(const wls_cfg *old, const wls_cfg *new,
                               const wls_compare_options *options, wls_arena *keep,
                               wls_arena *scratch, wls_comparison *result, wls_error *error);
/* The same, for a caller that has checked them. */
void wls_compare_with_findings(const wls_cfg *const versions[WLS_VERSIONS],
                               const wls_findings findings[WLS_VERSIONS],
                               const wls_compare_options *options, wls_arena *keep,
                               wls_arena *scratch, wls_comparison *result);

#endif
