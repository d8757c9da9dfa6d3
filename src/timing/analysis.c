/* Simulates a function's main route and each of its loops, and keeps what was learnt. */
#include "timing/analysis.h"

#include "base/bits.h"
#include "base/printable.h"
#include "timing/bottleneck.h"
#include "timing/spread.h"

#include <stdlib.h>

typedef struct analyser {
    wls_setup setup;
    const wls_cfg *cfg; /* that is simulated, and its function */
    const wls_function *function;
    wls_arena *keep, *scratch;
    wls_error *error;
    wls_analysis *result;
    uint64_t *on_timeline; /* a bit for each instruction; NULL if there is no timeline */
    uint32_t loop_moments; /* that all the loops' own timelines hold */
} analyser;

static const char *keep_text(const analyser *state, const char *text)
{
    return text ? wls_printable(state->keep, wls_text_of(text)) : NULL;
}

const char *wls_dependency_register(wls_arena *arena, const wls_dependency *dependency)
{
    return wls_registers_name(arena, (wls_registers){dependency->number, 1});
}

/* ---- Timelines --------------------------------------------------------------------------- */

/* The start of a run, up to `most` moments over all its waves. Returns how many each wave has. */
static uint32_t keep_moments(const analyser *state, const wls_run *run, uint32_t most,
                             const wls_moment **moments)
{
    const wls_route *route = run->route;
    uint32_t count = 0;
    while (count < WLS_MIN(route->length, most / run->waves) && route->stops[count].weight == 1)
        count++;
    wls_moment *moment = WLS_NEW_ARRAY(state->keep, wls_moment, (size_t)count * run->waves);
    *moments = moment;
    for (uint32_t wave = 0; wave < run->waves; wave++) {
        uint64_t free_at = 0;
        for (uint32_t i = 0; i < count; i++) {
            const wls_execution *record = &run->records[wave * route->length + i];
            const wls_cost *cost = &run->program->instructions[record->instruction].cost;
            wls_blame blame = wls_blame_for_stall(run, wave * route->length + i);
            /* A wave that starts late has not stalled. */
            *moment++ = (wls_moment){record->issue,
                                     record->start,
                                     record->done,
                                     record->instruction,
                                     i ? (uint32_t)(record->issue - free_at) : 0,
                                     run->records[blame.record].instruction,
                                     (uint8_t)blame.cause};
            free_at = record->issue + wls_issue_clocks(cost, &route->stops[i]);
        }
    }
    return count;
}

static void keep_loop_moments(analyser *state, const wls_run *run, wls_loop_timing *timing)
{
    enum {
        TRIPS_SHOWN = 4
    };
    if (!state->on_timeline || wls_has_bit(state->on_timeline, timing->header) ||
        !state->result->rows[timing->header].tally.executions)
        return;
    const wls_route *route = run->route;
    uint64_t trip = (uint64_t)(route->to - route->from) / route->trips * run->waves;
    uint32_t room = WLS_MIN(WLS_MOST_MOMENTS - state->loop_moments, WLS_MOST_MOMENTS / 2);
    if (trip > room)
        return;
    timing->moment_count =
        keep_moments(state, run, (uint32_t)WLS_MIN(TRIPS_SHOWN * trip, room), &timing->moments);
    state->loop_moments += timing->moment_count * run->waves;
}

/* ---- Loops ------------------------------------------------------------------------------- */

/* Finds the range and the bottleneck's gain, each by simulating again. */
static void vary_run(const analyser *state, wls_run *run, wls_time_profile *profile)
{
    bool is_excerpt = state->function->executed_order && !run->route->trips;
    wls_find_spread(run, is_excerpt, state->scratch, profile);
    wls_explain_bottleneck(state->function, run, state->keep, state->scratch, profile);
}

static wls_status time_loop(analyser *state, const wls_way *way, const wls_mix *mixes,
                            wls_loop_timing *timing)
{
    wls_arena_mark before = wls_arena_save(state->scratch);
    wls_route route;
    WLS_TRY(wls_steady_route(&state->setup.planner, way, &route, state->error));
    wls_run run = wls_run_along(&state->setup, &route);
    wls_simulate(&run, state->scratch);
    wls_profile_run(&run, state->keep, state->scratch, &timing->profile, NULL);
    keep_loop_moments(state, &run, timing);
    vary_run(state, &run, &timing->profile);
    timing->mix = wls_mix_along(mixes, way);
    wls_arena_restore(state->scratch, before);
    return WLS_OK;
}

static uint32_t header_of(const analyser *state, uint32_t loop)
{
    return loop == WLS_NONE ? WLS_NONE
                            : state->cfg->blocks[state->setup.loops->loops[loop].header].first;
}

static int compare_loops(const void *a, const void *b)
{
    return WLS_ORDER(((const wls_loop_timing *)a)->header, ((const wls_loop_timing *)b)->header);
}

/* Code with no loop that is repeated, or is one trip from a trace, is reported as a loop. */
static wls_status time_repeats(analyser *state)
{
    const wls_setup *setup = &state->setup;
    if (!setup->options->iterations && !wls_is_one_trip(state->function))
        return WLS_OK;
    wls_loop_timing *timing = WLS_NEW(state->keep, wls_loop_timing);
    *timing = (wls_loop_timing){
        .label = keep_text(state, wls_block_name(state->scratch, state->cfg, 0)),
        .outer = WLS_NONE,
        .depth = 1,
        .trips = setup->iterations,
        .origin = setup->options->iterations ? WLS_TRIPS_GIVEN : WLS_TRIPS_ASSUMED,
        .pressure = state->result->pressure,
    };
    for (uint32_t i = 0; i < state->result->row_count; i++)
        state->result->rows[i].loop = 0;
    state->result->loops = timing;
    state->result->loop_count = 1;
    return time_loop(state, &setup->planner.through,
                     wls_mix_blocks(setup->analyses, state->scratch), timing);
}

static wls_status time_loops(analyser *state)
{
    const wls_setup *setup = &state->setup;
    const wls_loops *loops = setup->loops;
    const wls_pressure *pressures = wls_find_pressure(setup->analyses, state->scratch);
    state->result->pressure = pressures[loops->count];
    if (loops->count == 0)
        return time_repeats(state);

    uint32_t first = setup->picked == WLS_NONE ? 0 : setup->picked;
    uint32_t end = setup->picked == WLS_NONE ? loops->count : loops->loops[first].end;
    const wls_mix *mixes = wls_mix_blocks(setup->analyses, state->scratch);
    wls_loop_timing *timings = WLS_NEW_RAW(state->keep, wls_loop_timing, end - first);
    for (uint32_t i = first; i < end; i++) {
        timings[i - first] = (wls_loop_timing){.label = keep_text(state, setup->named[i].label),
                                               .header = header_of(state, i),
                                               .outer = header_of(state, loops->loops[i].parent),
                                               .depth = loops->loops[i].depth,
                                               .trips = setup->named[i].trips,
                                               .origin = setup->named[i].origin,
                                               .pressure = pressures[i]};
        WLS_TRY(time_loop(state, &setup->planner.rounds[i], mixes, &timings[i - first]));
    }
    qsort(timings, end - first, sizeof *timings, compare_loops);
    state->result->loops = timings;
    state->result->loop_count = end - first;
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
        const wls_timed *timed = &run->program->instructions[i];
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
        if (run->program->bank_maps && run->program->bank_maps[i] && timed->cost.bank_conflict > 0)
            rows[i].banks = WLS_COPY(state->keep, wls_bank_map, run->program->bank_maps[i], 1);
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

static void select_rows(const analyser *state)
{
    const wls_setup *setup = &state->setup;
    for (uint32_t block = 0; block < state->cfg->block_count; block++) {
        const wls_block *code = &state->cfg->blocks[block];
        for (uint32_t i = code->first; i < code->end; i++) {
            wls_row *row = &state->result->rows[i];
            row->loop = header_of(state, setup->loops->innermost[block]);
            row->is_selected =
                setup->picked == WLS_NONE || wls_loop_holds(setup->loops, setup->picked, block);
        }
    }
}

static wls_status time_route(analyser *state)
{
    const wls_setup *setup = &state->setup;
    const wls_program *program = &setup->program;
    wls_analysis *result = state->result;
    wls_arena *scratch = state->scratch;
    wls_arena_mark before = wls_arena_save(scratch);
    wls_route route;
    WLS_TRY(wls_route_along(&setup->planner, wls_main_way(setup), setup->iterations, &route,
                            state->error));
    wls_run run = wls_run_along(setup, &route);
    run.dependencies = WLS_NEW_ARRAY(scratch, wls_dependency, program->instruction_count);
    run.access_dependencies = WLS_NEW_ARRAY(scratch, wls_dependency, program->access_count);
    wls_simulate(&run, scratch);

    wls_tally *tallies = WLS_NEW_ARRAY(scratch, wls_tally, program->instruction_count);
    wls_profile_run(&run, state->keep, scratch, &result->profile, tallies);
    result->issue_span = wls_issue_span(&run, 0, route.length - 1);
    keep_rows(state, &run, tallies);
    select_rows(state);
    keep_blocks(state, wls_main_way(setup));
    if (setup->options->timeline)
        result->moment_count = keep_moments(state, &run, WLS_MOST_MOMENTS, &result->moments);
    vary_run(state, &run, &result->profile);
    wls_arena_restore(scratch, before);
    state->on_timeline = result->moments ? wls_new_bits(scratch, result->row_count) : NULL;
    for (uint32_t i = 0; result->moments && i < result->moment_count; i++)
        wls_set_bit(state->on_timeline, result->moments[i].instruction);
    return WLS_OK;
}

/* ---- Setting out ------------------------------------------------------------------------- */

static void keep_faults(const analyser *state, const wls_findings *findings)
{
    const wls_function *function = state->setup.code->function;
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

static wls_analysis *state_assumptions(const analyser *state)
{
    const wls_setup *setup = &state->setup;
    wls_analysis stated = {
        .name = keep_text(state, state->function->name),
        .region = keep_text(state, setup->code->region),
        .target = state->function->target,
        .occupancy = setup->occupancy,
        .waves = setup->waves,
        .memory = setup->model.level,
        .memory_latency = setup->model.memory_latency,
        .has_turnover = setup->has_turnover,
        .model_file = keep_text(state, setup->options->machine.overrides.file),
        .measured = wls_is_measured(&setup->model, WLS_ISSUE_INTERVAL),
        .executed_order = state->function->executed_order,
        .shortest = setup->options->shortest,
        .iterations = setup->iterations,
    };
    return WLS_COPY(state->keep, wls_analysis, &stated, 1);
}

wls_status wls_analyze(const wls_timed_code *code, const wls_findings *findings,
                       wls_analysis_options *options, wls_arena *keep, wls_arena *scratch,
                       wls_analysis **analysis, wls_error *error)
{
    analyser state = {.keep = keep, .scratch = scratch, .error = error};
    *analysis = NULL;
    /* The setup is working memory, so here the arena of results is the temporary one. */
    wls_start_setup(&state.setup, code, options, scratch, keep);
    if (options->loop && state.setup.picked == WLS_NONE)
        return WLS_OK;
    WLS_TRY(wls_finish_setup(&state.setup, error));
    state.cfg = state.setup.analyses->cfg;
    state.function = state.cfg->function;
    state.result = state_assumptions(&state);
    keep_faults(&state, findings);
    WLS_TRY(time_route(&state));
    WLS_TRY(time_loops(&state));
    *analysis = state.result;
    return WLS_OK;
}
