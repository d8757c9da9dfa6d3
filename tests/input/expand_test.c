/* What rewriting needs from a file with macros: which lines it may edit, and the expanded text. */
#include "support/load.h"
#include "support/unit.h"

static const char *expand(loaded *program)
{
    wls_text text;
    wls_error error;
    assert_int_equal(wls_expand_source(&program->arena, program->module, &text, &error), WLS_OK);
    return wls_string(&program->arena, text);
}

TEST(only_an_instruction_on_its_own_line_can_be_edited)
{
    loaded *program = load_assembly("gfx900", ".macro one\n"
                                              "s_nop 1\n"
                                              ".endm\n"
                                              "n = 2\n"
                                              "start: v_mov_b32 v[n], 0\n"
                                              "one\n"
                                              ".rept 1\n"
                                              "s_nop 3\n"
                                              ".endr\n"
                                              ".long 0xbf800004\n"
                                              "s_nop 5\n"
                                              ".p2align 3\n"
                                              "s_endpgm\n");
    static const struct {
        uint32_t line;
        unsigned origin;
    } expected[] = {{5, WLS_OWN_LINE}, {6, WLS_IN_MACRO},  {8, 0},
                    {10, WLS_DECODED}, {11, WLS_OWN_LINE}, {12, 0},
                    {13, WLS_OWN_LINE}};
    const wls_function *function = program->cfg.function;
    assert_int_equal(function->instruction_count, WLS_COUNT_OF(expected));
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        assert_int_equal(function->instructions[i].line, expected[i].line);
        assert_int_equal(function->instructions[i].origin, expected[i].origin | WLS_EXPANDED);
        assert_int_equal(function->instructions[i].address, 4 * i);
    }
    unload(program);
}

TEST(the_expansion_is_plain_and_has_the_same_instructions)
{
    loaded *program = load_assembly(NULL, ".amdgcn_target \"amdgcn-amd-amdhsa--gfx941:xnack-\"\n"
                                          ".type k,@function\n"
                                          "k:\n"
                                          ".irp n, 1, 2\n"
                                          "v_mov_b32_e32 v\\n, 0\n"
                                          ".endr\n"
                                          "s_cbranch_scc0 2\n"
                                          ".long 0xdc508000, 0x027f0000, 0xbf84fffb\n"
                                          "s_cbranch_vccz k\n"
                                          "s_endpgm\n"
                                          ".rodata\n"
                                          ".long 77\n"
                                          ".p2align 6\n"
                                          ".amdhsa_kernel k\n"
                                          ".amdhsa_next_free_vgpr 8\n"
                                          ".amdhsa_next_free_sgpr 8\n"
                                          ".amdhsa_accum_offset 4\n"
                                          ".amdhsa_group_segment_fixed_size 64\n"
                                          ".end_amdhsa_kernel\n");
    const char *text = expand(program);
    assert_contains(text, ".long\t77");
    loaded *again = load_assembly(NULL, text);
    assert_int_equal(again->module->form, WLS_FORM_ASSEMBLY);
    const wls_function *before = program->cfg.function, *after = again->cfg.function;
    assert_int_equal(after->target.xnack, WLS_OFF);
    assert_int_equal(after->descriptor.lds_bytes, 64);
    assert_int_equal(after->instruction_count, before->instruction_count);
    for (uint32_t i = 0; i < before->instruction_count; i++) {
        assert_int_equal(wls_operation_at(after, i)->mnemonic,
                         wls_operation_at(before, i)->mnemonic);
        assert_int_equal(after->instructions[i].target, before->instructions[i].target);
    }
    unload(again);
    unload(program);
}

TEST(the_long_form_of_v_nop_stays_long)
{
    loaded *program = load_assembly("gfx900", "v_nop\nv_nop_e64\n.long 0xd1400000, 0\ns_endpgm\n");
    loaded *again = load_assembly("gfx900", expand(program));
    const wls_instruction *instructions = again->cfg.function->instructions;
    assert_int_equal(instructions[0].operation->size, 4);
    assert_int_equal(instructions[1].operation->size, 8);
    assert_int_equal(instructions[2].operation->size, 8);
    unload(again);
    unload(program);
}

TEST(a_new_label_does_not_clash_with_one_from_an_earlier_expansion)
{
    loaded *program = load_assembly("gfx900", ".Lexpanded0: s_cbranch_scc0 1\n"
                                              "s_branch .Lexpanded0\n"
                                              "s_endpgm\n");
    loaded *again = load_assembly("gfx900", expand(program));
    assert_int_equal(again->cfg.function->instructions[0].target, 2);
    assert_int_equal(again->cfg.function->instructions[1].target, 0);
    unload(again);
    unload(program);
}

TEST(words_that_no_spelling_makes_stay_words)
{
    /* s_getpc_b64, with bits set in its unused source. */
    loaded *program = load_assembly("gfx900", ".long 0xbe801c05\ns_endpgm\n");
    assert_contains(expand(program), "\t.long 0xbe801c05 ; s_getpc_b64 s[0:1]\n\ts_endpgm\n");
    unload(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_instruction_on_its_own_line_can_be_edited),
        cmocka_unit_test(the_expansion_is_plain_and_has_the_same_instructions),
        cmocka_unit_test(the_long_form_of_v_nop_stays_long),
        cmocka_unit_test(a_new_label_does_not_clash_with_one_from_an_earlier_expansion),
        cmocka_unit_test(words_that_no_spelling_makes_stay_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
