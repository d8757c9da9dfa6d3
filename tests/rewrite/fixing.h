/* Runs `fix` on text in memory, through the public API. Failures fail the test. */
#ifndef TESTS_REWRITE_FIXING_H
#define TESTS_REWRITE_FIXING_H

#include "base/arena.h"

#include <waitless/waitless.h>

/* The context's options, as more flags beside the WAITLESS_FIX_ ones. */
enum {
    REPAIR = 0,
    TIGHTEN = WAITLESS_FIX_TIGHTEN,
    NO_FENCES = WAITLESS_FIX_TIGHTEN | WAITLESS_FIX_ASSUME_NO_FENCES,
    STRICT = 1 << 8,
    BRACKETS = 1 << 9,
    ALL_PATHS = 1 << 10,
    WAVE64 = 1 << 11,
};

typedef struct fixed {
    const char *text, *summary;
    int verdict;
    waitless_fix_totals totals;
} fixed;

/* `target` may be NULL if the text says. */
fixed fix_text(wls_arena *arena, const char *target, unsigned flags, const char *text);

/* The text is marked as in a diff: a line that starts with `-` is only in the input, and one that
 * starts with `+` only in the output. The output must pass the check, and a second run must leave
 * it alone. */
#define assert_fix(target, flags, marked) check_fix(target, flags, marked, 0, __FILE__, __LINE__)
/* The same where the check of the output gives another exit status. */
#define assert_partial_fix(status, target, flags, marked)                                          \
    check_fix(target, flags, marked, status, __FILE__, __LINE__)
void check_fix(const char *target, unsigned flags, const char *marked, int verdict,
               const char *file, int line);

#endif
