/* The contents of a file, for as long as the arena lives. */
#ifndef WLS_BASE_FILE_H
#define WLS_BASE_FILE_H

#include "base/text.h"

/* Reads a file, or standard input if the path is "-". Messages start with the path. */
wls_status wls_read_file(wls_arena *arena, const char *path, size_t limit, wls_text *content,
                         wls_error *error);

#endif
