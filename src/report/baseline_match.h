/* Silences the findings of a report that a baseline accepts. */
#ifndef WLS_REPORT_BASELINE_MATCH_H
#define WLS_REPORT_BASELINE_MATCH_H

#include "report/baseline.h"

typedef struct wls_baseline_scope {
    bool by_settings; /* it holds only for the files whose settings name it */
    bool whole_files; /* every function of each file was selected for checking */
} wls_baseline_scope;

/* Also lists the baseline, and its stale entries, in the report, so it must be in the report's
 * arena. Of equal findings, the earlier in the report are silenced first. */
void wls_apply_baseline(wls_report *report, wls_baseline *baseline, wls_baseline_scope scope,
                        wls_arena *scratch);

#endif
