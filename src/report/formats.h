/* The ways to write a settled report. */
#ifndef WLS_REPORT_FORMATS_H
#define WLS_REPORT_FORMATS_H

#include "report/json.h"
#include "report/report.h"

void wls_write_report_text(wls_writer *writer, const wls_report *report);
void wls_write_report_json(wls_writer *writer, const wls_report *report);
void wls_write_report_sarif(wls_writer *writer, const wls_report *report);

void wls_write_list_text(wls_writer *writer, const wls_report *report);
void wls_write_list_json(wls_writer *writer, const wls_report *report);

/* Pieces that other outputs use too. */

/* The functions that were not analysed, and the notes. */
void wls_write_gaps_text(wls_writer *writer, const wls_report *report);
/* The entries of baselines that no longer match. */
void wls_write_stale_text(wls_writer *writer, const wls_report *report);
/* The last line: "passed: 0 errors and ...". */
void wls_write_verdict_text(wls_writer *writer, const wls_report *report);
/* The members of `check`'s JSON, into an open object. */
void wls_write_report_members(wls_json *json, const wls_report *report);
void wls_write_finding_json(wls_json *json, const char *key, const waitless_finding *finding);
/* The member "not_analysed", and one of its items. */
void wls_write_gaps_json(wls_json *json, const wls_report *report);
void wls_write_gap_json(wls_json *json, const waitless_gap *gap);

static inline const char *wls_severity_name(bool is_error)
{
    return is_error ? "error" : "warning";
}

#endif
