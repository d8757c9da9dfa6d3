/* Hazards of gfx1200 and gfx1250. */
#include "check/hazards/rule.h"

/* A row of `valu-read-sgpr`: `field` must be waited for, unless one of `implied` does as much. */
#define SGPR_READ(level, writer, files, readers, field, implied, replacing)                        \
    {.demand = (level),                                                                            \
     .marking = WLS_PAIRS_READ,                                                                    \
     .producer = {writer, WRITES, files},                                                          \
     .consumer = {readers, READS, files},                                                          \
     .clock = WLS_NEVER,                                                                           \
     .ended_on = ZEROES(field) | FLUSHES_SCALAR_WRITES | (implied),                                \
     .replaced_by = (replacing),                                                                   \
     .binds_calls = true,                                                                          \
     .remedy = WLS_WAIT_FOR_ZERO(ZEROES(field))}

#define IS_ALU (IS_SALU | IS_VALU)

/* VALUs needed after a WMMA. Steppings of gfx1250 differ, and a target does not name one. */
/* clang-format off */
#define AFTER_WMMA(extra, brief, plain, lengthy, wide, integer, sparse, sparse_integer)            \
    {{WLS_GFX1250,                                                                                 \
      {[WLS_WMMA_SHORT] = (brief) + (extra), [WLS_WMMA_FLOAT] = (plain) + (extra),                 \
       [WLS_WMMA_LONG] = (lengthy) + (extra), [WLS_WMMA_WIDE_FP8] = (wide) + (extra),              \
       [WLS_WMMA_INTEGER] = (integer) + (extra), [WLS_SWMMAC_FLOAT] = (sparse) + (extra),          \
       [WLS_SWMMAC_INTEGER] = (sparse_integer) + (extra)}}, {0}}
#define ON_B0(extra)      AFTER_WMMA(extra, 1, 4,  4,  4,  8, 2,  4)
#define ON_A0(extra)      AFTER_WMMA(extra, 4, 4,  4,  8,  8, 2,  4)
#define ON_GFX1251(extra) AFTER_WMMA(extra, 8, 8, 16, 16, 16, 8, 16)

static const wls_state_table b0_before_valu[] = ON_B0(0), b0_before_wmma[] = ON_B0(1);
static const wls_state_table a0_before_valu[] = ON_A0(0), a0_before_wmma[] = ON_A0(1);
static const wls_state_table gfx1251_before_valu[] = ON_GFX1251(0), gfx1251_before_wmma[] = ON_GFX1251(1);

#define WMMA_SOURCES                                                                               \
    WLS_LLVM("checkWMMACoexecutionHazards") "; LLVM pull requests 149865, 183573 and 203145; "     \
    "ROCm/llvm-project pull requests 2915 and 3197"

#define EVERY_CHIP .demand = WLS_DEMAND_AGREED
#define STEPPING_A0                                                                                \
    .demand = WLS_DEMAND_USUAL,                                                                    \
    .doubt = "stepping A0 needs this many, as LLVM 22 leaves; stepping B0 needs fewer"
#define ONLY_GFX1251                                                                               \
    .demand = WLS_DEMAND_USUAL, .processor = "gfx1251",                                            \
    .doubt = "gfx1251 runs a WMMA more slowly, which LLVM allows for only after version 22"

#define BESIDE_WMMA(chips, table)                                                                  \
    {chips, .producer = {IS_XDL, WRITES, IN_VGPR},                                                 \
     .consumer = {IS_VALU, READS | WRITES, IN_VGPR, .is_not = IS_WMMA},                            \
     .clock = WLS_VALUS, .needs = (table)},                                                        \
    {chips, .producer = {IS_XDL, READ_AS_A | READ_AS_B | READ_AS_C | READ_AS_INDEX, IN_VGPR},      \
     .consumer = {IS_VALU, WRITES, IN_VGPR, .is_not = IS_WMMA},                                    \
     .clock = WLS_VALUS, .needs = (table)}

#define WMMA_AFTER_WMMA(chips, table)                                                              \
    {chips, .producer = {IS_XDL, WRITES, IN_VGPR},                                                 \
     .consumer = {IS_XDL, READ_AS_A | READ_AS_B | READ_AS_INDEX, IN_VGPR},                         \
     .clock = WLS_VALUS, .needs = (table)}

#define BESIDE_TRANS(level, producer_slots, consumer_slots)                                        \
    {.demand = (level), .producer = {IS_TRANS, producer_slots, IN_VGPR | IN_SGPR | IN_VCC},        \
     .consumer = {IS_VALU, consumer_slots, IN_VGPR | IN_SGPR | IN_VCC, .is_not = IS_TRANS},        \
     .relation = WLS_SHARED_BITS, .clock = WLS_VALUS, .need = 1}
/* clang-format on */

#define SCRATCH_BASE(number, reader)                                                               \
    {.producer = {IS_ANYTHING, WRITES, IN_SGPR},                                                   \
     .only = {WLS_SGPR0 + (number), 1},                                                            \
     .consumer = {reader},                                                                         \
     .clock = WLS_SCALAR_WRITES,                                                                   \
     .need = 10,                                                                                   \
     .ended_on = ZEROES_BOTH_SDST,                                                                 \
     .remedy = WLS_WAIT_FOR_ZERO(ZEROES(WLS_CNT_SA_SDST) | ZEROES(WLS_CNT_VA_SDST))}

static const wls_remedy wait_for_sources_after = {
    .cure = {WLS_CURE_WAIT, .after = true, .wait = {ZEROES(WLS_CNT_VM_VSRC)}},
};
static const wls_remedy make_tensor_room = {
    .cure = {WLS_CURE_WAIT, .wait = {1u << WLS_CNT_TENSOR, {[WLS_CNT_TENSOR] = WLS_TENSOR_ROOM}}},
};
static const wls_remedy one_v_nop = {
    .cure = {WLS_CURE_V_NOP},
};
static const wls_remedy entry_prologue = {
    .cure = {WLS_CURE_INSERT, .text = "s_mov_b64 s[%u:%u], 0\nv_nop\n"
                                      "global_prefetch_b8 v0, s[%u:%u] scope:SCOPE_SE"},
    .needs_free_pair = true,
    .inserts = {IS_VMEM | IS_PREFETCH},
};

static const wls_hazard hazards[] = {
    {
        WLS_RULE("valu-read-sgpr", WLS_GFX1200,
                 "an SGPR that a VALU has read is rewritten and then read with no wait",
                 "Once a VALU has read either register of an aligned SGPR pair, or VCC, later "
                 "writes of the pair are not tracked; in a callable function, and after a call, "
                 "that holds for all of them. Between such a write and an ALU read of it, a call "
                 "or a return, put `sa_sdst(0)` if a scalar instruction wrote it, and otherwise "
                 "`va_sdst(0)`, or `va_vcc(0)` for VCC. A scalar read of a VALU's write is safe. "
                 "Waits that the hardware performs unasked count as cures; --strict gives credit "
                 "only for those that LLVM relies on. Four `ds_nop` in a row (eight in wave64) "
                 "make the hardware track every pair again.",
                 "LLVM's AMDGPUWaitSGPRHazards.cpp; " WLS_MESA),
        .note = "once a VALU may have read an SGPR pair, later writes of it are not tracked",
        WLS_ROWS(SGPR_READ(WLS_DEMAND_AGREED, IS_SALU, IN_SGPR | IN_VCC, IS_ALU, WLS_CNT_SA_SDST,
                           IMPLIES_SA_SDST, 0),
                 SGPR_READ(WLS_DEMAND_AGREED, IS_VALU, IN_SGPR, IS_VALU, WLS_CNT_VA_SDST,
                           IMPLIES_VA_SDST, 0),
                 SGPR_READ(WLS_DEMAND_AGREED, IS_VALU, IN_VCC, IS_VALU, WLS_CNT_VA_VCC,
                           IMPLIES_VA_VCC, 0),
                 SGPR_READ(WLS_DEMAND_LLVM, IS_SALU, IN_SGPR, IS_ALU, WLS_CNT_SA_SDST, 0, 0),
                 SGPR_READ(WLS_DEMAND_LLVM, IS_SALU, IN_VCC, IS_ALU, WLS_CNT_SA_SDST, 0, IS_VALU),
                 SGPR_READ(WLS_DEMAND_LLVM, IS_VALU, IN_SGPR, IS_VALU, WLS_CNT_VA_SDST,
                           SALU_READS_SGPR, 0),
                 {.demand = WLS_DEMAND_LLVM,
                  .marking = WLS_PAIRS_READ,
                  .producer = {IS_VALU, WRITES, IN_VCC},
                  .consumer = {IS_VALU, READS, IN_VCC},
                  .clock = WLS_NEVER,
                  .ended_on = ZEROES(WLS_CNT_VA_VCC) | FLUSHES_SCALAR_WRITES,
                  .ended_by = {IS_SALU, READS | WRITES, IN_VCC},
                  .binds_calls = true,
                  .remedy = WLS_WAIT_FOR_ZERO(ZEROES(WLS_CNT_VA_VCC))}),
    },
    {
        WLS_RULE("trans-coexec", WLS_GFX1250,
                 "the VALU after a transcendental uses its result or overwrites its source",
                 "A transcendental runs beside the next VALU. If that one is not a transcendental "
                 "too, it may neither read the result nor overwrite a source. Put a VALU such as "
                 "`v_nop` between them; `s_nop` does not help. The two halves of a register count "
                 "apart. LLVM also pads before a write to part of the result; that is reported "
                 "only under --strict.",
                 WLS_LLVM("fixVALUTransCoexecutionHazards")),
        WLS_ROWS(BESIDE_TRANS(WLS_DEMAND_AGREED, WRITES, READS),
                 BESIDE_TRANS(WLS_DEMAND_AGREED, READ_AS_SOURCE, WRITES),
                 BESIDE_TRANS(WLS_DEMAND_LLVM, WRITES, WRITE_PART)),
    },
    {
        WLS_RULE("wmma-coexec-valu", WLS_GFX1250,
                 "a VALU touches the registers of a WMMA that is still running",
                 "Other VALUs run beside a WMMA whose inputs are narrower than 32 bits, and may "
                 "neither read its result nor overwrite any of its matrices. Put unrelated VALUs "
                 "or `v_nop` between them: 8 after an iu8 WMMA; 1 after a 16x16x64 fp8 or bf8 one, "
                 "or an f8f6f4 one with two fp4 inputs; 4 after any other. A SWMMAC needs 2, or 4 "
                 "for iu8. Stepping A0 needs 4 in place of the 1, and 8 after f8f6f4 with an 8-bit "
                 "input. gfx1251 needs 8, or 16 after iu8 and after a WMMA with an input of over 8 "
                 "VGPRs. What only those two need is a warning.",
                 WMMA_SOURCES),
        WLS_ROWS(BESIDE_WMMA(EVERY_CHIP, b0_before_valu), BESIDE_WMMA(STEPPING_A0, a0_before_valu),
                 BESIDE_WMMA(ONLY_GFX1251, gfx1251_before_valu)),
    },
    {
        WLS_RULE("wmma-coexec-wmma", WLS_GFX1250,
                 "a WMMA multiplies by the result of one that is still running",
                 "When a WMMA reads the result of another as A, B or the sparse index, and both "
                 "have inputs narrower than 32 bits, put one more VALU between them than "
                 "`wmma-coexec-valu` asks for. Reading it as C needs nothing. What only stepping "
                 "A0 or gfx1251 needs is a warning.",
                 WMMA_SOURCES),
        WLS_ROWS(WMMA_AFTER_WMMA(EVERY_CHIP, b0_before_wmma),
                 WMMA_AFTER_WMMA(STEPPING_A0, a0_before_wmma),
                 WMMA_AFTER_WMMA(ONLY_GFX1251, gfx1251_before_wmma)),
    },
    {
        WLS_RULE("vopd-last-vgpr", WLS_GFX1250,
                 "a dual instruction with a 64-bit half reads the last VGPR of an allocation",
                 "When the first half of a `v_dual_*` pair works on 64 bits, the second half "
                 "reads a wrong value from the last VGPR that the wave owns: v15, v31, v47 and so "
                 "on. " WLS_OWNED_VGPRS " No wait helps: split the pair, keep the value in "
                 "another register, or allocate more. LLVM 22 forms such pairs.",
                 "LLVM pull request 224741"),
        .message = "the second half reads what may be the last VGPR that the wave owns",
        .note = "no wait helps: split the pair, use another register, or allocate more VGPRs",
        WLS_ROWS({.consumer = {IS_DOUBLE_PAIR}, .own_code = WLS_OWN_LAST_VGPR_OF_PAIR}),
    },
    {
        WLS_RULE("scratch-base", WLS_GFX1250,
                 "the scratch base is read too soon after s102 or s103 was written",
                 "A fresh value of s102 or s103 is wrongly forwarded to a read of "
                 "`src_flat_scratch_base_lo` or `_hi`, or of its hardware register. Put one wait "
                 "for both `sa_sdst(0)` and `va_sdst(0)` between them, or 10 ALU instructions that "
                 "write scalar registers.",
                 WLS_LLVM("fixScratchBaseForwardingHazard")),
        .note = "the hardware mistakes that register for the scratch base when it forwards",
        WLS_ROWS(SCRATCH_BASE(102, READS_SCRATCH_BASE_LO),
                 SCRATCH_BASE(103, READS_SCRATCH_BASE_HI)),
    },
    {
        WLS_RULE("getreg-idle", WLS_GFX1250, "wave status is read while the ALUs may be busy",
                 "Put `s_wait_alu 0` just before an `s_getreg` of STATUS, STATE_PRIV, "
                 "EXCP_FLAG_PRIV or EXCP_FLAG_USER.",
                 WLS_LLVM("fixGetRegWaitIdle")),
        .message = "wave status is read with no wait for the ALUs just before",
        WLS_ROWS(
            {.start = WLS_AT_ENTRY_TOO,
             .producer = {IS_ANYTHING, .is_not = IS_FILLER},
             .consumer = {GETS_STATUS},
             .clock = WLS_NEVER,
             .ended_on = ZEROES_ALL_FIELDS,
             .remedy = WLS_WAIT_FOR_ZERO(ZEROES(WLS_COUNTER_COUNT) - ZEROES(WLS_FIRST_DEPCTR))}),
    },
    {
        WLS_RULE("async-barrier-arrive", WLS_GFX1250,
                 "an asynchronous barrier arrival has no wait before it",
                 "`ds_atomic_async_barrier_arrive_b64` must have the memory pipeline to itself. "
                 "Put `vm_vsrc(0)` just before it; `async-barrier-after` asks for the same after "
                 "it.",
                 WLS_LLVM("fixDsAtomicAsyncBarrierArriveB64")),
        .message = "the barrier arrival has no wait for vm_vsrc(0) just before it",
        WLS_ROWS({.start = WLS_AT_ENTRY_TOO,
                  .producer = {IS_ANYTHING, .is_not = IS_FILLER},
                  .consumer = {IS_BARRIER_ARRIVE},
                  .clock = WLS_NEVER,
                  .ended_on = ZEROES(WLS_CNT_VM_VSRC),
                  .remedy = WLS_WAIT_FOR_ZERO(ZEROES(WLS_CNT_VM_VSRC))}),
    },
    {
        WLS_RULE("async-barrier-after", WLS_GFX1250,
                 "an asynchronous barrier arrival has no wait after it",
                 "`ds_atomic_async_barrier_arrive_b64` must have the memory pipeline to itself. "
                 "Put `vm_vsrc(0)` just after it; `async-barrier-arrive` asks for the same before "
                 "it.",
                 WLS_LLVM("fixDsAtomicAsyncBarrierArriveB64")),
        .message = "the barrier arrival has no wait for vm_vsrc(0) just after it",
        WLS_ROWS({.producer = {IS_BARRIER_ARRIVE},
                  .consumer = {IS_ANYTHING, .is_not = IS_FILLER},
                  .clock = WLS_NEVER,
                  .ended_on = ZEROES(WLS_CNT_VM_VSRC),
                  .remedy = &wait_for_sources_after}),
    },
    {
        WLS_RULE("setreg-mode", WLS_GFX1250, "MODE is set without two v_nop before",
                 "Put two `v_nop` just before an `s_setreg` of MODE. LLVM does so only for "
                 "`hwreg(HW_REG_WAVE_MODE, 0, 1)`. Other writes of MODE are reported only under "
                 "--strict, and only if a VALU may have run before.",
                 WLS_LLVM("fixSetRegMode")),
        .message = "MODE is set without two v_nop just before",
        WLS_ROWS({.start = WLS_AT_ENTRY_TOO,
                  .producer = {IS_ANYTHING, .is_not = IS_V_NOP | IS_FILLER},
                  .consumer = {SETS_FIRST_MODE_BIT},
                  .clock = WLS_VALUS,
                  .need = 2},
                 {.demand = WLS_DEMAND_ANY,
                  .producer = {IS_VALU, .is_not = IS_V_NOP},
                  .consumer = {SETS_MODE},
                  .clock = WLS_VALUS,
                  .need = 2}),
    },
    {
        WLS_RULE("setreg-vgpr-msb", WLS_GFX1250, "s_set_vgpr_msb comes straight after MODE is set",
                 "The hardware drops an `s_set_vgpr_msb` that comes straight after an `s_setreg` "
                 "of MODE. Leave 1 wait state. LLVM 22 does not, and later versions do so only "
                 "for some chips, so this is a warning.",
                 "LLVM pull request 184904"),
        WLS_ROWS({.demand = WLS_DEMAND_USUAL,
                  .doubt = "some chips drop it there, which LLVM allows for only after version 22",
                  .producer = {SETS_MODE},
                  .consumer = {IS_SET_VGPR_MSB},
                  .need = 1}),
    },
    {
        WLS_RULE("perm-pk16", WLS_GFX1250, "v_perm_pk16 is not followed by v_nop",
                 "`v_perm_pk16_*` must be followed at once by one of a set of safe instructions, "
                 "with some lane active. Only `v_nop` is known here to be in that set, and LLVM 22 "
                 "has no such rule, so this is reported only under --strict.",
                 "LLVM pull request 214406"),
        .message = "this follows v_perm_pk16 at once, and is not known to be safe there",
        WLS_ROWS({.demand = WLS_DEMAND_ANY,
                  .producer = {IS_PERM_PK16},
                  .consumer = {IS_ANYTHING, .is_not = IS_V_NOP},
                  .clock = WLS_NEVER,
                  .ended_by = {IS_ANYTHING},
                  .remedy = &one_v_nop}),
    },
    {
        WLS_RULE("tensor-drain", WLS_GFX1250, "two tensor transfers have no wait between them",
                 "Versions of LLVM after 22 put `s_wait_tensorcnt 10` between any two tensor loads "
                 "or stores on some chips; a lower count does too. This is reported only under "
                 "--strict.",
                 WLS_LLVM("fixTDM")),
        WLS_ROWS({.demand = WLS_DEMAND_ANY,
                  .producer = {IS_TENSOR},
                  .consumer = {IS_TENSOR},
                  .clock = WLS_NEVER,
                  .ended_on = MAKES_TENSOR_ROOM,
                  .remedy = &make_tensor_room}),
    },
    {
        WLS_RULE("entry-vmem", WLS_GFX1250, "a kernel does not begin with a lone prefetch",
                 "Versions of LLVM after 22 begin every kernel by zeroing an SGPR pair, and then "
                 "`v_nop` and a `global_prefetch_b8` through that pair, so that its first vector "
                 "memory instruction is in no clause. The sequence has changed several times, so "
                 "any prefetch or cache operation will do if only scalar ALU instructions and "
                 "`v_nop` come before it. This is reported only under --strict, and only for a "
                 "kernel with a descriptor.",
                 "LLVM pull requests 208467 and 210874; ROCm/rocm-libraries pull request 10776"),
        .message = "the kernel starts its work without a lone prefetch first",
        WLS_ROWS({.demand = WLS_DEMAND_ANY,
                  .start = WLS_AT_KERNEL_ENTRY,
                  .consumer = {IS_ANYTHING, .is_not = IS_SALU | IS_V_NOP | IS_PREFETCH},
                  .clock = WLS_NEVER,
                  .ended_by = {IS_PREFETCH},
                  .remedy = &entry_prologue}),
    },
};

const wls_hazard_table wls_gfx12_hazards = {hazards, WLS_COUNT_OF(hazards)};
