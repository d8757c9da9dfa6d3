/* What a wait instruction waits for, and how each target spells it.
 *
 * Hardware counts operations in flight, and a wait of N stalls the wave until a counter is at most
 * N. Older targets have fewer counters, and use the ones marked below. */
#ifndef WLS_ISA_WAIT_H
#define WLS_ISA_WAIT_H

#include "isa/target.h"

typedef enum wls_counter_id {
    WLS_CNT_LOAD,  /* loadcnt; vmcnt before gfx12 */
    WLS_CNT_DS,    /* dscnt; lgkmcnt before gfx12 */
    WLS_CNT_EXP,   /* expcnt */
    WLS_CNT_STORE, /* storecnt; vscnt on gfx10 and gfx11 */
    WLS_CNT_SAMPLE,
    WLS_CNT_BVH,
    WLS_CNT_KM,
    WLS_CNT_X,
    WLS_CNT_ASYNC,
    WLS_CNT_TENSOR,
    /* The fields of s_waitcnt_depctr, which gfx12 calls s_wait_alu. */
    WLS_CNT_VA_VDST,
    WLS_CNT_VM_VSRC,
    WLS_CNT_VA_SDST,
    WLS_CNT_VA_SSRC,
    WLS_CNT_VA_VCC,
    WLS_CNT_SA_SDST,
    WLS_CNT_HOLD,
    WLS_COUNTER_COUNT,
    WLS_FIRST_DEPCTR = WLS_CNT_VA_VDST,
} wls_counter_id;

/* All zeros waits for nothing. An all-ones field in the machine word does not wait, and so is not
 * among `counters`. */
typedef struct wls_wait {
    uint32_t counters;                /* bit N: counter N is waited for */
    uint8_t count[WLS_COUNTER_COUNT]; /* 0 where it is not */
} wls_wait;

static inline bool wls_waits_for(const wls_wait *wait, wls_counter_id counter)
{
    return wait->counters >> counter & 1;
}

static inline bool wls_waits_for_zero(const wls_wait *wait, wls_counter_id counter)
{
    return wls_waits_for(wait, counter) && wait->count[counter] == 0;
}

/* Makes the wait at least as strict as `count` on one counter. */
static inline void wls_wait_require(wls_wait *wait, wls_counter_id counter, unsigned count)
{
    if (!wls_waits_for(wait, counter) || count < wait->count[counter])
        wait->count[counter] = (uint8_t)count;
    wait->counters |= 1u << counter;
}

/* The minimum of each field. */
void wls_wait_combine(wls_wait *wait, const wls_wait *other);

/* The field's all-ones value, which is also the counter's capacity; 0 if the target lacks it. */
unsigned wls_counter_limit(const wls_target *target, wls_counter_id counter);
/* "vmcnt", "loadcnt", "va_vdst" */
const char *wls_counter_name(const wls_target *target, wls_counter_id counter);

/* The 16-bit operand of s_waitcnt, or of s_waitcnt_depctr, that makes this wait; and back. */
uint16_t wls_encode_wait(const wls_target *target, const wls_wait *wait, bool is_depctr);
wls_wait wls_decode_wait(const wls_target *target, unsigned immediate, bool is_depctr);
/* Adds a count as an instruction gives it: the counter's limit, or more, waits for nothing. */
void wls_wait_add_field(const wls_target *target, wls_wait *wait, wls_counter_id counter,
                        unsigned count);

/* The fewest instructions that make this wait, as LLVM prints them, one a line with no line feed
 * after the last: "s_waitcnt vmcnt(1) lgkmcnt(0)", "s_wait_loadcnt 0x1\ns_wait_kmcnt 0x0". */
const char *wls_wait_text(wls_arena *arena, const wls_target *target, const wls_wait *wait);

#endif
