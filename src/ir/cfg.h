/* The control-flow graph: runs of instructions (blocks), and the ways between them (edges).
 *
 * Passes must not assume that an instruction is in just one block. The graph of feasible paths
 * repeats a block for each set of conditions under which it runs, and passes work on it as is. */
#ifndef WLS_IR_CFG_H
#define WLS_IR_CFG_H

#include "ir/function.h"

typedef enum wls_edge_kind {
    WLS_EDGE_NEXT,      /* falls into the next block, with no branch */
    WLS_EDGE_NOT_TAKEN, /* past a conditional branch */
    WLS_EDGE_TAKEN,     /* along a conditional branch */
    WLS_EDGE_JUMP,      /* an unconditional branch, or a jump or call within the function */
} wls_edge_kind;

typedef struct wls_edge {
    uint32_t from, to; /* blocks */
    wls_edge_kind kind;
} wls_edge;

typedef struct wls_block {
    uint32_t first, end;                     /* instructions; never empty */
    uint32_t first_edge, edge_count;         /* outgoing, in `edges` */
    uint32_t first_incoming, incoming_count; /* in `incoming` */
    uint32_t rank;                           /* place in `order`; WLS_NONE if unreachable */
} wls_block;

/* Where src/analysis keeps what it works out about a graph. It is freed with the graph. */
typedef struct wls_graph_cache {
    wls_arena arena;
    struct wls_analyses *analyses;
} wls_graph_cache;

typedef struct wls_cfg {
    const wls_function *function;
    wls_block *blocks; /* block 0 is the entry, and may have incoming edges too */
    uint32_t block_count;
    wls_edge *edges; /* ordered by `from` */
    uint32_t edge_count;
    uint32_t *incoming; /* indices into `edges`; those from unreachable blocks are left out */
    /* The reachable blocks in reverse post-order, where each comes after all its predecessors but
     * those that close a loop. */
    uint32_t *order;
    uint32_t reachable_count;
    wls_graph_cache *cache;
} wls_cfg;

/* Blocks come in layout order, and end at every branch, call and jump. An open call falls
 * through, and an open jump has no edge. Running off the last instruction ends the function. */
void wls_build_cfg(const wls_function *function, wls_arena *keep, wls_arena *scratch, wls_cfg *cfg);

/* Completes a graph of which only `function`, the blocks' instructions and the edges are set. */
void wls_link_cfg(wls_cfg *cfg, wls_arena *keep, wls_arena *scratch);

static inline const wls_edge *wls_outgoing(const wls_cfg *cfg, uint32_t block, uint32_t nth)
{
    return &cfg->edges[cfg->blocks[block].first_edge + nth];
}

static inline const wls_edge *wls_incoming(const wls_cfg *cfg, uint32_t block, uint32_t nth)
{
    return &cfg->edges[cfg->incoming[cfg->blocks[block].first_incoming + nth]];
}

/* Whether the edge goes back in reverse post-order, as every loop must somewhere. */
static inline bool wls_retreats(const wls_cfg *cfg, const wls_edge *edge)
{
    return cfg->blocks[edge->from].rank >= cfg->blocks[edge->to].rank;
}

/* Whether control can go from the block past the function's last instruction. */
bool wls_runs_off_end(const wls_cfg *cfg, uint32_t block);
/* The block that holds an instruction, in a graph from wls_build_cfg(). */
uint32_t wls_block_of(const wls_cfg *cfg, uint32_t instruction);
/* The block's label; without one, the function's name for the entry, else its place. */
const char *wls_block_name(wls_arena *arena, const wls_cfg *cfg, uint32_t block);

#endif
