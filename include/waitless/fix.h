/* libwaitless: repairing and tightening assembly text. */
#ifndef WAITLESS_FIX_H
#define WAITLESS_FIX_H

#include <waitless/waitless.h>

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
