/* Fixing an input: edit each function, read the new text back, and check that. */
#include "api/internal.h"

#include "report/diff.h"
#include "report/fix_summary.h"

struct waitless_fix {
    wls_arena arena;
    const char *name;
    wls_text input;
    wls_fix edits;
    waitless_fix_totals totals;
    waitless_report *report;
};

/* A text, opened for its functions. */
typedef struct opened {
    waitless_input *input; /* NULL if it is the caller's */
    waitless_module *module;
} opened;

typedef struct job {
    const waitless_input *input;
    waitless_fix *fix;
    unsigned flags;
    opened text;
    size_t function;
    bool is_confirmed;
} job;

static void close_text(opened *text)
{
    waitless_module_free(text->module);
    waitless_input_free(text->input);
    *text = (opened){0};
}

static waitless_status reopen(waitless_context *context, job *work, wls_text text)
{
    close_text(&work->text);
    waitless_status status =
        waitless_open_memory(context, work->fix->name, text.data, text.size, &work->text.input);
    return status == WAITLESS_OK
               ? waitless_open_module(context, work->text.input, 0, &work->text.module)
               : status;
}

static wls_status check_request(waitless_context *context, void *arguments)
{
    const job *work = arguments;
    unsigned known = WAITLESS_FIX_TIGHTEN | WAITLESS_FIX_ASSUME_NO_FENCES | WAITLESS_FIX_EXPAND;
    if (work->flags & ~known)
        return wls_fail(&context->error, WLS_ERR_USAGE, "there are no fix flags %#x",
                        work->flags & ~known);
    if ((work->flags & WAITLESS_FIX_ASSUME_NO_FENCES) && !(work->flags & WAITLESS_FIX_TIGHTEN))
        return wls_fail(&context->error, WLS_ERR_USAGE, "--assume-no-fences needs --tighten");
    wls_form form = wls_form_of_input(work->input->input);
    if (form != WLS_FORM_ASSEMBLY)
        return wls_fail(&context->error, WLS_ERR_UNSUPPORTED,
                        "%s: %s cannot be fixed, only assembly source; `waitless check` reads it",
                        work->input->name,
                        form == WLS_FORM_BINARY ? "a code object" : "a disassembly listing");
    return WLS_OK;
}

static wls_status start(waitless_context *context, void *arguments)
{
    job *work = arguments;
    const wls_module *module = work->text.module->module;
    waitless_fix *fix = work->fix = wls_new_object(sizeof *fix);
    fix->name = wls_string(&fix->arena, wls_text_of(module->file));
    fix->input =
        (wls_text){wls_string(&fix->arena, module->source->text), module->source->text.size};
    fix->edits = (wls_fix){.arena = &fix->arena,
                           .options = {.check = context->check,
                                       .tighten = work->flags & WAITLESS_FIX_TIGHTEN,
                                       .no_fences = work->flags & WAITLESS_FIX_ASSUME_NO_FENCES},
                           .lines = {.arena = &fix->arena, .text = module->source->text}};
    fix->edits.is_expanded = (work->flags & WAITLESS_FIX_EXPAND) && module->form == WLS_FORM_MACROS;
    if (!fix->edits.is_expanded)
        return WLS_OK;
    return wls_expand_source(&fix->arena, module, &fix->edits.lines.text, &context->error);
}

static wls_status count_functions(waitless_context *context, void *arguments)
{
    const job *work = arguments;
    wls_fix *edits = &work->fix->edits;
    edits->function_count = work->text.module->selected.count;
    edits->functions = WLS_NEW_ARRAY(edits->arena, wls_function_fix, edits->function_count);
    if (edits->function_count == 0)
        return wls_fail(&context->error, WLS_ERR_USAGE, "%s: no function matches --kernel",
                        work->fix->name);
    return WLS_OK;
}

static wls_status fix_function(waitless_context *context, void *arguments)
{
    const job *work = arguments;
    wls_fix *edits = &work->fix->edits;
    const waitless_module *module = work->text.module;
    wls_cfg cfg;
    wls_status status = wls_prepare_selected(context, module, work->function, &cfg);
    /* One that cannot be analysed stays as it is, and the check of the output says why. */
    if (status != WLS_OK)
        return status == WLS_ERR_NO_MEMORY ? status : WLS_OK;
    const uint64_t *padding = wls_find_padding(
        &context->keep, module->module, module->selected.items[work->function], cfg.function);
    wls_fix_function(edits, &edits->functions[work->function], &cfg, padding, &context->keep,
                     &context->scratch);
    return WLS_OK;
}

static waitless_status fix_functions(waitless_context *context, job *work)
{
    const wls_fix *edits = &work->fix->edits;
    waitless_status status = wls_call(context, count_functions, work);
    for (work->function = 0; status == WAITLESS_OK && work->function < edits->function_count;) {
        bool was_rigid = edits->is_rigid;
        status = wls_call(context, fix_function, work);
        work->function = edits->is_rigid == was_rigid ? work->function + 1 : 0;
    }
    return status;
}

static wls_status join(waitless_context *context, void *arguments)
{
    (void)context;
    waitless_fix *fix = ((job *)arguments)->fix;
    wls_join_fixes(&fix->edits);
    fix->totals = wls_total_fix(&fix->edits);
    return WLS_OK;
}

static wls_status confirm_function(waitless_context *context, void *arguments)
{
    job *work = arguments;
    wls_function_fix *result = &work->fix->edits.functions[work->function];
    if (result->patch.splices.count == 0)
        return WLS_OK;
    wls_cfg cfg;
    wls_status status = wls_prepare_selected(context, work->text.module, work->function, &cfg);
    if (status == WLS_ERR_NO_MEMORY)
        return status;
    work->is_confirmed &=
        wls_confirm_fix(result, status == WLS_OK ? cfg.function : NULL, &context->scratch);
    return WLS_OK;
}

static waitless_status read_back(waitless_context *context, job *work)
{
    const wls_fix *edits = &work->fix->edits;
    waitless_status status = reopen(context, work, edits->output);
    if (status == WAITLESS_OK &&
        waitless_function_count(work->text.module) != edits->function_count)
        status = wls_fail(&context->error, WAITLESS_MALFORMED, "it has other functions");
    if (status != WAITLESS_OK && status != WAITLESS_NO_MEMORY)
        wls_prefix_error(&context->error, "the fixed text cannot be read back, and is dropped: ");
    return status;
}

/* Edits that do not read back as they were meant are withdrawn, so this ends. */
static waitless_status make_output(waitless_context *context, job *work)
{
    const wls_fix *edits = &work->fix->edits;
    waitless_status status = WAITLESS_OK;
    for (bool again = false; status == WAITLESS_OK && !work->is_confirmed; again = true) {
        status = wls_call(context, join, work);
        if (status == WAITLESS_OK && (edits->splices.count || again))
            status = read_back(context, work);
        work->is_confirmed = true;
        for (work->function = 0; status == WAITLESS_OK && work->function < edits->function_count;
             work->function++)
            status = wls_call(context, confirm_function, work);
    }
    return status;
}

static waitless_status check_output(waitless_context *context, const job *work)
{
    waitless_fix *fix = work->fix;
    waitless_status status = waitless_report_new(context, &fix->report);
    for (size_t i = 0; status == WAITLESS_OK && i < fix->edits.function_count; i++)
        status = waitless_check(context, work->text.module, i, fix->report);
    return status;
}

waitless_status waitless_fix_input(waitless_context *context, const waitless_input *input,
                                   unsigned flags, waitless_fix **fix)
{
    job work = {.input = input, .flags = flags};
    waitless_status status = wls_call(context, check_request, &work);
    if (status == WAITLESS_OK)
        status = waitless_open_module(context, input, 0, &work.text.module);
    if (status == WAITLESS_OK)
        status = wls_call(context, start, &work);
    if (status == WAITLESS_OK && work.fix->edits.is_expanded)
        status = reopen(context, &work, work.fix->edits.lines.text);
    if (status == WAITLESS_OK)
        status = fix_functions(context, &work);
    /* From here on, the caller's text is needed no more. */
    if (status == WAITLESS_OK && !work.fix->edits.is_expanded)
        work.fix->edits.lines = (wls_lines){.text = work.fix->input};
    if (status == WAITLESS_OK)
        status = make_output(context, &work);
    if (status == WAITLESS_OK)
        status = check_output(context, &work);
    close_text(&work.text);
    if (status != WAITLESS_OK)
        waitless_fix_free(work.fix);
    *fix = status == WAITLESS_OK ? work.fix : NULL;
    return status;
}

void waitless_fix_free(waitless_fix *fix)
{
    if (fix)
        waitless_report_free(fix->report);
    wls_free_object(fix);
}

const char *waitless_fix_text(const waitless_fix *fix, size_t *size)
{
    if (size)
        *size = fix->edits.output.size;
    return fix->edits.output.data;
}

bool waitless_fix_differs(const waitless_fix *fix)
{
    return !wls_text_equal(fix->input, fix->edits.output);
}

waitless_report *waitless_fix_report(waitless_fix *fix)
{
    return fix->report;
}

const waitless_fix_totals *waitless_fix_count(const waitless_fix *fix)
{
    return &fix->totals;
}

static wls_status write_text(waitless_context *context, wls_writer *writer, const void *text)
{
    (void)context;
    wls_write(writer, *(const wls_text *)text);
    return WLS_OK;
}

waitless_status waitless_fix_write_text(waitless_context *context, const waitless_fix *fix,
                                        waitless_sink *sink, void *user)
{
    return wls_call_to_write(context, write_text, &fix->edits.output, sink, user);
}

static wls_status write_diff(waitless_context *context, wls_writer *writer, const void *subject)
{
    (void)context;
    const waitless_fix *fix = subject;
    if (!fix->edits.is_expanded)
        wls_write_diff(writer, fix->name, fix->input, fix->edits.splices.items,
                       fix->edits.splices.count);
    else if (waitless_fix_differs(fix))
        wls_write_diff(writer, fix->name, fix->input,
                       &(wls_splice){0, fix->input.size, fix->edits.output}, 1);
    return WLS_OK;
}

waitless_status waitless_fix_write_diff(waitless_context *context, const waitless_fix *fix,
                                        waitless_sink *sink, void *user)
{
    return wls_call_to_write(context, write_diff, fix, sink, user);
}

typedef struct summary_request {
    const waitless_fix *fix;
    size_t most_lines;
} summary_request;

static wls_status write_summary(waitless_context *context, wls_writer *writer, const void *subject)
{
    const summary_request *request = subject;
    const waitless_fix *fix = request->fix;
    const char *file = fix->edits.is_expanded
                           ? wls_format(&context->scratch, "%s (expanded)", fix->name)
                           : fix->name;
    wls_write_fix_summary(writer, file, &fix->edits, request->most_lines);
    return WLS_OK;
}

waitless_status waitless_fix_write_summary(waitless_context *context, const waitless_fix *fix,
                                           size_t most_lines, waitless_sink *sink, void *user)
{
    return wls_call_to_write(context, write_summary, &(summary_request){fix, most_lines}, sink,
                             user);
}
