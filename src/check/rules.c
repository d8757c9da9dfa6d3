#include "check/rules.h"

#include "base/suggest.h"
#include "check/fences/fences.h"
#include "check/hazards/check_hazards.h"
#include "check/lint/lint.h"
#include "check/waits/check_waits.h"
#include "check/workgroup/rules.h"

/* Each gives the rules of one check by number, and NULL past the last. */
static const wls_rule *(*const rule_tables[])(size_t index) = {
    wls_wait_rule_at, wls_hazard_rule_at, wls_group_rule_at, wls_fence_rule_at, wls_lint_rule_at,
};

const wls_rule *wls_rule_at(size_t index)
{
    for (size_t table = 0; table < WLS_COUNT_OF(rule_tables); table++) {
        const wls_rule *rule = rule_tables[table](index);
        if (rule)
            return rule;
        size_t count = 0;
        while (rule_tables[table](count))
            count++;
        index -= count;
    }
    return NULL;
}

const char *wls_kind_name(wls_finding_kind kind)
{
    static const char *const names[WLS_KIND_COUNT] = {
        [WLS_KIND_WAIT] = "wait",   [WLS_KIND_HAZARD] = "hazard", [WLS_KIND_RACE] = "race",
        [WLS_KIND_FENCE] = "fence", [WLS_KIND_LINT] = "lint",
    };
    return names[kind];
}

bool wls_names_rule(wls_text name, const wls_rule *rule)
{
    return wls_text_is_ignoring_case(name, rule->name) ||
           wls_text_is_ignoring_case(name, wls_kind_name(rule->kind));
}

const char *wls_nearest_rule_or_kind(wls_text name)
{
    wls_suggestion suggestion = {.typed = name};
    for (wls_finding_kind kind = 0; kind < WLS_KIND_COUNT; kind++)
        wls_offer_name(&suggestion, wls_kind_name(kind));
    const wls_rule *rule;
    for (size_t i = 0; (rule = wls_rule_at(i)); i++)
        wls_offer_name(&suggestion, rule->name);
    return suggestion.best;
}

wls_status wls_confirm_rule_or_kind(wls_text name, wls_error *error)
{
    const char *nearest = wls_nearest_rule_or_kind(name);
    if (!nearest)
        return wls_fail(error, WLS_ERR_USAGE,
                        "there is no rule or kind `%.*s`; `waitless explain` lists them",
                        WLS_SHOW(name));
    if (!wls_text_is_ignoring_case(name, nearest))
        return wls_fail(error, WLS_ERR_USAGE, "there is no rule or kind `%.*s`; did you mean `%s`?",
                        WLS_SHOW(name), nearest);
    return WLS_OK;
}
