/* The results of comparing two inputs, copied out of their IR, and the ways to write them. */
#ifndef WLS_REPORT_COMPARISON_H
#define WLS_REPORT_COMPARISON_H

#include "compare/compare.h"
#include "compare/speed.h"
#include "report/json.h"
#include "report/report.h"

#include <waitless/diff.h>

typedef struct wls_shown_difference {
    waitless_difference difference;        /* first, so that its `next` leads to another of these */
    const wls_quote *quotes[WLS_VERSIONS]; /* either may be NULL */
} wls_shown_difference;

typedef struct wls_compared_function {
    waitless_function_diff diff;
    wls_subject subject; /* in the new input, unless it is gone from there */
    uint32_t old_module,
        old_function; /* of its partner in the old input; WLS_NONE if it has none */
} wls_compared_function;

/* Start with `report` set. */
typedef struct wls_comparisons {
    wls_report *report; /* has the new findings and the gaps, and its arena has the rest */
    const char *files[WLS_VERSIONS];
    WLS_LIST(wls_compared_function *) functions;
} wls_comparisons;

/* One version of a function. */
typedef struct wls_compared_version {
    wls_origin origin;
    const wls_function *function;
    const wls_speed *speed; /* or NULL */
} wls_compared_version;

void wls_report_comparison(wls_comparisons *all, const wls_compared_version versions[WLS_VERSIONS],
                           const wls_comparison *comparison, bool unchanged, wls_arena *scratch);
/* For a function that only that version has. */
void wls_report_lone_function(wls_comparisons *all, wls_origin origin, unsigned version);
/* After the last function. */
void wls_settle_comparisons(wls_comparisons *all);

uint32_t wls_count_not_same(const wls_comparisons *all);

static inline bool wls_compared_everything(const wls_comparisons *all)
{
    return all->functions.count && !all->report->gaps.count;
}

/* Parts of the text, which the page shows too: "could not prove"; the table of old and new costs;
 * and the last line. */
const char *wls_comparison_heading(const waitless_function_diff *diff);
void wls_write_costs_text(wls_writer *writer, const waitless_function_diff *diff);
void wls_write_comparisons_verdict(wls_writer *writer, const wls_comparisons *all);

void wls_write_comparison_text(wls_writer *writer, const wls_comparisons *all,
                               const wls_compared_function *function);
void wls_write_comparisons_text(wls_writer *writer, const wls_comparisons *all);
void wls_write_comparisons_json(wls_writer *writer, const wls_comparisons *all);
/* The members of that JSON, into an open object. */
void wls_write_comparisons_members(wls_json *json, const wls_comparisons *all);

#endif
