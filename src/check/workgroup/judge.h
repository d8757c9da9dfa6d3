/* Judges two accesses that nothing orders: are they apart, harmless, a race, or undecided? */
#ifndef WLS_CHECK_WORKGROUP_JUDGE_H
#define WLS_CHECK_WORKGROUP_JUDGE_H

#include "check/workgroup/same_values.h"
#include "check/workgroup/scenarios.h"
#include "check/workgroup/unused_reads.h"

/* An access is *open* from its issue until it is known to be over before whatever the other wave
 * does next: a wait has proved it done, its wave has then signalled a barrier, and the other wave
 * has passed that barrier. */
typedef struct wls_open_access {
    uint32_t site;
    /* Signals at which it was in flight, or WLS_NONE: the last one that the other wave has passed
     * too, and one that it has yet to pass. */
    uint32_t barrier, signal;
    uint32_t signalled; /* the barriers that were signalled after it was done */
    uint32_t came_by;   /* the schedule's edge, to find a path again */
    uint32_t distance;  /* in instructions, from the barrier before it */
    int32_t issued;     /* its place among the events of its class; see open_accesses.h */
    uint8_t age_at_barrier, age_at_signal;
    uint8_t signal_number; /* the barrier that `signal` is for */
    wls_result_state result;
    uint8_t flags;
    uint8_t trips_since; /* bit N: on some path, the waves have since gone round loops N times */
} wls_open_access;

enum {
    /* These tell open accesses apart. */
    WLS_OPEN_STALE = 1 << 0,     /* a loop has given the symbols in its address new values */
    WLS_OPEN_OWN_BLOCK = 1 << 1, /* its wave has not left its block since */
    /* These hold if they do on every path. */
    WLS_OPEN_DONE = 1 << 2,
    WLS_OPEN_DOUBTFUL = 1 << 3, /* as a turn is */
    WLS_OPEN_EXCUSED = 1 << 4,  /* a barrier that was found missing would have closed it */
    WLS_OPEN_UNPARTED = 1 << 5, /* no unknown branch had taken the other wave another way */
    /* A loop has ended or been skipped since, and then a branch has tested a computed value. That
     * may be what the loop's count leaves over, and so say which buffer the last trip used. */
    WLS_OPEN_PAST_GUESS = 1 << 6,
};

enum {
    WLS_THIS_TRIP = 1 << 0,
    WLS_MANY_TRIPS = 1 << 3, /* or an unknown number */
};

/* Whether every path agrees on one number of trips. */
static inline bool wls_trips_are_exact(unsigned trips_since)
{
    return trips_since < WLS_MANY_TRIPS && !(trips_since & (trips_since - 1));
}

typedef WLS_LIST(wls_open_access) wls_open_accesses;

typedef struct wls_judge {
    wls_group *group;
    wls_result_tracer results;
    wls_value_judge values;
    wls_scenarios scenarios;
} wls_judge;

/* An open access, and one that issues now. */
typedef struct wls_encounter {
    const wls_open_access *open;
    uint32_t open_block; /* where its wave now is; WLS_NONE if it has ended */
    const wls_site *site;
    uint32_t waves[2];            /* of the two */
    const wls_open_accesses *own; /* those of the wave that issues; NULL if it is the same wave */
    bool is_aligned, is_doubtful, is_guarded; /* as in the turn */
} wls_encounter;

/* Whether a wave's bytes are set against its own, and not those of the others. With no shape, the
 * one wave that is followed stands for both. */
static inline bool wls_pairs_wave_with_itself(const wls_group *group, const wls_encounter *e)
{
    return e->own == NULL || !group->has_shape;
}

typedef enum wls_judgement_kind {
    WLS_HARMLESS,
    WLS_UNDECIDED,
    WLS_COLLIDES,
    WLS_COLLIDES_WITH_ITSELF, /* one write, in two waves, with different values */
} wls_judgement_kind;

typedef struct wls_judgement {
    wls_judgement_kind kind;
    wls_certainty certainty;
    unsigned waves[2]; /* the first two that collide */
    bool has_byte;     /* it took a scenario to show that they do, at `byte` */
    uint32_t byte;
} wls_judgement;

/* False for most pairs, and quick. */
static inline bool wls_may_conflict(const wls_site *a, const wls_site *b)
{
    return ((a->use | b->use) & WLS_WRITES_LDS) && !(a->use & b->use & WLS_LDS_ATOMIC) &&
           ((a->bytes.base | b->bytes.base) || wls_may_touch(&a->bytes, &b->bytes, true));
}

wls_judgement wls_judge_encounter(wls_judge *judge, const wls_encounter *encounter);

#endif
