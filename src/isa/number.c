#include "isa/number.h"

#include <inttypes.h>

enum {
    LONGEST_QUOTE = 40
};

wls_status wls_expected(wls_statement *statement, const char *what)
{
    wls_text rest = wls_text_between(statement->cursor.at, statement->cursor.end);
    if (rest.size == 0)
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "expected %s at the end of `%.*s`",
                        what, WLS_SHOW(statement->name));
    rest.size = WLS_MIN(rest.size, LONGEST_QUOTE);
    return wls_fail(statement->error, WLS_ERR_MALFORMED, "expected %s, but found `%.*s`", what,
                    WLS_SHOW(rest));
}

wls_evaluation wls_take_number(wls_cursor *cursor, int64_t *value)
{
    if (wls_take_plain_number(cursor, value))
        return WLS_EXPRESSION_KNOWN;
    wls_text rest = wls_text_between(cursor->at, cursor->end);
    wls_evaluation evaluation = wls_take_expression(&rest, NULL, value);
    if (evaluation != WLS_EXPRESSION_INVALID)
        cursor->at = rest.data;
    return evaluation;
}

wls_status wls_read_number(wls_statement *statement, const char *what, int64_t least, int64_t most,
                           int64_t *value)
{
    const char *start = statement->cursor.at;
    wls_evaluation evaluation = wls_take_number(&statement->cursor, value);
    if (evaluation == WLS_EXPRESSION_INVALID)
        return wls_expected(statement, what);
    if (evaluation == WLS_EXPRESSION_SYMBOLIC) {
        wls_text text = wls_text_trim(wls_text_between(start, statement->cursor.at));
        return wls_fail(statement->error, WLS_ERR_NEEDS_LLVM,
                        "the value of `%.*s` is needed for %s", WLS_SHOW(text), what);
    }
    if (*value < least || *value > most)
        return wls_fail(statement->error, WLS_ERR_MALFORMED,
                        "%" PRId64 " is out of range for %s on %s (%" PRId64 " to %" PRId64 ")",
                        *value, what, statement->target->processor->name, least, most);
    return WLS_OK;
}
