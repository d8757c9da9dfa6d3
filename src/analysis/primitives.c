#include "analysis/primitives.h"

static wls_range some_of(bool first, wls_range a, bool second, wls_range b)
{
    if (first && second)
        return wls_range_join(a, b);
    return first ? a : second ? b : (wls_range){0};
}

static wls_range wide_classes(bool zero, bool mixed, bool all_ones)
{
    if (mixed)
        return wls_range_between(!zero, UINT32_MAX - !all_ones);
    if (zero && all_ones)
        return wls_range_between(UINT32_MAX, 0);
    return some_of(zero, wls_range_of(0), all_ones, wls_range_of(UINT32_MAX));
}

static bool may_be_mixed(const wls_range *range)
{
    for (unsigned i = 0; i < range->count; i++)
        if (range->parts[i].high != 0 && range->parts[i].low != UINT32_MAX)
            return true;
    return false;
}

wls_range wls_wide_range(wls_range range)
{
    return wide_classes(wls_range_holds(&range, 0), may_be_mixed(&range),
                        wls_range_holds(&range, UINT32_MAX));
}

static wls_range pair_range(const wls_range *low, const wls_range *high)
{
    bool uniform =
        wls_ranges_equal(low, high) && (wls_range_is(low, 0) || wls_range_is(low, UINT32_MAX));
    return wide_classes(wls_range_holds(low, 0) && wls_range_holds(high, 0), !uniform,
                        wls_range_holds(low, UINT32_MAX) && wls_range_holds(high, UINT32_MAX));
}

static wls_range order_range(wls_range a, wls_range b)
{
    wls_range unequal =
        some_of(wls_range_least(&a) < wls_range_greatest(&b), wls_range_of(WLS_BELOW),
                wls_range_greatest(&a) > wls_range_least(&b), wls_range_of(WLS_ABOVE));
    return some_of(true, unequal, wls_range_meet(a, b).count != 0, wls_range_of(WLS_SAME));
}

static wls_range signed_order_range(const wls_range *operands)
{
    wls_range order = order_range(wls_flip_sign(operands[0]), wls_flip_sign(operands[1]));
    if (wls_range_is(&operands[2], WLS_SAME))
        return wls_range_meet(order, operands[2]);
    return wls_range_holds(&operands[2], WLS_SAME)
               ? order
               : wls_range_meet(order, wls_range_without(WLS_SAME));
}

static wls_range within_range(const wls_term_form *form, wls_range a)
{
    bool inside = wls_range_meet(a, wls_range_between(form->low, form->high)).count != 0;
    bool outside =
        !inside || wls_range_meet(a, wls_range_between(form->high + 1, form->low - 1)).count != 0;
    return wls_range_between(!outside, inside);
}

static wls_range compute_range(const wls_term_form *form, const wls_range *operands)
{
    const wls_range *a = &operands[0], *b = &operands[1];
    switch (form->kind) {
    case WLS_TERM_CONSTANT:
        return wls_range_of(form->low);
    case WLS_TERM_ADD:
        return wls_range_add(*a, *b);
    case WLS_TERM_MULTIPLY:
        return wls_range_multiply(*a, *b);
    case WLS_TERM_AND:
        return wls_range_and(*a, *b);
    case WLS_TERM_OR:
        return wls_range_or(*a, *b);
    case WLS_TERM_XOR:
        return wls_range_xor(*a, *b);
    case WLS_TERM_MINIMUM:
        return wls_range_minimum(*a, *b);
    case WLS_TERM_SHIFT_RIGHT:
        return wls_range_shift_right(*a, form->low);
    case WLS_TERM_SELECT:
        return some_of(!wls_range_is(&operands[2], 0), *a, wls_range_holds(&operands[2], 0), *b);
    case WLS_TERM_WITHIN:
        return within_range(form, *a);
    case WLS_TERM_ORDER:
        return order_range(*a, *b);
    case WLS_TERM_SIGNED_ORDER:
        return signed_order_range(operands);
    case WLS_TERM_PAIR:
        return pair_range(a, b);
    case WLS_TERM_HALF:
        return may_be_mixed(a) ? wls_any_value : *a;
    case WLS_TERM_MULTIPLY_HIGH:
        return wls_range_between(wls_fold(form, wls_range_least(a), wls_range_least(b), 0),
                                 wls_fold(form, wls_range_greatest(a), wls_range_greatest(b), 0));
    case WLS_TERM_SHIFT_RIGHT_BY:
        return wls_range_is_constant(b) ? wls_range_shift_right(*a, b->ones & 31)
                                        : wls_range_between(0, wls_range_greatest(a));
    case WLS_TERM_POWER_OF_TWO:
        return wls_range_is_constant(a) ? wls_range_of(wls_fold(form, a->ones, 0, 0))
                                        : wls_range_between(1, WLS_SIGN_BIT);
    case WLS_TERM_COUNT_ONES:
        return wls_range_between(wls_fold(form, a->ones, 0, 0), wls_fold(form, ~a->zeros, 0, 0));
    case WLS_TERM_LANE:
        return wls_range_between(0, 63);
    case WLS_TERM_LANE_BIT:
        return wls_range_between(0, 1);
    default:
        return wls_any_value;
    }
}

/* The 32-bit rules for bitwise operations serve 64-bit values too: whatever two of those can do
 * to each other's class, two 32-bit values of the same classes can do as well. */
wls_range wls_compute_range(const wls_term_form *form, const wls_range *operands)
{
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++)
        if (form->operands[i] && operands[i].count == 0)
            return (wls_range){0};
    wls_range range = compute_range(form, operands);
    return form->is_wide ? wls_wide_range(range) : range;
}
