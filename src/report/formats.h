/* The ways to write a settled report. */
#ifndef WLS_REPORT_FORMATS_H
#define WLS_REPORT_FORMATS_H

#include "report/report.h"
#include "report/writer.h"

void wls_write_report_text(wls_writer *writer, const wls_report *report);
void wls_write_report_json(wls_writer *writer, const wls_report *report);
void wls_write_report_sarif(wls_writer *writer, const wls_report *report);

void wls_write_list_text(wls_writer *writer, const wls_report *report);
void wls_write_list_json(wls_writer *writer, const wls_report *report);

/* Pieces that other outputs use too. */
void wls_write_gaps_text(wls_writer *writer, const wls_report *report);
json_t *wls_finding_json(const wls_record *record);
/* Writes `"not_analysed": [...]`. */
void wls_write_gaps_json(wls_writer *writer, const wls_report *report);
/* "insert `s_nop 1` before it"; NULL if there is no cure. */
const char *wls_advice(wls_arena *arena, const wls_record *record);

#endif
