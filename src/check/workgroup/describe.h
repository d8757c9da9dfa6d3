/* Turns conflicts into findings. */
#ifndef WLS_CHECK_WORKGROUP_DESCRIBE_H
#define WLS_CHECK_WORKGROUP_DESCRIBE_H

#include "check/workgroup/conflicts.h"

void wls_report_conflicts(wls_conflicts *conflicts);

#endif
