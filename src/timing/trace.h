/* Trace metrics: bounds on time for every block, without simulating.
 *
 * A block's trace is one acyclic path through it. Each block picks one predecessor and one
 * successor, so traces share their parts: what lies above a block (its depths) depends only on its
 * chain of predecessors, and what lies below (its heights) only on its chain of successors. Both
 * are worked out on demand and cached. The method is that of LLVM's MachineTraceMetrics.
 *
 * Times are in clocks. Uses of a unit are scaled by `scale` over the unit's copies, so that units
 * with different counts compare as whole numbers. */
#ifndef WLS_TIMING_TRACE_H
#define WLS_TIMING_TRACE_H

#include "ir/loops.h"
#include "timing/program.h"

typedef enum wls_strategy {
    WLS_FEWEST_INSTRUCTIONS,
    WLS_LOCAL,      /* each block alone */
    WLS_NAMED_PATH, /* set by wls_follow_path() */
} wls_strategy;

/* What some instructions ask of the machine. */
typedef struct wls_usage {
    uint64_t instructions;
    uint64_t scaled[WLS_UNIT_COUNT];
} wls_usage;

/* Consecutive instructions of a program. */
typedef struct wls_stretch {
    const wls_program *program;
    uint32_t first, count;
} wls_stretch;

enum {
    WLS_ABOVE, /* towards the trace's head; leaves the block itself out */
    WLS_BELOW, /* towards its tail; takes the block in */
};

/* The half of a block's trace on one side of it. */
typedef struct wls_trace_side {
    uint32_t neighbour;    /* or WLS_NONE */
    uint32_t blocks;       /* on this side, without the block itself */
    uint64_t instructions; /* that the choice of neighbour went by */
    bool has_usage;
    wls_usage usage;
    /* The depth or the height of each instruction, and what the block hands on; NULL until known.
     */
    uint64_t *times;
    const struct wls_chain_state *state;
} wls_trace_side;

typedef struct wls_trace_block {
    wls_stretch code;
    bool is_traced; /* reachable, and on the named path if there is one */
    bool has_usage;
    wls_usage usage;
    wls_trace_side sides[2];
} wls_trace_block;

/* Operations that one counter counts, and that end in order or all in no order. */
typedef struct wls_trace_queue {
    uint8_t counter, order;
} wls_trace_queue;

enum {
    WLS_MOST_TRACE_QUEUES = 24
};

typedef struct wls_traces {
    wls_arena *arena;
    const wls_cfg *cfg; /* only its blocks and edges are used */
    wls_loops loops;
    const wls_model *model;
    wls_strategy strategy;
    uint32_t waves; /* that share the units */
    uint64_t scale; /* the least common multiple of the units' copies */
    wls_trace_block *blocks;
    uint32_t *stack;       /* room for a chain of blocks */
    uint64_t sides_worked; /* how often a side's times have been worked out */

    /* What the dependency chains need to know of the whole function. */
    uint64_t *carried; /* for each loop, a bit for each register that it carries round */
    bool splits_halves;
    wls_trace_queue queues[WLS_MOST_TRACE_QUEUES];
    uint32_t queue_count;
} wls_traces;

/* The graph, the program and its model must last as long as the arena. */
void wls_start_traces(wls_traces *traces, const wls_cfg *cfg, const wls_program *program,
                      wls_strategy strategy, uint32_t waves, wls_arena *arena, wls_arena *scratch);
/* Makes these blocks the only trace. Returns the position of the first that does not follow the
 * one before it, or that repeats, and then changes nothing; else WLS_NONE. */
uint32_t wls_follow_path(wls_traces *traces, const uint32_t *path, uint32_t length);
/* Gives a block other instructions, and forgets just the results that depend on them. */
void wls_change_block(wls_traces *traces, uint32_t block, wls_stretch code, wls_arena *scratch);

/* ---- Resources ---- */

wls_usage wls_usage_of(const wls_traces *traces, wls_stretch code);
const wls_usage *wls_block_usage(wls_traces *traces, uint32_t block);
/* The resource depths (WLS_ABOVE) or heights (WLS_BELOW). */
const wls_usage *wls_side_usage(wls_traces *traces, uint32_t block, unsigned side);
/* Of the block's whole trace. */
wls_usage wls_trace_usage(wls_traces *traces, uint32_t block);

void wls_add_usage(wls_usage *sum, const wls_usage *more);
/* Stops at zero. */
void wls_remove_usage(wls_usage *sum, const wls_usage *less);

static inline uint64_t wls_unit_clocks(const wls_traces *traces, const wls_usage *usage,
                                       wls_unit unit)
{
    return (usage->scaled[unit] + traces->scale - 1) / traces->scale;
}

/* The unit that is used most. */
wls_unit wls_limiting_unit(const wls_usage *usage);

static inline uint64_t wls_resource_bound(const wls_traces *traces, const wls_usage *usage)
{
    return wls_unit_clocks(traces, usage, wls_limiting_unit(usage));
}

/* ---- Dependencies ---- */

/* For each of the block's instructions: its depth (WLS_ABOVE), the earliest that its operands let
 * it start; or its height (WLS_BELOW), the longest chain that hangs on it. */
const uint64_t *wls_instruction_times(wls_traces *traces, uint32_t block, unsigned side);
/* The longest chain that has an instruction in the block or a value live through it. */
uint64_t wls_critical_path(wls_traces *traces, uint32_t block);

#endif
