/* Gathering functions onto an HTML page. */
#include "api/model.h"

#include "report/analysis.h"
#include "report/page.h"

enum {
    LARGEST_PAGE = 64 << 20
};

struct waitless_page {
    wls_arena arena;
    wls_page page;
    size_t size;
    bool has_left_out;
};

waitless_status waitless_page_new(waitless_context *context, waitless_page **page)
{
    *page = wls_try_new_object(context, sizeof **page);
    return *page ? WAITLESS_OK : WAITLESS_NO_MEMORY;
}

void waitless_page_free(waitless_page *page)
{
    wls_free_object(page);
}

typedef struct piece {
    wls_builder *json;
    wls_text text;
} piece;

static wls_status append_piece(void *argument)
{
    wls_append(((piece *)argument)->json, ((piece *)argument)->text);
    return WLS_OK;
}

/* Jansson may be calling, so running out of memory must return and not unwind. */
static int append_to_builder(void *json, const char *data, size_t size)
{
    wls_error ignored;
    return wls_protect(append_piece, &(piece){json, {data, size}}, &ignored) != WLS_OK;
}

typedef struct add_request {
    waitless_page *page;
    const waitless_module *module;
    size_t function;
    wls_traced *traced;
    const wls_analyses *timed;        /* or NULL */
    uint32_t first_result, first_gap; /* of this function */
} add_request;

static void add_entry(waitless_context *context, waitless_page *page, wls_origin origin,
                      wls_page_subject subject)
{
    wls_builder json = {.arena = &context->keep};
    wls_writer *writer = wls_new_writer(context, append_to_builder, &json);
    wls_write_page_function(writer, &subject);
    if (wls_finish_writing(writer, &context->error) != WLS_OK)
        wls_out_of_memory();

    const wls_function *function = subject.cfg->function;
    const char *region = subject.timing ? subject.timing->region : NULL;
    const char *title = wls_format(
        &context->scratch, "%s%s%s (%s)",
        function->name[0] ? wls_demangle(&context->scratch, function->name) : origin.module->file,
        region ? ", " : "", region ? region : "",
        wls_target_name(&context->scratch, &function->target));
    WLS_PUSH(
        &page->arena, &page->page.entries,
        (wls_page_entry){.title = wls_printable(&page->arena, wls_text_of(title)),
                         .file = wls_printable(&page->arena, wls_text_of(origin.module->file)),
                         .module = origin.module_index,
                         .function = origin.function_index,
                         .json = {WLS_COPY(&page->arena, char, json.data, json.size), json.size}});
    page->size += json.size;
}

static wls_status add_function(waitless_context *context, void *arguments)
{
    const add_request *request = arguments;
    waitless_page *page = request->page;
    wls_origin origin;
    wls_cfg cfg;
    WLS_TRY(wls_origin_of(context, request->module, request->function, &origin));
    wls_status status = wls_prepare_selected(context, request->module, request->function, &cfg);
    if (status != WLS_OK)
        return status == WLS_ERR_NO_MEMORY ? status : WLS_OK; /* the report says why */
    if (request->traced &&
        (request->traced->gap || request->traced->traces.cfg->block_count != cfg.block_count))
        return wls_fail(&context->error, WLS_ERR_USAGE, "the traces are of another function");

    const wls_analyses *timed = request->timed;
    wls_page_subject subject = {&cfg, &context->check, NULL, request->traced};
    for (uint32_t i = request->first_result; timed && i < timed->results.count; i++) {
        subject.timing = timed->results.items[i];
        add_entry(context, page, origin, subject);
    }
    bool has_gap = timed && timed->gaps.count > request->first_gap;
    if (has_gap)
        WLS_PUSH(&page->arena, &page->page.notes,
                 wls_format(&page->arena, "%s was not timed: %s",
                            timed->gaps.items[request->first_gap]->function,
                            timed->gaps.items[request->first_gap]->reason));
    if (!subject.timing)
        add_entry(context, page, origin, subject);
    return WLS_OK;
}

static wls_status note_full_page(waitless_context *context, void *argument)
{
    (void)context;
    waitless_page *page = argument;
    if (!page->has_left_out)
        WLS_PUSH(&page->arena, &page->page.notes,
                 "the page is full, so later functions have no listing; choose some with --kernel");
    page->has_left_out = true;
    return WLS_OK;
}

waitless_status waitless_page_add(waitless_context *context, waitless_page *page,
                                  const waitless_module *module, size_t function,
                                  waitless_analysis *analysis, waitless_traces *traces)
{
    if (page->size > LARGEST_PAGE)
        return wls_call(context, note_full_page, page);
    add_request request = {.page = page,
                           .module = module,
                           .function = function,
                           .traced = traces ? wls_traced_of(traces) : NULL};
    if (analysis) {
        request.timed = wls_analyses_of(analysis);
        request.first_result = request.timed->results.count;
        request.first_gap = request.timed->gaps.count;
        waitless_status status =
            waitless_analysis_set(context, analysis, WAITLESS_VIEWS, WAITLESS_VIEW_TIMELINE);
        if (status == WAITLESS_OK)
            status = waitless_analyze(context, module, function, analysis);
        if (status != WAITLESS_OK)
            return status;
    }
    return wls_call(context, add_function, &request);
}

typedef struct write_request {
    const wls_page *page;
    const wls_report *report;
} write_request;

static wls_status write_page(waitless_context *context, wls_writer *writer, const void *subject)
{
    (void)context;
    const write_request *request = subject;
    wls_write_page(writer, request->page, request->report);
    return WLS_OK;
}

waitless_status waitless_page_write(waitless_context *context, const waitless_page *page,
                                    waitless_report *report, waitless_sink *sink, void *user)
{
    wls_settle_report(&report->report);
    return wls_call_to_write(context, write_page, &(write_request){&page->page, &report->report},
                             sink, user);
}
