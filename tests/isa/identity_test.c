#include "isa/identity.h"
#include "support/unit.h"

static wls_arena arena;

static const wls_operation *parse(const char *chip, const char *text)
{
    wls_target target;
    const wls_operation *operation = NULL;
    wls_error error;
    if (wls_parse_target(wls_text_of(chip), &target, &error) != WLS_OK ||
        wls_parse_operation(&arena, &target, wls_text_of(text), &operation, &error) != WLS_OK)
        fail_msg("%s: %s", text, error.message);
    return operation;
}

typedef struct pair {
    const char *chip, *a, *b;
} pair;

#define DPP "v_mov_b32_dpp v0, v1 "
#define SDWA "v_add_u32_sdwa v0, v1, v2 "

TEST(operations_that_differ_are_told_apart)
{
    static const pair pairs[] = {
        {"gfx942", "v_add_f32_e64 v0, -v1, v2", "v_add_f32_e64 v0, |v1|, v2"},
        {"gfx942", "v_add_f32_e64 v0, v1, v2 mul:2", "v_add_f32_e64 v0, v1, v2 div:2"},
        {"gfx942", "v_add_f16 v0, 1.0, v2", "v_add_f16 v0, 0x3f800000, v2"},
        {"gfx942", "v_add_f64 v[0:1], 1.0, v[2:3]", "v_add_f64 v[0:1], 2.0, v[2:3]"},
        {"gfx942", "v_pk_add_f16 v0, v1, v2 neg_lo:[1,0]", "v_pk_add_f16 v0, v1, v2 neg_hi:[1,0]"},
        {"gfx942", DPP "row_shl:1", DPP "row_shr:1"},
        {"gfx942", DPP "quad_perm:[0,0,0,0]", DPP "quad_perm:[0,0,0,1]"},
        {"gfx942", DPP "row_bcast:15", DPP "row_bcast:31"},
        {"gfx942", DPP "row_mirror", DPP "row_mirror row_mask:0x3"},
        {"gfx942", DPP "row_mirror", DPP "row_mirror bound_ctrl:0"},
        {"gfx942", SDWA "src0_sel:BYTE_0", SDWA "src1_sel:BYTE_0"},
        {"gfx942", SDWA "dst_unused:UNUSED_PAD", SDWA "dst_unused:UNUSED_SEXT"},
        {"gfx942", "s_mov_b64 s[0:1], src_shared_base", "s_mov_b64 s[0:1], src_private_base"},
        {"gfx942", "s_add_u32 s0, s0, a@rel32@lo+4", "s_add_u32 s0, s0, b@rel32@lo+4"},
        {"gfx942", "ds_read_b32 v0, v1 offset:a", "ds_read_b32 v0, v1 offset:b"},
        {"gfx942", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)",
         "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,2)"},
        {"gfx900", "v_interp_p1_f32 v0, v1, attr0.x", "v_interp_p1_f32 v0, v1, attr0.y"},
        {"gfx950", "v_bitop3_b32 v0, v1, v2, v3 bitop3:1", "v_bitop3_b32 v0, v1, v2, v3 bitop3:2"},
        {"gfx1200", "global_inv scope:SCOPE_SE", "global_inv scope:SCOPE_DEV"},
        {"gfx1200", "global_load_b32 v0, v[2:3], off th:TH_LOAD_NT",
         "global_load_b32 v0, v[2:3], off th:TH_LOAD_HT"},
        {"gfx1250", "s_mov_b64 s[0:1], 0x100000000", "s_mov_b64 s[0:1], 0x200000000"},
    };
    for (size_t i = 0; i < WLS_COUNT_OF(pairs); i++)
        if (wls_same_but_for_registers(parse(pairs[i].chip, pairs[i].a),
                                       parse(pairs[i].chip, pairs[i].b)))
            fail_msg("`%s` is taken for `%s`", pairs[i].a, pairs[i].b);
}

TEST(spelling_does_not_matter)
{
    static const pair pairs[] = {
        {"gfx942", "v_add_f32_e32 v0, 1.0, v2", "v_add_f32_e64 v0, 0x3f800000, v2"},
        {"gfx942", "v_add_f32_e64 v0, -|v1|, v2 mul:1", "v_add_f32_e64 v0, neg(abs(v1)), v2"},
        {"gfx942", DPP "bound_ctrl:0 row_shl:1", DPP "row_shl:1 row_mask:0xf bound_ctrl:1"},
        {"gfx942", SDWA "src0_sel:DWORD", SDWA},
        {"gfx942", "s_waitcnt 0", "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)"},
    };
    for (size_t i = 0; i < WLS_COUNT_OF(pairs); i++) {
        const wls_operation *a = parse(pairs[i].chip, pairs[i].a);
        const wls_operation *b = parse(pairs[i].chip, pairs[i].b);
        if (!wls_same_operation(a, b))
            fail_msg("`%s` is not taken for `%s`", pairs[i].a, pairs[i].b);
    }
    const wls_operation *a = parse("gfx942", "v_mov_b32 v0, v1");
    const wls_operation *b = parse("gfx942", "v_mov_b32 v1, v0");
    assert_true(wls_same_but_for_registers(a, b));
    assert_false(wls_same_operation(a, b));
}

TEST(fields_are_as_the_machine_word_has_them)
{
    assert_int_equal(
        wls_field_value(parse("gfx942", DPP "quad_perm:[1,0,3,2]"), WLS_FIELD_DPP_CONTROL), 0xb1);
    assert_int_equal(wls_field_value(parse("gfx942", DPP "row_ror:4"), WLS_FIELD_DPP_CONTROL),
                     0x124);
    assert_int_equal(wls_field_value(parse("gfx942", DPP "wave_shr:1"), WLS_FIELD_DPP_CONTROL),
                     0x138);
    assert_int_equal(wls_field_value(parse("gfx942", DPP "row_ror:4"), WLS_FIELD_BANK_MASK), 15);
    assert_int_equal(
        wls_field_value(parse("gfx1100", DPP "dpp8:[7,0,0,0,0,0,0,1]"), WLS_FIELD_DPP8), 0x200007);
    assert_int_equal(
        wls_field_value(parse("gfx942", "v_rcp_f64 v[0:1], 1.0"), WLS_FIELD_OPERAND0 + 1),
        0x3ff0000000000000);
}

TEST(a_symbol_is_split_into_its_parts)
{
    wls_symbol_reference reference;
    const wls_operation *add = parse("gfx942", "s_add_u32 s0, s0, table@rel32@lo-12");
    assert_true(wls_operand_symbol(add, &add->operands[2], &reference));
    assert_true(wls_text_is(reference.name, "table"));
    assert_true(wls_text_is(reference.relocation, "@rel32@lo"));
    assert_int_equal(reference.addend, -12);
    add = parse("gfx942", "s_add_u32 s0, s0, far-near");
    assert_false(wls_operand_symbol(add, &add->operands[2], &reference));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_that_differ_are_told_apart),
        cmocka_unit_test(spelling_does_not_matter),
        cmocka_unit_test(fields_are_as_the_machine_word_has_them),
        cmocka_unit_test(a_symbol_is_split_into_its_parts),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    wls_arena_free(&arena);
    return failed;
}
