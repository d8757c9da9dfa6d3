/* Copies instructions out of a function as a report shows them. */
#ifndef WLS_REPORT_QUOTE_H
#define WLS_REPORT_QUOTE_H

#include "ir/source_lines.h"
#include "report/report.h"

typedef struct wls_quoter {
    wls_origin origin;
    wls_source_lines lines;
    wls_arena *keep;
    wls_reported_file *files; /* for each source; named when first needed */
} wls_quoter;

wls_quoter wls_start_quoting(wls_origin origin, const wls_function *function, wls_arena *keep,
                             wls_arena *scratch);

/* With no column, note or source. */
const waitless_place *wls_place_of(wls_quoter *quoter, uint32_t instruction);

/* NULL for WLS_NONE. The carets go under the operand that holds `registers` (for a producer, a
 * written one first), or else under the whole instruction. */
const wls_quote *wls_quote_of(wls_quoter *quoter, uint32_t instruction, wls_registers registers,
                              bool is_producer, const char *note);

#endif
