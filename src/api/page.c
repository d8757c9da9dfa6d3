/* Gathering functions onto an HTML page. */
#include "api/page.h"

#include "api/model.h"
#include "input/port.h"
#include "report/analysis.h"

enum {
    LARGEST_PAGE = 64 << 20
};

waitless_status waitless_page_new(waitless_context *context, waitless_page **page)
{
    *page = wls_try_new_object(context, sizeof **page);
    if (!*page)
        return WAITLESS_NO_MEMORY;
    (*page)->source_files.arena = &(*page)->arena;
    return WAITLESS_OK;
}

void waitless_page_free(waitless_page *page)
{
    wls_free_object(page);
}

typedef struct add_request {
    waitless_page *page;
    const waitless_module *module;
    size_t function;
    const char *remark; /* for a function that is only named */
    wls_traced *traced;
    const wls_timings *timed;         /* or NULL */
    uint32_t first_result, first_gap; /* of this function */
} add_request;

static wls_page_entry new_entry(waitless_context *context, waitless_page *page, wls_origin origin)
{
    const wls_module *module = origin.module;
    const char *name = module->function_names[origin.function_index];
    wls_target target =
        module->port ? wls_ported_target(&module->target, module->port) : module->target;
    wls_arena *arena = &page->arena;
    return (wls_page_entry){
        .file = wls_printable_or_null(arena, module->file),
        .part = wls_printable_or_null(arena, module->part),
        .target = wls_target_name(arena, &target),
        .name = wls_printable_or_null(arena, name),
        .demangled = wls_printable_or_null(arena, wls_demangle(&context->scratch, name)),
        .module = origin.module_index,
        .function = origin.function_index,
    };
}

static wls_status add_name(waitless_context *context, void *arguments)
{
    const add_request *request = arguments;
    waitless_page *page = request->page;
    wls_origin origin;
    WLS_TRY(wls_origin_of(context, request->module, request->function, &origin));
    wls_page_entry entry = new_entry(context, page, origin);
    entry.remark = wls_printable_or_null(&page->arena, request->remark);
    WLS_PUSH(&page->arena, &page->page.entries, entry);
    return WLS_OK;
}

waitless_status waitless_page_add_name(waitless_context *context, waitless_page *page,
                                       const waitless_module *module, size_t function,
                                       const char *reason)
{
    return wls_call(
        context, add_name,
        &(add_request){.page = page, .module = module, .function = function, .remark = reason});
}

static wls_text write_listing(waitless_context *context, waitless_page *page,
                              const wls_page_subject *subject)
{
    wls_builder json = {.arena = &context->keep};
    wls_writer *writer = wls_new_writer(context, wls_append_to_builder, &json);
    wls_write_page_listing(writer, subject, &context->keep);
    (void)wls_finish_writing(writer, &context->error); /* that sink cannot fail */
    page->size += json.size;
    return (wls_text){WLS_COPY(&page->arena, char, json.data, json.size), json.size};
}

static void add_timings(const add_request *request, wls_page_subject *subject,
                        wls_page_entry *entry)
{
    const wls_timings *timed = request->timed;
    subject->timing_count = timed->results.count - request->first_result;
    if (subject->timing_count) {
        subject->timings = timed->results.items + request->first_result;
        const wls_analysis *first = subject->timings[0];
        entry->is_picked = first->region || wls_is_of_one_loop(first);
        entry->clocks = subject->timing_count == 1 ? first->profile.clocks : 0;
    }
    if (timed->gaps.count > request->first_gap)
        entry->remark = wls_format(&request->page->arena, "not timed: %s",
                                   timed->gaps.items[request->first_gap]->reason);
    else if (!subject->timing_count)
        entry->remark = "not timed: it holds none of the chosen loop, lines or regions";
}

static wls_status add_function(waitless_context *context, void *arguments)
{
    const add_request *request = arguments;
    waitless_page *page = request->page;
    wls_origin origin;
    wls_cfg cfg;
    WLS_TRY(wls_origin_of(context, request->module, request->function, &origin));
    wls_status status = wls_prepare_selected(context, request->module, request->function, &cfg);
    if (status != WLS_OK) /* the report says why */
        return status == WLS_ERR_NO_MEMORY ? status : add_name(context, arguments);
    if (request->traced &&
        (request->traced->gap || request->traced->traces.cfg->block_count != cfg.block_count))
        return wls_fail(&context->error, WLS_ERR_USAGE, "the traces are of another function");

    wls_page_entry entry = new_entry(context, page, origin);
    wls_page_subject subject = {.origin = origin,
                                .cfg = &cfg,
                                .check_options = &context->check,
                                .input_options = request->module->options,
                                .source_files = &page->source_files,
                                .traced = request->traced};
    if (request->timed)
        add_timings(request, &subject, &entry);
    entry.instructions = cfg.function->instruction_count;
    entry.listing = write_listing(context, page, &subject);
    WLS_PUSH(&page->arena, &page->page.entries, entry);
    return WLS_OK;
}

size_t waitless_page_size(const waitless_page *page)
{
    return page->size;
}

bool waitless_page_is_full(const waitless_page *page)
{
    return page->size > LARGEST_PAGE;
}

waitless_status waitless_page_add(waitless_context *context, waitless_page *page,
                                  const waitless_module *module, size_t function,
                                  waitless_analysis *analysis, waitless_traces *traces)
{
    if (waitless_page_is_full(page))
        return waitless_page_add_name(context, page, module, function,
                                      "no listing: the page is full; choose it with --kernel");
    add_request request = {.page = page,
                           .module = module,
                           .function = function,
                           .traced = traces ? wls_traced_of(traces) : NULL};
    if (analysis) {
        request.timed = wls_timings_of(analysis);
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
    const write_request *request = subject;
    wls_write_page(writer, request->page, request->report, &context->keep);
    return WLS_OK;
}

waitless_status wls_write_whole_page(waitless_context *context, const waitless_page *page,
                                     const wls_report *report, waitless_sink *sink, void *user)
{
    return wls_call_to_write(context, write_page, &(write_request){&page->page, report}, sink,
                             user);
}

waitless_status waitless_page_write(waitless_context *context, const waitless_page *page,
                                    waitless_report *report, waitless_sink *sink, void *user)
{
    wls_settle_report(&report->report);
    return wls_write_whole_page(context, page, &report->report, sink, user);
}
