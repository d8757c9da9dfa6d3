/* The files that code was compiled from, so that their lines can stand beside it.
 *
 * Debug information can name any path, and a page may be shared. So a file is read only if it is
 * named like source code, and lies where `.include` may read. */
#ifndef WLS_REPORT_PAGE_SOURCE_FILES_H
#define WLS_REPORT_PAGE_SOURCE_FILES_H

#include "base/map.h"
#include "input/input.h"
#include "ir/source_lines.h"

/* Those read so far. Start as `{.arena = arena}`. */
typedef struct wls_source_files {
    wls_arena *arena;
    WLS_LIST(wls_line_index) indexes;
    wls_map index_of_path;
} wls_source_files;

/* The lines of a file that the module's debug information names; none if it is not to be read. */
wls_line_index wls_read_source_file(wls_source_files *files, const wls_module *module,
                                    const wls_input_options *options, const char *name,
                                    wls_arena *scratch);

#endif
