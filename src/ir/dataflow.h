/* The one dataflow solver: visits blocks until no block's state changes.
 *
 * The pass owns the states, so it can keep them sparse. It keeps one for each block (at its top
 * going forward, at its bottom going backward) and one that it is working on. */
#ifndef WLS_IR_DATAFLOW_H
#define WLS_IR_DATAFLOW_H

#include "ir/cfg.h"

typedef struct wls_dataflow {
    const char *name; /* of the analysis, for the message if it does not settle */
    void *context;
    /* Forward starts from the entry alone, whose state the pass has set, and visits a block only
     * once a join has changed it. Backward starts from every reachable block. */
    bool backward;
    /* Loads the block's state, and applies the block's instructions to it. */
    void (*transfer)(void *context, uint32_t block);
    /* Merges the working state into that of the edge's far end, and says whether it changed; the
     * first merge into a block is a change. Called for each edge of the block just transferred,
     * which may be its own neighbour. */
    bool (*join)(void *context, const wls_edge *edge);
} wls_dataflow;

/* A pass whose joins only grow a bounded state always settles. As a backstop, the solver gives
 * up with WLS_ERR_LIMIT after a number of visits that is linear in the size of the graph. The
 * callbacks may allocate from `scratch`; the solver leaves its own small worklist there too. */
wls_status wls_solve(const wls_cfg *cfg, const wls_dataflow *problem, wls_arena *scratch,
                     wls_error *error);

#endif
