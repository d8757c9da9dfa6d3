/* Integer expressions as LLVM's assembler reads them: `2*4+1`, `0x10 << 2`, `~0b11`, `'a'`. */
#ifndef WLS_ISA_EXPRESSION_H
#define WLS_ISA_EXPRESSION_H

#include "base/text.h"

/* Gives the values of symbols. `find` returns false for one whose value it does not know. */
typedef struct wls_symbols {
    bool (*find)(void *context, wls_text name, int64_t *value);
    void *context;
} wls_symbols;

typedef enum wls_evaluation {
    WLS_EXPRESSION_KNOWN,
    WLS_EXPRESSION_SYMBOLIC, /* well formed, but it depends on a symbol that is not known */
    WLS_EXPRESSION_INVALID,  /* no expression, a division by zero, or nested too deeply */
} wls_evaluation;

/* Takes the longest expression off the front of `rest`, with the blanks after it. `symbols` may be
 * NULL. Sets `value` to 0 unless the result is known. */
wls_evaluation wls_take_expression(wls_text *rest, const wls_symbols *symbols, int64_t *value);

/* The same for text that must be one expression and nothing else. */
wls_evaluation wls_evaluate(wls_text text, const wls_symbols *symbols, int64_t *value);

#endif
