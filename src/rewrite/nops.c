/* Cuts each s_nop to what the hazard rules of all sources need of it. */
#include "check/hazards/check_hazards.h"
#include "rewrite/proposal.h"

wls_status wls_propose_shorter_nops(wls_proposal *proposal)
{
    static const wls_reason reason = {.purpose = WLS_FOR_SLACK};
    const wls_editor *editor = proposal->editor;
    const wls_cfg *cfg = &proposal->edits.draft->cfg;
    const wls_function *function = cfg->function;
    const uint8_t *needed = NULL;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (operation->mnemonic != WLS_OP_S_NOP || proposal->allowed[i] == WLS_MUST_KEEP)
            continue;
        if (!needed)
            WLS_TRY(
                wls_needed_wait_states(cfg, editor->keep, editor->scratch, &needed, editor->error));
        if (needed[i] < wls_wait_states(&function->target, operation))
            wls_replace(&proposal->edits, i, needed[i] ? wls_spell_nop(editor, needed[i]) : NULL,
                        &reason);
    }
    return WLS_OK;
}
