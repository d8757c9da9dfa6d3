/* The kernel descriptor: the record from which the hardware sets up each wave of a kernel. Text
 * spells it out in an `.amdhsa_kernel` block, and a code object holds it as 64 bytes.
 * Source: LLVM's AMDGPUUsage, "Kernel Descriptor" and "Initial Kernel Execution State". */
#ifndef WLS_IR_DESCRIPTOR_H
#define WLS_IR_DESCRIPTOR_H

#include "isa/target.h"

/* What a kernel can ask to find in its first SGPRs, in the order in which they arrive. */
typedef enum wls_entry_value {
    /* User SGPRs, which are the same in every wave of a launch. */
    WLS_ENTRY_SCRATCH_BUFFER,
    WLS_ENTRY_DISPATCH_POINTER,
    WLS_ENTRY_QUEUE_POINTER,
    WLS_ENTRY_KERNARG_POINTER, /* to the kernel's arguments */
    WLS_ENTRY_DISPATCH_ID,
    WLS_ENTRY_FLAT_SCRATCH_INIT,
    WLS_ENTRY_SCRATCH_SIZE,
    WLS_ENTRY_PRELOADED_ARGUMENTS,
    /* System SGPRs, which differ between workgroups; the last two between waves too. */
    WLS_ENTRY_WORKGROUP_X,
    WLS_ENTRY_WORKGROUP_Y,
    WLS_ENTRY_WORKGROUP_Z,
    WLS_ENTRY_WORKGROUP_INFO,
    WLS_ENTRY_SCRATCH_OFFSET,
    WLS_ENTRY_VALUE_COUNT,
} wls_entry_value;

/* Chips whose AGPRs follow the VGPRs in one register file. */
#define WLS_SHARED_REGISTER_FILE (WLS_GFX90A | WLS_GFX942 | WLS_GFX950)
/* Chips that set up scratch memory by themselves, with no SGPRs of the kernel's. */
#define WLS_ARCHITECTED_SCRATCH (WLS_GFX942 | WLS_GFX950 | WLS_GFX11 | WLS_GFX12)

/* The bits of COMPUTE_PGM_RSRC1 that change what arithmetic gives: rounding and denormals from bit
 * 12, and FP16_OVFL; and before gfx12, DX10_CLAMP and IEEE_MODE. */
#define WLS_FLOAT_MODE_BITS(target)                                                                \
    (0xffu << 12 | 1u << 26 | (wls_target_in(target, WLS_GFX12) ? 0 : 1u << 21 | 1u << 23))

/* As the file states it; ir/launch.h says what follows from it. A count is 0 where it is unknown.
 */
typedef struct wls_descriptor {
    bool present;
    bool memory_ordered;      /* loads and samples return in order with each other (gfx10, gfx11) */
    bool split_groups;        /* tgsplit: a workgroup may span compute units, and has no LDS */
    bool cu_mode;             /* RDNA: a workgroup stays on one compute unit of the pair */
    uint8_t last_workitem_id; /* 0: a wave gets x; 1: and y; 2: and z */
    uint8_t user_sgprs;       /* 0: just those that `entry_values` needs */
    /* Dwords of arguments to load into SGPRs, and the first of them. Firmware that can do so enters
     * the kernel 256 bytes further on. */
    uint8_t preloads_arguments;
    uint16_t preload_offset;
    uint16_t entry_values; /* a bit for each wls_entry_value, but for the preloaded arguments */
    uint32_t vgprs;        /* AGPRs included where the two share a file */
    uint32_t first_agpr;   /* within that file */
    uint32_t sgprs;        /* VCC and the other reserved ones included */
    uint32_t lds_bytes;
    uint32_t argument_bytes;
    uint32_t scratch_bytes; /* for each work-item */
    uint32_t float_modes;   /* rounding, denormals and the like: see WLS_FLOAT_MODE_BITS */
} wls_descriptor;

/* VGPRs are handed out in multiples of this. */
static inline uint32_t wls_vgpr_granule(const wls_target *target)
{
    if (wls_target_in(target, WLS_GFX1250))
        return 16;
    return wls_target_in(target, WLS_SHARED_REGISTER_FILE) || target->wave_size == 32 ? 8 : 4;
}

enum {
    WLS_SGPR_GRANULE = 8 /* up to gfx9; later chips give every wave all of its SGPRs */
};

#endif
