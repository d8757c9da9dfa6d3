#ifndef WAITLESS_PAGE_H
#define WAITLESS_PAGE_H

#include <waitless/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The HTML page ----------------------------------------------------------------------- */

/* One self-contained page: listings, findings, timing and block bounds. */
typedef struct waitless_page waitless_page;

WAITLESS_API waitless_status waitless_page_new(waitless_context *context, waitless_page **page);
WAITLESS_API void waitless_page_free(waitless_page *page);

/* Adds a function's listing. It is timed with `analysis`, which gets the results too, and its
 * blocks are bounded by `traces`, which must be of the same function; either may be NULL. Once the
 * page holds 64 MiB, further functions are left out with a note. */
WAITLESS_API waitless_status waitless_page_add(waitless_context *context, waitless_page *page,
                                               const waitless_module *module, size_t function,
                                               waitless_analysis *analysis,
                                               waitless_traces *traces);
/* The report's findings are listed, and shown in place in the functions that were added. */
WAITLESS_API waitless_status waitless_page_write(waitless_context *context,
                                                 const waitless_page *page, waitless_report *report,
                                                 waitless_sink *sink, void *user);

#ifdef __cplusplus
}
#endif

#endif
