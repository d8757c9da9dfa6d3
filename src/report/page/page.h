/* One self-contained HTML page. Its markup, style and script are in web/. What varies is JSON,
 * which the script shows only as text: an index, and a listing for each function. */
#ifndef WLS_REPORT_PAGE_PAGE_H
#define WLS_REPORT_PAGE_PAGE_H

#include "report/comparison.h"
#include "report/page/source_files.h"
#include "report/report.h"
#include "report/trace.h"
#include "timing/analysis.h"

/* What a listing shows. */
typedef struct wls_page_subject {
    wls_origin origin;
    const wls_cfg *cfg;
    const wls_check_options *check_options;
    const wls_input_options *input_options; /* which say where source files may be read */
    wls_source_files *source_files;
    const wls_analysis *const *timings; /* of the function, or of each region in it */
    uint32_t timing_count;
    wls_traced *traced; /* or NULL */
} wls_page_subject;

/* A sink that cannot fail. */
int wls_append_to_builder(void *builder, const char *text, size_t size);

/* `arena` is working memory other than the writer's. */
void wls_write_page_listing(wls_writer *writer, const wls_page_subject *subject, wls_arena *arena);

/* Whether the user picked one loop, which is then all that was timed. */
bool wls_is_of_one_loop(const wls_analysis *timing);

/* A function on the page. Its strings are printable. */
typedef struct wls_page_entry {
    const char *file, *part, *target, *name, *demangled;
    uint32_t module, function;
    uint32_t instructions; /* 0 if it has no listing */
    uint64_t clocks;       /* 0 unless it was timed as one piece */
    bool is_picked;        /* the user asked for a loop, lines or a region of it */
    const char *remark;    /* why it has no listing, or no clocks; or NULL */
    wls_text listing;      /* from wls_write_page_listing(); or empty */
    /* On a diff's page. The old version is an entry too, which is not among the page's. */
    const wls_compared_function *compared;
    const struct wls_page_entry *old;
} wls_page_entry;

typedef struct wls_page {
    WLS_LIST(wls_page_entry) entries;
    const wls_comparisons *comparisons; /* NULL unless it is a diff's */
} wls_page;

/* The report must be settled. `arena` is working memory other than the writer's. */
void wls_write_page(wls_writer *writer, const wls_page *page, const wls_report *report,
                    wls_arena *arena);

#endif
