/* Picks out each block's steps, and the registers that the lane evaluator must give for them. */
#ifndef WLS_CHECK_WORKGROUP_STEPS_H
#define WLS_CHECK_WORKGROUP_STEPS_H

#include "check/workgroup/group.h"

/* Sets the group's `steps` and `probes`. `sources` is as for wls_follow_group(). */
void wls_list_steps(wls_group *group, const uint64_t *sources);

#endif
