/* Turns a finding into the record that a report keeps of it. */
#ifndef WLS_REPORT_RECORD_H
#define WLS_REPORT_RECORD_H

#include "report/quote.h"

/* With no cause yet. */
wls_reported_finding wls_make_record(wls_quoter *quoter, const wls_subject *subject,
                                     const wls_finding *finding);

/* The share of the producer's latency that has surely passed; 0 where time is no protection. */
static inline double wls_cover_of(const waitless_finding *finding)
{
    return finding->usual_latency ? (double)finding->least_clocks / finding->usual_latency : 0;
}

/* "producer", "wait", "barrier", "consumer" */
const char *wls_quote_role_name(wls_quote_role role);

#endif
