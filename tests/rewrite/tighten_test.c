/* What --tighten takes out, and what it must not. */
#include "rewrite/fixing.h"
#include "support/unit.h"

/* Reading two register pairs as lane masks arms the mask-write hazard for them. */
#define ARM " v_cndmask_b32 v6, v1, v2, s[0:1]\n v_cndmask_b32 v7, v1, v2, s[2:3]\n"

TEST(a_wait_that_is_already_met_is_dropped)
{
    assert_fix("gfx942", TIGHTEN,
               " global_load_dword v0, v[8:9], off\n"
               "- s_waitcnt vmcnt(0) lgkmcnt(0)\n"
               "+ s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v4, v0\n"
               "- s_waitcnt vmcnt(0)\n"
               " global_store_dword v[8:9], v4, off\n"
               "- s_waitcnt vmcnt(1)\n"
               " s_endpgm\n");
}

TEST(a_wait_sinks_past_arithmetic)
{
    assert_fix("gfx942", TIGHTEN,
               " global_load_dword v0, v[8:9], off\n"
               "- s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v2, 1\n"
               " v_mov_b32 v3, 2\n"
               "+ s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v4, v0\n"
               " s_endpgm\n");
}

TEST(a_wait_is_split)
{
    assert_fix("gfx942", TIGHTEN,
               " s_load_dword s0, s[4:5], 0\n"
               " ds_read_b32 v0, v9\n"
               " ds_read_b32 v1, v9\n"
               " ds_read_b32 v2, v9\n"
               "- s_waitcnt lgkmcnt(0)\n"
               "+ s_waitcnt lgkmcnt(2)\n"
               " v_mov_b32 v4, v0\n"
               "+ s_waitcnt lgkmcnt(1)\n"
               " v_mov_b32 v5, v1\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " v_mov_b32 v6, v2\n"
               " v_mov_b32 v7, s0\n"
               " s_endpgm\n");
}

TEST(a_wait_sinks_past_a_loop_of_arithmetic)
{
    assert_fix("gfx1200", TIGHTEN,
               " ds_load_b32 v0, v9\n"
               " ds_load_b32 v1, v9\n"
               "- s_wait_dscnt 0x0\n"
               "+ s_wait_dscnt 0x1\n"
               "loop:\n"
               " v_mov_b32 v4, v0\n"
               " s_cbranch_scc1 loop\n"
               "+ s_wait_dscnt 0x0\n"
               " v_mov_b32 v5, v1\n"
               " s_endpgm\n");
}

TEST(a_wait_that_may_be_a_fence_holds_at_the_next_observer)
{
    assert_fix("gfx942", TIGHTEN,
               " global_store_dword v[8:9], v0, off\n"
               " s_waitcnt vmcnt(0)\n"
               " global_store_dword v[10:11], v1, off\n"
               " s_endpgm\n");
    /* On one arm only. */
    assert_fix("gfx942", TIGHTEN,
               " global_store_dword v[8:9], v0, off\n"
               " s_cbranch_scc1 flag\n"
               " s_waitcnt vmcnt(0)\n"
               "flag:\n"
               " global_store_dword v[10:11], v1, off\n"
               " s_endpgm\n");
    /* A register's wait may also serve a later release. */
    assert_fix("gfx900", TIGHTEN,
               " ds_read_b32 v0, v9\n"
               " ds_write_b32 v9, v1\n"
               "- s_waitcnt lgkmcnt(0)\n"
               "+ s_waitcnt lgkmcnt(1)\n"
               " v_mul_f32 v4, v0, v0\n"
               " v_mul_f32 v4, v4, v4\n"
               " v_mul_f32 v4, v4, v4\n"
               "+ s_waitcnt lgkmcnt(0)\n"
               " global_store_dword v[10:11], v4, off\n"
               " s_endpgm\n");
    /* The loop's store is an observer. */
    assert_fix("gfx900", TIGHTEN,
               " global_load_dword v0, v[8:9], off\n"
               " global_load_dword v1, v[8:9], off\n"
               " s_waitcnt vmcnt(0)\n"
               "loop:\n"
               " v_mov_b32 v4, v0\n"
               " global_store_dword v[8:9], v4, off\n"
               " s_cbranch_scc1 loop\n"
               " v_mov_b32 v5, v1\n"
               " s_endpgm\n");
    assert_fix("gfx942", TIGHTEN,
               " global_load_dword v0, v[8:9], off\n"
               " s_waitcnt vmcnt(0)\n"
               " s_memtime s[0:1]\n"
               " v_mov_b32 v4, v0\n"
               " s_endpgm\n");
}

TEST(nothing_is_known_at_a_function_entry_or_after_a_call)
{
    assert_fix("gfx942", TIGHTEN,
               "helper:\n"
               " s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n"
               " s_swappc_b64 s[32:33], s[4:5]\n"
               " s_waitcnt vmcnt(0)\n"
               " s_setpc_b64 s[30:31]\n");
}

TEST(doubtful_waits_stay)
{
    /* FLAT is not taken to be global. */
    assert_fix("gfx803", TIGHTEN,
               " flat_load_dword v0, v[8:9]\n"
               " flat_load_dword v1, v[8:9]\n"
               " s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v4, v0\n"
               " v_mov_b32 v4, 0\n"
               " v_mov_b32 v5, v1\n"
               " s_endpgm\n");
    assert_fix("gfx1200", TIGHTEN,
               " s_wait_idle\n"
               " s_waitcnt 0\n"
               " s_endpgm\n");
    assert_fix("gfx942", TIGHTEN,
               " s_waitcnt vmcnt(0) ; waitless: ignore\n"
               " s_endpgm\n");
}

TEST(a_wait_that_is_also_a_wait_state_stays)
{
    assert_fix("gfx942", TIGHTEN,
               " v_exp_f32 v0, v1\n"
               " s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v2, v0\n"
               "- s_waitcnt vmcnt(0)\n"
               " v_mov_b32 v3, v0\n"
               " s_endpgm\n");
    /* This one parts two loads that could not be replayed together. */
    assert_fix("gfx942:xnack+", TIGHTEN,
               " global_load_dword v0, v[0:1], off\n"
               " s_waitcnt lgkmcnt(0)\n"
               " global_load_dword v2, v[8:9], off\n"
               " s_endpgm\n");
}

TEST(without_fences_only_registers_matter)
{
    assert_fix("gfx942", NO_FENCES,
               " global_load_dword v0, v[8:9], off\n"
               "- s_waitcnt vmcnt(0)\n"
               " global_load_dword v1, v[8:9], off offset:4\n"
               "- s_waitcnt vmcnt(0)\n"
               "+ s_waitcnt vmcnt(1)\n"
               " global_store_dword v[10:11], v0, off\n"
               "- s_waitcnt vmcnt(0)\n"
               "+ s_waitcnt vmcnt(1)\n"
               " global_store_dword v[12:13], v1, off\n"
               "- s_waitcnt vmcnt(0)\n"
               " s_endpgm\n");
}

TEST(without_fences_barriers_transfers_and_calls_keep_their_waits)
{
    assert_fix("gfx942", NO_FENCES,
               " ds_write_b32 v9, v0\n"
               " s_waitcnt lgkmcnt(0)\n"
               " global_store_dword v[10:11], v0, off\n"
               " s_waitcnt vmcnt(0)\n"
               " s_barrier\n"
               " s_endpgm\n");
    assert_fix("gfx942", NO_FENCES,
               " global_load_lds_dword v[8:9], off\n"
               " s_waitcnt vmcnt(0)\n"
               " ds_read_b32 v0, v7\n"
               " s_endpgm\n");
    assert_fix("gfx942", NO_FENCES,
               " global_store_dword v[10:11], v0, off\n"
               " s_waitcnt vmcnt(0)\n"
               " s_swappc_b64 s[30:31], s[4:5]\n"
               " s_endpgm\n");
}

TEST(nops_shrink_to_what_any_rule_needs)
{
    assert_fix("gfx942", TIGHTEN,
               " v_readfirstlane_b32 s0, v8\n"
               "- s_nop 7\n"
               "+ s_nop 3\n"
               " v_mov_b32 v3, 0\n"
               " buffer_store_dword v2, off, s[0:3], 0\n"
               "- s_nop 3\n"
               " s_endpgm\n");
    /* Only LLVM asks for wait states before a carry-in. */
    assert_fix("gfx942", TIGHTEN,
               " v_add_co_u32 v0, vcc, v1, v2\n"
               " s_nop 1\n"
               " v_addc_co_u32 v3, vcc, v4, v5, vcc\n"
               " s_endpgm\n");
}

TEST(nops_that_may_cure_a_hazard_from_another_function_stay)
{
    assert_fix("gfx942", TIGHTEN,
               " s_waitcnt 0\n"
               " s_nop 4\n"
               " v_mov_b32 v1, v0\n"
               " s_setpc_b64 s[30:31]\n");
    assert_fix("gfx942", TIGHTEN,
               " s_swappc_b64 s[30:31], s[8:9]\n"
               " s_branch on\n"
               "on:\n"
               " s_nop 15\n"
               " s_nop 3\n"
               "- s_nop 7\n"
               " v_mov_b32 v1, v0\n"
               " s_endpgm\n");
}

TEST(depctr_waits_merge_when_nothing_is_read_between)
{
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               ARM " s_mov_b64 s[0:1], 0\n"
                   "- s_waitcnt_depctr 0xfffe\n"
                   " v_cmp_eq_u32 s[2:3], v0, v1\n"
                   "- s_waitcnt_depctr 0xf1ff\n"
                   "+ s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_sdst(0)\n"
                   " v_add_f32_e64 v0, s0, s2\n"
                   " s_endpgm\n");
    /* By the minimum, which is not the bitwise AND. */
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               " v_cmp_eq_u32 s[0:1], v0, v1\n"
               "- s_waitcnt_depctr depctr_va_sdst(5)\n"
               " v_cmp_eq_u32 s[2:3], v0, v1\n"
               "- s_waitcnt_depctr depctr_va_sdst(6)\n"
               "+ s_waitcnt_depctr depctr_va_sdst(5)\n"
               " v_add_f32_e64 v0, s0, s2\n"
               " s_endpgm\n");
    /* Across blocks. */
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               ARM " s_cbranch_scc1 other\n"
                   " s_mov_b64 s[0:1], 0\n"
                   "- s_waitcnt_depctr 0xfffe\n"
                   " s_branch join\n"
                   "other:\n"
                   " s_mov_b64 s[0:1], -1\n"
                   "- s_waitcnt_depctr 0xfffe\n"
                   "join:\n"
                   " s_mov_b64 s[2:3], 0\n"
                   " s_waitcnt_depctr 0xfffe\n"
                   " v_add_f32_e64 v0, s0, s2\n"
                   " s_endpgm\n");
    /* Upward. */
    assert_fix("gfx1200", TIGHTEN,
               " v_add_f32_e64 v0, s0, s2\n"
               " s_mov_b32 s0, 0\n"
               " v_cmp_eq_u32 s2, v0, v1\n"
               "- s_wait_alu depctr_sa_sdst(0)\n"
               "+ s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0)\n"
               " v_mov_b32 v2, s0\n"
               "- s_wait_alu depctr_va_sdst(0)\n"
               " v_mov_b32 v3, s2\n"
               " s_endpgm\n");
}

TEST(a_field_that_guards_no_read_is_dropped)
{
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               ARM " s_mov_b64 s[0:1], 0\n"
                   " v_cmp_eq_u32 s[2:3], v0, v1\n"
                   "- s_waitcnt_depctr depctr_sa_sdst(0) depctr_va_sdst(0)\n"
                   "+ s_waitcnt_depctr depctr_sa_sdst(0)\n"
                   " v_mov_b32 v0, s0\n"
                   " s_endpgm\n");
}

TEST(a_write_and_a_read_that_had_a_wait_between_them_keep_one)
{
    /* No rule asks for these: the registers were never used as masks. */
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               " s_mov_b32 s0, 0\n"
               " s_waitcnt_depctr 0xfffe\n"
               " v_mov_b32 v0, s0\n"
               " s_mov_b32 s2, 0\n"
               " s_waitcnt_depctr 0xfffe\n"
               " v_mov_b32 v1, s2\n"
               " s_endpgm\n");
    /* The write is in another block. */
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               " s_mov_b32 s0, 0\n"
               " s_cbranch_scc1 head\n"
               " v_mov_b32 v3, 0\n"
               "head:\n"
               " s_waitcnt_depctr 0xfffe\n"
               " v_mov_b32 v0, s0\n"
               " s_mov_b32 s2, 0\n"
               " s_waitcnt_depctr 0xfffe\n"
               " v_mov_b32 v1, s2\n"
               " s_endpgm\n");
    /* A wait on another field does not end the write. */
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               " s_mov_b32 s0, 0\n"
               "- s_waitcnt_depctr 0xf1ff\n"
               " s_waitcnt_depctr 0xfffe\n"
               " v_mov_b32 v0, s0\n"
               " s_endpgm\n");
    /* A memory instruction's own waiting earns no credit. */
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               " s_mov_b32 s0, 0\n"
               " s_waitcnt_depctr 0xfffe\n"
               " buffer_store_b32 v0, off, s[0:3], 0\n"
               " s_endpgm\n");
    /* An indexed read may be of anything. */
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               " s_mov_b32 s20, 0\n"
               " s_waitcnt_depctr 0xfffe\n"
               " s_movrels_b32 s4, s8\n"
               " s_endpgm\n");
    /* Nothing sinks into a loop. */
    assert_fix("gfx1100", TIGHTEN | WAVE64,
               " v_cmp_eq_u32 s[2:3], v0, v1\n"
               " s_waitcnt_depctr 0xf1ff\n"
               "loop:\n"
               " s_mov_b32 s0, 0\n"
               " s_waitcnt_depctr 0xfffe\n"
               " v_add_f32_e64 v0, s0, s2\n"
               " s_cbranch_scc1 loop\n"
               " s_endpgm\n");
}

TEST(depctr_waits_that_serve_other_rules_stay)
{
    assert_fix("gfx1010", TIGHTEN,
               " s_mov_b32 s0, exec_lo\n"
               " s_waitcnt_depctr 0xfffe\n"
               " v_cmpx_eq_u32 v0, v1\n"
               " s_endpgm\n");
    assert_fix("gfx1100", TIGHTEN,
               " s_waitcnt_depctr depctr_va_vdst(0) depctr_sa_sdst(0)\n"
               " s_waitcnt_depctr depctr_vm_vsrc(0)\n"
               " s_endpgm\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_that_is_already_met_is_dropped),
        cmocka_unit_test(a_wait_sinks_past_arithmetic),
        cmocka_unit_test(a_wait_is_split),
        cmocka_unit_test(a_wait_sinks_past_a_loop_of_arithmetic),
        cmocka_unit_test(a_wait_that_may_be_a_fence_holds_at_the_next_observer),
        cmocka_unit_test(nothing_is_known_at_a_function_entry_or_after_a_call),
        cmocka_unit_test(doubtful_waits_stay),
        cmocka_unit_test(a_wait_that_is_also_a_wait_state_stays),
        cmocka_unit_test(without_fences_only_registers_matter),
        cmocka_unit_test(without_fences_barriers_transfers_and_calls_keep_their_waits),
        cmocka_unit_test(nops_shrink_to_what_any_rule_needs),
        cmocka_unit_test(nops_that_may_cure_a_hazard_from_another_function_stay),
        cmocka_unit_test(depctr_waits_merge_when_nothing_is_read_between),
        cmocka_unit_test(a_field_that_guards_no_read_is_dropped),
        cmocka_unit_test(a_write_and_a_read_that_had_a_wait_between_them_keep_one),
        cmocka_unit_test(depctr_waits_that_serve_other_rules_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
