/* The rules that depend on the function as a whole, or on how it is laid out, not on its paths. */
#include "hazards/engine.h"

enum {
    VGPR_GRANULE = 8,
    VGPRS_IN_FIELD = 256,
    FAULTY_OFFSET = 0x3f,
    WORD_SIZE = 4,
    EXPORT_PRIORITY = 2,
    EXPORT_NOPS = 2,
};

typedef struct layout {
    const wls_engine *engine;
    const wls_function *function;
    const wls_hazard *hazard;
    uint32_t block;
    uint64_t *used_vgprs; /* made when first needed */
    bool priority_checked;
} layout;

static void report(const layout *check, uint32_t block, uint32_t instruction, wls_cure cure,
                   const char *message)
{
    wls_finding *finding =
        wls_add_finding(check->engine->pass, &check->hazard->rule, WLS_ERROR, block, instruction);
    finding->cure = cure;
    finding->message = message;
    finding->note = check->hazard->note;
}

/* The VGPRs that surely belong to the wave. A callee may use any, so a call vouches for all. */
static uint64_t *find_used_vgprs(const wls_function *function, wls_arena *arena)
{
    uint64_t *used = wls_new_bits(arena, WLS_REGISTER_COUNT);
    uint32_t owned = function->descriptor.vgprs;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (function->instructions[i].flow == WLS_FLOW_CALL)
            owned = VGPRS_IN_FIELD;
        for (unsigned j = 0; j < operation->operand_count; j++) {
            const wls_operand *operand = &operation->operands[j];
            if (operand->kind == WLS_OPERAND_REGISTERS)
                for (unsigned n = 0; n < operand->registers.count; n++)
                    wls_set_bit(used, operand->registers.first + n);
        }
    }
    for (uint32_t n = 0; n < WLS_MIN(owned, VGPRS_IN_FIELD + 1u); n++)
        wls_set_bit(used, WLS_VGPR0 + n);
    return used;
}

static void check_last_vgpr(layout *check, uint32_t instruction)
{
    const wls_operand *amount =
        wls_find_operand(wls_operation_at(check->function, instruction), WLS_ROLE_SRC0);
    if (!amount || !(amount->use & WLS_READ) || wls_file_of(amount->registers) != IN_VGPR)
        return;
    unsigned next = amount->registers.first + 1u;
    if ((next - WLS_VGPR0) % VGPR_GRANULE != 0)
        return;
    if (!check->used_vgprs)
        check->used_vgprs = find_used_vgprs(check->function, check->engine->pass->scratch);
    if (!wls_has_bit(check->used_vgprs, next))
        report(check, check->block, instruction, (wls_cure){0}, check->hazard->message);
}

static void check_branch_offset(const layout *check, uint32_t instruction)
{
    const wls_instruction *branch = &check->function->instructions[instruction];
    const wls_operand *offset = wls_find_operand(branch->operation, WLS_ROLE_TARGET);
    if (!offset)
        return;
    bool faulty = offset->kind == WLS_OPERAND_CONSTANT && offset->value == FAULTY_OFFSET;
    if (branch->address != WLS_NO_ADDRESS && branch->target < check->function->instruction_count)
        faulty = check->function->instructions[branch->target].address ==
                 branch->address + (uint64_t)(FAULTY_OFFSET + 1) * WORD_SIZE;
    if (faulty)
        report(check, check->block, instruction,
               (wls_cure){.kind = WLS_CURE_S_NOP, .after = true, .count = 1},
               check->hazard->message);
}

/* The priority that the instruction sets, or -1. */
static int priority_set_by(const wls_function *function, uint32_t instruction)
{
    if (instruction == function->instruction_count)
        return -1;
    const wls_operation *operation = wls_operation_at(function, instruction);
    return operation->mnemonic == WLS_OP_S_SETPRIO ? (int)wls_immediate_field(operation) : -1;
}

static bool is_end(const wls_function *function, uint32_t instruction)
{
    return instruction == function->instruction_count ||
           wls_has(wls_operation_at(function, instruction), WLS_IS_END);
}

/* Whether the steps that must follow a run of exports start at this instruction. */
static bool lowers_priority(const layout *check, uint32_t at)
{
    const wls_function *function = check->function;
    if (priority_set_by(function, at++) != 0)
        return false;
    unsigned nops = 0;
    wls_effects effects = 0;
    for (; at < function->instruction_count; at++) {
        const wls_profile *profile = &wls_kind_at(check->engine->plan, at)->profile;
        if (!(profile->classes & (IS_FILLER | IS_DEALLOC)))
            break;
        nops += profile->classes & IS_S_NOP ? wls_worth(check->engine, at) : 0;
        effects |= profile->effects;
    }
    bool resumes =
        (effects & ZEROES(WLS_CNT_EXP)) && priority_set_by(function, at) >= EXPORT_PRIORITY;
    return nops >= EXPORT_NOPS && (resumes || is_end(function, at));
}

static void check_entry_priority(layout *check, uint32_t first_export)
{
    check->priority_checked = true;
    for (uint32_t at = 0; at < first_export; at++)
        if (priority_set_by(check->function, at) >= EXPORT_PRIORITY)
            return;
    report(check, 0, check->engine->pass->cfg->blocks[0].first,
           (wls_cure){.kind = WLS_CURE_INSERT, .text = "s_setprio 2"},
           "the shader exports, but does not raise its priority at entry");
}

static void check_export_priority(layout *check, uint32_t instruction)
{
    const wls_function *function = check->function;
    if (!check->priority_checked && !function->callable)
        check_entry_priority(check, instruction);
    uint32_t next = instruction + 1;
    bool at_end = is_end(function, next);
    if ((!at_end && wls_has(wls_operation_at(function, next), WLS_IS_EXPORT)) ||
        lowers_priority(check, next))
        return;
    const char *steps =
        at_end ? "s_setprio 0\ns_nop 0\ns_nop 0"
               : "s_setprio 0\ns_waitcnt_expcnt null, 0x0\ns_nop 0\ns_nop 0\ns_setprio 2";
    report(check, check->block, instruction,
           (wls_cure){.kind = WLS_CURE_INSERT, .after = true, .text = steps},
           "the last export of a run is not followed by a drop in priority and two wait states");
}

static void check_instruction(layout *check, const wls_planned_row *planned, uint32_t instruction)
{
    check->hazard = planned->hazard;
    if (planned->row->own_code == WLS_OWN_LAST_VGPR)
        check_last_vgpr(check, instruction);
    else if (planned->row->own_code == WLS_OWN_BRANCH_OFFSET)
        check_branch_offset(check, instruction);
    else
        check_export_priority(check, instruction);
}

void wls_check_layout(const wls_engine *engine)
{
    const wls_plan *plan = engine->plan;
    const wls_cfg *cfg = engine->pass->cfg;
    layout check = {.engine = engine, .function = engine->function};
    for (uint32_t rank = 0; plan->layout && rank < cfg->reachable_count; rank++) {
        check.block = cfg->order[rank];
        for (uint32_t at = cfg->blocks[check.block].first; at < cfg->blocks[check.block].end; at++)
            for (wls_rows left = wls_kind_at(plan, at)->consumes & plan->layout; left;
                 left &= left - 1)
                check_instruction(&check, &plan->rows[wls_first_row(left)], at);
    }
}
