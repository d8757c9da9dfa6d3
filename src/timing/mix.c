/* An instruction's purpose is what its result is wanted for. That flows backward, like liveness,
 * from the operands of accesses and of branches through the arithmetic that makes them. A join only
 * adds registers, so it ends. */
#include "timing/mix.h"

#include "analysis/effects.h"
#include "analysis/liveness.h"
#include "ir/dataflow.h"

const char *wls_mix_part_name(wls_mix_part purpose)
{
    static const char *const names[WLS_MIX_PART_COUNT] = {
        [WLS_FOR_ARITHMETIC] = "arithmetic", [WLS_FOR_ADDRESSES] = "addresses",
        [WLS_FOR_COPIES] = "copies",         [WLS_FOR_MEMORY] = "memory",
        [WLS_FOR_CONTROL] = "control",
    };
    return names[purpose];
}

/* ---- Purposes ---------------------------------------------------------------------------- */

typedef struct wanted {
    wls_register_set for_addresses, for_branches;
} wanted;

typedef struct mixer {
    wls_analyses *analyses;
    wanted *at_bottom; /* of each block */
    wanted current;
    wls_mix *blocks;
} mixer;

static bool is_move(wls_mnemonic mnemonic)
{
    switch (mnemonic) {
    case WLS_OP_S_MOV_B32:
    case WLS_OP_S_MOV_B64:
    case WLS_OP_V_MOV_B32:
    case WLS_OP_V_MOV_B64:
    case WLS_OP_V_PK_MOV_B32:
    case WLS_OP_V_DUAL_MOV_B32:
    case WLS_OP_V_SWAP_B32:
    case WLS_OP_V_ACCVGPR_READ_B32:
    case WLS_OP_V_ACCVGPR_WRITE_B32:
    case WLS_OP_V_ACCVGPR_MOV_B32:
    case WLS_OP_V_READLANE_B32: /* these two are how SGPRs are spilled */
    case WLS_OP_V_WRITELANE_B32:
        return true;
    default:
        return false;
    }
}

static bool is_copy(const wls_operation *operation)
{
    if (operation->encoding == WLS_SCRATCH)
        return true;
    return is_move(operation->mnemonic) && !wls_has(operation, WLS_IS_DPP | WLS_IS_SDWA) &&
           (operation->encoding != WLS_VOPD || is_move(operation->second_mnemonic));
}

static bool is_address(const wls_operation *operation, const wls_effect *effect)
{
    if (!wls_has(operation, WLS_IS_MEMORY) || effect->operand == WLS_NO_OPERAND)
        return false;
    unsigned role = operation->operands[effect->operand].role;
    return role == WLS_ROLE_ADDRESS || role == WLS_ROLE_BASE || role == WLS_ROLE_OFFSET ||
           role == WLS_ROLE_LDS_ADDRESS || effect->registers.first == WLS_M0;
}

/* 1, or 2 for the second of a VOPD pair. */
static unsigned half_of(const wls_operation *operation, const wls_effect *effect)
{
    bool is_second = effect->operand != WLS_NO_OPERAND &&
                     (operation->operands[effect->operand].use & WLS_SECOND);
    return is_second ? 2 : 1;
}

/* The halves that write a register of the set. */
static unsigned writers_of(const wls_operation *operation, const wls_effect_list *effects,
                           const wls_register_set *set)
{
    unsigned halves = 0;
    WLS_EACH_EFFECT (effect, effects, WLS_MAY_WRITE)
        if (wls_has_any_register(set, effect->registers))
            halves |= half_of(operation, effect);
    return halves;
}

/* Steps back over an instruction, and returns its purpose. */
static wls_mix_part step_back(mixer *state, uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(state->analyses->function, instruction);
    wanted *now = &state->current;
    wls_effect_list effects;
    wls_effects_at(state->analyses, instruction, &effects);
    unsigned addresses =
        wls_has(operation, WLS_IS_ALU) ? writers_of(operation, &effects, &now->for_addresses) : 0;
    /* A vector compare ends the chain, since what it compares is often the data. */
    bool steers = wls_has(operation, WLS_IS_CONTROL) || operation->encoding == WLS_SOPP ||
                  wls_has(operation, WLS_IS_WAIT) ||
                  (wls_has(operation, WLS_IS_SALU | WLS_IS_COMPARE) &&
                   writers_of(operation, &effects, &now->for_branches));
    WLS_EACH_EFFECT (effect, &effects, WLS_SURELY_WRITES) {
        wls_remove_registers(&now->for_addresses, effect->registers);
        wls_remove_registers(&now->for_branches, effect->registers);
    }
    WLS_EACH_EFFECT (effect, &effects, WLS_READS) {
        if (effect->how & WLS_INEXACT)
            continue;
        if (is_address(operation, effect) ||
            ((addresses & half_of(operation, effect)) && effect->registers.first != WLS_EXEC_LO))
            wls_add_registers(&now->for_addresses, effect->registers);
        else if (steers && wls_has(operation, WLS_IS_SALU))
            wls_add_registers(&now->for_branches, effect->registers);
    }
    if (is_copy(operation))
        return WLS_FOR_COPIES;
    if (!wls_has(operation, WLS_IS_ALU))
        return WLS_FOR_MEMORY;
    if (addresses)
        return WLS_FOR_ADDRESSES;
    return steers ? WLS_FOR_CONTROL : WLS_FOR_ARITHMETIC;
}

/* A block's last visit is at the fixed point, so its counts stand. */
static void transfer(void *context, uint32_t block)
{
    mixer *state = context;
    const wls_block *code = &state->analyses->cfg->blocks[block];
    state->current = state->at_bottom[block];
    state->blocks[block] = (wls_mix){0};
    for (uint32_t i = code->end; i-- > code->first;)
        state->blocks[block].counts[step_back(state, i)]++;
}

static bool join(void *context, const wls_edge *edge)
{
    mixer *state = context;
    wanted *into = &state->at_bottom[edge->from];
    bool changed = wls_unite_registers(&into->for_addresses, &state->current.for_addresses);
    return wls_unite_registers(&into->for_branches, &state->current.for_branches) || changed;
}

wls_mix *wls_mix_blocks(wls_analyses *analyses, wls_arena *arena)
{
    const wls_cfg *cfg = analyses->cfg;
    mixer state = {.analyses = analyses,
                   .at_bottom = WLS_NEW_ARRAY(arena, wanted, cfg->block_count),
                   .blocks = WLS_NEW_ARRAY(arena, wls_mix, cfg->block_count)};
    wls_dataflow problem = {.name = "purposes",
                            .context = &state,
                            .backward = true,
                            .transfer = transfer,
                            .join = join};
    wls_error ignored; /* if it gives up, some address arithmetic counts as useful */
    (void)wls_solve(cfg, &problem, arena, &ignored);
    /* Code with no loop is repeated whole, so its top follows its bottom. */
    if (cfg->block_count == 1 && cfg->edge_count == 0) {
        state.at_bottom[0] = state.current;
        transfer(&state, 0);
    }
    return state.blocks;
}

wls_mix wls_mix_along(const wls_mix *blocks, const wls_way *way)
{
    wls_mix sum = {0};
    for (const wls_leg *leg = way->legs.items; leg < way->legs.items + way->legs.count; leg++)
        for (unsigned purpose = 0; purpose < WLS_MIX_PART_COUNT; purpose++)
            sum.counts[purpose] += leg->weight * blocks[leg->block].counts[purpose];
    return sum;
}

/* ---- Pressure ---------------------------------------------------------------------------- */

static void raise_to(wls_pressure *peak, wls_pressure other)
{
    if (other.vgprs >= peak->vgprs)
        peak->instruction = other.instruction;
    peak->vgprs = WLS_MAX(peak->vgprs, other.vgprs);
    peak->sgprs = WLS_MAX(peak->sgprs, other.sgprs);
}

static wls_pressure pressure_in(wls_analyses *analyses, uint32_t block)
{
    static const wls_registers vector = {WLS_VGPR0, WLS_REGISTER_COUNT - WLS_VGPR0};
    static const wls_registers scalar = {WLS_SGPR0, WLS_VCC_LO};
    const wls_block *code = &analyses->cfg->blocks[block];
    wls_pressure peak = {0};
    wls_register_set live;
    wls_live_out(analyses, block, &live);
    for (uint32_t i = code->end; i-- > code->first;) {
        wls_step_back(analyses, i, &live);
        raise_to(&peak, (wls_pressure){wls_count_registers(&live, vector),
                                       wls_count_registers(&live, scalar), i});
    }
    return peak;
}

wls_pressure *wls_find_pressure(wls_analyses *analyses, wls_arena *arena)
{
    const wls_loops *loops = wls_loops_of(analyses);
    wls_pressure *peaks = WLS_NEW_ARRAY(arena, wls_pressure, loops->count + 1);
    for (uint32_t rank = analyses->cfg->reachable_count; rank-- > 0;) {
        uint32_t block = analyses->cfg->order[rank];
        raise_to(&peaks[WLS_MIN(loops->innermost[block], loops->count)],
                 pressure_in(analyses, block));
    }
    for (uint32_t loop = loops->count; loop-- > 0;)
        raise_to(&peaks[WLS_MIN(loops->loops[loop].parent, loops->count)], peaks[loop]);
    return peaks;
}
