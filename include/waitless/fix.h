/* Repairing and tightening. */
#ifndef WAITLESS_FIX_H
#define WAITLESS_FIX_H

#include "check.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The new text or code object of one input, and how it came about. It keeps its own copy of
 * everything. */
typedef struct waitless_fix waitless_fix;

/* With none of these, what is missing is added and nothing is weakened. */
enum {
    WAITLESS_FIX_TIGHTEN = 1 << 0, /* then wait less, where nothing could tell */
    /* With WAITLESS_FIX_TIGHTEN: the code has no fences, flags or volatile accesses. */
    WAITLESS_FIX_ASSUME_NO_FENCES = 1 << 1,
    WAITLESS_FIX_EXPAND = 1 << 2, /* first expand macros, repeats, includes and symbols */
};

/* Fixes the selected functions of an assembly file or a code object, and checks the result. Errors
 * that remain are not a failure: see waitless_fix_report().
 *
 * A code object is edited as the source that waitless_disassemble() gives, which needs llvm-mc and
 * ld.lld. It is WAITLESS_UNSUPPORTED if something in it cannot be carried over, or if a function
 * is not proved to do the same afterwards. So are listings, libraries and archives. In an
 * offload bundle, the context's target must choose one object, and the result is a bundle. */
WAITLESS_API waitless_status waitless_fix_input(waitless_context *context,
                                                const waitless_input *input, unsigned flags,
                                                waitless_fix **fix);
WAITLESS_API void waitless_fix_free(waitless_fix *fix);

/* Whether the input, and so what the next function gives, is a code object. */
WAITLESS_API bool waitless_fix_is_object(const waitless_fix *fix);
/* The whole new text or object. A NUL follows it, which `size` does not count; `size` may be NULL.
 */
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

/* One instruction added, changed or removed. */
typedef struct waitless_edit {
    /* `size` bytes at `offset` give way to `text`. With WAITLESS_FIX_EXPAND these and the line are
     * in the expanded source, and for a code object they are in its disassembly. */
    size_t offset, size;
    const char *text;
    uint32_t line;
    const char *old_instruction; /* NULL if it is added */
    const char *new_instruction; /* NULL if it is removed */
    const char *reason;          /* for people */
    const char *rule;            /* of the finding that it repairs, or NULL */
    uint64_t address; /* in the code object that was given; for text, WAITLESS_NO_ADDRESS */
} waitless_edit;

/* In the order of the text. They do not overlap, and belong to the fix. */
WAITLESS_API const waitless_edit *waitless_fix_edits(const waitless_fix *fix, size_t *count);
/* Whether something was left undone that WAITLESS_FIX_EXPAND may allow. */
WAITLESS_API bool waitless_fix_expanding_helps(const waitless_fix *fix);

WAITLESS_API waitless_status waitless_fix_write_text(waitless_context *context,
                                                     const waitless_fix *fix, waitless_sink *sink,
                                                     void *user);
/* A unified diff from the input, or its disassembly, to the new text; nothing if they are the same.
 */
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
