#include "page.h"

#include "functions.h"
#include "output.h"

enum {
    MOST_CLEAN_FUNCTIONS = 10
};

typedef struct page_maker {
    page_plan plan;
    waitless_page *page;
    waitless_report *report;
    size_t clean_functions;
} page_maker;

static uint64_t finding_count(waitless_report *report)
{
    return waitless_report_summary(report)->errors + waitless_report_summary(report)->warnings;
}

static waitless_status add_function(invocation *call, const waitless_module *module,
                                    size_t function, void *subject)
{
    page_maker *maker = subject;
    const page_plan *plan = &maker->plan;
    uint64_t findings_before = finding_count(maker->report);
    waitless_status status = waitless_check(call->context, module, function, maker->report);
    bool is_dull = plan->favours_findings && finding_count(maker->report) == findings_before;
    if (status != WAITLESS_OK || (is_dull && maker->clean_functions++ >= MOST_CLEAN_FUNCTIONS))
        return status;
    waitless_traces *traces;
    status = plan->trace ? plan->trace(call, module, function, plan->subject, &traces)
                         : waitless_trace(call->context, module, function, plan->model,
                                          WAITLESS_FEWEST_INSTRUCTIONS, 1, &traces);
    if (status == WAITLESS_OK && traces)
        status =
            waitless_page_add(call->context, maker->page, module, function, plan->analysis, traces);
    waitless_traces_free(traces);
    return status;
}

static waitless_status write_page(invocation *call, void *subject, waitless_sink *sink, void *user)
{
    const page_maker *maker = subject;
    return waitless_page_write(call->context, maker->page, maker->report, sink, user);
}

static int make_page(invocation *call, page_maker *maker)
{
    call->failures = maker->report;
    int status = visit_functions(call, add_function, maker);
    call->failures = NULL;
    if (status == EXIT_TROUBLE && waitless_report_summary(maker->report)->functions == 0)
        return status;
    if ((maker->plan.finish && !maker->plan.finish(call, maker->report, maker->plan.subject)) ||
        !write_output(call, call->output_path, write_page, maker))
        return EXIT_TROUBLE;
    return status == EXIT_TROUBLE ? status : waitless_report_verdict(maker->report);
}

int run_page(invocation *call, page_plan plan)
{
    waitless_context *context = call->context;
    waitless_analysis *own = NULL;
    page_maker maker = {.plan = plan};
    bool ready =
        succeeded(context, waitless_page_new(context, &maker.page)) &&
        succeeded(context, waitless_report_new(context, &maker.report)) &&
        (plan.analysis || succeeded(context, waitless_analysis_new(context, plan.model, &own)));
    maker.plan.analysis = plan.analysis ? plan.analysis : own;
    int status = ready ? make_page(call, &maker) : EXIT_TROUBLE;
    waitless_analysis_free(own);
    waitless_report_free(maker.report);
    waitless_page_free(maker.page);
    return status;
}
