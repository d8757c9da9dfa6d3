/* Unified diffs. */
#ifndef WLS_REPORT_DIFF_H
#define WLS_REPORT_DIFF_H

#include "report/writer.h"
#include "rewrite/splice.h"

/* Writes the patch that makes the splices in a file; nothing if there are none. They must be in
 * order, and must not overlap. */
void wls_write_diff(wls_writer *writer, const char *name, wls_text text, const wls_splice *splices,
                    uint32_t count);

#endif
