/* Parts of a function that users pick out: a range of lines, or a region between comments. */
#ifndef WLS_TIMING_REGION_H
#define WLS_TIMING_REGION_H

#include "ir/function.h"

typedef struct wls_region {
    const char *name;               /* empty if it has none */
    uint32_t first_line, last_line; /* inclusive, in the file that was opened */
} wls_region;

typedef WLS_LIST(wls_region) wls_regions;

/* The regions of one file, which is searched only once, when they are first asked for. */
typedef struct wls_marked_regions wls_marked_regions;

wls_marked_regions *wls_new_marked_regions(wls_arena *arena);

/* Finds the comments LLVM-MCA-BEGIN and LLVM-MCA-END, each with an optional name, as llvm-mca
 * does: regions may nest and overlap, and one that is not ended runs to the end of the file. They
 * come in order of their first lines. Any thread may call this. */
wls_status wls_find_regions(wls_marked_regions *marked, const wls_source *source,
                            wls_regions *regions, wls_error *error);

/* The instructions within a region's lines, as a function of its own in which a branch to anywhere
 * else has no target. False if there are none. */
bool wls_cut_region(const wls_function *function, const wls_region *region, wls_arena *arena,
                    wls_function *part);

#endif
