/* `waitless analyze` */
#include "functions.h"
#include "output.h"
#include "page.h"
#include "timing.h"

#include <stdlib.h>
#include <string.h>

typedef struct analyze_settings {
    timing_settings timing;
    const char *loop, *region, *measured;
    bool has_order;
} analyze_settings;

static bool apply_order(invocation *call, const char *value)
{
    int order;
    ((analyze_settings *)call->settings)->has_order = true;
    return parse_choice("--order", value, (const char *[]){"layout", "executed", NULL}, &order) &&
           succeeded(call->context, waitless_set_option(call->context, WAITLESS_TEXT_ORDER, order));
}

static bool apply_loop(invocation *call, const char *value)
{
    ((analyze_settings *)call->settings)->loop = value;
    return true;
}

static bool apply_region(invocation *call, const char *value)
{
    ((analyze_settings *)call->settings)->region = value;
    return true;
}

static bool apply_measured(invocation *call, const char *value)
{
    ((analyze_settings *)call->settings)->measured = value;
    return true;
}

static bool apply_lines(invocation *call, const char *value)
{
    size_t length = strcspn(value, "-:");
    if (!value[length]) {
        complain("--lines takes FIRST-LAST, not `%s`", value);
        return false;
    }
    uint64_t *first = number_for(call, WAITLESS_FIRST_LINE);
    char *text = allocated(strndup(value, length));
    bool valid = parse_number("--lines", text, 1, UINT32_MAX, first) &&
                 parse_number("--lines", value + length + 1, *first, UINT32_MAX,
                              number_for(call, WAITLESS_LAST_LINE));
    free(text);
    return valid;
}

static bool apply_view(invocation *call, const char *value)
{
    static const uint64_t bits[] = {0, WAITLESS_VIEW_LISTING, WAITLESS_VIEW_TIMELINE};
    int view = 0;
    bool known = parse_choice("--view", value,
                              (const char *[]){"summary", "listing", "timeline", NULL}, &view);
    *number_for(call, WAITLESS_VIEWS) |= bits[view];
    return known;
}

static bool configure(invocation *call, waitless_analysis *analysis)
{
    const analyze_settings *settings = call->settings;
    waitless_context *context = call->context;
    if (settings->region && settings->timing.numbers[WAITLESS_FIRST_LINE]) {
        complain("give --region or --lines, not both");
        return false;
    }
    waitless_status status = WAITLESS_OK;
    if (!settings->has_order)
        status = waitless_set_option(context, WAITLESS_TEXT_ORDER, WAITLESS_EXECUTED_IF_UNLABELLED);
    if (settings->loop && status == WAITLESS_OK)
        status = waitless_analysis_select_loop(context, analysis, settings->loop);
    if (settings->region && status == WAITLESS_OK)
        status = waitless_analysis_select_region(context, analysis, settings->region);
    if (settings->measured && status == WAITLESS_OK)
        status = waitless_analysis_load_measured(context, analysis, settings->measured);
    return succeeded(context, status);
}

static waitless_status analyze_function(waitless_context *context, const waitless_module *module,
                                        size_t function, const void *analysis, void **result)
{
    waitless_analysis *part;
    waitless_status status = waitless_analysis_branch(context, analysis, &part);
    *result = part;
    return status == WAITLESS_OK ? waitless_analyze(context, module, function, part) : status;
}

static waitless_status merge_part(waitless_context *context, void *analysis, void *part)
{
    return waitless_analysis_merge(context, analysis, part);
}

static void discard_part(void *part)
{
    waitless_analysis_free(part);
}

static waitless_status write_analysis(invocation *call, void *analysis, waitless_sink *sink,
                                      void *user)
{
    return waitless_analysis_write(call->context, analysis, call->format, sink, user);
}

static bool confirm_for_page(invocation *call, waitless_report *report, void *analysis)
{
    return !waitless_report_summary(report)->functions ||
           succeeded(call->context, waitless_analysis_confirm(call->context, analysis));
}

static int analyze_files(invocation *call, const waitless_model *model, waitless_analysis *analysis)
{
    if (call->format == WAITLESS_FORMAT_HTML)
        return run_page(call, (page_plan){.model = model,
                                          .analysis = analysis,
                                          .subject = analysis,
                                          .finish = confirm_for_page});
    int status = collect_functions(
        call, &(collection){analyze_function, merge_part, discard_part, analysis});
    if (status == EXIT_TROUBLE && !waitless_analysis_result(analysis, 0))
        return status;
    if (status == EXIT_CLEAN &&
        !succeeded(call->context, waitless_analysis_confirm(call->context, analysis)))
        return EXIT_TROUBLE;
    if (!write_output(call, call->output_path, write_analysis, analysis) || status == EXIT_TROUBLE)
        return EXIT_TROUBLE;
    int verdict = waitless_analysis_verdict(analysis);
    return verdict == EXIT_CLEAN ? status : verdict;
}

static int run_analyze(invocation *call)
{
    waitless_model *model = make_model(call);
    waitless_analysis *analysis = model ? make_analysis(call, model) : NULL;
    bool ready = analysis && configure(call, analysis);
    int status = ready ? analyze_files(call, model, analysis) : EXIT_TROUBLE;
    waitless_analysis_free(analysis);
    waitless_model_free(model);
    return status;
}

const command analyze_command = {
    .name = "analyze",
    .arguments = "FILE...",
    .summary = "predict clocks, and name the bottleneck",
    .examples =
        "  waitless analyze kernel.s\n"
        "  waitless analyze --kernel gemm --loop .LBB0_2 --memory l2 --view listing gemm.s\n"
        "  waitless analyze --target gfx950 --waves 1 --iterations 100 block.s\n",
    .options =
        (const command_option[]){
            ROUTE_OPTIONS,
            {"order", "layout|executed",
             "how the text lists instructions; executed if it has no label", apply_order, 0},
            {"loop", "LABEL", "analyse just this loop", apply_loop, 0},
            {"lines", "FIRST-LAST", "analyse just these lines", apply_lines, 0},
            {"region", "NAME", "analyse just this LLVM-MCA-BEGIN region", apply_region, 0},
            {"measured", "DIR", "show the stalls of this rocprofv3 thread trace too",
             apply_measured, 0},
            MEMORY_OPTION,
            MODEL_FILE_OPTION,
            {"view", "summary|listing|timeline", "what to show after the summary; may be repeated",
             apply_view, 0},
            {0},
        },
    .shared_options = TAKES_INPUT | TAKES_CHECKS | TAKES_OUTPUT,
    .formats = 1u << WAITLESS_FORMAT_TEXT | 1u << WAITLESS_FORMAT_JSON | 1u << WAITLESS_FORMAT_HTML,
    .least_paths = 1,
    .most_paths = SIZE_MAX,
    .settings_size = sizeof(analyze_settings),
    .run = run_analyze,
};
