/* Labels follow the code when it moves, but numbers do not. Three kinds of number count bytes:
 *
 *   s_cbranch_scc0 12                             words from the end of the branch
 *   s_getpc_b64 s[0:1]; s_add_u32 s0, s0, 0x40    bytes from the end of the s_getpc
 *   s_getpc_b64 s[0:1]; s_add_u32 s0, s0, f@rel32@lo+4
 *                                                 bytes from there to this very operand
 *
 * Each is adjusted by what a batch adds between its two ends. Where the number cannot be rewritten,
 * the stretch between them is frozen instead. */
#include "rewrite/layout.h"

#include "base/bits.h"
#include "input/assembly_lexer.h"
#include "input/branches.h"
#include "isa/expression.h"
#include "rewrite/hints.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    WORD_BYTES = 4,
    ARITHMETIC_REACH = 16, /* instructions after an s_getpc in which to look for its uses */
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
    uint32_t to;     /* the others measure to where a branch here arrives; WLS_NONE if unknown */
    const wls_operation *written; /* the holder as the user wrote it; NULL if we cannot tell */
    const wls_operand *operand;   /* of `written` */
} distance;

typedef struct survey {
    const wls_editor *editor;
    const wls_draft *draft;
    const wls_function *function;
    WLS_LIST(distance) found;
} survey;

static const wls_operation *as_written(const survey *in, uint32_t index)
{
    const wls_instruction *instruction = &in->function->instructions[index];
    if (wls_lineage_of(in->draft, index).reason || !(instruction->origin & WLS_EXPANDED))
        return instruction->operation;
    return wls_written_operation(in->editor->lines, in->editor->original->cfg.function,
                                 wls_lineage_of(in->draft, index).original, in->editor->keep);
}

static void note(survey *in, distance found)
{
    WLS_PUSH(in->editor->scratch, &in->found, found);
}

static void survey_branch(survey *in, uint32_t index)
{
    const wls_instruction *branch = &in->function->instructions[index];
    const wls_operand *offset = wls_find_operand(branch->operation, WLS_ROLE_TARGET);
    if (!offset || offset->kind != WLS_OPERAND_CONSTANT)
        return;
    const wls_operation *written = as_written(in, index);
    offset = written ? wls_find_operand(written, WLS_ROLE_TARGET) : NULL;
    /* A symbol or a macro that leads to a label is taken to name it. Reading the output back shows
     * if that was wrong. */
    bool has_no_label = branch->target < in->function->instruction_count &&
                        !wls_label_at(in->function, branch->target);
    if (offset && offset->kind == WLS_OPERAND_CONSTANT)
        note(in, (distance){BRANCH_OFFSET, index, index, branch->target, written, offset});
    else if ((branch->origin & WLS_DECODED) || has_no_label)
        note(in, (distance){UNWRITTEN, index, index, branch->target, NULL, NULL});
}

static const wls_operand *find_source(const wls_operation *operation, wls_operand_kind kind)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->kind == kind &&
            (operand->role == WLS_ROLE_SRC0 || operand->role == WLS_ROLE_SRC1))
            return operand;
    }
    return NULL;
}

static distance_kind arithmetic_of(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_S_ADD_U32:
    case WLS_OP_S_ADD_I32:
    case WLS_OP_S_ADD_CO_U32:
    case WLS_OP_S_ADD_CO_I32:
    case WLS_OP_S_ADD_NC_U64:
    case WLS_OP_S_ADD_PC_I64:
        return ADDED_BYTES;
    case WLS_OP_S_SUB_U32:
    case WLS_OP_S_SUB_I32:
    case WLS_OP_S_SUB_CO_U32:
    case WLS_OP_S_SUB_CO_I32:
    case WLS_OP_S_SUB_NC_U64:
        return SUBTRACTED_BYTES;
    default:
        return UNWRITTEN;
    }
}

static const wls_operand *constant_in(const wls_operation *operation, wls_role role)
{
    const wls_operand *operand = wls_find_operand(operation, role);
    return operand && operand->kind == WLS_OPERAND_CONSTANT ? operand : NULL;
}

/* Follows a sum's other register back to where numbers alone set it, as in the long branches of
 * AMD's kernel generators:
 *
 *   s_add_i32 s2, 0x13f0, 4; s_add_u32 s0, s0, s2           forward
 *   s_add_i32 s2, -0x13f0, 4; s_abs_i32 s2, s2; s_sub_u32 s0, s0, s2
 *
 * Returns the value that is set, and leaves `found` with no operand if it is not like that. */
static int64_t follow_to_number(const survey *in, distance *found)
{
    const wls_operation *sum = wls_operation_at(in->function, found->holder);
    const wls_operand *term = wls_find_operand(sum, WLS_ROLE_SRC1);
    bool is_magnitude = false;
    for (uint32_t i = found->holder;
         term && term->kind == WLS_OPERAND_REGISTERS && --i > found->base;) {
        const wls_operation *operation = wls_operation_at(in->function, i);
        if (!wls_find_use(operation, WLS_WRITE, term->registers))
            continue;
        if (operation->mnemonic == WLS_OP_S_ABS_I32 &&
            wls_find_use(operation, WLS_READ, term->registers)) {
            is_magnitude = true;
            continue;
        }
        const wls_operation *written = as_written(in, i);
        const wls_operand *first = written ? constant_in(written, WLS_ROLE_SRC0) : NULL;
        const wls_operand *second = first ? constant_in(written, WLS_ROLE_SRC1) : NULL;
        if (!first || (second ? arithmetic_of(written) != ADDED_BYTES
                              : written->mnemonic != WLS_OP_S_MOV_B32))
            break;
        int64_t value = (int64_t)first->value + (second ? second->value : 0);
        *found = (distance){found->kind, found->base, i, WLS_NONE, written, first};
        if (is_magnitude && value < 0)
            found->kind = found->kind == ADDED_BYTES ? SUBTRACTED_BYTES : ADDED_BYTES;
        return value;
    }
    return 0;
}

/* Notes the number that `holder` adds to the address after `base`. */
static void survey_sum(survey *in, uint32_t base, uint32_t holder, const wls_operation *written)
{
    const wls_instruction *from = &in->function->instructions[base];
    distance found = {UNWRITTEN, base, holder, WLS_NONE, written, NULL};
    /* With no jump to use it, the sum is the address of data, to which a load may add more. */
    bool may_be_jumped_to = in->function->jump_count > 0 || holder == base;
    if (from->address != WLS_NO_ADDRESS && may_be_jumped_to) {
        const wls_operation *sum = written ? written : wls_operation_at(in->function, holder);
        found.kind = arithmetic_of(sum);
        found.operand = find_source(sum, WLS_OPERAND_CONSTANT);
        int64_t value = found.operand ? found.operand->value : follow_to_number(in, &found);
        uint64_t step = (uint64_t)(found.kind == ADDED_BYTES ? value : -value);
        if (found.operand)
            found.to = wls_instruction_at_address(in->function, from->address + from->size + step);
    }
    if (!found.written)
        found.kind = UNWRITTEN;
    note(in, found);
}

/* Notes what a symbolic operand after an s_getpc relies on. */
static void survey_symbol(survey *in, uint32_t base, uint32_t holder, const wls_operation *written,
                          const wls_operand *symbol)
{
    wls_text text = wls_operand_text(written, symbol);
    const wls_label *label = wls_label_at(in->function, base + 1);
    const char *variant = memchr(text.data, '@', text.size);
    if (variant && memmem(variant, (size_t)(text.data + text.size - variant), "rel", 3))
        note(in, (distance){RELOCATION_ADDEND, base, holder, holder, written, symbol});
    else if (label && memmem(text.data, text.size, label->name.data, label->name.size))
        note(in, (distance){UNWRITTEN, base, base, base + 1, NULL, NULL});
    else /* a bare label, which the assembler counts from the operand itself */
        note(in, (distance){UNWRITTEN, base, holder, holder + 1, NULL, NULL});
}

static bool is_label(const survey *in, wls_text name)
{
    for (uint32_t i = 0; i < in->function->label_count; i++)
        if (wls_text_equal(in->function->labels[i].name, name))
            return true;
    return wls_defines_label(in->editor->lines, name);
}

/* Whether an instruction takes its value from a label, which follows the code when it moves, as a
 * `.set` symbol does not. One whose text is out of our sight, as within a macro, is taken to. */
static bool uses_a_place(const survey *in, uint32_t index)
{
    wls_text text = wls_written_text(in->editor->lines, in->editor->original->cfg.function,
                                     wls_lineage_of(in->draft, index).original);
    if (text.size == 0)
        return !(in->function->instructions[index].origin & WLS_DECODED);
    if (memchr(text.data, '@', text.size))
        return true;
    wls_take_symbol(&text); /* the mnemonic */
    while (text.size)
        if (is_label(in, wls_next_symbol(&text)))
            return true;
    return false;
}

/* The same for a sum, whose other term may have been put in a register since the s_getpc. */
static bool adds_a_place(const survey *in, uint32_t base, uint32_t sum)
{
    bool found = uses_a_place(in, sum);
    for (uint32_t i = sum - 1; !found && i > base && sum - i < ARITHMETIC_REACH; i--) {
        const wls_operand *result =
            wls_find_operand(wls_operation_at(in->function, i), WLS_ROLE_DST);
        found = result && result->kind == WLS_OPERAND_REGISTERS &&
                wls_find_use(wls_operation_at(in->function, sum), WLS_READ, result->registers) &&
                uses_a_place(in, i);
    }
    return found;
}

/* Notes the symbols in the arithmetic that follows an s_getpc. */
static void survey_symbols(survey *in, uint32_t base)
{
    uint32_t end = WLS_MIN(in->function->instruction_count, base + 1 + ARITHMETIC_REACH);
    for (uint32_t i = base + 1; i < end; i++) {
        const wls_operation *operation = wls_operation_at(in->function, i);
        if (wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP | WLS_IS_END) || wls_gets_pc(operation))
            return;
        if (operation->encoding != WLS_SOP1 && operation->encoding != WLS_SOP2)
            continue;
        const wls_operation *written = as_written(in, i);
        const wls_operand *symbol = written ? find_source(written, WLS_OPERAND_SYMBOL) : NULL;
        if (symbol)
            survey_symbol(in, base, i, written, symbol);
    }
}

/* Notes each use of the address that an s_getpc gives, until its low half is overwritten. */
static void survey_program_counter(survey *in, uint32_t base)
{
    const wls_operand *result =
        wls_find_operand(wls_operation_at(in->function, base), WLS_ROLE_DST);
    if (!result || result->kind != WLS_OPERAND_REGISTERS)
        return;
    survey_symbols(in, base);
    wls_registers low = {result->registers.first, 1};
    for (uint32_t i = base + 1; i < in->function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(in->function, i);
        if (wls_find_use(operation, WLS_READ, low) &&
            !wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP)) {
            const wls_operation *written = as_written(in, i);
            if (arithmetic_of(operation) == UNWRITTEN) /* a load, or a copy that we do not follow */
                note(in, (distance){UNWRITTEN, base, i, WLS_NONE, NULL, NULL});
            else if (!adds_a_place(in, base, i))
                survey_sum(in, base, i, written);
            else if (!written)
                note(in, (distance){UNWRITTEN, base, i, i + 1, NULL, NULL});
        }
        if (wls_find_use(operation, WLS_WRITE, low))
            return;
    }
}

static survey survey_distances(const wls_editor *editor, const wls_draft *draft)
{
    survey all = {.editor = editor, .draft = draft, .function = draft->cfg.function};
    for (uint32_t i = 0; i < all.function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(all.function, i);
        if (wls_gets_pc(operation)) {
            survey_program_counter(&all, i);
        } else if (operation->mnemonic == WLS_OP_S_ADD_PC_I64) {
            const wls_operation *written = as_written(&all, i);
            if (written && !find_source(written, WLS_OPERAND_SYMBOL))
                survey_sum(&all, i, i, written);
        } else if (wls_has(operation, WLS_IS_BRANCH | WLS_IS_CALL)) {
            survey_branch(&all, i);
        }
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

bool wls_freeze_distances(wls_editor *editor, bool whole)
{
    wls_arena_mark mark = wls_arena_save(editor->scratch);
    const wls_function *function = editor->original->cfg.function;
    survey all = survey_distances(editor, editor->original);
    stretches frozen = {NULL, (size_t)2 * function->instruction_count};
    bool reaches_outside = false;
    for (uint32_t i = 0; i < all.found.count; i++) {
        const distance *one = &all.found.items[i];
        if (one->to == WLS_NONE)
            reaches_outside = true;
        else if (one->kind == UNWRITTEN ||
                 wls_obstacle_to(editor, editor->original, one->holder, WLS_ITSELF))
            freeze(editor, &frozen, (size_t)2 * one->base + 1,
                   (size_t)2 * one->to + (one->kind == RELOCATION_ADDEND));
    }
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        uint32_t members = wls_clause_length(wls_operation_at(function, i));
        if (members && wls_obstacle_to(editor, editor->original, i, WLS_ITSELF))
            freeze(editor, &frozen, (size_t)2 * i + 1, (size_t)2 * (i + members) + 1);
    }
    /* A kernel whose arguments may be preloaded has a second entry at a fixed place. Text that
     * gives no addresses reaches it by alignment, which takes up any change. */
    uint32_t entry = wls_preload_entry(function);
    if (entry != WLS_NONE)
        freeze(editor, &frozen, 0, (size_t)2 * entry);
    if (whole || reaches_outside)
        freeze(editor, &frozen, 0, frozen.places);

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
    return reaches_outside;
}

/* ---- Adjusting --------------------------------------------------------------------------- */

/* "f@rel32@lo+4" with `bytes` more. */
static const char *longer_addend(wls_arena *arena, wls_text text, int32_t bytes)
{
    size_t sign = text.size;
    while (sign > 0 && text.data[sign - 1] != '+' && text.data[sign - 1] != '-')
        sign--;
    int64_t addend = 0;
    if (sign > 0 &&
        wls_evaluate(wls_text_after(text, sign - 1), NULL, &addend) == WLS_EXPRESSION_KNOWN)
        text = wls_text_trim((wls_text){text.data, sign - 1});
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
            if (one->kind == UNWRITTEN || one->to == WLS_NONE)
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
