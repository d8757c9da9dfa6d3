/* Branches in machine code, which hold a distance rather than a label. */
#ifndef WLS_INPUT_BRANCHES_H
#define WLS_INPUT_BRANCHES_H

#include "ir/function.h"

/* Where a branch goes whose low 16 bits are those of `field`: a signed count of words. */
static inline uint64_t wls_distant_address(const wls_instruction *branch, uint32_t field)
{
    return branch->address + 4 + (uint64_t)(4 * (int64_t)(int16_t)field);
}

/* Where a branch or s_call goes, if it is written as a number; else WLS_NO_ADDRESS. */
uint64_t wls_branch_address(const wls_instruction *instruction);

/* For a function read from text, which has no addresses: an instruction whose way on can be found
 * only by counting bytes, or WLS_NONE. Targets index `instructions`. */
uint32_t wls_find_byte_distance(const wls_instruction *instructions, uint32_t first, uint32_t end,
                                bool preloads_arguments);

#endif
