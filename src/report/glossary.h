/* The words that findings and rules use, for a reader who does not know them. */
#ifndef WLS_REPORT_GLOSSARY_H
#define WLS_REPORT_GLOSSARY_H

#include <stdbool.h>
#include <stddef.h>

typedef struct wls_word {
    const char *name;
    const char *signs; /* text that shows it in use, with `|` between spellings; or NULL */
    const char *meaning;
} wls_word;

/* NULL past the end. */
const wls_word *wls_word_at(size_t index);
bool wls_uses_word(const char *text, const wls_word *word);

#endif
