/* Advice: loads that would stall less if they were issued sooner. Each piece is one line moved,
 * which src/compare has proved harmless and the simulator has timed. */
#ifndef WLS_ADVICE_ADVICE_H
#define WLS_ADVICE_ADVICE_H

#include "check/settings/levels.h"
#include "timing/analysis.h"

typedef struct wls_advisor {
    const wls_timed_code *code; /* that was timed */
    const wls_cfg *whole;       /* the graph of its function */
    uint32_t offset;            /* where in that the timed code starts */
    const wls_findings *findings;
    const wls_rule_levels *levels; /* that were applied to them */
    wls_analysis_options *options;
    wls_arena *keep, *scratch; /* both are left as they were */
} wls_advisor;

/* Fills the result's `advice`, from `arena`. Broken code gets none. */
void wls_advise(const wls_advisor *advisor, wls_arena *arena, wls_analysis *result);

#endif
