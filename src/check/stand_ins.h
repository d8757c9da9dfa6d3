/* A function with an instruction that we cannot read is checked with a stand-in for it. */
#ifndef WLS_CHECK_STAND_INS_H
#define WLS_CHECK_STAND_INS_H

#include "ir/finding.h"

/* Keeps only the findings that would stand whatever those instructions do. `cfg` is the function's
 * own graph. */
void wls_drop_dependent_findings(const wls_cfg *cfg, wls_findings *findings, wls_arena *scratch);

#endif
