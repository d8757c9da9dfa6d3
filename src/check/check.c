/* Checks the plain graph, and only if that finds something, the graph of feasible paths. */
#include "check/check.h"

#include "analysis/witness.h"
#include "check/hazards/across_calls.h"
#include "check/inline_cures.h"
#include "check/passes.h"
#include "check/refine.h"
#include "check/repeats.h"
#include "check/suppression.h"
#include "timing/exposure.h"

static wls_status check_paths(const wls_pass *pass, bool hazards)
{
    wls_findings *findings = pass->findings;
    WLS_TRY(wls_run_checks(pass, 1u << WLS_KIND_WAIT | (unsigned)hazards << WLS_KIND_HAZARD));
    if (findings->list.count == 0)
        return WLS_OK;
    /* Code that starts at an inner entry may bring any values, and so take any path. */
    if (!pass->options->all_paths && pass->cfg->edge_count && !pass->cfg->function->has_inner_entry)
        WLS_TRY(wls_refine_findings(pass));
    wls_drop_repeats(findings);
    wls_silence_findings(pass->cfg->function, findings, pass->scratch);
    if (pass->options->terse)
        return WLS_OK;
    wls_describe_paths(findings->paths, findings->list.items, findings->list.count, pass->keep,
                       pass->scratch);
    for (uint32_t i = 0; i < findings->list.count; i++) {
        wls_measure_exposure(findings->paths, &findings->list.items[i]);
        wls_word_inline_cure(pass->keep, pass->cfg->function, &findings->list.items[i]);
    }
    return WLS_OK;
}

/* These checks name no path, so they run once, on the function's own graph. */
static wls_status check_without_paths(const wls_pass *pass, bool hazards)
{
    wls_findings *findings = pass->findings;
    uint32_t earlier_count = findings->list.count;
    if (hazards)
        WLS_TRY(wls_check_across_calls(pass));
    if (!pass->options->repairing)
        WLS_TRY(wls_run_checks(pass, 1u << WLS_KIND_FENCE | 1u << WLS_KIND_LINT));
    if (findings->list.count > earlier_count) {
        wls_drop_repeats(findings);
        wls_silence_findings(pass->cfg->function, findings, pass->scratch);
    }
    return WLS_OK;
}

static wls_status check(const wls_pass *pass)
{
    /* Under --strict most functions have some, and the quick look would be wasted. */
    bool hazards = pass->options->strict || wls_may_have_hazards(pass);
    WLS_TRY(check_paths(pass, hazards));
    return check_without_paths(pass, hazards);
}

wls_status wls_check_function(const wls_cfg *cfg, const wls_check_options *options, wls_arena *keep,
                              wls_arena *scratch, wls_findings *findings, wls_error *error)
{
    *findings = (wls_findings){.paths = cfg};
    wls_arena_mark mark = wls_arena_save(scratch);
    wls_status status = check(&(wls_pass){cfg, options, keep, scratch, findings, error});
    wls_arena_restore(scratch, mark);
    return status;
}
