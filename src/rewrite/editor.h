/* What the passes that rewrite one function share. */
#ifndef WLS_REWRITE_EDITOR_H
#define WLS_REWRITE_EDITOR_H

#include "ir/finding.h"
#include "ir/source_lines.h"
#include "rewrite/statement.h"

/* A repair that could not be written. */
typedef struct wls_refusal {
    const char *file;
    uint32_t line;
    const char *needs; /* one instruction a line */
    wls_obstacle obstacle;
} wls_refusal;

typedef struct wls_editor {
    const wls_draft *original;
    wls_check_options options;
    wls_lines *lines;
    wls_source_lines *comments; /* of the original function */
    wls_arena *keep;            /* lasts until the function is done */
    wls_arena *scratch;
    wls_error *error;
    /* Bit 2N: no bytes may come or go at original instruction N or just before it. Bit 2N+1: none
     * may come just after it. NULL if there is no such place. */
    const uint64_t *frozen;
    WLS_LIST(wls_refusal) refusals;
} wls_editor;

static inline bool wls_calls_for_repair(const wls_editor *editor, const wls_finding *finding)
{
    return finding->cure.kind != WLS_CURE_NONE &&
           (finding->severity == WLS_ERROR || editor->options.strict);
}

/* Whether an instruction of a draft can be replaced (WLS_ITSELF), or have another put beside it. */
wls_obstacle wls_obstacle_to(const wls_editor *editor, const wls_draft *draft, uint32_t instruction,
                             wls_side side);
/* Whether the user's comment on its line silences any rule of that kind. */
bool wls_is_left_alone(const wls_editor *editor, const wls_draft *draft, uint32_t instruction,
                       wls_finding_kind kind);
/* Whether it can be both replaced and removed, and the user has not asked to leave it alone. */
bool wls_is_movable(const wls_editor *editor, const wls_draft *draft, uint32_t instruction);

/* Runs every check on a draft, with the findings in `keep`. */
wls_status wls_check_draft(const wls_editor *editor, const wls_draft *draft, bool strict,
                           wls_findings *findings);

/* Parses an instruction that we have spelled ourselves. */
const wls_operation *wls_spell(const wls_editor *editor, wls_text text);
const wls_operation *wls_spell_nop(const wls_editor *editor, unsigned wait_states);
const wls_reason *wls_new_reason(const wls_editor *editor, wls_reason reason);

#endif
