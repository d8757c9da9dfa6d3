#include "check/lint/lint.h"

#include "check/lint/parts.h"

const wls_rule *wls_lint_rule_at(size_t index)
{
    return index < WLS_LINT_RULE_COUNT ? &wls_lint_rules[index] : NULL;
}

wls_status wls_check_lint(const wls_pass *pass)
{
    const wls_function *function = pass->cfg->function;
    if (function->written_for.processor)
        wls_check_port(pass);
    /* A trace starts anywhere, and so may a fragment. */
    if (function->executed_order)
        return WLS_OK;
    wls_entry_state entry = wls_entry_state_of(function);
    if (entry.is_known && !function->callable)
        wls_check_registers(pass, &entry);
    if (entry.is_known || entry.workitem_ids || function->callable)
        wls_check_carries(pass);
    return WLS_OK;
}
