/* Cuts each s_nop to what the hazard rules of all sources need of it.
 *
 * A hazard may also start in code that we cannot see: before a function's entry, or in a function
 * that it calls. The s_nops that such a hazard could reach stay whole. State: how many more wait
 * states it could last. Joins keep the maximum, which is bounded, so the iteration ends. */
#include "base/bits.h"
#include "hazards/check_hazards.h"
#include "ir/dataflow.h"
#include "rewrite/proposal.h"

enum {
    LONGEST_HAZARD = 20, /* in wait states: the result of a 16-pass MFMA on gfx950 */
};

typedef struct shadow {
    const wls_cfg *cfg;
    int *at_start, left; /* -1 for a block that has not been reached */
    uint64_t *covered;   /* a bit for each instruction */
} shadow;

static void transfer(void *context, uint32_t block)
{
    shadow *state = context;
    const wls_function *function = state->cfg->function;
    state->left = state->at_start[block];
    for (uint32_t i = state->cfg->blocks[block].first; i < state->cfg->blocks[block].end; i++) {
        const wls_instruction *instruction = &function->instructions[i];
        if (state->left) {
            wls_set_bit(state->covered, i);
            int worth = (int)wls_wait_states(&function->target, instruction->operation);
            state->left = WLS_MAX(state->left - worth, 0);
        }
        if (wls_has(instruction->operation, WLS_IS_CALL) && instruction->flow != WLS_FLOW_LOCAL)
            state->left = LONGEST_HAZARD;
    }
}

static bool join(void *context, const wls_edge *edge)
{
    shadow *state = context;
    if (state->left <= state->at_start[edge->to])
        return false;
    state->at_start[edge->to] = state->left;
    return true;
}

static wls_status find_shadow(const wls_editor *editor, shadow *state)
{
    const wls_cfg *cfg = state->cfg;
    state->covered = wls_new_bits(editor->scratch, cfg->function->instruction_count);
    state->at_start = WLS_NEW_RAW(editor->scratch, int, cfg->block_count);
    for (uint32_t block = 0; block < cfg->block_count; block++)
        state->at_start[block] = -1;
    state->at_start[0] = cfg->function->callable ? LONGEST_HAZARD : 0;
    wls_dataflow problem = {.name = "search for hazards from other functions",
                            .context = state,
                            .transfer = transfer,
                            .join = join};
    return wls_solve(cfg, &problem, editor->scratch, editor->error);
}

wls_status wls_propose_shorter_nops(wls_proposal *proposal)
{
    static const wls_reason reason = {.purpose = WLS_FOR_SLACK};
    const wls_editor *editor = proposal->editor;
    const wls_cfg *cfg = &proposal->edits.draft->cfg;
    const wls_function *function = cfg->function;
    const uint8_t *needed = NULL;
    shadow unseen = {.cfg = cfg};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (operation->mnemonic != WLS_OP_S_NOP || proposal->licences[i] == WLS_MUST_KEEP)
            continue;
        if (!needed) {
            WLS_TRY(
                wls_needed_wait_states(cfg, editor->keep, editor->scratch, &needed, editor->error));
            WLS_TRY(find_shadow(editor, &unseen));
        }
        if (needed[i] < wls_wait_states(&function->target, operation) &&
            !wls_has_bit(unseen.covered, i))
            wls_replace(&proposal->edits, i, needed[i] ? wls_spell_nop(editor, needed[i]) : NULL,
                        &reason);
    }
    return WLS_OK;
}
