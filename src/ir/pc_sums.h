/* Reads the arithmetic that turns the program counter into an address.
 *
 * s_getpc gives the address of the next instruction, and code adds a distance to that:
 *
 *   s_getpc_b64 s[0:1]; s_add_u32 s0, s0, f@rel32@lo+4                        compilers
 *   s_getpc_b64 s[0:1]; s_add_i32 s2, 0x13f0, 4; s_add_u32 s0, s0, s2         kernel generators
 *   s_getpc_b64 s[0:1]; s_add_i32 s2, -0x13f0, 4; s_abs_i32 s2, s2; s_sub_u32 s0, s0, s2
 *   s_add_pc_i64 0x40                                                         gfx1250
 *
 * This finds where the distance is written, and needs no graph. What becomes of the sum is for
 * analysis/addresses.h to say. */
#ifndef WLS_IR_PC_SUMS_H
#define WLS_IR_PC_SUMS_H

#include "ir/function.h"

enum {
    WLS_PC_SUM_REACH = 16, /* instructions after an s_getpc in which the sum is looked for */
    /* Deleting an instruction between an s_getpc and its sum leaves the sum too large. One that
     * leads no further than this many bytes into a function is read as the function's address. */
    WLS_CALL_SLACK = 16,
};

typedef struct wls_pc_sum {
    uint32_t holder;         /* the instruction in which the distance is written */
    const wls_operand *term; /* of the holder: a constant or a symbol */
    bool is_negated;         /* a larger term gives a lower address */
    int64_t bytes;           /* the distance, if the term is a constant */
} wls_pc_sum;

static inline bool wls_gets_pc(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_GETPC_B64 || operation->mnemonic == WLS_OP_S_GET_PC_I64;
}

static inline bool wls_reads_pc(const wls_operation *operation)
{
    return wls_gets_pc(operation) || operation->mnemonic == WLS_OP_S_ADD_PC_I64;
}

/* 1 for a scalar addition, -1 for a subtraction, else 0. */
int wls_sign_of_sum(const wls_operation *operation);

/* For an instruction `base` that reads the program counter. False if the first use of the address
 * is not such a sum. An instruction may have no operation. */
bool wls_read_pc_sum(const wls_instruction *instructions, uint32_t count, uint32_t base,
                     wls_pc_sum *sum);

/* Where a sum leads; WLS_NO_ADDRESS if its term is a symbol, or if `base` has no address. */
uint64_t wls_pc_sum_address(const wls_instruction *base, const wls_pc_sum *sum);

/* Takes the number off the end of an operand such as "f@rel32@lo+4"; 0 if there is none. */
int64_t wls_take_addend(wls_text *operand);
/* For an instruction that adds `symbol@rel32@lo+N`: how many bytes past the symbol that leads,
 * which is none if N is the distance from the s_getpc to the operand's own word. Else 0. */
int64_t wls_bytes_past_symbol(const wls_instruction *instructions, uint32_t holder);

/* The operation's first source of that kind, among those that scalar arithmetic takes; or NULL. */
const wls_operand *wls_find_term(const wls_operation *operation, wls_operand_kind kind);

#endif
