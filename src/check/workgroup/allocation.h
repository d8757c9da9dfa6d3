/* Compares the accesses with the LDS that the workgroup has. */
#ifndef WLS_CHECK_WORKGROUP_ALLOCATION_H
#define WLS_CHECK_WORKGROUP_ALLOCATION_H

#include "check/workgroup/unused_reads.h"

/* How many waves, from the first, keep within the kernel's LDS. All, if it states none. */
unsigned wls_fitting_waves(wls_group *group);
/* Reports the first access that lies past it. */
void wls_check_allocation(wls_group *group, wls_result_tracer *results);

#endif
