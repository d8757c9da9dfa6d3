/* The data of one function for the page. Whatever has an item for each instruction, block or moment
 * is an array of arrays, for size; embedded/page_data.js names their columns. */
#include "report/page.h"

#include "ir/source_lines.h"
#include "waits/load_links.h"

#include <inttypes.h>

enum {
    LONGEST_COMMENT = 200
};

/* Opens the index-th row with these numbers. WLS_NONE is written as -1. */
#define START_ROW(writer, index, ...)                                                              \
    start_row(writer, index, (uint64_t[]){__VA_ARGS__}, WLS_COUNT_OF(((uint64_t[]){__VA_ARGS__})))

static void start_row(wls_writer *writer, size_t index, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        wls_put(writer, i ? "," : index ? ",[" : "[");
        if (numbers[i] == WLS_NONE)
            wls_put(writer, "-1");
        else
            wls_write_number(writer, numbers[i]);
    }
}

static void add_string(wls_writer *writer, const char *printable)
{
    wls_put(writer, ",");
    wls_write_json(writer, json_string(printable));
}

/* What follows the instruction on its line. */
static wls_text comment_of(wls_source_lines *lines, uint32_t instruction)
{
    wls_text line = wls_source_line_of(lines, instruction);
    wls_text text = wls_operation_text(wls_operation_at(lines->function, instruction));
    const char *found = memmem(line.data, line.size, text.data, text.size);
    if (!found)
        return (wls_text){"", 0};
    wls_text comment = wls_text_trim(wls_text_between(found + text.size, line.data + line.size));
    comment.size = WLS_MIN(comment.size, LONGEST_COMMENT);
    return comment;
}

static void write_rows(wls_writer *writer, const wls_page_subject *subject)
{
    const wls_function *function = subject->cfg->function;
    wls_arena *arena = writer->scratch;
    wls_source_lines lines = {.function = function, .arena = arena};
    wls_event_model events;
    wls_init_event_model(&events, function,
                         wls_choose_flat_policy(function, subject->options->flat_is_global));
    wls_put(writer, "\"rows\":[");
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *at = &function->instructions[i];
        wls_load_link link = {WLS_NONE, WLS_NONE};
        if (wls_has(at->operation, WLS_RETURNS))
            link = wls_link_load(subject->cfg, &events, i);
        START_ROW(writer, i, link.wait, link.use);
        add_string(writer, at->line ? wls_format(arena, "%u", at->line)
                                    : wls_format(arena, "0x%" PRIx64, at->address));
        add_string(writer, wls_printable(arena, wls_operation_text(at->operation)));
        add_string(writer, wls_printable(arena, comment_of(&lines, i)));
        wls_put(writer, "]");
    }
    wls_put(writer, "]");
}

static void write_blocks(wls_writer *writer, wls_traced *traced)
{
    wls_traces *traces = &traced->traces;
    wls_put(writer, ",\"blocks\":[");
    for (uint32_t block = 0; block < traces->cfg->block_count; block++) {
        const wls_trace_block *at = &traces->blocks[block];
        wls_usage usage = at->is_traced ? wls_trace_usage(traces, block) : (wls_usage){0};
        uint64_t critical = at->is_traced ? wls_critical_path(traces, block) : 0;
        START_ROW(writer, block, traces->cfg->blocks[block].first, critical,
                  wls_resource_bound(traces, &usage),
                  at->is_traced ? at->sides[WLS_ABOVE].neighbour : WLS_NONE,
                  at->is_traced ? at->sides[WLS_BELOW].neighbour : WLS_NONE);
        add_string(writer, traced->labels[block]);
        add_string(writer, at->is_traced ? wls_trace_bound_name(critical, traces, &usage) : "");
        wls_put(writer, "]");
    }
    wls_put(writer, "]");
}

/* Where a region's rows start within its function. */
static uint32_t first_row(const wls_function *function, const wls_analysis *timing)
{
    for (uint32_t i = 0; i + timing->row_count <= function->instruction_count; i++)
        if (function->instructions[i].line == timing->rows[0].line &&
            function->instructions[i].address == timing->rows[0].address)
            return i;
    return 0;
}

static void write_profile(wls_writer *writer, const wls_time_profile *profile, uint32_t first)
{
    wls_writef(writer, "{\"clocks\":%" PRIu64 ",\"trips\":%u,\"bottleneck\":\"%s\",\"sentence\":",
               profile->clocks, profile->trips, wls_unit_name(profile->bottleneck.unit));
    wls_write_json(writer, json_string(profile->bottleneck.sentence));
    wls_put(writer, ",\"busyPerMille\":[");
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
        wls_writef(writer, "%s%u", unit ? "," : "", (unsigned)(profile->use[unit] * 1000));
    wls_put(writer, "],\"causes\":[");
    for (wls_cause cause = 0; cause < WLS_CAUSE_COUNT; cause++) {
        uint64_t clocks = 0;
        for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
            clocks += profile->causes.clocks[cause][unit];
        wls_writef(writer, "%s%" PRIu64, cause ? "," : "", clocks);
    }
    wls_put(writer, "],\"path\":[");
    for (uint32_t i = 0; i < profile->path_length; i++)
        wls_writef(writer, "%s%u", i ? "," : "", first + profile->path[i].instruction);
    wls_put(writer, "]}");
}

static uint32_t busy_clocks(const wls_cost *cost)
{
    for (unsigned i = 0; i < cost->use_count; i++)
        if (cost->uses[i].unit == cost->unit)
            return cost->uses[i].clocks;
    return cost->issue;
}

static void write_costs_and_moments(wls_writer *writer, const wls_analysis *timing, uint32_t first)
{
    wls_put(writer, ",\"costs\":[");
    for (uint32_t i = 0; i < timing->row_count; i++) {
        const wls_row *row = &timing->rows[i];
        START_ROW(writer, i, row->tally.executions, row->tally.stall, row->tally.cause,
                  row->cost.unit, row->cost.issue, busy_clocks(&row->cost), row->counters);
        wls_put(writer, "]");
    }
    wls_put(writer, "],\"moments\":[");
    for (uint32_t i = 0; i < timing->moment_count * timing->waves; i++) {
        const wls_moment *moment = &timing->moments[i];
        START_ROW(writer, i, first + moment->instruction, moment->issue,
                  moment->start - moment->issue, moment->done - moment->issue, moment->stall);
        wls_put(writer, "]");
    }
    wls_put(writer, "]");
}

static void write_timing(wls_writer *writer, const wls_function *function,
                         const wls_analysis *timing)
{
    uint32_t first = first_row(function, timing);
    wls_writef(
        writer,
        ",\"timing\":{\"first\":%u,\"waves\":%u,\"occupancy\":%u,\"limit\":\"%s\",\"memory\":%u,"
        "\"measured\":%s,\"counters\":[",
        first, timing->waves, timing->occupancy.waves,
        wls_occupancy_limit_name(timing->occupancy.limit), timing->memory_latency,
        timing->measured ? "true" : "false");
    for (wls_counter_id counter = 0; counter < WLS_FIRST_DEPCTR; counter++)
        wls_writef(writer, "%s\"%s\"", counter ? "," : "",
                   wls_counter_limit(&timing->target, counter)
                       ? wls_counter_name(&timing->target, counter)
                       : "");
    wls_put(writer, "],\"whole\":");
    write_profile(writer, &timing->profile, first);
    wls_put(writer, ",\"loops\":[");
    for (uint32_t i = 0; i < timing->loop_count; i++) {
        const wls_loop_timing *loop = &timing->loops[i];
        START_ROW(writer, i, first + loop->header, loop->depth, loop->trips);
        add_string(writer, loop->label);
        wls_put(writer, ",");
        write_profile(writer, &loop->profile, first);
        wls_put(writer, "]");
    }
    wls_put(writer, "]");
    write_costs_and_moments(writer, timing, first);
    wls_put(writer, "}");
}

void wls_write_page_function(wls_writer *writer, const wls_page_subject *subject)
{
    wls_put(writer, "{");
    write_rows(writer, subject);
    if (subject->traced)
        write_blocks(writer, subject->traced);
    if (subject->timing)
        write_timing(writer, subject->cfg->function, subject->timing);
    wls_put(writer, "}");
}
