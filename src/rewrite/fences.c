/* Even without fences, some instructions rely on the waits before them. A wait is of no use to them
 * if every path from it to one of them passes another wait that is at least as strong.
 *
 * State, going backward: for each counter, the weakest such later wait over all paths. Joins keep
 * the maximum and the values are bounded, so the iteration ends. */
#include "rewrite/fences.h"

#include "ir/dataflow.h"
#include "isa/features.h"
#include "rewrite/draft.h"

enum {
    NO_DEPENDANT = 0, /* otherwise a count plus one */
    UNPROTECTED = UINT8_MAX,
    VGPR_RELEASE_MESSAGE = 3,
    /* gfx1250 runs a group of accesses again after a page fault, and a wait on xcnt ends the group.
     * That is no fence: a store must not be repeated, nor a load run with other VGPR numbers. */
    REPLAYS = 1 << WLS_CNT_X,
};

typedef struct cover {
    uint8_t of[WLS_FIRST_DEPCTR];
} cover;

typedef struct analysis {
    const wls_cfg *cfg;
    bool has_transfers;
    cover *at_end, working;
    uint16_t *register_only;
} analysis;

static bool releases_vgprs(const wls_target *target, const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_S_SENDMSG && wls_target_in(target, WLS_HAS_VGPR_RELEASE) &&
           wls_immediate_field(operation) == VGPR_RELEASE_MESSAGE;
}

/* The counters whose waits an instruction may rely on, for something other than its registers. */
static uint32_t counters_relied_on(const analysis *state, const wls_instruction *instruction)
{
    const wls_operation *operation = instruction->operation;
    /* Scratch memory is released too. */
    if (releases_vgprs(&state->cfg->function->target, operation))
        return state->has_transfers ? UINT32_MAX : 1u << WLS_CNT_STORE;
    switch (operation->mnemonic) {
    case WLS_OP_S_NOP:
    case WLS_OP_V_NOP:
    case WLS_OP_S_CLAUSE:
    case WLS_OP_S_DELAY_ALU:
    case WLS_OP_S_SETPRIO:
    case WLS_OP_S_SLEEP:
        return 0;
    case WLS_OP_S_SET_VGPR_MSB:
        return REPLAYS;
    }
    /* Before gfx10, only an image's descriptor says how many registers its address takes. */
    if (operation->encoding == WLS_IMAGE && wls_target_in(&state->cfg->function->target, WLS_GCN))
        return UINT32_MAX;
    bool relies;
    if (wls_has(operation, WLS_IS_BARRIER | WLS_IS_MESSAGE | WLS_IS_LDS_DMA | WLS_IS_GDS |
                               WLS_IS_CACHE_CONTROL | WLS_IS_RELATIVE))
        relies = true;
    else if (wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP))
        relies = instruction->flow != WLS_FLOW_LOCAL;
    else if (wls_has(operation, WLS_IS_BRANCH))
        relies = instruction->target == WLS_NONE;
    else if (wls_has(operation, WLS_IS_DS | WLS_IS_END) || operation->encoding == WLS_FLAT)
        relies = state->has_transfers;
    else if (wls_has(operation, WLS_IS_SMEM)) /* s_memtime neither loads nor stores */
        relies = !wls_has(operation, WLS_LOADS | WLS_STORES | WLS_IS_PREFETCH);
    else
        relies = wls_has(operation, WLS_IS_ALU) && wls_has(operation, WLS_HAS_SIDE_EFFECTS) &&
                 !wls_has(operation, WLS_IS_WAIT);
    return relies ? UINT32_MAX : wls_has(operation, WLS_STORES) ? REPLAYS : 0;
}

static void transfer(void *context, uint32_t block)
{
    analysis *state = context;
    const wls_block *extent = &state->cfg->blocks[block];
    uint8_t *later = state->working.of;
    state->working = state->at_end[block];
    for (uint32_t i = extent->end; i-- > extent->first;) {
        const wls_instruction *instruction = &state->cfg->function->instructions[i];
        const wls_wait *wait = instruction->operation->wait;
        uint32_t relied_on = counters_relied_on(state, instruction);
        state->register_only[i] = 0;
        for (wls_counter_id counter = 0; (wait || relied_on) && counter < WLS_FIRST_DEPCTR;
             counter++) {
            if (relied_on >> counter & 1)
                later[counter] = UNPROTECTED;
            if (!wait || !wls_waits_for(wait, counter))
                continue;
            if (later[counter] <= wait->count[counter] + 1)
                state->register_only[i] |= (uint16_t)(1u << counter);
            else
                later[counter] = (uint8_t)(wait->count[counter] + 1);
        }
    }
}

static bool join(void *context, const wls_edge *edge)
{
    analysis *state = context;
    bool changed = false;
    for (wls_counter_id counter = 0; counter < WLS_FIRST_DEPCTR; counter++) {
        uint8_t *known = &state->at_end[edge->from].of[counter];
        changed |= state->working.of[counter] > *known;
        *known = WLS_MAX(*known, state->working.of[counter]);
    }
    return changed;
}

wls_status wls_find_register_waits(const wls_cfg *cfg, wls_arena *arena, const uint16_t **counters,
                                   wls_error *error)
{
    const wls_function *function = cfg->function;
    analysis state = {.cfg = cfg,
                      .has_transfers = function->callable, /* the caller may have started some */
                      .at_end = WLS_NEW_ARRAY(arena, cover, cfg->block_count),
                      .register_only = WLS_NEW_ARRAY(arena, uint16_t, function->instruction_count)};
    for (uint32_t i = 0; i < function->instruction_count; i++)
        state.has_transfers |= wls_has(wls_operation_at(function, i), WLS_IS_LDS_DMA);
    for (uint32_t block = 0; block < cfg->block_count; block++)
        memset(&state.at_end[block], wls_runs_off_end(cfg, block) ? UNPROTECTED : NO_DEPENDANT,
               sizeof(cover));
    *counters = state.register_only;
    wls_dataflow problem = {.name = "search for fences",
                            .context = &state,
                            .backward = true,
                            .transfer = transfer,
                            .join = join};
    return wls_solve(cfg, &problem, arena, error);
}
