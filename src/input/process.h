/* Child processes: LLVM's assembler, and the one that holds its disassembler. */
#ifndef WLS_INPUT_PROCESS_H
#define WLS_INPUT_PROCESS_H

#include "input/bytes.h"

#include <sys/types.h>

/* For a child, straight after fork(): makes kept[i] its descriptor i and closes the rest, and
 * arranges that a crash ends it quietly, whatever handlers the parent had. */
void wls_isolate_child(const int *kept, int count);

/* Waits for the child to end, and returns the status as waitpid() gives it. */
int wls_reap_child(pid_t child);

/* A file that lives in memory, and is closed when the arena is released. */
wls_status wls_new_memory_file(wls_arena *arena, wls_text contents, int *descriptor,
                               wls_error *error);

typedef struct wls_command {
    const char *const *arguments; /* the first is the program's path; ends with NULL */
    /* What it reads. The first is its standard input, and the others are descriptors 3 and up. */
    const int *inputs;
    int input_count;
} wls_command;

typedef struct wls_outcome {
    bool succeeded;
    wls_bytes output;
    wls_text messages;
} wls_outcome;

/* Runs llvm-mc, with no shell, and fails with WLS_ERR_LIMIT if it takes more than its share of
 * time, memory or output. A program that merely reports errors has not failed here. */
wls_status wls_run_assembler(wls_arena *arena, const wls_command *command, wls_outcome *outcome,
                             wls_error *error);

#endif
