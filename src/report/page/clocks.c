/* What `analyze` found in a listing, or in each region of it. Rows count from the region's first.
 */
#include "report/page/data.h"

#include "report/analysis.h"
#include "timing/bottleneck.h"

#include <inttypes.h>
#include <math.h>

static uint32_t first_row(const wls_function *function, const wls_analysis *timing)
{
    for (uint32_t i = 0; i + timing->row_count <= function->instruction_count; i++) {
        const wls_instruction *at = &function->instructions[i];
        if (at->source == 0 && at->line == timing->rows[0].line &&
            at->address == timing->rows[0].address)
            return i;
    }
    return 0;
}

static void write_profile(wls_page_data *data, const wls_time_profile *profile)
{
    wls_json *json = &data->json;
    wls_json_unsigned(json, "clocks", profile->clocks);
    wls_json_unsigned(json, "least", profile->least);
    wls_json_unsigned(json, "most", profile->most);
    wls_json_unsigned(json, "per", profile->trips);
    wls_json_unsigned(json, "executed", profile->instructions);
    wls_json_string(json, "bottleneck", wls_bottleneck_name(profile));
    wls_json_array(json, "busy");
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
        wls_json_unsigned(json, NULL, (unsigned)nearbyint(100 * profile->use[unit]));
    wls_json_end(json);
    wls_json_array(json, "spent");
    for (wls_cause cause = 0; cause < WLS_CAUSE_COUNT; cause++) {
        uint64_t clocks = 0;
        for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
            clocks += profile->causes.clocks[cause][unit];
        wls_json_unsigned(json, NULL, clocks);
    }
    wls_json_end(json);
    wls_json_array(json, "path");
    for (uint32_t i = 0; i < profile->path_length; i++)
        wls_page_index(data, NULL, profile->path[i].instruction);
    wls_json_end(json);
}

/* The route that all waves take, and for each wave a run of numbers. A moment has four: clocks from
 * the last issue to its own, from there to its start and to its end, and its stall. If it stalls,
 * the cause and the row to blame follow. */
static void write_timeline(wls_page_data *data, const wls_moment *moments, uint32_t count,
                           uint32_t waves)
{
    wls_json *json = &data->json;
    wls_json_array(json, "route");
    for (uint32_t i = 0; i < count; i++)
        wls_page_index(data, NULL, moments[i].instruction);
    wls_json_end(json);
    wls_json_array(json, "moments");
    for (uint32_t wave = 0; wave < waves && count; wave++) {
        wls_json_array(json, NULL);
        for (uint32_t i = 0; i < count; i++) {
            const wls_moment *at = &moments[wave * count + i];
            uint64_t numbers[] = {at->issue - (i ? at[-1].issue : 0),
                                  at->start - at->issue,
                                  at->done - at->issue,
                                  at->stall,
                                  at->cause,
                                  at->blocker};
            wls_page_numbers(data, numbers, at->stall ? 6 : 4);
        }
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_loops(wls_page_data *data, const wls_analysis *timing)
{
    wls_json *json = &data->json;
    wls_json_array(json, "loops");
    for (uint32_t i = 0; i < timing->loop_count; i++) {
        const wls_loop_timing *loop = &timing->loops[i];
        wls_json_object(json, NULL);
        wls_json_string(json, "label", loop->label);
        wls_page_index(data, "row", loop->header);
        wls_page_index(data, "outer", loop->outer);
        wls_json_unsigned(json, "depth", loop->depth);
        wls_json_unsigned(json, "trips", loop->trips);
        wls_json_bool(json, "isAssumed", loop->origin == WLS_TRIPS_ASSUMED);
        wls_write_loop_text(wls_start_text_report(data), timing, loop);
        wls_end_text_report(data, "text");
        write_profile(data, &loop->profile);
        write_timeline(data, loop->moments, loop->moment_count, timing->waves);
        wls_json_end(json);
    }
    wls_json_end(json);
}

/* ---- Rows -------------------------------------------------------------------------------- */

static uint32_t busy_clocks(const wls_cost *cost)
{
    for (unsigned i = 0; i < cost->use_count; i++)
        if (cost->uses[i].unit == cost->unit)
            return cost->uses[i].clocks;
    return cost->issue;
}

/* Addresses count from the lowest, so that the accesses of an unrolled loop share one string. Each
 * phase is its clocks and then "lane:address" for its lanes. */
static void write_banks(wls_page_data *data, const wls_bank_map *map)
{
    wls_json *json = &data->json;
    uint32_t lowest = UINT32_MAX;
    for (unsigned phase = 0; phase < map->phase_count; phase++)
        for (uint64_t lanes = map->phase_lanes[phase]; lanes; lanes &= lanes - 1)
            lowest = WLS_MIN(lowest, map->addresses[__builtin_ctzll(lanes)]);
    wls_builder phases = {.arena = json->writer->scratch};
    for (unsigned phase = 0; phase < map->phase_count; phase++) {
        wls_appendf(&phases, "%s%u", phase ? "," : "", map->phase_clocks[phase]);
        for (uint64_t lanes = map->phase_lanes[phase]; lanes; lanes &= lanes - 1)
            wls_appendf(&phases, " %d:%u", __builtin_ctzll(lanes),
                        map->addresses[__builtin_ctzll(lanes)] - lowest);
    }
    wls_json_array(json, "banks");
    wls_page_string(data, NULL, wls_built(&phases));
    wls_page_numbers(
        data,
        (uint64_t[]){lowest, map->banks, map->words, map->wave, map->is_atomic, map->is_relative},
        6);
    wls_json_end(json);
}

static void write_rare_costs(wls_page_data *data, const wls_row *row)
{
    wls_json *json = &data->json;
    const wls_dependency *dependency = &row->dependency;
    if (!dependency->cycles && !row->banks && !row->cost.bank_clocks &&
        !row->cost.traffic.is_scattered && !row->measured_executions)
        return;
    wls_json_object(json, NULL);
    if (dependency->cycles) {
        wls_json_array(json, "late");
        wls_page_string(data, NULL, wls_dependency_register(json->writer->scratch, dependency));
        wls_page_numbers(
            data, (uint64_t[]){dependency->producer, dependency->cycles, dependency->is_false}, 3);
        wls_json_end(json);
    }
    if (row->banks) {
        wls_json_real(json, "conflict", row->cost.bank_conflict);
        write_banks(data, row->banks);
    }
    if (row->cost.bank_clocks)
        wls_json_unsigned(json, "bankClocks", row->cost.bank_clocks);
    if (row->cost.traffic.is_scattered)
        wls_json_unsigned(json, "cacheLines", row->cost.traffic.lines);
    if (row->measured_executions) {
        wls_json_real(json, "measured", row->measured_stall);
        wls_json_unsigned(json, "measuredRuns", row->measured_executions);
    }
    wls_json_end(json);
}

/* What many rows have in common is one string of numbers. A row's own follow, as far as it has any.
 */
static void write_costs(wls_page_data *data, const wls_analysis *timing)
{
    wls_arena *scratch = data->json.writer->scratch;
    wls_json_array(&data->json, "costs");
    for (const wls_row *row = timing->rows; row < timing->rows + timing->row_count; row++) {
        const wls_tally *tally = &row->tally;
        const wls_cost *cost = &row->cost;
        wls_arena_mark mark = wls_arena_save(scratch);
        wls_json_array(&data->json, NULL);
        wls_page_string(data, NULL,
                        wls_format(scratch, "%" PRIu64 " %u %u %u %u %u %u", tally->executions,
                                   cost->unit, cost->issue, busy_clocks(cost), cost->latency,
                                   row->counters, row->loop));
        if (tally->stall)
            wls_page_numbers(data, (uint64_t[]){tally->stall, tally->cause, tally->blocker}, 3);
        write_rare_costs(data, row);
        wls_json_end(&data->json);
        wls_arena_restore(scratch, mark);
    }
    wls_json_end(&data->json);
}

static void write_advice(wls_page_data *data, const wls_analysis *timing)
{
    wls_json *json = &data->json;
    wls_json_array(json, "advice");
    for (uint32_t i = 0; i < timing->advice_count; i++) {
        const wls_advice *advice = &timing->advice[i];
        wls_json_object(json, NULL);
        wls_page_index(data, "row", advice->load);
        wls_page_index(data, "before", advice->before);
        wls_page_index(data, "stalled", advice->stalled);
        wls_json_unsigned(json, "gain", advice->gain);
        wls_json_string(json, "text", advice->text);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_timing(wls_page_data *data, const wls_function *function,
                         const wls_analysis *timing)
{
    wls_json *json = &data->json;
    wls_json_object(json, NULL);
    wls_json_string(json, "region", timing->region);
    wls_page_index(data, "first", first_row(function, timing));
    wls_json_bool(json, "isOneLoop", wls_is_of_one_loop(timing));
    wls_json_unsigned(json, "waves", timing->waves);
    wls_json_bool(json, "hasTurnover", timing->has_turnover);
    wls_json_unsigned(json, "calls", timing->calls);
    wls_json_bool(json, "isMeasured", timing->is_measured);
    wls_json_array(json, "counters");
    for (wls_counter_id counter = 0; counter < WLS_FIRST_DEPCTR; counter++) {
        bool exists = wls_counter_limit(&timing->target, counter);
        wls_json_string(json, NULL, exists ? wls_counter_name(&timing->target, counter) : "");
    }
    wls_json_end(json);
    wls_write_summary_text(wls_start_text_report(data), timing);
    wls_end_text_report(data, "text");
    write_profile(data, &timing->profile);
    write_timeline(data, timing->moments, timing->moment_count, timing->waves);
    write_loops(data, timing);
    write_costs(data, timing);
    write_advice(data, timing);
    wls_json_end(json);
}

bool wls_is_of_one_loop(const wls_analysis *timing)
{
    for (uint32_t i = 0; i < timing->row_count; i++)
        if (!timing->rows[i].is_selected)
            return true;
    return false;
}

void wls_write_page_clocks(wls_page_data *data, const wls_page_subject *subject)
{
    wls_json_array(&data->json, "timings");
    for (uint32_t i = 0; i < subject->timing_count; i++)
        write_timing(data, subject->cfg->function, subject->timings[i]);
    wls_json_end(&data->json);
}
