/* Loops, as a forest. A loop that can be entered at several blocks is irreducible, and its header
 * is the one that a depth-first walk meets first. */
#ifndef WLS_IR_LOOPS_H
#define WLS_IR_LOOPS_H

#include "ir/cfg.h"

typedef struct wls_loop {
    uint32_t header; /* block */
    uint32_t parent; /* loop, or WLS_NONE */
    uint32_t depth;  /* 1 for an outermost loop */
    uint32_t end;    /* the loops inside this one are those after it and before `end` */
    bool irreducible;
} wls_loop;

typedef struct wls_loops {
    wls_loop *loops;
    uint32_t count;
    uint32_t *innermost; /* for each block: its loop, or WLS_NONE */
} wls_loops;

void wls_find_loops(const wls_cfg *cfg, wls_arena *keep, wls_arena *scratch, wls_loops *loops);

/* Inner loops' blocks count. */
static inline bool wls_loop_holds(const wls_loops *loops, uint32_t loop, uint32_t block)
{
    return loops->innermost[block] >= loop && loops->innermost[block] < loops->loops[loop].end;
}

static inline bool wls_is_loop_header(const wls_loops *loops, uint32_t block)
{
    uint32_t loop = loops->innermost[block];
    return loop != WLS_NONE && loops->loops[loop].header == block;
}

static inline bool wls_is_back_edge(const wls_loops *loops, const wls_edge *edge)
{
    return wls_is_loop_header(loops, edge->to) &&
           wls_loop_holds(loops, loops->innermost[edge->to], edge->from);
}

/* The loop that the edge closes, if it has just one entry; else WLS_NONE. One with several can
 * bring round anything that came in by another. */
static inline uint32_t wls_loop_closed_by(const wls_loops *loops, const wls_edge *edge)
{
    uint32_t loop = loops->innermost[edge->to];
    return wls_is_back_edge(loops, edge) && !loops->loops[loop].irreducible ? loop : WLS_NONE;
}

/* The innermost loop with just one entry that holds both ends of the edge. WLS_NONE if there is
 * none among the nearest few, since a tangle of branches can nest thousands deep. */
static inline uint32_t wls_reducible_loop_around(const wls_loops *loops, const wls_edge *edge)
{
    uint32_t loop = loops->innermost[edge->to];
    for (unsigned left = 16; left && loop != WLS_NONE; left--, loop = loops->loops[loop].parent)
        if (!loops->loops[loop].irreducible && wls_loop_holds(loops, loop, edge->from))
            return loop;
    return WLS_NONE;
}

#endif
