/* The results of checking any number of functions, copied out of their IR so that it can be
 * released. Every format renders this one list. Its strings are printable, but for each `path`. */
#ifndef WLS_REPORT_REPORT_H
#define WLS_REPORT_REPORT_H

#include "base/map.h"
#include "input/input.h"
#include "ir/finding.h"

#include <waitless/findings.h>

typedef struct wls_reported_file {
    const char *name;
    const char *path;
    const char *baseline; /* the path of the one that its settings name, or NULL */
} wls_reported_file;

/* A function that something is said about. */
typedef struct wls_subject {
    const char *file;
    const char *path;
    const char *part; /* of the file, or NULL */
    const char *target;
    const char *name, *demangled; /* NULL for a whole file */
    uint32_t module, function;    /* its place in the file, for ordering */
} wls_subject;

/* An instruction as it is shown. */
typedef struct wls_quote {
    waitless_place place;
    const char *path;              /* of the place's file */
    const wls_source_line *source; /* the place's source, with paths for names */
    uint32_t index;                /* within its function */
    /* The user's line, and the instruction too where that does not show it; either may be NULL.
     * The carets go under the last one that there is. */
    const char *source_line, *expansion;
    uint32_t caret_column, caret_width; /* in characters, from 0 */
} wls_quote;

/* The instructions that a finding can point to, in the order in which they run. */
typedef enum wls_quote_role {
    WLS_QUOTE_PRODUCER,
    WLS_QUOTE_WAIT,
    WLS_QUOTE_BARRIER,
    WLS_QUOTE_CONSUMER,
    WLS_QUOTE_COUNT,
} wls_quote_role;

/* All but the key are worked out when the report is settled. */
typedef struct wls_reported_cause {
    waitless_cause cause;
    const char *key;
    size_t index;          /* among the causes that have findings */
    double cover;          /* of its example: see wls_cover_of() */
    const char *last_file; /* that was counted */
} wls_reported_cause;

typedef struct wls_reported_finding {
    waitless_finding finding;
    const wls_subject *subject;
    const wls_rule *rule;
    const wls_quote *quotes[WLS_QUOTE_COUNT]; /* all but the consumer may be NULL */
    wls_reported_cause *cause;
    const wls_byte_ranges *touched; /* of a race: by its first wave and its second; else NULL */
} wls_reported_finding;

typedef struct wls_gap {
    waitless_gap gap;
    const wls_subject *subject;
} wls_gap;

typedef struct wls_state_dump {
    waitless_state state;
    const wls_subject *subject;
    uint32_t index;
} wls_state_dump;

/* A line of `list`. */
typedef struct wls_listed {
    const wls_subject *subject;
    waitless_place start;
    uint32_t instructions;
    bool has_descriptor; /* without one, the next three are unknown */
    uint32_t vgprs, sgprs, lds_bytes;
    unsigned wave_size;
    bool callable;
} wls_listed;

/* Strings, each once. */
typedef struct wls_string_set {
    WLS_LIST(const char *) list;
    wls_map known;
} wls_string_set;

/* All zeros is empty. */
typedef struct wls_report {
    wls_arena arena;
    waitless_summary summary;
    WLS_LIST(wls_reported_finding) records;
    WLS_LIST(wls_gap) gaps;
    WLS_LIST(wls_state_dump) states;
    WLS_LIST(wls_listed) listed;
    WLS_LIST(wls_reported_file) files;
    wls_map file_of_path;
    wls_string_set notes;
    wls_string_set targets, full_targets; /* "gfx90a", and "gfx90a:xnack-" */
    const char *unused_target;            /* that the user gave, and some code overrode; or NULL */

    /* The same causes twice: as they came, and worst first. Only the first `cause_count` of the
     * latter have findings, since a baseline can take them all. */
    WLS_LIST(wls_reported_cause *) known_causes, causes;
    wls_map cause_of_key;
    uint32_t cause_count;

    WLS_LIST(const struct wls_baseline *) baselines; /* that were applied */
    WLS_LIST(waitless_stale_entry) stale_entries;

    bool keeps_input_order, shows_all, shows_one_cause;
    size_t shown_cause;
    bool is_settled;
    bool is_incomplete; /* memory ran out while something was being added */
} wls_report;

/* Which function a result belongs to. */
typedef struct wls_origin {
    const wls_module *module;
    uint32_t module_index, function_index;
} wls_origin;

const wls_subject *wls_new_subject(wls_report *report, wls_origin origin);
void wls_report_findings(wls_report *report, wls_origin origin, const wls_function *function,
                         const wls_findings *findings, wls_arena *scratch);
/* The findings alone, for a function that does not count as analysed. */
void wls_report_records(wls_report *report, wls_origin origin, const wls_function *function,
                        const wls_findings *findings, wls_arena *scratch);
void wls_report_unreachable(wls_report *report, const wls_cfg *cfg);
/* `in_flight` has an entry for each instruction. */
void wls_report_states(wls_report *report, wls_origin origin, const wls_function *function,
                       const char *const *in_flight);
void wls_report_listed(wls_report *report, wls_origin origin, const wls_function *function);
void wls_report_function_gap(wls_report *report, wls_origin origin, const wls_error *reason);
/* `path` may be NULL. */
void wls_report_file_gap(wls_report *report, const char *path, wls_status status,
                         const wls_error *reason);
/* A note that the report has already is not added again. */
void wls_report_note(wls_report *report, const char *note);
/* Says so if the module's own target has overridden the one that the user gave. */
void wls_report_given_target(wls_report *report, const wls_module *module, const wls_target *given,
                             wls_arena *scratch);
/* The report's entry for a file, which is added if it is new. It holds until the next call. */
wls_reported_file *wls_report_file(wls_report *report, const char *path);
/* Shares `other`'s memory, which must live as long as the report. */
void wls_merge_reports(wls_report *report, const wls_report *other);

/* The count of errors or of warnings. */
static inline uint64_t *wls_total_for(wls_report *report, const wls_reported_finding *record)
{
    return record->finding.is_error ? &report->summary.errors : &report->summary.warnings;
}

static inline bool wls_analysed_everything(const wls_report *report)
{
    return report->summary.functions && !report->gaps.count && !report->is_incomplete;
}

/* Sorts the lists and counts the causes. Call it before reading them; it cannot fail. */
void wls_settle_report(wls_report *report);

#endif
