/* Routes: the order in which a wave runs a function's instructions.
 *
 * Which way a branch goes can seldom be read from code, so a route takes the way with the most
 * instructions (or the fewest), and goes round each loop a stated number of times. A long loop is
 * not written out: a few trips let it settle, and those after them carry a weight that stands for
 * the rest. So a route's length does not grow with trip counts. */
#ifndef WLS_TIMING_ROUTE_H
#define WLS_TIMING_ROUTE_H

#include "ir/loops.h"

enum {
    WLS_DEEPEST_NEST = 64,
    WLS_MOST_RECORDS = 1 << 23, /* stops times waves */
};

typedef struct wls_stop {
    uint64_t weight; /* how many executions this one stands for */
    uint32_t instruction;
    bool taken;     /* it is a branch, and is taken */
    bool ends_trip; /* the next stop starts another trip of some loop */
} wls_stop;

typedef struct wls_route {
    const wls_stop *stops;
    uint32_t length;
    /* Of a steady route: stops `from` and `to` are at the loop's top, `trips` trips apart. */
    uint32_t from, to, trips;
} wls_route;

/* A block on a route. */
typedef struct wls_leg {
    uint64_t weight;
    uint32_t block;
    bool taken, ends_trip; /* of its last instruction */
} wls_leg;

/* One way through a function or round a loop, with the loops inside it written out. */
typedef struct wls_way {
    WLS_LIST(wls_leg) legs;
    uint64_t stop_count;
    double executed; /* instructions, by weight */
    bool has_trips;  /* of a loop inside it */
} wls_way;

/* Set the fields down to `scratch`, then call wls_plan_routes(). */
typedef struct wls_planner {
    const wls_cfg *cfg;
    const wls_loops *loops;
    const uint64_t *trips; /* for each loop: how often its header runs; at least 1 */
    const bool *is_wanted; /* for each loop: the longest way is to lead through it */
    const bool *is_closed; /* for each edge: it cannot be taken. May be NULL */
    bool shortest;
    uint32_t waves;
    uint32_t latency; /* instructions that a wave can issue during one memory access */
    wls_arena *scratch;

    uint32_t settling; /* instructions that a loop runs before it is taken to be steady */
    wls_way *rounds;   /* for each loop: one trip */
    wls_way through;   /* from the entry to an exit */
} wls_planner;

/* Each fails with WLS_ERR_LIMIT on code that is too deep or runs too long. */
wls_status wls_plan_routes(wls_planner *planner, wls_error *error);
/* The way, `times` times over. */
wls_status wls_route_along(const wls_planner *planner, const wls_way *way, uint64_t times,
                           wls_route *route, wls_error *error);
/* The way, often enough to measure its steady state. */
wls_status wls_steady_route(const wls_planner *planner, const wls_way *way, wls_route *route,
                            wls_error *error);

/* The graph with each call to a subroutine inside the function made one that simply returns. A
 * subroutine's return has an edge to every caller, and those would look like loops. */
const wls_cfg *wls_without_subroutines(const wls_cfg *cfg, wls_arena *keep, wls_arena *scratch);

/* Whether a function in executed order ends by branching back, and so is one trip of a loop. */
bool wls_is_one_trip(const wls_function *function);

#endif
