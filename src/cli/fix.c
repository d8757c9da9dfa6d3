/* `waitless fix` */
#include "output.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    USUAL_SUMMARY_LINES = 20,
};

typedef struct fix_settings {
    unsigned flags;
    bool in_place, diff, verbose;
} fix_settings;

static fix_settings *settings_of(invocation *call)
{
    return call->settings;
}

static bool apply_tighten(invocation *call, const char *value)
{
    (void)value;
    settings_of(call)->flags |= WAITLESS_FIX_TIGHTEN;
    return true;
}

static bool apply_no_fences(invocation *call, const char *value)
{
    (void)value;
    settings_of(call)->flags |= WAITLESS_FIX_ASSUME_NO_FENCES;
    return true;
}

static bool apply_expand(invocation *call, const char *value)
{
    (void)value;
    settings_of(call)->flags |= WAITLESS_FIX_EXPAND;
    return true;
}

static bool apply_in_place(invocation *call, const char *value)
{
    (void)value;
    settings_of(call)->in_place = true;
    return true;
}

static bool apply_diff(invocation *call, const char *value)
{
    (void)value;
    settings_of(call)->diff = true;
    return true;
}

static bool apply_verbose(invocation *call, const char *value)
{
    (void)value;
    settings_of(call)->verbose = true;
    return true;
}

static waitless_status write_text(invocation *call, void *fix, waitless_sink *sink, void *user)
{
    return waitless_fix_write_text(call->context, fix, sink, user);
}

static waitless_status write_diff(invocation *call, void *fix, waitless_sink *sink, void *user)
{
    return waitless_fix_write_diff(call->context, fix, sink, user);
}

static bool is_stream(const char *path)
{
    struct stat file;
    return strcmp(path, "-") == 0 ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
}

static bool has_one_destination(invocation *call)
{
    const fix_settings *settings = settings_of(call);
    if (settings->in_place && (settings->diff || call->output_path))
        complain("--in-place cannot be used with %s", settings->diff ? "--diff" : "-o");
    else if (settings->in_place && is_stream(call->paths[0]))
        complain("--in-place needs a file, not standard input or a pipe");
    else
        return !settings->diff || !would_overwrite_input(call, call->output_path);
    return false;
}

static bool write_result(invocation *call, waitless_fix *fix)
{
    const fix_settings *settings = settings_of(call);
    if (settings->in_place)
        return !waitless_fix_differs(fix) || write_output(call, call->paths[0], write_text, fix);
    return write_output(call, call->output_path, settings->diff ? write_diff : write_text, fix);
}

/* Nothing more can be done if standard error cannot be written, so failures are passed over. */
static void summarise(invocation *call, waitless_fix *fix)
{
    waitless_report *report = waitless_fix_report(fix);
    size_t most_lines = settings_of(call)->verbose ? SIZE_MAX : USUAL_SUMMARY_LINES;
    if (call->colour != 1 && !isatty(STDERR_FILENO))
        waitless_set_option(call->context, WAITLESS_COLOUR, 0);
    waitless_fix_write_summary(call->context, fix, most_lines, stream_sink, stderr);
    if (waitless_report_verdict(report) == EXIT_CLEAN && !waitless_report_summary(report)->warnings)
        return;
    (void)fputs("\nchecking the output, by its own line numbers:\n", stderr);
    waitless_report_write(call->context, report, WAITLESS_FORMAT_TEXT, stream_sink, stderr);
}

static int run_fix(invocation *call)
{
    if (!has_one_destination(call))
        return EXIT_TROUBLE;
    waitless_input *input = NULL;
    waitless_fix *fix = NULL;
    waitless_status status = waitless_open_file(call->context, call->paths[0], &input);
    if (status == WAITLESS_OK)
        status = waitless_fix_input(call->context, input, settings_of(call)->flags, &fix);
    waitless_input_free(input);
    if (!succeeded(call->context, status))
        return status == WAITLESS_NO_CODE ? EXIT_NOT_ANALYSED : EXIT_TROUBLE;

    int verdict = EXIT_TROUBLE;
    if (write_result(call, fix)) {
        summarise(call, fix);
        verdict = waitless_report_verdict(waitless_fix_report(fix));
    }
    waitless_fix_free(fix);
    return verdict;
}

const command fix_command = {
    .name = "fix",
    .arguments = "FILE",
    .summary = "add missing waits and hazard cures, and optionally wait less",
    .examples = "  waitless fix kernel.s -o fixed.s\n"
                "  waitless fix --target gfx942 --in-place kernel.s\n"
                "  waitless fix --tighten --diff kernel.s\n",
    .options =
        (const command_option[]){
            {"tighten", NULL, "also drop, sink, merge and shorten waits where nothing could tell",
             apply_tighten, 0},
            {"assume-no-fences", NULL,
             "with --tighten: the code has no fences, flags or volatile accesses", apply_no_fences,
             0},
            {"expand", NULL, "write the source with its macros and includes expanded", apply_expand,
             0},
            {"in-place", NULL, "replace the file", apply_in_place, 'i'},
            {"diff", NULL, "print a patch instead of the whole file", apply_diff, 0},
            {"verbose", NULL, "list every change in the summary", apply_verbose, 'v'},
            {0},
        },
    .shared_options = TAKES_INPUT | TAKES_CHECKS | TAKES_OUTPUT,
    .least_paths = 1,
    .most_paths = 1,
    .settings_size = sizeof(fix_settings),
    .run = run_fix,
};
