/* The passes of --tighten. Each proposes a batch of edits, which tighten.c then judges. */
#ifndef WLS_REWRITE_PROPOSAL_H
#define WLS_REWRITE_PROPOSAL_H

#include "rewrite/editor.h"

/* What a pass may do with one wait or s_nop. A failed proposal is tried again with less. */
typedef enum wls_allowed_edit {
    WLS_MAY_MOVE,
    WLS_MAY_DROP, /* but what is still needed of it stays in its place */
    WLS_MUST_KEEP,
} wls_allowed_edit;

/* Instructions over which waits were moved, from the first wait to the last place for one. */
typedef struct wls_edit_range {
    uint32_t first, last;
} wls_edit_range;

typedef struct wls_proposal {
    const wls_editor *editor;
    const uint8_t *allowed; /* a wls_allowed_edit for each instruction */
    wls_edits edits;
    WLS_LIST(wls_edit_range) stretches; /* in order, in the editor's scratch arena */
} wls_proposal;

/* Drops, sinks and splits counter waits, keeping every bound that an observer could see. */
wls_status wls_propose_sinking(wls_proposal *proposal);
/* The same, and where only registers depend on a wait, leaves just what they need. */
wls_status wls_propose_without_fences(wls_proposal *proposal);
/* Merges and drops the s_waitcnt_depctr waits that guard scalar registers. */
wls_status wls_propose_merging(wls_proposal *proposal);
wls_status wls_propose_shorter_nops(wls_proposal *proposal);

#endif
