/* Reads registers as LLVM's AMDGPUOperandSyntax describes them: v7, s[4:5], acc[2+1], v0.h,
 * [s0, s1], vcc_lo, and the names of values that no register holds. */
#include "isa/number.h"

#include <endian.h>

enum {
    HAS_AGPRS = WLS_GFX908 | WLS_GFX90A | WLS_GFX942 | WLS_GFX950,
    FROM_GFX9 = WLS_GFX9 | WLS_RDNA,
    COMMON_NAMES = 6,
};

typedef struct named_register {
    wls_keyword name;
    wls_families families;
    uint16_t number; /* the first register, or a wls_special if the count is 0 */
    uint8_t count;
    uint16_t fits;
} named_register;

#define SGPRS(name, families, first, count) {{name}, families, first, count, WLS_TAKES_SGPR}
#define VALUE(name, families, special) {{name}, families, special, 0, WLS_TAKES_CONSTANT}

/* The COMMON_NAMES come first. The values also go by their names after `src_`. */
static const named_register named_registers[] = {
    {{"vcc"}, WLS_ALL_FAMILIES, WLS_VCC_LO, 2, WLS_TAKES_SGPR | WLS_TAKES_VCC},
    {{"vcc_lo"}, WLS_ALL_FAMILIES, WLS_VCC_LO, 1, WLS_TAKES_SGPR | WLS_TAKES_VCC},
    {{"off"}, WLS_ALL_FAMILIES, WLS_SPECIAL_NULL, 0, WLS_TAKES_OFF},
    SGPRS("exec", WLS_ALL_FAMILIES, WLS_EXEC_LO, 2),
    SGPRS("exec_lo", WLS_ALL_FAMILIES, WLS_EXEC_LO, 1),
    {{"null"}, WLS_RDNA, WLS_SPECIAL_NULL, 0, WLS_TAKES_SGPR | WLS_TAKES_NAME},
    {{"null"}, WLS_GCN, WLS_SPECIAL_NULL, 0, WLS_TAKES_NAME}, /* only as an export's target */
    SGPRS("m0", WLS_ALL_FAMILIES, WLS_M0, 1),
    SGPRS("vcc_hi", WLS_ALL_FAMILIES, WLS_VCC_HI, 1),
    SGPRS("exec_hi", WLS_ALL_FAMILIES, WLS_EXEC_HI, 1),
    SGPRS("flat_scratch", WLS_GCN, WLS_FLAT_SCRATCH_LO, 2),
    SGPRS("flat_scratch_lo", WLS_GCN, WLS_FLAT_SCRATCH_LO, 1),
    SGPRS("flat_scratch_hi", WLS_GCN, WLS_FLAT_SCRATCH_HI, 1),
    SGPRS("xnack_mask", WLS_GCN, WLS_XNACK_MASK_LO, 2),
    SGPRS("xnack_mask_lo", WLS_GCN, WLS_XNACK_MASK_LO, 1),
    SGPRS("xnack_mask_hi", WLS_GCN, WLS_XNACK_MASK_HI, 1),
    SGPRS("tba", WLS_GFX803, WLS_TRAP_ADDRESS0, 2),
    SGPRS("tba_lo", WLS_GFX803, WLS_TRAP_ADDRESS0, 1),
    SGPRS("tba_hi", WLS_GFX803, WLS_TRAP_ADDRESS0 + 1, 1),
    SGPRS("tma", WLS_GFX803, WLS_TRAP_ADDRESS0 + 2, 2),
    SGPRS("tma_lo", WLS_GFX803, WLS_TRAP_ADDRESS0 + 2, 1),
    SGPRS("tma_hi", WLS_GFX803, WLS_TRAP_ADDRESS0 + 3, 1),
    {{"scc"}, WLS_ALL_FAMILIES, WLS_SCC, 1, WLS_TAKES_CONSTANT},
    VALUE("vccz", WLS_GCN | WLS_GFX10, WLS_SPECIAL_VCCZ),
    VALUE("execz", WLS_GCN | WLS_GFX10, WLS_SPECIAL_EXECZ),
    {{"lds_direct"},
     WLS_GCN | WLS_GFX10,
     WLS_SPECIAL_LDS_DIRECT,
     0,
     WLS_TAKES_CONSTANT | WLS_TAKES_VGPR},
    VALUE("shared_base", FROM_GFX9, WLS_SPECIAL_SHARED_BASE),
    VALUE("shared_limit", FROM_GFX9, WLS_SPECIAL_SHARED_LIMIT),
    VALUE("private_base", FROM_GFX9, WLS_SPECIAL_PRIVATE_BASE),
    VALUE("private_limit", FROM_GFX9, WLS_SPECIAL_PRIVATE_LIMIT),
    VALUE("pops_exiting_wave_id", WLS_GFX9 | WLS_GFX10, WLS_SPECIAL_EXITING_WAVE),
    VALUE("flat_scratch_base_lo", WLS_GFX1250, WLS_SPECIAL_SCRATCH_BASE_LO),
    VALUE("flat_scratch_base_hi", WLS_GFX1250, WLS_SPECIAL_SCRATCH_BASE_HI),
};

const wls_register_file *wls_register_files(const wls_target *target)
{
#define FILES(sgprs, agprs, ttmps)                                                                 \
    {                                                                                              \
        {WLS_VGPR0, 256, WLS_TAKES_VGPR}, {WLS_SGPR0, sgprs, WLS_TAKES_SGPR},                      \
            {WLS_AGPR0, agprs, WLS_TAKES_AGPR},                                                    \
        {                                                                                          \
            WLS_TTMP0, ttmps, WLS_TAKES_SGPR                                                       \
        }                                                                                          \
    }
    static const struct {
        wls_families families;
        wls_register_file files[WLS_FILE_COUNT];
    } rows[] = {
        {WLS_RDNA, FILES(106, 0, 16)},
        {HAS_AGPRS, FILES(102, 256, 16)},
        {WLS_GFX9, FILES(102, 0, 16)},
        {WLS_ALL_FAMILIES, FILES(102, 0, 12)},
    };
    size_t i = 0;
    while (!wls_target_in(target, rows[i].families))
        i++;
    return rows[i].files;
}

static wls_status no_such_register(const wls_statement *statement, const char *start)
{
    wls_text name = wls_text_trim(wls_text_between(start, statement->cursor.at));
    return wls_fail(statement->error, WLS_ERR_MALFORMED, "%s has no register `%.*s`",
                    statement->target->processor->name, WLS_SHOW(name));
}

static uint16_t hidden_read_of(unsigned special)
{
    return special == WLS_SPECIAL_VCCZ         ? WLS_FORM_READS_VCC
           : special == WLS_SPECIAL_EXECZ      ? WLS_FORM_READS_EXEC
           : special == WLS_SPECIAL_LDS_DIRECT ? WLS_FORM_READS_M0
                                               : 0;
}

static void set_named(wls_token *token, const named_register *row)
{
    token->fits = row->fits;
    token->operand = (wls_operand){.kind = WLS_OPERAND_SPECIAL, .value = row->number};
    if (row->count > 0)
        wls_set_registers(token, row->number, row->count, row->fits);
    if (row->fits & WLS_TAKES_CONSTANT)
        token->widths = UINT32_MAX;
}

bool wls_take_common_name(const wls_target *target, wls_cursor *cursor, wls_token *token)
{
    wls_cursor ahead = *cursor;
    wls_text word = wls_take_word(&ahead);
    uint64_t letters = 0;
    if (word.size >= sizeof letters || wls_peek(&ahead, 0) == ':')
        return false;
    for (size_t i = word.size; i-- > 0;)
        letters = letters << 8 | (uint8_t)word.data[i];
    letters = htole64(letters);
    for (const named_register *row = named_registers; row < named_registers + COMMON_NAMES; row++) {
        if (memcmp(&letters, &row->name, sizeof letters) == 0 &&
            wls_target_in(target, row->families)) {
            set_named(token, row);
            *cursor = ahead;
            return true;
        }
    }
    return false;
}

static wls_status read_named(wls_statement *statement, wls_token *token, bool *found)
{
    wls_cursor ahead = statement->cursor;
    wls_text word = wls_take_word(&ahead);
    if (word.size == 0 || (wls_peek(&ahead, 0) == ':' && wls_peek(&ahead, 1) != ':'))
        return WLS_OK;
    bool has_prefix = word.size > 4 && wls_text_is_ignoring_case((wls_text){word.data, 4}, "src_");
    wls_keyword keyword = wls_keyword_of(wls_text_after(word, has_prefix ? 4 : 0));
    for (size_t i = 0; i < WLS_COUNT_OF(named_registers); i++) {
        const named_register *row = &named_registers[i];
        bool is_value = row->fits & WLS_TAKES_CONSTANT;
        if (!wls_same_keyword(&keyword, &row->name) || (has_prefix && !is_value))
            continue;
        /* On a vector memory instruction, `scc` is a cache policy. */
        if (row->number == WLS_SCC && !has_prefix && statement->any_form->traits & WLS_IS_VMEM)
            return WLS_OK;
        *found = true;
        statement->cursor = ahead;
        if (!wls_target_in(statement->target, row->families))
            continue;
        set_named(token, row);
        statement->hidden_reads |= row->count == 0 ? hidden_read_of(row->number) : 0;
        return WLS_OK;
    }
    return *found ? no_such_register(statement, word.data) : WLS_OK;
}

/* Takes the letters before a register's number, and gives their file; else NULL. */
static const wls_register_file *take_file(const wls_statement *statement, wls_cursor *cursor)
{
    wls_text letters = {cursor->at, 1};
    while (wls_is_letter(wls_peek(cursor, (ptrdiff_t)letters.size)) && letters.size < 5)
        letters.size++;
    cursor->at += letters.size;
    char first = wls_lower(letters.data[0]);
    if (letters.size == 1 && (first == 'v' || first == 's'))
        return &statement->files[first == 'v' ? WLS_VGPRS : WLS_SGPRS];
    if (first == 'a' && (letters.size == 1 || wls_text_is_ignoring_case(letters, "acc")))
        return &statement->files[WLS_AGPRS];
    if (first == 't' && wls_text_is_ignoring_case(letters, "ttmp"))
        return &statement->files[WLS_TTMPS];
    return NULL;
}

/* Stops growing at a value that is out of every range. */
static int64_t take_digits(wls_cursor *cursor)
{
    int64_t value = 0;
    for (; cursor->at < cursor->end && wls_is_digit(*cursor->at); cursor->at++)
        value = WLS_MIN(value * 10 + (*cursor->at - '0'), INT32_MAX);
    return value;
}

static wls_status read_range(wls_statement *statement, int64_t *first, int64_t *last)
{
    WLS_TRY(wls_read_number(statement, "a register number", 0, INT32_MAX, first));
    *last = *first;
    if (wls_take(&statement->cursor, ':'))
        WLS_TRY(wls_read_number(statement, "a register number", 0, INT32_MAX, last));
    if (wls_peek(&statement->cursor, 0) != ']')
        return wls_expected(statement, "`]`");
    statement->cursor.at++;
    return WLS_OK;
}

static uint16_t take_half(wls_cursor *cursor)
{
    char half = wls_peek(cursor, 0) == '.' ? wls_lower(wls_peek(cursor, 1)) : '\0';
    if (half != 'l' && half != 'h')
        return 0;
    cursor->at += 2;
    return half == 'l' ? WLS_LOW_HALF : WLS_HIGH_HALF;
}

static wls_status check_range(const wls_statement *statement, const char *start,
                              const wls_register_file *file, int64_t first, int64_t last)
{
    /* On gfx1250 a tuple may run on into the next 256 VGPRs. */
    bool may_cross = file->first == WLS_VGPR0 && wls_target_in(statement->target, WLS_GFX1250);
    if (last < first || last - first >= WLS_WIDEST_TUPLE ||
        (may_cross ? first : last) >= file->size)
        return no_such_register(statement, start);
    unsigned alignment = wls_tuple_alignment(file, (unsigned)(last - first + 1));
    if (first & (alignment - 1))
        return wls_fail(statement->error, WLS_ERR_MALFORMED,
                        "`%.*s` must start at a multiple of %u",
                        (int)(statement->cursor.at - start), start, alignment);
    return WLS_OK;
}

static wls_status read_one(wls_statement *statement, wls_token *token, bool *found)
{
    wls_cursor ahead = statement->cursor;
    const char *start = ahead.at;
    *found = false;
    if (!wls_is_letter(wls_peek(&ahead, 0)))
        return WLS_OK;
    const wls_register_file *file = take_file(statement, &ahead);
    if (!file)
        return read_named(statement, token, found);
    int64_t first, last;
    uint16_t half;
    if (wls_is_digit(wls_peek(&ahead, 0))) {
        first = last = take_digits(&ahead);
        half = take_half(&ahead);
        /* `a16` is also an image modifier, and `s1_end` a symbol. */
        if (wls_is_word_character(wls_peek(&ahead, 0)) ||
            (statement->any_form->encoding == WLS_IMAGE && statement->operand_count > 0 &&
             file->first == WLS_AGPR0))
            return WLS_OK;
        *found = true;
        statement->cursor = ahead;
    } else if (wls_take(&ahead, '[')) {
        *found = true;
        statement->cursor = ahead;
        WLS_TRY(read_range(statement, &first, &last));
        half = take_half(&statement->cursor);
    } else {
        return read_named(statement, token, found);
    }
    if (half && (file->first != WLS_VGPR0 || first != last))
        return no_such_register(statement, start);
    WLS_TRY(check_range(statement, start, file, first, last));
    wls_set_registers(token, file->first + (unsigned)first, (unsigned)(last - first + 1),
                      half ? WLS_TAKES_HALF : file->fits);
    token->operand.use = half;
    return WLS_OK;
}

/* [s4, s5] is s[4:5]. */
static wls_status read_tuple(wls_statement *statement, wls_token *token)
{
    unsigned count = 0;
    do {
        wls_token entry = {0};
        bool is_register;
        wls_cursor before = statement->cursor;
        WLS_TRY(read_one(statement, &entry, &is_register));
        wls_registers registers = entry.operand.registers;
        if (count == 0)
            wls_set_registers(token, registers.first, 1, entry.fits);
        if (!is_register || entry.operand.kind != WLS_OPERAND_REGISTERS || entry.operand.use ||
            registers.count != 1 || registers.first != token->operand.registers.first + count ||
            !(entry.fits & token->fits) || count == WLS_WIDEST_TUPLE) {
            statement->cursor = before;
            return wls_expected(statement, count ? "the next register of the list" : "a register");
        }
        count++;
    } while (wls_take(&statement->cursor, ','));
    wls_set_registers(token, token->operand.registers.first, count, token->fits);
    return wls_take(&statement->cursor, ']') ? WLS_OK : wls_expected(statement, "`]`");
}

wls_status wls_read_registers(wls_statement *statement, wls_token *token, bool *found)
{
    if (wls_peek(&statement->cursor, 0) != '[')
        return read_one(statement, token, found);
    *found = wls_take(&statement->cursor, '[');
    return read_tuple(statement, token);
}
