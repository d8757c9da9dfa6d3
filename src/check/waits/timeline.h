/* A timeline: the records of the events that may be in flight on one counter.
 *
 * An event has one record for each operand that it holds, or one with no registers. Of two records
 * that differ only in age, the older is dropped, since any wait that proves the younger proves it
 * too. So a timeline's size depends on the number of registers, not on that of instructions. */
#ifndef WLS_CHECK_WAITS_TIMELINE_H
#define WLS_CHECK_WAITS_TIMELINE_H

#include "analysis/events.h"
#include "check/waits/counter.h"

/* Why an event is taken to be done though not every source agrees. */
typedef enum wls_doubt {
    WLS_DOUBT_NONE,
    WLS_DOUBT_BACK_PRESSURE, /* the counter had no room for it and all that came after */
    WLS_DOUBT_FLAT,          /* a wait above zero proved it while a FLAT access was pending */
    WLS_DOUBT_DRAIN,         /* a barrier, message or jump ended its address translation */
    WLS_DOUBT_TRANSLATION,   /* a later vector access overwrote one of its sources */
    WLS_DOUBT_ASYNC_SOURCE,  /* it is an async transfer's source, which LLVM does not hold */
    WLS_DOUBT_CACHE_CONTROL, /* its age on vm_vsrc includes a cache operation */
    WLS_DOUBT_WIDE_COMPARE,  /* its age on va_vdst includes a compare of 64-bit integers */
} wls_doubt;

enum {
    WLS_PRESUMED_DONE = UINT8_MAX, /* as an age */

    /* Flags, which hold if they do on any path. */
    WLS_UNEXCUSED = 1 << 0,   /* no warning has asked for a wait that would cover it */
    WLS_SKIPPING = 1 << 1,    /* VSKIP may have come on since it issued */
    WLS_SKIPPED = 1 << 2,     /* and so a younger event did not add to its age */
    WLS_BESIDE_FLAT = 1 << 3, /* it shares its counter with an unordered FLAT access */
};

typedef struct wls_pending_event {
    uint32_t instruction;
    /* Which run of the instruction: the last link of the trail of edges since it issued, or
     * WLS_NONE while it is in its own block. */
    uint32_t instance;
    uint32_t weak_wait; /* the last wait on its counter that it outlived, or WLS_NONE */
    wls_registers registers;
    uint8_t counter, kind;
    /* WLS_WRITE for a result or WLS_READ for a source, with the operand's half; else 0. */
    uint8_t use;
    uint8_t age;      /* the fewest younger events that must end after it, on any path */
    uint8_t wary_age; /* the same, with no credit for anything in doubt */
    uint8_t age_at_wait;
    uint8_t doubt; /* wls_doubt: why its two ages differ */
    uint8_t flags;
    /* Of a source held on xcnt or vm_vsrc: how many events on each counter cannot end before it
     * has been read. A wait for fewer than that releases it. */
    uint8_t followers[WLS_CNT_ASYNC + 1];
    /* Of such a source: its operation's own counter, which keeps a load's and a store's apart. */
    uint8_t own_counter;
} wls_pending_event;

/* Ordered by wls_record_key(). */
typedef WLS_LIST(wls_pending_event) wls_timeline;

static inline uint64_t wls_record_key(const wls_pending_event *record)
{
    uint32_t place = (uint32_t)record->registers.first << 16 | record->registers.count;
    return (uint64_t)record->counter << 56 | (uint64_t)record->own_counter << 48 |
           (uint64_t)record->kind << 40 | (uint64_t)record->use << 32 | place;
}

/* The age that a finding about it goes by. */
static inline uint8_t wls_age_of(const wls_pending_event *record)
{
    return record->age == WLS_PRESUMED_DONE ? record->wary_age : record->age;
}

/* Of two records, the younger is the harder to prove done, so it is the one that a finding shows.
 */
static inline bool wls_is_younger(const wls_pending_event *record, const wls_pending_event *other)
{
    return record->age != other->age ? record->age < other->age
                                     : record->wary_age < other->wary_age;
}

/* Makes `into` stand for both records, and says whether that changed what it proves. */
bool wls_merge_records(wls_pending_event *into, const wls_pending_event *other);

/* Adds a record, or merges it into the one with the same key. */
void wls_add_record(wls_arena *arena, wls_timeline *timeline, const wls_pending_event *record);

/* Keeps the records for which `keep`, an expression in `record`, is true. It may change them. */
#define WLS_KEEP_RECORDS(timeline, record, keep)                                                   \
    do {                                                                                           \
        wls_pending_event *kept = (timeline)->items;                                               \
        uint32_t unseen = (timeline)->count;                                                       \
        (timeline)->count = 0;                                                                     \
        for (wls_pending_event * (record) = kept; unseen > 0; unseen--, (record)++)                \
            if (keep)                                                                              \
                kept[(timeline)->count++] = *(record);                                             \
    } while (0)

#endif
