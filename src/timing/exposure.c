/* Finds the least time from a producer's issue to a consumer's, by Dijkstra's search over blocks.
 *
 * Only what is certain counts: issue slots, taken branches, and units that the wave itself keeps
 * busy within one block. Every wait is taken as already satisfied. The search stops when its
 * budget runs out, and the time that it has reached by then is still a lower bound. */
#include "timing/exposure.h"

#include "timing/cost.h"

enum {
    INSTRUCTION_BUDGET = 1024,
    BLOCK_BUDGET = 128,
};

typedef struct arrival {
    uint64_t clocks;
    uint32_t block;
    bool visited;
} arrival;

typedef struct search {
    const wls_cfg *cfg;
    wls_model model;
    uint32_t consumer;
    uint32_t budget;
    uint64_t least; /* of the paths that reached the consumer or were given up */
    arrival arrivals[BLOCK_BUDGET];
    uint32_t arrival_count;
} search;

static void end_path(search *state, uint64_t clocks)
{
    state->least = WLS_MIN(state->least, clocks);
}

static void arrive(search *state, uint32_t block, uint64_t clocks)
{
    for (uint32_t i = 0; i < state->arrival_count; i++) {
        if (state->arrivals[i].block == block) {
            state->arrivals[i].clocks = WLS_MIN(state->arrivals[i].clocks, clocks);
            return;
        }
    }
    if (state->arrival_count == BLOCK_BUDGET)
        end_path(state, clocks);
    else
        state->arrivals[state->arrival_count++] = (arrival){clocks, block, false};
}

/* When the instruction issues, if it could at `clocks`. One that can join a queue does so. */
static uint64_t claim_units(const wls_model *model, const wls_cost *cost, uint64_t *free_at,
                            uint64_t clocks)
{
    if (cost->use_count == 0 || model->figures[WLS_UNIT_FIGURE(cost->uses[0].unit, WLS_QUEUE)])
        return clocks;
    for (unsigned i = 0; i < cost->use_count; i++)
        clocks = WLS_MAX(clocks, free_at[cost->uses[i].unit]);
    for (unsigned i = 0; i < cost->use_count; i++)
        free_at[cost->uses[i].unit] = clocks + cost->uses[i].clocks;
    return clocks;
}

/* Runs a block from `first`, which is the producer if the search is `starting`. */
static void run_block(search *state, uint32_t block, uint32_t first, uint64_t clocks, bool starting)
{
    const wls_cfg *cfg = state->cfg;
    uint64_t free_at[WLS_UNIT_COUNT] = {0};
    wls_cost cost = {0};
    for (uint32_t i = first; i < cfg->blocks[block].end; i++) {
        clocks += cost.issue;
        wls_cost_of(&state->model, &cfg->function->target, wls_operation_at(cfg->function, i),
                    &cost);
        clocks = claim_units(&state->model, &cost, free_at, clocks);
        if ((i == state->consumer && !(starting && i == first)) || state->budget == 0) {
            end_path(state, clocks);
            return;
        }
        state->budget--;
    }
    for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++) {
        const wls_edge *edge = wls_outgoing(cfg, block, i);
        bool taken = edge->kind == WLS_EDGE_TAKEN || edge->kind == WLS_EDGE_JUMP;
        arrive(state, edge->to, clocks + (taken ? cost.taken_issue : cost.issue));
    }
}

/* The earliest arrival that is not visited yet and could still improve the result, or NULL. */
static arrival *next_arrival(search *state)
{
    arrival *next = NULL;
    for (arrival *at = state->arrivals; at < state->arrivals + state->arrival_count; at++)
        if (!at->visited && at->clocks < (next ? next->clocks : state->least))
            next = at;
    return next;
}

static bool holds(const wls_block *block, uint32_t instruction)
{
    return instruction >= block->first && instruction < block->end;
}

/* A race may have no path, or only the end of one. Then any copy of the producer will do. */
static void start_at_producer(search *state, const wls_finding *finding)
{
    const wls_cfg *cfg = state->cfg;
    uint32_t start =
        finding->path_length ? cfg->edges[finding->path[0]].from : finding->consumer_block;
    if (holds(&cfg->blocks[start], finding->producer)) {
        run_block(state, start, finding->producer, 0, true);
        return;
    }
    if (finding->rule->kind != WLS_KIND_RACE)
        return;
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        if (!holds(&cfg->blocks[block], finding->producer))
            continue;
        state->budget = INSTRUCTION_BUDGET;
        run_block(state, block, finding->producer, 0, true);
    }
}

void wls_measure_exposure(const wls_cfg *cfg, wls_finding *finding)
{
    if (finding->producer == WLS_NONE ||
        (finding->rule->kind != WLS_KIND_WAIT && finding->rule->kind != WLS_KIND_RACE))
        return;
    const wls_target *target = &cfg->function->target;
    search state = {.cfg = cfg,
                    .consumer = finding->consumer,
                    .budget = INSTRUCTION_BUDGET,
                    .least = UINT64_MAX};
    wls_builtin_model(target, &state.model);
    /* A missing wait is exposed if the load can be that slow, however seldom. */
    state.model.memory_latency = state.model.figures[WLS_MEMORY_DRAM];
    start_at_producer(&state, finding);
    for (arrival *next = next_arrival(&state); next; next = next_arrival(&state)) {
        next->visited = true;
        run_block(&state, next->block, cfg->blocks[next->block].first, next->clocks, false);
    }
    if (state.least == UINT64_MAX)
        return;

    wls_cost producer;
    wls_cost_of(&state.model, target, wls_operation_at(cfg->function, finding->producer),
                &producer);
    finding->exposure = (wls_exposure){true, (uint32_t)state.least, producer.latency};
}
