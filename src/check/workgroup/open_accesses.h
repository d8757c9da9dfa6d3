/* The state of the search for races: each side's open accesses, and what steps do to them. */
#ifndef WLS_CHECK_WORKGROUP_OPEN_ACCESSES_H
#define WLS_CHECK_WORKGROUP_OPEN_ACCESSES_H

#include "check/workgroup/judge.h"

typedef struct wls_open_state {
    wls_open_accesses sides[2];
    bool is_reached;
    bool may_be_blank; /* on some path, nothing has been put in LDS yet */
} wls_open_state;

/* One wave, as a turn runs. */
typedef struct wls_wave_state {
    const wls_group *group;
    wls_open_accesses *open;
    /* Events so far in this turn, by ordered class. An access's age is this less its `issued`, so
     * an event need not visit every access; between turns all are 0. */
    int32_t issued[WLS_UNCERTAIN + 1];
} wls_wave_state;

/* Keeps the accesses for which `keep`, an expression in `access`, is true. It may change them. */
#define WLS_KEEP_OPEN(list, access, keep)                                                          \
    do {                                                                                           \
        uint32_t unseen = (list)->count;                                                           \
        (list)->count = 0;                                                                         \
        for (wls_open_access * (access) = (list)->items; unseen > 0; unseen--, (access)++)         \
            if (keep)                                                                              \
                (list)->items[(list)->count++] = *(access);                                        \
    } while (0)

/* The weakest wait that proves it done; WLS_NONE if it is done. */
uint32_t wls_age_of_open(const wls_wave_state *wave, const wls_open_access *access);
/* The wait counts only for the accesses that have all of `flags`. */
void wls_wait_for_open(wls_wave_state *wave, const wls_wait *wait, unsigned flags);
/* Makes the accesses independent of `issued`, which is then 0. */
void wls_finish_turn(wls_wave_state *wave);

/* The wave signals a barrier, at that instruction. */
void wls_signal_open(wls_wave_state *wave, uint32_t instruction, unsigned barrier);
/* The other wave passes a barrier. */
void wls_close_accesses(wls_open_accesses *open, unsigned barrier);

/* Either wave goes round a loop. */
void wls_count_trip(wls_open_accesses *open);

/* For joins. */
typedef struct wls_open_index {
    uint32_t *last_of_site; /* an index plus 1; all 0 between joins */
    WLS_LIST(uint32_t) earlier;
} wls_open_index;

void wls_copy_open(wls_arena *arena, wls_open_accesses *into, const wls_open_accesses *from);
/* Says whether `into` changed. */
bool wls_join_open(wls_arena *arena, wls_open_index *index, wls_open_accesses *into,
                   const wls_open_accesses *from);

#endif
