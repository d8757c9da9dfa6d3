/* Just the clocks of a function, for comparing two versions of it. See also noise.h. */
#ifndef WLS_TIMING_PREDICT_H
#define WLS_TIMING_PREDICT_H

#include "timing/setup.h"

/* `cycles` is what `analyze` reports. `elapsed` is NULL, or is zeroed by the caller and gets for
 * each instruction the clocks from the first wave's previous issue to this one's, summed over the
 * route. Both arenas are only working memory, and are left as they were. */
wls_status wls_predict(const wls_timed_code *code, wls_analysis_options *options, wls_arena *keep,
                       wls_arena *scratch, uint64_t *cycles, uint64_t *elapsed, wls_error *error);

/* The same with default options, but for `waves` if that is not 0. If `elapsed` is wanted, the
 * prediction is the quick one of options.h. */
wls_status wls_predict_clocks(const wls_cfg *cfg, uint32_t waves, wls_arena *keep,
                              wls_arena *scratch, uint64_t *cycles, uint64_t *elapsed,
                              wls_error *error);

#endif
