#include "analysis/loop_exits.h"

#include "analysis/term_use.h"

#include <stdlib.h>

static void note_bit_subject(wls_arena *arena, wls_term *subject)
{
    wls_term_use *use = wls_use_of(arena, subject);
    uint32_t offset;
    wls_term_use *base = wls_use_of(arena, wls_without_offset(subject, &offset));
    if (!use->is_bit_subject)
        WLS_PUSH(arena, &base->bit_subjects, subject);
    use->is_bit_subject = true;
}

typedef struct candidate {
    wls_term *comparison;
    wls_loop_test test;
} candidate;

/* Whether the comparison is of a merged value with an older one whose bits are tested. */
static bool read_candidate(wls_term *comparison, candidate *found)
{
    wls_term **operands = comparison->form.operands;
    unsigned newer = operands[1]->birth > operands[0]->birth;
    wls_loop_test test = {.bound = operands[!newer]};
    test.counter = wls_without_offset(operands[newer], &test.offset);
    *found = (candidate){comparison, test};
    uint32_t offset;
    const wls_term_use *bound = wls_without_offset(test.bound, &offset)->use;
    return test.counter->form.kind == WLS_TERM_MERGE && test.bound->birth < test.counter->birth &&
           test.offset > 0 && test.offset < WLS_SIGN_BIT && bound && bound->bit_subjects.count;
}

static int compare_loops(const candidate *a, const candidate *b)
{
    if (a->test.counter != b->test.counter)
        return WLS_ORDER(a->test.counter->id, b->test.counter->id);
    if (a->test.bound != b->test.bound)
        return WLS_ORDER(a->test.bound->id, b->test.bound->id);
    return WLS_ORDER(a->comparison->form.kind, b->comparison->form.kind);
}

static int compare_candidates(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    int order = compare_loops(a, b);
    return order ? order : WLS_ORDER(a->test.offset, b->test.offset);
}

static wls_term *order_at(wls_terms *terms, const candidate *found, uint32_t offset)
{
    wls_term *counter =
        wls_binary_term(terms, WLS_TERM_ADD, found->test.counter, wls_constant_term(terms, offset));
    return wls_binary_term(terms, found->comparison->form.kind, counter, found->test.bound);
}

void wls_find_loop_tests(wls_terms *terms, wls_arena *arena)
{
    WLS_LIST(wls_term *) comparisons = {0};
    for (uint32_t id = 0; id < terms->all.count; id++) {
        wls_term *term = terms->all.items[id];
        if (!term->use || !term->use->tested)
            continue;
        if (term->form.kind == WLS_TERM_SHIFT_RIGHT || wls_has_constant(term, WLS_TERM_AND))
            note_bit_subject(arena, term->form.operands[0]);
        if (term->form.kind == WLS_TERM_ORDER || term->form.kind == WLS_TERM_SIGNED_ORDER)
            WLS_PUSH(arena, &comparisons, term);
    }
    candidate *found = WLS_NEW_RAW(arena, candidate, comparisons.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < comparisons.count; i++)
        count += read_candidate(comparisons.items[i], &found[count]);
    qsort(found, count, sizeof *found, compare_candidates);
    for (uint32_t i = 0; i < count; i++) {
        /* Before a trip's first test came the last one of the trip before, at an offset of 0. */
        wls_loop_test *test = &found[i].test;
        if (i > 0 && compare_loops(&found[i - 1], &found[i]) == 0)
            test->earlier_offset = found[i - 1].test.offset;
        test->order = order_at(terms, &found[i], test->offset);
        test->earlier_order = order_at(terms, &found[i], test->earlier_offset);
        found[i].comparison->use->loop_test = test;
        /* An order that is turned round is an inverted one plus a constant. */
        wls_term *earlier = test->earlier_order;
        while (wls_has_constant(earlier, WLS_TERM_ADD) || wls_has_constant(earlier, WLS_TERM_XOR))
            earlier = earlier->form.operands[0];
        wls_use_of(arena, earlier)->is_earlier_test = true;
    }
}

static bool conclude(wls_facts *facts, const wls_loop_test *test)
{
    wls_range now = wls_evaluate_term(facts, test->order);
    if (wls_range_holds(&now, WLS_BELOW))
        return true;
    wls_range earlier = wls_evaluate_term(facts, test->earlier_order);
    if (wls_range_holds(&earlier, WLS_ABOVE))
        return true;
    /* The bound lies between the two values, so the counter cannot have wrapped between them. */
    uint32_t least = test->earlier_offset + !wls_range_holds(&earlier, WLS_SAME);
    uint32_t greatest = test->offset - !wls_range_holds(&now, WLS_SAME);
    uint32_t bound_offset, offset;
    const wls_term_use *bound = wls_without_offset(test->bound, &bound_offset)->use;
    wls_range counter = wls_evaluate_term(facts, test->counter);
    for (uint32_t i = 0; i < bound->bit_subjects.count; i++) {
        wls_term *subject = bound->bit_subjects.items[i];
        wls_without_offset(subject, &offset);
        offset -= bound_offset;
        wls_range value =
            wls_range_add(counter, wls_range_between(least + offset, greatest + offset));
        if (!wls_assume(facts, subject, wls_range_with_bits(value.zeros, value.ones)))
            return false;
    }
    return true;
}

bool wls_conclude_from_exits(wls_facts *facts)
{
    for (uint32_t i = 0; i < facts->subjects.count; i++) {
        const wls_term_use *use = facts->subjects.items[i]->use;
        if (use && use->loop_test && !conclude(facts, use->loop_test))
            return false;
    }
    return true;
}
