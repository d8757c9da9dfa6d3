/* Normal forms for shifts, masks and choices, so that `(x >> 4) << 4` is seen to be `x & -16`. */
#ifndef WLS_COMPARE_BIT_FORMS_H
#define WLS_COMPARE_BIT_FORMS_H

#include "compare/sums.h"

/* Whether the term takes some bits of one value, by a constant shift or mask. */
bool wls_is_field(const wls_term *term);
/* Such a term as a power of two times a field that starts at bit 0. */
wls_addend wls_normal_field(wls_sums *sums, wls_term *term);

/* A product or a bitwise operation with its operands grouped by their ids; any other term as it is.
 */
wls_term *wls_regrouped(wls_terms *terms, wls_term *term);

/* A test in the one form that it shares with its opposite; says whether it is that opposite. */
wls_term *wls_normal_test(wls_terms *terms, wls_term *test, bool *is_opposite);

#endif
