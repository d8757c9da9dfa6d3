#include "ir/pc_sums.h"

#include "isa/expression.h"

int wls_sign_of_sum(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_S_ADD_U32:
    case WLS_OP_S_ADD_I32:
    case WLS_OP_S_ADD_CO_U32:
    case WLS_OP_S_ADD_CO_I32:
    case WLS_OP_S_ADD_NC_U64:
    case WLS_OP_S_ADD_PC_I64:
        return 1;
    case WLS_OP_S_SUB_U32:
    case WLS_OP_S_SUB_I32:
    case WLS_OP_S_SUB_CO_U32:
    case WLS_OP_S_SUB_CO_I32:
    case WLS_OP_S_SUB_NC_U64:
        return -1;
    default:
        return 0;
    }
}

const wls_operand *wls_find_term(const wls_operation *operation, wls_operand_kind kind)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->kind == kind &&
            (operand->role == WLS_ROLE_SRC0 || operand->role == WLS_ROLE_SRC1))
            return operand;
    }
    return NULL;
}

static bool take_term(const wls_instruction *instructions, uint32_t holder, wls_pc_sum *sum)
{
    const wls_operation *operation = instructions[holder].operation;
    const wls_operand *symbol = wls_find_term(operation, WLS_OPERAND_SYMBOL);
    sum->holder = holder;
    sum->term = symbol ? symbol : wls_find_term(operation, WLS_OPERAND_CONSTANT);
    sum->bytes = symbol || !sum->term ? 0 : sum->term->value;
    return sum->term != NULL;
}

/* Follows the second source of the sum at `adder` back to where it is set from no register. */
static bool follow_register(const wls_instruction *instructions, uint32_t base, uint32_t adder,
                            wls_pc_sum *sum)
{
    const wls_operand *source = wls_find_operand(instructions[adder].operation, WLS_ROLE_SRC1);
    bool is_magnitude = false;
    for (uint32_t i = adder; source && source->kind == WLS_OPERAND_REGISTERS && --i > base;) {
        const wls_operation *operation = instructions[i].operation;
        if (!wls_find_use(operation, WLS_WRITE, source->registers))
            continue;
        if (operation->mnemonic == WLS_OP_S_ABS_I32 &&
            wls_find_use(operation, WLS_READ, source->registers)) {
            is_magnitude = true;
            continue;
        }
        if ((wls_sign_of_sum(operation) != 1 && operation->mnemonic != WLS_OP_S_MOV_B32) ||
            wls_find_term(operation, WLS_OPERAND_REGISTERS) || !take_term(instructions, i, sum))
            return false;
        const wls_operand *second = wls_find_operand(operation, WLS_ROLE_SRC1);
        if (second && second != sum->term && second->kind == WLS_OPERAND_CONSTANT)
            sum->bytes += second->value;
        sum->is_negated ^= is_magnitude && sum->bytes < 0;
        return true;
    }
    return false;
}

/* The first instruction that reads the low half of the address, or WLS_NONE. */
static uint32_t find_first_use(const wls_instruction *instructions, uint32_t count, uint32_t base)
{
    const wls_operand *result = wls_find_operand(instructions[base].operation, WLS_ROLE_DST);
    if (!result || result->kind != WLS_OPERAND_REGISTERS)
        return WLS_NONE;
    wls_registers low = {result->registers.first, 1};
    for (uint32_t i = base + 1; i < count && i - base <= WLS_PC_SUM_REACH; i++) {
        const wls_operation *operation = instructions[i].operation;
        if (operation && wls_find_use(operation, WLS_READ, low))
            return i;
        if (!operation || wls_find_use(operation, WLS_WRITE, low) || !wls_falls_through(operation))
            break;
    }
    return WLS_NONE;
}

bool wls_read_pc_sum(const wls_instruction *instructions, uint32_t count, uint32_t base,
                     wls_pc_sum *sum)
{
    uint32_t adder = wls_gets_pc(instructions[base].operation)
                         ? find_first_use(instructions, count, base)
                         : base;
    int sign = adder == WLS_NONE ? 0 : wls_sign_of_sum(instructions[adder].operation);
    *sum = (wls_pc_sum){.is_negated = sign < 0};
    if (!sign ||
        !(take_term(instructions, adder, sum) || follow_register(instructions, base, adder, sum)))
        return false;
    sum->bytes = sum->is_negated ? -sum->bytes : sum->bytes;
    return true;
}

uint64_t wls_pc_sum_address(const wls_instruction *base, const wls_pc_sum *sum)
{
    return base->address == WLS_NO_ADDRESS || sum->term->kind != WLS_OPERAND_CONSTANT
               ? WLS_NO_ADDRESS
               : base->address + base->size + (uint64_t)sum->bytes;
}

int64_t wls_take_addend(wls_text *operand)
{
    size_t sign = operand->size;
    while (sign > 0 && operand->data[sign - 1] != '+' && operand->data[sign - 1] != '-')
        sign--;
    int64_t addend = 0;
    if (sign > 0 &&
        wls_evaluate(wls_text_after(*operand, sign - 1), NULL, &addend) == WLS_EXPRESSION_KNOWN)
        *operand = wls_text_trim((wls_text){operand->data, sign - 1});
    return addend;
}

int64_t wls_bytes_past_symbol(const wls_instruction *instructions, uint32_t holder)
{
    const int64_t word = 4;
    const wls_operation *operation = instructions[holder].operation;
    const wls_operand *term = wls_find_term(operation, WLS_OPERAND_SYMBOL);
    wls_text text = term ? wls_operand_text(operation, term) : wls_text_of("");
    if (!wls_text_find(text, "@rel32@lo") && !wls_text_find(text, "@rel64"))
        return 0;
    int64_t distance = word;
    for (uint32_t i = holder; i-- > holder - WLS_MIN(holder, WLS_PC_SUM_REACH);) {
        if (!instructions[i].operation)
            return 0;
        if (wls_gets_pc(instructions[i].operation))
            return wls_take_addend(&text) - distance;
        distance += WLS_MAX(instructions[i].size, word);
    }
    return INT32_MAX;
}
