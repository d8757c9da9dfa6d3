/* Addresses that the per-lane evaluator must keep. Each program ends by reading LDS at v9. */
#include "analysis/lanes.h"
#include "support/load.h"
#include "support/unit.h"

typedef struct followed {
    loaded *program;
    wls_lane_graph graph;
    /* For each copy of the read: its address and the halves of EXEC. */
    WLS_LIST(const wls_lane_value *) reads;
    WLS_LIST(uint32_t) waves;
} followed;

static const char descriptor[] = ".rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 16\n"
                                 ".amdhsa_next_free_sgpr 32\n.amdhsa_accum_offset 16\n"
                                 ".amdhsa_user_sgpr_dispatch_ptr 1\n"
                                 ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
                                 ".amdhsa_system_vgpr_workitem_id 1\n.end_amdhsa_kernel\n";

static followed follow(const char *code, uint32_t x, uint32_t y)
{
    wls_arena text = {0};
    followed f = {.program =
                      load_assembly("gfx942:xnack-",
                                    wls_format(&text, "k:\n%s\ns_endpgm\n%s", code, descriptor))};
    wls_arena *arena = &f.program->arena;
    wls_arena_free(&text);
    uint32_t at = 0;
    while (!wls_has(wls_operation_at(f.program->cfg.function, at), WLS_IS_DS))
        at++;
    wls_probe probes[] = {
        {at, WLS_VGPR0 + 9, true}, {at, WLS_EXEC_LO, true}, {at, WLS_EXEC_HI, true}};
    wls_lane_query query = {probes, WLS_COUNT_OF(probes), {x, y, 1}, false, false};
    assert_true(wls_follow_lanes(wls_analyses_of(&f.program->cfg), &query, arena, &f.graph));
    for (uint32_t block = 0; block < f.graph.cfg.block_count; block++) {
        if (!f.graph.blocks[block].probe_count)
            continue;
        WLS_PUSH(arena, &f.reads, f.graph.blocks[block].readings);
        WLS_PUSH(arena, &f.waves, f.graph.blocks[block].waves);
    }
    return f;
}

#define READ "ds_read_b32 v1, v9\n"

/* `expected` is an expression of `item` and `copy`, which must hold in each lane that may run. */
#define assert_addresses(code, x, y, copies, expected)                                             \
    do {                                                                                           \
        followed f = follow(code, x, y);                                                           \
        assert_int_equal(f.reads.count, copies);                                                   \
        for (uint32_t copy = 0; copy < f.reads.count; copy++)                                      \
            for (uint32_t item = 0; item < (x) * (y); item++)                                      \
                assert_address(&f, copy, item, expected);                                          \
        unload(f.program);                                                                         \
    } while (0)

static void assert_address(const followed *f, uint32_t copy, uint32_t item, uint32_t expected)
{
    const wls_lane_value *read = f->reads.items[copy];
    if (!(f->waves.items[copy] >> item / 64 & 1) ||
        !(wls_lanes_of_mask(f->graph.values, &read[1], item / 64).possible >> item % 64 & 1))
        return;
    assert_true(wls_lane_is_known(f->graph.values, read[0], item));
    assert_int_equal(wls_lane_number(f->graph.values, read[0], item), expected);
}

TEST(spills_keep_addresses)
{
    assert_addresses("s_movk_i32 s8, 0x400\nv_writelane_b32 v5, s8, 3\ns_mov_b32 s8, 0\n"
                     ".Lloop:\nv_writelane_b32 v5, s8, 4\nv_readlane_b32 s9, v5, 3\n"
                     "v_lshl_add_u32 v9, v0, 2, s9\n" READ
                     "s_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, s4\ns_cbranch_scc1 .Lloop",
                     128, 1, 1, 4 * item + 0x400);
    assert_addresses(
        "v_lshlrev_b32 v2, 3, v0\nv_accvgpr_write_b32 a1, v2\nv_accvgpr_read_b32 v9, a1\n" READ,
        128, 1, 1, 8 * item);
}

TEST(guards_keep_addresses)
{
    assert_addresses("s_load_dword s8, s[2:3], 0\ns_lshl_b32 s9, s8, 10\ns_cmp_eq_u32 s8, 2\n"
                     "s_cbranch_scc0 .Lend\nv_add_u32 v9, s9, v0\n" READ ".Lend:",
                     128, 1, 1, item + 2048);
    /* The lanes that a guard on an argument lets through are unknown, but not their addresses. */
    assert_addresses(
        "v_cmp_gt_u32 vcc, s4, v0\ns_and_saveexec_b64 s[8:9], vcc\nv_lshlrev_b32 v9, 2, v0\n"
        ".Lloop:\n" READ "v_xor_b32 v9, 0x800, v9\ns_add_u32 s10, s10, 1\n"
        "s_cmp_lt_u32 s10, s4\ns_cbranch_scc1 .Lloop",
        128, 1, 2, 4 * item + 0x800 * copy);
}

TEST(selects_keep_addresses)
{
    assert_addresses(
        "v_cmp_gt_u32 vcc, 40, v0\nv_lshlrev_b32 v2, 4, v0\nv_cndmask_b32 v9, v0, v2, vcc\n" READ,
        128, 1, 1, item < 40 ? 16 * item : item);
    assert_addresses("v_cmp_gt_u32 vcc, 40, v0\ns_and_saveexec_b64 s[8:9], vcc\n"
                     "s_xor_b64 s[8:9], exec, s[8:9]\nv_lshlrev_b32 v9, 4, v0\n"
                     "s_andn2_saveexec_b64 s[8:9], s[8:9]\nv_mov_b32 v9, 7\n"
                     "s_or_b64 exec, exec, s[8:9]\n" READ,
                     128, 1, 1, item < 40 ? 16 * item : 7);

    followed f = follow(
        "s_cmp_eq_u32 s4, 0\ns_cselect_b32 s8, 0x1000, 0\nv_lshl_add_u32 v9, v0, 2, s8\n" READ, 128,
        1);
    wls_lane_value address = f.reads.items[0][0];
    const wls_lane_symbol *base = &f.graph.values->symbols.items[address.base];
    assert_true(address.spread == 0 && base->is_group_uniform && ~base->range.zeros == 0x1000);
    assert_int_equal(wls_lane_number(f.graph.values, address, 100), 400);
    unload(f.program);
}

TEST(two_dimensions_keep_addresses)
{
    assert_addresses(
        "s_load_dword s8, s[0:1], 4\ns_and_b32 s8, s8, 0xffff\ns_add_u32 s8, s8, 1\n"
        "v_bfe_u32 v2, v0, 10, 10\nv_and_b32 v3, 0x3ff, v0\nv_mad_u32_u24 v9, v2, s8, v3\n" READ,
        24, 5, 1, item / 24 * 25 + item % 24);
}

TEST(counted_loops_are_unrolled)
{
    assert_addresses(
        "v_mov_b32 v9, v0\ns_mov_b64 s[8:9], 0\n.Lloop:\n" READ
        "v_add_u32 v9, 64, v9\nv_cmp_le_u32 vcc, 0xe0, v9\ns_or_b64 s[8:9], vcc, s[8:9]\n"
        "s_andn2_b64 exec, exec, s[8:9]\ns_cbranch_execnz .Lloop",
        64, 1, 4, item + 64 * copy);
}

TEST(a_counter_keeps_its_low_bits)
{
    assert_addresses("s_mov_b32 s8, 0\n.Lloop:\ns_and_b32 s9, s8, 1\ns_lshl_b32 s9, s9, 12\n"
                     "v_add_u32 v9, s9, v0\n" READ
                     "s_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, s4\ns_cbranch_scc1 .Lloop",
                     128, 1, 3, item + copy % 2 * 4096);
}

TEST(lanes_come_back_after_a_divergent_loop)
{
    followed f = follow("v_mov_b32 v2, v0\ns_mov_b64 s[8:9], 0\n.Lloop:\nv_add_u32 v2, 64, v2\n"
                        "v_cmp_le_u32 vcc, s4, v2\ns_or_b64 s[8:9], vcc, s[8:9]\n"
                        "s_andn2_b64 exec, exec, s[8:9]\ns_cbranch_execnz .Lloop\n"
                        "s_or_b64 exec, exec, s[8:9]\nv_mov_b32 v9, v0\n" READ,
                        100, 1);
    assert_int_equal(f.reads.count, 1);
    assert_int_equal(wls_lanes_of_mask(f.graph.values, &f.reads.items[0][1], 1).sure,
                     (UINT64_C(1) << 36) - 1);
    unload(f.program);
}

TEST(waves_part_at_a_branch_on_their_number)
{
    followed f = follow(
        "v_readfirstlane_b32 s8, v0\ns_bitcmp1_b32 s8, 6\ns_cbranch_scc0 .Lend\n" READ ".Lend:",
        256, 1);
    assert_true(f.waves.count == 1 && f.waves.items[0] == 0xa);
    unload(f.program);
}

static bool is_uniform(const char *code)
{
    followed f = follow(code, 128, 1);
    bool is_same = wls_is_same_in_group(f.graph.values, f.reads.items[0][0]);
    unload(f.program);
    return is_same;
}

TEST(uniformity_goes_through_unknown_opcodes)
{
    assert_true(
        is_uniform("s_load_dword s8, s[2:3], 0\nv_cvt_f32_u32 v2, s8\nv_rcp_f32 v9, v2\n" READ));
    assert_false(
        is_uniform("v_cvt_f32_u32 v2, v0\nv_readfirstlane_b32 s8, v2\nv_mov_b32 v9, s8\n" READ));
    assert_false(is_uniform("v_mov_b32 v2, 0\nglobal_atomic_add v9, v2, v2, s[2:3] sc0\n" READ));
}

TEST(a_long_chain_needs_no_deep_stack)
{
    enum {
        STEPS = 30000
    };
    static const char step[] = "v_add_u32 v9, 1, v9\n";
    char *code = calloc(STEPS + 4, sizeof step), *end = stpcpy(code, "v_mov_b32 v9, v0\n");
    for (int i = 0; i < STEPS; i++)
        end = stpcpy(end, step);
    stpcpy(end, READ);
    assert_addresses(code, 64, 1, 1, item + STEPS);
    free(code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spills_keep_addresses),
        cmocka_unit_test(guards_keep_addresses),
        cmocka_unit_test(selects_keep_addresses),
        cmocka_unit_test(two_dimensions_keep_addresses),
        cmocka_unit_test(counted_loops_are_unrolled),
        cmocka_unit_test(a_counter_keeps_its_low_bits),
        cmocka_unit_test(lanes_come_back_after_a_divergent_loop),
        cmocka_unit_test(waves_part_at_a_branch_on_their_number),
        cmocka_unit_test(uniformity_goes_through_unknown_opcodes),
        cmocka_unit_test(a_long_chain_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
