#include "analysis/analyses.h"

wls_analyses *wls_analyses_of(const wls_cfg *cfg)
{
    wls_graph_cache *cache = cfg->cache;
    /* A copy of a graph may have been given an edited function. */
    if (!cache->analyses || cache->analyses->function != cfg->function) {
        wls_analyses fresh = {.function = cfg->function,
                              .cfg = WLS_COPY(&cache->arena, wls_cfg, cfg, 1),
                              .arena = &cache->arena};
        cache->analyses = WLS_COPY(&cache->arena, wls_analyses, &fresh, 1);
    }
    return cache->analyses;
}

const wls_loops *wls_loops_of(wls_analyses *analyses)
{
    if (!analyses->loops) {
        wls_loops *loops = WLS_NEW(analyses->arena, wls_loops);
        wls_find_loops(analyses->cfg, analyses->arena, analyses->arena, loops);
        analyses->loops = loops;
    }
    return analyses->loops;
}
