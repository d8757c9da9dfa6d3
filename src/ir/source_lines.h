/* Finds the source line that an instruction came from. */
#ifndef WLS_IR_SOURCE_LINES_H
#define WLS_IR_SOURCE_LINES_H

#include "ir/function.h"

/* Start as `{.function = function, .arena = scratch}`. */
typedef struct wls_source_lines {
    const wls_function *function;
    wls_arena *arena;
    struct wls_line_index *indexes; /* for each source, built when first needed */
} wls_source_lines;

/* The whole line without its line end; empty if the instruction has none. */
wls_text wls_source_line_of(wls_source_lines *lines, uint32_t instruction);

#endif
