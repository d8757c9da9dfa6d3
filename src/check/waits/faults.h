/* Solves a graph for its faults: the instructions that lack a wait. */
#ifndef WLS_CHECK_WAITS_FAULTS_H
#define WLS_CHECK_WAITS_FAULTS_H

#include "check/waits/tracker_parts.h"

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
    const wls_wait *const *given; /* for each instruction, a wait to take as made; or NULL */

    wls_tracker *tracker; /* holds the trails */
    wls_fault **in_block; /* NULL if there is none at all */
    bool has_scalar_store;
    uint64_t *unproved; /* a bit for each instruction that wls_count_unproved() has counted */
} wls_faults;

wls_status wls_find_faults(wls_faults *faults);
void wls_count_unproved(wls_faults *faults, uint32_t instruction);

/* The tracker that the pass's options ask for. */
wls_tracker_options wls_check_tracking(const wls_pass *pass);

/* Puts a fault into words, in a finding that has its places. */
void wls_explain_fault(const wls_pass *pass, const wls_tracker *tracker, const wls_fault *fault,
                       wls_finding *finding);

#endif
