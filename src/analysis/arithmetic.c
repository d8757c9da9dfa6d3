#include "analysis/arithmetic.h"

#include "analysis/masks.h"

/* Shorthands */

static wls_term *number(wls_terms *t, uint32_t value)
{
    return wls_constant_term(t, value);
}

static wls_term *with(wls_terms *t, wls_term_kind kind, wls_term *a, uint32_t value)
{
    return wls_binary_term(t, kind, a, number(t, value));
}

static wls_term *sum(wls_terms *t, wls_term *a, wls_term *b)
{
    return wls_binary_term(t, WLS_TERM_ADD, a, b);
}

static wls_term *difference(wls_terms *t, wls_term *a, wls_term *b)
{
    return with(t, WLS_TERM_ADD, sum(t, a, wls_inverted_term(t, b)), 1);
}

static wls_term *product(wls_terms *t, wls_term *a, wls_term *b)
{
    return wls_binary_term(t, WLS_TERM_MULTIPLY, a, b);
}

static wls_term *both(wls_terms *t, wls_term *a, wls_term *b)
{
    return wls_binary_term(t, WLS_TERM_AND, a, b);
}

static wls_term *either(wls_terms *t, wls_term *a, wls_term *b)
{
    return wls_binary_term(t, WLS_TERM_OR, a, b);
}

static wls_term *differing(wls_terms *t, wls_term *a, wls_term *b)
{
    return wls_binary_term(t, WLS_TERM_XOR, a, b);
}

static wls_term *power_of_two(wls_terms *t, wls_term *exponent)
{
    return wls_binary_term(t, WLS_TERM_POWER_OF_TWO, exponent, NULL);
}

static wls_term *ones_below(wls_terms *t, wls_term *bit)
{
    return with(t, WLS_TERM_ADD, power_of_two(t, bit), UINT32_MAX);
}

static wls_term *count_ones(wls_terms *t, wls_term *a)
{
    return wls_binary_term(t, WLS_TERM_COUNT_ONES, a, NULL);
}

/* All ones if it is negative, else 0. */
static wls_term *sign_of(wls_terms *t, wls_term *a)
{
    return with(t, WLS_TERM_MULTIPLY, with(t, WLS_TERM_SHIFT_RIGHT_BY, a, 31), UINT32_MAX);
}

/* 32 bits */

static wls_term *shift_right(wls_terms *t, wls_term *a, wls_term *count, bool is_signed)
{
    if (!is_signed || (a->range->zeros & WLS_SIGN_BIT))
        return wls_binary_term(t, WLS_TERM_SHIFT_RIGHT_BY, a, count);
    /* Bias to unsigned, shift, and take the shifted bias off. */
    return difference(t, shift_right(t, with(t, WLS_TERM_ADD, a, WLS_SIGN_BIT), count, false),
                      shift_right(t, number(t, WLS_SIGN_BIT), count, false));
}

/* The bits of A that `mask`, a run of low ones, selects. */
static wls_term *extend(wls_terms *t, wls_term *a, wls_term *mask, bool is_signed)
{
    a = both(t, a, mask);
    if (!is_signed)
        return a;
    wls_term *sign = differing(t, mask, with(t, WLS_TERM_SHIFT_RIGHT_BY, mask, 1));
    if (wls_term_is(both(t, a, sign), 0))
        return a;
    return difference(t, differing(t, a, sign), sign);
}

wls_term *wls_field_term(wls_terms *t, wls_term *a, unsigned shift, unsigned width, bool is_signed)
{
    a = with(t, WLS_TERM_SHIFT_RIGHT_BY, a, shift);
    return width % 32 ? extend(t, a, number(t, (UINT32_C(1) << width) - 1), is_signed) : a;
}

static wls_term *is_less(wls_terms *t, wls_term *a, wls_term *b, bool is_signed)
{
    uint32_t least = is_signed ? WLS_SIGN_BIT : 0, greatest = least - 1;
    if (wls_is_constant_term(b))
        return b->form.low == least ? number(t, 0) : wls_within_term(t, a, least, b->form.low - 1);
    if (wls_is_constant_term(a))
        return a->form.low == greatest ? number(t, 0)
                                       : wls_within_term(t, b, a->form.low + 1, greatest);
    wls_term *order = wls_binary_term(t, is_signed ? WLS_TERM_SIGNED_ORDER : WLS_TERM_ORDER, a, b);
    return wls_within_term(t, order, WLS_BELOW, WLS_BELOW);
}

/* Wide values too. */
static wls_term *is_equal(wls_terms *t, wls_term *a, wls_term *b)
{
    if (wls_is_constant_term(b))
        return wls_within_term(t, a, b->form.low, b->form.low);
    if (wls_is_constant_term(a))
        return wls_within_term(t, b, a->form.low, a->form.low);
    if (a->form.is_wide)
        return wls_is_zero_term(t, differing(t, a, b));
    return wls_within_term(t, wls_binary_term(t, WLS_TERM_ORDER, a, b), WLS_SAME, WLS_SAME);
}

static wls_term *carry_of(wls_terms *t, wls_term *a, wls_term *b)
{
    bool inverts_a = wls_is_constant_term(a) || (!wls_is_constant_term(b) && a->id < b->id);
    return inverts_a ? is_less(t, wls_inverted_term(t, a), b, false)
                     : is_less(t, wls_inverted_term(t, b), a, false);
}

static wls_term *high_product(wls_terms *t, wls_term *a, wls_term *b, bool is_signed)
{
    wls_term *high = wls_binary_term(t, WLS_TERM_MULTIPLY_HIGH, a, b);
    if (!is_signed)
        return high;
    return difference(t, high, sum(t, both(t, sign_of(t, a), b), both(t, sign_of(t, b), a)));
}

/* Each is the unsigned minimum, once the values are put in the right order. */
static wls_term *extreme(wls_terms *t, wls_term *a, wls_term *b, bool is_signed, bool is_maximum)
{
    uint32_t bias = is_signed ? WLS_SIGN_BIT : 0, flip = is_maximum ? UINT32_MAX : 0;
    a = with(t, WLS_TERM_XOR, with(t, WLS_TERM_ADD, a, bias), flip);
    b = with(t, WLS_TERM_XOR, with(t, WLS_TERM_ADD, b, bias), flip);
    wls_term *least = wls_binary_term(t, WLS_TERM_MINIMUM, a, b);
    return with(t, WLS_TERM_ADD, with(t, WLS_TERM_XOR, least, flip), bias);
}

/* As the exclusive or of products (the algebraic normal form), which is short for the usual uses:
 * a swizzle's `a ^ (b & c)` comes out as just that. */
static wls_term *apply_truth_table(const wls_computation *work)
{
    wls_terms *t = work->terms;
    wls_term *const sources[] = {work->c, work->b, work->a}, *result = number(t, 0);
    unsigned table = work->amount;
    table ^= (table & 0x55) << 1;
    table ^= (table & 0x33) << 2;
    table ^= (table & 0x0f) << 4;
    for (unsigned row = 0; row < 8; row++) {
        if (!(table >> row & 1))
            continue;
        wls_term *all = number(t, UINT32_MAX);
        for (unsigned i = 0; i < WLS_COUNT_OF(sources); i++)
            all = row >> i & 1 ? both(t, all, sources[i]) : all;
        result = differing(t, result, all);
    }
    return result;
}

/* Selectors 0 to 7 are the bytes of A:B, 8 to 11 the signs of its four 16-bit parts, 12 is 0, and
 * the rest are all ones. */
static wls_term *permute(const wls_computation *work)
{
    wls_terms *t = work->terms;
    if (!wls_is_constant_term(work->c))
        return wls_make_term(t, (wls_term_form){{work->a, work->b, work->c},
                                                WLS_DO_PERMUTE,
                                                .kind = WLS_TERM_FUNCTION});
    wls_term *result = number(t, 0);
    for (unsigned shift = 0; shift < 32; shift += 8) {
        unsigned selector = work->c->form.low >> shift & 0xff;
        wls_term *byte = number(t, selector == 12 ? 0 : 0xff);
        if (selector < 8)
            byte = wls_field_term(t, selector < 4 ? work->b : work->a, selector % 4 * 8, 8, false);
        else if (selector < 12)
            byte = with(t, WLS_TERM_MULTIPLY,
                        wls_field_term(t, selector < 10 ? work->b : work->a, selector % 2 * 16 + 15,
                                       1, false),
                        0xff);
        result = either(t, result, with(t, WLS_TERM_MULTIPLY, byte, UINT32_C(1) << shift));
    }
    return result;
}

/* The low word of high:low, shifted right by less than 32. */
static wls_term *align(wls_terms *t, wls_term *high, wls_term *low, wls_term *count)
{
    wls_term *doubled = with(t, WLS_TERM_MULTIPLY, high, 2);
    return either(t, shift_right(t, low, count, false),
                  product(t, doubled, power_of_two(t, wls_inverted_term(t, count))));
}

static wls_term *extract(const wls_computation *work)
{
    wls_terms *t = work->terms;
    wls_term *width = wls_field_term(t, work->b, 16, 7, false);
    wls_term *mask = wls_select_term(t, wls_within_term(t, width, 0, 31), ones_below(t, width),
                                     number(t, UINT32_MAX));
    return extend(t, shift_right(t, work->a, work->b, work->is_signed), mask, work->is_signed);
}

static wls_term *count_below(const wls_computation *work)
{
    wls_terms *t = work->terms;
    wls_term *lane = wls_make_term(t, (wls_term_form){.kind = WLS_TERM_LANE});
    wls_term *is_low = wls_within_term(t, lane, 0, 31), *below = ones_below(t, lane);
    below = work->amount ? wls_select_term(t, is_low, number(t, 0), below)
                         : wls_select_term(t, is_low, below, number(t, UINT32_MAX));
    return sum(t, count_ones(t, both(t, work->a, below)), work->b);
}

/* Swaps the halves, then the halves of each of those, and so on. */
static wls_term *reverse(wls_terms *t, wls_term *a)
{
    for (uint32_t size = 16, low = 0xffff; size; size /= 2, low ^= low << size) {
        wls_term *down = with(t, WLS_TERM_AND, with(t, WLS_TERM_SHIFT_RIGHT_BY, a, size), low);
        a = either(t, down, with(t, WLS_TERM_MULTIPLY, with(t, WLS_TERM_AND, a, low), 1u << size));
    }
    return a;
}

static wls_term *compute_word(const wls_computation *work)
{
    wls_terms *t = work->terms;
    wls_term *a = work->a, *b = work->b, *c = work->c;
    bool is_signed = work->is_signed;
    switch (work->how) {
    case WLS_DO_ADD:
        return sum(t, a, b);
    case WLS_DO_SUBTRACT:
        return difference(t, a, b);
    case WLS_DO_ADD_CARRY:
        return sum(t, sum(t, a, b), work->carry);
    case WLS_DO_SUBTRACT_BORROW:
        return difference(t, difference(t, a, work->carry), b);
    case WLS_DO_SHIFT_ADD:
        return sum(t, with(t, WLS_TERM_MULTIPLY, a, UINT32_C(1) << work->amount), b);
    case WLS_DO_MULTIPLY:
    case WLS_DO_MULTIPLY_HIGH:
        a = wls_field_term(t, a, 0, work->amount, is_signed);
        b = wls_field_term(t, b, 0, work->amount, is_signed);
        return work->how == WLS_DO_MULTIPLY ? product(t, a, b) : high_product(t, a, b, is_signed);
    case WLS_DO_MINIMUM:
    case WLS_DO_MAXIMUM:
        return extreme(t, a, b, is_signed, work->how == WLS_DO_MAXIMUM);
    case WLS_DO_MEDIAN:
        c = extreme(t, extreme(t, a, b, is_signed, true), c, is_signed, false);
        return extreme(t, extreme(t, a, b, is_signed, false), c, is_signed, true);
    case WLS_DO_ABSOLUTE:
        return wls_binary_term(t, WLS_TERM_MINIMUM, a, difference(t, number(t, 0), a));
    case WLS_DO_TRUTH_TABLE:
        return apply_truth_table(work);
    case WLS_DO_SHIFT_LEFT:
    case WLS_DO_SHIFT_RIGHT:
        b = work->bits == 16 ? with(t, WLS_TERM_AND, b, 15) : b;
        return work->how == WLS_DO_SHIFT_LEFT ? product(t, a, power_of_two(t, b))
                                              : shift_right(t, a, b, is_signed);
    case WLS_DO_ALIGN:
        return align(t, a, b, c);
    case WLS_DO_PERMUTE:
        return permute(work);
    case WLS_DO_EXTRACT:
        return extract(work);
    case WLS_DO_FIELD:
        return extend(t, shift_right(t, a, b, is_signed), ones_below(t, c), is_signed);
    case WLS_DO_MAKE_MASK:
        return product(t, ones_below(t, a), power_of_two(t, b));
    case WLS_DO_SIGN_EXTEND:
        return wls_field_term(t, a, 0, work->amount, true);
    case WLS_DO_PACK:
        b = wls_field_term(t, b, work->amount & 2 ? 16 : 0, 16, false);
        return either(t, wls_field_term(t, a, work->amount & 1 ? 16 : 0, 16, false),
                      with(t, WLS_TERM_MULTIPLY, b, 1 << 16));
    case WLS_DO_COUNT_ONES:
        return sum(t, count_ones(t, a), b);
    case WLS_DO_REVERSE:
        return reverse(t, a);
    case WLS_DO_COUNT_BELOW:
        return count_below(work);
    default: /* WLS_DO_FIND_ONE */
        c = both(t, wls_inverted_term(t, a), with(t, WLS_TERM_ADD, a, UINT32_MAX));
        return wls_select_term(t, wls_is_zero_term(t, a), number(t, UINT32_MAX), count_ones(t, c));
    }
}

/* 64 bits, in halves */

typedef struct halves {
    wls_term *low, *high;
} halves;

static halves halves_of(wls_terms *t, wls_term *wide)
{
    return (halves){wls_half_term(t, wide, 0), wls_half_term(t, wide, 1)};
}

static wls_term *pair(wls_terms *t, wls_term *low, wls_term *high)
{
    return wls_binary_term(t, WLS_TERM_PAIR, low, high);
}

static wls_term *shift_pair(wls_terms *t, halves a, wls_term *count, bool is_left, bool is_signed)
{
    wls_term *is_long = wls_is_not_zero_term(t, with(t, WLS_TERM_AND, count, 32));
    if (is_left) {
        wls_term *low = product(t, a.low, power_of_two(t, count));
        wls_term *spill = shift_right(t, with(t, WLS_TERM_SHIFT_RIGHT_BY, a.low, 1),
                                      wls_inverted_term(t, count), false);
        wls_term *high = either(t, product(t, a.high, power_of_two(t, count)), spill);
        return pair(t, wls_select_term(t, is_long, number(t, 0), low),
                    wls_select_term(t, is_long, low, high));
    }
    wls_term *high = shift_right(t, a.high, count, is_signed);
    wls_term *fill = is_signed ? sign_of(t, a.high) : number(t, 0);
    return pair(t, wls_select_term(t, is_long, high, align(t, a.high, a.low, count)),
                wls_select_term(t, is_long, fill, high));
}

static wls_term *compute_pair(const wls_computation *work)
{
    wls_terms *t = work->terms;
    halves a = halves_of(t, work->a), b = halves_of(t, work->b);
    switch (work->how) {
    case WLS_DO_ADD:
        return pair(t, sum(t, a.low, b.low),
                    sum(t, sum(t, a.high, b.high), carry_of(t, a.low, b.low)));
    case WLS_DO_SUBTRACT:
        return pair(t, difference(t, a.low, b.low),
                    difference(t, difference(t, a.high, is_less(t, a.low, b.low, false)), b.high));
    case WLS_DO_MULTIPLY: {
        wls_term *high = high_product(t, a.low, b.low, work->is_signed);
        if (work->amount == 0)
            high = sum(t, high, sum(t, product(t, a.low, b.high), product(t, a.high, b.low)));
        return pair(t, product(t, a.low, b.low), high);
    }
    case WLS_DO_MAKE_MASK: {
        halves ones = {number(t, UINT32_MAX), number(t, UINT32_MAX)};
        wls_term *mask = wls_inverted_term(t, shift_pair(t, ones, a.low, true, false));
        return shift_pair(t, halves_of(t, mask), b.low, true, false);
    }
    case WLS_DO_COUNT_ONES:
        return pair(t, sum(t, count_ones(t, a.low), count_ones(t, a.high)), number(t, 0));
    default:
        return shift_pair(t, a, b.low, work->how == WLS_DO_SHIFT_LEFT, work->is_signed);
    }
}

/* Either width */

static wls_term *is_less_at_any_width(wls_terms *t, wls_term *a, wls_term *b, bool is_signed)
{
    if (!a->form.is_wide)
        return is_less(t, a, b, is_signed);
    halves x = halves_of(t, a), y = halves_of(t, b);
    return wls_select_term(t, is_equal(t, x.high, y.high), is_less(t, x.low, y.low, false),
                           is_less(t, x.high, y.high, is_signed));
}

static wls_term *combine_bits(const wls_computation *work, wls_term_kind kind)
{
    wls_terms *t = work->terms;
    wls_term *a = work->inverts & WLS_INVERTS_A ? wls_inverted_term(t, work->a) : work->a;
    wls_term *b = work->inverts & WLS_INVERTS_B ? wls_inverted_term(t, work->b) : work->b;
    wls_term *result = wls_binary_term(t, kind, a, b);
    result = work->inverts & WLS_INVERTS_RESULT ? wls_inverted_term(t, result) : result;
    return result->varies ? result : wls_simplify_mask(t, result);
}

/* The bit of A that B names, in place. */
static wls_term *named_bit(const wls_computation *work)
{
    wls_terms *t = work->terms;
    if (work->bits < 64)
        return power_of_two(t, work->b);
    return shift_pair(t, (halves){number(t, 1), number(t, 0)}, wls_half_term(t, work->b, 0), true,
                      false);
}

wls_term *wls_compute(const wls_computation *work)
{
    wls_terms *t = work->terms;
    wls_term *a = work->a, *b = work->b;
    switch (work->how) {
    case WLS_DO_MOVE:
        return a;
    case WLS_DO_SELECT:
        return wls_select_term(t, work->carry, a, b);
    case WLS_DO_AND:
        return combine_bits(work, WLS_TERM_AND);
    case WLS_DO_OR:
        return combine_bits(work, WLS_TERM_OR);
    case WLS_DO_XOR:
        return combine_bits(work, WLS_TERM_XOR);
    case WLS_DO_SET_BIT:
        return work->amount ? either(t, a, named_bit(work))
                            : both(t, a, wls_inverted_term(t, named_bit(work)));
    case WLS_DO_TEST_BIT:
        a = both(t, a, named_bit(work));
        return work->amount ? wls_is_not_zero_term(t, a) : wls_is_zero_term(t, a);
    case WLS_DO_EQUAL:
        return is_equal(t, a, b);
    case WLS_DO_UNEQUAL:
        return wls_is_zero_term(t, is_equal(t, a, b));
    case WLS_DO_LESS:
        return is_less_at_any_width(t, a, b, work->is_signed);
    case WLS_DO_GREATER:
        return is_less_at_any_width(t, b, a, work->is_signed);
    case WLS_DO_LESS_EQUAL:
        return wls_is_zero_term(t, is_less_at_any_width(t, b, a, work->is_signed));
    case WLS_DO_GREATER_EQUAL:
        return wls_is_zero_term(t, is_less_at_any_width(t, a, b, work->is_signed));
    default:
        return work->bits == 64 ? compute_pair(work) : compute_word(work);
    }
}

wls_term *wls_compute_flag(const wls_computation *work, wls_flag_effect effect, wls_term *result)
{
    wls_terms *t = work->terms;
    wls_term *a = work->a, *b = work->b, *carry = work->carry;
    if (effect == WLS_FLAG_OVERFLOW) {
        b = work->how == WLS_DO_SUBTRACT ? wls_inverted_term(t, b) : b;
        return with(t, WLS_TERM_SHIFT_RIGHT_BY,
                    both(t, differing(t, a, result), differing(t, b, result)), 31);
    }
    switch (work->how) {
    case WLS_DO_ADD:
        return carry_of(t, a, b);
    case WLS_DO_SUBTRACT:
        return is_less(t, a, b, false);
    case WLS_DO_ADD_CARRY:
        return either(t, carry_of(t, a, b), carry_of(t, sum(t, a, b), carry));
    case WLS_DO_SUBTRACT_BORROW:
        return either(t, is_less(t, a, carry, false),
                      is_less(t, difference(t, a, carry), b, false));
    default: /* WLS_DO_SHIFT_ADD */
        return either(t, wls_within_term(t, a, UINT32_C(1) << (32 - work->amount), UINT32_MAX),
                      carry_of(t, with(t, WLS_TERM_MULTIPLY, a, UINT32_C(1) << work->amount), b));
    }
}
