/* Finds hazards that start on one side of a call or return and end on the other. */
#ifndef WLS_CHECK_HAZARDS_ACROSS_CALLS_H
#define WLS_CHECK_HAZARDS_ACROSS_CALLS_H

#include "ir/finding.h"

/* For callees in the same module. The findings are the caller's, since there the cure is made: one
 * whose consumer is in the callee stands at the call. They have no path. */
wls_status wls_check_across_calls(const wls_pass *pass);

/* One cheap run over the paths of both this check and wls_check_hazards(). If it returns false,
 * neither would find anything. */
bool wls_may_have_hazards(const wls_pass *pass);

#endif
