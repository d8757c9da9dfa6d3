#include "report/quote.h"

#include "base/printable.h"

/* A line is cut this many bytes after the instruction, and this many before it. */
enum {
    MOST_CONTEXT = 100
};

wls_quoter wls_start_quoting(wls_origin origin, const wls_function *function, wls_arena *keep,
                             wls_arena *scratch)
{
    return (wls_quoter){
        .origin = origin,
        .lines = {.function = function, .arena = scratch},
        .keep = keep,
        .file_names = WLS_NEW_ARRAY(scratch, const char *, function->source_count),
    };
}

waitless_place wls_place_of(wls_quoter *quoter, uint32_t instruction)
{
    const wls_function *function = quoter->lines.function;
    const wls_instruction *at = &function->instructions[instruction];
    const char **file = &quoter->file_names[at->source];
    if (!*file)
        *file = wls_printable(quoter->keep, wls_text_of(function->sources[at->source].name));
    return (waitless_place){*file, at->line, at->address,
                            wls_printable(quoter->keep, wls_operation_text(at->operation))};
}

static wls_text text_under_carets(const wls_operation *operation, wls_registers registers,
                                  bool is_producer)
{
    const wls_operand *operand =
        wls_find_use(operation, is_producer ? WLS_WRITE : WLS_READ, registers);
    operand = operand ? operand : wls_find_use(operation, WLS_READ | WLS_WRITE, registers);
    wls_text text = operand ? wls_operand_text(operation, operand) : (wls_text){0};
    return text.size ? text : wls_operation_text(operation);
}

static uint32_t width_when_shown(wls_quoter *quoter, wls_text text)
{
    uint32_t width = 0;
    for (const char *at = wls_printable(quoter->lines.arena, text); *at; at++)
        width += (*at & 0xc0) != 0x80; /* the later bytes of a character take no room */
    return width;
}

/* Cuts a line down to the part around `centre`, between characters. */
static wls_text trim_around(wls_text line, wls_text centre)
{
    const char *start = line.data, *end = line.data + line.size;
    if (centre.data - start > MOST_CONTEXT)
        start = centre.data;
    if (end - (centre.data + centre.size) > MOST_CONTEXT)
        for (end = centre.data + centre.size + MOST_CONTEXT; end > start && (*end & 0xc0) == 0x80;)
            end--;
    return wls_text_between(start, end);
}

static void quote_text(wls_quoter *quoter, wls_quote *quote, wls_text marked)
{
    const wls_operation *operation = wls_operation_at(quoter->lines.function, quote->index);
    wls_text line = wls_source_line_of(&quoter->lines, quote->index);
    wls_text text = wls_operation_text(operation);
    /* An instruction that was parsed in place is found where it is, even if its line repeats it. */
    wls_text searched = wls_text_holds_pointer(line, text.data) ? text : line;
    const char *in_line = memmem(searched.data, searched.size, text.data, text.size);
    line = trim_around(line, in_line ? (wls_text){in_line, text.size} : (wls_text){line.data, 0});
    if (line.size)
        quote->source_line = wls_printable(quoter->keep, line);
    if (in_line)
        quote->caret_column = width_when_shown(quoter, wls_text_between(line.data, in_line));
    else
        quote->expansion = quote->place.instruction;
    quote->caret_column += width_when_shown(quoter, wls_text_between(text.data, marked.data));
    quote->caret_width = width_when_shown(quoter, marked);
}

const wls_quote *wls_quote_of(wls_quoter *quoter, uint32_t instruction, wls_registers registers,
                              bool is_producer, const char *note)
{
    if (instruction == WLS_NONE)
        return NULL;
    const wls_instruction *at = &quoter->lines.function->instructions[instruction];
    wls_quote *quote = WLS_NEW(quoter->keep, wls_quote);
    quote->place = wls_place_of(quoter, instruction);
    quote->index = instruction;
    quote->note = note ? wls_printable(quoter->keep, wls_text_of(note)) : NULL;
    quote->in_inline_assembly = at->origin & WLS_INLINE_ASSEMBLY;
    quote->in_macro = at->origin & WLS_IN_MACRO;
    quote_text(quoter, quote, text_under_carets(at->operation, registers, is_producer));

    const wls_module *module = quoter->origin.module;
    wls_source_line found;
    if (module->find_source_line && module->find_source_line(module, quoter->origin.function_index,
                                                             at, quoter->lines.arena, &found))
        quote->compiled_from =
            (wls_source_line){wls_printable(quoter->keep, wls_text_of(found.file)), found.line};
    return quote;
}
