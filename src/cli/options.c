/* The options that subcommands share. */
#include "options.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_JOBS = 1024,
    MOST_WORKITEMS = 1024,
};

static const char *const format_names[] = {
    [WAITLESS_FORMAT_TEXT] = "text",   [WAITLESS_FORMAT_JSON] = "json",
    [WAITLESS_FORMAT_SARIF] = "sarif", [WAITLESS_FORMAT_HTML] = "html",
    [WAITLESS_FORMAT_DOT] = "dot",
};
#define FORMAT_COUNT (sizeof format_names / sizeof *format_names)

static bool set(invocation *call, waitless_option option, int value)
{
    return succeeded(call->context, waitless_set_option(call->context, option, value));
}

static bool apply_as_target(invocation *call, const char *value)
{
    return succeeded(call->context, waitless_set_as_target(call->context, value));
}

static bool apply_target(invocation *call, const char *value)
{
    return succeeded(call->context, waitless_set_target(call->context, value));
}

static bool apply_wave32(invocation *call, const char *value)
{
    (void)value;
    return set(call, WAITLESS_WAVE_SIZE, 32);
}

static bool apply_wave64(invocation *call, const char *value)
{
    (void)value;
    return set(call, WAITLESS_WAVE_SIZE, 64);
}

static bool apply_kernel(invocation *call, const char *value)
{
    call->selects_kernels = true;
    return succeeded(call->context, waitless_add_kernel_pattern(call->context, value));
}

static bool apply_include(invocation *call, const char *value)
{
    return succeeded(call->context, waitless_add_include_directory(call->context, value));
}

static bool apply_defsym(invocation *call, const char *value)
{
    return succeeded(call->context, waitless_define_symbol(call->context, value));
}

static bool apply_workgroup_size(invocation *call, const char *value)
{
    uint64_t size[3] = {1, 1, 1};
    char *copy = allocated(strdup(value)), *rest = copy;
    bool parsed = true;
    for (size_t i = 0; i < 3 && rest && parsed; i++)
        parsed = parse_number("--workgroup-size", i < 2 ? strsep(&rest, ",") : rest, 1,
                              MOST_WORKITEMS, &size[i]);
    free(copy);
    return parsed && succeeded(call->context,
                               waitless_set_workgroup_size(call->context, (uint32_t)size[0],
                                                           (uint32_t)size[1], (uint32_t)size[2]));
}

static bool apply_lds_bytes(invocation *call, const char *value)
{
    uint64_t bytes;
    return parse_number("--lds-bytes", value, 0, UINT32_MAX, &bytes) &&
           succeeded(call->context, waitless_set_lds_bytes(call->context, (uint32_t)bytes));
}

static bool apply_argument(invocation *call, const char *value)
{
    return succeeded(call->context, waitless_set_argument(call->context, value));
}

static bool apply_tracking(invocation *call, const char *value)
{
    int choice;
    return parse_choice("--tracking", value, (const char *[]){"events", "brackets", NULL},
                        &choice) &&
           set(call, WAITLESS_TRACKING, choice);
}

static bool apply_all_paths(invocation *call, const char *value)
{
    (void)value;
    return set(call, WAITLESS_ALL_PATHS, 1);
}

static bool apply_strict(invocation *call, const char *value)
{
    (void)value;
    return set(call, WAITLESS_STRICT, 1);
}

static bool apply_flat(invocation *call, const char *value)
{
    int choice;
    return parse_choice("--flat", value, (const char *[]){"auto", "generic", "global", NULL},
                        &choice) &&
           set(call, WAITLESS_FLAT, choice);
}

static bool apply_rule(invocation *call, const char *value)
{
    return succeeded(call->context, waitless_set_rule(call->context, value));
}

static bool apply_exclude(invocation *call, const char *value)
{
    return succeeded(call->context, waitless_add_exclusion(call->context, value));
}

static bool apply_no_settings(invocation *call, const char *value)
{
    (void)value;
    waitless_use_settings(call->context, false);
    return true;
}

static bool apply_jobs(invocation *call, const char *value)
{
    uint64_t jobs;
    if (!parse_number("-j", value, 1, MOST_JOBS, &jobs))
        return false;
    call->jobs = (unsigned)jobs;
    return true;
}

static bool apply_output(invocation *call, const char *value)
{
    call->output_path = value;
    return true;
}

static bool apply_colour(invocation *call, const char *value)
{
    return parse_choice("--color", value, (const char *[]){"auto", "always", "never", NULL},
                        &call->colour);
}

static bool apply_format(invocation *call, const char *value)
{
    const char *names[FORMAT_COUNT + 1] = {0};
    waitless_format formats[FORMAT_COUNT] = {0};
    size_t count = 0;
    for (unsigned format = 0; format < FORMAT_COUNT; format++) {
        if (call->subcommand->formats >> format & 1) {
            formats[count] = (waitless_format)format;
            names[count++] = format_names[format];
        }
    }
    int choice;
    if (!parse_choice("--format", value, names, &choice))
        return false;
    call->format = formats[choice];
    return true;
}

static const struct {
    unsigned group;
    command_option option;
} shared_options[] = {
    {TAKES_INPUT,
     {"target", "CHIP",
      "for input that does not say, as gfx942 or gfx90a:xnack-; in a bundle it selects",
      apply_target, 0}},
    {TAKES_INPUT,
     {"wave32", NULL, "waves have 32 lanes, where the input does not say", apply_wave32, 0}},
    {TAKES_INPUT,
     {"wave64", NULL, "waves have 64 lanes, where the input does not say", apply_wave64, 0}},
    {TAKES_INPUT,
     {"kernel", "GLOB", "only functions with a matching name; may be repeated", apply_kernel, 0}},
    {TAKES_INPUT, {"include", "DIR", "where .include looks; may be repeated", apply_include, 'I'}},
    {TAKES_INPUT,
     {"defsym", "NAME=N", "define an assembler symbol; may be repeated", apply_defsym, 0}},
    {TAKES_INPUT,
     {"workgroup-size", "X[,Y[,Z]]", "the work-items that a kernel is launched with",
      apply_workgroup_size, 0}},
    {TAKES_INPUT,
     {"lds-bytes", "N", "the LDS that the host adds at launch; 0 says none", apply_lds_bytes, 0}},
    {TAKES_INPUT,
     {"arg", "NAME=N", "a kernel argument, by name or byte offset; may be repeated", apply_argument,
      0}},
    {TAKES_INPUT, {"no-settings", NULL, "do not read any .waitless.yaml", apply_no_settings, 0}},
    {TAKES_PATHS,
     {"exclude", "GLOB", "leave out the files and directories that match; may be repeated",
      apply_exclude, 0}},
    {TAKES_CHECKS,
     {"as-target", "CHIP", "read the code as if it were for that chip, whatever it says",
      apply_as_target, 0}},
    {TAKES_CHECKS,
     {"rule", "NAME=off|warning|error",
      "what a rule, or a kind of rule, counts as; may be repeated", apply_rule, 0}},
    {TAKES_CHECKS,
     {"strict", NULL, "also report what only some sources demand, and what cannot be proved safe",
      apply_strict, 0}},
    {TAKES_CHECKS, {"all-paths", NULL, "take every path as able to run", apply_all_paths, 0}},
    {TAKES_CHECKS,
     {"tracking", "events|brackets", "track each event (the default), or use LLVM's coarser scheme",
      apply_tracking, 0}},
    {TAKES_CHECKS,
     {"flat", "auto|generic|global", "whether flat_* may reach LDS; auto is global on gfx803 only",
      apply_flat, 0}},
    {TAKES_INPUT, {"jobs", "N", "the most threads to use", apply_jobs, 'j'}},
    {TAKES_OUTPUT, {"output", "FILE", "write there, not to standard output", apply_output, 'o'}},
    {TAKES_OUTPUT,
     {"color", "auto|always|never", "auto is on a terminal, unless NO_COLOR is set", apply_colour,
      0}},
};

static void add(option_list *list, command_option option)
{
    assert(list->count < MOST_OPTIONS);
    list->options[list->count++] = option;
}

void gather_options(const command *subcommand, option_list *list)
{
    list->count = 0;
    for (const command_option *own = subcommand->options; own && own->name; own++)
        add(list, *own);
    unsigned groups =
        subcommand->shared_options | (subcommand->most_paths == SIZE_MAX ? TAKES_PATHS : 0);
    for (size_t i = 0; i < sizeof shared_options / sizeof *shared_options; i++)
        if (groups & shared_options[i].group)
            add(list, shared_options[i].option);

    size_t used = 0;
    for (unsigned format = 0; format < FORMAT_COUNT; format++)
        if (subcommand->formats >> format & 1)
            used += (size_t)snprintf(list->formats + used, sizeof list->formats - used, "%s%s",
                                     used ? "|" : "", format_names[format]);
    if (used)
        add(list,
            (command_option){"format", list->formats, "the default is text", apply_format, 0});
    add(list, (command_option){"help", NULL, "show this help", NULL, 'h'});
}
