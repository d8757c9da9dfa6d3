#include "compare/speed.h"

#include "timing/profile.h"

enum {
    CONTEXT_COST = 4 /* of working out addresses and trips, in executions for each instruction */
};

typedef struct timed_version {
    wls_timed_code code;
    wls_setup setup;
    wls_route *routes; /* round each loop, and then through the function */
    uint64_t stops;
} timed_version;

static wls_status plan(const wls_speed_job *job, const wls_cfg *cfg, wls_analysis_options *options,
                       timed_version *version)
{
    wls_setup *setup = &version->setup;
    version->code = (wls_timed_code){
        .function = cfg->function, .cfg = cfg, .check_options = job->check_options};
    wls_start_setup(setup, &version->code, options, job->scratch, job->keep);
    WLS_TRY(wls_finish_setup(setup, job->error));
    uint32_t loops = setup->loops->count;
    wls_route *routes = version->routes = WLS_NEW_ARRAY(job->scratch, wls_route, loops + 1);
    for (uint32_t i = 0; i < loops; i++) {
        WLS_TRY(
            wls_steady_route(&setup->planner, &setup->planner.rounds[i], &routes[i], job->error));
        version->stops += routes[i].length;
        if (version->stops > WLS_MOST_RECORDS)
            return wls_fail(job->error, WLS_ERR_LIMIT,
                            "its loops are too many, or nest too deeply");
    }
    WLS_TRY(wls_route_along(&setup->planner, wls_main_way(setup), setup->iterations, &routes[loops],
                            job->error));
    version->stops += (uint64_t)routes[loops].length * (setup->has_turnover ? 3 : 1);
    return WLS_OK;
}

static uint64_t clocks_along(const wls_speed_job *job, const timed_version *version, uint32_t route)
{
    wls_arena_mark before = wls_arena_save(job->scratch);
    wls_run run = wls_run_along(&version->setup, &version->routes[route]);
    wls_simulate(&run, job->scratch);
    uint64_t clocks = wls_run_clocks(&run);
    wls_arena_restore(job->scratch, before);
    return clocks;
}

static wls_speed simulate(const wls_speed_job *job, const timed_version *version)
{
    const wls_setup *setup = &version->setup;
    uint32_t count = setup->loops->count;
    wls_loop_speed *loops = WLS_NEW_ARRAY(job->keep, wls_loop_speed, count);
    for (uint32_t i = 0; i < count; i++)
        loops[i] =
            (wls_loop_speed){wls_string(job->keep, wls_text_of(setup->named[i].label)),
                             setup->analyses->cfg->blocks[setup->loops->loops[i].header].first,
                             version->routes[i].trips, clocks_along(job, version, i)};
    return (wls_speed){.clocks = clocks_along(job, version, count),
                       .waves = setup->waves,
                       .occupancy = setup->occupancy,
                       .loops = loops,
                       .loop_count = count};
}

static void limit_waves(wls_setup *setup, uint64_t most)
{
    setup->has_turnover = false;
    setup->waves = (uint32_t)WLS_MIN(setup->waves, most);
    setup->group = WLS_MIN(setup->group, setup->waves);
    setup->waves -= setup->waves % setup->group;
}

static wls_status measure(const wls_speed_job *job, const wls_cfg *cfgs, unsigned count,
                          wls_speed *speeds)
{
    uint64_t context = 0, stops = 0, executions = 0;
    for (unsigned i = 0; i < count; i++)
        context += (uint64_t)CONTEXT_COST * cfgs[i].function->instruction_count;
    wls_analysis_options options = *job->options;
    options.is_quick = context > *job->budget;
    *job->budget -= options.is_quick ? 0 : context;
    timed_version *versions = WLS_NEW_ARRAY(job->scratch, timed_version, count);
    for (unsigned i = 0; i < count; i++) {
        WLS_TRY(plan(job, &cfgs[i], &options, &versions[i]));
        stops += versions[i].stops;
        executions += versions[i].stops * versions[i].setup.waves;
    }
    bool is_cut = executions > *job->budget && !options.waves;
    uint64_t most_waves = is_cut ? WLS_MAX(*job->budget / stops, 1) : 0;
    for (unsigned i = 0; i < count; i++) {
        wls_setup *setup = &versions[i].setup;
        bool is_rough =
            options.is_quick || (is_cut && (setup->has_turnover || setup->waves > most_waves));
        if (is_cut)
            limit_waves(setup, most_waves);
        speeds[i] = simulate(job, &versions[i]);
        speeds[i].is_rough = is_rough;
        *job->budget -= WLS_MIN(*job->budget, versions[i].stops * setup->waves);
    }
    return WLS_OK;
}

wls_status wls_measure_speeds(const wls_speed_job *job, const wls_cfg *cfgs, unsigned count,
                              wls_speed *speeds)
{
    wls_arena_mark before = wls_arena_save(job->scratch);
    wls_status status = measure(job, cfgs, count, speeds);
    wls_arena_restore(job->scratch, before);
    return status;
}
