/* The rules of the wait check, and how much each one weighs. */
#ifndef WLS_CHECK_WAITS_RULES_H
#define WLS_CHECK_WAITS_RULES_H

#include "ir/finding.h"

/* When one instruction breaks several, its finding is named after the earliest here. */
typedef enum wls_wait_rule_id {
    WLS_RULE_ENTRY,
    WLS_RULE_READ,
    WLS_RULE_OVERWRITE,
    WLS_RULE_SOURCE,
    WLS_RULE_REPLAY,
    WLS_RULE_ATOMIC_REPLAY,
    WLS_RULE_EXPERT_VALU,
    WLS_RULE_EXPERT_SOURCE,
    WLS_RULE_BARRIER,
    WLS_RULE_RETURN,
    WLS_RULE_GS_DONE,
    WLS_RULE_WAVE_SYNC,
    WLS_RULE_EXPERT_VALU_SOURCE,
    WLS_RULE_INDEXED,
    WLS_RULE_IMAGE_ADDRESS,
    WLS_RULE_WRITE_AT_BARRIER,
    WLS_RULE_WRITE_BACK,
    WLS_RULE_ACQUIRE,
    WLS_RULE_SCRATCH_RELEASE,
    WLS_RULE_SCALAR_STORE,
    WLS_RULE_SYNC_AT_END,
    WLS_RULE_BACK_PRESSURE,
    WLS_RULE_DISPUTED,
    WLS_RULE_INVALIDATE,
    WLS_RULE_TRANSFER_AT_BARRIER,
    WLS_WAIT_RULE_COUNT,
} wls_wait_rule_id;

typedef enum wls_weight {
    WLS_WEIGHT_ERROR,
    WLS_WEIGHT_WARNING,
    WLS_WEIGHT_STRICT, /* a warning, and only under --strict */
} wls_weight;

typedef struct wls_wait_rule {
    wls_weight weight;
    bool cautious; /* no error, but a rewrite makes its wait all the same */
    wls_rule rule;
} wls_wait_rule;

extern const wls_wait_rule wls_wait_rules[WLS_WAIT_RULE_COUNT];

#endif
