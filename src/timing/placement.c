#include "timing/placement.h"

static bool switches_lanes_on(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_S_OR_B32:
    case WLS_OP_S_OR_B64:
    case WLS_OP_S_OR_SAVEEXEC_B32:
    case WLS_OP_S_OR_SAVEEXEC_B64:
    case WLS_OP_S_ANDN2_SAVEEXEC_B32:
    case WLS_OP_S_ANDN2_SAVEEXEC_B64:
        return wls_find_use(operation, WLS_WRITE, (wls_registers){WLS_EXEC_LO, 1}) != NULL;
    default:
        return false;
    }
}

bool wls_skips_code(const wls_function *function, uint32_t branch)
{
    return wls_operation_at(function, branch)->mnemonic == WLS_OP_S_CBRANCH_EXECZ &&
           branch + 1 < function->instruction_count &&
           switches_lanes_on(wls_operation_at(function, branch + 1));
}
