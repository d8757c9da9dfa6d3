/* The rules that depend on the function as a whole, or on how it is laid out, not on its paths. */
#include "check/hazards/engine.h"
#include "ir/launch.h"

#include <limits.h>

enum {
    SHIFT_GRANULE = 8, /* VGPRs are allocated so many at a time, where each rule holds */
    PAIR_GRANULE = 16,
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
    unsigned owned_vgprs; /* 0 until it is needed */
    bool priority_checked;
} layout;

static wls_finding *report(const layout *check, uint32_t block, uint32_t instruction, wls_cure cure,
                           const char *message)
{
    wls_finding *finding =
        wls_add_finding(check->engine->pass, &check->hazard->rule, WLS_ERROR, block, instruction);
    finding->cure = cure;
    finding->message = message;
    finding->note = check->hazard->note;
    return finding;
}

static wls_finding *report_registers(const layout *check, uint32_t instruction,
                                     wls_registers registers)
{
    wls_finding *finding =
        report(check, check->block, instruction, (wls_cure){0}, check->hazard->message);
    finding->registers = registers;
    return finding;
}

/* How many VGPRs surely belong to the wave. A callee may use any, so where the descriptor is
 * silent, a call vouches for all. */
static unsigned count_owned_vgprs(const wls_function *function)
{
    unsigned allocated = wls_entry_state_of(function).allocated_vgprs, owned = allocated;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (function->instructions[i].flow == WLS_FLOW_CALL && !allocated)
            return UINT_MAX;
        for (unsigned j = 0; j < operation->operand_count; j++) {
            wls_registers named = operation->operands[j].registers;
            if (operation->operands[j].kind == WLS_OPERAND_REGISTERS &&
                wls_file_of(named) == IN_VGPR)
                owned = WLS_MAX(owned, (unsigned)(named.first + named.count - WLS_VGPR0));
        }
    }
    return owned;
}

/* Reports a source that is the wave's last VGPR, and says whether it did. */
static bool check_last_vgpr(layout *check, uint32_t instruction, const wls_operand *source,
                            unsigned granule)
{
    if (!source || !(source->use & WLS_READ) || wls_file_of(source->registers) != IN_VGPR)
        return false;
    unsigned next = source->registers.first + 1u - WLS_VGPR0;
    if (next % granule != 0)
        return false;
    if (!check->owned_vgprs)
        check->owned_vgprs = count_owned_vgprs(check->function);
    if (next < check->owned_vgprs)
        return false;
    wls_finding *finding = report_registers(check, instruction, source->registers);
    if (check->function->callable)
        finding->severity = WLS_WARNING;
    return true;
}

static void check_second_half(layout *check, uint32_t instruction, const wls_operation *pair)
{
    for (unsigned i = 0; i < pair->operand_count; i++)
        if ((pair->operands[i].use & WLS_SECOND) &&
            check_last_vgpr(check, instruction, &pair->operands[i], PAIR_GRANULE))
            return;
}

/* LLVM itself lets the result's low half replace the addend's high half, where it needs neither
 * high half. Machine code seldom shows whether a high half is needed. */
static void check_self_overlap(const layout *check, uint32_t instruction,
                               const wls_operation *operation)
{
    wls_registers result = wls_find_operand(operation, WLS_ROLE_DST)->registers;
    const wls_operand *source = wls_find_use(operation, WLS_READ, result);
    if (!source)
        return;
    bool spoils_only_high_half =
        source->role == WLS_ROLE_SRC2 && source->registers.first + 1 == result.first;
    if (spoils_only_high_half && !check->engine->pass->options->strict)
        return;
    wls_finding *finding =
        report_registers(check, instruction, wls_registers_shared(result, source->registers));
    if (spoils_only_high_half)
        finding->severity = WLS_WARNING;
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
    wls_hazard_effects effects = 0;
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
    const wls_operation *operation = wls_operation_at(check->function, instruction);
    switch (planned->row->own_code) {
    case WLS_OWN_LAST_VGPR:
        check_last_vgpr(check, instruction, wls_find_operand(operation, WLS_ROLE_SRC0),
                        SHIFT_GRANULE);
        break;
    case WLS_OWN_LAST_VGPR_OF_PAIR:
        check_second_half(check, instruction, operation);
        break;
    case WLS_OWN_SELF_OVERLAP:
        check_self_overlap(check, instruction, operation);
        break;
    case WLS_OWN_BRANCH_OFFSET:
        check_branch_offset(check, instruction);
        break;
    default:
        check_export_priority(check, instruction);
    }
}

void wls_check_layout(const wls_engine *engine)
{
    const wls_hazard_plan *plan = engine->plan;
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
