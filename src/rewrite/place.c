#include "rewrite/place.h"

#include "check/hazards/check_hazards.h"

#include "isa/expression.h"

enum {
    NEIGHBOURS = 8, /* how far to look for a wait to fold into, each way */
};

/* The one instruction that makes this wait, or NULL if it takes several. */
static const wls_operation *spell_wait(const wls_editor *editor, const wls_wait *wait)
{
    const char *text = wls_wait_text(editor->keep, &editor->original->cfg.function->target, wait);
    return strchr(text, '\n') ? NULL : wls_spell(editor, wls_text_of(text));
}

bool wls_is_ordinary_wait(const wls_editor *editor, const wls_operation *operation)
{
    if (!wls_has(operation, WLS_IS_WAIT) || !operation->wait || !operation->wait->counters)
        return false;
    wls_wait_form *form = &editor->wait_forms[operation->wait->counters % WLS_WAIT_FORMS];
    if (form->counters != operation->wait->counters) {
        wls_arena_mark mark = wls_arena_save(editor->keep);
        const wls_operation *ours = spell_wait(editor, operation->wait);
        *form = (wls_wait_form){operation->wait->counters, ours ? ours->mnemonic : WLS_NONE};
        wls_arena_restore(editor->keep, mark);
    }
    return form->mnemonic == operation->mnemonic;
}

bool wls_set_wait(const wls_editor *editor, wls_edits *edits, uint32_t instruction,
                  const wls_wait *wait, const wls_reason *reason)
{
    const wls_operation *operation = wls_operation_at(edits->draft->cfg.function, instruction);
    if (!wait->counters) {
        operation = NULL;
    } else if (!wls_waits_equal(wait, operation->wait)) {
        operation = spell_wait(editor, wait);
        if (!operation)
            return false;
    }
    wls_replace(edits, instruction, operation, reason);
    return true;
}

/* Where new instructions go, within one block. */
typedef struct gap {
    uint32_t instruction;
    wls_side side;
    uint32_t next;       /* the instruction that follows the gap */
    uint32_t first, end; /* of the block */
} gap;

/* A hint speaks of the instruction straight after it, so the gap before that one is above it. */
static bool is_hint_for(const wls_operation *hint, const wls_operation *next)
{
    return hint->mnemonic == WLS_OP_S_CLAUSE ||
           (hint->mnemonic == WLS_OP_S_DELAY_ALU &&
            !wls_has(next, WLS_IS_MESSAGE | WLS_HAS_SIDE_EFFECTS));
}

static gap find_gap(const wls_editor *editor, const wls_draft *draft, uint32_t instruction,
                    wls_side side)
{
    const wls_function *function = draft->cfg.function;
    const wls_block *block = &draft->cfg.blocks[wls_block_of(&draft->cfg, instruction)];
    if (side == WLS_AFTER)
        return (gap){instruction, side, instruction + 1, block->first, block->end};
    const wls_operation *consumer = wls_operation_at(function, instruction);
    uint32_t next = instruction;
    while (next > block->first && instruction - next < NEIGHBOURS &&
           is_hint_for(wls_operation_at(function, next - 1), consumer))
        next--;
    /* The start of a repeat, an include or raw words can be reached from the line above. */
    if (next > block->first && wls_obstacle_to(editor, draft, next, WLS_BEFORE) &&
        !wls_obstacle_to(editor, draft, next - 1, WLS_AFTER))
        return (gap){next - 1, WLS_AFTER, next, block->first, block->end};
    return (gap){next, side, next, block->first, block->end};
}

wls_obstacle wls_obstacle_to_placing(const wls_editor *editor, const wls_draft *draft,
                                     uint32_t instruction, wls_side side)
{
    gap at = find_gap(editor, draft, instruction, side);
    return wls_obstacle_to(editor, draft, at.instruction, at.side);
}

static wls_obstacle insert_lines(const wls_editor *editor, wls_edits *edits, gap at,
                                 const char *lines, const wls_reason *reason)
{
    wls_obstacle obstacle = wls_obstacle_to(editor, edits->draft, at.instruction, at.side);
    wls_text rest = wls_text_of(lines), line;
    while (obstacle == WLS_NO_OBSTACLE && wls_next_line(&rest, &line))
        wls_insert(edits, at.instruction, at.side, wls_spell(editor, line), reason);
    return obstacle;
}

/* Lists the waits that can be rewritten and that nothing but waits and nops parts from the gap. */
static unsigned find_neighbours(const wls_editor *editor, const wls_draft *draft, gap at,
                                uint32_t found[2 * NEIGHBOURS])
{
    const wls_function *function = draft->cfg.function;
    uint32_t first = at.next, end = at.next;
    for (; first > at.first && at.next - first < NEIGHBOURS; first--) {
        const wls_operation *operation = wls_operation_at(function, first - 1);
        if (!wls_has(operation, WLS_IS_WAIT) && operation->mnemonic != WLS_OP_S_NOP)
            break;
    }
    while (end < at.end && end - at.next < NEIGHBOURS &&
           wls_has(wls_operation_at(function, end), WLS_IS_WAIT))
        end++;
    unsigned count = 0;
    for (uint32_t i = end; i-- > first;)
        if (wls_is_ordinary_wait(editor, wls_operation_at(function, i)) &&
            wls_obstacle_to(editor, draft, i, WLS_ITSELF) == WLS_NO_OBSTACLE)
            found[count++] = i;
    return count;
}

/* Moves those of `counters` that fit from `wait` into a neighbour. */
static void fold(const wls_editor *editor, wls_edits *edits, uint32_t neighbour, wls_wait *wait,
                 uint32_t counters, const wls_reason *reason)
{
    for (uint32_t left = wait->counters & counters; left; left &= left - 1) {
        uint32_t counter = left & -left;
        const wls_operation *present = wls_edited_operation(edits, neighbour);
        wls_wait both = wls_wait_only(wait, counter);
        if (present)
            wls_wait_combine(&both, present->wait);
        if (wls_set_wait(editor, edits, neighbour, &both, reason))
            *wait = wls_wait_only(wait, ~counter);
    }
}

static wls_obstacle place_wait(const wls_editor *editor, wls_edits *edits, gap at, wls_wait wait,
                               const wls_reason *reason)
{
    const wls_function *function = edits->draft->cfg.function;
    uint32_t neighbours[2 * NEIGHBOURS];
    unsigned count = find_neighbours(editor, edits->draft, at, neighbours);
    /* A counter goes first to the instruction that already names it. */
    for (unsigned i = 0; i < count; i++)
        fold(editor, edits, neighbours[i], &wait,
             wls_operation_at(function, neighbours[i])->wait->counters, reason);
    for (unsigned i = 0; i < count; i++)
        if (wls_edited_operation(edits, neighbours[i]))
            fold(editor, edits, neighbours[i], &wait, wait.counters, reason);
    if (!wait.counters)
        return WLS_NO_OBSTACLE;
    return insert_lines(editor, edits, at, wls_wait_text(editor->keep, &function->target, &wait),
                        reason);
}

/* Lengthens an s_nop that ends at the gap, and returns the wait states still to be made. */
static unsigned lengthen_nop(const wls_editor *editor, wls_edits *edits, gap at, unsigned count,
                             const wls_reason *reason)
{
    if (at.next == at.first)
        return count;
    const wls_operation *nop = wls_edited_operation(edits, at.next - 1);
    if (!nop || nop->mnemonic != WLS_OP_S_NOP ||
        wls_obstacle_to(editor, edits->draft, at.next - 1, WLS_ITSELF))
        return count;
    const wls_target *target = &edits->draft->cfg.function->target;
    unsigned present = wls_wait_states(target, nop), longest = wls_longest_s_nop(target);
    if (present >= longest)
        return count;
    unsigned total = WLS_MIN(present + count, longest);
    wls_replace(edits, at.next - 1, wls_spell_nop(editor, total), reason);
    return present + count - total;
}

/* Sets a modifier such as "wait_vdst:3", which must be there already: left out, it is 0. */
static wls_obstacle set_modifier(const wls_editor *editor, wls_edits *edits, uint32_t instruction,
                                 const wls_cure *cure, const wls_reason *reason)
{
    wls_obstacle obstacle = wls_obstacle_to(editor, edits->draft, instruction, WLS_ITSELF);
    if (obstacle != WLS_NO_OBSTACLE)
        return obstacle;
    const char *text =
        wls_string(editor->keep, wls_operation_text(wls_edited_operation(edits, instruction)));
    const char *name = strcasestr(text, cure->text);
    const char *colon = name ? strchr(name, ':') : NULL;
    if (!colon)
        return WLS_SYMBOLIC;
    wls_text rest = wls_text_trim(wls_text_of(colon + 1));
    int64_t old_value;
    if (wls_take_expression(&rest, NULL, &old_value) != WLS_EXPRESSION_KNOWN)
        return WLS_SYMBOLIC;
    text = wls_format(editor->keep, "%.*s:%u%s%.*s", WLS_SHOW(wls_text_between(text, colon)),
                      (unsigned)WLS_MIN(old_value, (int64_t)cure->count), rest.size ? " " : "",
                      WLS_SHOW(rest));
    wls_replace(edits, instruction, wls_spell(editor, wls_text_of(text)), reason);
    return WLS_NO_OBSTACLE;
}

wls_obstacle wls_place_cure(const wls_editor *editor, wls_edits *edits, uint32_t instruction,
                            const wls_cure *cure, const wls_reason *reason)
{
    gap at = find_gap(editor, edits->draft, instruction, cure->after ? WLS_AFTER : WLS_BEFORE);
    wls_cure rest = *cure;
    switch (cure->kind) {
    case WLS_CURE_NONE:
        return WLS_NO_OBSTACLE;
    case WLS_CURE_WAIT:
        return place_wait(editor, edits, at, cure->wait, reason);
    case WLS_CURE_OPERAND:
        return set_modifier(editor, edits, instruction, cure, reason);
    case WLS_CURE_S_NOP:
        rest.count = lengthen_nop(editor, edits, at, cure->count, reason);
        if (rest.count == 0)
            return WLS_NO_OBSTACLE;
        break;
    case WLS_CURE_V_NOP:
    case WLS_CURE_INSERT:
        break;
    }
    const char *text = wls_cure_text(editor->keep, &edits->draft->cfg.function->target, &rest);
    return insert_lines(editor, edits, at, text, reason);
}
