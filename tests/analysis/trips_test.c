#include "analysis/trips.h"
#include "support/load.h"
#include "support/unit.h"

static uint64_t trips_of(const char *code, uint32_t loop)
{
    loaded *program = load_assembly("gfx942", code);
    uint64_t trips = wls_trips_of(wls_analyses_of(&program->cfg))[loop];
    unload(program);
    return trips;
}

#define LOOP(start, body) start "\n.Lloop:\n" body "\ns_cbranch_scc1 .Lloop\ns_endpgm\n"

TEST(counters)
{
    assert_int_equal(
        trips_of(LOOP("s_mov_b32 s8, 0", "s_add_u32 s8, s8, 4\ns_cmp_lt_u32 s8, 62"), 0), 16);
    assert_int_equal(
        trips_of(LOOP("s_mov_b32 s8, 3000000", "s_sub_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0"), 0),
        3000000);
    assert_int_equal(
        trips_of(LOOP("s_mov_b32 s8, 9", "s_sub_i32 s8, s8, 2\ns_cmp_gt_i32 s8, -4"), 0), 7);
    assert_int_equal(trips_of(LOOP("s_movk_i32 s8, 128", "s_lshr_b32 s8, s8, 1"), 0), 8);
    assert_int_equal(
        trips_of(LOOP("s_mov_b32 s8, 5", "s_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, 2"), 0), 1);
}

TEST(what_is_not_known)
{
    assert_int_equal(
        trips_of(LOOP("s_mov_b32 s8, 0", "s_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, s4"), 0), 0);
    /* It steps over its end. */
    assert_int_equal(
        trips_of(LOOP("s_mov_b32 s8, 7", "s_sub_u32 s8, s8, 2\ns_cmp_lg_u32 s8, 0"), 0), 0);
    assert_int_equal(trips_of(LOOP("s_mov_b32 s8, 0", "s_cbranch_vccz .Lout\ns_add_u32 s8, s8, "
                                                      "1\ns_cmp_lt_u32 s8, 9") ".Lout: s_endpgm\n",
                              0),
                     0);
}

TEST(a_bound_that_a_known_branch_chooses)
{
    assert_int_equal(trips_of(LOOP("s_mov_b32 s9, 6\ns_cmp_eq_u32 s9, 6\ns_cbranch_scc1 .Lchosen\n"
                                   "s_mov_b32 s9, s4\n.Lchosen:\ns_mov_b32 s8, 0",
                                   "s_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, s9"),
                              0),
                     6);
}

TEST(nested_loops)
{
#define NEST(bound)                                                                                \
    LOOP("s_mov_b32 s8, 0",                                                                        \
         "s_mov_b32 s9, 0\n.Linner:\ns_add_u32 s9, s9, 1\ns_cmp_lt_u32 s9, " bound                 \
         "\ns_cbranch_scc1 .Linner\ns_add_u32 s8, s8, 1\ns_cmp_lt_u32 s8, 3")
    assert_int_equal(trips_of(NEST("5"), 0), 3);
    assert_int_equal(trips_of(NEST("5"), 1), 5);
    assert_int_equal(trips_of(NEST("s8"), 1), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters),
        cmocka_unit_test(what_is_not_known),
        cmocka_unit_test(a_bound_that_a_known_branch_chooses),
        cmocka_unit_test(nested_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
