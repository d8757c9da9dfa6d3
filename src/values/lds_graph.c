/* Runs the machine forward, keeping several states (copies) for each block.
 *
 * States whose address registers differ stay apart. Where they agree, the other registers are
 * merged, and any that differ become unknown. Past a few copies, a block has one more that takes
 * every other state. So each copy's registers change at most once each, and the search ends. */
#include "values/lds_graph.h"

#include "ir/dataflow.h"
#include "values/lds_slice.h"

enum {
    MOST_EXACT_COPIES = 6,
    MOST_REGISTERS_KEPT = 1 << 22, /* in all the states: 80 MB */
};

typedef struct copy {
    uint32_t block;
    uint32_t next; /* copy of the same block, or WLS_NONE */
    uint32_t waves;
    bool takes_all, due;
    wls_lds_register *registers; /* the live ones, in order */
    uint32_t *successors;        /* for each outgoing edge: a copy, or WLS_NONE */
    WLS_LIST(wls_lds_site) sites;
} copy;

typedef struct block_copies {
    const uint16_t *live;
    uint32_t live_count;
    uint32_t first, count; /* `first` means nothing while there are none */
    bool due;
} block_copies;

typedef struct explorer {
    const wls_cfg *cfg;
    const uint8_t *notes;
    bool all_paths;
    wls_arena *arena;
    wls_lds_slice slice;
    wls_lds_machine *machine;
    block_copies *blocks;
    WLS_LIST(copy) copies;
    WLS_LIST(wls_lds_footprint) footprints;
    wls_map footprint_ids;
    uint64_t registers_kept;
    wls_lds_register arriving[WLS_LDS_REGISTERS];
} explorer;

static bool over_budget(const explorer *e)
{
    return e->registers_kept > MOST_REGISTERS_KEPT;
}

static uint32_t rank_of(const wls_cfg *cfg, uint32_t block)
{
    return cfg->blocks[block].rank + 1;
}

static void list_live_registers(explorer *e, uint32_t block)
{
    uint16_t numbers[WLS_LDS_REGISTERS];
    uint32_t count = 0;
    const uint64_t *live = e->slice.at_top[block].all;
    for (uint32_t number = wls_next_bit(live, WLS_LDS_REGISTERS, 0); number != WLS_NONE;
         number = wls_next_bit(live, WLS_LDS_REGISTERS, number + 1))
        numbers[count++] = (uint16_t)number;
    e->blocks[block].live = WLS_COPY(e->arena, uint16_t, numbers, count);
    e->blocks[block].live_count = count;
}

/* Takes the block's live registers from the machine, forgetting those that depend on a symbol
 * which the block, or one after it, will set anew. */
static void take_arriving(explorer *e, uint32_t block)
{
    const wls_lds_values *values = &e->machine->values;
    const block_copies *b = &e->blocks[block];
    uint32_t rank = rank_of(e->cfg, block);
    for (uint32_t i = 0; i < b->live_count; i++) {
        wls_lds_register held = e->machine->registers[b->live[i]];
        bool holds = held.lanes != WLS_NONE && wls_lds_rank(values, held.value) < rank &&
                     values->symbols.items[held.lanes].rank < rank;
        e->arriving[i] = holds ? held : WLS_LDS_UNNAMED;
    }
}

static bool same_register(const wls_lds_register *a, const wls_lds_register *b)
{
    return a->lanes == b->lanes && wls_lds_equal(a->value, b->value);
}

static bool accepts(const explorer *e, const copy *c, uint32_t waves)
{
    if (c->takes_all)
        return true;
    const block_copies *b = &e->blocks[c->block];
    for (uint32_t i = 0; i < b->live_count; i++)
        if (!same_register(&c->registers[i], &e->arriving[i]) &&
            wls_has_bit(e->slice.at_top[c->block].addresses, b->live[i]))
            return false;
    return c->waves == waves;
}

static bool merge(const explorer *e, copy *c, uint32_t waves)
{
    bool changed = (waves & ~c->waves) != 0;
    c->waves |= waves;
    for (uint32_t i = 0; i < e->blocks[c->block].live_count; i++) {
        if (c->registers[i].lanes != WLS_NONE &&
            !same_register(&c->registers[i], &e->arriving[i])) {
            c->registers[i] = WLS_LDS_UNNAMED;
            changed = true;
        }
    }
    return changed;
}

/* Brings the machine's state to the top of a block, and returns the copy that takes it. */
static uint32_t arrive(explorer *e, uint32_t block, uint32_t waves)
{
    block_copies *b = &e->blocks[block];
    if (b->count == 0)
        list_live_registers(e, block);
    take_arriving(e, block);

    uint32_t last = WLS_NONE;
    for (uint32_t id = b->count ? b->first : WLS_NONE; id != WLS_NONE;
         last = id, id = e->copies.items[id].next) {
        copy *c = &e->copies.items[id];
        if (accepts(e, c, waves)) {
            c->due |= merge(e, c, waves);
            b->due |= c->due;
            return id;
        }
    }
    uint32_t id = e->copies.count;
    *(last == WLS_NONE ? &b->first : &e->copies.items[last].next) = id;
    copy made = {
        .block = block,
        .next = WLS_NONE,
        .waves = waves,
        .takes_all = b->count++ == MOST_EXACT_COPIES,
        .due = true,
        .registers = WLS_COPY(e->arena, wls_lds_register, e->arriving, b->live_count),
        .successors = WLS_NEW_ARRAY(e->arena, uint32_t, e->cfg->blocks[block].edge_count),
    };
    WLS_PUSH(e->arena, &e->copies, made);
    e->registers_kept += b->live_count;
    b->due = true;
    return id;
}

static uint32_t number_footprint(explorer *e, wls_lds_footprint footprint)
{
    uint32_t *id = wls_lds_slot(e->arena, &e->footprint_ids, &footprint, sizeof footprint, NULL);
    if (*id == WLS_NONE) {
        *id = e->footprints.count;
        WLS_PUSH(e->arena, &e->footprints, footprint);
    }
    return *id;
}

static void run_copy(explorer *e, copy *c)
{
    wls_lds_machine *machine = e->machine;
    const block_copies *b = &e->blocks[c->block];
    machine->rank = rank_of(e->cfg, c->block);
    machine->instruction = WLS_NONE;
    for (uint32_t i = 0; i < b->live_count; i++) {
        machine->registers[b->live[i]] = c->registers[i];
        if (c->registers[i].lanes == WLS_NONE) /* name it before any loop that reads it */
            wls_lds_read(machine, b->live[i]);
    }

    c->sites.count = 0;
    const wls_block *span = &e->cfg->blocks[c->block];
    for (uint32_t at = span->first; at < span->end; at++) {
        machine->instruction = at;
        if (wls_has_bit(e->slice.sites, at)) {
            wls_lds_site site = {at, number_footprint(e, wls_lds_footprint_of(machine))};
            WLS_PUSH(e->arena, &c->sites, site);
        }
        if (wls_has_bit(e->slice.runs, at))
            wls_lds_run(machine, e->notes[at]);
    }
    WLS_PUSH(e->arena, &c->sites, (wls_lds_site){WLS_NONE, 0});
}

/* Those of the waves that may leave the machine's block along the edge. */
static uint32_t waves_along(explorer *e, const wls_edge *edge, uint32_t waves)
{
    const wls_operation *branch = wls_operation_at(e->cfg->function, e->machine->instruction);
    if (e->all_paths || !wls_branches_on_scc(branch))
        return waves;
    const wls_lds_values *values = &e->machine->values;
    wls_lds_value scc = wls_lds_read(e->machine, WLS_SCC);
    bool wanted = (branch->mnemonic == WLS_OP_S_CBRANCH_SCC1) == (edge->kind == WLS_EDGE_TAKEN);
    for (unsigned wave = 0; wave < values->waves && wls_lds_is_known(scc); wave++)
        if ((wls_lds_number(values, scc, wave * values->lanes) != 0) != wanted)
            waves &= ~(1u << wave);
    return waves;
}

static void transfer(void *context, uint32_t block)
{
    explorer *e = context;
    e->blocks[block].due = false;
    for (uint32_t id = e->blocks[block].first; id != WLS_NONE && !over_budget(e);
         id = e->copies.items[id].next) {
        if (!e->copies.items[id].due)
            continue;
        e->copies.items[id].due = false;
        run_copy(e, &e->copies.items[id]);
        for (uint32_t i = 0; i < e->cfg->blocks[block].edge_count; i++) {
            const wls_edge *edge = wls_outgoing(e->cfg, block, i);
            uint32_t waves = waves_along(e, edge, e->copies.items[id].waves);
            uint32_t successor = waves ? arrive(e, edge->to, waves) : WLS_NONE;
            e->copies.items[id].successors[i] = successor;
        }
    }
}

static bool join(void *context, const wls_edge *edge)
{
    const explorer *e = context;
    return e->blocks[edge->to].due && !over_budget(e);
}

static void assemble_graph(const explorer *e, wls_lds_graph *graph)
{
    wls_lds_block *blocks = WLS_NEW_RAW(e->arena, wls_lds_block, e->copies.count);
    wls_block *spans = WLS_NEW_RAW(e->arena, wls_block, e->copies.count);
    WLS_LIST(wls_edge) edges = {0};
    WLS_LIST(uint32_t) originals = {0};
    for (uint32_t id = 0; id < e->copies.count; id++) {
        const copy *c = &e->copies.items[id];
        const wls_block *original = &e->cfg->blocks[c->block];
        blocks[id] = (wls_lds_block){c->block, c->waves, c->sites.items};
        spans[id] = (wls_block){.first = original->first, .end = original->end};
        for (uint32_t i = 0; i < original->edge_count; i++) {
            if (c->successors[i] == WLS_NONE)
                continue;
            wls_edge edge = {id, c->successors[i], wls_outgoing(e->cfg, c->block, i)->kind};
            WLS_PUSH(e->arena, &edges, edge);
            WLS_PUSH(e->arena, &originals, original->first_edge + i);
        }
    }
    *graph = (wls_lds_graph){
        .cfg = {.function = e->cfg->function,
                .blocks = spans,
                .block_count = e->copies.count,
                .edges = edges.items,
                .edge_count = edges.count},
        .original = e->cfg,
        .blocks = blocks,
        .original_edges = originals.items,
        .values = &e->machine->values,
        .footprints = e->footprints.items,
    };
    wls_link_cfg(&graph->cfg, e->arena, e->arena);
}

bool wls_build_lds_graph(const wls_cfg *cfg, const uint8_t *notes, bool all_paths, wls_arena *arena,
                         wls_lds_graph *graph)
{
    explorer *e = WLS_NEW(arena, explorer);
    e->cfg = cfg;
    e->notes = notes;
    e->all_paths = all_paths;
    e->arena = arena;
    wls_error unsettled;
    if (wls_find_lds_slice(cfg, notes, arena, &e->slice, &unsettled) != WLS_OK)
        return false;

    e->blocks = WLS_NEW_ARRAY(arena, block_copies, cfg->block_count);
    e->machine = WLS_NEW(arena, wls_lds_machine);
    wls_init_lds_machine(e->machine, arena, cfg->function);
    WLS_PUSH(arena, &e->footprints, (wls_lds_footprint){0});
    arrive(e, 0, UINT32_MAX >> (WLS_MOST_WAVES - e->machine->values.waves));
    wls_dataflow problem = {
        .name = "search for LDS addresses", .context = e, .transfer = transfer, .join = join};
    if (wls_solve(cfg, &problem, arena, &unsettled) != WLS_OK || over_budget(e))
        return false;
    assemble_graph(e, graph);
    return true;
}

bool wls_lds_footprint_holds(const wls_lds_graph *graph, uint32_t footprint, uint32_t block)
{
    return wls_lds_footprint_rank(graph->values, &graph->footprints[footprint]) <
           rank_of(graph->original, graph->blocks[block].original);
}

wls_overlap wls_lds_overlap(const wls_lds_graph *graph, uint32_t transfer, uint32_t access,
                            uint32_t block)
{
    if (transfer == 0 || access == 0)
        return WLS_MAY_OVERLAP;
    return wls_compare_footprints(graph->values, &graph->footprints[transfer],
                                  &graph->footprints[access], graph->blocks[block].waves);
}
