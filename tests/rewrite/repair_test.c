/* Which waits and cures a repair adds, and where. */
#include "rewrite/fixing.h"
#include "support/unit.h"

#define FIVE_TIMES(text) text text text text text
#define FIFTEEN_WRITES                                                                             \
    FIVE_TIMES(" ds_write_b32 v9, v8\n ds_write_b32 v9, v7\n ds_write_b32 v9, v6\n")

TEST(waits_are_as_late_and_as_weak_as_will_do)
{
    assert_fix("gfx942", REPAIR,
               " global_load_dword v0, v[8:9], off\n"
               " global_load_dword v1, v[8:9], off\n"
               " v_mov_b32 v2, 0\n"
               "+ s_waitcnt vmcnt(1)\n"
               " v_mov_b32 v3, v0\n"
               "+ s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v4, v1\n"
               " s_endpgm\n");
}

TEST(each_target_has_its_own_spelling)
{
    assert_fix("gfx1100", REPAIR,
               " global_load_b32 v0, v[8:9], off\n"
               " ds_load_b32 v1, v9\n"
               "+ s_waitcnt vmcnt(0) lgkmcnt(0)\n"
               " v_add_f32 v2, v0, v1\n"
               " s_endpgm\n");
    assert_fix("gfx1200", REPAIR,
               " global_load_b32 v0, v[8:9], off\n"
               " ds_load_b32 v1, v9\n"
               " s_load_b32 s0, s[4:5], 0\n"
               "+ s_wait_loadcnt_dscnt 0x0\n"
               "+ s_wait_kmcnt 0x0\n"
               " v_fma_f32 v2, v0, v1, s0\n"
               " s_endpgm\n");
}

TEST(a_neighbour_is_strengthened_and_never_weakened)
{
    assert_fix("gfx942", REPAIR,
               " global_load_dword v0, v[8:9], off\n"
               " ds_read_b32 v1, v9\n"
               " ds_read_b32 v2, v9\n"
               "- s_waitcnt lgkmcnt(0) ; both reads\n"
               "+ s_waitcnt vmcnt(0) lgkmcnt(0) ; both reads\n"
               " s_nop 0\n"
               " v_add_f32 v3, v0, v1\n"
               " s_endpgm\n");
    /* On gfx12 only some counters share an instruction. */
    assert_fix("gfx1200", REPAIR,
               " s_load_b32 s0, s[4:5], 0\n"
               " global_load_b32 v0, v[8:9], off\n"
               "- s_wait_loadcnt 0x1\n"
               "+ s_wait_loadcnt 0x0\n"
               "+ s_wait_kmcnt 0x0\n"
               " v_add_f32 v3, s0, v0\n"
               " s_endpgm\n");
    /* A wait above a label is not on every path. */
    assert_fix("gfx942", REPAIR,
               " s_load_dword s0, s[4:5], 0\n"
               " s_cbranch_scc1 join\n"
               " s_waitcnt vmcnt(0)\n"
               "join:\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v0, s0\n"
               " s_endpgm\n");
}

TEST(events_wait_less_than_brackets)
{
    assert_fix("gfx942", REPAIR,
               " s_load_dword s0, s[4:5], 0\n"
               " ds_read_b32 v0, v9\n"
               " ds_read_b32 v1, v9\n"
               "+ s_waitcnt lgkmcnt(1)\n"
               " v_mov_b32 v4, v0\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v5, v1\n"
               " v_mov_b32 v6, s0\n"
               " s_endpgm\n");
    assert_fix("gfx942", BRACKETS,
               " s_load_dword s0, s[4:5], 0\n"
               " ds_read_b32 v0, v9\n"
               " ds_read_b32 v1, v9\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v4, v0\n"
               " v_mov_b32 v5, v1\n"
               " v_mov_b32 v6, s0\n"
               " s_endpgm\n");
    /* A message shares the counter. */
    assert_fix("gfx900", REPAIR,
               " ds_read_b32 v0, v9\n"
               " ds_read_b32 v1, v9\n"
               " s_sendmsg sendmsg(MSG_INTERRUPT)\n"
               "+ s_waitcnt lgkmcnt(1)\n"
               " v_mov_b32 v4, v0\n"
               " s_endpgm\n");
    /* The two kinds never share a path. */
    assert_fix("gfx1030", REPAIR,
               " s_cbranch_scc1 other\n"
               " s_load_dword s0, s[4:5], 0\n"
               " s_branch join\n"
               "other:\n"
               " ds_read_b32 v0, v9\n"
               " ds_read_b32 v1, v9\n"
               " ds_read_b32 v2, v9\n"
               "join:\n"
               "+ s_waitcnt lgkmcnt(2)\n"
               " v_mov_b32 v4, v0\n"
               " s_endpgm\n");
    /* Nor does FLAT leak across a join. */
    assert_fix("gfx942", REPAIR,
               " s_cbranch_scc1 other\n"
               " flat_store_dword v[8:9], v7\n"
               " s_branch join\n"
               "other:\n"
               " global_load_dword v0, v[8:9], off\n"
               " global_load_dword v1, v[8:9], off\n"
               "join:\n"
               "+ s_waitcnt vmcnt(1)\n"
               " v_mov_b32 v4, v0\n"
               " s_endpgm\n");
}

TEST(no_wait_survives_from_an_early_round)
{
    assert_fix("gfx942", REPAIR,
               " global_load_dword v0, v[8:9], off\n"
               " global_load_dword v1, v[8:9], off\n"
               "loop:\n"
               "+ s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v4, v0\n"
               " v_mov_b32 v5, v1\n"
               " global_load_dword v1, v[8:9], off\n"
               " global_load_dword v0, v[8:9], off\n"
               " s_cbranch_scc1 loop\n"
               " s_endpgm\n");
    assert_fix("gfx942", REPAIR,
               " global_load_dword v0, v[8:9], off\n"
               "loop:\n"
               "+ s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v4, v1\n"
               " s_cbranch_vccz skip\n"
               " v_mov_b32 v5, v0\n"
               "skip:\n"
               " global_load_dword v1, v[8:9], off\n"
               " s_cbranch_scc1 loop\n"
               " v_mov_b32 v6, v0\n"
               " s_endpgm\n");
}

TEST(a_wait_stays_out_of_a_loop_that_does_not_need_it)
{
    assert_fix("gfx900", REPAIR,
               " global_load_dword v0, v[8:9], off\n"
               " global_load_dword v1, v[8:9], off\n"
               "+ s_waitcnt vmcnt(1)\n"
               "loop:\n"
               " v_mov_b32 v4, v0\n"
               " global_store_dword v[8:9], v4, off\n"
               " s_cbranch_scc1 loop\n"
               "+ s_waitcnt vmcnt(1)\n"
               " v_mov_b32 v5, v1\n"
               " s_endpgm\n");
    assert_fix("gfx1200", REPAIR,
               " ds_load_b32 v0, v9\n"
               " ds_load_b32 v1, v9\n"
               "+ s_wait_dscnt 0x1\n"
               "loop:\n"
               " v_mov_b32 v4, v0\n"
               " s_cbranch_scc1 loop\n"
               "+ s_wait_dscnt 0x0\n"
               " v_mov_b32 v5, v1\n"
               " s_endpgm\n");
    /* Each counter leaves as many loops as it can, and a path that skips them is spared. */
    assert_fix("gfx942", REPAIR,
               " s_load_dword s0, s[4:5], 0\n"
               " s_cbranch_execz done\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               "outer:\n"
               " global_load_dword v0, v[8:9], off\n"
               "+ s_waitcnt vmcnt(0)\n"
               "inner:\n"
               " v_add_f32 v4, s0, v0\n"
               " s_cbranch_scc1 inner\n"
               " s_cbranch_vccz outer\n"
               "done:\n"
               " s_endpgm\n");
    /* A loop that is entered by a branch. */
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " s_branch test\n"
               "body:\n"
               " v_mov_b32 v4, v0\n"
               "test:\n"
               " s_cbranch_scc1 body\n"
               " s_endpgm\n");
}

TEST(so_does_a_wait_that_cures_a_hazard)
{
    assert_fix("gfx1200", REPAIR,
               " v_add_f32_e64 v0, s0, s2\n"
               " s_mov_b32 s0, 0\n"
               "+ s_wait_alu depctr_sa_sdst(0)\n"
               "loop:\n"
               " v_mov_b32 v1, s0\n"
               " s_cbranch_scc1 loop\n"
               " s_endpgm\n");
    /* But not where the loop starts the hazard again. */
    assert_fix("gfx1200", REPAIR,
               " v_add_f32_e64 v0, s0, s2\n"
               " s_mov_b32 s0, 0\n"
               "loop:\n"
               "+ s_wait_alu depctr_sa_sdst(0)\n"
               " v_mov_b32 v1, s0\n"
               " s_mov_b32 s0, 1\n"
               " v_mov_b32 v2, 0\n"
               " s_cbranch_scc1 loop\n"
               " s_endpgm\n");
}

TEST(what_is_added_is_cautious)
{
    /* Some sources let a FLAT access disorder the other loads. */
    assert_fix("gfx942", REPAIR,
               " global_load_dword v0, v[8:9], off\n"
               " global_load_dword v1, v[8:9], off\n"
               " global_load_dword v2, v[8:9], off\n"
               " flat_load_dword v3, v[8:9]\n"
               "+ s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v4, v0\n"
               " s_endpgm\n");
    /* Code with no waits at all does not rely on a full counter stalling. */
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n" FIFTEEN_WRITES "+ s_waitcnt lgkmcnt(14)\n"
               " v_mov_b32 v4, v0\n"
               " s_endpgm\n");
}

TEST(what_the_check_accepts_is_left_alone_unless_strict)
{
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v0, v9\n" FIFTEEN_WRITES " v_mov_b32 v4, v0\n"
               " s_waitcnt lgkmcnt(0)\n"
               " s_endpgm\n");
    assert_fix("gfx942", STRICT,
               " ds_read_b32 v0, v9\n" FIFTEEN_WRITES "+ s_waitcnt lgkmcnt(14)\n"
               " v_mov_b32 v4, v0\n"
               " s_waitcnt lgkmcnt(0)\n"
               " s_endpgm\n");
    /* A warning. */
    assert_fix("gfx942", REPAIR,
               " ds_write_b32 v9, v0\n"
               " s_barrier\n"
               " s_endpgm\n");
    assert_fix("gfx942", STRICT,
               " ds_write_b32 v9, v0\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " s_barrier\n"
               " s_endpgm\n");
}

TEST(a_path_that_cannot_run_gets_no_wait)
{
    assert_fix("gfx942", REPAIR,
               " s_cmp_eq_u32 s8, 1\n"
               " s_cbranch_scc1 skip\n"
               " global_load_dword v0, v[8:9], off\n"
               "skip:\n"
               " s_cmp_eq_u32 s8, 1\n"
               " s_cbranch_scc0 done\n"
               " v_mov_b32 v0, 0\n"
               "done:\n"
               " s_waitcnt vmcnt(0)\n"
               " s_endpgm\n");
    assert_fix("gfx942", ALL_PATHS,
               " s_cmp_eq_u32 s8, 1\n"
               " s_cbranch_scc1 skip\n"
               " global_load_dword v0, v[8:9], off\n"
               "skip:\n"
               " s_cmp_eq_u32 s8, 1\n"
               " s_cbranch_scc0 done\n"
               "+ s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v0, 0\n"
               "done:\n"
               " s_waitcnt vmcnt(0)\n"
               " s_endpgm\n");
}

TEST(a_silenced_line_is_left_alone)
{
    assert_fix("gfx942", REPAIR,
               " global_load_dword v0, v[8:9], off\n"
               " ds_read_b32 v1, v9\n"
               " v_mov_b32 v4, v0 ; waitless: ignore\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v5, v1\n"
               " v_exp_f32 v6, v5\n"
               " v_mov_b32 v7, v6 ; waitless: ignore(hazard)\n"
               " s_endpgm\n");
}

TEST(a_function_waits_at_its_entry_and_return)
{
    assert_fix("gfx942", REPAIR,
               "helper:\n"
               "+ s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n"
               " global_load_dword v0, v[0:1], off\n"
               "+ s_waitcnt vmcnt(0)\n"
               " s_setpc_b64 s[30:31]\n");
}

TEST(a_new_wait_counts_as_a_wait_state)
{
    assert_fix("gfx942", REPAIR,
               " ds_read_b32 v2, v9\n"
               " v_readfirstlane_b32 s0, v8\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               "+ s_nop 3\n"
               " buffer_store_dword v2, off, s[0:3], 0\n"
               " s_endpgm\n");
}

TEST(each_kind_of_cure_is_written)
{
    assert_fix("gfx942", REPAIR,
               " v_readfirstlane_b32 s0, v8\n"
               "- s_nop 1\n"
               "+ s_nop 4\n"
               " buffer_store_dword v2, off, s[0:3], 0\n"
               " s_endpgm\n");
    /* One s_nop gives 16 wait states at most. */
    assert_fix("gfx90a", REPAIR,
               " v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]\n"
               "+ s_nop 15\n"
               "+ s_nop 2\n"
               " v_accvgpr_read_b32 v4, a0\n"
               " s_endpgm\n");
    assert_fix("gfx1100", REPAIR,
               " v_exp_f32 v0, v1\n"
               "- s_waitcnt_depctr depctr_sa_sdst(0)\n"
               "+ s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_vdst(0)\n"
               " v_mov_b32 v2, v0\n"
               " s_endpgm\n");
    assert_fix("gfx1010", REPAIR,
               " v_cmpx_eq_u32 v0, v1\n"
               "+ v_mov_b32 v3, v3\n"
               " v_permlane16_b32 v2, v3, s0, s1\n"
               " s_endpgm\n");
    assert_fix("gfx1100", REPAIR,
               " v_mov_b32 v1, v0\n"
               "- lds_param_load v0, attr0.x wait_vdst:7\n"
               "+ lds_param_load v0, attr0.x wait_vdst:0\n"
               " s_endpgm\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_are_as_late_and_as_weak_as_will_do),
        cmocka_unit_test(each_target_has_its_own_spelling),
        cmocka_unit_test(a_neighbour_is_strengthened_and_never_weakened),
        cmocka_unit_test(events_wait_less_than_brackets),
        cmocka_unit_test(no_wait_survives_from_an_early_round),
        cmocka_unit_test(a_wait_stays_out_of_a_loop_that_does_not_need_it),
        cmocka_unit_test(so_does_a_wait_that_cures_a_hazard),
        cmocka_unit_test(what_is_added_is_cautious),
        cmocka_unit_test(what_the_check_accepts_is_left_alone_unless_strict),
        cmocka_unit_test(a_path_that_cannot_run_gets_no_wait),
        cmocka_unit_test(a_silenced_line_is_left_alone),
        cmocka_unit_test(a_function_waits_at_its_entry_and_return),
        cmocka_unit_test(a_new_wait_counts_as_a_wait_state),
        cmocka_unit_test(each_kind_of_cure_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
