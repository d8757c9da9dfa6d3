#include "help.h"

#include "options.h"
#include "output.h"

#include <stdio.h>
#include <string.h>

enum {
    HELP_COLUMN = 28,
    LINE_WIDTH = 80,
};

static const char purpose[] =
    "find missing waits and hazards in AMD GPU code, repair them, and predict clocks";

static const char *const statuses[] = {
    "2  bad usage, or input that cannot be read",
    "1  errors were found",
    "3  something could not be analysed",
    "0  everything was analysed, with no error",
    NULL,
};

int print_overview(const command *const *commands)
{
    printf("waitless: %s\n\nusage: waitless COMMAND [OPTION]... [PATH]...\n\n", purpose);
    for (; *commands; commands++)
        printf("  %-12s %s\n", (*commands)->name, (*commands)->summary);
    printf("\nexamples:\n"
           "  waitless check kernel.s\n"
           "  waitless fix kernel.s --diff\n"
           "  waitless analyze kernel.s\n"
           "\nexit status, the first that applies:\n");
    for (const char *const *status = statuses; *status; status++)
        printf("  %s\n", *status);
    printf("\n`waitless COMMAND --help` gives a command's options; `--version` the version.\n");
    return finish_standard_output();
}

static void print_option(const command_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s%s%s", option->name, option->value ? " " : "",
                     option->value ? option->value : "");
    if (column >= HELP_COLUMN)
        column = LINE_WIDTH;
    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        int size = (int)strcspn(word, " ");
        if (column + 1 + size > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s %.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 0, "", size, word);
        word += size;
    }
    putchar('\n');
}

int print_command_help(const command *subcommand)
{
    option_list list;
    gather_options(subcommand, &list);
    printf("waitless %s: %s\n\nusage: waitless %s [OPTION]... %s\n\n", subcommand->name,
           subcommand->summary, subcommand->name, subcommand->arguments);
    for (size_t i = 0; i < list.count; i++)
        print_option(&list.options[i]);
    printf("\nexamples:\n%s", subcommand->examples);
    return finish_standard_output();
}

static void print_roff(const char *before, const char *text, const char *after)
{
    printf("%s\\&", before);
    for (; *text; text++)
        if (*text == '-' || *text == '\\' || *text == '\'')
            printf("%s", *text == '-' ? "\\-" : *text == '\\' ? "\\e" : "\\(aq");
        else
            putchar(*text);
    printf("%s", after);
}

static void print_man_section(const command *subcommand)
{
    option_list list;
    gather_options(subcommand, &list);
    printf(".SS waitless %s", subcommand->name);
    print_roff(" ", subcommand->arguments, "\n");
    print_roff("", subcommand->summary, "\n");
    for (size_t i = 0; i < list.count; i++) {
        const command_option *option = &list.options[i];
        printf(".TP\n\\fB");
        if (option->letter)
            printf("\\-%c, ", option->letter);
        print_roff("\\-\\-", option->name, "\\fR");
        print_roff(" \\fI", option->value ? option->value : "", "\\fR\n");
        print_roff("", option->help, "\n");
    }
    print_roff(".PP\nExamples:\n.nf\n", subcommand->examples, ".fi\n");
}

int print_man_page(const command *const *commands)
{
    printf(".TH WAITLESS 1 \"\" \"waitless %s\"\n.SH NAME\nwaitless \\- %s\n"
           ".SH SYNOPSIS\n.B waitless\n\\fICOMMAND\\fR [\\fIOPTION\\fR]... [\\fIPATH\\fR]...\n"
           ".SH DESCRIPTION\nA path is assembly, a disassembly listing, a code object, an offload "
           "bundle, a host binary that embeds bundles, a directory of those, or \\- for standard "
           "input. No GPU is needed.\n.SH COMMANDS\n",
           waitless_version(), purpose);
    for (; *commands; commands++)
        print_man_section(*commands);
    printf(".SH EXIT STATUS\nThe first that applies:\n.PP\n.nf\n");
    for (const char *const *status = statuses; *status; status++)
        print_roff("", *status, "\n");
    printf(".fi\n.SH ENVIRONMENT\n.TP\n.B WAITLESS_LLVM\nThe LLVM installation that expands macros "
           "and decodes machine words.\n.TP\n.B NO_COLOR\nTurns colour off.\n");
    return finish_standard_output();
}

/* A value such as "text|json" lists its own choices; placeholders are in capitals. */
static void print_value_choices(const command_option *option)
{
    if (!option->value || !strchr(option->value, '|'))
        return;
    printf("        --%s) words='", option->name);
    for (const char *choice = option->value; *choice; choice += strspn(choice, "|")) {
        int size = (int)strcspn(choice, "|");
        if (*choice >= 'a')
            printf("%.*s ", size, choice);
        choice += size;
    }
    printf("' ;;\n");
}

static void print_command_completion(const command *subcommand)
{
    option_list list;
    gather_options(subcommand, &list);
    printf("    %s)\n        case $previous in\n", subcommand->name);
    for (size_t i = 0; i < list.count; i++)
        print_value_choices(&list.options[i]);
    printf("        *) [[ $word == -* ]] && words='");
    for (size_t i = 0; i < list.count; i++)
        printf("--%s ", list.options[i].name);
    printf("' ;;\n        esac ;;\n");
}

int print_bash_completion(const command *const *commands)
{
    printf("# Bash completion for waitless; zsh can use it after bashcompinit.\n_waitless() {\n"
           "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=\n"
           "    case ${COMP_WORDS[1]} in\n");
    for (const command *const *at = commands; *at; at++)
        print_command_completion(*at);
    printf("    esac\n    [[ $previous == explain ]] && words=$(\"$1\" explain | cut -d' ' -f1)\n"
           "    ((COMP_CWORD == 1)) && words='");
    for (; *commands; commands++)
        printf("%s ", (*commands)->name);
    printf(
        "--help --version'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
        "complete -o default -F _waitless waitless\n");
    return finish_standard_output();
}
