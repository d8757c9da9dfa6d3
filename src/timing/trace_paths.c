/* Chooses each block's trace, sums the use of units along it, and forgets what a change outdates.
 */
#include "timing/trace_internal.h"

static void forget_side(wls_trace_side *side)
{
    side->has_usage = false;
    side->times = NULL;
    side->state = NULL;
}

static void forget_all(wls_traces *traces)
{
    for (uint32_t i = 0; i < traces->cfg->block_count; i++) {
        forget_side(&traces->blocks[i].sides[WLS_ABOVE]);
        forget_side(&traces->blocks[i].sides[WLS_BELOW]);
    }
}

/* The instructions on one side of a block whose neighbour there is `neighbour`. */
static uint64_t instructions_through(const wls_traces *traces, uint32_t neighbour, unsigned side)
{
    const wls_trace_block *next = &traces->blocks[neighbour];
    /* LLVM leaves out a predecessor's own size, which makes the arms of a diamond tie. */
    return next->sides[side].instructions + next->code.count;
}

/* No trace goes back along a loop. Going away from a block, it may enter a loop but not leave. */
static bool may_follow(const wls_traces *traces, const wls_edge *edge, unsigned side)
{
    if (wls_retreats(traces->cfg, edge))
        return false;
    if (side == WLS_ABOVE)
        return !wls_is_loop_header(&traces->loops, edge->to);
    uint32_t loop = traces->loops.innermost[edge->from];
    return loop == WLS_NONE || wls_loop_holds(&traces->loops, loop, edge->to);
}

static uint32_t choose_neighbour(const wls_traces *traces, uint32_t block, unsigned side)
{
    const wls_cfg *cfg = traces->cfg;
    bool above = side == WLS_ABOVE;
    uint32_t count = above ? cfg->blocks[block].incoming_count : cfg->blocks[block].edge_count;
    uint32_t best = WLS_NONE;
    for (uint32_t i = 0; i < count && traces->strategy == WLS_FEWEST_INSTRUCTIONS; i++) {
        const wls_edge *edge = above ? wls_incoming(cfg, block, i) : wls_outgoing(cfg, block, i);
        uint32_t other = above ? edge->from : edge->to;
        if (may_follow(traces, edge, side) &&
            (best == WLS_NONE ||
             instructions_through(traces, other, side) < instructions_through(traces, best, side)))
            best = other;
    }
    return best;
}

static void link_side(wls_traces *traces, uint32_t block, unsigned side, uint32_t neighbour)
{
    wls_trace_side *half = &traces->blocks[block].sides[side];
    half->neighbour = neighbour;
    half->blocks = neighbour == WLS_NONE ? 0 : traces->blocks[neighbour].sides[side].blocks + 1;
    half->instructions = neighbour == WLS_NONE ? 0 : instructions_through(traces, neighbour, side);
}

/* Picks every block's neighbour on one side, which is cheap, and forgets the side of each block
 * that `is_stale`, whose pick has changed, or whose neighbour's side was forgotten. */
static void relink(wls_traces *traces, unsigned side, bool *is_stale)
{
    const wls_cfg *cfg = traces->cfg;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t block = cfg->order[side == WLS_ABOVE ? rank : cfg->reachable_count - 1 - rank];
        const wls_trace_block *at = &traces->blocks[block];
        /* A named path may run against the graph's order, but it knows its own. */
        if (at->is_traced)
            traces->stack[traces->strategy == WLS_NAMED_PATH ? at->sides[side].blocks : count] =
                block;
        count += at->is_traced;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t block = traces->stack[i];
        wls_trace_side *half = &traces->blocks[block].sides[side];
        uint32_t neighbour = traces->strategy == WLS_NAMED_PATH
                                 ? half->neighbour
                                 : choose_neighbour(traces, block, side);
        is_stale[block] |=
            neighbour != half->neighbour || (neighbour != WLS_NONE && is_stale[neighbour]);
        link_side(traces, block, side, neighbour);
        if (is_stale[block])
            forget_side(half);
    }
}

static uint64_t least_common_multiple(const wls_model *model)
{
    uint64_t multiple = 1;
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
        for (uint64_t step = multiple; multiple % wls_unit_copies(model, unit);)
            multiple += step;
    return multiple;
}

void wls_start_traces(wls_traces *traces, const wls_cfg *cfg, const wls_program *program,
                      wls_strategy strategy, uint32_t waves, wls_arena *arena, wls_arena *scratch)
{
    *traces = (wls_traces){
        .arena = arena,
        .cfg = cfg,
        .model = program->model,
        .strategy = strategy,
        .waves = waves,
        .scale = least_common_multiple(program->model),
        .blocks = WLS_NEW_ARRAY(arena, wls_trace_block, cfg->block_count),
        .stack = WLS_NEW_RAW(arena, uint32_t, cfg->block_count),
    };
    wls_find_loops(cfg, arena, scratch, &traces->loops);
    for (uint32_t i = 0; i < cfg->block_count; i++) {
        const wls_block *block = &cfg->blocks[i];
        traces->blocks[i].code = (wls_stretch){program, block->first, block->end - block->first};
        traces->blocks[i].is_traced = block->rank != WLS_NONE;
    }
    wls_note_chain_needs(traces, (wls_stretch){program, 0, program->instruction_count});
    traces->carried = wls_find_carried(traces, arena, scratch);
    relink(traces, WLS_ABOVE, WLS_NEW_ARRAY(scratch, bool, cfg->block_count));
    relink(traces, WLS_BELOW, WLS_NEW_ARRAY(scratch, bool, cfg->block_count));
}

static bool has_edge(const wls_cfg *cfg, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < cfg->blocks[from].edge_count; i++)
        if (wls_outgoing(cfg, from, i)->to == to)
            return true;
    return false;
}

uint32_t wls_follow_path(wls_traces *traces, const uint32_t *path, uint32_t length)
{
    const wls_cfg *cfg = traces->cfg;
    uint32_t *is_on_path = memset(traces->stack, 0, cfg->block_count * sizeof *traces->stack);
    for (uint32_t i = 0; i < length; i++)
        if (is_on_path[path[i]]++ || cfg->blocks[path[i]].rank == WLS_NONE ||
            (i && !has_edge(cfg, path[i - 1], path[i])))
            return i;
    traces->strategy = WLS_NAMED_PATH;
    forget_all(traces);
    for (uint32_t block = 0; block < cfg->block_count; block++)
        traces->blocks[block].is_traced = is_on_path[block];
    for (uint32_t i = 0; i < length; i++) {
        link_side(traces, path[i], WLS_ABOVE, i ? path[i - 1] : WLS_NONE);
        link_side(traces, path[length - 1 - i], WLS_BELOW, i ? path[length - i] : WLS_NONE);
    }
    return WLS_NONE;
}

/* A loop's tails consume what it carries round, so they depend on every block that decides that. */
static void mark_tails_of_changed_loops(const wls_traces *traces, const uint64_t *carried,
                                        bool *is_stale)
{
    for (uint32_t loop = 0; loop < traces->loops.count; loop++) {
        size_t first = loop * WLS_REGISTER_WORDS;
        if (!memcmp(carried + first, traces->carried + first, WLS_REGISTER_WORDS * sizeof *carried))
            continue;
        uint32_t header = traces->loops.loops[loop].header;
        for (uint32_t i = 0; i < traces->cfg->blocks[header].incoming_count; i++) {
            const wls_edge *edge = wls_incoming(traces->cfg, header, i);
            is_stale[edge->from] |= wls_is_back_edge(&traces->loops, edge);
        }
    }
}

void wls_change_block(wls_traces *traces, uint32_t block, wls_stretch code, wls_arena *scratch)
{
    /* Everything is allocated before anything changes, in case memory runs out. */
    uint32_t count = traces->cfg->block_count;
    wls_traces changed = *traces;
    changed.blocks = WLS_COPY(scratch, wls_trace_block, traces->blocks, count);
    changed.blocks[block].code = code;
    const uint64_t *carried = wls_find_carried(&changed, scratch, scratch);
    bool *stale_above = WLS_NEW_ARRAY(scratch, bool, count);
    bool *stale_below = WLS_NEW_ARRAY(scratch, bool, count);

    traces->blocks[block].code = code;
    traces->blocks[block].has_usage = false;
    stale_above[block] = stale_below[block] = true;
    mark_tails_of_changed_loops(traces, carried, stale_below);
    memcpy(traces->carried, carried, traces->loops.count * WLS_REGISTER_WORDS * sizeof *carried);
    if (wls_note_chain_needs(traces, code))
        forget_all(traces);
    relink(traces, WLS_ABOVE, stale_above);
    relink(traces, WLS_BELOW, stale_below);
}

wls_usage wls_usage_of(const wls_traces *traces, wls_stretch code)
{
    wls_usage usage = {.instructions = code.count};
    for (uint32_t i = 0; i < code.count; i++) {
        const wls_cost *cost = &wls_stretch_at(code, i)->cost;
        usage.scaled[WLS_UNIT_ISSUE] += cost->issue;
        for (unsigned use = 0; use < cost->use_count; use++)
            usage.scaled[cost->uses[use].unit] += cost->uses[use].clocks;
    }
    /* Each wave has an issue slot of its own, and shares the other units. */
    for (wls_unit unit = 0; unit < WLS_UNIT_ISSUE; unit++)
        usage.scaled[unit] *= traces->waves * traces->scale / wls_unit_copies(traces->model, unit);
    usage.scaled[WLS_UNIT_ISSUE] *= traces->scale;
    return usage;
}

const wls_usage *wls_block_usage(wls_traces *traces, uint32_t block)
{
    wls_trace_block *at = &traces->blocks[block];
    if (!at->has_usage)
        at->usage = wls_usage_of(traces, at->code);
    at->has_usage = true;
    return &at->usage;
}

const wls_usage *wls_side_usage(wls_traces *traces, uint32_t block, unsigned side)
{
    uint32_t depth = 0;
    for (uint32_t at = block; at != WLS_NONE && !traces->blocks[at].sides[side].has_usage;
         at = traces->blocks[at].sides[side].neighbour)
        traces->stack[depth++] = at;
    while (depth) {
        uint32_t at = traces->stack[--depth];
        wls_trace_side *half = &traces->blocks[at].sides[side];
        uint32_t next = half->neighbour, added = side == WLS_ABOVE ? next : at;
        half->usage = next == WLS_NONE ? (wls_usage){0} : traces->blocks[next].sides[side].usage;
        if (added != WLS_NONE)
            wls_add_usage(&half->usage, wls_block_usage(traces, added));
        half->has_usage = true;
    }
    return &traces->blocks[block].sides[side].usage;
}

wls_usage wls_trace_usage(wls_traces *traces, uint32_t block)
{
    wls_usage usage = *wls_side_usage(traces, block, WLS_ABOVE);
    wls_add_usage(&usage, wls_side_usage(traces, block, WLS_BELOW));
    return usage;
}

void wls_add_usage(wls_usage *sum, const wls_usage *more)
{
    sum->instructions += more->instructions;
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
        sum->scaled[unit] += more->scaled[unit];
}

void wls_remove_usage(wls_usage *sum, const wls_usage *less)
{
    sum->instructions -= WLS_MIN(sum->instructions, less->instructions);
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
        sum->scaled[unit] -= WLS_MIN(sum->scaled[unit], less->scaled[unit]);
}

wls_unit wls_limiting_unit(const wls_usage *usage)
{
    wls_unit limiting = WLS_UNIT_ISSUE;
    for (wls_unit unit = WLS_UNIT_ISSUE; unit-- > 0;)
        if (usage->scaled[unit] && usage->scaled[unit] >= usage->scaled[limiting])
            limiting = unit;
    return limiting;
}
