/* gfx1250's xcnt, and gfx12's expert scheduling mode. */
#include "waits/expect.h"

#define LOAD(number, address) "global_load_b32 v" #number ", v" #address ", s[0:1]\n"
#define STORE(address) "global_store_b32 v" #address ", v9, s[0:1]\n"
#define SET(number) "v_mov_b32 v" #number ", 0\n"
#define MODE(value) "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), " #value "\n"

TEST(an_access_holds_every_source_until_it_is_translated)
{
    expect_both("gfx1250", LOAD(0, 20) LOAD(1, 21) SET(20), "3 replay-source: s_wait_xcnt 0x1");
    expect_both("gfx1250", LOAD(0, 20) LOAD(1, 21) "s_wait_xcnt 1\n" SET(20), "");
    expect_both("gfx1250", STORE(20) SET(9), "2 replay-source: s_wait_xcnt 0x0");
    expect_both("gfx1250", STORE(20) "s_mov_b32 s1, 0\n", "2 replay-source: s_wait_xcnt 0x0");
    expect_both("gfx1250", STORE(20) "s_mov_b32 exec_lo, 0\n", "2 replay-source: s_wait_xcnt 0x0");
    expect_both("gfx1200", STORE(20) SET(9), "");
}

TEST(scalar_translations_end_in_any_order)
{
    expect_both("gfx1250",
                "s_load_b32 s8, s[0:1], 0\n"
                "s_load_b32 s9, s[2:3], 0\n"
                "s_wait_xcnt 1\n"
                "s_mov_b32 s0, 0\n",
                "4 replay-source: s_wait_xcnt 0x0");
    expect_both("gfx1250",
                "s_load_b32 s8, s[0:1], 0\n"
                "s_wait_kmcnt 0\n"
                "s_mov_b32 s0, 0\n",
                "");
}

TEST(a_finished_access_has_been_translated_and_so_have_older_ones)
{
    expect_both("gfx1250", LOAD(0, 20) LOAD(1, 21) "s_wait_loadcnt 1\n" SET(20) SET(21),
                "5 replay-source: s_wait_xcnt 0x0");
    expect_both("gfx1250", STORE(20) LOAD(1, 21) "s_wait_loadcnt 0\n" SET(20), "");
    expect_both("gfx1250", LOAD(1, 21) STORE(20) "s_wait_loadcnt 0\n" SET(20),
                "4 replay-source: s_wait_xcnt 0x0");
    expect_both(
        "gfx1250",
        "s_cbranch_scc1 .Lother\n" LOAD(1, 21) "s_branch .Ljoin\n"
                                               ".Lother:\n" STORE(20) ".Ljoin:\n"
                                                                      "s_wait_loadcnt 0\n" SET(20),
        "8 replay-source: s_wait_xcnt 0x0");
}

TEST(a_cache_operation_counts_among_the_loads_after_an_access)
{
    expect_both("gfx1250", LOAD(0, 20) "global_inv\ns_wait_loadcnt 1\n" SET(20), "");
}

TEST(a_tensor_transfer_does_not_count_on_vm_vsrc)
{
    expect_both("gfx1250",
                MODE(2) "buffer_store_b32 v0, v1, s[8:11], s2 offen\n"
                        "tensor_load_to_lds s[8:11], s[8:15]\n"
                        "s_wait_xcnt 0\n" SET(0),
                "5 expert-memory-source: s_wait_alu depctr_vm_vsrc(0)");
}

TEST(a_switch_between_scalar_and_vector_drains)
{
    expect_both("gfx1250", STORE(20) "s_load_b32 s8, s[2:3], 0\n" SET(20), "");
    expect_both("gfx1250", "s_load_b32 s8, s[2:3], 0\n" STORE(20) "s_mov_b32 s2, 0\n", "");
}

TEST(a_vector_access_may_overwrite_an_earlier_ones_source)
{
    expect_both("gfx1250", STORE(20) LOAD(20, 21) SET(9), "");
    expect_strict("gfx1250", STORE(20) LOAD(20, 21) SET(9), "3 disputed-wait: s_wait_xcnt 0x1");
    expect_both("gfx1250", STORE(20) "ds_load_b32 v20, v21\n", "2 replay-source: s_wait_xcnt 0x0");
}

TEST(only_a_taken_branch_drains)
{
    expect_events("gfx1250",
                  STORE(20) "s_cbranch_scc1 .Ltaken\n" SET(20) "s_endpgm\n"
                                                               ".Ltaken:\n" SET(20),
                  "3 replay-source: s_wait_xcnt 0x0");
    expect_events("gfx1250", STORE(20) "s_barrier_signal -1\n" SET(20), "");
    expect_strict("gfx1250", STORE(20) "s_barrier_signal -1\n" SET(20),
                  "3 disputed-wait: s_wait_xcnt 0x0");
    expect_brackets("gfx1250", STORE(20) "s_barrier_signal -1\n" SET(20),
                    "3 replay-source: s_wait_xcnt 0x0");
}

TEST(some_holds_are_disputed)
{
    expect_both("gfx1250", "global_load_async_to_lds_b32 v1, v20, s[0:1]\n" SET(20), "");
    expect_strict("gfx1250", "global_load_async_to_lds_b32 v1, v20, s[0:1]\n" SET(20),
                  "2 disputed-wait: s_wait_xcnt 0x0");
}

TEST(transfers_and_prefetches_do_not_age_a_load)
{
    expect_both("gfx1250",
                LOAD(0, 20) "global_load_async_to_lds_b32 v1, v21, s[0:1]\n"
                            "global_prefetch_b8 v21, s[0:1]\n"
                            "s_wait_loadcnt 1\n"
                            "v_mov_b32 v5, v0\n",
                "5 missing-wait: s_wait_loadcnt 0x0");
}

TEST(expert_mode_leaves_valu_results_to_software)
{
    expect_both("gfx1200", MODE(2) SET(20) SET(21) LOAD(0, 20),
                "4 expert-valu-result: s_wait_alu depctr_va_vdst(1)");
    expect_both("gfx1200", MODE(2) SET(20) SET(21) "s_wait_alu depctr_va_vdst(1)\n" LOAD(0, 20),
                "");
    expect_both("gfx1200", MODE(2) SET(0) LOAD(0, 20),
                "3 expert-valu-result: s_wait_alu depctr_va_vdst(0)");
    expect_both("gfx1200", MODE(2) SET(20) "v_mov_b32 v21, v20\n", "");
    expect_both("gfx1200",
                MODE(2) "v_rcp_f32 v20, v1\n" SET(21) "s_wait_alu depctr_va_vdst(1)\n" LOAD(0, 20),
                "5 expert-valu-result: s_wait_alu depctr_va_vdst(0)");
}

#define READ_V0 "v_mov_b32 v1, v0\n"

TEST(expert_mode_leaves_valu_sources_to_software)
{
    expect_both("gfx1200", MODE(2) READ_V0 SET(21) LOAD(0, 20),
                "4 expert-valu-source: s_wait_alu depctr_va_vdst(1)");
    expect_both("gfx1200", MODE(2) READ_V0 SET(21) "s_wait_alu depctr_va_vdst(1)\n" LOAD(0, 20),
                "");
    expect_both("gfx1200", MODE(2) READ_V0 SET(0), "");
    expect_both("gfx1200", READ_V0 LOAD(0, 20), "");
}

#define WMMA_F32 "v_wmma_f32_16x16x4_f32 v[32:39], v[0:1], v[2:3], v[32:39]\n"
#define WMMA_F16 "v_wmma_f32_16x16x32_f16 v[40:47], v[0:7], v[8:15], v[40:47]\n"

TEST(a_wmma_with_wide_inputs_is_in_order_with_ordinary_valus)
{
    expect_events("gfx1250", MODE(2) SET(20) WMMA_F32 "ds_store_b32 v0, v20\n",
                  "4 expert-valu-result: s_wait_alu depctr_va_vdst(1)");
    expect_events("gfx1250", MODE(2) WMMA_F16 WMMA_F32 "ds_store_b32 v0, v40\n",
                  "4 expert-valu-result: s_wait_alu depctr_va_vdst(0)");
}

TEST(expert_mode_leaves_memory_sources_to_software)
{
    expect_both("gfx1200", MODE(2) STORE(20) STORE(21) SET(20),
                "4 expert-memory-source: s_wait_alu depctr_vm_vsrc(1)");
    expect_both("gfx1200",
                MODE(2) STORE(20) "ds_store_b32 v21, v22\n"
                                  "s_wait_alu depctr_vm_vsrc(1)\n" SET(20),
                "5 expert-memory-source: s_wait_alu depctr_vm_vsrc(0)");
    expect_both("gfx1200",
                MODE(2) "ds_store_b32 v21, v22\n"
                        "s_wait_dscnt 0\n" SET(22),
                "");
    const char *past_invalidate = MODE(2) STORE(20) "global_inv\n"
                                                    "s_wait_alu depctr_vm_vsrc(1)\n" SET(20);
    expect_events("gfx1200", past_invalidate, "");
    expect_strict("gfx1200", past_invalidate, "5 disputed-wait: s_wait_alu depctr_vm_vsrc(0)");
    /* The load was in another class, so it left the store no older. */
    expect_both(
        "gfx1200",
        MODE(2) "ds_store_b32 v21, v22\n" LOAD(0, 20) "s_wait_loadcnt 0\n"
                                                      "s_wait_alu depctr_vm_vsrc(1)\n" SET(22),
        "6 expert-memory-source: s_wait_alu depctr_vm_vsrc(0)");
    /* The two stores are in order neither in reading their sources nor in ending. */
    expect_both("gfx1200",
                MODE(2) "scratch_store_b32 off, v22, s0\n"
                        "buffer_store_b32 v9, off, s[4:7], null\n"
                        "s_wait_storecnt 1\n" SET(22),
                "5 expert-memory-source: s_wait_alu depctr_vm_vsrc(0)");
    expect_both("gfx1200",
                MODE(2) "s_cbranch_scc1 .Lelse\n" LOAD(0, 20) "s_branch .Ljoin\n"
                                                              ".Lelse:\n" STORE(
                                                                  20) ".Ljoin:\n"
                                                                      "s_wait_loadcnt 0\n"
                                                                      "s_wait_storecnt 0\n" SET(20),
                "");
    /* LLVM 22 takes a wait on any memory counter to do. */
    expect_both("gfx1200", MODE(2) LOAD(0, 20) "s_wait_samplecnt 0\n" SET(20),
                "4 expert-memory-source: s_wait_alu depctr_vm_vsrc(0)");
}

TEST(the_mode_follows_the_paths)
{
    expect_both("gfx1200", SET(20) LOAD(0, 20) SET(20), "");
    expect_both("gfx1200", MODE(2) SET(20) MODE(0) LOAD(0, 20), "");
    expect_both("gfx1200",
                "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 4, 1), 1\n" SET(20) LOAD(0, 20),
                "");
    expect_both("gfx1200", "s_cbranch_scc1 .Lskip\n" MODE(2) ".Lskip:\n" SET(20) LOAD(0, 20),
                "5 expert-valu-result: s_wait_alu depctr_va_vdst(0)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_access_holds_every_source_until_it_is_translated),
        cmocka_unit_test(scalar_translations_end_in_any_order),
        cmocka_unit_test(a_finished_access_has_been_translated_and_so_have_older_ones),
        cmocka_unit_test(a_cache_operation_counts_among_the_loads_after_an_access),
        cmocka_unit_test(a_tensor_transfer_does_not_count_on_vm_vsrc),
        cmocka_unit_test(a_switch_between_scalar_and_vector_drains),
        cmocka_unit_test(a_vector_access_may_overwrite_an_earlier_ones_source),
        cmocka_unit_test(only_a_taken_branch_drains),
        cmocka_unit_test(some_holds_are_disputed),
        cmocka_unit_test(transfers_and_prefetches_do_not_age_a_load),
        cmocka_unit_test(expert_mode_leaves_valu_results_to_software),
        cmocka_unit_test(expert_mode_leaves_valu_sources_to_software),
        cmocka_unit_test(a_wmma_with_wide_inputs_is_in_order_with_ordinary_valus),
        cmocka_unit_test(expert_mode_leaves_memory_sources_to_software),
        cmocka_unit_test(the_mode_follows_the_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
