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
        .files = WLS_NEW_ARRAY(scratch, wls_reported_file, function->source_count),
    };
}

static const wls_reported_file *file_of(wls_quoter *quoter, uint32_t instruction)
{
    const wls_function *function = quoter->lines.function;
    unsigned source = function->instructions[instruction].source;
    wls_reported_file *file = &quoter->files[source];
    if (!file->name) {
        file->path = wls_string(quoter->keep, wls_text_of(function->sources[source].name));
        file->name = wls_printable(quoter->keep, wls_text_of(file->path));
    }
    return file;
}

static waitless_place bare_place(wls_quoter *quoter, uint32_t instruction)
{
    const wls_instruction *at = &quoter->lines.function->instructions[instruction];
    return (waitless_place){
        .file = file_of(quoter, instruction)->name,
        .line = at->line,
        .address = at->address,
        .instruction = wls_printable(quoter->keep, wls_operation_text(at->operation)),
    };
}

const waitless_place *wls_place_of(wls_quoter *quoter, uint32_t instruction)
{
    waitless_place place = bare_place(quoter, instruction);
    return WLS_COPY(quoter->keep, waitless_place, &place, 1);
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

/* As editors count: a tab is one character. */
static uint32_t column_of(wls_text line, const char *place)
{
    uint32_t column = 1;
    for (const char *at = line.data; at < place; at++)
        column += (*at & 0xc0) != 0x80;
    return column;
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
    const char *written = quoter->lines.function->instructions[quote->index].written;
    wls_text searched = wls_text_holds_pointer(line, written)
                            ? wls_text_between(written, line.data + line.size)
                            : line;
    const char *in_line = memmem(searched.data, searched.size, text.data, text.size);
    if (quote->place.line)
        quote->place.column = column_of(line, in_line ? in_line : wls_text_trim(line).data);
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

static void quote_source(wls_quoter *quoter, wls_quote *quote, const wls_instruction *instruction)
{
    const wls_module *module = quoter->origin.module;
    wls_source_line found = {0};
    if (!module->find_source_line ||
        !module->find_source_line(module, quoter->origin.function_index, instruction,
                                  quoter->lines.arena, &found))
        return;
    const waitless_source **next_shown = &quote->place.source;
    const wls_source_line **next_kept = &quote->source;
    for (const wls_source_line *line = &found; line; line = line->inlined_at) {
        wls_source_line *kept = WLS_COPY(quoter->keep, wls_source_line, line, 1);
        kept->file = wls_string(quoter->keep, wls_text_of(line->file));
        waitless_source *shown = WLS_NEW(quoter->keep, waitless_source);
        *shown = (waitless_source){.file = wls_printable(quoter->keep, wls_text_of(line->file)),
                                   .line = line->line,
                                   .column = line->column};
        *next_kept = kept;
        next_kept = &kept->inlined_at;
        *next_shown = shown;
        next_shown = &shown->inlined_at;
    }
}

const wls_quote *wls_quote_of(wls_quoter *quoter, uint32_t instruction, wls_registers registers,
                              bool is_producer, const char *note)
{
    if (instruction == WLS_NONE)
        return NULL;
    const wls_instruction *at = &quoter->lines.function->instructions[instruction];
    wls_quote *quote = WLS_NEW(quoter->keep, wls_quote);
    quote->place = bare_place(quoter, instruction);
    quote->place.note = wls_printable_or_null(quoter->keep, note);
    quote->place.in_inline_assembly = at->origin & WLS_INLINE_ASSEMBLY;
    quote->place.in_macro = at->origin & WLS_IN_MACRO;
    quote->path = file_of(quoter, instruction)->path;
    quote->index = instruction;
    quote_text(quoter, quote, text_under_carets(at->operation, registers, is_producer));
    quote_source(quoter, quote, at);
    return quote;
}
