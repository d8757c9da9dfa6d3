/* The memory path, the waves' phases, register banks and instruction fetch. Each expected figure is
 * worked out from the model's, as its comment shows. */
#include "support/unit.h"
#include "timing/analysed.h"

#define MOV "v_mov_b32 v9, 0\n"
#define WIDE_LOAD "buffer_load_dwordx4 v[4:7], v0, s[0:3], 0 offen\n"
#define WIDE_STORE "buffer_store_dwordx4 v[4:7], v0, s[0:3], 0 offen\n"
#define WAIT "s_waitcnt vmcnt(0)\n"
#define MFMA "v_mfma_f32_16x16x32_bf16 a[0:3], v[10:13], v[10:13], a[0:3]\n"
#define BACK "s_cbranch_scc0 top\n"
#define TWICE(text) text text
#define FOUR(text) TWICE(TWICE(text))
#define EIGHT(text) TWICE(FOUR(text))

static wls_analysis_options at_level(wls_memory_level level, uint32_t waves)
{
    return (wls_analysis_options){.waves = waves, .machine.memory = level};
}

static const wls_time_profile *first_loop(const char *target, wls_analysis_options options,
                                          const char *text)
{
    return &analysed(target, options, text)->loops[0].profile;
}

static uint64_t trip_of(const wls_time_profile *loop)
{
    return (loop->clocks + loop->trips / 2) / loop->trips;
}

/* ---- The memory path ---- */

TEST(a_short_burst_fits_in_the_queue_and_a_long_one_runs_at_the_bandwidth)
{
    wls_analysis_options options = at_level(WLS_LEVEL_MIXED, 1);
    assert_int_equal(analysed("gfx950", options, EIGHT(WIDE_LOAD))->issue_span, 7 * 4);
    /* Four SIMDs each load 1,024 bytes, at 16 bytes a clock. */
    const wls_row *rows = analysed("gfx950", options, FOUR(EIGHT(WIDE_LOAD)))->rows;
    assert_int_equal(rows[31].tally.issue - rows[30].tally.issue, 4 * 1024 / 16);
}

TEST(addresses_and_data_take_room_in_the_queue)
{
    /* One has started, at once. Twelve dwords hold six more addresses of 64 bits. */
    const wls_row *rows =
        analysed("gfx950", on_waves(1), EIGHT("global_load_dwordx4 v[4:7], v[0:1], off\n"))->rows;
    assert_int_equal(rows[6].tally.issue, 6 * 4);
    assert_int_equal(rows[7].tally.issue, 64);
}

TEST(a_loop_is_bound_by_the_bandwidth_of_its_level)
{
    const char *copy = "top:\n" FOUR(WIDE_LOAD) WAIT WIDE_STORE BACK;
    const wls_time_profile *loop = first_loop("gfx950", at_level(WLS_LEVEL_DRAM, 4), copy);
    assert_int_equal(trip_of(loop), 4 * 4 * (4 * 1024 / 16));
    assert_int_equal(loop->bottleneck.cause, WLS_CAUSE_BANDWIDTH);
    assert_int_equal(loop->bytes, 5 * 1024 * loop->trips);
    loop = first_loop("gfx950", at_level(WLS_LEVEL_L2, 4), copy);
    assert_int_equal(trip_of(loop), 4 * 4 * (4 * 1024 / 32));
    loop = first_loop("gfx950", at_level(WLS_LEVEL_L1, 4), copy);
    assert_int_not_equal(loop->bottleneck.cause, WLS_CAUSE_BANDWIDTH);
}

TEST(by_default_matrix_code_finds_its_data_in_l2_and_a_copy_does_not)
{
    wls_analysis_options options = at_level(WLS_LEVEL_MIXED, 4);
    assert_int_equal(
        trip_of(first_loop("gfx950", options, "top:\n" FOUR(WIDE_LOAD) WAIT MFMA BACK)),
        4 * 4 * 128);
    assert_int_equal(
        trip_of(first_loop("gfx950", options, "top:\n" FOUR(WIDE_LOAD) WAIT WIDE_STORE BACK)),
        4 * 4 * 256);
}

TEST(a_spill_comes_back_from_l2)
{
    const wls_time_profile *loop = first_loop("gfx950", at_level(WLS_LEVEL_MIXED, 1),
                                              "top:\nscratch_load_dword v1, off, s0\n" WAIT BACK);
    /* The latency, the wait's own slot and the branch. Without it, 4 SIMDs load 256 bytes each. */
    assert_int_equal(trip_of(loop), 216 + 4 + 20);
    assert_int_equal(loop->bottleneck.without / loop->trips, 4 * 256 / 32);
}

TEST(near_offsets_show_that_lanes_are_scattered)
{
    /* The first two share their lines, so the 512 bytes of each lie in at least 8. */
    const wls_row *rows = analysed("gfx950", on_waves(1),
                                   "global_store_dwordx2 v[0:1], v[2:3], off\n"
                                   "global_store_dwordx2 v[0:1], v[2:3], off offset:16\n"
                                   "global_store_dwordx2 v[4:5], v[2:3], off\n"
                                   "global_store_dwordx2 v[4:5], v[2:3], off offset:512\n")
                              ->rows;
    assert_int_equal(rows[0].cost.traffic.lines, 8);
    assert_int_equal(rows[1].tally.start, 8 * 8);
    assert_false(rows[2].cost.traffic.is_scattered);
}

/* ---- Phases ---- */

TEST(replaced_waves_load_while_others_compute)
{
    /* Each wave needs 512 clocks of bandwidth and 256 of the vector unit, which overlap. */
    const wls_analysis *result = analysed("gfx950", at_level(WLS_LEVEL_MIXED, 8),
                                          TWICE(WIDE_LOAD) WAIT EIGHT(EIGHT(MOV)) "s_endpgm");
    assert_true(result->has_turnover);
    assert_int_equal(result->profile.clocks, 8 * 512);
}

TEST(priority_counts_between_waves_in_different_trips)
{
    /* Vector work can hide behind another wave's matrix work only if it lets that go first. */
#define PHASES(raise, lower)                                                                       \
    "top:\n" raise EIGHT(MFMA)                                                                     \
    lower FOUR(FOUR(MOV)) BACK
    uint64_t plain = trip_of(first_loop("gfx950", on_waves(2), PHASES("s_nop 0\n", "s_nop 0\n")));
    uint64_t favoured =
        trip_of(first_loop("gfx950", on_waves(2), PHASES("s_setprio 1\n", "s_setprio 0\n")));
    assert_in_range(favoured, 2 * 8 * 16, 2 * 8 * 16 + 8);
    assert_true(plain > favoured);
}

TEST(the_range_holds_the_prediction_and_each_cache_level)
{
    const char *text = "top:\n" WIDE_LOAD WAIT WIDE_STORE BACK;
    wls_time_profile mixed = *first_loop("gfx950", at_level(WLS_LEVEL_MIXED, 1), text);
    assert_in_range(mixed.clocks, mixed.least, mixed.most);
    for (wls_memory_level level = WLS_LEVEL_DRAM; level <= WLS_LEVEL_L2; level++) {
        const wls_time_profile *known = first_loop("gfx950", at_level(level, 1), text);
        assert_in_range(trip_of(known) * mixed.trips, mixed.least, mixed.most);
        assert_true(known->most * 10 < known->least * 11);
    }
}

/* ---- Register banks and fetch ---- */

TEST(operands_in_one_bank_are_read_one_after_another)
{
    /* Twelve registers, all in bank 0 and too many for its cache; then three in each bank. */
    const char *crowded =
        "top:\n" EIGHT("v_fma_f32 v61, v0, v4, v8\nv_fma_f32 v62, v12, v16, v20\n"
                       "v_fma_f32 v63, v24, v28, v32\nv_fma_f32 v65, v36, v40, v44\n") BACK;
    const char *spread =
        "top:\n" EIGHT("v_fma_f32 v61, v0, v1, v2\nv_fma_f32 v62, v3, v4, v5\n"
                       "v_fma_f32 v63, v6, v7, v8\nv_fma_f32 v65, v9, v10, v11\n") BACK;
    assert_int_equal(trip_of(first_loop("gfx1100", on_waves(4), spread)), 4 * 32);
    /* The first two reads of a trip are made ahead. */
    assert_int_equal(trip_of(first_loop("gfx1100", on_waves(4), crowded)), 4 * (3 * 32 - 2));
    assert_int_equal(analysed("gfx942", on_waves(1), crowded)->rows[9].cost.bank_clocks, 0);
}

TEST(a_cached_operand_needs_no_read)
{
    const wls_analysis *result =
        analysed("gfx1100", on_waves(1), EIGHT("v_fma_f32 v1, v0, v4, v8\n"));
    assert_int_equal(result->rows[0].cost.bank_clocks, 1);
    for (uint32_t i = 1; i < result->row_count; i++)
        assert_int_equal(result->rows[i].cost.bank_clocks, 0);
}

TEST(a_loop_that_outgrows_the_instruction_cache_misses_at_each_line)
{
    /* Four lines of 16 moves, of which the cache holds two. */
    const char *text = "top:\n" EIGHT(EIGHT("v_mov_b32_e32 v9, 0\n"));
    wls_analysis_options options = on_waves(1);
    options.iterations = 100;
    assert_int_equal(trip_of(first_loop("gfx950", options, text)), 64 * 4);
    override_figure(&options, WLS_FETCH_CACHE_BYTES, 128);
    const wls_time_profile *loop = first_loop("gfx950", options, text);
    assert_int_equal(trip_of(loop), 64 * 4 + 4 * 24);
    assert_int_equal(loop->causes.clocks[WLS_CAUSE_FETCH][WLS_UNIT_ISSUE], 4 * 24 * loop->trips);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_short_burst_fits_in_the_queue_and_a_long_one_runs_at_the_bandwidth),
        cmocka_unit_test(addresses_and_data_take_room_in_the_queue),
        cmocka_unit_test(a_loop_is_bound_by_the_bandwidth_of_its_level),
        cmocka_unit_test(by_default_matrix_code_finds_its_data_in_l2_and_a_copy_does_not),
        cmocka_unit_test(a_spill_comes_back_from_l2),
        cmocka_unit_test(near_offsets_show_that_lanes_are_scattered),
        cmocka_unit_test(replaced_waves_load_while_others_compute),
        cmocka_unit_test(priority_counts_between_waves_in_different_trips),
        cmocka_unit_test(the_range_holds_the_prediction_and_each_cache_level),
        cmocka_unit_test(operands_in_one_bank_are_read_one_after_another),
        cmocka_unit_test(a_cached_operand_needs_no_read),
        cmocka_unit_test(a_loop_that_outgrows_the_instruction_cache_misses_at_each_line),
    };
    return cmocka_run_group_tests(tests, NULL, forget_analysis);
}
