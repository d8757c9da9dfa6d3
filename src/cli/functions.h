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

#endif
