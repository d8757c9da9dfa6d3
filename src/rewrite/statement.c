#include "rewrite/statement.h"

#include "input/text/assembly_lexer.h"

void wls_split_lines(wls_arena *arena, wls_text text, const wls_outline *outline, wls_lines *lines)
{
    *lines = (wls_lines){.text = text, .outline = outline};
    for (wls_text rest = wls_start_lexer(arena, text).rest, line; wls_next_line(&rest, &line);)
        WLS_PUSH(arena, &lines->starts, line.data);
    WLS_PUSH(arena, &lines->starts, text.data + text.size);
}

/* Line 1 is the first; one past the last gives the end of the text. */
static const char *line_start(const wls_lines *lines, uint32_t number)
{
    return lines->starts.items[WLS_MIN(number, lines->starts.count) - 1];
}

static const char *next_comment(wls_text text)
{
    for (size_t i = 0; i < text.size; i++) {
        wls_text rest = wls_text_after(text, i);
        if (rest.data[0] == ';' || wls_text_starts_with(rest, "//") ||
            wls_text_starts_with(rest, "/*"))
            return rest.data;
    }
    return text.data + text.size;
}

/* Takes a whole block comment off the front, if one is there. */
static bool take_block_comment(wls_text *rest)
{
    const char *close =
        wls_text_starts_with(*rest, "/*") ? wls_text_find(wls_text_after(*rest, 2), "*/") : NULL;
    if (close)
        *rest = wls_text_between(close + 2, rest->data + rest->size);
    return close != NULL;
}

/* Passes over labels and block comments, the end of one from an earlier line included. */
static const char *after_labels(wls_text line)
{
    const char *close = wls_text_find(line, "*/");
    if (close && close < next_comment(line))
        line = wls_text_between(close + 2, line.data + line.size);
    for (;;) {
        line = wls_text_trim(line);
        wls_text rest = line;
        if (wls_take_symbol(&rest).size && wls_text_starts_with(rest, ":"))
            line = wls_text_after(rest, 1);
        else if (!take_block_comment(&line))
            return line.data;
    }
}

wls_edited_statement wls_find_statement(const wls_lines *lines, const wls_instruction *instruction)
{
    const char *start = line_start(lines, instruction->line);
    const char *next = line_start(lines, instruction->line + 1);
    const char *end = next;
    if (end > start && end[-1] == '\n')
        end -= end - start > 1 && end[-2] == '\r' ? 2 : 1;
    wls_edited_statement statement = {.line = wls_text_between(start, end),
                                      .ending = wls_text_between(end, next)};

    const char *parsed = instruction->operation->text;
    bool in_place = (uintptr_t)parsed - (uintptr_t)start < statement.line.size;
    wls_text rest = wls_text_between(in_place ? parsed : after_labels(statement.line), end);
    statement.text = wls_text_trim(wls_text_between(rest.data, next_comment(rest)));
    do
        rest = wls_text_between(next_comment(rest), end);
    while (take_block_comment(&rest));
    statement.open_comment = wls_text_starts_with(rest, "/*") ? rest.data : NULL;
    return statement;
}

static bool has_own_line(const wls_instruction *instruction)
{
    return instruction->source == 0 && ((instruction->origin & WLS_OWN_LINE) ||
                                        !(instruction->origin & (WLS_EXPANDED | WLS_DECODED)));
}

const wls_operation *wls_written_operation(const wls_lines *lines, const wls_function *function,
                                           uint32_t index, wls_arena *arena)
{
    const wls_instruction *instruction = &function->instructions[index];
    if (!has_own_line(instruction))
        return NULL;
    wls_text text = wls_find_statement(lines, instruction).text;
    if (wls_text_equal(text, wls_operation_text(instruction->operation)))
        return instruction->operation;
    const wls_operation *written = NULL;
    wls_error unread;
    if (!(instruction->origin & WLS_EXPANDED) ||
        wls_parse_operation(arena, &function->target, text, &written, &unread) != WLS_OK)
        return NULL;
    return written;
}

static bool has_symbol(const wls_operation *operation)
{
    const wls_operand *immediate = wls_find_operand(operation, WLS_ROLE_IMMEDIATE);
    return immediate && immediate->kind == WLS_OPERAND_SYMBOL;
}

/* Whether the gap before an instruction is also a gap between two lines of the first source, with
 * no label in it that a macro made and that we could not step over. */
static bool is_between_lines(const wls_lines *lines, const wls_function *function, uint32_t index)
{
    if (index == 0 || index == function->instruction_count || wls_is_borrowed(function, index))
        return true;
    const wls_instruction *previous = &function->instructions[index - 1], *own = previous + 1;
    if (previous->source != 0 || own->source != 0 || previous->line >= own->line)
        return false;
    wls_text between =
        wls_text_between(line_start(lines, previous->line + 1), line_start(lines, own->line + 1));
    const wls_label *end = function->labels + function->label_count;
    for (const wls_label *label = wls_label_at(function, index);
         label && label < end && label->instruction == index; label++)
        if (!memmem(between.data, between.size, label->name.data, label->name.size))
            return false;
    return true;
}

static int compare_with_filler(const void *line, const void *filler)
{
    return WLS_ORDER(*(const uint32_t *)line, ((const wls_filler *)filler)->line);
}

/* Whether the line of words that an instruction starts on has that instruction and no more. */
static bool fills_its_line(const wls_lines *lines, const wls_function *function, uint32_t index)
{
    const wls_instruction *instruction = &function->instructions[index];
    const wls_outline *outline = lines->outline;
    const wls_filler *words =
        outline->fillers.count ? bsearch(&instruction->line, outline->fillers.items,
                                         outline->fillers.count, sizeof *words, compare_with_filler)
                               : NULL;
    return words && words->most_bytes == instruction->size;
}

wls_obstacle wls_text_obstacle(const wls_lines *lines, const wls_function *function, uint32_t index,
                               wls_side side, wls_arena *scratch)
{
    const wls_instruction *instruction = &function->instructions[index];
    if (wls_is_borrowed(function, index))
        return WLS_WITHIN_OTHER_FUNCTION;
    if (has_own_line(instruction)) {
        if (side != WLS_ITSELF)
            return WLS_NO_OBSTACLE;
        const wls_operation *written = wls_written_operation(lines, function, index, scratch);
        return written && !has_symbol(written) ? WLS_NO_OBSTACLE : WLS_SYMBOLIC;
    }
    if (instruction->source != 0)
        return WLS_WITHIN_INCLUDE;
    /* Of a macro call or a line of words, the two ends can be reached. */
    bool is_words = instruction->origin & WLS_DECODED;
    bool reached = side != WLS_ITSELF && instruction->line != 0 &&
                   !(lines->outline->facts[instruction->line] & WLS_LINE_IS_REPEATED) &&
                   is_between_lines(lines, function, side == WLS_BEFORE ? index : index + 1) &&
                   (!is_words || fills_its_line(lines, function, index));
    return reached ? WLS_NO_OBSTACLE : is_words ? WLS_WITHIN_WORDS : WLS_WITHIN_MACRO;
}
