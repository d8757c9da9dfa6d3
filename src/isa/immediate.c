/* The symbolic spellings of a scalar instruction's 16-bit field, and of an export's target.
 * Field layouts are from llvm/lib/Target/AMDGPU/SIDefines.h. */
#include "isa/number.h"

typedef struct named_value {
    char name[32];
    uint8_t value;
} named_value;

static wls_status close_term(wls_statement *statement)
{
    return wls_take(&statement->cursor, ')') ? WLS_OK : wls_expected(statement, "`)`");
}

/* Takes `name(`, whatever the name. */
static bool open_term(wls_cursor *cursor, wls_text *name)
{
    wls_cursor ahead = *cursor;
    *name = wls_take_word(&ahead);
    if (name->size == 0 || !wls_take(&ahead, '('))
        return false;
    *cursor = ahead;
    return true;
}

static bool find_named(wls_text word, const named_value *names, size_t count, int64_t *value)
{
    wls_keyword keyword = wls_keyword_of(word);
    for (size_t i = 0; i < count; i++) {
        if (memcmp(keyword.letters, names[i].name, sizeof keyword.letters) == 0) {
            *value = names[i].value;
            return true;
        }
    }
    return false;
}

static bool take_named(wls_cursor *cursor, const named_value *names, size_t count, int64_t *value)
{
    wls_cursor ahead = *cursor;
    if (!find_named(wls_take_word(&ahead), names, count, value))
        return false;
    *cursor = ahead;
    return true;
}

/* After `vmcnt(`. A name that ends in _sat clamps a count that is too large. */
static wls_status read_count(wls_statement *statement, wls_text term, bool is_depctr,
                             wls_wait *wait)
{
    /* gfx12 renamed the counters, but not the terms of its leftover s_waitcnt. */
    static const named_value waitcnt_terms[] = {
        {"vmcnt", WLS_CNT_LOAD},     {"lgkmcnt", WLS_CNT_DS},     {"expcnt", WLS_CNT_EXP},
        {"vmcnt_sat", WLS_CNT_LOAD}, {"lgkmcnt_sat", WLS_CNT_DS}, {"expcnt_sat", WLS_CNT_EXP},
    };
    static const named_value depctr_terms[] = {
        {"depctr_sa_sdst", WLS_CNT_SA_SDST}, {"depctr_va_vcc", WLS_CNT_VA_VCC},
        {"depctr_va_sdst", WLS_CNT_VA_SDST}, {"depctr_va_vdst", WLS_CNT_VA_VDST},
        {"depctr_vm_vsrc", WLS_CNT_VM_VSRC}, {"depctr_va_ssrc", WLS_CNT_VA_SSRC},
        {"depctr_hold_cnt", WLS_CNT_HOLD},
    };
    const wls_target *target = statement->target;
    int64_t id = 0;
    bool is_known = is_depctr ? find_named(term, depctr_terms, WLS_COUNT_OF(depctr_terms), &id)
                              : find_named(term, waitcnt_terms, WLS_COUNT_OF(waitcnt_terms), &id);
    wls_counter_id counter = (wls_counter_id)id;
    bool saturates = !is_depctr && memchr(term.data, '_', term.size);
    unsigned limit = is_known ? wls_counter_limit(target, counter) : 0;
    if (limit == 0)
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "`%.*s` has no counter `%.*s` on %s",
                        WLS_SHOW(statement->name), WLS_SHOW(term), target->processor->name);
    int64_t count;
    WLS_TRY(wls_read_number(statement, wls_counter_name(target, counter), 0,
                            saturates ? INT64_MAX : limit, &count));
    /* As in the assembler, the last term for a counter wins. */
    wait->counters &= ~(1u << counter);
    wls_wait_add_field(target, wait, counter, (unsigned)WLS_MIN(count, limit));
    return close_term(statement);
}

static wls_status read_wait(wls_statement *statement, wls_text term, bool is_depctr, int64_t *value)
{
    wls_cursor *cursor = &statement->cursor;
    wls_wait wait = {0};
    for (;;) {
        WLS_TRY(read_count(statement, term, is_depctr, &wait));
        if (cursor->at == cursor->end)
            break;
        if (!wls_take(cursor, '&'))
            wls_take(cursor, ',');
        if (!open_term(cursor, &term))
            return wls_expected(statement, "a counter");
    }
    *value = wls_encode_wait(statement->target, &wait, is_depctr);
    return WLS_OK;
}

static wls_status read_delay(wls_statement *statement, wls_text term, int64_t *value)
{
    static const named_value fields[] = {{"instid0", 0}, {"instskip", 4}, {"instid1", 7}};
    static const named_value delays[] = {
        {"valu_dep_1", 1},    {"valu_dep_2", 2},    {"valu_dep_3", 3},        {"valu_dep_4", 4},
        {"salu_cycle_1", 9},  {"salu_cycle_2", 10}, {"salu_cycle_3", 11},     {"trans32_dep_1", 5},
        {"trans32_dep_2", 6}, {"trans32_dep_3", 7}, {"fma_accum_cycle_1", 8}, {"no_dep", 0},
    };
    static const named_value skips[] = {
        {"next", 1}, {"skip_1", 2}, {"skip_2", 3}, {"skip_3", 4}, {"skip_4", 5}, {"same", 0},
    };
    wls_cursor *cursor = &statement->cursor;
    for (*value = 0;;) {
        int64_t shift, field;
        if (!find_named(term, fields, WLS_COUNT_OF(fields), &shift))
            break;
        if (!(shift == 4 ? take_named(cursor, skips, WLS_COUNT_OF(skips), &field)
                         : take_named(cursor, delays, WLS_COUNT_OF(delays), &field)))
            return wls_expected(statement, shift == 4 ? "a distance, such as NEXT"
                                                      : "a delay, such as VALU_DEP_1");
        *value |= field << shift;
        WLS_TRY(close_term(statement));
        if (!wls_take(cursor, '|'))
            return WLS_OK;
        if (!open_term(cursor, &term))
            break;
    }
    cursor->at = term.data;
    return wls_expected(statement, "instid0, instskip or instid1");
}

/* A number, or a name from the table that starts with `prefix`. */
static wls_status read_id(wls_statement *statement, const char *prefix, const char *what,
                          int64_t most, int64_t *id)
{
    wls_cursor ahead = statement->cursor;
    wls_text name = wls_take_word(&ahead);
    wls_text start = {name.data, WLS_MIN(name.size, strlen(prefix))};
    if (!wls_text_is_ignoring_case(start, prefix))
        return wls_read_number(statement, what, 0, most, id);
    if (!wls_find_constant(name, statement->isa, id))
        return wls_fail(statement->error, WLS_ERR_NEEDS_LLVM, "`%.*s` is not %s of %s",
                        WLS_SHOW(name), what, statement->target->processor->name);
    statement->cursor = ahead;
    return WLS_OK;
}

typedef struct register_field {
    int64_t id, offset, size;
} register_field;

static wls_status read_register_id(wls_statement *statement, register_field *field)
{
    return read_id(statement, "HW_REG_", "a hardware register", 63, &field->id);
}

static wls_status read_bit_offset(wls_statement *statement, register_field *field)
{
    return wls_read_number(statement, "a bit offset", 0, 31, &field->offset);
}

static wls_status read_bit_count(wls_statement *statement, register_field *field)
{
    return wls_read_number(statement, "a number of bits", 1, 32, &field->size);
}

/* {id: 1, offset: 0, size: 4} */
static wls_status read_braced_field(wls_statement *statement, register_field *field)
{
    wls_cursor *cursor = &statement->cursor;
    do {
        wls_text name = wls_take_word(cursor);
        bool has_colon = wls_take(cursor, ':');
        if (has_colon && wls_text_is_ignoring_case(name, "id"))
            WLS_TRY(read_register_id(statement, field));
        else if (has_colon && wls_text_is_ignoring_case(name, "offset"))
            WLS_TRY(read_bit_offset(statement, field));
        else if (has_colon && wls_text_is_ignoring_case(name, "size"))
            WLS_TRY(read_bit_count(statement, field));
        else
            return cursor->at = name.data, wls_expected(statement, "id:, offset: or size:");
    } while (wls_take(cursor, ','));
    return wls_take(cursor, '}') ? WLS_OK : wls_expected(statement, "`}`");
}

static wls_status read_hardware_register(wls_statement *statement, bool is_braced, int64_t *value)
{
    register_field field = {.size = 32};
    if (is_braced) {
        WLS_TRY(read_braced_field(statement, &field));
    } else {
        WLS_TRY(read_register_id(statement, &field));
        if (wls_take(&statement->cursor, ',')) {
            WLS_TRY(read_bit_offset(statement, &field));
            if (!wls_take(&statement->cursor, ','))
                return wls_expected(statement, "`,` and a number of bits");
            WLS_TRY(read_bit_count(statement, &field));
        }
        WLS_TRY(close_term(statement));
    }
    *value = field.id | field.offset << 6 | (field.size - 1) << 11;
    return WLS_OK;
}

static wls_status read_message(wls_statement *statement, int64_t *value)
{
    static const named_value operations[] = {
        {"gs_op_nop", 0},
        {"gs_op_cut", 1},
        {"gs_op_emit", 2},
        {"gs_op_emit_cut", 3},
        {"sysmsg_op_ecc_err_interrupt", 1},
        {"sysmsg_op_reg_rd", 2},
        {"sysmsg_op_host_trap_ack", 3},
        {"sysmsg_op_ttrace_pc", 4},
    };
    wls_cursor *cursor = &statement->cursor;
    int64_t id, operation = 0, stream = 0;
    WLS_TRY(read_id(statement, "MSG_", "a message", 255, &id));
    if (wls_take(cursor, ',') &&
        !take_named(cursor, operations, WLS_COUNT_OF(operations), &operation))
        WLS_TRY(wls_read_number(statement, "a message's operation", 0, 7, &operation));
    if (wls_take(cursor, ','))
        WLS_TRY(wls_read_number(statement, "a stream", 0, 3, &stream));
    *value = id | operation << 4 | stream << 8;
    return close_term(statement);
}

static wls_status read_index_mode(wls_statement *statement, int64_t *value)
{
    static const named_value modes[] = {{"src0", 1}, {"src1", 2}, {"src2", 4}, {"dst", 8}};
    *value = 0;
    if (wls_take(&statement->cursor, ')'))
        return WLS_OK;
    do {
        int64_t mode;
        if (!take_named(&statement->cursor, modes, WLS_COUNT_OF(modes), &mode))
            return wls_expected(statement, "SRC0, SRC1, SRC2 or DST");
        *value |= mode;
    } while (wls_take(&statement->cursor, ','));
    return close_term(statement);
}

/* Takes `name(` if that is what comes next. */
static bool open_named(wls_cursor *cursor, const char *name)
{
    wls_cursor ahead = *cursor;
    wls_text term;
    if (!open_term(&ahead, &term) || !wls_text_is_ignoring_case(term, name))
        return false;
    *cursor = ahead;
    return true;
}

wls_status wls_read_immediate(wls_statement *statement, int64_t *value, bool *found)
{
    wls_cursor *cursor = &statement->cursor;
    wls_mnemonic mnemonic = statement->opcode.mnemonic;
    wls_text term;
    bool is_braced;
    switch (mnemonic) {
    case WLS_OP_S_WAITCNT:
    case WLS_OP_S_WAITCNT_DEPCTR:
    case WLS_OP_S_WAIT_ALU:
        *found = open_term(cursor, &term);
        return *found ? read_wait(statement, term, mnemonic != WLS_OP_S_WAITCNT, value) : WLS_OK;
    case WLS_OP_S_DELAY_ALU:
        *found = open_term(cursor, &term);
        return *found ? read_delay(statement, term, value) : WLS_OK;
    case WLS_OP_S_GETREG_B32:
    case WLS_OP_S_SETREG_B32:
    case WLS_OP_S_SETREG_IMM32_B32:
        is_braced = wls_take(cursor, '{');
        *found = is_braced || open_named(cursor, "hwreg");
        return *found ? read_hardware_register(statement, is_braced, value) : WLS_OK;
    case WLS_OP_S_SET_GPR_IDX_ON:
    case WLS_OP_S_SET_GPR_IDX_MODE:
        *found = open_named(cursor, "gpr_idx");
        return *found ? read_index_mode(statement, value) : WLS_OK;
    default:
        *found = statement->any_form->traits & WLS_IS_MESSAGE && open_named(cursor, "sendmsg");
        return *found ? read_message(statement, value) : WLS_OK;
    }
}

bool wls_export_target(wls_text name, int32_t *number)
{
    static const struct {
        const char *prefix;
        int32_t first, count; /* a count of 0 takes no number */
    } targets[] = {
        {"mrtz", 8, 0},    {"mrt", 0, 8},   {"null", 9, 0},
        {"pos", 12, 5},    {"prim", 20, 0}, {"dual_src_blend", 21, 2},
        {"param", 32, 32},
    };
    size_t letters = name.size;
    while (letters > 0 && name.size - letters < 2 && wls_is_digit(name.data[letters - 1]))
        letters--;
    int32_t index = 0;
    for (size_t i = letters; i < name.size; i++)
        index = index * 10 + (name.data[i] - '0');
    for (size_t i = 0; i < WLS_COUNT_OF(targets); i++) {
        if (wls_text_is_ignoring_case((wls_text){name.data, letters}, targets[i].prefix) &&
            (letters == name.size ? targets[i].count == 0 : index < targets[i].count)) {
            *number = targets[i].first + index;
            return true;
        }
    }
    return false;
}
