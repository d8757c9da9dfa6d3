/* The HTML page. */
#ifndef WAITLESS_PAGE_H
#define WAITLESS_PAGE_H

#include "diff.h"
#include "trace.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One self-contained page: listings, findings, timing and block bounds. */
typedef struct waitless_page waitless_page;

WAITLESS_API waitless_status waitless_page_new(waitless_context *context, waitless_page **page);
WAITLESS_API void waitless_page_free(waitless_page *page);

/* Adds a function's listing. It is timed with `analysis`, which gets the results too, and its
 * blocks are bounded by `traces`, which must be of the same function; either may be NULL. Once the
 * page holds 64 MiB, further functions are only named. */
WAITLESS_API waitless_status waitless_page_add(waitless_context *context, waitless_page *page,
                                               const waitless_module *module, size_t function,
                                               waitless_analysis *analysis,
                                               waitless_traces *traces);
/* Names a function with no listing. `reason` is shown in its place. */
WAITLESS_API waitless_status waitless_page_add_name(waitless_context *context, waitless_page *page,
                                                    const waitless_module *module, size_t function,
                                                    const char *reason);
/* The bytes of listings so far, and whether they leave no room for another. */
WAITLESS_API size_t waitless_page_size(const waitless_page *page);
WAITLESS_API bool waitless_page_is_full(const waitless_page *page);
/* The report's findings are listed, and shown in place in the functions that were added. */
WAITLESS_API waitless_status waitless_page_write(waitless_context *context,
                                                 const waitless_page *page, waitless_report *report,
                                                 waitless_sink *sink, void *user);

/* A page with the two versions of each edited function side by side. The inputs and `timing` must
 * be those that the diff was made from. */
WAITLESS_API waitless_status waitless_diff_write_page(waitless_context *context,
                                                      const waitless_diff *diff,
                                                      const waitless_input *old_input,
                                                      const waitless_input *new_input,
                                                      const waitless_analysis *timing,
                                                      waitless_sink *sink, void *user);

#ifdef __cplusplus
}
#endif

#endif
