/* For the subcommands that go through the functions of their files one by one. */
#ifndef CLI_FUNCTIONS_H
#define CLI_FUNCTIONS_H

#include "command.h"

typedef waitless_status function_visitor(invocation *call, const waitless_module *module,
                                         size_t function, void *subject);

/* Visits each selected function of the invocation's paths, in order. Returns EXIT_CLEAN; or, after
 * complaining, EXIT_NOT_ANALYSED if a file had no code, and EXIT_TROUBLE if one did not open, a
 * visit failed or no function was selected. */
int visit_functions(invocation *call, function_visitor *visit, void *subject);

/* Work that makes one result of each function. */
typedef struct collection {
    /* Runs on any thread, with that thread's context. */
    waitless_status (*make)(waitless_context *context, const waitless_module *module,
                            size_t function, const void *subject, void **result);
    /* Runs afterwards, on the results in the order of the files. It owns each, even if it fails. */
    waitless_status (*take)(waitless_context *context, void *subject, void *result);
    void (*discard)(void *result); /* which may be NULL */
    void *subject;
} collection;

/* As visit_functions(), on as many threads as -j allows. Their number changes no output. */
int collect_functions(invocation *call, const collection *plan);

#endif
