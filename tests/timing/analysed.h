/* Times assembly text. Failures fail the test. */
#ifndef TESTS_TIMING_ANALYSED_H
#define TESTS_TIMING_ANALYSED_H

#include "support/load.h"
#include "timing/analysis.h"

/* `waves` waves, and memory that answers in exactly 100 clocks. */
wls_analysis_options on_waves(uint32_t waves);
void override_figure(wls_analysis_options *options, unsigned figure, uint32_t value);

/* Of the first function. The result lasts until the next call, or forget_analysis(). */
const wls_analysis *analysed(const char *target, wls_analysis_options options, const char *text);
/* For cmocka's group teardown. */
int forget_analysis(void **state);

/* The first issue of each instruction in turn, for one wave. */
#define assert_issues(target, text, ...)                                                           \
    check_issues(analysed(target, on_waves(1), text), (const uint64_t[]){__VA_ARGS__},             \
                 WLS_COUNT_OF(((const uint64_t[]){__VA_ARGS__})), __FILE__, __LINE__)
void check_issues(const wls_analysis *result, const uint64_t *issues, size_t count,
                  const char *file, int line);

#endif
