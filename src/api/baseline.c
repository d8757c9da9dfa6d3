/* Writing a report as a baseline, and silencing a report with one. */
#include "api/internal.h"

#include "base/file.h"
#include "check/baseline.h"

#define LARGEST_BASELINE ((size_t)256 << 20)

typedef struct baseline_request {
    wls_report *report;
    const char *path;
} baseline_request;

static wls_identity identity_of(const wls_record *record)
{
    const waitless_finding *finding = &record->finding;
    return (wls_identity){
        .file = record->subject->file,
        .target = record->subject->target,
        .function = finding->function,
        .rule = finding->rule,
        .consumer = finding->consumer->instruction,
        .producer = finding->producer ? finding->producer->instruction : "",
    };
}

/* Writing and applying go through the findings in the order of the input, which does not depend on
 * the timing model: the file then changes only when the code does. Returns the former setting. */
static bool put_in_input_order(waitless_report *report)
{
    bool kept = report->report.keeps_input_order;
    waitless_report_keep_input_order(report, true);
    wls_settle_report(&report->report);
    return kept;
}

static wls_status write_baseline(waitless_context *context, wls_writer *writer, const void *subject)
{
    const baseline_request *request = subject;
    wls_baseline baseline;
    WLS_TRY(wls_start_baseline(&context->keep, request->path, &baseline, &context->error));
    for (uint32_t i = 0; i < request->report->records.count; i++)
        wls_accept_finding(&baseline, identity_of(&request->report->records.items[i]));
    wls_writef(writer, "{\"waitless_baseline\": %d,\n \"findings\": [", WLS_BASELINE_VERSION);
    for (uint32_t i = 0; i < baseline.entries.count; i++)
        wls_write_json_item(writer, i, wls_baseline_entry_json(&baseline.entries.items[i]));
    wls_writef(writer, "\n ]}\n");
    return WLS_OK;
}

waitless_status waitless_report_write_baseline(waitless_context *context, waitless_report *report,
                                               const char *path, waitless_sink *sink, void *user)
{
    bool kept = put_in_input_order(report);
    waitless_status status = wls_call_to_write(
        context, write_baseline, &(baseline_request){&report->report, path}, sink, user);
    waitless_report_keep_input_order(report, kept);
    return status;
}

static wls_status apply_baseline(waitless_context *context, void *arguments)
{
    const baseline_request *request = arguments;
    wls_report *report = request->report;
    wls_text text;
    wls_baseline baseline;
    WLS_TRY(wls_read_file(&context->keep, request->path, LARGEST_BASELINE, &text, &context->error));
    WLS_TRY(wls_start_baseline(&context->keep, request->path, &baseline, &context->error));
    WLS_TRY(wls_parse_baseline(&baseline, request->path, text, &context->error));

    /* Decide first, so that running out of memory leaves the report as it was. */
    bool *accepted = WLS_NEW_ARRAY(&context->keep, bool, report->records.count);
    for (uint32_t i = 0; i < report->records.count; i++)
        accepted[i] = wls_take_accepted(&baseline, identity_of(&report->records.items[i]));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < report->records.count; i++)
        if (!accepted[i])
            report->records.items[kept++] = report->records.items[i];
        else
            --*wls_total_for(report, &report->records.items[i]);
    report->summary.silenced += report->records.count - kept;
    report->records.count = kept;
    return WLS_OK;
}

waitless_status waitless_report_apply_baseline(waitless_context *context, waitless_report *report,
                                               const char *path)
{
    bool kept = put_in_input_order(report);
    waitless_status status =
        wls_call(context, apply_baseline, &(baseline_request){&report->report, path});
    waitless_report_keep_input_order(report, kept);
    return status;
}
