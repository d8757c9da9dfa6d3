#include "api/internal.h"

#include "report/dump.h"

typedef struct dump_request {
    const waitless_module *module;
    size_t function;
    const char *analysis;
} dump_request;

static wls_status dump(waitless_context *context, wls_writer *writer, const void *subject)
{
    const dump_request *request = subject;
    wls_cfg cfg;
    wls_findings findings;
    WLS_TRY(wls_prepare_selected(context, request->module, request->function, &cfg));
    WLS_TRY(wls_check_selected(context, request->module, &cfg, &findings));
    wls_pass pass = {&cfg,      &context->check, &context->keep, &context->scratch,
                     &findings, &context->error};
    return wls_write_dump(writer, &pass, request->analysis);
}

waitless_status waitless_dump(waitless_context *context, const waitless_module *module,
                              size_t function, const char *analysis, waitless_sink *sink,
                              void *user)
{
    return wls_call_to_write(context, dump, &(dump_request){module, function, analysis}, sink,
                             user);
}
