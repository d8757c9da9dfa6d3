#include "timing/predict.h"

#include "timing/profile.h"

static wls_status predict(wls_setup *setup, uint64_t *cycles, uint64_t *elapsed, wls_error *error)
{
    wls_route route;
    WLS_TRY(wls_finish_setup(setup, error));
    WLS_TRY(
        wls_route_along(&setup->planner, wls_main_way(setup), setup->iterations, &route, error));
    wls_run run = wls_run_along(setup, &route);
    wls_simulate(&run, setup->planner.scratch);
    *cycles = wls_run_clocks(&run);
    for (uint32_t i = 1; elapsed && i < route.length; i++)
        elapsed[route.stops[i].instruction] += wls_issue_span(&run, i - 1, i);
    return WLS_OK;
}

wls_status wls_predict(const wls_timed_code *code, wls_analysis_options *options, wls_arena *keep,
                       wls_arena *scratch, uint64_t *cycles, uint64_t *elapsed, wls_error *error)
{
    wls_arena_mark kept = wls_arena_save(keep), before = wls_arena_save(scratch);
    wls_setup setup;
    wls_start_setup(&setup, code, options, scratch, keep);
    wls_status status = predict(&setup, cycles, elapsed, error);
    wls_arena_restore(scratch, before);
    wls_arena_restore(keep, kept);
    return status;
}

wls_status wls_predict_clocks(const wls_cfg *cfg, uint32_t waves, wls_arena *keep,
                              wls_arena *scratch, uint64_t *cycles, uint64_t *elapsed,
                              wls_error *error)
{
    wls_timed_code code = {cfg->function, cfg, NULL, &(wls_check_options){0}};
    wls_analysis_options options = {.waves = waves, .is_quick = elapsed != NULL};
    return wls_predict(&code, &options, keep, scratch, cycles, elapsed, error);
}
