/* Puts the page together: the template, the index, and a script element of JSON for each listing,
 * which the page parses only when that function is shown. */
#include "report/page/data.h"

#include <assert.h>

extern const char wls_embedded_page_html[], wls_embedded_page_css[], wls_embedded_page_js[];

void wls_write_page_listing(wls_writer *writer, const wls_page_subject *subject, wls_arena *arena)
{
    wls_page_data data;
    wls_start_page_data(&data, writer, arena);
    wls_write_page_code(&data, subject);
    wls_write_page_clocks(&data, subject);
    wls_finish_page_data(&data);
}

static void write_index(wls_writer *writer, const wls_page *page, const wls_report *report,
                        wls_arena *arena)
{
    wls_page_data data;
    wls_put(writer, "<script type=\"application/json\" id=\"index\">");
    wls_start_page_data(&data, writer, arena);
    wls_write_page_index(&data, page, report);
    wls_finish_page_data(&data);
    wls_put(writer, "</script>\n");
}

static void write_listing(wls_writer *writer, const char *kind, uint32_t number,
                          const wls_page_entry *entry)
{
    if (!entry || !entry->listing.size)
        return;
    wls_writef(writer, "<script type=\"application/json\" id=\"%s-%u\">", kind, number);
    wls_write(writer, entry->listing);
    wls_put(writer, "</script>\n");
}

/* Writes the template up to the marker, and returns what follows that. */
static const char *write_up_to(wls_writer *writer, const char *rest, const char *marker)
{
    const char *found = strstr(rest, marker);
    assert(found);
    wls_write(writer, wls_text_between(rest, found));
    return found + strlen(marker);
}

void wls_write_page(wls_writer *writer, const wls_page *page, const wls_report *report,
                    wls_arena *arena)
{
    const char *rest = write_up_to(writer, wls_embedded_page_html, "<!-- style -->");
    wls_writef(writer, "<style>\n%s</style>", wls_embedded_page_css);
    rest = write_up_to(writer, rest, "<!-- data and script -->");
    write_index(writer, page, report, arena);
    for (uint32_t i = 0; i < page->entries.count; i++) {
        write_listing(writer, "listing", i, &page->entries.items[i]);
        write_listing(writer, "old", i, page->entries.items[i].old);
    }
    wls_writef(writer, "<script type=\"module\">\n%s</script>%s", wls_embedded_page_js, rest);
}
