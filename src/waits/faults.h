/* Solves a graph for its faults: the instructions that lack a wait. */
#ifndef WLS_WAITS_FAULTS_H
#define WLS_WAITS_FAULTS_H

#include "values/lds_graph.h"
#include "waits/tracker_parts.h"

typedef struct wls_fault {
    struct wls_fault *next; /* in its block, by instruction */
    uint32_t instruction;
    wls_wait cure;
    wls_demand demand; /* the one that explains it best */
} wls_fault;

typedef struct wls_faults {
    /* Set by the caller. */
    const wls_pass *pass;
    const wls_cfg *cfg;
    const wls_lds_graph *lds;     /* if `cfg` is its graph; else no transfer's address is known */
    const wls_wait *const *given; /* for each instruction, a wait to take as made; or NULL */

    wls_tracker *tracker; /* holds the trails */
    wls_fault **in_block; /* NULL if there is none at all */
    bool meets_transfer;  /* LDS is accessed somewhere while a transfer is in flight */
    bool has_scalar_store;
    uint8_t *notes; /* for wls_build_lds_graph(); NULL while they would all be 0 */
} wls_faults;

wls_status wls_find_faults(wls_faults *faults);

/* The tracker that the pass's options ask for. */
wls_tracker_options wls_check_tracking(const wls_pass *pass);

/* Puts a fault into words, in a finding that has its places. */
void wls_explain_fault(const wls_pass *pass, const wls_tracker *tracker, const wls_fault *fault,
                       wls_finding *finding);

#endif
