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
