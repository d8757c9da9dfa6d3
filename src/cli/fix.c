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
    else if (settings->flags & WAITLESS_FIX_EXPAND &&
             (settings->in_place || is_first_input(call, call->output_path)))
        complain("--expand drops macros, comments and the arms of conditionals, so it does not "
                 "replace its input; name another file with -o");
    else
        return !settings->diff || may_write_report(call, call->output_path);
    return false;
}

static bool write_result(invocation *call, waitless_fix *fix)
{
    const fix_settings *settings = settings_of(call);
    bool is_object = waitless_fix_is_object(fix);
    bool goes_to_terminal =
        (!call->output_path || strcmp(call->output_path, "-") == 0) && isatty(STDOUT_FILENO);
    if (is_object && !settings->in_place && !settings->diff && goes_to_terminal) {
        complain("a code object is not written to a terminal; name a file with -o, or pass --diff");
        return false;
    }
    if (settings->in_place)
        return !waitless_fix_differs(fix) ||
               write_code(call, call->paths[0], is_object, write_text, fix);
    return settings->diff ? write_output(call, call->output_path, write_diff, fix)
                          : write_code(call, call->output_path, is_object, write_text, fix);
}

/* Nothing more can be done if standard error cannot be written, so failures are passed over. */
static void summarise(invocation *call, waitless_fix *fix)
{
    waitless_report *report = waitless_fix_report(fix);
    size_t most_lines = settings_of(call)->verbose ? SIZE_MAX : USUAL_SUMMARY_LINES;
    if (call->colour != 1 && !isatty(STDERR_FILENO))
        waitless_set_option(call->context, WAITLESS_COLOUR, 0);
    waitless_fix_write_summary(call->context, fix, most_lines, stream_sink, stderr);
    if (waitless_fix_expanding_helps(fix))
        (void)fputs("help: --expand writes the source with no macros or conditions, and each "
                    "instruction on its own line\n",
                    stderr);
    if (waitless_report_verdict(report) == EXIT_CLEAN && !waitless_report_summary(report)->warnings)
        return;
    (void)fprintf(stderr, "\nchecking the output, by its own %s:\n",
                  waitless_fix_is_object(fix) ? "addresses" : "line numbers");
    waitless_report_write(call->context, report, WAITLESS_FORMAT_TEXT, stream_sink, stderr);
}

static int run_fix(invocation *call)
{
    if (!has_one_destination(call))
        return EXIT_TROUBLE;
    if (settings_of(call)->flags & WAITLESS_FIX_ASSUME_NO_FENCES &&
        !(settings_of(call)->flags & WAITLESS_FIX_TIGHTEN)) {
        complain("--assume-no-fences needs --tighten");
        return EXIT_TROUBLE;
    }
    (void)waitless_set_option(call->context, WAITLESS_JOBS, (int)call->jobs);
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
                "  waitless fix --tighten --diff kernel.s\n"
                "  waitless fix kernel.co -o fixed.co\n",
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
    .edits_its_input = true,
    .settings_size = sizeof(fix_settings),
    .run = run_fix,
};
