/* Compares the machine code of a source before and after its edits. */
#ifndef WLS_REWRITE_MOVES_H
#define WLS_REWRITE_MOVES_H

#include "rewrite/frozen.h"
#include "rewrite/splice.h"

/* The lines spanned by each branch or computed address that no longer leads to the same statement,
 * and those before each kernel that is no longer aligned. Both modules went through llvm-mc. */
wls_line_spans wls_find_moves(wls_arena *arena, const wls_module_map *old,
                              const wls_module_map *new, const wls_patch *patch);

#endif
