#include "compare/behaviour.h"

bool wls_only_takes_time(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_S_NOP:
    case WLS_OP_V_NOP:
    case WLS_OP_DS_NOP:
    case WLS_OP_S_CLAUSE:
    case WLS_OP_S_DELAY_ALU:
    case WLS_OP_S_SLEEP:
    case WLS_OP_S_SLEEP_VAR:
    case WLS_OP_S_SETPRIO:
    case WLS_OP_S_SETPRIO_INC_WG:
    case WLS_OP_S_INST_PREFETCH:
    case WLS_OP_S_SET_INST_PREFETCH_DISTANCE:
    case WLS_OP_S_SET_VGPR_MSB: /* the register numbers already allow for it */
    case WLS_OP_S_VERSION:
        return true;
    case WLS_OP_S_WAIT_EVENT: /* which keeps an order between waves */
        return false;
    default:
        return wls_has(operation, WLS_IS_WAIT | WLS_IS_PREFETCH);
    }
}

bool wls_sets_modes(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_S_SETREG_B32:
    case WLS_OP_S_SETREG_IMM32_B32:
    case WLS_OP_S_ROUND_MODE:
    case WLS_OP_S_DENORM_MODE:
    case WLS_OP_S_SETVSKIP:
    case WLS_OP_S_SET_GPR_IDX_ON:
    case WLS_OP_S_SET_GPR_IDX_OFF:
    case WLS_OP_S_SET_GPR_IDX_MODE:
        return true;
    default:
        return false;
    }
}

bool wls_reads_all_lanes(const wls_operation *operation)
{
    unsigned mnemonic = operation->mnemonic;
    return wls_has(operation, WLS_IS_MATRIX | WLS_IS_PERMLANE | WLS_IS_SAMPLE) ||
           operation->encoding == WLS_VINTERP || mnemonic == WLS_OP_V_READLANE_B32 ||
           mnemonic == WLS_OP_V_WRITELANE_B32 || mnemonic == WLS_OP_DS_BPERMUTE_FI_B32 ||
           wls_find_field(operation, WLS_FIELD_FETCH_INACTIVE);
}

/* Matrix instructions ignore EXEC (CDNA3 ISA guide, "Matrix Arithmetic Instructions"). */
bool wls_writes_all_lanes(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_MATRIX) || operation->mnemonic == WLS_OP_V_WRITELANE_B32;
}

static unsigned space_of(const wls_function *function, const wls_operation *operation)
{
    switch (operation->encoding) {
    case WLS_DS:
        return WLS_SPACE_LDS;
    case WLS_SCRATCH:
        return WLS_SPACE_SCRATCH;
    case WLS_FLAT:
        return WLS_SPACE_GLOBAL | WLS_SPACE_LDS | WLS_SPACE_SCRATCH;
    case WLS_BUFFER: /* older chips reach scratch memory through a buffer */
        return wls_target_in(&function->target, WLS_ARCHITECTED_SCRATCH)
                   ? WLS_SPACE_GLOBAL
                   : WLS_SPACE_GLOBAL | WLS_SPACE_SCRATCH;
    default:
        return WLS_SPACE_GLOBAL;
    }
}

static wls_behaviour action(unsigned spaces)
{
    return (wls_behaviour){(uint8_t)spaces, (uint8_t)spaces, .is_action = true};
}

static wls_behaviour behaviour_of_access(const wls_function *function,
                                         const wls_operation *operation)
{
    const uint32_t marks = WLS_MOD_GLC | WLS_MOD_DLC | WLS_MOD_SC1 | WLS_MOD_SCOPED;
    uint8_t space = (uint8_t)space_of(function, operation);
    if (wls_has(operation, WLS_IS_LDS_DMA))
        return wls_has(operation, WLS_STORES)
                   ? (wls_behaviour){WLS_SPACE_LDS, space, .is_action = true}
                   : (wls_behaviour){space, WLS_SPACE_LDS, .is_action = true};
    bool stores = wls_has(operation, WLS_STORES), is_marked = operation->modifiers & marks;
    return (wls_behaviour){
        .reads = wls_has(operation, WLS_LOADS) ? space : 0,
        .writes = stores ? space : 0,
        .is_action = stores || is_marked,
        .acquires =
            wls_has(operation, WLS_LOADS) && (is_marked || wls_has(operation, WLS_IS_ATOMIC)),
        .is_plain = !is_marked && !wls_has(operation, WLS_IS_ATOMIC) &&
                    !(stores && wls_has(operation, WLS_IS_SMEM)),
    };
}

/* Interpolation and `lds_direct` read LDS at an address in M0. */
static bool reads_lds_unasked(const wls_operation *operation)
{
    const wls_operand *last =
        operation->operand_count ? &operation->operands[operation->operand_count - 1] : NULL;
    return last && last->use == (WLS_READ | WLS_HIDDEN) && last->registers.first == WLS_M0 &&
           !wls_has(operation, WLS_IS_RELATIVE);
}

static wls_behaviour behaviour_of_scalar(const wls_instruction *instruction)
{
    const wls_operation *operation = instruction->operation;
    if (wls_has(operation, WLS_IS_CONTROL)) {
        bool stays = instruction->flow == WLS_FLOW_LOCAL ||
                     (wls_has(operation, WLS_IS_BRANCH) && instruction->target != WLS_NONE);
        return stays ? (wls_behaviour){0} : action(WLS_ALL_SPACES);
    }
    if (!wls_has(operation, WLS_HAS_SIDE_EFFECTS) || wls_only_takes_time(operation) ||
        operation->mnemonic == WLS_OP_S_SET_GPR_IDX_IDX)
        return (wls_behaviour){0};
    if (wls_has(operation, WLS_IS_BARRIER))
        return action(WLS_ALL_SPACES & ~WLS_SPACE_SCRATCH);
    /* A hardware register may say where scratch memory lies. */
    return action(wls_sets_modes(operation) ? WLS_SPACE_OUTSIDE | WLS_SPACE_SCRATCH
                                            : WLS_ALL_SPACES);
}

wls_behaviour wls_behaviour_of(const wls_function *function, uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(function, instruction);
    if (wls_has(operation, WLS_IS_SALU))
        return behaviour_of_scalar(&function->instructions[instruction]);
    if (wls_only_takes_time(operation))
        return (wls_behaviour){0};
    if (wls_has(operation, WLS_IS_VALU | WLS_IS_LDSDIR))
        return wls_has(operation, WLS_HAS_SIDE_EFFECTS) ? action(WLS_ALL_SPACES)
               : reads_lds_unasked(operation) || wls_has(operation, WLS_IS_LDSDIR)
                   ? (wls_behaviour){.reads = WLS_SPACE_LDS, .is_action = true}
                   : (wls_behaviour){0};
    if (wls_has(operation, WLS_IS_GDS | WLS_IS_CACHE_CONTROL) || operation->encoding == WLS_TENSOR)
        return action(WLS_ALL_SPACES);
    if (wls_has(operation, WLS_LOADS | WLS_STORES))
        return behaviour_of_access(function, operation);
    /* What moves no data either shuffles lanes, or asks the hardware something. */
    bool shuffles = wls_has(operation, WLS_IS_DS) && wls_find_operand(operation, WLS_ROLE_DST);
    return shuffles ? (wls_behaviour){0} : action(WLS_ALL_SPACES);
}
