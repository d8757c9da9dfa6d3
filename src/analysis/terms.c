/* Each rule here makes a term simpler or puts it in a canonical order, and recurses only on smaller
 * terms, so making one ends. */
#include "analysis/terms.h"

#include "analysis/primitives.h"
#include "isa/register.h"

#include <assert.h>

/* Interning */

static wls_text key_of(const wls_term_form *form)
{
    return (wls_text){(const char *)form, sizeof *form};
}

static wls_term *find(const wls_terms *terms, const wls_term_form *form)
{
    uint32_t id = wls_map_get(&terms->by_form, key_of(form));
    return id == WLS_NONE ? NULL : terms->all.items[id];
}

static wls_term *add(wls_terms *terms, const wls_term_form *form, const wls_range *range)
{
    wls_term *term = WLS_NEW(terms->arena, wls_term);
    *term = (wls_term){.form = *form, .range = range, .id = terms->all.count};
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form->operands[i]; i++) {
        term->birth = WLS_MAX(term->birth, form->operands[i]->birth);
        term->varies |= form->operands[i]->varies;
        term->has_merge |= form->operands[i]->has_merge;
    }
    if (form->kind == WLS_TERM_LANE || form->kind >= WLS_TERM_BALLOT)
        term->varies = form->kind != WLS_TERM_BALLOT && form->kind != WLS_TERM_READ_LANE &&
                       form->kind != WLS_TERM_READ_FIRST;
    WLS_PUSH(terms->arena, &terms->all, term);
    *wls_map_at(terms->arena, &terms->by_form, key_of(&term->form)) = term->id;
    return term;
}

void wls_start_terms(wls_terms *terms, wls_arena *arena)
{
    *terms = (wls_terms){.arena = arena};
    terms->anything = add(terms, &(wls_term_form){.kind = WLS_TERM_ANYTHING}, &wls_any_value);
    terms->anything->varies = true;
}

wls_term *wls_register_term(wls_terms *terms, wls_term_form form, uint32_t birth,
                            const wls_range *range)
{
    wls_term *term = find(terms, &form);
    if (term)
        return term;
    term = add(terms, &form, range ? range : &wls_any_value);
    term->birth = birth;
    term->varies =
        wls_is_vector(form.low) && form.low < WLS_REGISTER_COUNT && form.lanes < WLS_ONE_LANE;
    term->has_merge = form.kind == WLS_TERM_MERGE || form.kind == WLS_TERM_MASKED;
    return term;
}

static wls_term *constant_like(wls_terms *terms, uint32_t value, bool is_wide)
{
    wls_term_form form = {.kind = WLS_TERM_CONSTANT, .low = value, .is_wide = is_wide};
    wls_term *term = find(terms, &form);
    if (term)
        return term;
    wls_range range = wls_range_of(value);
    return add(terms, &form, WLS_COPY(terms->arena, wls_range, &range, 1));
}

/* Finds or adds the term as it stands, unless it can have only one value. */
static wls_term *intern(wls_terms *terms, wls_term_form form)
{
    wls_term *term = find(terms, &form);
    if (term)
        return term;
    wls_range operands[WLS_TERM_OPERANDS] = {0};
    bool is_known = wls_can_fold(form.kind);
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form.operands[i]; i++) {
        operands[i] = *form.operands[i]->range;
        is_known &= wls_is_constant_term(form.operands[i]);
    }
    wls_range range =
        is_known
            ? wls_range_of(wls_fold(&form, operands[0].ones, operands[1].ones, operands[2].ones))
            : wls_compute_range(&form, operands);
    if (wls_range_is_constant(&range))
        return constant_like(terms, range.ones, form.is_wide);
    return add(terms, &form,
               wls_ranges_equal(&range, &wls_any_value)
                   ? &wls_any_value
                   : WLS_COPY(terms->arena, wls_range, &range, 1));
}

wls_term *wls_constant_term(wls_terms *terms, uint32_t value)
{
    return constant_like(terms, value, false);
}

wls_term *wls_binary_term(wls_terms *terms, wls_term_kind kind, wls_term *a, wls_term *b)
{
    return wls_make_term(terms, (wls_term_form){.operands = {a, b}, .kind = (uint16_t)kind});
}

wls_term *wls_select_term(wls_terms *terms, wls_term *condition, wls_term *a, wls_term *b)
{
    return wls_make_term(terms, (wls_term_form){{a, b, condition}, .kind = WLS_TERM_SELECT});
}

wls_term *wls_within_term(wls_terms *terms, wls_term *a, uint32_t low, uint32_t high)
{
    return wls_make_term(terms, (wls_term_form){{a}, low, high, .kind = WLS_TERM_WITHIN});
}

wls_term *wls_inverted_term(wls_terms *terms, wls_term *a)
{
    return wls_binary_term(terms, WLS_TERM_XOR, a,
                           constant_like(terms, UINT32_MAX, a->form.is_wide));
}

wls_term *wls_half_term(wls_terms *terms, wls_term *wide, unsigned half)
{
    return wls_make_term(terms, (wls_term_form){{wide}, half, .kind = WLS_TERM_HALF});
}

/* Simplifying */

/* Looks through steps that change none of the bits in `mask`. */
static wls_term *source_of_bits(wls_term *term, uint32_t mask)
{
    for (unsigned depth = 0; depth < WLS_TERM_DEPTH && wls_is_bitwise(term->form.kind); depth++) {
        wls_term *const *operands = term->form.operands;
        bool is_and = term->form.kind == WLS_TERM_AND;
        if (!(mask & ~(is_and ? operands[1]->range->ones : operands[1]->range->zeros)))
            term = operands[0];
        else if (!(mask & ~(is_and ? operands[0]->range->ones : operands[0]->range->zeros)))
            term = operands[1];
        else
            break;
    }
    return term;
}

static bool is_known_pair(const wls_term *term)
{
    const wls_term_form *form = &term->form;
    return form->is_wide &&
           (form->kind == WLS_TERM_CONSTANT ||
            (wls_has_constant(term, WLS_TERM_PAIR) && wls_is_constant_term(form->operands[0])));
}

static wls_term *fold_pair(wls_terms *terms, wls_term_kind kind, wls_term *a, wls_term *b)
{
    wls_term *halves[2];
    for (unsigned half = 0; half < 2; half++)
        halves[half] = wls_binary_term(terms, kind, wls_half_term(terms, a, half),
                                       wls_half_term(terms, b, half));
    return wls_binary_term(terms, WLS_TERM_PAIR, halves[0], halves[1]);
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
    if (a == b && wls_is_bitwise(form.kind))
        return form.kind == WLS_TERM_XOR ? constant_like(terms, 0, form.is_wide) : a;
    if (is_known_pair(a) && is_known_pair(b))
        return fold_pair(terms, form.kind, a, b);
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
        if (form.kind == WLS_TERM_AND && !form.is_wide)
            a = source_of_bits(a, b->form.low);
        if (is_identity(form.kind, a, b->form.low))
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
    if (a->form.kind != WLS_TERM_WITHIN && a->form.kind != WLS_TERM_LANE_BIT)
        return intern(terms, form);
    if (if_true == if_false)
        return wls_constant_term(terms, if_true);
    if (if_true)
        return a;
    if (a->form.kind == WLS_TERM_LANE_BIT)
        return intern(terms, (wls_term_form){{a}, .kind = WLS_TERM_WITHIN});
    return wls_within_term(terms, a->form.operands[0], a->form.high + 1, a->form.low - 1);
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

static wls_term *make_select(wls_terms *terms, wls_term_form form)
{
    wls_term *a = form.operands[0], *b = form.operands[1], *c = form.operands[2];
    assert(a && b && c);
    if (a == b || wls_is_constant_term(c))
        return c->form.low ? a : b;
    form.is_wide = a->form.is_wide;
    return intern(terms, form);
}

static wls_term *make_ballot(wls_terms *terms, wls_term_form form)
{
    wls_term *flag = form.operands[0], *inner = flag->form.operands[0];
    if (!flag->varies)
        return wls_select_term(terms, flag, constant_like(terms, UINT32_MAX, form.is_wide),
                               constant_like(terms, 0, form.is_wide));
    /* LLVM inverts a mask by turning it into flags with v_cndmask, and comparing those. */
    if (flag->form.kind == WLS_TERM_LANE_BIT)
        return inner;
    if (flag->form.kind == WLS_TERM_WITHIN && inner->form.kind == WLS_TERM_LANE_BIT)
        return wls_inverted_term(terms, inner->form.operands[0]);
    return intern(terms, form);
}

static wls_term *make_lane_bit(wls_terms *terms, wls_term_form form)
{
    wls_term *mask = form.operands[0];
    wls_term *const *parts = mask->form.operands;
    if (wls_term_is(mask, 0) || wls_term_is(mask, UINT32_MAX))
        return wls_constant_term(terms, mask->form.low & 1);
    if (mask->form.kind == WLS_TERM_BALLOT)
        return parts[0];
    if (mask->form.kind == WLS_TERM_SELECT && wls_term_is(parts[0], UINT32_MAX) &&
        wls_term_is(parts[1], 0))
        return parts[2];
    return intern(terms, form);
}

/* Compilers spill SGPRs to the lanes of a VGPR, and this is where that folds away. */
static wls_term *make_read_lane(wls_terms *terms, wls_term_form form)
{
    wls_term *vector = form.operands[0], *lane = form.operands[1];
    while (vector->form.kind == WLS_TERM_WRITE_LANE) {
        const wls_term *written = vector->form.operands[2];
        if (written == lane)
            return vector->form.operands[1];
        if (!wls_is_constant_term(written) || !wls_is_constant_term(lane))
            break;
        vector = vector->form.operands[0];
    }
    if (!vector->varies)
        return vector;
    if (vector->form.kind == WLS_TERM_MERGE && wls_is_constant_term(lane)) {
        wls_term_form one_lane = vector->form;
        one_lane.lanes = (uint8_t)(WLS_ONE_LANE + lane->form.low);
        return wls_register_term(terms, one_lane, vector->birth, NULL);
    }
    form.operands[0] = vector;
    return intern(terms, form);
}

wls_term *wls_make_term(wls_terms *terms, wls_term_form form)
{
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++)
        if (form.operands[i] == terms->anything)
            return terms->anything;
    wls_term *a = form.operands[0], *b = form.operands[1];
    switch (form.kind) {
    case WLS_TERM_CONSTANT:
        return constant_like(terms, form.low, form.is_wide);
    case WLS_TERM_ADD:
    case WLS_TERM_MULTIPLY:
    case WLS_TERM_AND:
    case WLS_TERM_OR:
    case WLS_TERM_XOR:
    case WLS_TERM_MINIMUM:
        return make_commutative(terms, form);
    case WLS_TERM_MULTIPLY_HIGH:
        return intern(terms, a->id < b->id ? form : (wls_term_form){{b, a}, .kind = form.kind});
    case WLS_TERM_SHIFT_RIGHT_BY:
        if (!wls_is_constant_term(b))
            return intern(terms, form);
        return wls_make_term(terms,
                             (wls_term_form){{a}, b->form.low & 31, .kind = WLS_TERM_SHIFT_RIGHT});
    case WLS_TERM_SHIFT_RIGHT:
        return form.low ? intern(terms, form) : a;
    case WLS_TERM_SELECT:
        return make_select(terms, form);
    case WLS_TERM_WITHIN:
        return make_within(terms, form);
    case WLS_TERM_ORDER:
    case WLS_TERM_SIGNED_ORDER:
        return make_order(terms, form);
    case WLS_TERM_PAIR:
        return make_pair(terms, form);
    case WLS_TERM_HALF:
        return a->form.kind == WLS_TERM_PAIR ? a->form.operands[form.low] : intern(terms, form);
    case WLS_TERM_BALLOT:
        return make_ballot(terms, form);
    case WLS_TERM_LANE_BIT:
        return make_lane_bit(terms, form);
    case WLS_TERM_READ_LANE:
        return make_read_lane(terms, form);
    case WLS_TERM_READ_FIRST:
        return !a->varies && !wls_range_holds(b->range, 0) ? a : intern(terms, form);
    default:
        return intern(terms, form);
    }
}
