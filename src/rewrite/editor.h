/* What the passes that rewrite one function share. */
#ifndef WLS_REWRITE_EDITOR_H
#define WLS_REWRITE_EDITOR_H

#include "check/settings/settings.h"
#include "ir/source_lines.h"
#include "rewrite/frozen.h"

/* A repair that could not be written. */
typedef struct wls_refusal {
    const char *file;
    uint32_t line;
    const char *needs; /* one instruction a line; empty for a barrier */
    wls_obstacle obstacle;
} wls_refusal;

typedef struct wls_fix_options {
    wls_check_options check;
    const wls_file_settings *settings;
    const wls_rule_levels *levels;
    bool tighten;
    bool no_fences;
} wls_fix_options;

/* What the edits of all the functions in a file go by. Threads share it. */
typedef struct wls_source_edits {
    const wls_fix_options *options;
    const wls_module_map *map;
    wls_lines lines;
    wls_frozen_lines frozen;
    wls_frozen_lines frozen_for_tightening; /* as well */
} wls_source_edits;

/* The mnemonic with which we write a wait for some counters, as lately worked out. */
typedef struct wls_wait_form {
    uint32_t counters, mnemonic; /* WLS_NONE if it takes several instructions */
} wls_wait_form;

enum {
    WLS_WAIT_FORMS = 37 /* a prime, since they are found by the remainder of `counters` */
};

typedef struct wls_editor {
    const wls_draft *original;
    const wls_source_edits *source;
    wls_check_options options; /* for checking drafts */
    wls_rule_levels levels;    /* which say what is an error, and so is repaired */
    bool is_filling;           /* the original has no counter wait at all */
    bool is_tightening;
    wls_ways_in ways_in;        /* to the original function; found only for tightening */
    wls_source_lines *comments; /* of the original function */
    wls_wait_form *wait_forms;
    wls_setting *is_movable; /* for each original instruction, once tightening has asked */
    wls_arena *keep;         /* lasts until the function is done */
    wls_arena *scratch;
    wls_error *error;
    /* Bit 2N: no bytes may come or go at original instruction N or just before it. Bit 2N+1: none
     * may come just after it. NULL if there is no such place. */
    const uint64_t *frozen;
    WLS_LIST(wls_refusal) refusals;
} wls_editor;

void wls_refuse(wls_editor *editor, const wls_function *function, uint32_t instruction,
                const char *needs, wls_obstacle obstacle);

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
