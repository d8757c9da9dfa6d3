/* Picks the subcommand and runs it. */
#include "guard.h"
#include "help.h"
#include "output.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const command check_command;
extern const command fix_command;
extern const command diff_command;
extern const command disassemble_command;
extern const command analyze_command;
extern const command model_command;
extern const command trace_command;
extern const command list_command;
extern const command explain_command;

static const command *const commands[] = {
    &check_command, &fix_command,   &diff_command, &disassemble_command, &analyze_command,
    &model_command, &trace_command, &list_command, &explain_command,     NULL,
};

static int run(const command *subcommand, int count, char **arguments)
{
    invocation call = {
        .context = allocated(waitless_context_new()),
        .settings = allocated(calloc(1, subcommand->settings_size + 1)),
    };
    watch_files(&call);
    waitless_use_settings(call.context, true);
    int status;
    if (parse_arguments(subcommand, count, arguments, &call, &status))
        status = subcommand->run(&call);
    if ((status == EXIT_CLEAN || status == EXIT_ERRORS_FOUND) &&
        !succeeded(call.context, waitless_confirm_kernel_patterns(call.context)))
        status = EXIT_TROUBLE;
    if (subcommand->free_settings)
        subcommand->free_settings(call.settings);
    free(call.settings);
    stop_watching_files(&call);
    waitless_context_free(call.context);
    return status;
}

/* Complains if there is none. */
static const command *find_command(const char *name)
{
    const char *names[sizeof commands / sizeof *commands];
    size_t count = 0;
    for (; commands[count]; count++) {
        if (strcmp(name, commands[count]->name) == 0)
            return commands[count];
        names[count] = commands[count]->name;
    }
    complain_of_unknown("command", "", name, names, count, "see `waitless --help`");
    return NULL;
}

int main(int count, char **arguments)
{
    /* A closed pipe or a size limit is then a failed write, which is reported and cleaned up. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    if (count < 2) {
        complain("which command? try `waitless check kernel.s`, or see `waitless --help`");
        return EXIT_TROUBLE;
    }
    const char *first = arguments[1];
    bool wants_help =
        strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0;
    if (wants_help && count == 2)
        return print_overview(commands);
    if (strcmp(first, "--version") == 0) {
        printf("waitless %s\n", waitless_version());
        return finish_standard_output();
    }
    if (strcmp(first, "--man-page") == 0)
        return print_man_page(commands);
    if (strcmp(first, "--bash-completion") == 0)
        return print_bash_completion(commands);
    const command *subcommand = find_command(arguments[wants_help ? 2 : 1]);
    if (!subcommand)
        return EXIT_TROUBLE;
    return wants_help ? print_command_help(subcommand) : run(subcommand, count - 1, arguments + 1);
}
