#include "timing/setup.h"

#include "analysis/conditions.h"
#include "ir/launch.h"
#include "timing/context.h"
#include "timing/lane_costs.h"

void wls_start_setup(wls_setup *setup, const wls_timed_code *code, wls_analysis_options *options,
                     wls_arena *arena, wls_arena *temporary)
{
    const wls_cfg *cfg = wls_without_subroutines(code->cfg, arena, temporary);
    *setup = (wls_setup){
        .code = code, .options = options, .analyses = wls_analyses_of(cfg), .picked = WLS_NONE};
    setup->loops = wls_loops_of(setup->analyses);
    setup->named = wls_name_loops(setup->analyses, options, arena);
    setup->planner = (wls_planner){
        .cfg = cfg, .loops = setup->loops, .shortest = options->shortest, .scratch = arena};
    for (uint32_t i = 0; i < setup->loops->count; i++)
        if (setup->named[i].is_picked)
            setup->picked = i;
}

/* ---- Waves ------------------------------------------------------------------------------- */

static wls_traits traits_in(const wls_function *function)
{
    wls_traits traits = 0;
    for (uint32_t i = 0; i < function->instruction_count; i++)
        traits |= wls_operation_at(function, i)->traits;
    return traits;
}

/* An excerpt that waits for a scalar load is taken to start with the kernel's arguments. */
static bool awaits_scalar_load(const wls_program *program)
{
    uint32_t counters = 0;
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        const wls_timed *timed = &program->instructions[i];
        if (timed->wait && (timed->wait->counters & counters))
            return true;
        if (timed->cost.unit == WLS_UNIT_SMEM && timed->raise_count)
            counters |= 1u << timed->raises[0].counter;
    }
    return false;
}

static void choose_waves(wls_setup *setup)
{
    const wls_function *function = setup->code->function;
    wls_traits traits = traits_in(function);
    /* A fragment is only part of a kernel, so its registers say nothing of the occupancy. */
    bool is_fragment = !function->descriptor.present && !(traits & (WLS_IS_END | WLS_IS_JUMP));
    setup->occupancy = wls_occupancy_of(function, &setup->model);
    setup->waves = is_fragment ? 1 : setup->occupancy.waves;
    if (setup->options->waves)
        setup->waves = setup->options->waves;

    bool is_trip = wls_is_one_trip(function);
    bool is_whole = !is_fragment ||
                    (function->executed_order && !is_trip && awaits_scalar_load(&setup->program));
    /* Whoever writes a barrier and gives no size means the waves to meet. A trace is another case.
     */
    bool is_traced = function->executed_order && (is_whole || is_trip);
    bool all_meet = !setup->occupancy.knows_group && (traits & WLS_IS_BARRIER) && !is_traced;
    setup->group = all_meet ? setup->waves : setup->occupancy.group_waves;
    if (!setup->occupancy.knows_group && setup->waves % setup->group != 0)
        setup->group = 1;
    setup->is_small = is_traced && 2 * setup->waves <= setup->occupancy.waves;

    /* Waves that start together load together and then compute together, which real ones do only
     * at the start of a launch. With one or two groups on the SIMD, that start is taken to be all.
     */
    setup->has_turnover = is_whole && (traits & WLS_IS_VMEM) && !function->callable &&
                          !setup->code->region && setup->picked == WLS_NONE &&
                          setup->waves % setup->group == 0 && setup->waves > 2 * setup->group;
}

/* ---- Routes ------------------------------------------------------------------------------ */

/* The branches that the kernel's arguments decide, or NULL if none are given. */
static const bool *find_closed_edges(const wls_setup *setup)
{
    const wls_cfg *cfg = setup->analyses->cfg;
    const wls_launch_options *launch = cfg->function->launch_options;
    if (!launch || !launch->arguments.count || setup->options->is_quick)
        return NULL;
    bool *is_closed = WLS_NEW_ARRAY(setup->planner.scratch, bool, cfg->edge_count);
    for (uint32_t i = 0; i < cfg->edge_count; i++) {
        const wls_term *condition =
            wls_edge_condition(wls_values_of(setup->analyses), &cfg->edges[i]);
        is_closed[i] = condition && wls_is_constant_term(condition) && condition->form.low == 0;
    }
    return is_closed;
}

/* Makes each loop whose trips are assumed run once, if it has `levels` levels of loops inside. */
static void limit_assumed_trips(const wls_setup *setup, uint32_t levels, uint64_t *trips)
{
    uint32_t *inside = WLS_NEW_ARRAY(setup->planner.scratch, uint32_t, setup->loops->count);
    for (uint32_t i = setup->loops->count; i-- > 0;) {
        uint32_t parent = setup->loops->loops[i].parent;
        if (parent != WLS_NONE)
            inside[parent] = WLS_MAX(inside[parent], inside[i] + 1);
        if (setup->named[i].origin == WLS_TRIPS_ASSUMED && inside[i] >= levels)
            setup->named[i].trips = 1;
        trips[i] = setup->named[i].trips;
    }
}

/* Each level of a nest multiplies the work, and hand-written kernels nest deeply. So only the
 * innermost levels get the default trips, and fewer levels still if the route is too long. */
static wls_status plan_routes(wls_setup *setup, wls_error *error)
{
    enum {
        USUAL_LEVELS = 3,
        COMFORTABLE_RECORDS = WLS_MOST_RECORDS / 8
    };
    wls_planner *planner = &setup->planner;
    uint64_t *trips = WLS_NEW_ARRAY(planner->scratch, uint64_t, setup->loops->count);
    planner->trips = trips;
    planner->waves = setup->waves;
    planner->latency =
        setup->model.memory_latency / setup->model.figures[WLS_ISSUE_INTERVAL] / setup->waves;
    wls_arena_mark before = wls_arena_save(planner->scratch);
    for (uint32_t levels = USUAL_LEVELS;; levels--) {
        limit_assumed_trips(setup, levels, trips);
        wls_status status = wls_plan_routes(planner, error);
        uint64_t records = planner->through.stop_count * planner->waves;
        if (levels == 0 || (status == WLS_OK && records <= COMFORTABLE_RECORDS))
            return status;
        wls_arena_restore(planner->scratch, before);
    }
}

/* The code's own counts must not make it too long to analyse: past the limits they are dropped. */
static wls_status plan_within_limits(wls_setup *setup, wls_error *error)
{
    bool *is_wanted = WLS_NEW_ARRAY(setup->planner.scratch, bool, setup->loops->count);
    for (uint32_t i = 0; i < setup->loops->count; i++)
        is_wanted[i] = setup->named[i].is_named;
    setup->planner.is_wanted = is_wanted;
    setup->planner.is_closed = find_closed_edges(setup);
    wls_arena_mark before = wls_arena_save(setup->planner.scratch);
    if (plan_routes(setup, error) == WLS_OK)
        return WLS_OK;
    wls_arena_restore(setup->planner.scratch, before);
    for (wls_named_loop *loop = setup->named; loop < setup->named + setup->loops->count; loop++) {
        if (loop->origin != WLS_TRIPS_GIVEN) {
            loop->origin = WLS_TRIPS_ASSUMED;
            loop->trips = WLS_DEFAULT_TRIPS;
        }
    }
    return plan_routes(setup, error);
}

/* A wave that lives long spends its life in loops, where the waves find their own phases. */
static bool is_short_lived(const wls_setup *setup)
{
    enum {
        MOST_INSTRUCTIONS = 4096
    };
    const wls_way *way = &setup->planner.through;
    return setup->iterations == 1 && way->executed == (double)way->stop_count &&
           way->stop_count <= MOST_INSTRUCTIONS;
}

wls_status wls_finish_setup(wls_setup *setup, wls_error *error)
{
    const wls_function *function = setup->analyses->function;
    const wls_analysis_options *options = setup->options;
    wls_arena *arena = setup->planner.scratch;
    WLS_TRY(wls_choose_model(&function->target, &options->machine, arena, &setup->model, error));
    wls_build_program(function, &setup->model, setup->code->check_options, arena, &setup->program);
    if (options->timeline)
        wls_make_room_for_bank_maps(&setup->program, arena);
    wls_add_context(setup->analyses, !options->is_quick, arena, &setup->program);
    choose_waves(setup);
    WLS_TRY(plan_within_limits(setup, error));
    setup->iterations = setup->loops->count == 0 && options->iterations ? options->iterations : 1;
    if (setup->picked != WLS_NONE)
        setup->iterations = setup->named[setup->picked].trips;
    setup->has_turnover &= !options->is_quick && is_short_lived(setup);
    return WLS_OK;
}

wls_run wls_run_along(const wls_setup *setup, const wls_route *route)
{
    bool is_part = route->trips || setup->code->region || setup->picked != WLS_NONE;
    wls_scenario scenario = wls_scenario_of(&setup->model, WLS_LIKELY);
    if (setup->is_small)
        scenario.bandwidth[WLS_STREAMED] = scenario.bandwidth[WLS_MAYBE_REUSED];
    return (wls_run){
        .program = &setup->program,
        .route = route,
        .waves = setup->waves,
        .group = setup->group,
        .has_turnover = setup->has_turnover && !is_part,
        .cold = !is_part && !setup->analyses->function->callable,
        .scenario = scenario,
    };
}
