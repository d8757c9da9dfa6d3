/* Works out where calls and indirect jumps go. */
#ifndef WLS_VALUES_JUMPS_H
#define WLS_VALUES_JUMPS_H

#include "ir/cfg.h"

/* Sets the `flow` of every reachable call and jump, and the function's `jumps`; makes the function
 * callable if it returns; and builds its graph. Fails on a jump that cannot be followed. */
wls_status wls_resolve_jumps(wls_function *function, wls_arena *keep, wls_arena *scratch,
                             wls_cfg *cfg, wls_error *error);

#endif
