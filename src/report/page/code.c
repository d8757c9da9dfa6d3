/* A listing's instructions as their author wrote them, their source lines, and their blocks. */
#include "report/page/data.h"

#include "check/waits/load_links.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    LONGEST_LINE = 240
};

typedef struct code_writer {
    wls_page_data *data;
    const wls_page_subject *subject;
    const wls_function *function;
    wls_arena *scratch; /* released after each row */
    wls_source_lines lines;
    wls_event_model events;
    bool has_extras; /* the row's object of optional members is open */
} code_writer;

/* Trimmed, and cut between characters. */
static wls_text shorten(wls_text line)
{
    line = wls_text_trim(line);
    if (line.size > LONGEST_LINE)
        for (line.size = LONGEST_LINE; line.size && (line.data[line.size] & 0xc0) == 0x80;)
            line.size--;
    return line;
}

/* ---- Rows -------------------------------------------------------------------------------- */

/* Gives back the key, having opened the object that it goes in. */
static const char *extra(code_writer *state, const char *key)
{
    if (!state->has_extras)
        wls_json_object(&state->data->json, NULL);
    state->has_extras = true;
    return key;
}

static void write_written_line(code_writer *state, uint32_t row)
{
    const wls_instruction *at = &state->function->instructions[row];
    wls_text line = wls_source_line_of(&state->lines, row),
             text = wls_operation_text(at->operation);
    if (wls_text_holds_pointer(line, at->written))
        line = wls_text_between(at->written, line.data + line.size);
    const char *found = memmem(line.data, line.size, text.data, text.size);
    const char *key = at->origin & WLS_IN_MACRO ? "call" : found ? "comment" : "written";
    if (found && !(at->origin & WLS_IN_MACRO))
        line = wls_text_between(found + text.size, line.data + line.size);
    if (shorten(line).size)
        wls_page_text(state->data, extra(state, key), shorten(line));
}

static bool spells(wls_text text, const char *name)
{
    size_t size = strlen(name);
    for (const char *at; (at = memmem(text.data, text.size, name, size));) {
        text = wls_text_between(at + size, text.data + text.size);
        if (!text.size || !isdigit((unsigned char)text.data[0]))
            return true;
    }
    return false;
}

/* For a search to find v37 in `v[BASE + 1]`. */
static void write_hidden_registers(code_writer *state, const wls_operation *operation)
{
    wls_builder names = {.arena = state->scratch};
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->kind != WLS_OPERAND_REGISTERS || (operand->use & WLS_HIDDEN))
            continue;
        const char *name = wls_registers_name(state->scratch, operand->registers);
        if (!spells(wls_operation_text(operation), name))
            wls_appendf(&names, "%s%s", names.size ? " " : "", name);
    }
    if (names.size)
        wls_page_string(state->data, extra(state, "registers"), wls_built(&names));
}

static void write_labels(code_writer *state, uint32_t row)
{
    wls_label_names labels = wls_labels_at(&state->lines, row);
    if (!labels.count)
        return;
    wls_json_array(&state->data->json, extra(state, "labels"));
    for (uint32_t i = 0; i < labels.count; i++)
        wls_page_text(state->data, NULL, labels.items[i]);
    wls_json_end(&state->data->json);
}

static void write_link(code_writer *state, const char *key, uint32_t row)
{
    if (row < state->function->instruction_count)
        wls_page_index(state->data, extra(state, key), row);
}

/* 0 for none; the bytes from the last one, if they are few; or else the address as a string, since
 * a number in a script has only 53 bits. */
static void write_address(wls_json *json, uint64_t address, uint64_t last)
{
    if (address == WLS_NO_ADDRESS)
        wls_json_unsigned(json, NULL, 0);
    else if (address > last && address - last <= UINT8_MAX)
        wls_json_unsigned(json, NULL, address - last);
    else
        wls_json_string(json, NULL, wls_format(json->writer->scratch, "0x%" PRIx64, address));
}

static void write_row(code_writer *state, uint32_t row)
{
    wls_page_data *data = state->data;
    const wls_instruction *at = &state->function->instructions[row];
    wls_json_array(&data->json, NULL);
    wls_json_unsigned(&data->json, NULL, at->line);
    write_address(&data->json, at->address, row ? at[-1].address : WLS_NO_ADDRESS);
    wls_page_text(data, NULL, wls_operation_text(at->operation));
    state->has_extras = false;
    if (at->source)
        wls_page_string(data, extra(state, "file"), state->function->sources[at->source].name);
    if (at->line) {
        write_written_line(state, row);
        write_hidden_registers(state, at->operation);
    }
    write_labels(state, row);
    write_link(state, "target", at->target);
    if (wls_has(at->operation, WLS_RETURNS)) {
        wls_load_link link = wls_link_load(state->subject->cfg, &state->events, row);
        write_link(state, "wait", link.wait);
        write_link(state, "use", link.use);
    }
    if (wls_has(at->operation, WLS_IS_BARRIER))
        wls_json_bool(&data->json, extra(state, "isBarrier"), true);
    if (state->has_extras)
        wls_json_end(&data->json);
    wls_json_end(&data->json);
}

/* ---- Source lines ------------------------------------------------------------------------ */

typedef struct named_files {
    WLS_LIST(wls_line_index) lines;
    wls_map numbers;
} named_files;

/* A macro's body is in a file that has been read already. */
static wls_line_index lines_of_file(const code_writer *state, const char *name)
{
    const wls_function *function = state->function;
    const wls_page_subject *subject = state->subject;
    for (uint32_t i = 0; function->line_indexes && i < function->source_count; i++)
        if (strcmp(function->sources[i].name, name) == 0)
            return function->line_indexes[i];
    return wls_read_source_file(subject->source_files, subject->origin.module,
                                subject->input_options, name, state->scratch);
}

static void write_source(const code_writer *state, named_files *files,
                         const wls_source_line *source)
{
    wls_page_data *data = state->data;
    wls_text name = wls_text_of(source->file);
    uint32_t *file = wls_map_add(data->arena, &files->numbers, &name);
    if (*file == WLS_NONE) {
        *file = files->lines.count;
        WLS_PUSH(data->arena, &files->lines, lines_of_file(state, source->file));
    }
    wls_json_array(&data->json, NULL);
    wls_page_text(data, NULL, name);
    wls_json_unsigned(&data->json, NULL, source->line);
    wls_page_text(data, NULL, shorten(wls_indexed_line(&files->lines.items[*file], source->line)));
    wls_json_end(&data->json);
}

static bool is_same_source(const wls_source_line *a, const wls_source_line *b)
{
    for (; a && b; a = a->inlined_at, b = b->inlined_at)
        if (a->line != b->line || strcmp(a->file, b->file) != 0)
            return false;
    return a == b;
}

/* Wherever it changes: the row, its source line, and the calls that it was inlined at. */
static void write_sources(const code_writer *state)
{
    const wls_origin *origin = &state->subject->origin;
    wls_page_data *data = state->data;
    named_files files = {0};
    const wls_source_line *last = NULL;
    wls_json_array(&data->json, "sources");
    for (uint32_t row = 0;
         origin->module->find_source_line && row < state->function->instruction_count; row++) {
        wls_source_line found;
        bool has_source = !wls_is_borrowed(state->function, row) &&
                          origin->module->find_source_line(origin->module, origin->function_index,
                                                           &state->function->instructions[row],
                                                           data->arena, &found);
        if (is_same_source(has_source ? &found : NULL, last))
            continue;
        last = has_source ? WLS_COPY(data->arena, wls_source_line, &found, 1) : NULL;
        wls_json_array(&data->json, NULL);
        wls_page_index(data, NULL, row);
        for (const wls_source_line *source = last; source; source = source->inlined_at)
            write_source(state, &files, source);
        wls_json_end(&data->json);
    }
    wls_json_end(&data->json);
}

/* ---- Blocks ------------------------------------------------------------------------------ */

static void write_bound(wls_page_data *data, wls_traces *traces, uint32_t block)
{
    const wls_trace_side *sides = traces->blocks[block].sides;
    wls_usage usage = wls_trace_usage(traces, block);
    uint64_t critical = wls_critical_path(traces, block);
    wls_page_numbers(
        data, (uint64_t[]){critical, wls_resource_bound(traces, &usage), wls_limiting_unit(&usage)},
        3);
    wls_page_string(data, NULL, wls_trace_bound_name(critical, traces, &usage));
    wls_page_index(data, NULL, sides[WLS_ABOVE].neighbour);
    wls_page_index(data, NULL, sides[WLS_BELOW].neighbour);
}

static void write_blocks(const code_writer *state)
{
    wls_page_data *data = state->data;
    const wls_cfg *cfg = state->subject->cfg;
    wls_traced *traced = state->subject->traced;
    wls_json_array(&data->json, "blocks");
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        wls_json_array(&data->json, NULL);
        wls_page_index(data, NULL, cfg->blocks[block].first);
        wls_page_string(data, NULL, wls_block_name(state->scratch, cfg, block));
        wls_json_array(&data->json, NULL);
        for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++)
            wls_page_index(data, NULL, wls_outgoing(cfg, block, i)->to);
        wls_json_end(&data->json);
        if (traced && traced->traces.blocks[block].is_traced)
            write_bound(data, &traced->traces, block);
        wls_json_end(&data->json);
    }
    wls_json_end(&data->json);
    wls_json_unsigned(&data->json, "tracedWaves", traced ? traced->traces.waves : 0);
    wls_page_index(data, "askedBlock", traced ? traced->only_block : WLS_NONE);
}

void wls_write_page_code(wls_page_data *data, const wls_page_subject *subject)
{
    const wls_function *function = subject->cfg->function;
    code_writer state = {.data = data,
                         .subject = subject,
                         .function = function,
                         .scratch = data->json.writer->scratch,
                         .lines = {.function = function, .arena = data->arena}};
    wls_init_event_model(&state.events, function,
                         wls_choose_flat_policy(function, subject->check_options->flat_is_global));
    wls_json_array(&data->json, "rows");
    for (uint32_t row = 0; row < function->instruction_count; row++) {
        wls_arena_mark mark = wls_arena_save(state.scratch);
        write_row(&state, row);
        wls_arena_restore(state.scratch, mark);
    }
    wls_json_end(&data->json);
    write_sources(&state);
    write_blocks(&state);
}
