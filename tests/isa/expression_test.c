/* The expected values are those that llvm-mc gives. */
#include "isa/expression.h"
#include "support/unit.h"

static bool find_base(void *context, wls_text name, int64_t *value)
{
    *value = *(int64_t *)context;
    return wls_text_is(name, "base");
}

static wls_evaluation evaluate(const char *text, int64_t *value)
{
    int64_t base = 8;
    return wls_evaluate(wls_text_of(text), &(wls_symbols){find_base, &base}, value);
}

TEST(values_follow_the_assembler_and_not_c)
{
    static const struct {
        const char *text;
        int64_t value;
    } rows[] = {
        {"0x1F + 0b11 + 017 + 10ULL", 59},
        {"1 + 2 & 2", 3},
        {"1 + 1 << 2", 5},
        {"2 < 3", -1},
        {"2 <> 2 || 5", 1},
        {"-1 >> 60", 15},
        {"-7 / 2", -3},
        {"8 - 2 - 1", 5},
        {"~!0 ^ 1", -1},
        {"0 ! 1", -2},
        {"'a' + '\\n'", 107},
        {"max(1, base * (2 + 1), 3)", 24},
        {"or(1, 4)", 5},
        {"(1 << 63) / -1", INT64_MIN},
        {"1 /* and */ + 1", 2},
    };
    for (size_t i = 0; i < WLS_COUNT_OF(rows); i++) {
        int64_t value;
        assert_int_equal(evaluate(rows[i].text, &value), WLS_EXPRESSION_KNOWN);
        assert_int_equal(value, rows[i].value);
    }
}

TEST(other_text_is_symbolic_or_invalid)
{
    static const char *const symbolic[] = {"other + 1", "4 / other", "base@rel32@lo", "1b",
                                           "\"a b\""};
    static const char *const invalid[] = {
        "", "1 +", "(1", "1 2", "09", "1 % 0", "0x10000000000000000"};
    int64_t value;
    for (size_t i = 0; i < WLS_COUNT_OF(symbolic); i++)
        assert_int_equal(evaluate(symbolic[i], &value), WLS_EXPRESSION_SYMBOLIC);
    for (size_t i = 0; i < WLS_COUNT_OF(invalid); i++)
        assert_int_equal(evaluate(invalid[i], &value), WLS_EXPRESSION_INVALID);
}

TEST(deep_nesting_is_refused)
{
    static char text[1 << 20];
    int64_t value;
    memset(text, '-', sizeof text - 2);
    text[sizeof text - 2] = '1';
    assert_int_equal(evaluate(text, &value), WLS_EXPRESSION_INVALID);
}

TEST(taking_stops_after_the_expression)
{
    wls_text rest = wls_text_of("2 * 3 , 4");
    int64_t value;
    assert_int_equal(wls_take_expression(&rest, NULL, &value), WLS_EXPRESSION_KNOWN);
    assert_int_equal(value, 6);
    assert_true(wls_text_is(rest, ", 4"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_follow_the_assembler_and_not_c),
        cmocka_unit_test(other_text_is_symbolic_or_invalid),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(taking_stops_after_the_expression),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
