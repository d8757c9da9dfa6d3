#include "check/check.h"

#include "check/suppression.h"
#include "hazards/check_hazards.h"
#include "waits/check_waits.h"

#include <stdlib.h>

static wls_status run_pass(wls_status (*check)(const wls_pass *), const wls_pass *pass)
{
    wls_arena_mark mark = wls_arena_save(pass->scratch);
    wls_status status = check(pass);
    wls_arena_restore(pass->scratch, mark);
    return status;
}

static int compare_findings(const void *left, const void *right)
{
    const wls_finding *a = left, *b = right;
    if (a->consumer != b->consumer)
        return WLS_ORDER(a->consumer, b->consumer);
    int by_rule = strcmp(a->rule->name, b->rule->name);
    return by_rule ? by_rule : WLS_ORDER(a->consumer_block, b->consumer_block);
}

wls_status wls_check_function(const wls_cfg *cfg, const wls_check_options *options, wls_arena *keep,
                              wls_arena *scratch, wls_findings *findings, wls_error *error)
{
    *findings = (wls_findings){0};
    wls_pass pass = {cfg, options, keep, scratch, findings, error};
    WLS_TRY(run_pass(wls_check_waits, &pass));
    WLS_TRY(run_pass(wls_check_hazards, &pass));
    if (findings->list.count)
        qsort(findings->list.items, findings->list.count, sizeof(wls_finding), compare_findings);
    wls_silence_findings(cfg->function, findings, scratch);
    return WLS_OK;
}
