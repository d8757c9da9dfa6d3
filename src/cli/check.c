/* `waitless check` */
#include "output.h"
#include "page.h"
#include "sweep.h"

typedef struct check_settings {
    const char *baseline, *new_baseline;
    int keeps_input_order;
} check_settings;

static bool apply_show_state(invocation *call, const char *value)
{
    (void)value;
    return succeeded(call->context, waitless_set_option(call->context, WAITLESS_SHOW_STATE, 1));
}

static bool apply_sort(invocation *call, const char *value)
{
    check_settings *settings = call->settings;
    return parse_choice("--sort", value, (const char *[]){"exposure", "position", NULL},
                        &settings->keeps_input_order);
}

static bool apply_baseline(invocation *call, const char *value)
{
    ((check_settings *)call->settings)->baseline = value;
    return true;
}

static bool apply_write_baseline(invocation *call, const char *value)
{
    ((check_settings *)call->settings)->new_baseline = value;
    return true;
}

static waitless_status write_report(invocation *call, void *report, waitless_sink *sink, void *user)
{
    return waitless_report_write(call->context, report, call->format, sink, user);
}

static waitless_status write_baseline(invocation *call, void *report, waitless_sink *sink,
                                      void *user)
{
    const check_settings *settings = call->settings;
    return waitless_report_write_baseline(call->context, report, settings->new_baseline, sink,
                                          user);
}

static bool finish_report(invocation *call, waitless_report *report, void *subject)
{
    const check_settings *settings = subject;
    waitless_report_keep_input_order(report, settings->keeps_input_order);
    const char *baseline = settings->baseline;
    if (settings->new_baseline) {
        if (waitless_report_summary(report)->unreadable) {
            complain("%s was not written, since some input could not be read",
                     settings->new_baseline);
            return false;
        }
        if (!write_output(call, settings->new_baseline, write_baseline, report))
            return false;
        baseline = settings->new_baseline;
    }
    return !baseline || succeeded(call->context,
                                  waitless_report_apply_baseline(call->context, report, baseline));
}

static int run_check(invocation *call)
{
    const check_settings *settings = call->settings;
    if (would_overwrite_input(call, call->output_path) ||
        would_overwrite_input(call, settings->new_baseline))
        return EXIT_TROUBLE;
    if (call->format == WAITLESS_FORMAT_HTML)
        return run_page(call, (page_plan){.subject = call->settings,
                                          .finish = finish_report,
                                          .favours_findings = true});
    waitless_report *report = sweep(call, waitless_check);
    if (!report)
        return EXIT_TROUBLE;
    bool written = finish_report(call, report, call->settings) &&
                   write_output(call, call->output_path, write_report, report);
    int status = written ? waitless_report_verdict(report) : EXIT_TROUBLE;
    waitless_report_free(report);
    return status;
}

const command check_command = {
    .name = "check",
    .arguments = "PATH...",
    .summary = "find missing waits and hazard cures",
    .examples = "  waitless check kernel.s\n"
                "  waitless check --target gfx942 -I include --defsym TILE=64 gemm.s\n"
                "  waitless check --target gfx90a --kernel '*gemv*' librocblas.so\n"
                "  waitless check kernels/ --baseline waitless.json --format sarif -o out.sarif\n",
    .options =
        (const command_option[]){
            {"show-state", NULL, "print what is in flight at each line", apply_show_state, 0},
            {"sort", "exposure|position",
             "the most exposed findings first (the default), or as in the input", apply_sort, 0},
            {"baseline", "FILE", "silence the findings that it holds", apply_baseline, 0},
            {"write-baseline", "FILE", "accept today's findings, and store them there",
             apply_write_baseline, 0},
            {0},
        },
    .shared_options = TAKES_INPUT | TAKES_CHECKS | TAKES_OUTPUT,
    .formats = 1u << WAITLESS_FORMAT_TEXT | 1u << WAITLESS_FORMAT_JSON |
               1u << WAITLESS_FORMAT_SARIF | 1u << WAITLESS_FORMAT_HTML,
    .least_paths = 1,
    .most_paths = SIZE_MAX,
    .settings_size = sizeof(check_settings),
    .run = run_check,
};
