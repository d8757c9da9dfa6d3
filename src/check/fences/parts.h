/* What the files of this folder share. */
#ifndef WLS_CHECK_FENCES_PARTS_H
#define WLS_CHECK_FENCES_PARTS_H

#include "analysis/values.h"
#include "ir/finding.h"

typedef enum wls_fence_rule_id {
    WLS_FENCE_FLAG_TOO_EARLY,
    WLS_FENCE_NO_WRITE_BACK,
    WLS_FENCE_CACHED_POLL,
    WLS_FENCE_UNORDERED_LOAD,
    WLS_FENCE_RULE_COUNT,
} wls_fence_rule_id;

extern const wls_rule wls_fence_rules[WLS_FENCE_RULE_COUNT];

typedef WLS_LIST(wls_point) wls_points;

typedef struct wls_fence_check {
    const wls_pass *pass;
    const wls_cfg *cfg;
    const wls_function *function;
    uint32_t *stores_in_flight; /* in_flight.c's; NULL until asked for */
} wls_fence_check;

/* flags.c: `stores` come after a barrier that comes after another store. */
wls_status wls_check_flags(wls_fence_check *check, const wls_points *stores);
/* polls.c */
void wls_check_polls(const wls_fence_check *check);
/* exchanges.c: each of `loads` may follow one of `stores` with nothing to order them. */
wls_status wls_check_exchanges(wls_fence_check *check, const wls_points *stores,
                               const wls_points *loads);

/* in_flight.c: the youngest store or atomic that may be in flight at a barrier, or WLS_NONE. */
wls_status wls_find_store_in_flight(wls_fence_check *check, uint32_t barrier, uint32_t *store);

static inline wls_values *wls_fence_values(const wls_fence_check *check)
{
    return wls_values_of(wls_analyses_of(check->cfg));
}

#endif
