#include "rewrite/fix.h"

#include "base/bits.h"
#include "rewrite/layout.h"
#include "rewrite/repair.h"
#include "rewrite/tighten.h"

#include <stdlib.h>

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 32;
}

/* A hash of the instructions, their waits and where each branch goes. It leaves s_nop out, since
 * the assembler pads with it. */
static uint64_t shape_of(const wls_function *function, wls_arena *scratch)
{
    uint32_t count = function->instruction_count;
    uint32_t *rank = WLS_NEW_ARRAY(scratch, uint32_t, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        rank[i + 1] = rank[i] + (wls_operation_at(function, i)->mnemonic != WLS_OP_S_NOP);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < count; i++) {
        const wls_instruction *instruction = &function->instructions[i];
        const wls_wait *wait = instruction->operation->wait;
        if (rank[i + 1] == rank[i])
            continue;
        hash = mix(hash, instruction->operation->mnemonic);
        if (wait)
            hash = mix(mix(hash, wait->counters), wls_hash(wait->count, sizeof wait->count));
        if (instruction->target != WLS_NONE)
            hash = mix(hash, rank[instruction->target]);
    }
    for (uint32_t i = 0; i < function->jump_count; i++)
        hash = mix(mix(hash, rank[function->jumps[i].from]), rank[function->jumps[i].to]);
    return hash;
}

/* The s_nops that align code are wait states, but any edit above them changes how many there are.
 * So they are taken out, and the rest keep their addresses. */
static wls_draft without_padding(const wls_cfg *cfg, const uint64_t *padding, wls_arena *keep,
                                 wls_arena *scratch)
{
    wls_draft padded = {.cfg = *cfg};
    if (!padding)
        return padded;
    wls_edits edits = wls_new_edits(scratch, &padded);
    /* The last stays, since a function cannot be empty. */
    for (uint32_t i = 0; i + 1 < cfg->function->instruction_count; i++)
        if (wls_has_bit(padding, i))
            wls_replace(&edits, i, NULL, NULL);
    const wls_draft *bare = wls_apply_edits(&edits, keep, scratch);
    const wls_function *function = bare->cfg.function;
    for (uint32_t i = 0; i < function->instruction_count; i++)
        function->instructions[i].address =
            cfg->function->instructions[bare->lineage[i].original].address;
    return (wls_draft){.cfg = bare->cfg};
}

/* Each copy of a repeat's body may be refused the same thing. */
static bool repeats_last(const wls_function_fix *result, const wls_refusal *refusal)
{
    if (result->refusals.count == 0)
        return false;
    const wls_refusal *last = &result->refusals.items[result->refusals.count - 1];
    return last->line == refusal->line && strcmp(last->file, refusal->file) == 0 &&
           strcmp(last->needs, refusal->needs) == 0;
}

static void keep_refusals(wls_arena *arena, const wls_editor *editor, wls_function_fix *result)
{
    for (uint32_t i = 0; i < editor->refusals.count; i++) {
        wls_refusal refusal = editor->refusals.items[i];
        if (repeats_last(result, &refusal))
            continue;
        refusal.file = wls_string(arena, wls_text_of(refusal.file));
        refusal.needs = wls_string(arena, wls_text_of(refusal.needs));
        WLS_PUSH(arena, &result->refusals, refusal);
    }
}

void wls_fix_function(wls_fix *fix, wls_function_fix *result, const wls_cfg *cfg,
                      const uint64_t *padding, wls_arena *keep, wls_arena *scratch)
{
    const wls_draft original = without_padding(cfg, padding, keep, scratch), *draft = &original;
    const wls_function *function = original.cfg.function;
    *result = (wls_function_fix){.name = wls_string(fix->arena, wls_text_of(function->name))};
    wls_error error;
    wls_editor editor = {.original = &original,
                         .options = fix->options.check,
                         .lines = &fix->lines,
                         .comments = &(wls_source_lines){.function = function, .arena = keep},
                         .keep = keep,
                         .scratch = scratch,
                         .error = &error};
    fix->is_rigid |= wls_freeze_distances(&editor, fix->is_rigid);
    if (wls_repair(&editor, &draft) != WLS_OK) {
        result->setback = wls_format(fix->arena, "was left as it is: %s", error.message);
        return;
    }
    keep_refusals(fix->arena, &editor, result);
    if (fix->options.tighten && wls_tighten(&editor, fix->options.no_fences, &draft) != WLS_OK)
        result->setback = wls_format(fix->arena, "was not tightened: %s", error.message);
    if (draft == &original)
        return;
    wls_splice_draft(&fix->lines, function, draft, fix->arena, scratch, &result->patch);
    result->shape = shape_of(draft->cfg.function, scratch);
}

static void withdraw(wls_function_fix *result, const char *setback)
{
    result->patch = (wls_patch){0};
    result->setback = setback;
}

static int compare_first_splices(const void *left, const void *right)
{
    const wls_function_fix *a = *(wls_function_fix *const *)left,
                           *b = *(wls_function_fix *const *)right;
    size_t a_offset = a->patch.splices.items[0].offset, b_offset = b->patch.splices.items[0].offset;
    return a_offset != b_offset ? WLS_ORDER(a_offset, b_offset) : WLS_ORDER(a, b);
}

/* Sections can lay code out in another order than that of its lines. */
static bool lies_in_order(const wls_patch *patch, size_t *reached)
{
    size_t offset = *reached;
    for (uint32_t i = 0; i < patch->splices.count; i++) {
        if (patch->splices.items[i].offset < offset)
            return false;
        offset = patch->splices.items[i].offset + patch->splices.items[i].size;
    }
    *reached = offset;
    return true;
}

void wls_join_fixes(wls_fix *fix)
{
    wls_function_fix **edited = WLS_NEW_RAW(fix->arena, wls_function_fix *, fix->function_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < fix->function_count; i++)
        if (fix->functions[i].patch.splices.count)
            edited[count++] = &fix->functions[i];
    qsort(edited, count, sizeof *edited, compare_first_splices);

    fix->splices.count = 0;
    size_t reached = 0;
    for (uint32_t i = 0; i < count; i++) {
        const wls_patch *patch = &edited[i]->patch;
        if (!lies_in_order(patch, &reached))
            withdraw(edited[i], "was left as it is: its lines are not in one piece");
        for (uint32_t j = 0; j < patch->splices.count; j++)
            WLS_PUSH(fix->arena, &fix->splices, patch->splices.items[j]);
    }

    fix->output = fix->lines.text;
    if (fix->splices.count) {
        wls_builder text = {.arena = fix->arena};
        wls_append_spliced(&text, fix->lines.text, 0, fix->lines.text.size, fix->splices.items,
                           fix->splices.count);
        fix->output.data = wls_built(&text);
        fix->output.size = text.size;
    }
}

bool wls_confirm_fix(wls_function_fix *result, const wls_function *read_back, wls_arena *scratch)
{
    if (read_back && shape_of(read_back, scratch) == result->shape)
        return true;
    withdraw(result, "was left as it is: the edited text would not be the code that was meant, as "
                     "when a number measures across a macro or padding (--expand removes the "
                     "macros), or is summed in steps");
    return false;
}
