/* Where instructions lie in memory, as far as their text shows it. */
#ifndef WLS_TIMING_PLACEMENT_H
#define WLS_TIMING_PLACEMENT_H

#include "ir/function.h"

/* In bytes. Where the text does not settle it, the shortest. */
static inline uint32_t wls_likely_size(const wls_instruction *instruction)
{
    return instruction->size ? instruction->size : WLS_MAX(instruction->operation->size, 4);
}

/* Of a branch by a number, as traces and listings show them: the bytes from the next instruction to
 * its target. 0 for any other instruction. */
static inline int32_t wls_branch_distance(const wls_operation *operation)
{
    if (!wls_has(operation, WLS_IS_BRANCH))
        return 0;
    const wls_operand *target = wls_find_operand(operation, WLS_ROLE_TARGET);
    return target && target->kind == WLS_OPERAND_CONSTANT ? 4 * (int16_t)target->value : 0;
}

/* An excerpt shows that s_cbranch_execz was taken if the lanes are at once switched on again. */
bool wls_skips_code(const wls_function *function, uint32_t branch);

#endif
