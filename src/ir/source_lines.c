#include "ir/source_lines.h"

typedef struct wls_line_index {
    WLS_LIST(const char *) starts;
    wls_text unread;
} line_index;

static const char *start_of_line(wls_source_lines *lines, const wls_instruction *instruction)
{
    const wls_function *function = lines->function;
    wls_text source = function->sources[instruction->source].text;
    /* Text that was parsed in place leads straight to its line, with no index of a large file. */
    if (wls_text_holds_pointer(source, instruction->operation->text) &&
        !(instruction->origin & (WLS_EXPANDED | WLS_DECODED))) {
        const char *before =
            memrchr(source.data, '\n', (size_t)(instruction->operation->text - source.data));
        return before ? before + 1 : source.data;
    }
    if (!lines->indexes) {
        lines->indexes = WLS_NEW_ARRAY(lines->arena, line_index, function->source_count);
        for (uint32_t i = 0; i < function->source_count; i++)
            lines->indexes[i].unread = function->sources[i].text;
    }
    line_index *index = &lines->indexes[instruction->source];
    wls_text line;
    while (index->starts.count < instruction->line && wls_next_line(&index->unread, &line))
        WLS_PUSH(lines->arena, &index->starts, line.data);
    return index->starts.count < instruction->line ? NULL
                                                   : index->starts.items[instruction->line - 1];
}

wls_text wls_source_line_of(wls_source_lines *lines, uint32_t instruction)
{
    const wls_instruction *at = &lines->function->instructions[instruction];
    const char *start = at->line ? start_of_line(lines, at) : NULL;
    wls_text line = {"", 0};
    if (!start)
        return line;
    wls_text source = lines->function->sources[at->source].text;
    wls_text rest = wls_text_between(start, source.data + source.size);
    wls_next_line(&rest, &line);
    if (wls_text_starts_with(line, WLS_BYTE_ORDER_MARK))
        line = wls_text_after(line, strlen(WLS_BYTE_ORDER_MARK));
    while (line.size && wls_is_blank(line.data[line.size - 1]))
        line.size--;
    return line;
}
