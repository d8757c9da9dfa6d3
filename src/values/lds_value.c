/* Sums and products by a constant keep a value's form. Any other operation on a symbol gives a new
 * symbol, named after the operation and its operands so that doing it again gives the same one. */
#include "values/lds_value.h"

enum {
    MOST_TABLES = 4096, /* 16 MB at most */
    /* Ways to make a symbol, beside the operators. */
    UNKNOWN_AT_PLACE = 254,
    PAIR = 255,
};

typedef struct recipe {
    uint32_t how;
    wls_lds_value a, b;
} recipe;

uint32_t *wls_lds_slot(wls_arena *arena, wls_map *map, const void *key, size_t size,
                       const void **kept)
{
    wls_text text = {key, size};
    if (wls_map_get(map, text) == WLS_NONE)
        text.data = wls_duplicate(arena, key, 1, size);
    if (kept)
        *kept = text.data;
    return wls_map_at(arena, map, text);
}

static wls_lds_value symbol_value(uint32_t id, bool uniform)
{
    return uniform ? (wls_lds_value){.base = id} : (wls_lds_value){.spread = id};
}

static wls_lds_value name(wls_lds_values *values, const recipe *made_by, wls_lds_symbol symbol,
                          bool uniform)
{
    if (symbol.ones == 0)
        return wls_lds_constant(0);
    uint32_t *id = wls_lds_slot(values->arena, &values->symbol_ids, made_by, sizeof *made_by, NULL);
    if (*id == WLS_NONE) {
        *id = values->symbols.count;
        WLS_PUSH(values->arena, &values->symbols, symbol);
    }
    return symbol_value(*id, uniform);
}

wls_lds_value wls_lds_unknown(wls_lds_values *values, uint32_t rank, uint32_t instruction,
                              unsigned number, bool uniform)
{
    recipe place = {UNKNOWN_AT_PLACE, {rank, instruction, number, uniform}, {0}};
    return name(values, &place, (wls_lds_symbol){UINT32_MAX, UINT32_MAX, rank}, uniform);
}

uint32_t wls_lds_name_pair(wls_lds_values *values, wls_lds_value a, wls_lds_value b)
{
    uint32_t rank = WLS_MAX(wls_lds_rank(values, a), wls_lds_rank(values, b));
    return name(values, &(recipe){PAIR, a, b}, (wls_lds_symbol){UINT32_MAX, UINT32_MAX, rank}, true)
        .base;
}

static wls_lds_table describe_table(const wls_lds_values *values, const uint32_t *items)
{
    wls_lds_table table = {.items = items, .uniform = true};
    for (unsigned wave = 0; wave < values->waves; wave++) {
        int32_t least = INT32_MAX, most = INT32_MIN;
        for (unsigned lane = 0; lane < values->lanes; lane++) {
            int32_t number = (int32_t)items[wave * values->lanes + lane];
            least = WLS_MIN(least, number);
            most = WLS_MAX(most, number);
        }
        table.least[wave] = least;
        table.most[wave] = most;
        table.uniform &= least == most;
    }
    return table;
}

bool wls_lds_tabulate(wls_lds_values *values, const uint32_t *numbers, wls_lds_value *value)
{
    if (values->tables.count == MOST_TABLES)
        return false;
    uint32_t items[WLS_MOST_ITEMS];
    size_t count = (size_t)values->waves * values->lanes;
    for (size_t i = 0; i < count; i++)
        items[i] = numbers[i] - numbers[0];
    const void *kept;
    uint32_t *id =
        wls_lds_slot(values->arena, &values->table_ids, items, count * sizeof *items, &kept);
    if (*id == WLS_NONE) {
        *id = values->tables.count;
        WLS_PUSH(values->arena, &values->tables, describe_table(values, kept));
    }
    *value = (wls_lds_value){.table = *id, .constant = numbers[0]};
    return true;
}

bool wls_lds_tabulate_waves(wls_lds_values *values, const uint32_t *numbers, wls_lds_value *value)
{
    uint32_t items[WLS_MOST_ITEMS];
    items[0] = numbers[0];
    for (unsigned wave = 0; wave < values->waves; wave++)
        for (unsigned lane = 0; lane < values->lanes; lane++)
            items[wave * values->lanes + lane] = numbers[wave];
    return wls_lds_tabulate(values, items, value);
}

void wls_init_lds_values(wls_lds_values *values, wls_arena *arena, unsigned lanes, unsigned waves)
{
    *values = (wls_lds_values){.arena = arena, .lanes = lanes, .waves = waves};
    WLS_PUSH(arena, &values->symbols, (wls_lds_symbol){0});
    uint32_t numbers[WLS_MOST_ITEMS] = {0};
    wls_lds_value zero;
    wls_lds_tabulate(values, numbers, &zero);
    for (unsigned i = 0; i < lanes * waves; i++)
        numbers[i] = i;
    wls_lds_tabulate(values, numbers, &values->item);
    for (unsigned i = 0; i < lanes * waves; i++)
        numbers[i] = i % lanes;
    wls_lds_tabulate(values, numbers, &values->lane);
}

/* ---- Ranges ---- */

/* All ones up to the highest one. */
static uint32_t fill_down(uint32_t number)
{
    return number ? UINT32_MAX >> __builtin_clz(number) : 0;
}

/* All ones from the lowest one. */
static uint32_t fill_up(uint32_t number)
{
    return number | (0 - number);
}

static uint32_t saturate(uint64_t number)
{
    return (uint32_t)WLS_MIN(number, UINT32_MAX);
}

static wls_lds_symbol add_ranges(wls_lds_symbol a, wls_lds_symbol b)
{
    uint32_t most = saturate((uint64_t)a.most + b.most);
    uint32_t ones = a.ones & b.ones ? fill_down(most) & fill_up(a.ones | b.ones) : a.ones | b.ones;
    return (wls_lds_symbol){WLS_MIN(most, ones), ones, WLS_MAX(a.rank, b.rank)};
}

static wls_lds_symbol range_of(const wls_lds_values *values, wls_lds_value value)
{
    wls_lds_symbol known = {value.constant, value.constant, 0};
    for (unsigned i = 1; value.table && i < values->waves * values->lanes; i++) {
        uint32_t number = wls_lds_number(values, value, i);
        known.most = WLS_MAX(known.most, number);
        known.ones |= number;
    }
    const wls_lds_symbol *symbols = values->symbols.items;
    return add_ranges(add_ranges(symbols[value.base], symbols[value.spread]), known);
}

uint32_t wls_lds_most(const wls_lds_values *values, wls_lds_value value)
{
    return range_of(values, value).most;
}

static wls_lds_symbol range_of_result(const wls_lds_values *values, const recipe *work)
{
    wls_lds_symbol a = range_of(values, work->a), b = range_of(values, work->b);
    uint32_t most = UINT32_MAX, ones = UINT32_MAX;
    switch ((wls_lds_operator)work->how) {
    case WLS_LDS_ADD:
        return add_ranges(a, b);
    case WLS_LDS_MULTIPLY:
        most = saturate((uint64_t)a.most * b.most);
        ones = fill_up((a.ones & (0 - a.ones)) * (b.ones & (0 - b.ones)));
        break;
    case WLS_LDS_SHIFT_RIGHT:
        most = a.most;
        if (wls_lds_is_constant(work->b)) {
            most >>= work->b.constant & 31;
            ones = a.ones >> (work->b.constant & 31);
        }
        break;
    case WLS_LDS_AND:
        ones = a.ones & b.ones;
        most = WLS_MIN(a.most, b.most);
        break;
    case WLS_LDS_OR:
    case WLS_LDS_XOR:
    case WLS_LDS_MAXIMUM:
        ones = a.ones | b.ones;
        break;
    case WLS_LDS_MINIMUM:
        most = WLS_MIN(a.most, b.most);
        break;
    case WLS_LDS_COUNT_BELOW:
        most = 32;
        break;
    default:
        break;
    }
    ones &= fill_down(most);
    return (wls_lds_symbol){WLS_MIN(most, ones), ones, WLS_MAX(a.rank, b.rank)};
}

static wls_lds_value derive(wls_lds_values *values, const recipe *work)
{
    return name(values, work, range_of_result(values, work),
                wls_lds_is_uniform(values, work->a) && wls_lds_is_uniform(values, work->b));
}

/* ---- Known numbers ---- */

static uint32_t extend_24(uint32_t number)
{
    return ((number & 0xffffff) ^ 0x800000) - 0x800000;
}

static uint32_t fold(wls_lds_operator how, uint32_t a, uint32_t b)
{
    switch (how) {
    case WLS_LDS_FIRST:
        break;
    case WLS_LDS_ADD:
        return a + b;
    case WLS_LDS_SUBTRACT:
        return a - b;
    case WLS_LDS_MULTIPLY:
        return a * b;
    case WLS_LDS_MULTIPLY_24:
        return (a & 0xffffff) * (b & 0xffffff);
    case WLS_LDS_MULTIPLY_SIGNED_24:
        return extend_24(a) * extend_24(b);
    case WLS_LDS_MULTIPLY_HIGH:
        return (uint32_t)((uint64_t)a * b >> 32);
    case WLS_LDS_SHIFT_LEFT:
        return a << (b & 31);
    case WLS_LDS_SHIFT_RIGHT:
        return a >> (b & 31);
    case WLS_LDS_SHIFT_RIGHT_SIGNED:
        return a >> 31 ? ~(~a >> (b & 31)) : a >> (b & 31);
    case WLS_LDS_AND:
        return a & b;
    case WLS_LDS_OR:
        return a | b;
    case WLS_LDS_XOR:
        return a ^ b;
    case WLS_LDS_MINIMUM:
        return WLS_MIN(a, b);
    case WLS_LDS_MAXIMUM:
        return WLS_MAX(a, b);
    case WLS_LDS_LOW_BITS:
        return a & ((1u << (b & 31)) - 1);
    case WLS_LDS_COUNT_BELOW:
        if (b >> 31)
            return 0;
        return (uint32_t)__builtin_popcount(b >= 32 ? a : a & ((1u << b) - 1));
    }
    return a;
}

/* For operands with no symbols. */
static wls_lds_value compute(wls_lds_values *values, const recipe *work)
{
    wls_lds_value a = work->a, b = work->b;
    if (a.table == 0 && b.table == 0)
        return wls_lds_constant(fold(work->how, a.constant, b.constant));
    if (work->how == WLS_LDS_ADD && (a.table == 0 || b.table == 0))
        return (wls_lds_value){.table = a.table | b.table, .constant = a.constant + b.constant};

    uint32_t *id = wls_lds_slot(values->arena, &values->result_ids, work, sizeof *work, NULL);
    if (*id == WLS_NONE) {
        *id = values->results.count;
        uint32_t numbers[WLS_MOST_ITEMS] = {0};
        for (unsigned i = 0; i < values->waves * values->lanes; i++)
            numbers[i] =
                fold(work->how, wls_lds_number(values, a, i), wls_lds_number(values, b, i));
        wls_lds_value result;
        if (!wls_lds_tabulate(values, numbers, &result))
            result = derive(values, work);
        WLS_PUSH(values->arena, &values->results, result);
    }
    return values->results.items[*id];
}

/* ---- Symbols ---- */

static wls_lds_value known_part(wls_lds_value value)
{
    return (wls_lds_value){.table = value.table, .constant = value.constant};
}

static uint32_t add_symbols(wls_lds_values *values, uint32_t a, uint32_t b, bool uniform)
{
    if (a == 0 || b == 0)
        return a | b;
    wls_lds_value sum = derive(values, &(recipe){WLS_LDS_ADD, symbol_value(WLS_MIN(a, b), uniform),
                                                 symbol_value(WLS_MAX(a, b), uniform)});
    return sum.base | sum.spread;
}

/* Adds two symbols to a value. */
static wls_lds_value with_symbols(wls_lds_values *values, wls_lds_value value, uint32_t base,
                                  uint32_t spread)
{
    value.base = add_symbols(values, value.base, base, true);
    value.spread = add_symbols(values, value.spread, spread, false);
    return value;
}

static wls_lds_value add(wls_lds_values *values, wls_lds_value a, wls_lds_value b)
{
    wls_lds_value sum = compute(values, &(recipe){WLS_LDS_ADD, known_part(a), known_part(b)});
    return with_symbols(values, with_symbols(values, sum, a.base, a.spread), b.base, b.spread);
}

static uint32_t scale_symbol(wls_lds_values *values, uint32_t id, uint32_t factor, bool uniform)
{
    if (id == 0 || factor == 1)
        return id;
    wls_lds_value product = derive(
        values, &(recipe){WLS_LDS_MULTIPLY, symbol_value(id, uniform), wls_lds_constant(factor)});
    return product.base | product.spread;
}

static wls_lds_value scale(wls_lds_values *values, wls_lds_value a, uint32_t factor)
{
    wls_lds_value product =
        compute(values, &(recipe){WLS_LDS_MULTIPLY, known_part(a), wls_lds_constant(factor)});
    return with_symbols(values, product, scale_symbol(values, a.base, factor, true),
                        scale_symbol(values, a.spread, factor, false));
}

static wls_lds_value subtract(wls_lds_values *values, wls_lds_value a, wls_lds_value b)
{
    if (a.base == b.base)
        a.base = b.base = 0;
    if (a.spread == b.spread)
        a.spread = b.spread = 0;
    return add(values, a, scale(values, b, UINT32_MAX));
}

static wls_lds_value multiply(wls_lds_values *values, wls_lds_value a, wls_lds_value b)
{
    if (wls_lds_is_constant(a))
        return scale(values, b, a.constant);
    if (wls_lds_is_constant(b))
        return scale(values, a, b.constant);
    return derive(values, &(recipe){WLS_LDS_MULTIPLY, a, b});
}

static bool covers(wls_lds_value mask, uint32_t ones)
{
    return wls_lds_is_constant(mask) && (mask.constant & ones) == ones;
}

static wls_lds_value apply_bitwise(wls_lds_values *values, const recipe *work)
{
    uint32_t a_ones = range_of(values, work->a).ones, b_ones = range_of(values, work->b).ones;
    /* With no bit in common there are no carries, and code uses | or ^ to add. */
    if (work->how != WLS_LDS_AND && !(a_ones & b_ones))
        return add(values, work->a, work->b);
    if (work->how != WLS_LDS_XOR && covers(work->a, b_ones))
        return work->how == WLS_LDS_AND ? work->b : work->a;
    if (work->how != WLS_LDS_XOR && covers(work->b, a_ones))
        return work->how == WLS_LDS_AND ? work->a : work->b;
    return derive(values, work);
}

wls_lds_value wls_lds_apply(wls_lds_values *values, wls_lds_operator how, wls_lds_value a,
                            wls_lds_value b)
{
    recipe work = {how, a, b};
    if (how == WLS_LDS_FIRST)
        return a;
    if (wls_lds_is_known(a) && wls_lds_is_known(b))
        return compute(values, &work);
    switch (how) {
    case WLS_LDS_ADD:
        return add(values, a, b);
    case WLS_LDS_SUBTRACT:
        return subtract(values, a, b);
    case WLS_LDS_MULTIPLY:
        return multiply(values, a, b);
    case WLS_LDS_MULTIPLY_24:
    case WLS_LDS_MULTIPLY_SIGNED_24:
        if ((wls_lds_most(values, a) | wls_lds_most(values, b)) >> 23 == 0)
            return multiply(values, a, b);
        break;
    case WLS_LDS_SHIFT_LEFT:
        if (wls_lds_is_constant(b))
            return scale(values, a, 1u << (b.constant & 31));
        break;
    case WLS_LDS_LOW_BITS:
        if (wls_lds_is_constant(b))
            return apply_bitwise(
                values, &(recipe){WLS_LDS_AND, a, wls_lds_constant((1u << (b.constant & 31)) - 1)});
        break;
    case WLS_LDS_AND:
    case WLS_LDS_OR:
    case WLS_LDS_XOR:
        return apply_bitwise(values, &work);
    default:
        break;
    }
    return derive(values, &work);
}
