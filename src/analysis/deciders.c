/* Walks back from the block, and labels each block on the way with where it leads. One whose ways
 * out have different labels is a decider, and becomes a label itself. So a branch whose arms meet
 * again on the way decides nothing. The walk ends at the block that all the ways come through. */
#include "analysis/deciders.h"

enum {
    MOST_WORK = 1 << 22,
    WORK_FOR_EACH_BLOCK = 16,
};

typedef struct block_state {
    wls_deciders deciders;
    bool is_found;
    uint32_t walk;  /* the last that came here: its block, plus 1 */
    uint32_t label; /* an edge into that block; or the number of edges, plus a decider */
} block_state;

struct wls_decider_search {
    const wls_cfg *cfg;
    const wls_loops *loops;
    wls_arena *arena;
    block_state *blocks;
    uint64_t work_left;
    bool has_all_exits;
};

typedef struct wls_decider_search search;

static bool spend(search *s)
{
    s->work_left -= s->work_left != 0;
    return s->work_left != 0;
}

static void add_decider(search *s, uint32_t block, uint32_t decider)
{
    WLS_PUSH(s->arena, &s->blocks[block].deciders.blocks, decider);
}

/* A wave that leaves only to end takes no value with it. */
static bool add_loop_exits(search *s)
{
    const wls_cfg *cfg = s->cfg;
    for (uint32_t i = 0; i < cfg->edge_count; i++) {
        const wls_edge *edge = &cfg->edges[i];
        if (wls_has(wls_operation_at(cfg->function, cfg->blocks[edge->to].first), WLS_IS_END))
            continue;
        for (uint32_t loop = s->loops->innermost[edge->from];
             loop != WLS_NONE && !wls_loop_holds(s->loops, loop, edge->to);
             loop = s->loops->loops[loop].parent) {
            if (!spend(s))
                return false;
            add_decider(s, s->loops->loops[loop].header, edge->from);
        }
    }
    return true;
}

static uint32_t label_along(const search *s, const wls_edge *edge, uint32_t goal)
{
    if (edge->to == goal)
        return (uint32_t)(edge - s->cfg->edges);
    const block_state *to = &s->blocks[edge->to];
    return to->walk == goal + 1 && !wls_retreats(s->cfg, edge) ? to->label : WLS_NONE;
}

static void label_block(search *s, uint32_t block, uint32_t goal)
{
    uint32_t *label = &s->blocks[block].label;
    for (uint32_t i = 0; i < s->cfg->blocks[block].edge_count; i++) {
        uint32_t next = label_along(s, wls_outgoing(s->cfg, block, i), goal);
        if (next != WLS_NONE && *label != WLS_NONE && next != *label) {
            *label = s->cfg->edge_count + block;
            add_decider(s, goal, block);
            return;
        }
        *label = next == WLS_NONE ? *label : next;
    }
}

/* Returns how many of the block's predecessors are new to the walk. */
static uint32_t reach_predecessors(search *s, uint32_t block, uint32_t goal)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < s->cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(s->cfg, block, i);
        block_state *from = &s->blocks[edge->from];
        if (from->walk == goal + 1 || (block != goal && wls_retreats(s->cfg, edge)))
            continue;
        from->walk = goal + 1;
        from->label = WLS_NONE;
        count++;
    }
    return count;
}

/* A loop on the way may have several exits. Then one that is not taken lets a later trip take
 * another, which the labels do not show, as they are not carried round loops. */
static void add_later_exits(search *s, uint32_t goal, uint32_t first_rank, uint32_t last_rank)
{
    for (uint32_t rank = first_rank; rank <= last_rank; rank++) {
        uint32_t block = s->cfg->order[rank], loop = s->loops->innermost[block];
        if (s->blocks[block].walk != goal + 1 || loop == WLS_NONE ||
            wls_loop_holds(s->loops, loop, goal))
            continue;
        const block_state *header = &s->blocks[s->loops->loops[loop].header];
        if (header->walk == goal + 1 && header->label == s->blocks[block].label)
            continue;
        for (uint32_t i = 0; i < s->cfg->blocks[block].edge_count; i++)
            if (!wls_loop_holds(s->loops, loop, wls_outgoing(s->cfg, block, i)->to))
                add_decider(s, goal, block);
    }
}

static bool add_choosers_of_edge(search *s, uint32_t goal)
{
    const wls_cfg *cfg = s->cfg;
    uint32_t open = reach_predecessors(s, goal, goal), last_rank = 0;
    for (uint32_t i = 0; i < cfg->blocks[goal].incoming_count; i++)
        last_rank = WLS_MAX(last_rank, cfg->blocks[wls_incoming(cfg, goal, i)->from].rank);
    uint32_t rank = last_rank + 1;
    while (open) {
        uint32_t block = cfg->order[--rank];
        if (!spend(s))
            return false;
        if (s->blocks[block].walk != goal + 1)
            continue;
        label_block(s, block, goal);
        if (--open && block != goal)
            open += reach_predecessors(s, block, goal);
    }
    add_later_exits(s, goal, rank, last_rank);
    return true;
}

static search *start_search(wls_analyses *analyses)
{
    const wls_cfg *cfg = analyses->cfg;
    search *s = WLS_NEW(analyses->arena, search);
    *s = (search){.cfg = cfg,
                  .loops = wls_loops_of(analyses),
                  .arena = analyses->arena,
                  .blocks = WLS_NEW_ARRAY(analyses->arena, block_state, cfg->block_count),
                  .work_left = MOST_WORK + (uint64_t)WORK_FOR_EACH_BLOCK * cfg->block_count};
    s->has_all_exits = add_loop_exits(s);
    return s;
}

const wls_deciders *wls_deciders_of(wls_analyses *analyses, uint32_t block)
{
    if (!analyses->deciders)
        analyses->deciders = start_search(analyses);
    search *s = analyses->deciders;
    block_state *state = &s->blocks[block];
    if (!state->is_found)
        state->deciders.is_complete = s->has_all_exits && add_choosers_of_edge(s, block);
    state->is_found = true;
    return &state->deciders;
}
