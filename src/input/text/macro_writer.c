#include "input/text/macro_writer.h"

#include "input/input_limits.h"

#include <inttypes.h>

static void add_lines(wls_preparer *state, size_t start)
{
    wls_marked_file *file = &state->result->files.items[state->source];
    wls_append(&file->text, wls_text_of("\n"));
    for (size_t at = start; at < file->text.size; at++)
        if (file->text.data[at] == '\n')
            WLS_PUSH(state->arena, &file->lines, state->line);
}

void wls_emit(wls_preparer *state, wls_text text)
{
    wls_builder *output = &state->result->files.items[state->source].text;
    wls_append(output, text);
    add_lines(state, output->size);
}

void wls_emitf(wls_preparer *state, const char *format, ...)
{
    wls_builder *output = &state->result->files.items[state->source].text;
    size_t start = output->size;
    va_list arguments;
    va_start(arguments, format);
    wls_vappendf(output, format, arguments);
    va_end(arguments);
    add_lines(state, start);
}

void wls_emit_mark(wls_preparer *state, wls_mark_kind kind)
{
    if (!state->with_marks || state->in_descriptor)
        return;
    uint32_t index = state->result->marks.count;
    WLS_PUSH(state->arena, &state->result->marks,
             (wls_mark){state->line, state->source, (uint8_t)kind, state->macro_depth > 0,
                        state->repeats.count > 0, state->lexer.in_inline_assembly});
    if (state->macro_depth == 0 && kind != WLS_MARK_WORDS && state->may_call)
        wls_emitf(state, ".set " WLS_CALL_SYMBOL ",%u", index);
    if (state->in_empty_section) /* which cannot have relocations */
        return;
    if (state->macro_depth > 0)
        wls_emitf(state, ".reloc .,R_AMDGPU_NONE,(" WLS_CALL_SYMBOL "<<%d)+%u", WLS_CALL_MARK_SHIFT,
                  index);
    else
        wls_emitf(state, ".reloc .,R_AMDGPU_NONE,%u", index);
}

wls_status wls_add_macro_file(wls_preparer *state, wls_source source, bool is_data)
{
    wls_macro_source *result = state->result;
    state->total_size += source.text.size;
    if (result->sources.count > WLS_MAX_INCLUDED_FILES)
        return wls_fail(state->error, WLS_ERR_LIMIT, "over the limit of %d included files",
                        WLS_MAX_INCLUDED_FILES);
    if (state->total_size > WLS_MAX_MACRO_TEXT)
        return wls_fail(state->error, WLS_ERR_LIMIT,
                        "over the limit of %" PRIu64 " MiB for text that needs the assembler",
                        WLS_MAX_MACRO_TEXT / WLS_MIB);
    wls_marked_file file = {.text = {.arena = state->arena}, .is_data = is_data};
    if (is_data)
        wls_append(&file.text, source.text);
    WLS_PUSH(state->arena, &result->line_indexes,
             wls_index_lines(state->arena, is_data ? wls_text_of("") : source.text));
    WLS_PUSH(state->arena, &result->sources, source);
    WLS_PUSH(state->arena, &result->files, file);
    return WLS_OK;
}
