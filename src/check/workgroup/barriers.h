/* Lint for barriers. */
#ifndef WLS_CHECK_WORKGROUP_BARRIERS_H
#define WLS_CHECK_WORKGROUP_BARRIERS_H

#include "check/workgroup/schedule.h"

/* That each wave's signals and waits come in turn, for the group's barrier and the cluster's. */
void wls_check_pairing(const wls_group *group);
/* That the two sides pass as many barriers. Returns whether it reported that they do not. */
bool wls_check_counts(const wls_schedule *schedule);

#endif
