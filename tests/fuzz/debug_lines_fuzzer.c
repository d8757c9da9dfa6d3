/* DWARF's line tables and inlined calls, asked for every word of a code object's functions. */
#include "fuzz/exercise.h"
#include "input/binary/code_object.h"

static void find_lines(wls_arena *arena, const wls_code_object *object, const wls_code_range *range)
{
    for (uint64_t offset = range->start; offset < range->end; offset += 4) {
        wls_source_line line;
        if (!wls_find_debug_line(object->debug_lines, range->section, offset, arena, &line))
            continue;
        for (const wls_source_line *at = &line; at; at = at->inlined_at)
            (void)wls_string(arena, wls_text_of(at->file));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    wls_bytes bytes = {data, size};
    if (!wls_is_code_object(bytes))
        return -1;
    wls_arena arena = {0};
    wls_code_object object;
    wls_error error;
    if (wls_open_code_object(&arena, "fuzz", bytes, &(wls_input_options){0}, &object, &error) ==
        WLS_OK)
        for (uint32_t i = 0; object.debug_lines && i < object.ranges.count; i++)
            find_lines(&arena, &object, &object.ranges.items[i]);
    wls_arena_free(&arena);
    return 0;
}
