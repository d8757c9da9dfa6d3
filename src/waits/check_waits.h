/* The wait check. */
#ifndef WLS_WAITS_CHECK_WAITS_H
#define WLS_WAITS_CHECK_WAITS_H

#include "ir/finding.h"

wls_status wls_check_waits(const wls_pass *pass);

/* Fills `states`, which has a NULL for each instruction, with what is in flight before it, in
 * words; NULL stays where nothing is. The strings go in the pass's `keep`. Adds no findings. */
wls_status wls_describe_wait_states(const wls_pass *pass, const char **states);

/* The wait rules in order, then NULL. */
const wls_rule *wls_wait_rule_at(size_t index);

#endif
