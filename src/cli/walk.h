/* Opens the invocation's files, and hands their functions out to threads. */
#ifndef CLI_WALK_H
#define CLI_WALK_H

#include "command.h"

/* A function; or a file or module that did not open, for which the later numbers are 0. */
typedef struct walk_step {
    unsigned worker;           /* below `threads`; no two steps have the same one at once */
    waitless_context *context; /* that worker's; worker 0 has the invocation's own */
    const char *path;          /* lasts only for the step */
    size_t file, module, function;
} walk_step;

typedef struct walk_plan {
    void (*visit)(void *subject, const walk_step *step, const waitless_module *module);
    /* The context holds the message. */
    void (*fail)(void *subject, const walk_step *step, waitless_status status);
    void *subject;
    unsigned threads; /* with one, the steps come in order */
    bool shows_progress;
} walk_plan;

/* Returns how many functions there were. */
size_t walk_functions(invocation *call, const walk_plan *plan);

#endif
