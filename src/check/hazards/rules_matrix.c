/* Wait states around MFMA and dot products (gfx908 to gfx950).
 *
 * An MFMA computes D = A * B + C over several passes, and the hardware hardly tracks it. */
#include "check/hazards/rule.h"

enum {
    CDNA3_ON = WLS_GFX942 | WLS_GFX950,
    CDNA2_ON = WLS_GFX90A | CDNA3_ON,
    CDNA = WLS_GFX908 | CDNA2_ON,
};

#define IS_MEMORY (IS_VMEM | IS_DS | IS_EXPORT)
#define MFMA_RESULT {IS_MFMA, WRITES, IN_VECTOR}

/* clang-format off */
/* The columns follow wls_matrix_shape:
 *                       XDL passes      SGEMM passes  DGEMM
 *                       2  4   8  16    2   8  16     4x4 16x16 */
static const wls_state_table same_c[] = {
    {CDNA3_ON,   {0,     2, 0,  0,  0,   2,  0,  0,    0,  0}}, {0}};
static const wls_state_table same_c_same_opcode[] = {
    {CDNA2_ON,   {0,     0, 0,  0,  0,   0,  0,  0,    4,  0}}, {0}};
static const wls_state_table c_of_xdl[] = {
    {WLS_GFX908, {0,     2, 0,  2,  2,   0,  0,  0,    0,  0}},
    {WLS_GFX90A, {0,     2, 0,  8, 16,   0,  0,  0,    0,  0}},
    {WLS_GFX942, {0,     3, 5,  9, 17,   0,  0,  0,    0,  0}},
    {WLS_GFX950, {0,     4, 6, 10, 18,   0,  0,  0,    0,  0}}, {0}};
static const wls_state_table c_of_xdl_by_guide[] = {
    {CDNA3_ON,   {0,     0, 0,  0,  0,   2,  8, 16,    0,  0}}, {0}};
static const wls_state_table c_of_others[] = {
    {WLS_GFX90A, {0,     3, 0,  9, 17,   0,  0,  0,    4,  9}},
    {WLS_GFX942, {0,     3, 5,  9, 17,   2,  8, 16,    4,  9}},
    {WLS_GFX950, {0,     3, 6, 10, 18,   2,  8, 16,    4, 17}}, {0}};
static const wls_state_table alu_read[] = {
    {WLS_GFX908, {0,     4, 0,  4,  4,   0,  0,  0,    0,  0}},
    {WLS_GFX90A, {0,     5, 0, 11, 19,   0,  0,  0,    6, 11}},
    {WLS_GFX942, {0,     5, 7, 11, 19,   4, 10, 18,    6, 11}},
    {WLS_GFX950, {0,     5, 8, 12, 20,   4, 10, 18,    6, 19}}, {0}};
static const wls_state_table memory_read[] = {
    {WLS_GFX90A, {0,     5, 0, 11, 19,   0,  0,  0,    9, 18}},
    {WLS_GFX942, {0,     5, 7, 11, 19,   4, 10, 18,    9, 18}},
    {WLS_GFX950, {0,     5, 8, 12, 20,   4, 10, 18,    9, 18}}, {0}};
static const wls_state_table overwrite_d[] = {
    {WLS_GFX908, {0,     1, 0,  7, 15,   0,  0,  0,    0,  0}},
    {WLS_GFX90A, {0,     5, 0, 11, 19,   0,  0,  0,    6, 11}},
    {WLS_GFX942, {0,     5, 7, 11, 19,   4, 10, 18,    6, 11}},
    {WLS_GFX950, {0,     5, 8, 12, 20,   4, 10, 18,    6, 11}}, {0}};
static const wls_state_table overwrite_c[] = {
    {WLS_GFX908, {0,     0, 0,  5, 13,   0,  0,  0,    0,  0}},
    {CDNA2_ON,   {0,     1, 3,  7, 15,   0,  0,  0,    0,  0}}, {0}};
static const wls_state_table accumulator_read[] = {
    {WLS_GFX908, {0,     4, 0, 10, 18,   0,  0,  0,    0,  0}}, {0}};
/* clang-format on */

#define XDL_RESULT_TIMES                                                                           \
    "After an MFMA of 2, 4, 8 or 16 passes, leave 5, 7, 11 or 19 wait states on gfx90a and "       \
    "gfx942, and 5, 8, 12 or 20 on gfx950. From gfx942 on, one with f32 inputs needs its passes "  \
    "plus 2. "

static const wls_hazard hazards[] = {
    {
        WLS_RULE("valu-mfma", CDNA, "an MFMA reads a register too soon after a VALU wrote it",
                 "Results of the vector ALU are not forwarded to the matrix unit. Leave 2 wait "
                 "states before an MFMA reads one, as any operand. On gfx908 the same holds for "
                 "the source of `v_accvgpr_write`.",
                 WLS_LLVM("checkMAIHazards908 and checkMAIHazards90A")),
        WLS_ROWS({.families = WLS_GFX908,
                  .producer = {IS_VALU, WRITES, IN_VGPR},
                  .consumer = {IS_MFMA | IS_ACC_WRITE, READS, IN_VGPR},
                  .need = 2},
                 {.families = CDNA2_ON,
                  .producer = {IS_VALU, WRITES, IN_VECTOR, .is_not = IS_MFMA | IS_DOT},
                  .consumer = {IS_MFMA, READS, IN_VECTOR},
                  .need = 2}),
    },
    {
        WLS_RULE("exec-mfma", CDNA, "an MFMA comes too soon after a VALU wrote EXEC",
                 "Leave 4 wait states between `v_cmpx`, or another VALU that writes EXEC, and an "
                 "MFMA. On gfx908 the same holds for `v_accvgpr_write`." WLS_UNLESS_REWRITTEN,
                 WLS_LLVM("checkMAIHazards908 and checkMAIHazards90A")),
        WLS_ROWS(WLS_SCALAR_RESULT(CDNA2_ON, IN_EXEC, IS_MFMA, 0, 4),
                 WLS_SCALAR_RESULT(WLS_GFX908, IN_EXEC, IS_MFMA | IS_ACC_WRITE, 0, 4)),
    },
    {
        WLS_RULE("mfma-same-c", CDNA2_ON, "a short MFMA's result is accumulated into too soon",
                 "An MFMA whose C is exactly the result of an earlier one mostly needs no wait "
                 "states. The exceptions are 2 after a 2-pass MFMA on gfx942 and gfx950, and 4 "
                 "between two 4x4 f64 MFMAs.",
                 WLS_LLVM("checkMAIHazards90A")),
        WLS_ROWS({.families = CDNA3_ON,
                  .producer = MFMA_RESULT,
                  .consumer = {IS_MFMA, READ_AS_C, IN_VECTOR},
                  .relation = WLS_SAME_REGISTERS,
                  .needs = same_c},
                 {.producer = {IS_DGEMM, WRITES, IN_VECTOR},
                  .consumer = {IS_DGEMM, READ_AS_C, IN_VECTOR},
                  .relation = WLS_SAME_REGISTERS | WLS_ALIKE,
                  .needs = same_c_same_opcode}),
    },
    {
        WLS_RULE("mfma-overlap-c", CDNA, "an MFMA's C overlaps a fresh result without matching it",
                 "A result is forwarded to the next MFMA only if it is exactly that one's C. For "
                 "any other overlap leave 2 wait states on gfx908. Later chips need the "
                 "producer's passes: as many on gfx90a (one more before an f64 MFMA), one more on "
                 "gfx942, and two more on gfx950 (one between a 2-pass MFMA and one with f32 or "
                 "f64 inputs). From gfx942 on, a producer with f32 inputs needs just its passes. "
                 "An f64 producer needs 4 (4x4) or 9 (16x16; 17 on gfx950). LLVM leaves none when "
                 "either of those two kinds feeds an ordinary MFMA. The CDNA3 guide asks for the "
                 "passes of the f32 kind there, which is reported only under --strict.",
                 WLS_LLVM("checkMAIHazards908 and checkMAIHazards90A") "; AMD's CDNA3 ISA guide"),
        WLS_ROWS({.producer = MFMA_RESULT,
                  .consumer = {IS_XDL, READ_AS_C, IN_VECTOR},
                  .relation = WLS_OTHER_REGISTERS,
                  .needs = c_of_xdl},
                 {.families = CDNA2_ON,
                  .producer = MFMA_RESULT,
                  .consumer = {IS_MFMA, READ_AS_C, IN_VECTOR, .is_not = IS_XDL},
                  .relation = WLS_OTHER_REGISTERS,
                  .needs = c_of_others},
                 {.families = CDNA3_ON,
                  .demand = WLS_DEMAND_ANY,
                  .producer = MFMA_RESULT,
                  .consumer = {IS_XDL, READ_AS_C, IN_VECTOR},
                  .relation = WLS_OTHER_REGISTERS,
                  .needs = c_of_xdl_by_guide}),
    },
    {
        WLS_RULE("mfma-mixed-c", CDNA3_ON, "a different MFMA accumulates into a result too soon",
                 "A result is forwarded as the next C only while the chain keeps to one opcode. "
                 "Where the opcode changes, leave as many wait states as `mfma-overlap-c` asks "
                 "for. LLVM 22 leaves none.",
                 "LLVM pull request 218363"),
        WLS_ROWS({.producer = MFMA_RESULT,
                  .consumer = {IS_XDL, READ_AS_C, IN_VECTOR},
                  .relation = WLS_SAME_REGISTERS | WLS_UNLIKE,
                  .needs = c_of_xdl},
                 {.producer = MFMA_RESULT,
                  .consumer = {IS_MFMA, READ_AS_C, IN_VECTOR, .is_not = IS_XDL},
                  .relation = WLS_SAME_REGISTERS | WLS_UNLIKE,
                  .needs = c_of_others}),
    },
    {
        WLS_RULE("mfma-src-ab", CDNA, "an MFMA multiplies by a result that is not ready",
                 "Nothing forwards a result to the A, B, index or scale of another "
                 "MFMA. " XDL_RESULT_TIMES "An f64 MFMA needs 6 (4x4) or 11 (16x16; 19 on gfx950). "
                 "On gfx908, 4 always do.",
                 WLS_LLVM("checkMAIHazards908 and checkMAIHazards90A")),
        WLS_ROWS({.producer = MFMA_RESULT,
                  .consumer = {IS_MFMA, READ_AS_FACTOR, IN_VECTOR},
                  .needs = alu_read}),
    },
    {
        WLS_RULE("mfma-result-valu", CDNA2_ON, "a VALU reads an MFMA's result before it is ready",
                 "The hardware does not hold back a VALU, `v_accvgpr_read` included, that reads "
                 "what an MFMA is still computing. " XDL_RESULT_TIMES
                 "An f64 MFMA needs 6 (4x4) or 11 (16x16; 19 on gfx950). LLVM counts a write to "
                 "part of the result as a read, which is reported only under --strict.",
                 WLS_LLVM("checkMAIVALUHazards") "; LLVM pull request 222040"),
        WLS_ROWS({.producer = MFMA_RESULT,
                  .consumer = {IS_VALU, READS, IN_VECTOR, .is_not = IS_MFMA},
                  .needs = alu_read},
                 {.families = WLS_GFX950,
                  .demand = WLS_DEMAND_LLVM,
                  .producer = {IS_DGEMM, WRITES, IN_VECTOR},
                  .consumer = {IS_VALU, WRITE_PART, IN_VECTOR},
                  .needs = alu_read}),
    },
    {
        WLS_RULE("mfma-result-mem", CDNA2_ON,
                 "a memory instruction reads an MFMA's result before it is ready",
                 "The hardware does not hold back a vector memory or LDS instruction that reads "
                 "what an MFMA is still computing. " XDL_RESULT_TIMES
                 "An f64 MFMA needs 9 (4x4) or 18 (16x16).",
                 WLS_LLVM("checkMAIVALUHazards")),
        WLS_ROWS({.producer = MFMA_RESULT,
                  .consumer = {IS_MEMORY, READS, IN_VECTOR},
                  .needs = memory_read}),
    },
    {
        WLS_RULE("mfma-result-waw", CDNA2_ON, "a register is written while an MFMA has yet to",
                 "An MFMA writes its result late, and may undo a VALU or a load that wrote the "
                 "same register after it. " XDL_RESULT_TIMES
                 "An f64 MFMA needs 6 (4x4) or 11 (16x16). Another MFMA may write it at once.",
                 WLS_LLVM("checkMAIVALUHazards")),
        WLS_ROWS({.producer = MFMA_RESULT,
                  .consumer = {IS_VALU | IS_MEMORY, WRITES, IN_VECTOR, .is_not = IS_MFMA},
                  .needs = overwrite_d}),
    },
    {
        WLS_RULE("mfma-c-war", CDNA, "an MFMA's C is overwritten before it has been read",
                 "An MFMA reads C over all its passes. Before a VALU or a load overwrites it, "
                 "leave one wait state fewer than the passes (on gfx908, three fewer). f64 MFMAs "
                 "are exempt, and from gfx942 on so are those with f32 inputs. A and B may be "
                 "overwritten at once.",
                 WLS_LLVM("checkMAIHazards908 and checkMAIVALUHazards")),
        WLS_ROWS({.producer = {IS_XDL, READ_AS_C, IN_VECTOR},
                  .consumer = {IS_VALU | IS_MEMORY, WRITES, IN_VECTOR, .is_not = IS_MFMA},
                  .needs = overwrite_c}),
    },
    {
        WLS_RULE("mfma-acc-read", WLS_GFX908, "an accumulator is read before its MFMA is done",
                 "After an MFMA of 2, 8 or 16 passes, leave 4, 10 or 18 wait states before "
                 "`v_accvgpr_read` reads its result.",
                 WLS_LLVM("checkMAIHazards908")),
        WLS_ROWS({.producer = MFMA_RESULT,
                  .consumer = {IS_ACC_READ, READS, IN_AGPR},
                  .needs = accumulator_read}),
    },
    {
        WLS_RULE("mfma-acc-write", WLS_GFX908, "an accumulator is written before its MFMA is done",
                 "After an MFMA of 2, 8 or 16 passes, leave 1, 7 or 15 wait states before "
                 "`v_accvgpr_write` overwrites its result.",
                 WLS_LLVM("checkMAIHazards908")),
        WLS_ROWS({.producer = MFMA_RESULT,
                  .consumer = {IS_ACC_WRITE, WRITES, IN_AGPR},
                  .needs = overwrite_d}),
    },
    {
        WLS_RULE("acc-write-use", WLS_GFX908, "an accumulator is used too soon after it was set",
                 "After `v_accvgpr_write`, leave 1 wait state before an MFMA reads the register as "
                 "C, and 3 before an MFMA reads it as A or B or `v_accvgpr_read` reads it. LLVM "
                 "also leaves 3 before it is written again; that is reported only under --strict.",
                 WLS_LLVM("checkMAIHazards908")),
        WLS_ROWS({.producer = {IS_ACC_WRITE, WRITES, IN_AGPR},
                  .consumer = {IS_MFMA, READ_AS_C, IN_AGPR},
                  .need = 1},
                 {.producer = {IS_ACC_WRITE, WRITES, IN_AGPR},
                  .consumer = {IS_MFMA | IS_ACC_READ, READ_AS_FACTOR, IN_AGPR},
                  .need = 3},
                 {.demand = WLS_DEMAND_LLVM,
                  .producer = {IS_ACC_WRITE, WRITES, IN_AGPR},
                  .consumer = {IS_ACC_WRITE, WRITES, IN_AGPR},
                  .need = 3}),
    },
    {
        WLS_RULE("acc-read-mem", WLS_GFX908,
                 "a memory instruction reads the result of v_accvgpr_read too soon",
                 "Leave 2 wait states between `v_accvgpr_read` and a vector memory or LDS "
                 "instruction that reads its result.",
                 WLS_LLVM("checkMAILdStHazards")),
        WLS_ROWS({.producer = {IS_ACC_READ, WRITES, IN_VGPR},
                  .consumer = {IS_VMEM | IS_DS, READS, IN_VGPR},
                  .need = 2}),
    },
    {
        WLS_RULE("valu-acc-mem", WLS_GFX908,
                 "an accumulator move hides a VALU's result from a memory instruction",
                 "When a VALU writes a VGPR and any `v_accvgpr_read` or `v_accvgpr_write` comes "
                 "next, a vector memory or LDS instruction that reads the VGPR must not come "
                 "straight after those two. Leave 1 more wait state.",
                 WLS_LLVM("checkMAILdStHazards")),
        .note = "the accumulator move between them defeats the hardware's own check",
        WLS_ROWS({.producer = {IS_VALU, WRITES, IN_VGPR, .is_not = IS_ACC_READ},
                  .need = 2,
                  .passed_on_by = IS_ACC_READ | IS_ACC_WRITE},
                 {.consumer = {IS_VMEM | IS_DS, READS, IN_VGPR}, .need = 2}),
    },
    {
        WLS_RULE("dot-result", CDNA2_ON, "the result of a dot product is used too soon",
                 "After `v_dot*`, leave 3 wait states before another opcode reads or overwrites "
                 "the result, or the same opcode reads it as A or B. The same opcode may "
                 "accumulate into it at once. AMD's guides count an MFMA as another opcode and "
                 "LLVM does not, so that is reported only under --strict.",
                 WLS_LLVM("checkMAIVALUHazards") "; AMD's CDNA ISA guides"),
        WLS_ROWS({.producer = {IS_DOT, WRITES, IN_VGPR},
                  .consumer = {IS_VALU | IS_MEMORY, READS | WRITES, IN_VGPR, .is_not = IS_MFMA},
                  .relation = WLS_UNLIKE,
                  .need = 3},
                 {.producer = {IS_DOT, WRITES, IN_VGPR},
                  .consumer = {IS_DOT, READ_AS_FACTOR, IN_VGPR},
                  .need = 3},
                 {.demand = WLS_DEMAND_ANY,
                  .producer = {IS_DOT, WRITES, IN_VGPR},
                  .consumer = {IS_MFMA, READS | WRITES, IN_VGPR},
                  .need = 3}),
    },
    {
        WLS_RULE("dgemm-fma64", CDNA2_ON, "an f64 multiply-add comes too soon after an f64 MFMA",
                 "Leave 2 wait states between an f64 MFMA and `v_fma_f64` or `v_fmac_f64`, "
                 "whatever registers they use.",
                 WLS_LLVM("checkMAIVALUHazards")),
        WLS_ROWS({.producer = {IS_DGEMM}, .consumer = {IS_FMA64}, .need = 2}),
    },
    {
        WLS_RULE("dgemm-shadow", WLS_GFX90A,
                 "an f64 MFMA hides a VALU's result from a memory instruction",
                 "The hardware keeps 2 wait states between a VALU and a vector memory or LDS "
                 "instruction that reads its result, but not when an f64 MFMA lies between them. "
                 "The code must then provide both; the MFMA counts as one.",
                 WLS_LLVM("checkMAIVALUHazards")),
        .note = "the f64 MFMA between them defeats the hardware's own check",
        WLS_ROWS({.producer = {IS_VALU, WRITES, IN_VECTOR}, .need = 2, .passed_on_by = IS_DGEMM},
                 {.consumer = {IS_VMEM | IS_DS, READS, IN_VECTOR}, .need = 2}),
    },
};

const wls_hazard_table wls_matrix_hazards = {hazards, WLS_COUNT_OF(hazards)};
