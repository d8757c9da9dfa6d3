/* Reads a subcommand's arguments. */
#include "help.h"
#include "options.h"

#include <getopt.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* getopt_long's value for the option at index 0, clear of all letters. */
enum {
    FIRST_LONG = 256
};

typedef struct parser {
    option_list list;
    struct option longs[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 2];
} parser;

static void prepare_parser(const command *subcommand, parser *parse)
{
    gather_options(subcommand, &parse->list);
    char *letter = parse->letters;
    *letter++ = ':'; /* tells a missing value from an unknown option */
    for (size_t i = 0; i < parse->list.count; i++) {
        const command_option *option = &parse->list.options[i];
        parse->longs[i] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                            FIRST_LONG + (int)i};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->value)
            *letter++ = ':';
    }
}

static const command_option *option_for(const parser *parse, int code)
{
    for (size_t i = 0; code && i < parse->list.count; i++)
        if (code == FIRST_LONG + (int)i || code == parse->list.options[i].letter)
            return &parse->list.options[i];
    return NULL;
}

static void complain_of_option(const command *subcommand, const parser *parse, int code,
                               const char *typed)
{
    const command_option *option = option_for(parse, optopt);
    if (option) {
        complain("--%s %s%s", option->name, code == ':' ? "needs a value: " : "takes no value",
                 code == ':' ? option->value : "");
        return;
    }
    char advice[64], name[128];
    (void)snprintf(advice, sizeof advice, "see `waitless %s --help`", subcommand->name);
    if (optopt) {
        complain("unknown option `-%c`; long options start with two dashes; %s", optopt, advice);
        return;
    }
    const char *names[MOST_OPTIONS];
    for (size_t i = 0; i < parse->list.count; i++)
        names[i] = parse->list.options[i].name;
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(typed + 2, "="), typed + 2);
    complain_of_unknown("option", "--", name, names, parse->list.count, advice);
}

/* getopt_long takes any unique prefix, which a new option would one day make ambiguous. */
static bool is_abbreviated(const command_option *option, const char *typed)
{
    return strcspn(typed + 2, "=") != strlen(option->name);
}

static unsigned processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

static bool wants_colour(const invocation *call)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    if (call->colour)
        return call->colour == 1;
    return !call->output_path && isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool check_path_count(const command *subcommand, size_t count)
{
    if (count >= subcommand->least_paths && count <= subcommand->most_paths)
        return true;
    complain("too %s arguments; usage: waitless %s [OPTION]... %s",
             count < subcommand->least_paths ? "few" : "many", subcommand->name,
             subcommand->arguments);
    return false;
}

bool parse_arguments(const command *subcommand, int count, char **arguments, invocation *call,
                     int *status)
{
    parser parse = {0};
    prepare_parser(subcommand, &parse);
    call->subcommand = subcommand;
    call->jobs = processor_count();
    *status = EXIT_TROUBLE;
    opterr = 0;
    for (int code;
         (code = getopt_long(count, arguments, parse.letters, parse.longs, NULL)) != -1;) {
        const command_option *option = option_for(&parse, code);
        if (!option) {
            complain_of_option(subcommand, &parse, code, arguments[optind - 1]);
            return false;
        }
        const char *typed = arguments[optind - (optarg == arguments[optind - 1] ? 2 : 1)];
        if (code >= FIRST_LONG && is_abbreviated(option, typed)) {
            complain("unknown option `%s`; did you mean `--%s`?", typed, option->name);
            return false;
        }
        if (!option->apply) {
            *status = print_command_help(subcommand);
            return false;
        }
        if (!option->apply(call, optarg))
            return false;
    }
    call->paths = arguments + optind;
    call->path_count = (size_t)(count - optind);
    return check_path_count(subcommand, call->path_count) &&
           succeeded(call->context,
                     waitless_set_option(call->context, WAITLESS_COLOUR, wants_colour(call)));
}
