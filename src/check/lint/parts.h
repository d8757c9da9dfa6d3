/* The rules of this folder, and the check for each. */
#ifndef WLS_CHECK_LINT_PARTS_H
#define WLS_CHECK_LINT_PARTS_H

#include "ir/finding.h"
#include "ir/launch.h"

typedef enum wls_lint_rule_id {
    WLS_LINT_PAST_ALLOCATION,
    WLS_LINT_UNWRITTEN,
    WLS_LINT_LOST_CARRY,
    WLS_LINT_NOT_ON_TARGET,
    WLS_LINT_CHANGES_MEANING,
    WLS_LINT_RULE_COUNT,
} wls_lint_rule_id;

extern const wls_rule wls_lint_rules[WLS_LINT_RULE_COUNT];

/* registers.c: for a kernel whose entry state is known. */
void wls_check_registers(const wls_pass *pass, const wls_entry_state *entry);
/* carries.c */
void wls_check_carries(const wls_pass *pass);
/* port.c: for a function that was written for another chip. */
void wls_check_port(const wls_pass *pass);

#endif
