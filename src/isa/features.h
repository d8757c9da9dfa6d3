/* The families that each rule about waits holds for. */
#ifndef WLS_ISA_FEATURES_H
#define WLS_ISA_FEATURES_H

#include "isa/target.h"

enum {
    /* Global memory is reached through flat_* (LLVM AMDGPU.td, FeatureFlatGlobalInsts). */
    WLS_LACKS_GLOBAL_ENCODING = WLS_GFX803,
    /* Loads of one type write their registers in order (FeatureVmemWriteVgprInOrder). */
    WLS_LOADS_WRITE_IN_ORDER = WLS_GCN | WLS_GFX10 | WLS_GFX11,
    /* All vector memory returns in order (LLVM AMDGPUUsage, "Memory Model GFX6-GFX9"). */
    WLS_HAS_ONE_VECTOR_QUEUE = WLS_GCN,
    /* s_barrier cannot back off for an exception (all that lack FeatureBackOffBarrier). */
    WLS_DRAINS_FOR_BARRIER = WLS_GFX803 | WLS_GFX900 | WLS_GFX906 | WLS_GFX908,
    /* Message 3 is MSG_GS_DONE on the first, and MSG_DEALLOC_VGPRS on the second (SIDefines.h). */
    WLS_HAS_GS_DONE = WLS_GCN | WLS_GFX10,
    WLS_HAS_VGPR_RELEASE = WLS_GFX11 | WLS_GFX12,
    /* GWS and ds_ordered_count (LLVM DSInstructions.td). */
    WLS_HAS_WAVE_SYNC = WLS_GCN | WLS_GFX10 | WLS_GFX11,
    /* MODE has a VSKIP bit (Vega and CDNA ISA guides, "Mode register"). */
    WLS_HAS_VSKIP = WLS_GCN,
    /* SCHED_MODE can turn interlocks off (LLVM GCNSubtarget.h, hasExpertSchedulingMode). */
    WLS_HAS_EXPERT_MODE = WLS_GFX12,
    /* A large WMMA ends after every earlier VALU (llvm-project PR 218326). */
    WLS_HAS_ORDERED_WMMA = WLS_GFX1250,
    /* Some firmware cannot preload arguments, so a kernel that asks for that has a second entry
     * (LLVM GCNSubtarget.h, needsKernArgPreloadProlog). */
    WLS_HAS_PRELOAD_ENTRY = WLS_GFX90A | WLS_GFX942 | WLS_GFX950,
};

#endif
