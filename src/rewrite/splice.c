/* A new instruction gets a line of its own, with the indentation and line end of its neighbour.
 * Labels and comments are never touched, even those on the line of a removed instruction. */
#include "rewrite/splice.h"

/* The edits at one original instruction. */
typedef struct site {
    wls_text source;
    wls_arena *keep;
    wls_patch *patch;
    const wls_instruction *instruction;
    wls_edited_statement statement;
    wls_text indent, ending;
    bool starts_line; /* no label or comment comes before it */
} site;

static const char *end_of(wls_text text)
{
    return text.data + text.size;
}

static void splice(const site *at, const char *from, const char *to, const char *text)
{
    WLS_PUSH(
        at->keep, &at->patch->splices,
        (wls_splice){(size_t)(from - at->source.data), (size_t)(to - from), wls_text_of(text)});
}

static const char *copy_text(const site *at, const wls_operation *operation)
{
    return operation ? wls_string(at->keep, wls_operation_text(operation)) : NULL;
}

static const char *record(const site *at, wls_side side, const wls_operation *operation,
                          const wls_reason *reason)
{
    int32_t growth =
        side == WLS_ITSELF ? wls_growth_of(at->instruction, operation) : wls_size_of(operation);
    wls_change change = {at->instruction->line,
                         side,
                         side == WLS_ITSELF ? copy_text(at, at->instruction->operation) : NULL,
                         copy_text(at, operation),
                         growth,
                         *reason};
    WLS_PUSH(at->keep, &at->patch->changes, change);
    return change.new_text;
}

static void locate(site *at, const wls_lines *lines, wls_arena *scratch,
                   const wls_instruction *instruction)
{
    at->instruction = instruction;
    at->statement = wls_find_statement(lines, instruction);
    wls_text line = at->statement.line;
    wls_text prefix = wls_text_between(line.data, at->statement.text.data);
    at->starts_line = wls_text_trim(prefix).size == 0;

    char *indent = wls_string(scratch, prefix);
    for (size_t i = 0; i < prefix.size; i++)
        if (indent[i] != '\t')
            indent[i] = ' ';
    at->indent = (wls_text){indent, prefix.size};

    at->ending = at->statement.ending;
    if (at->ending.size == 0) {
        bool crlf = line.data - at->source.data >= 2 && line.data[-2] == '\r';
        at->ending = wls_text_of(crlf ? "\r\n" : "\n");
    }
}

static void insert(const site *at, const char *place, wls_text first, wls_text second,
                   wls_text third)
{
    splice(
        at, place, place,
        wls_format(at->keep, "%.*s%.*s%.*s", WLS_SHOW(first), WLS_SHOW(second), WLS_SHOW(third)));
}

static void add_before(const site *at, const wls_operation *operation, const wls_reason *reason)
{
    wls_text text = wls_text_of(record(at, WLS_BEFORE, operation, reason));
    if (at->starts_line)
        insert(at, at->statement.line.data, at->indent, text, at->ending);
    else
        insert(at, at->statement.text.data, text, at->ending, at->indent);
}

static void add_after(const site *at, const wls_operation *operation, const wls_reason *reason)
{
    wls_text text = wls_text_of(record(at, WLS_AFTER, operation, reason));
    const char *comment = at->statement.open_comment;
    if (comment || at->statement.ending.size == 0)
        insert(at, comment ? comment : end_of(at->statement.line), at->ending, at->indent, text);
    else
        insert(at, end_of(at->statement.ending), at->indent, text, at->ending);
}

static void change(const site *at, const wls_operation *operation, const wls_reason *reason)
{
    splice(at, at->statement.text.data, end_of(at->statement.text),
           record(at, WLS_ITSELF, operation, reason));
}

static void remove_statement(const site *at, bool added_before, const wls_reason *reason)
{
    record(at, WLS_ITSELF, NULL, reason);
    const char *from = at->statement.text.data, *to = end_of(at->statement.text);
    const char *end = end_of(at->statement.line);
    while (to < end && wls_is_blank(*to))
        to++;
    if (to == end && at->starts_line) {
        from = at->statement.line.data;
        to = end_of(at->statement.ending);
    } else if (to == end && !added_before) {
        while (wls_is_blank(from[-1]))
            from--;
    }
    splice(at, from, to, "");
}

void wls_splice_draft(const wls_lines *lines, const wls_function *original, const wls_draft *draft,
                      wls_arena *keep, wls_arena *scratch, wls_patch *patch)
{
    const wls_function *edited = draft->cfg.function;
    const wls_reason **removed =
        WLS_NEW_ARRAY(scratch, const wls_reason *, original->instruction_count);
    for (const wls_removal *removal = draft->removals; removal; removal = removal->next)
        removed[removal->original] = removal->reason;

    site at = {.source = lines->text, .keep = keep, .patch = patch};
    const wls_lineage *lineage = draft->lineage;
    uint32_t next = 0;
    for (uint32_t i = 0; lineage && i < original->instruction_count; i++) {
        uint32_t first = next;
        while (next < edited->instruction_count && lineage[next].original == i)
            next++;
        if (!removed[i] && next == first + 1 && !lineage[first].reason)
            continue;
        locate(&at, lines, scratch, &original->instructions[i]);
        uint32_t j = first;
        for (; j < next && lineage[j].side == WLS_BEFORE; j++)
            add_before(&at, wls_operation_at(edited, j), lineage[j].reason);
        if (removed[i]) {
            remove_statement(&at, j > first, removed[i]);
        } else {
            const wls_operation *operation = wls_operation_at(edited, j);
            if (!wls_text_equal(wls_operation_text(operation),
                                wls_operation_text(at.instruction->operation)))
                change(&at, operation, lineage[j].reason);
            j++;
        }
        for (; j < next; j++)
            add_after(&at, wls_operation_at(edited, j), lineage[j].reason);
    }
}

void wls_append_spliced(wls_builder *builder, wls_text text, size_t from, size_t to,
                        const wls_splice *splices, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        wls_append(builder, wls_text_between(text.data + from, text.data + splices[i].offset));
        wls_append(builder, splices[i].text);
        from = splices[i].offset + splices[i].size;
    }
    wls_append(builder, wls_text_between(text.data + from, text.data + to));
}
