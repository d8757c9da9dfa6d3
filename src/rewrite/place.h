/* Writes waits and cures into a batch of edits, in as few instructions as will do. */
#ifndef WLS_REWRITE_PLACE_H
#define WLS_REWRITE_PLACE_H

#include "rewrite/editor.h"

/* Whether this is a wait instruction in the form that we would write ourselves. The other forms,
 * such as s_wait_idle, or s_waitcnt on gfx12, may mean more than their counts, and stay as they
 * are. */
bool wls_is_ordinary_wait(const wls_editor *editor, const wls_operation *operation);

/* Makes an ordinary wait instruction wait for `wait` alone, or removes it if that is nothing.
 * Returns false, and changes nothing, if the fields do not fit one instruction. */
bool wls_set_wait(const wls_editor *editor, wls_edits *edits, uint32_t instruction,
                  const wls_wait *wait, const wls_reason *reason);

/* Makes a cure on one side of an instruction, by strengthening a neighbour where there is one. If
 * something stands in the way of a part of it, that part is left out. */
wls_obstacle wls_place_cure(const wls_editor *editor, wls_edits *edits, uint32_t instruction,
                            const wls_cure *cure, const wls_reason *reason);

/* Whether a new instruction can be put on that side of this one. */
wls_obstacle wls_obstacle_to_placing(const wls_editor *editor, const wls_draft *draft,
                                     uint32_t instruction, wls_side side);

static inline wls_wait wls_wait_only(const wls_wait *wait, uint32_t counters)
{
    wls_wait part = {0};
    for (uint32_t left = wait->counters & counters; left; left &= left - 1) {
        wls_counter_id counter = (wls_counter_id)__builtin_ctz(left);
        wls_wait_require(&part, counter, wait->count[counter]);
    }
    return part;
}

static inline bool wls_waits_equal(const wls_wait *a, const wls_wait *b)
{
    return a->counters == b->counters && memcmp(a->count, b->count, sizeof a->count) == 0;
}

#endif
