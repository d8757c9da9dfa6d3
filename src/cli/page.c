#include "page.h"

#include "functions.h"
#include "output.h"

enum {
    MOST_CLEAN_BYTES = 12 << 20
};

typedef struct page_maker {
    page_plan plan;
    waitless_page *page;
    waitless_report *report;
    size_t clean_bytes; /* of the listings of functions with no finding */
} page_maker;

static uint64_t finding_count(waitless_report *report)
{
    return waitless_report_summary(report)->errors + waitless_report_summary(report)->warnings;
}

/* The default analysis lasts for one function, so that a large folder's results do not pile up. */
static waitless_status add_timed(waitless_context *context, const waitless_module *module,
                                 size_t function, const page_maker *maker, waitless_traces *traces)
{
    const page_plan *plan = &maker->plan;
    if (plan->analysis)
        return waitless_page_add(context, maker->page, module, function, plan->analysis, traces);
    waitless_analysis *analysis;
    waitless_status status = waitless_analysis_new(context, plan->model, &analysis);
    if (status == WAITLESS_OK)
        status = waitless_analysis_set(context, analysis, WAITLESS_WAVES, plan->waves);
    if (status == WAITLESS_OK)
        status = waitless_page_add(context, maker->page, module, function, analysis, traces);
    waitless_analysis_free(analysis);
    return status;
}

static waitless_status add_listing(invocation *call, const waitless_module *module, size_t function,
                                   const page_maker *maker)
{
    const page_plan *plan = &maker->plan;
    if (waitless_page_is_full(maker->page))
        return waitless_page_add(call->context, maker->page, module, function, NULL, NULL);
    waitless_traces *traces;
    waitless_status status =
        plan->trace
            ? plan->trace(call, module, function, plan->subject, &traces)
            : waitless_trace(call->context, module, function, plan->model,
                             WAITLESS_FEWEST_INSTRUCTIONS, plan->waves ? plan->waves : 1, &traces);
    if (status != WAITLESS_OK)
        return status;
    status = traces ? add_timed(call->context, module, function, maker, traces)
                    : waitless_page_add_name(call->context, maker->page, module, function,
                                             "no listing: it lacks a block that was named");
    waitless_traces_free(traces);
    return status;
}

static waitless_status add_function(invocation *call, const waitless_module *module,
                                    size_t function, void *subject)
{
    page_maker *maker = subject;
    const page_plan *plan = &maker->plan;
    uint64_t findings_before = finding_count(maker->report);
    waitless_status status = waitless_check(call->context, module, function, maker->report);
    if (status != WAITLESS_OK)
        return status;
    bool is_dull = plan->favours_findings && finding_count(maker->report) == findings_before;
    if (is_dull && maker->clean_bytes > MOST_CLEAN_BYTES)
        return waitless_page_add_name(call->context, maker->page, module, function,
                                      "no listing: it has no finding, and the room is kept for "
                                      "those that do; choose it with --kernel");
    size_t size_before = waitless_page_size(maker->page);
    status = add_listing(call, module, function, maker);
    maker->clean_bytes += is_dull ? waitless_page_size(maker->page) - size_before : 0;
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
    page_maker maker = {.plan = plan};
    bool ready = succeeded(context, waitless_page_new(context, &maker.page)) &&
                 succeeded(context, waitless_report_new(context, &maker.report));
    int status = ready ? make_page(call, &maker) : EXIT_TROUBLE;
    waitless_report_free(maker.report);
    waitless_page_free(maker.page);
    return status;
}
