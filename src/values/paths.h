/* The graph of feasible paths: the plain graph, less the paths that cannot run. */
#ifndef WLS_VALUES_PATHS_H
#define WLS_VALUES_PATHS_H

#include "ir/finding.h"

typedef struct wls_paths {
    wls_cfg cfg;    /* every path that can run is a path of this graph */
    bool is_pruned; /* otherwise it is the plain one */
    /* For each block: whether the budget ran out on the way to it. */
    const bool *is_merged;
} wls_paths;

/* Repeats blocks only where that can rule out a path to one of the findings. The graph is left in
 * `arena`, among the memory that was needed to make it. */
void wls_find_feasible_paths(const wls_cfg *cfg, const wls_findings *findings, wls_arena *arena,
                             wls_paths *paths);

#endif
