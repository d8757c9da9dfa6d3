/* One numbering for every 32-bit register, the same on all targets.
 *
 * A wave runs 32 or 64 lanes in step. Scalar registers (SGPRs) hold one value for the wave; vector
 * registers (VGPRs) and the matrix unit's accumulators (AGPRs) hold one for each lane. */
#ifndef WLS_ISA_REGISTER_H
#define WLS_ISA_REGISTER_H

#include "base/text.h"

enum {
    WLS_SGPR0 = 0,    /* s0 to s105 */
    WLS_VCC_LO = 106, /* the lane mask that vector compares write */
    WLS_VCC_HI = 107,
    WLS_TTMP0 = 108,   /* 16 trap temporaries */
    WLS_M0 = 124,      /* an index or LDS base that some instructions read unasked */
    WLS_EXEC_LO = 126, /* which lanes run */
    WLS_EXEC_HI = 127,
    WLS_SCC = 128, /* the scalar condition bit */
    WLS_FLAT_SCRATCH_LO = 130,
    WLS_FLAT_SCRATCH_HI = 131,
    WLS_XNACK_MASK_LO = 132,
    WLS_XNACK_MASK_HI = 133,
    WLS_TRAP_ADDRESS0 = 134, /* tba and tma: 4 registers, gfx803 only */
    WLS_SCALAR_END = 192,
    WLS_VGPR0 = 192, /* v0 to v1023; above v255 only on gfx1250 */
    WLS_AGPR0 = WLS_VGPR0 + 1024,
    WLS_REGISTER_COUNT = WLS_AGPR0 + 256,
};

/* Consecutive registers, such as v[4:7]. A count of 0 is none. */
typedef struct wls_registers {
    uint16_t first, count;
} wls_registers;

static inline bool wls_is_scalar(unsigned number)
{
    return number < WLS_SCALAR_END;
}

static inline bool wls_is_vector(unsigned number)
{
    return number >= WLS_VGPR0;
}

static inline bool wls_is_agpr(unsigned number)
{
    return number >= WLS_AGPR0;
}

static inline bool wls_registers_hold(wls_registers registers, unsigned number)
{
    return number - registers.first < registers.count;
}

/* The registers that both hold; the count is 0 if there are none. */
static inline wls_registers wls_registers_shared(wls_registers a, wls_registers b)
{
    int first = WLS_MAX(a.first, b.first);
    int end = WLS_MIN(a.first + a.count, b.first + b.count);
    return (wls_registers){(uint16_t)first, (uint16_t)(end > first ? end - first : 0)};
}

static inline bool wls_registers_overlap(wls_registers a, wls_registers b)
{
    return wls_registers_shared(a, b).count != 0;
}

/* "v3", "s[4:5]", "vcc", "exec_lo" */
const char *wls_registers_name(wls_arena *arena, wls_registers registers);

#endif
