#include "analysis/range.h"

const wls_range wls_any_value = {1, {{0, UINT32_MAX}}, 0, 0};

/* Intervals in ascending order of their starts, which may overlap. */
typedef struct gathering {
    wls_interval parts[2 * WLS_RANGE_PARTS * WLS_RANGE_PARTS];
    unsigned count;
} gathering;

static void gather(gathering *all, uint32_t low, uint32_t high)
{
    unsigned at = all->count++;
    for (; at > 0 && all->parts[at - 1].low > low; at--)
        all->parts[at] = all->parts[at - 1];
    all->parts[at] = (wls_interval){low, high};
}

static void gather_wrapping(gathering *all, uint32_t low, uint32_t high)
{
    if (low > high) {
        gather(all, 0, high);
        high = UINT32_MAX;
    }
    gather(all, low, high);
}

/* All ones from the highest set bit down. */
static uint32_t smear(uint32_t bits)
{
    return bits ? UINT32_MAX >> __builtin_clz(bits) : 0;
}

/* Raises `value` to the next one that has the known bits; false if there is none. */
static bool raise_to_fit(uint32_t *value, uint32_t zeros, uint32_t ones)
{
    uint32_t below = smear((*value & zeros) | (~*value & ones));
    if (below == 0)
        return true;
    /* Set the lowest clear bit that may be set, no lower than the highest wrong one. */
    uint32_t settable = ~*value & ~zeros & ~(below >> 1);
    if (settable == 0)
        return false;
    uint32_t bit = settable & -settable;
    *value = (*value & ~(bit - 1)) | bit | (ones & (bit - 1));
    return true;
}

/* Moves each interval's ends in to members, and unites the intervals that touch. */
static void tidy(gathering *all, uint32_t zeros, uint32_t ones)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < all->count; i++) {
        uint32_t low = all->parts[i].low, inverted_high = ~all->parts[i].high;
        if (!raise_to_fit(&low, zeros, ones) || !raise_to_fit(&inverted_high, ones, zeros) ||
            low > ~inverted_high)
            continue;
        if (kept && low <= (uint64_t)all->parts[kept - 1].high + 1)
            all->parts[kept - 1].high = WLS_MAX(all->parts[kept - 1].high, ~inverted_high);
        else
            all->parts[kept++] = (wls_interval){low, ~inverted_high};
    }
    all->count = kept;
}

static void close_smallest_gap(gathering *all)
{
    wls_interval *parts = all->parts;
    unsigned best = 1;
    for (unsigned i = 2; i < all->count; i++)
        if (parts[i].low - parts[i - 1].high < parts[best].low - parts[best - 1].high)
            best = i;
    parts[best - 1].high = parts[best].high;
    all->count--;
    memmove(&parts[best], &parts[best + 1], (all->count - best) * sizeof *parts);
}

static wls_range finish(gathering *all, uint32_t zeros, uint32_t ones)
{
    wls_range range = {0};
    if (zeros & ones)
        return range;
    tidy(all, zeros, ones);
    if (all->count == 0)
        return range;
    uint32_t shared_zeros = UINT32_MAX, shared_ones = UINT32_MAX;
    for (unsigned i = 0; i < all->count; i++) {
        uint32_t fixed = ~smear(all->parts[i].low ^ all->parts[i].high);
        shared_zeros &= ~all->parts[i].low & fixed;
        shared_ones &= all->parts[i].low & fixed;
    }
    while (all->count > WLS_RANGE_PARTS)
        close_smallest_gap(all);
    range.count = all->count;
    memcpy(range.parts, all->parts, all->count * sizeof *all->parts);
    range.zeros = zeros | shared_zeros;
    range.ones = ones | shared_ones;
    return range;
}

static wls_range one_interval(uint32_t low, uint32_t high, uint32_t zeros, uint32_t ones)
{
    gathering all;
    all.count = 0;
    gather_wrapping(&all, low, high);
    return finish(&all, zeros, ones);
}

wls_range wls_range_between(uint32_t low, uint32_t high)
{
    if (low > high)
        return low - 1 == high ? wls_any_value
                               : (wls_range){.count = 2, .parts = {{0, high}, {low, UINT32_MAX}}};
    uint32_t fixed = ~smear(low ^ high);
    return (wls_range){1, {{low, high}}, ~low & fixed, low & fixed};
}

wls_range wls_range_with_bits(uint32_t zeros, uint32_t ones)
{
    return one_interval(0, UINT32_MAX, zeros, ones);
}

bool wls_range_holds(const wls_range *range, uint32_t value)
{
    if ((value & range->zeros) || (~value & range->ones))
        return false;
    for (unsigned i = 0; i < range->count; i++)
        if (value >= range->parts[i].low && value <= range->parts[i].high)
            return true;
    return false;
}

unsigned wls_range_members(const wls_range *range, uint32_t *members, unsigned most)
{
    unsigned count = 0;
    for (unsigned i = 0; i < range->count; i++) {
        uint32_t value = range->parts[i].low;
        while (raise_to_fit(&value, range->zeros, range->ones) && value <= range->parts[i].high) {
            if (count == most)
                return 0;
            members[count++] = value;
            if (value++ == UINT32_MAX)
                break;
        }
    }
    return count;
}

/* A quick test, which may miss: one interval of `outer` spans `inner`, and its bits are shared. */
static bool plainly_covers(const wls_range *outer, const wls_range *inner)
{
    if (inner->count == 0)
        return true;
    if ((outer->zeros & ~inner->zeros) || (outer->ones & ~inner->ones))
        return false;
    for (unsigned i = 0; i < outer->count; i++)
        if (outer->parts[i].high >= wls_range_greatest(inner))
            return outer->parts[i].low <= wls_range_least(inner);
    return false;
}

wls_range wls_range_meet(wls_range a, wls_range b)
{
    if (plainly_covers(&b, &a) || wls_ranges_equal(&a, &b))
        return a;
    if (plainly_covers(&a, &b))
        return b;
    gathering all;
    all.count = 0;
    for (unsigned i = 0; i < a.count; i++)
        for (unsigned j = 0; j < b.count; j++)
            if (a.parts[i].low <= b.parts[j].high && b.parts[j].low <= a.parts[i].high)
                gather(&all, WLS_MAX(a.parts[i].low, b.parts[j].low),
                       WLS_MIN(a.parts[i].high, b.parts[j].high));
    return finish(&all, a.zeros | b.zeros, a.ones | b.ones);
}

wls_range wls_range_join(wls_range a, wls_range b)
{
    if (plainly_covers(&a, &b))
        return a;
    if (plainly_covers(&b, &a))
        return b;
    gathering all;
    all.count = 0;
    for (unsigned i = 0; i < a.count; i++)
        gather(&all, a.parts[i].low, a.parts[i].high);
    for (unsigned i = 0; i < b.count; i++)
        gather(&all, b.parts[i].low, b.parts[i].high);
    return finish(&all, a.zeros & b.zeros, a.ones & b.ones);
}

wls_range wls_range_add(wls_range a, wls_range b)
{
    gathering all;
    all.count = 0;
    for (unsigned i = 0; i < a.count; i++) {
        for (unsigned j = 0; j < b.count; j++) {
            wls_interval x = a.parts[i], y = b.parts[j];
            if ((uint64_t)(x.high - x.low) + (y.high - y.low) >= UINT32_MAX)
                gather(&all, 0, UINT32_MAX);
            else
                gather_wrapping(&all, x.low + y.low, x.high + y.high);
        }
    }
    /* A bit of the sum is known if both addends' are, and the least and greatest sums agree. */
    uint32_t least = a.ones + b.ones, greatest = ~a.zeros + ~b.zeros;
    uint32_t known = (a.zeros | a.ones) & (b.zeros | b.ones) & ~(least ^ greatest);
    return finish(&all, ~least & known, least & known);
}

static unsigned trailing_zeros(const wls_range *range)
{
    return ~range->zeros ? (unsigned)__builtin_ctz(~range->zeros) : 32;
}

wls_range wls_range_multiply(wls_range a, wls_range b)
{
    if (a.count == 0 || b.count == 0)
        return (wls_range){0};
    if (wls_range_is_constant(&a) && wls_range_is_constant(&b))
        return wls_range_of(a.ones * b.ones);
    unsigned even = trailing_zeros(&a) + trailing_zeros(&b);
    uint32_t zeros = even >= 32 ? UINT32_MAX : (UINT32_C(1) << even) - 1;
    uint64_t greatest = (uint64_t)wls_range_greatest(&a) * wls_range_greatest(&b);
    if (greatest > UINT32_MAX)
        return wls_range_with_bits(zeros, 0);
    return one_interval(wls_range_least(&a) * wls_range_least(&b), (uint32_t)greatest, zeros, 0);
}

wls_range wls_range_not(wls_range a)
{
    wls_range inverted = {.count = a.count, .zeros = a.ones, .ones = a.zeros};
    for (unsigned i = 0; i < a.count; i++)
        inverted.parts[a.count - 1 - i] = (wls_interval){~a.parts[i].high, ~a.parts[i].low};
    return inverted;
}

wls_range wls_range_and(wls_range a, wls_range b)
{
    if (a.count == 0 || b.count == 0)
        return (wls_range){0};
    if ((a.zeros | b.ones) == UINT32_MAX)
        return a;
    if ((b.zeros | a.ones) == UINT32_MAX)
        return b;
    return one_interval(0, WLS_MIN(wls_range_greatest(&a), wls_range_greatest(&b)),
                        a.zeros | b.zeros, a.ones & b.ones);
}

wls_range wls_range_or(wls_range a, wls_range b)
{
    return wls_range_not(wls_range_and(wls_range_not(a), wls_range_not(b)));
}

wls_range wls_range_xor(wls_range a, wls_range b)
{
    if (a.count == 0 || b.count == 0)
        return (wls_range){0};
    if (wls_range_is(&a, 0) || wls_range_is(&a, UINT32_MAX))
        return a.ones ? wls_range_not(b) : b;
    if (wls_range_is(&b, 0) || wls_range_is(&b, UINT32_MAX))
        return b.ones ? wls_range_not(a) : a;
    return wls_range_with_bits((a.zeros & b.zeros) | (a.ones & b.ones),
                               (a.zeros & b.ones) | (a.ones & b.zeros));
}

wls_range wls_range_minimum(wls_range a, wls_range b)
{
    if (a.count == 0 || b.count == 0)
        return (wls_range){0};
    return wls_range_join(wls_range_meet(a, wls_range_between(0, wls_range_greatest(&b))),
                          wls_range_meet(b, wls_range_between(0, wls_range_greatest(&a))));
}

wls_range wls_range_shift_right(wls_range a, unsigned count)
{
    gathering all;
    all.count = 0;
    for (unsigned i = 0; i < a.count; i++)
        gather(&all, a.parts[i].low >> count, a.parts[i].high >> count);
    return finish(&all, a.zeros >> count, a.ones >> count);
}

wls_range wls_range_before_shift_right(wls_range a, unsigned count)
{
    a = wls_range_meet(a, wls_range_between(0, UINT32_MAX >> count));
    gathering all;
    all.count = 0;
    for (unsigned i = 0; i < a.count; i++)
        gather(&all, a.parts[i].low << count, ~(~a.parts[i].high << count));
    return finish(&all, a.zeros << count, a.ones << count);
}
