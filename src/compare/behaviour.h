/* What the proof must know of an operation, beyond the registers that it reads and writes. */
#ifndef WLS_COMPARE_BEHAVIOUR_H
#define WLS_COMPARE_BEHAVIOUR_H

#include "ir/function.h"

/* What an operation can read or change, other than registers. */
enum {
    WLS_SPACE_GLOBAL = 1 << 0,
    WLS_SPACE_LDS = 1 << 1,
    WLS_SPACE_SCRATCH = 1 << 2,
    WLS_SPACE_OUTSIDE = 1 << 3, /* other waves, the host, clocks, hardware registers */
    WLS_ALL_SPACES = 0xf,
};

typedef struct wls_behaviour {
    uint8_t reads, writes; /* spaces */
    /* It must happen in both versions, as often and under the same conditions. Whatever writes is
     * such an action, and so is a load that looks past the caches. */
    bool is_action;
    bool is_plain; /* a load or store with nothing to show that it synchronises */
    bool acquires; /* it may read a flag that another wave sets, after which other data is fresh */
} wls_behaviour;

wls_behaviour wls_behaviour_of(const wls_function *function, uint32_t instruction);

/* Waits, nops and hints: they change when things happen, but not what. */
bool wls_only_takes_time(const wls_operation *operation);
bool wls_sets_modes(const wls_operation *operation);
/* Whether a running lane's result may depend on lanes that are switched off. */
bool wls_reads_all_lanes(const wls_operation *operation);
bool wls_writes_all_lanes(const wls_operation *operation);

/* Whether a result depends on which lanes run: not so for ordinary arithmetic. */
static inline bool wls_depends_on_exec(const wls_operation *operation)
{
    return !wls_has(operation, WLS_IS_VALU) || wls_has(operation, WLS_IS_DPP) ||
           wls_reads_all_lanes(operation);
}

#endif
