/* `waitless model` */
#include "model.h"

#include "output.h"

bool apply_model_file(invocation *call, const char *value)
{
    ((model_settings *)call->settings)->file = value;
    return true;
}

bool apply_memory(invocation *call, const char *value)
{
    ((model_settings *)call->settings)->memory = value;
    return true;
}

waitless_model *make_model(invocation *call)
{
    const model_settings *settings = call->settings;
    waitless_model *model;
    waitless_status status = waitless_model_new(call->context, &model);
    if (status == WAITLESS_OK && settings->file)
        status = waitless_model_load(call->context, model, settings->file);
    if (status == WAITLESS_OK && settings->memory)
        status = waitless_model_set_memory(call->context, model, settings->memory);
    if (succeeded(call->context, status))
        return model;
    waitless_model_free(model);
    return NULL;
}

static waitless_status write_model(invocation *call, void *model, waitless_sink *sink, void *user)
{
    return waitless_model_write(call->context, model, sink, user);
}

static int run_model(invocation *call)
{
    if (!succeeded(call->context, waitless_set_target(call->context, call->paths[0])))
        return EXIT_TROUBLE;
    waitless_model *model = make_model(call);
    bool written = model && write_output(call, call->output_path, write_model, model);
    waitless_model_free(model);
    return written ? EXIT_CLEAN : EXIT_TROUBLE;
}

const command model_command = {
    .name = "model",
    .arguments = "TARGET",
    .summary = "print a target's machine model, with the source of each figure",
    .examples = "  waitless model gfx950\n"
                "  waitless model gfx1100 -o mine.json\n",
    .options = (const command_option[]){MODEL_FILE_OPTION, {0}},
    .shared_options = TAKES_OUTPUT,
    .least_paths = 1,
    .most_paths = 1,
    .settings_size = sizeof(model_settings),
    .run = run_model,
};
