/* Numbers within a statement, and the error for what is not there. Private to this folder. */
#ifndef WLS_ISA_NUMBER_H
#define WLS_ISA_NUMBER_H

#include "isa/expression.h"
#include "isa/statement.h"

/* "expected WHAT, but found ..." at the cursor. */
wls_status wls_expected(wls_statement *statement, const char *what);
/* A constant expression within these bounds; `what` names it in an error. */
wls_status wls_read_number(wls_statement *statement, const char *what, int64_t least, int64_t most,
                           int64_t *value);
/* Leaves the cursor where it was if there is no expression. */
wls_evaluation wls_take_number(wls_cursor *cursor, int64_t *value);

/* Nearly every expression is a short number that stands alone, and needs no evaluator. */
static inline bool wls_take_plain_number(wls_cursor *cursor, int64_t *value)
{
    wls_cursor ahead = *cursor;
    bool is_negative = wls_peek(&ahead, 0) == '-';
    ahead.at += is_negative;
    bool is_hex = wls_peek(&ahead, 0) == '0' && wls_peek(&ahead, 1) == 'x';
    ahead.at += is_hex ? 2 : 0;
    const char *digits = ahead.at;
    uint64_t number = 0;
    for (unsigned base = is_hex ? 16 : 10, digit;
         (digit = wls_digit_value(wls_peek(&ahead, 0))) < base; ahead.at++)
        number = number * base + digit;
    ptrdiff_t size = ahead.at - digits;
    char next = wls_peek(&ahead, 0);
    bool ends = next == ',' || next == ')' || next == ']' || next == ':' || ahead.at == ahead.end ||
                (next == ' ' && wls_is_letter(wls_peek(&ahead, 1)));
    if (!ends || size == 0 || size > 12 || (!is_hex && size > 1 && *digits == '0'))
        return false;
    *value = is_negative ? -(int64_t)number : (int64_t)number;
    *cursor = ahead;
    return true;
}

#endif
