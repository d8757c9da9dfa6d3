/* The splices already say what changed, so there is nothing to search for: each is widened to whole
 * lines, and those that lie close together share a hunk. */
#include "report/diff.h"

#include <ctype.h>

enum {
    CONTEXT_LINES = 3
};

/* Whole lines of the old text, from `from` to `to`, and what replaces them. */
typedef struct region {
    size_t from, to;
    wls_text replacement;
} region;

typedef WLS_LIST(region) regions;

static bool starts_line(wls_text text, size_t offset)
{
    return offset == 0 || text.data[offset - 1] == '\n';
}

static size_t line_start(wls_text text, size_t offset)
{
    while (!starts_line(text, offset))
        offset--;
    return offset;
}

static size_t next_line_start(wls_text text, size_t offset)
{
    const char *feed = memchr(text.data + offset, '\n', text.size - offset);
    return feed ? (size_t)(feed + 1 - text.data) : text.size;
}

static size_t count_lines(wls_text text, size_t from, size_t to)
{
    size_t count = 0;
    for (; from < to; from = next_line_start(text, from))
        count++;
    return count;
}

/* The end of the last old line that a splice disturbs. */
static size_t region_end(wls_text text, const wls_splice *splice)
{
    size_t end = splice->offset + splice->size;
    bool ends_line = splice->text.size ? starts_line(splice->text, splice->text.size)
                                       : starts_line(text, splice->offset);
    return ends_line && starts_line(text, end) ? end : next_line_start(text, end);
}

static regions find_regions(wls_arena *arena, wls_text text, const wls_splice *splices,
                            uint32_t count)
{
    regions found = {0};
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        size_t from = line_start(text, splices[first].offset), to = from;
        for (; end < count && line_start(text, splices[end].offset) <= to; end++) {
            size_t disturbed = region_end(text, &splices[end]);
            to = WLS_MAX(to, disturbed);
        }
        wls_builder lines = {.arena = arena};
        wls_append_spliced(&lines, text, from, to, splices + first, end - first);
        const char *replacement = wls_built(&lines);
        WLS_PUSH(arena, &found, (region){from, to, {replacement, lines.size}});
    }
    return found;
}

static void write_lines(wls_writer *writer, const char *mark, wls_text text, size_t from, size_t to)
{
    while (from < to) {
        size_t end = next_line_start(text, from);
        wls_put(writer, mark);
        wls_write(writer, wls_text_between(text.data + from, text.data + end));
        if (!starts_line(text, end))
            wls_put(writer, "\n\\ No newline at end of file\n");
        from = end;
    }
}

/* In the form that patch and git both read: quoted if need be, and ended by a tab if it has a
 * space. */
static void write_name(wls_writer *writer, const char *mark, const char *name)
{
    bool quoted = false;
    for (const char *c = name; *c; c++)
        quoted |= iscntrl((unsigned char)*c) || *c == '"' || *c == '\\';
    wls_writef(writer, "%s %s", mark, quoted ? "\"" : "");
    for (const char *c = name; *c; c++) {
        if (iscntrl((unsigned char)*c) || *c == '"' || *c == '\\')
            wls_writef(writer, "\\%03o", (unsigned char)*c);
        else
            wls_write(writer, (wls_text){c, 1});
    }
    wls_writef(writer, "%s\n", quoted ? "\"" : strchr(name, ' ') ? "\t" : "");
}

/* How far the hunks so far have come, in the old text and the new. */
typedef struct progress {
    size_t offset;
    size_t old_lines, new_lines;
} progress;

static void write_hunk(wls_writer *writer, wls_text text, const region *first, const region *end,
                       progress *done)
{
    size_t from = first->from, to = end[-1].to;
    for (int i = 0; i < CONTEXT_LINES; i++) {
        from = from ? line_start(text, from - 1) : 0;
        to = next_line_start(text, to);
    }
    size_t old_count = count_lines(text, from, to), new_count = old_count;
    for (const region *part = first; part < end; part++)
        new_count += count_lines(part->replacement, 0, part->replacement.size) -
                     count_lines(text, part->from, part->to);
    size_t skipped = count_lines(text, done->offset, from);
    wls_writef(writer, "@@ -%zu,%zu +%zu,%zu @@\n", done->old_lines + skipped + (old_count > 0),
               old_count, done->new_lines + skipped + (new_count > 0), new_count);
    *done = (progress){to, done->old_lines + skipped + old_count,
                       done->new_lines + skipped + new_count};

    for (const region *part = first; part < end; part++) {
        write_lines(writer, " ", text, from, part->from);
        write_lines(writer, "-", text, part->from, part->to);
        write_lines(writer, "+", part->replacement, 0, part->replacement.size);
        from = part->to;
    }
    write_lines(writer, " ", text, from, to);
}

void wls_write_diff(wls_writer *writer, const char *name, wls_text text, const wls_splice *splices,
                    uint32_t count)
{
    if (count == 0)
        return;
    write_name(writer, "---", name);
    write_name(writer, "+++", name);
    regions changed = find_regions(writer->scratch, text, splices, count);
    const region *parts = changed.items;
    progress done = {0};
    for (uint32_t first = 0, end = 1; first < changed.count; first = end++) {
        while (end < changed.count &&
               count_lines(text, parts[end - 1].to, parts[end].from) <= (size_t)2 * CONTEXT_LINES)
            end++;
        write_hunk(writer, text, parts + first, parts + end, &done);
    }
}
