/* Makes text from the input safe to show: valid UTF-8, with a tab as a space and the bytes of any
 * other control character as \xNN. Every name and line passes through here on its way out. */
#ifndef WLS_BASE_PRINTABLE_H
#define WLS_BASE_PRINTABLE_H

#include "base/text.h"

const char *wls_printable(wls_arena *arena, wls_text text);

static inline const char *wls_printable_or_null(wls_arena *arena, const char *string)
{
    return string ? wls_printable(arena, wls_text_of(string)) : NULL;
}

/* The same into a buffer, cut to fit with its NUL. Returns the size without the NUL. */
size_t wls_copy_printable(char *buffer, size_t capacity, wls_text text);

#endif
