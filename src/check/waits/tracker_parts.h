/* The inside of a tracker, for the files of this folder. */
#ifndef WLS_CHECK_WAITS_TRACKER_PARTS_H
#define WLS_CHECK_WAITS_TRACKER_PARTS_H

#include "analysis/effects.h"
#include "check/waits/rules.h"
#include "check/waits/timeline.h"
#include "check/waits/tracker.h"
#include "isa/register_set.h"

/* What the two trackers do differently. Everything else is shared. */
typedef struct wls_scheme {
    /* The weakest wait that proves a record done at that age. */
    unsigned (*proof)(const wls_tracker *tracker, const wls_pending_event *record, unsigned age);
    /* Drops the records that a wait proves done, and lowers the counter. */
    void (*wait)(wls_tracker *tracker, wls_counter_id counter, unsigned count);
    unsigned credits; /* bit N: it takes events to be done on the grounds of wls_doubt N */
} wls_scheme;

extern const wls_scheme wls_event_scheme, wls_bracket_scheme;

/* One record that stands in the way of one instruction. */
typedef struct wls_demand {
    wls_pending_event record;
    wls_wait_rule_id rule;
    wls_weight weight;       /* mostly the rule's own */
    wls_registers registers; /* that the two share */
    bool reads;              /* the instruction reads them; else it writes them */
    uint8_t count;           /* the weakest wait that would do */
    uint8_t wary_count;      /* the same, with no credit for anything in doubt */
    const char *note;        /* who disagrees, or what makes up for it; may be NULL */
} wls_demand;

typedef struct wls_trail_link {
    uint32_t edge;
    uint32_t previous; /* link, or WLS_NONE */
    uint32_t length;   /* in edges */
} wls_trail_link;

struct wls_tracker {
    wls_arena *arena;
    const wls_cfg *cfg;
    const wls_function *function;
    wls_tracker_options options;
    const wls_scheme *scheme;
    wls_event_model model;

    /* The working state. */
    wls_timeline timelines[WLS_TRACKED_COUNTERS];
    wls_counters counters;
    unsigned modes;

    /* Shortcuts, which may claim too much but never too little. */
    unsigned busy;            /* bit N: counter N has records */
    uint64_t kinds;           /* bit N: there is a record of wls_event_kind N */
    wls_register_set results; /* registers yet to be written */
    wls_register_set sources; /* registers yet to be read */

    /* The instruction at hand. */
    uint32_t instruction;
    const wls_operation *operation;
    wls_events events;
    WLS_LIST(wls_demand) demands;

    WLS_LIST(wls_trail_link) trail;
    wls_timeline merged; /* a join's workspace */
};

/* A step has three parts. Arriving applies the waits that an instruction makes before it reads its
 * operands, and may be repeated. */
void wls_arrive(wls_tracker *tracker, uint32_t instruction);
void wls_find_demands(wls_tracker *tracker);
void wls_issue(wls_tracker *tracker);

/* Makes `results` and `sources` exact. */
void wls_refresh_shortcuts(wls_tracker *tracker);
/* Adds a record to the working state. */
void wls_hold(wls_tracker *tracker, const wls_pending_event *record);
/* Takes a record to be done, and says whether it must be kept all the same. */
bool wls_presume_done(const wls_tracker *tracker, wls_pending_event *record, wls_doubt doubt);
/* Whether a FLAT access that is in no ordered class has a record on that counter. */
bool wls_has_unordered_flat(const wls_tracker *tracker, wls_counter_id counter);

#define WLS_KIND_BIT(kind) (UINT64_C(1) << (kind))
#define WLS_COUNTER_BIT(counter) (1u << (counter))

/* Between a call's two ends, these are the callee's to bring to zero (LLVM SIInsertWaitcnts.cpp).
 */
#define WLS_CALLEE_COUNTERS                                                                        \
    (WLS_COUNTER_BIT(WLS_CNT_LOAD) | WLS_COUNTER_BIT(WLS_CNT_DS) | WLS_COUNTER_BIT(WLS_CNT_EXP) |  \
     WLS_COUNTER_BIT(WLS_CNT_SAMPLE) | WLS_COUNTER_BIT(WLS_CNT_BVH) | WLS_COUNTER_BIT(WLS_CNT_KM))
#define WLS_EXPERT_COUNTERS (WLS_COUNTER_BIT(WLS_CNT_VA_VDST) | WLS_COUNTER_BIT(WLS_CNT_VM_VSRC))

#define WLS_TRANSFERS_TO_LDS                                                                       \
    (WLS_KIND_BIT(WLS_EVENT_LDS_DMA) | WLS_KIND_BIT(WLS_EVENT_ASYNC_LOAD) |                        \
     WLS_KIND_BIT(WLS_EVENT_TENSOR_LOAD))

/* Takes the lowest counter out of a set of them. */
static inline wls_counter_id wls_take_counter(unsigned *counters)
{
    wls_counter_id counter = (wls_counter_id)__builtin_ctz(*counters);
    *counters &= *counters - 1;
    return counter;
}

static inline unsigned wls_order_of(const wls_tracker *tracker, const wls_pending_event *record)
{
    return tracker->model.events[record->kind].order;
}

static inline unsigned wls_capacity(const wls_tracker *tracker, unsigned counter)
{
    return wls_counter_capacity(&tracker->counters.of[counter]);
}

static inline bool wls_is_skipped(const wls_tracker *tracker)
{
    return !(tracker->modes & WLS_MAY_ISSUE) && wls_is_skippable(tracker->operation);
}

#endif
