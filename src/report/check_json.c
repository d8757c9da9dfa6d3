/* A report as JSON, with one finding to a line. docs/usage.md lists the fields. Everything here is
 * read from the public structures, so that the library gives all that JSON does. */
#include "report/formats.h"

static void write_source_line(wls_json *json, const waitless_source *source)
{
    wls_json_string(json, "file", source->file);
    wls_json_unsigned(json, "line", source->line);
    wls_json_optional(json, "column", source->column != 0, source->column);
}

static void write_source(wls_json *json, const waitless_source *source)
{
    if (!source) {
        wls_json_null(json, "source");
        return;
    }
    wls_json_object(json, "source");
    write_source_line(json, source);
    wls_json_array(json, "inlined_at");
    while ((source = source->inlined_at)) {
        wls_json_object(json, NULL);
        write_source_line(json, source);
        wls_json_end(json);
    }
    wls_json_end(json);
    wls_json_end(json);
}

static void write_place_members(wls_json *json, const waitless_place *place)
{
    wls_json_string(json, "file", place->file);
    wls_json_place(json, place->line, place->address);
    wls_json_optional(json, "column", place->column != 0, place->column);
    wls_json_string(json, "instruction", place->instruction);
    wls_json_bool(json, "inline_assembly", place->in_inline_assembly);
    write_source(json, place->source);
}

static void write_place(wls_json *json, const char *key, const waitless_place *place)
{
    if (!place) {
        wls_json_null(json, key);
        return;
    }
    wls_json_object(json, key);
    write_place_members(json, place);
    wls_json_string(json, "note", place->note);
    wls_json_end(json);
}

/* This is an object even where a finding has no producer. */
static void write_producer(wls_json *json, const waitless_place *producer)
{
    if (producer) {
        write_place(json, "producer", producer);
        return;
    }
    wls_json_object(json, "producer");
    wls_json_place(json, 0, WLS_NO_ADDRESS);
    wls_json_end(json);
}

static void write_path(wls_json *json, const waitless_finding *finding)
{
    wls_json_array(json, "path");
    for (const waitless_step *step = finding->path; step; step = step->next) {
        wls_json_object(json, NULL);
        wls_json_place(json, step->branch->line, step->branch->address);
        wls_json_string(json, "instruction", step->branch->instruction);
        wls_json_bool(json, "taken", step->taken);
        wls_json_string(json, "condition", step->condition);
        wls_json_end(json);
    }
    wls_json_end(json);
    wls_json_bool(json, "paths_merged", finding->paths_merged);
}

static void write_exposure(wls_json *json, const waitless_finding *finding)
{
    if (!finding->exposure) {
        wls_json_null(json, "exposure");
        return;
    }
    wls_json_object(json, "exposure");
    wls_json_string(json, "level", finding->exposure);
    wls_json_unsigned(json, "least_clocks", finding->least_clocks);
    wls_json_unsigned(json, "usual_latency", finding->usual_latency);
    wls_json_end(json);
}

static void write_waves(wls_json *json, const waitless_waves *waves)
{
    if (!waves) {
        wls_json_null(json, "waves");
        return;
    }
    wls_json_object(json, "waves");
    wls_json_unsigned(json, "first", waves->first);
    wls_json_unsigned(json, "second", waves->second);
    wls_json_unsigned(json, "byte", waves->byte);
    wls_json_end(json);
}

void wls_write_finding_json(wls_json *json, const char *key, const waitless_finding *finding)
{
    wls_json_object(json, key);
    wls_json_string(json, "rule", finding->rule);
    wls_json_string(json, "kind", finding->kind);
    wls_json_string(json, "severity", wls_severity_name(finding->is_error));
    wls_json_unsigned(json, "cause", finding->cause);
    wls_json_string(json, "message", finding->message);
    write_place_members(json, finding->consumer);
    wls_json_string(json, "function", finding->function);
    wls_json_string(json, "demangled", finding->demangled);
    wls_json_string(json, "target", finding->target);
    wls_json_string(json, "part", finding->part);
    wls_json_string(json, "registers", finding->registers);
    write_producer(json, finding->producer);
    write_place(json, "wait", finding->wait);
    write_place(json, "barrier", finding->barrier);
    write_waves(json, finding->waves);
    write_path(json, finding);
    write_exposure(json, finding);
    wls_json_string(json, "note", finding->note);
    wls_json_string(json, "needs", finding->needs);
    write_place(json, "needs_before", finding->needs_before);
    wls_json_string(json, "help", finding->help);
    wls_json_end(json);
}

static void write_causes(wls_json *json, const wls_report *report)
{
    wls_json_lines(json, "causes");
    for (uint32_t i = 0; i < report->cause_count; i++) {
        const waitless_cause *cause = &report->causes.items[i]->cause;
        wls_json_object(json, NULL);
        wls_json_string(json, "rule", cause->rule);
        wls_json_string(json, "severity", wls_severity_name(cause->is_error));
        wls_json_string(json, "shape", cause->shape);
        wls_json_unsigned(json, "findings", cause->findings);
        wls_json_unsigned(json, "files", cause->files);
        wls_json_unsigned(json, "example", cause->example);
        wls_json_end(json);
    }
    wls_json_end(json);
}

void wls_write_gap_json(wls_json *json, const waitless_gap *gap)
{
    wls_json_object(json, NULL);
    wls_json_string(json, "file", gap->file);
    wls_json_string(json, "function", gap->function);
    wls_json_optional(json, "line", gap->line != 0, gap->line);
    wls_json_string(json, "reason", gap->reason);
    wls_json_string(json, "target", gap->target);
    wls_json_string(json, "part", gap->part);
    wls_json_end(json);
}

void wls_write_gaps_json(wls_json *json, const wls_report *report)
{
    wls_json_lines(json, "not_analysed");
    for (uint32_t i = 0; i < report->gaps.count; i++)
        wls_write_gap_json(json, &report->gaps.items[i].gap);
    wls_json_end(json);
}

static void write_states(wls_json *json, const wls_report *report)
{
    wls_json_lines(json, "states");
    for (uint32_t i = 0; i < report->states.count; i++) {
        const waitless_state *state = &report->states.items[i].state;
        wls_json_object(json, NULL);
        wls_json_string(json, "file", state->place->file);
        wls_json_string(json, "function", state->function);
        wls_json_place(json, state->place->line, state->place->address);
        wls_json_string(json, "in_flight", state->in_flight);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_stale_entries(wls_json *json, const wls_report *report)
{
    wls_json_lines(json, "stale");
    for (uint32_t i = 0; i < report->stale_entries.count; i++) {
        const waitless_stale_entry *entry = &report->stale_entries.items[i];
        wls_json_object(json, NULL);
        wls_json_string(json, "baseline", entry->baseline);
        wls_json_string(json, "file", entry->file);
        wls_json_string(json, "target", entry->target);
        wls_json_string(json, "function", entry->function);
        wls_json_string(json, "rule", entry->rule);
        wls_json_string(json, "consumer", entry->consumer);
        wls_json_string(json, "producer", entry->producer);
        wls_json_unsigned(json, "count", entry->count);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_strings(wls_json *json, const char *key, const wls_string_set *set)
{
    wls_json_array(json, key);
    for (uint32_t i = 0; i < set->list.count; i++)
        wls_json_string(json, NULL, set->list.items[i]);
    wls_json_end(json);
}

static void write_summary(wls_json *json, const waitless_summary *summary)
{
    wls_json_object(json, "summary");
    wls_json_unsigned(json, "files", summary->files);
    wls_json_unsigned(json, "functions", summary->functions);
    wls_json_unsigned(json, "instructions", summary->instructions);
    wls_json_unsigned(json, "errors", summary->errors);
    wls_json_unsigned(json, "warnings", summary->warnings);
    wls_json_unsigned(json, "unproved", summary->unproved);
    wls_json_unsigned(json, "unreachable", summary->unreachable);
    wls_json_unsigned(json, "lds_accesses", summary->lds_accesses);
    wls_json_unsigned(json, "lds_unproved", summary->lds_unproved);
    wls_json_unsigned(json, "silenced", summary->silenced);
    wls_json_unsigned(json, "stale", summary->stale);
    wls_json_unsigned(json, "not_analysed", summary->not_analysed);
    wls_json_end(json);
}

void wls_write_report_members(wls_json *json, const wls_report *report)
{
    write_causes(json, report);
    wls_json_lines(json, "findings");
    for (uint32_t i = 0; i < report->records.count && !json->writer->failed; i++)
        wls_write_finding_json(json, NULL, &report->records.items[i].finding);
    wls_json_end(json);
    wls_write_gaps_json(json, report);
    if (report->states.count)
        write_states(json, report);
    write_stale_entries(json, report);
    write_strings(json, "notes", &report->notes);
    write_strings(json, "targets", &report->targets);
    write_summary(json, &report->summary);
}

void wls_write_report_json(wls_writer *writer, const wls_report *report)
{
    wls_json json = wls_json_start(writer);
    wls_write_report_members(&json, report);
    wls_json_finish(&json);
}
