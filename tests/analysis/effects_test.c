#include "analysis/effects.h"
#include "analysis/liveness.h"
#include "support/load.h"
#include "support/unit.h"

static wls_registers vgpr(unsigned number)
{
    return (wls_registers){(uint16_t)(WLS_VGPR0 + number), 1};
}

static wls_registers sgpr(unsigned number)
{
    return (wls_registers){(uint16_t)number, 1};
}

/* What an instruction of the text does to a register, as the bits of an effect. */
static unsigned effect_on(const char *text, uint32_t instruction, wls_registers registers)
{
    loaded *program = load_assembly("gfx900", text);
    wls_effect_list effects;
    wls_effects_at(wls_analyses_of(&program->cfg), instruction, &effects);
    unsigned how = 0;
    for (unsigned bit = WLS_READS; bit <= WLS_SURELY_WRITES; bit <<= 1)
        how |= wls_affects(&effects, bit, registers) ? bit : 0;
    unload(program);
    return how;
}

enum {
    SURE = WLS_MAY_WRITE | WLS_SURELY_WRITES
};

TEST(a_partial_write_is_not_sure)
{
    assert_int_equal(effect_on("v_mov_b32 v1, v2", 0, vgpr(1)), SURE);
    assert_int_equal(effect_on("v_mov_b32 v1, v2", 0, vgpr(2)), WLS_READS);
    assert_int_equal(effect_on("v_mac_f32 v1, v2, v3", 0, vgpr(1)), SURE | WLS_READS);
    assert_int_equal(effect_on("v_writelane_b32 v1, s0, 3", 0, vgpr(1)), WLS_MAY_WRITE);
    assert_int_equal(effect_on("s_cmov_b32 s1, s0", 0, sgpr(1)), WLS_MAY_WRITE);
}

TEST(an_indexed_operand_reaches_to_the_end_of_its_file)
{
    const char *text = "s_set_gpr_idx_on s0, gpr_idx(DST)\nv_mov_b32 v4, v1\n"
                       "s_set_gpr_idx_off\nv_mov_b32 v4, v1\ns_movreld_b32 s4, s1\n";
    assert_int_equal(effect_on(text, 1, vgpr(3)), 0);
    assert_int_equal(effect_on(text, 1, vgpr(4)), WLS_MAY_WRITE);
    assert_int_equal(effect_on(text, 1, vgpr(200)), WLS_MAY_WRITE);
    assert_int_equal(effect_on(text, 1, sgpr(WLS_M0)), WLS_READS);
    assert_int_equal(effect_on(text, 3, vgpr(200)), 0);
    assert_int_equal(effect_on(text, 4, sgpr(90)), WLS_MAY_WRITE);
}

TEST(vskip_makes_vector_writes_unsure)
{
    assert_int_equal(effect_on("s_setvskip s0, 0\nv_mov_b32 v1, v2", 1, vgpr(1)), WLS_MAY_WRITE);
    assert_int_equal(effect_on("s_setvskip 1, 0\nv_mov_b32 v1, v2", 1, vgpr(1)), 0);
    assert_int_equal(effect_on("s_setvskip 1, 0\ns_mov_b32 s1, 0", 1, sgpr(1)), SURE);
}

TEST(a_call_reads_arguments_and_may_write_anything)
{
    const char *text = "s_swappc_b64 s[30:31], s[4:5]\ns_endpgm";
    assert_int_equal(effect_on(text, 0, vgpr(0)), WLS_READS | WLS_MAY_WRITE);
    assert_int_equal(effect_on(text, 0, vgpr(40)), WLS_MAY_WRITE);
}

TEST(liveness_follows_loops)
{
    loaded *program = load_assembly("gfx900", "  v_mov_b32 v1, 0\n"
                                              "  v_mov_b32 v2, 0\n"
                                              "loop:\n"
                                              "  v_mov_b32 v2, v1\n"
                                              "  s_cbranch_scc1 loop\n"
                                              "  ds_write_b32 v0, v2\n"
                                              "  s_endpgm\n");
    wls_analyses *analyses = wls_analyses_of(&program->cfg);
    wls_registers first_four = {WLS_VGPR0, 4};
    wls_register_set live;
    wls_live_in(analyses, 1, &live);
    assert_int_equal(wls_count_registers(&live, first_four), 2);
    assert_false(wls_has_any_register(&live, vgpr(2)));
    wls_live_out(analyses, 1, &live);
    assert_int_equal(wls_count_registers(&live, first_four), 3);
    wls_live_before(analyses, 0, 0, &live);
    assert_int_equal(wls_count_registers(&live, first_four), 1);
    unload(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_partial_write_is_not_sure),
        cmocka_unit_test(an_indexed_operand_reaches_to_the_end_of_its_file),
        cmocka_unit_test(vskip_makes_vector_writes_unsure),
        cmocka_unit_test(a_call_reads_arguments_and_may_write_anything),
        cmocka_unit_test(liveness_follows_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
