/* The traces of one function with what is needed to show them, and the ways to write that. */
#ifndef WLS_REPORT_TRACE_H
#define WLS_REPORT_TRACE_H

#include "report/writer.h"
#include "timing/trace.h"

/* An instruction, kept after its function is gone. */
typedef struct wls_trace_row {
    const char *text; /* not printable yet, and with no NUL */
    uint64_t address;
    uint32_t line, text_size;
} wls_trace_row;

/* Its strings are printable. */
typedef struct wls_traced {
    const char *file, *name, *demangled, *target;
    const char *gap; /* why it was not analysed, in which case nothing below is set */
    wls_traces traces;
    const char **labels;        /* of each block */
    const wls_trace_row **rows; /* of each block */
    uint32_t only_block;        /* to show; WLS_NONE for all */
    bool shows_instructions;    /* in text; JSON always does */
    uint32_t asked_block;       /* of the last what-if query, or WLS_NONE */
    wls_usage answer;           /* that block's trace, after the change */
} wls_traced;

static inline bool wls_shows_block(const wls_traced *function, uint32_t block)
{
    return function->traces.blocks[block].is_traced &&
           (function->only_block == WLS_NONE || function->only_block == block);
}

/* Writes up to `reach` blocks on each side of `block` and itself into `path`, in order, and
 * returns how many. */
uint32_t wls_list_trace(const wls_traces *traces, uint32_t block, uint32_t reach, uint32_t *path);
/* "fewest", "local", "path" */
const char *wls_strategy_name(wls_strategy strategy);
/* A unit's name, or "dependencies" if the critical path is longer than the resource length. */
const char *wls_trace_bound_name(uint64_t critical_path, const wls_traces *traces,
                                 const wls_usage *usage);

void wls_write_traces_text(wls_writer *writer, wls_traced *const *functions, size_t count);
void wls_write_traces_json(wls_writer *writer, wls_traced *const *functions, size_t count);
void wls_write_traces_dot(wls_writer *writer, wls_traced *const *functions, size_t count);

#endif
