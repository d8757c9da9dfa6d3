/* Hazards that came with gfx11. */
#include "check/hazards/rule.h"

/* These wait for all VALU results by themselves. */
#define DRAINS_VALU (IS_VMEM | IS_DS | IS_EXPORT)
#define UNTIL_VALUS_DRAIN                                                                          \
    .clock = WLS_VALUS, .ended_on = ZEROES(WLS_CNT_VA_VDST), .ended_by = {DRAINS_VALU}

static const wls_remedy wait_for_valus = {
    .cure = {WLS_CURE_WAIT, .wait = {ZEROES(WLS_CNT_VA_VDST)}},
};
static const wls_remedy lower_valu_field = {
    .cure = {WLS_CURE_OPERAND, .text = "wait_vdst"},
    .modifier = "wait_va_vdst",
};
static const wls_remedy wait_for_sources = {
    .cure = {WLS_CURE_WAIT, .wait = {ZEROES(WLS_CNT_VM_VSRC)}},
    .modifier = "wait_vm_vsrc",
};

/* clang-format off */
/* The two rows of `trans-use`: before and after one more transcendental. */
#define TRANS_USE(level, slots, overlap)                                                           \
    {.demand = (level), .producer = {IS_TRANS, WRITES, IN_VGPR},                                   \
     .consumer = {IS_VALU, slots, IN_VGPR}, UNTIL_VALUS_DRAIN, .need = 6,                          \
     .relation = (overlap), .passed_on_by = IS_TRANS, .remedy = &wait_for_valus},                  \
    {.demand = (level), .consumer = {IS_VALU, slots, IN_VGPR}, .clock = WLS_VALUS, .need = 6,      \
     .ended_on = ZEROES(WLS_CNT_VA_VDST), .ended_by = {DRAINS_VALU | IS_TRANS},                    \
     .relation = (overlap), .remedy = &wait_for_valus}

/* The three rows of `partial-forward`: the first write, the change of EXEC, the second write. */
#define PARTIAL_FORWARD(level, pairing, overlap)                                                   \
    {.wave_size = 64, .demand = (level), .producer = {IS_VALU, WRITES, IN_VGPR},                   \
     UNTIL_VALUS_DRAIN, .need = 3, .replaced_by = IS_VALU, .passed_on_by = SETS_EXEC},             \
    {.wave_size = 64, .demand = (level), .producer = {0, WRITES, IN_VGPR},                       \
     UNTIL_VALUS_DRAIN, .need = 3, .replaced_by = IS_VALU},                                        \
    {.wave_size = 64, .demand = (level), .own_code = (pairing), .relation = (overlap),             \
     .producer = {IS_VALU, WRITES, IN_VGPR}, .consumer = {IS_VALU, READS, IN_VGPR},                \
     UNTIL_VALUS_DRAIN, .need = 5, .replaced_by = IS_VALU, .remedy = &wait_for_valus}

/* A row of `vopd-same-parity`. Five VALUs outlast the pipeline that the interlock guards. */
#define SAME_PARITY(pair, slot)                                                                    \
    {.demand = WLS_DEMAND_ANY, .producer = {IS_VALU, WRITES, IN_VGPR},                             \
     .consumer = {pair, slot, IN_VGPR}, .clock = WLS_VALUS, .need = 5,                             \
     .ended_on = ZEROES(WLS_CNT_VA_VDST), .ended_by = {DRAINS_VALU | LEAVES_FUNCTION},             \
     .remedy = &wait_for_valus}
/* clang-format on */

/* A row of `mask-write`: `field` must be waited for, unless one of `implied` does as much. */
#define MASK_WRITE(level, marks, writer, files, readers, field, implied, draining)                 \
    {.wave_size = 64,                                                                              \
     .demand = (level),                                                                            \
     .marking = (marks),                                                                           \
     .producer = {writer, WRITES, files},                                                          \
     .consumer = {readers, READS, files},                                                          \
     .clock = WLS_NEVER,                                                                           \
     .ended_on = ZEROES(field) | (implied),                                                        \
     .ended_by = {draining},                                                                       \
     .remedy = WLS_WAIT_FOR_ZERO(ZEROES(field))}

#define MASK_WRITES_WITH_IMPLIED_WAITS(level, marks)                                               \
    MASK_WRITE(level, marks, IS_SALU, IN_SGPR | IN_VCC, IS_SALU | IS_VALU, WLS_CNT_SA_SDST,        \
               IMPLIES_SA_SDST, 0),                                                                \
        MASK_WRITE(level, marks, IS_VALU, IN_SGPR, IS_VALU, WLS_CNT_VA_SDST,                       \
                   IMPLIES_VA_SDST | ZEROES(WLS_CNT_VA_VDST), DRAINS_VALU),                        \
        MASK_WRITE(level, marks, IS_VALU, IN_VCC, IS_VALU, WLS_CNT_VA_VCC,                         \
                   IMPLIES_VA_VCC | ZEROES(WLS_CNT_VA_VDST), DRAINS_VALU)

static const wls_hazard hazards[] = {
    {
        WLS_RULE("trans-use", WLS_GFX1100, "a transcendental result is read too soon",
                 "`v_exp`, `v_log`, `v_rcp`, `v_rsq`, `v_sqrt`, `v_sin` and `v_cos` run beside "
                 "other VALUs, and their results are not tracked. Before any VALU reads one, put "
                 "`va_vdst(0)`, 6 other VALUs, 2 other transcendentals, or a vector memory, LDS "
                 "or export instruction. `s_delay_alu` and `s_nop` do not help. LLVM also waits "
                 "before a write to part of the result, and Mesa before a read of the other half "
                 "of a 16-bit result's register; those are reported only under --strict.",
                 WLS_LLVM("fixVALUTransUseHazard") "; " WLS_MESA),
        WLS_ROWS(TRANS_USE(WLS_DEMAND_AGREED, READS, WLS_SHARED_BITS),
                 TRANS_USE(WLS_DEMAND_LLVM, WRITE_PART, 0), TRANS_USE(WLS_DEMAND_ANY, READS, 0)),
    },
    {
        WLS_RULE("partial-forward", WLS_GFX11,
                 "a VALU reads two fresh results from either side of a change of EXEC",
                 "In wave64, forwarding goes wrong when a VALU reads two VGPRs of which one was "
                 "written before a scalar write of EXEC and one after it, with at most 2 VALUs "
                 "between the two writes and at most 4 after the second. Put `va_vdst(0)` before "
                 "the read; a vector memory, LDS or export instruction does as well. Mesa waits "
                 "and LLVM does not if a third source was written later still, if the two VGPRs "
                 "are one 64-bit operand, or if only the other half of a 16-bit result's register "
                 "is read. Those are reported only under --strict.",
                 WLS_LLVM("fixVALUPartialForwardingHazard") "; " WLS_MESA),
        .note = "another of its sources was written just before that, under a different EXEC",
        WLS_ROWS(PARTIAL_FORWARD(WLS_DEMAND_AGREED, WLS_OWN_LATEST_PAIR, WLS_SHARED_BITS),
                 PARTIAL_FORWARD(WLS_DEMAND_ANY, WLS_OWN_PAIR, 0)),
    },
    {
        WLS_RULE("vopd-same-parity", WLS_GFX11,
                 "a dual instruction reads a fresh result beside a VGPR of the same parity",
                 "When the first sources of the two halves of a `v_dual_*` pair are both even or "
                 "both odd VGPRs, or its second sources are, the hardware can fail to wait for an "
                 "earlier VALU that writes one of them. Give the two different parities, or put "
                 "`va_vdst(0)` before the pair. The full conditions are not published, and LLVM "
                 "22 forms such pairs freely, so this is reported only under --strict, for a "
                 "write among the 5 VALUs before.",
                 "LLVM pull request 220348"),
        .note = "the other half reads a VGPR of the same parity there, which can defeat the "
                "hardware's own check",
        WLS_ROWS(SAME_PARITY(PAIRS_PARITY_A, READ_AS_A), SAME_PARITY(PAIRS_PARITY_B, READ_AS_B)),
    },
    {
        WLS_RULE(
            "mad-forward", WLS_GFX1100, "a 64-bit multiply-add writes one of its own sources",
            "`v_mad_u64_u32` and `v_mad_i64_i32` can see part of their own result in place "
            "of a source that shares a register with it. No wait helps: put the result in "
            "other registers, as LLVM does. In inline assembly, mark the output "
            "early-clobber (`\"=&v\"`). LLVM does put the result one register above the addend "
            "where it needs only the low half, so that overlap is reported only under "
            "--strict.",
            "FeatureMADIntraFwdBug in LLVM's AMDGPU.td; LLVM pull request 79460"),
        .message = "the result shares a register with a source, and may be forwarded into it",
        .note = "no wait helps: put the result in other registers",
        WLS_ROWS({.consumer = {IS_WIDE_MAD}, .own_code = WLS_OWN_SELF_OVERLAP}),
    },
    {
        WLS_RULE("ldsdir-valu", WLS_GFX11 | WLS_GFX1200,
                 "a parameter load overwrites a VGPR that a VALU may still be using",
                 "`lds_param_load` and `lds_direct_load` (`ds_param_load` and `ds_direct_load` on "
                 "gfx12) wait for earlier VALUs only as far as their `wait_vdst` (`wait_va_vdst`) "
                 "says. It must be at most the number of VALUs since the last one that used the "
                 "register, and 0 if that one or any since is a transcendental. After 15 VALUs, "
                 "or a vector memory, LDS or export instruction, any value will do.",
                 WLS_LLVM("fixLdsDirectVALUHazard") "; " WLS_MESA),
        WLS_ROWS({.own_code = WLS_OWN_FIELD,
                  .producer = {IS_VALU, READS | WRITES, IN_VGPR, .is_not = IS_TRANS},
                  .consumer = {IS_LDSDIR, WRITES, IN_VGPR},
                  UNTIL_VALUS_DRAIN,
                  .need = 15,
                  .replaced_by = IS_VALU,
                  .passed_on_by = IS_TRANS,
                  .remedy = &lower_valu_field},
                 {.own_code = WLS_OWN_ZERO_FIELD,
                  .producer = {IS_TRANS, READS | WRITES, IN_VGPR},
                  .consumer = {IS_LDSDIR, WRITES, IN_VGPR},
                  UNTIL_VALUS_DRAIN,
                  .need = 15,
                  .replaced_by = IS_VALU,
                  .remedy = &lower_valu_field}),
    },
    {
        WLS_RULE("ldsdir-vmem", WLS_GFX11 | WLS_GFX1200,
                 "a parameter load overwrites a VGPR that a memory instruction may still be using",
                 "Between a vector memory or LDS instruction and a parameter or direct load into "
                 "one of its VGPRs, put `vm_vsrc(0)` (on gfx12, `wait_vm_vsrc:0` on the load), a "
                 "VALU, an export or `s_waitcnt 0`.",
                 WLS_LLVM("fixLdsDirectVMEMHazard")),
        WLS_ROWS({.producer = {IS_VMEM | IS_DS, READS | WRITES, IN_VGPR},
                  .consumer = {IS_LDSDIR, WRITES, IN_VGPR},
                  .clock = WLS_NEVER,
                  .ended_on = ZEROES(WLS_CNT_VM_VSRC) | ZEROES_ALL_COUNTERS,
                  .ended_by = {IS_VALU | IS_EXPORT},
                  .remedy = &wait_for_sources}),
    },
    {
        WLS_RULE("wmma-chain", WLS_GFX11 | WLS_GFX12,
                 "a WMMA multiplies by the result of the one just before it",
                 "When a WMMA or SWMMAC reads the result of the one before it as A, B or the "
                 "sparse index, put a VALU such as `v_nop` between them. Reading it as C needs "
                 "nothing.",
                 WLS_LLVM("fixWMMAHazards")),
        WLS_ROWS({.producer = {IS_WMMA, WRITES, IN_VGPR},
                  .consumer = {IS_WMMA, READ_AS_A | READ_AS_B | READ_AS_INDEX, IN_VGPR},
                  .clock = WLS_VALUS,
                  .need = 1}),
    },
    {
        WLS_RULE("dealloc-nop", WLS_GFX11 | WLS_GFX1200, "VGPRs are released with no s_nop before",
                 "`s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)` must come straight after an `s_nop`.",
                 "requiresNopBeforeDeallocVGPRs in LLVM's SIInsertWaitcnts.cpp; " WLS_MESA),
        .message = "the message that releases VGPRs does not come straight after an s_nop",
        WLS_ROWS({.start = WLS_AT_ENTRY_TOO,
                  .producer = {IS_ANYTHING, .is_not = IS_S_NOP},
                  .consumer = {IS_DEALLOC},
                  .need = 1}),
    },
    {
        WLS_RULE("export-priority", WLS_GFX1150, "exports do not follow the priority protocol",
                 "A shader that exports must raise its priority with `s_setprio 2` at entry, and "
                 "follow the last export of each run with `s_setprio 0`, "
                 "`s_waitcnt_expcnt null, 0`, two `s_nop 0` and `s_setprio 2`. Before `s_endpgm` "
                 "the wait and the last step may be left out. A callable function leaves the "
                 "first step to its caller.",
                 WLS_LLVM("fixRequiredExportPriority")),
        WLS_ROWS({.consumer = {IS_EXPORT}, .own_code = WLS_OWN_EXPORT_PRIORITY}),
    },
    {
        WLS_RULE("mask-write", WLS_GFX11,
                 "an SGPR that served as a lane mask is rewritten and then read with no wait",
                 "In wave64, once a VALU has read an SGPR pair or VCC as its lane mask or carry "
                 "in, the next write of that register is not tracked. Anywhere between that write "
                 "and an ALU read of it, put `sa_sdst(0)` if a scalar instruction wrote it, and "
                 "otherwise `va_sdst(0)`, or `va_vcc(0)` for VCC. A scalar read of a VALU's write "
                 "is safe. Waits that the hardware performs unasked count as cures. --strict gives "
                 "them no credit, as in LLVM, and also guards every later write until a VALU "
                 "reads another SGPR, as in Mesa.",
                 WLS_LLVM("fixVALUMaskWriteHazard") "; " WLS_MESA),
        .note = "a VALU read the register as a lane mask earlier, so this write is not tracked",
        WLS_ROWS(MASK_WRITES_WITH_IMPLIED_WAITS(WLS_DEMAND_AGREED, WLS_MASKS_UNTIL_WRITTEN),
                 MASK_WRITE(WLS_DEMAND_LLVM, WLS_MASKS_UNTIL_WRITTEN, IS_SALU, IN_SGPR | IN_VCC,
                            IS_SALU | IS_VALU, WLS_CNT_SA_SDST, 0, 0),
                 MASK_WRITE(WLS_DEMAND_LLVM, WLS_MASKS_UNTIL_WRITTEN, IS_VALU, IN_SGPR, IS_VALU,
                            WLS_CNT_VA_SDST, 0, 0),
                 MASK_WRITE(WLS_DEMAND_LLVM, WLS_MASKS_UNTIL_WRITTEN, IS_VALU, IN_VCC, IS_VALU,
                            WLS_CNT_VA_VCC, 0, 0),
                 MASK_WRITES_WITH_IMPLIED_WAITS(WLS_DEMAND_ANY, WLS_LATEST_MASK)),
    },
};

const wls_hazard_table wls_gfx11_hazards = {hazards, WLS_COUNT_OF(hazards)};
