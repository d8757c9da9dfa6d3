#include "rewrite/editor.h"

#include "base/bits.h"
#include "check/check.h"
#include "check/hazards/check_hazards.h"
#include "check/suppression.h"
#include "check/waits/check_waits.h"

#include <assert.h>

void wls_refuse(wls_editor *editor, const wls_function *function, uint32_t instruction,
                const char *needs, wls_obstacle obstacle)
{
    const wls_instruction *at = &function->instructions[instruction];
    WLS_PUSH(editor->keep, &editor->refusals,
             (wls_refusal){function->sources[at->source].name, at->line, needs, obstacle});
}

/* Why no bytes may come or go there, if they may not. */
static wls_obstacle obstacle_to_resizing(const wls_editor *editor, wls_lineage place)
{
    const wls_instruction *at = &editor->original->cfg.function->instructions[place.original];
    if (editor->frozen &&
        wls_has_bit(editor->frozen, (size_t)2 * place.original + (place.side == WLS_AFTER)))
        return WLS_FIXED_DISTANCE;
    if (editor->is_tightening &&
        wls_frozen_at(&editor->source->frozen_for_tightening, at->line, place.side))
        return WLS_FIXED_DISTANCE;
    return wls_frozen_at(&editor->source->frozen, at->line, place.side);
}

wls_obstacle wls_obstacle_to(const wls_editor *editor, const wls_draft *draft, uint32_t instruction,
                             wls_side side)
{
    if (wls_lineage_of(draft, instruction).side != WLS_ITSELF)
        return WLS_NO_OBSTACLE;
    wls_lineage place = wls_lineage_beside(draft, instruction, side);
    wls_obstacle obstacle = wls_text_obstacle(
        &editor->source->lines, editor->original->cfg.function, place.original, side, editor->keep);
    return obstacle || side == WLS_ITSELF ? obstacle : obstacle_to_resizing(editor, place);
}

bool wls_is_left_alone(const wls_editor *editor, const wls_draft *draft, uint32_t instruction,
                       wls_finding_kind kind)
{
    wls_lineage place = wls_lineage_of(draft, instruction);
    wls_text line = wls_source_line_of(editor->comments, place.original);
    /* Most lines have no colon, and so cannot say "waitless: ignore". */
    if (place.side != WLS_ITSELF || line.size == 0 || !memchr(line.data, ':', line.size))
        return false;
    const wls_rule *(*rule_at)(size_t) =
        kind == WLS_KIND_WAIT ? wls_wait_rule_at : wls_hazard_rule_at;
    for (size_t i = 0; rule_at(i); i++)
        if (wls_is_silenced(editor->comments, place.original, rule_at(i)))
            return true;
    return false;
}

bool wls_is_movable(const wls_editor *editor, const wls_draft *draft, uint32_t instruction)
{
    /* A function that runs off its end does so into code that we cannot see. */
    if (instruction + 1 == draft->cfg.function->instruction_count)
        return false;
    wls_lineage place = wls_lineage_of(draft, instruction);
    if (place.side != WLS_ITSELF)
        return !obstacle_to_resizing(editor, place);
    wls_setting *known = &editor->is_movable[place.original];
    if (*known == WLS_UNSPECIFIED) {
        bool is_free = wls_obstacle_to(editor, draft, instruction, WLS_ITSELF) == WLS_NO_OBSTACLE &&
                       !obstacle_to_resizing(editor, place) &&
                       !wls_is_left_alone(editor, draft, instruction, WLS_KIND_WAIT) &&
                       !wls_is_left_alone(editor, draft, instruction, WLS_KIND_HAZARD);
        *known = is_free ? WLS_ON : WLS_OFF;
    }
    return *known == WLS_ON;
}

wls_status wls_check_draft(const wls_editor *editor, const wls_draft *draft, bool strict,
                           wls_findings *findings)
{
    wls_check_options options = editor->options;
    options.strict = strict;
    return wls_check_function(&draft->cfg, &options, editor->keep, editor->scratch, findings,
                              editor->error);
}

const wls_operation *wls_spell(const wls_editor *editor, wls_text text)
{
    const wls_operation *operation = NULL;
    wls_status status = wls_parse_operation(editor->keep, &editor->original->cfg.function->target,
                                            text, &operation, editor->error);
    assert(status == WLS_OK);
    (void)status;
    return operation;
}

const wls_operation *wls_spell_nop(const wls_editor *editor, unsigned wait_states)
{
    return wls_spell(editor, wls_text_of(wls_format(editor->keep, "s_nop %u", wait_states - 1)));
}

const wls_reason *wls_new_reason(const wls_editor *editor, wls_reason reason)
{
    return WLS_COPY(editor->keep, wls_reason, &reason, 1);
}
