/* Two accesses under different masks that are not known race only if one input lets both lanes run.
 * A *scenario* is such an input: a number for everything that the masks depend on. */
#ifndef WLS_CHECK_WORKGROUP_SCENARIOS_H
#define WLS_CHECK_WORKGROUP_SCENARIOS_H

#include "check/workgroup/group.h"

enum {
    WLS_SCENARIO_COUNT = 4
};

/* All zeros but for the group. */
typedef struct wls_scenarios {
    wls_group *group;
    struct wls_scenario_value *symbols[WLS_SCENARIO_COUNT];
    uint32_t symbol_count;
    uint64_t work;
} wls_scenarios;

/* The bytes of those lanes that run in the scenario. False once the budget is spent. */
bool wls_bytes_in_scenario(wls_scenarios *scenarios, unsigned scenario, const wls_site *site,
                           wls_byte_set *bytes);

#endif
