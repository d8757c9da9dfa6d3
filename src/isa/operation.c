/* Builds an operation from a statement and the form that it fits. */
#include "isa/number.h"

enum {
    HIDDEN_OPERAND_FLAGS = WLS_FORM_WRITES_M0 * 2 - 1
};

typedef enum literal {
    NO_LITERAL,
    HAS_LITERAL,
    MAY_HAVE_LITERAL,
} literal;

typedef struct draft {
    const wls_target *target;
    wls_operation *operation;
    wls_operand *next; /* where the next operand goes */
    literal literal;
    wls_field fields[2 * (WLS_MOST_MODIFIERS + WLS_MOST_TOKENS)];
} draft;

static size_t size_with(unsigned operand_count)
{
    return sizeof(wls_operation) + operand_count * sizeof(wls_operand);
}

wls_operation *wls_copy_operation(wls_arena *arena, const wls_operation *operation)
{
    wls_operation *copy = wls_duplicate(arena, operation, 1, size_with(operation->operand_count));
    copy->shape = NULL;
    return copy;
}

bool wls_operand_symbol(const wls_operation *operation, const wls_operand *operand,
                        wls_symbol_reference *reference)
{
    if (operand->kind != WLS_OPERAND_SYMBOL)
        return false;
    wls_text text = wls_operand_text(operation, operand);
    wls_cursor cursor = {text.data, text.data + text.size};
    *reference = (wls_symbol_reference){.name = wls_take_word(&cursor)};
    const char *relocation = cursor.at;
    while (wls_peek(&cursor, 0) == '@' || wls_is_word_character(wls_peek(&cursor, 0)))
        cursor.at++;
    reference->relocation = wls_text_between(relocation, cursor.at);
    if (reference->name.size == 0 || wls_is_digit(text.data[0]))
        return false;
    bool is_added = wls_take(&cursor, '+') || wls_peek(&cursor, 0) == '-';
    if (is_added && !wls_take_plain_number(&cursor, &reference->addend))
        return false;
    return cursor.at == cursor.end;
}

/* A symbol keeps its place. Another's is rarely needed, so the text is read again. */
wls_text wls_operand_text(const wls_operation *operation, const wls_operand *operand)
{
    if (operand->kind == WLS_OPERAND_SYMBOL)
        return (wls_text){operation->text + operand->place.start, operand->place.size};
    wls_target target = {.processor = wls_processor_at(operation->processor),
                         .wave_size = operation->wave_size};
    wls_cursor cursor = {operation->text, operation->text + operation->text_size};
    size_t index = (size_t)(operand - operation->operands);
    wls_statement statement;
    wls_error error;
    while (!(operand->use & WLS_HIDDEN) &&
           wls_read_statement(&statement, &target, &cursor, &error) == WLS_OK) {
        if (index < statement.token_count)
            return wls_token_text(&statement.tokens[index]);
        index -= statement.token_count;
        cursor.at = statement.cursor.at + strlen("::");
    }
    return (wls_text){operation->text, 0};
}

/* Keeps the fields in order. */
static void add_field(draft *state, wls_field field)
{
    unsigned at = state->operation->field_count++;
    for (; at > 0 && state->fields[at - 1].id > field.id; at--)
        state->fields[at] = state->fields[at - 1];
    state->fields[at] = field;
}

/* Moves what does not fit in the operand to its field: the token's number, or else its text. */
static void move_to_field(draft *state, const wls_token *token, bool is_number,
                          wls_operand *operand)
{
    wls_text text = wls_token_text(token);
    add_field(state,
              (wls_field){is_number ? (uint64_t)token->integer : text.size,
                          is_number ? NULL : text.data,
                          (uint8_t)(WLS_FIELD_OPERAND0 + (operand - state->operation->operands))});
    operand->kind = WLS_OPERAND_SPECIAL;
    operand->value = WLS_SPECIAL_OTHER;
}

static void add_hidden(draft *state, unsigned use, wls_role role, unsigned first, unsigned count)
{
    *state->next++ = (wls_operand){.use = (uint16_t)(use | WLS_HIDDEN),
                                   .role = (uint8_t)role,
                                   .registers = {(uint16_t)first, (uint16_t)count}};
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
        return is_plain ? HAS_LITERAL : MAY_HAVE_LITERAL;
    if (token->operand.kind == WLS_OPERAND_SYMBOL || token->operand.use & WLS_ALTERED)
        return MAY_HAVE_LITERAL;
    if (token->syntax == WLS_INTEGER && token->integer >= -16 && token->integer <= 64)
        return NO_LITERAL;
    if (token->syntax == WLS_FLOAT && is_inline_float((uint32_t)value))
        return form->flags & WLS_FORM_16_BIT ? MAY_HAVE_LITERAL : NO_LITERAL;
    if (!is_plain)
        return MAY_HAVE_LITERAL;
    bool is_inline = is_inline_float((uint32_t)value) ||
                     (token->syntax == WLS_INTEGER && value >= -16 && value <= 64);
    return is_inline ? NO_LITERAL : HAS_LITERAL;
}

static wls_status settle_name(draft *state, const wls_statement *statement, const wls_token *token,
                              wls_operand *operand)
{
    wls_text name = wls_token_text(token);
    if (operand->role != WLS_ROLE_IMMEDIATE) { /* an attribute, or a parameter to interpolate */
        move_to_field(state, token, false, operand);
        return WLS_OK;
    }
    operand->kind = WLS_OPERAND_CONSTANT;
    if (!wls_export_target(name, &operand->value))
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "unknown export target `%.*s`",
                        WLS_SHOW(name));
    return WLS_OK;
}

static wls_status settle_constant(draft *state, const wls_statement *statement,
                                  const wls_token *token, const wls_slot *slot,
                                  wls_operand *operand)
{
    wls_text text = wls_token_text(token);
    bool is_field = slot->role == WLS_ROLE_IMMEDIATE || slot->role == WLS_ROLE_TARGET;
    if (operand->kind == WLS_OPERAND_SYMBOL) {
        operand->place.start = (uint16_t)(text.data - state->operation->text);
        operand->place.size = (uint16_t)text.size;
        /* The fields of SOPK arithmetic are data; all others say what the instruction does. */
        bool is_data = statement->any_form->encoding == WLS_SOPK &&
                       !(statement->any_form->traits & (WLS_IS_WAIT | WLS_HAS_SIDE_EFFECTS));
        if (slot->role != WLS_ROLE_IMMEDIATE || is_data)
            return WLS_OK;
        return wls_fail(statement->error, WLS_ERR_NEEDS_LLVM,
                        "the value of `%.*s` is needed for `%.*s`", WLS_SHOW(text),
                        WLS_SHOW(statement->name));
    }
    int64_t integer = token->is_float ? 0 : token->integer;
    bool is_wide = slot->widths == 2 && !(statement->any_form->traits & WLS_IS_PACKED);
    bool is_64_bit_constant = slot->widths == 0 && statement->any_form->traits & WLS_IS_DOUBLE;
    if (is_field ? token->is_float || integer < INT16_MIN || integer > UINT16_MAX
                 : slot->widths <= 1 && !is_64_bit_constant &&
                       (integer < INT32_MIN || integer > UINT32_MAX))
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "`%.*s` is not a %d-bit integer",
                        WLS_SHOW(text), is_field ? 16 : 32);
    if (is_field)
        operand->value = slot->role == WLS_ROLE_TARGET ? (int16_t)integer : (uint16_t)integer;
    /* How a literal grows to 64 bits depends on the instruction, unless the target has 64-bit
     * literals: then the text is the whole value. */
    int64_t least = wls_target_in(statement->target, WLS_GFX1250) ? INT32_MIN : -16;
    /* As a literal, even a small number is the high half of a double. */
    bool is_forced_double =
        token->syntax == WLS_FORCED_LITERAL && statement->any_form->traits & WLS_IS_DOUBLE;
    if ((is_wide || is_64_bit_constant) &&
        (token->is_float || integer < least || integer > INT32_MAX || is_forced_double))
        move_to_field(state, token, !is_forced_double, operand);
    return WLS_OK;
}

static wls_status settle_value(draft *state, const wls_statement *statement, const wls_form *form,
                               const wls_slot *slot, const wls_token *token, wls_operand *operand)
{
    if (slot->takes & WLS_TAKES_NAME)
        return settle_name(state, statement, token, operand);
    if (operand->kind == WLS_OPERAND_SPECIAL) {
        if (operand->value == WLS_SPECIAL_SCRATCH_BASE_LO && slot->widths == 2)
            operand->value = WLS_SPECIAL_SCRATCH_BASE;
        return WLS_OK;
    }
    if (slot->takes & WLS_TAKES_LITERAL)
        state->literal = WLS_MAX(state->literal, literal_of(token, slot, form));
    return settle_constant(state, statement, token, slot, operand);
}

static inline wls_status add_printed(draft *state, const wls_statement *statement,
                                     const wls_form *form, uint16_t use)
{
    unsigned skipped = wls_omits_operands(statement, form) ? WLS_TAKES_NOTHING : 0;
    const wls_token *token = statement->tokens, *end = token + statement->token_count;
    const wls_slot *slot = &wls_slots[form->first_slot];
    wls_operand *operand = state->next;
    for (; token < end; token++, operand++) {
        while (slot->takes & skipped)
            slot++;
        unsigned uses = token->operand.use | use;
        *operand = token->operand;
        operand->role = slot->role;
        if (token->operand.kind != WLS_OPERAND_REGISTERS)
            WLS_TRY(settle_value(state, statement, form, slot, token, operand));
        else
            uses |= slot->use;
        if (token->is_float && (slot->widths != 1 || form->flags & WLS_FORM_16_BIT ||
                                form->traits & (WLS_IS_PACKED | WLS_IS_DOT)))
            uses |= WLS_FLOATING;
        operand->use = (uint16_t)uses;
        slot += !token->list_goes_on;
    }
    state->next = operand;
    /* A second half's only field is bitop3, which the first half cannot have. */
    for (unsigned i = 0; i < statement->field_count; i++)
        add_field(state, statement->fields[i]);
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

static inline void add_implicit(draft *state, const wls_form *form, unsigned flags)
{
    const wls_operation *operation = state->operation;
    unsigned mask_count = state->target->wave_size / 32u;
    unsigned exec_count =
        flags & WLS_FORM_EXEC_AS_RESULT ? wls_slots[form->first_slot].widths : mask_count;
    if (flags & WLS_FORM_READS_VCC) {
        bool is_mask = form->flags & WLS_FORM_READS_VCC && wls_has(operation, WLS_IS_VALU);
        add_hidden(state, WLS_READ, is_mask ? WLS_ROLE_MASK : WLS_ROLE_OTHER, WLS_VCC_LO,
                   mask_count);
    }
    if (flags & WLS_FORM_READS_EXEC)
        add_hidden(state, WLS_READ, WLS_ROLE_OTHER, WLS_EXEC_LO, exec_count);
    if (!(flags & HIDDEN_OPERAND_FLAGS & ~(unsigned)(WLS_FORM_READS_VCC | WLS_FORM_READS_EXEC)))
        return;
    if (flags & WLS_FORM_READS_SCC)
        add_hidden(state, WLS_READ, WLS_ROLE_OTHER, WLS_SCC, 1);
    if (flags & WLS_FORM_READS_M0)
        add_hidden(state, WLS_READ, WLS_ROLE_OTHER, WLS_M0, 1);
    if (flags & WLS_FORM_READS_FLAT_SCRATCH)
        add_hidden(state, WLS_READ, WLS_ROLE_OTHER, WLS_FLAT_SCRATCH_LO, 2);
    if (flags & WLS_FORM_WRITES_EXEC) {
        bool is_result =
            wls_has(operation, WLS_IS_COMPARE) && wls_slots[form->first_slot].role != WLS_ROLE_DST;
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
    wls_wait wait = {0};
    /* On gfx12, s_waitcnt ignores its operand and acts as s_wait_idle (RDNA 4 ISA guide). */
    if (mnemonic == WLS_OP_S_WAIT_IDLE ||
        (mnemonic == WLS_OP_S_WAITCNT && wls_target_in(target, WLS_GFX12))) {
        for (wls_counter_id counter = 0; counter < WLS_COUNTER_COUNT; counter++)
            wls_wait_add_field(target, &wait, counter, 0);
        return wait;
    }
    unsigned count = wls_immediate_field(operation);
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

static bool find_wait(const wls_statement *statement, const wls_form *form,
                      const wls_operation *operation, wls_wait *wait)
{
    const wls_target *target = statement->target;
    *wait = (wls_wait){0};
    if (form->traits & WLS_IS_WAIT) {
        *wait = explicit_wait(target, operation);
    } else if (form->encoding == WLS_LDSDIR) {
        wls_wait_add_field(target, wait, WLS_CNT_VA_VDST, statement->wait_va_vdst);
        if (wls_target_in(target, WLS_GFX12) && statement->wait_vm_vsrc == 0)
            wls_wait_require(wait, WLS_CNT_VM_VSRC, 0);
    } else if (form->encoding == WLS_VINTERP && wls_modifier_groups(form) & WLS_GROUP_INTERP) {
        wls_wait_add_field(target, wait, WLS_CNT_EXP, statement->wait_exp);
    } else {
        return false;
    }
    return true;
}

static unsigned count_sources(const wls_operation *operation)
{
    unsigned count = 0;
    for (unsigned i = 0; i < operation->operand_count; i++)
        count += operation->operands[i].role >= WLS_ROLE_SRC0 &&
                 operation->operands[i].role <= WLS_ROLE_SRC2;
    return count;
}

/* The first type in a name is the result's, as in v_cvt_f16_f32. LLVM's tables do not say. */
static bool has_16_bit_result(wls_mnemonic mnemonic)
{
    const char *name = wls_mnemonic_name(mnemonic);
    for (const char *part = name; (part = strchr(part, '_'));) {
        part += part[1] == 'b' && part[2] == 'f' ? 2 : 1;
        if (strncmp(part, "pk", 2) == 0 || strncmp(part, "pack", 4) == 0)
            return false;
        if (strchr("fiub", *part) && wls_is_digit(part[1]))
            return part[1] == '1' && part[2] == '6';
    }
    return false;
}

/* Older chips clear the high half, but for the opcodes that gfx9 gave op_sel (LLVM's
 * zeroesHigh16BitsOfDest), all of which have only the long encoding. */
static bool may_keep_half(const wls_operation *operation, const wls_statement *statement)
{
    return (wls_target_in(statement->target, WLS_RDNA) ||
            (statement->any_form->encoding == WLS_VOP3 &&
             wls_target_in(statement->target, WLS_GFX9))) &&
           !wls_has(operation, WLS_IS_COMPARE | WLS_IS_SDWA | WLS_IS_MATRIX) &&
           has_16_bit_result(operation->mnemonic);
}

static void apply_valu_modifiers(wls_operation *operation, const wls_statement *statement)
{
    wls_operand *result = &operation->operands[0];
    if (wls_has(operation, WLS_IS_PACKED) && !statement->has_op_sel_hi)
        operation->op_sel_hi = (uint8_t)((1u << count_sources(operation)) - 1);
    /* The entries of op_sel after those of the sources choose a part of the result. */
    if (operation->encoding == WLS_VOP3 &&
        ((result->use & WLS_HIGH_HALF && result->use & WLS_WRITE) ||
         (operation->op_sel && operation->op_sel >> count_sources(operation))))
        operation->modifiers |= WLS_MOD_DST_OP_SEL;
    if ((operation->modifiers & WLS_MOD_DST_OP_SEL ||
         (operation->modifiers & WLS_MOD_DST_SEL &&
          wls_field_value(operation, WLS_FIELD_DST_UNUSED) == WLS_SDWA_PRESERVE)) &&
        result->use & WLS_WRITE)
        result->use |= WLS_PARTIAL;
    if (result->use & WLS_WRITE && wls_is_vector(result->registers.first) &&
        may_keep_half(operation, statement))
        result->use |= WLS_MAY_KEEP_HALF;
}

static void apply_address_list(wls_operation *operation, const wls_statement *statement,
                               const wls_form *form)
{
    unsigned further = statement->token_count - statement->operand_count;
    operation->traits |= WLS_IS_NSA;
    /* Before gfx12, each further word holds four more addresses. */
    if (!wls_target_in(statement->target, WLS_GFX12))
        operation->size += (uint8_t)((further + 3) & ~3u);
    if (form->flags & WLS_FORM_REWRITES_RAY && further >= 3) {
        operation->operands[3].use |= WLS_WRITE;
        operation->operands[4].use |= WLS_WRITE;
    }
}

/* One instruction, or one half of a VOPD pair. */
typedef struct half {
    wls_statement statement;
    const wls_form *form;
} half;

static wls_status read_half(half *part, const wls_target *target, const wls_cursor *cursor,
                            wls_error *error)
{
    WLS_TRY(wls_read_statement(&part->statement, target, cursor, error));
    return wls_match_form(&part->statement, &part->form);
}

static wls_status read_second_half(const wls_statement *first, half *second)
{
    wls_cursor cursor = first->cursor;
    if (wls_peek(&cursor, 0) != ':' || wls_peek(&cursor, 1) != ':')
        return wls_fail(first->error, WLS_ERR_MALFORMED,
                        "`%.*s` must be paired with another v_dual instruction by `::`",
                        WLS_SHOW(first->name));
    cursor.at += strlen("::");
    WLS_TRY(read_half(second, first->target, &cursor, first->error));
    if (second->form->encoding != WLS_VOPD)
        return wls_fail(first->error, WLS_ERR_MALFORMED, "`%.*s` cannot be half of a pair",
                        WLS_SHOW(second->statement.name));
    return WLS_OK;
}

static wls_status add_second_half(draft *state, const half *second)
{
    WLS_TRY(add_printed(state, &second->statement, second->form, WLS_SECOND));
    wls_operation *operation = state->operation;
    operation->second_mnemonic = (uint16_t)second->statement.opcode.mnemonic;
    operation->traits |= second->form->traits;
    operation->size = WLS_MAX(operation->size, second->form->size);
    /* The halves share one literal. gfx1250 has a longer encoding too, chosen by register banks. */
    if (wls_target_in(state->target, WLS_GFX1250))
        state->literal = MAY_HAVE_LITERAL;
    else if (operation->size > 8)
        state->literal = NO_LITERAL;
    return WLS_OK;
}

/* An upper bound, which is exact for all but a few rare forms. */
static unsigned room_for(const half *part, unsigned flags)
{
    unsigned count = WLS_MAX(part->statement.token_count, part->form->slot_count);
    for (flags &= HIDDEN_OPERAND_FLAGS; flags != 0; flags &= flags - 1)
        count++;
    return count;
}

static void start_operation(wls_operation *operation, wls_text text, const wls_statement *statement,
                            const wls_form *form)
{
    *operation = (wls_operation){
        .traits = form->traits | (statement->with & WLS_WITH_GDS ? WLS_IS_GDS : 0),
        .text = text.data,
        .text_size = (uint16_t)text.size,
        .mnemonic = (uint16_t)statement->opcode.mnemonic,
        .modifiers = statement->modifier_bits,
        .offset = statement->offset,
        .offset1 = statement->offset1,
        .op_sel = statement->op_sel,
        .op_sel_hi = statement->op_sel_hi,
        .format_a = statement->format_a,
        .format_b = statement->format_b,
        .encoding = form->encoding,
        .size = statement->is_e64 ? WLS_MAX(form->size, 8) : form->size,
        .access_bytes = form->access_bytes,
        .processor = (uint8_t)(statement->target->processor - wls_processor_at(0)),
        .wave_size = statement->target->wave_size,
    };
}

static wls_status build(wls_arena *arena, wls_text text, const half *first, const half *second,
                        const wls_operation **result)
{
    const wls_statement *statement = &first->statement;
    const wls_form *form = first->form;
    unsigned flags = form->flags | statement->hidden_reads;
    flags |= statement->with & WLS_WITH_GDS ? WLS_FORM_READS_M0 : 0;
    unsigned second_flags = second ? second->form->flags & WLS_FORM_READS_VCC : 0;
    unsigned room = room_for(first, flags) + (second ? room_for(second, second_flags) : 0);
    wls_operation *operation = wls_allocate_raw(arena, 1, size_with(room));
    start_operation(operation, text, statement, form);
    draft state; /* its fields are many, and seldom used */
    state.target = statement->target;
    state.operation = operation;
    state.next = operation->operands;
    state.literal = NO_LITERAL;
    WLS_TRY(add_printed(&state, statement, form, 0));
    if (second)
        WLS_TRY(add_second_half(&state, second));
    if (wls_omits_operands(statement, form))
        add_omitted(&state, form);
    add_implicit(&state, form, flags);
    if (second_flags)
        add_hidden(&state, WLS_READ | WLS_SECOND, WLS_ROLE_MASK, WLS_VCC_LO, 1);
    operation->operand_count = (uint8_t)(state.next - operation->operands);
    if (operation->field_count)
        operation->fields = WLS_COPY(arena, wls_field, state.fields, operation->field_count);
    if (form->traits & WLS_IS_VALU && statement->token_count > 0)
        apply_valu_modifiers(operation, statement);
    if (statement->token_count > statement->operand_count)
        apply_address_list(operation, statement, form);
    if (state.literal != NO_LITERAL)
        operation->size = state.literal == HAS_LITERAL ? (uint8_t)(operation->size + 4) : 0;
    wls_wait wait;
    if (find_wait(statement, form, operation, &wait))
        operation->wait = WLS_COPY(arena, wls_wait, &wait, 1);
    *result = operation;
    return WLS_OK;
}

wls_status wls_parse_operation(wls_arena *arena, const wls_target *target, wls_text text,
                               const wls_operation **operation, wls_error *error)
{
    wls_error unread;
    error = error ? error : &unread;
    if (text.size > UINT16_MAX)
        return wls_fail(error, WLS_ERR_MALFORMED, "an instruction is longer than %d bytes",
                        UINT16_MAX);
    half first, second;
    wls_status status =
        read_half(&first, target, &(wls_cursor){text.data, text.data + text.size}, error);
    bool is_pair = status == WLS_OK && first.form->encoding == WLS_VOPD;
    if (is_pair)
        status = read_second_half(&first.statement, &second);
    wls_statement *last = is_pair ? &second.statement : &first.statement;
    if (status != WLS_OK)
        return status == WLS_ERR_UNSUPPORTED && error != &unread ? wls_unknown_mnemonic(last)
                                                                 : status;
    if (last->cursor.at < last->cursor.end)
        return wls_expected(last, "an operand");
    return build(arena, text, &first, is_pair ? &second : NULL, operation);
}
