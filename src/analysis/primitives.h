/* What each kind of term computes: from numbers, and from sets of numbers. */
#ifndef WLS_ANALYSIS_PRIMITIVES_H
#define WLS_ANALYSIS_PRIMITIVES_H

#include "analysis/terms.h"

/* Whether a lane's value follows from that lane's 32-bit operands, so that it can be folded. */
static inline bool wls_can_fold(unsigned kind)
{
    return kind >= WLS_TERM_ADD && kind <= WLS_TERM_SIGNED_ORDER && kind != WLS_TERM_FUNCTION;
}

static inline uint32_t wls_fold(const wls_term_form *form, uint32_t a, uint32_t b, uint32_t c)
{
    switch (form->kind) {
    case WLS_TERM_ADD:
        return a + b;
    case WLS_TERM_MULTIPLY:
        return a * b;
    case WLS_TERM_MULTIPLY_HIGH:
        return (uint32_t)((uint64_t)a * b >> 32);
    case WLS_TERM_AND:
        return a & b;
    case WLS_TERM_OR:
        return a | b;
    case WLS_TERM_XOR:
        return a ^ b;
    case WLS_TERM_MINIMUM:
        return WLS_MIN(a, b);
    case WLS_TERM_SHIFT_RIGHT:
        return a >> form->low;
    case WLS_TERM_SHIFT_RIGHT_BY:
        return a >> (b & 31);
    case WLS_TERM_POWER_OF_TWO:
        return UINT32_C(1) << (a & 31);
    case WLS_TERM_COUNT_ONES:
        return (uint32_t)__builtin_popcount(a);
    case WLS_TERM_SELECT:
        return c ? a : b;
    case WLS_TERM_WITHIN:
        return a - form->low <= form->high - form->low;
    case WLS_TERM_ORDER:
        return (uint32_t)(WLS_SAME + WLS_ORDER(a, b));
    default: /* WLS_TERM_SIGNED_ORDER */
        return (uint32_t)(WLS_SAME + WLS_ORDER(a ^ WLS_SIGN_BIT, b ^ WLS_SIGN_BIT));
    }
}

/* The values that a term of this form can have, given those of its operands. */
wls_range wls_compute_range(const wls_term_form *form, const wls_range *operands);
/* Rounds a set up to what can be said of a wide value. */
wls_range wls_wide_range(wls_range range);

/* Adding the sign bit turns the signed order into the unsigned one, and back. */
static inline wls_range wls_flip_sign(wls_range range)
{
    return wls_range_add(range, wls_range_of(WLS_SIGN_BIT));
}

#endif
