/* Values flow up a term, and assumptions flow down it. Both stop at WLS_TERM_DEPTH, and what is
 * left unconcluded only leaves more paths possible. */
#include "analysis/facts.h"

#include "analysis/primitives.h"

typedef struct wls_term_facts {
    wls_range fact;
    const wls_range *value;
    uint32_t path, revision; /* for which the two hold */
    bool has_computed;
    wls_range operands[WLS_TERM_OPERANDS], computed; /* the last ones seen, and what they gave */
    wls_range both;                                  /* `computed`, within `fact` */
} term_facts;

static term_facts *facts_of(wls_facts *facts, wls_term *term)
{
    if (!term->facts)
        term->facts = WLS_NEW(facts->arena, term_facts);
    return term->facts;
}

void wls_start_facts(wls_facts *facts, wls_terms *terms, wls_arena *arena)
{
    for (uint32_t id = 0; id < terms->all.count; id++)
        terms->all.items[id]->facts = NULL;
    *facts = (wls_facts){.arena = arena};
    wls_clear_facts(facts);
}

void wls_clear_facts(wls_facts *facts)
{
    facts->subjects.count = 0;
    facts->path++;
    facts->revision++;
}

void wls_set_fact(wls_facts *facts, wls_term *term, const wls_range *range)
{
    term_facts *known = facts_of(facts, term);
    if (known->path != facts->path)
        WLS_PUSH(facts->arena, &facts->subjects, term);
    known->path = facts->path;
    known->fact = *range;
    facts->revision++;
}

const wls_range *wls_fact_of(const wls_term *term)
{
    return &term->facts->fact;
}

/* Most paths agree on most terms, so the operands are usually what they were the last time. */
static const wls_range *compute(const wls_term *term, const wls_range *const *operands)
{
    term_facts *known = term->facts;
    bool is_same = known->has_computed;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && operands[i]; i++) {
        is_same = is_same && wls_ranges_equal(operands[i], &known->operands[i]);
        if (!is_same)
            known->operands[i] = *operands[i];
    }
    if (!is_same)
        known->computed =
            wls_range_meet(*term->range, wls_compute_range(&term->form, known->operands));
    known->has_computed = true;
    return &known->computed;
}

/* The result lasts until a fact changes. */
static const wls_range *evaluate(wls_facts *facts, wls_term *term, unsigned depth)
{
    bool has_fact = term->facts && term->facts->path == facts->path;
    const wls_range *stated = has_fact ? &term->facts->fact : term->range;
    if (depth == 0 || !term->form.operands[0] || term->form.kind >= WLS_TERM_BALLOT)
        return stated;
    term_facts *known = facts_of(facts, term);
    if (known->revision == facts->revision)
        return known->value;
    facts->work++;
    const wls_range *operands[WLS_TERM_OPERANDS] = {0};
    bool is_narrower = false;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && term->form.operands[i]; i++) {
        const wls_range *usual = term->form.operands[i]->range;
        operands[i] = evaluate(facts, term->form.operands[i], depth - 1);
        is_narrower |= operands[i] != usual && !wls_ranges_equal(operands[i], usual);
    }
    known->value = is_narrower ? compute(term, operands) : stated;
    if (is_narrower && has_fact) {
        known->both = wls_range_meet(*stated, *known->value);
        known->value = &known->both;
    }
    known->revision = facts->revision;
    return known->value;
}

wls_range wls_evaluate_term(wls_facts *facts, wls_term *term)
{
    return *evaluate(facts, term, WLS_TERM_DEPTH);
}

/* What A must be for its order to B to be in `order`. */
static wls_range ordered_against(const wls_range *order, wls_range b)
{
    wls_range a = wls_range_holds(order, WLS_SAME) ? b : (wls_range){0};
    if (wls_range_holds(order, WLS_BELOW) && wls_range_greatest(&b) > 0)
        a = wls_range_join(a, wls_range_between(0, wls_range_greatest(&b) - 1));
    if (wls_range_holds(order, WLS_ABOVE) && wls_range_least(&b) < UINT32_MAX)
        a = wls_range_join(a, wls_range_between(wls_range_least(&b) + 1, UINT32_MAX));
    return a;
}

static wls_range needed_for_order(const wls_term_form *form, unsigned which, wls_range order,
                                  const wls_range *operands)
{
    if (which == 2) {
        if (wls_range_is(&order, WLS_SAME))
            return order;
        return wls_range_holds(&order, WLS_SAME) ? wls_any_value : wls_range_without(WLS_SAME);
    }
    if (which == 1)
        order = wls_range_add(wls_range_not(order), wls_range_of(WLS_ABOVE + 1));
    if (form->kind == WLS_TERM_ORDER)
        return ordered_against(&order, operands[!which]);
    return wls_flip_sign(ordered_against(&order, wls_flip_sign(operands[!which])));
}

static wls_range needed_for_and(wls_range result, wls_range other)
{
    if (wls_range_is(&other, UINT32_MAX))
        return result;
    return wls_range_meet(wls_range_between(wls_range_least(&result), UINT32_MAX),
                          wls_range_with_bits(result.zeros & other.ones, result.ones));
}

static wls_range needed_for_select(unsigned which, wls_range result, const wls_range *operands)
{
    bool may_be_a = !wls_range_is(&operands[2], 0) && wls_range_meet(operands[0], result).count;
    bool may_be_b = wls_range_holds(&operands[2], 0) && wls_range_meet(operands[1], result).count;
    if (may_be_a && may_be_b)
        return wls_any_value;
    if (which == 2)
        return may_be_a ? wls_range_without(0) : wls_range_of(0);
    return may_be_a == (which == 0) ? result : wls_any_value;
}

static wls_range needed_for_pair(wls_range result, const wls_range *other)
{
    if (wls_range_is_constant(&result))
        return result;
    return wls_range_is(other, 0) && !wls_range_holds(&result, 0) ? wls_range_without(0)
                                                                  : wls_any_value;
}

/* What one operand must be, by the inverse of the operation, for the result to be in `result`. */
static wls_range needed_of(const wls_term_form *form, unsigned which, wls_range result,
                           const wls_range *operands)
{
    wls_range other = operands[!which];
    switch (form->kind) {
    case WLS_TERM_ADD:
        return wls_range_add(result, wls_range_add(wls_range_not(other), wls_range_of(1)));
    case WLS_TERM_AND:
        return needed_for_and(result, other);
    case WLS_TERM_OR:
        return wls_range_not(needed_for_and(wls_range_not(result), wls_range_not(other)));
    case WLS_TERM_XOR:
        return wls_range_xor(result, other);
    case WLS_TERM_MINIMUM:
        return wls_range_least(&other) > wls_range_greatest(&result)
                   ? result
                   : wls_range_between(wls_range_least(&result), UINT32_MAX);
    case WLS_TERM_SHIFT_RIGHT:
        return wls_range_before_shift_right(result, form->low);
    case WLS_TERM_SELECT:
        return needed_for_select(which, result, operands);
    case WLS_TERM_WITHIN:
        return wls_range_holds(&result, 1) ? wls_range_between(form->low, form->high)
                                           : wls_range_between(form->high + 1, form->low - 1);
    case WLS_TERM_ORDER:
    case WLS_TERM_SIGNED_ORDER:
        return needed_for_order(form, which, result, operands);
    case WLS_TERM_PAIR:
        return needed_for_pair(result, &other);
    case WLS_TERM_HALF:
        return wls_range_join(result, wls_range_between(1, UINT32_MAX - 1));
    default:
        return wls_any_value;
    }
}

/* An operand with few values, such as a flag, keeps those that can give the result. */
static wls_range try_each(const wls_term_form *form, unsigned which, wls_range result,
                          const wls_range *operands)
{
    uint32_t members[WLS_RANGE_PARTS];
    unsigned count = wls_range_members(&operands[which], members, WLS_RANGE_PARTS);
    if (count < 2)
        return wls_any_value;
    wls_range trial[WLS_TERM_OPERANDS] = {operands[0], operands[1], operands[2]}, kept = {0};
    for (unsigned i = 0; i < count; i++) {
        trial[which] = wls_range_of(members[i]);
        if (wls_range_meet(wls_compute_range(form, trial), result).count)
            kept = wls_range_join(kept, trial[which]);
    }
    return kept;
}

static bool assume(wls_facts *facts, wls_term *term, wls_range range, unsigned depth)
{
    const wls_term_form *form = &term->form;
    if (form->kind == WLS_TERM_ANYTHING || wls_ranges_equal(&range, &wls_any_value))
        return true;
    facts->work++;
    wls_range before = wls_evaluate_term(facts, term);
    wls_range after = wls_range_meet(before, form->is_wide ? wls_wide_range(range) : range);
    if (after.count == 0 || wls_ranges_equal(&after, &before))
        return after.count != 0;
    wls_set_fact(facts, term, &after);
    /* What holds of one lane, or of a mask, is not known to hold of every lane. */
    if (depth == 0 || form->kind >= WLS_TERM_BALLOT)
        return true;
    wls_range operands[WLS_TERM_OPERANDS] = {0};
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form->operands[i]; i++) {
        operands[i] = wls_evaluate_term(facts, form->operands[i]);
        if (operands[i].count == 0)
            return false;
    }
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form->operands[i]; i++) {
        if (wls_range_is_constant(&operands[i]))
            continue;
        wls_range needed =
            wls_range_meet(needed_of(form, i, after, operands), try_each(form, i, after, operands));
        if (!assume(facts, form->operands[i], needed, depth - 1))
            return false;
    }
    return true;
}

bool wls_assume(wls_facts *facts, wls_term *term, wls_range range)
{
    return assume(facts, term, range, WLS_TERM_DEPTH);
}
