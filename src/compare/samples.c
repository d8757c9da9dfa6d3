#include "compare/samples.h"

#include "analysis/primitives.h"
#include "base/hash.h"

enum {
    SAMPLES = 48,
    MOST_STEPS = 400, /* for one term and sample */
};

typedef struct sample {
    const wls_applications *table;
    uint32_t number;
    unsigned steps;
} sample;

/* Many of the numbers are small, so that tests for equality go both ways. */
static uint32_t pick_value(const sample *taken, const wls_term *term)
{
    uint32_t value =
        (uint32_t)wls_hash((uint32_t[]){term->id, taken->number}, 2 * sizeof(uint32_t));
    if (value % 2 == 0)
        value = value % 8 ? value >> 8 & 0x3f >> value % 8 : 0;
    value = (value & ~term->range->zeros) | term->range->ones;
    return wls_range_holds(term->range, value) ? value : wls_range_greatest(term->range);
}

static uint32_t evaluate(sample *taken, const wls_term *term)
{
    const wls_application *source = wls_application_of(taken->table, term);
    if (wls_is_constant_term(term))
        return term->form.low;
    if (taken->steps++ >= MOST_STEPS || term->form.is_wide)
        return pick_value(taken, term);
    if (source && source->key[0] == WLS_KEY_TRIPS)
        return taken->number % 5;
    if (source && source->key[0] == WLS_KEY_LOOP && source->key[3] < WLS_REGISTER_COUNT)
        return evaluate(taken, wls_term_in_key(taken->table, source, 2)) + taken->number;
    if (!wls_can_fold(term->form.kind))
        return pick_value(taken, term);
    uint32_t operands[WLS_TERM_OPERANDS] = {0};
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && term->form.operands[i]; i++)
        operands[i] = evaluate(taken, term->form.operands[i]);
    return wls_fold(&term->form, operands[0], operands[1], operands[2]);
}

/* Two tests may agree on all but a few numbers, which samples would miss. */
bool wls_seem_equal(wls_proof *proof, wls_term *a, wls_term *b)
{
    uint32_t seen = 0;
    bool varies = false;
    for (uint32_t number = 0; number < SAMPLES; number++) {
        sample first = {&proof->table, number, 0}, second = first;
        uint32_t value = evaluate(&first, a);
        if (value != evaluate(&second, b) || !wls_spend(proof, first.steps / 16))
            return false;
        varies |= number && value != seen;
        seen = value;
    }
    return varies || wls_range_greatest(a->range) > 1;
}
