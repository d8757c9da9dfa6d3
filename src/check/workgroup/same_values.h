/* Whether writes that collide put the same bytes there, so that their order does not matter. */
#ifndef WLS_CHECK_WORKGROUP_SAME_VALUES_H
#define WLS_CHECK_WORKGROUP_SAME_VALUES_H

#include "check/workgroup/group.h"

typedef enum wls_likeness {
    WLS_SAME_VALUES,
    WLS_UNKNOWN_VALUES,
    WLS_OTHER_VALUES, /* for some input they differ */
} wls_likeness;

/* Following what is stored costs as much as following the addresses, and is seldom needed. So a
 * first pass takes values to be the same and notes whose it wants; a second has them. */
typedef struct wls_value_judge {
    const wls_group *group;
    const uint64_t *probed; /* instructions; NULL in the first pass */
    uint64_t *wanted;       /* NULL if none is */
    wls_map answers;
    struct wls_symbol_sample *samples; /* by symbol */
    uint32_t sample_count;
    uint64_t work;
} wls_value_judge;

/* Wherever one wave of `waves[0]` at the first site meets another of `waves[1]` at the second. The
 * two addresses must be exact but for a base that they share. Unless the two are on the same trip,
 * what a loop computes may differ between them. */
wls_likeness wls_compare_stored(wls_value_judge *judge, const wls_site *const sites[2],
                                const uint32_t waves[2], bool is_same_trip);
/* Whether all that wave `waves[0]` writes at the first site, wave `waves[1]` writes too at the
 * second. The answer is unknown only if it does write those bytes. */
wls_likeness wls_stores_it_too(wls_value_judge *judge, const wls_site *const sites[2],
                               const unsigned waves[2], bool is_same_trip);

#endif
