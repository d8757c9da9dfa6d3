/* Finds the file that `.include` or `.incbin` names, and says whether we may read it.
 *
 * What is read can reach a report, and assembly may come from anyone. So a file on disk may read
 * only what lies under its own folder, the working folder and the -I folders; and text from memory
 * only what lies under the -I folders. */
#ifndef WLS_INPUT_TEXT_INCLUDES_H
#define WLS_INPUT_TEXT_INCLUDES_H

#include "input/input.h"

typedef struct wls_include_search {
    wls_arena *arena;
    const wls_input_options *options;
    const char *main_file;
} wls_include_search;

typedef struct wls_found_include {
    const char *path;      /* as the user would write it */
    const char *real_path; /* with no links, so that each file has one */
} wls_found_include;

/* Searches as the assembler does: in the working folder, then under each -I. After that it looks
 * beside `includer` and beside the main file, where a build would have needed another -I. */
wls_status wls_find_include(const wls_include_search *search, const char *includer, wls_text name,
                            wls_found_include *found, wls_error *error);

#endif
