/* Finds the source line that an instruction came from. */
#ifndef WLS_IR_SOURCE_LINES_H
#define WLS_IR_SOURCE_LINES_H

#include "ir/function.h"

/* Where the lines of a source start, as far as it has been read. */
typedef struct wls_line_index {
    WLS_LIST(const char *) starts;
    wls_text unread;
} wls_line_index;

/* Of the whole text. A reader whose instructions do not point into their lines makes this once, so
 * that each function need not count lines from the top. */
wls_line_index wls_index_lines(wls_arena *arena, wls_text text);
/* A line by its number, without its line end; empty if there is no such line. */
wls_text wls_indexed_line(const wls_line_index *index, uint32_t number);

/* Start as `{.function = function, .arena = scratch}`. */
typedef struct wls_source_lines {
    const wls_function *function;
    wls_arena *arena;
    wls_line_index *indexes; /* for each source, built when first needed */
} wls_source_lines;

/* The whole line without its line end; empty if the instruction has none. */
wls_text wls_source_line_of(wls_source_lines *lines, uint32_t instruction);

typedef WLS_LIST(wls_text) wls_label_names;

/* Every label on an instruction, with those that the assembler has dropped. One may come twice. */
wls_label_names wls_labels_at(wls_source_lines *lines, uint32_t instruction);

#endif
