/* What the page knows before it opens a listing: the verdict, functions, causes and findings. */
#include "report/page/data.h"

#include "report/finding_text.h"
#include "report/formats.h"
#include "report/record.h"
#include "timing/bottleneck.h"

/* The page's entries, and then any other function that the report speaks of. */
typedef struct function_table {
    WLS_LIST(wls_page_entry) entries;
    wls_map numbers;
} function_table;

static uint32_t *number_at(wls_arena *arena, function_table *table, const wls_page_entry *entry)
{
    const char *key = wls_format(arena, "%u %u %s", entry->module, entry->function, entry->file);
    return wls_map_at(arena, &table->numbers, wls_text_of(key));
}

static uint32_t number_of(wls_arena *arena, function_table *table, const wls_subject *subject)
{
    wls_page_entry entry = {.file = subject->file,
                            .part = subject->part,
                            .target = subject->target,
                            .name = subject->name,
                            .demangled = subject->demangled,
                            .module = subject->module,
                            .function = subject->function};
    uint32_t *number = number_at(arena, table, &entry);
    if (*number == WLS_NONE) {
        *number = table->entries.count;
        WLS_PUSH(arena, &table->entries, entry);
    }
    return *number;
}

static void write_functions(wls_page_data *data, const function_table *table)
{
    wls_json *json = &data->json;
    wls_json_array(json, "kernels");
    for (uint32_t i = 0; i < table->entries.count; i++) {
        const wls_page_entry *entry = &table->entries.items[i];
        wls_json_array(json, NULL);
        wls_page_string(data, NULL, entry->name);
        wls_page_string(data, NULL, entry->demangled);
        wls_page_string(data, NULL, entry->file);
        wls_page_string(data, NULL, entry->part ? entry->part : entry->target);
        wls_page_string(data, NULL, entry->remark);
        wls_page_numbers(data, (uint64_t[]){entry->instructions, entry->clocks, entry->is_picked},
                         3);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_gaps(wls_page_data *data, const wls_report *report, function_table *table)
{
    wls_json *json = &data->json;
    wls_json_array(json, "gaps");
    for (uint32_t i = 0; i < report->gaps.count; i++) {
        const wls_gap *gap = &report->gaps.items[i];
        wls_json_array(json, NULL);
        wls_page_index(data, NULL,
                       gap->gap.function ? number_of(data->arena, table, gap->subject) : WLS_NONE);
        wls_page_string(data, NULL, gap->gap.reason);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_causes(wls_page_data *data, const wls_report *report)
{
    wls_json *json = &data->json;
    wls_json_array(json, "causes");
    for (uint32_t i = 0; i < report->cause_count; i++) {
        const waitless_cause *cause = &report->causes.items[i]->cause;
        const wls_reported_finding *example = &report->records.items[cause->example];
        wls_json_object(json, NULL);
        wls_json_string(json, "rule", cause->rule);
        wls_json_string(json, "severity", wls_severity_name(cause->is_error));
        wls_json_string(json, "shape", cause->shape);
        wls_json_string(json, "exposure", example->finding.exposure);
        wls_json_string(json, "summary", example->rule->summary);
        wls_json_string(json, "explanation", example->rule->explanation);
        wls_json_unsigned(json, "findings", cause->findings);
        wls_json_unsigned(json, "files", cause->files);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_quote(wls_page_data *data, const char *role, const wls_quote *quote)
{
    wls_json_array(&data->json, NULL);
    wls_page_string(data, NULL, role);
    wls_page_string(data, NULL, quote->place.file);
    wls_page_string(data, NULL, wls_short_place(data->json.writer->scratch, &quote->place));
    wls_page_string(data, NULL, quote->source_line);
    wls_page_string(data, NULL, quote->expansion);
    wls_page_string(data, NULL, quote->place.note);
    wls_page_numbers(data, (uint64_t[]){quote->index, quote->caret_column, quote->caret_width}, 3);
    wls_json_end(&data->json);
}

static void write_waves(wls_page_data *data, const waitless_waves *waves,
                        const wls_byte_ranges *touched)
{
    wls_json *json = &data->json;
    wls_json_object(json, NULL);
    wls_json_unsigned(json, "first", waves->first);
    wls_json_unsigned(json, "second", waves->second);
    wls_json_unsigned(json, "byte", waves->byte);
    wls_json_array(json, "touched");
    for (const wls_byte_ranges *ranges = touched; ranges < touched + 2; ranges++) {
        wls_json_array(json, NULL);
        for (uint32_t i = 0; i < ranges->count; i++) {
            wls_json_array(json, NULL);
            wls_page_numbers(data, (uint64_t[]){ranges->items[i].start, ranges->items[i].end}, 2);
            wls_json_end(json);
        }
        wls_json_end(json);
    }
    wls_json_end(json);
    wls_json_end(json);
}

static void write_finding(wls_page_data *data, const wls_reported_finding *record,
                          uint32_t function)
{
    wls_json *json = &data->json;
    const waitless_finding *finding = &record->finding;
    wls_json_array(json, NULL);
    wls_page_numbers(data, (uint64_t[]){function, finding->cause, finding->is_error}, 3);
    wls_page_string(data, NULL, finding->message);
    wls_page_string(data, NULL, finding->help);
    wls_json_array(json, NULL);
    for (wls_quote_role role = 0; role < WLS_QUOTE_COUNT; role++)
        if (record->quotes[role])
            write_quote(data, wls_quote_role_name(role), record->quotes[role]);
    wls_json_end(json);

    wls_remarks remarks = wls_remarks_on(json->writer, record);
    wls_json_array(json, NULL);
    for (uint32_t i = 0; i < remarks.count; i++) {
        wls_page_string(data, NULL, remarks.items[i].label);
        wls_page_string(data, NULL, remarks.items[i].text);
    }
    wls_json_end(json);
    if (finding->waves)
        write_waves(data, finding->waves, record->touched);
    wls_json_end(json);
}

static void write_findings(wls_page_data *data, const wls_report *report, function_table *table)
{
    wls_arena *scratch = data->json.writer->scratch;
    wls_json_array(&data->json, "findings");
    for (uint32_t i = 0; i < report->records.count; i++) {
        const wls_reported_finding *record = &report->records.items[i];
        wls_arena_mark mark = wls_arena_save(scratch);
        write_finding(data, record, number_of(data->arena, table, record->subject));
        wls_arena_restore(scratch, mark);
    }
    wls_json_end(&data->json);
}

static void write_differences(wls_page_data *data, const waitless_difference *difference)
{
    wls_json *json = &data->json;
    wls_json_array(json, "differences");
    for (; difference; difference = difference->next) {
        const wls_shown_difference *shown = (const wls_shown_difference *)difference;
        wls_json_object(json, NULL);
        wls_json_string(json, "reason", difference->reason);
        wls_json_array(json, "quotes");
        for (unsigned version = 0; version < WLS_VERSIONS; version++)
            if (shown->quotes[version])
                write_quote(data, version == WLS_ORIGINAL ? "old" : "new", shown->quotes[version]);
        wls_json_end(json);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_comparison(wls_page_data *data, uint32_t function,
                             const waitless_function_diff *diff)
{
    wls_json *json = &data->json;
    wls_json_object(json, NULL);
    wls_json_unsigned(json, "kernel", function);
    wls_json_string(json, "verdict", diff->verdict);
    wls_json_string(json, "heading", wls_comparison_heading(diff));
    wls_json_bool(json, "isSame", diff->same);
    wls_json_bool(json, "isUnchanged", diff->unchanged);
    write_differences(data, diff->differences);
    wls_json_array(json, "assumptions");
    for (size_t i = 0; i < diff->assumption_count; i++)
        wls_json_string(json, NULL, diff->assumptions[i]);
    wls_json_end(json);
    if (diff->old_cost) {
        wls_write_costs_text(wls_start_text_report(data), diff);
        wls_end_text_report(data, "costs");
    }
    wls_json_end(json);
}

static void write_verdicts(wls_page_data *data, const wls_page *page, const wls_report *report)
{
    if (page->comparisons)
        wls_write_comparisons_verdict(wls_start_text_report(data), page->comparisons);
    else
        wls_write_verdict_text(wls_start_text_report(data), report);
    wls_end_text_report(data, "verdict");
    wls_json_string(&data->json, "oldFile",
                    page->comparisons ? page->comparisons->files[WLS_ORIGINAL] : NULL);
    wls_json_array(&data->json, "comparisons");
    for (uint32_t i = 0; i < page->entries.count; i++)
        if (page->entries.items[i].compared)
            write_comparison(data, i, &page->entries.items[i].compared->diff);
    wls_json_end(&data->json);
}

static void write_term(wls_json *json, const char *name, const char *meaning)
{
    wls_json_object(json, NULL);
    wls_json_string(json, "name", name);
    wls_json_string(json, "meaning", meaning);
    wls_json_end(json);
}

static void write_terms(wls_json *json)
{
    wls_json_array(json, "units");
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
        write_term(json, wls_unit_name(unit), wls_work_of(unit));
    wls_json_end(json);
    wls_json_array(json, "reasons");
    for (wls_cause cause = 0; cause < WLS_CAUSE_COUNT; cause++)
        write_term(json, wls_cause_name(cause), wls_cause_meaning(cause));
    wls_json_end(json);
}

void wls_write_page_index(wls_page_data *data, const wls_page *page, const wls_report *report)
{
    function_table table = {0};
    for (uint32_t i = 0; i < page->entries.count; i++) {
        uint32_t *number = number_at(data->arena, &table, &page->entries.items[i]);
        *number = WLS_MIN(*number, i);
        WLS_PUSH(data->arena, &table.entries, page->entries.items[i]);
    }
    write_verdicts(data, page, report);
    wls_write_stale_text(wls_start_text_report(data), report);
    wls_end_text_report(data, "stale");
    wls_json_array(&data->json, "notes");
    for (uint32_t i = 0; i < report->notes.list.count; i++)
        wls_json_string(&data->json, NULL, report->notes.list.items[i]);
    wls_json_end(&data->json);
    write_gaps(data, report, &table);
    write_causes(data, report);
    write_findings(data, report, &table);
    write_functions(data, &table);
    write_terms(&data->json);
}
