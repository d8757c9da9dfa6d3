/* The parts of `analyze`'s text that follow a result's summary. */
#ifndef WLS_REPORT_ANALYSIS_VIEWS_H
#define WLS_REPORT_ANALYSIS_VIEWS_H

#include "report/writer.h"
#include "timing/analysis.h"

#include <inttypes.h>

void wls_write_analysis_listing(wls_writer *writer, const wls_analysis *result);
void wls_write_analysis_timeline(wls_writer *writer, const wls_analysis *result);

/* "12" or "0x1a40", in the writer's scratch arena. */
static inline const char *wls_row_place(wls_writer *writer, const wls_row *row)
{
    return row->line ? wls_format(writer->scratch, "%u", row->line)
                     : wls_format(writer->scratch, "0x%" PRIx64, row->address);
}

/* For one execution. */
static inline double wls_mean_stall(const wls_row *row)
{
    return row->tally.executions ? (double)row->tally.stall / (double)row->tally.executions : 0;
}

#endif
