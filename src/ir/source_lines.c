#include "ir/source_lines.h"

static void index_up_to(wls_arena *arena, wls_line_index *index, uint32_t number)
{
    wls_text line;
    while (index->starts.count < number && wls_next_line(&index->unread, &line))
        WLS_PUSH(arena, &index->starts, line.data);
}

wls_line_index wls_index_lines(wls_arena *arena, wls_text text)
{
    wls_line_index index = {.unread = text};
    index_up_to(arena, &index, UINT32_MAX);
    return index;
}

static wls_text first_line_of(wls_text rest)
{
    wls_text line = {rest.data, 0};
    wls_next_line(&rest, &line);
    if (wls_text_starts_with(line, WLS_BYTE_ORDER_MARK))
        line = wls_text_after(line, strlen(WLS_BYTE_ORDER_MARK));
    while (line.size && wls_is_blank(line.data[line.size - 1]))
        line.size--;
    return line;
}

wls_text wls_indexed_line(const wls_line_index *index, uint32_t number)
{
    if (number == 0 || number > index->starts.count)
        return wls_text_of("");
    return first_line_of(wls_text_between(index->starts.items[number - 1], index->unread.data));
}

wls_text wls_source_line_of(wls_source_lines *lines, uint32_t instruction)
{
    const wls_function *function = lines->function;
    const wls_instruction *at = &function->instructions[instruction];
    if (at->line == 0)
        return wls_text_of("");
    if (function->line_indexes)
        return wls_indexed_line(&function->line_indexes[at->source], at->line);
    /* Text that was parsed in place leads straight to its line, with no index of a large file. */
    wls_text source = function->sources[at->source].text;
    const char *text = at->written;
    if (wls_text_holds_pointer(source, text) && !(at->origin & (WLS_EXPANDED | WLS_DECODED))) {
        const char *before = memrchr(source.data, '\n', (size_t)(text - source.data));
        return first_line_of(
            wls_text_between(before ? before + 1 : source.data, source.data + source.size));
    }
    if (!lines->indexes) {
        lines->indexes = WLS_NEW_ARRAY(lines->arena, wls_line_index, function->source_count);
        for (uint32_t i = 0; i < function->source_count; i++)
            lines->indexes[i].unread = function->sources[i].text;
    }
    index_up_to(lines->arena, &lines->indexes[at->source], at->line);
    return wls_indexed_line(&lines->indexes[at->source], at->line);
}

/* Adds the labels that a line starts with. */
static void read_labels(wls_text line, wls_arena *arena, wls_label_names *labels)
{
    for (;;) {
        line = wls_text_trim(line);
        size_t size = 0;
        while (size < line.size && !strchr(" \t:;/#\"", line.data[size]))
            size++;
        if (size == 0 || size == line.size || line.data[size] != ':')
            return;
        WLS_PUSH(arena, labels, (wls_text){line.data, size});
        line = wls_text_after(line, size + 1);
    }
}

/* The assembler drops local labels, so for code that went through it they are read from the lines
 * between the instruction and the one before. */
static void add_dropped_labels(wls_source_lines *lines, uint32_t instruction,
                               wls_label_names *labels)
{
    const wls_instruction *first = &lines->function->instructions[instruction];
    if (!first->line || !(first->origin & (WLS_EXPANDED | WLS_DECODED)) ||
        (instruction && (first[-1].source != first->source || first[-1].line >= first->line)))
        return;
    wls_text last = wls_source_line_of(lines, instruction);
    const char *start = lines->function->sources[first->source].text.data;
    if (instruction) {
        wls_text before = wls_source_line_of(lines, instruction - 1);
        start = before.size ? before.data + before.size : last.data;
    }
    wls_text rest = last.size ? wls_text_between(start, last.data + last.size) : last;
    for (wls_text line; wls_next_line(&rest, &line);)
        read_labels(line, lines->arena, labels);
}

wls_label_names wls_labels_at(wls_source_lines *lines, uint32_t instruction)
{
    const wls_function *function = lines->function;
    wls_label_names labels = {0};
    add_dropped_labels(lines, instruction, &labels);
    const wls_label *end = function->labels + function->label_count;
    for (const wls_label *at = wls_label_at(function, instruction);
         at && at < end && at->instruction == instruction; at++)
        WLS_PUSH(lines->arena, &labels, at->name);
    return labels;
}
