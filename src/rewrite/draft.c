#include "rewrite/draft.h"

enum {
    WORD_BYTES = 4
};

wls_edits wls_new_edits(wls_arena *arena, const wls_draft *draft)
{
    uint32_t count = draft->cfg.function->instruction_count;
    return (wls_edits){draft, arena, WLS_NEW_ARRAY(arena, wls_edit *, count)};
}

static wls_edit *edit_at(wls_edits *edits, uint32_t instruction)
{
    if (!edits->at[instruction]) {
        edits->at[instruction] = WLS_NEW(edits->arena, wls_edit);
        edits->at[instruction]->operation =
            wls_operation_at(edits->draft->cfg.function, instruction);
    }
    return edits->at[instruction];
}

void wls_insert(wls_edits *edits, uint32_t instruction, wls_side side,
                const wls_operation *operation, const wls_reason *reason)
{
    wls_edit *edit = edit_at(edits, instruction);
    wls_additions *additions = side == WLS_BEFORE ? &edit->before : &edit->after;
    WLS_PUSH(edits->arena, additions, (wls_addition){operation, reason});
}

void wls_replace(wls_edits *edits, uint32_t instruction, const wls_operation *operation,
                 const wls_reason *reason)
{
    wls_edit *edit = edit_at(edits, instruction);
    edit->operation = operation;
    edit->reason = reason;
}

bool wls_has_edits(const wls_edits *edits)
{
    const wls_function *function = edits->draft->cfg.function;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_edit *edit = edits->at[i];
        if (edit && (edit->before.count || edit->after.count ||
                     edit->operation != wls_operation_at(function, i)))
            return true;
    }
    return false;
}

int32_t wls_size_of(const wls_operation *operation)
{
    return !operation ? 0 : operation->size ? operation->size : WORD_BYTES;
}

int32_t wls_growth_of(const wls_instruction *instruction, const wls_operation *replacement)
{
    if (replacement == instruction->operation)
        return 0;
    return wls_size_of(replacement) -
           (instruction->size ? instruction->size : wls_size_of(instruction->operation));
}

static int32_t size_of_all(const wls_additions *additions)
{
    int32_t size = 0;
    for (uint32_t i = 0; i < additions->count; i++)
        size += wls_size_of(additions->items[i].operation);
    return size;
}

wls_growth *wls_measure_growth(wls_arena *arena, const wls_edits *edits)
{
    const wls_function *function = edits->draft->cfg.function;
    wls_growth *growth = WLS_NEW_RAW(arena, wls_growth, (size_t)function->instruction_count + 1);
    int32_t total = 0;
    for (uint32_t i = 0; i <= function->instruction_count; i++) {
        const wls_edit *edit = i < function->instruction_count ? edits->at[i] : NULL;
        growth[i] = (wls_growth){total, total, total};
        if (!edit)
            continue;
        growth[i].start += size_of_all(&edit->before);
        growth[i].end =
            growth[i].start + wls_growth_of(&function->instructions[i], edit->operation);
        total = growth[i].end + size_of_all(&edit->after);
    }
    return growth;
}

/* The next draft, as it is laid out. */
typedef struct layout {
    const wls_edits *edits;
    wls_arena *keep;
    wls_draft *draft;
    wls_function *function;
    wls_lineage *lineage;
    uint64_t growth; /* in bytes so far; it may wrap, as addresses do when it is added */
} layout;

static void lay(layout *next, wls_instruction instruction, wls_lineage lineage)
{
    if (instruction.address != WLS_NO_ADDRESS)
        instruction.address += next->growth;
    next->lineage[next->function->instruction_count] = lineage;
    next->function->instructions[next->function->instruction_count++] = instruction;
}

static void lay_additions(layout *next, uint32_t index, wls_side side,
                          const wls_additions *additions)
{
    const wls_draft *old = next->edits->draft;
    const wls_instruction *neighbour = &old->cfg.function->instructions[index];
    for (uint32_t i = 0; i < additions->count; i++) {
        wls_instruction added = {.operation = additions->items[i].operation,
                                 .address = neighbour->address,
                                 .line = neighbour->line,
                                 .source = neighbour->source,
                                 .target = WLS_NONE,
                                 .origin = neighbour->origin & WLS_BORROWED};
        added.size = (uint8_t)wls_size_of(added.operation);
        if (side == WLS_AFTER && added.address != WLS_NO_ADDRESS)
            added.address += neighbour->size;
        wls_lineage lineage = wls_lineage_beside(old, index, side);
        lineage.reason = additions->items[i].reason;
        lay(next, added, lineage);
        next->growth += added.size;
    }
}

static void lay_edited(layout *next, uint32_t index, const wls_edit *edit)
{
    wls_instruction instruction = next->edits->draft->cfg.function->instructions[index];
    wls_lineage lineage = wls_lineage_of(next->edits->draft, index);
    int32_t growth = wls_growth_of(&instruction, edit->operation);
    if (edit->operation != instruction.operation)
        lineage.reason = edit->reason;
    if (edit->operation) {
        instruction.operation = edit->operation;
        if (instruction.size)
            instruction.size = (uint8_t)(instruction.size + growth);
        lay(next, instruction, lineage);
    } else if (lineage.side == WLS_ITSELF) {
        wls_removal *removal = WLS_NEW(next->keep, wls_removal);
        *removal = (wls_removal){lineage.original, edit->reason, next->draft->removals};
        next->draft->removals = removal;
    }
    next->growth += (uint64_t)(int64_t)growth;
}

/* `landing` and `start` say where each old instruction's labels, and it itself, have gone. */
static void renumber(wls_function *function, wls_arena *keep, const uint32_t *landing,
                     const uint32_t *start)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (function->instructions[i].target != WLS_NONE)
            function->instructions[i].target = landing[function->instructions[i].target];
    wls_label *labels = WLS_NEW_RAW(keep, wls_label, function->label_count);
    for (uint32_t i = 0; i < function->label_count; i++)
        labels[i] = (wls_label){function->labels[i].name, landing[function->labels[i].instruction]};
    function->labels = labels;
    wls_jump *jumps = WLS_NEW_RAW(keep, wls_jump, function->jump_count);
    for (uint32_t i = 0; i < function->jump_count; i++)
        jumps[i] = (wls_jump){start[function->jumps[i].from], landing[function->jumps[i].to]};
    function->jumps = jumps;
    wls_call_site *calls = WLS_COPY(keep, wls_call_site, function->calls, function->call_count);
    for (uint32_t i = 0; i < function->call_count; i++)
        calls[i].from = start[calls[i].from];
    function->calls = calls;
}

const wls_draft *wls_apply_edits(const wls_edits *edits, wls_arena *keep, wls_arena *scratch)
{
    const wls_function *old = edits->draft->cfg.function;
    uint32_t count = old->instruction_count;
    size_t most = count;
    for (uint32_t i = 0; i < count; i++)
        if (edits->at[i])
            most += edits->at[i]->before.count + edits->at[i]->after.count;

    layout next = {.edits = edits,
                   .keep = keep,
                   .draft = WLS_COPY(keep, wls_draft, edits->draft, 1),
                   .function = WLS_COPY(keep, wls_function, old, 1),
                   .lineage = WLS_NEW_RAW(keep, wls_lineage, most)};
    next.function->instructions = WLS_NEW_RAW(keep, wls_instruction, most);
    next.function->instruction_count = 0;
    next.draft->lineage = next.lineage;

    wls_arena_mark mark = wls_arena_save(scratch);
    uint32_t *landing = WLS_NEW_RAW(scratch, uint32_t, (size_t)count + 1);
    uint32_t *start = WLS_NEW_RAW(scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const wls_edit *edit = edits->at[i];
        landing[i] = next.function->instruction_count;
        start[i] = landing[i] + (edit ? edit->before.count : 0);
        if (edit) {
            lay_additions(&next, i, WLS_BEFORE, &edit->before);
            lay_edited(&next, i, edit);
            lay_additions(&next, i, WLS_AFTER, &edit->after);
        } else {
            lay(&next, old->instructions[i], wls_lineage_of(edits->draft, i));
        }
    }
    landing[count] = next.function->instruction_count;
    renumber(next.function, keep, landing, start);
    wls_build_cfg(next.function, keep, scratch, &next.draft->cfg);
    wls_arena_restore(scratch, mark);
    return next.draft;
}
