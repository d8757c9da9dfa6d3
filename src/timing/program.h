/* A function's instructions in the form that timing works on: costs, the registers that each
 * reads and writes, and the counters that it raises or waits for. Whatever depends on the target is
 * settled here, so that the simulator needs none of it. */
#ifndef WLS_TIMING_PROGRAM_H
#define WLS_TIMING_PROGRAM_H

#include "analysis/events.h"
#include "ir/finding.h"
#include "timing/cost.h"

typedef enum wls_input_kind {
    WLS_INPUT_READ,
    /* A partial write depends falsely on the last write to the rest of its register. An ALU needs
     * the old value in order to start; a load only has to finish after it. */
    WLS_INPUT_MERGE,
    WLS_INPUT_LATE_MERGE,
} wls_input_kind;

typedef struct wls_access {
    wls_registers registers;
    wls_advance advance; /* of an input */
    uint8_t kind;        /* of an input: wls_input_kind */
    uint8_t half;        /* 0, WLS_LOW_HALF or WLS_HIGH_HALF */
} wls_access;

/* One counter that an instruction raises as it issues. */
typedef struct wls_raise {
    uint32_t clocks; /* from its start until the counter falls again, unless `until_done` */
    uint8_t counter; /* wls_counter_id */
    uint8_t order;   /* as in wls_event: the raises of one ordered class fall in turn */
    bool until_done;
} wls_raise;

/* The streams of recent instructions that a delay hint can name. */
typedef enum wls_stream {
    WLS_STREAM_NONE,
    WLS_STREAM_VALU,
    WLS_STREAM_TRANS,
    WLS_STREAM_SALU,
    WLS_STREAM_COUNT,
} wls_stream;

enum {
    WLS_STREAM_DEPTH = 4,
    WLS_MOST_RAISES = 4,
};

/* Holds a later instruction until the result of an earlier one is ready. */
typedef struct wls_delay {
    uint8_t stream; /* wls_stream */
    uint8_t back;   /* 0 is the stream's latest */
    uint8_t skip;   /* instructions between the hint and the one that it holds */
} wls_delay;

typedef struct wls_timed {
    wls_cost cost;
    const wls_wait *wait;  /* or NULL */
    uint32_t first_access; /* in the program's `accesses`: the inputs, then the outputs */
    uint32_t fetch_line;   /* of the instruction cache, counted from the function's start */
    uint8_t input_count, output_count;
    uint8_t raise_count;
    uint8_t stream; /* wls_stream that it belongs to */
    wls_raise raises[WLS_MOST_RAISES];
    wls_delay delays[2];
    bool waits_in_queue; /* it issues before its operands are ready */
    bool signals_barrier, awaits_barrier;
    bool sets_priority;
    uint8_t priority;
} wls_timed;

typedef struct wls_program {
    const wls_model *model;
    wls_timed *instructions;
    uint32_t instruction_count;
    const wls_access *accesses;
    uint32_t access_count;
    /* A wave stalls rather than raise a counter past this; 0 for no limit. */
    uint8_t capacities[WLS_COUNTER_COUNT];
    uint64_t code_bytes;
    struct wls_bank_map **bank_maps; /* NULL, or for each instruction that is an LDS access */
} wls_program;

/* The program keeps pointers to the model and to the function's operations. */
void wls_build_program(const wls_function *function, const wls_model *model,
                       const wls_check_options *options, wls_arena *arena, wls_program *program);

static inline const wls_access *wls_inputs(const wls_program *program, const wls_timed *timed)
{
    return program->accesses + timed->first_access;
}

static inline const wls_access *wls_outputs(const wls_program *program, const wls_timed *timed)
{
    return wls_inputs(program, timed) + timed->input_count;
}

#endif
