#include "hazards/check_hazards.h"

/* The rule table is empty so far. */
wls_status wls_check_hazards(const wls_pass *pass)
{
    (void)pass;
    return WLS_OK;
}

const wls_rule *wls_hazard_rule_at(size_t index)
{
    (void)index;
    return NULL;
}
