/* Files that are mapped into memory, so that a page costs nothing until it is touched. */
#ifndef WLS_INPUT_MAPPING_H
#define WLS_INPUT_MAPPING_H

#include "input/bytes.h"

/* Maps a whole regular file until the arena is released. The descriptor stays the caller's. */
bool wls_map_descriptor(wls_arena *arena, int descriptor, wls_bytes *bytes);

/* Maps a regular file of at least `smallest` bytes. False for anything else, or on any failure. */
bool wls_map_path(wls_arena *arena, const char *path, size_t smallest, wls_bytes *bytes);

/* Hands back the memory behind part of a mapping. It can still be read. */
void wls_release_pages(wls_bytes part);

/* False, with errno set, unless all of them were written. */
bool wls_write_whole(int descriptor, wls_bytes bytes);

/* Closes the descriptor when `arena` is released. */
void wls_close_later(wls_arena *arena, int descriptor);

#endif
