#include "rewrite/sites.h"

#include "analysis/events.h"
#include "check/waits/check_waits.h"
#include "check/workgroup/rules.h"

typedef WLS_LIST(wls_finding) finding_list;

/* An access to LDS that is not proved safe gets its wait too; in a kernel, a hint at a barrier is
 * left only where that is so. An author who wrote no waits left out those for fences as well. */
static bool calls_for_repair(const wls_editor *editor, const wls_function *function,
                             const wls_finding *finding)
{
    const wls_rule *rule = finding->rule;
    if (finding->cure.kind == WLS_CURE_NONE)
        return false;
    if (finding->severity == WLS_ERROR || editor->options.strict || rule->kind == WLS_KIND_RACE ||
        rule == wls_group_rule_at(WLS_TRANSFER_OVERLAP) ||
        rule == wls_group_rule_at(WLS_TRANSFER_UNPROVED))
        return true;
    if (wls_is_barrier_hint(rule))
        return function->descriptor.present;
    return editor->is_filling && wls_is_cured_by_counters(finding) &&
           finding->cure.kind == WLS_CURE_WAIT;
}

/* A wait for all that the function's LDS instructions and transfers may have in flight. */
static wls_wait wait_for_lds(const wls_function *function)
{
    wls_event_model model;
    wls_init_event_model(&model, function, WLS_FLAT_GLOBAL);
    wls_wait wait = {0};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        wls_events events = {0};
        if (wls_has(operation, WLS_IS_DS | WLS_IS_LDS_DMA))
            wls_events_of(&model, operation, false, &events);
        if (events.count)
            wls_wait_require(&wait, events.items[0].counter, 0);
    }
    return wait;
}

void wls_suspect_barriers(const wls_editor *editor, const wls_draft *draft, wls_findings *findings)
{
    const wls_function *function = draft->cfg.function;
    /* A race takes two accesses, of which one may be the caller's. */
    if (findings->decided_barriers || findings->lds_unproved < (function->callable ? 1u : 2u))
        return;
    wls_cure cure = {.kind = WLS_CURE_WAIT, .wait = wait_for_lds(function)};
    wls_pass pass = {.keep = editor->keep, .findings = findings};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        unsigned mnemonic = wls_operation_at(function, i)->mnemonic;
        if ((mnemonic == WLS_OP_S_BARRIER || mnemonic == WLS_OP_S_BARRIER_SIGNAL ||
             mnemonic == WLS_OP_S_BARRIER_SIGNAL_ISFIRST) &&
            !wls_is_left_alone(editor, draft, i, WLS_KIND_WAIT))
            wls_add_finding(&pass, wls_group_rule_at(WLS_RACE_UNPROVED), WLS_WARNING, 0, i)->cure =
                cure;
    }
}

/* Another function's code is not this one's to edit, so the cure comes before control goes there.
 * What that code issues on the way no longer helps a wait. */
static void add_at_departures(wls_arena *arena, const wls_cfg *cfg, wls_finding finding,
                              finding_list *sites)
{
    const wls_function *function = cfg->function;
    memset(finding.cure.wait.count, 0, sizeof finding.cure.wait.count);
    for (const wls_edge *edge = cfg->edges; edge < cfg->edges + cfg->edge_count; edge++) {
        finding.consumer = cfg->blocks[edge->from].end - 1;
        finding.cure.after = edge->kind == WLS_EDGE_NEXT || edge->kind == WLS_EDGE_NOT_TAKEN;
        if (cfg->blocks[edge->from].rank != WLS_NONE &&
            !wls_is_borrowed(function, finding.consumer) &&
            wls_is_borrowed(function, cfg->blocks[edge->to].first))
            WLS_PUSH(arena, sites, finding);
    }
}

void wls_choose_sites(wls_editor *editor, const wls_draft *draft, wls_findings *findings)
{
    const wls_function *function = draft->cfg.function;
    finding_list sites = {0};
    wls_apply_levels(&editor->levels, findings);
    for (uint32_t i = 0; i < findings->list.count; i++) {
        wls_finding finding = findings->list.items[i];
        if (finding.rule == wls_group_rule_at(WLS_RACE_NO_BARRIER) && finding.severity == WLS_ERROR)
            wls_refuse(editor, function, finding.consumer, "", WLS_NEVER_A_BARRIER);
        if (!calls_for_repair(editor, function, &finding))
            continue;
        finding.consumer = finding.cure.elsewhere ? finding.cure.place : finding.consumer;
        if (!wls_is_borrowed(function, finding.consumer))
            WLS_PUSH(editor->scratch, &sites, finding);
        else if (finding.producer != WLS_NONE && !wls_is_borrowed(function, finding.producer) &&
                 finding.cure.kind != WLS_CURE_OPERAND)
            add_at_departures(editor->scratch, &draft->cfg, finding, &sites);
    }
    findings->list.items = sites.items;
    findings->list.count = findings->list.capacity = sites.count;
}
