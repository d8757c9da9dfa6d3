/* Modifiers, from LLVM's AMDGPUModifierSyntax and AMDGPUAsmParser.cpp. Each is checked for where
 * it stands, and kept as a bit, a member of the operation or a field. */
#include "isa/number.h"

#include "base/suggest.h"

typedef enum value_syntax {
    NO_VALUE,
    NUMBER,    /* an expression, which may be symbolic if it is kept in a field */
    NAME,      /* BYTE_0, or a number */
    BIT_LIST,  /* [0,1,1] */
    BRACKETED, /* [anything], or a number */
    LANE_LIST, /* [0,1,2,3] */
} value_syntax;

/* Where a value goes: a wls_field_id, or one of these members of the statement. */
enum {
    OP_SEL = 128,
    OP_SEL_HI,
    FORMAT_A,
    FORMAT_B,
    WAIT_EXP,
    WAIT_VA_VDST,
    WAIT_VM_VSRC,
};

typedef struct modifier_row {
    wls_keyword name;
    wls_families families;
    uint32_t groups;
    uint8_t syntax, place;
    uint16_t with;
    uint32_t bits; /* of a flag; for a DPP control, its first value */
} modifier_row;

enum {
    ALL = WLS_ALL_FAMILIES,
    BEFORE_GFX12 = ALL & ~WLS_GFX12,
    FROM_GFX942 = WLS_GFX942 | WLS_GFX950,
    HAS_SDWA = WLS_GCN | WLS_GFX10,
};

#define FLAG(name, families, groups, with, bits)                                                   \
    {{name}, families, groups, NO_VALUE, WLS_NO_FIELD, with, bits}
#define VALUE(name, families, groups, syntax, place) {{name}, families, groups, syntax, place, 0, 0}
#define DPP(name, families, syntax, field)                                                         \
    {{name}, families, WLS_GROUP_DPP, syntax, field, WLS_WITH_DPP, 0}
#define CONTROL(name, families, syntax, first)                                                     \
    {{name}, families, WLS_GROUP_DPP, syntax, WLS_FIELD_DPP_CONTROL, WLS_WITH_DPP, first}
#define SDWA(name, field) {{name}, HAS_SDWA, WLS_GROUP_SDWA, NAME, field, WLS_WITH_SDWA, 0}

/* The commonest come first. */
static const modifier_row rows[] = {
    VALUE("offset", ALL, WLS_GROUP_OFFSET, NUMBER, WLS_FIELD_OFFSET),
    FLAG("offen", ALL, WLS_GROUP_BUFFER, WLS_WITH_OFFEN, WLS_MOD_OFFEN),
    VALUE("offset0", ALL, WLS_GROUP_DS, NUMBER, WLS_FIELD_OFFSET),
    VALUE("offset1", ALL, WLS_GROUP_DS, NUMBER, WLS_FIELD_OFFSET1),
    VALUE("op_sel", ALL & ~WLS_GFX803, WLS_GROUP_SELECT, BIT_LIST, OP_SEL),
    VALUE("op_sel_hi", ALL & ~WLS_GFX803, WLS_GROUP_SELECT, BIT_LIST, OP_SEL_HI),
    VALUE("neg_lo", ALL & ~WLS_GFX803, WLS_GROUP_SELECT, BIT_LIST, WLS_FIELD_NEG_LO),
    VALUE("neg_hi", ALL & ~WLS_GFX803, WLS_GROUP_SELECT, BIT_LIST, WLS_FIELD_NEG_HI),
    FLAG("clamp", ALL, WLS_GROUP_OUTPUT, 0, WLS_MOD_CLAMP),
    VALUE("mul", ALL, WLS_GROUP_OUTPUT, NUMBER, WLS_FIELD_OMOD),
    VALUE("div", ALL, WLS_GROUP_OUTPUT, NUMBER, WLS_FIELD_OMOD),

    FLAG("glc", BEFORE_GFX12, WLS_GROUP_CACHE, WLS_WITH_RETURN, WLS_MOD_GLC),
    FLAG("slc", BEFORE_GFX12, WLS_GROUP_CACHE, 0, WLS_MOD_SLC),
    FLAG("dlc", WLS_GFX10 | WLS_GFX11, WLS_GROUP_CACHE, 0, WLS_MOD_DLC),
    FLAG("scc", WLS_GFX90A, WLS_GROUP_CACHE, 0, WLS_MOD_SC1),
    FLAG("sc0", FROM_GFX942, WLS_GROUP_CACHE, WLS_WITH_RETURN, WLS_MOD_GLC),
    FLAG("sc1", FROM_GFX942, WLS_GROUP_CACHE, 0, WLS_MOD_SC1),
    FLAG("nt", FROM_GFX942, WLS_GROUP_CACHE, 0, WLS_MOD_SLC),
    VALUE("th", WLS_GFX12, WLS_GROUP_CACHE, NAME, WLS_FIELD_HINT),
    VALUE("scope", WLS_GFX12, WLS_GROUP_CACHE, NAME, WLS_FIELD_SCOPE),
    FLAG("nv", WLS_GFX9 | WLS_GFX12, WLS_GROUP_CACHE, 0, WLS_MOD_NV),
    FLAG("scale_offset", WLS_GFX12, WLS_GROUP_CACHE, 0, WLS_MOD_SCALE_OFFSET),

    SDWA("dst_sel", WLS_FIELD_DST_SEL),
    SDWA("dst_unused", WLS_FIELD_DST_UNUSED),
    SDWA("src0_sel", WLS_FIELD_SRC0_SEL),
    SDWA("src1_sel", WLS_FIELD_SRC1_SEL),
    DPP("row_mask", ALL, NUMBER, WLS_FIELD_ROW_MASK),
    DPP("bank_mask", ALL, NUMBER, WLS_FIELD_BANK_MASK),
    VALUE("bound_ctrl", ALL, WLS_GROUP_LANES, NUMBER, WLS_FIELD_BOUND_CTRL),
    VALUE("fi", WLS_GFX950 | WLS_RDNA, WLS_GROUP_LANES, NUMBER, WLS_FIELD_FETCH_INACTIVE),
    CONTROL("quad_perm", ALL, LANE_LIST, 0),
    CONTROL("row_shl", ALL, NUMBER, WLS_DPP_ROW_SHL),
    CONTROL("row_shr", ALL, NUMBER, WLS_DPP_ROW_SHR),
    CONTROL("row_ror", ALL, NUMBER, WLS_DPP_ROW_ROR),
    CONTROL("row_mirror", ALL, NO_VALUE, WLS_DPP_ROW_MIRROR),
    CONTROL("row_half_mirror", ALL, NO_VALUE, WLS_DPP_ROW_HALF_MIRROR),
    CONTROL("row_bcast", WLS_GCN, NUMBER, WLS_DPP_ROW_BCAST15),
    CONTROL("row_newbcast", WLS_GFX90A | FROM_GFX942, NUMBER, WLS_DPP_ROW_SHARE),
    CONTROL("wave_shl", WLS_GCN, NUMBER, WLS_DPP_WAVE_SHL),
    CONTROL("wave_shr", WLS_GCN, NUMBER, WLS_DPP_WAVE_SHR),
    CONTROL("wave_rol", WLS_GCN, NUMBER, WLS_DPP_WAVE_ROL),
    CONTROL("wave_ror", WLS_GCN, NUMBER, WLS_DPP_WAVE_ROR),
    CONTROL("row_share", WLS_RDNA, NUMBER, WLS_DPP_ROW_SHARE),
    CONTROL("row_xmask", WLS_RDNA, NUMBER, WLS_DPP_ROW_XMASK),
    DPP("dpp8", WLS_RDNA, LANE_LIST, WLS_FIELD_DPP8),

    FLAG("idxen", ALL, WLS_GROUP_BUFFER, WLS_WITH_IDXEN, WLS_MOD_IDXEN),
    FLAG("lds", WLS_GCN | WLS_GFX10, WLS_GROUP_BUFFER | WLS_GROUP_FLAT, WLS_WITH_LDS, WLS_MOD_LDS),
    FLAG("tfe", ALL, WLS_GROUP_BUFFER | WLS_GROUP_IMAGE, WLS_WITH_TFE, WLS_MOD_TFE),
    FLAG("swz", ALL, WLS_GROUP_BUFFER, 0, WLS_MOD_SWZ),
    VALUE("format", ALL, WLS_GROUP_BUFFER, BRACKETED, WLS_FIELD_FORMAT),
    VALUE("dfmt", WLS_GCN, WLS_GROUP_BUFFER, NUMBER, WLS_FIELD_DATA_FORMAT),
    VALUE("nfmt", WLS_GCN, WLS_GROUP_BUFFER, NUMBER, WLS_FIELD_NUMBER_FORMAT),
    FLAG("gds", BEFORE_GFX12, WLS_GROUP_DS, WLS_WITH_GDS, 0),

    VALUE("dmask", ALL, WLS_GROUP_IMAGE, NUMBER, WLS_FIELD_DMASK),
    VALUE("dim", WLS_RDNA, WLS_GROUP_IMAGE, NAME, WLS_FIELD_DIM),
    FLAG("unorm", ALL, WLS_GROUP_IMAGE, 0, WLS_MOD_UNORM),
    FLAG("da", WLS_GCN, WLS_GROUP_IMAGE, 0, WLS_MOD_DA),
    FLAG("r128", ALL, WLS_GROUP_IMAGE, 0, WLS_MOD_R128),
    FLAG("a16", ALL & ~WLS_GFX803, WLS_GROUP_IMAGE, 0, WLS_MOD_A16),
    FLAG("d16", ALL, WLS_GROUP_IMAGE, WLS_WITH_D16, WLS_MOD_D16),
    FLAG("lwe", ALL, WLS_GROUP_IMAGE, 0, WLS_MOD_LWE),

    VALUE("cbsz", WLS_GFX9, WLS_GROUP_MATRIX, NUMBER, FORMAT_A),
    VALUE("blgp", WLS_GFX9, WLS_GROUP_MATRIX, NUMBER, FORMAT_B),
    VALUE("abid", WLS_GFX9, WLS_GROUP_MATRIX, NUMBER, WLS_FIELD_ABID),
    VALUE("neg", FROM_GFX942, WLS_GROUP_MATRIX, BIT_LIST, WLS_FIELD_NEG_LO),
    VALUE("index_key", WLS_GFX12, WLS_GROUP_MATRIX, NUMBER, WLS_FIELD_INDEX_KEY),
    VALUE("matrix_a_fmt", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, FORMAT_A),
    VALUE("matrix_b_fmt", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, FORMAT_B),
    VALUE("matrix_a_scale", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, WLS_FIELD_A_SCALE),
    VALUE("matrix_b_scale", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, WLS_FIELD_B_SCALE),
    VALUE("matrix_a_scale_fmt", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, WLS_FIELD_A_SCALE_FORMAT),
    VALUE("matrix_b_scale_fmt", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, WLS_FIELD_B_SCALE_FORMAT),
    FLAG("matrix_a_reuse", WLS_GFX1250, WLS_GROUP_MATRIX, 0, WLS_MOD_A_REUSE),
    FLAG("matrix_b_reuse", WLS_GFX1250, WLS_GROUP_MATRIX, 0, WLS_MOD_B_REUSE),
    VALUE("bitop3", WLS_GFX950 | WLS_GFX1250, WLS_GROUP_BITOP, NUMBER, WLS_FIELD_BITOP3),
    VALUE("byte_sel", WLS_GFX12, WLS_GROUP_SELECT, NUMBER, WLS_FIELD_BYTE_SEL),
    VALUE("scale_sel", WLS_GFX1250, WLS_GROUP_SELECT, NUMBER, WLS_FIELD_SCALE_SEL),
    FLAG("high", WLS_GCN | WLS_GFX10, WLS_GROUP_SELECT, 0, WLS_MOD_HIGH),

    FLAG("done", ALL, WLS_GROUP_EXPORT, 0, WLS_MOD_DONE),
    FLAG("compr", WLS_GCN | WLS_GFX10, WLS_GROUP_EXPORT, 0, WLS_MOD_COMPR),
    FLAG("vm", WLS_GCN | WLS_GFX10, WLS_GROUP_EXPORT, 0, WLS_MOD_VM),
    FLAG("row_en", WLS_GFX11 | WLS_GFX12, WLS_GROUP_EXPORT, WLS_WITH_ROW, WLS_MOD_ROW_EN),
    VALUE("wait_exp", WLS_GFX11 | WLS_GFX12, WLS_GROUP_INTERP, NUMBER, WAIT_EXP),
    VALUE("wait_vdst", WLS_GFX11, WLS_GROUP_LDSDIR, NUMBER, WAIT_VA_VDST),
    VALUE("wait_va_vdst", WLS_GFX12, WLS_GROUP_LDSDIR, NUMBER, WAIT_VA_VDST),
    VALUE("wait_vm_vsrc", WLS_GFX12, WLS_GROUP_LDSDIR, NUMBER, WAIT_VM_VSRC),
};

/* The names of values. A hint is odd if it makes an atomic return its old value. */
static const struct {
    char name[24];
    uint8_t place, value;
} value_names[] = {
    {"DWORD", WLS_FIELD_DST_SEL, 6},
    {"BYTE_0", WLS_FIELD_DST_SEL, 0},
    {"BYTE_1", WLS_FIELD_DST_SEL, 1},
    {"BYTE_2", WLS_FIELD_DST_SEL, 2},
    {"BYTE_3", WLS_FIELD_DST_SEL, 3},
    {"WORD_0", WLS_FIELD_DST_SEL, 4},
    {"WORD_1", WLS_FIELD_DST_SEL, 5},
    {"UNUSED_PAD", WLS_FIELD_DST_UNUSED, 0},
    {"UNUSED_SEXT", WLS_FIELD_DST_UNUSED, 1},
    {"UNUSED_PRESERVE", WLS_FIELD_DST_UNUSED, 2},
    {"SCOPE_CU", WLS_FIELD_SCOPE, 0},
    {"SCOPE_SE", WLS_FIELD_SCOPE, 1},
    {"SCOPE_DEV", WLS_FIELD_SCOPE, 2},
    {"SCOPE_SYS", WLS_FIELD_SCOPE, 3},
    {"MATRIX_FMT_FP8", FORMAT_A, 0},
    {"MATRIX_FMT_BF8", FORMAT_A, 1},
    {"MATRIX_FMT_FP6", FORMAT_A, 2},
    {"MATRIX_FMT_BF6", FORMAT_A, 3},
    {"MATRIX_FMT_FP4", FORMAT_A, 4},
    {"TH_ATOMIC_RETURN", WLS_FIELD_HINT, 1},
    {"TH_ATOMIC_RT_RETURN", WLS_FIELD_HINT, 1},
    {"TH_ATOMIC_NT_RETURN", WLS_FIELD_HINT, 3},
    {"TH_ATOMIC_RT", WLS_FIELD_HINT, 0},
    {"TH_ATOMIC_NT", WLS_FIELD_HINT, 2},
    {"TH_ATOMIC_CASCADE_RT", WLS_FIELD_HINT, 4},
    {"TH_ATOMIC_CASCADE_NT", WLS_FIELD_HINT, 6},
    {"TH_DEFAULT", WLS_FIELD_HINT, 0},
};

uint32_t wls_modifier_groups(const wls_form *form)
{
    enum {
        MEMORY = WLS_GROUP_CACHE | WLS_GROUP_OFFSET,
        LONG_VALU = WLS_GROUP_SIGN | WLS_GROUP_OUTPUT | WLS_GROUP_SELECT,
    };
    static const uint32_t by_encoding[WLS_EXPORT + 1] = {
        [WLS_SMEM] = MEMORY,
        [WLS_VOP3] = LONG_VALU | WLS_GROUP_BITOP,
        [WLS_VOP3P] = LONG_VALU | WLS_GROUP_MATRIX,
        [WLS_VOPD] = WLS_GROUP_SIGN | WLS_GROUP_BITOP,
        [WLS_DS] = WLS_GROUP_OFFSET | WLS_GROUP_DS,
        [WLS_LDSDIR] = WLS_GROUP_LDSDIR,
        [WLS_BUFFER] = MEMORY | WLS_GROUP_BUFFER,
        [WLS_IMAGE] = WLS_GROUP_CACHE | WLS_GROUP_IMAGE,
        [WLS_FLAT] = MEMORY,
        [WLS_GLOBAL] = MEMORY | WLS_GROUP_FLAT,
        [WLS_SCRATCH] = MEMORY | WLS_GROUP_FLAT,
        [WLS_TENSOR] = WLS_GROUP_CACHE | WLS_GROUP_IMAGE,
        [WLS_EXPORT] = WLS_GROUP_EXPORT,
    };
    uint32_t groups = by_encoding[form->encoding];
    if (form->encoding == WLS_VINTERP && form->size > 4)
        groups |= LONG_VALU | WLS_GROUP_INTERP;
    if (form->traits & WLS_IS_DPP)
        groups |= WLS_GROUP_SIGN | WLS_GROUP_DPP | WLS_GROUP_LANES;
    if (form->traits & WLS_IS_SDWA)
        groups |= WLS_GROUP_SIGN | WLS_GROUP_OUTPUT | WLS_GROUP_SDWA;
    if (form->traits & WLS_IS_PERMLANE && form->encoding == WLS_VOP3)
        groups |= WLS_GROUP_LANES;
    return groups;
}

static const modifier_row *find_row(wls_text name)
{
    wls_keyword keyword = wls_keyword_of(name);
    for (size_t i = 0; i < WLS_COUNT_OF(rows); i++)
        if (wls_same_keyword(&keyword, &rows[i].name))
            return &rows[i];
    return NULL;
}

wls_status wls_unknown_modifier(const wls_statement *statement, wls_text name)
{
    wls_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < WLS_COUNT_OF(rows); i++)
        if (wls_target_in(statement->target, rows[i].families))
            wls_offer_name(&suggestion, rows[i].name.letters);
    if (suggestion.best)
        return wls_fail(statement->error, WLS_ERR_MALFORMED,
                        "unknown modifier `%.*s`; did you mean `%s`?", WLS_SHOW(name),
                        suggestion.best);
    return wls_fail(statement->error, WLS_ERR_MALFORMED, "unknown modifier `%.*s`", WLS_SHOW(name));
}

wls_status wls_add_modifier(wls_statement *statement, wls_modifier modifier)
{
    if (statement->modifier_count == WLS_MOST_MODIFIERS)
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "too many modifiers for `%.*s`",
                        WLS_SHOW(statement->name));
    statement->modifiers[statement->modifier_count++] = modifier;
    statement->with |= modifier.with;
    return WLS_OK;
}

static wls_status skip_past(wls_statement *statement, char close)
{
    wls_cursor *cursor = &statement->cursor;
    const char *found = memchr(cursor->at, close, (size_t)(cursor->end - cursor->at));
    cursor->at = found ? found + 1 : cursor->end;
    return found ? WLS_OK : wls_expected(statement, close == ']' ? "`]`" : "`)`");
}

static wls_status read_list(wls_statement *statement, const char *what, unsigned width,
                            unsigned most, int64_t *bits)
{
    if (!wls_take(&statement->cursor, '['))
        return wls_expected(statement, "`[`");
    unsigned count = 0;
    do {
        int64_t entry;
        WLS_TRY(wls_read_number(statement, what, 0, (1 << width) - 1, &entry));
        *bits |= entry << width * count++;
    } while (count < most && wls_take(&statement->cursor, ','));
    return wls_take(&statement->cursor, ']') ? WLS_OK : wls_expected(statement, "`]`");
}

/* TH_LOAD_NT, TH_STORE_WB and the like (LLVM SIDefines.h, CPol). */
static bool find_plain_hint(wls_text name, int64_t *value)
{
    static const struct {
        char name[8];
        uint8_t value;
    } hints[] = {{"RT", 0},     {"NT", 1},    {"HT", 2},    {"LU", 3},    {"WB", 3},   {"RT_WB", 3},
                 {"BYPASS", 3}, {"NT_RT", 4}, {"RT_NT", 5}, {"NT_HT", 6}, {"NT_WB", 7}};
    wls_keyword keyword = wls_keyword_of(name);
    wls_text lower = {keyword.letters, sizeof keyword.letters};
    size_t prefix = wls_text_starts_with(lower, "th_load_")    ? strlen("th_load_")
                    : wls_text_starts_with(lower, "th_store_") ? strlen("th_store_")
                                                               : 0;
    for (size_t i = 0; prefix && i < WLS_COUNT_OF(hints); i++) {
        if (wls_text_is_ignoring_case(wls_text_after(name, prefix), hints[i].name)) {
            *value = hints[i].value;
            return true;
        }
    }
    return false;
}

/* `is_known` stays false for a place whose names are not decoded. */
static wls_status read_name(wls_statement *statement, const modifier_row *row, int64_t *value,
                            bool *is_known)
{
    *is_known = true;
    if (wls_is_digit(wls_peek(&statement->cursor, 0)) && row->place != WLS_FIELD_DIM)
        return wls_read_number(statement, row->name.letters, 0, 7, value);
    wls_text name = wls_take_word(&statement->cursor);
    if (row->place == WLS_FIELD_HINT && !(statement->any_form->traits & WLS_IS_ATOMIC) &&
        find_plain_hint(name, value))
        return WLS_OK;
    bool is_select = row->place == WLS_FIELD_SRC0_SEL || row->place == WLS_FIELD_SRC1_SEL;
    unsigned wanted = row->place == FORMAT_B ? FORMAT_A
                      : is_select            ? WLS_FIELD_DST_SEL
                                             : row->place;
    bool has_names = false;
    for (size_t i = 0; i < WLS_COUNT_OF(value_names); i++) {
        has_names |= value_names[i].place == wanted;
        if (value_names[i].place == wanted &&
            wls_text_is_ignoring_case(name, value_names[i].name)) {
            *value = value_names[i].value;
            return WLS_OK;
        }
    }
    *is_known = false;
    if (name.size > 0 && !has_names)
        return WLS_OK;
    return wls_fail(statement->error, WLS_ERR_MALFORMED, "`%.*s` is no value for `%s:` here",
                    WLS_SHOW(name), row->name.letters);
}

/* The most that a number may be, where it must be known; else 0. */
static int64_t largest_for(const modifier_row *row)
{
    switch (row->place) {
    case FORMAT_A:
    case FORMAT_B:
    case WAIT_EXP:
        return 7;
    case WLS_FIELD_OMOD:
        return 4;
    case WLS_FIELD_DMASK:
    case WAIT_VA_VDST:
        return 15;
    case WAIT_VM_VSRC:
        return 1;
    default:
        return 0;
    }
}

static bool take_swizzle(wls_cursor *cursor)
{
    wls_cursor ahead = *cursor;
    if (!wls_is_letter(wls_peek(&ahead, 0)) ||
        !wls_text_is_ignoring_case(wls_take_word(&ahead), "swizzle") || !wls_take(&ahead, '('))
        return false;
    *cursor = ahead;
    return true;
}

static wls_status read_value(wls_statement *statement, const modifier_row *row, int64_t *value,
                             bool *is_known)
{
    if (row->syntax == NAME)
        return read_name(statement, row, value, is_known);
    *is_known = true;
    if (row->syntax == BIT_LIST)
        return read_list(statement, "a bit", 1, 4, value);
    if (row->syntax == LANE_LIST)
        return row->place == WLS_FIELD_DPP8 ? read_list(statement, "a lane", 3, 8, value)
                                            : read_list(statement, "a lane", 2, 4, value);
    if (largest_for(row))
        return wls_read_number(statement, row->name.letters, 0, largest_for(row), value);
    *is_known = false;
    if (row->syntax == BRACKETED && wls_take(&statement->cursor, '['))
        return skip_past(statement, ']');
    if (row->place == WLS_FIELD_OFFSET && take_swizzle(&statement->cursor))
        return skip_past(statement, ')'); /* a lane pattern, and no address */
    wls_status status = wls_read_number(statement, "a modifier", INT32_MIN, UINT32_MAX, value);
    *is_known = status == WLS_OK;
    return status == WLS_ERR_NEEDS_LLVM ? WLS_OK : status;
}

/* Turns the number that was typed into the one that the machine word holds. False if the
 * assembler would refuse it. */
static bool encode(const modifier_row *row, int64_t *value)
{
    int64_t typed = *value;
    if (row->place == WLS_FIELD_OMOD) {
        *value = typed == 1 ? 0 : row->name.letters[0] == 'd' ? 3 : typed / 2;
        return typed == 1 || typed == 2 || (typed == 4 && *value == 2);
    }
    if (row->place == WLS_FIELD_BOUND_CTRL)
        *value = 1;
    if (row->place != WLS_FIELD_DPP_CONTROL || row->syntax == LANE_LIST)
        return true;
    if (row->bits == WLS_DPP_ROW_BCAST15) {
        *value = typed == 15 ? WLS_DPP_ROW_BCAST15 : WLS_DPP_ROW_BCAST31;
        return typed == 15 || typed == 31;
    }
    bool is_whole_wave = row->bits >= WLS_DPP_WAVE_SHL && row->bits <= WLS_DPP_WAVE_ROR;
    *value = row->bits + (is_whole_wave ? 0 : typed);
    return is_whole_wave ? typed == 1 : typed >= 0 && typed < 16;
}

static void keep_text(wls_statement *statement, unsigned place, wls_text text)
{
    if (place == WLS_FIELD_OFFSET || place == WLS_FIELD_OFFSET1)
        statement->modifier_bits |= WLS_MOD_UNKNOWN_OFFSET;
    statement->fields[statement->field_count++] = (wls_field){text.size, text.data, (uint8_t)place};
}

static void keep_value(wls_statement *statement, unsigned place, int64_t value)
{
    switch (place) {
    case WLS_FIELD_OFFSET:
        statement->offset = (int32_t)value;
        return;
    case WLS_FIELD_OFFSET1:
        statement->offset1 = (uint8_t)value;
        return;
    case OP_SEL:
        statement->op_sel = (uint8_t)value;
        return;
    case OP_SEL_HI:
        statement->op_sel_hi = (uint8_t)value;
        statement->has_op_sel_hi = true;
        return;
    case FORMAT_A:
        statement->format_a = (uint8_t)value;
        return;
    case FORMAT_B:
        statement->format_b = (uint8_t)value;
        return;
    case WAIT_EXP:
        statement->wait_exp = (uint8_t)value;
        return;
    case WAIT_VA_VDST:
        statement->wait_va_vdst = (uint8_t)value;
        return;
    case WAIT_VM_VSRC:
        statement->wait_vm_vsrc = (uint8_t)value;
        return;
    case WLS_FIELD_OMOD:
        statement->modifier_bits |= value != 0 ? WLS_MOD_OMOD : 0;
        break;
    case WLS_FIELD_DMASK:
        statement->dmask = (uint8_t)value;
        break;
    case WLS_FIELD_DST_SEL:
        statement->modifier_bits |= value != WLS_SDWA_DWORD ? WLS_MOD_DST_SEL : 0;
        break;
    case WLS_FIELD_HINT:
        statement->with |=
            value & 1 && statement->any_form->traits & WLS_IS_ATOMIC ? WLS_WITH_RETURN : 0;
        break;
    case WLS_FIELD_SCOPE:
        statement->modifier_bits |= value != WLS_CACHE_SCOPE_CU ? WLS_MOD_SCOPED : 0;
        break;
    default:
        break;
    }
    if ((uint64_t)value != wls_field_default(place))
        statement->fields[statement->field_count++] =
            (wls_field){.value = (uint64_t)value, .id = (uint8_t)place};
}

/* `noglc` spells out that `glc` is absent. */
static bool is_negated_flag(wls_text name)
{
    if (name.size <= 2 || !wls_text_is_ignoring_case((wls_text){name.data, 2}, "no"))
        return false;
    const modifier_row *row = find_row(wls_text_after(name, 2));
    return row && row->syntax == NO_VALUE;
}

wls_status wls_read_modifier(wls_statement *statement, bool *found)
{
    wls_cursor ahead = statement->cursor;
    wls_text name = wls_take_word(&ahead);
    wls_skip_blanks(&ahead);
    bool has_value = wls_peek(&ahead, 1) != ':' && wls_take(&ahead, ':');
    const modifier_row *row = find_row(name);
    /* Any other word without a colon is a symbol, even `offset`. */
    *found = has_value || (row ? row->syntax == NO_VALUE : is_negated_flag(name));
    if (!*found)
        return WLS_OK;
    statement->cursor = ahead;
    if (!row)
        return has_value ? wls_unknown_modifier(statement, name) : WLS_OK;
    if (!wls_target_in(statement->target, row->families))
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "%s has no modifier `%.*s`",
                        statement->target->processor->name, WLS_SHOW(name));
    if (has_value && row->syntax == NO_VALUE)
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "`%.*s` takes no value",
                        WLS_SHOW(name));
    int64_t value = 0;
    bool is_known = true;
    if (has_value)
        WLS_TRY(read_value(statement, row, &value, &is_known));
    if (row->place == WLS_NO_FIELD)
        statement->modifier_bits |= row->bits;
    else if (is_known && encode(row, &value))
        keep_value(statement, row->place, value);
    else
        keep_text(statement, row->place,
                  wls_text_trim(wls_text_between(name.data, statement->cursor.at)));
    return wls_add_modifier(statement, (wls_modifier){name, row->groups, row->with});
}
