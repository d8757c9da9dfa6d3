/* Most copies of a block differ in facts that turn out to decide nothing. Copies with the same ways
 * on are united, as in minimising an automaton: each block starts as one class, and classes split
 * until all members agree on the classes that follow. Splits are bounded by the copies. */
#include "analysis/paths.h"

#include "analysis/range_evaluator.h"
#include "base/bits.h"

enum {
    SPARE_INSTRUCTIONS = 1 << 18,
    MOST_GROWTH = 8, /* of the graph, in instructions */
};

typedef struct budget {
    wls_scope scope;
    wls_copy_limits limits; /* the work is for any function */
    wls_trip_limits trips;
    uint32_t work_per_instruction;
} budget;

/* An offset that is added to a return address has at most 16 values, or jumps.c would have refused.
 */
static const budget budget_for_returns = {WLS_SCOPE_RETURNS,
                                          {.per_block = 4096, .may_merge = false, .work = 1 << 20},
                                          {.iterations = 16, .keeps_constants = true},
                                          64};

/* Tried in turn; docs/paths.md states them. */
static const budget budgets[] = {
    {WLS_SCOPE_EVERY_FINDING,
     {.per_block = 32, .may_merge = false, .work = 1 << 13},
     {.iterations = 16},
     1},
    {WLS_SCOPE_LEAN, {.per_block = 512, .may_merge = true, .work = 1 << 18}, {.iterations = 4}, 32},
    {WLS_SCOPE_LEAN,
     {.per_block = MOST_GROWTH, .may_merge = true, .work = 1 << 17},
     {.iterations = 1},
     16},
};

typedef WLS_LIST(uint32_t) index_list;

typedef struct classes {
    const wls_cfg *cfg;
    const wls_copies *copies;
    wls_arena *arena;
    index_list *members; /* the reachable copies of each block */
    uint32_t *leader;    /* for each copy: the first of its class; WLS_NONE if unreachable */
} classes;

static void find_reachable(classes *split)
{
    uint32_t *reachable;
    uint32_t count = wls_list_reachable_copies(split->cfg, split->copies, split->arena, &reachable);
    for (uint32_t i = 0; i < count; i++) {
        index_list *members = &split->members[split->copies->items[reachable[i]].block];
        WLS_PUSH(split->arena, members, reachable[i]);
        split->leader[reachable[i]] = members->items[0];
    }
}

static uint32_t leader_after(const classes *split, uint32_t copy, uint32_t edge)
{
    uint32_t next = split->copies->items[copy].next[edge];
    return next == WLS_NONE ? WLS_NONE : split->leader[next];
}

static bool split_block(classes *split, uint32_t block)
{
    const index_list *members = &split->members[block];
    if (members->count < 2)
        return false;
    wls_arena_mark mark = wls_arena_save(split->arena);
    size_t size = (size_t)split->cfg->blocks[block].edge_count + 1;
    uint32_t *leaders = WLS_NEW_RAW(split->arena, uint32_t, members->count);
    wls_map by_future = {0};
    for (uint32_t i = 0; i < members->count; i++) {
        uint32_t *future = WLS_NEW_RAW(split->arena, uint32_t, size);
        future[0] = split->leader[members->items[i]];
        for (uint32_t edge = 1; edge < size; edge++)
            future[edge] = leader_after(split, members->items[i], edge - 1);
        uint32_t *first = wls_map_at(split->arena, &by_future,
                                     (wls_text){(const char *)future, size * sizeof *future});
        if (*first == WLS_NONE)
            *first = members->items[i];
        leaders[i] = *first;
    }
    bool changed = false;
    for (uint32_t i = 0; i < members->count; i++) {
        changed |= split->leader[members->items[i]] != leaders[i];
        split->leader[members->items[i]] = leaders[i];
    }
    wls_arena_restore(split->arena, mark);
    return changed;
}

static void find_classes(classes *split)
{
    const wls_cfg *cfg = split->cfg;
    uint64_t *is_pending = wls_new_bits(split->arena, cfg->block_count);
    uint32_t *pending = WLS_COPY(split->arena, uint32_t, cfg->order, cfg->reachable_count);
    uint32_t count = cfg->reachable_count;
    for (uint32_t i = 0; i < count; i++)
        wls_set_bit(is_pending, pending[i]);
    while (count) {
        uint32_t block = pending[--count];
        wls_clear_bit(is_pending, block);
        if (!split_block(split, block))
            continue;
        for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
            uint32_t from = wls_incoming(cfg, block, i)->from;
            if (!wls_has_bit(is_pending, from))
                pending[count++] = from;
            wls_set_bit(is_pending, from);
        }
    }
}

/* Makes a block of each class, in layout order. False if that is too much code to check. */
static bool build_graph(const classes *split, wls_paths *paths)
{
    const wls_cfg *plain = split->cfg;
    wls_arena *arena = split->arena;
    uint32_t *block_of = WLS_NEW_RAW(arena, uint32_t, split->copies->count);
    bool *is_merged = WLS_NEW_ARRAY(arena, bool, split->copies->count);
    WLS_LIST(wls_block) blocks = {0};
    index_list leaders = {0}, original = {0};
    uint64_t instructions = 0;
    for (uint32_t block = 0; block < plain->block_count; block++) {
        for (uint32_t i = 0; i < split->members[block].count; i++) {
            uint32_t copy = split->members[block].items[i];
            if (split->leader[copy] == copy) {
                block_of[copy] = blocks.count;
                instructions += plain->blocks[block].end - plain->blocks[block].first;
                WLS_PUSH(arena, &blocks, plain->blocks[block]);
                WLS_PUSH(arena, &leaders, copy);
                WLS_PUSH(arena, &original, block);
            }
            is_merged[block_of[split->leader[copy]]] |= split->copies->items[copy].is_merged;
        }
    }
    if (instructions >
        (uint64_t)MOST_GROWTH * plain->function->instruction_count + SPARE_INSTRUCTIONS)
        return false;

    WLS_LIST(wls_edge) edges = {0};
    for (uint32_t from = 0; from < blocks.count; from++) {
        for (uint32_t i = 0; i < blocks.items[from].edge_count; i++) {
            uint32_t next = leader_after(split, leaders.items[from], i);
            wls_edge_kind kind = plain->edges[blocks.items[from].first_edge + i].kind;
            if (next != WLS_NONE)
                WLS_PUSH(arena, &edges, (wls_edge){from, block_of[next], kind});
        }
    }
    *paths = (wls_paths){.cfg = {.function = plain->function,
                                 .blocks = blocks.items,
                                 .block_count = blocks.count,
                                 .edges = edges.items,
                                 .edge_count = edges.count},
                         .is_pruned = true,
                         .original = original.items,
                         .is_merged = is_merged};
    wls_link_cfg(&paths->cfg, arena, arena);
    return true;
}

static bool prunes_an_edge(const classes *split)
{
    for (uint32_t i = 0; i < split->copies->count; i++) {
        const wls_copy *copy = &split->copies->items[i];
        for (uint32_t edge = 0; edge < split->cfg->blocks[copy->block].edge_count; edge++)
            if (split->leader[i] != WLS_NONE && copy->next[edge] == WLS_NONE)
                return true;
    }
    return false;
}

/* Returns `is_merged`, for the caller to fill. */
static bool *keep_plain_graph(const wls_cfg *cfg, wls_arena *arena, wls_paths *paths)
{
    bool *is_merged = WLS_NEW_ARRAY(arena, bool, cfg->block_count);
    *paths = (wls_paths){.cfg = *cfg, .is_merged = is_merged};
    return is_merged;
}

static bool attempt(const wls_cfg *cfg, const wls_findings *findings, wls_term *const *counts,
                    budget allowed, wls_arena *arena, wls_paths *paths)
{
    wls_relevance relevance;
    wls_copies copies;
    allowed.limits.work +=
        (uint64_t)allowed.work_per_instruction * cfg->function->instruction_count;
    if (!wls_find_relevance(cfg, findings, allowed.scope, arena, &relevance))
        return false;
    wls_evaluator ranges = wls_range_evaluator(cfg, &relevance, counts, allowed.trips, arena);
    if (!wls_make_copies(cfg, &ranges, allowed.limits, arena, &copies))
        return false;
    classes split = {cfg, &copies, arena, WLS_NEW_ARRAY(arena, index_list, cfg->block_count),
                     WLS_NEW_RAW(arena, uint32_t, copies.count)};
    memset(split.leader, 0xff, copies.count * sizeof *split.leader);
    find_reachable(&split);
    if (prunes_an_edge(&split)) {
        find_classes(&split);
        return build_graph(&split, paths);
    }
    bool *is_merged = keep_plain_graph(cfg, arena, paths);
    for (uint32_t i = 0; i < copies.count; i++)
        is_merged[copies.items[i].block] |= copies.items[i].is_merged;
    return true;
}

static void attempt_each(const wls_cfg *cfg, const wls_findings *findings, wls_term *const *counts,
                         const budget *allowed, size_t count, wls_arena *arena, wls_paths *paths)
{
    for (size_t i = 0; i < count; i++) {
        wls_arena_mark mark = wls_arena_save(arena);
        if (attempt(cfg, findings, counts, allowed[i], arena, paths))
            return;
        wls_arena_restore(arena, mark);
    }
    memset(keep_plain_graph(cfg, arena, paths), true, cfg->block_count * sizeof(bool));
}

void wls_pair_returns(const wls_cfg *cfg, wls_arena *arena, wls_paths *paths)
{
    attempt_each(cfg, NULL, NULL, &budget_for_returns, 1, arena, paths);
}

void wls_find_feasible_paths(const wls_cfg *cfg, const wls_findings *findings,
                             wls_term *const *counts, wls_arena *arena, wls_paths *paths)
{
    attempt_each(cfg, findings, counts, budgets, WLS_COUNT_OF(budgets), arena, paths);
}
