/* Wait states of GCN and CDNA (gfx803 to gfx950), but for those of matrix instructions. */
#include "check/hazards/rule.h"

enum {
    CDNA3_ON = WLS_GFX942 | WLS_GFX950,
    BEFORE_CDNA3 = WLS_GCN & ~CDNA3_ON,
};

#define IS_VECTOR (IS_VALU | IS_VMEM | IS_DS | IS_EXPORT)
#define WRITES_SOME_LANES (IS_DPP | IS_WRITE_LANE | IS_PERMLANE)

static const wls_remedy rewrite_vcc = {
    .cure = {WLS_CURE_INSERT, .text = "s_mov_b64 vcc, vcc"},
    .inserts = {IS_SALU | WRITES_ALL_OF_VCC},
};

static const wls_hazard hazards[] = {
    {
        WLS_RULE(
            "valu-sgpr-vmem", WLS_GCN,
            "a vector memory instruction reads an SGPR too soon after a VALU wrote it",
            "The hardware assumes that no vector memory instruction depends on a scalar "
            "result of the vector ALU, so it may use the old descriptor, address or offset. "
            "Leave 5 wait states after a VALU writes an SGPR or VCC that the instruction "
            "names. Scalar loads are exempt. LLVM also pads after `v_cmpx` for the EXEC that "
            "every such instruction reads. AMD's guides do not list that, and neither Mesa nor "
            "MIOpen's kernels leave a gap, so it is only a warning." WLS_UNLESS_REWRITTEN,
            WLS_GUIDES "; " WLS_LLVM("checkVMEMHazards") "; " WLS_MESA),
        WLS_ROWS(WLS_SCALAR_RESULT(WLS_GCN, IN_SCALAR, IS_VMEM, READ_AS_SOURCE, 5),
                 {.demand = WLS_DEMAND_USUAL,
                  .doubt = "LLVM pads for a register that the text does not name, but AMD's guides "
                           "and Mesa do not",
                  .producer = {IS_VALU, WRITES, IN_SCALAR},
                  .consumer = {IS_VMEM, READ_UNASKED, IN_SCALAR},
                  .need = 5}),
    },
    {
        WLS_RULE("lane-select", WLS_GCN, "a lane number is used too soon after a VALU wrote it",
                 "`v_readlane` and `v_writelane` fetch their lane number early. Leave 4 wait "
                 "states after a VALU writes the SGPR or VCC that holds it." WLS_UNLESS_REWRITTEN,
                 WLS_GUIDES "; " WLS_LLVM("checkRWLaneHazards")),
        WLS_ROWS(WLS_SCALAR_RESULT(WLS_GCN, IN_SCALAR, IS_READ_LANE | IS_WRITE_LANE, READ_AS_B, 4)),
    },
    {
        WLS_RULE("vcc-div-fmas", WLS_GCN, "v_div_fmas comes too soon after a VALU wrote VCC",
                 "`v_div_fmas` reads VCC to decide whether to scale its result. Leave 4 wait "
                 "states after any VALU writes VCC, `v_div_scale` included.",
                 WLS_GUIDES "; " WLS_LLVM("checkDivFMasHazards")),
        WLS_ROWS({.producer = {IS_VALU, WRITES, IN_VCC}, .consumer = {IS_DIV_FMAS}, .need = 4}),
    },
    {
        WLS_RULE("vgpr-dpp", WLS_GCN, "DPP reads a VGPR too soon after a VALU wrote it",
                 "DPP moves its first source between lanes before a fresh result can be forwarded "
                 "to it. Leave 2 wait states after a VALU writes that VGPR. LLVM also pads for the "
                 "other sources and the old destination, and after loads; that is reported only "
                 "under --strict.",
                 WLS_GUIDES "; " WLS_MESA "; " WLS_LLVM("checkDPPHazards")),
        WLS_ROWS({.producer = {IS_VALU, WRITES, IN_VGPR},
                  .consumer = {IS_DPP, READ_AS_A, IN_VGPR},
                  .need = 2},
                 {.demand = WLS_DEMAND_LLVM,
                  .producer = {IS_VECTOR, WRITES, IN_VGPR},
                  .consumer = {IS_DPP, READS | WRITES, IN_VGPR},
                  .need = 2}),
    },
    {
        WLS_RULE("exec-dpp", WLS_GCN, "DPP comes too soon after a VALU wrote EXEC",
                 "The vector ALU does not forward EXEC to DPP. Leave 5 wait states after `v_cmpx` "
                 "or another VALU writes EXEC. Scalar writes of EXEC are exempt.",
                 WLS_GUIDES "; " WLS_LLVM("checkDPPHazards")),
        WLS_ROWS({.producer = {IS_VALU, WRITES, IN_EXEC}, .consumer = {IS_DPP}, .need = 5}),
    },
    {
        WLS_RULE("setreg-getreg", WLS_GCN, "a hardware register is read too soon after s_setreg",
                 "Leave 2 wait states between `s_setreg` and an `s_getreg` of the same hardware "
                 "register, whichever bits each of them names.",
                 WLS_LLVM("checkGetRegHazards") "; " WLS_MESA),
        WLS_ROWS(
            {.producer = {IS_SETREG}, .consumer = {IS_GETREG}, .relation = WLS_ALIKE, .need = 2}),
    },
    {
        WLS_RULE("setreg-setreg", WLS_GCN, "a hardware register is set again too soon",
                 "Leave 2 wait states between two `s_setreg` of the same hardware register, "
                 "whichever bits each of them names.",
                 WLS_LLVM("checkSetRegHazards") "; " WLS_MESA),
        WLS_ROWS(
            {.producer = {IS_SETREG}, .consumer = {IS_SETREG}, .relation = WLS_ALIKE, .need = 2}),
    },
    {
        WLS_RULE("setreg-rfe", WLS_GCN, "a trap handler returns straight after setting TRAPSTS",
                 "Leave 1 wait state between an `s_setreg` of TRAPSTS and `s_rfe`.",
                 WLS_GUIDES "; " WLS_LLVM("checkRFEHazards")),
        WLS_ROWS({.producer = {SETS_TRAP_STATUS}, .consumer = {IS_RFE}, .need = 1}),
    },
    {
        WLS_RULE("m0-message", WLS_GCN, "a message or GDS access comes straight after M0 is set",
                 "`s_sendmsg`, `s_sendmsghalt`, `s_ttracedata` and GDS and GWS instructions pass "
                 "M0 on. Leave 1 wait state after a scalar instruction writes it.",
                 WLS_GUIDES "; " WLS_LLVM("checkReadM0Hazards")),
        WLS_ROWS({.producer = {IS_SALU, WRITES, IN_M0}, .consumer = {SENDS_M0}, .need = 1}),
    },
    {
        WLS_RULE("m0-movrel", WLS_GFX9, "M0 is used as an index straight after it is set",
                 "`s_movrels`, `s_movreld`, `v_interp_*` and `ds_*_addtid` take an index or a base "
                 "from M0. Leave 1 wait state after a scalar instruction writes it.",
                 WLS_GUIDES "; " WLS_LLVM("checkReadM0Hazards")),
        WLS_ROWS({.producer = {IS_SALU, WRITES, IN_M0}, .consumer = {INDEXES_BY_M0}, .need = 1}),
    },
    {
        WLS_RULE(
            "m0-lds", WLS_GFX9, "M0 is used as an LDS address straight after it is set",
            "Transfers between memory and LDS, and the `lds_direct` source, take their LDS address "
            "from M0. Leave 1 wait state after a scalar instruction writes it. Ordinary `ds_*` "
            "instructions are exempt. LLVM also pads a buffer load into LDS, which AMD's guides do "
            "not list and AMD's own kernels leave unpadded; that is only a warning.",
            WLS_GUIDES "; " WLS_LLVM("checkReadM0Hazards") "; " WLS_MESA),
        WLS_ROWS({.producer = {IS_SALU, WRITES, IN_M0},
                  .consumer = {ADDRESSES_LDS_BY_M0, .is_not = IS_BUFFER_LOAD},
                  .need = 1},
                 {.demand = WLS_DEMAND_USUAL,
                  .doubt = "LLVM pads a buffer load into LDS too, but AMD's guides and Mesa do not",
                  .producer = {IS_SALU, WRITES, IN_M0},
                  .consumer = {ADDRESSES_LDS_BY_M0},
                  .need = 1}),
    },
    {
        WLS_RULE("wide-store-data", WLS_GCN, "the data of a wide store is overwritten too soon",
                 "A flat, global, scratch or buffer store or atomic reads data past its first 64 "
                 "bits late. Leave 1 wait state (2 on gfx942 and gfx950) before a VALU overwrites "
                 "any of it. A buffer store whose soffset is a register is exempt, but see "
                 "`wide-store-soffset`. AMD's guides also ask for 1 wait state before a load "
                 "overwrites the data, and after an image store with a 128-bit descriptor; that is "
                 "reported only under --strict.",
                 WLS_GUIDES "; " WLS_LLVM("createsVALUHazard")),
        WLS_ROWS({.families = BEFORE_CDNA3,
                  .producer = {IS_WIDE_STORE, READ_AS_DATA, IN_VECTOR},
                  .consumer = {IS_VALU, WRITES, IN_VECTOR},
                  .need = 1},
                 {.families = CDNA3_ON,
                  .producer = {IS_WIDE_STORE, READ_AS_DATA, IN_VECTOR},
                  .consumer = {IS_VALU, WRITES, IN_VECTOR},
                  .need = 2},
                 {.demand = WLS_DEMAND_ANY,
                  .producer = {IS_WIDE_STORE | IS_WIDE_IMAGE_STORE, READ_AS_DATA, IN_VECTOR},
                  .consumer = {IS_VECTOR, WRITES, IN_VECTOR},
                  .need = 1}),
    },
    {
        WLS_RULE("wide-store-soffset", CDNA3_ON,
                 "the data of a wide buffer store is overwritten in the next slot",
                 "AMD's guides exempt a buffer store whose soffset is a register from "
                 "`wide-store-data`, but corrupt stores were seen on gfx950. Leave 1 wait state "
                 "before a VALU overwrites its data. LLVM 22 leaves none.",
                 "LLVM pull request 197267"),
        WLS_ROWS({.producer = {IS_WIDE_SOFFSET_STORE, READ_AS_DATA, IN_VECTOR},
                  .consumer = {IS_VALU, WRITES, IN_VECTOR},
                  .need = 1}),
    },
    {
        WLS_RULE("trans-forward", CDNA3_ON, "a transcendental result is read in the next slot",
                 "`v_exp`, `v_log`, `v_rcp`, `v_rsq`, `v_sqrt`, `v_sin` and `v_cos` run on a unit "
                 "of their own, which cannot forward to the rest of the vector ALU. Leave 1 wait "
                 "state before any other VALU reads the result, as one does that replaces only "
                 "some of its bits. LLVM also pads before a write to only some of its lanes; that "
                 "is reported only under --strict.",
                 WLS_GUIDES "; " WLS_LLVM("checkVALUHazards")),
        WLS_ROWS(
            {.producer = {IS_TRANS, WRITES, IN_VGPR},
             .consumer = {IS_VALU, READS, IN_VGPR, .is_not = IS_TRANS},
             .need = 1},
            {.producer = {IS_TRANS, WRITES, IN_VGPR},
             .consumer = {IS_VALU, WRITE_PART, IN_VGPR, .is_not = IS_TRANS | WRITES_SOME_LANES},
             .need = 1},
            {.demand = WLS_DEMAND_LLVM,
             .producer = {IS_TRANS, WRITES, IN_VGPR},
             .consumer = {IS_VALU, WRITE_PART, IN_VGPR, .is_not = IS_TRANS},
             .need = 1}),
    },
    {
        WLS_RULE("dst-sel-forward", CDNA3_ON, "a partial result is used in the next slot",
                 "A result that SDWA's `dst_sel`, a destination `op_sel`, `v_fma_mixhi_f16` or an "
                 "fp8 or fp4 conversion moves to part of a VGPR is not forwarded. Leave 1 wait "
                 "state before a VALU reads that VGPR, or writes it, which reads it for ECC. "
                 "AMD's guides name only results that change their bit position. So after "
                 "`v_fma_mixlo_f16`, which LLVM singles out, this is a warning. After `dst_sel` "
                 "BYTE_0 or WORD_0 it is reported only under --strict, though `fix` cures it. So "
                 "is the wait state that LLVM 22 leaves after most packed instructions, which "
                 "`fix` leaves out.",
                 WLS_GUIDES "; LLVM pull request 100276; " WLS_LLVM("getDstSelForwardingOperand")),
        WLS_ROWS({.producer = {HAS_MOVED_RESULT, WRITES, IN_VGPR},
                  .consumer = {IS_VALU, READS | WRITES, IN_VGPR},
                  .need = 1},
                 {.demand = WLS_DEMAND_USUAL,
                  .doubt = "LLVM pads after this, but AMD's guides name only results that move",
                  .producer = {IS_MIX_LOW, WRITES, IN_VGPR},
                  .consumer = {IS_VALU, READS | WRITES, IN_VGPR},
                  .need = 1},
                 {.demand = WLS_DEMAND_REPAIR,
                  .producer = {HAS_LOW_RESULT, WRITES, IN_VGPR},
                  .consumer = {IS_VALU, READS | WRITES, IN_VGPR},
                  .need = 1},
                 {.demand = WLS_DEMAND_LLVM,
                  .producer = {HAS_PACKED_RESULT, WRITES, IN_VGPR},
                  .consumer = {IS_VALU, READS | WRITES, IN_VGPR},
                  .need = 1}),
    },
    {
        WLS_RULE("valu-sgpr-valu", CDNA3_ON, "a VALU reads an SGPR too soon after a VALU wrote it",
                 "Leave 2 wait states between a VALU that writes an SGPR, VCC or EXEC and a VALU "
                 "that reads it as data. AMD's guides need none for a carry in and do not mention "
                 "the mask of `v_cndmask`; LLVM pads both, which is reported only under "
                 "--strict." WLS_UNLESS_REWRITTEN,
                 WLS_GUIDES "; " WLS_LLVM("checkVALUHazards")),
        WLS_ROWS(WLS_SCALAR_RESULT(CDNA3_ON, IN_SCALAR, IS_VALU, READ_AS_SOURCE, 2),
                 {.demand = WLS_DEMAND_LLVM,
                  .producer = {IS_VALU, WRITES, IN_SCALAR},
                  .consumer = {IS_VALU, READ_AS_MASK, IN_SCALAR},
                  .need = 2}),
    },
    {
        WLS_RULE("exec-lane", CDNA3_ON, "a lane is picked too soon after a VALU wrote EXEC",
                 "Leave 4 wait states between a VALU that writes EXEC and `v_readlane`, "
                 "`v_readfirstlane` or `v_writelane`." WLS_UNLESS_REWRITTEN,
                 WLS_GUIDES "; " WLS_LLVM("checkVALUHazards")),
        WLS_ROWS(WLS_SCALAR_RESULT(CDNA3_ON, IN_EXEC, IS_READ_LANE | IS_WRITE_LANE, 0, 4)),
    },
    {
        WLS_RULE("vgpr-readlane", CDNA3_ON, "a lane is read straight after a VALU wrote the VGPR",
                 "Leave 1 wait state between a VALU that writes a VGPR and a `v_readlane` or "
                 "`v_readfirstlane` of it.",
                 WLS_GUIDES "; " WLS_LLVM("checkVALUHazards")),
        WLS_ROWS({.producer = {IS_VALU, WRITES, IN_VGPR},
                  .consumer = {IS_READ_LANE, READ_AS_A, IN_VGPR},
                  .need = 1}),
    },
    {
        WLS_RULE("vgpr-permlane", WLS_GFX950, "lanes are swapped too soon after a VALU wrote them",
                 "Leave 2 wait states between a VALU that writes a VGPR and a "
                 "`v_permlane16_swap` or `v_permlane32_swap` that has it as either operand.",
                 WLS_LLVM("checkPermlaneHazards")),
        WLS_ROWS({.producer = {IS_VALU, WRITES, IN_VGPR},
                  .consumer = {IS_PERMLANE, READS | WRITES, IN_VGPR},
                  .need = 2}),
    },
    {
        WLS_RULE("cmpx-permlane-ws", WLS_GFX950, "lanes are swapped too soon after v_cmpx",
                 "Leave 4 wait states between `v_cmpx` and `v_permlane16_swap` or "
                 "`v_permlane32_swap`.",
                 WLS_LLVM("checkPermlaneHazards")),
        WLS_ROWS({.producer = {IS_CMPX}, .consumer = {IS_PERMLANE}, .need = 4}),
    },
    {
        WLS_RULE("vccz-source", WLS_GCN, "vccz or execz is read too soon after a VALU changed it",
                 "Leave 5 wait states between a VALU that writes VCC or EXEC and a VALU that has "
                 "`vccz` or `execz` as a source. Branches on them are exempt. Compilers never use "
                 "these sources, and have no such rule.",
                 WLS_GUIDES),
        WLS_ROWS({.producer = {IS_VALU, WRITES, IN_VCC | IN_EXEC},
                  .consumer = {READS_ZERO_FLAG, .is_not = IS_SALU},
                  .need = 5}),
    },
    {
        WLS_RULE("stale-vccz", WLS_GCN, "vccz is tested after only half of VCC was written",
                 "The bit that says whether VCC is zero is updated only when all of VCC is "
                 "written at once. After a write of `vcc_lo` or `vcc_hi`, `s_cbranch_vccz` and "
                 "`s_cbranch_vccnz` go by the old value, however long they wait. Put "
                 "`s_mov_b64 vcc, vcc` between them.",
                 "partialVCCWritesUpdateVCCZ in LLVM's SIInsertWaitcnts.cpp"),
        .message = "this tests vccz, which a write to half of VCC has left out of date",
        .note = "only a write of all of VCC updates vccz, so no distance is enough",
        WLS_ROWS({.producer = {WRITES_HALF_OF_VCC, WRITES, IN_VCC},
                  .consumer = {IS_BRANCH | READS_ZERO_FLAG, READS, IN_VCC},
                  .clock = WLS_NEVER,
                  .ended_by = {WRITES_ALL_OF_VCC | LEAVES_FUNCTION},
                  .remedy = &rewrite_vcc}),
    },
    {
        WLS_RULE("vskip-vector", WLS_GCN, "a vector instruction comes too soon after VSKIP is set",
                 "Bit 28 of MODE makes the wave skip vector instructions. Leave 2 wait states "
                 "between an `s_setreg` that covers this bit and any vector instruction.",
                 WLS_GUIDES "; " WLS_MESA),
        WLS_ROWS({.producer = {SETS_VSKIP}, .consumer = {IS_VECTOR}, .need = 2}),
    },
    {
        WLS_RULE("setvskip-getreg", WLS_GCN, "MODE is read too soon after s_setvskip",
                 "Leave 2 wait states between `s_setvskip` and an `s_getreg` of MODE.", WLS_GUIDES),
        WLS_ROWS(
            {.producer = {IS_SETVSKIP}, .consumer = {IS_GETREG}, .relation = WLS_ALIKE, .need = 2}),
    },
    {
        WLS_RULE("vcc-alias", WLS_GFX9 &BEFORE_CDNA3,
                 "VCC is read as data straight after a VALU wrote it by name",
                 "The dependency check does not see that VCC by name, as a 32-bit compare or add "
                 "writes it, and VCC by register number are the same. AMD's guides ask for 1 wait "
                 "state before a VALU reads it as data; a carry in needs none. No compiler pads "
                 "this, so it is reported only under --strict. On gfx942 and gfx950, "
                 "`valu-sgpr-valu` covers it.",
                 WLS_GUIDES),
        WLS_ROWS({.demand = WLS_DEMAND_ANY,
                  .producer = {IS_SHORT_VALU, WRITES, IN_VCC},
                  .consumer = {IS_VALU, READ_AS_SOURCE, IN_VCC},
                  .need = 1}),
    },
    {
        WLS_RULE("soft-clause", WLS_GCN | WLS_GFX1010 | WLS_GFX1250,
                 "a run of memory instructions cannot be replayed after a page fault",
                 "With xnack on, the hardware may run an unbroken sequence of scalar memory "
                 "instructions again from its start, and before gfx10 a sequence of vector memory "
                 "instructions too. Once a member has a result, no store may join the run, and no "
                 "member may overwrite a register that any member reads. Any other instruction "
                 "ends the run, but a label does not. This is an error with xnack on, and a "
                 "warning when the target leaves xnack unspecified.",
                 WLS_LLVM("checkSoftClauseHazards") "; " WLS_MESA),
        WLS_ROWS(
            {.consumer = {IS_SMEM}, .need = 1, .own_code = WLS_OWN_CLAUSE},
            {.families = WLS_GCN, .consumer = {IS_VMEM}, .need = 1, .own_code = WLS_OWN_CLAUSE}),
    },
    {
        WLS_RULE("shift64-last-vgpr", WLS_GFX90A | CDNA3_ON,
                 "a 64-bit shift takes its amount from the last VGPR of an allocation",
                 "`v_lshlrev_b64`, `v_lshrrev_b64` and `v_ashrrev_i64` go wrong when their amount "
                 "is in v7, v15, v23 and so on, and the next VGPR does not belong to the "
                 "wave. " WLS_OWNED_VGPRS " No wait helps: keep the amount in another register, or "
                 "allocate more. LLVM 22 avoids this only on gfx90a.",
                 WLS_LLVM("fixShift64HighRegBug") "; LLVM pull request 183839"),
        .message = "the shift amount is in what may be the last VGPR that the wave owns",
        .note = "no wait helps: keep the amount in another register, or allocate more VGPRs",
        WLS_ROWS({.consumer = {IS_SHIFT64}, .own_code = WLS_OWN_LAST_VGPR}),
    },
};

const wls_hazard_table wls_gcn_hazards = {hazards, WLS_COUNT_OF(hazards)};
