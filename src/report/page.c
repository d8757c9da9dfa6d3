/* Puts the page together: the template, the index, and a script element of JSON for each function,
 * which the page parses only when that function is shown. */
#include "report/page.h"

#include "report/formats.h"

#include <assert.h>
#include <inttypes.h>

extern const char wls_embedded_page_html[], wls_embedded_page_css[], wls_embedded_page_data_js[],
    wls_embedded_page_listing_js[], wls_embedded_page_timeline_js[], wls_embedded_page_js[];

/* In JSON a `<` can only be inside a string. Without any, no text can end its script element. */
static int escape_markup(void *page_writer, const char *data, size_t size)
{
    for (const char *found; (found = memchr(data, '<', size)); data = found + 1) {
        wls_write(page_writer, wls_text_between(data, found));
        wls_put(page_writer, "\\u003c");
        size -= (size_t)(found + 1 - data);
    }
    wls_write(page_writer, (wls_text){data, size});
    return 0;
}

static wls_text key_of(wls_arena *arena, const char *file, uint32_t module, uint32_t function)
{
    return wls_text_of(wls_format(arena, "%u %u %s", module, function, file));
}

/* The entries of one function's regions share a key. */
static void write_functions(wls_writer *json, const wls_page *page, wls_map *keys)
{
    wls_writef(json, "\"functions\":[");
    for (uint32_t i = 0; i < page->entries.count; i++) {
        const wls_page_entry *entry = &page->entries.items[i];
        uint32_t *key =
            wls_map_at(json->scratch, keys,
                       key_of(json->scratch, entry->file, entry->module, entry->function));
        *key = WLS_MIN(*key, i);
        wls_write_json_item(json, i,
                            json_pack("{ss ss sI}", "title", entry->title, "file", entry->file,
                                      "key", (json_int_t)*key));
    }
    wls_writef(json, "]");
}

static void write_findings(wls_writer *json, const wls_report *report, const wls_map *keys)
{
    wls_writef(json, ",\"findings\":[");
    for (uint32_t i = 0; i < report->records.count; i++) {
        const wls_record *record = &report->records.items[i];
        const wls_subject *subject = record->subject;
        wls_arena_mark mark = wls_arena_save(json->scratch);
        uint32_t key = wls_map_get(
            keys, key_of(json->scratch, subject->file, subject->module, subject->function));
        const char *advice = wls_advice(json->scratch, record);
        wls_write_json_item(
            json, i,
            json_pack("{so sI so ss? so}", "key", wls_json_number(key != WLS_NONE, key), "row",
                      (json_int_t)record->consumer->index, "producerRow",
                      record->producer ? json_integer(record->producer->index) : json_null(),
                      "advice", advice, "finding", wls_finding_json(record)));
        wls_arena_restore(json->scratch, mark);
    }
    wls_writef(json, "]");
}

static void write_index(wls_writer *json, const wls_page *page, const wls_report *report)
{
    wls_map keys = {0};
    wls_writef(json, "{");
    write_functions(json, page, &keys);
    write_findings(json, report, &keys);
    wls_writef(json, ",");
    wls_write_gaps_json(json, report);
    wls_writef(json,
               ",\"checked\":%" PRIu64 ",\"unproved\":%" PRIu64 ",\"complete\":%s,\"notes\":[",
               report->summary.functions, report->summary.unproved,
               wls_analysed_everything(report) ? "true" : "false");
    for (uint32_t i = 0; i < page->notes.count + report->notes.count; i++)
        wls_write_json_item(json, i,
                            json_string(i < page->notes.count
                                            ? page->notes.items[i]
                                            : report->notes.items[i - page->notes.count]));
    wls_writef(json, "],\"units\":[");
    for (wls_unit unit = 0; unit < WLS_UNIT_COUNT; unit++)
        wls_write_json_item(json, unit, json_string(wls_unit_name(unit)));
    wls_writef(json, "],\"causes\":[");
    for (wls_cause cause = 0; cause < WLS_CAUSE_COUNT; cause++)
        wls_write_json_item(json, cause, json_string(wls_cause_name(cause)));
    wls_writef(json, "]}");
}

static void write_data(wls_writer *writer, const wls_page *page, const wls_report *report)
{
    wls_writer json = {.sink = escape_markup, .user = writer, .scratch = writer->scratch};
    wls_error never;
    wls_writef(writer, "<script type=\"application/json\" id=\"index\">");
    write_index(&json, page, report);
    (void)wls_finish_writing(&json, &never);
    wls_writef(writer, "</script>\n");
    for (uint32_t i = 0; i < page->entries.count; i++) {
        wls_writef(writer, "<script type=\"application/json\" id=\"function-%u\">", i);
        escape_markup(writer, page->entries.items[i].json.data, page->entries.items[i].json.size);
        wls_writef(writer, "</script>\n");
    }
}

/* Writes the template up to the marker, and returns what follows that. */
static const char *write_up_to(wls_writer *writer, const char *rest, const char *marker)
{
    const char *found = strstr(rest, marker);
    assert(found);
    wls_write(writer, wls_text_between(rest, found));
    return found + strlen(marker);
}

void wls_write_page(wls_writer *writer, const wls_page *page, const wls_report *report)
{
    const char *rest = write_up_to(writer, wls_embedded_page_html, "<!-- style -->");
    wls_writef(writer, "<style>\n%s</style>", wls_embedded_page_css);
    rest = write_up_to(writer, rest, "<!-- data and script -->");
    write_data(writer, page, report);
    wls_writef(writer, "<script>\n%s%s%s%s</script>%s", wls_embedded_page_data_js,
               wls_embedded_page_listing_js, wls_embedded_page_timeline_js, wls_embedded_page_js,
               rest);
}
