/* Labels follow the code when it moves, but numbers do not. Three kinds of number count bytes:
 *
 *   s_cbranch_scc0 12                             words from the end of the branch
 *   s_getpc_b64 s[0:1]; s_add_u32 s0, s0, 0x40    bytes from the end of the s_getpc
 *   s_getpc_b64 s[0:1]; s_add_u32 s0, s0, f@rel32@lo+4
 *                                                 bytes from there to this very operand
 *
 * One that is plainly written, and leads to the function's own code, is adjusted by what a batch
 * adds between its two ends. For the others, moves.c measures whether the edits did any harm. */
#include "rewrite/layout.h"

#include "base/bits.h"
#include "ir/pc_sums.h"
#include "rewrite/hints.h"

#include <inttypes.h>

enum {
    WORD_BYTES = 4,
    SIZING_ROUNDS = 8,
};

typedef enum distance_kind {
    BRANCH_OFFSET,
    ADDED_BYTES,
    SUBTRACTED_BYTES,
    RELOCATION_ADDEND,
    UNWRITTEN, /* it matters, but no number that we can find holds it */
} distance_kind;

typedef struct distance {
    distance_kind kind;
    uint32_t base;   /* measured from the end of this instruction */
    uint32_t holder; /* the instruction with the number; an addend measures to its start */
    uint32_t to;     /* the others measure to where a branch here arrives */
    const wls_operation *written; /* the holder as the user wrote it */
    const wls_operand *operand;   /* of `written` */
} distance;

typedef struct survey {
    const wls_editor *editor;
    const wls_draft *draft;
    const wls_function *function;
    uint32_t count; /* of its own instructions */
    WLS_LIST(distance) found;
} survey;

static const wls_operation *as_written(const survey *in, uint32_t index)
{
    const wls_instruction *instruction = &in->function->instructions[index];
    if (wls_lineage_of(in->draft, index).reason || !(instruction->origin & WLS_EXPANDED))
        return instruction->operation;
    return wls_written_operation(&in->editor->source->lines, in->editor->original->cfg.function,
                                 wls_lineage_of(in->draft, index).original, in->editor->keep);
}

static void note(survey *in, distance found)
{
    WLS_PUSH(in->editor->scratch, &in->found, found);
}

/* The operand as it is written, if that is a number too; else NULL. */
static const wls_operand *written_number(const wls_operation *written, const wls_operation *loaded,
                                         const wls_operand *operand)
{
    const wls_operand *same = written ? wls_find_operand(written, operand->role) : NULL;
    return same && same->kind == WLS_OPERAND_CONSTANT && written->mnemonic == loaded->mnemonic
               ? same
               : NULL;
}

static void survey_branch(survey *in, uint32_t index)
{
    const wls_instruction *branch = &in->function->instructions[index];
    const wls_operand *offset = wls_find_operand(branch->operation, WLS_ROLE_TARGET);
    if (!offset || offset->kind != WLS_OPERAND_CONSTANT || branch->target > in->count)
        return;
    const wls_operation *written = as_written(in, index);
    offset = written_number(written, branch->operation, offset);
    if (offset)
        note(in, (distance){BRANCH_OFFSET, index, index, branch->target, written, offset});
}

static void survey_sum(survey *in, uint32_t base)
{
    wls_pc_sum sum;
    /* With no jump to use it, the sum is the address of data, to which a load may add more. */
    if (in->function->jump_count == 0 ||
        !wls_read_pc_sum(in->function->instructions, in->count, base, &sum))
        return;
    uint32_t to = wls_instruction_at_address(
        in->function, wls_pc_sum_address(&in->function->instructions[base], &sum));
    const wls_operation *written = to == WLS_NONE ? NULL : as_written(in, sum.holder);
    const wls_operand *number =
        written_number(written, wls_operation_at(in->function, sum.holder), sum.term);
    if (number)
        note(in, (distance){sum.is_negated ? SUBTRACTED_BYTES : ADDED_BYTES, base, sum.holder, to,
                            written, number});
}

static bool names_label_of(const survey *in, wls_text operand, uint32_t instruction)
{
    const wls_label *label = wls_label_at(in->function, instruction);
    return label && memmem(operand.data, operand.size, label->name.data, label->name.size);
}

/* Notes what the symbols in the arithmetic after an s_getpc rely on. */
static void survey_symbols(survey *in, uint32_t base)
{
    for (uint32_t i = base + 1; i < in->count && i - base <= WLS_PC_SUM_REACH; i++) {
        const wls_operation *loaded = wls_operation_at(in->function, i);
        if (wls_has(loaded, WLS_IS_CALL | WLS_IS_JUMP | WLS_IS_END) || wls_gets_pc(loaded))
            return;
        if (loaded->encoding != WLS_SOP1 && loaded->encoding != WLS_SOP2)
            continue;
        const wls_operation *written = as_written(in, i), *known = written ? written : loaded;
        const wls_operand *symbol = wls_find_term(known, WLS_OPERAND_SYMBOL);
        if (!symbol)
            continue;
        wls_text text = wls_operand_text(known, symbol);
        const char *variant = memchr(text.data, '@', text.size);
        if (written && variant &&
            memmem(variant, (size_t)(text.data + text.size - variant), "rel", 3))
            note(in, (distance){RELOCATION_ADDEND, base, i, i, written, symbol});
        else if (names_label_of(in, text, base + 1))
            note(in, (distance){UNWRITTEN, base, base, base + 1, NULL, NULL});
        else /* a bare label, which the assembler counts from the operand itself */
            note(in, (distance){UNWRITTEN, base, i, i + 1, NULL, NULL});
    }
}

static survey survey_distances(const wls_editor *editor, const wls_draft *draft)
{
    const wls_function *function = draft->cfg.function;
    survey all = {editor, draft, function, wls_own_instruction_count(function), {0}};
    for (uint32_t i = 0; i < all.count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (wls_gets_pc(operation))
            survey_symbols(&all, i);
        if (wls_reads_pc(operation))
            survey_sum(&all, i);
        else if (wls_has(operation, WLS_IS_BRANCH | WLS_IS_CALL))
            survey_branch(&all, i);
    }
    return all;
}

/* ---- Freezing ---------------------------------------------------------------------------- */

/* Stretches are counted as +1 where they start and -1 where they end, to stay linear. */
typedef struct stretches {
    int32_t *steps;
    size_t places;
} stretches;

static void freeze(const wls_editor *editor, stretches *frozen, size_t from, size_t to)
{
    if (!frozen->steps)
        frozen->steps = WLS_NEW_ARRAY(editor->scratch, int32_t, frozen->places + 1);
    frozen->steps[WLS_MIN(from, to)]++;
    frozen->steps[WLS_MIN(WLS_MAX(from, to), frozen->places)]--;
}

/* For each instruction, how many arms of conditions start before it. */
static const uint32_t *count_conditions(const wls_editor *editor, const wls_function *function)
{
    uint32_t *before =
        WLS_NEW_ARRAY(editor->scratch, uint32_t, (size_t)function->instruction_count + 1);
    const uint8_t *facts = editor->source->map->outline.facts;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *at = &function->instructions[i];
        bool starts_line = at->source == 0 && (i == 0 || at[-1].line != at->line);
        before[i + 1] = before[i] + (starts_line && (facts[at->line] & WLS_LINE_IS_IN_ARM) &&
                                     (facts[at->line] & WLS_LINE_IS_CONDITIONAL));
    }
    return before;
}

void wls_freeze_distances(wls_editor *editor)
{
    wls_arena_mark mark = wls_arena_save(editor->scratch);
    const wls_function *function = editor->original->cfg.function;
    survey all = survey_distances(editor, editor->original);
    const uint32_t *conditions = all.found.count ? count_conditions(editor, function) : NULL;
    stretches frozen = {NULL, (size_t)2 * function->instruction_count};
    for (uint32_t i = 0; i < all.found.count; i++) {
        const distance *one = &all.found.items[i];
        /* One number would have to be right for every arm. */
        bool spans_arm = conditions[one->base + 1] != conditions[one->to];
        if (one->kind == UNWRITTEN || spans_arm ||
            wls_obstacle_to(editor, editor->original, one->holder, WLS_ITSELF))
            freeze(editor, &frozen, (size_t)2 * one->base + 1,
                   (size_t)2 * one->to + (one->kind == RELOCATION_ADDEND));
    }
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        uint32_t members = wls_clause_length(wls_operation_at(function, i));
        if (members && wls_obstacle_to(editor, editor->original, i, WLS_ITSELF))
            freeze(editor, &frozen, (size_t)2 * i + 1, (size_t)2 * (i + members) + 1);
    }
    /* A kernel whose arguments may be preloaded has a second entry at a fixed place. An
     * alignment before it may take up a change; moves.c sees whether it did. */
    uint32_t entry = wls_preload_entry(function);
    const wls_instruction *last =
        entry == WLS_NONE || entry == 0 ? NULL : &function->instructions[entry - 1];
    if (last && last->address + last->size == last[1].address)
        freeze(editor, &frozen, 0, (size_t)2 * entry);

    if (frozen.steps) {
        uint64_t *bits = wls_new_bits(editor->keep, frozen.places);
        int32_t depth = 0;
        for (size_t place = 0; place < frozen.places; place++) {
            depth += frozen.steps[place];
            if (depth)
                wls_set_bit(bits, place);
        }
        editor->frozen = bits;
    }
    wls_arena_restore(editor->scratch, mark);
}

/* ---- Adjusting --------------------------------------------------------------------------- */

/* "f@rel32@lo+4" with `bytes` more. */
static const char *longer_addend(wls_arena *arena, wls_text text, int32_t bytes)
{
    int64_t addend = wls_take_addend(&text);
    return wls_format(arena, "%.*s%+" PRId64, WLS_SHOW(text), addend + bytes);
}

static wls_status lengthen(const wls_editor *editor, const wls_function *function,
                           const distance *one, int32_t bytes, const wls_operation **operation)
{
    wls_text old = wls_operand_text(one->written, one->operand);
    const char *text;
    if (one->kind == RELOCATION_ADDEND) {
        text = longer_addend(editor->keep, old, bytes);
    } else {
        int64_t value = one->operand->value;
        value += one->kind == BRANCH_OFFSET ? bytes / WORD_BYTES
                 : one->kind == ADDED_BYTES ? bytes
                                            : -bytes;
        if (one->kind == BRANCH_OFFSET && (value < INT16_MIN || value > INT16_MAX))
            return wls_fail(editor->error, WLS_ERR_LIMIT,
                            "the branch on line %" PRIu32 " would no longer reach its target",
                            function->instructions[one->holder].line);
        text = value >= 0 && wls_text_starts_with(old, "0x")
                   ? wls_format(editor->keep, "0x%" PRIx64, (uint64_t)value)
                   : wls_format(editor->keep, "%" PRId64, value);
    }
    wls_text whole = wls_operation_text(one->written);
    text =
        wls_format(editor->keep, "%.*s%s%.*s", WLS_SHOW(wls_text_between(whole.data, old.data)),
                   text, WLS_SHOW(wls_text_between(old.data + old.size, whole.data + whole.size)));
    return wls_parse_operation(editor->keep, &function->target, wls_text_of(text), operation,
                               editor->error);
}

/* A number that outgrows an inline constant makes its instruction longer, which moves the code
 * again. So this repeats until no number changes. */
static wls_status adjust_distances(const wls_editor *editor, wls_edits *edits)
{
    static const wls_reason reason = {.purpose = WLS_FOR_DISTANCE};
    survey all = survey_distances(editor, edits->draft);
    int32_t *added = WLS_NEW_ARRAY(editor->scratch, int32_t, all.found.count);
    bool changed = all.found.count > 0;
    for (unsigned round = 0; changed; round++) {
        if (round == SIZING_ROUNDS)
            return wls_fail(editor->error, WLS_ERR_LIMIT, "its numeric distances do not settle");
        const wls_growth *growth = wls_measure_growth(editor->scratch, edits);
        changed = false;
        for (uint32_t i = 0; i < all.found.count; i++) {
            const distance *one = &all.found.items[i];
            if (one->kind == UNWRITTEN)
                continue;
            const wls_growth *far = &growth[one->to];
            int32_t bytes = (one->kind == RELOCATION_ADDEND ? far->start : far->landing) -
                            growth[one->base].end;
            if (bytes == added[i])
                continue;
            const wls_operation *operation;
            WLS_TRY(lengthen(editor, all.function, one, bytes, &operation));
            wls_replace(edits, one->holder, operation, &reason);
            added[i] = bytes;
            changed = true;
        }
    }
    return WLS_OK;
}

wls_status wls_commit(const wls_editor *editor, wls_edits *edits, const wls_draft **draft)
{
    *draft = edits->draft;
    if (!wls_has_edits(edits))
        return WLS_OK;
    wls_adjust_hints(editor, edits);
    WLS_TRY(adjust_distances(editor, edits));
    *draft = wls_apply_edits(edits, editor->keep, editor->scratch);
    return WLS_OK;
}
