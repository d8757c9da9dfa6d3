/* The names that an assembly file defines or declares. */
#ifndef WLS_INPUT_TEXT_SYMBOLS_H
#define WLS_INPUT_TEXT_SYMBOLS_H

#include "base/map.h"
#include "ir/descriptor.h"

/* What the file says of one name, wherever it says it. */
typedef struct wls_symbol {
    wls_text name;
    uint32_t label; /* its latest definition, or WLS_NONE */
    bool is_function, is_object, is_global;
    bool is_assigned; /* by `.set` or `=`, though we may not know its value */
    bool has_value;
    int64_t value;
    /* Of a kernel. */
    wls_descriptor descriptor; /* its `sgprs` lacks the reserved ones, unless it is an old one */
    uint8_t wave_size;         /* 0: not said */
    bool frees_vcc, frees_flat_scratch, frees_xnack_mask;
    bool has_old_descriptor;
} wls_symbol;

/* All zeros is an empty table. */
typedef struct wls_symbol_table {
    wls_symbol *items;
    uint32_t count, capacity;
    wls_map index;
} wls_symbol_table;

/* Adds the symbol if it is new. The pointer holds until the next call. */
wls_symbol *wls_symbol_named(wls_arena *arena, wls_symbol_table *symbols, wls_text name);
/* NULL if there is none. */
const wls_symbol *wls_find_symbol(const wls_symbol_table *symbols, wls_text name);
/* Evaluates an expression with the values that symbols have so far. */
bool wls_symbolic_value(const wls_symbol_table *symbols, wls_text expression, int64_t *value);

#endif
