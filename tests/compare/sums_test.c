/* Both versions share the normal forms, so an executor that runs edits would seldom see a fault in
 * one. Here random terms are worked out on numbers, before and after. */
#include "analysis/primitives.h"
#include "compare/sums.h"
#include "isa/register.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    ATOMS = 3,
    TERMS = 40,
};

static const uint32_t greatest[ATOMS] = {UINT32_MAX, UINT32_MAX, 0x3ff};

static uint32_t value_of(const wls_term *term, const uint32_t *atoms)
{
    if (term->form.kind == WLS_TERM_ENTRY || wls_is_constant_term(term))
        return wls_is_constant_term(term) ? term->form.low : atoms[term->form.high];
    uint32_t operands[WLS_TERM_OPERANDS] = {0};
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && term->form.operands[i]; i++)
        operands[i] = value_of(term->form.operands[i], atoms);
    return wls_fold(&term->form, operands[0], operands[1], operands[2]);
}

static uint32_t random_constant(uint64_t *seed)
{
    uint32_t bit = UINT32_C(1) << random_below(seed, 32),
             ones = (UINT32_C(1) << random_below(seed, 12)) - 1;
    return (uint32_t[]){
        bit, ones, -bit, ones * bit, UINT32_MAX, random_below(seed, 9)}[random_below(seed, 6)];
}

static wls_term *random_term(wls_terms *terms, wls_term *const *made, uint32_t count,
                             uint64_t *seed)
{
    static const wls_term_kind kinds[] = {
        WLS_TERM_ADD, WLS_TERM_MULTIPLY, WLS_TERM_MULTIPLY_HIGH, WLS_TERM_AND,
        WLS_TERM_AND, WLS_TERM_OR,       WLS_TERM_XOR,           WLS_TERM_SHIFT_RIGHT_BY};
    wls_term *a = made[random_below(seed, count)], *b = made[random_below(seed, count)];
    if (random_below(seed, 8) == 0) {
        wls_term *order = wls_binary_term(
            terms, random_below(seed, 2) ? WLS_TERM_ORDER : WLS_TERM_SIGNED_ORDER, a, b);
        wls_term *test = wls_within_term(terms, random_below(seed, 2) ? order : a,
                                         random_below(seed, 3), random_below(seed, 3));
        return wls_select_term(terms, test, made[0], made[1]);
    }
    return wls_binary_term(terms, kinds[random_below(seed, WLS_COUNT_OF(kinds))], a,
                           random_below(seed, 3) ? wls_constant_term(terms, random_constant(seed))
                                                 : b);
}

static void check_forms(wls_sums *sums, wls_term *term, const uint32_t *atoms)
{
    uint32_t expected = value_of(term, atoms);
    assert_int_equal(value_of(wls_representative(sums, term), atoms), expected);
    wls_sum sum = wls_sum_of(sums, term);
    uint64_t total = sum.constant;
    for (unsigned i = 0; i < sum.count; i++)
        total += sum.addends[i].factor * value_of(sum.addends[i].atom, atoms);
    assert_int_equal((uint32_t)total, expected);
}

static void check_address(wls_sums *sums, wls_term *a, wls_term *b, wls_term *high,
                          const uint32_t *atoms)
{
    wls_sum address;
    if (!wls_address_sum(sums, a, high, b, &address))
        return;
    for (unsigned i = 0; i < address.count; i++)
        address.constant += address.addends[i].factor * value_of(address.addends[i].atom, atoms);
    assert_int_equal(address.constant, ((uint64_t)value_of(high, atoms) << 32) +
                                           value_of(a, atoms) + value_of(b, atoms));
}

TEST(normal_forms_keep_the_value)
{
    uint64_t seed = 1;
    unsigned changed = 0;
    for (unsigned trial = 0; trial < 2000; trial++) {
        wls_arena arena = {0};
        wls_terms terms;
        wls_start_terms(&terms, &arena);
        wls_applications table = {.terms = &terms};
        wls_sums sums = {.table = &table};
        wls_term *made[TERMS];
        wls_range ranges[ATOMS];
        uint32_t atoms[ATOMS];
        for (uint32_t i = 0; i < ATOMS; i++) {
            ranges[i] = wls_range_between(0, greatest[i]);
            made[i] = wls_register_term(
                &terms, (wls_term_form){.kind = WLS_TERM_ENTRY, .low = WLS_VGPR0, .high = i}, 0,
                &ranges[i]);
            atoms[i] =
                (trial % 2 ? (uint32_t)random_next(&seed) : random_constant(&seed)) & greatest[i];
        }
        for (uint32_t count = ATOMS; count < TERMS; count++) {
            wls_term *term = random_term(&terms, made, count, &seed);
            check_forms(&sums, term, atoms);
            check_address(&sums, term, made[count - 1], made[count - 2], atoms);
            made[count] = wls_representative(&sums, term);
            changed += made[count] != term;
        }
        wls_arena_free(&arena);
    }
    assert_true(changed > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normal_forms_keep_the_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
