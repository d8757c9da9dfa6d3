#include "base/text.h"

#include <stdio.h>
#include <strings.h>

bool wls_text_is_ignoring_case(wls_text text, const char *string)
{
    return text.size == strlen(string) &&
           (text.size == 0 || strncasecmp(text.data, string, text.size) == 0);
}

wls_text wls_text_trim(wls_text text)
{
    while (text.size && wls_is_blank(text.data[0]))
        text = wls_text_after(text, 1);
    while (text.size && wls_is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

bool wls_next_line(wls_text *rest, wls_text *line)
{
    if (rest->size == 0)
        return false;
    const char *end = memchr(rest->data, '\n', rest->size);
    *line = end ? wls_text_between(rest->data, end) : *rest;
    *rest = wls_text_after(*rest, line->size + (end != NULL));
    return true;
}

char *wls_string(wls_arena *arena, wls_text text)
{
    char *string = WLS_NEW_RAW(arena, char, text.size + 1);
    if (text.size)
        memcpy(string, text.data, text.size);
    string[text.size] = '\0';
    return string;
}

char *wls_format(wls_arena *arena, const char *format, ...)
{
    wls_builder builder = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    wls_vappendf(&builder, format, arguments);
    va_end(arguments);
    return wls_built(&builder);
}

/* Makes room for `extra` more bytes and a NUL. */
static char *reserve(wls_builder *builder, size_t extra)
{
    if (!builder->data || extra >= builder->capacity - builder->size) {
        size_t capacity = WLS_MAX(builder->capacity * 2, builder->size + extra + 1);
        char *data = WLS_NEW_RAW(builder->arena, char, capacity);
        if (builder->data)
            memcpy(data, builder->data, builder->size);
        builder->data = data;
        builder->capacity = capacity;
    }
    return builder->data + builder->size;
}

void wls_append(wls_builder *builder, wls_text text)
{
    if (text.size == 0)
        return;
    memcpy(reserve(builder, text.size), text.data, text.size);
    builder->size += text.size;
}

void wls_vappendf(wls_builder *builder, const char *format, va_list arguments)
{
    /* Most pieces are short, and are then formatted only once. */
    char piece[256];
    va_list first;
    va_copy(first, arguments);
    int length = vsnprintf(piece, sizeof piece, format, first);
    va_end(first);
    if (length < 0)
        wls_out_of_memory();
    size_t size = (size_t)length;
    if (size < sizeof piece) {
        wls_append(builder, (wls_text){piece, size});
        return;
    }
    (void)vsnprintf(reserve(builder, size), size + 1, format, arguments);
    builder->size += size;
}

void wls_appendf(wls_builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wls_vappendf(builder, format, arguments);
    va_end(arguments);
}

char *wls_built(wls_builder *builder)
{
    *reserve(builder, 0) = '\0';
    return builder->data;
}
