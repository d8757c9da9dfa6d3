/* Where llvm-mc put each statement of a source. */
#ifndef WLS_INPUT_TEXT_PLACEMENT_H
#define WLS_INPUT_TEXT_PLACEMENT_H

#include "input/input.h"

typedef struct wls_placement {
    uint32_t section;
    uint64_t offset;
    uint32_t line;     /* of the first source: its own, or that of the call or include */
    bool is_outermost; /* it stands on that line itself */
    bool is_alignment;
} wls_placement;

/* By section and offset. Each section of code ends with one that is outermost and has no bytes. */
typedef WLS_LIST(wls_placement) wls_placements;

/* For a module of WLS_FORM_MACROS. */
wls_placements wls_list_placements(wls_arena *arena, const wls_module *module);

/* The last that starts at or before an offset; else the section's first. */
uint32_t wls_placement_at(const wls_placements *placements, uint32_t section, uint64_t offset);

#endif
