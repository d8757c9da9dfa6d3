/* Writes what `analyze` found, and machine models. */
#ifndef WLS_REPORT_ANALYSIS_H
#define WLS_REPORT_ANALYSIS_H

#include "advice/timings.h"
#include "report/writer.h"

void wls_write_timings_text(wls_writer *writer, const wls_timings *all);
/* Parts of that text, which the page shows too: a result without its loops, and one of those. */
void wls_write_summary_text(wls_writer *writer, const wls_analysis *result);
void wls_write_loop_text(wls_writer *writer, const wls_analysis *result,
                         const wls_loop_timing *loop);
void wls_write_timings_json(wls_writer *writer, const wls_timings *all);
/* As a model file. */
void wls_write_model(wls_writer *writer, const wls_model *model);

#endif
