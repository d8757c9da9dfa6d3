#include "input/branches.h"

#include "ir/pc_sums.h"

uint64_t wls_branch_address(const wls_instruction *instruction)
{
    const wls_operand *operand = wls_find_operand(instruction->operation, WLS_ROLE_TARGET);
    if (!operand || operand->kind != WLS_OPERAND_CONSTANT)
        return WLS_NO_ADDRESS;
    return wls_distant_address(instruction, (uint32_t)operand->value);
}

static bool adds_symbol(const wls_instruction *instructions, uint32_t base, uint32_t end)
{
    wls_pc_sum sum;
    return wls_read_pc_sum(instructions, end, base, &sum) && sum.term->kind == WLS_OPERAND_SYMBOL;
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
        jumps |= wls_has(operation, WLS_IS_JUMP | WLS_IS_CALL);
        if (suspect == WLS_NONE && wls_reads_pc(operation) && !adds_symbol(instructions, i, end))
            suspect = i;
    }
    return jumps ? suspect : WLS_NONE;
}
