/* The most that each counter can stand at, taking nothing on trust.
 *
 * The tracker's own bounds believe the calling convention and the waits that hardware implies.
 * These believe wait instructions alone, so a wait that they satisfy has no effect on any path. */
#ifndef WLS_REWRITE_BOUNDS_H
#define WLS_REWRITE_BOUNDS_H

#include "analysis/events.h"

/* The counters of memory operations; s_waitcnt_depctr's fields are not among them. */
enum {
    WLS_MEMORY_COUNTERS = (1 << WLS_FIRST_DEPCTR) - 1,
};

static inline bool wls_is_counter_wait(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_WAIT) && operation->wait &&
           (operation->wait->counters & WLS_MEMORY_COUNTERS);
}

typedef struct wls_counter_bounds {
    uint8_t of[WLS_FIRST_DEPCTR];
    uint8_t growths; /* along back edges */
} wls_counter_bounds;

wls_counter_bounds wls_bounds_at_entry(const wls_function *function);
void wls_lower_bounds(wls_counter_bounds *bounds, const wls_wait *wait);
/* Applies an instruction's own wait, and then all the events that it may raise. */
void wls_step_bounds(wls_counter_bounds *bounds, const wls_event_model *model,
                     const wls_instruction *instruction);
/* Says whether `into` changed. Bounds that keep growing around a loop become unknown. */
bool wls_join_bounds(wls_counter_bounds *into, const wls_counter_bounds *from, bool closes_loop);

#endif
