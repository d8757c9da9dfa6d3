/* A report as SARIF 2.1.0, which code scanning services read. */
#include "report/formats.h"

#include "check/rules.h"
#include "report/record.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

enum {
    MOST_RESULTS = 25000 /* GitHub rejects a run with more */
};

typedef struct sarif_writer {
    wls_json json;
    wls_arena *arena;
    const char *directory; /* the working one, with a slash at its end; or NULL */
} sarif_writer;

/* A path as a URI reference (RFC 3986). */
static const char *uri_of(wls_arena *arena, const char *path)
{
    static const char unreserved[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    wls_builder uri = {.arena = arena};
    if (path[0] == '/')
        wls_appendf(&uri, "file://");
    while (strncmp(path, "./", 2) == 0)
        path += 2;
    for (; *path; path++)
        if (strchr(unreserved, *path))
            wls_append(&uri, (wls_text){path, 1});
        else
            wls_appendf(&uri, "%%%02X", (uint8_t)*path);
    return wls_built(&uri);
}

static void write_text(wls_json *json, const char *key, const char *text)
{
    wls_json_object(json, key);
    wls_json_string(json, "text", text);
    wls_json_end(json);
}

/* SARIF reads braces in a message as placeholders and square brackets as links, and register
 * names are full of the latter. */
static void write_message(sarif_writer *sarif, const char *text)
{
    wls_builder message = {.arena = sarif->arena};
    for (; *text; text++) {
        if (*text == '{' || *text == '}')
            wls_append(&message, (wls_text){text, 1});
        else if (*text == ']' && text[1] == '(')
            wls_append(&message, wls_text_of("\\"));
        wls_append(&message, (wls_text){text, 1});
    }
    write_text(&sarif->json, "message", wls_built(&message));
}

/* GitHub requires a region even in a binary, so that gets line 1 beside its address. */
static void write_location(sarif_writer *sarif, const char *path, uint32_t line, uint32_t column,
                           uint64_t address)
{
    wls_json *json = &sarif->json;
    wls_json_object(json, "physicalLocation");
    wls_json_object(json, "artifactLocation");
    wls_json_string(json, "uri", uri_of(sarif->arena, path));
    wls_json_end(json);
    wls_json_object(json, "region");
    wls_json_unsigned(json, "startLine", line ? line : 1);
    if (column)
        wls_json_unsigned(json, "startColumn", column);
    wls_json_end(json);
    if (!line && address != WLS_NO_ADDRESS) {
        wls_json_object(json, "address");
        wls_json_unsigned(json, "absoluteAddress", address);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static void write_instruction_location(sarif_writer *sarif, const wls_quote *quote)
{
    write_location(sarif, quote->path, quote->place.line, quote->place.column,
                   quote->place.address);
}

/* Debug information has absolute paths, and a scanning service wants them from its checkout. */
static void write_source_location(sarif_writer *sarif, const wls_source_line *source)
{
    const char *path = source->file;
    if (sarif->directory && wls_text_starts_with(wls_text_of(path), sarif->directory))
        path += strlen(sarif->directory);
    write_location(sarif, path, source->line, source->column, WLS_NO_ADDRESS);
}

/* Of compiled code: the line of the function itself, not that of a wrapper which it calls. */
static const wls_source_line *line_to_edit(const wls_quote *quote)
{
    const wls_source_line *source = quote->place.in_macro ? NULL : quote->source;
    while (source && source->inlined_at)
        source = source->inlined_at;
    return source;
}

static void write_main_location(sarif_writer *sarif, const wls_quote *quote)
{
    const wls_source_line *source = line_to_edit(quote);
    if (source)
        write_source_location(sarif, source);
    else
        write_instruction_location(sarif, quote);
}

static void open_related(sarif_writer *sarif, unsigned *id, const char *message)
{
    wls_json_object(&sarif->json, NULL);
    wls_json_unsigned(&sarif->json, "id", (*id)++);
    write_message(sarif, message);
}

/* The places besides its main location that an instruction is written in. */
static void write_other_places(sarif_writer *sarif, const wls_quote *quote, unsigned *id)
{
    const wls_source_line *outermost = line_to_edit(quote);
    for (const wls_source_line *at = quote->source; at != outermost; at = at->inlined_at) {
        open_related(sarif, id,
                     wls_format(sarif->arena, "`%s` comes from this %s", quote->place.instruction,
                                outermost ? "inlined function" : "macro"));
        write_source_location(sarif, at);
        wls_json_end(&sarif->json);
    }
    if (outermost) {
        open_related(sarif, id,
                     wls_format(sarif->arena, "compiled to `%s`", quote->place.instruction));
        write_instruction_location(sarif, quote);
        wls_json_end(&sarif->json);
    }
}

static void write_related_locations(sarif_writer *sarif, const wls_reported_finding *record)
{
    unsigned id = 0;
    wls_json_array(&sarif->json, "relatedLocations");
    for (wls_quote_role role = 0; role < WLS_QUOTE_CONSUMER; role++) {
        const wls_quote *quote = record->quotes[role];
        if (!quote)
            continue;
        open_related(sarif, &id, quote->place.note ? quote->place.note : quote->place.instruction);
        write_main_location(sarif, quote);
        wls_json_end(&sarif->json);
    }
    for (wls_quote_role role = 0; role < WLS_QUOTE_COUNT; role++)
        if (record->quotes[role])
            write_other_places(sarif, record->quotes[role], &id);
    wls_json_end(&sarif->json);
}

static void write_locations(sarif_writer *sarif, const wls_reported_finding *record)
{
    wls_json *json = &sarif->json;
    wls_json_array(json, "locations");
    wls_json_object(json, NULL);
    write_main_location(sarif, record->quotes[WLS_QUOTE_CONSUMER]);
    wls_json_array(json, "logicalLocations");
    wls_json_object(json, NULL);
    wls_json_string(json, "name", record->finding.demangled);
    wls_json_string(json, "decoratedName", record->finding.function);
    wls_json_string(json, "kind", "function");
    wls_json_end(json);
    wls_json_end(json);
    wls_json_end(json);
    wls_json_end(json);
}

static const char *result_message(wls_arena *arena, const waitless_finding *finding)
{
    wls_builder message = {.arena = arena};
    wls_appendf(&message, "%s", finding->message);
    /* Viewers show no address, and line 1 of a binary says nothing. */
    if (!finding->consumer->line && !finding->consumer->source)
        wls_appendf(&message, ", at 0x%" PRIx64 " in `%s`", finding->consumer->address,
                    finding->demangled);
    if (finding->note)
        wls_appendf(&message, "; %s", finding->note);
    if (finding->help)
        wls_appendf(&message, "; %s", finding->help);
    return wls_built(&message);
}

static void write_result(sarif_writer *sarif, const wls_reported_finding *record)
{
    const waitless_finding *finding = &record->finding;
    wls_json *json = &sarif->json;
    wls_arena_mark mark = wls_arena_save(sarif->arena);
    wls_json_object(json, NULL);
    wls_json_string(json, "ruleId", finding->rule);
    wls_json_string(json, "level", wls_severity_name(finding->is_error));
    write_message(sarif, result_message(sarif->arena, finding));
    write_locations(sarif, record);
    write_related_locations(sarif, record);
    wls_json_object(json, "properties");
    wls_json_string(json, "target", finding->target);
    wls_json_string(json, "needs", finding->needs);
    wls_json_string(json, "exposure", finding->exposure);
    wls_json_unsigned(json, "cause", finding->cause);
    wls_json_end(json);
    wls_json_end(json);
    wls_arena_restore(sarif->arena, mark);
}

/* Where not all fit, each cause keeps its example, and then errors go before warnings. Returns how
 * many are left out. */
static uint32_t write_results(sarif_writer *sarif, const wls_report *report)
{
    uint32_t count = report->records.count;
    uint32_t most = report->shows_all ? count : MOST_RESULTS;
    uint32_t room = most - WLS_MIN(most, report->cause_count), other_errors = 0, left_out = 0;
    for (uint32_t i = 0; i < report->cause_count; i++) {
        const waitless_cause *cause = &report->causes.items[i]->cause;
        other_errors += cause->is_error ? (uint32_t)cause->findings - 1 : 0;
    }
    uint32_t error_room = WLS_MIN(room, other_errors), warning_room = room - error_room;

    wls_json_lines(&sarif->json, "results");
    for (uint32_t i = 0; i < count && !sarif->json.writer->failed; i++) {
        const wls_reported_finding *record = &report->records.items[i];
        uint32_t *own_room = record->finding.is_error ? &error_room : &warning_room;
        bool is_example = record->cause->cause.example == i && record->cause->index < most;
        if (is_example || *own_room) {
            *own_room -= !is_example;
            write_result(sarif, record);
        } else {
            left_out++;
        }
    }
    wls_json_end(&sarif->json);
    return left_out;
}

static void write_rule(wls_json *json, const wls_rule *rule)
{
    wls_json_object(json, NULL);
    wls_json_string(json, "id", rule->name);
    write_text(json, "shortDescription", rule->summary);
    write_text(json, "fullDescription", rule->explanation);
    write_text(json, "help", rule->explanation);
    wls_json_object(json, "properties");
    wls_json_array(json, "tags");
    wls_json_string(json, NULL, wls_kind_name(rule->kind));
    wls_json_end(json);
    wls_json_end(json);
    wls_json_end(json);
}

static void write_tool(wls_json *json)
{
    wls_json_object(json, "tool");
    wls_json_object(json, "driver");
    wls_json_string(json, "name", "waitless");
    wls_json_string(json, "version", WLS_VERSION);
    wls_json_lines(json, "rules");
    const wls_rule *rule;
    for (size_t i = 0; (rule = wls_rule_at(i)); i++)
        write_rule(json, rule);
    wls_json_end(json);
    wls_json_end(json);
    wls_json_end(json);
}

/* `gap` may be NULL. */
static void write_notification(sarif_writer *sarif, const char *level, const char *message,
                               const wls_gap *gap)
{
    wls_json *json = &sarif->json;
    wls_json_object(json, NULL);
    wls_json_string(json, "level", level);
    write_message(sarif, message);
    if (gap && gap->subject->path[0]) {
        wls_json_array(json, "locations");
        wls_json_object(json, NULL);
        write_location(sarif, gap->subject->path, gap->gap.line, 0, WLS_NO_ADDRESS);
        wls_json_end(json);
        wls_json_end(json);
    }
    wls_json_end(json);
}

static const char *gap_message(wls_arena *arena, const waitless_gap *gap)
{
    const char *what = gap->function && gap->function[0] ? gap->function : gap->file;
    return what[0] ? wls_format(arena, "%s was not analysed: %s", what, gap->reason) : gap->reason;
}

/* What was not analysed, so that a scan does not show it as clean. */
static void write_invocation(sarif_writer *sarif, const wls_report *report, uint32_t left_out)
{
    wls_json *json = &sarif->json;
    wls_json_array(json, "invocations");
    wls_json_object(json, NULL);
    wls_json_bool(json, "executionSuccessful", wls_analysed_everything(report));
    wls_json_lines(json, "toolExecutionNotifications");
    for (uint32_t i = 0; i < report->gaps.count; i++) {
        wls_arena_mark mark = wls_arena_save(sarif->arena);
        const wls_gap *gap = &report->gaps.items[i];
        write_notification(sarif, "error", gap_message(sarif->arena, &gap->gap), gap);
        wls_arena_restore(sarif->arena, mark);
    }
    if (left_out)
        write_notification(sarif, "warning",
                           wls_format(sarif->arena,
                                      "%u of %u findings are left out, since GitHub takes %d at "
                                      "most; --all writes every one",
                                      left_out, report->records.count, MOST_RESULTS),
                           NULL);
    for (uint32_t i = 0; i < report->notes.list.count; i++)
        write_notification(sarif, "note", report->notes.list.items[i], NULL);
    wls_json_end(json);
    wls_json_end(json);
    wls_json_end(json);
}

void wls_write_report_sarif(wls_writer *writer, const wls_report *report)
{
    sarif_writer sarif = {.json = {.writer = writer}, .arena = writer->scratch};
    char directory[PATH_MAX];
    if (getcwd(directory, sizeof directory))
        sarif.directory = wls_format(sarif.arena, "%s/", directory);
    wls_json *json = &sarif.json;
    wls_json_object_lines(json, NULL);
    wls_json_string(json, "version", "2.1.0");
    wls_json_string(json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    wls_json_array(json, "runs");
    wls_json_object_lines(json, NULL);
    write_tool(json);
    wls_json_string(json, "columnKind", "unicodeCodePoints");
    write_invocation(&sarif, report, write_results(&sarif, report));
    wls_json_end(json);
    wls_json_end(json);
    wls_json_finish(json);
}
