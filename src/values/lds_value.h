/* What a 32-bit register holds, in the form that LDS addresses take:
 *
 *     base + spread + table[work-item] + constant
 *
 * `base` and `spread` are symbols: values that are not known, but have a name and a range. A base
 * is the same in all lanes of a wave, and a spread need not be. The table holds one number for each
 * work-item of the group, so any function of the lane and the wave number is exact, be it a stride
 * or a swizzle. Arithmetic wraps at 32 bits. */
#ifndef WLS_VALUES_LDS_VALUE_H
#define WLS_VALUES_LDS_VALUE_H

#include "base/map.h"

/* Symbol 0 and table 0 stand for zero, so all zeros is the number 0. Equal values have equal
 * bytes. */
typedef struct wls_lds_value {
    uint32_t base, spread, table, constant;
} wls_lds_value;

enum {
    WLS_MOST_WAVES = 32, /* in a group: 1024 work-items in waves of 32 */
    WLS_MOST_LANES = 64,
    WLS_MOST_ITEMS = 1024,
};

typedef struct wls_lds_symbol {
    uint32_t most; /* it lies between 0 and this */
    uint32_t ones; /* the bits that may be set */
    /* Of the latest block that it depends on, plus 1. A loop back to that block or an earlier one
     * may give the name a new value. */
    uint32_t rank;
} wls_lds_symbol;

typedef struct wls_lds_table {
    const uint32_t *items; /* the first is 0 */
    bool uniform;          /* within each wave */
    int32_t least[WLS_MOST_WAVES], most[WLS_MOST_WAVES];
} wls_lds_table;

typedef struct wls_lds_values {
    wls_arena *arena;
    unsigned lanes, waves;
    WLS_LIST(wls_lds_symbol) symbols;
    WLS_LIST(wls_lds_table) tables;
    WLS_LIST(wls_lds_value) results;
    wls_map symbol_ids, table_ids, result_ids;
    wls_lds_value item, lane; /* the work-item's number in its group, and in its wave */
} wls_lds_values;

typedef enum wls_lds_operator {
    WLS_LDS_FIRST, /* the first operand as it is */
    WLS_LDS_ADD,
    WLS_LDS_SUBTRACT,
    WLS_LDS_MULTIPLY,
    WLS_LDS_MULTIPLY_24, /* of the low 24 bits, unsigned */
    WLS_LDS_MULTIPLY_SIGNED_24,
    WLS_LDS_MULTIPLY_HIGH,
    WLS_LDS_SHIFT_LEFT,
    WLS_LDS_SHIFT_RIGHT,
    WLS_LDS_SHIFT_RIGHT_SIGNED,
    WLS_LDS_AND,
    WLS_LDS_OR,
    WLS_LDS_XOR,
    WLS_LDS_MINIMUM,
    WLS_LDS_MAXIMUM,
    WLS_LDS_LOW_BITS,    /* the low B bits of A */
    WLS_LDS_COUNT_BELOW, /* how many bits of A lie below bit B, which may be any signed number */
} wls_lds_operator;

/* As wls_map_at(), but copies a new key, and says where to if `kept` is not NULL. */
uint32_t *wls_lds_slot(wls_arena *arena, wls_map *map, const void *key, size_t size,
                       const void **kept);

void wls_init_lds_values(wls_lds_values *values, wls_arena *arena, unsigned lanes, unsigned waves);

static inline wls_lds_value wls_lds_constant(uint32_t number)
{
    return (wls_lds_value){.constant = number};
}

/* Whether it has no symbol, so that wls_lds_number() is the whole of it. */
static inline bool wls_lds_is_known(wls_lds_value value)
{
    return (value.base | value.spread) == 0;
}

static inline bool wls_lds_is_constant(wls_lds_value value)
{
    return wls_lds_is_known(value) && value.table == 0;
}

static inline bool wls_lds_equal(wls_lds_value a, wls_lds_value b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* The value for one work-item, leaving out the symbols. */
static inline uint32_t wls_lds_number(const wls_lds_values *values, wls_lds_value value,
                                      unsigned item)
{
    return value.constant + values->tables.items[value.table].items[item];
}

static inline uint32_t wls_lds_rank(const wls_lds_values *values, wls_lds_value value)
{
    return WLS_MAX(values->symbols.items[value.base].rank,
                   values->symbols.items[value.spread].rank);
}

static inline bool wls_lds_is_uniform(const wls_lds_values *values, wls_lds_value value)
{
    return value.spread == 0 && values->tables.items[value.table].uniform;
}

/* Names what a register holds at one place. `rank` is as in wls_lds_symbol. */
wls_lds_value wls_lds_unknown(wls_lds_values *values, uint32_t rank, uint32_t instruction,
                              unsigned number, bool uniform);
/* From a number for each work-item. False once the tables have used up their share of memory. */
bool wls_lds_tabulate(wls_lds_values *values, const uint32_t *numbers, wls_lds_value *value);
/* The same, from a number for each wave. */
bool wls_lds_tabulate_waves(wls_lds_values *values, const uint32_t *numbers, wls_lds_value *value);
/* A symbol that stands for two values together. */
uint32_t wls_lds_name_pair(wls_lds_values *values, wls_lds_value a, wls_lds_value b);
wls_lds_value wls_lds_apply(wls_lds_values *values, wls_lds_operator how, wls_lds_value a,
                            wls_lds_value b);
/* The greatest that it can be, as an unsigned number. */
uint32_t wls_lds_most(const wls_lds_values *values, wls_lds_value value);

#endif
