/* Runs one library call on every function of every file, on several threads. */
#ifndef CLI_SWEEP_H
#define CLI_SWEEP_H

#include "command.h"

typedef waitless_status sweep_action(waitless_context *context, const waitless_module *module,
                                     size_t function, waitless_report *report);

/* The report is the same for any number of threads. Files that do not open are in it, and have
 * been complained of. Returns NULL, after complaining, if there is nothing worth reporting. */
waitless_report *sweep(invocation *call, sweep_action *action);

#endif
