/* A graph in which every LDS access has one address.
 *
 * A block is repeated for each set of address values that it runs with, so that a loop which swaps
 * two buffers becomes a loop over two copies, each with exact addresses. */
#ifndef WLS_VALUES_LDS_GRAPH_H
#define WLS_VALUES_LDS_GRAPH_H

#include "ir/cfg.h"
#include "values/lds_footprint.h"

/* With the modes of lds_machine.h, a byte that the caller gives for each instruction. */
enum {
    WLS_LDS_WANTED = 1 << 3 /* the address of this LDS access; a transfer's always is */
};

typedef struct wls_lds_site {
    uint32_t instruction;
    uint32_t footprint; /* from 1; equal footprints have one number */
} wls_lds_site;

typedef struct wls_lds_block {
    uint32_t original;
    uint32_t waves;            /* bit N: wave N of the group may get here */
    const wls_lds_site *sites; /* in order, then one whose instruction is WLS_NONE */
} wls_lds_block;

typedef struct wls_lds_graph {
    wls_cfg cfg;
    const wls_cfg *original;
    const wls_lds_block *blocks;
    const uint32_t *original_edges;
    const wls_lds_values *values;
    const wls_lds_footprint *footprints;
} wls_lds_graph;

/* Unless `all_paths`, leaves out the edges that a known SCC rules out. False if the function is
 * too large for the budget. */
bool wls_build_lds_graph(const wls_cfg *cfg, const uint8_t *notes, bool all_paths, wls_arena *arena,
                         wls_lds_graph *graph);

/* Whether a footprint from before the block was entered names the same bytes within it. It does
 * not if a loop has come round to where one of its symbols is set. */
bool wls_lds_footprint_holds(const wls_lds_graph *graph, uint32_t footprint, uint32_t block);
/* Either footprint may be 0, for unknown. */
wls_overlap wls_lds_overlap(const wls_lds_graph *graph, uint32_t transfer, uint32_t access,
                            uint32_t block);

#endif
