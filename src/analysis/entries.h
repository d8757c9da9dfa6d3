/* The map of a module: every way into each function, and every address that is taken by number.
 *
 * It covers all of the module, so a function that is not selected, or cannot be analysed, still
 * counts for the others. */
#ifndef WLS_ANALYSIS_ENTRIES_H
#define WLS_ANALYSIS_ENTRIES_H

#include "input/binary/references.h"
#include "input/text/outline.h"
#include "ir/cfg.h"

typedef struct wls_module_map {
    const wls_module *module;
    wls_outline outline;       /* of assembly text; else all zeros */
    wls_references references; /* of machine code, by where they lead; else none */
    /* Some address is counted in a way that cannot be followed, so it may depend on the size of
     * anything. */
    bool is_unbounded;
} wls_module_map;

wls_status wls_map_module(const wls_module *module, wls_loader *loader, wls_arena *keep,
                          wls_arena *scratch, wls_module_map *map, wls_error *error);

/* How control can come to a function, other than along its own graph. */
typedef struct wls_ways_in {
    /* Something other than a launch may enter it at its start, with anything in flight. */
    bool start_is_open;
    const uint64_t *entered; /* a bit for each later instruction that other code may go to */
    /* The first of its lines that may be other code under other symbols, or 0. */
    uint32_t conditional_line;
} wls_ways_in;

wls_ways_in wls_find_ways_in(const wls_module_map *map, uint32_t index, const wls_cfg *cfg,
                             wls_arena *arena);

#endif
