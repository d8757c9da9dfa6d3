/* One finding for a terminal. Its first line has the shape that editors know from compilers. */
#ifndef WLS_REPORT_FINDING_TEXT_H
#define WLS_REPORT_FINDING_TEXT_H

#include "report/report.h"
#include "report/writer.h"

/* With no blank line after it. A `brief` one shows less of a long path. */
void wls_write_finding_text(wls_writer *writer, const wls_reported_finding *record, bool brief);
/* One more line under that finding: "= label: text". */
void wls_write_remark(wls_writer *writer, const wls_reported_finding *record, const char *label,
                      const char *text);

/* An instruction with its carets, as a finding shows it, beside a label of up to `margin` columns.
 */
void wls_write_quote_text(wls_writer *writer, const wls_quote *quote, const char *label, int margin,
                          bool is_culprit);

typedef struct wls_remark {
    const char *label, *text;
} wls_remark;
typedef WLS_LIST(wls_remark) wls_remarks;

/* The lines under a finding's quotes, for the page. They are in the writer's scratch arena, and
 * nothing is written. */
wls_remarks wls_remarks_on(wls_writer *writer, const wls_reported_finding *record);

/* "12" or "0x1a40" */
const char *wls_short_place(wls_arena *arena, const waitless_place *place);
/* "`gemm` (gfx942)" */
const char *wls_subject_name(wls_arena *arena, const wls_subject *subject);

#endif
