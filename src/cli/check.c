/* `waitless check` */
#include "functions.h"
#include "output.h"
#include "page.h"
#include "sweep.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct check_settings {
    const char *baseline, *new_baseline, *dump;
    int keeps_input_order;
    bool shows_all, prunes;
    uint64_t cause; /* as the text numbers them, from 1; or 0 */
} check_settings;

static bool apply_no_races(invocation *call, const char *value)
{
    (void)value;
    return succeeded(call->context, waitless_set_option(call->context, WAITLESS_NO_RACES, 1));
}

static bool apply_show_state(invocation *call, const char *value)
{
    (void)value;
    return succeeded(call->context, waitless_set_option(call->context, WAITLESS_SHOW_STATE, 1));
}

static bool apply_dump(invocation *call, const char *value)
{
    check_settings *settings = call->settings;
    settings->dump = value;
    return true;
}

static bool apply_sort(invocation *call, const char *value)
{
    check_settings *settings = call->settings;
    return parse_choice("--sort", value, (const char *[]){"exposure", "position", NULL},
                        &settings->keeps_input_order);
}

static bool apply_all(invocation *call, const char *value)
{
    (void)value;
    ((check_settings *)call->settings)->shows_all = true;
    return true;
}

static bool apply_skip_non_gpu(invocation *call, const char *value)
{
    (void)value;
    call->skips_non_gpu = true;
    return true;
}

static bool apply_cause(invocation *call, const char *value)
{
    check_settings *settings = call->settings;
    return parse_number("--cause", value, 1, UINT32_MAX, &settings->cause);
}

static bool apply_prune_baseline(invocation *call, const char *value)
{
    (void)value;
    ((check_settings *)call->settings)->prunes = true;
    return true;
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

typedef struct applied_baseline {
    waitless_report *report;
    size_t index;
} applied_baseline;

static waitless_status write_pruned(invocation *call, void *subject, waitless_sink *sink,
                                    void *user)
{
    const applied_baseline *baseline = subject;
    return waitless_report_write_pruned_baseline(call->context, baseline->report, baseline->index,
                                                 sink, user);
}

static bool prune_baselines(invocation *call, waitless_report *report)
{
    applied_baseline baseline = {report, 0};
    for (const char *path; (path = waitless_report_baseline(report, baseline.index));
         baseline.index++)
        if (!rewrite_file(call, path, write_pruned, &baseline))
            return false;
    if (baseline.index == 0)
        complain("--prune-baseline needs a baseline, from --baseline or .waitless.yaml");
    else
        complain("stale entries dropped from the baseline: %" PRIu64,
                 waitless_report_summary(report)->stale);
    return baseline.index != 0;
}

static bool use_baselines(invocation *call, waitless_report *report)
{
    const check_settings *settings = call->settings;
    const char *fresh = settings->new_baseline;
    if ((fresh || settings->prunes) && waitless_report_summary(report)->unreadable) {
        complain("%s was not written, since some input could not be read",
                 fresh ? fresh : "the baseline");
        return false;
    }
    if (fresh && !write_output(call, fresh, write_baseline, report))
        return false;
    const char *path = fresh ? fresh : settings->baseline;
    if (!succeeded(call->context, waitless_report_apply_baseline(call->context, report, path)))
        return false;
    if (!settings->prunes && waitless_report_summary(report)->stale)
        complain("the baseline has stale entries, which --prune-baseline drops");
    return !settings->prunes || prune_baselines(call, report);
}

/* If a kernel that was asked for has not been checked, the report must not say "passed". */
static void report_unmatched_patterns(invocation *call, waitless_report *report)
{
    const waitless_gap *gap;
    for (size_t i = 0; (gap = waitless_report_gap(report, i)); i++)
        if (!gap->function)
            return; /* the kernel may be in that file */
    waitless_status status = waitless_confirm_kernel_patterns(call->context);
    if (!succeeded(call->context, status))
        (void)waitless_report_failure(call->context, report, NULL, status);
}

static bool finish_report(invocation *call, waitless_report *report, void *subject)
{
    const check_settings *settings = subject;
    report_unmatched_patterns(call, report);
    if (!use_baselines(call, report))
        return false;
    waitless_report_keep_input_order(report, settings->keeps_input_order);
    waitless_report_show_all(report, settings->shows_all);
    if (!settings->cause)
        return true;
    if (!waitless_report_cause(report, settings->cause - 1)) {
        complain("there is no cause %" PRIu64 "; the report without --cause numbers them",
                 settings->cause);
        return false;
    }
    waitless_report_show_cause(report, settings->cause - 1);
    return true;
}

static waitless_status dump_function(invocation *call, const waitless_module *module,
                                     size_t function, void *stream)
{
    const check_settings *settings = call->settings;
    return waitless_dump(call->context, module, function, settings->dump, stream_sink, stream);
}

static int run_dump(invocation *call)
{
    if (call->output_path || call->format != WAITLESS_FORMAT_TEXT) {
        complain("--dump prints text on standard output, so it takes no -o or --format");
        return EXIT_TROUBLE;
    }
    int status = visit_functions(call, dump_function, stdout);
    return status == EXIT_CLEAN ? finish_standard_output() : status;
}

static int run_check(invocation *call)
{
    const check_settings *settings = call->settings;
    if (settings->dump)
        return run_dump(call);
    if (!may_write_report(call, call->output_path) ||
        !may_write_report(call, settings->new_baseline))
        return EXIT_TROUBLE;
    if (settings->cause && call->format != WAITLESS_FORMAT_TEXT) {
        complain("--cause is for text; in other formats every finding names its cause");
        return EXIT_TROUBLE;
    }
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
    if (status == EXIT_NOT_ANALYSED && call->skips_non_gpu && !waitless_report_gap(report, 0))
        status = EXIT_CLEAN;
    waitless_report_free(report);
    return status;
}

const command check_command = {
    .name = "check",
    .arguments = "PATH...",
    .summary = "find missing waits, hazards and races",
    .examples = "  waitless check kernel.s\n"
                "  waitless check --target gfx942 -I include --defsym TILE=64 gemm.s\n"
                "  waitless check --target gfx90a --kernel '*gemv*' librocblas.so\n"
                "  waitless check kernels/ --baseline waitless.json --format sarif -o out.sarif\n",
    .options =
        (const command_option[]){
            {"no-races", NULL,
             "do not compare waves, which takes most of the time on a large library",
             apply_no_races, 0},
            {"show-state", NULL, "print what is in flight at each line", apply_show_state, 0},
            {"dump", "PASS",
             "print one analysis instead: graph, effects, liveness, values, lanes, waits or paths",
             apply_dump, 0},
            {"sort", "exposure|position",
             "the most exposed findings first (the default), or as in the input", apply_sort, 0},
            {"all", NULL, "show every finding, where a long report would show each cause once",
             apply_all, 0},
            {"cause", "N", "show every finding of that cause, and no other", apply_cause, 0},
            {"baseline", "FILE", "silence the findings that it holds", apply_baseline, 0},
            {"write-baseline", "FILE", "accept today's findings, and store them there",
             apply_write_baseline, 0},
            {"prune-baseline", NULL, "drop the baseline's entries that no longer match",
             apply_prune_baseline, 0},
            {"skip-non-gpu", NULL, "pass over files of macros alone, or for another processor",
             apply_skip_non_gpu, 0},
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
