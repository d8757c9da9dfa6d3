/* Runs LLVM's assembler or linker to its end. */
#ifndef WLS_INPUT_LLVM_TOOL_H
#define WLS_INPUT_LLVM_TOOL_H

#include "input/llvm/llvm.h"
#include "input/llvm/process.h"

typedef struct wls_command {
    wls_llvm_piece tool;
    const wls_target *target;     /* the first LLVM that knows its chip is used */
    const char *const *arguments; /* without the program's name; ends with NULL */
    /* What it reads. The first is its standard input, and the others are descriptors 3 and up. */
    const int *inputs;
    int input_count;
} wls_command;

typedef struct wls_outcome {
    bool succeeded;
    wls_bytes output;
    wls_text messages;
} wls_outcome;

/* Fails with WLS_ERR_LIMIT if the program takes more than its share of time, memory or output. One
 * that merely reports errors has not failed here. */
wls_status wls_run_tool(wls_arena *arena, const wls_command *command, wls_outcome *outcome,
                        wls_error *error);

/* llvm-mc's -mattr option for a target. `true16` says how 16-bit operands are written. */
const char *wls_features_option(wls_arena *arena, const wls_target *target, wls_setting true16);

#endif
