#include "compare/sums.h"

#include "analysis/arithmetic.h"
#include "compare/bit_forms.h"

enum {
    MOST_PRODUCTS = 4, /* that multiplying two sums out may give */
    MOST_DEPTH = 16,
};

typedef struct wls_sum_facts {
    wls_term *representative;
    wls_term *carry_of[2]; /* if it is the carry of these two */
    bool has_sum;
    uint32_t constant;
    unsigned count;
    const wls_addend *addends;
} wls_sum_facts;

static wls_sum_facts *facts_of(wls_sums *sums, const wls_term *term)
{
    wls_arena *arena = sums->table->terms->arena;
    while (sums->by_term.count <= term->id)
        WLS_PUSH(arena, &sums->by_term, NULL);
    if (!sums->by_term.items[term->id])
        sums->by_term.items[term->id] = WLS_NEW(arena, wls_sum_facts);
    return sums->by_term.items[term->id];
}

/* `mask` has the bits that count. False if there is no room. */
static bool add_atom(wls_sum *sum, wls_term *atom, uint64_t factor, uint64_t mask)
{
    unsigned at = 0;
    while (at < sum->count && sum->addends[at].atom->id < atom->id)
        at++;
    wls_addend *place = &sum->addends[at];
    if (at == sum->count || place->atom != atom) {
        if (sum->count == WLS_MOST_ADDENDS)
            return false;
        memmove(place + 1, place, (sum->count++ - at) * sizeof *place);
        *place = (wls_addend){atom, 0};
    }
    place->factor = (place->factor + factor) & mask;
    if (place->factor == 0)
        memmove(place, place + 1, (--sum->count - at) * sizeof *place);
    return true;
}

static const wls_sum_facts *find_sum(wls_sums *sums, wls_term *term, unsigned depth);

static bool add_multiple(wls_sum *sum, const wls_sum_facts *other, uint64_t factor)
{
    sum->constant = (uint32_t)(sum->constant + other->constant * factor);
    for (unsigned i = 0; i < other->count; i++)
        if (!add_atom(sum, other->addends[i].atom, other->addends[i].factor * factor, UINT32_MAX))
            return false;
    return true;
}

static bool multiply(wls_terms *terms, const wls_sum_facts *a, const wls_sum_facts *b, wls_sum *sum)
{
    if (a->count * b->count > MOST_PRODUCTS || !add_multiple(sum, a, b->constant))
        return false;
    for (unsigned k = 0; k < b->count; k++) {
        const wls_addend *y = &b->addends[k];
        if (!add_atom(sum, y->atom, y->factor * a->constant, UINT32_MAX))
            return false;
        for (const wls_addend *x = a->addends; x < a->addends + a->count; x++)
            if (!add_atom(sum,
                          wls_regrouped(
                              terms, wls_binary_term(terms, WLS_TERM_MULTIPLY, x->atom, y->atom)),
                          x->factor * y->factor, UINT32_MAX))
                return false;
    }
    return true;
}

/* Uniting values that have no bit in common adds them. */
static bool is_addition(const wls_term *term)
{
    wls_term *const *parts = term->form.operands;
    return term->form.kind == WLS_TERM_ADD ||
           ((term->form.kind == WLS_TERM_OR || term->form.kind == WLS_TERM_XOR) &&
            (parts[0]->range->zeros | parts[1]->range->zeros) == UINT32_MAX);
}

static bool is_complement(const wls_term *term)
{
    return wls_has_constant(term, WLS_TERM_XOR) && wls_constant_in(term) == UINT32_MAX;
}

static bool is_compound(const wls_term *term)
{
    return !term->form.is_wide && (term->form.kind == WLS_TERM_MULTIPLY || is_addition(term) ||
                                   is_complement(term) || wls_is_field(term));
}

static bool break_up(wls_sums *sums, wls_term *term, unsigned depth, wls_sum *sum)
{
    if (wls_is_constant_term(term)) {
        sum->constant = term->form.low;
        return true;
    }
    if (!is_compound(term) || depth == MOST_DEPTH)
        return false;
    if (wls_is_field(term)) {
        wls_addend field = wls_normal_field(sums, term);
        /* A field may turn out to be all of a sum. */
        return field.atom->id < term->id && !wls_is_field(field.atom)
                   ? add_multiple(sum, find_sum(sums, field.atom, depth + 1), field.factor)
                   : add_atom(sum, field.atom, field.factor, UINT32_MAX);
    }
    const wls_sum_facts *a = find_sum(sums, term->form.operands[0], depth + 1);
    const wls_sum_facts *b = find_sum(sums, term->form.operands[1], depth + 1);
    if (term->form.kind == WLS_TERM_MULTIPLY)
        return multiply(sums->table->terms, a, b, sum);
    return add_multiple(sum, a, is_complement(term) ? UINT32_MAX : 1) && add_multiple(sum, b, 1);
}

static const wls_sum_facts *find_sum(wls_sums *sums, wls_term *term, unsigned depth)
{
    wls_sum_facts *facts = facts_of(sums, term);
    if (facts->has_sum)
        return facts;
    wls_sum sum;
    sum.constant = sum.count = 0;
    if (!break_up(sums, term, depth, &sum)) {
        sum.constant = sum.count = 0;
        add_atom(&sum, term, 1, UINT32_MAX);
    }
    facts->has_sum = true;
    facts->constant = (uint32_t)sum.constant;
    facts->count = sum.count;
    facts->addends = WLS_COPY(sums->table->terms->arena, wls_addend, sum.addends, sum.count);
    return facts;
}

wls_sum wls_sum_of(wls_sums *sums, wls_term *term)
{
    const wls_sum_facts *facts = find_sum(sums, term, 0);
    wls_sum sum = {.constant = facts->constant, .count = facts->count};
    memcpy(sum.addends, facts->addends, facts->count * sizeof *facts->addends);
    return sum;
}

void wls_add_sum_to_key(wls_applications *table, const wls_sum *sum)
{
    wls_add_word(table, sum->count);
    wls_add_word(table, (uint32_t)sum->constant);
    wls_add_word(table, (uint32_t)(sum->constant >> 32));
    for (unsigned i = 0; i < sum->count; i++) {
        wls_add_word(table, sum->addends[i].atom->id);
        wls_add_word(table, (uint32_t)sum->addends[i].factor);
        wls_add_word(table, (uint32_t)(sum->addends[i].factor >> 32));
    }
}

static wls_term *spell_out(wls_terms *terms, const wls_sum *sum)
{
    wls_term *total = wls_constant_term(terms, 0);
    for (unsigned i = 0; i < sum->count; i++) {
        wls_term *factor = wls_constant_term(terms, (uint32_t)sum->addends[i].factor);
        total = wls_binary_term(
            terms, WLS_TERM_ADD, total,
            wls_binary_term(terms, WLS_TERM_MULTIPLY, sum->addends[i].atom, factor));
    }
    return wls_binary_term(terms, WLS_TERM_ADD, total,
                           wls_constant_term(terms, (uint32_t)sum->constant));
}

/* `term` has that sum, or is NULL. */
static wls_term *first_with_sum(wls_sums *sums, const wls_sum *sum, wls_term *term)
{
    wls_terms *terms = sums->table->terms;
    if (sum->count == 0)
        return wls_constant_term(terms, (uint32_t)sum->constant);
    if (sum->count == 1 && sum->constant == 0 && sum->addends[0].factor == 1)
        return sum->addends[0].atom;
    wls_start_key(sums->table, WLS_KEY_SUM);
    wls_add_sum_to_key(sums->table, sum);
    wls_application *same = wls_apply(sums->table);
    if (!same->results) {
        /* One with parts that cancel would seem to vary, or to be new, where it is not. */
        bool varies = false;
        uint32_t birth = 0;
        for (unsigned i = 0; i < sum->count; i++) {
            varies |= sum->addends[i].atom->varies;
            birth = WLS_MAX(birth, sum->addends[i].atom->birth);
        }
        term =
            term && term->varies == varies && term->birth == birth ? term : spell_out(terms, sum);
        same->results = WLS_COPY(terms->arena, wls_term *, &term, 1);
    }
    return same->results[0];
}

wls_term *wls_term_of_sum(wls_sums *sums, const wls_sum *sum)
{
    return first_with_sum(sums, sum, NULL);
}

static wls_term *find_representative(wls_sums *sums, wls_term *term)
{
    wls_terms *terms = sums->table->terms;
    wls_term *const *parts = term->form.operands;
    if (is_compound(term)) {
        wls_sum sum = wls_sum_of(sums, term);
        return first_with_sum(sums, &sum, term);
    }
    if (term->form.kind == WLS_TERM_SELECT) {
        bool is_opposite;
        wls_term *test = wls_normal_test(terms, parts[2], &is_opposite);
        return wls_select_term(terms, test, parts[is_opposite], parts[!is_opposite]);
    }
    /* Lane masks keep their shape, which shows what lies within what. */
    return term->varies ? wls_regrouped(terms, term) : term;
}

wls_term *wls_representative(wls_sums *sums, wls_term *term)
{
    if (term->form.is_wide || !(is_compound(term) || wls_is_bitwise(term->form.kind) ||
                                term->form.kind == WLS_TERM_SELECT))
        return term;
    wls_sum_facts *facts = facts_of(sums, term);
    if (!facts->representative)
        facts->representative = find_representative(sums, term);
    return facts->representative;
}

/* Addresses */

void wls_note_carry(wls_sums *sums, wls_term *a, wls_term *b)
{
    wls_computation addition = {
        .terms = sums->table->terms, .how = WLS_DO_ADD, .bits = 32, .a = a, .b = b};
    wls_term *carry = wls_compute_flag(&addition, WLS_FLAG_CARRY, NULL);
    wls_sum_facts *facts = facts_of(sums, carry);
    if (!wls_is_constant_term(carry) && !facts->carry_of[0]) {
        facts->carry_of[0] = a;
        facts->carry_of[1] = b;
    }
}

static bool may_wrap(const wls_sum_facts *sum)
{
    uint64_t greatest = sum->constant;
    for (unsigned i = 0; i < sum->count && greatest <= UINT32_MAX; i++)
        greatest += sum->addends[i].factor * wls_range_greatest(sum->addends[i].atom->range);
    return greatest > UINT32_MAX;
}

/* Adds a multiple of a 32-bit value to an address. */
static bool add_word(wls_sums *sums, wls_sum *address, wls_term *word, uint64_t factor)
{
    const wls_sum_facts *sum = find_sum(sums, word, 0);
    if (may_wrap(sum))
        return add_atom(address, wls_representative(sums, word), factor, UINT64_MAX);
    address->constant += sum->constant * factor;
    for (unsigned i = 0; i < sum->count; i++)
        if (!add_atom(address, sum->addends[i].atom, sum->addends[i].factor * factor, UINT64_MAX))
            return false;
    return true;
}

/* The carry of `a + b`, as a multiple of 2^32, is what that sum loses when it is cut to 32 bits.
 * Writing it so cancels the low half, and leaves the addends in whatever order they were added. */
bool wls_address_sum(wls_sums *sums, wls_term *low, wls_term *high, wls_term *offset,
                     wls_sum *address)
{
    const wls_sum_facts *top = find_sum(sums, high, 0);
    *address = (wls_sum){.constant = (uint64_t)top->constant << 32};
    bool fits = add_word(sums, address, low, 1) && (!offset || add_word(sums, address, offset, 1));
    for (unsigned i = top->count; fits && i-- > 0;) {
        const wls_addend *part = &top->addends[i];
        wls_term *const *added = facts_of(sums, part->atom)->carry_of;
        if (!added[0]) {
            fits = add_atom(address, part->atom, part->factor << 32, UINT64_MAX);
            continue;
        }
        wls_term *cut = wls_binary_term(sums->table->terms, WLS_TERM_ADD, added[0], added[1]);
        fits = add_word(sums, address, cut, -part->factor) &&
               add_word(sums, address, added[0], part->factor) &&
               add_word(sums, address, added[1], part->factor);
    }
    return fits;
}
