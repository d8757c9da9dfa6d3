/* Drafts: edited copies of a function, which the checks can run on with no text to parse again.
 *
 * A draft never changes. A pass gathers a batch of edits against one and applies them to get the
 * next, so undoing a pass is just keeping the old pointer. Every instruction of a draft knows
 * where it stands among the original ones, and only the last draft is turned into text. */
#ifndef WLS_REWRITE_DRAFT_H
#define WLS_REWRITE_DRAFT_H

#include "ir/cfg.h"

/* Why an edit is made. */
typedef enum wls_purpose {
    WLS_FOR_WAIT,
    WLS_FOR_LOOP, /* a missing wait, put before the loop that needs it */
    WLS_FOR_HAZARD,
    WLS_FOR_SINKING,
    WLS_FOR_NO_FENCES,
    WLS_FOR_MERGING,
    WLS_FOR_SLACK, /* of an s_nop */
    WLS_FOR_DISTANCE,
    WLS_FOR_HINT,
    WLS_PURPOSE_COUNT,
} wls_purpose;

static inline bool wls_is_for_tightening(wls_purpose purpose)
{
    return purpose >= WLS_FOR_SINKING && purpose <= WLS_FOR_SLACK;
}

typedef struct wls_reason {
    wls_purpose purpose;
    const char *rule;       /* of a hazard, else NULL */
    uint32_t producer_line; /* or 0 */
} wls_reason;

typedef enum wls_side {
    WLS_ITSELF,
    WLS_BEFORE, /* but after the instruction's labels, so that branches to it arrive here */
    WLS_AFTER,  /* but before the next one's labels */
} wls_side;

typedef struct wls_lineage {
    uint32_t original; /* the instruction that this one is, or stands beside */
    wls_side side;
    const wls_reason *reason; /* of the latest edit, or NULL */
} wls_lineage;

typedef struct wls_removal {
    uint32_t original;
    const wls_reason *reason;
    const struct wls_removal *next;
} wls_removal;

typedef struct wls_draft {
    wls_cfg cfg;
    const wls_lineage *lineage; /* for each instruction; NULL before the first edit */
    const wls_removal *removals;
} wls_draft;

static inline wls_lineage wls_lineage_of(const wls_draft *draft, uint32_t instruction)
{
    return draft->lineage ? draft->lineage[instruction] : (wls_lineage){.original = instruction};
}

/* Where something put on that side of a draft's instruction stands among the original ones. */
static inline wls_lineage wls_lineage_beside(const wls_draft *draft, uint32_t instruction,
                                             wls_side side)
{
    wls_lineage neighbour = wls_lineage_of(draft, instruction);
    return (wls_lineage){neighbour.original, neighbour.side == WLS_ITSELF ? side : neighbour.side,
                         NULL};
}

typedef struct wls_addition {
    const wls_operation *operation;
    const wls_reason *reason;
} wls_addition;

typedef WLS_LIST(wls_addition) wls_additions;

/* All that happens at one instruction. */
typedef struct wls_edit {
    wls_additions before, after;
    const wls_operation *operation; /* what it becomes; NULL if it is removed */
    const wls_reason *reason;
} wls_edit;

typedef struct wls_edits {
    const wls_draft *draft;
    wls_arena *arena;
    wls_edit **at; /* for each instruction; NULL where nothing happens */
} wls_edits;

/* The operations and reasons given to a batch must outlive the draft that is made from it. */
wls_edits wls_new_edits(wls_arena *arena, const wls_draft *draft);
void wls_insert(wls_edits *edits, uint32_t instruction, wls_side side,
                const wls_operation *operation, const wls_reason *reason);
/* NULL removes the instruction, and its own operation undoes an earlier call. */
void wls_replace(wls_edits *edits, uint32_t instruction, const wls_operation *operation,
                 const wls_reason *reason);
bool wls_has_edits(const wls_edits *edits);

/* What the batch makes of an instruction; NULL if it removes it. */
static inline const wls_operation *wls_edited_operation(const wls_edits *edits,
                                                        uint32_t instruction)
{
    const wls_edit *edit = edits->at[instruction];
    return edit ? edit->operation : wls_operation_at(edits->draft->cfg.function, instruction);
}

/* In bytes. Whatever we write is one word, unless its text shows a literal; NULL is nothing. */
int32_t wls_size_of(const wls_operation *operation);
int32_t wls_growth_of(const wls_instruction *instruction, const wls_operation *replacement);

/* How many bytes a batch adds, in all, ahead of the places around one instruction. */
typedef struct wls_growth {
    int32_t landing; /* where a branch to it arrives */
    int32_t start, end;
} wls_growth;

/* One for each instruction, and one more for the end of the function. */
wls_growth *wls_measure_growth(wls_arena *arena, const wls_edits *edits);

/* Makes the next draft in `keep`. At least one instruction must be left. */
const wls_draft *wls_apply_edits(const wls_edits *edits, wls_arena *keep, wls_arena *scratch);

#endif
