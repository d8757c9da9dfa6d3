/* Instructions and modifiers that move values between lanes. */
#ifndef TESTS_EXECUTOR_CROSS_LANE_H
#define TESTS_EXECUTOR_CROSS_LANE_H

#include "executor/operands.h"

typedef struct dpp_pattern {
    int8_t source[MOST_LANES]; /* the lane that src0 comes from; -1 if there is none */
    uint64_t enabled;          /* by row_mask and bank_mask */
    bool reads_zero;           /* where there is no source; otherwise the lane is not written */
    bool reads_inactive;
} dpp_pattern;

void decode_dpp(const wls_operation *operation, dpp_pattern *pattern);
/* False if the operation is not one of these. */
bool run_cross_lane(wave_registers *wave, const wls_operation *operation);

#endif
