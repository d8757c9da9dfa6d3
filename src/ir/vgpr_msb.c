/* Follows gfx1250's VGPR mode forward, and adds it to each instruction's register numbers.
 *
 * State: the mode's four 2-bit fields, and the bits on which paths disagree. A function starts with
 * mode 0, and a callee returns with the mode it was given. A join only adds disagreements, of which
 * there are eight, so the iteration ends.
 *
 * Sources: llvm/lib/Target/AMDGPU/AMDGPULowerVGPREncoding.cpp, and getVGPRLoweringOperandTables in
 * Utils/AMDGPUBaseInfo.cpp. */
#include "ir/vgpr_msb.h"

#include "ir/dataflow.h"

/* Where each field starts in the operand of s_set_vgpr_msb. */
enum {
    SRC0_FIELD = 0,
    SRC1_FIELD = 2,
    SRC2_FIELD = 4,
    DST_FIELD = 6,
    NO_FIELD = 8,
};

/* The hardware register MODE holds the same fields from bit 12, with the destination's first. */
enum {
    MODE_REGISTER = 1,
    MODE_FIRST_BIT = 12,
    MODE_END_BIT = 20,
};

typedef struct mode {
    bool is_reached;
    uint8_t bits, unknown;
} mode;

typedef struct analysis {
    const wls_cfg *cfg;
    mode *at_top;
    mode current;
} analysis;

static mode known(unsigned bits)
{
    return (mode){.is_reached = true, .bits = (uint8_t)bits};
}

static mode after_set_register(mode before, const wls_operation *operation)
{
    unsigned field = wls_immediate_field(operation);
    unsigned first = field >> 6 & 31, end = first + (field >> 11) + 1;
    const wls_operand *source = wls_find_operand(operation, WLS_ROLE_SRC0);
    if ((field & 63) != MODE_REGISTER)
        return before;
    /* An immediate overwrites the mode whichever bits the instruction names. */
    if (source->kind == WLS_OPERAND_CONSTANT) {
        unsigned bits = (unsigned)source->value >> MODE_FIRST_BIT & 0xff;
        return known(bits >> 2 | bits << DST_FIELD);
    }
    if (source->kind == WLS_OPERAND_SYMBOL || (first < MODE_END_BIT && end > MODE_FIRST_BIT))
        before.unknown = 0xff;
    return before;
}

static mode after(mode before, const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_S_SET_VGPR_MSB: /* the high byte only records the previous mode */
        return known(wls_immediate_field(operation));
    case WLS_OP_S_SETREG_B32:
    case WLS_OP_S_SETREG_IMM32_B32:
        return after_set_register(before, operation);
    default:
        return before;
    }
}

static void transfer(void *context, uint32_t block)
{
    analysis *state = context;
    const wls_block *range = &state->cfg->blocks[block];
    state->current = state->at_top[block];
    for (uint32_t i = range->first; i < range->end; i++)
        state->current = after(state->current, wls_operation_at(state->cfg->function, i));
}

static bool join(void *context, const wls_edge *edge)
{
    analysis *state = context;
    mode *top = &state->at_top[edge->to], before = *top;
    if (before.is_reached)
        top->unknown |= (uint8_t)(state->current.unknown | (state->current.bits ^ top->bits));
    else
        *top = state->current;
    return !before.is_reached || top->unknown != before.unknown;
}

static unsigned field_of(const wls_operation *operation, const wls_operand *operand)
{
    if (operand->kind != WLS_OPERAND_REGISTERS || !wls_is_vector(operand->registers.first))
        return NO_FIELD;
    switch (operand->role) {
    case WLS_ROLE_DST:
        return DST_FIELD;
    case WLS_ROLE_SRC0:
    case WLS_ROLE_ADDRESS:
        return SRC0_FIELD;
    case WLS_ROLE_SRC1:
        return SRC1_FIELD;
    case WLS_ROLE_SRC2:
    case WLS_ROLE_DATA1:
        return SRC2_FIELD;
    case WLS_ROLE_DATA:
        return operation->encoding == WLS_BUFFER ? DST_FIELD : SRC1_FIELD;
    case WLS_ROLE_LDS_ADDRESS:
        return wls_has(operation, WLS_LOADS) ? DST_FIELD : SRC1_FIELD;
    default: /* a matrix instruction's scales are always among the first 256 */
        return NO_FIELD;
    }
}

static wls_status renumber(wls_instruction *instruction, mode current, wls_arena *keep,
                           wls_error *error)
{
    const wls_operation *operation = instruction->operation;
    wls_operation *copy = NULL;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        unsigned field = field_of(operation, operand);
        if (current.unknown >> field & 3)
            return wls_fail(error, WLS_ERR_UNSUPPORTED,
                            "cannot tell which register `%.*s` is: s_set_vgpr_msb differs between "
                            "the paths that lead here, or s_setreg has overwritten it",
                            WLS_SHOW(wls_operand_text(operation, operand)));
        unsigned added = ((unsigned)current.bits >> field & 3u) * 256;
        if (added == 0)
            continue;
        if (operand->registers.first + added + operand->registers.count > WLS_AGPR0)
            return wls_fail(error, WLS_ERR_MALFORMED, "`%.*s` runs past v1023 in this VGPR mode",
                            WLS_SHOW(wls_operand_text(operation, operand)));
        if (!copy)
            instruction->operation = copy = wls_copy_operation(keep, operation);
        copy->operands[i].registers.first = (uint16_t)(operand->registers.first + added);
    }
    return WLS_OK;
}

/* Code that never names a high register is taken to stay in mode 0, even if it restores MODE. */
static bool uses_high_registers(const wls_function *function)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (after(known(0), wls_operation_at(function, i)).bits != 0)
            return true;
    return false;
}

wls_status wls_resolve_vgpr_msb(wls_function *function, const wls_cfg *cfg, wls_arena *keep,
                                wls_arena *scratch, wls_error *error)
{
    if (!wls_target_in(&function->target, WLS_GFX1250) || !uses_high_registers(function))
        return WLS_OK;
    analysis state = {.cfg = cfg, .at_top = WLS_NEW_ARRAY(scratch, mode, cfg->block_count)};
    state.at_top[0] = known(0);
    wls_dataflow problem = {
        .name = "VGPR mode", .context = &state, .transfer = transfer, .join = join};
    WLS_TRY(wls_solve(cfg, &problem, scratch, error));
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        const wls_block *block = &cfg->blocks[cfg->order[rank]];
        mode current = state.at_top[cfg->order[rank]];
        for (uint32_t i = block->first; i < block->end; i++) {
            wls_status status = renumber(&function->instructions[i], current, keep, error);
            if (status != WLS_OK) {
                wls_locate_error(error, function, i);
                return status;
            }
            current = after(current, wls_operation_at(function, i));
        }
    }
    return WLS_OK;
}
