/* Finds the races along a schedule. */
#ifndef WLS_CHECK_WORKGROUP_RACES_H
#define WLS_CHECK_WORKGROUP_RACES_H

#include "check/workgroup/conflicts.h"
#include "check/workgroup/schedule.h"

/* Between its two sides; or, if it has one, between that wave's transfers and its other accesses.
 * Takes its work from `budget`, and returns false if that ran out. */
bool wls_find_races(const wls_schedule *schedule, wls_conflicts *conflicts, uint64_t *budget);

#endif
