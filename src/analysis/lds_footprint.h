/* The LDS bytes that one run of an instruction touches, in each lane of each wave. */
#ifndef WLS_ANALYSIS_LDS_FOOTPRINT_H
#define WLS_ANALYSIS_LDS_FOOTPRINT_H

#include "analysis/lanes.h"

/* What an instruction does to LDS. */
enum {
    WLS_READS_LDS = 1 << 0,
    WLS_WRITES_LDS = 1 << 1,
    WLS_LDS_ATOMIC = 1 << 2,   /* with both of those */
    WLS_LDS_TRANSFER = 1 << 3, /* to or from memory, and so not in order with ds_ instructions */
};

/* For a flat access, what it does if its address leads to LDS. */
static inline unsigned wls_lds_use_of(const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_LDS_DMA))
        return WLS_LDS_TRANSFER | (wls_has(operation, WLS_STORES) ? WLS_READS_LDS : WLS_WRITES_LDS);
    if ((!wls_has(operation, WLS_IS_DS) && operation->encoding != WLS_FLAT) ||
        wls_has(operation, WLS_IS_GDS))
        return 0;
    return (wls_has(operation, WLS_LOADS) ? WLS_READS_LDS : 0) |
           (wls_has(operation, WLS_STORES) ? WLS_WRITES_LDS : 0) |
           (wls_has(operation, WLS_IS_ATOMIC) ? WLS_LDS_ATOMIC : 0);
}

/* Equal footprints have equal bytes. A tensor transfer counts as the work of lane 0. */
typedef struct wls_lds_footprint {
    wls_lane_value address; /* of each lane's first byte */
    wls_lane_value exec[2];
    int32_t second;             /* from there to a second address; 0 if there is none */
    uint16_t sure_bytes, bytes; /* the fewest and the most that a lane touches at each */
    /* Of a tensor transfer, for each wave: its bytes, and that it skips `gap` of LDS after each
     * `run` of them. */
    wls_lane_value tile_bytes, run, gap;
    bool is_tile;
    bool is_anywhere; /* there is no formula, or the descriptor is not known */
    bool may_signal;  /* a tensor transfer that may arrive at a barrier in LDS when it is done */
} wls_lds_footprint;

/* The register that the address comes from; WLS_NONE for a tensor transfer, or with no formula. */
uint32_t wls_lds_address_register(const wls_operation *operation);
/* Of an instruction that has such a register, which holds `address`. */
wls_lds_footprint wls_lds_footprint_of(wls_lane_values *values, const wls_target *target,
                                       const wls_operation *operation, wls_lane_value address,
                                       const wls_lane_value exec[2]);
/* The part of a read that goes to the nth register of its result. False if lanes exchange what they
 * read, or if the result is one register. */
bool wls_part_of_read(const wls_operation *read, const wls_lds_footprint *whole, unsigned nth,
                      wls_lds_footprint *part);

enum {
    WLS_MOST_FOOTPRINT_PROBES = 8
};

/* Lists the registers that a footprint is made from, and returns how many there are. */
unsigned wls_footprint_probes(const wls_function *function, uint32_t instruction,
                              wls_probe probes[WLS_MOST_FOOTPRINT_PROBES]);
/* `readings` are those of these probes. */
wls_lds_footprint wls_footprint_from(const wls_function *function, uint32_t instruction,
                                     wls_lane_values *values, const wls_lane_value *readings);

/* The most LDS that a workgroup can have on the chip. An access past it does nothing. */
uint32_t wls_most_lds_bytes(const wls_target *target);

#endif
