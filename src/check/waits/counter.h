/* One hardware counter, as a bracket of scores.
 *
 * Each event takes the next score. Those above the lower bound and up to the upper one may still be
 * in flight. Only these functions touch the bounds. */
#ifndef WLS_CHECK_WAITS_COUNTER_H
#define WLS_CHECK_WAITS_COUNTER_H

#include "isa/wait.h"

/* The counters that events raise. The later fields of s_waitcnt_depctr belong to the hazards. */
enum {
    WLS_TRACKED_COUNTERS = WLS_CNT_VM_VSRC + 1
};

typedef struct wls_counter {
    uint32_t private_lower, private_upper;
    uint32_t private_limit;
} wls_counter;

typedef struct wls_counters {
    wls_counter of[WLS_TRACKED_COUNTERS];
} wls_counters;

/* All empty, with the target's limits. */
void wls_init_counters(wls_counters *counters, const wls_target *target);

/* What the hardware counter can hold; 0 if the target lacks it. */
static inline unsigned wls_counter_capacity(const wls_counter *counter)
{
    return counter->private_limit;
}

/* The most that it can stand at. At its capacity, no wait on it is redundant. */
static inline unsigned wls_counter_outstanding(const wls_counter *counter)
{
    return counter->private_upper - counter->private_lower;
}

/* The score of the event that has `younger` events after it. */
static inline uint32_t wls_counter_score(const wls_counter *counter, unsigned younger)
{
    return counter->private_upper - younger;
}

static inline bool wls_counter_is_pending(const wls_counter *counter, uint32_t score)
{
    /* Unsigned differences stay right when the scores wrap. */
    return counter->private_upper - score < wls_counter_outstanding(counter);
}

/* Leaves `outstanding` events in flight, or as many as fit. */
static inline void wls_counter_set(wls_counter *counter, unsigned outstanding)
{
    counter->private_lower = counter->private_upper - WLS_MIN(outstanding, counter->private_limit);
}

/* Counts new events. A full counter saturates: the oldest scores leave the bracket. */
static inline void wls_counter_raise(wls_counter *counter, unsigned increment)
{
    unsigned outstanding = wls_counter_outstanding(counter) + increment;
    counter->private_upper += increment;
    wls_counter_set(counter, outstanding);
}

static inline void wls_counter_wait(wls_counter *counter, unsigned count)
{
    if (count < wls_counter_outstanding(counter))
        wls_counter_set(counter, count);
}

#endif
