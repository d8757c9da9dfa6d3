/* Slices of text that someone else owns, and text that is built up in an arena. */
#ifndef WLS_BASE_TEXT_H
#define WLS_BASE_TEXT_H

#include "base/arena.h"

#include <stdarg.h>
#include <string.h>

/* Not ended by a NUL. Print with "%.*s" and WLS_SHOW(text). */
typedef struct wls_text {
    const char *data;
    size_t size;
} wls_text;

typedef struct wls_bytes {
    const uint8_t *data;
    size_t size;
} wls_bytes;

#define WLS_BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WLS_SHOW(text) (int)(text).size, (text).data

static inline wls_text wls_text_of(const char *string)
{
    return (wls_text){string, strlen(string)};
}

static inline wls_text wls_text_between(const char *start, const char *end)
{
    return (wls_text){start, (size_t)(end - start)};
}

/* Drops the first `count` bytes, which must be there. */
static inline wls_text wls_text_after(wls_text text, size_t count)
{
    return (wls_text){text.data + count, text.size - count};
}

static inline bool wls_text_equal(wls_text a, wls_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool wls_text_is(wls_text text, const char *string)
{
    return wls_text_equal(text, wls_text_of(string));
}

static inline bool wls_text_starts_with(wls_text text, const char *prefix)
{
    size_t size = strlen(prefix);
    return text.size >= size && memcmp(text.data, prefix, size) == 0;
}

/* Where the part first comes in the text, or NULL. */
static inline const char *wls_text_find(wls_text text, const char *part)
{
    return memmem(text.data, text.size, part, strlen(part));
}

static inline bool wls_text_holds_pointer(wls_text text, const char *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)text.data < text.size;
}

/* Blank within a line. A carriage return is one, so CRLF files need no other care. */
static inline bool wls_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v';
}

bool wls_text_is_ignoring_case(wls_text text, const char *string);
wls_text wls_text_trim(wls_text text);
/* Takes the next line off the front of `rest`, without its line feed. False at the end. */
bool wls_next_line(wls_text *rest, wls_text *line);

/* These return NUL-ended strings in the arena. */
char *wls_string(wls_arena *arena, wls_text text);
char *wls_format(wls_arena *arena, const char *format, ...) WLS_PRINTF(2, 3);

/* Start one as `wls_builder builder = {.arena = arena};`. */
typedef struct wls_builder {
    wls_arena *arena;
    char *data;
    size_t size, capacity;
} wls_builder;

void wls_append(wls_builder *builder, wls_text text);
void wls_appendf(wls_builder *builder, const char *format, ...) WLS_PRINTF(2, 3);
void wls_vappendf(wls_builder *builder, const char *format, va_list arguments) WLS_PRINTF(2, 0);
/* The text so far, ended by a NUL. */
char *wls_built(wls_builder *builder);

enum {
    WLS_MOST_DIGITS = 20 /* of a 64-bit number */
};

/* Writes the number in decimal, with no NUL, and returns its end. It is for hot paths, where
 * sprintf() would take most of the time. */
static inline char *wls_print_decimal(char *at, uint64_t number)
{
    size_t digits = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        digits++;
    for (size_t i = digits; i-- > 0; number /= 10)
        at[i] = (char)('0' + number % 10);
    return at + digits;
}

/* "s" unless the count is 1. */
static inline const char *wls_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
