/* The options that describe the machine, for the subcommands that time code. */
#ifndef CLI_MODEL_H
#define CLI_MODEL_H

#include "command.h"

/* Must be the first member of the subcommand's settings. */
typedef struct model_settings {
    const char *file, *memory;
} model_settings;

bool apply_model_file(invocation *call, const char *value);
bool apply_memory(invocation *call, const char *value);

/* Rows for a table of options. */
#define MODEL_FILE_OPTION                                                                          \
    {"model", "FILE", "override figures of the machine model", apply_model_file, 0}
#define MEMORY_OPTION                                                                              \
    {"memory", "l1|l2|dram|N", "where accesses hit, or their clocks; by default a mixture",        \
     apply_memory, 0}

/* The model that the options describe, or NULL after complaining. */
waitless_model *make_model(invocation *call);

#endif
