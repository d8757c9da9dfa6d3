/* The operators of semantics.h, built from the primitives of terms.h. */
#ifndef WLS_ANALYSIS_ARITHMETIC_H
#define WLS_ANALYSIS_ARITHMETIC_H

#include "analysis/semantics.h"
#include "analysis/terms.h"

/* One operator with its sources, which are wide for 64 bits. C is read only by those that take it,
 * and `carry` (1 or 0) likewise. */
typedef struct wls_computation {
    wls_terms *terms;
    uint8_t how; /* wls_operator; none of those that cross lanes */
    uint8_t bits, inverts, amount;
    bool is_signed;
    wls_term *a, *b, *c, *carry;
} wls_computation;

/* The result, or a test's outcome. In 16-bit work the sources come extended to 32 bits, and only
 * the low half of the result counts. */
wls_term *wls_compute(const wls_computation *work);
/* The carry, borrow or signed overflow of a 32-bit sum or difference. */
wls_term *wls_compute_flag(const wls_computation *work, wls_flag_effect effect, wls_term *result);
/* The `width` bits of A from bit `shift`, extended by their sign or by zeros. */
wls_term *wls_field_term(wls_terms *terms, wls_term *a, unsigned shift, unsigned width,
                         bool is_signed);

#endif
