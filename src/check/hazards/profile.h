/* All that the rules can tell about an instruction, short of its register numbers. */
#ifndef WLS_CHECK_HAZARDS_PROFILE_H
#define WLS_CHECK_HAZARDS_PROFILE_H

#include "ir/function.h"
#include "isa/matrix.h"

/* What an instruction is. It is in exactly one of the first seven classes. */
__extension__ typedef unsigned __int128 wls_classes
    __attribute__((aligned(8))); /* as arenas align */
#define WLS_CLASS(bit) ((wls_classes)1 << (bit))
#define IS_SALU WLS_IS_SALU
#define IS_VALU WLS_IS_VALU
#define IS_SMEM WLS_IS_SMEM
#define IS_VMEM WLS_IS_VMEM
#define IS_DS WLS_IS_DS
#define IS_LDSDIR WLS_IS_LDSDIR
#define IS_EXPORT WLS_IS_EXPORT
#define IS_ANYTHING (WLS_CLASS(7) - 1)
/* Vector ALU. */
#define IS_TRANS WLS_CLASS(7)
#define IS_MFMA WLS_CLASS(8)
#define IS_WMMA WLS_CLASS(9)
#define IS_XDL WLS_CLASS(10)
#define IS_DGEMM WLS_CLASS(11)
#define IS_DOT WLS_CLASS(12)
#define IS_DPP WLS_CLASS(13)
#define IS_PERMLANE WLS_CLASS(14)
#define IS_CMPX WLS_CLASS(15)
#define IS_READ_LANE WLS_CLASS(16) /* v_readfirstlane too */
#define IS_WRITE_LANE WLS_CLASS(17)
#define IS_DIV_FMAS WLS_CLASS(18)
#define IS_FMA64 WLS_CLASS(19)
#define IS_SHIFT64 WLS_CLASS(20)
#define IS_ACC_READ WLS_CLASS(21)
#define IS_ACC_WRITE WLS_CLASS(22)
#define IS_PERM_PK16 WLS_CLASS(23)
#define IS_V_NOP WLS_CLASS(24)
#define IS_SHORT_VALU WLS_CLASS(25)     /* an encoding in which VCC is implied, not numbered */
#define HAS_MOVED_RESULT WLS_CLASS(26)  /* the result goes to a chosen part of its register */
#define HAS_PACKED_RESULT WLS_CLASS(27) /* VOP3P that LLVM treats as if it did */
#define READS_ZERO_FLAG WLS_CLASS(28)   /* vccz or execz as data */
#define HAS_LOW_RESULT WLS_CLASS(64)    /* SDWA: it fills the lowest byte or word, unmoved */
#define IS_MIX_LOW WLS_CLASS(65)
#define IS_WIDE_MAD WLS_CLASS(66)
#define IS_PACKED_F32 WLS_CLASS(67)
#define IS_DOUBLE_PAIR WLS_CLASS(68) /* VOPD whose first half works on 64 bits */
#define PAIRS_PARITY_A                                                                             \
    WLS_CLASS(69)                    /* VOPD whose first sources are both even or both odd VGPRs   \
                                      */
#define PAIRS_PARITY_B WLS_CLASS(70) /* likewise, its second sources */
/* Scalar ALU. */
#define IS_S_NOP WLS_CLASS(29)
#define IS_FILLER WLS_CLASS(30) /* a wait, an s_nop or a prefix: it does no work itself */
#define IS_BRANCH WLS_CLASS(31)
#define IS_RFE WLS_CLASS(32)
#define IS_DENORM_MODE WLS_CLASS(33)
#define IS_DEALLOC WLS_CLASS(34)
#define IS_SETVSKIP WLS_CLASS(35)
#define IS_SET_VGPR_MSB WLS_CLASS(36)
#define IS_GETREG WLS_CLASS(37)
#define IS_SETREG WLS_CLASS(38)
#define GETS_STATUS WLS_CLASS(39)
#define SETS_TRAP_STATUS WLS_CLASS(40)
#define SETS_MODE WLS_CLASS(41)
#define SETS_FIRST_MODE_BIT WLS_CLASS(42) /* and no other */
#define SETS_VSKIP WLS_CLASS(43)
#define SETS_EXEC WLS_CLASS(44)
#define LEAVES_FUNCTION WLS_CLASS(45) /* a call, tail call or return */
/* Memory. */
#define IS_FLAT WLS_CLASS(46)
#define IS_BUFFER_LOAD WLS_CLASS(47)
#define IS_TENSOR WLS_CLASS(48)
#define IS_PREFETCH WLS_CLASS(49) /* or a cache operation */
#define IS_FP_ATOMIC WLS_CLASS(50)
#define IS_NSA WLS_CLASS(51)
#define IS_LONG_NSA WLS_CLASS(52) /* 16 bytes or more */
#define IS_BARRIER_ARRIVE WLS_CLASS(53)
#define IS_PURE_STORE WLS_CLASS(54) /* returns nothing, so gfx10 counts it on vscnt */
#define IS_WIDE_STORE WLS_CLASS(55) /* over 64 bits of data, and neither of the next two */
#define IS_WIDE_SOFFSET_STORE WLS_CLASS(56)
#define IS_WIDE_IMAGE_STORE WLS_CLASS(57)  /* with a 128-bit descriptor */
#define HAS_UNALIGNED_OFFSET WLS_CLASS(58) /* a buffer offset with bit 1 or 2 set */
/* Any unit. */
#define SENDS_M0 WLS_CLASS(59)
#define INDEXES_BY_M0 WLS_CLASS(60)
#define ADDRESSES_LDS_BY_M0 WLS_CLASS(61)
#define READS_SCRATCH_BASE_LO WLS_CLASS(62)
#define READS_SCRATCH_BASE_HI WLS_CLASS(63)
#define WRITES_HALF_OF_VCC WLS_CLASS(71)
#define WRITES_ALL_OF_VCC WLS_CLASS(72)

/* What an instruction waits for or does, as far as it can end a hazard. */
typedef uint32_t wls_hazard_effects;
#define ZEROES(counter) (1u << (counter)) /* with a wait that is written out */
enum {
    ZEROES_ALL_COUNTERS = 1 << WLS_COUNTER_COUNT, /* s_waitcnt 0 */
    ZEROES_ALL_FIELDS = ZEROES_ALL_COUNTERS << 1, /* s_wait_alu 0 */
    ZEROES_BOTH_SDST = ZEROES_ALL_COUNTERS << 2,  /* sa_sdst and va_sdst in one wait */
    WAITS_ON_COUNTER = ZEROES_ALL_COUNTERS << 3,  /* for any count, or none */
    MAKES_TENSOR_ROOM = ZEROES_ALL_COUNTERS << 4, /* tensorcnt of WLS_TENSOR_ROOM or less */
    /* Waits that the hardware performs unasked, by parse_depctr_wait in Mesa's aco_ir.cpp. */
    IMPLIES_SA_SDST = ZEROES_ALL_COUNTERS << 5,
    IMPLIES_VA_SDST = ZEROES_ALL_COUNTERS << 6,
    IMPLIES_VA_VCC = ZEROES_ALL_COUNTERS << 7,
    /* Those of them that LLVM's AMDGPUWaitSGPRHazards.cpp relies on too. */
    FLUSHES_SCALAR_WRITES = ZEROES_ALL_COUNTERS << 8, /* SMEM, buffer and image instructions */
    SALU_READS_SGPR = ZEROES_ALL_COUNTERS << 9,
    SALU_WORKS = ZEROES_ALL_COUNTERS << 10,
    VALU_WRITES_SCALAR = ZEROES_ALL_COUNTERS << 11, /* even to null */
};

enum {
    WLS_TENSOR_ROOM = 10,
};

/* Groups of registers. */
typedef uint8_t wls_files;
enum {
    IN_SGPR = 1 << 0, /* and every scalar register that is not named below */
    IN_VCC = 1 << 1,
    IN_EXEC = 1 << 2,
    IN_M0 = 1 << 3,
    IN_SCC = 1 << 4,
    IN_VGPR = 1 << 5,
    IN_AGPR = 1 << 6,
    WLS_FILE_COUNT = 7,
    IN_SCALAR = IN_SGPR | IN_VCC | IN_EXEC | IN_M0,
    IN_VECTOR = IN_VGPR | IN_AGPR,
};

/* How an operand is used. A read is in exactly one slot, and so is a write. */
typedef uint16_t wls_slots;
enum {
    READ_AS_A = 1 << 0, /* the first source */
    READ_AS_B = 1 << 1,
    READ_AS_C = 1 << 2, /* the third source, or an accumulator that is also the result */
    READ_AS_INDEX = 1 << 3,
    READ_AS_MASK = 1 << 4,
    READ_AS_DATA = 1 << 5,
    READ_AS_OTHER = 1 << 6, /* an address, a descriptor, a scale */
    READ_UNASKED = 1 << 7,  /* EXEC, M0 and the like, where the text does not name them */
    WRITE_RESULT = 1 << 8,
    WRITE_UNASKED = 1 << 9,
    WRITE_PART = 1 << 10, /* beside one of the two above: some of the old value stays */
    WLS_SLOT_COUNT = 11,
    READ_AS_FACTOR = READ_AS_A | READ_AS_B | READ_AS_INDEX | READ_AS_OTHER,
    READ_AS_SOURCE = READ_AS_FACTOR | READ_AS_C | READ_AS_DATA,
    READS = READ_AS_SOURCE | READ_AS_MASK | READ_UNASKED,
    WRITES = WRITE_RESULT | WRITE_UNASKED,
};

typedef struct wls_profile {
    wls_classes classes;
    wls_hazard_effects effects;
    wls_files read, written;
    uint8_t shape; /* wls_matrix_shape */
    uint8_t wait_states;
} wls_profile;

wls_profile wls_profile_of(const wls_target *target, const wls_instruction *instruction);

/* Instructions with the same key, unless it is NULL, have the same profile. A jump's depends on
 * where it goes, a buffer access's on its offset, and a VOPD pair's on its registers. */
static inline const wls_operation *wls_profile_key(const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP))
        return NULL;
    bool is_alike =
        operation->shape && operation->encoding != WLS_BUFFER && operation->encoding != WLS_VOPD;
    return is_alike ? operation->shape : operation;
}

wls_hazard_effects wls_effects_of_wait(const wls_wait *wait);

/* What two instructions must share for a rule to call them alike: the hardware register of
 * s_setreg and s_getreg, or the opcode of a dot product or MFMA. Otherwise 0. */
uint16_t wls_identity_of(const wls_operation *operation, const wls_profile *profile);

/* The first registers that one operation writes and the other reads; there may be none. */
wls_registers wls_written_and_read(const wls_operation *writer, const wls_operation *reader);

extern const wls_files wls_special_files[WLS_SCALAR_END]; /* 0 where it is IN_SGPR */

static inline wls_files wls_file_of(wls_registers registers)
{
    if (wls_is_vector(registers.first))
        return wls_is_agpr(registers.first) ? IN_AGPR : IN_VGPR;
    return wls_special_files[registers.first] ? wls_special_files[registers.first] : IN_SGPR;
}

static inline bool wls_is_unasked(const wls_operand *operand)
{
    return operand->role == WLS_ROLE_OTHER && (operand->use & WLS_HIDDEN);
}

/* Empty for an operand that is not registers. */
static inline wls_slots wls_slots_of(const wls_operation *operation, const wls_operand *operand)
{
    static const wls_slots read_slots[WLS_ROLE_IMMEDIATE + 1] = {
        [WLS_ROLE_DST] = READ_AS_C,  [WLS_ROLE_SRC0] = READ_AS_A,    [WLS_ROLE_SRC1] = READ_AS_B,
        [WLS_ROLE_SRC2] = READ_AS_C, [WLS_ROLE_MASK] = READ_AS_MASK, [WLS_ROLE_DATA] = READ_AS_DATA,
    };
    wls_slots slots = 0;
    if (operand->use & WLS_READ) {
        slots = read_slots[operand->role];
        if (!slots)
            slots = wls_is_unasked(operand) ? READ_UNASKED : READ_AS_OTHER;
        else if (wls_has(operation, WLS_IS_SPARSE) && operand->role == WLS_ROLE_SRC2)
            slots = READ_AS_INDEX;
    }
    if (operand->use & WLS_WRITE) {
        slots |= wls_is_unasked(operand) ? WRITE_UNASKED : WRITE_RESULT;
        if (operand->use & WLS_PARTIAL)
            slots |= WRITE_PART;
    }
    return slots;
}

#endif
