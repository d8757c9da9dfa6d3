#include "check/waits/counter.h"

void wls_init_counters(wls_counters *counters, const wls_target *target)
{
    for (unsigned id = 0; id < WLS_TRACKED_COUNTERS; id++)
        counters->of[id] =
            (wls_counter){.private_limit = wls_counter_limit(target, (wls_counter_id)id)};
}
