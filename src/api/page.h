/* What a page holds, for the public functions that fill one. */
#ifndef WLS_API_PAGE_H
#define WLS_API_PAGE_H

#include "api/internal.h"
#include "report/page/page.h"

struct waitless_page {
    wls_arena arena;
    wls_page page;
    size_t size;
    wls_source_files source_files;
};

/* waitless_page_write() for a report that is settled. */
waitless_status wls_write_whole_page(waitless_context *context, const waitless_page *page,
                                     const wls_report *report, waitless_sink *sink, void *user);

#endif
