/* The places just before a loop, where a wait is made once instead of on every iteration. */
#ifndef WLS_REWRITE_PREHEADER_H
#define WLS_REWRITE_PREHEADER_H

#include "ir/loops.h"
#include "rewrite/editor.h"

/* The most loops that one wait may leave. */
enum {
    WLS_MOST_LOOPS_LEFT = 8,
};

/* A wait on an edge goes before the branch that takes it, or after what falls into it. */
static inline wls_side wls_side_of_edge(const wls_edge *edge)
{
    return edge->kind == WLS_EDGE_NEXT || edge->kind == WLS_EDGE_NOT_TAKEN ? WLS_AFTER : WLS_BEFORE;
}

/* A bit for each loop that has few ways in, all of which can take a wait. In the scratch arena. */
const uint64_t *wls_find_preheaders(const wls_editor *editor, const wls_draft *draft,
                                    const wls_loops *loops);

/* Cures hazards before a loop, where a wait is the cure and no iteration starts the hazard again.
 * Replaces `draft` if there is any such; `findings` are the old draft's. */
wls_status wls_cure_before_loops(const wls_editor *editor, const wls_findings *findings,
                                 const wls_draft **draft);

#endif
