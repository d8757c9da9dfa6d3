/* The ways to write traces. */
#ifndef WLS_REPORT_TRACE_H
#define WLS_REPORT_TRACE_H

#include "report/writer.h"
#include "timing/traced.h"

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
