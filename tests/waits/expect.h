/* Runs the wait check alone, so that a test need not also be free of hazards. */
#ifndef TESTS_WAITS_EXPECT_H
#define TESTS_WAITS_EXPECT_H

#include "support/load.h"
#include "support/unit.h"

#define BRACKET_OPTIONS ((wls_check_options){.tracking = WLS_TRACK_BRACKETS})

/* In the program's arena, ordered by consumer. */
wls_findings check_only_waits(loaded *program, wls_check_options options);

/* Compares the findings with `expected`: each as "LINE rule: cure", joined by "; ", with a space
 * between the instructions of a cure. Returns how many places are left unproved. */
#define expect_with(options, ...) check_wait_findings(options, __VA_ARGS__, __FILE__, __LINE__)
uint32_t check_wait_findings(wls_check_options options, const char *target, const char *text,
                             const char *expected, const char *file, int line);

#define expect_events(...) expect_with(DEFAULT_OPTIONS, __VA_ARGS__)
#define expect_brackets(...) expect_with(BRACKET_OPTIONS, __VA_ARGS__)
#define expect_strict(...) expect_with(STRICT_OPTIONS, __VA_ARGS__)
#define expect_both(...) (expect_events(__VA_ARGS__), expect_brackets(__VA_ARGS__))

/* `line` so many times, between two other texts. The result holds until the next call. */
const char *repeated(const char *before, unsigned count, const char *line, const char *after);

/* One processor of each family, then NULL. */
extern const char *const one_of_each_family[];

#endif
