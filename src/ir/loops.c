/* Finds loops by Havlak's method ("Nesting of reducible and irreducible loops", 1997).
 *
 * Blocks are numbered by a depth-first walk. An edge to an ancestor closes a loop. Headers are
 * taken innermost first, and each gathers what reaches it from among its descendants; a loop that
 * is gathered counts as its header from then on. An edge that comes in from elsewhere makes the
 * loop irreducible, and is from then on taken as an edge into the header. */
#include "ir/loops.h"

typedef struct entry {
    uint32_t from;
    struct entry *next;
} entry;

/* Indexed by depth-first number. */
typedef struct node {
    uint32_t block;
    uint32_t last_descendant;
    uint32_t leader; /* union-find: towards the header of the outermost loop found so far */
    uint32_t header; /* of the innermost loop around it, other than its own; or WLS_NONE */
    uint32_t size;   /* of a header: loops in its nest, its own included; else 0 */
    uint32_t loop, next_free;
    entry *entries; /* edges in that close no loop */
    bool is_header, irreducible;
} node;

typedef struct finder {
    const wls_cfg *cfg;
    node *nodes;
    uint32_t *number; /* of each block */
    uint32_t *pending;
    uint32_t pending_count;
} finder;

static void number_blocks(finder *find, wls_arena *scratch)
{
    const wls_cfg *cfg = find->cfg;
    uint32_t *stack = find->pending;
    uint32_t *edges_done = WLS_NEW_ARRAY(scratch, uint32_t, cfg->block_count);
    memset(find->number, 0xff, cfg->block_count * sizeof *find->number);
    uint32_t depth = 0, count = 0;
    for (uint32_t next = 0;;) {
        if (find->number[next] == WLS_NONE) {
            find->nodes[count] = (node){.block = next, .leader = count, .header = WLS_NONE};
            find->number[next] = count++;
            stack[depth++] = next;
        }
        while (depth && edges_done[stack[depth - 1]] == cfg->blocks[stack[depth - 1]].edge_count)
            find->nodes[find->number[stack[--depth]]].last_descendant = count - 1;
        if (depth == 0)
            return;
        uint32_t block = stack[depth - 1];
        /* Last edge first, as for the graph's order, so that a header precedes its loop there. */
        next = wls_outgoing(cfg, block, cfg->blocks[block].edge_count - ++edges_done[block])->to;
    }
}

static bool descends_from(const finder *find, uint32_t number, uint32_t ancestor)
{
    return number >= ancestor && number <= find->nodes[ancestor].last_descendant;
}

static uint32_t leader_of(finder *find, uint32_t number)
{
    while (find->nodes[number].leader != number) {
        find->nodes[number].leader = find->nodes[find->nodes[number].leader].leader;
        number = find->nodes[number].leader;
    }
    return number;
}

static void gather(finder *find, uint32_t number, uint32_t header)
{
    uint32_t member = leader_of(find, number);
    if (member == header)
        return;
    find->nodes[member].leader = find->nodes[member].header = header;
    find->nodes[header].size += find->nodes[member].size;
    find->pending[find->pending_count++] = member;
}

static void find_loop_at(finder *find, uint32_t number, wls_arena *scratch)
{
    node *header = &find->nodes[number];
    for (uint32_t i = 0; i < find->cfg->blocks[header->block].incoming_count; i++) {
        uint32_t from = find->number[wls_incoming(find->cfg, header->block, i)->from];
        if (descends_from(find, from, number)) {
            header->is_header = true;
            gather(find, from, number);
        } else {
            entry *way_in = WLS_NEW(scratch, entry);
            *way_in = (entry){from, header->entries};
            header->entries = way_in;
        }
    }
    header->size += header->is_header;
    while (find->pending_count) {
        entry *next = find->nodes[find->pending[--find->pending_count]].entries;
        for (entry *way_in = next; way_in; way_in = next) {
            next = way_in->next;
            if (descends_from(find, way_in->from, number)) {
                gather(find, way_in->from, number);
            } else {
                header->irreducible = true;
                way_in->next = header->entries;
                header->entries = way_in;
            }
        }
    }
}

/* Numbers the loops so that each nest is one run, in the graph's order. */
static void list_loops(finder *find, wls_loops *loops)
{
    uint32_t next_outermost = 0;
    for (uint32_t rank = 0; rank < find->cfg->reachable_count; rank++) {
        node *at = &find->nodes[find->number[find->cfg->order[rank]]];
        node *outer = at->header == WLS_NONE ? NULL : &find->nodes[at->header];
        at->loop = outer ? outer->loop : WLS_NONE;
        if (at->is_header) {
            uint32_t *next_free = outer ? &outer->next_free : &next_outermost;
            loops->loops[*next_free] = (wls_loop){
                .header = at->block,
                .parent = at->loop,
                .depth = outer ? loops->loops[outer->loop].depth + 1 : 1,
                .end = *next_free + at->size,
                .irreducible = at->irreducible,
            };
            at->loop = *next_free;
            at->next_free = at->loop + 1;
            *next_free += at->size;
        }
        loops->innermost[at->block] = at->loop;
    }
}

void wls_find_loops(const wls_cfg *cfg, wls_arena *keep, wls_arena *scratch, wls_loops *loops)
{
    wls_arena_mark mark = wls_arena_save(scratch);
    finder find = {
        .cfg = cfg,
        .nodes = WLS_NEW_ARRAY(scratch, node, cfg->reachable_count),
        .number = WLS_NEW_RAW(scratch, uint32_t, cfg->block_count),
        .pending = WLS_NEW_RAW(scratch, uint32_t, cfg->reachable_count),
    };
    number_blocks(&find, scratch);
    *loops = (wls_loops){0};
    for (uint32_t number = cfg->reachable_count; number-- > 0;) {
        find_loop_at(&find, number, scratch);
        loops->count += find.nodes[number].is_header;
    }
    loops->loops = WLS_NEW_ARRAY(keep, wls_loop, loops->count);
    loops->innermost = WLS_NEW_RAW(keep, uint32_t, cfg->block_count);
    memset(loops->innermost, 0xff, cfg->block_count * sizeof *loops->innermost);
    list_loops(&find, loops);
    if (keep != scratch)
        wls_arena_restore(scratch, mark);
}
