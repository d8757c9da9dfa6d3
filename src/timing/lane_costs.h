/* What an access costs for the addresses that its lanes hold. */
#ifndef WLS_TIMING_LANE_COSTS_H
#define WLS_TIMING_LANE_COSTS_H

#include "analysis/analyses.h"
#include "timing/program.h"

/* Adds bank conflicts to LDS accesses, and cache lines to those of vector memory, wherever the
 * distances between the lanes' addresses are known. Unless it `follows_lanes`, it goes only by
 * the accesses' offsets. */
void wls_add_lane_costs(wls_analyses *analyses, bool follows_lanes, wls_arena *scratch,
                        wls_program *program);

/* Called first, makes that keep the worst wave of each LDS access in the program's `bank_maps`. */
void wls_make_room_for_bank_maps(wls_program *program, wls_arena *arena);

#endif
