/* A comment on the consumer's line silences findings: `waitless: ignore` all of them, and
 * `waitless: ignore(NAME, ...)` those of the named rules or kinds. A reason may follow either. */
#ifndef WLS_CHECK_SUPPRESSION_H
#define WLS_CHECK_SUPPRESSION_H

#include "ir/finding.h"
#include "ir/source_lines.h"

bool wls_is_silenced(wls_source_lines *lines, uint32_t instruction, const wls_rule *rule);

/* What is wrong with the line's comment, in the lines' arena; NULL if it is right or absent. The
 * part that is mistyped silences nothing. */
const char *wls_find_mistyped_comment(wls_source_lines *lines, uint32_t instruction);

/* Takes silenced findings out of the list, and counts them. */
void wls_silence_findings(const wls_function *function, wls_findings *findings, wls_arena *scratch);

#endif
