/* Builds an operation from a statement and the form that it fits.
 *
 * In memory an operation is followed by its operands, then by where each stands in the text. */
#include "isa/statement.h"

typedef struct span {
    uint16_t start, size;
} span;

enum {
    /* A statement's tokens, or those of both halves of a VOPD pair, and every hidden operand. */
    MOST_OPERANDS = WLS_MOST_TOKENS + 16
};

typedef enum literal {
    NO_LITERAL,
    HAS_LITERAL,
    MAY_HAVE_LITERAL,
} literal;

typedef struct draft {
    const wls_target *target;
    wls_operation *operation; /* has room for MOST_OPERANDS */
    span spans[MOST_OPERANDS];
    literal literal;
    unsigned flags; /* WLS_FORM bits that operands and modifiers add */
    bool has_wait;
    wls_wait wait;
} draft;

static size_t size_with(unsigned operand_count)
{
    return sizeof(wls_operation) + operand_count * (sizeof(wls_operand) + sizeof(span));
}

wls_operation *wls_copy_operation(wls_arena *arena, const wls_operation *operation)
{
    return wls_duplicate(arena, operation, 1, size_with(operation->operand_count));
}

wls_text wls_operand_text(const wls_operation *operation, const wls_operand *operand)
{
    const span *spans = (const span *)&operation->operands[operation->operand_count];
    span where = spans[operand - operation->operands];
    return (wls_text){operation->text + where.start, where.size};
}

static void add_operand(draft *state, wls_operand operand, span where)
{
    state->spans[state->operation->operand_count] = where;
    state->operation->operands[state->operation->operand_count++] = operand;
}

static void add_hidden(draft *state, unsigned use, wls_role role, unsigned first, unsigned count)
{
    add_operand(state,
                (wls_operand){.use = (uint16_t)(use | WLS_HIDDEN),
                              .role = (uint8_t)role,
                              .registers = {(uint16_t)first, (uint16_t)count}},
                (span){0, 0});
}

/* Inline constants need no extra word: -16 to 64, and these, of either sign but for 1/(2 pi). */
static bool is_inline_float(uint32_t bits)
{
    uint32_t magnitude = bits & INT32_MAX;
    return bits == 0 || bits == 0x3e22f983 || magnitude == 0x3f000000 || magnitude == 0x3f800000 ||
           magnitude == 0x40000000 || magnitude == 0x40800000;
}

/* Whether a constant is inline depends on the operand's type, which only 32-bit ones settle. */
static literal literal_of(const wls_token *token, const wls_slot *slot, const wls_form *form)
{
    int32_t value = token->operand.value;
    bool is_plain = slot->widths == 1 && !(form->flags & WLS_FORM_16_BIT);
    if (token->syntax == WLS_NO_CONSTANT)
        return NO_LITERAL;
    if (token->syntax == WLS_FORCED_LITERAL)
        return HAS_LITERAL;
    if (token->operand.kind == WLS_OPERAND_SYMBOL || token->operand.use & WLS_ALTERED)
        return MAY_HAVE_LITERAL;
    if (token->syntax == WLS_INTEGER && token->integer >= -16 && token->integer <= 64)
        return NO_LITERAL;
    if (token->syntax == WLS_FLOAT && is_inline_float((uint32_t)value))
        return NO_LITERAL;
    if (!is_plain)
        return MAY_HAVE_LITERAL;
    bool is_inline = is_inline_float((uint32_t)value) ||
                     (token->syntax == WLS_INTEGER && value >= -16 && value <= 64);
    return is_inline ? NO_LITERAL : HAS_LITERAL;
}

static wls_status settle_name(const wls_statement *statement, const wls_token *token,
                              wls_operand *operand)
{
    wls_text name = wls_token_text(token);
    if (operand->role != WLS_ROLE_IMMEDIATE) { /* an attribute, or a parameter to interpolate */
        operand->kind = WLS_OPERAND_SPECIAL;
        operand->value = WLS_SPECIAL_OTHER;
        return WLS_OK;
    }
    operand->kind = WLS_OPERAND_CONSTANT;
    if (!wls_export_target(name, &operand->value))
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "unknown export target `%.*s`",
                        WLS_SHOW(name));
    return WLS_OK;
}

static wls_status settle_constant(const wls_statement *statement, const wls_token *token,
                                  const wls_slot *slot, wls_operand *operand)
{
    wls_text text = wls_token_text(token);
    bool is_field = slot->role == WLS_ROLE_IMMEDIATE || slot->role == WLS_ROLE_TARGET;
    if (operand->kind == WLS_OPERAND_SYMBOL) {
        /* The fields of SOPK arithmetic are data; all others say what the instruction does. */
        bool is_data = statement->any_form->encoding == WLS_SOPK &&
                       !(statement->any_form->traits & (WLS_IS_WAIT | WLS_HAS_SIDE_EFFECTS));
        if (slot->role != WLS_ROLE_IMMEDIATE || is_data)
            return WLS_OK;
        return wls_fail(statement->error, WLS_ERR_NEEDS_LLVM,
                        "the value of `%.*s` is needed for `%.*s`", WLS_SHOW(text),
                        WLS_SHOW(statement->name));
    }
    int64_t integer = token->integer;
    bool is_wide = slot->widths == 2 && !(statement->any_form->traits & WLS_IS_PACKED);
    bool is_64_bit_constant = slot->widths == 0 && statement->any_form->traits & WLS_IS_DOUBLE;
    if (is_field ? token->syntax == WLS_FLOAT || integer < INT16_MIN || integer > UINT16_MAX
                 : slot->widths <= 1 && !is_64_bit_constant &&
                       (integer < INT32_MIN || integer > UINT32_MAX))
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "`%.*s` is not a %d-bit integer",
                        WLS_SHOW(text), is_field ? 16 : 32);
    if (is_field)
        operand->value = slot->role == WLS_ROLE_TARGET ? (int16_t)integer : (uint16_t)integer;
    /* How other values grow to 64 bits depends on the instruction. */
    if ((is_wide || is_64_bit_constant) &&
        (token->syntax == WLS_FLOAT || integer < -16 || integer > INT32_MAX)) {
        operand->kind = WLS_OPERAND_SPECIAL;
        operand->value = WLS_SPECIAL_OTHER;
    }
    return WLS_OK;
}

static unsigned hidden_read_of(wls_special special)
{
    return special == WLS_SPECIAL_VCCZ         ? WLS_FORM_READS_VCC
           : special == WLS_SPECIAL_EXECZ      ? WLS_FORM_READS_EXEC
           : special == WLS_SPECIAL_LDS_DIRECT ? WLS_FORM_READS_M0
                                               : 0;
}

static wls_status add_token(draft *state, const wls_statement *statement, const wls_form *form,
                            const wls_slot *slot, const wls_token *token, unsigned use)
{
    wls_operand operand = token->operand;
    operand.role = slot->role;
    operand.use |= (uint16_t)use;
    if (operand.kind == WLS_OPERAND_REGISTERS) {
        operand.use |= slot->use;
        if (operand.use & WLS_WRITE && token->fits == WLS_TAKES_HALF)
            operand.use |= WLS_PARTIAL;
    } else if (slot->takes & WLS_TAKES_NAME) {
        WLS_TRY(settle_name(statement, token, &operand));
    } else if (operand.kind == WLS_OPERAND_SPECIAL) {
        state->flags |= hidden_read_of((wls_special)operand.value);
    } else {
        WLS_TRY(settle_constant(statement, token, slot, &operand));
        if (slot->takes & WLS_TAKES_LITERAL)
            state->literal = WLS_MAX(state->literal, literal_of(token, slot, form));
    }
    add_operand(state, operand,
                (span){(uint16_t)(token->start - state->operation->text),
                       (uint16_t)(token->end - token->start)});
    return WLS_OK;
}

static wls_status add_printed(draft *state, const wls_statement *statement, const wls_form *form,
                              unsigned use)
{
    bool omits = wls_omits_operands(statement, form);
    const wls_token *token = statement->tokens;
    for (unsigned i = 0; i < form->slot_count; i++) {
        const wls_slot *slot = &wls_slots[form->first_slot + i];
        if (omits && slot->takes & WLS_TAKES_NOTHING)
            continue;
        for (unsigned entry = 0, count = token->list_size; entry < count; entry++) {
            bool is_ray = form->flags & WLS_FORM_REWRITES_RAY && (entry == 2 || entry == 3);
            WLS_TRY(add_token(state, statement, form, slot, token++, is_ray ? WLS_WRITE : use));
        }
    }
    return WLS_OK;
}

/* An optional `vcc` is used whether or not it is typed. */
static void add_omitted(draft *state, const wls_form *form)
{
    for (unsigned i = 0; i < form->slot_count; i++) {
        const wls_slot *slot = &wls_slots[form->first_slot + i];
        if (slot->takes & WLS_TAKES_VCC)
            add_hidden(state, slot->use, slot->role, WLS_VCC_LO, state->target->wave_size / 32u);
    }
}

static void add_implicit(draft *state, const wls_form *form, unsigned flags, unsigned use)
{
    const wls_operation *operation = state->operation;
    unsigned mask_count = state->target->wave_size / 32u;
    unsigned exec_count =
        flags & WLS_FORM_EXEC_AS_RESULT ? wls_slots[form->first_slot].widths : mask_count;
    if (flags & WLS_FORM_READS_VCC) {
        bool is_mask = form->flags & WLS_FORM_READS_VCC && wls_has(operation, WLS_IS_VALU);
        add_hidden(state, use | WLS_READ, is_mask ? WLS_ROLE_MASK : WLS_ROLE_OTHER, WLS_VCC_LO,
                   mask_count);
    }
    if (flags & WLS_FORM_READS_EXEC)
        add_hidden(state, WLS_READ, WLS_ROLE_OTHER, WLS_EXEC_LO, exec_count);
    if (flags & WLS_FORM_READS_SCC)
        add_hidden(state, WLS_READ, WLS_ROLE_OTHER, WLS_SCC, 1);
    if (flags & WLS_FORM_READS_M0)
        add_hidden(state, WLS_READ, WLS_ROLE_OTHER, WLS_M0, 1);
    if (flags & WLS_FORM_READS_FLAT_SCRATCH)
        add_hidden(state, WLS_READ, WLS_ROLE_OTHER, WLS_FLAT_SCRATCH_LO, 2);
    if (flags & WLS_FORM_WRITES_EXEC) {
        bool is_result =
            wls_has(operation, WLS_IS_COMPARE) && !wls_find_operand(operation, WLS_ROLE_DST);
        add_hidden(state, WLS_WRITE, is_result ? WLS_ROLE_DST : WLS_ROLE_OTHER, WLS_EXEC_LO,
                   exec_count);
    }
    if (flags & WLS_FORM_WRITES_SCC)
        add_hidden(state, WLS_WRITE, WLS_ROLE_OTHER, WLS_SCC, 1);
    if (flags & WLS_FORM_WRITES_M0)
        add_hidden(state, WLS_WRITE, WLS_ROLE_OTHER, WLS_M0, 1);
}

/* The counter that an instruction with a plain count waits for. */
static wls_counter_id counter_of(wls_mnemonic mnemonic)
{
    switch (mnemonic) {
    case WLS_OP_S_WAITCNT_VMCNT:
    case WLS_OP_S_WAIT_LOADCNT:
    case WLS_OP_S_WAIT_LOADCNT_DSCNT:
        return WLS_CNT_LOAD;
    case WLS_OP_S_WAITCNT_VSCNT:
    case WLS_OP_S_WAIT_STORECNT:
    case WLS_OP_S_WAIT_STORECNT_DSCNT:
        return WLS_CNT_STORE;
    case WLS_OP_S_WAITCNT_LGKMCNT:
    case WLS_OP_S_WAIT_DSCNT:
        return WLS_CNT_DS;
    case WLS_OP_S_WAITCNT_EXPCNT:
    case WLS_OP_S_WAIT_EXPCNT:
        return WLS_CNT_EXP;
    case WLS_OP_S_WAIT_SAMPLECNT:
        return WLS_CNT_SAMPLE;
    case WLS_OP_S_WAIT_BVHCNT:
        return WLS_CNT_BVH;
    case WLS_OP_S_WAIT_KMCNT:
        return WLS_CNT_KM;
    case WLS_OP_S_WAIT_XCNT:
        return WLS_CNT_X;
    case WLS_OP_S_WAIT_ASYNCCNT:
        return WLS_CNT_ASYNC;
    case WLS_OP_S_WAIT_TENSORCNT:
        return WLS_CNT_TENSOR;
    default:
        return WLS_COUNTER_COUNT;
    }
}

static wls_wait explicit_wait(const wls_target *target, const wls_operation *operation)
{
    wls_mnemonic mnemonic = operation->mnemonic;
    const wls_operand *immediate = wls_find_operand(operation, WLS_ROLE_IMMEDIATE);
    wls_wait wait = {0};
    /* On gfx12, s_waitcnt ignores its operand and acts as s_wait_idle (RDNA 4 ISA guide). */
    if (!immediate || (mnemonic == WLS_OP_S_WAITCNT && wls_target_in(target, WLS_GFX12))) {
        for (wls_counter_id counter = 0; counter < WLS_COUNTER_COUNT; counter++)
            wls_wait_add_field(target, &wait, counter, 0);
        return wait;
    }
    unsigned count = (unsigned)immediate->value;
    wls_counter_id counter = counter_of(mnemonic);
    if (counter == WLS_COUNTER_COUNT)
        return wls_decode_wait(target, count, mnemonic != WLS_OP_S_WAITCNT);
    if (mnemonic == WLS_OP_S_WAIT_LOADCNT_DSCNT || mnemonic == WLS_OP_S_WAIT_STORECNT_DSCNT) {
        wls_wait_add_field(target, &wait, WLS_CNT_DS, count & 63);
        count = count >> 8 & 63;
    }
    if (operation->operands[0].kind != WLS_OPERAND_REGISTERS)
        wls_wait_add_field(target, &wait, counter, count);
    return wait;
}

static void find_wait(draft *state, const wls_statement *statement, const wls_form *form)
{
    const wls_target *target = state->target;
    state->has_wait = true;
    state->wait = (wls_wait){0};
    if (form->traits & WLS_IS_WAIT) {
        state->wait = explicit_wait(target, state->operation);
    } else if (form->encoding == WLS_LDSDIR) {
        wls_wait_add_field(target, &state->wait, WLS_CNT_VA_VDST, statement->wait_va_vdst);
        if (wls_target_in(target, WLS_GFX12) && statement->wait_vm_vsrc == 0)
            wls_wait_require(&state->wait, WLS_CNT_VM_VSRC, 0);
    } else if (form->encoding == WLS_VINTERP && wls_modifier_groups(form) & WLS_GROUP_INTERP) {
        wls_wait_add_field(target, &state->wait, WLS_CNT_EXP, statement->wait_exp);
    } else {
        state->has_wait = false;
    }
}

static unsigned count_sources(const wls_operation *operation)
{
    unsigned count = 0;
    for (unsigned i = 0; i < operation->operand_count; i++)
        count += operation->operands[i].role >= WLS_ROLE_SRC0 &&
                 operation->operands[i].role <= WLS_ROLE_SRC2;
    return count;
}

static void apply_modifiers(draft *state, const wls_statement *statement)
{
    wls_operation *operation = state->operation;
    wls_operand *result = &operation->operands[0];
    if (statement->with & WLS_WITH_GDS) {
        operation->traits |= WLS_IS_GDS;
        state->flags |= WLS_FORM_READS_M0;
    }
    if (wls_has(operation, WLS_IS_PACKED) && !statement->has_op_sel_hi)
        operation->op_sel_hi = (uint8_t)((1u << count_sources(operation)) - 1);
    /* The entries of op_sel after those of the sources choose a part of the result. */
    if (operation->encoding == WLS_VOP3 && operation->operand_count > 0 &&
        (result->use & WLS_HIGH_HALF ||
         (operation->op_sel && operation->op_sel >> count_sources(operation))))
        operation->modifiers |= WLS_MOD_DST_OP_SEL;
    if ((operation->modifiers & WLS_MOD_DST_OP_SEL ||
         (operation->modifiers & WLS_MOD_DST_SEL && !statement->pads_result)) &&
        result->use & WLS_WRITE)
        result->use |= WLS_PARTIAL;
    if (statement->token_count > statement->operand_count) {
        operation->traits |= WLS_IS_NSA;
        /* Before gfx12, each further word holds four more addresses. */
        if (!wls_target_in(state->target, WLS_GFX12))
            operation->size +=
                (uint8_t)((statement->token_count - statement->operand_count + 3) & ~3);
    }
}

/* Reads and adds the half of a VOPD pair that follows `first`, whose hidden operands come after. */
static wls_status add_second_half(draft *state, const wls_statement *first, const wls_form **form)
{
    wls_statement second;
    wls_cursor cursor = first->cursor;
    if (wls_peek(&cursor, 0) != ':' || wls_peek(&cursor, 1) != ':')
        return wls_fail(first->error, WLS_ERR_MALFORMED,
                        "`%.*s` must be paired with another v_dual instruction by `::`",
                        WLS_SHOW(first->name));
    cursor.at += 2;
    WLS_TRY(wls_read_statement(&second, state->target, cursor, first->error));
    WLS_TRY(wls_match_form(&second, form));
    if (second.cursor.at < second.cursor.end)
        return wls_expected(&second, "an operand");
    if ((*form)->encoding != WLS_VOPD)
        return wls_fail(first->error, WLS_ERR_MALFORMED, "`%.*s` cannot be half of a pair",
                        WLS_SHOW(second.name));
    WLS_TRY(add_printed(state, &second, *form, WLS_SECOND));
    wls_operation *operation = state->operation;
    operation->second_mnemonic = (uint16_t)second.opcode.mnemonic;
    operation->traits |= (*form)->traits;
    operation->size = WLS_MAX(operation->size, (*form)->size);
    /* The halves share one literal. gfx1250 has a longer encoding too, chosen by register banks. */
    if (wls_target_in(state->target, WLS_GFX1250))
        state->literal = MAY_HAVE_LITERAL;
    else if (operation->size > 8)
        state->literal = NO_LITERAL;
    return WLS_OK;
}

static wls_status build(draft *state, wls_statement *statement, const wls_form *form)
{
    wls_operation *operation = state->operation;
    const wls_form *second = NULL;
    WLS_TRY(add_printed(state, statement, form, 0));
    if (form->encoding == WLS_VOPD)
        WLS_TRY(add_second_half(state, statement, &second));
    else if (statement->cursor.at < statement->cursor.end)
        return wls_expected(statement, "an operand");
    if (statement->modifier_count > 0 || form->traits & (WLS_IS_PACKED | WLS_IS_VMEM) ||
        (operation->operand_count > 0 && operation->operands[0].use & WLS_HIGH_HALF))
        apply_modifiers(state, statement);
    if (wls_omits_operands(statement, form))
        add_omitted(state, form);
    add_implicit(state, form, form->flags | state->flags, 0);
    if (second)
        add_implicit(state, second, second->flags & WLS_FORM_READS_VCC, WLS_SECOND);
    find_wait(state, statement, form);
    if (state->literal != NO_LITERAL)
        operation->size = state->literal == HAS_LITERAL ? (uint8_t)(operation->size + 4) : 0;
    return WLS_OK;
}

static const wls_operation *keep(wls_arena *arena, const draft *state)
{
    unsigned count = state->operation->operand_count;
    wls_operation *kept = wls_allocate_raw(arena, 1, size_with(count));
    span *spans = (span *)&kept->operands[count];
    *kept = *state->operation;
    for (unsigned i = 0; i < count; i++) {
        kept->operands[i] = state->operation->operands[i];
        spans[i] = state->spans[i];
    }
    if (state->has_wait)
        kept->wait = WLS_COPY(arena, wls_wait, &state->wait, 1);
    return kept;
}

wls_status wls_parse_operation(wls_arena *arena, const wls_target *target, wls_text text,
                               const wls_operation **operation, wls_error *error)
{
    if (text.size > UINT16_MAX)
        return wls_fail(error, WLS_ERR_MALFORMED, "an instruction is longer than %d bytes",
                        UINT16_MAX);
    wls_statement statement;
    const wls_form *form;
    WLS_TRY(wls_read_statement(&statement, target, (wls_cursor){text.data, text.data + text.size},
                               error));
    WLS_TRY(wls_match_form(&statement, &form));
    union {
        wls_operation operation;
        char room[sizeof(wls_operation) + MOST_OPERANDS * sizeof(wls_operand)];
    } buffer;
    buffer.operation = (wls_operation){
        .traits = form->traits,
        .text = text.data,
        .text_size = (uint16_t)text.size,
        .mnemonic = (uint16_t)statement.opcode.mnemonic,
        .modifiers = statement.modifier_bits,
        .offset = statement.offset,
        .offset1 = statement.offset1,
        .op_sel = statement.op_sel,
        .op_sel_hi = statement.op_sel_hi,
        .format_a = statement.format_a,
        .format_b = statement.format_b,
        .encoding = form->encoding,
        .size = form->size,
        .access_bytes = form->access_bytes,
    };
    draft state;
    state.target = target;
    state.operation = &buffer.operation;
    state.literal = NO_LITERAL;
    state.flags = 0;
    WLS_TRY(build(&state, &statement, form));
    *operation = keep(arena, &state);
    return WLS_OK;
}
