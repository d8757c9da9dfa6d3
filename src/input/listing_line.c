#include "input/listing_line.h"

#include "input/encoding.h"

#define SECTION_HEADING "Disassembly of section "
#define FILE_HEADING "file format "

/* Returns how many digits there were. */
static size_t take_hex(wls_text *text, uint64_t *value)
{
    size_t count = 0;
    for (*value = 0; count < text->size; count++) {
        unsigned digit = (unsigned)text->data[count] - '0';
        unsigned letter = ((unsigned)text->data[count] | 0x20) - 'a';
        if (digit > 9 && letter > 5)
            break;
        *value = *value << 4 | (digit <= 9 ? digit : letter + 10);
    }
    *text = wls_text_after(*text, count);
    return count;
}

/* Takes "000000001900" and the separator after it; otherwise leaves the text as it is. */
static uint64_t take_address(wls_text *text, const char *separator)
{
    wls_text rest = *text;
    uint64_t address;
    size_t digits = take_hex(&rest, &address);
    if (digits < 8 || digits > 16 || !wls_text_starts_with(rest, separator))
        return WLS_NO_ADDRESS;
    *text = wls_text_trim(wls_text_after(rest, strlen(separator)));
    return address;
}

static void read_address_comment(wls_text comment, wls_listing_line *line)
{
    line->address = take_address(&comment, ":");
    uint64_t word;
    while (line->address != WLS_NO_ADDRESS && line->size < WLS_LONGEST_ENCODING &&
           take_hex(&comment, &word) == 8) {
        line->first_word = line->size ? line->first_word : (uint32_t)word;
        line->size += 4;
        comment = wls_text_trim(comment);
    }
}

static const char *find(wls_text text, const char *part)
{
    return memmem(text.data, text.size, part, strlen(part));
}

static wls_listing_line read_label(wls_text text)
{
    wls_listing_line line = {.kind = WLS_LISTED_LABEL};
    line.address = take_address(&text, " ");
    line.bracketed = text.size >= 2 && text.data[0] == '<' && text.data[text.size - 1] == '>';
    line.text = line.bracketed ? (wls_text){text.data + 1, text.size - 2} : text;
    return line;
}

static wls_listing_line read_statement(wls_text text)
{
    wls_listing_line line = {.kind = WLS_LISTED_INSTRUCTION, .address = WLS_NO_ADDRESS};
    const char *end = text.data + text.size, *slashes = find(text, "//");
    if (slashes)
        read_address_comment(wls_text_trim(wls_text_between(slashes + 2, end)), &line);
    text = wls_text_between(text.data, slashes ? slashes : end);
    const char *semicolon = memchr(text.data, ';', text.size);
    line.text = wls_text_trim(semicolon ? wls_text_between(text.data, semicolon) : text);
    if (line.text.size == 0)
        line.kind = WLS_LISTED_NOTHING;
    else if (line.text.data[line.text.size - 1] == ':')
        return read_label((wls_text){line.text.data, line.text.size - 1});
    else if (line.text.data[0] == '.') /* with -D, directives spell out the kernel descriptors */
        line.kind = line.address != WLS_NO_ADDRESS || wls_text_is(line.text, "...")
                        ? WLS_LISTED_DATA
                        : WLS_LISTED_NOTHING;
    return line;
}

wls_listing_line wls_read_listing_line(wls_text text)
{
    text = wls_text_trim(text);
    wls_listing_line line = {.kind = WLS_LISTED_NOTHING, .address = WLS_NO_ADDRESS};
    if (text.size == 0 || text.data[0] == ';' || text.data[0] == '#' ||
        wls_text_starts_with(text, "//"))
        return line;
    const char *end = text.data + text.size, *format = find(text, FILE_HEADING);
    if (format && format > text.data && wls_is_blank(format[-1]) && !find(text, "// ") &&
        !memchr(text.data, ';', text.size)) {
        line.kind = WLS_LISTED_FILE;
        line.text = wls_text_between(format + strlen(FILE_HEADING), end);
    } else if (wls_text_starts_with(text, SECTION_HEADING) && end[-1] == ':') {
        line.kind = WLS_LISTED_SECTION;
        line.text = wls_text_between(text.data + strlen(SECTION_HEADING), end - 1);
    } else if (take_address(&text, ":  R_") == WLS_NO_ADDRESS) {
        return read_statement(text);
    }
    return line;
}
