/* Rule levels, exclusions and `.waitless.yaml`. */
#include "api/internal.h"

static wls_status set_rule(waitless_context *context, void *definition)
{
    return wls_set_rule_level(&context->settings, &context->levels, definition, &context->error);
}

waitless_status waitless_set_rule(waitless_context *context, const char *definition)
{
    return wls_call(context, set_rule, (void *)definition);
}

void waitless_use_settings(waitless_context *context, bool use)
{
    context->uses_settings = use;
}

static wls_status add_exclusion(waitless_context *context, void *glob)
{
    WLS_PUSH(&context->settings, &context->exclusions,
             wls_string(&context->settings, wls_text_of(glob)));
    return WLS_OK;
}

waitless_status waitless_add_exclusion(waitless_context *context, const char *glob)
{
    return wls_call(context, add_exclusion, (void *)glob);
}

typedef struct exclusion_request {
    const char *path;
    bool is_excluded;
} exclusion_request;

static wls_status find_exclusion(waitless_context *context, void *arguments)
{
    exclusion_request *request = arguments;
    request->is_excluded =
        wls_matches_path(&context->exclusions, request->path, false, &context->scratch);
    if (request->is_excluded || !context->uses_settings)
        return WLS_OK;
    wls_file_settings settings;
    WLS_TRY(wls_find_settings(&context->scratch, &context->settings_cache, request->path, &settings,
                              &context->error));
    request->is_excluded = settings.is_excluded;
    return WLS_OK;
}

waitless_status waitless_is_excluded(waitless_context *context, const char *path, bool *excluded)
{
    exclusion_request request = {.path = path};
    waitless_status status = wls_call(context, find_exclusion, &request);
    *excluded = request.is_excluded;
    return status;
}
