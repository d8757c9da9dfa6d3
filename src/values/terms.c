#include "values/terms.h"

#include <assert.h>

/* Ranges */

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
    switch ((wls_term_kind)form->kind) {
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
    case WLS_TERM_ANYTHING:
    case WLS_TERM_OPAQUE:
    case WLS_TERM_MERGE:
    case WLS_TERM_FUNCTION:
        break;
    }
    return wls_any_value;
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

/* Making terms */

wls_term *wls_new_leaf(wls_terms *terms, wls_term_form form, uint32_t birth, const wls_range *range)
{
    wls_term *term = WLS_NEW(terms->arena, wls_term);
    *term = (wls_term){.form = form, .range = range, .id = terms->all.count, .birth = birth};
    WLS_PUSH(terms->arena, &terms->all, term);
    return term;
}

void wls_start_terms(wls_terms *terms, wls_arena *arena)
{
    *terms = (wls_terms){.arena = arena};
    terms->anything =
        wls_new_leaf(terms, (wls_term_form){.kind = WLS_TERM_ANYTHING}, 0, &wls_any_value);
}

static wls_text key_of(const wls_term_form *form)
{
    return (wls_text){(const char *)form, sizeof *form};
}

/* Finds or adds the term as it stands, unless it can have only one value. */
static wls_term *intern(wls_terms *terms, wls_term_form form)
{
    uint32_t id = wls_map_get(&terms->by_form, key_of(&form));
    if (id != WLS_NONE)
        return terms->all.items[id];
    wls_range operands[WLS_TERM_OPERANDS] = {0};
    uint32_t birth = 0;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form.operands[i]; i++) {
        operands[i] = *form.operands[i]->range;
        birth = WLS_MAX(birth, form.operands[i]->birth);
    }
    wls_range range = wls_compute_range(&form, operands);
    if (form.kind != WLS_TERM_CONSTANT && wls_range_is_constant(&range))
        return intern(
            terms,
            (wls_term_form){.kind = WLS_TERM_CONSTANT, .low = range.ones, .is_wide = form.is_wide});
    wls_term *term = wls_new_leaf(terms, form, birth,
                                  wls_ranges_equal(&range, &wls_any_value)
                                      ? &wls_any_value
                                      : WLS_COPY(terms->arena, wls_range, &range, 1));
    *wls_map_at(terms->arena, &terms->by_form, key_of(&term->form)) = term->id;
    return term;
}

wls_term *wls_constant_term(wls_terms *terms, uint32_t value)
{
    return intern(terms, (wls_term_form){.kind = WLS_TERM_CONSTANT, .low = value});
}

wls_term *wls_binary_term(wls_terms *terms, wls_term_kind kind, wls_term *a, wls_term *b)
{
    return wls_make_term(terms, (wls_term_form){.operands = {a, b}, .kind = kind});
}

wls_term *wls_within_term(wls_terms *terms, wls_term *a, uint32_t low, uint32_t high)
{
    return wls_make_term(terms, (wls_term_form){{a}, WLS_TERM_WITHIN, low, high, false});
}

wls_term *wls_inverted_term(wls_terms *terms, wls_term *a)
{
    wls_term_form ones = {.kind = WLS_TERM_CONSTANT, .low = UINT32_MAX, .is_wide = a->form.is_wide};
    return wls_binary_term(terms, WLS_TERM_XOR, a, intern(terms, ones));
}

/* Looks through steps that change none of the bits in `mask`. */
static wls_term *source_of_bits(wls_term *term, uint32_t mask)
{
    for (unsigned depth = 0; depth < WLS_TERM_DEPTH; depth++) {
        bool sets_others =
            (wls_has_constant(term, WLS_TERM_OR) || wls_has_constant(term, WLS_TERM_XOR)) &&
            (wls_constant_in(term) & mask) == 0;
        if (!sets_others &&
            !(wls_has_constant(term, WLS_TERM_AND) && (~wls_constant_in(term) & mask) == 0))
            break;
        term = term->form.operands[0];
    }
    return term;
}

static bool is_identity(wls_term_kind kind, const wls_term *a, uint32_t constant)
{
    if (kind == WLS_TERM_AND)
        return (a->range->zeros | constant) == UINT32_MAX;
    if (kind == WLS_TERM_MINIMUM)
        return constant == UINT32_MAX;
    return constant == (kind == WLS_TERM_MULTIPLY);
}

/* For the operations whose operands can be swapped and regrouped. */
static wls_term *make_commutative(wls_terms *terms, wls_term_form form)
{
    wls_term *a = form.operands[0], *b = form.operands[1];
    if (wls_is_constant_term(a) || (!wls_is_constant_term(b) && a->id > b->id)) {
        a = form.operands[1];
        b = form.operands[0];
    }
    form.is_wide = a->form.is_wide;
    if (a == b && (form.kind == WLS_TERM_AND || form.kind == WLS_TERM_OR))
        return a;
    /* A mask is often cut down to EXEC twice, and EXEC is restored by adding what it was. */
    if (b->form.kind == WLS_TERM_AND && (b->form.operands[0] == a || b->form.operands[1] == a) &&
        (form.kind == WLS_TERM_AND || form.kind == WLS_TERM_OR))
        return form.kind == WLS_TERM_AND ? b : a;
    if (wls_is_constant_term(b)) {
        if (wls_has_constant(a, form.kind)) {
            form.operands[0] = a->form.operands[1];
            form.operands[1] = b;
            b = intern(terms, form);
            a = a->form.operands[0];
        }
        if (form.kind == WLS_TERM_AND && wls_is_constant_term(b))
            a = source_of_bits(a, b->form.low);
        if (wls_is_constant_term(b) && is_identity(form.kind, a, b->form.low))
            return a;
    }
    form.operands[0] = a;
    form.operands[1] = b;
    return intern(terms, form);
}

/* One order serves both `a < b` and `b > a`: the other is WLS_ABOVE minus it. */
static wls_term *make_order(wls_terms *terms, wls_term_form form)
{
    wls_term *a = form.operands[0], *b = form.operands[1];
    if (a == b)
        return wls_constant_term(terms, WLS_SAME);
    bool swapped = a->id > b->id;
    wls_term_form plain = {{swapped ? b : a, swapped ? a : b}, .kind = WLS_TERM_ORDER};
    wls_term *order = intern(terms, plain);
    if (form.kind == WLS_TERM_SIGNED_ORDER)
        order = intern(terms, (wls_term_form){{plain.operands[0], plain.operands[1], order},
                                              .kind = WLS_TERM_SIGNED_ORDER});
    if (!swapped)
        return order;
    return wls_binary_term(terms, WLS_TERM_ADD, wls_inverted_term(terms, order),
                           wls_constant_term(terms, WLS_ABOVE + 1));
}

/* A test of whether `a ^ b` or `a - b` is 0 compares the two. As `a - b` is `a + ~b + 1`, that is
 * whether `a + ~b` is all ones. Gives the order, or NULL for any other test. */
static wls_term *order_behind(wls_terms *terms, const wls_term *tested, uint32_t value)
{
    wls_term_form order = {{tested->form.operands[0], tested->form.operands[1]},
                           .kind = WLS_TERM_ORDER};
    bool is_sum = tested->form.kind == WLS_TERM_ADD && value == UINT32_MAX;
    if (tested->form.is_wide || !(is_sum || (tested->form.kind == WLS_TERM_XOR && value == 0)) ||
        wls_is_constant_term(order.operands[1]))
        return NULL;
    for (unsigned i = 0; is_sum && i < 2; i++) {
        if (wls_has_constant(order.operands[i], WLS_TERM_XOR) &&
            wls_constant_in(order.operands[i]) == UINT32_MAX) {
            order.operands[i] = order.operands[i]->form.operands[0];
            return make_order(terms, order);
        }
    }
    return is_sum ? NULL : make_order(terms, order);
}

/* Moves the test to the value that the operand was computed from, where that loses nothing. */
static wls_term *make_within(wls_terms *terms, wls_term_form form)
{
    if (form.high + 1 == form.low)
        return wls_constant_term(terms, 1);
    wls_term *a = form.operands[0];
    if (wls_has_constant(a, WLS_TERM_ADD)) {
        form.operands[0] = a->form.operands[0];
        form.low -= wls_constant_in(a);
        form.high -= wls_constant_in(a);
        a = form.operands[0];
    }
    bool is_one_value = form.low == form.high, is_all_but_one = form.low == form.high + 2;
    wls_term *order =
        is_one_value || is_all_but_one ? order_behind(terms, a, form.low - is_all_but_one) : NULL;
    if (order)
        return is_one_value ? wls_within_term(terms, order, WLS_SAME, WLS_SAME)
                            : wls_within_term(terms, order, WLS_SAME + 1, WLS_SAME - 1);
    wls_range set = wls_range_between(form.low, form.high);
    bool if_true = wls_range_holds(&set, 1), if_false = wls_range_holds(&set, 0);
    if (wls_has_constant(a, WLS_TERM_SELECT) && wls_is_constant_term(a->form.operands[0])) {
        if_true = wls_range_holds(&set, a->form.operands[0]->form.low);
        if_false = wls_range_holds(&set, wls_constant_in(a));
        a = a->form.operands[2];
    }
    if (a->form.kind != WLS_TERM_WITHIN)
        return intern(terms, form);
    if (if_true == if_false)
        return wls_constant_term(terms, if_true);
    if (if_true)
        return a;
    return intern(
        terms,
        (wls_term_form){
            {a->form.operands[0]}, WLS_TERM_WITHIN, a->form.high + 1, a->form.low - 1, false});
}

static wls_term *make_pair(wls_terms *terms, wls_term_form form)
{
    const wls_term_form *low = &form.operands[0]->form, *high = &form.operands[1]->form;
    if (low->kind == WLS_TERM_HALF && high->kind == WLS_TERM_HALF && low->low == 0 &&
        high->low == 1 && low->operands[0] == high->operands[0])
        return low->operands[0];
    form.is_wide = true;
    return intern(terms, form);
}

wls_term *wls_make_term(wls_terms *terms, wls_term_form form)
{
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++)
        if (form.operands[i] == terms->anything)
            return terms->anything;
    wls_term *a = form.operands[0], *b = form.operands[1], *c = form.operands[2];
    switch (form.kind) {
    case WLS_TERM_ADD:
    case WLS_TERM_MULTIPLY:
    case WLS_TERM_AND:
    case WLS_TERM_OR:
    case WLS_TERM_XOR:
    case WLS_TERM_MINIMUM:
        return make_commutative(terms, form);
    case WLS_TERM_SHIFT_RIGHT:
        return form.low ? intern(terms, form) : a;
    case WLS_TERM_SELECT:
        assert(a && b && c);
        if (a == b || wls_is_constant_term(c))
            return c->form.low ? a : b;
        form.is_wide = a->form.is_wide;
        return intern(terms, form);
    case WLS_TERM_WITHIN:
        return make_within(terms, form);
    case WLS_TERM_ORDER:
    case WLS_TERM_SIGNED_ORDER:
        return make_order(terms, form);
    case WLS_TERM_PAIR:
        return make_pair(terms, form);
    case WLS_TERM_HALF:
        return a->form.kind == WLS_TERM_PAIR ? a->form.operands[form.low] : intern(terms, form);
    default:
        return intern(terms, form);
    }
}
