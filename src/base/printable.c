#include "base/printable.h"

#include <stdio.h>

/* The size of the character at the front, or 0 if it is a control or is not UTF-8. The C library's
 * decoders follow the program's locale, which a library must not depend on. */
static size_t printable_size(wls_text text)
{
    static const uint32_t least_code[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    uint8_t lead = (uint8_t)text.data[0];
    if (lead < 0x80)
        return lead >= ' ' && lead != 0x7f;
    size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || size > text.size)
        return 0;
    uint32_t code = lead & (0x7fu >> size);
    for (size_t i = 1; i < size; i++) {
        if ((text.data[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text.data[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    bool turns_direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < least_code[size] || code > 0x10ffff || is_surrogate || turns_direction ? 0 : size;
}

size_t wls_copy_printable(char *buffer, size_t capacity, wls_text text)
{
    size_t used = 0;
    while (text.size) {
        size_t size = printable_size(text);
        bool is_tab = text.data[0] == '\t';
        size_t shown = size ? size : is_tab ? 1 : strlen("\\x00");
        if (shown >= capacity - used)
            break;
        if (size || is_tab)
            memcpy(buffer + used, is_tab ? " " : text.data, shown);
        else
            (void)snprintf(buffer + used, shown + 1, "\\x%02x", (uint8_t)text.data[0]);
        used += shown;
        text = wls_text_after(text, size ? size : 1);
    }
    buffer[used] = '\0';
    return used;
}

const char *wls_printable(wls_arena *arena, wls_text text)
{
    size_t capacity = text.size + 1;
    for (size_t i = 0; i < text.size; i++)
        if ((uint8_t)text.data[i] < ' ' || (uint8_t)text.data[i] >= 0x7f)
            capacity += strlen("x00");
    char *buffer = WLS_NEW_RAW(arena, char, capacity);
    wls_copy_printable(buffer, capacity, text);
    return buffer;
}
