/* Decides what the per-lane evaluator keeps where: the merges that probes and branches depend on,
 * and how much of each an address needs. */
#ifndef WLS_ANALYSIS_LANE_DEMAND_H
#define WLS_ANALYSIS_LANE_DEMAND_H

#include "analysis/values.h"

/* Why a term is evaluated. Blocks are repeated to keep the last two exact. */
typedef enum wls_lane_use {
    WLS_JUST_TO_READ,
    WLS_AS_MASK,
    WLS_AS_ADDRESS,
} wls_lane_use;

/* How much of a term the masks and addresses depend on. */
typedef struct wls_bit_demand {
    uint32_t low_bits; /* those that some use picks out, as `i & 1` does */
    bool is_whole;     /* some other use needs all of it */
    bool reaches_address;
} wls_bit_demand;

typedef WLS_LIST(wls_term *) wls_term_list;

typedef struct wls_lane_demand wls_lane_demand;

wls_lane_demand *wls_new_lane_demand(wls_values *values, wls_arena *arena);
/* Notes that the term is evaluated in the block. */
void wls_demand_lanes(wls_lane_demand *demand, wls_term *term, uint32_t block, wls_lane_use use);
/* Carries the demands back through the graph. False if that is past the budget. */
bool wls_settle_lane_demand(wls_lane_demand *demand);

/* Those of the block's own merges that are needed. */
const wls_term_list *wls_live_merges(const wls_lane_demand *demand, uint32_t block);
/* At the top of the block. */
bool wls_is_merge_live(const wls_lane_demand *demand, const wls_term *merge, uint32_t block);
wls_bit_demand wls_bits_demanded(const wls_lane_demand *demand, const wls_term *term);

#endif
