#include "compare/segments.h"

#include "analysis/semantics.h"
#include "compare/behaviour.h"
#include "compare/places.h"

/* One version's graph, as it is walked. */
typedef struct side {
    const wls_cfg *cfg;
    uint32_t second_entry; /* block, or WLS_NONE */
    uint32_t *ways_in;     /* of each block */
    uint8_t *idle_length;  /* each block: see measure_idle_blocks() */
    uint32_t *segment_of;  /* each block */
    bool *is_summed;       /* each block: a sum on the program counter leads to it */
    uint32_t *next_free;   /* in the array that the segments' instructions go into */
    /* Of the segment in hand. */
    wls_segment_end end;
    WLS_LIST(uint32_t) exits; /* blocks; WLS_NONE for a way out of the code */
} side;

typedef struct pairer {
    wls_arena *arena;
    side sides[WLS_VERSIONS];
    WLS_LIST(wls_segment) segments;
    WLS_LIST(bool) starts_at_merge;
    WLS_LIST(wls_edge) edges;
    WLS_LIST(uint32_t) jumps; /* segments */
    wls_difference *difference;
} pairer;

static const wls_instruction *last_of(const side *walk, uint32_t block)
{
    return &walk->cfg->function->instructions[walk->cfg->blocks[block].end - 1];
}

/* The graph shows a kernel's second entry as a jump from an instruction that is none. */
static bool is_real_edge(const side *walk, const wls_edge *edge)
{
    const wls_instruction *last = last_of(walk, edge->from);
    return edge->kind != WLS_EDGE_JUMP || wls_has(last->operation, WLS_IS_CALL | WLS_IS_JUMP) ||
           last->target == walk->cfg->blocks[edge->to].first;
}

/* A block of only waits and nops comes and goes as they do, and with it a merge. So it counts as
 * the end of each segment that leads to it. Its length includes that of such blocks after it. */
static void measure_idle_blocks(side *walk)
{
    enum {
        LONGEST = 16
    };
    const wls_cfg *cfg = walk->cfg;
    for (uint32_t block = cfg->block_count - 1; block-- > 1;) {
        const wls_block *span = &cfg->blocks[block];
        uint32_t length = span->end - span->first + walk->idle_length[block + 1];
        bool is_idle = length <= LONGEST && block != walk->second_entry && span->edge_count == 1 &&
                       wls_outgoing(cfg, block, 0)->to == block + 1;
        /* The places that one jump can reach must stay apart. */
        for (uint32_t i = 0; is_idle && i < span->incoming_count; i++) {
            const wls_edge *edge = wls_incoming(cfg, block, i);
            is_idle = edge->kind != WLS_EDGE_JUMP || cfg->blocks[edge->from].edge_count == 1;
        }
        for (uint32_t i = span->first; is_idle && i < span->end; i++)
            is_idle = wls_only_takes_time(wls_operation_at(cfg->function, i));
        walk->idle_length[block] = is_idle ? (uint8_t)length : 0;
    }
}

static void start_side(side *walk, const wls_cfg *cfg, bool has_second_entry, wls_arena *arena)
{
    *walk = (side){.cfg = cfg,
                   .second_entry = has_second_entry
                                       ? wls_block_of(cfg, wls_preload_entry(cfg->function))
                                       : WLS_NONE,
                   .ways_in = WLS_NEW_ARRAY(arena, uint32_t, cfg->block_count),
                   .idle_length = WLS_NEW_ARRAY(arena, uint8_t, cfg->block_count),
                   .segment_of = WLS_NEW_RAW(arena, uint32_t, cfg->block_count)};
    memset(walk->segment_of, 0xff, cfg->block_count * sizeof *walk->segment_of);
    measure_idle_blocks(walk);
    size_t length = cfg->function->instruction_count;
    for (const wls_edge *edge = cfg->edges; edge < cfg->edges + cfg->edge_count; edge++) {
        if (cfg->blocks[edge->from].rank == WLS_NONE || !is_real_edge(walk, edge) ||
            walk->idle_length[edge->from])
            continue;
        uint32_t to = edge->to;
        length += walk->idle_length[to];
        while (walk->idle_length[to])
            to++;
        walk->ways_in[to]++;
    }
    walk->next_free = WLS_NEW_RAW(arena, uint32_t, length);
    walk->ways_in[0]++;
    if (has_second_entry)
        walk->ways_in[walk->second_entry]++;
}

static void add_exit(side *walk, wls_arena *arena, uint32_t block)
{
    WLS_PUSH(arena, &walk->exits, block);
}

/* A conditional branch's exits are the taken one, and then the other. */
static void find_exits(side *walk, uint32_t block, wls_arena *arena)
{
    const wls_instruction *last = last_of(walk, block);
    bool is_conditional = wls_has(last->operation, WLS_IS_CONDITIONAL);
    walk->exits.count = 0;
    for (int i = 0; is_conditional && i < 2; i++)
        add_exit(walk, arena, WLS_NONE);
    for (uint32_t i = 0; i < walk->cfg->blocks[block].edge_count; i++) {
        const wls_edge *edge = wls_outgoing(walk->cfg, block, i);
        if (is_conditional && edge->kind != WLS_EDGE_JUMP)
            walk->exits.items[edge->kind != WLS_EDGE_TAKEN] = edge->to;
        else if (is_real_edge(walk, edge))
            add_exit(walk, arena, edge->to);
    }
    bool leaves = last->flow != WLS_FLOW_LOCAL && last->target == WLS_NONE &&
                  !wls_falls_through(last->operation);
    walk->end = is_conditional          ? WLS_ENDS_AT_BRANCH
                : walk->exits.count > 1 ? WLS_ENDS_AT_JUMP
                : walk->exits.count     ? WLS_ENDS_AT_MERGE
                : leaves                ? WLS_ENDS_FUNCTION
                                        : WLS_ENDS_CODE;
}

static void walk_segment(pairer *pair, unsigned version, uint32_t segment)
{
    side *walk = &pair->sides[version];
    wls_segment_code *code = &pair->segments.items[segment].code[version];
    uint32_t block = code->first_block;
    code->instructions = walk->next_free;
    walk->exits.count = 0;
    walk->end = block == WLS_NONE ? WLS_ENDS_CODE : WLS_ENDS_AT_MERGE;
    if (block != WLS_NONE)
        add_exit(walk, pair->arena, block);
    if (segment == 0 && walk->second_entry != WLS_NONE) {
        walk->end = WLS_ENDS_AT_JUMP;
        add_exit(walk, pair->arena, walk->second_entry);
    }
    bool is_inside = pair->starts_at_merge.items[segment];
    while (walk->end == WLS_ENDS_AT_MERGE &&
           (is_inside || walk->idle_length[walk->exits.items[0]] ||
            walk->ways_in[walk->exits.items[0]] == 1)) {
        is_inside = false;
        block = walk->exits.items[0];
        walk->segment_of[block] = segment;
        for (uint32_t i = walk->cfg->blocks[block].first; i < walk->cfg->blocks[block].end; i++)
            walk->next_free[code->count++] = i;
        find_exits(walk, block, pair->arena);
    }
    walk->next_free += code->count;
}

static uint32_t add_segment(pairer *pair, uint32_t old_block, uint32_t new_block, bool at_merge)
{
    WLS_PUSH(pair->arena, &pair->segments,
             (wls_segment){.code = {{.first_block = old_block}, {.first_block = new_block}}});
    WLS_PUSH(pair->arena, &pair->starts_at_merge, at_merge);
    return pair->segments.count - 1;
}

static bool refuse(const pairer *pair, uint32_t segment, const char *reason)
{
    *pair->difference = (wls_difference){.reason = reason};
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        const wls_segment_code *code = &pair->segments.items[segment].code[version];
        pair->difference->at[version] =
            code->count || code->first_block == WLS_NONE
                ? wls_last_in(code)
                : pair->sides[version].cfg->blocks[code->first_block].first;
    }
    return false;
}

static const char other_shape[] = "the branches differ from here on, as when a loop is unrolled or "
                                  "a branch is added, removed or sent elsewhere";

static bool join_merge(pairer *pair, uint32_t segment)
{
    side *old = &pair->sides[WLS_ORIGINAL], *new = &pair->sides[WLS_EDITED];
    uint32_t *old_merge = &old->segment_of[old->exits.items[0]];
    uint32_t *new_merge = &new->segment_of[new->exits.items[0]];
    if (*old_merge != *new_merge)
        return refuse(pair, segment, other_shape);
    if (*old_merge == WLS_NONE)
        *old_merge = *new_merge = add_segment(pair, old->exits.items[0], new->exits.items[0], true);
    WLS_PUSH(pair->arena, &pair->edges, (wls_edge){segment, *old_merge, WLS_EDGE_JUMP});
    return true;
}

static bool branches_on_zero(const wls_operation *branch)
{
    return branch->mnemonic == WLS_OP_S_CBRANCH_SCC0 || branch->mnemonic == WLS_OP_S_CBRANCH_VCCZ ||
           branch->mnemonic == WLS_OP_S_CBRANCH_EXECZ;
}

/* Of the comparison that sets the branch's SCC: 1 for ==, < and >, -1 for their opposites, and 0 if
 * the segment has none. */
static int sense_of_test(const wls_function *function, const wls_segment_code *code)
{
    const wls_registers scc = {WLS_SCC, 1};
    if (!wls_find_use(wls_operation_at(function, wls_last_in(code)), WLS_READ, scc))
        return 0;
    for (uint32_t i = code->count; i-- > 0;) {
        const wls_operation *operation = wls_operation_at(function, code->instructions[i]);
        wls_formula formula;
        if (!wls_find_use(operation, WLS_WRITE, scc))
            continue;
        if (!wls_find_formula(operation, 0, &formula) || formula.flag_effect != WLS_FLAG_COMPARISON)
            return 0;
        bool is_opposite = formula.first == WLS_DO_UNEQUAL || formula.first == WLS_DO_LESS_EQUAL ||
                           formula.first == WLS_DO_GREATER_EQUAL;
        return is_opposite ? -1 : 1;
    }
    return 0;
}

/* Guesses which ways out belong together. The proof then compares the conditions. */
static void orient_branches(pairer *pair, wls_segment *segment)
{
    int sense = 1;
    bool on_zero[WLS_VERSIONS];
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        const wls_function *function = pair->sides[version].cfg->function;
        on_zero[version] =
            branches_on_zero(wls_operation_at(function, wls_last_in(&segment->code[version])));
        sense *= sense_of_test(function, &segment->code[version]);
    }
    segment->code[WLS_ORIGINAL].is_inverted = on_zero[WLS_ORIGINAL];
    segment->code[WLS_EDITED].is_inverted = on_zero[WLS_ORIGINAL] != (sense < 0);
    if (segment->code[WLS_EDITED].is_inverted != on_zero[WLS_EDITED]) {
        uint32_t *exits = pair->sides[WLS_EDITED].exits.items, taken = exits[0];
        exits[0] = exits[1];
        exits[1] = taken;
    }
}

static bool pair_segment(pairer *pair, uint32_t segment)
{
    side *old = &pair->sides[WLS_ORIGINAL], *new = &pair->sides[WLS_EDITED];
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        walk_segment(pair, version, segment);
    if (old->end != new->end || old->exits.count != new->exits.count)
        return refuse(pair, segment, other_shape);
    pair->segments.items[segment].end = old->end;
    if (old->end == WLS_ENDS_AT_MERGE)
        return join_merge(pair, segment);
    if (old->end == WLS_ENDS_AT_BRANCH)
        orient_branches(pair, &pair->segments.items[segment]);
    else if (old->end == WLS_ENDS_AT_JUMP && pair->segments.items[segment].code[0].count)
        WLS_PUSH(pair->arena, &pair->jumps, segment);
    for (uint32_t i = 0; i < old->exits.count; i++) {
        uint32_t arm = add_segment(pair, old->exits.items[i], new->exits.items[i], false);
        WLS_PUSH(pair->arena, &pair->edges, (wls_edge){segment, arm, WLS_EDGE_JUMP});
    }
    return true;
}

/* Whether one value of a jump's operand leads to both blocks: as the address after the same call,
 * as a sum that is known by its destination, as the same label, or as the same number. */
static bool is_same_destination(const pairer *pair, const wls_segment *arm)
{
    uint32_t caller[WLS_VERSIONS];
    const wls_label *labels[WLS_VERSIONS];
    uint64_t addresses[WLS_VERSIONS];
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        const side *walk = &pair->sides[version];
        uint32_t block = arm->code[version].first_block, first = walk->cfg->blocks[block].first;
        bool follows_call = block > 0 && wls_has(last_of(walk, block - 1)->operation, WLS_IS_CALL);
        caller[version] = follows_call ? walk->segment_of[block - 1] : WLS_NONE;
        labels[version] = wls_label_at(walk->cfg->function, first);
        addresses[version] = walk->cfg->function->instructions[first].address;
    }
    if (caller[0] != WLS_NONE || caller[1] != WLS_NONE)
        return caller[0] == caller[1];
    if (pair->sides[0].is_summed[arm->code[0].first_block] &&
        pair->sides[1].is_summed[arm->code[1].first_block])
        return true;
    if (addresses[0] != WLS_NO_ADDRESS && addresses[1] != WLS_NO_ADDRESS)
        return addresses[0] == addresses[1];
    return labels[0] && labels[1] && wls_text_equal(labels[0]->name, labels[1]->name);
}

static void find_summed_blocks(side *walk, const wls_compare_options *options, unsigned version,
                               wls_arena *arena)
{
    const wls_function *function = walk->cfg->function;
    walk->is_summed = WLS_NEW_ARRAY(arena, bool, walk->cfg->block_count);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        uint32_t to = wls_gets_pc(wls_operation_at(function, i))
                          ? wls_find_own_destination(options, version, function, i)
                          : WLS_NONE;
        if (to != WLS_NONE)
            walk->is_summed[wls_block_of(walk->cfg, to)] = true;
    }
}

static bool check_jumps(const pairer *pair, const wls_cfg *graph)
{
    for (uint32_t i = 0; i < pair->jumps.count; i++) {
        uint32_t jump = pair->jumps.items[i];
        for (uint32_t k = 0; k < graph->blocks[jump].edge_count; k++)
            if (!is_same_destination(pair, &pair->segments.items[wls_outgoing(graph, jump, k)->to]))
                return refuse(pair, jump, "the places that this jump can reach have moved");
    }
    return true;
}

static uint32_t common_dominator(const wls_pairing *pairing, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (wls_rank_of(pairing, a) > wls_rank_of(pairing, b))
            a = pairing->segments[a].dominator;
        else
            b = pairing->segments[b].dominator;
    }
    return a;
}

/* Cooper, Harvey and Kennedy's iteration. */
static void find_dominators(const wls_pairing *pairing)
{
    const wls_cfg *graph = &pairing->graph;
    for (uint32_t segment = 1; segment < graph->block_count; segment++)
        pairing->segments[segment].dominator = WLS_NONE;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t rank = 1; rank < graph->reachable_count; rank++) {
            uint32_t segment = graph->order[rank], found = WLS_NONE;
            for (uint32_t i = graph->blocks[segment].incoming_count; i-- > 0;) {
                uint32_t from = wls_incoming(graph, segment, i)->from;
                if (pairing->segments[from].dominator != WLS_NONE)
                    found = found == WLS_NONE ? from : common_dominator(pairing, found, from);
            }
            changed |= found != pairing->segments[segment].dominator;
            pairing->segments[segment].dominator = found;
        }
    }
}

/* An idle block may lie in several segments. As a place to go to, it is where it leads. */
static void name_idle_blocks(side *walk)
{
    for (uint32_t block = walk->cfg->block_count; block-- > 0;)
        if (walk->idle_length[block])
            walk->segment_of[block] = walk->segment_of[block + 1];
}

bool wls_pair_graphs(const wls_cfg *const versions[WLS_VERSIONS],
                     const wls_compare_options *options, wls_arena *arena, wls_pairing *pairing,
                     wls_difference *difference)
{
    pairer pair = {.arena = arena, .difference = difference};
    bool has_second_entry = true;
    for (unsigned version = 0; version < WLS_VERSIONS; version++) {
        const wls_cfg *cfg = versions[version];
        uint32_t entry = wls_preload_entry(cfg->function);
        has_second_entry &=
            entry != WLS_NONE && cfg->blocks[wls_block_of(cfg, entry)].first == entry;
    }
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        start_side(&pair.sides[version], versions[version], has_second_entry, arena);
    add_segment(&pair, 0, 0, false);
    for (uint32_t segment = 0; segment < pair.segments.count; segment++)
        if (!pair_segment(&pair, segment))
            return false;
    for (unsigned version = 0; version < WLS_VERSIONS; version++)
        name_idle_blocks(&pair.sides[version]);
    *pairing = (wls_pairing){
        .versions = {versions[0], versions[1]},
        .graph = {.blocks = WLS_NEW_ARRAY(arena, wls_block, pair.segments.count),
                  .block_count = pair.segments.count,
                  .edges = pair.edges.items,
                  .edge_count = pair.edges.count},
        .segments = pair.segments.items,
        .segment_of = {pair.sides[0].segment_of, pair.sides[1].segment_of},
    };
    wls_link_cfg(&pairing->graph, arena, arena);
    find_dominators(pairing);
    for (unsigned version = 0; pair.jumps.count && version < WLS_VERSIONS; version++)
        find_summed_blocks(&pair.sides[version], options, version, arena);
    return check_jumps(&pair, &pairing->graph);
}
