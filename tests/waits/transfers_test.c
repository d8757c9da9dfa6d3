/* LDS accesses while a transfer into or out of LDS is in flight. */
#include "waits/expect.h"

/* Three lines that leave four times the lane's number in v1. */
#define LANES                                                                                      \
    "v_mbcnt_lo_u32_b32 v1, -1, 0\nv_mbcnt_hi_u32_b32 v1, -1, v1\nv_lshlrev_b32 v1, 2, v1\n"
#define DMA "buffer_load_dword v9, s[0:3], 0 offen lds\n"
#define READ(address) "ds_read_b32 v2, v" #address "\n"
#define ASYNC_LOAD "global_load_async_to_lds_b32 v1, v9, s[0:1]\n"
#define ASYNC_STORE "global_store_async_from_lds_b32 v9, v1, s[0:1]\n"
#define ALL_PATHS ((wls_check_options){.all_paths = true})

TEST(an_overlap_is_an_error_and_its_neighbour_is_silent)
{
    expect_both("gfx942", LANES "s_mov_b32 m0, 0x100\n" DMA "ds_read_b32 v2, v1 offset:4\n",
                "6 lds-dma-overlap: s_waitcnt vmcnt(0)");
    assert_int_equal(expect_events("gfx942", LANES "s_mov_b32 m0, 0x100\n" DMA READ(1), ""), 0);
    assert_int_equal(
        expect_events("gfx942",
                      LANES "s_mov_b32 m0, 0x100\n" DMA "ds_read_b32 v2, v1 offset:0x200\n", ""),
        0);
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_mov_b32 m0, 0x100\n" DMA
                                         "ds_write_b8 v1, v2 offset:0x1ff\n",
                                   "6 lds-dma-overlap: s_waitcnt vmcnt(0)"),
                     0);
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_mov_b32 m0, 0\n" DMA DMA "ds_bpermute_b32 v2, v1, v3\n",
                                   ""),
                     0);
}

TEST(the_cure_waits_only_for_the_transfer_that_overlaps)
{
    expect_both("gfx942", LANES "s_mov_b32 m0, 0\n" DMA "s_mov_b32 m0, 0x100\n" DMA READ(1),
                "8 lds-dma-overlap: s_waitcnt vmcnt(1)");
}

TEST(the_address_formula_has_every_term)
{
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_mov_b32 m0, 0\n"
                                         "global_load_lds_dword v[8:9], off offset:0x100\n" READ(1),
                                   ""),
                     0);
    expect_events("gfx950",
                  LANES "s_mov_b32 m0, 0\n"
                        "global_load_lds_dwordx4 v[8:9], off\n"
                        "ds_read_b32 v2, v1 offset:0x300\n",
                  "6 lds-dma-overlap: s_waitcnt vmcnt(0)");
    assert_int_equal(expect_events("gfx950",
                                   LANES "v_lshlrev_b32 v1, 2, v1\n"
                                         "s_mov_b32 m0, 0\n"
                                         "global_load_lds_dwordx3 v[8:9], off\n"
                                         "ds_read_b32 v2, v1 offset:12\n",
                                   ""),
                     0);
    assert_int_equal(expect_events("gfx1030",
                                   LANES "s_mov_b32 m0, 0\n" DMA "ds_read_b32 v2, v1 offset:0x80\n",
                                   ""),
                     0);
    expect_events("gfx942", LANES "s_mov_b32 m0, 0x10000\n" DMA READ(1),
                  "6 lds-dma-overlap: s_waitcnt vmcnt(0)");
    assert_int_equal(expect_events("gfx950", LANES "s_mov_b32 m0, 0x10000\n" DMA READ(1), ""), 0);
    expect_events("gfx942",
                  LANES "s_mov_b32 m0, 0x200\n" DMA "ds_read2st64_b32 v[2:3], v1 offset1:2\n",
                  "6 lds-dma-overlap: s_waitcnt vmcnt(0)");
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_mov_b32 m0, 0x200\n" DMA
                                         "ds_read2st64_b32 v[2:3], v1 offset0:1 offset1:3\n",
                                   ""),
                     0);
    expect_events("gfx942", "s_mov_b32 m0, s8\n" DMA "ds_read_addtid_b32 v2 offset:0xfc\n",
                  "3 lds-dma-overlap: s_waitcnt vmcnt(0)");
}

TEST(a_shared_symbolic_base_drops_out)
{
    expect_events("gfx942",
                  LANES "s_lshl_b32 s9, s8, 10\n"
                        "v_add_u32 v3, s9, v1\n"
                        "s_mov_b32 m0, s9\n" DMA READ(3),
                  "8 lds-dma-overlap: s_waitcnt vmcnt(0)");
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_lshl_b32 s9, s8, 10\n"
                                         "v_lshl_or_b32 v3, s8, 10, v1\n"
                                         "s_add_u32 m0, s9, 0x100\n" DMA READ(3),
                                   ""),
                     0);
    assert_int_equal(expect_events("gfx942",
                                   LANES "v_add_u32 v3, s9, v1\n"
                                         "s_mov_b32 m0, s8\n" DMA READ(3),
                                   ""),
                     1);
    assert_int_equal(expect_strict("gfx942",
                                   LANES "v_add_u32 v3, s9, v1\n"
                                         "s_mov_b32 m0, s8\n" DMA READ(3),
                                   "7 lds-dma-unproved: s_waitcnt vmcnt(0)"),
                     1);
    assert_int_equal(expect_events("gfx942",
                                   LANES "v_add_u32 v3, s8, v1\n"
                                         "s_mov_b32 m0, s8\n"
                                         "s_load_dword s8, s[0:1], 0\n"
                                         "s_waitcnt lgkmcnt(0)\n" DMA
                                         "v_add_u32 v3, s8, v1\n" READ(3),
                                   ""),
                     1);
}

TEST(ranges_that_merely_intersect_prove_nothing)
{
    assert_int_equal(expect_events("gfx942",
                                   "v_and_b32 v3, 0x1fc, v7\n"
                                   "s_mov_b32 m0, 0\n" DMA READ(3),
                                   ""),
                     1);
    expect_events("gfx942",
                  "v_and_b32 v3, 0xfc, v7\n"
                  "s_mov_b32 m0, 0\n" DMA READ(3),
                  "4 lds-dma-overlap: s_waitcnt vmcnt(0)");
    assert_int_equal(expect_events("gfx942",
                                   "v_and_b32 v3, 0x1fc, v7\n"
                                   "s_mov_b32 m0, 0x200\n" DMA READ(3),
                                   ""),
                     0);
}

TEST(addresses_may_depend_on_the_wave)
{
    expect_events("gfx942",
                  "v_lshlrev_b32 v1, 2, v0\n"
                  "v_readfirstlane_b32 s8, v1\n"
                  "s_mov_b32 m0, s8\n" DMA READ(1),
                  "5 lds-dma-overlap: s_waitcnt vmcnt(0)");
    assert_int_equal(expect_events("gfx942",
                                   "v_lshlrev_b32 v1, 2, v0\n"
                                   "v_readfirstlane_b32 s8, v1\n"
                                   "s_mov_b32 m0, s8\n" DMA "v_xor_b32 v1, 0x100, v1\n" READ(1),
                                   ""),
                     0);
    /* Only the second wave would overlap, and the group may have just one. */
    assert_int_equal(expect_events("gfx942",
                                   "v_lshlrev_b32 v1, 2, v0\n"
                                   "s_mov_b32 m0, 0x100\n" DMA READ(1),
                                   ""),
                     1);
    assert_int_equal(expect_events("gfx942",
                                   "v_lshlrev_b32 v1, 2, v0\n"
                                   "v_readfirstlane_b32 s8, v0\n"
                                   "s_cmp_eq_u32 s8, 0\n"
                                   "s_cbranch_scc1 .Lend\n"
                                   "s_mov_b32 m0, 0\n" DMA READ(1) ".Lend:\n"
                                                                   "s_endpgm\n",
                                   ""),
                     0);
}

TEST(only_running_lanes_count)
{
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_mov_b32 m0, 0\n"
                                         "s_mov_b64 exec, 1\n" DMA "s_mov_b64 exec, 2\n" READ(1),
                                   ""),
                     0);
    expect_events("gfx942",
                  LANES "s_mov_b32 m0, 0\n"
                        "s_mov_b64 exec, s[8:9]\n" DMA READ(1),
                  "7 lds-dma-overlap: s_waitcnt vmcnt(0)");
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_mov_b32 m0, 0\n"
                                         "s_mov_b64 exec, s[8:9]\n" DMA
                                         "s_mov_b64 exec, s[10:11]\n" READ(1),
                                   ""),
                     1);
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_mov_b32 m0, 0\n"
                                         "s_and_saveexec_b64 s[8:9], vcc\n"
                                         "v_add_u32 v1, 0x100, v1\n"
                                         "s_or_b64 exec, exec, s[8:9]\n" DMA READ(1),
                                   ""),
                     1);
}

TEST(what_may_not_have_run_leaves_an_address_unknown)
{
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_mov_b32 m0, 0\n"
                                         "s_setvskip s8, 0\n"
                                         "v_add_u32 v1, 0x100, v1\n"
                                         "s_setvskip 0, 0\n" DMA READ(1),
                                   ""),
                     1);
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_set_gpr_idx_on s8, gpr_idx(DST)\n"
                                         "v_mov_b32 v0, 0\n"
                                         "s_set_gpr_idx_off\n"
                                         "s_mov_b32 m0, 0x100\n" DMA READ(1),
                                   ""),
                     1);
}

TEST(each_arm_keeps_its_own_address)
{
    expect_events("gfx942",
                  LANES "s_mov_b32 m0, 0x100\n"
                        "s_cbranch_vccz .Lgo\n"
                        "s_mov_b32 m0, 0\n"
                        ".Lgo:\n" DMA READ(1),
                  "9 lds-dma-overlap: s_waitcnt vmcnt(0)");
}

TEST(two_buffers_that_swap_on_each_trip_stay_apart)
{
    /* The one transfer instruction is in flight twice, for different buffers. */
    assert_int_equal(expect_events("gfx942",
                                   LANES "s_mov_b32 m0, 0\n" DMA ".Lloop:\n"
                                         "s_xor_b32 m0, m0, 0x100\n" DMA
                                         "s_waitcnt vmcnt(1)\n" READ(1) "s_waitcnt lgkmcnt(0)\n"
                                                                        "v_xor_b32 v1, 0x100, v1\n"
                                                                        "s_cbranch_vccz .Lloop\n",
                                   ""),
                     0);
    expect_events("gfx942",
                  LANES "s_mov_b32 m0, 0\n"
                        ".Lloop:\n"
                        "s_xor_b32 m0, m0, 0x100\n" DMA
                        "s_waitcnt vmcnt(2)\n" READ(1) "s_waitcnt lgkmcnt(0)\n"
                                                       "v_xor_b32 v1, 0x100, v1\n"
                                                       "s_cbranch_vccz .Lloop\n",
                  "9 lds-dma-overlap: s_waitcnt vmcnt(1)");
}

TEST(a_value_from_the_last_trip_is_not_this_trips)
{
    assert_int_equal(expect_events("gfx942",
                                   LANES ".Lloop:\n"
                                         "s_load_dword s8, s[0:1], 0\n"
                                         "s_waitcnt lgkmcnt(0)\n"
                                         "v_add_u32 v3, s8, v1\n" READ(3) "s_waitcnt lgkmcnt(0)\n"
                                                                          "s_mov_b32 m0, s8\n" DMA
                                                                          "s_cbranch_vccz .Lloop\n",
                                   ""),
                     1);
    assert_int_equal(expect_events("gfx942",
                                   LANES
                                   ".Lloop:\n"
                                   "s_load_dword s8, s[0:1], 0\n"
                                   "s_waitcnt lgkmcnt(0)\n"
                                   "v_add_u32 v3, s8, v1\n" READ(3) "s_add_u32 m0, s8, 0x100\n" DMA
                                                                    "s_cbranch_vccz .Lloop\n",
                                   ""),
                     1);
    expect_events("gfx942",
                  LANES ".Lloop:\n"
                        "v_add_u32 v3, s8, v1\n" READ(3) "s_add_u32 s8, s8, 0x100\n"
                                                         "s_mov_b32 m0, s8\n" DMA
                                                         "s_cbranch_vccz .Lloop\n",
                  "6 lds-dma-overlap: s_waitcnt vmcnt(0)");
}

TEST(a_loop_is_not_run_further_than_it_goes)
{
    const char *code = LANES "s_mov_b32 m0, 0x200\n" DMA
                             "s_mov_b32 s8, 0\n.Lloop:\n" READ(1) "v_add_u32 v1, 0x100, v1\n"
                                                                  "s_add_u32 s8, s8, 1\n"
                                                                  "s_cmp_lt_u32 s8, 2\n"
                                                                  "s_cbranch_scc1 .Lloop\n";
    assert_int_equal(expect_events("gfx942", code, ""), 0);
    expect_with(ALL_PATHS, "gfx942", code, "8 lds-dma-overlap: s_waitcnt vmcnt(0)");
}

TEST(an_overlap_and_a_register_can_share_a_cause)
{
    expect_events("gfx942",
                  LANES "s_mov_b32 m0, 0\n"
                        "global_load_dword v5, v[8:9], off\n" DMA READ(1) "v_mov_b32 v6, v5\n",
                  "7 lds-dma-overlap: s_waitcnt vmcnt(0)");
}

TEST(a_flat_access_may_be_anywhere)
{
    assert_int_equal(
        expect_events("gfx942", "s_mov_b32 m0, 0\n" DMA "flat_load_dword v2, v[4:5]\n", ""), 1);
}

TEST(async_transfers_have_their_own_counter)
{
    expect_both("gfx1250",
                ASYNC_LOAD "s_wait_loadcnt 0\n"
                           "ds_load_b32 v2, v1\n",
                "3 lds-dma-overlap: s_wait_asynccnt 0x0");
    assert_int_equal(expect_events("gfx1250",
                                   ASYNC_LOAD "s_wait_asynccnt 0\n"
                                              "ds_load_b32 v2, v1\n",
                                   ""),
                     0);
    assert_int_equal(expect_events("gfx1250", ASYNC_LOAD "ds_load_b32 v2, v1 offset:4\n", ""), 1);
    expect_events("gfx1250", ASYNC_LOAD ASYNC_STORE, "2 lds-dma-overlap: s_wait_asynccnt 0x0");
    expect_events("gfx1250",
                  ASYNC_STORE "ds_load_b32 v2, v1\n"
                              "ds_store_b32 v1, v3\n",
                  "3 lds-dma-overlap: s_wait_asynccnt 0x0");
    assert_int_equal(expect_events("gfx1250",
                                   ASYNC_LOAD "ds_atomic_async_barrier_arrive_b64 v4\n"
                                              "ds_load_b32 v2, v1\n",
                                   ""),
                     2); /* the arrival is an access too */
}

TEST(tensor_transfers_are_never_proved)
{
    assert_int_equal(expect_strict("gfx1250",
                                   "tensor_load_to_lds s[0:3], s[4:11]\n"
                                   "s_wait_asynccnt 0\n"
                                   "ds_load_b32 v2, v1\n",
                                   "3 lds-dma-unproved: s_wait_tensorcnt 0x0"),
                     1);
    assert_int_equal(expect_strict("gfx1250",
                                   "tensor_load_to_lds s[0:3], s[4:11]\n"
                                   "s_wait_tensorcnt 0\n"
                                   "ds_load_b32 v2, v1\n",
                                   ""),
                     0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overlap_is_an_error_and_its_neighbour_is_silent),
        cmocka_unit_test(the_cure_waits_only_for_the_transfer_that_overlaps),
        cmocka_unit_test(the_address_formula_has_every_term),
        cmocka_unit_test(a_shared_symbolic_base_drops_out),
        cmocka_unit_test(ranges_that_merely_intersect_prove_nothing),
        cmocka_unit_test(addresses_may_depend_on_the_wave),
        cmocka_unit_test(only_running_lanes_count),
        cmocka_unit_test(what_may_not_have_run_leaves_an_address_unknown),
        cmocka_unit_test(each_arm_keeps_its_own_address),
        cmocka_unit_test(two_buffers_that_swap_on_each_trip_stay_apart),
        cmocka_unit_test(a_value_from_the_last_trip_is_not_this_trips),
        cmocka_unit_test(a_loop_is_not_run_further_than_it_goes),
        cmocka_unit_test(an_overlap_and_a_register_can_share_a_cause),
        cmocka_unit_test(a_flat_access_may_be_anywhere),
        cmocka_unit_test(async_transfers_have_their_own_counter),
        cmocka_unit_test(tensor_transfers_are_never_proved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
