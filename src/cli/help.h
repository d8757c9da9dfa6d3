/* The help, the man page and shell completion, all printed from the commands' own tables. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "command.h"

/* Each writes to standard output and returns the exit status. `commands` ends with NULL. */
int print_overview(const command *const *commands);
int print_command_help(const command *subcommand);
int print_man_page(const command *const *commands);
int print_bash_completion(const command *const *commands);

#endif
