#include "compare/bit_forms.h"

enum {
    MOST_STEPS = 8,
    MOST_OPERANDS = 8, /* that are regrouped */
};

static bool is_power_of_two(uint32_t value)
{
    return value && !(value & (value - 1));
}

/* Of a logical shift right by a constant, which the top half of a product may be; else 0. */
static unsigned shift_of(const wls_term *term, wls_term **shifted)
{
    wls_term *const *operands = term->form.operands;
    *shifted = operands[0];
    if (term->form.kind == WLS_TERM_SHIFT_RIGHT)
        return term->form.low;
    for (unsigned i = 0; term->form.kind == WLS_TERM_MULTIPLY_HIGH && i < 2; i++) {
        if (wls_is_constant_term(operands[i]) && operands[i]->form.low > 1 &&
            is_power_of_two(operands[i]->form.low)) {
            *shifted = operands[1 - i];
            return 32 - (unsigned)__builtin_ctz(operands[i]->form.low);
        }
    }
    return 0;
}

bool wls_is_field(const wls_term *term)
{
    wls_term *shifted;
    return !term->form.is_wide &&
           (wls_has_constant(term, WLS_TERM_AND) || shift_of(term, &shifted));
}

/* To the right, or for a negative count to the left. */
static uint32_t shifted_by(uint32_t value, int count)
{
    return abs(count) >= 32 ? 0 : count < 0 ? value << -count : value >> count;
}

/* Divides a sum by the greatest power of two that divides all of it, and gives the exponent. */
static unsigned take_out_twos(wls_sums *sums, wls_term **term)
{
    if ((*term)->form.kind != WLS_TERM_MULTIPLY && (*term)->form.kind != WLS_TERM_ADD)
        return 0;
    wls_sum sum = wls_sum_of(sums, *term);
    uint64_t bits = sum.constant;
    for (unsigned i = 0; i < sum.count; i++)
        bits |= sum.addends[i].factor;
    unsigned twos = bits ? (unsigned)__builtin_ctzll(bits) : 0;
    if (twos == 0)
        return 0;
    sum.constant = (uint32_t)((int32_t)sum.constant >> twos);
    for (unsigned i = 0; i < sum.count; i++)
        sum.addends[i].factor = (uint32_t)((int32_t)sum.addends[i].factor >> twos);
    *term = wls_term_of_sum(sums, &sum);
    return twos;
}

/* At each step the value is shifted_by(source, shift) & mask. */
wls_addend wls_normal_field(wls_sums *sums, wls_term *term)
{
    wls_terms *terms = sums->table->terms;
    wls_term *source = term, *inner;
    uint32_t mask = UINT32_MAX;
    int shift = 0;
    for (unsigned step = 0; step < MOST_STEPS; step++) {
        unsigned count = shift_of(source, &inner);
        if (wls_has_constant(source, WLS_TERM_AND)) {
            mask &= shifted_by(wls_constant_in(source), shift);
            source = source->form.operands[0];
        } else if (count) {
            mask &= shifted_by(UINT32_MAX >> count, shift);
            shift += (int)count;
            source = inner;
        } else {
            count = take_out_twos(sums, &source);
            if (count == 0)
                break;
            mask &= shifted_by(UINT32_MAX << count, shift);
            shift -= (int)count;
        }
    }
    mask &= shifted_by(~source->range->zeros, shift);
    if (mask == 0)
        return (wls_addend){source, 0};
    int place = __builtin_ctz(mask);
    wls_term *field = wls_make_term(
        terms, (wls_term_form){{source}, (uint32_t)(shift + place), .kind = WLS_TERM_SHIFT_RIGHT});
    if ((mask >> place) != ~source->range->zeros >> (shift + place))
        field =
            wls_binary_term(terms, WLS_TERM_AND, field, wls_constant_term(terms, mask >> place));
    return (wls_addend){field, UINT64_C(1) << place};
}

wls_term *wls_regrouped(wls_terms *terms, wls_term *term)
{
    if (term->form.kind != WLS_TERM_MULTIPLY && !wls_is_bitwise(term->form.kind))
        return term;
    wls_term *operands[MOST_OPERANDS] = {term};
    unsigned count = 1;
    for (unsigned i = 0; i < count;) {
        if (operands[i]->form.kind != term->form.kind) {
            i++;
            continue;
        }
        if (count == MOST_OPERANDS)
            return term;
        operands[count++] = operands[i]->form.operands[1];
        operands[i] = operands[i]->form.operands[0];
    }
    if (count == 2)
        return term;
    /* Constants go last, where they fold. */
    wls_term *result = NULL;
    while (count) {
        unsigned first = 0;
        for (unsigned i = 1; i < count; i++) {
            int order =
                WLS_ORDER(wls_is_constant_term(operands[i]), wls_is_constant_term(operands[first]));
            first = order < 0 || (order == 0 && operands[i]->id < operands[first]->id) ? i : first;
        }
        result = result ? wls_binary_term(terms, term->form.kind, result, operands[first])
                        : operands[first];
        operands[first] = operands[--count];
    }
    return result;
}

wls_term *wls_normal_test(wls_terms *terms, wls_term *test, bool *is_opposite)
{
    *is_opposite = false;
    if (test->form.kind != WLS_TERM_WITHIN)
        return test;
    wls_term *tested = test->form.operands[0];
    wls_interval set = {test->form.low, test->form.high};
    if (wls_has_constant(tested, WLS_TERM_XOR) && wls_constant_in(tested) == UINT32_MAX &&
        !tested->form.is_wide) {
        tested = tested->form.operands[0];
        set = (wls_interval){~set.high, ~set.low};
    }
    if (tested->form.kind == WLS_TERM_ORDER || tested->form.kind == WLS_TERM_SIGNED_ORDER) {
        unsigned orders = 0;
        for (uint32_t order = WLS_BELOW; order <= WLS_ABOVE; order++)
            orders |= (unsigned)(order - set.low <= set.high - set.low) << order;
        if (orders == 0 || orders == 7)
            return wls_constant_term(terms, orders != 0);
        *is_opposite = !is_power_of_two(orders);
        uint32_t only = (uint32_t)__builtin_ctz(*is_opposite ? ~orders : orders);
        return wls_within_term(terms, tested, only, only);
    }
    *is_opposite = set.low != 0 && set.low <= set.high;
    return *is_opposite ? wls_within_term(terms, tested, set.high + 1, set.low - 1)
                        : wls_within_term(terms, tested, set.low, set.high);
}
