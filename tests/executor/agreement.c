#include "executor/agreement.h"

#include "check/check.h"

static bool is_wait_error(const wls_finding *finding)
{
    return finding->rule->kind == WLS_KIND_WAIT && finding->severity == WLS_ERROR;
}

static bool is_about_lds_addresses(const wls_function *function, const wls_finding *finding)
{
    return finding->producer != WLS_NONE && !finding->registers.count &&
           (wls_has(wls_operation_at(function, finding->producer), WLS_IS_LDS_DMA) ||
            (wls_has(wls_operation_at(function, finding->producer), WLS_IS_DS) &&
             wls_has(wls_operation_at(function, finding->consumer), WLS_IS_LDS_DMA)));
}

/* The check puts a missing entry wait on the first instruction, the executor on the first use. */
static bool is_confirmed(const wls_finding *finding, fault_list faults)
{
    for (uint32_t i = 0; i < faults.count; i++)
        if (faults.items[i].producer == finding->producer &&
            (faults.items[i].consumer == finding->consumer || finding->producer == WLS_NONE))
            return true;
    return false;
}

static const char *find_false_alarm(wls_arena *arena, const wls_function *function,
                                    const wls_findings *findings, executor_rules rules)
{
    fault_list faults = execute_all_paths(arena, function, rules);
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        if (is_wait_error(finding) && !is_about_lds_addresses(function, finding) &&
            !is_confirmed(finding, faults))
            return wls_format(arena, "only the check finds: %s: %s (%s), after %s\n",
                              wls_place_name(arena, function, finding->consumer), finding->message,
                              finding->rule->name,
                              finding->producer == WLS_NONE
                                  ? "the caller"
                                  : wls_place_name(arena, function, finding->producer));
    }
    return NULL;
}

static const char *find_miss(wls_arena *arena, const wls_function *function,
                             const wls_findings *findings, executor_rules rules)
{
    wls_wait *cures = WLS_NEW_ARRAY(arena, wls_wait, function->instruction_count + 1);
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        if (is_wait_error(finding))
            wls_wait_combine(&cures[finding->consumer + finding->cure.after], &finding->cure.wait);
    }
    rules.added_waits = cures;
    fault_list left = execute_all_paths(arena, function, rules);
    if (!left.count)
        return NULL;
    left.count = 1;
    return wls_format(arena, "only the executor finds: %s", describe_faults(arena, function, left));
}

verdict compare_by_rules(wls_arena *arena, const wls_cfg *cfg, wls_tracking tracking,
                         executor_rules rules)
{
    wls_check_options options = {.tracking = tracking,
                                 .all_paths = true,
                                 .flat_is_global = rules.flat_is_global,
                                 .repairing = true};
    wls_arena scratch = {0};
    wls_findings findings = {0};
    wls_error error;
    wls_status status = wls_check_function(cfg, &options, arena, &scratch, &findings, &error);
    wls_arena_free(&scratch);
    if (status != WLS_OK)
        return (verdict){.disagreement = wls_format(arena, "not analysed: %s\n", error.message)};
    verdict result = {.disagreement = find_miss(arena, cfg->function, &findings, rules)};
    for (uint32_t i = 0; i < findings.list.count; i++)
        result.errors += is_wait_error(&findings.list.items[i]) &&
                         !is_about_lds_addresses(cfg->function, &findings.list.items[i]);
    if (!result.disagreement && result.errors && tracking == WLS_TRACK_EVENTS)
        result.disagreement = find_false_alarm(arena, cfg->function, &findings, rules);
    return result;
}

verdict compare_with_executor(wls_arena *arena, const wls_cfg *cfg, wls_tracking tracking)
{
    return compare_by_rules(arena, cfg, tracking, (executor_rules){0});
}

static void add_mutants(wls_arena *arena, const wls_function *function, uint32_t instruction,
                        mutant_list *mutants)
{
    /* The other fields of s_wait_alu cure hazards. */
    const uint32_t counters = (1u << (WLS_CNT_VM_VSRC + 1)) - 1;
    const wls_wait *wait = wls_operation_at(function, instruction)->wait;
    if (__builtin_popcount(wait->counters & counters) > 1)
        WLS_PUSH(arena, mutants, (mutant){.instruction = instruction});
    for (int counter = 0; counter <= WLS_CNT_VM_VSRC; counter++) {
        if (!wls_waits_for(wait, counter))
            continue;
        mutant change = {instruction, *wait};
        if (++change.wait.count[counter] < wls_counter_limit(&function->target, counter))
            WLS_PUSH(arena, mutants, change);
        change.wait.counters &= ~(1u << counter);
        change.wait.count[counter] = 0;
        WLS_PUSH(arena, mutants, change);
    }
}

mutant_list list_mutants(wls_arena *arena, const wls_function *function)
{
    mutant_list mutants = {0};
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_operation_at(function, i)->wait)
            add_mutants(arena, function, i, &mutants);
    return mutants;
}

wls_cfg apply_mutant(wls_arena *arena, const wls_cfg *cfg, mutant change)
{
    wls_function *function = WLS_COPY(arena, wls_function, cfg->function, 1);
    function->instructions =
        WLS_COPY(arena, wls_instruction, function->instructions, function->instruction_count);
    wls_operation *operation =
        wls_copy_operation(arena, wls_operation_at(function, change.instruction));
    operation->wait = WLS_COPY(arena, wls_wait, &change.wait, 1);
    function->instructions[change.instruction].operation = operation;
    wls_cfg changed = *cfg;
    changed.function = function;
    return changed;
}

const char *describe_mutant(wls_arena *arena, const wls_function *function, mutant change)
{
    const char *place = wls_place_name(arena, function, change.instruction);
    if (!change.wait.counters)
        return wls_format(arena, "%s deleted", place);
    return wls_format(arena, "%s as `%s`", place,
                      wls_wait_text(arena, &function->target, &change.wait));
}
