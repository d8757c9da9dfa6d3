/* Fixes one text file: edits its functions, joins the edits, and reads the new text back. */
#ifndef WLS_REWRITE_FIX_H
#define WLS_REWRITE_FIX_H

#include "input/disassembly/outline.h"
#include "rewrite/function_fix.h"

typedef struct wls_fix_request {
    const wls_input *input;
    const wls_module *module; /* of that input */
    const wls_map *selected;  /* the names of the functions to fix; NULL for all */
    wls_fix_options options;
    bool expand;
    unsigned threads;
} wls_fix_request;

typedef struct wls_fix {
    wls_text edited; /* the text that the edits are made in: the input's, or its expansion */
    bool is_expanded;
    wls_function_fix *functions;
    uint32_t function_count;
    wls_patch patch; /* of them all */
    wls_text output;
    /* From wls_fix_object(): the output is a code object, and `edited` is the input's source. */
    bool is_object;
    wls_line_addresses addresses;
} wls_fix;

/* The fix goes in `keep`, with copies of all that it needs. `result` is the output as a module,
 * whose functions the fix's indices refer to; it lasts as long as `scratch` and the request's. */
wls_status wls_fix_source(const wls_fix_request *request, wls_arena *keep, wls_arena *scratch,
                          wls_fix *fix, const wls_module **result, wls_error *error);

#endif
