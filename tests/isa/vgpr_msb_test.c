/* gfx1250's VGPR mode along the paths of a function. opcodes_test.c covers every opcode. */
#include "support/load.h"
#include "support/unit.h"

TEST(a_high_register_is_not_its_low_namesake)
{
    assert_findings("gfx1250", DEFAULT_OPTIONS,
                    "s_set_vgpr_msb 0x40\n"
                    "ds_load_b32 v1, v0\n"
                    "s_set_vgpr_msb 0x4000\n"
                    "v_fmac_f32 v1, v1, v1\n"
                    "s_set_vgpr_msb 0x40\n"
                    "v_fmac_f32 v1, v2, v3 ; expect: wait\n");
}

TEST(the_mode_carries_into_a_loop)
{
    assert_findings("gfx1250", DEFAULT_OPTIONS,
                    "s_set_vgpr_msb 0x82\n"
                    "again:\n"
                    "v_mov_b32 v2, v1 ; expect: wait\n"
                    "ds_load_b32 v1, v0\n"
                    "s_cbranch_scc0 again\n"
                    "s_endpgm\n");
}

static unsigned last_result(const char *text)
{
    loaded *program = load_assembly("gfx1250", text);
    const wls_function *function = program->cfg.function;
    unsigned first =
        wls_operation_at(function, function->instruction_count - 1)->operands[0].registers.first;
    unload(program);
    return first - WLS_VGPR0;
}

TEST(an_immediate_written_to_mode_replaces_it)
{
    assert_int_equal(last_result("s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 4), 0x2000\n"
                                 "v_mov_b32 v1, 0\n"),
                     513);
    assert_int_equal(last_result("s_set_vgpr_msb 0xc0\n"
                                 "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1\n"
                                 "v_mov_b32 v1, 0\n"),
                     1);
}

#define DISAGREEING_ON_SRC0 "s_cbranch_scc0 joined\ns_set_vgpr_msb 1\njoined:\n"

TEST(paths_may_disagree_on_a_field_that_is_not_used)
{
    assert_int_equal(last_result(DISAGREEING_ON_SRC0 "v_mov_b32 v1, s0\n"), 1);
}

TEST(paths_that_disagree_on_a_used_field_are_refused)
{
    loaded *program =
        load_assembly("gfx1250", ".type first,@function\nfirst:\ns_endpgm\n"
                                 ".type second,@function\nsecond:\n" DISAGREEING_ON_SRC0
                                 "v_mov_b32 v1, v2\ns_endpgm\n");
    wls_cfg cfg;
    wls_error error;
    assert_int_equal(wls_prepare_function(program->module, 1, &program->loader, &program->arena,
                                          &program->scratch, &cfg, &error),
                     WLS_ERR_UNSUPPORTED);
    assert_contains(error.message, "cannot tell which register `v2` is");
    unload(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_high_register_is_not_its_low_namesake),
        cmocka_unit_test(the_mode_carries_into_a_loop),
        cmocka_unit_test(an_immediate_written_to_mode_replaces_it),
        cmocka_unit_test(paths_may_disagree_on_a_field_that_is_not_used),
        cmocka_unit_test(paths_that_disagree_on_a_used_field_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
