/* Fixes a code object: turns it into source, fixes that, and has LLVM make the object again. */
#ifndef WLS_REWRITE_OBJECT_FIX_H
#define WLS_REWRITE_OBJECT_FIX_H

#include "rewrite/fix.h"

/* As wls_fix_source(). The edits are made in the object's source, and the output is the new object,
 * in its bundle if it had one. Its functions have the same indices. It fails, and names the cause,
 * unless all else is carried over and each function is proved to do the same. With no edit, the
 * output is the input. */
wls_status wls_fix_object(const wls_fix_request *request, wls_arena *keep, wls_arena *scratch,
                          wls_fix *fix, const wls_module **result, wls_error *error);

#endif
