/* A schedule: the ways in which two waves can get through a kernel together, as one graph.
 *
 * Whether two accesses race does not depend on the order in which the waves happen to run, so one
 * order is enough, as for a dynamic detector. Each of the two *sides* stands for any wave of a
 * class. They move together while they are at the same instruction; otherwise the one that is
 * further back moves, until a barrier stops it. The graph forks only where a branch is not known.
 */
#ifndef WLS_CHECK_WORKGROUP_SCHEDULE_H
#define WLS_CHECK_WORKGROUP_SCHEDULE_H

#include "check/workgroup/choices.h"

/* Before a step of a block of the lane graph. The block is WLS_NONE once the wave has ended. */
typedef struct wls_position {
    uint32_t block, step;
} wls_position;

typedef enum wls_move_kind {
    WLS_MOVE_RUN,    /* through steps, up to an await or the end of the block */
    WLS_MOVE_AWAIT,  /* past a barrier that both have signalled */
    WLS_MOVE_BRANCH, /* out of the block, along the turn's edges */
    WLS_MOVE_NONE,   /* nothing more can race, or nothing more can be told */
} wls_move_kind;

/* A node of the schedule. */
typedef struct wls_turn {
    wls_position at[2];
    uint8_t kind;
    uint8_t movers;     /* a bit for each side */
    uint8_t awaited[2]; /* the barrier that a mover passes */
    bool is_aligned;    /* so far the two have met at each barrier at the same instruction */
    /* What meets here may not be a race: something that is not modelled may order the two, or they
     * went different ways at a branch that may be uniform. */
    bool is_doubtful;
    bool is_guarded;     /* a branch that is not known may have let just one wave come here */
    bool is_lost;        /* which barriers meet from here on is not known */
    uint32_t end;        /* of a run: how many steps */
    uint32_t reached_by; /* the first edge that was found to it */
    /* Along that first way here: each side's last barrier, and its instructions since. */
    uint32_t last_barrier[2], distance[2];
} wls_turn;

/* What an edge of the schedule does beside its turn. */
typedef struct wls_crossing {
    uint32_t edges[2]; /* of the lane graph; WLS_NONE for a side that stays in its block */
} wls_crossing;

typedef struct wls_schedule {
    const wls_choices *choices;
    uint32_t waves[2]; /* the second is 0 to follow one wave alone */
    wls_cfg cfg;       /* its blocks are the turns */
    const wls_turn *turns;
    const wls_crossing *crossings;
    bool is_cut_short; /* by the budget; the turns that were left are lost */
} wls_schedule;

/* Takes the turns that it makes from `budget`. */
void wls_make_schedule(const wls_choices *choices, const uint32_t waves[2], uint32_t *budget,
                       wls_schedule *schedule);

static inline bool wls_has_ended(wls_position position)
{
    return position.block == WLS_NONE;
}

/* NULL at the end of its block. */
static inline const wls_group_step *wls_step_at(const wls_group *group, wls_position position)
{
    const wls_group_steps *steps = wls_steps_in(group, position.block);
    return position.step < steps->count ? &steps->items[position.step] : NULL;
}

#endif
