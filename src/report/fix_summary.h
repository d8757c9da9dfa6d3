/* Says what `fix` changed and why, and what it could not. */
#ifndef WLS_REPORT_FIX_SUMMARY_H
#define WLS_REPORT_FIX_SUMMARY_H

#include "report/writer.h"
#include "rewrite/fix.h"

#include <waitless/waitless.h>

/* One for each change, with pointers into the fix. */
waitless_edit *wls_list_edits(wls_arena *arena, const wls_fix *fix);
bool wls_expanding_helps(const wls_fix *fix);
waitless_fix_totals wls_total_fix(const wls_fix *fix);

/* Lists at most `most_lines` changes and as many refusals, and counts the rest. */
void wls_write_fix_summary(wls_writer *writer, const char *file, const wls_fix *fix,
                           size_t most_lines);

#endif
