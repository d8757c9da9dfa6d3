/* src/check checks a function again on graphs with fewer paths. The search for races is the dearest
 * part of that, and seldom ends differently, so its findings are carried over where they can be. */
#ifndef WLS_CHECK_WORKGROUP_CARRY_OVER_H
#define WLS_CHECK_WORKGROUP_CARRY_OVER_H

#include "ir/finding.h"

/* Remembers the findings from `first` on as all that a search on the pass's graph found. `basis`
 * stands for the waits that it assumed, and is 0 for none. */
void wls_remember_search(const wls_pass *pass, uint32_t first, uint64_t basis);
/* Appends the remembered findings, if the basis is the same and this graph has the path of each. */
bool wls_carry_search_over(const wls_pass *pass, uint64_t basis);

/* Appends those findings of an earlier search whose paths this graph has. */
void wls_carry_what_stands(const wls_pass *pass, const struct wls_lds_search *search);

#endif
