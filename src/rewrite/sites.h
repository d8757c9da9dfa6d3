/* Decides which findings are repaired, and where. */
#ifndef WLS_REWRITE_SITES_H
#define WLS_REWRITE_SITES_H

#include "rewrite/editor.h"

/* Replaces the findings with those that call for a repair, each with the instruction that its cure
 * goes beside as its consumer. An error that only a barrier would cure is refused. */
void wls_choose_sites(wls_editor *editor, const wls_draft *draft, wls_findings *findings);

/* Where the race check could decide nothing, as in a fragment, any access may be one that a barrier
 * should part from another wave's. This adds a finding at each barrier, for all of them. */
void wls_suspect_barriers(const wls_editor *editor, const wls_draft *draft, wls_findings *findings);

static inline bool wls_is_cured_by_counters(const wls_finding *finding)
{
    return finding->rule->kind != WLS_KIND_HAZARD;
}

#endif
