/* What each branch and barrier means for waves that must keep step with each other. */
#ifndef WLS_CHECK_WORKGROUP_CHOICES_H
#define WLS_CHECK_WORKGROUP_CHOICES_H

#include "check/workgroup/group.h"

/* What lies ahead of the top of a block of the pass's graph. */
typedef struct wls_barriers_ahead {
    uint64_t barriers; /* the next ones, hashed: equal sets give equal words */
    uint8_t depth;     /* the most loops that one of those is in */
    bool has_access;   /* before or after them */
} wls_barriers_ahead;

/* The branch that ends a block of the lane graph. */
typedef struct wls_branch_role {
    bool is_uniform;      /* waves that reach it together go the same way */
    bool steers_barriers; /* its ways lead to different barriers */
    bool has_dead_end;    /* one way has no access or barrier ahead */
    bool is_computed;     /* it tests a uniform result of arithmetic that is not modelled */
    bool only_skips;      /* code that would run with no lane on */
    uint32_t
        waves_testing; /* those that come to it, or to a branch that is taken to agree with it */
    uint64_t spelling; /* a hash of the instructions that test; 0 if it cannot be matched so */
} wls_branch_role;

typedef struct wls_choices {
    const wls_group *group;
    const wls_barriers_ahead *outlooks;
    const wls_branch_role *branches;
    /* For each block of the pass's graph: the rank of the last loop header up to it, if that loop
     * has ended; else 0. */
    const uint32_t *ended_loops;
    /* For each barrier, the waves that signal it and those that wait for it. */
    uint32_t signallers[WLS_MOST_NAMED_BARRIERS + 1], waiters[WLS_MOST_NAMED_BARRIERS + 1];
    /* A barrier's number or members are not known, or it completes before all its waves signal. */
    bool has_unknown_barrier;
} wls_choices;

wls_status wls_find_choices(const wls_group *group, wls_choices *choices);

static inline const wls_barriers_ahead *wls_barriers_ahead_of(const wls_choices *choices,
                                                              uint32_t block)
{
    return &choices->outlooks[choices->group->graph.blocks[block].original];
}

static inline bool wls_is_dead_end(const wls_choices *choices, uint32_t block)
{
    return !wls_barriers_ahead_of(choices, block)->barriers &&
           !wls_barriers_ahead_of(choices, block)->has_access;
}

/* Whether two classes of waves, at the branches of these blocks, go the same way. */
bool wls_tests_agree(const wls_choices *choices, const uint32_t blocks[2], const uint32_t waves[2]);
/* Whether the two test different things that follow from the arguments alone, as waves that came
 * different ways may, even at one instruction. */
bool wls_tests_differ(const wls_choices *choices, const uint32_t blocks[2]);
/* Whether the branch of that block may test what is left over of the count of a loop that the
 * access is in, or comes before. */
bool wls_may_test_remainder(const wls_choices *choices, uint32_t block, const wls_site *site);
/* Whether named barriers may order the two classes by way of other waves, and not directly. */
bool wls_are_linked_indirectly(const wls_choices *choices, const uint32_t waves[2]);

#endif
