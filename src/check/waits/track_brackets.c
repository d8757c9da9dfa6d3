/* The bracket tracker: LLVM's scheme, from SIInsertWaitcnts.cpp.
 *
 * While a counter holds events of one ordered class, a record's score follows from its age, and a
 * wait moves the bracket's lower bound up. Once kinds are mixed, only a wait for zero counts for
 * anything. So it proves nothing that the event tracker does not. */
#include "check/waits/tracker_parts.h"

static bool is_out_of_order(const wls_tracker *tracker, wls_counter_id counter)
{
    /* A FLAT access spoils both its counters until both have been zero. */
    if ((counter == WLS_CNT_LOAD || counter == WLS_CNT_DS) &&
        (wls_has_unordered_flat(tracker, WLS_CNT_LOAD) ||
         wls_has_unordered_flat(tracker, WLS_CNT_DS)))
        return true;
    const wls_timeline *timeline = &tracker->timelines[counter];
    for (uint32_t i = 0; i < timeline->count; i++) {
        unsigned order = wls_order_of(tracker, &timeline->items[i]);
        if (!wls_is_ordered(order) || order != wls_order_of(tracker, &timeline->items[0]))
            return true;
    }
    return false;
}

static unsigned proof(const wls_tracker *tracker, const wls_pending_event *record, unsigned age)
{
    if (age == 0 || is_out_of_order(tracker, record->counter))
        return 0;
    return WLS_MIN(age, wls_capacity(tracker, record->counter) - 1);
}

static void wait(wls_tracker *tracker, wls_counter_id counter, unsigned count)
{
    if (count > 0 && is_out_of_order(tracker, counter))
        return;
    wls_counter *bracket = &tracker->counters.of[counter];
    wls_counter_wait(bracket, count);
    WLS_KEEP_RECORDS(&tracker->timelines[counter], record,
                     wls_counter_is_pending(bracket, wls_counter_score(bracket, record->age)));
}

const wls_scheme wls_bracket_scheme = {
    .proof = proof, .wait = wait, .credits = 1u << WLS_DOUBT_TRANSLATION};
