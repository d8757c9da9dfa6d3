/* What a loop spends its instructions and its registers on. */
#ifndef WLS_TIMING_MIX_H
#define WLS_TIMING_MIX_H

#include "analysis/analyses.h"
#include "timing/route.h"

typedef enum wls_mix_part {
    WLS_FOR_ARITHMETIC, /* on the data */
    WLS_FOR_ADDRESSES,  /* arithmetic whose result goes into an address */
    WLS_FOR_COPIES,     /* between registers, and spills */
    WLS_FOR_MEMORY,
    WLS_FOR_CONTROL, /* branches and their counters, waits, barriers and hints */
    WLS_MIX_PART_COUNT,
} wls_mix_part;

/* Instructions, by purpose. */
typedef struct wls_mix {
    uint64_t counts[WLS_MIX_PART_COUNT];
} wls_mix;

/* One for each block. */
wls_mix *wls_mix_blocks(wls_analyses *analyses, wls_arena *arena);
wls_mix wls_mix_along(const wls_mix *blocks, const wls_way *way);
/* "arithmetic", "addresses", "copies", "memory", "control" */
const char *wls_mix_part_name(wls_mix_part purpose);

/* The most registers that are live at once. */
typedef struct wls_pressure {
    uint32_t vgprs; /* AGPRs included */
    uint32_t sgprs;
    uint32_t instruction; /* before which the VGPRs peak */
} wls_pressure;

/* For each loop, with the loops inside it; then for the whole function. */
wls_pressure *wls_find_pressure(wls_analyses *analyses, wls_arena *arena);

#endif
