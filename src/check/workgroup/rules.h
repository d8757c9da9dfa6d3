/* The rules about LDS and barriers. */
#ifndef WLS_CHECK_WORKGROUP_RULES_H
#define WLS_CHECK_WORKGROUP_RULES_H

#include "ir/finding.h"

typedef enum wls_group_rule {
    WLS_RACE_IN_FLIGHT,
    WLS_RACE_NO_BARRIER,
    WLS_RACE_ONE_WRITE,
    WLS_RACE_UNPROVED,
    WLS_TRANSFER_OVERLAP,
    WLS_TRANSFER_UNPROVED,
    WLS_BARRIER_PAIRING,
    WLS_BARRIER_COUNT,
    WLS_LDS_OVERRUN,
    WLS_GROUP_RULE_COUNT,
} wls_group_rule;

/* NULL past the last. */
const wls_rule *wls_group_rule_at(size_t index);

#endif
