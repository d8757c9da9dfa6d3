#include "timing/traced.h"

#include "base/printable.h"

/* The function's operations may not outlive this call, so all that is needed of them is copied. */
static wls_stretch keep_code(const wls_traced *traced, const wls_function *function,
                             wls_arena *arena, const wls_trace_row **kept_rows)
{
    wls_program *program = WLS_NEW(arena, wls_program);
    wls_build_program(function, &traced->model, &traced->check_options, arena, program);
    wls_trace_row *rows = WLS_NEW_RAW(arena, wls_trace_row, function->instruction_count);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *at = &function->instructions[i];
        const wls_operation *operation = at->operation;
        rows[i] = (wls_trace_row){WLS_COPY(arena, char, operation->text, operation->text_size),
                                  at->address, at->line, operation->text_size};
        if (operation->wait)
            program->instructions[i].wait = WLS_COPY(arena, wls_wait, operation->wait, 1);
    }
    *kept_rows = rows;
    return (wls_stretch){program, 0, function->instruction_count};
}

static void keep_graph(wls_traced *traced, const wls_cfg *cfg, const wls_trace_row *rows,
                       wls_arena *scratch)
{
    wls_arena *arena = traced->arena;
    traced->cfg = (wls_cfg){.blocks = WLS_COPY(arena, wls_block, cfg->blocks, cfg->block_count),
                            .block_count = cfg->block_count,
                            .edges = WLS_COPY(arena, wls_edge, cfg->edges, cfg->edge_count),
                            .edge_count = cfg->edge_count};
    wls_link_cfg(&traced->cfg, arena, scratch);
    traced->labels = WLS_NEW_RAW(arena, const char *, cfg->block_count);
    traced->rows = WLS_NEW_RAW(arena, const wls_trace_row *, cfg->block_count);
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        const char *label = wls_printable(arena, wls_text_of(wls_block_name(scratch, cfg, block)));
        /* Numeric labels repeat, and one macro call can make several blocks. */
        if (wls_map_get(&traced->block_named, wls_text_of(label)) != WLS_NONE)
            label = wls_format(arena, "%s#%u", label, block);
        *wls_map_at(arena, &traced->block_named, wls_text_of(label)) = block;
        traced->labels[block] = label;
        traced->rows[block] = rows + cfg->blocks[block].first;
    }
}

void wls_trace_function(wls_traced *traced, const wls_cfg *cfg, wls_strategy strategy,
                        uint32_t waves, wls_arena *scratch)
{
    traced->shape =
        (wls_function){.target = cfg->function->target, .descriptor = cfg->function->descriptor};
    const wls_trace_row *rows;
    wls_stretch code = keep_code(traced, cfg->function, traced->arena, &rows);
    keep_graph(traced, cfg, rows, scratch);
    wls_start_traces(&traced->traces, &traced->cfg, code.program, strategy, waves, traced->arena,
                     scratch);
}

static wls_status parse_code(const wls_traced *traced, const char *text, wls_arena *scratch,
                             wls_function *function, wls_error *error)
{
    WLS_LIST(wls_instruction) instructions = {0};
    wls_text rest = wls_text_of(text ? text : "");
    for (wls_text line; wls_next_line(&rest, &line);) {
        wls_instruction parsed = {.address = WLS_NO_ADDRESS, .target = WLS_NONE};
        if (wls_text_trim(line).size == 0)
            continue;
        WLS_TRY(wls_parse_operation(scratch, &traced->shape.target, wls_text_trim(line),
                                    &parsed.operation, error));
        WLS_PUSH(scratch, &instructions, parsed);
    }
    *function = traced->shape;
    function->instructions = instructions.items;
    function->instruction_count = instructions.count;
    return WLS_OK;
}

wls_status wls_replace_traced_block(wls_traced *traced, uint32_t block, const char *text,
                                    wls_arena *scratch, wls_error *error)
{
    wls_function function;
    const wls_trace_row *rows;
    WLS_TRY(parse_code(traced, text, scratch, &function, error));
    wls_stretch code = keep_code(traced, &function, traced->arena, &rows);
    wls_change_block(&traced->traces, block, code, scratch);
    traced->rows[block] = rows;
    traced->asked_block = WLS_NONE;
    return WLS_OK;
}

wls_status wls_usage_of_text(const wls_traced *traced, const char *text, wls_arena *scratch,
                             wls_usage *usage, wls_error *error)
{
    wls_function function;
    const wls_trace_row *rows;
    WLS_TRY(parse_code(traced, text, scratch, &function, error));
    *usage = wls_usage_of(&traced->traces, keep_code(traced, &function, scratch, &rows));
    return WLS_OK;
}

void wls_ask_what_if(wls_traced *traced, uint32_t block, const wls_usage *added,
                     const wls_usage *removed)
{
    traced->asked_block = block;
    traced->answer = wls_trace_usage(&traced->traces, block);
    wls_add_usage(&traced->answer, added);
    wls_remove_usage(&traced->answer, removed);
}
