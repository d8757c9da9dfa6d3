/* `waitless diff` */
#include "output.h"
#include "timing.h"

#include <string.h>

typedef struct diff_settings {
    timing_settings timing;
    unsigned flags;
} diff_settings;

static bool apply_no_alias(invocation *call, const char *value)
{
    (void)value;
    ((diff_settings *)call->settings)->flags |= WAITLESS_DIFF_ASSUME_NO_ALIAS;
    return true;
}

static bool apply_no_fences(invocation *call, const char *value)
{
    (void)value;
    ((diff_settings *)call->settings)->flags |= WAITLESS_DIFF_ASSUME_NO_FENCES;
    return true;
}

static bool apply_full_timing(invocation *call, const char *value)
{
    (void)value;
    ((diff_settings *)call->settings)->flags |= WAITLESS_DIFF_FULL_TIMING;
    return true;
}

typedef struct compared {
    const waitless_input *old, *new;
    const waitless_analysis *timing;
    waitless_diff *diff;
} compared;

static waitless_status write_diff(invocation *call, void *subject, waitless_sink *sink, void *user)
{
    const compared *both = subject;
    return call->format == WAITLESS_FORMAT_HTML
               ? waitless_diff_write_page(call->context, both->diff, both->old, both->new,
                                          both->timing, sink, user)
               : waitless_diff_write(call->context, both->diff, call->format, sink, user);
}

static int report_diff(invocation *call, compared *both)
{
    waitless_diff *diff = both->diff;
    const waitless_gap *gap;
    for (size_t i = 0; (gap = waitless_report_gap(waitless_diff_report(diff), i)); i++)
        if (!gap->function)
            complain("%s", gap->reason);
    if (!succeeded(call->context, waitless_confirm_kernel_patterns(call->context)) ||
        !write_output(call, call->output_path, write_diff, both))
        return EXIT_TROUBLE;
    return waitless_diff_verdict(diff);
}

static int compare_files(invocation *call, const waitless_analysis *timing)
{
    unsigned flags = ((const diff_settings *)call->settings)->flags;
    if (call->format != WAITLESS_FORMAT_JSON)
        flags |= WAITLESS_DIFF_NO_TIMING_IF_UNCHANGED;
    waitless_input *old = NULL, *new = NULL;
    waitless_diff *diff = NULL;
    waitless_status status = waitless_open_file(call->context, call->paths[0], &old);
    if (status == WAITLESS_OK)
        status = waitless_open_file(call->context, call->paths[1], &new);
    if (status == WAITLESS_OK)
        status = waitless_diff_inputs(call->context, old, new, timing, flags, &diff);
    bool is_trouble = status != WAITLESS_NO_CODE && status != WAITLESS_UNSUPPORTED;
    int verdict = is_trouble ? EXIT_TROUBLE : EXIT_NOT_ANALYSED;
    if (succeeded(call->context, status))
        verdict = report_diff(call, &(compared){old, new, timing, diff});
    waitless_diff_free(diff);
    waitless_input_free(new);
    waitless_input_free(old);
    return verdict;
}

static int run_diff(invocation *call)
{
    if (strcmp(call->paths[0], "-") == 0 && strcmp(call->paths[1], "-") == 0) {
        complain("only one of the two versions can come from standard input");
        return EXIT_TROUBLE;
    }
    waitless_model *model = may_write_report(call, call->output_path) ? make_model(call) : NULL;
    waitless_analysis *timing = model ? make_analysis(call, model) : NULL;
    int verdict = timing ? compare_files(call, timing) : EXIT_TROUBLE;
    waitless_analysis_free(timing);
    waitless_model_free(model);
    return verdict;
}

const command diff_command = {
    .name = "diff",
    .arguments = "OLD NEW",
    .summary = "prove that an edit computes the same, and show what it gains",
    .examples = "  waitless diff before.s after.s\n"
                "  waitless diff --assume-no-alias --kernel 'gemm*' shipped.co tuned.s\n"
                "  git show HEAD:kernel.s | waitless diff - kernel.s\n",
    .options =
        (const command_option[]){
            {"assume-no-alias", NULL, "accesses through different pointer arguments do not overlap",
             apply_no_alias, 0},
            {"assume-no-fences", NULL, "the code has no fences, flags or volatile accesses",
             apply_no_fences, 0},
            {"full-timing", NULL, "simulate every wave, however large the code", apply_full_timing,
             0},
            ROUTE_OPTIONS,
            MEMORY_OPTION,
            MODEL_FILE_OPTION,
            {0},
        },
    .shared_options = TAKES_INPUT | TAKES_CHECKS | TAKES_OUTPUT,
    .formats = 1u << WAITLESS_FORMAT_TEXT | 1u << WAITLESS_FORMAT_JSON | 1u << WAITLESS_FORMAT_HTML,
    .least_paths = 2,
    .most_paths = 2,
    .settings_size = sizeof(diff_settings),
    .run = run_diff,
};
