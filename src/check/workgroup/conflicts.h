/* What the search for races has found: one conflict for each wait or barrier that is missing, and
 * the accesses that stay undecided. */
#ifndef WLS_CHECK_WORKGROUP_CONFLICTS_H
#define WLS_CHECK_WORKGROUP_CONFLICTS_H

#include "check/workgroup/judge.h"
#include "check/workgroup/rules.h"

typedef struct wls_conflict {
    wls_group_rule rule;
    const wls_site *first, *second;
    wls_judgement judgement;
    uint32_t barrier; /* the signal at which the first was in flight, or WLS_NONE */
    uint32_t phase;   /* the barrier that the second wave passed last, or WLS_NONE */
    wls_wait cure;    /* before that signal; with none, before the second access */
    /* The two are in code that each class of waves has to itself, so that only their distances from
     * the last barrier say which is the later. */
    bool is_in_own_code;
    uint32_t distance;
    bool is_only_source;  /* the second can be reading nothing but what the first brings */
    bool is_past_guess;   /* as the first is; its cure is then taken to close only such accesses */
    const uint32_t *path; /* as in a finding */
    uint32_t path_length;
} wls_conflict;

/* A write or transfer that was in flight at a signal. */
typedef struct wls_write_at_barrier {
    uint32_t write, barrier;
} wls_write_at_barrier;

typedef struct wls_conflicts {
    wls_judge judge;
    WLS_LIST(wls_conflict) list;
    uint32_t *by_place[WLS_GROUP_RULE_COUNT]; /* for each instruction: an index plus 1, or 0 */
    uint64_t *unproved;                       /* a bit for each instruction */
    WLS_LIST(wls_write_at_barrier) writes_at_barriers;
    wls_arena *states; /* each search uses this again, since its states are large */
    bool is_cut_short; /* there were more ways through the kernel than the budget allows */
} wls_conflicts;

void wls_start_conflicts(wls_conflicts *conflicts, wls_group *group, const uint64_t *probed);
/* The conflict under that rule whose cure goes at an instruction, or NULL. */
static inline wls_conflict *wls_conflict_at(const wls_conflicts *conflicts, wls_group_rule rule,
                                            uint32_t place)
{
    uint32_t number = conflicts->by_place[rule] ? conflicts->by_place[rule][place] : 0;
    return number ? &conflicts->list.items[number - 1] : NULL;
}

/* Adds it, or merges it with the one at that place. Returns where it is kept if it is now the one
 * to be shown, until the next call; else NULL. */
wls_conflict *wls_note_conflict(wls_conflicts *conflicts, const wls_conflict *conflict,
                                uint32_t place);

#endif
