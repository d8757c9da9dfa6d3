/* Reports: making, reading and writing them. */
#include "api/internal.h"

#include "report/formats.h"

waitless_status waitless_report_new(waitless_context *context, waitless_report **report)
{
    *report = wls_try_new_object(context, sizeof **report);
    return *report ? WAITLESS_OK : WAITLESS_NO_MEMORY;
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
    wls_report_file_gap(failed->report, failed->file, failed->status, &context->error);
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

void waitless_report_show_all(waitless_report *report, bool show)
{
    report->report.shows_all = show;
    report->report.shows_one_cause = false;
}

void waitless_report_show_cause(waitless_report *report, size_t cause)
{
    report->report.shows_one_cause = true;
    report->report.shown_cause = cause;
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

const waitless_cause *waitless_report_cause(waitless_report *report, size_t index)
{
    const wls_report *all = settled(report);
    return index < all->cause_count ? &all->causes.items[index]->cause : NULL;
}

static const char *string_at(const wls_string_set *set, size_t index)
{
    return index < set->list.count ? set->list.items[index] : NULL;
}

const char *waitless_report_note(waitless_report *report, size_t index)
{
    return string_at(&settled(report)->notes, index);
}

const char *waitless_report_target(waitless_report *report, size_t index)
{
    return string_at(&settled(report)->targets, index);
}

const waitless_state *waitless_report_state(waitless_report *report, size_t index)
{
    const wls_report *all = settled(report);
    return index < all->states.count ? &all->states.items[index].state : NULL;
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
} write_request;

static wls_status write_report(waitless_context *context, wls_writer *writer, const void *subject)
{
    const write_request *request = subject;
    if (!request->write)
        return wls_fail(&context->error, WLS_ERR_USAGE,
                        "a report cannot be written in that format");
    request->write(writer, request->report);
    return WLS_OK;
}

waitless_status waitless_report_write(waitless_context *context, waitless_report *report,
                                      waitless_format format, waitless_sink *sink, void *user)
{
    report_writer *write = format == WAITLESS_FORMAT_TEXT    ? wls_write_report_text
                           : format == WAITLESS_FORMAT_JSON  ? wls_write_report_json
                           : format == WAITLESS_FORMAT_SARIF ? wls_write_report_sarif
                                                             : NULL;
    return wls_call_to_write(context, write_report, &(write_request){settled(report), write}, sink,
                             user);
}

waitless_status waitless_report_write_list(waitless_context *context, waitless_report *report,
                                           waitless_format format, waitless_sink *sink, void *user)
{
    report_writer *write = format == WAITLESS_FORMAT_TEXT   ? wls_write_list_text
                           : format == WAITLESS_FORMAT_JSON ? wls_write_list_json
                                                            : NULL;
    return wls_call_to_write(context, write_report, &(write_request){settled(report), write}, sink,
                             user);
}
