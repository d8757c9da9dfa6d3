/* Counts that loops compare as signed numbers.
 *
 * One of 2^31 or more is negative to such a loop, which then leaves at its first test, while other
 * code may take it for a large number. No launch is meant to pass one. */
#ifndef WLS_ANALYSIS_SIGNED_COUNTS_H
#define WLS_ANALYSIS_SIGNED_COUNTS_H

#include "analysis/analyses.h"
#include "analysis/terms.h"

/* For each block: the argument or loaded value against which its branch tests a loop's counter, or
 * NULL. The whole is NULL if no block has one. */
wls_term **wls_find_signed_counts(wls_analyses *analyses, wls_arena *arena);

#endif
