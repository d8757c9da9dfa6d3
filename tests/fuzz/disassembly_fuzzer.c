/* Code objects, taken apart and written as source. The assembler is not started. */
#include "fuzz/exercise.h"
#include "input/disassembly/carried_over.h"
#include "input/disassembly/pieces.h"
#include "input/disassembly/source_text.h"

static void write_source(wls_object_outline *outline)
{
    wls_text source = wls_write_outline(outline);
    if (strlen(source.data) != source.size)
        abort();
    (void)wls_addresses_of_lines(outline->arena, outline);
    if (wls_find_loss(outline, outline) != outline->obstacle)
        abort();
    /* Again, as if LLVM had spelled nothing exactly. */
    for (uint32_t i = 0; i < outline->pieces.count; i++)
        outline->pieces.items[i].falls_back = outline->pieces.items[i].kind != WLS_SOURCE_REFERENCE;
    (void)wls_write_outline(outline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static wls_loader loader; /* starting a decoder is slow */
    wls_bytes bytes = {data, size};
    if (!wls_is_code_object(bytes))
        return -1;
    wls_arena arena = {0};
    wls_code_object object;
    wls_object_outline outline;
    wls_error error;
    if (wls_open_code_object(&arena, "fuzz", bytes, &(wls_input_options){0}, &object, &error) ==
            WLS_OK &&
        wls_outline_object(&arena, &object, &loader, &outline, &error) == WLS_OK)
        write_source(&outline);
    wls_arena_free(&arena);
    return 0;
}
