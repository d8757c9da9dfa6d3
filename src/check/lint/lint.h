/* Lint: mistakes with registers that no wait can cure. */
#ifndef WLS_CHECK_LINT_LINT_H
#define WLS_CHECK_LINT_LINT_H

#include "ir/finding.h"

/* Needs the function's own graph. Its findings have no paths. */
wls_status wls_check_lint(const wls_pass *pass);

/* The rules in order, then NULL. */
const wls_rule *wls_lint_rule_at(size_t index);

#endif
