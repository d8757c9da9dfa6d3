/* What must hold for control to go along an edge. */
#ifndef WLS_ANALYSIS_CONDITIONS_H
#define WLS_ANALYSIS_CONDITIONS_H

#include "analysis/values.h"

static inline bool wls_tests_exec(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_CBRANCH_EXECZ ||
           operation->mnemonic == WLS_OP_S_CBRANCH_EXECNZ;
}

/* 1 where control goes that way, else 0; NULL if nothing is known. */
wls_term *wls_edge_condition(wls_values *values, const wls_edge *edge);
/* For a block that ends in a jump with a choice: the place that it goes to. Else NULL. */
wls_term *wls_jump_target(wls_values *values, uint32_t block);

#endif
