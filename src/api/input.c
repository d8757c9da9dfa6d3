/* Inputs, modules, and the selection of their functions. */
#include "api/internal.h"

#include "input/recognise.h"

typedef struct input_request {
    const char *name;
    const wls_bytes *bytes; /* NULL to read the named file */
    bool is_on_disk;
    waitless_input *input;
} input_request;

/* The context's options, with what they leave open taken from the input's settings. */
static wls_status choose_options(waitless_context *context, waitless_input *input)
{
    wls_copy_input_options(&input->arena, &context->input, &input->options);
    if (context->uses_settings)
        WLS_TRY(wls_find_settings(&input->arena, &context->settings_cache, input->name,
                                  &input->settings, &context->error));
    if (input->settings.path)
        wls_add_file_settings(&input->arena, &input->settings, &input->options);
    return WLS_OK;
}

static wls_status open_input(waitless_context *context, void *arguments)
{
    input_request *request = arguments;
    waitless_input *input = request->input = wls_new_object(sizeof *input);
    input->name = wls_string(&input->arena, wls_text_of(request->name));
    WLS_TRY(choose_options(context, input));
    input->options.is_on_disk = request->is_on_disk;
    if (request->bytes)
        return wls_open_memory(&input->arena, input->name, *request->bytes, &input->options,
                               &input->input, &context->error);
    return wls_open_file(&input->arena, input->name, &input->options, &input->input,
                         &context->error);
}

static waitless_status request_input(waitless_context *context, input_request request,
                                     waitless_input **input)
{
    waitless_status status = wls_call(context, open_input, &request);
    *input = wls_object_unless_failed(status, request.input);
    return status;
}

waitless_status waitless_open_file(waitless_context *context, const char *path,
                                   waitless_input **input)
{
    return request_input(context, (input_request){.name = path, .is_on_disk = true}, input);
}

waitless_status waitless_open_memory(waitless_context *context, const char *name, const void *data,
                                     size_t size, waitless_input **input)
{
    return request_input(context, (input_request){.name = name, .bytes = &(wls_bytes){data, size}},
                         input);
}

void waitless_input_free(waitless_input *input)
{
    wls_free_object(input);
}

bool waitless_recognise_file(const char *path)
{
    return wls_recognise_file(path);
}

bool waitless_holds_code(const char *path)
{
    return wls_holds_code(path);
}

void waitless_watch_files(waitless_context *context,
                          void (*note_read)(void *user, const char *path),
                          bool (*is_input)(void *user, const char *path), void *user)
{
    context->watcher = (wls_file_watcher){note_read, is_input, user};
}

size_t waitless_module_count(const waitless_input *input)
{
    return wls_module_count(input->input);
}

typedef struct module_request {
    const waitless_input *input;
    size_t index;
    waitless_module *module;
} module_request;

static wls_status open_module(waitless_context *context, void *arguments)
{
    module_request *request = arguments;
    if (request->index >= waitless_module_count(request->input))
        return wls_fail(&context->error, WLS_ERR_USAGE, "%s has no module %zu",
                        request->input->name, request->index);
    waitless_module *module = request->module = wls_new_object(sizeof *module);
    module->regions = wls_new_marked_regions(&module->arena);
    module->options = &request->input->options;
    module->settings = &request->input->settings;
    module->index = (uint32_t)request->index;
    WLS_TRY(wls_open_module(&module->arena, request->input->input, module->index, &module->module,
                            &context->error));
    for (uint32_t i = 0; i < module->module->function_count; i++)
        if (wls_is_selected(&context->kernel_patterns, &context->scratch,
                            module->module->function_names[i]))
            WLS_PUSH(&module->arena, &module->selected, i);
    return WLS_OK;
}

waitless_status waitless_open_module(waitless_context *context, const waitless_input *input,
                                     size_t index, waitless_module **module)
{
    module_request request = {.input = input, .index = index};
    waitless_status status = wls_call(context, open_module, &request);
    *module = wls_object_unless_failed(status, request.module);
    return status;
}

void waitless_module_free(waitless_module *module)
{
    wls_free_object(module);
}

size_t waitless_function_count(const waitless_module *module)
{
    return module->selected.count;
}

const char *waitless_function_name(const waitless_module *module, size_t function)
{
    if (function >= module->selected.count)
        return NULL;
    return module->module->function_names[module->selected.items[function]];
}

wls_status wls_origin_of(waitless_context *context, const waitless_module *module, size_t function,
                         wls_origin *origin)
{
    if (function >= module->selected.count)
        return wls_fail(&context->error, WLS_ERR_USAGE, "%s has no function %zu",
                        module->module->file, function);
    *origin = (wls_origin){module->module, module->index, module->selected.items[function]};
    return WLS_OK;
}

wls_function_settings wls_settings_of(waitless_context *context, const waitless_module *module,
                                      const wls_cfg *cfg)
{
    return wls_settings_for_function(&context->keep, module->settings, cfg->function->name,
                                     &context->levels);
}

wls_status wls_prepare_selected(waitless_context *context, const waitless_module *module,
                                size_t function, wls_cfg *cfg)
{
    wls_origin origin;
    WLS_TRY(wls_origin_of(context, module, function, &origin));
    WLS_TRY(wls_prepare_function(origin.module, origin.function_index, &context->loader,
                                 &context->keep, &context->scratch, cfg, &context->error));
    const wls_launch_options *launch = wls_settings_of(context, module, cfg).launch;
    if (launch) {
        wls_function *launched = WLS_COPY(&context->keep, wls_function, cfg->function, 1);
        launched->launch_options = launch;
        cfg->function = launched;
    }
    return WLS_OK;
}

wls_status wls_check_selected(waitless_context *context, const waitless_module *module,
                              const wls_cfg *cfg, wls_findings *findings)
{
    WLS_TRY(wls_check_function(cfg, &context->check, &context->keep, &context->scratch, findings,
                               &context->error));
    if (findings->list.count) {
        wls_function_settings settings = wls_settings_of(context, module, cfg);
        wls_apply_levels(&settings.levels, findings);
    }
    return WLS_OK;
}
