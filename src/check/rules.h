/* Every rule of every check. */
#ifndef WLS_CHECK_RULES_H
#define WLS_CHECK_RULES_H

#include "ir/finding.h"

/* The wait rules, then the hazard rules, then NULL. */
const wls_rule *wls_rule_at(size_t index);

/* "wait", "hazard" */
const char *wls_kind_name(wls_finding_kind kind);

#endif
