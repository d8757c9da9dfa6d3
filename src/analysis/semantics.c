/* Fits an operation's operands and modifiers to its row. */
#include "analysis/semantics.h"

static const wls_formula_source zero = {.is_constant = true};

/* Whether a constant means the same at this width as its 32 bits do. One that is not inline is
 * widened to 64 bits by its sign in some instructions and by zeros in others. */
static bool is_plain_constant(const wls_operand *operand, unsigned bits)
{
    enum {
        LEAST_INLINE = -16
    };
    if (bits != 32 && (operand->use & WLS_FLOATING))
        return false;
    return bits < 64 || operand->value >= LEAST_INLINE;
}

/* The factors of a 64-bit multiply-add have 32 bits. */
static unsigned bits_of_source(const wls_operand *operand, const wls_formula_row *row)
{
    bool is_factor = row->first == WLS_DO_MULTIPLY && operand->role != WLS_ROLE_SRC2;
    return is_factor && row->amount == 32 ? 32 : row->bits;
}

static wls_formula_source source_of(const wls_operation *operation, const wls_operand *operand,
                                    const wls_formula_row *row)
{
    if (!operand)
        return zero;
    wls_formula_source source = {.operand = operand};
    if (operand->use & (WLS_NEGATED | WLS_ABSOLUTE))
        return source;
    if (operand->kind == WLS_OPERAND_REGISTERS) {
        source.registers = operand->registers;
    } else if (operand->kind == WLS_OPERAND_SPECIAL) {
        source.is_constant = operand->value == WLS_SPECIAL_NULL;
    } else if (operand->kind == WLS_OPERAND_CONSTANT &&
               is_plain_constant(operand, bits_of_source(operand, row))) {
        int64_t value = operand->value;
        if (operation->encoding == WLS_SOPK)
            value = row->is_signed ? (int16_t)value : (uint16_t)value;
        source.is_constant = true;
        source.constant = row->bits == 64 ? (uint64_t)value : (uint32_t)value;
    }
    return source;
}

static void fit_scalar(const wls_operation *operation, const wls_formula_row *row,
                       wls_formula *formula)
{
    const wls_registers scc = {WLS_SCC, 1};
    wls_formula_source first = source_of(operation, &operation->operands[0], row);
    formula->result = first.registers;
    formula->flag = row->flag_effect == WLS_FLAG_KEPT ? (wls_registers){0} : scc;
    formula->carry = (wls_formula_source){.registers = scc};
    if (row->layout == WLS_LAYOUT_NO_SOURCE)
        return;
    formula->a = source_of(operation, &operation->operands[1], row);
    if (row->layout == WLS_LAYOUT_BINARY) {
        formula->b = source_of(operation, &operation->operands[2], row);
    } else if (row->layout == WLS_LAYOUT_KEEPS_RESULT) {
        formula->b = first;
    } else if (row->layout == WLS_LAYOUT_IN_PLACE || row->layout == WLS_LAYOUT_TEST) {
        formula->b = formula->a;
        formula->a = first;
        if (row->layout == WLS_LAYOUT_TEST)
            formula->result = (wls_registers){0};
    } else if (row->layout == WLS_LAYOUT_SAVES_EXEC) {
        formula->saved = first.registers;
        formula->result = (wls_registers){WLS_EXEC_LO, (uint16_t)(row->bits / 32)};
        formula->b = (wls_formula_source){.registers = formula->result};
    }
}

/* Narrows a field to the byte or word that SDWA selects. */
static void select_part(uint64_t selection, uint8_t *shift, uint8_t *width)
{
    if (selection >= WLS_SDWA_DWORD)
        return;
    bool is_word = selection >= WLS_SDWA_WORD0;
    *width = is_word ? 16 : 8;
    *shift = (uint8_t)(*width * (is_word ? selection - WLS_SDWA_WORD0 : selection));
}

/* False if the field is extended twice, in different ways. */
static bool fit_vector_source(const wls_operation *operation, const wls_formula_row *row,
                              unsigned index, wls_formula_source *source)
{
    if (!source->operand)
        return true;
    bool is_factor = index < 2 && row->amount == 16 && row->first == WLS_DO_MULTIPLY;
    if (row->bits == 16 || is_factor || (source->operand->use & WLS_HIGH_HALF)) {
        bool is_high = (source->operand->use & WLS_HIGH_HALF) || (operation->op_sel >> index & 1);
        source->shift = is_high ? 16 : 0;
        source->width = 16;
        source->is_extended = row->is_signed;
        /* What the high half of an inline constant holds differs between generations. */
        source->is_constant &= !is_high;
    }
    if (index == 2 || !wls_has(operation, WLS_IS_SDWA))
        return true;
    bool is_extended = source->operand->use & WLS_SIGN_EXTENDED;
    select_part(wls_field_value(operation, WLS_FIELD_SRC0_SEL + index), &source->shift,
                &source->width);
    if (row->bits != 16 || source->width == 8)
        source->is_extended = is_extended;
    return row->bits != 16 || !is_extended;
}

/* Older chips clear it, but for the opcodes that gfx9 gave op_sel (LLVM's zeroesHigh16BitsOfDest).
 */
static bool keeps_other_half(const wls_operation *operation)
{
    wls_target target = {.processor = wls_processor_at(operation->processor)};
    return !wls_target_in(&target, WLS_GCN) || operation->mnemonic == WLS_OP_V_BITOP3_B16 ||
           (operation->mnemonic == WLS_OP_V_MAD_U16 && !wls_target_in(&target, WLS_GFX803));
}

static bool fit_vector_result(const wls_operation *operation, const wls_operand *result,
                              wls_formula *formula)
{
    formula->result =
        result->kind == WLS_OPERAND_REGISTERS ? result->registers : (wls_registers){0};
    if (formula->bits == 16) {
        bool is_high = (result->use & WLS_HIGH_HALF) || (operation->modifiers & WLS_MOD_DST_OP_SEL);
        formula->result_shift = is_high ? 16 : 0;
        formula->result_width = 16;
        formula->keeps_other_bits = keeps_other_half(operation);
    }
    if (!wls_has(operation, WLS_IS_SDWA))
        return true;
    uint64_t selection = wls_field_value(operation, WLS_FIELD_DST_SEL);
    uint64_t unused = wls_field_value(operation, WLS_FIELD_DST_UNUSED);
    select_part(selection, &formula->result_shift, &formula->result_width);
    formula->keeps_other_bits = selection != WLS_SDWA_DWORD && unused == WLS_SDWA_PRESERVE;
    return selection == WLS_SDWA_DWORD || unused != WLS_SDWA_SIGN_EXTEND;
}

static bool fit_vector(const wls_operation *operation, unsigned half, const wls_formula_row *row,
                       wls_formula *formula)
{
    bool has_short_factors = row->first == WLS_DO_MULTIPLY && row->amount == 16;
    unsigned halves = row->bits == 16     ? 0xf
                      : has_short_factors ? 0x3
                                          : 0; /* that op_sel may pick */
    if (wls_has(operation, WLS_IS_DPP) || (operation->op_sel & ~halves) ||
        (operation->modifiers & (WLS_MOD_CLAMP | WLS_MOD_OMOD)))
        return false;
    const wls_operand *by_role[WLS_ROLE_MASK + 1] = {0};
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->role <= WLS_ROLE_MASK && (operand->use & WLS_SECOND) == half)
            by_role[operand->role] = operand;
        /* A half is picked by its name or by op_sel; with both, the assembler decides. */
        if (operation->op_sel && (operand->use & WLS_LOW_HALF))
            return false;
        if ((operand->use & WLS_WRITE) && operand->registers.first == WLS_EXEC_LO &&
            row->flag_effect == WLS_FLAG_COMPARISON)
            formula->flag_copy = operand->registers;
    }
    bool is_reversed = row->layout == WLS_LAYOUT_REVERSED;
    wls_formula_source *sources[] = {is_reversed ? &formula->b : &formula->a,
                                     is_reversed ? &formula->a : &formula->b, &formula->c};
    for (unsigned i = 0; i < WLS_COUNT_OF(sources); i++) {
        *sources[i] = source_of(operation, by_role[WLS_ROLE_SRC0 + i], row);
        if (!fit_vector_source(operation, row, i, sources[i]))
            return false;
    }
    const wls_operand *mask = by_role[WLS_ROLE_MASK];
    formula->carry = mask ? source_of(operation, mask, row) : (wls_formula_source){0};
    if (row->first == WLS_DO_TRUTH_TABLE && row->amount == 0) {
        uint64_t table = wls_field_value(operation, WLS_FIELD_BITOP3);
        if (table > UINT8_MAX)
            return false;
        formula->amount = (uint8_t)table;
    }
    /* v_lshl_add_u64 looks at only three bits of its shift. */
    if (row->bits == 64 && row->first == WLS_DO_SHIFT_LEFT && row->then)
        formula->b.width = 3;
    if (row->flag_effect == WLS_FLAG_COMPARISON) {
        formula->flag = source_of(operation, by_role[WLS_ROLE_DST], row).registers;
        return true;
    }
    formula->flag = source_of(operation, by_role[WLS_ROLE_DST2], row).registers;
    if (formula->flag.count)
        formula->flag_effect = row->then ? WLS_FLAG_UNSPECIFIED : WLS_FLAG_CARRY;
    return by_role[WLS_ROLE_DST] && fit_vector_result(operation, by_role[WLS_ROLE_DST], formula);
}

bool wls_find_formula(const wls_operation *operation, unsigned half, wls_formula *formula)
{
    if (half && operation->encoding != WLS_VOPD)
        return false;
    const wls_formula_row *row =
        wls_formula_row_of(half ? operation->second_mnemonic : operation->mnemonic);
    if (!row)
        return false;
    *formula = (wls_formula){.first = row->first,
                             .then = row->then,
                             .bits = row->bits,
                             .flag_effect = row->flag_effect,
                             .inverts = row->inverts,
                             .amount = row->amount,
                             .is_signed = row->is_signed,
                             .is_vector = wls_has(operation, WLS_IS_VALU),
                             .a = zero,
                             .b = zero,
                             .c = zero};
    if (formula->is_vector)
        return fit_vector(operation, half, row, formula);
    fit_scalar(operation, row, formula);
    return true;
}

bool wls_find_copies(const wls_operation *operation, wls_formula copies[2])
{
    bool swaps = operation->mnemonic == WLS_OP_V_SWAP_B32;
    if (!swaps && (operation->mnemonic != WLS_OP_V_PK_MOV_B32 || operation->field_count ||
                   operation->modifiers))
        return false;
    const wls_operand *operands = operation->operands;
    for (unsigned i = 0; i < 2; i++) {
        wls_formula_source source = source_of(operation, &operands[swaps ? !i : 1 + i],
                                              wls_formula_row_of(WLS_OP_V_MOV_B32));
        unsigned half = operation->op_sel >> i & 1;
        source.is_constant &= !half;
        if (source.registers.count)
            source.registers = (wls_registers){(uint16_t)(source.registers.first + half), 1};
        unsigned result = swaps ? operands[i].registers.first : operands[0].registers.first + i;
        copies[i] = (wls_formula){.first = WLS_DO_MOVE,
                                  .bits = 32,
                                  .is_vector = true,
                                  .result = {(uint16_t)result, 1},
                                  .a = source,
                                  .b = zero,
                                  .c = zero};
    }
    return true;
}
