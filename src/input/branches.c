#include "input/branches.h"

#include <inttypes.h>

uint64_t wls_branch_address(const wls_instruction *instruction)
{
    const wls_operand *operand = wls_find_operand(instruction->operation, WLS_ROLE_TARGET);
    if (!operand || operand->kind != WLS_OPERAND_CONSTANT)
        return WLS_NO_ADDRESS;
    return wls_distant_address(instruction, (uint32_t)operand->value);
}

wls_status wls_aim_branch(wls_function *function, uint32_t index, uint64_t address, bool may_leave,
                          wls_error *error)
{
    wls_instruction *branch = &function->instructions[index];
    const wls_instruction *last = &function->instructions[function->instruction_count - 1];
    uint64_t start = function->instructions[0].address, end = last->address + last->size;
    bool inside = address >= start && address < end;
    branch->target = inside ? wls_instruction_at_address(function, address) : WLS_NONE;
    bool is_call = wls_has(branch->operation, WLS_IS_CALL);
    if (may_leave || (is_call && address == start)) {
        branch->flow = is_call ? WLS_FLOW_CALL : WLS_FLOW_TAIL_CALL;
        branch->target = WLS_NONE;
        return WLS_OK;
    }
    if (address == end)
        branch->target = function->instruction_count;
    if (branch->target != WLS_NONE)
        return WLS_OK;
    return wls_fail(error, WLS_ERR_UNSUPPORTED, "`%.*s` goes to %#" PRIx64 ", which is %s",
                    WLS_SHOW(wls_operation_text(branch->operation)), address,
                    inside ? "in the middle of an instruction" : "outside the function");
}

/* Compilers add a symbol to the result of s_getpc at once, and so do the kernel generators. */
static bool adds_symbol(const wls_instruction *instructions, uint32_t getpc, uint32_t end)
{
    const uint32_t furthest_addition = 6;
    for (uint32_t i = getpc + 1; i < end && i <= getpc + furthest_addition; i++) {
        const wls_operation *operation = instructions[i].operation;
        if (!operation || wls_has(operation, WLS_IS_CONTROL))
            break;
        for (unsigned k = 0; k < operation->operand_count; k++)
            if (operation->operands[k].kind == WLS_OPERAND_SYMBOL)
                return true;
    }
    return false;
}

uint32_t wls_find_byte_distance(const wls_instruction *instructions, uint32_t first, uint32_t end,
                                bool preloads_arguments)
{
    uint32_t suspect = WLS_NONE;
    bool jumps = false, in_prologue = preloads_arguments;
    for (uint32_t i = first; i < end; i++) {
        const wls_operation *operation = instructions[i].operation;
        if (!operation)
            return WLS_NONE;
        /* Such a kernel is also entered at byte 256. A compiler's prologue ends by going there. */
        if (in_prologue && !wls_falls_through(operation)) {
            if (instructions[i].target != i + 1 && i + 1 < end)
                return i;
            in_prologue = false;
        }
        if (operation->mnemonic == WLS_OP_S_ADD_PC_I64 &&
            operation->operands[0].kind != WLS_OPERAND_SYMBOL)
            return i;
        jumps |= wls_has(operation, WLS_IS_JUMP | WLS_IS_CALL);
        if (suspect == WLS_NONE && wls_gets_pc(operation) && !adds_symbol(instructions, i, end))
            suspect = i;
    }
    return jumps ? suspect : WLS_NONE;
}
