/* Every operation on sets must keep each value that the operation on members can give. */
#include "analysis/range.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    TRIALS = 40000
};

/* Mostly near the places where arithmetic wraps. */
static uint32_t some_value(uint64_t *seed)
{
    static const uint32_t centres[] = {0, 0, 16, 0x100, WLS_SIGN_BIT};
    if (random_below(seed, 6) == 0)
        return (uint32_t)random_next(seed);
    return centres[random_below(seed, WLS_COUNT_OF(centres))] + random_below(seed, 17) - 8;
}

static wls_range some_set_holding(uint64_t *seed, uint32_t value)
{
    wls_range range = wls_range_between(value - (some_value(seed) & 0x7fffffff),
                                        value + (some_value(seed) & 0xff));
    if (random_below(seed, 4) == 0)
        range = wls_range_of(value);
    for (uint32_t extra = random_below(seed, 6); extra > 0; extra--) {
        uint32_t other = some_value(seed);
        switch (random_below(seed, 3)) {
        case 0:
            range = wls_range_join(range, wls_range_of(other));
            break;
        case 1:
            range = wls_range_meet(range, wls_range_with_bits(~value & other, value & other));
            break;
        default:
            if (other != value)
                range = wls_range_meet(range, wls_range_without(other));
        }
    }
    return range;
}

static bool holds(wls_range range, uint32_t value)
{
    return wls_range_holds(&range, value);
}

TEST(operations_keep_every_result)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint32_t x = some_value(&seed), y = some_value(&seed), shift = random_below(&seed, 32);
        wls_range a = some_set_holding(&seed, x), b = some_set_holding(&seed, y);
        assert_true(holds(a, x));
        assert_true(holds(wls_range_meet(a, some_set_holding(&seed, x)), x));
        assert_true(holds(wls_range_join(a, b), x) && holds(wls_range_join(a, b), y));
        assert_true(holds(wls_range_add(a, b), x + y));
        assert_true(holds(wls_range_multiply(a, b), x * y));
        assert_true(holds(wls_range_not(a), ~x));
        assert_true(holds(wls_range_and(a, b), x & y));
        assert_true(holds(wls_range_or(a, b), x | y));
        assert_true(holds(wls_range_xor(a, b), x ^ y));
        assert_true(holds(wls_range_minimum(a, b), WLS_MIN(x, y)));
        assert_true(holds(wls_range_shift_right(a, shift), x >> shift));
        assert_true(
            holds(wls_range_before_shift_right(some_set_holding(&seed, x >> shift), shift), x));
    }
}

TEST(members_are_listed_exactly)
{
    uint32_t members[4];
    wls_range two_bits = wls_range_with_bits(~UINT32_C(0x80000010), 0);
    assert_int_equal(wls_range_members(&two_bits, members, 4), 4);
    assert_memory_equal(members, ((uint32_t[]){0, 0x10, 0x80000000, 0x80000010}), sizeof members);
    assert_int_equal(wls_range_members(&two_bits, members, 3), 0);
}

TEST(bits_and_bounds_sharpen_each_other)
{
    wls_range multiple = wls_range_meet(wls_range_between(1, 127), wls_range_with_bits(63, 0));
    assert_true(wls_range_is(&multiple, 64));
    assert_int_equal(wls_range_meet(wls_range_between(1, 63), wls_range_with_bits(63, 0)).count, 0);
}

TEST(a_gap_survives_addition)
{
    wls_range less = wls_range_add(wls_range_without(1), wls_range_of(UINT32_MAX));
    assert_false(holds(less, 0));
    assert_true(holds(less, 1) && holds(less, UINT32_MAX));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_keep_every_result),
        cmocka_unit_test(members_are_listed_exactly),
        cmocka_unit_test(bits_and_bounds_sharpen_each_other),
        cmocka_unit_test(a_gap_survives_addition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
