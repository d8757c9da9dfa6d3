/* The operands of `.loc` give the innermost line. LLVM puts the calls that it was inlined through
 * in a comment, which spares us the DWARF at the end of the file:
 *
 *     .loc 1 9 38   ; ./prim.h:9:38 @[ tile.h:20:3 @[ gemm.hip:12:5 ] ]
 */
#include "input/text/assembly_lines.h"

#include "input/source_path.h"
#include "input/text/assembly_lexer.h"
#include "isa/expression.h"

#define NEXT_CALL " @[ "

void wls_add_file_directive(wls_arena *arena, wls_assembly_lines *lines, wls_text operands)
{
    wls_text number = wls_take_symbol(&operands);
    *wls_map_at(arena, &lines->file_of_number, number) = lines->files.count;
    WLS_PUSH(arena, &lines->files, operands);
}

static bool is_octal(char c)
{
    return c >= '0' && c <= '7';
}

/* LLVM writes a backslash before a quote or a backslash, and any byte beyond ASCII in octal. */
static const char *take_string(wls_arena *arena, wls_text *operands)
{
    char *string = wls_string(arena, wls_take_symbol(operands)), *end = string;
    for (const char *at = string; *at; at++) {
        if (at[0] == '\\' && is_octal(at[1]) && is_octal(at[2]) && is_octal(at[3])) {
            *end++ = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 3;
        } else {
            at += at[0] == '\\' && at[1];
            *end++ = *at;
        }
    }
    *end = '\0';
    return string;
}

typedef struct file_name {
    const char *directory, *name;
} file_name;

/* From `"name"` or `"directory" "name"`, either of which a checksum may follow. */
static file_name read_file_name(wls_arena *arena, wls_text operands)
{
    const char *first = take_string(arena, &operands);
    if (!wls_text_starts_with(operands, "\""))
        return (file_name){"", first};
    return (file_name){first, take_string(arena, &operands)};
}

/* File 0 has the directory that the compiler ran in. */
static const char *path_of(const wls_assembly_lines *lines, wls_arena *arena, file_name file)
{
    uint32_t root = wls_map_get(&lines->file_of_number, wls_text_of("0"));
    const char *base =
        root == WLS_NONE ? "" : read_file_name(arena, lines->files.items[root]).directory;
    return wls_source_path(arena, base[0] == '/' ? base : "",
                           wls_source_path(arena, file.directory, file.name));
}

/* A comment leaves out a file's directory, which its `.file` has, unless several have that name. */
static const char *path_in_comment(const wls_assembly_lines *lines, wls_arena *arena, wls_text name)
{
    file_name written = {"", wls_string(arena, name)};
    const char *found = NULL;
    for (uint32_t i = 0; i < lines->files.count; i++) {
        wls_arena_mark mark = wls_arena_save(arena);
        file_name file = read_file_name(arena, lines->files.items[i]);
        if (strcmp(file.name, written.name) != 0) {
            wls_arena_restore(arena, mark);
            continue;
        }
        const char *path = path_of(lines, arena, file);
        if (found && strcmp(found, path) != 0)
            return path_of(lines, arena, written);
        found = path;
    }
    return found ? found : path_of(lines, arena, written);
}

/* 0 unless it is a line or column number. */
static uint32_t number_in(wls_text text)
{
    int64_t number;
    bool is_known = wls_evaluate(text, NULL, &number) == WLS_EXPRESSION_KNOWN;
    return is_known && number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

/* Takes `:NUMBER` off the end. */
static bool take_last_number(wls_text *place, uint32_t *number)
{
    size_t start = place->size;
    while (start && place->data[start - 1] >= '0' && place->data[start - 1] <= '9')
        start--;
    if (start == place->size || start == 0 || place->data[start - 1] != ':')
        return false;
    *number = number_in(wls_text_after(*place, start));
    place->size = start - 1;
    return true;
}

/* From `file:line` or `file:line:column`. NULL for a call that the compiler made up. */
static wls_source_line *read_call(const wls_assembly_lines *lines, wls_arena *arena, wls_text place)
{
    uint32_t last = 0, before = 0;
    while (place.size &&
           (place.data[place.size - 1] == ']' || wls_is_blank(place.data[place.size - 1])))
        place.size--;
    bool has_column = take_last_number(&place, &last) && take_last_number(&place, &before);
    wls_source_line call = {.line = has_column ? before : last, .column = has_column ? last : 0};
    if (call.line == 0)
        return NULL;
    call.file = path_in_comment(lines, arena, place);
    return WLS_COPY(arena, wls_source_line, &call, 1);
}

/* Takes the text before the next call off the front, with the mark that starts that call. */
static wls_text take_place(wls_text *comment)
{
    const char *next = wls_text_find(*comment, NEXT_CALL);
    wls_text place = next ? wls_text_between(comment->data, next) : *comment;
    *comment = wls_text_after(*comment, place.size + (next ? strlen(NEXT_CALL) : 0));
    return place;
}

static void read_calls(const wls_assembly_lines *lines, wls_text comment, wls_arena *arena,
                       wls_source_line *innermost)
{
    take_place(&comment);
    for (unsigned depth = 0; comment.size && depth < WLS_DEEPEST_INLINING; depth++) {
        wls_source_line *call = read_call(lines, arena, take_place(&comment));
        if (call) {
            innermost->inlined_at = call;
            innermost = call;
        }
    }
}

static const wls_location *find_location(const wls_assembly_lines *lines, uint32_t statement)
{
    uint32_t low = 0, high = lines->locations.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (lines->locations.items[middle].statement <= statement)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &lines->locations.items[low - 1] : NULL;
}

bool wls_find_assembly_line(const wls_assembly_lines *lines, wls_text source, uint32_t first,
                            uint32_t statement, wls_arena *arena, wls_source_line *found)
{
    const wls_location *location = find_location(lines, statement);
    if (!location || location->statement < first)
        return false;
    wls_text operands = location->operands, whole_line;
    uint32_t file = wls_map_get(&lines->file_of_number, wls_take_symbol(&operands));
    uint32_t line = number_in(wls_take_symbol(&operands));
    if (file == WLS_NONE || line == 0)
        return false;
    *found = (wls_source_line){
        .file = path_of(lines, arena, read_file_name(arena, lines->files.items[file])),
        .line = line,
        .column = number_in(wls_take_symbol(&operands)),
    };
    if (!wls_text_holds_pointer(source, location->operands.data))
        return true;
    wls_text rest = wls_text_between(location->operands.data, source.data + source.size);
    if (wls_next_line(&rest, &whole_line))
        read_calls(lines, whole_line, arena, found);
    return true;
}
