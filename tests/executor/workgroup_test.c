/* The workgroup executor against results worked out by hand. */
#include "executor/alu.h"
#include "executor/workgroup.h"
#include "support/load.h"
#include "support/unit.h"

/* Runs the lines with v0 holding each lane's number, and gives one lane of v1. */
static uint32_t v1_after(const char *target, const char *text, unsigned lane)
{
    loaded *program = load_assembly(target, text);
    const wls_function *function = program->cfg.function;
    wave_registers *wave = new_wave_registers(&program->arena, &function->target);
    for (unsigned i = 0; i < MOST_LANES; i++)
        lanes_of(wave, WLS_VGPR0)[i] = i;
    for (uint32_t i = 0; i < function->instruction_count; i++)
        run_operation(wave, wls_operation_at(function, i));
    uint32_t value = lanes_of(wave, WLS_VGPR0 + 1)[lane];
    unload(program);
    return value;
}

TEST(lanes_get_the_values_of_the_guides)
{
    static const struct {
        const char *target, *text;
        unsigned lane;
        uint32_t value;
    } cases[] = {
        {"gfx942", "v_lshlrev_b32 v1, 2, v0", 5, 20},
        {"gfx942", "v_subrev_u32 v1, 7, v0", 5, 0xfffffffe},
        {"gfx942", "v_sub_u32_e64 v1, v0, 7 clamp", 5, 0},
        {"gfx942", "v_mad_i32_i24 v1, v0, -2, 1", 5, 0xfffffff7},
        {"gfx942", "v_mbcnt_lo_u32_b32 v1, -1, 0\nv_mbcnt_hi_u32_b32 v1, -1, v1", 41, 41},
        {"gfx942", "v_bfe_i32 v1, v0, 1, 2", 5, 0xfffffffe},
        {"gfx942", "s_mov_b32 s0, 0x0c000c04\nv_perm_b32 v1, v0, 9, s0", 5, 0x00090005},
        {"gfx942", "v_add_co_u32 v2, vcc, -3, v0\nv_addc_co_u32 v1, vcc, 0, v0, vcc", 5, 6},
        {"gfx942", "v_mad_u64_u32 v[0:1], s[0:1], v0, -1, 0", 5, 4},
        {"gfx942", "v_cmp_gt_u32 vcc, 4, v0\nv_cndmask_b32 v1, 9, v0, vcc", 5, 9},
        {"gfx942", "v_cmpx_gt_u32 vcc, 4, v0\nv_mov_b32 v1, 1", 5, 0},
        {"gfx942", "s_and_saveexec_b64 s[0:1], 32\nv_mov_b32 v1, s1", 5, 0xffffffff},
        {"gfx942", "s_movk_i32 s0, 0xfff0\ns_bfe_u32 s0, s0, 0x80002\nv_mov_b32 v1, s0", 0, 0xfc},
        {"gfx942", "s_add_u32 s0, -1, 2\ns_addc_u32 s1, 3, 0\nv_mov_b32 v1, s1", 0, 4},
        {"gfx942", "v_mov_b32_dpp v1, v0 row_shr:2", 21, 19},
        {"gfx942", "v_mov_b32 v1, 7\nv_mov_b32_dpp v1, v0 row_shr:2", 17, 7},
        {"gfx942", "v_mov_b32_dpp v1, v0 quad_perm:[3,2,1,0]", 5, 6},
        {"gfx942", "v_mov_b32 v2, 0x300\nv_add_u32_sdwa v1, v0, v2 src1_sel:BYTE_1", 5, 8},
        {"gfx942", "v_readlane_b32 s0, v0, 9\nv_writelane_b32 v1, s0, 5", 5, 9},
        {"gfx942", "v_mov_b32 v2, 36\nds_bpermute_b32 v1, v2, v0", 5, 9},
        {"gfx942", "ds_swizzle_b32 v1, v0 offset:0x81f", 5, 7},
        {"gfx942", "v_cvt_f32_u32 v1, v0\nv_mul_f32 v1, 0.5, v1\nv_cvt_u32_f32 v1, v1", 9, 4},
        {"gfx942", "v_pk_add_u16 v1, v0, v0 op_sel_hi:[0,0]", 5, 0x000a000a},
        {"gfx942", "s_set_gpr_idx_on 1, gpr_idx(DST)\nv_mov_b32 v0, 8", 5, 8},
        {"gfx950", "v_permlane32_swap_b32 v0, v1", 5, 37},
        {"gfx950", "v_bitop3_b32 v1, v0, 6, 8 bitop3:0xea", 5, 12},
        {"gfx1100", "v_dual_mov_b32 v0, 1 :: v_dual_add_nc_u32 v1, 2, v0", 5, 7},
        {"gfx1100", "v_permlanex16_b32 v1, v0, 2, 0", 0, 18},
        {"gfx1100", "v_mov_b32 v1, -1\nv_add_nc_u16 v1, v0, 1", 5, 0xffff0006},
    };
    for (unsigned i = 0; i < WLS_COUNT_OF(cases); i++) {
        uint32_t value = v1_after(cases[i].target, cases[i].text, cases[i].lane);
        if (value != cases[i].value)
            fail_msg("%s\ngives %#x, not %#x", cases[i].text, value, cases[i].value);
    }
}

TEST(an_unknown_opcode_is_a_function_of_its_inputs)
{
    uint32_t plain = v1_after("gfx942", "v_add_f32 v1, 1.0, v0", 5);
    assert_int_equal(plain, v1_after("gfx942", "v_mov_b32 v7, v0\nv_add_f32_e64 v1, v7, 1.0", 5));
    assert_int_not_equal(plain, v1_after("gfx942", "v_add_f32 v1, 1.0, v0", 6));
    assert_int_not_equal(plain, v1_after("gfx942", "v_add_f32 v1, 1.0, -v0", 5));
    assert_int_not_equal(plain, v1_after("gfx942", "v_add_f32 v1, 1.0, v0 clamp", 5));
    assert_int_not_equal(plain, v1_after("gfx942", "v_max_f32 v1, 1.0, v0", 5));
}

static const char exchange[] = "v_lshlrev_b32 v1, 2, v0\n"
                               "v_xor_b32 v2, 0x100, v1\n"
                               "ds_write_b32 v1, v0\n"
                               "%s\n"
                               "ds_read_b32 v3, v2\n"
                               "s_waitcnt lgkmcnt(0)\n"
                               "%s\n"
                               "s_endpgm\n";
static const char store_it[] = "global_store_dword v1, v3, s[0:1]";

static group_run run_exchange(wls_arena *arena, const char *target, const char *between,
                              const char *after)
{
    loaded *program = load_assembly(target, wls_format(arena, exchange, between, after));
    group_launch launch = {.size = {128}, .records_effects = true};
    group_run run = run_workgroup(arena, program->cfg.function, &launch);
    unload(program);
    return run;
}

TEST(a_wait_and_then_a_barrier_order_two_waves)
{
    wls_arena arena = {0};
    group_run run = run_exchange(&arena, "gfx942", "s_waitcnt lgkmcnt(0)\ns_barrier", store_it);
    assert_int_equal(run.ending, GROUP_FINISHED);
    assert_int_equal(run.races.count, 0);
    assert_int_equal(run.effects.count, 2 * 128 + 2);
    const group_effect *last = &run.effects.items[run.effects.count - 1];
    assert_int_equal(last->data[0], (last->wave * 64 + last->lane) ^ 64);

    const char *const broken[] = {"s_waitcnt lgkmcnt(0)", "s_barrier",
                                  "s_barrier\ns_waitcnt lgkmcnt(0)"};
    for (unsigned i = 0; i < WLS_COUNT_OF(broken); i++) {
        run = run_exchange(&arena, "gfx942", broken[i], store_it);
        assert_int_equal(run.races.count, 1);
        assert_true(run.races.items[0].harmful);
        assert_int_not_equal(run.races.items[0].first_wave, run.races.items[0].second_wave);
    }
    assert_false(run_exchange(&arena, "gfx942", "s_barrier", "").races.items[0].harmful);
    wls_arena_free(&arena);
}

TEST(a_split_barrier_orders_what_is_done_at_its_signal)
{
    wls_arena arena = {0};
    const char *early = "s_wait_dscnt 0\ns_barrier_signal -1\ns_barrier_wait -1";
    const char *late = "s_barrier_signal -1\ns_wait_dscnt 0\ns_barrier_wait -1";
    assert_int_equal(run_exchange(&arena, "gfx1200", early, store_it).races.count, 0);
    assert_int_equal(run_exchange(&arena, "gfx1200", late, store_it).races.count, 1);
    assert_int_equal(run_exchange(&arena, "gfx1200", "s_barrier_wait -1", "").ending,
                     GROUP_DEADLOCKED);
    wls_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_get_the_values_of_the_guides),
        cmocka_unit_test(an_unknown_opcode_is_a_function_of_its_inputs),
        cmocka_unit_test(a_wait_and_then_a_barrier_order_two_waves),
        cmocka_unit_test(a_split_barrier_orders_what_is_done_at_its_signal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
