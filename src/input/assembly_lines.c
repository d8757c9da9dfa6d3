#include "input/assembly_lines.h"

#include "input/assembly_lexer.h"
#include "isa/expression.h"

void wls_add_file_directive(wls_arena *arena, wls_assembly_lines *lines, wls_text operands)
{
    wls_text number = wls_take_symbol(&operands);
    *wls_map_at(arena, &lines->file_of_number, number) = lines->files.count;
    WLS_PUSH(arena, &lines->files, operands);
}

/* From `"name"` or `"directory" "name"`, either of which a checksum may follow. */
static const char *path_of(wls_arena *arena, wls_text operands)
{
    wls_text first = wls_take_symbol(&operands);
    if (!wls_text_starts_with(operands, "\""))
        return wls_string(arena, first);
    wls_text name = wls_take_symbol(&operands);
    if (first.size == 0 || wls_text_starts_with(name, "/"))
        return wls_string(arena, name);
    return wls_format(arena, "%.*s/%.*s", WLS_SHOW(first), WLS_SHOW(name));
}

bool wls_find_assembly_line(const wls_assembly_lines *lines, uint32_t first, uint32_t statement,
                            wls_arena *arena, wls_source_line *found)
{
    uint32_t low = 0, high = lines->locations.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (lines->locations.items[middle].statement <= statement)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || lines->locations.items[low - 1].statement < first)
        return false;
    wls_text operands = lines->locations.items[low - 1].operands;
    uint32_t file = wls_map_get(&lines->file_of_number, wls_take_symbol(&operands));
    int64_t line;
    if (file == WLS_NONE ||
        wls_evaluate(wls_take_symbol(&operands), NULL, &line) != WLS_EXPRESSION_KNOWN ||
        line <= 0 || line > UINT32_MAX)
        return false;
    *found = (wls_source_line){path_of(arena, lines->files.items[file]), (uint32_t)line};
    return true;
}
