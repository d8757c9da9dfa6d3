#include "support/unit.h"
#include "values/scalar.h"

typedef struct folding {
    const char *chip, *text; /* s0 holds 0x80000005, s1 holds 0, and SCC is set */
    uint64_t result;
    bool scc;
} folding;

static const folding foldings[] = {
    {"gfx900", "s_movk_i32 s2, 0x8000", 0xffff8000, true},
    {"gfx900", "s_mov_b64 s[2:3], -2", UINT64_MAX - 1, true},
    {"gfx900", "s_cmov_b32 s0, 7", 7, true},
    {"gfx900", "s_add_u32 s2, s0, s0", 10, true},
    {"gfx1200", "s_add_co_i32 s2, s0, -5", 0x80000000, false},
    {"gfx900", "s_addk_i32 s0, -6", 0x7fffffff, true},
    {"gfx900", "s_sub_i32 s2, 5, s0", 0x80000000, true},
    {"gfx900", "s_subb_u32 s2, 4, 4", UINT32_MAX, true},
    {"gfx1200", "s_add_co_ci_u32 s2, 1, 2", 4, false},
    {"gfx900", "s_lshl2_add_u32 s2, s0, 1", 21, true},
    {"gfx900", "s_mul_hi_i32 s2, s0, 2", UINT32_MAX, true},
    {"gfx900", "s_mul_hi_u32 s2, s0, 2", 1, true},
    {"gfx900", "s_abs_i32 s2, s0", 0x7ffffffb, true},
    {"gfx900", "s_not_b32 s2, -1", 0, false},
    {"gfx1100", "s_and_not1_b32 s2, s0, 1", 0x80000004, true},
    {"gfx900", "s_ashr_i32 s2, s0, 33", 0xc0000002, true},
    {"gfx900", "s_lshl_b64 s[2:3], s[0:1], 1", 0x10000000a, true},
    {"gfx900", "s_bfe_u32 s2, s0, 0x20001", 2, true},
    {"gfx900", "s_bfe_i32 s2, s0, 0x30000", 0xfffffffd, true},
    {"gfx900", "s_bfm_b32 s2, 3, 4", 0x70, true},
    {"gfx900", "s_sext_i32_i8 s2, 0x180", 0xffffff80, true},
    {"gfx900", "s_bitset0_b32 s0, 31", 5, true},
    {"gfx900", "s_cmpk_lt_i32 s0, 0xffff", 1, true},
    {"gfx900", "s_cmpk_lt_u32 s0, 0xffff", 0, false},
    {"gfx900", "s_bitcmp0_b32 s0, 2", 0, false},
};

static wls_scalar decode(wls_arena *arena, const char *chip, const char *text)
{
    wls_target target;
    wls_error error;
    const wls_operation *operation;
    wls_scalar scalar;
    assert_int_equal(wls_parse_target(wls_text_of(chip), &target, &error), WLS_OK);
    assert_int_equal(wls_parse_operation(arena, &target, wls_text_of(text), &operation, &error),
                     WLS_OK);
    assert_true(wls_decode_scalar(operation, &scalar));
    return scalar;
}

static uint64_t value_of(const wls_scalar_source *source)
{
    return source->is_constant ? source->constant : 0x80000005;
}

TEST(known_sources_fold)
{
    wls_arena arena = {0};
    for (const folding *row = foldings; row < foldings + WLS_COUNT_OF(foldings); row++) {
        wls_scalar scalar = decode(&arena, row->chip, row->text);
        bool scc = true;
        if (wls_fold_scalar(&scalar, value_of(&scalar.a), value_of(&scalar.b), &scc) !=
                row->result ||
            scc != row->scc)
            fail_msg("%s", row->text);
    }
    wls_arena_free(&arena);
}

TEST(wide_constants_that_depend_on_the_opcode_are_unknown)
{
    wls_arena arena = {0};
    assert_false(decode(&arena, "gfx900", "s_mov_b64 s[0:1], 0xffffffff").a.is_constant);
    assert_false(decode(&arena, "gfx900", "s_mov_b64 s[0:1], 1.0").a.is_constant);
    wls_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_sources_fold),
        cmocka_unit_test(wide_constants_that_depend_on_the_opcode_are_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
