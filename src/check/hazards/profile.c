#include "check/hazards/profile.h"

#include "check/hazards/check_hazards.h"

/* The field of s_getreg and s_setreg is a register's id, a first bit and a size less one. The ids
 * are those of LLVM's SIDefines.h; each is asked about only on targets where it has this sense. */
enum {
    HWREG_ID_MASK = 0x3f,
    HWREG_MODE = 1,
    HWREG_STATUS = 2,
    HWREG_TRAP_STATUS = 3,
    HWREG_STATE_PRIV = 4,
    HWREG_EXCP_FLAG_PRIV = 17,
    HWREG_EXCP_FLAG_USER = 18,
    HWREG_SCRATCH_BASE_LO = 20,
    HWREG_SCRATCH_BASE_HI = 21,
    MODE_VSKIP_BIT = 28,
    MESSAGE_DEALLOC_VGPRS = 3,
};

/* Marks the conversions whose op_sel picks a byte of the result. No row of this table needs to say
 * what unit an opcode belongs to, so the bit is free. */
#define PICKS_A_BYTE IS_VALU

static const wls_classes classes_by_mnemonic[WLS_MNEMONIC_COUNT] = {
    [WLS_OP_V_READLANE_B32] = IS_READ_LANE,
    [WLS_OP_V_READFIRSTLANE_B32] = IS_READ_LANE,
    [WLS_OP_V_WRITELANE_B32] = IS_WRITE_LANE,
    [WLS_OP_V_DIV_FMAS_F32] = IS_DIV_FMAS,
    [WLS_OP_V_DIV_FMAS_F64] = IS_DIV_FMAS,
    [WLS_OP_V_FMA_F64] = IS_FMA64,
    [WLS_OP_V_FMAC_F64] = IS_FMA64,
    [WLS_OP_V_LSHLREV_B64] = IS_SHIFT64,
    [WLS_OP_V_LSHRREV_B64] = IS_SHIFT64,
    [WLS_OP_V_ASHRREV_I64] = IS_SHIFT64,
    [WLS_OP_V_ACCVGPR_READ_B32] = IS_ACC_READ,
    [WLS_OP_V_ACCVGPR_WRITE_B32] = IS_ACC_WRITE,
    [WLS_OP_V_PERM_PK16_B4_U4] = IS_PERM_PK16,
    [WLS_OP_V_PERM_PK16_B6_U4] = IS_PERM_PK16,
    [WLS_OP_V_PERM_PK16_B8_U4] = IS_PERM_PK16,
    [WLS_OP_V_NOP] = IS_V_NOP,
    [WLS_OP_V_FMA_MIXLO_F16] = IS_MIX_LOW,
    [WLS_OP_V_FMA_MIXHI_F16] = HAS_MOVED_RESULT,
    [WLS_OP_V_MAD_U64_U32] = IS_WIDE_MAD,
    [WLS_OP_V_MAD_I64_I32] = IS_WIDE_MAD,
    [WLS_OP_V_PK_ADD_F32] = IS_PACKED_F32,
    [WLS_OP_V_PK_MUL_F32] = IS_PACKED_F32,
    [WLS_OP_V_PK_FMA_F32] = IS_PACKED_F32,
    [WLS_OP_V_CVT_SCALEF32_SR_PK_FP4_BF16] = HAS_MOVED_RESULT,
    [WLS_OP_V_CVT_SCALEF32_SR_PK_FP4_F16] = HAS_MOVED_RESULT,
    [WLS_OP_V_CVT_SCALEF32_SR_PK_FP4_F32] = HAS_MOVED_RESULT,
    [WLS_OP_V_CVT_SCALEF32_PK_FP4_BF16] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SCALEF32_PK_FP4_F16] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SCALEF32_PK_FP4_F32] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SCALEF32_SR_BF8_BF16] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SCALEF32_SR_BF8_F16] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SCALEF32_SR_BF8_F32] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SCALEF32_SR_FP8_BF16] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SCALEF32_SR_FP8_F16] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SCALEF32_SR_FP8_F32] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SR_BF8_F32] = PICKS_A_BYTE,
    [WLS_OP_V_CVT_SR_FP8_F32] = PICKS_A_BYTE,

    [WLS_OP_S_NOP] = IS_S_NOP | IS_FILLER,
    [WLS_OP_S_DELAY_ALU] = IS_FILLER,
    [WLS_OP_S_CLAUSE] = IS_FILLER,
    [WLS_OP_S_SET_VGPR_MSB] = IS_SET_VGPR_MSB | IS_FILLER,
    [WLS_OP_S_RFE_B64] = IS_RFE,
    [WLS_OP_S_RFE_RESTORE_B64] = IS_RFE,
    [WLS_OP_S_DENORM_MODE] = IS_DENORM_MODE,
    [WLS_OP_S_SETVSKIP] = IS_SETVSKIP,
    [WLS_OP_S_GETREG_B32] = IS_GETREG,
    [WLS_OP_S_SETREG_B32] = IS_SETREG,
    [WLS_OP_S_SETREG_IMM32_B32] = IS_SETREG,
    [WLS_OP_S_SENDMSG] = SENDS_M0,
    [WLS_OP_S_SENDMSGHALT] = SENDS_M0,
    [WLS_OP_S_TTRACEDATA] = SENDS_M0,
    [WLS_OP_S_MOVRELS_B32] = INDEXES_BY_M0,
    [WLS_OP_S_MOVRELS_B64] = INDEXES_BY_M0,
    [WLS_OP_S_MOVRELD_B32] = INDEXES_BY_M0,
    [WLS_OP_S_MOVRELD_B64] = INDEXES_BY_M0,

    [WLS_OP_DS_READ_ADDTID_B32] = INDEXES_BY_M0,
    [WLS_OP_DS_WRITE_ADDTID_B32] = INDEXES_BY_M0,
    [WLS_OP_DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64] = IS_BARRIER_ARRIVE,
};

const wls_files wls_special_files[WLS_SCALAR_END] = {
    [WLS_VCC_LO] = IN_VCC,   [WLS_VCC_HI] = IN_VCC, [WLS_EXEC_LO] = IN_EXEC,
    [WLS_EXEC_HI] = IN_EXEC, [WLS_M0] = IN_M0,      [WLS_SCC] = IN_SCC,
};

/* s_nop keeps this many bits of its count, by getSNopBits in LLVM's GCNSubtarget.h. */
unsigned wls_longest_s_nop(const wls_target *target)
{
    static const wls_families seven_bit_counts = WLS_GFX12;
    return wls_target_in(target, seven_bit_counts) ? 128 : 16;
}

unsigned wls_wait_states(const wls_target *target, const wls_operation *operation)
{
    if (operation->mnemonic != WLS_OP_S_NOP)
        return 1;
    return wls_immediate_field(operation) % wls_longest_s_nop(target) + 1;
}

wls_registers wls_written_and_read(const wls_operation *writer, const wls_operation *reader)
{
    for (unsigned i = 0; i < writer->operand_count; i++) {
        const wls_operand *result = &writer->operands[i];
        const wls_operand *source =
            result->use & WLS_WRITE ? wls_find_use(reader, WLS_READ, result->registers) : NULL;
        if (source)
            return wls_registers_shared(result->registers, source->registers);
    }
    return (wls_registers){0};
}

uint16_t wls_identity_of(const wls_operation *operation, const wls_profile *profile)
{
    /* LLVM has one f8f6f4 opcode for each pair of input sizes; the shape stands in for that. */
    if (profile->classes & (IS_MFMA | IS_DOT))
        return (uint16_t)(operation->mnemonic + profile->shape * WLS_MNEMONIC_COUNT);
    if (profile->classes & (IS_GETREG | IS_SETREG))
        return wls_immediate_field(operation) & HWREG_ID_MASK;
    return profile->classes & IS_SETVSKIP ? HWREG_MODE : 0;
}

static bool has_all(wls_hazard_effects effects, wls_hazard_effects wanted)
{
    return (effects & wanted) == wanted;
}

wls_hazard_effects wls_effects_of_wait(const wls_wait *wait)
{
    wls_hazard_effects effects = 0;
    for (uint32_t left = wait->counters; left; left &= left - 1) {
        int counter = __builtin_ctz(left);
        if (wait->count[counter] == 0)
            effects |= ZEROES(counter);
    }
    if (has_all(effects, ZEROES(WLS_CNT_LOAD) | ZEROES(WLS_CNT_DS) | ZEROES(WLS_CNT_EXP)))
        effects |= ZEROES_ALL_COUNTERS;
    if (has_all(effects, ZEROES(WLS_COUNTER_COUNT) - ZEROES(WLS_FIRST_DEPCTR)))
        effects |= ZEROES_ALL_FIELDS;
    if (has_all(effects, ZEROES(WLS_CNT_SA_SDST) | ZEROES(WLS_CNT_VA_SDST)))
        effects |= ZEROES_BOTH_SDST;
    if (wls_waits_for(wait, WLS_CNT_TENSOR) && wait->count[WLS_CNT_TENSOR] <= WLS_TENSOR_ROOM)
        effects |= MAKES_TENSOR_ROOM;
    return effects;
}

static wls_classes classes_of_getreg(unsigned field)
{
    switch (field & HWREG_ID_MASK) {
    case HWREG_STATUS:
    case HWREG_STATE_PRIV:
    case HWREG_EXCP_FLAG_PRIV:
    case HWREG_EXCP_FLAG_USER:
        return GETS_STATUS;
    case HWREG_SCRATCH_BASE_LO:
        return READS_SCRATCH_BASE_LO;
    case HWREG_SCRATCH_BASE_HI:
        return READS_SCRATCH_BASE_HI;
    default:
        return 0;
    }
}

static wls_classes classes_of_setreg(unsigned field)
{
    unsigned id = field & HWREG_ID_MASK, first = field >> 6 & 31, size = (field >> 11) + 1;
    if (id != HWREG_MODE)
        return id == HWREG_TRAP_STATUS ? SETS_TRAP_STATUS : 0;
    wls_classes classes = SETS_MODE;
    if (first == 0 && size == 1)
        classes |= SETS_FIRST_MODE_BIT;
    if (first <= MODE_VSKIP_BIT && MODE_VSKIP_BIT < first + size)
        classes |= SETS_VSKIP;
    return classes;
}

static void refine_by_opcode(const wls_target *target, const wls_operation *operation,
                             wls_profile *profile)
{
    static const unsigned result_byte_bits = 0xc; /* of a narrowing conversion's op_sel */
    unsigned field = wls_immediate_field(operation);
    if (profile->classes & IS_S_NOP)
        profile->wait_states = (uint8_t)wls_wait_states(target, operation);
    else if (profile->classes & IS_GETREG)
        profile->classes |= classes_of_getreg(field);
    else if (profile->classes & IS_SETREG)
        profile->classes |= classes_of_setreg(field);
    else if (profile->classes & SENDS_M0)
        profile->classes |= field == MESSAGE_DEALLOC_VGPRS ? IS_DEALLOC : 0;
    else if (operation->op_sel & result_byte_bits)
        profile->classes |= HAS_MOVED_RESULT;
}

static wls_classes classes_of_special(wls_special special)
{
    switch (special) {
    case WLS_SPECIAL_VCCZ:
    case WLS_SPECIAL_EXECZ:
        return READS_ZERO_FLAG;
    case WLS_SPECIAL_LDS_DIRECT:
        return ADDRESSES_LDS_BY_M0;
    case WLS_SPECIAL_SCRATCH_BASE_LO:
        return READS_SCRATCH_BASE_LO;
    case WLS_SPECIAL_SCRATCH_BASE_HI:
        return READS_SCRATCH_BASE_HI;
    case WLS_SPECIAL_SCRATCH_BASE:
        return READS_SCRATCH_BASE_LO | READS_SCRATCH_BASE_HI;
    default:
        return 0;
    }
}

static void add_operands(const wls_operation *operation, wls_profile *profile)
{
    wls_files read = 0, written = 0;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->kind == WLS_OPERAND_REGISTERS) {
            wls_files file = wls_file_of(operand->registers);
            read |= operand->use & WLS_READ ? file : 0;
            written |= operand->use & WLS_WRITE ? file : 0;
            if (file == IN_VCC && (operand->use & WLS_WRITE))
                profile->classes |=
                    operand->registers.count == 1 ? WRITES_HALF_OF_VCC : WRITES_ALL_OF_VCC;
        } else if (operand->kind == WLS_OPERAND_SPECIAL) {
            profile->classes |= classes_of_special((wls_special)operand->value);
            if (operand->role == WLS_ROLE_DST2)
                profile->effects |= VALU_WRITES_SCALAR;
        }
    }
    profile->read = read;
    profile->written = written;
}

static wls_classes class_if(const wls_operation *operation, wls_traits traits, wls_classes classes)
{
    return wls_has(operation, traits) ? classes : 0;
}

/* v_interp_* comes in several encodings, so it is told by its hidden read of M0. The other VALUs
 * with one are those that index registers, and those with `lds_direct` as a source. */
static bool interpolates(const wls_operation *operation, const wls_profile *profile)
{
    if (!(profile->read & IN_M0) || (profile->classes & ADDRESSES_LDS_BY_M0))
        return false;
    const wls_operand *m0 = wls_find_use(operation, WLS_READ, (wls_registers){WLS_M0, 1});
    return wls_is_unasked(m0) && !wls_has(operation, WLS_IS_RELATIVE);
}

/* Whether both halves of a VOPD pair have a VGPR in that role, and both are even or both odd. */
static bool pairs_parity(const wls_operation *operation, wls_role role)
{
    unsigned vgprs = 0, odd = 0;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->role == role && (operand->use & WLS_READ) &&
            wls_is_vector(operand->registers.first)) {
            vgprs++;
            odd += operand->registers.first % 2;
        }
    }
    return vgprs == 2 && odd != 1;
}

static wls_classes classes_of_pair(const wls_operation *operation)
{
    return (pairs_parity(operation, WLS_ROLE_SRC0) ? PAIRS_PARITY_A : 0) |
           (pairs_parity(operation, WLS_ROLE_SRC1) ? PAIRS_PARITY_B : 0) |
           (operation->operands[0].registers.count > 1 ? IS_DOUBLE_PAIR : 0);
}

static bool has_low_result(const wls_operation *operation)
{
    uint64_t part = wls_field_value(operation, WLS_FIELD_DST_SEL);
    return part == WLS_SDWA_BYTE0 || part == WLS_SDWA_WORD0;
}

static void add_valu(const wls_operation *operation, wls_profile *profile)
{
    profile->classes |=
        class_if(operation, WLS_IS_TRANS, IS_TRANS) | class_if(operation, WLS_IS_DOT, IS_DOT) |
        class_if(operation, WLS_IS_DPP, IS_DPP) | class_if(operation, WLS_IS_PERMLANE, IS_PERMLANE);
    if (wls_has(operation, WLS_IS_MATRIX)) {
        wls_matrix_shape shape = wls_hazard_shape_of(operation);
        profile->shape = (uint8_t)shape;
        profile->classes |= wls_has(operation, WLS_IS_MFMA) ? IS_MFMA : IS_WMMA;
        profile->classes |= wls_is_xdl(shape) ? IS_XDL : 0;
        profile->classes |= shape == WLS_DGEMM_4X4 || shape == WLS_DGEMM_16X16 ? IS_DGEMM : 0;
    } else if (operation->encoding == WLS_VOP3P) {
        if ((operation->op_sel_hi & 1) && !(profile->classes & (IS_ACC_READ | IS_ACC_WRITE)))
            profile->classes |= HAS_PACKED_RESULT;
    } else if (operation->encoding == WLS_VOPD) {
        profile->classes |= classes_of_pair(operation);
    } else if (interpolates(operation, profile)) {
        profile->classes |= INDEXES_BY_M0;
    } else if (operation->modifiers & (WLS_MOD_DST_SEL | WLS_MOD_DST_OP_SEL)) {
        profile->classes |= has_low_result(operation) ? HAS_LOW_RESULT : HAS_MOVED_RESULT;
    }
    if (profile->written & IN_SCALAR) {
        profile->effects |= VALU_WRITES_SCALAR;
        if (operation->encoding == WLS_VOPC || operation->encoding == WLS_VOP2)
            profile->classes |= IS_SHORT_VALU;
        if (profile->written & IN_EXEC)
            profile->classes |= class_if(operation, WLS_IS_COMPARE, IS_CMPX);
        if (profile->written & (IN_SGPR | IN_VCC))
            profile->effects |= IMPLIES_SA_SDST;
    }
}

static void add_salu(const wls_instruction *instruction, wls_profile *profile)
{
    const wls_operation *operation = instruction->operation;
    unsigned mnemonic = operation->mnemonic;
    if (wls_has(operation, WLS_IS_WAIT)) {
        profile->classes |= IS_FILLER;
        if (mnemonic != WLS_OP_S_WAITCNT_DEPCTR && mnemonic != WLS_OP_S_WAIT_ALU)
            profile->effects |= WAITS_ON_COUNTER;
    } else if (operation->encoding != WLS_SOPP && mnemonic != WLS_OP_S_SETVSKIP &&
               mnemonic != WLS_OP_S_VERSION) {
        profile->effects |= SALU_WORKS;
    }
    if (wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP))
        profile->classes |= instruction->flow == WLS_FLOW_LOCAL ? IS_BRANCH : LEAVES_FUNCTION;
    if (wls_has(operation, WLS_IS_BRANCH)) {
        profile->classes |= IS_BRANCH;
        if (profile->read & (IN_SCC | IN_VCC))
            profile->effects |= IMPLIES_SA_SDST;
    }
    wls_files used = profile->read | profile->written;
    profile->classes |= profile->written & IN_EXEC ? SETS_EXEC : 0;
    profile->effects |= (used & IN_SGPR ? IMPLIES_VA_SDST : 0u) |
                        (used & IN_VCC ? IMPLIES_VA_VCC : 0u) |
                        (profile->read & IN_SGPR ? SALU_READS_SGPR : 0u);
}

static wls_classes classes_of_store(const wls_operation *operation)
{
    const wls_operand *data = wls_find_operand(operation, WLS_ROLE_DATA);
    wls_classes classes = wls_has(operation, WLS_RETURNS | WLS_IS_LDS_DMA) ? 0 : IS_PURE_STORE;
    if (!data || data->kind != WLS_OPERAND_REGISTERS || data->registers.count <= 2)
        return classes;
    if (operation->encoding == WLS_IMAGE)
        return classes | (operation->modifiers & WLS_MOD_R128 ? IS_WIDE_IMAGE_STORE : 0);
    const wls_operand *offset = wls_find_operand(operation, WLS_ROLE_OFFSET);
    bool by_register = offset && offset->kind == WLS_OPERAND_REGISTERS;
    return classes | (by_register ? IS_WIDE_SOFFSET_STORE : IS_WIDE_STORE);
}

/* The first address is in the instruction's 8 bytes, and each further word holds four more. */
static bool is_long_nsa(const wls_operation *operation)
{
    unsigned addresses = 0;
    for (unsigned i = 0; i < operation->operand_count; i++)
        addresses += operation->operands[i].role == WLS_ROLE_ADDRESS;
    return addresses > 5;
}

static void add_vmem(const wls_operation *operation, wls_profile *profile)
{
    profile->effects |= IMPLIES_SA_SDST | IMPLIES_VA_SDST | IMPLIES_VA_VCC;
    profile->classes |= class_if(operation, WLS_IS_FP_ATOMIC, IS_FP_ATOMIC) |
                        class_if(operation, WLS_IS_LDS_DMA, ADDRESSES_LDS_BY_M0) |
                        class_if(operation, WLS_IS_PREFETCH | WLS_IS_CACHE_CONTROL, IS_PREFETCH);
    if (wls_has(operation, WLS_STORES))
        profile->classes |= classes_of_store(operation);
    switch (operation->encoding) {
    case WLS_BUFFER:
        profile->effects |= FLUSHES_SCALAR_WRITES;
        profile->classes |= class_if(operation, WLS_LOADS, IS_BUFFER_LOAD);
        profile->classes |= operation->offset & 6 ? HAS_UNALIGNED_OFFSET : 0;
        break;
    case WLS_IMAGE:
        profile->effects |= FLUSHES_SCALAR_WRITES;
        if (wls_has(operation, WLS_IS_NSA))
            profile->classes |= IS_NSA | (is_long_nsa(operation) ? IS_LONG_NSA : 0);
        break;
    case WLS_FLAT:
        profile->classes |= IS_FLAT;
        break;
    case WLS_TENSOR:
        profile->classes |= IS_TENSOR;
        break;
    }
}

wls_profile wls_profile_of(const wls_target *target, const wls_instruction *instruction)
{
    static const wls_classes depend_on_operands =
        IS_S_NOP | IS_GETREG | IS_SETREG | SENDS_M0 | PICKS_A_BYTE;
    const wls_operation *operation = instruction->operation;
    wls_profile profile = {
        .classes = (operation->traits & IS_ANYTHING) | classes_by_mnemonic[operation->mnemonic],
        .effects = operation->wait ? wls_effects_of_wait(operation->wait) : 0,
        .wait_states = 1,
    };
    if (classes_by_mnemonic[operation->mnemonic] & depend_on_operands)
        refine_by_opcode(target, operation, &profile);
    add_operands(operation, &profile);
    if (profile.classes & IS_VALU)
        add_valu(operation, &profile);
    else if (profile.classes & IS_SALU)
        add_salu(instruction, &profile);
    else if (profile.classes & IS_VMEM)
        add_vmem(operation, &profile);
    else if (profile.classes & IS_SMEM)
        profile.effects |=
            IMPLIES_SA_SDST | IMPLIES_VA_SDST | IMPLIES_VA_VCC | FLUSHES_SCALAR_WRITES;
    else
        profile.classes |= class_if(operation, WLS_IS_GDS, SENDS_M0);
    return profile;
}
