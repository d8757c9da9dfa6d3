/* The wait check. */
#ifndef WLS_CHECK_WAITS_CHECK_WAITS_H
#define WLS_CHECK_WAITS_CHECK_WAITS_H

#include "ir/finding.h"

wls_status wls_check_waits(const wls_pass *pass);
/* `given` is NULL, or has for each instruction NULL or a wait to take as made before it. */
wls_status wls_check_waits_given(const wls_pass *pass, const wls_wait *const *given);

/* Fills `states`, which has a NULL for each instruction, with what is in flight before it, in
 * words; NULL stays where nothing is. The strings go in the pass's `keep`. Adds no findings. */
wls_status wls_describe_wait_states(const wls_pass *pass, const char **states);

/* The wait rules in order, then NULL. */
const wls_rule *wls_wait_rule_at(size_t index);

/* Whether the rule only guesses that a barrier publishes what is in flight at it. */
bool wls_is_barrier_hint(const wls_rule *rule);

#endif
