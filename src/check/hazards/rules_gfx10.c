/* Hazards that came with gfx10. Most do not fade with time, and last until some event. */
#include "check/hazards/rule.h"

#define SCALAR_RESULT {IS_SALU | IS_SMEM, WRITE_RESULT, IN_SCALAR}
#define SOURCES_READ (ZEROES(WLS_CNT_VM_VSRC) | ZEROES_ALL_COUNTERS)

static const wls_remedy wait_for_sources = {
    .cure = {WLS_CURE_WAIT, .wait = {ZEROES(WLS_CNT_VM_VSRC)}},
};
static const wls_remedy wait_for_stores = {
    .cure = {WLS_CURE_WAIT, .wait = {ZEROES(WLS_CNT_STORE)}},
};
static const wls_remedy scalar_move = {
    .cure = {WLS_CURE_INSERT, .text = "s_mov_b32 null, 0"},
    .inserts = {IS_SALU, SALU_WORKS},
};
static const wls_remedy vector_move = {
    .cure = {WLS_CURE_INSERT, .text = "v_nop"},
    .copies_source = true,
    .inserts = {IS_VALU},
};

#define IS_LDS_DMA ADDRESSES_LDS_BY_M0
#define PLAIN_DS IS_DS
#define PLAIN_VMEM IS_VMEM, .is_not = IS_FLAT | IS_LDS_DMA
#define LLVM_DS (IS_DS | IS_LDS_DMA)
#define LLVM_VMEM IS_VMEM, .is_not = IS_LDS_DMA
#define MESA_VMEM IS_VMEM, .is_not = IS_FLAT

/* The two rows of "`first`, a branch, `second`". */
/* clang-format off */
#define ACROSS_BRANCH(level, first, second)                                                        \
    {.demand = (level), .producer = {first}, UNTIL_NEXT_ACCESS, .passed_on_by = IS_BRANCH},        \
    {.demand = (level), .consumer = {second}, UNTIL_NEXT_ACCESS, .remedy = &wait_for_stores}
/* clang-format on */
#define UNTIL_NEXT_ACCESS                                                                          \
    .clock = WLS_NEVER, .ended_on = ZEROES(WLS_CNT_STORE), .ended_by = {IS_VMEM | IS_DS}

/* A row of `vmem-sgpr-war` for the accesses that `counter` counts. */
#define UNTIL_COUNTED(counter, is, left_out)                                                       \
    {.producer = {is, READS, IN_SCALAR, .is_not = (left_out)},                                     \
     .consumer = SCALAR_RESULT,                                                                    \
     .clock = WLS_NEVER,                                                                           \
     .ended_on = SOURCES_READ | ZEROES(counter),                                                   \
     .ended_by = {IS_VALU},                                                                        \
     .remedy = &wait_for_sources}

static const wls_hazard hazards[] = {
    {
        WLS_RULE("vmem-sgpr-war", WLS_GFX1010,
                 "an SGPR is overwritten while a memory instruction may have yet to read it",
                 "A vector memory or LDS instruction reads its SGPRs, M0 and EXEC late, and a "
                 "scalar instruction can overwrite them first. Put any VALU, `vm_vsrc(0)`, or a "
                 "wait for zero on the access's own counter between them. LLVM takes only "
                 "`s_waitcnt 0` for that last cure, and Mesa also guards the EXEC write of "
                 "`s_*_saveexec`; both are reported only under --strict.",
                 WLS_LLVM("fixVMEMtoScalarWriteHazards") "; " WLS_MESA),
        WLS_ROWS(UNTIL_COUNTED(WLS_CNT_LOAD, IS_VMEM, IS_PURE_STORE),
                 UNTIL_COUNTED(WLS_CNT_STORE, IS_PURE_STORE, 0),
                 UNTIL_COUNTED(WLS_CNT_DS, IS_DS | IS_FLAT, 0),
                 {.demand = WLS_DEMAND_LLVM,
                  .producer = {IS_VMEM | IS_DS, READS, IN_SCALAR},
                  .consumer = SCALAR_RESULT,
                  .clock = WLS_NEVER,
                  .ended_on = SOURCES_READ,
                  .ended_by = {IS_VALU},
                  .remedy = &wait_for_sources},
                 {.demand = WLS_DEMAND_ANY,
                  .producer = {IS_VMEM | IS_DS, READS, IN_SCALAR},
                  .consumer = {IS_SALU, WRITE_UNASKED, IN_SCALAR},
                  .clock = WLS_NEVER,
                  .ended_on = SOURCES_READ,
                  .ended_by = {IS_VALU},
                  .remedy = &wait_for_sources}),
    },
    {
        WLS_RULE("smem-sgpr-war", WLS_GFX1010,
                 "a VALU overwrites an SGPR that a scalar load may have yet to read",
                 "Between a scalar memory instruction and a VALU that overwrites one of its "
                 "SGPRs, put `lgkmcnt(0)` or any scalar instruction that does work, such as "
                 "`s_mov_b32 null, 0`. Branches, nops and other waits do not help.",
                 WLS_LLVM("fixSMEMtoVectorWriteHazards") "; " WLS_MESA),
        WLS_ROWS({.producer = {IS_SMEM, READS, IN_SCALAR},
                  .consumer = {IS_VALU, WRITES, IN_SCALAR},
                  .clock = WLS_NEVER,
                  .ended_on = ZEROES(WLS_CNT_DS) | SALU_WORKS,
                  .remedy = &scalar_move}),
    },
    {
        WLS_RULE("exec-war", WLS_GFX1010,
                 "a VALU overwrites EXEC while another unit may have yet to read it",
                 "After a scalar or memory instruction reads EXEC, as every vector memory "
                 "instruction does, `v_cmpx` can overwrite it too early. Put `sa_sdst(0)`, or a "
                 "VALU with a scalar result, between them.",
                 WLS_LLVM("fixVcmpxExecWARHazard") "; " WLS_MESA),
        WLS_ROWS({.producer = {IS_ANYTHING, READS, IN_EXEC, .is_not = IS_VALU},
                  .consumer = {IS_VALU, WRITES, IN_EXEC},
                  .clock = WLS_NEVER,
                  .ended_on = ZEROES(WLS_CNT_SA_SDST) | VALU_WRITES_SCALAR,
                  .remedy = WLS_WAIT_FOR_ZERO(ZEROES(WLS_CNT_SA_SDST))}),
    },
    {
        WLS_RULE("cmpx-permlane", WLS_GFX1010 | WLS_GFX11 | WLS_GFX12,
                 "v_permlane is the first VALU after v_cmpx",
                 "A `v_permlane*` that follows `v_cmpx` with no VALU between them may use the old "
                 "EXEC. Put a VALU between them, such as a move of a register onto itself. gfx1010 "
                 "discards `v_nop`, so it does not count there. LLVM does not count it on later "
                 "chips either, which is reported only under --strict.",
                 WLS_LLVM("fixVcmpxPermlaneHazards") "; " WLS_MESA),
        WLS_ROWS({.families = WLS_GFX1010,
                  .producer = {IS_CMPX},
                  .consumer = {IS_PERMLANE},
                  .clock = WLS_NEVER,
                  .ended_by = {IS_VALU, .is_not = IS_V_NOP},
                  .remedy = &vector_move},
                 {.families = WLS_GFX11 | WLS_GFX12,
                  .producer = {IS_CMPX},
                  .consumer = {IS_PERMLANE},
                  .clock = WLS_NEVER,
                  .ended_by = {IS_VALU},
                  .remedy = &vector_move},
                 {.families = WLS_GFX11 | WLS_GFX12,
                  .demand = WLS_DEMAND_LLVM,
                  .producer = {IS_CMPX},
                  .consumer = {IS_PERMLANE},
                  .clock = WLS_NEVER,
                  .ended_by = {IS_VALU, .is_not = IS_V_NOP},
                  .remedy = &vector_move}),
    },
    {
        WLS_RULE(
            "lds-branch-vmem", WLS_GFX1010,
            "an LDS and a vector memory access have only a branch between them",
            "When a branch instruction, taken or not, lies between an LDS access and the next "
            "vector memory access, or the other way round, the second can overtake the "
            "first. Put `s_waitcnt_vscnt null, 0` between them, even with no store in sight. "
            "LLVM and Mesa differ on which of the two kinds `flat_*` and loads into LDS are, so "
            "those are reported only under --strict.",
            WLS_LLVM("fixLdsBranchVmemWARHazard") "; " WLS_MESA),
        .note = "a branch lies between the two accesses, so the second can overtake the first",
        WLS_ROWS(ACROSS_BRANCH(WLS_DEMAND_AGREED, PLAIN_DS, PLAIN_VMEM),
                 ACROSS_BRANCH(WLS_DEMAND_AGREED, PLAIN_VMEM, PLAIN_DS),
                 ACROSS_BRANCH(WLS_DEMAND_LLVM, LLVM_DS, LLVM_VMEM),
                 ACROSS_BRANCH(WLS_DEMAND_LLVM, LLVM_VMEM, LLVM_DS),
                 ACROSS_BRANCH(WLS_DEMAND_ANY, PLAIN_DS, MESA_VMEM),
                 ACROSS_BRANCH(WLS_DEMAND_ANY, MESA_VMEM, PLAIN_DS)),
    },
    {
        WLS_RULE("fp-atomic-denorm", WLS_GFX10,
                 "the denormal mode changes too soon after a floating-point atomic",
                 "The atomic may run in the new mode. Put 3 wait states, any VALU or any counter "
                 "wait between it and `s_denorm_mode`.",
                 WLS_LLVM("checkFPAtomicToDenormModeHazard") "; " WLS_MESA),
        WLS_ROWS({.producer = {IS_FP_ATOMIC},
                  .consumer = {IS_DENORM_MODE},
                  .need = 3,
                  .ended_on = WAITS_ON_COUNTER,
                  .ended_by = {IS_VALU}}),
    },
    {
        WLS_RULE("nsa-vmem", WLS_GFX1010, "a buffer access comes straight after a long image one",
                 "Leave 1 wait state between an image instruction with a list of six or more "
                 "addresses (NSA), and a buffer instruction whose offset has bit 1 or 2 set.",
                 WLS_LLVM("checkNSAtoVMEMHazard") "; " WLS_MESA),
        WLS_ROWS({.producer = {IS_LONG_NSA}, .consumer = {HAS_UNALIGNED_OFFSET}, .need = 1}),
    },
    {
        WLS_RULE("writelane-nsa", WLS_GFX1010,
                 "an image instruction with an address list comes straight after v_writelane",
                 "Mesa leaves 1 wait state between `v_writelane` and an image instruction with a "
                 "list of addresses (NSA). LLVM does not, so this is reported only under --strict.",
                 WLS_MESA),
        WLS_ROWS({.demand = WLS_DEMAND_ANY,
                  .producer = {IS_WRITE_LANE},
                  .consumer = {IS_NSA},
                  .need = 1}),
    },
    {
        WLS_RULE("exec-nsa", WLS_GFX10, "a long image instruction comes straight after EXEC is set",
                 "An image instruction with a list of six or more addresses (NSA) can hang if a "
                 "scalar instruction just before it turns lanes back on. Mesa leaves 1 wait "
                 "state. LLVM does not, so this is reported only under --strict.",
                 WLS_MESA),
        WLS_ROWS({.demand = WLS_DEMAND_ANY,
                  .producer = {SETS_EXEC},
                  .consumer = {IS_LONG_NSA},
                  .need = 1}),
    },
    {
        WLS_RULE("branch-offset-3f", WLS_GFX1010, "a branch has an offset of 0x3f",
                 "A branch whose encoded offset is 0x3f goes wrong. An `s_nop` after it changes "
                 "the offset. The assembler adds one itself for a branch to a label, so this is "
                 "found only in machine code and in branches by number.",
                 "FeatureOffset3fBug in LLVM's AMDGPU.td"),
        .message = "the branch's offset is 0x3f, which this chip gets wrong",
        WLS_ROWS({.consumer = {IS_BRANCH}, .own_code = WLS_OWN_BRANCH_OFFSET}),
    },
};

const wls_hazard_table wls_gfx10_hazards = {hazards, WLS_COUNT_OF(hazards)};
