#include "ir/cfg.h"

#include "base/bits.h"

/* A bit for each instruction that starts a block, and maybe one past the last. */
static uint64_t *find_leaders(const wls_function *function, wls_arena *scratch)
{
    uint64_t *leaders = wls_new_bits(scratch, (size_t)function->instruction_count + 1);
    wls_set_bit(leaders, 0);
    for (uint32_t i = 0; i < function->instruction_count && !function->executed_order; i++) {
        const wls_instruction *instruction = &function->instructions[i];
        if (!wls_has(instruction->operation, WLS_IS_CONTROL))
            continue;
        wls_set_bit(leaders, i + 1);
        if (instruction->target != WLS_NONE)
            wls_set_bit(leaders, instruction->target);
    }
    for (uint32_t i = 0; i < function->jump_count; i++) {
        wls_set_bit(leaders, function->jumps[i].from + 1);
        wls_set_bit(leaders, function->jumps[i].to);
    }
    return leaders;
}

static void make_blocks(wls_cfg *cfg, const uint64_t *leaders, wls_arena *keep)
{
    uint32_t count = cfg->function->instruction_count;
    for (uint32_t at = 0; at < count; at = wls_next_bit(leaders, count, at + 1))
        cfg->block_count++;
    cfg->blocks = WLS_NEW_ARRAY(keep, wls_block, cfg->block_count);
    uint32_t first = 0;
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        uint32_t next = wls_next_bit(leaders, count, first + 1);
        cfg->blocks[block] = (wls_block){.first = first, .end = WLS_MIN(next, count)};
        first = next;
    }
}

static void add_edge(wls_cfg *cfg, uint32_t from, uint32_t instruction, wls_edge_kind kind)
{
    if (instruction >= cfg->function->instruction_count)
        return;
    uint32_t to = instruction == cfg->blocks[from].end ? from + 1 : wls_block_of(cfg, instruction);
    cfg->edges[cfg->edge_count++] = (wls_edge){from, to, kind};
}

static void make_edges(wls_cfg *cfg, wls_arena *keep)
{
    const wls_function *function = cfg->function;
    cfg->edges = WLS_NEW_RAW(keep, wls_edge, (size_t)cfg->block_count * 2 + function->jump_count);
    uint32_t jump = 0;
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        uint32_t end = cfg->blocks[block].end;
        const wls_instruction *last = &function->instructions[end - 1];
        if (wls_has(last->operation, WLS_IS_CONDITIONAL)) {
            add_edge(cfg, block, end, WLS_EDGE_NOT_TAKEN);
            add_edge(cfg, block, last->target, WLS_EDGE_TAKEN);
        } else if (last->target != WLS_NONE && last->flow != WLS_FLOW_CALL &&
                   (last->flow == WLS_FLOW_LOCAL || wls_has(last->operation, WLS_IS_BRANCH))) {
            add_edge(cfg, block, last->target, WLS_EDGE_JUMP);
        } else if (last->flow != WLS_FLOW_LOCAL && wls_falls_through(last->operation)) {
            add_edge(cfg, block, end, WLS_EDGE_NEXT);
        }
        for (; jump < function->jump_count && function->jumps[jump].from < end; jump++)
            add_edge(cfg, block, function->jumps[jump].to, WLS_EDGE_JUMP);
    }
}

void wls_build_cfg(const wls_function *function, wls_arena *keep, wls_arena *scratch, wls_cfg *cfg)
{
    wls_arena_mark mark = wls_arena_save(scratch);
    *cfg = (wls_cfg){.function = function};
    make_blocks(cfg, find_leaders(function, scratch), keep);
    if (keep != scratch)
        wls_arena_restore(scratch, mark);
    make_edges(cfg, keep);
    wls_link_cfg(cfg, keep, scratch);
}

/* Walks each block's last edge first, which puts a fall-through straight after its block, so that
 * the order follows the layout where it can. */
static void order_blocks(wls_cfg *cfg, wls_arena *scratch)
{
    uint32_t *stack = WLS_NEW_RAW(scratch, uint32_t, cfg->block_count);
    uint32_t *edges_left = WLS_NEW_RAW(scratch, uint32_t, cfg->block_count);
    uint32_t depth = 0, finished = cfg->block_count;
    stack[depth++] = 0;
    edges_left[0] = cfg->blocks[0].edge_count;
    cfg->blocks[0].rank = 0; /* marks it as seen */
    while (depth) {
        uint32_t block = stack[depth - 1];
        if (edges_left[block] == 0) {
            cfg->order[--finished] = block;
            depth--;
            continue;
        }
        uint32_t next = wls_outgoing(cfg, block, --edges_left[block])->to;
        if (cfg->blocks[next].rank == WLS_NONE) {
            cfg->blocks[next].rank = 0;
            edges_left[next] = cfg->blocks[next].edge_count;
            stack[depth++] = next;
        }
    }
    cfg->order += finished;
    cfg->reachable_count = cfg->block_count - finished;
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++)
        cfg->blocks[cfg->order[rank]].rank = rank;
}

static void list_incoming(wls_cfg *cfg)
{
    for (uint32_t i = 0; i < cfg->edge_count; i++)
        if (cfg->blocks[cfg->edges[i].from].rank != WLS_NONE)
            cfg->blocks[cfg->edges[i].to].incoming_count++;
    uint32_t total = 0;
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        cfg->blocks[block].first_incoming = total;
        total += cfg->blocks[block].incoming_count;
        cfg->blocks[block].incoming_count = 0;
    }
    for (uint32_t i = 0; i < cfg->edge_count; i++) {
        wls_block *to = &cfg->blocks[cfg->edges[i].to];
        if (cfg->blocks[cfg->edges[i].from].rank != WLS_NONE)
            cfg->incoming[to->first_incoming + to->incoming_count++] = i;
    }
}

void wls_link_cfg(wls_cfg *cfg, wls_arena *keep, wls_arena *scratch)
{
    for (uint32_t i = 0; i < cfg->block_count; i++) {
        wls_block *block = &cfg->blocks[i];
        *block = (wls_block){.first = block->first, .end = block->end, .rank = WLS_NONE};
    }
    for (uint32_t i = cfg->edge_count; i-- > 0;) {
        cfg->blocks[cfg->edges[i].from].first_edge = i;
        cfg->blocks[cfg->edges[i].from].edge_count++;
    }
    cfg->cache = WLS_NEW(keep, wls_graph_cache);
    wls_free_later(keep, &cfg->cache->arena);
    cfg->order = WLS_NEW_RAW(keep, uint32_t, cfg->block_count);
    cfg->incoming = WLS_NEW_RAW(keep, uint32_t, cfg->edge_count);
    wls_arena_mark mark = wls_arena_save(scratch);
    order_blocks(cfg, scratch);
    wls_arena_restore(scratch, mark);
    list_incoming(cfg);
}

bool wls_runs_off_end(const wls_cfg *cfg, uint32_t block)
{
    uint32_t end = cfg->blocks[block].end, count = cfg->function->instruction_count;
    const wls_instruction *last = &cfg->function->instructions[end - 1];
    return last->target == count || (end == count && wls_falls_through(last->operation));
}

uint32_t wls_block_of(const wls_cfg *cfg, uint32_t instruction)
{
    uint32_t low = 0, high = cfg->block_count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (cfg->blocks[middle].end <= instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *wls_block_name(wls_arena *arena, const wls_cfg *cfg, uint32_t block)
{
    const wls_function *function = cfg->function;
    uint32_t first = cfg->blocks[block].first;
    const wls_label *label = wls_label_at(function, first);
    if (!label)
        return first == 0 && function->name[0] ? function->name
                                               : wls_place_name(arena, function, first);
    /* Of several labels, the one that a branch names says the most. */
    const wls_label *end = function->labels + function->label_count;
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        uint32_t from = wls_incoming(cfg, block, i)->from;
        const wls_operation *branch = wls_operation_at(function, cfg->blocks[from].end - 1);
        const wls_operand *target = wls_find_operand(branch, WLS_ROLE_TARGET);
        for (const wls_label *other = label; target && other < end && other->instruction == first;
             other++)
            if (wls_text_equal(other->name, wls_operand_text(branch, target)))
                return wls_string(arena, other->name);
    }
    return wls_string(arena, label->name);
}
