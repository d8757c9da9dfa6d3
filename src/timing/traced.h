/* A function's traces, with its own copy of all that they need and all that reports show. */
#ifndef WLS_TIMING_TRACED_H
#define WLS_TIMING_TRACED_H

#include "base/map.h"
#include "timing/model_file.h"
#include "timing/trace.h"

/* An instruction, kept after its function is gone. */
typedef struct wls_trace_row {
    const char *text; /* not printable yet, and with no NUL */
    uint64_t address;
    uint32_t line, text_size;
} wls_trace_row;

/* Its strings are printable. It points into itself, so it must not be copied. */
typedef struct wls_traced {
    wls_arena *arena; /* that all of it lives in */
    const char *file, *name, *demangled, *target;
    const char *gap; /* why it was not analysed, in which case nothing below is set */
    wls_traces traces;
    wls_cfg cfg; /* with no function */
    wls_model model;
    wls_function shape; /* the target and descriptor, with no code, for instructions given later */
    wls_check_options check_options;
    wls_map block_named;
    const char **labels;        /* of each block */
    const wls_trace_row **rows; /* of each block */
    uint32_t only_block;        /* to show; WLS_NONE for all */
    bool shows_instructions;    /* in text; JSON always does */
    uint32_t asked_block;       /* of the last what-if query, or WLS_NONE */
    wls_usage answer;           /* that block's trace, after the change */
} wls_traced;

/* Fills all from `traces` on. `model` and `check_options` must be set. */
void wls_trace_function(wls_traced *traced, const wls_cfg *cfg, wls_strategy strategy,
                        uint32_t waves, wls_arena *scratch);
/* Gives a block other instructions, one a line. */
wls_status wls_replace_traced_block(wls_traced *traced, uint32_t block, const char *text,
                                    wls_arena *scratch, wls_error *error);
/* What some instructions, one a line, would ask of the machine. NULL is none. */
wls_status wls_usage_of_text(const wls_traced *traced, const char *text, wls_arena *scratch,
                             wls_usage *usage, wls_error *error);
/* Sets `asked_block` and `answer`. */
void wls_ask_what_if(wls_traced *traced, uint32_t block, const wls_usage *added,
                     const wls_usage *removed);

#endif
