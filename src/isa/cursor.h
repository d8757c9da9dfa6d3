/* Reading assembly text from left to right: what the parsers in this folder share. */
#ifndef WLS_ISA_CURSOR_H
#define WLS_ISA_CURSOR_H

#include "base/text.h"

typedef struct wls_cursor {
    const char *at, *end;
} wls_cursor;

/* The character `ahead` places on, or NUL past the end. */
static inline char wls_peek(const wls_cursor *cursor, ptrdiff_t ahead)
{
    return ahead < cursor->end - cursor->at ? cursor->at[ahead] : '\0';
}

static inline bool wls_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char wls_lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c + ('a' - 'A')) : c;
}

static inline bool wls_is_letter(char c)
{
    return (unsigned)((c | 0x20) - 'a') < 26;
}

static inline bool wls_is_word_character(char c)
{
    static const bool table[256] = {
        ['a' ... 'z'] = true, ['A' ... 'Z'] = true, ['0' ... '9'] = true,
        ['_'] = true,         ['.'] = true,         ['$'] = true,
    };
    return table[(uint8_t)c];
}

/* Comments count as blanks: LLVM prints the real numbers of gfx1250's high VGPRs in them. */
static inline void wls_skip_blanks(wls_cursor *cursor)
{
    while (cursor->at < cursor->end && (uint8_t)*cursor->at <= '/') {
        if (wls_is_blank(*cursor->at)) {
            cursor->at++;
        } else if (*cursor->at == '/' && wls_peek(cursor, 1) == '*') {
            const char *close =
                memmem(cursor->at + 2, (size_t)(cursor->end - cursor->at - 2), "*/", 2);
            cursor->at = close ? close + 2 : cursor->end;
        } else {
            return;
        }
    }
}

/* Takes `c` if it comes next, with the blanks on both sides. */
static inline bool wls_take(wls_cursor *cursor, char c)
{
    wls_skip_blanks(cursor);
    if (cursor->at == cursor->end || *cursor->at != c)
        return false;
    cursor->at++;
    wls_skip_blanks(cursor);
    return true;
}

/* Empty if no word comes next. */
static inline wls_text wls_take_word(wls_cursor *cursor)
{
    const char *start = cursor->at, *at = start;
    while (at < cursor->end && wls_is_word_character(*at))
        at++;
    cursor->at = at;
    return wls_text_between(start, at);
}

/* The value of a digit in any base up to 36, or more than that. */
static inline unsigned wls_digit_value(char c)
{
    return wls_is_digit(c)    ? (unsigned)(c - '0')
           : wls_is_letter(c) ? (unsigned)((c | 0x20) - 'a' + 10)
                              : UINT8_MAX;
}

#endif
