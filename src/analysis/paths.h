/* The graph of feasible paths: the plain graph, less the paths that cannot run. */
#ifndef WLS_ANALYSIS_PATHS_H
#define WLS_ANALYSIS_PATHS_H

#include "analysis/terms.h"
#include "ir/finding.h"

typedef struct wls_paths {
    wls_cfg cfg;    /* every path that can run is a path of this graph */
    bool is_pruned; /* otherwise it is the graph that it was made from */
    /* For each block: the one that it is a copy of, if the graph is pruned; and whether the budget
     * ran out on the way to it. */
    const uint32_t *original;
    const bool *is_merged;
} wls_paths;

/* Both of these leave the graph in `arena`, among the memory that was needed to make it. */

/* Gives each call its own copy of a subroutine, which returns only there. That also rids the graph
 * of the loops that lead in by one call and out by another, so it is best done first. */
void wls_pair_returns(const wls_cfg *cfg, wls_arena *arena, wls_paths *paths);

/* Repeats blocks only where that can rule out a path to one of the findings, whose
 * `consumer_block` is in `cfg`. `counts` is NULL, or from wls_find_signed_counts(): then the paths
 * that need a count of 2^31 or more are left out too. */
void wls_find_feasible_paths(const wls_cfg *cfg, const wls_findings *findings,
                             wls_term *const *counts, wls_arena *arena, wls_paths *paths);

#endif
