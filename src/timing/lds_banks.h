/* How long an LDS access spends in the banks. */
#ifndef WLS_TIMING_LDS_BANKS_H
#define WLS_TIMING_LDS_BANKS_H

#include "isa/operation.h"

enum {
    WLS_MOST_BANK_LANES = 64,
    WLS_MOST_BANK_PHASES = 8,
};

/* One wave's access. Lanes conflict only within a phase. */
typedef struct wls_bank_map {
    uint32_t addresses[WLS_MOST_BANK_LANES];
    uint64_t phase_lanes[WLS_MOST_BANK_PHASES];
    uint8_t phase_clocks[WLS_MOST_BANK_PHASES];
    uint8_t phase_count; /* 0 if the addresses are not known */
    uint8_t banks;
    uint8_t words; /* that a lane takes, from consecutive banks */
    uint8_t wave;
    bool is_atomic;   /* so lanes do not share a word */
    bool is_relative; /* to an address that is not known */
} wls_bank_map;

/* `addresses` has each lane's byte address, and `lanes` a bit for those that run. `wave` and
 * `is_relative` are left to the caller. */
wls_bank_map wls_map_lds_banks(const wls_target *target, const wls_operation *operation,
                               const uint32_t *addresses, uint64_t lanes);

#endif
