/* Follows what is in flight through a function: one interface to both trackers.
 *
 * A tracker holds one working state. A pass keeps a wls_wait_state for each block, and drives the
 * tracker from the solver's callbacks:
 *
 *   before    wls_tracker_enter(t); wls_tracker_join(t, &states[0], NULL);
 *   transfer  wls_tracker_load(t, &states[block]);
 *             for each instruction: wls_tracker_needs(), wls_tracker_wait(), wls_tracker_step()
 *   join      return wls_tracker_join(t, &states[edge->to], edge);
 *
 * To see the code without one of its wait instructions, do not step that instruction. */
#ifndef WLS_CHECK_WAITS_TRACKER_H
#define WLS_CHECK_WAITS_TRACKER_H

#include "analysis/events.h"
#include "check/waits/counter.h"
#include "ir/finding.h"

typedef struct wls_tracker wls_tracker;

typedef struct wls_tracker_options {
    wls_tracking tracking;
    wls_flat_policy flat; /* see wls_choose_flat_policy() */
    /* Also follow events that only some sources take to be done, for `cautious` below. */
    bool doubts;
    /* Make wls_tracker_bound() right across joins. Loops then take more rounds to settle. */
    bool bounds;
    bool witnesses; /* remember the path that each event came along */
} wls_tracker_options;

/* What may be in flight at one point. All zeros: no path reaches it yet. */
typedef struct wls_wait_state {
    struct wls_pending_event *records;
    uint32_t count, capacity;
    uint8_t bounds[WLS_TRACKED_COUNTERS];
    uint8_t modes;
    uint8_t growths; /* of the bounds, along back edges */
    bool reached;
} wls_wait_state;

/* The weakest waits that an instruction needs before it. */
typedef struct wls_needs {
    wls_wait required; /* without it, the check reports an error */
    /* `required`, and whatever any source demands: no credit for back-pressure, zero while FLAT is
     * pending, LDS reads and gfx12's d16 loads into one register, indexed registers, vmcnt(0)
     * before the older invalidates. Needs `doubts`. With brackets, it is LLVM's own wait. */
    wls_wait cautious;
    wls_wait hinted; /* what silences the ordering hints that are on by default */
} wls_needs;

/* The tracker and every state that it joins into take their memory from `arena`. */
wls_tracker *wls_new_tracker(wls_arena *arena, const wls_cfg *cfg,
                             const wls_tracker_options *options);

/* Sets the working state to that at the function's entry. */
void wls_tracker_enter(wls_tracker *tracker);
void wls_tracker_load(wls_tracker *tracker, const wls_wait_state *state);
/* Merges the working state into `state`, and says whether that changed it. `edge`, one of the
 * graph's, is the way there, or NULL. The working state stays as it is. */
bool wls_tracker_join(wls_tracker *tracker, wls_wait_state *state, const wls_edge *edge);
/* Makes a state unreached, but keeps its memory. A join then copies the working state to it. */
static inline void wls_clear_wait_state(wls_wait_state *state)
{
    *state = (wls_wait_state){.records = state->records, .capacity = state->capacity};
}

/* False, with `needs` untouched, if the instruction needs nothing. It first applies the waits that
 * the instruction makes itself, so the next instruction stepped must be this one. */
bool wls_tracker_needs(wls_tracker *tracker, uint32_t instruction, wls_needs *needs);
/* Applies a wait that is not in the code. */
void wls_tracker_wait(wls_tracker *tracker, const wls_wait *wait);
/* Applies an instruction: its waits, its events, and what a call or a change of mode does. */
void wls_tracker_step(wls_tracker *tracker, uint32_t instruction);

/* The most that a counter can stand at; a wait for that or more is redundant. */
unsigned wls_tracker_bound(const wls_tracker *tracker, wls_counter_id counter);
/* The instruction of the youngest event of that kind that may be in flight, or WLS_NONE. */
uint32_t wls_tracker_youngest(const wls_tracker *tracker, wls_event_kind kind);
/* Whether gfx12's expert scheduling mode may be on. */
bool wls_tracker_is_expert(const wls_tracker *tracker);

#endif
