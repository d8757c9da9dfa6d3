/* The event tracker, which applies the age rule.
 *
 * Events of one ordered class finish in order. So while an event with k younger ones in its class
 * is pending, they are too, and the counter is above k. A wait for k or less therefore proves it
 * done, whatever else shares the counter. Mesa's aco_insert_waitcnt.cpp reasons this way. */
#include "check/waits/tracker_parts.h"

static unsigned proof(const wls_tracker *tracker, const wls_pending_event *record, unsigned age)
{
    /* The largest count in a field means "do not wait". */
    return WLS_MIN(age, wls_capacity(tracker, record->counter) - 1);
}

static bool outlives(const wls_tracker *tracker, wls_pending_event *record, unsigned count)
{
    if (count <= record->wary_age)
        return false;
    return count > record->age || wls_presume_done(tracker, record, record->doubt);
}

static void wait(wls_tracker *tracker, wls_counter_id counter, unsigned count)
{
    WLS_KEEP_RECORDS(&tracker->timelines[counter], record, outlives(tracker, record, count));
    wls_counter_wait(&tracker->counters.of[counter], count);
}

const wls_scheme wls_event_scheme = {.proof = proof, .wait = wait, .credits = ~0u};
