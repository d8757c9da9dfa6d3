#include "support/load.h"
#include "support/unit.h"

#define LOAD "global_load_dword v2, v[0:1], off\n"
#define USE "v_mov_b32 v3, v2\n"
#define MOV "v_mov_b32 v9, 0\n"

static wls_exposure exposure_of(const char *text)
{
    loaded *program = load_assembly("gfx942", text);
    wls_findings findings = check_loaded(program, DEFAULT_OPTIONS);
    assert_int_equal(findings.list.count, 1);
    wls_exposure exposure = findings.list.items[0].exposure;
    unload(program);
    assert_true(exposure.known);
    return exposure;
}

TEST(a_use_straight_after_a_load_has_one_slot)
{
    wls_exposure exposure = exposure_of(LOAD USE);
    assert_int_equal(exposure.least_clocks, 4);
    assert_int_equal(exposure.usual_latency, 879);
}

TEST(nops_and_busy_units_count)
{
    /* The second MFMA waits for the first one's 32 clocks, and the move for its first slot. */
#define MFMA "v_mfma_f32_32x32x8_f16 a[0:15], v[4:5], v[6:7], a[0:15]\n"
    wls_exposure exposure =
        exposure_of("ds_read_b64 v[2:3], v0\ns_nop 7\n" MFMA MFMA "v_mov_b32 v8, v2");
    assert_int_equal(exposure.least_clocks, 4 + 32 + 32 + 4);
    assert_int_equal(exposure.usual_latency, 44);
}

TEST(the_quickest_path_counts_even_if_it_has_more_instructions)
{
    assert_int_equal(exposure_of(LOAD "s_cbranch_scc0 use\n" MOV MOV "use:\n" USE).least_clocks,
                     4 + 4 + 8);
    assert_int_equal(exposure_of(LOAD "s_cbranch_scc0 use\ns_nop 7\nuse:\n" USE).least_clocks,
                     4 + 20);
}

TEST(a_path_may_go_round_a_loop)
{
    assert_int_equal(exposure_of("top:\n" MOV USE LOAD "s_cbranch_scc0 top\ns_endpgm").least_clocks,
                     4 + 20 + 4);
}

TEST(a_hazard_has_no_exposure)
{
    loaded *program = load_assembly("gfx942", "v_readfirstlane_b32 s0, v0\n"
                                              "global_load_dword v2, v0, s[0:1]");
    wls_findings findings = check_loaded(program, DEFAULT_OPTIONS);
    assert_int_equal(findings.list.count, 1);
    assert_false(findings.list.items[0].exposure.known);
    unload(program);
}

TEST(past_its_budget_the_search_gives_a_lower_bound)
{
    wls_arena arena = {0};
    wls_builder text = {.arena = &arena};
    wls_appendf(&text, LOAD);
    for (int i = 0; i < 5000; i++)
        wls_appendf(&text, MOV);
    wls_appendf(&text, USE);
    assert_in_range(exposure_of(wls_built(&text)).least_clocks, 4 * 1000, 4 * 5001);
    wls_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_use_straight_after_a_load_has_one_slot),
        cmocka_unit_test(nops_and_busy_units_count),
        cmocka_unit_test(the_quickest_path_counts_even_if_it_has_more_instructions),
        cmocka_unit_test(a_path_may_go_round_a_loop),
        cmocka_unit_test(a_hazard_has_no_exposure),
        cmocka_unit_test(past_its_budget_the_search_gives_a_lower_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
