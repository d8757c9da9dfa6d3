/* The branches that decide what a block's merges hold: by which edge control comes in, and, at the
 * top of a loop, on which trip it leaves. Compilers call this sync dependence. */
#ifndef WLS_ANALYSIS_DECIDERS_H
#define WLS_ANALYSIS_DECIDERS_H

#include "analysis/analyses.h"

typedef struct wls_deciders {
    WLS_LIST(uint32_t) blocks; /* that end in such a branch; one may be listed twice */
    bool is_complete;          /* false if the function is past the budget */
} wls_deciders;

const wls_deciders *wls_deciders_of(wls_analyses *analyses, uint32_t block);

#endif
