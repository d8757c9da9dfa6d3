/* Trace metrics as JSON. Numbers are written directly: there are several for each instruction. */
#include "report/trace.h"

/* Every block lists its trace, which grows as the square of a long function. Past this many labels
 * in all, each lists only the nearest ones. */
enum {
    MOST_LABELS = 1 << 21,
    REACH_WHEN_CUT = 8,
};

typedef struct function_writer {
    wls_writer *writer;
    wls_traced *function;
    wls_text *labels; /* as JSON strings */
    uint32_t *path;
    uint32_t reach;
} function_writer;

static inline void put_number(wls_writer *writer, const char *before, uint64_t number)
{
    wls_put(writer, before);
    wls_write_number(writer, number);
}

static void put_string(wls_writer *writer, const char *before, const char *string)
{
    wls_put(writer, before);
    wls_write_json(writer, json_string(string));
}

static wls_text quoted(wls_arena *arena, const char *label)
{
    size_t capacity = 2 * strlen(label) + 2; /* printable text has no longer escape than \" */
    char *text = WLS_NEW_RAW(arena, char, capacity);
    json_t *string = json_string(label);
    size_t size = json_dumpb(string, text, capacity, JSON_ENCODE_ANY);
    json_decref(string);
    if (size == 0)
        wls_out_of_memory();
    return (wls_text){text, size};
}

static inline void put_label(const function_writer *to, const char *before, uint32_t block)
{
    wls_put(to->writer, before);
    wls_write(to->writer, block == WLS_NONE ? wls_text_of("null") : to->labels[block]);
}

static void write_resources(wls_writer *writer, wls_traces *traces, uint32_t block)
{
    const wls_usage *above = wls_side_usage(traces, block, WLS_ABOVE);
    const wls_usage *below = wls_side_usage(traces, block, WLS_BELOW);
    const char *separator = "\"";
    wls_put(writer, ",\n    \"resources\": {");
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++) {
        if (!above->scaled[unit] && !below->scaled[unit])
            continue;
        wls_put(writer, separator);
        wls_put(writer, wls_unit_name(unit));
        put_number(writer,
                   "\": {\"use\": ", wls_unit_clocks(traces, wls_block_usage(traces, block), unit));
        put_number(writer, ", \"depth\": ", wls_unit_clocks(traces, above, unit));
        put_number(writer, ", \"height\": ", wls_unit_clocks(traces, below, unit));
        wls_put(writer, "}");
        separator = ", \"";
    }
    wls_put(writer, "}");
}

static void write_instructions(wls_writer *writer, wls_traced *function, uint32_t block,
                               uint64_t critical)
{
    const uint64_t *depths = wls_instruction_times(&function->traces, block, WLS_ABOVE);
    const uint64_t *heights = wls_instruction_times(&function->traces, block, WLS_BELOW);
    wls_put(writer, ",\n    \"instructions\": [");
    for (uint32_t i = 0; i < function->traces.blocks[block].code.count; i++) {
        const wls_trace_row *row = &function->rows[block][i];
        wls_put(writer, i ? ", " : "");
        wls_write_field(writer, "{\"line\": ", row->line != 0, row->line);
        wls_write_field(writer, ", \"address\": ", row->address != WLS_NO_ADDRESS, row->address);
        put_number(writer, ", \"depth\": ", depths[i]);
        put_number(writer, ", \"height\": ", heights[i]);
        put_number(writer, ", \"slack\": ", critical - depths[i] - heights[i]);
        wls_put(writer, "}");
    }
    wls_put(writer, "]");
}

static void write_resource_length(wls_writer *writer, const wls_traces *traces,
                                  const wls_usage *usage)
{
    put_number(writer, ", \"resource_length\": ", wls_resource_bound(traces, usage));
    wls_put(writer, ", \"limiting_resource\": \"");
    wls_put(writer, wls_unit_name(wls_limiting_unit(usage)));
    wls_put(writer, "\"");
}

static void write_block(const function_writer *to, uint32_t block)
{
    wls_writer *writer = to->writer;
    wls_traces *traces = &to->function->traces;
    const wls_trace_side *sides = traces->blocks[block].sides;
    put_label(to, "\n   {\"label\": ", block);
    uint32_t length = wls_list_trace(traces, block, to->reach, to->path);
    for (uint32_t i = 0; i < length; i++)
        put_label(to, i ? ", " : ", \"trace\": [", to->path[i]);
    put_number(writer,
               "], \"trace_blocks\": ", sides[WLS_ABOVE].blocks + 1 + sides[WLS_BELOW].blocks);
    put_label(to, ", \"predecessor\": ", sides[WLS_ABOVE].neighbour);
    put_label(to, ", \"successor\": ", sides[WLS_BELOW].neighbour);

    wls_usage above = *wls_side_usage(traces, block, WLS_ABOVE),
              whole = wls_trace_usage(traces, block);
    uint64_t critical = wls_critical_path(traces, block);
    put_number(writer, ",\n    \"critical_path\": ", critical);
    put_number(writer, ", \"instruction_depth\": ", above.instructions);
    put_number(writer, ", \"instruction_height\": ", whole.instructions - above.instructions);
    put_number(writer, ", \"resource_depth\": ", wls_resource_bound(traces, &above));
    wls_add_usage(&above, wls_block_usage(traces, block));
    put_number(writer, ", \"resource_depth_bottom\": ", wls_resource_bound(traces, &above));
    write_resource_length(writer, traces, &whole);
    wls_put(writer, ", \"bound_by\": \"");
    wls_put(writer, wls_trace_bound_name(critical, traces, &whole));
    wls_put(writer, "\"");
    write_resources(writer, traces, block);
    write_instructions(writer, to->function, block, critical);
    wls_put(writer, "}");
}

static function_writer start_function(wls_writer *writer, wls_traced *function)
{
    uint32_t count = function->traces.cfg->block_count;
    function_writer to = {writer, function, WLS_NEW_RAW(writer->scratch, wls_text, count),
                          WLS_NEW_RAW(writer->scratch, uint32_t, count), count};
    uint64_t labels = 0;
    for (uint32_t block = 0; block < count; block++) {
        const wls_trace_side *sides = function->traces.blocks[block].sides;
        to.labels[block] = quoted(writer->scratch, function->labels[block]);
        if (wls_shows_block(function, block))
            labels += sides[WLS_ABOVE].blocks + sides[WLS_BELOW].blocks;
    }
    to.reach = labels > MOST_LABELS ? REACH_WHEN_CUT : count;
    return to;
}

static void write_function(wls_writer *writer, wls_traced *function)
{
    wls_arena_mark mark = wls_arena_save(writer->scratch);
    function_writer to = start_function(writer, function);
    put_string(writer, "\n  {\"name\": ", function->name);
    put_string(writer, ", \"demangled\": ", function->demangled);
    put_string(writer, ", \"file\": ", function->file);
    put_string(writer, ", \"target\": ", function->target);
    put_string(writer, ", \"strategy\": ", wls_strategy_name(function->traces.strategy));
    put_number(writer, ", \"waves\": ", function->traces.waves);
    wls_put(writer, ", \"blocks\": [");
    const char *separator = "";
    for (uint32_t block = 0; block < function->traces.cfg->block_count && !writer->failed;
         block++) {
        if (!wls_shows_block(function, block))
            continue;
        wls_put(writer, separator);
        write_block(&to, block);
        separator = ",";
    }
    wls_put(writer, "]");
    if (function->asked_block != WLS_NONE) {
        put_label(&to, ",\n   \"what_if\": {\"label\": ", function->asked_block);
        write_resource_length(writer, &function->traces, &function->answer);
        wls_put(writer, "}");
    }
    wls_put(writer, "}");
    wls_arena_restore(writer->scratch, mark);
}

void wls_write_traces_json(wls_writer *writer, wls_traced *const *functions, size_t count)
{
    wls_put(writer, "{\"schema\": 1,\n \"functions\": [");
    for (size_t i = 0, written = 0; i < count; i++) {
        if (functions[i]->gap)
            continue;
        wls_put(writer, written++ ? "," : "");
        write_function(writer, functions[i]);
    }
    wls_put(writer, "],\n \"not_analysed\": [");
    for (size_t i = 0, written = 0; i < count; i++)
        if (functions[i]->gap)
            wls_write_json_item(writer, written++,
                                json_pack("{ss ss ss}", "file", functions[i]->file, "function",
                                          functions[i]->name, "reason", functions[i]->gap));
    wls_put(writer, "]}\n");
}
