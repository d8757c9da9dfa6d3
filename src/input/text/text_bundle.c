#include "input/text/text_bundle.h"

#include "input/containers/bundle.h"
#include "input/input_limits.h"

#define START "# " WLS_BUNDLE_MAGIC "__START__ "
#define END "\n# " WLS_BUNDLE_MAGIC "__END__ "

static wls_text after_blank_lines(wls_text text)
{
    while (text.size && (text.data[0] == '\n' || wls_is_blank(text.data[0])))
        text = wls_text_after(text, 1);
    return text;
}

static bool take_entry(wls_text *rest, wls_text *id, wls_text *body)
{
    const char *end = wls_text_starts_with(*rest, START) ? wls_text_find(*rest, END) : NULL;
    if (!end)
        return false;
    *body = wls_text_between(rest->data, end + 1);
    *rest = wls_text_after(*rest, body->size);
    wls_text line;
    wls_next_line(rest, &line);
    *rest = after_blank_lines(*rest);
    wls_next_line(body, &line);
    *id = wls_text_trim(wls_text_after(line, WLS_MIN(strlen(START), line.size)));
    return true;
}

void wls_find_text_parts(const wls_search *search, wls_text text)
{
    wls_text rest = after_blank_lines(text), id, body;
    uint32_t count = 0;
    while (take_entry(&rest, &id, &body))
        count++;
    if (rest.size || count < 2 || count > WLS_MAX_BUNDLE_ENTRIES)
        return;
    uint32_t bundle = wls_new_bundle(search);
    for (rest = after_blank_lines(text); take_entry(&rest, &id, &body);)
        wls_add_bundle_entry(search, id,
                             (wls_part){.bundle = bundle, .bytes = wls_text_as_bytes(body)});
}

wls_text wls_text_of_part(wls_arena *arena, wls_text text, const wls_part *part)
{
    wls_text body = wls_bytes_as_text(part->bytes), line;
    wls_builder alone = {.arena = arena};
    for (wls_text before = wls_text_between(text.data, body.data); wls_next_line(&before, &line);)
        wls_append(&alone, wls_text_of("\n"));
    wls_append(&alone, body);
    return (wls_text){alone.data, alone.size};
}
