/* Works out which counter waits a function needs, without editing it. */
#ifndef WLS_REWRITE_PLAN_H
#define WLS_REWRITE_PLAN_H

#include "rewrite/editor.h"

/* The arrays have an entry for each instruction, which is NULL where there is nothing to say. */
typedef struct wls_plan_request {
    const wls_edits *edits; /* the draft, less the waits that this batch has weakened */
    const wls_cfg *paths;   /* the draft's graph, or that of its feasible paths */
    /* Waits that are due before an instruction, for a reason that the tracker cannot see. */
    const wls_wait *const *due;
    /* Wait wherever any source would, and not only where the check would report an error. */
    bool heeds_doubts;
    /* NULL for a repair. Otherwise waits are being loosened, and none may be stronger than the
     * limit at its place. */
    const wls_wait *const *limits;
    const uint64_t
        *silenced; /* instructions whose waits are taken as made, but left out; or NULL */
} wls_plan_request;

typedef struct wls_planned_wait {
    uint32_t instruction;
    wls_side side;
    bool before_loop; /* it serves an instruction within the loop that follows */
    wls_wait wait;
} wls_planned_wait;

/* At most one wait for each side of an instruction. */
typedef WLS_LIST(wls_planned_wait) wls_wait_plan;

/* The plan goes in the editor's `keep`. */
wls_status wls_plan_waits(const wls_editor *editor, const wls_plan_request *request,
                          wls_wait_plan *plan);

/* Adds a wait to a batch, unless something stands in the way. */
void wls_place_planned(const wls_editor *editor, wls_edits *edits, const wls_planned_wait *planned,
                       const wls_reason *reason);

#endif
