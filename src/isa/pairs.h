/* LDS instructions that make two accesses, each at an offset of its own. */
#ifndef WLS_ISA_PAIRS_H
#define WLS_ISA_PAIRS_H

#include "isa/operation.h"

/* For an instruction with two addresses, how many elements each offset counts; else 0. */
static inline uint32_t wls_pair_stride(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_DS_READ2_B32:
    case WLS_OP_DS_READ2_B64:
    case WLS_OP_DS_WRITE2_B32:
    case WLS_OP_DS_WRITE2_B64:
    case WLS_OP_DS_WRXCHG2_RTN_B32:
    case WLS_OP_DS_WRXCHG2_RTN_B64:
    case WLS_OP_DS_LOAD_2ADDR_B32:
    case WLS_OP_DS_LOAD_2ADDR_B64:
    case WLS_OP_DS_STORE_2ADDR_B32:
    case WLS_OP_DS_STORE_2ADDR_B64:
    case WLS_OP_DS_STOREXCHG_2ADDR_RTN_B32:
    case WLS_OP_DS_STOREXCHG_2ADDR_RTN_B64:
        return 1;
    case WLS_OP_DS_READ2ST64_B32:
    case WLS_OP_DS_READ2ST64_B64:
    case WLS_OP_DS_WRITE2ST64_B32:
    case WLS_OP_DS_WRITE2ST64_B64:
    case WLS_OP_DS_WRXCHG2ST64_RTN_B32:
    case WLS_OP_DS_WRXCHG2ST64_RTN_B64:
    case WLS_OP_DS_LOAD_2ADDR_STRIDE64_B32:
    case WLS_OP_DS_LOAD_2ADDR_STRIDE64_B64:
    case WLS_OP_DS_STORE_2ADDR_STRIDE64_B32:
    case WLS_OP_DS_STORE_2ADDR_STRIDE64_B64:
    case WLS_OP_DS_STOREXCHG_2ADDR_STRIDE64_RTN_B32:
    case WLS_OP_DS_STOREXCHG_2ADDR_STRIDE64_RTN_B64:
        return 64;
    default:
        return 0;
    }
}

#endif
