/* Plans the routes through a function, simulates each, and keeps what was learnt. */
#include "timing/analysis.h"

#include "base/bits.h"
#include "base/printable.h"
#include "timing/bottleneck.h"
#include "timing/predict.h"

#include <stdlib.h>

typedef struct analyser {
    const wls_analysis_input *subject;
    const wls_cfg *cfg; /* that is simulated, and its function */
    const wls_function *function;
    wls_analysis_options *options;
    wls_arena *keep, *scratch;
    wls_error *error;
    wls_model model;
    wls_program program;
    wls_loops loops;
    wls_loop_timing *timings; /* for each loop, and one more for code that is repeated */
    uint64_t *trips;          /* for each loop */
    wls_planner planner;
    wls_analysis *result;
} analyser;

static const char *keep_text(const analyser *state, const char *text)
{
    return text ? wls_printable(state->keep, wls_text_of(text)) : NULL;
}

const char *wls_dependency_register(wls_arena *arena, const wls_dependency *dependency)
{
    return wls_registers_name(arena, (wls_registers){dependency->number, 1});
}

/* ---- Loops ------------------------------------------------------------------------------- */

/* A loop with no label is named "line 12", which users may type as "12". */
static bool is_named(const char *label, const char *typed)
{
    bool is_line = wls_text_starts_with(wls_text_of(label), "line ");
    return strcmp(label, typed) == 0 || (is_line && strcmp(label + strlen("line "), typed) == 0);
}

static void choose_trips(const analyser *state, const char *label, wls_loop_timing *timing)
{
    wls_analysis_options *options = state->options;
    timing->trips_given = options->iterations != 0;
    timing->trips = options->iterations ? options->iterations : WLS_DEFAULT_TRIPS;
    for (uint32_t i = 0; i < options->trip_counts.count; i++) {
        wls_trip_count *count = &options->trip_counts.items[i];
        if (is_named(label, count->label)) {
            timing->trips = count->trips;
            timing->trips_given = count->used = true;
        }
    }
}

/* Names the loops and gives them their trips. Returns the one that the options pick, if any. */
static uint32_t name_loops(analyser *state)
{
    const wls_cfg *cfg = state->cfg;
    uint32_t picked = WLS_NONE;
    state->timings = WLS_NEW_ARRAY(state->scratch, wls_loop_timing, state->loops.count + 1);
    for (uint32_t i = 0; i < state->loops.count; i++) {
        const wls_loop *loop = &state->loops.loops[i];
        wls_loop_timing *timing = &state->timings[i];
        timing->label = wls_block_name(state->scratch, cfg, loop->header);
        timing->header = cfg->blocks[loop->header].first;
        timing->depth = loop->depth;
        choose_trips(state, timing->label, timing);
        if (state->options->loop && is_named(timing->label, state->options->loop))
            picked = i;
    }
    return picked;
}

/* Makes each loop whose trips were not given run once, if it has `levels` levels of loops inside.
 */
static void limit_assumed_trips(const analyser *state, uint32_t levels)
{
    uint32_t *inside = WLS_NEW_ARRAY(state->scratch, uint32_t, state->loops.count);
    for (uint32_t i = state->loops.count; i-- > 0;) {
        uint32_t parent = state->loops.loops[i].parent;
        if (parent != WLS_NONE)
            inside[parent] = WLS_MAX(inside[parent], inside[i] + 1);
        if (!state->timings[i].trips_given && inside[i] >= levels)
            state->timings[i].trips = 1;
        state->trips[i] = state->timings[i].trips;
    }
}

/* Each level of a nest multiplies the work, and hand-written kernels nest deeply. So only the
 * innermost levels get the default trips, and fewer levels still if the route is too long. */
static wls_status plan_routes(analyser *state)
{
    enum {
        USUAL_LEVELS = 3,
        COMFORTABLE_RECORDS = WLS_MOST_RECORDS / 8
    };
    state->trips = WLS_NEW_ARRAY(state->scratch, uint64_t, state->loops.count);
    state->planner.trips = state->trips;
    wls_arena_mark before = wls_arena_save(state->scratch);
    for (uint32_t levels = USUAL_LEVELS;; levels--) {
        limit_assumed_trips(state, levels);
        wls_status status = wls_plan_routes(&state->planner, state->error);
        uint64_t records = state->planner.through.stop_count * state->planner.waves;
        if (levels == 0 || (status == WLS_OK && records <= COMFORTABLE_RECORDS))
            return status;
        wls_arena_restore(state->scratch, before);
    }
}

static wls_run run_for(const analyser *state, const wls_route *route)
{
    const wls_analysis *result = state->result;
    uint32_t group = result->occupancy.group_waves;
    bool is_part = route->trips || state->subject->region || state->options->loop;
    return (wls_run){.program = &state->program,
                     .route = route,
                     .waves = result->waves,
                     .group = group ? group : result->waves,
                     .cold = !is_part && !state->function->callable};
}

static wls_status time_loop(const analyser *state, const wls_way *way, wls_loop_timing *timing)
{
    wls_arena_mark before = wls_arena_save(state->scratch);
    wls_route route;
    WLS_TRY(wls_steady_route(&state->planner, way, &route, state->error));
    wls_run run = run_for(state, &route);
    wls_simulate(&run, state->scratch);
    wls_profile_run(&run, state->keep, state->scratch, &timing->profile, NULL);
    wls_explain_bottleneck(state->function, &run, state->keep, state->scratch, &timing->profile);
    timing->label = keep_text(state, timing->label);
    wls_arena_restore(state->scratch, before);
    return WLS_OK;
}

static int compare_loops(const void *a, const void *b)
{
    return WLS_ORDER(((const wls_loop_timing *)a)->header, ((const wls_loop_timing *)b)->header);
}

static wls_status time_loops(const analyser *state, uint32_t picked)
{
    wls_analysis *result = state->result;
    uint32_t first = picked == WLS_NONE ? 0 : picked;
    uint32_t end = picked == WLS_NONE ? state->loops.count : state->loops.loops[picked].end;
    for (uint32_t i = first; i < end; i++)
        WLS_TRY(time_loop(state, &state->planner.rounds[i], &state->timings[i]));

    bool repeats = state->options->iterations || wls_is_one_trip(state->function);
    if (state->loops.count == 0 && repeats) {
        state->timings[end++] =
            (wls_loop_timing){.label = wls_block_name(state->scratch, state->cfg, 0),
                              .depth = 1,
                              .trips = result->iterations,
                              .trips_given = state->options->iterations != 0};
        WLS_TRY(time_loop(state, &state->planner.through, &state->timings[0]));
    }
    result->loop_count = end - first;
    qsort(state->timings + first, result->loop_count, sizeof(wls_loop_timing), compare_loops);
    result->loops = WLS_COPY(state->keep, wls_loop_timing, state->timings + first, end - first);
    return WLS_OK;
}

/* ---- The whole route --------------------------------------------------------------------- */

static void keep_blocks(const analyser *state, const wls_way *way)
{
    const wls_cfg *cfg = state->cfg;
    const char **names = WLS_NEW_ARRAY(state->keep, const char *, cfg->block_count);
    uint64_t *seen = wls_new_bits(state->scratch, cfg->block_count);
    state->result->blocks = names;
    for (uint32_t i = 0; i < way->legs.count; i++) {
        uint32_t block = way->legs.items[i].block;
        if (wls_has_bit(seen, block))
            continue;
        wls_set_bit(seen, block);
        names[state->result->block_count++] =
            keep_text(state, wls_block_name(state->scratch, cfg, block));
    }
}

static void keep_moments(const analyser *state, const wls_run *run)
{
    const wls_route *route = run->route;
    uint32_t count = 0, most = WLS_MIN(route->length, WLS_MOST_MOMENTS / run->waves);
    while (count < most && route->stops[count].weight == 1)
        count++;
    wls_moment *moment = WLS_NEW_ARRAY(state->keep, wls_moment, (size_t)count * run->waves);
    state->result->moments = moment;
    state->result->moment_count = count;
    for (uint32_t wave = 0; wave < run->waves; wave++) {
        uint64_t free_at = 0;
        for (uint32_t i = 0; i < count; i++) {
            const wls_execution *record = &run->records[(size_t)wave * route->length + i];
            const wls_cost *cost = &run->program->instructions[record->instruction].cost;
            *moment++ = (wls_moment){record->issue,
                                     record->start,
                                     record->done,
                                     record->instruction,
                                     (uint32_t)(record->issue - free_at),
                                     record->issue_cause};
            free_at = record->issue + wls_issue_clocks(cost, &route->stops[i]);
        }
    }
}

static void keep_operand_dependencies(const analyser *state, const wls_timed *timed,
                                      wls_dependency *all, wls_row *row)
{
    wls_dependency *inputs = all + timed->first_access;
    for (unsigned i = 0; i < timed->input_count; i++)
        if (inputs[i].cycles)
            inputs[row->operand_dependency_count++] = inputs[i];
    if (row->operand_dependency_count)
        row->operand_dependencies =
            WLS_COPY(state->keep, wls_dependency, inputs, row->operand_dependency_count);
}

static void keep_rows(const analyser *state, const wls_run *run, const wls_tally *tallies)
{
    const wls_function *function = state->function;
    wls_analysis *result = state->result;
    const char **files = WLS_NEW_ARRAY(state->scratch, const char *, function->source_count);
    for (uint32_t i = 0; i < function->source_count; i++)
        files[i] = keep_text(state, function->sources[i].name);
    wls_row *rows = WLS_NEW_ARRAY(state->keep, wls_row, function->instruction_count);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *instruction = &function->instructions[i];
        const wls_timed *timed = &state->program.instructions[i];
        rows[i] = (wls_row){
            .text = wls_printable(state->keep, wls_operation_text(instruction->operation)),
            .file = files[instruction->source],
            .address = instruction->address,
            .line = instruction->line,
            .cost = timed->cost,
            .counters = timed->raise_count && timed->raises[0].until_done
                            ? 1u << timed->raises[0].counter
                            : 0,
            .tally = tallies[i],
            .dependency = run->dependencies[i],
        };
        keep_operand_dependencies(state, timed, run->access_dependencies, &rows[i]);
        result->calls += tallies[i].executions && (instruction->flow == WLS_FLOW_CALL ||
                                                   instruction->flow == WLS_FLOW_TAIL_CALL);
    }
    for (uint32_t i = function->label_count; i-- > 0;)
        if (function->labels[i].instruction < function->instruction_count)
            rows[function->labels[i].instruction].label =
                wls_printable(state->keep, function->labels[i].name);
    for (uint32_t i = 0; i < result->profile.path_length; i++)
        rows[result->profile.path[i].instruction].critical = true;
    result->file = files[0];
    result->rows = rows;
    result->row_count = function->instruction_count;
}

static wls_status time_route(const analyser *state, const wls_way *way)
{
    wls_analysis *result = state->result;
    wls_arena *scratch = state->scratch;
    wls_arena_mark before = wls_arena_save(scratch);
    wls_route route;
    WLS_TRY(wls_route_along(&state->planner, way, result->iterations, &route, state->error));
    wls_run run = run_for(state, &route);
    run.dependencies = WLS_NEW_ARRAY(scratch, wls_dependency, state->program.instruction_count);
    run.access_dependencies = WLS_NEW_ARRAY(scratch, wls_dependency, state->program.access_count);
    wls_simulate(&run, scratch);

    wls_tally *tallies = WLS_NEW_ARRAY(scratch, wls_tally, state->program.instruction_count);
    wls_profile_run(&run, state->keep, scratch, &result->profile, tallies);
    result->issue_span = wls_issue_span(&run, 0, route.length - 1);
    keep_rows(state, &run, tallies);
    keep_blocks(state, way);
    if (state->options->timeline)
        keep_moments(state, &run);
    wls_explain_bottleneck(state->function, &run, state->keep, scratch, &result->profile);
    wls_arena_restore(scratch, before);
    return WLS_OK;
}

/* ---- Setting out ------------------------------------------------------------------------- */

static void keep_faults(const analyser *state)
{
    const wls_function *function = state->subject->function;
    const wls_findings *findings = state->subject->findings;
    wls_kept_finding *faults = WLS_NEW_ARRAY(state->keep, wls_kept_finding, findings->list.count);
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        faults[i] = (wls_kept_finding){
            .place = keep_text(state, wls_place_name(state->scratch, function, finding->consumer)),
            .rule = finding->rule->name,
            .message = keep_text(state, finding->message),
            .line = function->instructions[finding->consumer].line,
            .address = function->instructions[finding->consumer].address,
            .is_error = finding->severity == WLS_ERROR,
        };
        state->result->error_count += faults[i].is_error;
    }
    state->result->faults = faults;
    state->result->fault_count = findings->list.count;
}

/* A fragment is only part of a kernel, so its registers say nothing of the occupancy. */
static bool is_fragment(const wls_function *function)
{
    for (uint32_t i = function->instruction_count; i-- > 0;)
        if (wls_has(wls_operation_at(function, i), WLS_IS_END | WLS_IS_JUMP))
            return false;
    return !function->descriptor.present;
}

static void state_assumptions(analyser *state)
{
    const wls_analysis_options *options = state->options;
    wls_occupancy occupancy = wls_occupancy_of(state->subject->function, &state->model);
    uint32_t usual_waves = is_fragment(state->subject->function) ? 1 : occupancy.waves;
    state->result = WLS_NEW(state->keep, wls_analysis);
    *state->result = (wls_analysis){
        .name = keep_text(state, state->function->name),
        .region = keep_text(state, state->subject->region),
        .target = state->function->target,
        .occupancy = occupancy,
        .waves = options->waves ? options->waves : usual_waves,
        .memory = options->machine.memory,
        .memory_latency = state->model.memory_latency,
        .model_file = keep_text(state, options->machine.overrides.file),
        .measured = wls_is_measured(&state->model, WLS_ISSUE_INTERVAL),
        .executed_order = state->function->executed_order,
        .shortest = options->shortest,
        .iterations = state->loops.count == 0 && options->iterations ? options->iterations : 1,
    };
}

static uint32_t find_loops(analyser *state)
{
    /* The graph and its loops are working memory, so here the arena of results is the temporary
     * one. */
    state->cfg = wls_without_subroutines(state->subject->cfg, state->scratch, state->keep);
    state->function = state->cfg->function;
    state->planner = (wls_planner){.cfg = state->cfg,
                                   .loops = &state->loops,
                                   .shortest = state->options->shortest,
                                   .scratch = state->scratch};
    wls_find_loops(state->cfg, state->scratch, state->keep, &state->loops);
    return name_loops(state);
}

static wls_status plan(analyser *state)
{
    WLS_TRY(wls_choose_model(&state->function->target, &state->options->machine, state->scratch,
                             &state->model, state->error));
    state_assumptions(state);
    wls_build_program(state->function, &state->model, state->subject->check_options, state->scratch,
                      &state->program);
    state->planner.waves = state->result->waves;
    state->planner.latency = state->model.memory_latency / state->model.figures[WLS_ISSUE_INTERVAL];
    return plan_routes(state);
}

wls_status wls_analyze(const wls_analysis_input *subject, wls_analysis_options *options,
                       wls_arena *keep, wls_arena *scratch, const wls_analysis **analysis,
                       wls_error *error)
{
    analyser state = {
        .subject = subject, .options = options, .keep = keep, .scratch = scratch, .error = error};
    *analysis = NULL;
    uint32_t picked = find_loops(&state);
    if (options->loop && picked == WLS_NONE)
        return WLS_OK;

    WLS_TRY(plan(&state));
    keep_faults(&state);
    if (picked != WLS_NONE)
        state.result->iterations = state.timings[picked].trips;
    WLS_TRY(time_route(&state, picked == WLS_NONE ? &state.planner.through
                                                  : &state.planner.rounds[picked]));
    WLS_TRY(time_loops(&state, picked));
    *analysis = state.result;
    return WLS_OK;
}

static wls_status predict(analyser *state, uint64_t *cycles, uint64_t *elapsed)
{
    find_loops(state);
    WLS_TRY(plan(state));
    wls_route route;
    WLS_TRY(wls_route_along(&state->planner, &state->planner.through, 1, &route, state->error));
    wls_run run = run_for(state, &route);
    wls_simulate(&run, state->scratch);
    *cycles = wls_run_clocks(&run);
    for (uint32_t i = 1; i < route.length; i++)
        elapsed[route.stops[i].instruction] += wls_issue_span(&run, i - 1, i);
    return WLS_OK;
}

wls_status wls_predict_clocks(const wls_cfg *cfg, uint32_t waves, wls_arena *keep,
                              wls_arena *scratch, uint64_t *cycles, uint64_t *elapsed,
                              wls_error *error)
{
    wls_arena_mark kept = wls_arena_save(keep), before = wls_arena_save(scratch);
    wls_analysis_input subject = {
        .function = cfg->function, .cfg = cfg, .check_options = &(wls_check_options){0}};
    wls_analysis_options defaults = {.waves = waves};
    analyser state = {.subject = &subject,
                      .options = &defaults,
                      .keep = keep,
                      .scratch = scratch,
                      .error = error};
    wls_status status = predict(&state, cycles, elapsed);
    wls_arena_restore(scratch, before);
    wls_arena_restore(keep, kept);
    return status;
}
