/* Writes what `analyze` found, and machine models. */
#ifndef WLS_REPORT_ANALYSIS_H
#define WLS_REPORT_ANALYSIS_H

#include "report/writer.h"
#include "timing/analysis.h"

#include <waitless/waitless.h>

/* The results for any number of functions, in the order that they were analysed. */
typedef struct wls_analyses {
    WLS_LIST(const wls_analysis *) results;
    WLS_LIST(const waitless_gap *) gaps;
    bool shows_listing; /* in text; a result that has moments shows its timeline */
} wls_analyses;

void wls_write_analyses_text(wls_writer *writer, const wls_analyses *all);
void wls_write_analyses_json(wls_writer *writer, const wls_analyses *all);
/* As a model file. */
void wls_write_model(wls_writer *writer, const wls_model *model);

/* The views that follow a result's summary in text. */
void wls_write_analysis_listing(wls_writer *writer, const wls_analysis *result);
void wls_write_analysis_timeline(wls_writer *writer, const wls_analysis *result);

/* "12" or "0x1a40", in the writer's scratch arena. */
const char *wls_row_place(wls_writer *writer, const wls_row *row);

#endif
