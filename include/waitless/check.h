/* Checking functions, and the reports that gather the findings. */
#ifndef WAITLESS_CHECK_H
#define WAITLESS_CHECK_H

#include "findings.h"
#include "input.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Gathers the results of any number of functions. It keeps its own copy of everything, and its
 * order does not depend on the order in which they were added. */
typedef struct waitless_report waitless_report;

WAITLESS_API waitless_status waitless_report_new(waitless_context *context,
                                                 waitless_report **report);
WAITLESS_API void waitless_report_free(waitless_report *report);

/* Checks one function. One that cannot be analysed is recorded as such, and is not a failure. */
WAITLESS_API waitless_status waitless_check(waitless_context *context,
                                            const waitless_module *module, size_t function,
                                            waitless_report *report);
/* Checks every selected function of every module, and records a module that does not open. */
WAITLESS_API waitless_status waitless_check_input(waitless_context *context,
                                                  const waitless_input *input,
                                                  waitless_report *report);
/* Writes one analysis of a function beside its code, for people: "graph", "effects", "liveness",
 * "values", "lanes", "waits" or "paths". Its form may change in any release. */
WAITLESS_API waitless_status waitless_dump(waitless_context *context, const waitless_module *module,
                                           size_t function, const char *analysis,
                                           waitless_sink *sink, void *user);
/* Describes one function without checking it, for waitless_report_write_list(). */
WAITLESS_API waitless_status waitless_list(waitless_context *context, const waitless_module *module,
                                           size_t function, waitless_report *report);
/* Records that a file, or a module in it, did not open, with the context's last error.
 * `file` is NULL for a failure that is no file's. */
WAITLESS_API waitless_status waitless_report_failure(waitless_context *context,
                                                     waitless_report *report, const char *file,
                                                     waitless_status failure);
/* Moves everything from `other` into `report`, and frees `other` even on failure. */
WAITLESS_API waitless_status waitless_report_merge(waitless_context *context,
                                                   waitless_report *report, waitless_report *other);

/* ---- Reading a report -------------------------------------------------------------------- */

/* What these return lasts until the report next changes. Those that take an index give NULL past
 * the end. docs/usage.md explains the terms. */

WAITLESS_API const waitless_summary *waitless_report_summary(waitless_report *report);
WAITLESS_API const waitless_finding *waitless_report_finding(waitless_report *report, size_t index);
/* Worst first. */
WAITLESS_API const waitless_cause *waitless_report_cause(waitless_report *report, size_t index);
WAITLESS_API const waitless_gap *waitless_report_gap(waitless_report *report, size_t index);
/* Remarks on how the input was read. */
WAITLESS_API const char *waitless_report_note(waitless_report *report, size_t index);
/* The chips that the analysed code is for. */
WAITLESS_API const char *waitless_report_target(waitless_report *report, size_t index);
/* With WAITLESS_SHOW_STATE, one for each instruction. */
WAITLESS_API const waitless_state *waitless_report_state(waitless_report *report, size_t index);

/* The command's exit status, the first that applies: 2 something was unreadable, 1 errors were
 * found, 3 something (or everything) was not analysed, 0 clean. */
WAITLESS_API int waitless_report_verdict(waitless_report *report);

/* Findings come errors first and most exposed first, or else in the order of the input. */
WAITLESS_API void waitless_report_keep_input_order(waitless_report *report, bool keep);

/* ---- Writing a report -------------------------------------------------------------------- */

/* By default, text shows one example of each cause if there are more than 20 findings, and SARIF
 * holds no more results than GitHub takes. This makes both show every finding. */
WAITLESS_API void waitless_report_show_all(waitless_report *report, bool show);
/* Makes text show every finding of one cause, and no other. */
WAITLESS_API void waitless_report_show_cause(waitless_report *report, size_t cause);

/* As text, JSON or SARIF. */
WAITLESS_API waitless_status waitless_report_write(waitless_context *context,
                                                   waitless_report *report, waitless_format format,
                                                   waitless_sink *sink, void *user);
/* The functions from waitless_list(), as text or JSON. */
WAITLESS_API waitless_status waitless_report_write_list(waitless_context *context,
                                                        waitless_report *report,
                                                        waitless_format format, waitless_sink *sink,
                                                        void *user);

/* ---- Baselines --------------------------------------------------------------------------- */

/* A baseline holds the findings that a project has accepted for now. It names files relative to
 * its own `path`, so it works from any directory. */
WAITLESS_API waitless_status waitless_report_write_baseline(waitless_context *context,
                                                            waitless_report *report,
                                                            const char *path, waitless_sink *sink,
                                                            void *user);
/* Silences the accepted findings, even if lines have moved or files were renamed. Do it once, after
 * all checks. A `path` of NULL applies to each file the baseline that its settings name, if any. */
WAITLESS_API waitless_status waitless_report_apply_baseline(waitless_context *context,
                                                            waitless_report *report,
                                                            const char *path);
/* The baselines that were applied, and their entries that no longer match. NULL past the end. */
WAITLESS_API const char *waitless_report_baseline(waitless_report *report, size_t index);
WAITLESS_API const waitless_stale_entry *waitless_report_stale_entry(waitless_report *report,
                                                                     size_t index);
/* Writes one of those baselines again, with no stale entry, and with the new names of its files. */
WAITLESS_API waitless_status waitless_report_write_pruned_baseline(waitless_context *context,
                                                                   waitless_report *report,
                                                                   size_t index,
                                                                   waitless_sink *sink, void *user);

/* ---- Rules ------------------------------------------------------------------------------- */

/* Explains one rule as text, or lists them all if `rule` is NULL. */
WAITLESS_API waitless_status waitless_explain(waitless_context *context, const char *rule,
                                              waitless_sink *sink, void *user);
/* Writes the reference of all rules, in Markdown. */
WAITLESS_API waitless_status waitless_write_rule_reference(waitless_context *context,
                                                           waitless_sink *sink, void *user);

#ifdef __cplusplus
}
#endif

#endif
