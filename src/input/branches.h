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

/* Sets the target of an instruction that goes to `address`. `may_leave` says that the address is
 * where another function starts; any other branch out of the function is a failure, since the code
 * that it reaches would be checked as if it could not. */
wls_status wls_aim_branch(wls_function *function, uint32_t index, uint64_t address, bool may_leave,
                          wls_error *error);

static inline bool wls_gets_pc(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_GETPC_B64 || operation->mnemonic == WLS_OP_S_GET_PC_I64;
}

/* For a function read from text, which has no addresses: an instruction whose way on can be found
 * only by counting bytes, or WLS_NONE. Targets index `instructions`. */
uint32_t wls_find_byte_distance(const wls_instruction *instructions, uint32_t first, uint32_t end,
                                bool preloads_arguments);

#endif
