#include "timing/scenario.h"

static void set_bandwidth(wls_scenario *scenario, uint32_t streamed, uint32_t maybe_reused,
                          uint32_t reused)
{
    scenario->bandwidth[WLS_STREAMED] = streamed;
    scenario->bandwidth[WLS_MAYBE_REUSED] = maybe_reused;
    scenario->bandwidth[WLS_REUSED] = scenario->bandwidth[WLS_RESIDENT] = reused;
}

/* For a user who has not said where accesses hit. */
static void guess_level(const wls_model *model, wls_outlook outlook, wls_scenario *scenario)
{
    const uint32_t *figures = model->figures;
    uint32_t l2 = figures[WLS_BANDWIDTH_L2], dram = figures[WLS_BANDWIDTH_DRAM];
    uint32_t latency = model->memory_latency, in_l2 = WLS_MIN(latency, figures[WLS_MEMORY_L2]);
    scenario->cold_miss = figures[WLS_MEMORY_DRAM];
    switch (outlook) {
    case WLS_LIKELY:
        set_bandwidth(scenario, dram, l2, l2);
        break;
    case WLS_BEST:
        latency = in_l2;
        scenario->cold_miss = 0;
        set_bandwidth(scenario, l2, l2, 0);
        break;
    case WLS_WORST:
        scenario->extra_in_l2 = (int32_t)(latency - in_l2);
        latency = WLS_MAX(latency, figures[WLS_MEMORY_DRAM]);
        scenario->cold_miss *= 2; /* the address's translation misses too */
        /* DRAM seldom sustains more than three quarters of its peak. */
        set_bandwidth(scenario, dram - dram / 4, dram, l2);
        break;
    }
    scenario->extra_latency = (int32_t)latency - (int32_t)model->memory_latency;
}

wls_scenario wls_scenario_of(const wls_model *model, wls_outlook outlook)
{
    const uint32_t *figures = model->figures;
    wls_scenario scenario = {.cold_miss = model->memory_latency, .cold_code = outlook == WLS_WORST};
    uint32_t share = model->level == WLS_LEVEL_L2     ? figures[WLS_BANDWIDTH_L2]
                     : model->level == WLS_LEVEL_DRAM ? figures[WLS_BANDWIDTH_DRAM]
                                                      : 0;
    set_bandwidth(&scenario, share, share, share);
    if (model->level == WLS_LEVEL_MIXED)
        guess_level(model, outlook, &scenario);
    if (model->level != WLS_LEVEL_GIVEN && outlook != WLS_BEST)
        scenario.skew_percent = figures[WLS_BARRIER_SKEW];
    return scenario;
}
