/* Trace metrics for a terminal, and as a Graphviz graph. */
#include "report/trace.h"

#include <inttypes.h>

/* Text shows this many blocks on each side of a block. */
enum {
    REACH_SHOWN = 3
};

uint32_t wls_list_trace(const wls_traces *traces, uint32_t block, uint32_t reach, uint32_t *path)
{
    const wls_trace_side *sides = traces->blocks[block].sides;
    uint32_t centre = WLS_MIN(sides[WLS_ABOVE].blocks, reach);
    uint32_t length = centre + 1 + WLS_MIN(sides[WLS_BELOW].blocks, reach);
    path[centre] = block;
    for (uint32_t i = centre; i > 0; i--)
        path[i - 1] = traces->blocks[path[i]].sides[WLS_ABOVE].neighbour;
    for (uint32_t i = centre + 1; i < length; i++)
        path[i] = traces->blocks[path[i - 1]].sides[WLS_BELOW].neighbour;
    return length;
}

const char *wls_strategy_name(wls_strategy strategy)
{
    return strategy == WLS_FEWEST_INSTRUCTIONS ? "fewest"
           : strategy == WLS_LOCAL             ? "local"
                                               : "path";
}

const char *wls_trace_bound_name(uint64_t critical_path, const wls_traces *traces,
                                 const wls_usage *usage)
{
    return critical_path > wls_resource_bound(traces, usage)
               ? "dependencies"
               : wls_unit_name(wls_limiting_unit(usage));
}

static void write_path(wls_writer *writer, const wls_traced *function, uint32_t block)
{
    const wls_trace_side *sides = function->traces.blocks[block].sides;
    uint32_t reach =
        function->only_block == WLS_NONE ? REACH_SHOWN : function->traces.cfg->block_count;
    uint32_t *path = WLS_NEW_RAW(writer->scratch, uint32_t, (size_t)reach * 2 + 1);
    uint32_t length = wls_list_trace(&function->traces, block, reach, path);
    if (sides[WLS_ABOVE].blocks > reach)
        wls_writef(writer, "(%u more) > ", sides[WLS_ABOVE].blocks - reach);
    for (uint32_t i = 0; i < length; i++) {
        wls_put(writer, i ? " > " : "");
        if (path[i] == block)
            wls_write_styled(writer, WLS_BOLD, "[%s]", function->labels[block]);
        else
            wls_put(writer, function->labels[path[i]]);
    }
    if (sides[WLS_BELOW].blocks > reach)
        wls_writef(writer, " > (%u more)", sides[WLS_BELOW].blocks - reach);
    wls_put(writer, "\n");
}

static void write_units(wls_writer *writer, wls_traces *traces, uint32_t block)
{
    const wls_usage *above = wls_side_usage(traces, block, WLS_ABOVE);
    const wls_usage *below = wls_side_usage(traces, block, WLS_BELOW);
    wls_write_styled(writer, WLS_DIM, "      %-8s %8s %8s %8s\n", "unit", "use", "depth", "height");
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
        if (above->scaled[unit] || below->scaled[unit])
            wls_writef(writer, "      %-8s %8" PRIu64 " %8" PRIu64 " %8" PRIu64 "\n",
                       wls_unit_name(unit),
                       wls_unit_clocks(traces, wls_block_usage(traces, block), unit),
                       wls_unit_clocks(traces, above, unit), wls_unit_clocks(traces, below, unit));
}

static void write_instructions(wls_writer *writer, wls_traced *function, uint32_t block,
                               uint64_t critical)
{
    const uint64_t *depths = wls_instruction_times(&function->traces, block, WLS_ABOVE);
    const uint64_t *heights = wls_instruction_times(&function->traces, block, WLS_BELOW);
    wls_write_styled(writer, WLS_DIM, "      %8s %8s %8s %8s\n", "at", "depth", "height", "slack");
    for (uint32_t i = 0; i < function->traces.blocks[block].code.count; i++) {
        const wls_trace_row *row = &function->rows[block][i];
        uint64_t slack = critical - depths[i] - heights[i];
        if (row->line || row->address == WLS_NO_ADDRESS)
            wls_writef(writer, "      %8u", row->line);
        else
            wls_writef(writer, "      %#8" PRIx64, row->address);
        wls_write_styled(writer, slack ? WLS_PLAIN : WLS_YELLOW,
                         " %8" PRIu64 " %8" PRIu64 " %8" PRIu64 "  %s\n", depths[i], heights[i],
                         slack,
                         wls_printable(writer->scratch, (wls_text){row->text, row->text_size}));
    }
}

static void write_block(wls_writer *writer, wls_traced *function, uint32_t block)
{
    wls_traces *traces = &function->traces;
    wls_arena_mark mark = wls_arena_save(writer->scratch);
    wls_usage usage = wls_trace_usage(traces, block);
    uint64_t critical = wls_critical_path(traces, block);
    wls_writef(writer, "  %-18s %6u %9" PRIu64 " %9" PRIu64 " %-7s %-13s ", function->labels[block],
               traces->blocks[block].code.count, critical, wls_resource_bound(traces, &usage),
               wls_unit_name(wls_limiting_unit(&usage)),
               wls_trace_bound_name(critical, traces, &usage));
    write_path(writer, function, block);
    if (function->shows_instructions) {
        write_units(writer, traces, block);
        write_instructions(writer, function, block, critical);
    }
    wls_arena_restore(writer->scratch, mark);
}

static void write_answer(wls_writer *writer, wls_traced *function)
{
    wls_traces *traces = &function->traces;
    wls_usage before = wls_trace_usage(traces, function->asked_block);
    uint64_t old = wls_resource_bound(traces, &before),
             now = wls_resource_bound(traces, &function->answer);
    wls_write_styled(writer, WLS_BOLD, "  what if:");
    wls_writef(writer,
               " the resource length through %s goes from %" PRIu64 " (%s) to %" PRIu64
               " (%s), a change of %+" PRId64 " clocks\n",
               function->labels[function->asked_block], old,
               wls_unit_name(wls_limiting_unit(&before)), now,
               wls_unit_name(wls_limiting_unit(&function->answer)), (int64_t)now - (int64_t)old);
}

void wls_write_traces_text(wls_writer *writer, wls_traced *const *functions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        wls_traced *function = functions[i];
        wls_write_styled(writer, WLS_BOLD, "%s%s", i ? "\n" : "",
                         function->name[0] ? function->demangled : function->file);
        if (function->gap) {
            wls_writef(writer, ": not analysed: %s\n", function->gap);
            continue;
        }
        wls_writef(writer, " (%s, %u wave%s; lower bounds in clocks)\n", function->target,
                   function->traces.waves, wls_plural(function->traces.waves));
        wls_write_styled(writer, WLS_DIM, "  %-18s %6s %9s %17s %-13s %s\n", "block", "size",
                         "crit.path", "resource length  ", "bound by", "trace");
        for (uint32_t block = 0; block < function->traces.cfg->block_count && !writer->failed;
             block++)
            if (wls_shows_block(function, block))
                write_block(writer, function, block);
        if (function->asked_block != WLS_NONE)
            write_answer(writer, function);
    }
}

/* Within quotes, Graphviz reads backslash escapes and HTML entities. */
static void write_dot_text(wls_writer *writer, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            wls_put(writer, "\\");
        wls_write(writer, *text == '&' ? wls_text_of("&amp;") : (wls_text){text, 1});
    }
}

static void write_dot_block(wls_writer *writer, wls_traced *function, size_t number, uint32_t block)
{
    wls_traces *traces = &function->traces;
    const wls_trace_block *at = &traces->blocks[block];
    wls_writef(writer, "    f%zu_%u [label=\"", number, block);
    write_dot_text(writer, function->labels[block]);
    wls_writef(writer, "\\n%u instruction%s", at->code.count, wls_plural(at->code.count));
    if (at->is_traced) {
        wls_usage usage = wls_trace_usage(traces, block);
        wls_writef(writer, "\\ncritical path %" PRIu64 "\\nresource length %" PRIu64 " (%s)",
                   wls_critical_path(traces, block), wls_resource_bound(traces, &usage),
                   wls_unit_name(wls_limiting_unit(&usage)));
    }
    wls_writef(writer, "\"%s];\n", at->is_traced ? "" : ", color=gray, fontcolor=gray");
    for (uint32_t i = 0; i < traces->cfg->blocks[block].edge_count; i++) {
        const wls_edge *edge = wls_outgoing(traces->cfg, block, i);
        bool is_chosen = at->is_traced && at->sides[WLS_BELOW].neighbour == edge->to;
        wls_writef(writer, "    f%zu_%u -> f%zu_%u [style=%s%s];\n", number, block, number,
                   edge->to,
                   is_chosen                                ? "bold"
                   : wls_is_back_edge(&traces->loops, edge) ? "dashed"
                                                            : "solid",
                   edge->kind == WLS_EDGE_TAKEN ? ", label=\" taken\"" : "");
    }
}

void wls_write_traces_dot(wls_writer *writer, wls_traced *const *functions, size_t count)
{
    wls_writef(writer, "digraph waitless {\n  node [shape=box, fontname=monospace];\n");
    for (size_t i = 0; i < count; i++) {
        wls_writef(writer, "  subgraph cluster_%zu {\n    label=\"", i);
        write_dot_text(writer, functions[i]->demangled);
        wls_writef(writer, "\";\n");
        if (functions[i]->gap)
            wls_writef(writer, "    f%zu [label=\"not analysed\"];\n", i);
        for (uint32_t block = 0;
             !functions[i]->gap && block < functions[i]->traces.cfg->block_count; block++)
            write_dot_block(writer, functions[i], i, block);
        wls_writef(writer, "  }\n");
    }
    wls_writef(writer, "}\n");
}
