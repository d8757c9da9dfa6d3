/* A branch holds its distance in 16 bits, so edits can put its target out of reach. */
#ifndef WLS_REWRITE_REACH_H
#define WLS_REWRITE_REACH_H

#include "rewrite/frozen.h"
#include "rewrite/splice.h"

/* The lines spanned by each branch or s_call that the patch may leave too far from its target. */
wls_status wls_find_far_branches(const wls_module_map *map, const wls_patch *patch,
                                 wls_loader *loader, wls_arena *arena, wls_line_spans *spans,
                                 wls_error *error);

#endif
