/* Inputs, modules, and the selection of their functions. */
#include "api/internal.h"

#include <fnmatch.h>

typedef struct input_request {
    const char *name;
    const wls_bytes *bytes; /* NULL to read the named file */
    waitless_input *input;
} input_request;

static wls_status open_input(waitless_context *context, void *arguments)
{
    input_request *request = arguments;
    waitless_input *input = request->input = wls_new_object(sizeof *input);
    input->name = wls_string(&input->arena, wls_text_of(request->name));
    if (request->bytes)
        return wls_open_memory(&input->arena, input->name, *request->bytes, &context->input,
                               &input->input, &context->error);
    return wls_open_file(&input->arena, input->name, &context->input, &input->input,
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
    return request_input(context, (input_request){.name = path}, input);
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

size_t waitless_module_count(const waitless_input *input)
{
    return wls_module_count(input->input);
}

/* A C++ name matches with or without its return type and parameters. */
static bool matches_cpp_name(wls_arena *arena, const char *pattern, const char *name)
{
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0 ||
           fnmatch(wls_format(arena, "%s[(<]*", pattern), name, 0) == 0 ||
           fnmatch(wls_format(arena, "void %s[(<]*", pattern), name, 0) == 0;
}

static bool is_selected(waitless_context *context, const char *symbol)
{
    bool selected = context->kernel_patterns.count == 0;
    wls_arena_mark mark = wls_arena_save(&context->scratch);
    const char *name = selected ? symbol : wls_demangle(&context->scratch, symbol);
    for (uint32_t i = 0; i < context->kernel_patterns.count && !selected; i++) {
        const char *pattern = context->kernel_patterns.items[i];
        selected =
            fnmatch(pattern, symbol, 0) == 0 || matches_cpp_name(&context->scratch, pattern, name);
    }
    wls_arena_restore(&context->scratch, mark);
    return selected;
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
    module->index = (uint32_t)request->index;
    WLS_TRY(wls_open_module(&module->arena, request->input->input, module->index, &module->module,
                            &context->error));
    for (uint32_t i = 0; i < module->module->function_count; i++)
        if (is_selected(context, module->module->function_names[i]))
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

wls_status wls_prepare_selected(waitless_context *context, const waitless_module *module,
                                size_t function, wls_cfg *cfg)
{
    wls_origin origin;
    WLS_TRY(wls_origin_of(context, module, function, &origin));
    return wls_prepare_function(origin.module, origin.function_index, &context->loader,
                                &context->keep, &context->scratch, cfg, &context->error);
}
