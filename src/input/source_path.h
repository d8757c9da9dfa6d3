/* Debug information names a source file in parts, each relative to the one before. */
#ifndef WLS_INPUT_SOURCE_PATH_H
#define WLS_INPUT_SOURCE_PATH_H

#include "base/text.h"

/* The most inlined calls that are followed, one within another. */
enum {
    WLS_DEEPEST_INLINING = 256
};

/* The name itself if it is absolute or the directory is empty. */
static inline const char *wls_source_path(wls_arena *arena, const char *directory, const char *name)
{
    while (strncmp(name, "./", 2) == 0)
        name += 2;
    bool stands_alone = name[0] == '/' || !directory[0] || strcmp(directory, ".") == 0;
    return wls_format(arena, "%s%s%s", stands_alone ? "" : directory,
                      stands_alone || strcmp(directory, "/") == 0 ? "" : "/", name);
}

#endif
