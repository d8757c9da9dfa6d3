/* Moving one load up within its block: how far its operands let it go, and the code that results.
 * Whether a move keeps the results is for src/compare to say. */
#ifndef WLS_ADVICE_MOVES_H
#define WLS_ADVICE_MOVES_H

#include "analysis/analyses.h"

/* The instructions that a load might be put in front of. */
typedef struct wls_places {
    WLS_LIST(uint32_t) before; /* the farthest first */
    const char *limit;         /* why there is none farther: "line 4 writes v2" */
} wls_places;

/* Only places that the user can reach by moving one line of the source. */
wls_places wls_find_places(wls_analyses *analyses, uint32_t load, wls_arena *arena);

/* The graph of a copy of the function in which `load` stands in front of `before`. Line numbers
 * keep their order, as they do when the source is edited. */
const wls_cfg *wls_move_load(const wls_function *function, uint32_t load, uint32_t before,
                             wls_arena *keep, wls_arena *scratch);

#endif
