/* The options that say how kernels are launched. */
#include "api/internal.h"

#include "input/options.h"

waitless_status waitless_set_workgroup_size(waitless_context *context, uint32_t x, uint32_t y,
                                            uint32_t z)
{
    return (waitless_status)wls_set_workgroup_size(&context->input.launch, (uint32_t[]){x, y, z},
                                                   &context->error);
}

waitless_status waitless_set_lds_bytes(waitless_context *context, uint32_t bytes)
{
    return (waitless_status)wls_set_lds_bytes(&context->input.launch, bytes, &context->error);
}

static wls_status set_argument(waitless_context *context, void *definition)
{
    return wls_set_argument(&context->settings, &context->input.launch, definition,
                            &context->error);
}

waitless_status waitless_set_argument(waitless_context *context, const char *definition)
{
    return wls_call(context, set_argument, (void *)definition);
}
