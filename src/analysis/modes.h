/* The wave's modes that change what an instruction does.
 *
 * VSKIP makes the wave skip every vector instruction. VGPR indexing adds M0 to the register numbers
 * of chosen operands. Expert scheduling turns some of gfx12's interlocks off. */
#ifndef WLS_ANALYSIS_MODES_H
#define WLS_ANALYSIS_MODES_H

#include "analysis/analyses.h"

/* A bit holds if it does on any path. A mode that is set from a register may be on or off. */
enum {
    WLS_INDEXES_SRC0 = 1 << 0, /* these four as s_set_gpr_idx_on has them */
    WLS_INDEXES_SRC1 = 1 << 1,
    WLS_INDEXES_SRC2 = 1 << 2,
    WLS_INDEXES_DST = 1 << 3,
    WLS_INDEXES_ALL = 0xf,
    WLS_MAY_INDEX = 1 << 4,
    WLS_MAY_ISSUE = 1 << 5, /* VSKIP may be off */
    WLS_MAY_SKIP = 1 << 6,
    WLS_MAY_BE_EXPERT = 1 << 7,

    WLS_ENTRY_MODES = WLS_MAY_ISSUE,
};

/* What an instruction does to the modes: it clears some bits, and then sets some. */
typedef struct wls_mode_change {
    unsigned cleared, set;
} wls_mode_change;

wls_mode_change wls_mode_change_of(const wls_target *target, const wls_operation *operation,
                                   unsigned modes);

/* False for nearly every instruction, and cheaper to ask. */
static inline bool wls_may_change_modes(const wls_operation *operation, unsigned modes)
{
    return wls_has(operation, WLS_HAS_SIDE_EFFECTS) || (modes & WLS_MAY_INDEX);
}

static inline unsigned wls_changed_modes(unsigned modes, wls_mode_change change)
{
    return (modes & ~change.cleared) | change.set;
}

/* For each instruction, the modes before it, over all the blocks that hold it. */
const uint8_t *wls_modes_of(wls_analyses *analyses);

/* Under VSKIP, vector instructions do not issue at all, and leave the counters alone (CDNA3 ISA
 * guide, S_SETVSKIP). */
static inline bool wls_is_skippable(const wls_operation *operation)
{
    return !wls_has(operation, WLS_IS_SALU | WLS_IS_SMEM);
}

/* The bits of a hardware register that s_getreg or s_setreg names. */
typedef struct wls_hardware_field {
    unsigned id, offset;
    uint32_t mask; /* in its place within the register */
} wls_hardware_field;

/* Numbers of hardware registers (LLVM SIDefines.h). */
enum {
    WLS_HWREG_MODE = 1,
    WLS_HWREG_SCHED_MODE = 26,
};

static inline wls_hardware_field wls_hardware_field_of(const wls_operation *operation)
{
    unsigned encoded = wls_immediate_field(operation);
    unsigned offset = encoded >> 6 & 31, width = (encoded >> 11 & 31) + 1;
    return (wls_hardware_field){encoded & 63, offset,
                                (uint32_t)(((UINT64_C(1) << width) - 1) << offset)};
}

#endif
