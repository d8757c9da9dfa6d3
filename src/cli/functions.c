#include "functions.h"

#include "files.h"
#include "output.h"

typedef struct tour {
    invocation *call;
    function_visitor *visit;
    void *subject;
    const char *path;
    size_t visited;
    int status;
} tour;

static bool went_well(tour *state, waitless_status status)
{
    if (succeeded(state->call->context, status))
        return true;
    if (state->call->failures)
        (void)waitless_report_failure(state->call->context, state->call->failures, state->path,
                                      status);
    bool is_trouble = status != WAITLESS_NO_CODE && status != WAITLESS_UNSUPPORTED;
    state->status = is_trouble || state->status == EXIT_TROUBLE ? EXIT_TROUBLE : EXIT_NOT_ANALYSED;
    return false;
}

static void visit_module(tour *state, const waitless_input *input, size_t index)
{
    waitless_module *module;
    if (!went_well(state, waitless_open_module(state->call->context, input, index, &module)))
        return;
    for (size_t i = 0; i < waitless_function_count(module); i++, state->visited++) {
        if (!succeeded(state->call->context,
                       state->visit(state->call, module, i, state->subject))) {
            state->status = EXIT_TROUBLE;
            break;
        }
    }
    waitless_module_free(module);
}

int visit_functions(invocation *call, function_visitor *visit, void *subject)
{
    if (would_overwrite_input(call, call->output_path))
        return EXIT_TROUBLE;
    tour state = {.call = call, .visit = visit, .subject = subject};
    file_list list = list_files(call);
    for (size_t file = 0; file < list.count; file++) {
        waitless_input *input;
        state.path = list.files[file].path;
        if (!is_wanted(&list.files[file]) ||
            !went_well(&state, waitless_open_file(call->context, state.path, &input)))
            continue;
        for (size_t module = 0; module < waitless_module_count(input); module++)
            visit_module(&state, input, module);
        waitless_input_free(input);
    }
    free_file_list(&list);
    return state.visited || state.status != EXIT_CLEAN ? state.status
                                                       : complain_of_no_functions(call);
}
