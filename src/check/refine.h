/* Checks again on the graph of feasible paths, to drop the findings that cannot happen. */
#ifndef WLS_CHECK_REFINE_H
#define WLS_CHECK_REFINE_H

#include "ir/finding.h"

/* Replaces the pass's findings, and sets the graph that they are on. */
wls_status wls_refine_findings(const wls_pass *pass);

#endif
