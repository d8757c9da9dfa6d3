/* Sweeps the blocks in reverse post-order (or its reverse), visiting those whose state has changed.
 * A change that flows along a back edge waits for the next sweep, so the number of sweeps depends
 * on how deeply loops nest and not on how many there are. */
#include "ir/dataflow.h"

#include "base/bits.h"

enum {
    MOST_VISITS_PER_BLOCK = 1024,
    SPARE_VISITS = 1 << 16,
};

static uint32_t place_in_sweep(const wls_cfg *cfg, bool backward, uint32_t rank)
{
    return backward ? cfg->reachable_count - 1 - rank : rank;
}

static void visit(const wls_cfg *cfg, const wls_dataflow *problem, uint32_t block, uint64_t *due)
{
    bool backward = problem->backward;
    problem->transfer(problem->context, block);
    uint32_t count = backward ? cfg->blocks[block].incoming_count : cfg->blocks[block].edge_count;
    for (uint32_t i = 0; i < count; i++) {
        const wls_edge *edge = backward ? wls_incoming(cfg, block, i) : wls_outgoing(cfg, block, i);
        uint32_t rank = cfg->blocks[backward ? edge->from : edge->to].rank;
        if (problem->join(problem->context, edge))
            wls_set_bit(due, place_in_sweep(cfg, backward, rank));
    }
}

wls_status wls_solve(const wls_cfg *cfg, const wls_dataflow *problem, wls_arena *scratch,
                     wls_error *error)
{
    uint32_t count = cfg->reachable_count;
    uint64_t *due = wls_new_bits(scratch, count);
    for (uint32_t place = 0; place < (problem->backward ? count : 1); place++)
        wls_set_bit(due, place);

    uint64_t visits_left = (uint64_t)count * MOST_VISITS_PER_BLOCK + SPARE_VISITS;
    for (uint32_t place = 0; place != WLS_NONE; visits_left--) {
        if (visits_left == 0)
            return wls_fail(error, WLS_ERR_LIMIT, "the %s did not settle within %d visits a block",
                            problem->name, MOST_VISITS_PER_BLOCK);
        wls_clear_bit(due, place);
        visit(cfg, problem, cfg->order[place_in_sweep(cfg, problem->backward, place)], due);
        /* Starting from `place` settles a block that loops to itself before going on. */
        place = wls_next_bit(due, count, place);
        if (place == WLS_NONE)
            place = wls_next_bit(due, count, 0);
    }
    return WLS_OK;
}
