/* Just the clocks of a function, for comparing two versions of it. */
#ifndef WLS_TIMING_PREDICT_H
#define WLS_TIMING_PREDICT_H

#include "ir/cfg.h"

/* `cycles` is what `analyze` reports for that many waves, or by default if `waves` is 0. `elapsed`
 * is zeroed by the caller, and gets for each instruction the clocks from the first wave's previous
 * issue to this one's, summed over the route. Both arenas are only working memory, and are left as
 * they were. */
wls_status wls_predict_clocks(const wls_cfg *cfg, uint32_t waves, wls_arena *keep,
                              wls_arena *scratch, uint64_t *cycles, uint64_t *elapsed,
                              wls_error *error);

#endif
