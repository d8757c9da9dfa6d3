/* Which differences between two predictions mean something. */
#ifndef WLS_TIMING_NOISE_H
#define WLS_TIMING_NOISE_H

#include "base/common.h"

enum {
    WLS_NOISE_PERCENT = 3
};

/* Any edit shifts the waves against each other, and that alone moves the clocks a little, either
 * way. A change no larger than that is no change. bench/timing_bench.py measures it. */
static inline bool wls_is_noise(uint64_t old_clocks, uint64_t new_clocks)
{
    uint64_t larger = WLS_MAX(old_clocks, new_clocks), smaller = WLS_MIN(old_clocks, new_clocks);
    return (double)(larger - smaller) * 100 <= (double)larger * (double)WLS_NOISE_PERCENT;
}

#endif
