#include "check/rules.h"

#include "hazards/check_hazards.h"
#include "waits/check_waits.h"

const wls_rule *wls_rule_at(size_t index)
{
    size_t wait_rules = 0;
    while (wls_wait_rule_at(wait_rules))
        wait_rules++;
    return index < wait_rules ? wls_wait_rule_at(index) : wls_hazard_rule_at(index - wait_rules);
}

const char *wls_kind_name(wls_finding_kind kind)
{
    return kind == WLS_KIND_WAIT ? "wait" : "hazard";
}
