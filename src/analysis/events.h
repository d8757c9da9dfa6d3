/* Events: what an operation adds to the wait counters.
 *
 * An event raises a counter when its instruction issues, and lowers it some time later. Events of
 * one ordered class finish in the order they issued; all others may overtake each other. */
#ifndef WLS_ANALYSIS_EVENTS_H
#define WLS_ANALYSIS_EVENTS_H

#include "ir/function.h"

typedef enum wls_event_kind {
    /* Vector memory. */
    WLS_EVENT_LOAD, /* returning atomics too */
    WLS_EVENT_SAMPLE,
    WLS_EVENT_BVH,
    WLS_EVENT_STORE,
    WLS_EVENT_SCRATCH_STORE,
    WLS_EVENT_ATOMIC, /* that returns nothing */
    WLS_EVENT_LDS_DMA,
    WLS_EVENT_INVALIDATE,
    WLS_EVENT_WRITE_BACK,
    /* A generic FLAT access raises one of the first two, and the third. */
    WLS_EVENT_FLAT_LOAD,
    WLS_EVENT_FLAT_STORE,
    WLS_EVENT_FLAT_LDS,
    /* LDS, scalar memory and messages. */
    WLS_EVENT_LDS_READ, /* permutes too */
    WLS_EVENT_LDS_WRITE,
    WLS_EVENT_GDS,
    WLS_EVENT_GWS, /* ds_ordered_count too */
    WLS_EVENT_SCALAR,
    WLS_EVENT_MESSAGE,
    WLS_EVENT_MESSAGE_RESULT,
    WLS_EVENT_BARRIER_RESULT,
    /* expcnt. */
    WLS_EVENT_EXPORT_COLOUR,
    WLS_EVENT_EXPORT_DEPTH,
    WLS_EVENT_EXPORT_POSITION,
    WLS_EVENT_EXPORT_PRIMITIVE,
    WLS_EVENT_EXPORT_DUAL_SOURCE,
    WLS_EVENT_EXPORT_PARAMETER,
    WLS_EVENT_GDS_SOURCES,
    WLS_EVENT_LDS_DIRECT,
    /* gfx1250. */
    WLS_EVENT_ASYNC_LOAD,
    WLS_EVENT_ASYNC_STORE,
    WLS_EVENT_TENSOR_LOAD,
    WLS_EVENT_TENSOR_STORE,
    WLS_EVENT_VECTOR_TRANSLATION,
    WLS_EVENT_ATOMIC_TRANSLATION,
    WLS_EVENT_SCALAR_TRANSLATION,
    WLS_EVENT_ASYNC_TRANSLATION, /* which LLVM does not count */
    /* Expert scheduling mode. */
    WLS_EVENT_LDS_SOURCES,
    WLS_EVENT_FLAT_SOURCES,
    WLS_EVENT_VMEM_SOURCES,
    WLS_EVENT_VALU,
    WLS_EVENT_VALU_TRANS,
    WLS_EVENT_VALU_DOUBLE,
    WLS_EVENT_VALU_MATRIX,
    /* Increments that only some sources claim. */
    WLS_EVENT_MAYBE_LOAD,
    WLS_EVENT_MAYBE_STORE,
    WLS_EVENT_MAYBE_LDS,
    WLS_EVENT_MAYBE_ASYNC,
    WLS_EVENT_MAYBE_TENSOR,
    WLS_EVENT_MAYBE_TRANSLATION,
    /* Whatever a function's caller left in flight. No operation raises it. */
    WLS_EVENT_CALLER,
    WLS_EVENT_KIND_COUNT,
} wls_event_kind;

/* An event's `order` is one of these, or names its ordered class by one of the class's kinds. */
enum {
    WLS_UNORDERED = WLS_EVENT_KIND_COUNT, /* only a wait for zero proves it done */
    WLS_UNCERTAIN, /* may not be counted at all: raises the counter's bound, and proves nothing */
};

typedef struct wls_event {
    uint8_t kind;    /* wls_event_kind */
    uint8_t counter; /* wls_counter_id */
    uint8_t order;
    uint8_t increment; /* the most that it adds to the counter */
} wls_event;

/* The first is the one that ends when the operation's own work does. */
typedef struct wls_events {
    unsigned count;
    wls_event items[4];
} wls_events;

/* FLAT instructions hide their address space, so something must be assumed. */
typedef enum wls_flat_policy {
    WLS_FLAT_GENERIC,    /* may reach LDS */
    WLS_FLAT_GLOBAL,     /* never does */
    WLS_FLAT_DISTRUSTED, /* may reach LDS, and is in no ordered class: for loosening waits */
} wls_flat_policy;

/* The event table, narrowed to one function's target and descriptor. */
typedef struct wls_event_model {
    wls_event events[WLS_EVENT_KIND_COUNT]; /* an increment of 0: the target has no such event */
    bool flat_is_global;
} wls_event_model;

/* The policy that the user's setting, or else the target and the descriptor, call for. */
wls_flat_policy wls_choose_flat_policy(const wls_function *function, wls_setting flat_is_global);
void wls_init_event_model(wls_event_model *model, const wls_function *function,
                          wls_flat_policy flat);

/* `expert` adds the va_vdst and vm_vsrc events of gfx12's expert scheduling mode. */
void wls_events_of(const wls_event_model *model, const wls_operation *operation, bool expert,
                   wls_events *events);

static inline bool wls_is_ordered(unsigned order)
{
    return order < WLS_UNORDERED;
}

/* For messages: "load", "LDS write". */
const char *wls_event_name(wls_event_kind kind);
/* Which of its instruction's operands are in use until the event ends: WLS_WRITE for results that
 * have yet to arrive, WLS_READ for sources that have yet to be read, both, or neither. */
unsigned wls_event_holds(wls_event_kind kind);

#endif
