/* Findings as SARIF 2.1.0, which code scanning services read. */
#include "report/formats.h"

#include "check/rules.h"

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

/* SARIF reads braces in a message as placeholders and square brackets as links, and register
 * names are full of the latter. */
static const char *message_of(wls_arena *arena, const char *text)
{
    wls_builder message = {.arena = arena};
    for (; *text; text++) {
        if (*text == '{' || *text == '}')
            wls_append(&message, (wls_text){text, 1});
        else if (*text == ']' && text[1] == '(')
            wls_append(&message, wls_text_of("\\"));
        wls_append(&message, (wls_text){text, 1});
    }
    return wls_built(&message);
}

static json_t *physical_location(const char *uri, const waitless_place *place)
{
    if (place->line)
        return json_pack("{s{ss} s{sI}}", "artifactLocation", "uri", uri, "region", "startLine",
                         (json_int_t)place->line);
    return json_pack("{s{ss} s{sI}}", "artifactLocation", "uri", uri, "address", "absoluteAddress",
                     (json_int_t)place->address);
}

/* All strings are made first: running out of memory among Jansson's values would leak them. */
static json_t *result_json(wls_arena *arena, const wls_record *record)
{
    const waitless_finding *finding = &record->finding;
    const char *advice = wls_advice(arena, record);
    const char *message = message_of(arena, wls_format(arena, "%s%s%s", finding->message,
                                                       advice ? "; " : "", advice ? advice : ""));
    const wls_quote *quotes[] = {record->producer, record->wait};
    const char *uris[2] = {0}, *notes[2] = {0};
    for (size_t i = 0; i < WLS_COUNT_OF(quotes); i++) {
        if (!quotes[i])
            continue;
        uris[i] = uri_of(arena, quotes[i]->place.file);
        notes[i] =
            message_of(arena, quotes[i]->note ? quotes[i]->note : quotes[i]->place.instruction);
    }
    const char *uri = uri_of(arena, finding->consumer->file);

    json_t *related = json_array();
    for (size_t i = 0; i < WLS_COUNT_OF(quotes); i++)
        if (quotes[i])
            wls_json_append(&related, json_pack("{si so s{ss}}", "id", (int)i, "physicalLocation",
                                                physical_location(uris[i], &quotes[i]->place),
                                                "message", "text", notes[i]));
    /* clang-format off */
    return json_pack("{ss ss s{ss} s[{so s[{ss ss ss}]}] so s{ss ss? ss?}}",
        "ruleId", finding->rule,
        "level", finding->is_error ? "error" : "warning",
        "message", "text", message,
        "locations",
            "physicalLocation", physical_location(uri, finding->consumer),
            "logicalLocations",
                "name", record->subject->demangled,
                "decoratedName", record->subject->name,
                "kind", "function",
        "relatedLocations", related,
        "properties",
            "target", record->subject->target,
            "needs", finding->needs,
            "exposure", record->has_exposure ? wls_exposure_name(finding) : NULL);
    /* clang-format on */
}

static void write_rules(wls_writer *writer)
{
    const wls_rule *rule;
    for (size_t i = 0; (rule = wls_rule_at(i)); i++)
        wls_write_json_item(writer, i,
                            json_pack("{ss s{ss} s{ss} s{ss} s{s[s]}}", "id", rule->name,
                                      "shortDescription", "text", rule->summary, "fullDescription",
                                      "text", rule->explanation, "help", "text", rule->explanation,
                                      "properties", "tags", wls_kind_name(rule->kind)));
}

/* What was not analysed, so that a scan does not show it as clean. */
static void write_notifications(wls_writer *writer, const wls_report *report)
{
    wls_arena *arena = writer->scratch;
    for (uint32_t i = 0; i < report->gaps.count; i++) {
        wls_arena_mark mark = wls_arena_save(arena);
        const waitless_gap *gap = &report->gaps.items[i].gap;
        const char *uri = uri_of(arena, gap->file);
        const char *message = message_of(
            arena,
            wls_format(arena, "%s was not analysed: %s",
                       gap->function && gap->function[0] ? gap->function : gap->file, gap->reason));
        wls_write_json_item(writer, i,
                            json_pack("{ss s{ss} s[{s{s{ss}}}]}", "level", "error", "message",
                                      "text", message, "locations", "physicalLocation",
                                      "artifactLocation", "uri", uri));
        wls_arena_restore(arena, mark);
    }
}

void wls_write_report_sarif(wls_writer *writer, const wls_report *report)
{
    wls_writef(writer,
               "{\"version\": \"2.1.0\",\n"
               " \"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\",\n"
               " \"runs\": [{\"tool\": {\"driver\": {\"name\": \"waitless\", \"version\": \"%s\", "
               "\"rules\": [",
               WLS_VERSION);
    write_rules(writer);
    wls_writef(writer, "]}},\n \"results\": [");
    for (uint32_t i = 0; i < report->records.count && !writer->failed; i++) {
        wls_arena_mark mark = wls_arena_save(writer->scratch);
        wls_write_json_item(writer, i, result_json(writer->scratch, &report->records.items[i]));
        wls_arena_restore(writer->scratch, mark);
    }
    wls_writef(writer,
               "],\n \"invocations\": [{\"executionSuccessful\": %s, "
               "\"toolExecutionNotifications\": [",
               wls_analysed_everything(report) ? "true" : "false");
    write_notifications(writer, report);
    wls_writef(writer, "]}]}]}\n");
}
