/* Which waits prove which results, and what may overwrite them. */
#include "waits/expect.h"

#define LOAD(number) "global_load_dword v" #number ", v[20:21], off\n"
#define LOAD_B32(number) "global_load_b32 v" #number ", v[20:21], off\n"
#define FLAT(number) "flat_load_dword v" #number ", v[20:21]\n"
#define LDS(number) "ds_read_b32 v" #number ", v20\n"
#define USE(number) "v_mov_b32 v30, v" #number "\n"
#define SAMPLE(number)                                                                             \
    "image_sample v" #number ", v[20:21], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D\n"
#define MEMORY_ORDERED(bit)                                                                        \
    "s_endpgm\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 32\n.amdhsa_next_free_sgpr 16\n"           \
    ".amdhsa_memory_ordered " #bit "\n.end_amdhsa_kernel\n"
#define GLOBAL_FLAT ((wls_check_options){.flat_is_global = WLS_ON})
#define GENERIC_FLAT ((wls_check_options){.flat_is_global = WLS_OFF})

TEST(every_family_needs_its_own_counters)
{
    for (const char *const *target = one_of_each_family; *target; target++) {
        bool split = strncmp(*target, "gfx12", 5) == 0;
        const char *code =
            split ? "ds_load_b32 v0, v20\nds_load_b32 v1, v20\n" USE(0) : LDS(0) LDS(1) USE(0);
        expect_both(*target, code,
                    split ? "3 missing-wait: s_wait_dscnt 0x1"
                          : "3 missing-wait: s_waitcnt lgkmcnt(1)");
        expect_both(
            *target, "s_load_dword s8, s[0:1], 0\ns_load_dword s9, s[0:1], 4\ns_mov_b32 s10, s8\n",
            split ? "3 missing-wait: s_wait_kmcnt 0x0" : "3 missing-wait: s_waitcnt lgkmcnt(0)");
        expect_both(
            *target,
            "buffer_load_dword v0, off, s[0:3], s4\nbuffer_load_dword v1, off, s[0:3], s4\n" USE(0),
            split ? "3 missing-wait: s_wait_loadcnt 0x1" : "3 missing-wait: s_waitcnt vmcnt(1)");
    }
}

TEST(a_wait_covers_only_the_older_load)
{
    expect_both("gfx900", LOAD(0) LOAD(1) "s_waitcnt vmcnt(1)\n" USE(0) USE(1),
                "5 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx1200", LOAD_B32(0) LOAD_B32(1) "s_wait_loadcnt 1\n" USE(0) USE(1),
                "5 missing-wait: s_wait_loadcnt 0x0");
}

TEST(stores_share_vmcnt_only_before_gfx10)
{
    expect_both("gfx942",
                LOAD(0) "global_store_dword v[20:21], v9, off\n"
                        "s_waitcnt vmcnt(1)\n" USE(0),
                "");
    expect_both("gfx1030",
                LOAD(0) "global_store_dword v[20:21], v9, off\n"
                        "s_waitcnt vmcnt(1)\n" USE(0),
                "4 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(only_a_returning_atomic_has_a_result)
{
    expect_both("gfx900", "buffer_atomic_add v0, off, s[0:3], 0 glc\n" USE(0),
                "2 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx900", "buffer_atomic_add v0, off, s[0:3], 0\n" USE(0), "");
    expect_both("gfx900", LOAD(0) "buffer_atomic_add v0, off, s[0:3], 0 glc\n",
                "2 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(cache_operations_count_only_where_a_source_says_so)
{
    expect_both("gfx942",
                LOAD(0) "buffer_inv sc1\n"
                        "s_waitcnt vmcnt(1)\n" USE(0),
                "");
    expect_both("gfx1030",
                LOAD(0) "buffer_gl0_inv\n"
                        "s_waitcnt vmcnt(1)\n" USE(0),
                "4 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx1200",
                LOAD_B32(0) "global_inv\n"
                            "s_wait_loadcnt 1\n" USE(0),
                "");
}

TEST(the_age_rule_sees_past_other_classes)
{
    expect_events("gfx942",
                  "s_load_dword s8, s[0:1], 0\n" LDS(0) LDS(1) "s_waitcnt lgkmcnt(1)\n" USE(0), "");
    expect_brackets("gfx942",
                    "s_load_dword s8, s[0:1], 0\n" LDS(0) LDS(1) "s_waitcnt lgkmcnt(1)\n" USE(0),
                    "5 missing-wait: s_waitcnt lgkmcnt(0)");
    expect_both("gfx942",
                LDS(0) "s_load_dword s8, s[0:1], 0\n"
                       "s_waitcnt lgkmcnt(1)\n" USE(0),
                "4 missing-wait: s_waitcnt lgkmcnt(0)");
    expect_events("gfx900", LDS(0) LDS(1) "s_sendmsg sendmsg(MSG_INTERRUPT)\n" USE(0),
                  "4 missing-wait: s_waitcnt lgkmcnt(1)");
    expect_brackets("gfx900", LDS(0) LDS(1) "s_sendmsg sendmsg(MSG_INTERRUPT)\n" USE(0),
                    "4 missing-wait: s_waitcnt lgkmcnt(0)");
}

TEST(a_count_from_a_register_proves_nothing)
{
    expect_both("gfx1030", LOAD(0) "s_waitcnt_vmcnt null, 0\n" USE(0), "");
    expect_both("gfx1030", LOAD(0) "s_waitcnt_vmcnt s4, 0\n" USE(0),
                "3 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(samples_are_ordered_with_loads_only_if_the_descriptor_says_so)
{
    expect_both("gfx1030", "k:\n" SAMPLE(0) LOAD(1) "s_waitcnt vmcnt(1)\n" USE(0) MEMORY_ORDERED(1),
                "");
    expect_both("gfx1030", "k:\n" SAMPLE(0) LOAD(1) "s_waitcnt vmcnt(1)\n" USE(0) MEMORY_ORDERED(0),
                "5 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx1030", SAMPLE(0) LOAD(1) "s_waitcnt vmcnt(1)\n" USE(0),
                "4 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx1200",
                "image_sample v0, [v20, v21], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D\n"
                "s_wait_loadcnt 0\n" USE(0),
                "3 missing-wait: s_wait_samplecnt 0x0");
}

TEST(a_flat_result_needs_both_counters)
{
    expect_both("gfx900", FLAT(0) FLAT(1) USE(0), "3 missing-wait: s_waitcnt vmcnt(0) lgkmcnt(0)");
    expect_both("gfx1030", FLAT(0) FLAT(1) USE(0), "3 missing-wait: s_waitcnt vmcnt(1) lgkmcnt(1)");
    expect_both("gfx900", FLAT(0) "s_waitcnt vmcnt(0)\n" USE(0),
                "3 missing-wait: s_waitcnt lgkmcnt(0)");
}

TEST(flat_is_taken_to_be_global_only_on_gfx803)
{
    expect_both("gfx803", FLAT(0) FLAT(1) "s_waitcnt vmcnt(1)\n" USE(0), "");
    expect_with(GENERIC_FLAT, "gfx803", FLAT(0) FLAT(1) "s_waitcnt vmcnt(1)\n" USE(0),
                "4 missing-wait: s_waitcnt vmcnt(0) lgkmcnt(0)");
    expect_with(GLOBAL_FLAT, "gfx900", FLAT(0) FLAT(1) "s_waitcnt vmcnt(1)\n" USE(0), "");
    expect_both("gfx803", LDS(0) FLAT(1) "s_waitcnt lgkmcnt(1)\n" USE(0),
                "4 missing-wait: s_waitcnt lgkmcnt(0)");
}

TEST(a_pending_flat_access_makes_other_waits_disputed)
{
    const char *code = LOAD(0) LOAD(1) FLAT(2) "s_waitcnt vmcnt(1)\n" USE(0);
    expect_events("gfx900", code, "");
    expect_strict("gfx900", code, "5 disputed-wait: s_waitcnt vmcnt(0)");
    expect_brackets("gfx900", code, "5 missing-wait: s_waitcnt vmcnt(0)");
    expect_strict("gfx900", FLAT(2) LOAD(0) LOAD(1) "s_waitcnt vmcnt(1)\n" USE(0),
                  "5 disputed-wait: s_waitcnt vmcnt(0)");
    expect_strict("gfx900",
                  "s_cbranch_scc1 .Lelse\n" FLAT(2) "s_branch .Ljoin\n"
                                                    ".Lelse:\n" LOAD(0)
                                                        LOAD(1) ".Ljoin:\n"
                                                                "s_waitcnt vmcnt(1)\n" USE(0),
                  "");
    expect_events("gfx900", LOAD(0) FLAT(2) "s_waitcnt vmcnt(1)\n" USE(0),
                  "4 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(a_full_counter_finishes_the_oldest)
{
    expect_events("gfx942", repeated(LDS(0), 15, "ds_write_b32 v20, v21\n", USE(0)), "");
    expect_events("gfx942", repeated(LDS(0), 14, "ds_write_b32 v20, v21\n", USE(0)),
                  "16 missing-wait: s_waitcnt lgkmcnt(14)");
    expect_strict("gfx942", repeated(LDS(0), 15, "ds_write_b32 v20, v21\n", USE(0)),
                  "17 relies-on-back-pressure: s_waitcnt lgkmcnt(14)");
    expect_strict("gfx942",
                  repeated(LDS(0), 15, "ds_write_b32 v20, v21\n", "s_waitcnt lgkmcnt(14)\n" USE(0)),
                  "");
    expect_brackets("gfx942", repeated(LDS(0), 20, "ds_write_b32 v20, v21\n", USE(0)),
                    "22 missing-wait: s_waitcnt lgkmcnt(14)");
    expect_events("gfx1030", repeated(LDS(0), 20, "ds_write_b32 v20, v21\n", USE(0)),
                  "22 missing-wait: s_waitcnt lgkmcnt(20)");
}

TEST(the_stall_comes_before_the_operands_are_read)
{
    expect_events("gfx942",
                  repeated(LDS(0), 14, "ds_write_b32 v20, v21\n", "ds_write_b32 v20, v0\n"), "");
    expect_events("gfx942",
                  repeated(LDS(0), 13, "ds_write_b32 v20, v21\n", "ds_write_b32 v20, v0\n"),
                  "15 missing-wait: s_waitcnt lgkmcnt(13)");
}

TEST(another_class_can_force_the_stall)
{
    expect_events(
        "gfx942",
        repeated(LDS(0), 14, "ds_write_b32 v20, v21\n", "s_load_dword s8, s[0:1], 0\n" USE(0)), "");
    expect_events("gfx942",
                  repeated(LDS(0), 13, "ds_write_b32 v20, v21\n",
                           "s_load_dwordx2 s[8:9], s[0:1], 0\n" USE(0)),
                  "");
    expect_events(
        "gfx942",
        repeated(LDS(0), 13, "ds_write_b32 v20, v21\n", "s_load_dword s8, s[0:1], 0\n" USE(0)),
        "16 missing-wait: s_waitcnt lgkmcnt(13)");
    expect_events("gfx942",
                  repeated("s_load_dword s8, s[0:1], 0\n", 20, "ds_write_b32 v20, v21\n",
                           "s_mov_b32 s9, s8\n"),
                  "22 missing-wait: s_waitcnt lgkmcnt(0)");
}

TEST(a_pending_result_must_not_be_overwritten)
{
    expect_both("gfx900", LOAD(0) "v_mov_b32 v0, 0\n", "2 overwritten-result: s_waitcnt vmcnt(0)");
    expect_both("gfx900", LOAD(0) LDS(0), "2 overwritten-result: s_waitcnt vmcnt(0)");
    expect_both("gfx1030", LOAD(0) FLAT(0), "2 overwritten-result: s_waitcnt vmcnt(0)");
    expect_both("gfx900",
                "s_load_dword s8, s[0:1], 0\n"
                "s_load_dword s8, s[0:1], 4\n",
                "2 overwritten-result: s_waitcnt lgkmcnt(0)");
    expect_both("gfx90a",
                "global_load_dword a0, v[20:21], off\n"
                "v_mov_b32 v0, 0\n"
                "v_accvgpr_read_b32 v1, a0\n",
                "3 missing-wait: s_waitcnt vmcnt(0)");
}

TEST(loads_of_one_type_write_in_order_before_gfx12)
{
    expect_both("gfx1100", LOAD_B32(0) LOAD_B32(0), "");
    expect_both("gfx1200", LOAD_B32(0) LOAD_B32(0), "2 overwritten-result: s_wait_loadcnt 0x0");
    expect_both("gfx1100", LOAD_B32(0) SAMPLE(0), "2 overwritten-result: s_waitcnt vmcnt(0)");
    expect_both("gfx1100", SAMPLE(0) SAMPLE(0), "");
    expect_both("gfx1151", SAMPLE(0) SAMPLE(0), "2 overwritten-result: s_waitcnt vmcnt(0)");
    expect_strict("gfx1153", SAMPLE(0) SAMPLE(0), "");
    expect_strict("gfx11-generic", SAMPLE(0) SAMPLE(0), "2 disputed-wait: s_waitcnt vmcnt(0)");
}

TEST(disputed_overwrites_are_left_to_strict)
{
    expect_both("gfx900", LDS(0) LDS(0), "");
    expect_strict("gfx900", LDS(0) LDS(0), "2 disputed-wait: s_waitcnt lgkmcnt(0)");
    expect_both("gfx900", FLAT(0) "s_waitcnt lgkmcnt(0)\n" LOAD(0), "");
    expect_strict("gfx900", FLAT(0) "s_waitcnt lgkmcnt(0)\n" LOAD(0),
                  "3 disputed-wait: s_waitcnt vmcnt(0)");
    const char *halves =
        "global_load_d16_b16 v0, v[20:21], off\nglobal_load_d16_hi_b16 v0, v[20:21], off\n";
    expect_both("gfx1200", halves, "");
    expect_strict("gfx1200", halves, "2 disputed-wait: s_wait_loadcnt 0x0");
    expect_strict("gfx1100", halves, "");
}

TEST(a_half_load_holds_the_whole_register)
{
    expect_both("gfx1100",
                "global_load_d16_b16 v0, v[20:21], off\n"
                "v_mov_b16 v1.l, v0.h\n",
                "2 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx1100",
                "global_load_d16_b16 v0, v[20:21], off\n"
                "ds_load_u16_d16_hi v0, v20\n",
                "2 overwritten-result: s_waitcnt vmcnt(0)");
}

TEST(hidden_operands_count)
{
    expect_both("gfx900",
                "s_load_dwordx2 vcc, s[0:1], 0\n"
                "v_div_fmas_f32 v0, v1, v2, v3\n",
                "2 missing-wait: s_waitcnt lgkmcnt(0)");
    expect_both("gfx1030",
                "s_load_dword vcc_hi, s[0:1], 0\n"
                "v_div_fmas_f32 v0, v1, v2, v3\n",
                "");
    expect_both("gfx1100",
                "s_sendmsg_rtn_b32 m0, sendmsg(MSG_RTN_GET_DOORBELL)\n"
                "s_ttracedata\n",
                "2 missing-wait: s_waitcnt lgkmcnt(0)");
}

TEST(exports_hold_their_sources_and_exec)
{
    expect_both("gfx900",
                "exp param0 v0, v1, off, off\n"
                "exp param1 v2, off, off, off\n"
                "v_mov_b32 v1, 0\n",
                "3 overwritten-source: s_waitcnt expcnt(1)");
    expect_both("gfx900", "exp param0 v0, v1, off, off\n" USE(0) "v_mov_b32 v2, 0\n", "");
    expect_both("gfx900",
                "exp param0 v0, v1, off, off\n"
                "exp param1 v2, off, off, off\n"
                "s_mov_b64 exec, 0\n",
                "3 overwritten-source: s_waitcnt expcnt(0)");
    expect_both("gfx900",
                "exp param0 v0, off, off, off\n"
                "exp pos0 v2, off, off, off\n"
                "s_waitcnt expcnt(1)\n"
                "v_mov_b32 v0, 0\n",
                "4 overwritten-source: s_waitcnt expcnt(0)");
    expect_both("gfx900",
                "ds_write_b32 v0, v1 gds\n"
                "v_mov_b32 v1, 0\n",
                "2 overwritten-source: s_waitcnt expcnt(0)");
    expect_both("gfx900",
                "ds_write_b32 v0, v1\n"
                "global_store_dword v[20:21], v1, off\n"
                "v_mov_b32 v1, 0\n",
                "");
}

TEST(expcnt_saturates_for_every_source)
{
    expect_both("gfx900",
                repeated("exp param0 v0, off, off, off\n", 7, "exp param1 v2, off, off, off\n",
                         "v_mov_b32 v0, 0\n"),
                "");
    expect_strict("gfx900",
                  repeated("exp param0 v0, off, off, off\n", 7, "exp param1 v2, off, off, off\n",
                           "v_mov_b32 v0, 0\n"),
                  "");
    expect_both("gfx900",
                repeated("exp param0 v0, off, off, off\n", 6, "exp param1 v2, off, off, off\n",
                         "v_mov_b32 v0, 0\n"),
                "8 overwritten-source: s_waitcnt expcnt(6)");
}

TEST(an_interpolation_carries_its_own_wait)
{
    expect_both("gfx1100",
                "lds_param_load v0, attr0.x\n"
                "lds_param_load v1, attr0.y\n"
                "v_interp_p10_f32 v2, v0, v5, v0 wait_exp:1\n",
                "");
    expect_both("gfx1100",
                "lds_param_load v0, attr0.x\n"
                "lds_param_load v1, attr0.y\n"
                "v_interp_p10_f32 v2, v1, v5, v1\n",
                "");
    expect_both("gfx1100",
                "lds_param_load v0, attr0.x\n"
                "lds_param_load v1, attr0.y\n"
                "v_interp_p10_f32 v2, v1, v5, v1 wait_exp:1\n",
                "3 missing-wait: s_waitcnt expcnt(0)");
}

TEST(an_indexed_operand_may_be_any_register_from_its_base_up)
{
    assert_int_equal(expect_events("gfx1030", LOAD(9) "v_movrels_b32 v0, v4\n",
                                   "2 indexed-register: s_waitcnt vmcnt(0)"),
                     1);
    assert_int_equal(expect_events("gfx1030", LOAD(3) "v_movrels_b32 v0, v4\n", ""), 0);
    expect_both("gfx1030",
                "s_load_dword s20, s[0:1], 0\n"
                "s_movreld_b32 s8, s2\n",
                "2 indexed-register: s_waitcnt lgkmcnt(0)");
    expect_both("gfx900",
                LOAD(9) "s_set_gpr_idx_on s2, gpr_idx(SRC0)\n"
                        "v_mov_b32 v0, v4\n",
                "3 indexed-register: s_waitcnt vmcnt(0)");
    expect_both("gfx900",
                LOAD(9) "s_set_gpr_idx_on s2, gpr_idx(DST)\n"
                        "v_mov_b32 v10, v4\n",
                "");
    expect_both("gfx900",
                LOAD(9) "s_set_gpr_idx_on s2, gpr_idx(DST)\n"
                        "s_mov_b32 m0, s3\n"
                        "v_mov_b32 v10, v4\n",
                "4 indexed-register: s_waitcnt vmcnt(0)");
    expect_both("gfx900",
                LOAD(9) "s_set_gpr_idx_on s2, gpr_idx(SRC0)\n"
                        "s_set_gpr_idx_off\n"
                        "v_mov_b32 v0, v4\n",
                "");
}

TEST(what_vskip_may_skip_does_not_count)
{
    expect_both("gfx942",
                LOAD(0) "s_setvskip s4, 0\n" LOAD(1) "s_setvskip 0, 0\n"
                                                     "s_waitcnt vmcnt(1)\n" USE(0),
                "6 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx942", LOAD(0) "s_setvskip 2, 0\n" LOAD(1) "s_waitcnt vmcnt(1)\n" USE(0), "");
    expect_both("gfx942",
                LOAD(0) "s_setvskip s4, 0\n"
                        "s_setvskip 0, 0\n" LOAD(1) "s_waitcnt vmcnt(1)\n" USE(0),
                "");
    expect_both("gfx942",
                LOAD(0) "s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s4\n" LOAD(
                    1) "s_waitcnt vmcnt(1)\n" USE(0),
                "5 missing-wait: s_waitcnt vmcnt(0)");
    expect_events("gfx942",
                  repeated(LDS(0) "s_setvskip s4, 0\n", 20, "ds_write_b32 v20, v21\n", USE(0)),
                  "23 missing-wait: s_waitcnt lgkmcnt(0)");
}

TEST(one_vskip_region_runs_whole_or_not_at_all)
{
    expect_both("gfx942",
                "s_setvskip s4, 0\n" LOAD(0) LOAD(1) "s_setvskip 0, 0\n"
                                                     "s_waitcnt vmcnt(1)\n" USE(0),
                "");
    expect_both(
        "gfx942",
        "s_setvskip s4, 0\n" LOAD(0) "s_setvskip s4, 1\n" LOAD(1) "s_waitcnt vmcnt(1)\n" USE(0),
        "6 missing-wait: s_waitcnt vmcnt(0)");
    expect_both("gfx942", LOAD(0) "s_setvskip 1, 0\n" USE(0) LOAD(1) "s_setvskip 0, 0\n" USE(1),
                "");
}

TEST(an_empty_exec_changes_nothing)
{
    expect_both("gfx1100",
                LOAD_B32(0) "s_mov_b32 exec_lo, 0\n" LOAD_B32(1) "s_mov_b32 exec_lo, -1\n"
                                                                 "s_waitcnt vmcnt(1)\n" USE(0)
                                                                     USE(1),
                "7 missing-wait: s_waitcnt vmcnt(0)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_family_needs_its_own_counters),
        cmocka_unit_test(a_wait_covers_only_the_older_load),
        cmocka_unit_test(stores_share_vmcnt_only_before_gfx10),
        cmocka_unit_test(only_a_returning_atomic_has_a_result),
        cmocka_unit_test(cache_operations_count_only_where_a_source_says_so),
        cmocka_unit_test(the_age_rule_sees_past_other_classes),
        cmocka_unit_test(a_count_from_a_register_proves_nothing),
        cmocka_unit_test(samples_are_ordered_with_loads_only_if_the_descriptor_says_so),
        cmocka_unit_test(a_flat_result_needs_both_counters),
        cmocka_unit_test(flat_is_taken_to_be_global_only_on_gfx803),
        cmocka_unit_test(a_pending_flat_access_makes_other_waits_disputed),
        cmocka_unit_test(a_full_counter_finishes_the_oldest),
        cmocka_unit_test(the_stall_comes_before_the_operands_are_read),
        cmocka_unit_test(another_class_can_force_the_stall),
        cmocka_unit_test(a_pending_result_must_not_be_overwritten),
        cmocka_unit_test(loads_of_one_type_write_in_order_before_gfx12),
        cmocka_unit_test(disputed_overwrites_are_left_to_strict),
        cmocka_unit_test(a_half_load_holds_the_whole_register),
        cmocka_unit_test(hidden_operands_count),
        cmocka_unit_test(exports_hold_their_sources_and_exec),
        cmocka_unit_test(expcnt_saturates_for_every_source),
        cmocka_unit_test(an_interpolation_carries_its_own_wait),
        cmocka_unit_test(an_indexed_operand_may_be_any_register_from_its_base_up),
        cmocka_unit_test(what_vskip_may_skip_does_not_count),
        cmocka_unit_test(one_vskip_region_runs_whole_or_not_at_all),
        cmocka_unit_test(an_empty_exec_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
