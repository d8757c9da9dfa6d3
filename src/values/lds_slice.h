/* Which registers and instructions LDS addresses depend on. */
#ifndef WLS_VALUES_LDS_SLICE_H
#define WLS_VALUES_LDS_SLICE_H

#include "base/bits.h"
#include "values/lds_graph.h"

typedef struct wls_lds_live {
    uint64_t addresses[WLS_WORDS_FOR(WLS_LDS_REGISTERS)];
    /* Those, and the ones that EXEC and the branches depend on. */
    uint64_t all[WLS_WORDS_FOR(WLS_LDS_REGISTERS)];
} wls_lds_live;

typedef struct wls_lds_slice {
    wls_lds_live *at_top; /* of each block */
    uint64_t *runs;       /* the instructions that write a live register */
    uint64_t *sites;      /* the instructions whose footprint is wanted */
} wls_lds_slice;

wls_status wls_find_lds_slice(const wls_cfg *cfg, const uint8_t *notes, wls_arena *arena,
                              wls_lds_slice *slice, wls_error *error);

static inline bool wls_branches_on_scc(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_CBRANCH_SCC0 ||
           operation->mnemonic == WLS_OP_S_CBRANCH_SCC1;
}

#endif
