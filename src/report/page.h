/* One self-contained HTML page. Its markup, style and script are in embedded/; what varies is JSON,
 * which the script shows only as text. */
#ifndef WLS_REPORT_PAGE_H
#define WLS_REPORT_PAGE_H

#include "report/report.h"
#include "report/trace.h"
#include "timing/analysis.h"

/* What the page shows of one function. The last two may be NULL. */
typedef struct wls_page_subject {
    const wls_cfg *cfg;
    const wls_check_options *options;
    const wls_analysis *timing; /* of the function or of a region in it */
    wls_traced *traced;
} wls_page_subject;

void wls_write_page_function(wls_writer *writer, const wls_page_subject *subject);

/* A function on the page, with what that call wrote. */
typedef struct wls_page_entry {
    const char *title; /* printable, as is the file */
    const char *file;
    uint32_t module, function;
    wls_text json;
} wls_page_entry;

typedef struct wls_page {
    WLS_LIST(wls_page_entry) entries;
    WLS_LIST(const char *) notes; /* printable */
} wls_page;

/* The report must be settled. */
void wls_write_page(wls_writer *writer, const wls_page *page, const wls_report *report);

#endif
