/* Follows the modes forward. A join only adds bits, of which there are eight, so it ends. */
#include "analysis/modes.h"

#include "ir/dataflow.h"
#include "isa/features.h"

/* Fields of hardware registers (LLVM SIDefines.h; Vega ISA guide, "Mode register"). */
enum {
    MODE_VSKIP = 1 << 28,
    SCHED_MODE_DEPENDENCIES = 3,
};

static wls_mode_change set_vskip(wls_setting setting)
{
    return (wls_mode_change){WLS_MAY_ISSUE | WLS_MAY_SKIP,
                             (setting != WLS_OFF ? WLS_MAY_SKIP : 0) |
                                 (setting != WLS_ON ? WLS_MAY_ISSUE : 0)};
}

/* Whether any bit of `mask` is set in the operand. */
static wls_setting test_bits(const wls_operand *operand, uint32_t mask)
{
    if (operand->kind != WLS_OPERAND_CONSTANT)
        return WLS_UNSPECIFIED;
    return (uint32_t)operand->value & mask ? WLS_ON : WLS_OFF;
}

static wls_mode_change change_by_setreg(const wls_target *target, const wls_operation *operation)
{
    const wls_operand *value = &operation->operands[1];
    wls_hardware_field field = wls_hardware_field_of(operation);
    if (field.id == WLS_HWREG_MODE && (field.mask & MODE_VSKIP) &&
        wls_target_in(target, WLS_HAS_VSKIP))
        return set_vskip(test_bits(value, (uint32_t)MODE_VSKIP >> field.offset));
    uint32_t bits = field.mask & SCHED_MODE_DEPENDENCIES;
    if (field.id != WLS_HWREG_SCHED_MODE || !bits || !wls_target_in(target, WLS_HAS_EXPERT_MODE))
        return (wls_mode_change){0};
    if (test_bits(value, bits >> field.offset) != WLS_OFF)
        return (wls_mode_change){.set = WLS_MAY_BE_EXPERT};
    /* Clearing only the low bit leaves mode 2 as it was. */
    return (wls_mode_change){.cleared = bits & 2 ? WLS_MAY_BE_EXPERT : 0};
}

static wls_mode_change change_by_setvskip(const wls_operation *operation)
{
    const wls_operand *bit = &operation->operands[1];
    uint32_t mask = bit->kind == WLS_OPERAND_CONSTANT ? 1u << (bit->value & 31) : UINT32_MAX;
    wls_setting setting = test_bits(&operation->operands[0], mask);
    return set_vskip(setting == WLS_ON && mask == UINT32_MAX ? WLS_UNSPECIFIED : setting);
}

static unsigned indexed_operands(const wls_operand *mask)
{
    return mask->kind == WLS_OPERAND_CONSTANT ? mask->value & WLS_INDEXES_ALL : WLS_INDEXES_ALL;
}

wls_mode_change wls_mode_change_of(const wls_target *target, const wls_operation *operation,
                                   unsigned modes)
{
    switch (operation->mnemonic) {
    case WLS_OP_S_SETREG_B32:
    case WLS_OP_S_SETREG_IMM32_B32:
        return change_by_setreg(target, operation);
    case WLS_OP_S_SETVSKIP:
        return change_by_setvskip(operation);
    case WLS_OP_S_SET_GPR_IDX_ON:
        return (wls_mode_change){WLS_INDEXES_ALL,
                                 WLS_MAY_INDEX | indexed_operands(&operation->operands[1])};
    case WLS_OP_S_SET_GPR_IDX_MODE:
        return (wls_mode_change){WLS_INDEXES_ALL, indexed_operands(&operation->operands[0])};
    case WLS_OP_S_SET_GPR_IDX_OFF:
        return (wls_mode_change){.cleared = WLS_MAY_INDEX | WLS_INDEXES_ALL};
    case WLS_OP_S_SET_GPR_IDX_IDX:
        return (wls_mode_change){0};
    default:
        /* M0 holds the choice of operands too. */
        if ((modes & WLS_MAY_INDEX) &&
            wls_find_use(operation, WLS_WRITE, (wls_registers){WLS_M0, 1}))
            return (wls_mode_change){.set = WLS_INDEXES_ALL};
        return (wls_mode_change){0};
    }
}

typedef struct mode_flow {
    const wls_cfg *cfg;
    uint8_t *before; /* each instruction */
    uint8_t *at_top; /* of each block; 0 until it is reached */
    unsigned current;
} mode_flow;

static void transfer(void *context, uint32_t block)
{
    mode_flow *flow = context;
    const wls_function *function = flow->cfg->function;
    flow->current = flow->at_top[block];
    for (uint32_t i = flow->cfg->blocks[block].first; i < flow->cfg->blocks[block].end; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        flow->before[i] |= (uint8_t)flow->current;
        if (wls_may_change_modes(operation, flow->current))
            flow->current = wls_changed_modes(
                flow->current, wls_mode_change_of(&function->target, operation, flow->current));
    }
}

static bool join(void *context, const wls_edge *edge)
{
    mode_flow *flow = context;
    bool grows = (flow->current & ~(unsigned)flow->at_top[edge->to]) != 0;
    flow->at_top[edge->to] |= (uint8_t)flow->current;
    return grows;
}

const uint8_t *wls_modes_of(wls_analyses *analyses)
{
    if (analyses->modes)
        return analyses->modes;
    uint32_t count = analyses->function->instruction_count;
    mode_flow flow = {.cfg = analyses->cfg,
                      .before = WLS_NEW_ARRAY(analyses->arena, uint8_t, count),
                      .at_top =
                          WLS_NEW_ARRAY(analyses->arena, uint8_t, analyses->cfg->block_count)};
    flow.at_top[0] = WLS_ENTRY_MODES;
    wls_dataflow problem = {.name = "modes", .context = &flow, .transfer = transfer, .join = join};
    wls_error ignored; /* a block is visited at most once for each bit */
    (void)wls_solve(analyses->cfg, &problem, analyses->arena, &ignored);
    return analyses->modes = flow.before;
}
