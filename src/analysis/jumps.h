/* Works out where calls and indirect jumps go. */
#ifndef WLS_ANALYSIS_JUMPS_H
#define WLS_ANALYSIS_JUMPS_H

#include "analysis/addresses.h"
#include "input/input.h"

/* A call or jump that leaves the function, and one place that it may go to. */
typedef struct wls_exit {
    uint32_t from;
    wls_lead lead;
} wls_exit;

typedef WLS_LIST(wls_exit) wls_exits;

/* Sets the `flow` of every reachable call and jump, and the function's `jumps`; and makes the
 * function callable if it returns. The jumps and `exits` go in `keep`. Fails on a jump that cannot
 * be followed. */
wls_status wls_resolve_jumps(wls_function *function, wls_arena *keep, wls_arena *scratch,
                             wls_exits *exits, wls_error *error);

/* Whether a kernel's entry for preloaded arguments needs an edge of its own, because the code
 * before it does not lead there. */
bool wls_find_preload_edge(const wls_function *function, wls_jump *edge);

/* Lists the addresses that machine code makes from the program counter, in `arena`: in code that
 * cannot be reached too, and as far as its jumps can be followed. Spoils the function's `flow`. */
wls_address_survey wls_survey_addresses(wls_function *function, wls_arena *arena);

#endif
