/* Repairs and tightens one function, and gives the changes to its text. */
#ifndef WLS_REWRITE_FUNCTION_FIX_H
#define WLS_REWRITE_FUNCTION_FIX_H

#include "rewrite/editor.h"
#include "rewrite/splice.h"

typedef enum wls_fix_scope {
    WLS_MAY_DO_NOTHING,
    WLS_MAY_REPAIR,
    WLS_MAY_TIGHTEN, /* as well */
} wls_fix_scope;

typedef struct wls_function_fix {
    const char *name;
    uint32_t index; /* in the module */
    wls_fix_scope scope;
    wls_patch patch;
    uint64_t shape; /* of the code that the patch should give */
    WLS_LIST(wls_refusal) refusals;
    const char *setback; /* why it was left as it was, or was not tightened; or NULL */
    bool has_conditions; /* that kept it from being tightened */
} wls_function_fix;

/* The memory of one thread. */
typedef struct wls_workspace {
    wls_arena *results;
    wls_arena keep, scratch; /* emptied for each function */
    wls_loader loader;
} wls_workspace;

/* Fills in the rest of `result` from its index and scope. A function that cannot be analysed is
 * left as it is, and one that cannot be fixed gets a setback. Fails only for lack of memory. */
wls_status wls_fix_function(const wls_source_edits *source, wls_workspace *space,
                            wls_function_fix *result, wls_error *error);

/* Compares an edited function in the new text with what was meant. If they differ, narrows its
 * scope and sets `is_due`: it must be fixed again. */
wls_status wls_confirm_fix(const wls_module *read_back, wls_workspace *space,
                           wls_function_fix *result, bool *is_due, wls_error *error);

void wls_withdraw_fix(wls_function_fix *result, const char *setback);

#endif
