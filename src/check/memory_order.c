/* Each check goes on as if the waits that the other's errors ask for were there. */
#include "check/memory_order.h"

#include "analysis/paths.h"
#include "base/bits.h"
#include "base/hash.h"
#include "check/waits/check_waits.h"
#include "check/workgroup/carry_over.h"
#include "check/workgroup/check_workgroup.h"

static bool lacks_wait(const wls_finding *finding)
{
    return finding->severity == WLS_ERROR && finding->cure.kind == WLS_CURE_WAIT &&
           !finding->cure.after;
}

/* For each instruction, the wait that the findings from `first` on lack before it; NULL if they
 * lack none anywhere. */
static const wls_wait *const *list_cures(const wls_pass *pass, uint32_t first)
{
    wls_wait **cures = NULL;
    for (uint32_t i = first; i < pass->findings->list.count; i++) {
        const wls_finding *finding = &pass->findings->list.items[i];
        if (!lacks_wait(finding))
            continue;
        uint32_t place = finding->cure.elsewhere ? finding->cure.place : finding->consumer;
        if (!cures)
            cures =
                WLS_NEW_ARRAY(pass->scratch, wls_wait *, pass->cfg->function->instruction_count);
        if (!cures[place])
            cures[place] = WLS_NEW(pass->scratch, wls_wait);
        wls_wait_combine(cures[place], &finding->cure.wait);
    }
    return (const wls_wait *const *)cures;
}

static uint64_t hash_of_cures(const wls_pass *pass, const wls_wait *const *cures)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; cures && i < pass->cfg->function->instruction_count; i++)
        if (cures[i])
            hash += wls_hash(cures[i]->count, sizeof cures[i]->count) * (2 * i + 1) +
                    cures[i]->counters;
    return hash;
}

static void remove_findings(wls_findings *findings, uint32_t first, uint32_t end)
{
    wls_finding *all = findings->list.items;
    memmove(all + first, all + end, (findings->list.count - end) * sizeof *all);
    findings->list.count -= end - first;
}

static void drop_needless_hints(wls_findings *findings)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        if (!wls_is_barrier_hint(finding->rule) ||
            !wls_has_bit(findings->decided_barriers, finding->consumer))
            findings->list.items[kept++] = *finding;
    }
    findings->list.count = kept;
}

static wls_status search_lds(const wls_pass *pass, const wls_wait *const *given, uint64_t basis)
{
    wls_findings *findings = pass->findings;
    uint32_t first = findings->list.count, unproved = findings->unproved;
    /* What is clean with no wait assumed stays so, whichever of those errors turn out to stand.
     * With subroutines few do, and a graph with fewer paths is many times as large. */
    if (given && !findings->lds_search && pass->cfg->function->jump_count > 1) {
        WLS_TRY(wls_check_workgroup(pass, NULL));
        wls_remember_search(pass, first, 0);
        if (findings->list.count == first)
            return WLS_OK;
        findings->list.count = first;
        findings->unproved = unproved;
    }
    WLS_TRY(wls_check_workgroup(pass, given));
    wls_remember_search(pass, first, basis);
    return WLS_OK;
}

static wls_status check_lds(const wls_pass *pass, const wls_wait *const *given)
{
    wls_findings *findings = pass->findings;
    uint32_t first = findings->list.count, unproved = findings->unproved;
    uint64_t basis = hash_of_cures(pass, given);
    if (wls_carry_search_over(pass, basis))
        return WLS_OK;
    /* In the plain graph a subroutine returns to every caller, which makes loops of them all. */
    wls_paths paired = {0};
    if (!findings->lds_search && pass->cfg->function->jump_count > 1 && wls_writes_lds(pass))
        wls_pair_returns(pass->cfg, pass->scratch, &paired);
    if (paired.is_pruned) {
        wls_pass inner = *pass;
        inner.cfg = &paired.cfg;
        WLS_TRY(search_lds(&inner, given, basis));
        findings->list.count = first;
        if (wls_carry_search_over(pass, basis))
            return WLS_OK;
        findings->unproved = unproved;
    }
    wls_findings earlier = *findings;
    WLS_TRY(search_lds(pass, given, basis));
    /* A graph with fewer paths has more blocks and merges, so it may decide less, or be past the
     * budget. What was found and proved before still holds then. */
    if (earlier.lds_search && earlier.decided_barriers &&
        (!findings->decided_barriers || findings->lds_unproved > earlier.lds_unproved)) {
        if (!findings->decided_barriers)
            findings->list.count = first;
        findings->lds_search = earlier.lds_search;
        findings->decided_barriers = earlier.decided_barriers;
        findings->lds_unproved = earlier.lds_unproved;
        wls_carry_what_stands(pass, earlier.lds_search);
    }
    return WLS_OK;
}

wls_status wls_check_memory_order(const wls_pass *pass)
{
    wls_findings *findings = pass->findings;
    uint32_t first = findings->list.count;
    WLS_TRY(wls_check_waits(pass));
    if (pass->options->skips_lds)
        return WLS_OK;
    uint32_t middle = findings->list.count;
    const wls_wait *const *for_registers = list_cures(pass, first);

    WLS_TRY(check_lds(pass, for_registers));
    const wls_wait *const *for_lds = for_registers ? list_cures(pass, middle) : NULL;
    if (for_lds) {
        uint32_t unproved = findings->unproved;
        remove_findings(findings, first, middle);
        WLS_TRY(wls_check_waits_given(pass, for_lds));
        findings->unproved = unproved;
    }
    if (findings->decided_barriers)
        drop_needless_hints(findings);
    return WLS_OK;
}
