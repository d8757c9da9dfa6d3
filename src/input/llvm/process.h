/* Child processes. The library lives in other people's programs, whose other threads may hold any
 * lock, so a child shares nothing with them: it runs a program of its own at once. */
#ifndef WLS_INPUT_LLVM_PROCESS_H
#define WLS_INPUT_LLVM_PROCESS_H

#include "input/bytes.h"

#include <sys/types.h>

enum {
    WLS_CANNOT_EXECUTE = 127 /* the exit status of a child whose program does not start */
};

typedef struct wls_child_plan {
    const char *const *arguments; /* the first is the program's path; ends with NULL */
    const int *descriptors;       /* become the child's 0, 1 and so on; the rest are closed */
    int descriptor_count;
    /* Of CPU time; such a child also ends with the thread that starts it. With 0, the child may
     * outlive that thread, and must end by itself. */
    unsigned seconds;
    int confinement; /* from wls_new_confinement(), or -1 */
} wls_child_plan;

/* Starts a program, with no shell, and with limits on its memory and output. Returns -1, with
 * errno set, if there is no process. */
pid_t wls_start_child(const wls_child_plan *plan);

/* Waits for the child to end, and gives the status as waitpid() does. False if the status is lost,
 * as in a program that ignores SIGCHLD. */
bool wls_reap_child(pid_t child, int *status);

/* The CPU time that one piece of LLVM's work may take. */
unsigned wls_allowed_seconds(void);

/* A file that lives in memory, and is closed when the arena is released. */
wls_status wls_new_memory_file(wls_arena *arena, wls_text contents, int *descriptor,
                               wls_error *error);

#endif
