/* The hazard check. */
#ifndef WLS_HAZARDS_CHECK_HAZARDS_H
#define WLS_HAZARDS_CHECK_HAZARDS_H

#include "ir/finding.h"

wls_status wls_check_hazards(const wls_pass *pass);

/* The hazard rules in order, one for each name, then NULL. */
const wls_rule *wls_hazard_rule_at(size_t index);

#endif
