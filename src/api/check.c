/* Checking and listing functions into a report. */
#include "api/internal.h"

#include "check/stand_ins.h"
#include "check/waits/check_waits.h"

typedef struct function_request {
    const waitless_module *module;
    size_t function;
    wls_report *report;
    wls_status (*examine)(waitless_context *context, const waitless_module *module,
                          const wls_cfg *cfg, wls_origin origin, wls_report *report);
} function_request;

static wls_status check_function(waitless_context *context, const waitless_module *module,
                                 const wls_cfg *cfg, wls_origin origin, wls_report *report)
{
    wls_findings findings;
    WLS_TRY(wls_check_selected(context, module, cfg, &findings));
    if (context->show_state) {
        const char **states =
            WLS_NEW_ARRAY(&context->keep, const char *, cfg->function->instruction_count);
        wls_pass pass = {cfg,       &context->check, &context->keep, &context->scratch,
                         &findings, &context->error};
        WLS_TRY(wls_describe_wait_states(&pass, states));
        wls_report_states(report, origin, cfg->function, states);
    }
    wls_report_given_target(report, origin.module, &context->input.target, &context->scratch);
    wls_report_unreachable(report, cfg);
    wls_report_findings(report, origin, cfg->function, &findings, &context->scratch);
    return WLS_OK;
}

static wls_status list_function(waitless_context *context, const waitless_module *module,
                                const wls_cfg *cfg, wls_origin origin, wls_report *report)
{
    (void)context;
    (void)module;
    wls_report_listed(report, origin, cfg->function);
    return WLS_OK;
}

/* A hidden file that turns rules off must not go unmentioned. */
static void report_settings(waitless_context *context, const waitless_module *module,
                            wls_report *report)
{
    const wls_file_settings *settings = module->settings;
    if (!settings->path)
        return;
    wls_report_note(report,
                    wls_format(&context->scratch, "with the settings in %s", settings->path));
    wls_reported_file *file = wls_report_file(report, module->module->file);
    if (settings->baseline && !file->baseline)
        file->baseline = wls_string(&report->arena, wls_text_of(settings->baseline));
}

/* For a function with a line that we cannot read: reports what does not depend on that line. */
static wls_status check_the_rest(waitless_context *context, const function_request *request,
                                 wls_origin origin)
{
    wls_cfg cfg;
    wls_findings findings;
    context->loader.takes_stand_ins = true;
    wls_status status = wls_prepare_selected(context, request->module, request->function, &cfg);
    if (status == WLS_OK)
        status = wls_check_selected(context, request->module, &cfg, &findings);
    if (status != WLS_OK)
        return status == WLS_ERR_NO_MEMORY ? status : WLS_OK;
    wls_drop_dependent_findings(&cfg, &findings, &context->scratch);
    wls_report_records(request->report, origin, cfg.function, &findings, &context->scratch);
    return WLS_OK;
}

static wls_status examine_function(waitless_context *context, void *arguments)
{
    const function_request *request = arguments;
    wls_origin origin;
    WLS_TRY(wls_origin_of(context, request->module, request->function, &origin));
    report_settings(context, request->module, request->report);
    wls_cfg cfg;
    wls_status status = wls_prepare_selected(context, request->module, request->function, &cfg);
    if (status == WLS_OK)
        status = request->examine(context, request->module, &cfg, origin, request->report);
    if (status == WLS_OK || status == WLS_ERR_NO_MEMORY)
        return status;
    wls_report_function_gap(request->report, origin, &context->error);
    bool is_one_line = status == WLS_ERR_UNSUPPORTED && origin.module->form != WLS_FORM_BINARY;
    return is_one_line && request->examine == check_function
               ? check_the_rest(context, request, origin)
               : WLS_OK;
}

/* Whatever the caller does about the failure, the report must not pass as clean. */
static waitless_status examine(waitless_context *context, function_request request)
{
    waitless_status status = wls_call(context, examine_function, &request);
    context->loader.takes_stand_ins = false;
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
