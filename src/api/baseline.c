/* Writing a report as a baseline, and silencing a report with one. */
#include "api/internal.h"

#include "report/baseline_match.h"

typedef struct baseline_request {
    wls_report *report;
    const char *path;
} baseline_request;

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
    for (uint32_t i = 0; i < request->report->records.count; i++) {
        wls_fingerprint fingerprint =
            wls_fingerprint_of(&baseline, &request->report->records.items[i]);
        wls_baseline_entry_for(&baseline, fingerprint)->count++;
    }
    wls_write_baseline(writer, &baseline);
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

static wls_status apply_one(waitless_context *context, wls_report *report, const char *path,
                            bool by_settings)
{
    wls_baseline *baseline = WLS_NEW(&report->arena, wls_baseline);
    WLS_TRY(wls_start_baseline(&report->arena, path, baseline, &context->error));
    WLS_TRY(wls_read_baseline(baseline, &context->scratch, &context->error));
    wls_baseline_scope scope = {.by_settings = by_settings,
                                .whole_files = context->kernel_patterns.count == 0};
    wls_apply_baseline(report, baseline, scope, &context->scratch);
    return WLS_OK;
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static wls_status apply_baseline(waitless_context *context, void *arguments)
{
    const baseline_request *request = arguments;
    wls_report *report = request->report;
    if (request->path)
        return apply_one(context, report, request->path, false);
    WLS_LIST(const char *) named = {0};
    for (uint32_t i = 0; i < report->files.count; i++)
        if (report->files.items[i].baseline)
            WLS_PUSH(&context->keep, &named, report->files.items[i].baseline);
    WLS_SORT(&named, compare_paths);
    for (uint32_t i = 0; i < named.count; i++)
        if (i == 0 || strcmp(named.items[i - 1], named.items[i]) != 0)
            WLS_TRY(apply_one(context, report, named.items[i], true));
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

static const wls_baseline *baseline_at(const waitless_report *report, size_t index)
{
    return index < report->report.baselines.count ? report->report.baselines.items[index] : NULL;
}

const char *waitless_report_baseline(waitless_report *report, size_t index)
{
    const wls_baseline *baseline = baseline_at(report, index);
    return baseline ? baseline->path : NULL;
}

const waitless_stale_entry *waitless_report_stale_entry(waitless_report *report, size_t index)
{
    const wls_report *all = &report->report;
    return index < all->stale_entries.count ? &all->stale_entries.items[index] : NULL;
}

static wls_status write_pruned(waitless_context *context, wls_writer *writer, const void *baseline)
{
    if (!baseline)
        return wls_fail(&context->error, WLS_ERR_USAGE, "the report has no such baseline");
    wls_write_baseline(writer, baseline);
    return WLS_OK;
}

waitless_status waitless_report_write_pruned_baseline(waitless_context *context,
                                                      waitless_report *report, size_t index,
                                                      waitless_sink *sink, void *user)
{
    return wls_call_to_write(context, write_pruned, baseline_at(report, index), sink, user);
}
