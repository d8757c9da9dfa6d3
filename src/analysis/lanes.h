/* The per-lane evaluator: what chosen registers hold in each lane of each wave of a workgroup.
 *
 * The result is a graph in which each such register has one value. A block is repeated for each set
 * of values that it runs with, so a loop that swaps two buffers becomes a loop over two copies with
 * exact addresses, and a short counted loop is unrolled. Waves that part at a branch on their
 * number go on in copies of their own: a wave's paths are those through the copies that have its
 * bit. A value that never repeats becomes a symbol plus the table that it had. */
#ifndef WLS_ANALYSIS_LANES_H
#define WLS_ANALYSIS_LANES_H

#include "analysis/analyses.h"
#include "analysis/lane_values.h"

/* A register whose value is wanted just before an instruction. EXEC takes a probe for each half. */
typedef struct wls_probe {
    uint32_t instruction;
    uint16_t number;
    bool splits; /* blocks are repeated to keep it exact */
} wls_probe;

typedef struct wls_lane_query {
    const wls_probe *probes; /* ordered by instruction */
    uint32_t probe_count;
    /* The workgroup's size. If x is 0 it is not known: the lanes of one full wave are followed, and
     * a work-item's ids are symbols. So they are in a function that is not a kernel. */
    uint32_t size[3];
    const uint64_t *idle_blocks; /* NULL, or a bit for each block whose branch may go any way */
    bool all_paths;              /* leaves no edge out, whatever is known of its condition */
} wls_lane_query;

typedef struct wls_lane_block {
    uint32_t original;
    uint32_t waves; /* bit N: wave N of the group may get here */
    /* The probes on its instructions, and a value for each. A vector register's value holds in the
     * lanes that run. */
    uint32_t first_probe, probe_count;
    const wls_lane_value *readings;
    /* Of a last branch: 1 where it is taken, else 0. Waves that came the same way go on the same
     * way if this is wls_is_same_in_group(). A symbol for any other choice; 0 if there is none. */
    wls_lane_value condition;
    bool is_merged; /* states were blurred here or before, for lack of room */
} wls_lane_block;

typedef struct wls_lane_graph {
    wls_cfg cfg; /* all its blocks are reachable */
    const wls_cfg *original;
    const wls_lane_block *blocks;
    const uint32_t *original_edges;
    wls_lane_values *values;
} wls_lane_graph;

/* False if the function is too large for the budget. */
bool wls_follow_lanes(wls_analyses *analyses, const wls_lane_query *query, wls_arena *arena,
                      wls_lane_graph *graph);

/* Whether a symbol born then, and read before the block was entered, still has that value within
 * it. It does not if a loop has come round to where it is born. */
static inline bool wls_survives_into(const wls_lane_graph *graph, uint32_t birth, uint32_t block)
{
    return birth < wls_birth_at_top(graph->original->blocks[graph->blocks[block].original].rank);
}

#endif
