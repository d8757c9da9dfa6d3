/* What a 32-bit register holds in each work-item of a group, in the form that addresses take:
 *
 *     base + spread + table[work-item] + constant
 *
 * `base` and `spread` are symbols: values that are not known, but have a name and a range. A base
 * is the same in all lanes of a wave, and a spread need not be. The table holds one number for each
 * work-item of the group, so any function of the lane and the wave number is exact, be it a stride
 * or a swizzle. Arithmetic wraps at 32 bits. Work-item I is lane I % lanes of wave I / lanes. */
#ifndef WLS_ANALYSIS_LANE_VALUES_H
#define WLS_ANALYSIS_LANE_VALUES_H

#include "analysis/terms.h"

/* Symbol 0 and table 0 stand for zero, so all zeros is the number 0. Equal values have equal
 * bytes. */
typedef struct wls_lane_value {
    uint32_t base, spread, table, constant;
} wls_lane_value;

enum {
    WLS_MOST_WAVES = 32, /* in a group: 1024 work-items in waves of 32 */
    WLS_MOST_LANES = 64,
    WLS_MOST_ITEMS = 1024,
};

/* What names a symbol: the same recipe gives the same one. Unused parts are 0. For a term that is
 * not looked into, `kind` is WLS_TERM_ANYTHING, `low` is its id, and `high` its half. */
typedef struct wls_lane_recipe {
    uint32_t kind, low, high; /* as in a term's form */
    wls_lane_value operands[WLS_TERM_OPERANDS];
} wls_lane_recipe;

typedef struct wls_lane_symbol {
    wls_lane_recipe recipe;
    wls_range range;
    /* For each work-item, the bits that it may have set; a value with no symbols. So a value may be
     * known in some lanes or waves and not in others, and a mask in some of its bits. */
    wls_lane_value bits;
    /* As a term's. Entering the block that it is born in, or an earlier one, may give the name a
     * new value. */
    uint32_t birth;
    bool is_group_uniform; /* as uniformity.h defines it */
    /* It comes from arithmetic that is not modelled, such as a division by way of floating point.
     * Unlike an input, it may not be free to take every value in its range. */
    bool is_computed;
} wls_lane_symbol;

typedef struct wls_lane_table {
    const uint32_t *numbers; /* by work-item >> shift; the first is 0 */
    uint8_t shift;           /* not 0 if each wave has just one number */
    int32_t least, most;
} wls_lane_table;

typedef struct wls_lane_values {
    wls_arena *arena;
    unsigned lanes, waves,
        items; /* items is lanes times waves, although the last may not be full */
    WLS_LIST(wls_lane_symbol) symbols;
    WLS_LIST(wls_lane_table) tables;
    WLS_LIST(wls_lane_value) results;
    wls_map symbol_ids, table_ids, result_ids;
    wls_lane_value item, lane; /* the work-item's number in its group, and in its wave */
    uint64_t work;             /* in tens of host instructions, roughly */
} wls_lane_values;

void wls_start_lane_values(wls_lane_values *values, wls_arena *arena, unsigned lanes,
                           unsigned waves);

static inline wls_lane_value wls_lane_constant(uint32_t number)
{
    return (wls_lane_value){.constant = number};
}

/* Whether it has no symbol, so that wls_lane_number() is the whole of it for every work-item. */
static inline bool wls_lanes_are_known(wls_lane_value value)
{
    return (value.base | value.spread) == 0;
}

static inline bool wls_is_lane_constant(wls_lane_value value)
{
    return wls_lanes_are_known(value) && value.table == 0;
}

static inline bool wls_lane_values_equal(wls_lane_value a, wls_lane_value b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline wls_lane_value wls_known_part(wls_lane_value value)
{
    return (wls_lane_value){.table = value.table, .constant = value.constant};
}

/* The value for one work-item, leaving out the symbols. */
static inline uint32_t wls_lane_number(const wls_lane_values *values, wls_lane_value value,
                                       unsigned item)
{
    const wls_lane_table *table = &values->tables.items[value.table];
    return value.constant + table->numbers[item >> table->shift];
}

/* The bits that a symbol may have set in one work-item; 0 if it adds nothing there. */
static inline uint32_t wls_symbol_bits(const wls_lane_values *values, uint32_t symbol,
                                       unsigned item)
{
    return wls_lane_number(values, values->symbols.items[symbol].bits, item);
}

/* Whether wls_lane_number() is the whole of it for this work-item. */
static inline bool wls_lane_is_known(const wls_lane_values *values, wls_lane_value value,
                                     unsigned item)
{
    return (wls_symbol_bits(values, value.base, item) |
            wls_symbol_bits(values, value.spread, item)) == 0;
}

static inline uint32_t wls_lane_value_birth(const wls_lane_values *values, wls_lane_value value)
{
    return WLS_MAX(values->symbols.items[value.base].birth,
                   values->symbols.items[value.spread].birth);
}

static inline bool wls_has_computed_symbol(const wls_lane_values *values, wls_lane_value value)
{
    return values->symbols.items[value.base].is_computed ||
           values->symbols.items[value.spread].is_computed;
}

static inline bool wls_is_same_in_wave(const wls_lane_values *values, wls_lane_value value)
{
    return value.spread == 0 && values->tables.items[value.table].shift != 0;
}

static inline bool wls_is_same_in_group(const wls_lane_values *values, wls_lane_value value)
{
    return value.spread == 0 && value.table == 0 &&
           values->symbols.items[value.base].is_group_uniform;
}

/* The bits that are surely set, and those that may or may not be. */
typedef struct wls_known_bits {
    uint32_t ones, unknown;
} wls_known_bits;

wls_known_bits wls_bits_with_symbols(const wls_lane_values *values, wls_lane_value value,
                                     unsigned item);

static inline wls_known_bits wls_lane_bits(const wls_lane_values *values, wls_lane_value value,
                                           unsigned item)
{
    return wls_lanes_are_known(value) ? (wls_known_bits){wls_lane_number(values, value, item), 0}
                                      : wls_bits_with_symbols(values, value, item);
}

/* What it can be, over all the work-items. */
wls_range wls_lane_range(const wls_lane_values *values, wls_lane_value value);

/* The lanes of one wave whose bit of a mask is surely set, and those whose bit may be. */
typedef struct wls_lane_set {
    uint64_t sure, possible;
} wls_lane_set;

/* `mask` is its two halves; the second is not read in wave32. */
wls_lane_set wls_lanes_of_mask(const wls_lane_values *values, const wls_lane_value mask[2],
                               unsigned wave);

/* Finds or adds a symbol, whose `bits` are taken from its range if they are left 0. It becomes a
 * base if `is_same_in_wave`, else a spread. */
wls_lane_value wls_name_lanes(wls_lane_values *values, wls_lane_symbol symbol,
                              bool is_same_in_wave);
/* From a number for each work-item, or for each wave. */
wls_lane_value wls_tabulate(wls_lane_values *values, const uint32_t *numbers, bool by_wave);

#endif
