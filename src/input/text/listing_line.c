#include "input/text/listing_line.h"

#include "input/encoding.h"
#include "input/text/assembly_lexer.h"
#include "input/text/unknown_instruction.h"

#include <ctype.h>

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
    const char *end = text.data + text.size, *slashes = wls_text_find(text, "//");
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

/* ---- rocgdb and RGA ---- */

/* With `disassemble /r`, bytes or words stand before the instruction. */
static wls_text without_raw_bytes(wls_text text)
{
    uint64_t value;
    for (wls_text rest = text; take_hex(&rest, &value) && rest.size && wls_is_blank(rest.data[0]);)
        text = rest = wls_text_trim(rest);
    return text;
}

/* "=> 0x00007ffff7e00008 <+8>: s_branch 3  # 0x7ffff7e00018 <k+24>". The arrow, the symbol and the
 * comment may be missing. */
static bool read_debugger_line(wls_text text, wls_listing_line *line)
{
    if (wls_text_starts_with(text, "=>"))
        text = wls_text_trim(wls_text_after(text, 2));
    if (!wls_text_starts_with(text, "0x"))
        return false;
    text = wls_text_after(text, 2);
    uint64_t address;
    take_hex(&text, &address);
    const char *colon = wls_text_starts_with(text, ":") ? text.data - 1 : wls_text_find(text, ">:");
    /* A C++ name may have ">::" in it. */
    const char *end = text.data + text.size;
    while (colon && end - colon > 2 && colon[2] == ':')
        colon = wls_text_find(wls_text_between(colon + 2, end), ">:");
    if (!colon)
        return false;
    const char *comment = memchr(colon + 2, '#', (size_t)(end - colon - 2));
    text = wls_text_trim(wls_text_between(colon + 2, comment ? comment : end));
    *line = (wls_listing_line){.kind = text.size ? WLS_LISTED_INSTRUCTION : WLS_LISTED_NOTHING,
                               .text = without_raw_bytes(text),
                               .address = address,
                               .is_from_debugger = true};
    return true;
}

static bool take_prefix(wls_text *text, const char *prefix)
{
    bool found = wls_text_starts_with(*text, prefix);
    *text = found ? wls_text_trim(wls_text_after(*text, strlen(prefix))) : *text;
    return found;
}

/* Whether no word of it could be part of an instruction, even a mistyped one. */
static bool is_prose(wls_text text)
{
    while (text.size) {
        wls_text word = wls_next_symbol(&text);
        bool is_register = word.size && strchr("vsa", word.data[0]) &&
                           (word.size == 1 ? wls_text_starts_with(text, "[")
                                           : isdigit((uint8_t)word.data[1]) != 0);
        if (is_register || wls_looks_like_mnemonic(word) || wls_text_contains(word, "cnt") ||
            wls_text_is(word, "exp") || wls_text_is(word, "export"))
            return false;
    }
    return true;
}

/* A terminal may have turned the tab after a source line's number into spaces. */
static bool is_source_line(wls_text text)
{
    size_t digits = 0;
    while (digits < text.size && isdigit((uint8_t)text.data[digits]))
        digits++;
    wls_text rest = wls_text_after(text, digits);
    return digits && digits < 8 &&
           (rest.size == 0 || rest.data[0] == '\t' ||
            (rest.data[0] == ' ' && !wls_text_find(rest, "// 0") && !wls_text_find(rest, ">:")));
}

/* What the tools print around the code. RGA's settings read "sgpr_count(6)", and rocgdb's source
 * lines start with their number. */
static bool read_surroundings(wls_text text, wls_listing_line *line)
{
    wls_text rest = text, word = wls_take_symbol(&rest);
    if (wls_text_is(word, "shader") && rest.size && rest.data[0] != '=' && rest.data[0] != ':') {
        line->kind = WLS_LISTED_DUMP;
        line->text = wls_take_symbol(&rest);
    } else if (take_prefix(&text, "Dump of assembler code ")) {
        line->kind = WLS_LISTED_DUMP;
        bool is_named = take_prefix(&text, "for function ") && text.size;
        line->text = (wls_text){text.data, is_named ? text.size - 1 : 0};
    } else if (wls_text_is(word, ".amdgcn_target")) {
        line->kind = WLS_LISTED_TARGET;
        line->text = wls_take_symbol(&rest);
    } else if (wls_text_is(word, "wave_size") && take_prefix(&rest, "(")) {
        line->kind = WLS_LISTED_WAVE_SIZE;
        line->text = wls_take_symbol(&rest);
    } else {
        bool is_setting = word.size < text.size && text.data[word.size] == '(' &&
                          !wls_looks_like_mnemonic(word) && text.data[text.size - 1] != ':';
        return is_setting || is_source_line(text);
    }
    return true;
}

wls_listing_line wls_read_listing_line(wls_text text)
{
    take_prefix(&text, WLS_BYTE_ORDER_MARK);
    text = wls_text_trim(text);
    wls_listing_line line = {.kind = WLS_LISTED_NOTHING, .address = WLS_NO_ADDRESS};
    if (text.size == 0 || text.data[0] == ';' || text.data[0] == '#' ||
        wls_text_starts_with(text, "//") || read_debugger_line(text, &line) ||
        read_surroundings(text, &line))
        return line;
    const char *end = text.data + text.size, *format = wls_text_find(text, FILE_HEADING);
    if (format && format > text.data && wls_is_blank(format[-1]) && !wls_text_find(text, "// ") &&
        !memchr(text.data, ';', text.size)) {
        line.kind = WLS_LISTED_FILE;
        line.text = wls_text_between(format + strlen(FILE_HEADING), end);
    } else if (wls_text_starts_with(text, SECTION_HEADING) && end[-1] == ':') {
        line.kind = WLS_LISTED_SECTION;
        line.text = wls_text_between(text.data + strlen(SECTION_HEADING), end - 1);
    } else if (take_address(&text, ":  R_") == WLS_NO_ADDRESS) {
        line = read_statement(text);
        /* Such as a prompt, the end of a dump, or a fence of Markdown. */
        if (line.kind == WLS_LISTED_INSTRUCTION && line.address == WLS_NO_ADDRESS &&
            is_prose(line.text))
            line.kind = WLS_LISTED_NOTHING;
    }
    return line;
}
