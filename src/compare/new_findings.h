/* Tells the findings that an edit brought in from those that were there before. */
#ifndef WLS_COMPARE_NEW_FINDINGS_H
#define WLS_COMPARE_NEW_FINDINGS_H

#include "compare/proof.h"

/* Sets the result's `new_findings`, and takes back "same" if one is an error. `proof` is the one
 * that succeeded, or NULL. */
void wls_weigh_findings(const wls_function *const functions[WLS_VERSIONS],
                        const wls_findings findings[WLS_VERSIONS], const wls_proof *proof,
                        wls_arena *keep, wls_arena *scratch, wls_comparison *result);

#endif
