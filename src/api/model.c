/* Machine models: making, changing and printing them. */
#include "api/model.h"

#include "isa/expression.h"
#include "report/analysis.h"

waitless_status waitless_model_new(waitless_context *context, waitless_model **model)
{
    *model = wls_try_new_object(context, sizeof **model);
    return *model ? WAITLESS_OK : WAITLESS_NO_MEMORY;
}

void waitless_model_free(waitless_model *model)
{
    wls_free_object(model);
}

typedef struct change {
    waitless_model *model;
    const char *text;
} change;

static wls_status load_model(waitless_context *context, void *arguments)
{
    const change *request = arguments;
    return wls_read_model_file(request->text, &request->model->arena, &context->scratch,
                               &request->model->options.overrides, &context->error);
}

waitless_status waitless_model_load(waitless_context *context, waitless_model *model,
                                    const char *path)
{
    return wls_call(context, load_model, &(change){model, path});
}

static wls_status set_memory(waitless_context *context, void *arguments)
{
    const change *request = arguments;
    wls_model_options *options = &request->model->options;
    wls_text text = wls_text_of(request->text);
    for (wls_memory_level level = 0; level < WLS_LEVEL_GIVEN; level++) {
        if (wls_text_is_ignoring_case(text, wls_memory_level_name(level))) {
            options->memory = level;
            return WLS_OK;
        }
    }
    int64_t clocks;
    if (wls_evaluate(text, NULL, &clocks) != WLS_EXPRESSION_KNOWN || clocks < 0 ||
        clocks > WLS_LARGEST_FIGURE)
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "memory is l1, l2, dram, mixed or a number of clocks up to %d, not `%s`",
                        WLS_LARGEST_FIGURE, request->text);
    options->memory = WLS_LEVEL_GIVEN;
    options->memory_clocks = (uint32_t)clocks;
    return WLS_OK;
}

waitless_status waitless_model_set_memory(waitless_context *context, waitless_model *model,
                                          const char *level)
{
    return wls_call(context, set_memory, &(change){model, level});
}

static wls_status write_model(waitless_context *context, wls_writer *writer, const void *options)
{
    if (!context->input.target.processor)
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "a model is printed for a target; give one");
    wls_model model;
    WLS_TRY(wls_choose_model(&context->input.target, options, &context->scratch, &model,
                             &context->error));
    wls_write_model(writer, &model);
    return WLS_OK;
}

waitless_status waitless_model_write(waitless_context *context, const waitless_model *model,
                                     waitless_sink *sink, void *user)
{
    return wls_call_to_write(context, write_model, &model->options, sink, user);
}
