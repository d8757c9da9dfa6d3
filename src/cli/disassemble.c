/* `waitless disassemble` */
#include "files.h"
#include "output.h"

static int status_of_failure(waitless_status status)
{
    return status == WAITLESS_NO_CODE || status == WAITLESS_UNSUPPORTED ? EXIT_NOT_ANALYSED
                                                                        : EXIT_TROUBLE;
}

/* The one module that has a selected function, or NULL. Complains of whatever stands in the way,
 * and then sets the exit status. */
static waitless_module *choose_module(invocation *call, const waitless_input *input, int *verdict)
{
    waitless_module *chosen = NULL;
    size_t count = 0;
    for (size_t i = 0; i < waitless_module_count(input); i++) {
        waitless_module *module;
        waitless_status status = waitless_open_module(call->context, input, i, &module);
        if (!succeeded(call->context, status) && *verdict != EXIT_TROUBLE)
            *verdict = status_of_failure(status);
        if (module && waitless_function_count(module) > 0 && ++count == 1)
            chosen = module;
        else
            waitless_module_free(module);
    }
    if (count == 0 && *verdict == EXIT_CLEAN)
        *verdict = complain_of_no_functions(call);
    if (count <= 1)
        return chosen;
    complain("%s has %zu code objects; choose one with --target and --kernel, whose values "
             "`waitless list` shows",
             call->paths[0], count);
    *verdict = EXIT_TROUBLE;
    waitless_module_free(chosen);
    return NULL;
}

static waitless_status write_source(invocation *call, void *source, waitless_sink *sink, void *user)
{
    (void)call;
    size_t size;
    const char *text = waitless_disassembly_text(source, &size);
    return sink(user, text, size) == 0 ? WAITLESS_OK : WAITLESS_IO_ERROR;
}

static int disassemble_module(invocation *call, const waitless_module *module)
{
    waitless_disassembly *source;
    waitless_status status = waitless_disassemble(call->context, module, &source);
    if (!succeeded(call->context, status))
        return status_of_failure(status);
    const char *gap = waitless_disassembly_gap(source);
    const char *caveat = waitless_disassembly_caveat(source);
    int verdict = gap ? EXIT_NOT_ANALYSED : EXIT_CLEAN;
    if (!write_code(call, call->output_path, false, write_source, source))
        verdict = EXIT_TROUBLE;
    else if (gap)
        complain("%s: %s", call->paths[0], gap);
    else if (caveat)
        complain("note: %s: an edit of this source would not carry over %s", call->paths[0],
                 caveat);
    waitless_disassembly_free(source);
    return verdict;
}

static int run_disassemble(invocation *call)
{
    waitless_input *input;
    if (!may_write_code(call, call->output_path, false))
        return EXIT_TROUBLE;
    waitless_status status = waitless_open_file(call->context, call->paths[0], &input);
    if (!succeeded(call->context, status))
        return status_of_failure(status);
    int verdict = EXIT_CLEAN;
    waitless_module *module = choose_module(call, input, &verdict);
    int own = module ? disassemble_module(call, module) : EXIT_CLEAN;
    waitless_module_free(module);
    waitless_input_free(input);
    return own == EXIT_TROUBLE || verdict == EXIT_CLEAN ? own : verdict;
}

const command disassemble_command = {
    .name = "disassemble",
    .arguments = "FILE",
    .summary = "write source that assembles back to a code object",
    .examples = "  waitless disassemble kernel.co -o kernel.s\n"
                "  waitless disassemble --target gfx942 --kernel '*csrmv*' librocsparse.so\n",
    .shared_options = TAKES_INPUT | TAKES_OUTPUT,
    .least_paths = 1,
    .most_paths = 1,
    .run = run_disassemble,
};
