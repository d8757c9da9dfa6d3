/* `analyze` as JSON, with one instruction or loop to a line. docs/analyze.md lists the fields. */
#include "report/analysis.h"

#include "report/formats.h"

/* Clocks for one trip: a whole number where they are one. */
static void write_clocks(wls_json *json, const char *key, const wls_time_profile *profile,
                         uint64_t clocks)
{
    if (clocks % profile->trips)
        wls_json_real(json, key, wls_per_trip(profile, clocks));
    else
        wls_json_unsigned(json, key, clocks / profile->trips);
}

static void write_range(wls_json *json, const char *key, const wls_time_profile *profile)
{
    wls_json_array(json, key);
    write_clocks(json, NULL, profile, profile->least);
    write_clocks(json, NULL, profile, profile->most);
    wls_json_end(json);
}

static void write_optional_real(wls_json *json, const char *key, bool known, double number)
{
    if (known)
        wls_json_real(json, key, number);
    else
        wls_json_null(json, key);
}

static void write_pressure(wls_json *json, const wls_pressure *pressure)
{
    wls_json_unsigned(json, "live_vgprs", pressure->vgprs);
    wls_json_unsigned(json, "live_sgprs", pressure->sgprs);
}

/* ---- Instructions ------------------------------------------------------------------------ */

static void open_row(wls_json *json, const char *key, const wls_row *row)
{
    wls_json_object(json, key);
    wls_json_place(json, row->line, row->address);
}

static void write_dependency(wls_json *json, const char *key, const wls_analysis *result,
                             const wls_dependency *dependency)
{
    if (!dependency->cycles) {
        wls_json_null(json, key);
        return;
    }
    wls_arena *arena = json->writer->scratch;
    wls_arena_mark before = wls_arena_save(arena);
    open_row(json, key, &result->rows[dependency->producer]);
    wls_json_string(json, "register", wls_dependency_register(arena, dependency));
    wls_json_unsigned(json, "cycles", dependency->cycles);
    wls_json_bool(json, "partial_write", dependency->is_false);
    wls_json_end(json);
    wls_arena_restore(arena, before);
}

static void write_blocker(wls_json *json, const wls_analysis *result, const wls_tally *tally)
{
    wls_json_string(json, "stall_cause", tally->stall ? wls_cause_name(tally->cause) : NULL);
    if (!tally->stall) {
        wls_json_null(json, "blocked_by");
        return;
    }
    open_row(json, "blocked_by", &result->rows[tally->blocker]);
    wls_json_end(json);
}

static void write_row(wls_json *json, const wls_analysis *result, const wls_row *row)
{
    const wls_tally *tally = &row->tally;
    open_row(json, NULL, row);
    wls_json_string(json, "text", row->text);
    wls_json_optional(json, "issue", tally->executions != 0, tally->issue);
    wls_json_optional(json, "start", tally->executions != 0, tally->start);
    wls_json_string(json, "resource", wls_unit_name(row->cost.unit));
    wls_json_unsigned(json, "latency", row->cost.latency);
    wls_json_unsigned(json, "executions", tally->executions);
    wls_json_unsigned(json, "stall", tally->stall);
    write_blocker(json, result, tally);
    write_optional_real(json, "measured_stall", row->measured_executions, row->measured_stall);
    write_optional_real(json, "bank_conflict", row->cost.bank_conflict > 0,
                        row->cost.bank_conflict);
    wls_json_unsigned(json, "bank_cycles", row->cost.bank_clocks);
    wls_json_optional(json, "cache_lines", row->cost.traffic.lines, row->cost.traffic.lines);
    write_dependency(json, "critical_dependency", result, &row->dependency);
    wls_json_array(json, "dependencies");
    for (uint32_t i = 0; i < row->operand_dependency_count; i++)
        write_dependency(json, NULL, result, &row->operand_dependencies[i]);
    wls_json_end(json);
    wls_json_end(json);
}

static void write_rows(wls_json *json, const wls_analysis *result)
{
    wls_json_lines(json, "waits");
    for (const wls_row *row = result->rows; row < result->rows + result->row_count; row++) {
        if (row->cost.kind != WLS_CLASS_WAIT || !row->tally.executions)
            continue;
        open_row(json, NULL, row);
        wls_json_unsigned(json, "executions", row->tally.executions);
        wls_json_unsigned(json, "cycles", row->tally.stall);
        write_blocker(json, result, &row->tally);
        wls_json_end(json);
    }
    wls_json_end(json);
    wls_json_lines(json, "instructions");
    for (uint32_t i = 0; i < result->row_count && !json->writer->failed; i++)
        write_row(json, result, &result->rows[i]);
    wls_json_end(json);
}

static void write_critical_path(wls_json *json, const wls_analysis *result,
                                const wls_time_profile *profile)
{
    wls_json_lines(json, "critical_path");
    for (uint32_t i = 0; i < profile->path_length; i++) {
        const wls_critical *critical = &profile->path[i];
        open_row(json, NULL, &result->rows[critical->instruction]);
        wls_json_unsigned(json, "cycles", (critical->clocks + profile->trips / 2) / profile->trips);
        wls_json_string(json, "cause", wls_cause_name(critical->cause));
        wls_json_bool(json, "loop_carried", critical->loop_carried);
        wls_json_end(json);
    }
    wls_json_end(json);
}

/* ---- Profiles ---------------------------------------------------------------------------- */

static void write_causes(wls_json *json, const wls_time_profile *profile)
{
    wls_json_array(json, "causes");
    for (unsigned cause = 0; cause < WLS_CAUSE_COUNT; cause++) {
        for (unsigned unit = 0; unit < WLS_UNIT_COUNT; unit++) {
            if (!profile->causes.clocks[cause][unit])
                continue;
            wls_json_object(json, NULL);
            wls_json_string(json, "cause", wls_cause_name(cause));
            wls_json_string(json, "resource", wls_unit_name(unit));
            write_clocks(json, "cycles", profile, profile->causes.clocks[cause][unit]);
            wls_json_end(json);
        }
    }
    wls_json_end(json);
}

static void write_units(wls_json *json, const wls_time_profile *profile)
{
    wls_json_array(json, "units");
    for (unsigned unit = 0; unit < WLS_UNIT_COUNT; unit++) {
        if (profile->use[unit] <= 0)
            continue;
        wls_json_object(json, NULL);
        wls_json_string(json, "resource", wls_unit_name(unit));
        wls_json_real(json, "busy", profile->use[unit]);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_profile(wls_json *json, const wls_analysis *result,
                          const wls_time_profile *profile)
{
    const wls_bottleneck *bottleneck = &profile->bottleneck;
    wls_json_string(json, "bottleneck", wls_unit_name(bottleneck->unit));
    wls_json_string(json, "bottleneck_cause", wls_cause_name(bottleneck->cause));
    write_clocks(json, "bottleneck_gain", profile, profile->clocks - bottleneck->without);
    wls_json_string(json, "explanation", bottleneck->sentence);
    write_clocks(json, "executed", profile, profile->instructions);
    write_clocks(json, "bytes", profile, profile->bytes);
    wls_json_real(json, "bandwidth", wls_bandwidth_use(profile));
    write_causes(json, profile);
    write_units(json, profile);
    write_critical_path(json, result, profile);
}

static void write_loops(wls_json *json, const wls_analysis *result)
{
    wls_json_lines(json, "loops");
    for (uint32_t i = 0; i < result->loop_count; i++) {
        const wls_loop_timing *loop = &result->loops[i];
        wls_json_object(json, NULL);
        wls_json_string(json, "label", loop->label);
        wls_json_place(json, result->rows[loop->header].line, result->rows[loop->header].address);
        wls_json_unsigned(json, "depth", loop->depth);
        wls_json_unsigned(json, "trips", loop->trips);
        wls_json_bool(json, "trips_given", loop->origin == WLS_TRIPS_GIVEN);
        wls_json_bool(json, "trips_known", loop->origin != WLS_TRIPS_ASSUMED);
        write_clocks(json, "cycles_per_iteration", &loop->profile, loop->profile.clocks);
        write_range(json, "cycles_per_iteration_range", &loop->profile);
        wls_json_object(json, "mix");
        for (wls_mix_part purpose = 0; purpose < WLS_MIX_PART_COUNT; purpose++)
            wls_json_unsigned(json, wls_mix_part_name(purpose), loop->mix.counts[purpose]);
        wls_json_end(json);
        write_pressure(json, &loop->pressure);
        write_profile(json, result, &loop->profile);
        wls_json_end(json);
    }
    wls_json_end(json);
}

/* ---- Functions --------------------------------------------------------------------------- */

static void write_faults(wls_json *json, const wls_analysis *result)
{
    wls_json_unsigned(json, "errors", result->error_count);
    wls_json_lines(json, "findings");
    for (uint32_t i = 0; i < result->fault_count; i++) {
        const wls_kept_finding *fault = &result->faults[i];
        wls_json_object(json, NULL);
        wls_json_string(json, "rule", fault->rule);
        wls_json_string(json, "severity", fault->is_error ? "error" : "warning");
        wls_json_place(json, fault->line, fault->address);
        wls_json_string(json, "message", fault->message);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_occupancy(wls_json *json, const wls_occupancy *occupancy)
{
    wls_json_object(json, "occupancy");
    wls_json_unsigned(json, "waves", occupancy->waves);
    wls_json_string(json, "limit", wls_occupancy_limit_name(occupancy->limit));
    wls_json_unsigned(json, "vgprs", occupancy->vgprs);
    wls_json_unsigned(json, "sgprs", occupancy->sgprs);
    wls_json_unsigned(json, "lds_bytes", occupancy->lds_bytes);
    wls_json_optional(json, "to_free", occupancy->to_free != 0, occupancy->to_free);
    wls_json_end(json);
}

static void write_machine(wls_json *json, const wls_analysis *result)
{
    wls_json_object(json, "memory");
    wls_json_string(json, "level", wls_memory_level_name(result->memory));
    wls_json_unsigned(json, "latency", result->memory_latency);
    wls_json_end(json);
    wls_json_object(json, "model");
    wls_json_bool(json, "measured", result->measured);
    wls_json_string(json, "file", result->model_file);
    wls_json_end(json);
}

static void write_heading(wls_json *json, const wls_analysis *result)
{
    wls_json_string(json, "name", result->name);
    wls_json_string(json, "file", result->file);
    wls_json_string(json, "region", result->region);
    wls_json_string(json, "target", wls_target_name(json->writer->scratch, &result->target));
    write_faults(json, result);
    wls_json_unsigned(json, "cycles", result->profile.clocks);
    write_range(json, "cycles_range", &result->profile);
    wls_json_real(json, "cycles_per_wave", wls_clocks_per_wave(result));
    wls_json_unsigned(json, "issue_span", result->issue_span);
    wls_json_unsigned(json, "iterations", result->iterations);
    wls_json_unsigned(json, "waves", result->waves);
    write_occupancy(json, &result->occupancy);
    wls_json_bool(json, "turnover", result->has_turnover);
    write_pressure(json, &result->pressure);
    write_machine(json, result);
    wls_json_bool(json, "executed_order", result->executed_order);
    wls_json_unsigned(json, "calls", result->calls);
    wls_json_array(json, "path");
    for (uint32_t i = 0; i < result->block_count; i++)
        wls_json_string(json, NULL, result->blocks[i]);
    wls_json_end(json);
}

static void write_advice(wls_json *json, const wls_analysis *result)
{
    wls_json_lines(json, "advice");
    for (uint32_t i = 0; i < result->advice_count; i++) {
        const wls_advice *advice = &result->advice[i];
        const wls_row *before = &result->rows[advice->before];
        open_row(json, NULL, &result->rows[advice->load]);
        wls_json_optional(json, "move_before", before->line != 0, before->line);
        wls_json_optional(json, "move_before_address", before->address != WLS_NO_ADDRESS,
                          before->address);
        wls_json_unsigned(json, "cycles_gained", advice->gain);
        wls_json_string(json, "text", advice->text);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_timeline(wls_json *json, const wls_analysis *result)
{
    wls_json_lines(json, "timeline");
    for (uint32_t i = 0; i < result->moment_count * result->waves; i++) {
        const wls_moment *moment = &result->moments[i];
        wls_json_object(json, NULL);
        wls_json_unsigned(json, "wave", i / result->moment_count);
        wls_json_unsigned(json, "instruction", moment->instruction);
        wls_json_unsigned(json, "issue", moment->issue);
        wls_json_unsigned(json, "start", moment->start);
        wls_json_unsigned(json, "done", moment->done);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_function(wls_json *json, const wls_analysis *result)
{
    wls_json_object_lines(json, NULL);
    write_heading(json, result);
    write_profile(json, result, &result->profile);
    write_advice(json, result);
    write_loops(json, result);
    write_rows(json, result);
    if (result->moments)
        write_timeline(json, result);
    wls_json_end(json);
}

void wls_write_timings_json(wls_writer *writer, const wls_timings *all)
{
    uint64_t errors = 0;
    for (uint32_t i = 0; i < all->results.count; i++)
        errors += all->results.items[i]->error_count;
    wls_json json = wls_json_start(writer);
    wls_json_unsigned(&json, "errors", errors);
    wls_json_lines(&json, "functions");
    for (uint32_t i = 0; i < all->results.count && !writer->failed; i++)
        write_function(&json, all->results.items[i]);
    wls_json_end(&json);
    wls_json_lines(&json, "not_analysed");
    for (uint32_t i = 0; i < all->gaps.count; i++)
        wls_write_gap_json(&json, all->gaps.items[i]);
    wls_json_end(&json);
    wls_json_finish(&json);
}
