/* Sums, products by a constant and operations on separate bits keep a value's form. Any other
 * operation on a symbol gives a new symbol, named after the operation and its operands so that
 * doing it again gives the same one. */
#include "analysis/lane_arithmetic.h"

#include "analysis/primitives.h"

enum {
    USUAL_WORK = 16, /* of an operation that looks at no table */
};

static wls_term_form form_of(const wls_lane_recipe *recipe)
{
    return (wls_term_form){
        .kind = (uint16_t)recipe->kind, .low = recipe->low, .high = recipe->high};
}

static wls_lane_value symbols_of(wls_lane_value value)
{
    return (wls_lane_value){.base = value.base, .spread = value.spread};
}

static bool is_zero(wls_lane_value value)
{
    return wls_lane_values_equal(value, wls_lane_constant(0));
}

static bool has_bits_by_item(const wls_lane_values *values, wls_lane_value value)
{
    return values->symbols.items[value.base].bits.table ||
           values->symbols.items[value.spread].bits.table;
}

/* The distance between the work-items that may differ. */
static unsigned step_for(const wls_lane_values *values, const wls_lane_value *operands,
                         unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (!wls_is_same_in_wave(values, operands[i]))
            return 1;
    return values->lanes;
}

/* Symbols */

static wls_lane_symbol symbol_for(const wls_lane_values *values, const wls_lane_recipe *recipe,
                                  wls_range range)
{
    wls_lane_symbol symbol = {.recipe = *recipe, .range = range, .is_group_uniform = true};
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++) {
        symbol.birth = WLS_MAX(symbol.birth, wls_lane_value_birth(values, recipe->operands[i]));
        symbol.is_group_uniform &= wls_is_same_in_group(values, recipe->operands[i]);
        symbol.is_computed |= wls_has_computed_symbol(values, recipe->operands[i]);
    }
    return symbol;
}

/* What is known of each work-item's bits, or of each wave's. */
typedef struct bit_columns {
    uint32_t ones[WLS_MOST_ITEMS], unknown[WLS_MOST_ITEMS];
    uint32_t all_ones, all_unknown;
    unsigned count;
} bit_columns;

static void start_columns(bit_columns *columns)
{
    columns->all_ones = columns->all_unknown = columns->count = 0;
}

static void add_bits(bit_columns *columns, wls_known_bits bits)
{
    columns->all_ones |= columns->ones[columns->count] = bits.ones;
    columns->all_unknown |= columns->unknown[columns->count++] = bits.unknown;
}

/* The known bits, plus a symbol for the others. */
static wls_lane_value from_columns(wls_lane_values *values, const bit_columns *columns,
                                   wls_lane_symbol symbol, bool by_wave)
{
    wls_lane_value known = {0};
    if (columns->all_ones)
        known = wls_tabulate(values, columns->ones, by_wave);
    if (!columns->all_unknown)
        return known;
    wls_range by_bits = wls_range_with_bits(~columns->all_unknown, 0);
    symbol.range = columns->all_ones ? by_bits : wls_range_meet(symbol.range, by_bits);
    symbol.bits = wls_tabulate(values, columns->unknown, by_wave);
    symbol.is_group_uniform &= known.table == 0;
    wls_lane_value value = wls_name_lanes(values, symbol, by_wave);
    value.table = known.table;
    value.constant += known.constant;
    return value;
}

static wls_known_bits either_of(wls_known_bits a, wls_known_bits b)
{
    uint32_t unknown = a.unknown | b.unknown | (a.ones ^ b.ones);
    return (wls_known_bits){a.ones & ~unknown, unknown};
}

/* `possible` are the bits that the result can have at all. */
static wls_known_bits fold_bits(const wls_term_form *form, const wls_known_bits *operands,
                                uint32_t possible)
{
    wls_known_bits a = operands[0], b = operands[1], c = operands[2];
    uint32_t a_most = a.ones | a.unknown, b_most = b.ones | b.unknown;
    if (!(a.unknown | b.unknown | c.unknown) && wls_can_fold(form->kind))
        return (wls_known_bits){wls_fold(form, a.ones, b.ones, c.ones), 0};
    switch (form->kind) {
    case WLS_TERM_AND:
    case WLS_TERM_OR:
    case WLS_TERM_SHIFT_RIGHT: {
        uint32_t ones = wls_fold(form, a.ones, b.ones, 0);
        return (wls_known_bits){ones, wls_fold(form, a_most, b_most, 0) & ~ones};
    }
    case WLS_TERM_XOR:
        return (wls_known_bits){(a.ones ^ b.ones) & ~(a.unknown | b.unknown),
                                a.unknown | b.unknown};
    case WLS_TERM_SELECT:
        return c.unknown ? either_of(a, b) : c.ones ? a : b;
    case WLS_TERM_MULTIPLY:
        return (wls_known_bits){0, a_most && b_most ? possible : 0};
    case WLS_TERM_WITHIN: {
        /* The test changes its outcome only at `low` and past `high`. */
        bool changes = (form->low > a.ones && form->low <= a_most) ||
                       (form->high >= a.ones && form->high < a_most);
        return (wls_known_bits){!changes && wls_fold(form, a.ones, 0, 0), changes};
    }
    default:
        return (wls_known_bits){0, possible};
    }
}

static wls_range range_of_result(const wls_lane_values *values, const wls_lane_recipe *recipe)
{
    wls_term_form form = form_of(recipe);
    wls_range operands[WLS_TERM_OPERANDS];
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++)
        operands[i] = wls_lane_range(values, recipe->operands[i]);
    /* The unsigned order is only there to sharpen a fact, and is not evaluated. */
    if (form.kind == WLS_TERM_SIGNED_ORDER)
        operands[2] = wls_any_value;
    return wls_compute_range(&form, operands);
}

/* A value's bits are the same for work-items that differ only in these bits of their number. */
static unsigned items_alike(const wls_lane_values *values, wls_lane_value value)
{
    const wls_lane_table *tables = values->tables.items;
    unsigned base = tables[values->symbols.items[value.base].bits.table].shift;
    unsigned spread = tables[values->symbols.items[value.spread].bits.table].shift;
    return (1u << WLS_MIN(tables[value.table].shift, WLS_MIN(base, spread))) - 1;
}

/* Whether a symbol hides all of it in every work-item, whatever its table says. */
static bool is_opaque(const wls_lane_values *values, wls_lane_value value)
{
    const wls_lane_symbol *symbol =
        &values->symbols.items[value.spread ? value.spread : value.base];
    return !symbol->range.ones &&
           wls_lane_values_equal(symbol->bits, wls_lane_constant(UINT32_MAX));
}

/* Whether some work-items may get bits that the result's range does not show. */
static bool differs_by_item(const wls_lane_values *values, const wls_lane_recipe *recipe)
{
    const wls_lane_value *operands = recipe->operands;
    unsigned kind = recipe->kind;
    bool keeps_bits = wls_is_bitwise(kind) || kind == WLS_TERM_SHIFT_RIGHT ||
                      kind == WLS_TERM_SELECT || kind == WLS_TERM_WITHIN ||
                      kind == WLS_TERM_MULTIPLY;
    unsigned opaque = 0, by_item = 0;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++) {
        if (is_opaque(values, operands[i]))
            opaque |= 1u << i;
        else if (has_bits_by_item(values, operands[i]) || (keeps_bits && operands[i].table))
            by_item |= 1u << i;
    }
    if (kind == WLS_TERM_SELECT)
        return by_item && opaque != 3 && (!opaque || (by_item & 4));
    return by_item && (!opaque || (keeps_bits && kind != WLS_TERM_XOR));
}

static wls_lane_value derive(wls_lane_values *values, const wls_lane_recipe *recipe)
{
    const wls_lane_value *operands = recipe->operands;
    wls_term_form form = form_of(recipe);
    wls_lane_symbol symbol = symbol_for(values, recipe, range_of_result(values, recipe));
    unsigned step = step_for(values, operands, WLS_TERM_OPERANDS);
    values->work += UINT64_C(4) * USUAL_WORK;
    if (wls_range_is_constant(&symbol.range) || !differs_by_item(values, recipe))
        return wls_name_lanes(values, symbol, step > 1);
    bit_columns columns;
    start_columns(&columns);
    unsigned alike[WLS_TERM_OPERANDS];
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++)
        alike[i] = items_alike(values, operands[i]);
    wls_known_bits bits[WLS_TERM_OPERANDS] = {0};
    for (unsigned item = 0; item < values->items; item += step) {
        for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++)
            if (!(item & alike[i]))
                bits[i] = wls_lane_bits(values, operands[i], item);
        add_bits(&columns, fold_bits(&form, bits, ~symbol.range.zeros));
    }
    values->work += 4 * (uint64_t)columns.count;
    return from_columns(values, &columns, symbol, step > 1);
}

/* Known numbers */

static wls_lane_value fold_tables(wls_lane_values *values, const wls_lane_recipe *recipe)
{
    const wls_lane_value *operands = recipe->operands;
    wls_term_form form = form_of(recipe);
    unsigned step = step_for(values, operands, WLS_TERM_OPERANDS), count = 0;
    wls_lane_table a = values->tables.items[operands[0].table];
    wls_lane_table b = values->tables.items[operands[1].table];
    wls_lane_table c = values->tables.items[operands[2].table];
    uint32_t numbers[WLS_MOST_ITEMS];
    for (unsigned item = 0; item < values->items; item += step)
        numbers[count++] = wls_fold(&form, operands[0].constant + a.numbers[item >> a.shift],
                                    operands[1].constant + b.numbers[item >> b.shift],
                                    operands[2].constant + c.numbers[item >> c.shift]);
    values->work += count;
    return wls_tabulate(values, numbers, step > 1);
}

/* Sums and products */

static wls_lane_value add(wls_lane_values *values, wls_lane_value a, wls_lane_value b)
{
    return wls_combine_lanes(values, WLS_TERM_ADD, a, b);
}

static wls_lane_value scale(wls_lane_values *values, wls_lane_value a, uint32_t factor)
{
    return wls_combine_lanes(values, WLS_TERM_MULTIPLY, a, wls_lane_constant(factor));
}

static bool is_negation(const wls_lane_values *values, wls_lane_value a, wls_lane_value of)
{
    wls_lane_recipe negation = {.kind = WLS_TERM_MULTIPLY,
                                .operands = {of, wls_lane_constant(UINT32_MAX)}};
    return !memcmp(&values->symbols.items[a.base | a.spread].recipe, &negation, sizeof negation);
}

/* Both are bases alone, or spreads alone, or 0. */
static wls_lane_value add_symbols(wls_lane_values *values, wls_lane_value a, wls_lane_value b)
{
    if (is_zero(a) || is_zero(b))
        return is_zero(a) ? b : a;
    if (is_negation(values, a, b) || is_negation(values, b, a))
        return wls_lane_constant(0);
    bool is_swapped = (a.base | a.spread) > (b.base | b.spread);
    return derive(values, &(wls_lane_recipe){.kind = WLS_TERM_ADD,
                                             .operands = {is_swapped ? b : a, is_swapped ? a : b}});
}

/* A result that turned out to be constant brings only that. */
static wls_lane_value put_together(wls_lane_value known, wls_lane_value base, wls_lane_value spread)
{
    return (wls_lane_value){base.base, spread.spread, known.table,
                            known.constant + base.constant + spread.constant};
}

static wls_lane_value sum_of(wls_lane_values *values, wls_lane_value a, wls_lane_value b)
{
    return put_together(
        add(values, wls_known_part(a), wls_known_part(b)),
        add_symbols(values, (wls_lane_value){.base = a.base}, (wls_lane_value){.base = b.base}),
        add_symbols(values, (wls_lane_value){.spread = a.spread},
                    (wls_lane_value){.spread = b.spread}));
}

static wls_lane_value scale_symbol(wls_lane_values *values, wls_lane_value symbol, uint32_t factor)
{
    if (is_zero(symbol))
        return symbol;
    return derive(values, &(wls_lane_recipe){.kind = WLS_TERM_MULTIPLY,
                                             .operands = {symbol, wls_lane_constant(factor)}});
}

static wls_lane_value product_of(wls_lane_values *values, wls_lane_value a, uint32_t factor)
{
    if (factor <= 1)
        return factor ? a : wls_lane_constant(0);
    return put_together(scale(values, wls_known_part(a), factor),
                        scale_symbol(values, (wls_lane_value){.base = a.base}, factor),
                        scale_symbol(values, (wls_lane_value){.spread = a.spread}, factor));
}

/* Bits */

static uint32_t possible_bits(wls_lane_values *values, wls_lane_value value)
{
    unsigned step = value.table || has_bits_by_item(values, value) ? step_for(values, &value, 1)
                                                                   : values->items;
    uint32_t all = 0;
    for (unsigned item = 0; item < values->items; item += step, values->work++) {
        wls_known_bits bits = wls_lane_bits(values, value, item);
        all |= bits.ones | bits.unknown;
    }
    return all;
}

/* With no bit in common there are no carries. So code uses | or ^ to add, and a sum of such parts
 * can be masked or shifted part by part. A has a symbol. */
static wls_lane_value combine_bits(wls_lane_values *values, const wls_lane_recipe *recipe)
{
    wls_lane_value a = recipe->operands[0], b = recipe->operands[1];
    bool adds = recipe->kind == WLS_TERM_OR || recipe->kind == WLS_TERM_XOR;
    if (recipe->kind == WLS_TERM_XOR && wls_lane_values_equal(b, wls_lane_constant(UINT32_MAX)) &&
        !has_bits_by_item(values, a) && possible_bits(values, symbols_of(a)) == UINT32_MAX)
        return add(values, scale(values, a, UINT32_MAX), b);
    uint32_t a_bits = possible_bits(values, a), b_bits = possible_bits(values, b);
    if (adds && !(a_bits & b_bits))
        return add(values, a, b);
    if (recipe->kind == WLS_TERM_AND && wls_is_lane_constant(b) && !(a_bits & ~b.constant))
        return a;
    uint32_t symbol_bits = possible_bits(values, symbols_of(a));
    if (is_zero(wls_known_part(a)) || (symbol_bits & possible_bits(values, wls_known_part(a))) ||
        !(adds ? wls_lanes_are_known(b) && !(symbol_bits & b_bits) : wls_is_lane_constant(b)))
        return derive(values, recipe);
    wls_lane_recipe part = *recipe;
    part.operands[0] = wls_known_part(a);
    wls_lane_value known = wls_compute_lanes(values, &part);
    part.operands[0] = symbols_of(a);
    return add(values, adds ? symbols_of(a) : wls_compute_lanes(values, &part), known);
}

/* Choices */

static wls_lane_value choose(wls_lane_values *values, wls_lane_value a, wls_lane_value b,
                             wls_lane_value flag)
{
    return wls_compute_lanes(values,
                             &(wls_lane_recipe){.kind = WLS_TERM_SELECT, .operands = {a, b, flag}});
}

static wls_lane_value choice_of(wls_lane_values *values, const wls_lane_recipe *recipe)
{
    wls_lane_value a = recipe->operands[0], b = recipe->operands[1], flag = recipe->operands[2];
    bool shares_symbols = a.base == b.base && a.spread == b.spread;
    if (shares_symbols && a.table == b.table && !has_bits_by_item(values, flag)) {
        /* Two buffers: the lower one, plus the distance or not. */
        bool is_a_higher = a.constant - b.constant < WLS_SIGN_BIT;
        if (!is_a_higher)
            flag = wls_combine_lanes(values, WLS_TERM_XOR, flag, wls_lane_constant(1));
        return is_a_higher ? add(values, b, scale(values, flag, a.constant - b.constant))
                           : add(values, a, scale(values, flag, b.constant - a.constant));
    }
    /* What one side shares with the other, or may as well, is taken out of the choice. Lanes that
     * hold anything at all can be said to hold a base plus anything. */
    wls_lane_value common = shares_symbols ? symbols_of(a) : (wls_lane_value){0};
    if (!shares_symbols && (a.base == b.base || (b.spread && !a.spread)))
        common.base = a.base;
    else if (!shares_symbols && a.spread && !b.spread)
        common.base = b.base;
    if (is_zero(common))
        return derive(values, recipe);
    wls_lane_value less = scale(values, common, UINT32_MAX);
    wls_lane_recipe rest = {.kind = WLS_TERM_SELECT,
                            .operands = {add(values, a, less), add(values, b, less), flag}};
    bool is_known = wls_lanes_are_known(rest.operands[0]) && wls_lanes_are_known(rest.operands[1]);
    return add(values, common,
               is_known ? choose(values, rest.operands[0], rest.operands[1], flag)
                        : derive(values, &rest));
}

static wls_lane_value compute(wls_lane_values *values, const wls_lane_recipe *asked)
{
    wls_lane_recipe recipe = *asked;
    wls_lane_value *operands = recipe.operands;
    if (wls_lanes_are_known(operands[0]) && wls_lanes_are_known(operands[1]) &&
        wls_lanes_are_known(operands[2]) && wls_can_fold(recipe.kind))
        return fold_tables(values, &recipe);
    if ((wls_is_bitwise(recipe.kind) || recipe.kind == WLS_TERM_MULTIPLY) &&
        wls_lanes_are_known(operands[0])) {
        wls_lane_value known = operands[0];
        operands[0] = operands[1];
        operands[1] = known;
    }
    switch (recipe.kind) {
    case WLS_TERM_ADD:
        return sum_of(values, operands[0], operands[1]);
    case WLS_TERM_MULTIPLY:
        return wls_is_lane_constant(operands[1])
                   ? product_of(values, operands[0], operands[1].constant)
                   : derive(values, &recipe);
    case WLS_TERM_SHIFT_RIGHT_BY:
        if (!wls_is_lane_constant(operands[1]))
            return derive(values, &recipe);
        return combine_bits(values,
                            &(wls_lane_recipe){WLS_TERM_SHIFT_RIGHT, operands[1].constant & 31,
                                               .operands = {operands[0]}});
    case WLS_TERM_AND:
    case WLS_TERM_OR:
    case WLS_TERM_XOR:
    case WLS_TERM_SHIFT_RIGHT:
        return combine_bits(values, &recipe);
    case WLS_TERM_SELECT:
        return choice_of(values, &recipe);
    default:
        return derive(values, &recipe);
    }
}

/* Most operations look at every work-item, and each copy of a block asks for them again. */
static wls_lane_value remembered(wls_lane_values *values, const wls_lane_recipe *recipe,
                                 wls_lane_value (*work_out)(wls_lane_values *,
                                                            const wls_lane_recipe *))
{
    wls_text key = {(const char *)recipe, sizeof *recipe};
    values->work += USUAL_WORK;
    uint32_t id = wls_map_get(&values->result_ids, key);
    if (id != WLS_NONE)
        return values->results.items[id];
    wls_lane_value result = work_out(values, recipe);
    *wls_map_add(values->arena, &values->result_ids, &key) = values->results.count;
    WLS_PUSH(values->arena, &values->results, result);
    return result;
}

wls_lane_value wls_compute_lanes(wls_lane_values *values, const wls_lane_recipe *recipe)
{
    wls_lane_value a = recipe->operands[0], b = recipe->operands[1], c = recipe->operands[2];
    values->work += 2;
    if (recipe->kind == WLS_TERM_ADD && (wls_is_lane_constant(a) || wls_is_lane_constant(b)))
        return (wls_lane_value){a.base | b.base, a.spread | b.spread, a.table | b.table,
                                a.constant + b.constant};
    if (recipe->kind == WLS_TERM_SELECT && (wls_is_lane_constant(c) || wls_lane_values_equal(a, b)))
        return c.constant ? a : b;
    if (wls_is_lane_constant(a) && wls_is_lane_constant(b) && wls_is_lane_constant(c) &&
        wls_can_fold(recipe->kind)) {
        wls_term_form form = form_of(recipe);
        return wls_lane_constant(wls_fold(&form, a.constant, b.constant, c.constant));
    }
    return remembered(values, recipe, compute);
}

/* Across lanes */

static wls_lane_value ballot(wls_lane_values *values, const wls_lane_recipe *recipe)
{
    wls_lane_value flags = recipe->operands[0];
    unsigned half = recipe->low;
    bool is_alike = !flags.table && !has_bits_by_item(values, flags);
    bit_columns columns;
    start_columns(&columns);
    for (unsigned wave = 0; wave < values->waves; wave++) {
        wls_known_bits mask = {0};
        for (unsigned lane = 0; lane < (is_alike ? 1 : 32); lane++) {
            wls_known_bits bit =
                wls_lane_bits(values, flags, wave * values->lanes + 32 * half + lane);
            mask.ones |= (bit.ones & 1) << lane;
            mask.unknown |= (bit.unknown & 1) << lane;
        }
        add_bits(&columns, is_alike ? (wls_known_bits){-mask.ones, -mask.unknown} : mask);
    }
    values->work += is_alike ? values->waves : values->items;
    return from_columns(values, &columns, symbol_for(values, recipe, wls_any_value), true);
}

wls_lane_value wls_ballot_lanes(wls_lane_values *values, wls_lane_value flags, unsigned half)
{
    return remembered(values, &(wls_lane_recipe){WLS_TERM_BALLOT, half, .operands = {flags}},
                      ballot);
}

static wls_lane_value lane_bits_of_mask(wls_lane_values *values, const wls_lane_recipe *recipe)
{
    const wls_lane_value *mask = recipe->operands;
    bit_columns columns;
    start_columns(&columns);
    for (unsigned wave = 0; wave < values->waves; wave++) {
        wls_lane_set set = wls_lanes_of_mask(values, mask, wave);
        for (unsigned lane = 0; lane < values->lanes; lane++)
            add_bits(&columns, (wls_known_bits){set.sure >> lane & 1,
                                                (set.possible & ~set.sure) >> lane & 1});
    }
    values->work += values->items;
    wls_lane_symbol symbol = symbol_for(values, recipe, wls_any_value);
    symbol.is_group_uniform = false;
    return from_columns(values, &columns, symbol, false);
}

wls_lane_value wls_lane_bits_of_mask(wls_lane_values *values, const wls_lane_value mask[2])
{
    return remembered(values, &(wls_lane_recipe){WLS_TERM_LANE_BIT, .operands = {mask[0], mask[1]}},
                      lane_bits_of_mask);
}

/* `candidates` has, for each wave, the lanes that may be the one that is read. */
static wls_lane_value read_among(wls_lane_values *values, wls_lane_recipe recipe,
                                 const uint64_t *candidates)
{
    wls_lane_value base = {.base = recipe.operands[0].base};
    recipe.operands[0].base = 0;
    bit_columns columns;
    start_columns(&columns);
    for (unsigned wave = 0; wave < values->waves; wave++) {
        wls_known_bits read = {0};
        for (uint64_t left = candidates[wave]; left; left &= left - 1) {
            unsigned item = wave * values->lanes + (unsigned)__builtin_ctzll(left);
            wls_known_bits bits = wls_lane_bits(values, recipe.operands[0], item);
            read = left == candidates[wave] ? bits : either_of(read, bits);
            values->work++;
        }
        add_bits(&columns, read);
    }
    return add(values, base,
               from_columns(values, &columns, symbol_for(values, &recipe, wls_any_value), true));
}

wls_lane_value wls_read_one_lane(wls_lane_values *values, wls_lane_value value, wls_lane_value lane)
{
    if (wls_is_same_in_wave(values, value))
        return value;
    uint64_t candidates[WLS_MOST_WAVES] = {0};
    for (unsigned wave = 0; wave < values->waves; wave++) {
        wls_known_bits number = wls_lane_bits(values, lane, wave * values->lanes);
        candidates[wave] = number.unknown ? UINT64_MAX >> (64 - values->lanes)
                                          : UINT64_C(1) << (number.ones & (values->lanes - 1));
    }
    return read_among(values,
                      (wls_lane_recipe){.kind = WLS_TERM_READ_LANE, .operands = {value, lane}},
                      candidates);
}

wls_lane_value wls_read_first_lane(wls_lane_values *values, wls_lane_value value,
                                   const wls_lane_value mask[2])
{
    if (wls_is_same_in_wave(values, value))
        return value;
    uint64_t candidates[WLS_MOST_WAVES] = {0};
    for (unsigned wave = 0; wave < values->waves; wave++) {
        wls_lane_set set = wls_lanes_of_mask(values, mask, wave);
        candidates[wave] = set.possible ? set.possible & (set.sure ^ (set.sure - 1)) : 1;
    }
    return read_among(
        values,
        (wls_lane_recipe){.kind = WLS_TERM_READ_FIRST, .operands = {value, mask[0], mask[1]}},
        candidates);
}
