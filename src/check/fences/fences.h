/* Fences: what orders accesses to global memory between waves.
 *
 * Machine code does not mark a flag or a lock, so each rule looks for one narrow shape, and gives a
 * warning. */
#ifndef WLS_CHECK_FENCES_FENCES_H
#define WLS_CHECK_FENCES_FENCES_H

#include "ir/finding.h"

/* Needs the function's own graph. Its findings have no paths. */
wls_status wls_check_fences(const wls_pass *pass);

/* The rules in order, then NULL. */
const wls_rule *wls_fence_rule_at(size_t index);

#endif
