#include "input/text/filtered_output.h"

#include "input/bytes.h"

#define TARGET_KEY "amdhsa.target:"

bool wls_is_filtered_label(wls_piece label)
{
    bool is_quoted = label.text.data[label.text.size] == '"';
    return (!is_quoted && memchr(label.text.data, '(', label.text.size)) ||
           wls_text_starts_with(label.text, "__hip_cuid_");
}

/* An item of a list, a key, or the end of the document. */
static bool is_metadata_line(wls_text line)
{
    wls_text rest = line, key = wls_take_symbol(&rest);
    bool is_key = wls_text_starts_with(key, "amdhsa.") ||
                  (wls_text_starts_with(key, ".") && !wls_text_starts_with(key, ".L"));
    return line.size == 0 || line.data[0] == '-' || wls_text_is(line, "...") ||
           (is_key && wls_text_starts_with(rest, ":") && !wls_text_contains(rest, ","));
}

bool wls_skip_filtered_metadata(wls_lexer *lexer, wls_piece piece, wls_text *target)
{
    if (!wls_text_is(piece.text, "amdhsa.kernels") && !wls_text_is(piece.text, "---"))
        return false;
    for (wls_text rest = lexer->rest, line; wls_next_line(&rest, &line); lexer->line++) {
        line = wls_text_trim(line);
        if (!is_metadata_line(line))
            break;
        if (wls_text_starts_with(line, TARGET_KEY)) {
            *target = wls_text_trim(wls_text_after(line, strlen(TARGET_KEY)));
            if (target->size > 1 && target->data[0] == '\'')
                *target = (wls_text){target->data + 1, target->size - 2};
        }
        lexer->rest = rest;
    }
    return true;
}
