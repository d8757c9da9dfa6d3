/* The results of checking any number of functions, copied out of their IR so that it can be
 * released. Every format renders this one list. All its strings are printable. */
#ifndef WLS_REPORT_REPORT_H
#define WLS_REPORT_REPORT_H

#include "base/map.h"
#include "input/input.h"
#include "ir/finding.h"

#include <waitless/waitless.h>

/* A function that something is said about. */
typedef struct wls_subject {
    const char *file;
    const char *part; /* of the file, or NULL */
    const char *target;
    const char *name, *demangled; /* NULL for a whole file */
    uint32_t module, function;    /* its place in the file, for ordering */
} wls_subject;

/* An instruction as it is shown. */
typedef struct wls_quote {
    waitless_place place;
    uint32_t index; /* within its function */
    /* The user's line, and the instruction too where that does not show it; either may be NULL.
     * The carets go under the last one that there is. */
    const char *source_line, *expansion;
    uint32_t caret_column, caret_width; /* in characters, from 0 */
    const char *note;
    bool in_inline_assembly;
    bool in_macro;                 /* `compiled_from` is then the line in its body */
    wls_source_line compiled_from; /* no file: unknown */
} wls_quote;

typedef struct wls_shown_step {
    waitless_place place;
    bool taken;
    const char *condition;
} wls_shown_step;

typedef struct wls_record {
    waitless_finding finding;
    const wls_subject *subject;
    const wls_rule *rule;
    const wls_quote *consumer, *producer, *wait; /* the last two may be NULL */
    const char *registers, *note;                /* may be NULL */
    wls_cure_kind cure_kind;
    bool cure_goes_after, paths_merged, has_exposure;
    const wls_shown_step *steps;
    uint32_t step_count;
} wls_record;

typedef struct wls_gap {
    waitless_gap gap;
    const wls_subject *subject;
} wls_gap;

/* What is in flight before one instruction. */
typedef struct wls_state {
    const wls_subject *subject;
    waitless_place place;
    uint32_t index;
    const char *in_flight; /* NULL for nothing */
} wls_state;

/* A line of `list`. */
typedef struct wls_listed {
    const wls_subject *subject;
    waitless_place start;
    uint32_t instructions;
    wls_descriptor descriptor;
    unsigned wave_size;
    bool callable;
} wls_listed;

/* All zeros is empty. */
typedef struct wls_report {
    wls_arena arena;
    waitless_summary summary;
    WLS_LIST(wls_record) records;
    WLS_LIST(wls_gap) gaps;
    WLS_LIST(wls_state) states;
    WLS_LIST(wls_listed) listed;
    WLS_LIST(const char *) files;
    WLS_LIST(const char *) notes;
    wls_map file_index, note_index;
    bool keeps_input_order, is_settled;
    bool is_incomplete; /* memory ran out while something was being added */
} wls_report;

/* Which function a result belongs to. */
typedef struct wls_origin {
    const wls_module *module;
    uint32_t module_index, function_index;
} wls_origin;

void wls_report_findings(wls_report *report, wls_origin origin, const wls_function *function,
                         const wls_findings *findings, wls_arena *scratch);
void wls_report_unreachable(wls_report *report, const wls_cfg *cfg);
/* `in_flight` has an entry for each instruction. */
void wls_report_states(wls_report *report, wls_origin origin, const wls_function *function,
                       const char *const *in_flight);
void wls_report_listed(wls_report *report, wls_origin origin, const wls_function *function);
void wls_report_function_gap(wls_report *report, wls_origin origin, const char *reason);
void wls_report_file_gap(wls_report *report, const char *file, wls_status status,
                         const char *reason);
/* Shares `other`'s memory, which must live as long as the report. */
void wls_merge_reports(wls_report *report, const wls_report *other);

/* The count of errors or of warnings. */
static inline uint64_t *wls_total_for(wls_report *report, const wls_record *record)
{
    return record->finding.is_error ? &report->summary.errors : &report->summary.warnings;
}

/* Sorts the lists. Call it before reading them; it cannot fail. */
void wls_settle_report(wls_report *report);

static inline bool wls_analysed_everything(const wls_report *report)
{
    return report->summary.functions && !report->gaps.count && !report->is_incomplete;
}

/* "immediate", "likely" or "latent": how surely the fault shows in a run. */
const char *wls_exposure_name(const waitless_finding *finding);

#endif
