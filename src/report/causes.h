/* Groups findings into causes.
 *
 * A generator, macro or template repeats its mistake with other registers, in other places and
 * files, and often for other data types. So findings have one cause if they have the same rule and
 * severity, and their instructions do the same kind of thing. */
#ifndef WLS_REPORT_CAUSES_H
#define WLS_REPORT_CAUSES_H

#include "report/report.h"

/* The report's cause for a finding of this function, which is added if it is new. */
wls_reported_cause *wls_cause_of(wls_report *report, const wls_function *function,
                                 const wls_finding *finding, wls_arena *scratch);
/* The same for a cause from another report, whose strings it shares. */
wls_reported_cause *wls_adopt_cause(wls_report *report, const wls_reported_cause *other);

/* Counts each cause's findings and files, and ranks the causes. The findings of each file must lie
 * together. */
void wls_rank_causes(wls_report *report);
/* Then, once the findings are in their final order, this links them and the causes by index. */
void wls_choose_examples(wls_report *report);

#endif
