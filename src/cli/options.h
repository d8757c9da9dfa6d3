/* All the options of one subcommand: its own, then the shared ones that it takes. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "command.h"

enum {
    MOST_OPTIONS = 64
};

typedef struct option_list {
    command_option options[MOST_OPTIONS];
    size_t count;
    char formats[64]; /* "text|json", for --format's entry */
} option_list;

/* The last is --help, which has no `apply`. */
void gather_options(const command *subcommand, option_list *list);

#endif
