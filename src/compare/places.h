/* Addresses that code works out from the program counter. An edit moves code and data, and so
 * changes the numbers; what must stay the same is the thing that each address leads to. */
#ifndef WLS_COMPARE_PLACES_H
#define WLS_COMPARE_PLACES_H

#include "compare/proof.h"
#include "ir/pc_sums.h"

/* A name for where the sum after the s_getpc at `base` leads; NULL if that cannot be told. Notes a
 * mismatch if it is data that the versions do not agree on. */
const wls_application *wls_name_destination(wls_proof *proof, unsigned version, uint32_t base,
                                            const wls_pc_sum *sum);

/* The function at whose start a direct call or branch arrives; NULL if that cannot be told. */
const char *wls_name_callee(wls_proof *proof, unsigned version, uint32_t instruction);

/* The function's own instruction that the sum after the s_getpc at `base` leads to, or WLS_NONE. */
uint32_t wls_find_own_destination(const wls_compare_options *options, unsigned version,
                                  const wls_function *function, uint32_t base);

#endif
