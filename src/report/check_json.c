/* Findings as JSON, one a line, so that a large report is never held as a tree. */
#include "report/formats.h"

#include "check/rules.h"

static json_t *line_json(const waitless_place *place)
{
    return wls_json_number(place->line, place->line);
}

static json_t *address_json(const waitless_place *place)
{
    return wls_json_number(place->address != WAITLESS_NO_ADDRESS, place->address);
}

static json_t *source_json(const wls_quote *quote)
{
    const wls_source_line *source = &quote->compiled_from;
    return source->file
               ? json_pack("{ss sI}", "file", source->file, "line", (json_int_t)source->line)
               : json_null();
}

static json_t *quote_json(const wls_quote *quote)
{
    if (!quote)
        return json_null();
    return json_pack("{so so ss ss ss? so}", "line", line_json(&quote->place), "address",
                     address_json(&quote->place), "file", quote->place.file, "instruction",
                     quote->place.instruction, "note", quote->note, "source", source_json(quote));
}

/* The contract promises an object, even where a finding has no producer. */
static json_t *producer_json(const wls_record *record)
{
    return record->producer ? quote_json(record->producer)
                            : json_pack("{sn sn}", "line", "address");
}

static json_t *path_json(const wls_record *record)
{
    json_t *path = json_array();
    for (uint32_t i = 0; i < record->step_count; i++) {
        const wls_shown_step *step = &record->steps[i];
        wls_json_append(&path, json_pack("{so so ss sb ss?}", "line", line_json(&step->place),
                                         "address", address_json(&step->place), "instruction",
                                         step->place.instruction, "taken", step->taken, "condition",
                                         step->condition));
    }
    return path;
}

static json_t *exposure_json(const wls_record *record)
{
    const waitless_finding *finding = &record->finding;
    if (!record->has_exposure)
        return json_null();
    return json_pack("{ss sI sI}", "level", wls_exposure_name(finding), "least_clocks",
                     (json_int_t)finding->least_clocks, "usual_latency",
                     (json_int_t)finding->usual_latency);
}

json_t *wls_finding_json(const wls_record *record)
{
    const waitless_finding *finding = &record->finding;
    const wls_subject *subject = record->subject;
    /* clang-format off */
    return json_pack("{ss ss ss ss ss so so so ss? ss ss ss? so so sb so ss? sb so ss ss ss?}",
        "rule", finding->rule,
        "kind", wls_kind_name(record->rule->kind),
        "severity", finding->is_error ? "error" : "warning",
        "file", finding->consumer->file,
        "function", subject->name,
        "line", line_json(finding->consumer),
        "address", address_json(finding->consumer),
        "producer", producer_json(record),
        "needs", finding->needs,
        "message", finding->message,
        "instruction", finding->consumer->instruction,
        "registers", record->registers,
        "wait", quote_json(record->wait),
        "path", path_json(record),
        "paths_merged", record->paths_merged,
        "exposure", exposure_json(record),
        "note", record->note,
        "inline_assembly", record->consumer->in_inline_assembly,
        "source", source_json(record->consumer),
        "demangled", subject->demangled,
        "target", subject->target,
        "part", subject->part);
    /* clang-format on */
}

void wls_write_gaps_json(wls_writer *writer, const wls_report *report)
{
    wls_writef(writer, "\"not_analysed\": [");
    for (uint32_t i = 0; i < report->gaps.count; i++) {
        const wls_gap *gap = &report->gaps.items[i];
        wls_write_json_item(writer, i,
                            json_pack("{ss ss? ss ss? ss?}", "file", gap->gap.file, "function",
                                      gap->gap.function, "reason", gap->gap.reason, "target",
                                      gap->subject->target, "part", gap->subject->part));
    }
    wls_writef(writer, "]");
}

static void write_states(wls_writer *writer, const wls_report *report)
{
    wls_writef(writer, ",\n \"states\": [");
    for (uint32_t i = 0; i < report->states.count; i++) {
        const wls_state *state = &report->states.items[i];
        wls_write_json_item(writer, i,
                            json_pack("{ss ss so so ss?}", "file", state->place.file, "function",
                                      state->subject->name, "line", line_json(&state->place),
                                      "address", address_json(&state->place), "in_flight",
                                      state->in_flight));
    }
    wls_writef(writer, "]");
}

static json_t *summary_json(const waitless_summary *summary)
{
    /* clang-format off */
    return json_pack("{sI sI sI sI sI sI sI sI sI}",
        "files", (json_int_t)summary->files,
        "functions", (json_int_t)summary->functions,
        "instructions", (json_int_t)summary->instructions,
        "errors", (json_int_t)summary->errors,
        "warnings", (json_int_t)summary->warnings,
        "unproved", (json_int_t)summary->unproved,
        "unreachable", (json_int_t)summary->unreachable,
        "silenced", (json_int_t)summary->silenced,
        "not_analysed", (json_int_t)summary->not_analysed);
    /* clang-format on */
}

void wls_write_report_json(wls_writer *writer, const wls_report *report)
{
    wls_writef(writer, "{\"schema\": 1,\n \"findings\": [");
    for (uint32_t i = 0; i < report->records.count && !writer->failed; i++)
        wls_write_json_item(writer, i, wls_finding_json(&report->records.items[i]));
    wls_writef(writer, "],\n ");
    wls_write_gaps_json(writer, report);
    if (report->states.count)
        write_states(writer, report);
    wls_writef(writer, ",\n \"notes\": [");
    for (uint32_t i = 0; i < report->notes.count; i++)
        wls_write_json_item(writer, i, json_string(report->notes.items[i]));
    wls_writef(writer, "],\n \"summary\": ");
    wls_write_json(writer, summary_json(&report->summary));
    wls_writef(writer, "}\n");
}
