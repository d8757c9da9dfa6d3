/* The meanings are those of the "Scalar ALU Operations" and "Instructions" chapters of AMD's ISA
 * guides (Vega, RDNA 3, RDNA 4). gfx11 and gfx12 renamed many; each spelling has its row. */
#include "values/scalar.h"

/* Where the operands stand in the text. */
typedef enum scalar_form {
    BINARY,       /* D, A, B */
    UNARY,        /* D, A */
    IN_PLACE,     /* D, B; A is D */
    KEEPS_RESULT, /* D, A; B is D */
    TEST,         /* A, B */
    SAVES_EXEC,   /* saved, A; B and the result are EXEC */
    NO_SOURCE,    /* D */
} scalar_form;

typedef struct scalar_row {
    uint8_t kind, form, bits, scc;
    bool is_signed;
    uint8_t inverts, amount;
} scalar_row;

#define ROW(what, where, width, effect, ...)                                                       \
    {.kind = WLS_SCALAR_##what,                                                                    \
     .form = (where),                                                                              \
     .bits = (width),                                                                              \
     .scc = WLS_SCC_##effect,                                                                      \
     __VA_ARGS__}
#define PLAIN .is_signed = false
#define SIGNED .is_signed = true
#define NOT_A .inverts = WLS_INVERTS_A
#define NOT_B .inverts = WLS_INVERTS_B
#define NOT_RESULT .inverts = WLS_INVERTS_RESULT

/* The _b32 and _b64 forms of a bitwise instruction. */
#define BITWISE(name, what, where, how)                                                            \
    [WLS_OP_S_##name##_B32] = ROW(what, where, 32, NONZERO, how),                                  \
    [WLS_OP_S_##name##_B64] = ROW(what, where, 64, NONZERO, how)

#define COMPARISONS(name, what)                                                                    \
    [WLS_OP_S_CMP_##name##_I32] = ROW(what, TEST, 32, COMPARISON, SIGNED),                         \
    [WLS_OP_S_CMP_##name##_U32] = ROW(what, TEST, 32, COMPARISON, PLAIN),                          \
    [WLS_OP_S_CMPK_##name##_I32] = ROW(what, TEST, 32, COMPARISON, SIGNED),                        \
    [WLS_OP_S_CMPK_##name##_U32] = ROW(what, TEST, 32, COMPARISON, PLAIN)

static const scalar_row scalar_rows[] = {
    [WLS_OP_S_MOV_B32] = ROW(MOVE, UNARY, 32, KEPT, PLAIN),
    [WLS_OP_S_MOV_B64] = ROW(MOVE, UNARY, 64, KEPT, PLAIN),
    [WLS_OP_S_MOVK_I32] = ROW(MOVE, UNARY, 32, KEPT, SIGNED),
    [WLS_OP_S_CSELECT_B32] = ROW(SELECT, BINARY, 32, KEPT, PLAIN),
    [WLS_OP_S_CSELECT_B64] = ROW(SELECT, BINARY, 64, KEPT, PLAIN),
    [WLS_OP_S_CMOV_B32] = ROW(SELECT, KEEPS_RESULT, 32, KEPT, PLAIN),
    [WLS_OP_S_CMOV_B64] = ROW(SELECT, KEEPS_RESULT, 64, KEPT, PLAIN),
    [WLS_OP_S_CMOVK_I32] = ROW(SELECT, KEEPS_RESULT, 32, KEPT, SIGNED),

    [WLS_OP_S_ADD_U32] = ROW(ADD, BINARY, 32, CARRY, PLAIN),
    [WLS_OP_S_ADD_CO_U32] = ROW(ADD, BINARY, 32, CARRY, PLAIN),
    [WLS_OP_S_ADD_I32] = ROW(ADD, BINARY, 32, OVERFLOW, SIGNED),
    [WLS_OP_S_ADD_CO_I32] = ROW(ADD, BINARY, 32, OVERFLOW, SIGNED),
    [WLS_OP_S_ADDK_I32] = ROW(ADD, IN_PLACE, 32, OVERFLOW, SIGNED),
    [WLS_OP_S_ADDK_CO_I32] = ROW(ADD, IN_PLACE, 32, OVERFLOW, SIGNED),
    [WLS_OP_S_ADD_NC_U64] = ROW(ADD, BINARY, 64, KEPT, PLAIN),
    [WLS_OP_S_ADDC_U32] = ROW(ADD_CARRY, BINARY, 32, CARRY, PLAIN),
    [WLS_OP_S_ADD_CO_CI_U32] = ROW(ADD_CARRY, BINARY, 32, CARRY, PLAIN),
    [WLS_OP_S_SUB_U32] = ROW(SUBTRACT, BINARY, 32, CARRY, PLAIN),
    [WLS_OP_S_SUB_CO_U32] = ROW(SUBTRACT, BINARY, 32, CARRY, PLAIN),
    [WLS_OP_S_SUB_I32] = ROW(SUBTRACT, BINARY, 32, OVERFLOW, SIGNED),
    [WLS_OP_S_SUB_CO_I32] = ROW(SUBTRACT, BINARY, 32, OVERFLOW, SIGNED),
    [WLS_OP_S_SUB_NC_U64] = ROW(SUBTRACT, BINARY, 64, KEPT, PLAIN),
    [WLS_OP_S_SUBB_U32] = ROW(SUBTRACT_BORROW, BINARY, 32, CARRY, PLAIN),
    [WLS_OP_S_SUB_CO_CI_U32] = ROW(SUBTRACT_BORROW, BINARY, 32, CARRY, PLAIN),
    [WLS_OP_S_LSHL1_ADD_U32] = ROW(SHIFT_ADD, BINARY, 32, CARRY, .amount = 1),
    [WLS_OP_S_LSHL2_ADD_U32] = ROW(SHIFT_ADD, BINARY, 32, CARRY, .amount = 2),
    [WLS_OP_S_LSHL3_ADD_U32] = ROW(SHIFT_ADD, BINARY, 32, CARRY, .amount = 3),
    [WLS_OP_S_LSHL4_ADD_U32] = ROW(SHIFT_ADD, BINARY, 32, CARRY, .amount = 4),
    [WLS_OP_S_MUL_I32] = ROW(MULTIPLY, BINARY, 32, KEPT, SIGNED),
    [WLS_OP_S_MULK_I32] = ROW(MULTIPLY, IN_PLACE, 32, KEPT, SIGNED),
    [WLS_OP_S_MUL_U64] = ROW(MULTIPLY, BINARY, 64, KEPT, PLAIN),
    [WLS_OP_S_MUL_HI_U32] = ROW(MULTIPLY_HIGH, BINARY, 32, KEPT, PLAIN),
    [WLS_OP_S_MUL_HI_I32] = ROW(MULTIPLY_HIGH, BINARY, 32, KEPT, SIGNED),
    [WLS_OP_S_MIN_U32] = ROW(MINIMUM, BINARY, 32, UNSPECIFIED, PLAIN),
    [WLS_OP_S_MIN_I32] = ROW(MINIMUM, BINARY, 32, UNSPECIFIED, SIGNED),
    [WLS_OP_S_MAX_U32] = ROW(MAXIMUM, BINARY, 32, UNSPECIFIED, PLAIN),
    [WLS_OP_S_MAX_I32] = ROW(MAXIMUM, BINARY, 32, UNSPECIFIED, SIGNED),
    [WLS_OP_S_ABS_I32] = ROW(ABSOLUTE, UNARY, 32, NONZERO, SIGNED),

    BITWISE(AND, AND, BINARY, PLAIN),
    BITWISE(OR, OR, BINARY, PLAIN),
    BITWISE(XOR, XOR, BINARY, PLAIN),
    BITWISE(NOT, OR, UNARY, NOT_A),
    BITWISE(ANDN2, AND, BINARY, NOT_B),
    BITWISE(AND_NOT1, AND, BINARY, NOT_B),
    BITWISE(ORN2, OR, BINARY, NOT_B),
    BITWISE(OR_NOT1, OR, BINARY, NOT_B),
    BITWISE(NAND, AND, BINARY, NOT_RESULT),
    BITWISE(NOR, OR, BINARY, NOT_RESULT),
    BITWISE(XNOR, XOR, BINARY, NOT_RESULT),
    BITWISE(AND_SAVEEXEC, AND, SAVES_EXEC, PLAIN),
    BITWISE(OR_SAVEEXEC, OR, SAVES_EXEC, PLAIN),
    BITWISE(XOR_SAVEEXEC, XOR, SAVES_EXEC, PLAIN),
    BITWISE(ANDN1_SAVEEXEC, AND, SAVES_EXEC, NOT_A),
    BITWISE(AND_NOT0_SAVEEXEC, AND, SAVES_EXEC, NOT_A),
    BITWISE(ANDN2_SAVEEXEC, AND, SAVES_EXEC, NOT_B),
    BITWISE(AND_NOT1_SAVEEXEC, AND, SAVES_EXEC, NOT_B),
    BITWISE(LSHL, SHIFT_LEFT, BINARY, PLAIN),
    BITWISE(LSHR, SHIFT_RIGHT, BINARY, PLAIN),
    [WLS_OP_S_ASHR_I32] = ROW(SHIFT_RIGHT, BINARY, 32, NONZERO, SIGNED),
    [WLS_OP_S_ASHR_I64] = ROW(SHIFT_RIGHT, BINARY, 64, NONZERO, SIGNED),
    [WLS_OP_S_BFE_U32] = ROW(EXTRACT, BINARY, 32, NONZERO, PLAIN),
    [WLS_OP_S_BFE_I32] = ROW(EXTRACT, BINARY, 32, NONZERO, SIGNED),
    [WLS_OP_S_BFM_B32] = ROW(MAKE_MASK, BINARY, 32, KEPT, PLAIN),
    [WLS_OP_S_SEXT_I32_I8] = ROW(SIGN_EXTEND, UNARY, 32, KEPT, .amount = 8),
    [WLS_OP_S_SEXT_I32_I16] = ROW(SIGN_EXTEND, UNARY, 32, KEPT, .amount = 16),
    [WLS_OP_S_BITSET0_B32] = ROW(SET_BIT, IN_PLACE, 32, KEPT, .amount = 0),
    [WLS_OP_S_BITSET1_B32] = ROW(SET_BIT, IN_PLACE, 32, KEPT, .amount = 1),
    [WLS_OP_S_BITSET0_B64] = ROW(SET_BIT, IN_PLACE, 64, KEPT, .amount = 0),
    [WLS_OP_S_BITSET1_B64] = ROW(SET_BIT, IN_PLACE, 64, KEPT, .amount = 1),
    [WLS_OP_S_GETPC_B64] = ROW(GET_PC, NO_SOURCE, 64, KEPT, PLAIN),
    [WLS_OP_S_GET_PC_I64] = ROW(GET_PC, NO_SOURCE, 64, KEPT, PLAIN),

    COMPARISONS(EQ, EQUAL),
    COMPARISONS(LG, UNEQUAL),
    COMPARISONS(LT, LESS),
    COMPARISONS(LE, LESS_EQUAL),
    COMPARISONS(GT, GREATER),
    COMPARISONS(GE, GREATER_EQUAL),
    [WLS_OP_S_CMP_EQ_U64] = ROW(EQUAL, TEST, 64, COMPARISON, PLAIN),
    [WLS_OP_S_CMP_LG_U64] = ROW(UNEQUAL, TEST, 64, COMPARISON, PLAIN),
    [WLS_OP_S_BITCMP0_B32] = ROW(TEST_BIT, TEST, 32, COMPARISON, .amount = 0),
    [WLS_OP_S_BITCMP1_B32] = ROW(TEST_BIT, TEST, 32, COMPARISON, .amount = 1),
    [WLS_OP_S_BITCMP0_B64] = ROW(TEST_BIT, TEST, 64, COMPARISON, .amount = 0),
    [WLS_OP_S_BITCMP1_B64] = ROW(TEST_BIT, TEST, 64, COMPARISON, .amount = 1),
};

static const struct {
    uint16_t if_unsigned, if_signed;
    uint8_t kind;
} lane_tests[] = {
    {WLS_OP_V_CMP_EQ_U32, WLS_OP_V_CMP_EQ_I32, WLS_SCALAR_EQUAL},
    {WLS_OP_V_CMP_NE_U32, WLS_OP_V_CMP_NE_I32, WLS_SCALAR_UNEQUAL},
    {WLS_OP_V_CMP_LT_U32, WLS_OP_V_CMP_LT_I32, WLS_SCALAR_LESS},
    {WLS_OP_V_CMP_LE_U32, WLS_OP_V_CMP_LE_I32, WLS_SCALAR_LESS_EQUAL},
    {WLS_OP_V_CMP_GT_U32, WLS_OP_V_CMP_GT_I32, WLS_SCALAR_GREATER},
    {WLS_OP_V_CMP_GE_U32, WLS_OP_V_CMP_GE_I32, WLS_SCALAR_GREATER_EQUAL},
};

static uint64_t low_bits(uint64_t value, unsigned bits)
{
    return bits >= 64 ? value : value & ((UINT64_C(1) << bits) - 1);
}

static int64_t sign_extend(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (int64_t)((low_bits(value, bits) ^ sign) - sign);
}

static wls_scalar_source read_source(const wls_operation *operation, const wls_operand *operand,
                                     const scalar_row *row)
{
    wls_scalar_source source = {.operand = operand};
    if (operand->kind == WLS_OPERAND_REGISTERS) {
        source.registers = operand->registers;
    } else if (operand->kind == WLS_OPERAND_SPECIAL) {
        source.is_constant = operand->value == WLS_SPECIAL_NULL;
    } else if (operand->kind == WLS_OPERAND_CONSTANT) {
        uint64_t value = (uint64_t)(int64_t)operand->value;
        if (operation->encoding == WLS_SOPK)
            value = row->is_signed ? (uint64_t)sign_extend(value, 16) : low_bits(value, 16);
        source.is_constant = true;
        source.constant = low_bits(value, row->bits);
    }
    return source;
}

bool wls_decode_scalar(const wls_operation *operation, wls_scalar *scalar)
{
    if (operation->mnemonic >= WLS_COUNT_OF(scalar_rows))
        return false;
    const scalar_row *row = &scalar_rows[operation->mnemonic];
    if (row->kind == WLS_SCALAR_UNKNOWN)
        return false;
    wls_scalar_source first = read_source(operation, &operation->operands[0], row);
    *scalar = (wls_scalar){.kind = row->kind,
                           .bits = row->bits,
                           .scc = row->scc,
                           .inverts = row->inverts,
                           .amount = row->amount,
                           .is_signed = row->is_signed,
                           .result = first.registers,
                           .a = {.is_constant = true},
                           .b = {.is_constant = true}};
    if (row->form == NO_SOURCE)
        return true;
    scalar->a = read_source(operation, &operation->operands[1], row);
    if (row->form == BINARY) {
        scalar->b = read_source(operation, &operation->operands[2], row);
    } else if (row->form == KEEPS_RESULT) {
        scalar->b = first;
    } else if (row->form == IN_PLACE || row->form == TEST) {
        scalar->b = scalar->a;
        scalar->a = first;
        if (row->form == TEST)
            scalar->result = (wls_registers){0};
    } else if (row->form == SAVES_EXEC) {
        scalar->saved = first.registers;
        scalar->result = (wls_registers){WLS_EXEC_LO, (uint16_t)(row->bits / 32)};
        scalar->b = (wls_scalar_source){.registers = scalar->result};
    }
    return true;
}

bool wls_decode_lane_test(const wls_operation *operation, wls_scalar *scalar)
{
    if (!wls_has(operation, WLS_IS_COMPARE) || wls_has(operation, WLS_IS_DPP | WLS_IS_SDWA))
        return false;
    for (size_t i = 0; i < WLS_COUNT_OF(lane_tests); i++) {
        scalar_row row = {.bits = 32, .is_signed = operation->mnemonic == lane_tests[i].if_signed};
        if (!row.is_signed && operation->mnemonic != lane_tests[i].if_unsigned)
            continue;
        const wls_operand *result = wls_find_operand(operation, WLS_ROLE_DST);
        *scalar = (wls_scalar){
            .kind = lane_tests[i].kind,
            .bits = row.bits,
            .is_signed = row.is_signed,
            .result = read_source(operation, result, &row).registers,
            .a = read_source(operation, wls_find_operand(operation, WLS_ROLE_SRC0), &row),
            .b = read_source(operation, wls_find_operand(operation, WLS_ROLE_SRC1), &row),
        };
        return true;
    }
    return false;
}

/* -1, 0 or 1. */
static int compare(const wls_scalar *scalar, uint64_t a, uint64_t b)
{
    if (scalar->is_signed)
        return WLS_ORDER(sign_extend(a, scalar->bits), sign_extend(b, scalar->bits));
    return WLS_ORDER(a, b);
}

static uint64_t shift_right(const wls_scalar *scalar, uint64_t value, unsigned count)
{
    if (!scalar->is_signed || sign_extend(value, scalar->bits) >= 0)
        return value >> count;
    return ~(low_bits(~value, scalar->bits) >> count);
}

static uint64_t extract(const wls_scalar *scalar, uint64_t value, uint64_t field)
{
    unsigned width = WLS_MIN((unsigned)(field >> 16) & 0x7f, scalar->bits);
    if (width == 0)
        return 0;
    uint64_t shifted = shift_right(scalar, value, (unsigned)field & (scalar->bits - 1u));
    return scalar->is_signed ? (uint64_t)sign_extend(shifted, width) : low_bits(shifted, width);
}

/* The result before it is cut to size, so that bit 32 and above hold a 32-bit sum's carry. */
static uint64_t compute(const wls_scalar *scalar, uint64_t a, uint64_t b, bool scc)
{
    unsigned bit = (unsigned)b & (scalar->bits - 1u);
    switch ((wls_scalar_kind)scalar->kind) {
    case WLS_SCALAR_SELECT:
        return scc ? a : b;
    case WLS_SCALAR_ADD:
        return a + b;
    case WLS_SCALAR_SUBTRACT:
        return a - b;
    case WLS_SCALAR_ADD_CARRY:
        return a + b + scc;
    case WLS_SCALAR_SUBTRACT_BORROW:
        return a - b - scc;
    case WLS_SCALAR_SHIFT_ADD:
        return (a << scalar->amount) + b;
    case WLS_SCALAR_MULTIPLY:
        return a * b;
    case WLS_SCALAR_MULTIPLY_HIGH:
        return (scalar->is_signed ? (uint64_t)(sign_extend(a, 32) * sign_extend(b, 32)) : a * b) >>
               32;
    case WLS_SCALAR_MINIMUM:
        return compare(scalar, a, b) < 0 ? a : b;
    case WLS_SCALAR_MAXIMUM:
        return compare(scalar, a, b) > 0 ? a : b;
    case WLS_SCALAR_ABSOLUTE:
        return compare(scalar, a, 0) < 0 ? -a : a;
    case WLS_SCALAR_AND:
        return a & b;
    case WLS_SCALAR_OR:
        return a | b;
    case WLS_SCALAR_XOR:
        return a ^ b;
    case WLS_SCALAR_SHIFT_LEFT:
        return a << bit;
    case WLS_SCALAR_SHIFT_RIGHT:
        return shift_right(scalar, a, bit);
    case WLS_SCALAR_EXTRACT:
        return extract(scalar, a, b);
    case WLS_SCALAR_MAKE_MASK:
        return low_bits(UINT64_MAX, (unsigned)a & 31) << bit;
    case WLS_SCALAR_SIGN_EXTEND:
        return (uint64_t)sign_extend(a, scalar->amount);
    case WLS_SCALAR_SET_BIT:
        return (a & ~(UINT64_C(1) << bit)) | (uint64_t)scalar->amount << bit;
    case WLS_SCALAR_EQUAL:
        return a == b;
    case WLS_SCALAR_UNEQUAL:
        return a != b;
    case WLS_SCALAR_LESS:
        return compare(scalar, a, b) < 0;
    case WLS_SCALAR_LESS_EQUAL:
        return compare(scalar, a, b) <= 0;
    case WLS_SCALAR_GREATER:
        return compare(scalar, a, b) > 0;
    case WLS_SCALAR_GREATER_EQUAL:
        return compare(scalar, a, b) >= 0;
    case WLS_SCALAR_TEST_BIT:
        return (a >> bit & 1) == scalar->amount;
    case WLS_SCALAR_MOVE:
    case WLS_SCALAR_GET_PC:
    case WLS_SCALAR_UNKNOWN:
        break;
    }
    return a;
}

uint64_t wls_fold_scalar(const wls_scalar *scalar, uint64_t a, uint64_t b, bool *scc)
{
    a = low_bits(scalar->inverts & WLS_INVERTS_A ? ~a : a, scalar->bits);
    b = low_bits(scalar->inverts & WLS_INVERTS_B ? ~b : b, scalar->bits);
    uint64_t wide = compute(scalar, a, b, *scc);
    uint64_t result = low_bits(scalar->inverts & WLS_INVERTS_RESULT ? ~wide : wide, scalar->bits);
    if (scalar->scc == WLS_SCC_NONZERO || scalar->scc == WLS_SCC_COMPARISON) {
        *scc = result != 0;
    } else if (scalar->scc == WLS_SCC_CARRY) {
        *scc = wide != result;
    } else if (scalar->scc == WLS_SCC_OVERFLOW) {
        uint64_t addend = scalar->kind == WLS_SCALAR_SUBTRACT ? ~b : b;
        *scc = ((a ^ result) & (addend ^ result)) >> 31 & 1;
    }
    return result;
}
