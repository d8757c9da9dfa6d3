/* Every rule of every check. */
#ifndef WLS_CHECK_RULES_H
#define WLS_CHECK_RULES_H

#include "ir/finding.h"

/* The rules of each check in turn, then NULL. */
const wls_rule *wls_rule_at(size_t index);

/* "wait", "hazard", "race", "fence", "lint" */
const char *wls_kind_name(wls_finding_kind kind);

/* Users pick rules by their own name or by their kind's, in any case. */
bool wls_names_rule(wls_text name, const wls_rule *rule);
/* The name of a rule or kind that is the same or near; or NULL. */
const char *wls_nearest_rule_or_kind(wls_text name);
/* Fails, with a suggestion where one is near, unless a rule or kind has that name. */
wls_status wls_confirm_rule_or_kind(wls_text name, wls_error *error);

#endif
