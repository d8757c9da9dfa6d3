/* Trace metrics as JSON. docs/trace.md lists the fields. */
#include "report/trace.h"

#include "report/formats.h"

/* Every block lists its trace, which grows as the square of a long function. Past this many labels
 * in all, each lists only the nearest ones. */
enum {
    MOST_LABELS = 1 << 21,
    REACH_WHEN_CUT = 8,
};

static void write_label(wls_json *json, const char *key, const wls_traced *function, uint32_t block)
{
    wls_json_string(json, key, block == WLS_NONE ? NULL : function->labels[block]);
}

static void write_resources(wls_json *json, wls_traces *traces, uint32_t block)
{
    const wls_usage *above = wls_side_usage(traces, block, WLS_ABOVE);
    const wls_usage *below = wls_side_usage(traces, block, WLS_BELOW);
    wls_json_object(json, "resources");
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++) {
        if (!above->scaled[unit] && !below->scaled[unit])
            continue;
        wls_json_object(json, wls_unit_name(unit));
        wls_json_unsigned(json, "use",
                          wls_unit_clocks(traces, wls_block_usage(traces, block), unit));
        wls_json_unsigned(json, "depth", wls_unit_clocks(traces, above, unit));
        wls_json_unsigned(json, "height", wls_unit_clocks(traces, below, unit));
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_instructions(wls_json *json, wls_traced *function, uint32_t block,
                               uint64_t critical)
{
    const uint64_t *depths = wls_instruction_times(&function->traces, block, WLS_ABOVE);
    const uint64_t *heights = wls_instruction_times(&function->traces, block, WLS_BELOW);
    wls_json_array(json, "instructions");
    for (uint32_t i = 0; i < function->traces.blocks[block].code.count; i++) {
        const wls_trace_row *row = &function->rows[block][i];
        wls_json_object(json, NULL);
        wls_json_place(json, row->line, row->address);
        wls_json_unsigned(json, "depth", depths[i]);
        wls_json_unsigned(json, "height", heights[i]);
        wls_json_unsigned(json, "slack", critical - depths[i] - heights[i]);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_resource_length(wls_json *json, const wls_traces *traces, const wls_usage *usage)
{
    wls_json_unsigned(json, "resource_length", wls_resource_bound(traces, usage));
    wls_json_string(json, "limiting_resource", wls_unit_name(wls_limiting_unit(usage)));
}

/* `path` has room for every block. */
static void write_trace(wls_json *json, const wls_traced *function, uint32_t block, uint32_t reach,
                        uint32_t *path)
{
    const wls_trace_side *sides = function->traces.blocks[block].sides;
    uint32_t length = wls_list_trace(&function->traces, block, reach, path);
    wls_json_array(json, "trace");
    for (uint32_t i = 0; i < length; i++)
        write_label(json, NULL, function, path[i]);
    wls_json_end(json);
    wls_json_unsigned(json, "trace_blocks", sides[WLS_ABOVE].blocks + 1 + sides[WLS_BELOW].blocks);
    write_label(json, "predecessor", function, sides[WLS_ABOVE].neighbour);
    write_label(json, "successor", function, sides[WLS_BELOW].neighbour);
}

static void write_metrics(wls_json *json, wls_traced *function, uint32_t block)
{
    wls_traces *traces = &function->traces;
    wls_usage above = *wls_side_usage(traces, block, WLS_ABOVE),
              whole = wls_trace_usage(traces, block);
    uint64_t critical = wls_critical_path(traces, block);
    wls_json_unsigned(json, "critical_path", critical);
    wls_json_unsigned(json, "instruction_depth", above.instructions);
    wls_json_unsigned(json, "instruction_height", whole.instructions - above.instructions);
    wls_json_unsigned(json, "resource_depth", wls_resource_bound(traces, &above));
    wls_add_usage(&above, wls_block_usage(traces, block));
    wls_json_unsigned(json, "resource_depth_bottom", wls_resource_bound(traces, &above));
    write_resource_length(json, traces, &whole);
    wls_json_string(json, "bound_by", wls_trace_bound_name(critical, traces, &whole));
    write_resources(json, traces, block);
    write_instructions(json, function, block, critical);
}

/* How many blocks on each side of a block its trace lists. */
static uint32_t reach_of(const wls_traced *function)
{
    uint32_t count = function->traces.cfg->block_count;
    uint64_t labels = 0;
    for (uint32_t block = 0; block < count; block++) {
        const wls_trace_side *sides = function->traces.blocks[block].sides;
        if (wls_shows_block(function, block))
            labels += sides[WLS_ABOVE].blocks + sides[WLS_BELOW].blocks;
    }
    return labels > MOST_LABELS ? REACH_WHEN_CUT : count;
}

static void write_blocks(wls_json *json, wls_traced *function)
{
    wls_arena *arena = json->writer->scratch;
    wls_arena_mark mark = wls_arena_save(arena);
    uint32_t count = function->traces.cfg->block_count, reach = reach_of(function);
    uint32_t *path = WLS_NEW_RAW(arena, uint32_t, count);
    wls_json_lines(json, "blocks");
    for (uint32_t block = 0; block < count && !json->writer->failed; block++) {
        if (!wls_shows_block(function, block))
            continue;
        wls_json_object(json, NULL);
        write_label(json, "label", function, block);
        write_trace(json, function, block, reach, path);
        write_metrics(json, function, block);
        wls_json_end(json);
    }
    wls_json_end(json);
    wls_arena_restore(arena, mark);
}

static void write_function(wls_json *json, wls_traced *function)
{
    wls_json_object(json, NULL);
    wls_json_string(json, "name", function->name);
    wls_json_string(json, "demangled", function->demangled);
    wls_json_string(json, "file", function->file);
    wls_json_string(json, "target", function->target);
    wls_json_string(json, "strategy", wls_strategy_name(function->traces.strategy));
    wls_json_unsigned(json, "waves", function->traces.waves);
    write_blocks(json, function);
    if (function->asked_block != WLS_NONE) {
        wls_json_object(json, "what_if");
        write_label(json, "label", function, function->asked_block);
        write_resource_length(json, &function->traces, &function->answer);
        wls_json_end(json);
    }
    wls_json_end(json);
}

void wls_write_traces_json(wls_writer *writer, wls_traced *const *functions, size_t count)
{
    wls_json json = wls_json_start(writer);
    wls_json_lines(&json, "functions");
    for (size_t i = 0; i < count; i++)
        if (!functions[i]->gap)
            write_function(&json, functions[i]);
    wls_json_end(&json);
    wls_json_lines(&json, "not_analysed");
    for (size_t i = 0; i < count; i++) {
        const wls_traced *function = functions[i];
        if (function->gap)
            wls_write_gap_json(&json, &(waitless_gap){.file = function->file,
                                                      .function = function->name,
                                                      .reason = function->gap,
                                                      .target = function->target});
    }
    wls_json_end(&json);
    wls_json_finish(&json);
}
