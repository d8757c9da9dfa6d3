/* Boolean algebra on lane masks, which is how code switches lanes off and brings them back. */
#ifndef WLS_ANALYSIS_MASKS_H
#define WLS_ANALYSIS_MASKS_H

#include "analysis/terms.h"

/* Whether every bit of `inner` is surely set in `outer`. */
bool wls_covers(const wls_term *outer, const wls_term *inner);
/* The same value without the parts that cancel, as `x & c` and `x & ~c` do when united. */
wls_term *wls_simplify_mask(wls_terms *terms, wls_term *mask);

#endif
