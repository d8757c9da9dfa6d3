/* The checks of LDS and barriers: races between waves, transfers that overlap a wave's own
 * accesses, barriers that do not pair up, and accesses past the allocation. See docs/races.md. */
#ifndef WLS_CHECK_WORKGROUP_CHECK_WORKGROUP_H
#define WLS_CHECK_WORKGROUP_CHECK_WORKGROUP_H

#include "ir/finding.h"

/* Also sets the counts of LDS accesses and `decided_barriers`. `given` is NULL, or has for each
 * instruction NULL or a wait to take as made before it. */
wls_status wls_check_workgroup(const wls_pass *pass, const wls_wait *const *given);

bool wls_writes_lds(const wls_pass *pass);

#endif
