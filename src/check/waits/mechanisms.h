/* What makes up for a missing wait, so that it is no error. */
#ifndef WLS_CHECK_WAITS_MECHANISMS_H
#define WLS_CHECK_WAITS_MECHANISMS_H

#include "check/waits/tracker_parts.h"

/* What has been worked out so far about one function. All zeros at first. */
typedef struct wls_mechanisms {
    wls_setting replays_many_groups;
} wls_mechanisms;

/* Lowers the weight of each of the tracker's demands that something makes up for, and names that
 * in its note. */
void wls_credit_mechanisms(wls_mechanisms *known, wls_tracker *tracker, uint32_t block);

#endif
