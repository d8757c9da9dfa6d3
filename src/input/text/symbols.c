#include "input/text/symbols.h"

#include "isa/expression.h"

wls_symbol *wls_symbol_named(wls_arena *arena, wls_symbol_table *symbols, wls_text name)
{
    uint32_t *index = wls_map_at(arena, &symbols->index, name);
    if (*index == WLS_NONE) {
        *index = symbols->count;
        WLS_PUSH(arena, symbols, (wls_symbol){.name = name, .label = WLS_NONE});
    }
    return &symbols->items[*index];
}

const wls_symbol *wls_find_symbol(const wls_symbol_table *symbols, wls_text name)
{
    uint32_t index = wls_map_get(&symbols->index, name);
    return index == WLS_NONE ? NULL : &symbols->items[index];
}

static bool find_value(void *symbols, wls_text name, int64_t *value)
{
    const wls_symbol *symbol = wls_find_symbol(symbols, name);
    *value = symbol ? symbol->value : 0;
    return symbol && symbol->has_value;
}

bool wls_symbolic_value(const wls_symbol_table *symbols, wls_text expression, int64_t *value)
{
    wls_symbols lookup = {find_value, (void *)symbols};
    return wls_evaluate(expression, &lookup, value) == WLS_EXPRESSION_KNOWN;
}
