/* The bytes of a file, for as long as an arena lasts. */
#ifndef WLS_INPUT_FILE_H
#define WLS_INPUT_FILE_H

#include "input/bytes.h"

typedef struct wls_file {
    wls_bytes bytes;
    bool mapped; /* so its pages take no memory until they are touched */
} wls_file;

/* Messages start with `name`. The descriptor stays the caller's. */
wls_status wls_read_descriptor(wls_arena *arena, int descriptor, const char *name, wls_file *file,
                               wls_error *error);
wls_status wls_read_file(wls_arena *arena, const char *path, wls_file *file, wls_error *error);

/* Hands back the memory behind part of a mapped file. It can still be read. */
void wls_release_pages(wls_bytes part);

/* Closes the descriptor when the arena is released. */
void wls_close_later(wls_arena *arena, int descriptor);

#endif
