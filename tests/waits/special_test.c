/* Calls, barriers, messages and the ordering hints. */
#include "waits/expect.h"

#define LOAD(number) "global_load_dword v" #number ", v[20:21], off\n"
#define STORE "global_store_dword v[20:21], v9, off\n"
#define USE(number) "v_mov_b32 v30, v" #number "\n"
#define ENTRY_WAIT "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)\n"
#define RETURN "s_setpc_b64 s[30:31]\n"
#define CALL "s_swappc_b64 s[30:31], s[4:5]\n"

TEST(a_missing_entry_wait_is_one_finding_on_the_first_instruction)
{
    expect_both("gfx900",
                "f:\n"
                "s_nop 0\n" USE(0) USE(1) RETURN,
                "2 entry-wait: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)");
    expect_both("gfx900",
                "f:\n"
                "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(1)\n" USE(0) RETURN,
                "2 entry-wait: s_waitcnt lgkmcnt(0)");
    expect_both("gfx1030", "f:\n" ENTRY_WAIT USE(0) RETURN, "");
    expect_both("gfx1200",
                "f:\n"
                "s_wait_loadcnt_dscnt 0\n"
                "s_wait_expcnt 0\n"
                "s_wait_samplecnt 0\n"
                "s_wait_bvhcnt 0\n" RETURN,
                "2 entry-wait: s_wait_kmcnt 0x0");
    expect_both("gfx1250",
                "f:\n"
                "s_wait_loadcnt_dscnt 0\n"
                "s_wait_kmcnt 0\n"
                "s_set_pc_i64 s[30:31]\n",
                "");
}

TEST(the_entry_cure_is_not_taken_to_be_inside_a_loop)
{
    expect_both("gfx1030",
                "f:\n"
                "s_nop 0\n"
                ".Lloop:\n" USE(0) LOAD(0) "s_cbranch_scc1 .Lloop\n" ENTRY_WAIT RETURN,
                "2 entry-wait: s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); "
                "4 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(a_return_leaves_only_the_store_counter_running)
{
    expect_both("gfx900", "f:\n" ENTRY_WAIT STORE RETURN, "4 return-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx1030", "f:\n" ENTRY_WAIT STORE RETURN, "");
    expect_both("gfx1030", "f:\n" ENTRY_WAIT LOAD(0) "ds_write_b32 v1, v2\n" RETURN,
                "5 return-wait: s_waitcnt vmcnt(0) lgkmcnt(0)");
    expect_both("gfx942", "f:\n" ENTRY_WAIT "buffer_inv sc1\n" RETURN, "");
    expect_both("gfx900", LOAD(0) "s_endpgm\n", "");
}

TEST(a_call_waits_only_for_its_own_registers)
{
    expect_both("gfx900",
                "s_load_dwordx2 s[4:5], s[0:1], 0\n"
                "s_waitcnt lgkmcnt(0)\n" LOAD(0) CALL USE(0) "s_endpgm\n",
                "");
    expect_both("gfx900", "s_load_dwordx2 s[4:5], s[0:1], 0\n" CALL "s_endpgm\n",
                "2 missing-wait: s_waitcnt lgkmcnt(0)");
}

TEST(a_jump_within_the_function_waits_for_nothing)
{
    expect_both("gfx900",
                "k:\n" LOAD(0) "s_call_b64 s[8:9], .Lsub\n"
                               "s_endpgm\n"
                               ".Lsub:\n" USE(0) "s_setpc_b64 s[8:9]\n",
                "6 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(old_barriers_need_every_counter_at_zero)
{
    expect_both("gfx908",
                STORE "s_load_dword s8, s[0:1], 0\n"
                      "s_barrier\n",
                "3 barrier-wait: s_waitcnt vmcnt(0) lgkmcnt(0)");
    expect_both("gfx908",
                STORE "s_waitcnt vmcnt(0)\n"
                      "s_barrier\n",
                "");
    expect_both("gfx90a", LOAD(0) "s_barrier\n" USE(0), "3 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(a_barrier_signal_writes_scc_late)
{
    expect_both("gfx1200",
                "s_barrier_signal_isfirst -1\n"
                "s_cselect_b32 s0, 1, 0\n",
                "2 missing-wait: s_wait_kmcnt 0x0");
    expect_both("gfx1200",
                "s_barrier_signal_isfirst -1\n"
                "s_barrier_wait -1\n"
                "s_cselect_b32 s0, 1, 0\n",
                "");
    expect_both("gfx1200",
                "s_barrier_signal_isfirst -1\n"
                "s_barrier_wait 1\n"
                "s_cmp_eq_u32 s0, 0\n",
                "3 overwritten-result: s_wait_kmcnt 0x0");
}

TEST(gs_done_follows_all_vector_memory)
{
    expect_both("gfx900", STORE "s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)\n",
                "2 gs-done-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx900", STORE "s_sendmsg sendmsg(MSG_INTERRUPT)\n", "");
}

TEST(wave_sync_is_waited_for_on_both_sides)
{
    expect_both("gfx900",
                "ds_gws_barrier v0 gds\n"
                "s_nop 0\n",
                "2 gws-wait: s_waitcnt lgkmcnt(0)");
    expect_both("gfx900",
                "ds_write_b32 v0, v1 gds\n"
                "ds_gws_barrier v0 gds\n"
                "s_waitcnt lgkmcnt(0)\n",
                "2 gws-wait: s_waitcnt lgkmcnt(0)");
    expect_both("gfx900",
                "ds_write_b32 v0, v1\n"
                "ds_gws_barrier v0 gds\n"
                "s_waitcnt lgkmcnt(0)\n"
                "s_nop 0\n"
                "s_endpgm\n",
                "");
    expect_both("gfx900",
                "ds_gws_barrier v0 gds\n"
                "s_waitcnt lgkmcnt(0)\n"
                "s_endpgm\n",
                "3 gws-at-end: s_nop 0");
}

TEST(scalar_stores_are_written_back_before_the_end)
{
    expect_both("gfx900",
                "s_store_dword s8, s[0:1], 0\n"
                "s_cbranch_scc1 .Lend\n"
                "s_dcache_wb\n"
                ".Lend:\n"
                "s_endpgm\n",
                "5 scalar-store-at-end: s_dcache_wb");
    expect_both("gfx900",
                "s_store_dword s8, s[0:1], 0\n"
                "s_dcache_wb\n"
                "s_cbranch_scc1 .Lend\n"
                "s_nop 0\n"
                ".Lend:\n"
                "s_endpgm\n",
                "");
    expect_both("gfx900",
                "s_store_dword s8, s[0:1], 0 glc\n"
                "s_endpgm\n",
                "");
}

TEST(an_lds_write_at_a_barrier_is_a_warning)
{
    expect_both("gfx942",
                "ds_write_b32 v0, v1\n"
                "ds_read_b32 v2, v0\n"
                "s_barrier\n"
                "s_barrier\n",
                "3 lds-write-at-barrier: s_waitcnt lgkmcnt(1)");
    expect_both("gfx942",
                "ds_write_b32 v0, v1\n"
                "ds_read_b32 v2, v0\n"
                "s_waitcnt lgkmcnt(1)\n"
                "s_barrier\n",
                "");
    expect_both("gfx1200",
                "ds_store_b32 v0, v1\n"
                "s_barrier_signal -1\n"
                "s_barrier_wait -1\n",
                "2 lds-write-at-barrier: s_wait_dscnt 0x0");
    expect_both("gfx1200",
                "s_barrier_signal -1\n"
                "ds_store_b32 v0, v1\n"
                "s_barrier_wait -1\n",
                "");
}

TEST(a_warning_hides_no_error)
{
    expect_both("gfx942",
                "ds_read_b32 v2, v0\n"
                "ds_write_b32 v0, v1\n"
                "s_barrier\n" USE(2),
                "3 lds-write-at-barrier: s_waitcnt lgkmcnt(0); "
                "4 missing-wait: s_waitcnt lgkmcnt(1)");
}

TEST(a_release_waits_for_its_write_back)
{
    expect_both("gfx942",
                "buffer_wbl2 sc1\n"
                "s_waitcnt lgkmcnt(0)\n"
                "global_store_dword v0, v1, s[0:1] sc1\n",
                "3 write-back-at-store: s_waitcnt vmcnt(0)");
    expect_both("gfx942",
                "buffer_wbl2 sc1\n"
                "s_waitcnt vmcnt(0)\n"
                "global_store_dword v0, v1, s[0:1] sc1\n",
                "");
    expect_both("gfx1200",
                "global_wb scope:SCOPE_SYS\n"
                "global_atomic_add_u32 v0, v1, s[0:1]\n",
                "2 write-back-at-store: s_wait_storecnt 0x0");
}

TEST(an_acquire_waits_for_its_flag)
{
    expect_both("gfx942",
                "global_load_dword v0, v1, s[0:1] sc1\n"
                "buffer_inv sc1\n",
                "2 acquire-at-invalidate: s_waitcnt vmcnt(0)");
    expect_strict("gfx942", LOAD(0) "buffer_inv sc1\n", "");
    expect_both("gfx1030",
                "global_atomic_add v0, v1, s[0:1]\n"
                "buffer_gl1_inv\n"
                "buffer_gl0_inv\n",
                "2 acquire-at-invalidate: s_waitcnt_vscnt null, 0x0");
    expect_both("gfx1030", LOAD(0) "buffer_gl0_inv\n", "");
    expect_strict("gfx1030", LOAD(0) "buffer_gl0_inv\n",
                  "2 load-at-invalidate: s_waitcnt vmcnt(0)");
}

TEST(scratch_goes_with_the_vgprs)
{
    expect_both("gfx1100",
                "scratch_store_b32 off, v0, s0\n"
                "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n",
                "2 scratch-store-at-release: s_waitcnt_vscnt null, 0x0");
    expect_both("gfx1100",
                "global_store_b32 v1, v0, s[0:1]\n"
                "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n",
                "");
    expect_both("gfx1200",
                "scratch_store_b32 off, v0, s0\n"
                "s_alloc_vgpr 0\n",
                "2 scratch-store-at-release: s_wait_storecnt 0x0");
}

TEST(a_transfer_at_a_barrier_is_left_to_strict)
{
    expect_both("gfx942",
                "buffer_load_dword v1, s[0:3], 0 offen lds\n"
                "s_barrier\n",
                "");
    expect_strict("gfx942",
                  "buffer_load_dword v1, s[0:3], 0 offen lds\n"
                  "s_barrier\n",
                  "2 lds-dma-at-barrier: s_waitcnt vmcnt(0)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_entry_wait_is_one_finding_on_the_first_instruction),
        cmocka_unit_test(the_entry_cure_is_not_taken_to_be_inside_a_loop),
        cmocka_unit_test(a_return_leaves_only_the_store_counter_running),
        cmocka_unit_test(a_call_waits_only_for_its_own_registers),
        cmocka_unit_test(a_jump_within_the_function_waits_for_nothing),
        cmocka_unit_test(old_barriers_need_every_counter_at_zero),
        cmocka_unit_test(a_barrier_signal_writes_scc_late),
        cmocka_unit_test(gs_done_follows_all_vector_memory),
        cmocka_unit_test(wave_sync_is_waited_for_on_both_sides),
        cmocka_unit_test(scalar_stores_are_written_back_before_the_end),
        cmocka_unit_test(an_lds_write_at_a_barrier_is_a_warning),
        cmocka_unit_test(a_warning_hides_no_error),
        cmocka_unit_test(a_release_waits_for_its_write_back),
        cmocka_unit_test(an_acquire_waits_for_its_flag),
        cmocka_unit_test(scratch_goes_with_the_vgprs),
        cmocka_unit_test(a_transfer_at_a_barrier_is_left_to_strict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
