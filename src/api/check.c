/* Checking and listing functions into a report. */
#include "api/internal.h"

#include "waits/check_waits.h"

typedef struct function_request {
    const waitless_module *module;
    size_t function;
    wls_report *report;
    wls_status (*examine)(waitless_context *context, const wls_cfg *cfg, wls_origin origin,
                          wls_report *report);
} function_request;

static wls_status check_function(waitless_context *context, const wls_cfg *cfg, wls_origin origin,
                                 wls_report *report)
{
    wls_findings findings;
    WLS_TRY(wls_check_function(cfg, &context->check, &context->keep, &context->scratch, &findings,
                               &context->error));
    if (context->show_state) {
        const char **states =
            WLS_NEW_ARRAY(&context->keep, const char *, cfg->function->instruction_count);
        wls_pass pass = {cfg,       &context->check, &context->keep, &context->scratch,
                         &findings, &context->error};
        WLS_TRY(wls_describe_wait_states(&pass, states));
        wls_report_states(report, origin, cfg->function, states);
    }
    wls_report_unreachable(report, cfg);
    wls_report_findings(report, origin, cfg->function, &findings, &context->scratch);
    return WLS_OK;
}

static wls_status list_function(waitless_context *context, const wls_cfg *cfg, wls_origin origin,
                                wls_report *report)
{
    (void)context;
    wls_report_listed(report, origin, cfg->function);
    return WLS_OK;
}

static wls_status examine_function(waitless_context *context, void *arguments)
{
    const function_request *request = arguments;
    wls_origin origin;
    WLS_TRY(wls_origin_of(context, request->module, request->function, &origin));
    wls_cfg cfg;
    wls_status status = wls_prepare_selected(context, request->module, request->function, &cfg);
    if (status == WLS_OK)
        status = request->examine(context, &cfg, origin, request->report);
    if (status == WLS_OK || status == WLS_ERR_NO_MEMORY)
        return status;
    wls_report_function_gap(request->report, origin, context->error.message);
    return WLS_OK;
}

/* Whatever the caller does about the failure, the report must not pass as clean. */
static waitless_status examine(waitless_context *context, function_request request)
{
    waitless_status status = wls_call(context, examine_function, &request);
    request.report->is_incomplete |= status == WAITLESS_NO_MEMORY;
    return status;
}

waitless_status waitless_check(waitless_context *context, const waitless_module *module,
                               size_t function, waitless_report *report)
{
    return examine(context, (function_request){module, function, &report->report, check_function});
}

waitless_status waitless_list(waitless_context *context, const waitless_module *module,
                              size_t function, waitless_report *report)
{
    return examine(context, (function_request){module, function, &report->report, list_function});
}

static waitless_status check_module(waitless_context *context, const waitless_input *input,
                                    size_t index, waitless_report *report)
{
    waitless_module *module;
    waitless_status status = waitless_open_module(context, input, index, &module);
    if (status != WAITLESS_OK)
        return waitless_report_failure(context, report, input->name, status);
    for (size_t i = 0; i < waitless_function_count(module) && status == WAITLESS_OK; i++)
        status = waitless_check(context, module, i, report);
    waitless_module_free(module);
    return status;
}

waitless_status waitless_check_input(waitless_context *context, const waitless_input *input,
                                     waitless_report *report)
{
    waitless_status status = WAITLESS_OK;
    for (size_t i = 0; i < waitless_module_count(input) && status == WAITLESS_OK; i++)
        status = check_module(context, input, i, report);
    return status;
}
