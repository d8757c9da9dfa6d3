/* The source of a code object. */
#include "api/internal.h"

#include "input/disassembly/pieces.h"
#include "input/disassembly/round_trip.h"

struct waitless_disassembly {
    wls_arena arena;
    wls_text text;
    const char *gap, *caveat;
};

typedef struct disassembly_request {
    const wls_module *module;
    waitless_disassembly *result;
} disassembly_request;

static wls_status make_source(waitless_context *context, disassembly_request *request)
{
    wls_object_outline outline;
    wls_text text;
    if (request->module->form != WLS_FORM_BINARY)
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "it is text already; only a code object can be disassembled");
    WLS_TRY(wls_outline_object(&context->keep, request->module->object, &context->loader, &outline,
                               &context->error));
    WLS_TRY(wls_write_exact_source(&outline, &text, &context->error));
    waitless_disassembly *result = request->result = wls_new_object(sizeof *result);
    result->text = (wls_text){wls_string(&result->arena, text), text.size};
    result->gap = wls_printable_or_null(&result->arena, outline.undecoded);
    result->caveat = wls_printable_or_null(&result->arena, outline.obstacle ? outline.obstacle
                                                                            : outline.unread_sum);
    return WLS_OK;
}

static wls_status disassemble(waitless_context *context, void *arguments)
{
    disassembly_request *request = arguments;
    wls_status status = make_source(context, request);
    if (status != WLS_OK)
        wls_prefix_error(&context->error, "%s: ", request->module->file);
    return status;
}

waitless_status waitless_disassemble(waitless_context *context, const waitless_module *module,
                                     waitless_disassembly **disassembly)
{
    disassembly_request request = {.module = module->module};
    waitless_status status = wls_call(context, disassemble, &request);
    *disassembly = wls_object_unless_failed(status, request.result);
    return status;
}

void waitless_disassembly_free(waitless_disassembly *disassembly)
{
    wls_free_object(disassembly);
}

const char *waitless_disassembly_text(const waitless_disassembly *disassembly, size_t *size)
{
    if (size)
        *size = disassembly->text.size;
    return disassembly->text.data;
}

const char *waitless_disassembly_gap(const waitless_disassembly *disassembly)
{
    return disassembly->gap;
}

const char *waitless_disassembly_caveat(const waitless_disassembly *disassembly)
{
    return disassembly->caveat;
}
