/* Fixes the functions of one text file, one by one, and joins their edits into the new text. */
#ifndef WLS_REWRITE_FIX_H
#define WLS_REWRITE_FIX_H

#include "rewrite/editor.h"
#include "rewrite/splice.h"

typedef struct wls_fix_options {
    wls_check_options check;
    bool tighten;
    bool no_fences;
} wls_fix_options;

/* What was done to one function. All zeros: nothing. */
typedef struct wls_function_fix {
    const char *name;
    wls_patch patch;
    uint64_t shape; /* of the code that the patch should give */
    WLS_LIST(wls_refusal) refusals;
    const char *setback; /* why it was left as it was, or was not tightened; or NULL */
} wls_function_fix;

typedef struct wls_fix {
    wls_arena *arena; /* holds all the rest */
    wls_fix_options options;
    wls_lines lines;  /* of the text that is being fixed */
    bool is_expanded; /* that text is the input's expansion */
    wls_function_fix *functions;
    uint32_t function_count;
    /* Some function measures its way out of itself with a number, so none may change in size. */
    bool is_rigid;

    /* Set by wls_join_fixes(). */
    WLS_LIST(wls_splice) splices;
    wls_text output;
} wls_fix;

/* Fills in one of the fix's functions. If this sets `is_rigid`, the others must be done again. A
 * function that cannot be fixed gets a setback; `keep` and `scratch` are only working memory.
 * `padding` is from wls_find_padding(). */
void wls_fix_function(wls_fix *fix, wls_function_fix *result, const wls_cfg *cfg,
                      const uint64_t *padding, wls_arena *keep, wls_arena *scratch);

void wls_join_fixes(wls_fix *fix);

/* Compares an edited function that was read back from the output (NULL if it could not be) with
 * what was meant. If they differ, withdraws its edits and returns false; the fixes must be joined
 * again. */
bool wls_confirm_fix(wls_function_fix *result, const wls_function *read_back, wls_arena *scratch);

#endif
