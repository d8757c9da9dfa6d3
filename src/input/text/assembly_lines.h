/* Source lines from the `.file` and `.loc` directives of compiler output. */
#ifndef WLS_INPUT_TEXT_ASSEMBLY_LINES_H
#define WLS_INPUT_TEXT_ASSEMBLY_LINES_H

#include "base/map.h"
#include "input/input.h"

typedef struct wls_location {
    uint32_t statement; /* the first that it holds for */
    wls_text operands;
} wls_location;

/* The operands are kept as they are written, and read only for the few lines that are asked for. */
typedef struct wls_assembly_lines {
    WLS_LIST(wls_location) locations;
    WLS_LIST(wls_text) files;
    wls_map file_of_number;
} wls_assembly_lines;

void wls_add_file_directive(wls_arena *arena, wls_assembly_lines *lines, wls_text operands);

/* `source` is the text that the directives are in.
 * `first` is the first statement of the function, before which a `.loc` does not count. */
bool wls_find_assembly_line(const wls_assembly_lines *lines, wls_text source, uint32_t first,
                            uint32_t statement, wls_arena *arena, wls_source_line *found);

#endif
