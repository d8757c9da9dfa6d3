/* Reports: making, reading and writing them. */
#include "api/internal.h"

#include "report/explain.h"
#include "report/formats.h"

static wls_status new_report(waitless_context *context, void *result)
{
    (void)context;
    *(waitless_report **)result = wls_new_object(sizeof(waitless_report));
    return WLS_OK;
}

waitless_status waitless_report_new(waitless_context *context, waitless_report **report)
{
    *report = NULL;
    return wls_call(context, new_report, report);
}

void waitless_report_free(waitless_report *report)
{
    wls_free_object(report);
}

typedef struct failure {
    wls_report *report;
    const char *file;
    wls_status status;
} failure;

static wls_status record_failure(waitless_context *context, void *arguments)
{
    const failure *failed = arguments;
    if (failed->status == WLS_ERR_NO_MEMORY)
        return failed->status;
    wls_report_file_gap(failed->report, failed->file, failed->status, context->error.message);
    return WLS_OK;
}

waitless_status waitless_report_failure(waitless_context *context, waitless_report *report,
                                        const char *file, waitless_status failed)
{
    waitless_status status =
        wls_call(context, record_failure, &(failure){&report->report, file, (wls_status)failed});
    report->report.is_incomplete |= status != WAITLESS_OK;
    return status;
}

static wls_status merge_pair(waitless_context *context, void *arguments)
{
    (void)context;
    waitless_report **pair = arguments;
    wls_arena_defer(&pair[0]->report.arena, wls_free_object, pair[1]);
    wls_merge_reports(&pair[0]->report, &pair[1]->report);
    return WLS_OK;
}

waitless_status waitless_report_merge(waitless_context *context, waitless_report *report,
                                      waitless_report *other)
{
    waitless_status status = wls_call(context, merge_pair, (waitless_report *[]){report, other});
    report->report.is_incomplete |= status != WAITLESS_OK;
    return status;
}

void waitless_report_keep_input_order(waitless_report *report, bool keep)
{
    report->report.keeps_input_order = keep;
    report->report.is_settled = false;
}

static const wls_report *settled(waitless_report *report)
{
    wls_settle_report(&report->report);
    return &report->report;
}

const waitless_summary *waitless_report_summary(waitless_report *report)
{
    return &report->report.summary;
}

const waitless_finding *waitless_report_finding(waitless_report *report, size_t index)
{
    const wls_report *all = settled(report);
    return index < all->records.count ? &all->records.items[index].finding : NULL;
}

const waitless_gap *waitless_report_gap(waitless_report *report, size_t index)
{
    const wls_report *all = settled(report);
    return index < all->gaps.count ? &all->gaps.items[index].gap : NULL;
}

int waitless_report_verdict(waitless_report *report)
{
    const wls_report *all = settled(report);
    if (all->summary.unreadable)
        return 2;
    if (all->summary.errors)
        return 1;
    return wls_analysed_everything(all) ? 0 : 3;
}

typedef void report_writer(wls_writer *writer, const wls_report *report);

typedef struct write_request {
    const wls_report *report;
    report_writer *write;
    waitless_sink *sink;
    void *user;
} write_request;

static wls_status write_report(waitless_context *context, void *arguments)
{
    const write_request *request = arguments;
    if (!request->write)
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "a report cannot be written in that format");
    wls_writer *writer = wls_new_writer(context, request->sink, request->user);
    request->write(writer, request->report);
    return wls_finish_writing(writer, &context->error);
}

waitless_status waitless_report_write(waitless_context *context, waitless_report *report,
                                      waitless_format format, waitless_sink *sink, void *user)
{
    report_writer *write = format == WAITLESS_FORMAT_TEXT    ? wls_write_report_text
                           : format == WAITLESS_FORMAT_JSON  ? wls_write_report_json
                           : format == WAITLESS_FORMAT_SARIF ? wls_write_report_sarif
                                                             : NULL;
    return wls_call(context, write_report, &(write_request){settled(report), write, sink, user});
}

waitless_status waitless_report_write_list(waitless_context *context, waitless_report *report,
                                           waitless_format format, waitless_sink *sink, void *user)
{
    report_writer *write = format == WAITLESS_FORMAT_TEXT   ? wls_write_list_text
                           : format == WAITLESS_FORMAT_JSON ? wls_write_list_json
                                                            : NULL;
    return wls_call(context, write_report, &(write_request){settled(report), write, sink, user});
}

typedef struct explain_request {
    const char *rule;
    bool as_reference;
    waitless_sink *sink;
    void *user;
} explain_request;

static wls_status explain(waitless_context *context, void *arguments)
{
    const explain_request *request = arguments;
    wls_writer *writer = wls_new_writer(context, request->sink, request->user);
    if (request->as_reference)
        wls_write_rule_reference(writer);
    else if (request->rule)
        WLS_TRY(wls_explain_rule(writer, request->rule, &context->error));
    else
        wls_list_rules(writer);
    return wls_finish_writing(writer, &context->error);
}

waitless_status waitless_explain(waitless_context *context, const char *rule, waitless_sink *sink,
                                 void *user)
{
    return wls_call(context, explain, &(explain_request){rule, false, sink, user});
}

waitless_status waitless_write_rule_reference(waitless_context *context, waitless_sink *sink,
                                              void *user)
{
    return wls_call(context, explain, &(explain_request){NULL, true, sink, user});
}
