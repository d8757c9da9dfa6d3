#include "analysis/lanes.h"

#include "analysis/conditions.h"
#include "analysis/lane_evaluator.h"
#include "analysis/uniformity.h"
#include "base/bits.h"

enum {
    MOST_GROWTH = 16, /* of the graph, in instructions */
    SPARE_INSTRUCTIONS = 1 << 17,
    WORK_PER_INSTRUCTION = 512,
    WORK_PER_ITEM = 768,
    FEWEST_ITEMS = 256, /* a smaller group gets as much */
};

/* Tried in turn; docs/paths.md states them. */
static const wls_copy_limits budgets[] = {
    {.per_block = 512, .may_merge = true},
    {.per_block = 12, .may_merge = true},
};

/* The probes of one block of the original graph. */
typedef struct block_probes {
    uint32_t first, count;
    wls_term **terms;
} block_probes;

typedef struct follower {
    const wls_cfg *cfg;
    const wls_lane_query *query;
    wls_arena *arena;
    wls_lane_problem problem;
    block_probes *probes;
    wls_evaluator evaluator;
    wls_copies copies;
} follower;

static uint32_t count_probes_before(const wls_lane_query *query, uint32_t instruction)
{
    uint32_t low = 0, high = query->probe_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (query->probes[middle].instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_idle(const follower *f, uint32_t block)
{
    return f->query->idle_blocks && wls_has_bit(f->query->idle_blocks, block);
}

static wls_lane_use use_of(wls_probe probe)
{
    if (!probe.splits)
        return WLS_JUST_TO_READ;
    return probe.number == WLS_EXEC_LO || probe.number == WLS_EXEC_HI ? WLS_AS_MASK
                                                                      : WLS_AS_ADDRESS;
}

/* A subroutine needs a copy for each place that it returns to. A branch that picks a wave for each
 * trip, as `wave == i` does, is a mask of waves. */
static wls_lane_use use_of_condition(const follower *f, uint32_t block, wls_term *condition)
{
    if (wls_jump_target(f->problem.values, block))
        return WLS_AS_ADDRESS;
    const wls_operation *branch = wls_operation_at(f->cfg->function, f->cfg->blocks[block].end - 1);
    return condition && condition->has_merge && !wls_tests_exec(branch) &&
                   !wls_is_group_uniform(f->problem.values, condition)
               ? WLS_AS_MASK
               : WLS_JUST_TO_READ;
}

static void name_block(follower *f, wls_lane_demand *demand, uint32_t block)
{
    const wls_block *span = &f->cfg->blocks[block];
    wls_values *values = f->problem.values;
    block_probes *probes = &f->probes[block];
    probes->first = count_probes_before(f->query, span->first);
    probes->count = count_probes_before(f->query, span->end) - probes->first;
    probes->terms = WLS_NEW_RAW(f->arena, wls_term *, probes->count);
    for (uint32_t i = 0; i < probes->count; i++) {
        wls_probe probe = f->query->probes[probes->first + i];
        probes->terms[i] =
            wls_value_at(values, (wls_point){block, probe.instruction}, probe.number);
        wls_demand_lanes(demand, probes->terms[i], block, use_of(probe));
    }
    if (is_idle(f, block))
        return;
    for (uint32_t edge = span->first_edge; edge < span->first_edge + span->edge_count; edge++) {
        wls_term *condition = wls_edge_condition(values, &f->cfg->edges[edge]);
        f->problem.conditions[edge] = condition;
        wls_demand_lanes(demand, condition, block, use_of_condition(f, block, condition));
    }
}

static wls_lane_block read_copy(follower *f, const wls_copy *copy)
{
    wls_lane_terms *terms = f->problem.terms;
    const block_probes *probes = &f->probes[copy->block];
    const wls_block *span = &f->cfg->blocks[copy->block];
    f->evaluator.enter(f->evaluator.context, copy);
    wls_lane_value *readings = WLS_NEW_RAW(f->arena, wls_lane_value, probes->count);
    for (uint32_t i = 0; i < probes->count; i++)
        readings[i] = wls_evaluate_lanes(terms, probes->terms[i], 0);
    wls_term *taken = span->edge_count > 1 ? wls_terms_of(f->problem.values)->anything : NULL;
    for (uint32_t edge = span->first_edge; edge < span->first_edge + span->edge_count; edge++)
        if (f->cfg->edges[edge].kind == WLS_EDGE_TAKEN && f->problem.conditions[edge])
            taken = f->problem.conditions[edge];
    return (wls_lane_block){
        .original = copy->block,
        .waves = wls_entered_waves(&f->evaluator),
        .first_probe = probes->first,
        .probe_count = probes->count,
        .readings = readings,
        .condition = taken ? wls_evaluate_lanes(terms, taken, 0) : wls_lane_constant(0),
        .is_merged = copy->is_merged,
    };
}

/* False if that is too much code, or too much work. */
static bool build_graph(follower *f, uint64_t most_work, wls_lane_graph *graph)
{
    uint32_t *reachable,
        count = wls_list_reachable_copies(f->cfg, &f->copies, f->arena, &reachable);
    uint32_t *block_of = WLS_NEW_RAW(f->arena, uint32_t, f->copies.count);
    wls_block *spans = WLS_NEW_RAW(f->arena, wls_block, count);
    uint64_t instructions = 0;
    for (uint32_t i = 0; i < count; i++) {
        block_of[reachable[i]] = i;
        spans[i] = f->cfg->blocks[f->copies.items[reachable[i]].block];
        instructions += spans[i].end - spans[i].first;
    }
    if (instructions >
        (uint64_t)MOST_GROWTH * f->cfg->function->instruction_count + SPARE_INSTRUCTIONS)
        return false;
    wls_lane_block *blocks = WLS_NEW_RAW(f->arena, wls_lane_block, count);
    WLS_LIST(wls_edge) edges = {0};
    WLS_LIST(uint32_t) originals = {0};
    for (uint32_t from = 0; from < count; from++) {
        const wls_copy *copy = &f->copies.items[reachable[from]];
        blocks[from] = read_copy(f, copy);
        if (*f->evaluator.work > 2 * most_work)
            return false;
        for (uint32_t i = 0; i < spans[from].edge_count; i++) {
            uint32_t original = spans[from].first_edge + i;
            if (copy->next[i] == WLS_NONE)
                continue;
            WLS_PUSH(f->arena, &edges,
                     (wls_edge){from, block_of[copy->next[i]], f->cfg->edges[original].kind});
            WLS_PUSH(f->arena, &originals, original);
        }
    }
    *graph = (wls_lane_graph){
        .cfg = {.function = f->cfg->function,
                .blocks = spans,
                .block_count = count,
                .edges = edges.items,
                .edge_count = edges.count},
        .original = f->cfg,
        .blocks = blocks,
        .original_edges = originals.items,
        .values = wls_lane_values_of(f->problem.terms),
    };
    wls_link_cfg(&graph->cfg, f->arena, f->arena);
    return true;
}

/* Whether a try with fewer copies may get through: the share of them that it would keep is not
 * far above the share of the blocks that this one came to. */
static bool may_fit_with(const follower *f, uint32_t per_block)
{
    uint32_t *counts = WLS_NEW_ARRAY(f->arena, uint32_t, f->cfg->block_count);
    uint64_t kept = 0, reached = 0, blocks = 0;
    for (uint32_t i = 0; i < f->copies.count; i++)
        kept += ++counts[f->copies.items[i].block] <= per_block;
    for (uint32_t rank = 0; rank < f->cfg->reachable_count; rank++) {
        uint32_t block = f->cfg->order[rank];
        if (is_idle(f, block))
            continue;
        blocks++;
        reached += counts[block] != 0;
    }
    return kept < f->copies.count && kept * blocks <= 2 * reached * f->copies.count;
}

bool wls_follow_lanes(wls_analyses *analyses, const wls_lane_query *query, wls_arena *arena,
                      wls_lane_graph *graph)
{
    const wls_cfg *cfg = analyses->cfg;
    wls_values *values = wls_values_of(analyses);
    wls_lane_demand *demand = wls_new_lane_demand(values, arena);
    follower f = {cfg, query, arena,
                  .problem = {.values = values,
                              .demand = demand,
                              .conditions = WLS_NEW_ARRAY(arena, wls_term *, cfg->edge_count),
                              .all_paths = query->all_paths},
                  .probes = WLS_NEW_ARRAY(arena, block_probes, cfg->block_count)};
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++)
        name_block(&f, demand, cfg->order[rank]);
    if (!wls_settle_lane_demand(demand))
        return false;
    for (size_t i = 0;; i++) {
        wls_arena_mark mark = wls_arena_save(arena);
        wls_copy_limits limits = budgets[i];
        f.problem.terms = wls_new_lane_terms(values, query->size, arena);
        limits.work = (uint64_t)WORK_PER_INSTRUCTION * cfg->function->instruction_count +
                      (uint64_t)WORK_PER_ITEM *
                          WLS_MAX(wls_lane_values_of(f.problem.terms)->items, FEWEST_ITEMS);
        f.evaluator = wls_lane_evaluator(&f.problem, arena);
        if (wls_make_copies(cfg, &f.evaluator, limits, arena, &f.copies) &&
            build_graph(&f, limits.work, graph))
            return true;
        bool is_hopeless =
            i + 1 == WLS_COUNT_OF(budgets) || !may_fit_with(&f, budgets[i + 1].per_block);
        /* The terms that were made meanwhile may lie in the same arena. */
        if (arena != analyses->arena)
            wls_arena_restore(arena, mark);
        if (is_hopeless)
            return false;
    }
}
