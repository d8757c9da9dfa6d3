/* Fixing an input, and reading the result. */
#include "api/internal.h"

#include "base/jobs.h"
#include "report/diff.h"
#include "report/fix_summary.h"
#include "rewrite/object_fix.h"

struct waitless_fix {
    wls_arena arena;
    const char *name;
    wls_text input;
    wls_fix made;
    waitless_edit *edits;
    waitless_fix_totals totals;
    waitless_report *report;
};

typedef struct fix_request {
    const waitless_input *input;
    unsigned flags;
    waitless_module *module;
    waitless_fix *fix;
} fix_request;

static wls_status check_request(waitless_context *context, void *arguments)
{
    const fix_request *request = arguments;
    unsigned known = WAITLESS_FIX_TIGHTEN | WAITLESS_FIX_ASSUME_NO_FENCES | WAITLESS_FIX_EXPAND;
    if (request->flags & ~known)
        return wls_fail(&context->error, WLS_ERR_USAGE, "there are no fix flags %#x",
                        request->flags & ~known);
    if ((request->flags & WAITLESS_FIX_ASSUME_NO_FENCES) &&
        !(request->flags & WAITLESS_FIX_TIGHTEN))
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "assuming that there are no fences is only for tightening");
    const wls_input *input = request->input->input;
    if (wls_form_of_input(input) == WLS_FORM_LISTING)
        return wls_fail(&context->error, WLS_ERR_UNSUPPORTED,
                        "%s: a disassembly listing cannot be fixed; fix its code object or source",
                        request->input->name);
    if (wls_input_is_container(input) && wls_form_of_input(input) != WLS_FORM_BINARY)
        return wls_fail(&context->error, WLS_ERR_UNSUPPORTED,
                        "%s: it bundles assembly for several processors, and only one can be "
                        "fixed; compile with --offload-device-only and one --offload-arch",
                        request->input->name);
    if (wls_input_is_container(input) && !wls_can_replace_object(input))
        return wls_fail(&context->error, WLS_ERR_UNSUPPORTED,
                        "%s: a library or archive cannot be fixed, only a code object or a bundle; "
                        "`waitless disassemble` gives the source of an object that it holds",
                        request->input->name);
    if (wls_module_count(input) > 1)
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "%s has %u code objects, and one is fixed at a time; choose it with "
                        "--target, whose values `waitless list` shows",
                        request->input->name, wls_module_count(input));
    if (wls_form_of_input(input) == WLS_FORM_BINARY && (request->flags & WAITLESS_FIX_EXPAND))
        return wls_fail(&context->error, WLS_ERR_USAGE, "%s: a code object has no macros to expand",
                        request->input->name);
    return WLS_OK;
}

static const wls_map *selected_names(wls_arena *arena, const waitless_module *module)
{
    if (module->selected.count == module->module->function_count)
        return NULL;
    wls_map *names = WLS_NEW(arena, wls_map);
    for (size_t i = 0; i < module->selected.count; i++)
        *wls_map_at(arena, names, wls_text_of(waitless_function_name(module, i))) = 0;
    return names;
}

/* Leaves the request's module standing for the output, with the same functions selected. */
static wls_status make_fix(waitless_context *context, void *arguments)
{
    fix_request *request = arguments;
    waitless_module *module = request->module;
    waitless_fix *fix = request->fix = wls_new_object(sizeof *fix);
    fix->name = wls_string(&fix->arena, wls_text_of(module->module->file));
    if (module->selected.count == 0)
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "%s: no function matches the patterns given", fix->name);
    wls_text input = module->module->source->text;
    wls_fix_request wanted = {
        .input = request->input->input,
        .module = module->module,
        .selected = selected_names(&module->arena, module),
        .options = {context->check, module->settings, &context->levels,
                    .tighten = request->flags & WAITLESS_FIX_TIGHTEN,
                    .no_fences = request->flags & WAITLESS_FIX_ASSUME_NO_FENCES},
        .expand = request->flags & WAITLESS_FIX_EXPAND,
        .threads = context->jobs};
    bool is_object = module->module->form == WLS_FORM_BINARY;
    WLS_TRY((is_object ? wls_fix_object : wls_fix_source)(
        &wanted, &fix->arena, &module->arena, &fix->made, &module->module, &context->error));
    fix->input = fix->made.is_expanded ? (wls_text){wls_string(&fix->arena, input), input.size}
                                       : fix->made.edited;
    fix->edits = wls_list_edits(&fix->arena, &fix->made);
    fix->totals = wls_total_fix(&fix->made);
    if (is_object)
        return WLS_OK;
    module->selected.count = 0;
    for (uint32_t i = 0; i < fix->made.function_count; i++)
        WLS_PUSH(&module->arena, &module->selected, fix->made.functions[i].index);
    return WLS_OK;
}

typedef struct output_check {
    const waitless_module *module;
    waitless_context *contexts[WLS_MOST_WORKERS];
    waitless_report *reports[WLS_MOST_WORKERS];
} output_check;

static wls_status check_function(void *shared, unsigned worker, uint32_t index, wls_error *error)
{
    const output_check *check = shared;
    waitless_context *context = check->contexts[worker];
    wls_status status =
        (wls_status)waitless_check(context, check->module, index, check->reports[worker]);
    if (status != WLS_OK)
        *error = context->error;
    return status;
}

static waitless_status check_output(waitless_context *context, const waitless_module *module,
                                    waitless_report **report)
{
    output_check check = {.module = module, .contexts = {context}};
    unsigned workers = 1;
    waitless_status status = waitless_report_new(context, &check.reports[0]);
    for (;
         status == WAITLESS_OK && workers < wls_worker_count(context->jobs, module->selected.count);
         workers++) {
        check.contexts[workers] = waitless_context_copy(context);
        if (!check.contexts[workers])
            break;
        status = waitless_report_new(context, &check.reports[workers]);
    }
    wls_error error;
    if (status == WAITLESS_OK) {
        status = (waitless_status)wls_run_jobs(workers, module->selected.count, check_function,
                                               &check, &error);
        if (status != WAITLESS_OK)
            context->error = error;
    }
    for (unsigned i = 1; i < workers; i++) {
        if (status == WAITLESS_OK)
            status = waitless_report_merge(context, check.reports[0], check.reports[i]);
        else
            waitless_report_free(check.reports[i]);
        waitless_context_free(check.contexts[i]);
    }
    *report = check.reports[0];
    return status;
}

waitless_status waitless_fix_input(waitless_context *context, const waitless_input *input,
                                   unsigned flags, waitless_fix **fix)
{
    fix_request request = {.input = input, .flags = flags};
    waitless_status status = wls_call(context, check_request, &request);
    if (status == WAITLESS_OK)
        status = waitless_open_module(context, input, 0, &request.module);
    if (status == WAITLESS_OK)
        status = wls_call(context, make_fix, &request);
    if (status == WAITLESS_OK)
        status = check_output(context, request.module, &request.fix->report);
    waitless_module_free(request.module);
    if (status != WAITLESS_OK)
        waitless_fix_free(request.fix);
    *fix = status == WAITLESS_OK ? request.fix : NULL;
    return status;
}

void waitless_fix_free(waitless_fix *fix)
{
    if (fix)
        waitless_report_free(fix->report);
    wls_free_object(fix);
}

bool waitless_fix_is_object(const waitless_fix *fix)
{
    return fix->made.is_object;
}

const char *waitless_fix_text(const waitless_fix *fix, size_t *size)
{
    if (size)
        *size = fix->made.output.size;
    return fix->made.output.data;
}

bool waitless_fix_differs(const waitless_fix *fix)
{
    return fix->made.is_object ? fix->made.patch.splices.count > 0
                               : !wls_text_equal(fix->input, fix->made.output);
}

waitless_report *waitless_fix_report(waitless_fix *fix)
{
    return fix->report;
}

const waitless_fix_totals *waitless_fix_count(const waitless_fix *fix)
{
    return &fix->totals;
}

const waitless_edit *waitless_fix_edits(const waitless_fix *fix, size_t *count)
{
    *count = fix->made.patch.changes.count;
    return fix->edits;
}

bool waitless_fix_expanding_helps(const waitless_fix *fix)
{
    return wls_expanding_helps(&fix->made);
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
    return wls_call_to_write(context, write_text, &fix->made.output, sink, user);
}

static wls_status write_diff(waitless_context *context, wls_writer *writer, const void *subject)
{
    (void)context;
    const waitless_fix *fix = subject;
    if (!fix->made.is_expanded)
        wls_write_diff(writer, fix->name, fix->input, fix->made.patch.splices.items,
                       fix->made.patch.splices.count);
    else if (waitless_fix_differs(fix))
        wls_write_diff(writer, fix->name, fix->input,
                       &(wls_splice){0, fix->input.size, fix->made.output}, 1);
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
    const char *file = fix->made.is_expanded
                           ? wls_format(&context->scratch, "%s (expanded)", fix->name)
                           : fix->name;
    wls_write_fix_summary(writer, file, &fix->made, request->most_lines);
    return WLS_OK;
}

waitless_status waitless_fix_write_summary(waitless_context *context, const waitless_fix *fix,
                                           size_t most_lines, waitless_sink *sink, void *user)
{
    return wls_call_to_write(context, write_summary, &(summary_request){fix, most_lines}, sink,
                             user);
}
