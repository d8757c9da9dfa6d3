#include "analysis/effects.h"

static const wls_registers all_scalars = {WLS_SGPR0, WLS_SCALAR_END};
static const wls_registers all_vectors = {WLS_VGPR0, WLS_REGISTER_COUNT - WLS_VGPR0};

/* What a callee may read: arguments, the return address, the stack and frame pointers, and the
 * wave's own state (LLVM's AMDGPUUsage, "Calling Convention"). */
static const wls_registers passed_to_callee[] = {
    {WLS_SGPR0, 35}, {WLS_M0, 1},     {WLS_EXEC_LO, 2}, {WLS_FLAT_SCRATCH_LO, 2},
    {WLS_TTMP0, 16}, {WLS_VGPR0, 32}, {WLS_AGPR0, 32},
};

static void add(wls_effect_list *effects, wls_registers registers, unsigned how, unsigned operand)
{
    effects->items[effects->count++] = (wls_effect){registers, (uint8_t)how, (uint8_t)operand};
}

bool wls_runs_other_code(const wls_function *function, uint32_t instruction)
{
    const wls_instruction *at = &function->instructions[instruction];
    if (wls_has(at->operation, WLS_IS_CALL | WLS_IS_JUMP))
        return at->flow != WLS_FLOW_LOCAL;
    return at->flow == WLS_FLOW_TAIL_CALL || at->operation->mnemonic == WLS_OP_S_TRAP ||
           (function->jump_count && function->jumps[0].from == instruction);
}

/* A compiler that sees the callee keeps values in any register that the callee leaves alone, so no
 * write is sure. */
static void add_other_code(const wls_instruction *at, wls_effect_list *effects)
{
    unsigned how = WLS_MAY_WRITE | WLS_INEXACT;
    if (at->flow == WLS_FLOW_CALL) {
        for (size_t i = 0; i < WLS_COUNT_OF(passed_to_callee); i++)
            add(effects, passed_to_callee[i], WLS_READS | WLS_INEXACT, WLS_NO_OPERAND);
    } else if (wls_has(at->operation, WLS_IS_CONTROL) || at->operation->mnemonic == WLS_OP_S_TRAP) {
        how |= WLS_READS;
    }
    add(effects, all_scalars, how, WLS_NO_OPERAND);
    add(effects, all_vectors, how, WLS_NO_OPERAND);
}

void wls_effects_under(const wls_function *function, uint32_t instruction, unsigned modes,
                       wls_effect_list *effects)
{
    const wls_operation *operation = wls_operation_at(function, instruction);
    bool may_skip = (modes & WLS_MAY_SKIP) && wls_is_skippable(operation);
    effects->count = 0;
    if (may_skip && !(modes & WLS_MAY_ISSUE))
        return;
    bool reads_index = false;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        unsigned how = operand->use & (WLS_READS | WLS_MAY_WRITE);
        if (!how)
            continue;
        if (wls_is_indexed(operation, operand, modes)) {
            add(effects, wls_index_reach(operand->registers), how | WLS_INEXACT, i);
            reads_index |= !(operand->use & WLS_INDEXED);
            continue;
        }
        bool is_sure =
            (how & WLS_MAY_WRITE) && !may_skip &&
            !(operand->use & (WLS_PARTIAL | WLS_MAY_KEEP_HALF | WLS_LOW_HALF | WLS_HIGH_HALF));
        add(effects, operand->registers, how | (is_sure ? WLS_SURELY_WRITES : 0), i);
    }
    if (reads_index)
        add(effects, (wls_registers){WLS_M0, 1}, WLS_READS, WLS_NO_OPERAND);
    if (wls_has(operation, WLS_IS_SALU) || function->jump_count)
        if (wls_runs_other_code(function, instruction))
            add_other_code(&function->instructions[instruction], effects);
}

bool wls_affects(const wls_effect_list *effects, unsigned how, wls_registers registers)
{
    WLS_EACH_EFFECT (effect, effects, how)
        if (wls_registers_overlap(effect->registers, registers))
            return true;
    return false;
}
