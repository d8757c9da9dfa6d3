/* Whether what an LDS read loaded is ever used. A prefetch past the last tile is not, so it does
 * not matter what it races with.
 *
 * Liveness cannot tell: the same read is used on the way round its loop and unused on the way out,
 * and a write under a narrower EXEC does not end a value's life. */
#ifndef WLS_CHECK_WORKGROUP_UNUSED_READS_H
#define WLS_CHECK_WORKGROUP_UNUSED_READS_H

#include "check/workgroup/group.h"

/* A bit for each register of the result that still holds it; or, for good, one of these. */
typedef uint8_t wls_result_state;
enum {
    WLS_RESULT_DEAD = 0,
    WLS_RESULT_USED = UINT8_MAX,
};

/* All zeros but for the group. */
typedef struct wls_result_tracer {
    const wls_group *group;
    const struct wls_block_touches **blocks; /* by block of the pass's graph; made on first use */
    struct wls_result_touches *after_reads;  /* by instruction, for those blocks */
    wls_map answers;
    uint8_t *visited; /* by block of the lane graph */
} wls_result_tracer;

/* Just after the access. Anything but a plain read counts as used. */
wls_result_state wls_new_result(const wls_group *group, const wls_site *site);
/* At the bottom of a block of the lane graph, from the state at its top; or, if `from_read`, from
 * that just after the read in it. */
wls_result_state wls_result_after(wls_result_tracer *tracer, const wls_site *read, uint32_t block,
                                  bool from_read, wls_result_state state);
/* The same, along every path from there to the end. */
bool wls_may_be_used(wls_result_tracer *tracer, const wls_site *read, uint32_t block,
                     bool from_read, wls_result_state state);

#endif
