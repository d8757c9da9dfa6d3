/* The calls that the compiler inlined, from DWARF, by the addresses of their code. */
#ifndef WLS_INPUT_BINARY_INLINED_CALLS_H
#define WLS_INPUT_BINARY_INLINED_CALLS_H

#include "input/input.h"

#include <elfutils/libdw.h>

/* All zeros is empty. */
typedef WLS_LIST(struct wls_inlined_range) wls_inlined_calls;

/* One pass over the whole tree; libdw's own search would make such a pass for each address. */
void wls_read_inlined_calls(wls_arena *arena, Dwarf *dwarf, wls_inlined_calls *calls);

/* The innermost call whose code holds the address, linked to those around it; or NULL. It lasts as
 * long as the arena that the calls were read into. */
const wls_source_line *wls_find_inlined_call(const wls_inlined_calls *calls, uint64_t address);

/* A name from a table of files, completed with the directory that the compiler ran in. */
const char *wls_dwarf_path(wls_arena *arena, Dwarf_Files *files, const char *name);

#endif
