/* Sets of LDS bytes, labelled by wave, and where two of them meet.
 *
 * Most footprints of a kernel differ only in a constant. So the rest, their *shape*, is turned into
 * sorted spans of bytes once, and two shapes are compared once for each distance between them. */
#ifndef WLS_CHECK_WORKGROUP_BYTE_SETS_H
#define WLS_CHECK_WORKGROUP_BYTE_SETS_H

#include "analysis/lds_footprint.h"
#include "ir/finding.h"

/* Beyond any address. */
#define WLS_FAR (INT64_C(1) << 40)

typedef struct wls_byte_sets {
    wls_arena *arena;
    const wls_lane_values *values;
    uint32_t items; /* that the group has; the last wave may not be full */
    uint32_t limit; /* accesses from this address on do nothing */
    WLS_LIST(struct wls_byte_shape *) shapes;
    WLS_LIST(const struct wls_meeting *) meetings;
    /* For each two numbered sets, the WLS_OVERLAP bits; a row is NULL until it is needed. */
    WLS_LIST(uint8_t *) overlaps;
    wls_map shape_ids, meeting_ids, set_ids;
    uint64_t work; /* in spans looked at */
} wls_byte_sets;

/* A footprint, placed. */
typedef struct wls_byte_set {
    struct wls_byte_shape *shape; /* with no base symbol */
    uint32_t base;
    int32_t start;
    int64_t low, high; /* every byte lies from `low` to before `high`, plus the base */
    int64_t most_base;
    uint32_t number; /* the same for equal sets; WLS_NONE if it has none */
} wls_byte_set;

wls_byte_set wls_place_footprint(wls_byte_sets *sets, const wls_lds_footprint *footprint);
/* Gives a set with no base its number. All are given before the first wls_are_apart(). */
void wls_number_set(wls_byte_sets *sets, wls_byte_set *set);

/* How sure it is that two waves touch one byte. */
typedef enum wls_certainty {
    WLS_MAY_MEET,     /* an address is not known exactly */
    WLS_MEET_IF_BOTH, /* they do if two lanes run, and neither is known to */
    WLS_MEET,         /* they do, if at most one lane runs that is not known to */
    WLS_CERTAINTY_COUNT,
} wls_certainty;

/* Bit J of `waves[certainty][I]`: wave I of the first set meets wave J of the second, at least that
 * surely. */
typedef struct wls_meeting {
    uint32_t *waves[WLS_CERTAINTY_COUNT];
} wls_meeting;

/* With `same_base`, the two have one base symbol, which stands for the same number in both. */
static inline bool wls_may_touch(const wls_byte_set *a, const wls_byte_set *b, bool same_base)
{
    if (same_base)
        return a->low < b->high && b->low < a->high;
    /* A sum with a symbol of no known range may wrap. */
    return a->most_base + b->most_base >= WLS_FAR ||
           (a->low < b->high + b->most_base && b->low < a->high + a->most_base);
}

const wls_meeting *wls_meeting_of(wls_byte_sets *sets, const wls_byte_set *a, const wls_byte_set *b,
                                  bool same_base);

enum {
    WLS_OVERLAP_IS_KNOWN = 1 << 0,
    WLS_OVERLAP_IN_ONE_WAVE = 1 << 1,
    WLS_OVERLAP_ACROSS_WAVES = 1 << 2,
    WLS_OVERLAP_AT_A_KNOWN_BYTE = 1 << 3, /* in either way */
};

unsigned wls_learn_overlap(wls_byte_sets *sets, const wls_byte_set *a, const wls_byte_set *b);

/* Whether two sets are known to lack that kind of overlap. Tiles are often interleaved, so that
 * their bounds say nothing, and the search asks about the same two on each of its paths. */
static inline bool wls_are_apart(wls_byte_sets *sets, const wls_byte_set *a, const wls_byte_set *b,
                                 unsigned overlap)
{
    if (a->number == WLS_NONE || b->number == WLS_NONE)
        return false;
    const uint8_t *row = sets->overlaps.items[b->number];
    return !((row && row[a->number] ? row[a->number] : wls_learn_overlap(sets, a, b)) & overlap);
}

/* A byte at which two waves that meet so surely do; counted from the base, if there is one. */
uint32_t wls_meeting_byte(wls_byte_sets *sets, const wls_byte_set *a, const wls_byte_set *b,
                          wls_certainty certainty, unsigned a_wave, unsigned b_wave);

/* The bytes of one wave whose addresses are known, counted likewise, in `keep`. */
wls_byte_ranges wls_bytes_of_wave(wls_byte_sets *sets, const wls_byte_set *set, unsigned wave,
                                  wls_arena *keep);

/* The bytes of one wave that are known exactly, as far as its lanes surely run. False if none. */
bool wls_sure_extent(wls_byte_sets *sets, const wls_byte_set *set, unsigned wave, int64_t *low,
                     int64_t *high);

#endif
