/* The checks decide where something is missing, and the most demanding source decides how much.
 *
 * Counter waits come first and all at once, from a plan, since each is also a wait state that may
 * spare a hazard its cure. A cure is an instruction too, and may start another hazard or end a
 * clause, so the checks run again until they ask for nothing that can be written. Every round adds
 * something, and the rounds are limited; what is left then shows in the check of the output. */
#include "rewrite/repair.h"

#include "base/bits.h"
#include "check/check.h"
#include "check/hazards/check_hazards.h"
#include "check/passes.h"
#include "check/suppression.h"
#include "rewrite/bounds.h"
#include "rewrite/layout.h"
#include "rewrite/place.h"
#include "rewrite/plan.h"
#include "rewrite/preheader.h"
#include "rewrite/sites.h"

enum {
    MOST_ROUNDS = 10,
    CURE_KINDS = WLS_CURE_OPERAND + 1,
};

static bool has_any(const wls_findings *sites, bool for_counters)
{
    for (uint32_t i = 0; i < sites->list.count; i++)
        if (wls_is_cured_by_counters(&sites->list.items[i]) == for_counters)
            return true;
    return false;
}

static const wls_reason *reason_for(const wls_editor *editor, const wls_function *function,
                                    const wls_finding *finding)
{
    wls_reason reason = {.purpose =
                             wls_is_cured_by_counters(finding) ? WLS_FOR_WAIT : WLS_FOR_HAZARD,
                         .rule = finding->rule->name};
    const wls_instruction *producer =
        finding->producer != WLS_NONE ? &function->instructions[finding->producer] : NULL;
    if (finding->callee)
        producer = &finding->callee->instructions[finding->producer_in_callee];
    reason.producer_line = producer && producer->source == 0 ? producer->line : 0;
    return wls_new_reason(editor, reason);
}

/* ---- Counter waits ----------------------------------------------------------------------- */

/* The tracker knows neither LDS addresses, nor which warnings the user wants repaired, nor that
 * borrowed code gets its waits elsewhere. */
static bool is_beyond_tracker(const wls_function *function, const wls_finding *finding)
{
    return finding->severity == WLS_WARNING || finding->rule->kind != WLS_KIND_WAIT ||
           wls_is_borrowed(function, function->instruction_count - 1) ||
           (finding->producer != WLS_NONE &&
            wls_has(wls_operation_at(function, finding->producer), WLS_IS_LDS_DMA));
}

static const uint64_t *find_silenced(const wls_editor *editor, const wls_draft *draft,
                                     const wls_finding *const *reported)
{
    uint32_t count = draft->cfg.function->instruction_count;
    uint64_t *silenced = wls_new_bits(editor->scratch, count);
    for (uint32_t i = 0; i < count; i++)
        if (!reported[i] && wls_is_left_alone(editor, draft, i, WLS_KIND_WAIT))
            wls_set_bit(silenced, i);
    return silenced;
}

static wls_status add_waits(const wls_editor *editor, const wls_findings *findings, bool filling,
                            wls_edits *edits)
{
    static const wls_reason for_loop = {.purpose = WLS_FOR_LOOP},
                            for_wait = {.purpose = WLS_FOR_WAIT};
    const wls_function *function = edits->draft->cfg.function;
    wls_wait **due = WLS_NEW_ARRAY(editor->scratch, wls_wait *, function->instruction_count);
    const wls_finding **reported =
        WLS_NEW_ARRAY(editor->scratch, const wls_finding *, function->instruction_count);
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        if (!wls_is_cured_by_counters(finding))
            continue;
        reported[finding->consumer] = finding;
        if (finding->cure.after || finding->cure.kind != WLS_CURE_WAIT ||
            !is_beyond_tracker(function, finding))
            continue;
        if (!due[finding->consumer])
            due[finding->consumer] = WLS_NEW(editor->scratch, wls_wait);
        wls_wait_combine(due[finding->consumer], &finding->cure.wait);
    }

    wls_plan_request request = {
        .edits = edits,
        .paths = findings->paths,
        .due = (const wls_wait *const *)due,
        .heeds_doubts = filling,
        .silenced = findings->silenced ? find_silenced(editor, edits->draft, reported) : NULL};
    wls_wait_plan plan;
    WLS_TRY(wls_plan_waits(editor, &request, &plan));
    for (uint32_t i = 0; i < plan.count; i++) {
        const wls_planned_wait *planned = &plan.items[i];
        const wls_finding *finding = reported[planned->instruction];
        /* A wait that is refused is found again by the next check, and listed then. */
        wls_place_planned(editor, edits, planned,
                          planned->before_loop ? &for_loop
                          : finding            ? reason_for(editor, function, finding)
                                               : &for_wait);
    }
    return WLS_OK;
}

/* ---- Cures, one consumer at a time ------------------------------------------------------- */

/* The cures for one instruction: one of each kind for each side, and the finding that set it. */
typedef struct treatment {
    wls_cure cures[2][CURE_KINDS];
    const wls_finding *findings[2][CURE_KINDS];
} treatment;

static void prescribe(treatment *all, const wls_finding *finding)
{
    const wls_cure *wanted = &finding->cure;
    wls_cure *cure = &all->cures[wanted->after][wanted->kind];
    const wls_finding **cause = &all->findings[wanted->after][wanted->kind];
    if (*cause && wanted->kind == WLS_CURE_WAIT) {
        wls_wait_combine(&cure->wait, &wanted->wait);
    } else if (!*cause || (wanted->kind != WLS_CURE_OPERAND && wanted->count > cure->count)) {
        *cure = *wanted;
        *cause = finding;
    }
}

static void treat(wls_editor *editor, wls_edits *edits, uint32_t consumer, treatment *all)
{
    /* Whatever else is inserted is worth a wait state, so the next round pads what is still short.
     */
    static const wls_cure_kind order[] = {WLS_CURE_OPERAND, WLS_CURE_WAIT, WLS_CURE_INSERT,
                                          WLS_CURE_V_NOP, WLS_CURE_S_NOP};
    const wls_function *function = edits->draft->cfg.function;
    for (int after = 0; after < 2; after++) {
        bool made = false;
        for (size_t i = 0; i < WLS_COUNT_OF(order); i++) {
            const wls_finding *finding = all->findings[after][order[i]];
            const wls_cure *cure = &all->cures[after][order[i]];
            if (!finding || (made && order[i] == WLS_CURE_S_NOP))
                continue;
            wls_obstacle obstacle = wls_place_cure(editor, edits, consumer, cure,
                                                   reason_for(editor, function, finding));
            if (obstacle != WLS_NO_OBSTACLE)
                wls_refuse(editor, function, consumer,
                           wls_cure_text(editor->keep, &function->target, cure), obstacle);
            made |= obstacle == WLS_NO_OBSTACLE;
        }
    }
}

/* Where a hazard must be cured anyway, pad it as far as LLVM would. */
static wls_status prescribe_cautiously(const wls_editor *editor, const wls_cfg *paths,
                                       treatment *const *treatments)
{
    wls_findings cautious = {0};
    wls_pass pass = {paths,           &editor->options, editor->keep,
                     editor->scratch, &cautious,        editor->error};
    WLS_TRY(wls_find_hazard_cures(&pass, WLS_DEMAND_LLVM));
    for (uint32_t i = 0; i < cautious.list.count; i++) {
        const wls_finding *finding = &cautious.list.items[i];
        treatment *all = treatments[finding->consumer];
        if (all && all->findings[finding->cure.after][finding->cure.kind])
            prescribe(all, finding);
    }
    return WLS_OK;
}

static wls_status add_cures(wls_editor *editor, const wls_findings *findings, wls_edits *edits)
{
    uint32_t count = edits->draft->cfg.function->instruction_count;
    treatment **treatments = WLS_NEW_ARRAY(editor->scratch, treatment *, count);
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        if (!treatments[finding->consumer])
            treatments[finding->consumer] = WLS_NEW(editor->scratch, treatment);
        prescribe(treatments[finding->consumer], finding);
    }
    if (!editor->options.strict && has_any(findings, false))
        WLS_TRY(prescribe_cautiously(editor, findings->paths, treatments));
    for (uint32_t i = 0; i < count; i++)
        if (treatments[i])
            treat(editor, edits, i, treatments[i]);
    return WLS_OK;
}

/* ---- Rounds ------------------------------------------------------------------------------ */

static bool has_counter_waits(const wls_function *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_is_counter_wait(wls_operation_at(function, i)))
            return true;
    return false;
}

/* An author who wrote no waits has chosen to rely on nothing: not on what only some sources allow,
 * nor on a path being unable to run. */
static wls_status fill_in_waits(wls_editor *editor, const wls_draft **draft)
{
    wls_check_options options = editor->options;
    options.all_paths = true;
    wls_findings findings;
    WLS_TRY(wls_check_function(&(*draft)->cfg, &options, editor->keep, editor->scratch, &findings,
                               editor->error));
    wls_suspect_barriers(editor, *draft, &findings);
    wls_choose_sites(editor, *draft, &findings);
    wls_edits edits = wls_new_edits(editor->scratch, *draft);
    WLS_TRY(add_waits(editor, &findings, true, &edits));
    return wls_commit(editor, &edits, draft);
}

/* The check leaves these out of a repair, since they are only ever warnings. */
static wls_status add_missing_fences(const wls_editor *editor, const wls_draft *draft,
                                     wls_findings *findings)
{
    wls_pass pass = {&draft->cfg,     &editor->options, editor->keep,
                     editor->scratch, findings,         editor->error};
    WLS_TRY(wls_run_checks(&pass, 1u << WLS_KIND_FENCE));
    wls_silence_findings(draft->cfg.function, findings, editor->scratch);
    return WLS_OK;
}

/* The two steps that are each taken once, before cures are made one by one. */
typedef struct progress {
    bool has_planned, has_hoisted;
} progress;

/* Takes the first step that changes anything. */
static wls_status repair_once(wls_editor *editor, progress *done, const wls_draft **draft)
{
    const wls_draft *old = *draft;
    wls_findings findings;
    WLS_TRY(wls_check_draft(editor, old, editor->options.strict, &findings));
    if (editor->options.strict || editor->is_filling)
        WLS_TRY(add_missing_fences(editor, old, &findings));
    editor->refusals.count = 0;
    wls_choose_sites(editor, old, &findings);
    if (findings.list.count == 0)
        return WLS_OK;

    wls_edits edits = wls_new_edits(editor->scratch, old);
    if (!done->has_planned && has_any(&findings, true))
        WLS_TRY(add_waits(editor, &findings, false, &edits));
    done->has_planned = true;
    if (wls_has_edits(&edits))
        return wls_commit(editor, &edits, draft);

    if (!done->has_hoisted)
        WLS_TRY(wls_cure_before_loops(editor, &findings, draft));
    done->has_hoisted = true;
    if (*draft != old)
        return WLS_OK;

    WLS_TRY(add_cures(editor, &findings, &edits));
    return wls_commit(editor, &edits, draft);
}

wls_status wls_repair(wls_editor *editor, const wls_draft **draft)
{
    wls_arena_mark mark = wls_arena_save(editor->scratch);
    bool filling = editor->is_filling = !has_counter_waits((*draft)->cfg.function);
    wls_status status = filling ? fill_in_waits(editor, draft) : WLS_OK;
    progress done = {.has_planned = filling};
    const wls_draft *checked = NULL;
    for (int round = 0; status == WLS_OK && *draft != checked && round < MOST_ROUNDS; round++) {
        wls_arena_restore(editor->scratch, mark);
        checked = *draft;
        status = repair_once(editor, &done, draft);
    }
    wls_arena_restore(editor->scratch, mark);
    return status;
}
