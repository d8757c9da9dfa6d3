#include "analysis/lane_values.h"

enum {
    ALL_ITEMS_SHIFT = 10
};

wls_lane_value wls_name_lanes(wls_lane_values *values, wls_lane_symbol symbol, bool is_same_in_wave)
{
    if (wls_range_is_constant(&symbol.range))
        return wls_lane_constant(symbol.range.ones);
    wls_text key = {(const char *)&symbol.recipe, sizeof symbol.recipe};
    uint32_t *id = wls_map_add(values->arena, &values->symbol_ids, &key);
    if (*id == WLS_NONE) {
        *id = values->symbols.count;
        if (wls_lane_values_equal(symbol.bits, wls_lane_constant(0)))
            symbol.bits.constant = ~symbol.range.zeros;
        WLS_PUSH(values->arena, &values->symbols, symbol);
        values->work += sizeof symbol / 4;
    }
    return is_same_in_wave ? (wls_lane_value){.base = *id} : (wls_lane_value){.spread = *id};
}

static bool has_one_number_a_wave(const wls_lane_values *values, const uint32_t *numbers)
{
    for (unsigned item = 0; item < values->items; item++)
        if (numbers[item] != numbers[item & -values->lanes])
            return false;
    return true;
}

wls_lane_value wls_tabulate(wls_lane_values *values, const uint32_t *numbers, bool by_wave)
{
    size_t stride = !by_wave && has_one_number_a_wave(values, numbers) ? values->lanes : 1;
    by_wave |= stride > 1;
    uint32_t offsets[WLS_MOST_ITEMS], count = by_wave ? values->waves : values->items;
    int32_t least = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        offsets[i] = numbers[i * stride] - numbers[0];
        least = WLS_MIN(least, (int32_t)offsets[i]);
        most = WLS_MAX(most, (int32_t)offsets[i]);
    }
    values->work += count;
    if (least == most)
        return wls_lane_constant(numbers[0]);
    wls_text key = {(const char *)offsets, count * sizeof *offsets};
    uint32_t *id = wls_map_add(values->arena, &values->table_ids, &key);
    if (*id == WLS_NONE) {
        *id = values->tables.count;
        uint8_t shift = by_wave ? (uint8_t)__builtin_ctz(values->lanes) : 0;
        WLS_PUSH(values->arena, &values->tables,
                 (wls_lane_table){(const uint32_t *)key.data, shift, least, most});
    }
    return (wls_lane_value){.table = *id, .constant = numbers[0]};
}

void wls_start_lane_values(wls_lane_values *values, wls_arena *arena, unsigned lanes,
                           unsigned waves)
{
    static const uint32_t zero = 0;
    *values = (wls_lane_values){arena, lanes, waves, .items = lanes * waves};
    WLS_PUSH(arena, &values->symbols,
             (wls_lane_symbol){.range = wls_range_of(0), .is_group_uniform = true});
    WLS_PUSH(arena, &values->tables, (wls_lane_table){.numbers = &zero, .shift = ALL_ITEMS_SHIFT});
    uint32_t numbers[WLS_MOST_ITEMS];
    numbers[0] = 0;
    for (unsigned i = 1; i < values->items; i++)
        numbers[i] = i;
    values->item = wls_tabulate(values, numbers, false);
    for (unsigned i = 1; i < values->items; i++)
        numbers[i] = i & (lanes - 1);
    values->lane = wls_tabulate(values, numbers, false);
}

wls_known_bits wls_bits_with_symbols(const wls_lane_values *values, wls_lane_value value,
                                     unsigned item)
{
    uint32_t base_ones = values->symbols.items[value.base].range.ones;
    uint32_t spread_ones = values->symbols.items[value.spread].range.ones;
    uint32_t least = wls_lane_number(values, value, item) + base_ones + spread_ones;
    uint32_t base = wls_symbol_bits(values, value.base, item) & ~base_ones;
    uint32_t spread = wls_symbol_bits(values, value.spread, item) & ~spread_ones;
    /* A bit of the sum is known if the addends' are, and no carry into it can change. */
    uint32_t partial = (least + base) ^ least, sum = (least + base + spread) ^ least;
    uint32_t unknown = base | spread | partial | sum | ((least + spread) ^ least);
    if (base && spread && ((base & spread) || (least & (base | spread))))
        unknown |= -(unknown & -unknown) & ((uint64_t)least + base + spread > UINT32_MAX
                                                ? UINT32_MAX
                                                : UINT32_MAX >> __builtin_clz(sum));
    return (wls_known_bits){least & ~unknown, unknown};
}

wls_range wls_lane_range(const wls_lane_values *values, wls_lane_value value)
{
    const wls_lane_table *table = &values->tables.items[value.table];
    wls_range range = wls_range_between(value.constant + (uint32_t)table->least,
                                        value.constant + (uint32_t)table->most);
    const uint32_t symbols[] = {value.base, value.spread};
    for (size_t i = 0; i < WLS_COUNT_OF(symbols); i++) {
        const wls_range *added = &values->symbols.items[symbols[i]].range;
        if (symbols[i])
            range = wls_range_is(&range, 0) ? *added : wls_range_add(range, *added);
    }
    return range;
}

wls_lane_set wls_lanes_of_mask(const wls_lane_values *values, const wls_lane_value mask[2],
                               unsigned wave)
{
    wls_lane_set set = {0};
    for (unsigned half = 0; half < values->lanes / 32; half++) {
        wls_known_bits bits = wls_lane_bits(values, mask[half], wave * values->lanes);
        set.sure |= (uint64_t)bits.ones << 32 * half;
        set.possible |= (uint64_t)(bits.ones | bits.unknown) << 32 * half;
    }
    return set;
}
