/* Sets of 32-bit values: a few intervals, and the bits that all members share.
 *
 * Every result holds at least the values that it should; where it cannot be exact it holds more.
 * Signed and unsigned tests need no separate forms, as each is one interval that may wrap. */
#ifndef WLS_ANALYSIS_RANGE_H
#define WLS_ANALYSIS_RANGE_H

#include "base/common.h"

#include <string.h>

enum {
    WLS_RANGE_PARTS = 4
};
#define WLS_SIGN_BIT UINT32_C(0x80000000)

typedef struct wls_interval {
    uint32_t low, high; /* both included */
} wls_interval;

/* Equal sets that were made alike have equal bytes. All zeros is the empty set. */
typedef struct wls_range {
    uint32_t count;
    wls_interval parts[WLS_RANGE_PARTS]; /* ascending, with gaps between them; the rest are 0 */
    uint32_t zeros, ones;                /* bits that are known */
} wls_range;

extern const wls_range wls_any_value;

/* From `low` up to `high`, through 0 if `high` is the smaller. */
wls_range wls_range_between(uint32_t low, uint32_t high);
wls_range wls_range_with_bits(uint32_t zeros, uint32_t ones);

static inline wls_range wls_range_of(uint32_t value)
{
    return (wls_range){1, {{value, value}}, ~value, value};
}

static inline wls_range wls_range_without(uint32_t value)
{
    return wls_range_between(value + 1, value - 1);
}

/* These two need a set that is not empty. */
static inline uint32_t wls_range_least(const wls_range *range)
{
    return range->parts[0].low;
}

static inline uint32_t wls_range_greatest(const wls_range *range)
{
    uint32_t greatest = 0;
    for (unsigned i = 0; i < WLS_RANGE_PARTS; i++)
        greatest = WLS_MAX(greatest, range->parts[i].high);
    return greatest;
}

static inline bool wls_range_is_constant(const wls_range *range)
{
    return range->count == 1 && range->parts[0].low == range->parts[0].high;
}

static inline bool wls_range_is(const wls_range *range, uint32_t value)
{
    return wls_range_is_constant(range) && range->parts[0].low == value;
}

static inline bool wls_ranges_equal(const wls_range *a, const wls_range *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

bool wls_range_holds(const wls_range *range, uint32_t value);
/* Lists the members and returns their count, or returns 0 if there are more than `most`. */
unsigned wls_range_members(const wls_range *range, uint32_t *members, unsigned most);

wls_range wls_range_meet(wls_range a, wls_range b);
wls_range wls_range_join(wls_range a, wls_range b);

/* The results of an operation on any members. Shifts are logical, by less than 32. */
wls_range wls_range_add(wls_range a, wls_range b);
wls_range wls_range_multiply(wls_range a, wls_range b);
wls_range wls_range_not(wls_range a);
wls_range wls_range_and(wls_range a, wls_range b);
wls_range wls_range_or(wls_range a, wls_range b);
wls_range wls_range_xor(wls_range a, wls_range b);
wls_range wls_range_minimum(wls_range a, wls_range b);
wls_range wls_range_shift_right(wls_range a, unsigned count);
/* The values that give a member of `a` when shifted right. */
wls_range wls_range_before_shift_right(wls_range a, unsigned count);

#endif
