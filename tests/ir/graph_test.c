/* Blocks, edges, loops and the solver: worked cases, and random graphs against definitions. */
#include "ir/dataflow.h"
#include "ir/loops.h"
#include "support/load.h"
#include "support/random.h"
#include "support/unit.h"

TEST(blocks_end_at_branches_and_start_at_their_targets)
{
    loaded *program = load_assembly("gfx942", "k: s_cbranch_scc1 .Lelse\n"
                                              "   s_nop 0\n"
                                              "unused: s_branch .Ljoin\n"
                                              "   s_nop 0\n"
                                              ".Lother: .Lelse: s_nop 0\n"
                                              ".Ljoin: s_endpgm\n");
    const wls_cfg *cfg = &program->cfg;
    const wls_edge edges[] = {{0, 1, WLS_EDGE_NOT_TAKEN},
                              {0, 3, WLS_EDGE_TAKEN},
                              {1, 4, WLS_EDGE_JUMP},
                              {2, 3, WLS_EDGE_NEXT},
                              {3, 4, WLS_EDGE_NEXT}};
    assert_int_equal(cfg->edge_count, WLS_COUNT_OF(edges));
    assert_memory_equal(cfg->edges, edges, sizeof edges);
    assert_int_equal(cfg->reachable_count, 4);
    assert_memory_equal(cfg->order, ((uint32_t[]){0, 1, 3, 4}), 4 * sizeof(uint32_t));
    assert_int_equal(cfg->blocks[3].incoming_count, 1);
    assert_string_equal(wls_block_name(&program->arena, cfg, 3), ".Lelse");
    assert_string_equal(wls_block_name(&program->arena, cfg, 1), "line 2");
    unload(program);
}

TEST(loops_nest_and_know_when_they_are_irreducible)
{
    loaded *program = load_assembly("gfx942", "k: s_nop 0\n"
                                              ".Linner: s_cbranch_scc1 .Linner\n"
                                              "   s_cbranch_scc1 k\n"
                                              "   s_cbranch_scc1 .Lb\n"
                                              ".La: s_nop 0\n"
                                              ".Lb: s_cbranch_scc1 .La\n"
                                              "   s_endpgm\n");
    wls_loops loops;
    wls_find_loops(&program->cfg, &program->arena, &program->scratch, &loops);
    assert_int_equal(loops.count, 3);
    assert_memory_equal(loops.innermost, ((uint32_t[]){0, 1, 0, WLS_NONE, 2, 2, WLS_NONE}),
                        7 * sizeof(uint32_t));
    assert_int_equal(loops.loops[1].parent, 0);
    assert_int_equal(loops.loops[1].depth, 2);
    assert_false(loops.loops[0].irreducible || loops.loops[1].irreducible);
    assert_true(loops.loops[2].irreducible);
    unload(program);
}

enum {
    MOST_BLOCKS = 24
};

static wls_cfg random_graph(wls_arena *arena, uint64_t *seed)
{
    wls_cfg cfg = {.block_count = 1 + random_below(seed, MOST_BLOCKS)};
    cfg.blocks = WLS_NEW_ARRAY(arena, wls_block, cfg.block_count);
    cfg.edges = WLS_NEW_ARRAY(arena, wls_edge, (size_t)2 * cfg.block_count);
    for (uint32_t from = 0; from < cfg.block_count; from++) {
        if (from + 1 < cfg.block_count && random_below(seed, 6))
            cfg.edges[cfg.edge_count++] = (wls_edge){from, from + 1, WLS_EDGE_NEXT};
        if (random_below(seed, 2))
            cfg.edges[cfg.edge_count++] =
                (wls_edge){from, random_below(seed, cfg.block_count), WLS_EDGE_TAKEN};
    }
    wls_link_cfg(&cfg, arena, arena);
    return cfg;
}

/* The blocks that `from` reaches by one edge or more, passing only through those in `within`. */
static uint32_t reached_from(const wls_cfg *cfg, uint32_t from, uint32_t within)
{
    uint32_t reached = 0;
    for (uint32_t round = 0; round < cfg->block_count; round++)
        for (uint32_t i = 0; i < cfg->edge_count; i++)
            if ((reached | 1u << from) >> cfg->edges[i].from & 1)
                reached |= 1u << cfg->edges[i].to & within;
    return reached;
}

static void check_loop(const wls_cfg *cfg, const wls_loops *loops, uint32_t loop)
{
    uint32_t members = 0;
    bool has_side_entry = false;
    for (uint32_t block = 0; block < cfg->block_count; block++)
        members |= (uint32_t)wls_loop_holds(loops, loop, block) << block;
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        if (!(members >> block & 1))
            continue;
        assert_int_equal(reached_from(cfg, block, members), members);
        for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++)
            has_side_entry |= block != loops->loops[loop].header &&
                              !(members >> wls_incoming(cfg, block, i)->from & 1);
    }
    assert_int_equal(loops->loops[loop].irreducible, has_side_entry);
}

TEST(every_cycle_of_a_random_graph_is_in_a_loop)
{
    for (uint64_t seed = 0, round = 0; round < 2000; round++) {
        wls_arena arena = {0};
        wls_cfg cfg = random_graph(&arena, &seed);
        wls_loops loops;
        wls_find_loops(&cfg, &arena, &arena, &loops);
        for (uint32_t loop = 0; loop < loops.count; loop++)
            check_loop(&cfg, &loops, loop);
        for (uint32_t i = 0; i < cfg.edge_count; i++) {
            uint32_t from = cfg.blocks[cfg.edges[i].from].rank,
                     to = cfg.blocks[cfg.edges[i].to].rank;
            if (from != WLS_NONE)
                assert_int_equal(wls_is_back_edge(&loops, &cfg.edges[i]), to <= from);
        }
        wls_arena_free(&arena);
    }
}

/* Backward, each block's state is the set of blocks that it reaches. */
typedef struct reach {
    uint32_t states[MOST_BLOCKS], working;
} reach;

static void add_own_block(void *context, uint32_t block)
{
    reach *problem = context;
    problem->working = problem->states[block] | 1u << block;
}

static bool join_by_union(void *context, const wls_edge *edge)
{
    reach *problem = context;
    bool grows = problem->working & ~problem->states[edge->from];
    problem->states[edge->from] |= problem->working;
    return grows;
}

TEST(the_solver_reaches_the_least_fixed_point)
{
    for (uint64_t seed = 1, round = 0; round < 500; round++) {
        wls_arena arena = {0};
        wls_cfg cfg = random_graph(&arena, &seed);
        reach problem = {0};
        wls_dataflow dataflow = {"test", &problem, true, add_own_block, join_by_union};
        wls_error error;
        assert_int_equal(wls_solve(&cfg, &dataflow, &arena, &error), WLS_OK);
        for (uint32_t rank = 0; rank < cfg.reachable_count; rank++)
            assert_int_equal(problem.states[cfg.order[rank]],
                             reached_from(&cfg, cfg.order[rank], UINT32_MAX));
        wls_arena_free(&arena);
    }
}

static bool never_settle(void *context, const wls_edge *edge)
{
    (void)context;
    (void)edge;
    return true;
}

TEST(the_solver_ends_even_if_a_pass_never_settles)
{
    loaded *program = load_assembly("gfx942", "k: s_branch k\n");
    wls_dataflow dataflow = {"test", &(reach){.working = 0}, false, add_own_block, never_settle};
    wls_error error;
    assert_int_equal(wls_solve(&program->cfg, &dataflow, &program->arena, &error), WLS_ERR_LIMIT);
    unload(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_end_at_branches_and_start_at_their_targets),
        cmocka_unit_test(loops_nest_and_know_when_they_are_irreducible),
        cmocka_unit_test(every_cycle_of_a_random_graph_is_in_a_loop),
        cmocka_unit_test(the_solver_reaches_the_least_fixed_point),
        cmocka_unit_test(the_solver_ends_even_if_a_pass_never_settles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
