/* Trace metrics: lower bounds on the time of the paths through each block. */
#ifndef WAITLESS_TRACE_H
#define WAITLESS_TRACE_H

#include "timing.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Lower bounds on time, in clocks, for the blocks of one function. A block's trace is one path
 * through it with no loop. Figures are worked out when first asked for, and kept. The object has
 * its own copy of everything, so the module and the model can be freed. */
typedef struct waitless_traces waitless_traces;

typedef enum waitless_strategy {
    WAITLESS_FEWEST_INSTRUCTIONS = 0,
    WAITLESS_LOCAL = 1, /* each block alone */
} waitless_strategy;

/* `model` may be NULL for the built-in one; `waves` share the units. A function that cannot be
 * analysed is not a failure: it has no blocks, and waitless_traces_gap() says why. */
WAITLESS_API waitless_status waitless_trace(waitless_context *context,
                                            const waitless_module *module, size_t function,
                                            const waitless_model *model, waitless_strategy strategy,
                                            unsigned waves, waitless_traces **traces);
WAITLESS_API void waitless_traces_free(waitless_traces *traces);
/* NULL if the function was analysed. */
WAITLESS_API const char *waitless_traces_gap(const waitless_traces *traces);

#define WAITLESS_NO_BLOCK SIZE_MAX

/* Blocks are numbered from 0 in layout order. One with no label is called "line 12" or "0x1a40". */
WAITLESS_API size_t waitless_block_count(const waitless_traces *traces);
/* "12" finds "line 12" too. */
WAITLESS_API size_t waitless_find_block(const waitless_traces *traces, const char *label);
/* Where a block's Nth instruction stands: 0 and WAITLESS_NO_ADDRESS for what it does not have. */
WAITLESS_API void waitless_block_place(const waitless_traces *traces, size_t block,
                                       size_t instruction, uint32_t *line, uint64_t *address);

/* Makes these blocks, in this order, the only trace. */
WAITLESS_API waitless_status waitless_traces_follow(waitless_context *context,
                                                    waitless_traces *traces, const size_t *blocks,
                                                    size_t count);
/* Gives a block other instructions, one a line; its edges stay. Only the figures that depend on the
 * block are worked out again. */
WAITLESS_API waitless_status waitless_traces_change_block(waitless_context *context,
                                                          waitless_traces *traces, size_t block,
                                                          const char *instructions);

/* "matrix", "valu", ... "issue", then NULL. The arrays below are in this order. */
WAITLESS_API const char *waitless_resource_name(size_t resource);

typedef struct waitless_block_metrics {
    const char *label;
    size_t predecessor, successor; /* on its trace, or WAITLESS_NO_BLOCK */
    uint64_t critical_path;
    uint64_t resource_depth, resource_depth_bottom; /* above the block, without it and with it */
    uint64_t resource_length;
    const char *limiting_resource;
    const uint64_t *resource_uses, *resource_depths, *resource_heights;
    /* An instruction's slack is the critical path less its depth and its height. */
    size_t instruction_count;
    const uint64_t *depths, *heights;
    const char *bound_by;                           /* "dependencies", or the limiting resource */
    uint64_t instruction_depth, instruction_height; /* of its trace: above it, and from it down */
} waitless_block_metrics;

/* The result lasts until the next call on `traces`. Fails for a block that is on no trace. */
WAITLESS_API waitless_status waitless_measure_block(waitless_context *context,
                                                    waitless_traces *traces, size_t block,
                                                    const waitless_block_metrics **metrics);

/* Things to add to a trace or take from it. Instructions are one a line; NULL is none. */
typedef struct waitless_trace_change {
    const size_t *blocks;
    size_t block_count;
    const char *instructions;
} waitless_trace_change;

/* The resource length of a block's trace after a change; nothing is really changed. `added`,
 * `removed` and `limiting_resource` may be NULL. */
WAITLESS_API waitless_status waitless_what_if(waitless_context *context, waitless_traces *traces,
                                              size_t block, const waitless_trace_change *added,
                                              const waitless_trace_change *removed,
                                              uint64_t *resource_length,
                                              const char **limiting_resource);

/* What is written, beside the answer to the last what-if query: one block, or WAITLESS_NO_BLOCK for
 * all; and whether text shows units and instructions. */
WAITLESS_API void waitless_traces_show(waitless_traces *traces, size_t block, bool in_detail);
/* Several functions as one document: text, JSON or dot. */
WAITLESS_API waitless_status waitless_traces_write(waitless_context *context,
                                                   waitless_traces *const *traces, size_t count,
                                                   waitless_format format, waitless_sink *sink,
                                                   void *user);

#ifdef __cplusplus
}
#endif

#endif
