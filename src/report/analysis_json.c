/* `analyze` as JSON, with one instruction or loop to a line. docs/analyze.md lists the fields. */
#include "report/analysis.h"

#include <inttypes.h>
#include <stdlib.h>

static json_t *line_json(uint32_t line)
{
    return wls_json_number(line != 0, line);
}

static json_t *address_json(uint64_t address)
{
    return wls_json_number(address != WLS_NO_ADDRESS, address);
}

/* Clocks for one trip: a whole number where they are one. */
static json_t *clocks_json(const wls_time_profile *profile, uint64_t clocks)
{
    return clocks % profile->trips ? json_real(wls_per_trip(profile, clocks))
                                   : json_integer((json_int_t)(clocks / profile->trips));
}

/* ---- Instructions ------------------------------------------------------------------------ */

/* There can be millions of these, so they are printed without building a tree. The only strings in
 * them that need escaping go through wls_write_json(). */

/* Opens an object. */
static void write_place(wls_writer *writer, const wls_row *row)
{
    wls_write_field(writer, "{\"line\": ", row->line != 0, row->line);
    wls_write_field(writer, ", \"address\": ", row->address != WLS_NO_ADDRESS, row->address);
}

static void start_item(wls_writer *writer, size_t index, const wls_row *row)
{
    wls_put(writer, index ? ",\n   " : "\n   ");
    write_place(writer, row);
}

static void write_dependency(wls_writer *writer, const wls_analysis *result,
                             const wls_dependency *dependency)
{
    if (!dependency->cycles) {
        wls_put(writer, "null");
        return;
    }
    wls_arena_mark before = wls_arena_save(writer->scratch);
    write_place(writer, &result->rows[dependency->producer]);
    wls_writef(writer, ", \"register\": \"%s\", \"cycles\": %u, \"partial_write\": %s}",
               wls_dependency_register(writer->scratch, dependency), dependency->cycles,
               dependency->is_false ? "true" : "false");
    wls_arena_restore(writer->scratch, before);
}

static void write_blocker(wls_writer *writer, const wls_analysis *result, const wls_tally *tally)
{
    if (!tally->stall) {
        wls_put(writer, ", \"stall_cause\": null, \"blocked_by\": null");
        return;
    }
    wls_writef(writer, ", \"stall_cause\": \"%s\", \"blocked_by\": ", wls_cause_name(tally->cause));
    write_place(writer, &result->rows[tally->blocker]);
    wls_put(writer, "}");
}

static void write_row(wls_writer *writer, const wls_analysis *result, uint32_t index)
{
    const wls_row *row = &result->rows[index];
    const wls_tally *tally = &row->tally;
    start_item(writer, index, row);
    wls_put(writer, ", \"text\": ");
    wls_write_json(writer, json_string(row->text));
    wls_write_field(writer, ", \"issue\": ", tally->executions != 0, tally->issue);
    wls_write_field(writer, ", \"start\": ", tally->executions != 0, tally->start);
    wls_writef(writer,
               ", \"resource\": \"%s\", \"latency\": %u, \"executions\": %" PRIu64
               ", \"stall\": %" PRIu64,
               wls_unit_name(row->cost.unit), row->cost.latency, tally->executions, tally->stall);
    write_blocker(writer, result, tally);
    wls_put(writer, ", \"critical_dependency\": ");
    write_dependency(writer, result, &row->dependency);
    wls_put(writer, ", \"dependencies\": [");
    for (uint32_t i = 0; i < row->operand_dependency_count; i++) {
        wls_put(writer, i ? ", " : "");
        write_dependency(writer, result, &row->operand_dependencies[i]);
    }
    wls_put(writer, "]}");
}

static void write_rows(wls_writer *writer, const wls_analysis *result)
{
    wls_writef(writer, ",\n  \"waits\": [");
    size_t waits = 0;
    for (const wls_row *row = result->rows; row < result->rows + result->row_count; row++) {
        if (row->cost.kind != WLS_CLASS_WAIT || !row->tally.executions)
            continue;
        start_item(writer, waits++, row);
        wls_writef(writer, ", \"executions\": %" PRIu64 ", \"cycles\": %" PRIu64,
                   row->tally.executions, row->tally.stall);
        write_blocker(writer, result, &row->tally);
        wls_writef(writer, "}");
    }
    wls_writef(writer, "],\n  \"instructions\": [");
    for (uint32_t i = 0; i < result->row_count && !writer->failed; i++)
        write_row(writer, result, i);
    wls_writef(writer, "]");
}

static void write_critical_path(wls_writer *writer, const wls_analysis *result,
                                const wls_time_profile *profile)
{
    wls_writef(writer, ",\n  \"critical_path\": [");
    for (uint32_t i = 0; i < profile->path_length; i++) {
        const wls_critical *critical = &profile->path[i];
        start_item(writer, i, &result->rows[critical->instruction]);
        uint64_t rounded = (critical->clocks + profile->trips / 2) / profile->trips;
        wls_writef(writer, ", \"cycles\": %" PRIu64 ", \"cause\": \"%s\", \"loop_carried\": %s}",
                   rounded, wls_cause_name(critical->cause),
                   critical->loop_carried ? "true" : "false");
    }
    wls_writef(writer, "]");
}

/* ---- Profiles ---------------------------------------------------------------------------- */

static json_t *causes_json(const wls_time_profile *profile)
{
    json_t *causes = json_array();
    for (unsigned cause = 0; cause < WLS_CAUSE_COUNT; cause++)
        for (unsigned unit = 0; unit < WLS_UNIT_COUNT; unit++)
            if (profile->causes.clocks[cause][unit])
                wls_json_append(
                    &causes, json_pack("{ss ss so}", "cause", wls_cause_name(cause), "resource",
                                       wls_unit_name(unit), "cycles",
                                       clocks_json(profile, profile->causes.clocks[cause][unit])));
    return causes;
}

static json_t *units_json(const wls_time_profile *profile)
{
    json_t *units = json_array();
    for (unsigned unit = 0; unit < WLS_UNIT_COUNT; unit++)
        if (profile->use[unit] > 0)
            wls_json_append(&units, json_pack("{ss sf}", "resource", wls_unit_name(unit), "busy",
                                              profile->use[unit]));
    return units;
}

/* Writes an object's members without its braces, so that more can follow. */
static void write_members(wls_writer *writer, json_t *object)
{
    char *text = json_dumps(object, JSON_EMBED | JSON_REAL_PRECISION(10));
    json_decref(object);
    if (!text)
        wls_out_of_memory();
    wls_put(writer, text);
    free(text);
}

static void write_profile(wls_writer *writer, const wls_analysis *result,
                          const wls_time_profile *profile)
{
    const wls_bottleneck *bottleneck = &profile->bottleneck;
    wls_writef(writer, ",\n  ");
    /* clang-format off */
    write_members(writer, json_pack("{ss ss so ss so so so}",
        "bottleneck", wls_unit_name(bottleneck->unit),
        "bottleneck_cause", wls_cause_name(bottleneck->cause),
        "bottleneck_gain", clocks_json(profile, profile->clocks - bottleneck->without),
        "explanation", bottleneck->sentence,
        "executed", clocks_json(profile, profile->instructions),
        "causes", causes_json(profile),
        "units", units_json(profile)));
    /* clang-format on */
    write_critical_path(writer, result, profile);
}

static void write_loops(wls_writer *writer, const wls_analysis *result)
{
    wls_writef(writer, ",\n  \"loops\": [");
    for (uint32_t i = 0; i < result->loop_count; i++) {
        const wls_loop_timing *loop = &result->loops[i];
        wls_writef(writer, "%s\n  {", i ? "," : "");
        /* clang-format off */
        write_members(writer, json_pack("{ss so so sI sI sb so}",
            "label", loop->label,
            "line", line_json(result->rows[loop->header].line),
            "address", address_json(result->rows[loop->header].address),
            "depth", (json_int_t)loop->depth,
            "trips", (json_int_t)loop->trips,
            "trips_given", loop->trips_given,
            "cycles_per_iteration", clocks_json(&loop->profile, loop->profile.clocks)));
        /* clang-format on */
        write_profile(writer, result, &loop->profile);
        wls_writef(writer, "}");
    }
    wls_writef(writer, "]");
}

/* ---- Functions --------------------------------------------------------------------------- */

static json_t *faults_json(const wls_analysis *result)
{
    json_t *faults = json_array();
    for (const wls_kept_finding *at = result->faults; at < result->faults + result->fault_count;
         at++)
        wls_json_append(&faults,
                        json_pack("{ss ss so so ss?}", "rule", at->rule, "severity",
                                  at->is_error ? "error" : "warning", "line", line_json(at->line),
                                  "address", address_json(at->address), "message", at->message));
    return faults;
}

static json_t *heading_json(wls_writer *writer, const wls_analysis *result)
{
    const wls_occupancy *occupancy = &result->occupancy;
    json_t *blocks = json_array();
    for (uint32_t i = 0; i < result->block_count; i++)
        wls_json_append(&blocks, json_string(result->blocks[i]));
    /* clang-format off */
    return json_pack(
        "{ss ss ss? ss sI so sI sI sI sI s{sI ss sI sI sI} s{ss sI} s{sb ss?} sb sI so}",
        "name", result->name,
        "file", result->file,
        "region", result->region,
        "target", wls_target_name(writer->scratch, &result->target),
        "errors", (json_int_t)result->error_count,
        "findings", faults_json(result),
        "cycles", (json_int_t)result->profile.clocks,
        "issue_span", (json_int_t)result->issue_span,
        "iterations", (json_int_t)result->iterations,
        "waves", (json_int_t)result->waves,
        "occupancy", "waves", (json_int_t)occupancy->waves,
                     "limit", wls_occupancy_limit_name(occupancy->limit),
                     "vgprs", (json_int_t)occupancy->vgprs,
                     "sgprs", (json_int_t)occupancy->sgprs,
                     "lds_bytes", (json_int_t)occupancy->lds_bytes,
        "memory", "level", wls_memory_level_name(result->memory),
                  "latency", (json_int_t)result->memory_latency,
        "model", "measured", result->measured, "file", result->model_file,
        "executed_order", result->executed_order,
        "calls", (json_int_t)result->calls,
        "path", blocks);
    /* clang-format on */
}

static void write_timeline(wls_writer *writer, const wls_analysis *result)
{
    wls_writef(writer, ",\n  \"timeline\": [");
    for (uint32_t i = 0; i < result->moment_count * result->waves; i++) {
        const wls_moment *moment = &result->moments[i];
        /* clang-format off */
        wls_write_json_item(writer, i, json_pack("{sI sI sI sI sI}",
            "wave", (json_int_t)(i / result->moment_count),
            "instruction", (json_int_t)moment->instruction,
            "issue", (json_int_t)moment->issue,
            "start", (json_int_t)moment->start,
            "done", (json_int_t)moment->done));
        /* clang-format on */
    }
    wls_writef(writer, "]");
}

void wls_write_analyses_json(wls_writer *writer, const wls_analyses *all)
{
    uint64_t errors = 0;
    for (uint32_t i = 0; i < all->results.count; i++)
        errors += all->results.items[i]->error_count;
    wls_writef(writer, "{\"schema\": 1, \"errors\": %" PRIu64 ",\n \"functions\": [", errors);
    for (uint32_t i = 0; i < all->results.count && !writer->failed; i++) {
        const wls_analysis *result = all->results.items[i];
        wls_writef(writer, "%s\n {", i ? "," : "");
        write_members(writer, heading_json(writer, result));
        write_profile(writer, result, &result->profile);
        write_loops(writer, result);
        write_rows(writer, result);
        if (result->moments)
            write_timeline(writer, result);
        wls_writef(writer, "}");
    }
    wls_writef(writer, "],\n \"not_analysed\": [");
    for (uint32_t i = 0; i < all->gaps.count; i++) {
        const waitless_gap *gap = all->gaps.items[i];
        wls_write_json_item(writer, i,
                            json_pack("{ss ss ss}", "file", gap->file, "function", gap->function,
                                      "reason", gap->reason));
    }
    wls_writef(writer, "]}\n");
}
