/* Source lines from a code object's DWARF, which is not touched until a line is asked for. */
#ifndef WLS_INPUT_BINARY_DEBUG_LINES_H
#define WLS_INPUT_BINARY_DEBUG_LINES_H

#include "input/binary/elf_file.h"
#include "input/input.h"

typedef struct wls_debug_lines wls_debug_lines;

/* NULL if the object has no line table. `elf` must last as long as the arena. */
wls_debug_lines *wls_new_debug_lines(wls_arena *arena, const wls_elf *elf);

/* Any thread may call this. The file's name is put in the caller's arena, and the calls that
 * it was inlined at last as long as `lines`. */
bool wls_find_debug_line(wls_debug_lines *lines, uint32_t section, uint64_t offset,
                         wls_arena *arena, wls_source_line *found);

#endif
