/* Modifiers, from LLVM's AMDGPUModifierSyntax and AMDGPUAsmParser.cpp. All are checked for where
 * they stand; only those that bear on registers, counters or timing are kept. */
#include "isa/statement.h"

#include "base/suggest.h"

typedef enum value_syntax {
    NO_VALUE,
    NUMBER,    /* an expression, which may be symbolic unless its value is kept */
    NAME,      /* BYTE_0, or a number */
    BIT_LIST,  /* [0,1,1] */
    BRACKETED, /* [anything], or a number */
} value_syntax;

typedef enum effect {
    NO_EFFECT,
    SETS_OFFSET,
    SETS_OFFSET1,
    SETS_OP_SEL,
    SETS_OP_SEL_HI,
    SETS_FORMAT_A,
    SETS_FORMAT_B,
    SETS_OMOD,
    SETS_DMASK,
    SETS_DST_SEL,
    SETS_DST_UNUSED,
    SETS_HINT,
    SETS_SCOPE,
    SETS_WAIT_EXP,
    SETS_WAIT_VA_VDST,
    SETS_WAIT_VM_VSRC,
} effect;

typedef struct modifier_row {
    wls_keyword name;
    wls_families families;
    uint32_t groups;
    uint8_t syntax, effect;
    uint16_t with;
    uint16_t bits;
} modifier_row;

enum {
    ALL = WLS_ALL_FAMILIES,
    BEFORE_GFX12 = ALL & ~WLS_GFX12,
    FROM_GFX942 = WLS_GFX942 | WLS_GFX950,
    HAS_SDWA = WLS_GCN | WLS_GFX10,
};

#define FLAG(name, families, groups, with, bits)                                                   \
    {{name}, families, groups, NO_VALUE, NO_EFFECT, with, bits}
#define VALUE(name, families, groups, syntax, effect)                                              \
    {{name}, families, groups, syntax, effect, 0, 0}
#define DPP(name, families, syntax)                                                                \
    {{name}, families, WLS_GROUP_DPP, syntax, NO_EFFECT, WLS_WITH_DPP, 0}
#define SDWA(name, effect) {{name}, HAS_SDWA, WLS_GROUP_SDWA, NAME, effect, WLS_WITH_SDWA, 0}

/* The commonest come first. */
static const modifier_row rows[] = {
    VALUE("offset", ALL, WLS_GROUP_OFFSET, NUMBER, SETS_OFFSET),
    FLAG("offen", ALL, WLS_GROUP_BUFFER, WLS_WITH_OFFEN, WLS_MOD_OFFEN),
    VALUE("offset0", ALL, WLS_GROUP_DS, NUMBER, SETS_OFFSET),
    VALUE("offset1", ALL, WLS_GROUP_DS, NUMBER, SETS_OFFSET1),
    VALUE("op_sel", ALL & ~WLS_GFX803, WLS_GROUP_SELECT, BIT_LIST, SETS_OP_SEL),
    VALUE("op_sel_hi", ALL & ~WLS_GFX803, WLS_GROUP_SELECT, BIT_LIST, SETS_OP_SEL_HI),
    VALUE("neg_lo", ALL & ~WLS_GFX803, WLS_GROUP_SELECT, BIT_LIST, NO_EFFECT),
    VALUE("neg_hi", ALL & ~WLS_GFX803, WLS_GROUP_SELECT, BIT_LIST, NO_EFFECT),
    FLAG("clamp", ALL, WLS_GROUP_OUTPUT, 0, WLS_MOD_CLAMP),
    VALUE("mul", ALL, WLS_GROUP_OUTPUT, NUMBER, SETS_OMOD),
    VALUE("div", ALL, WLS_GROUP_OUTPUT, NUMBER, SETS_OMOD),

    FLAG("glc", BEFORE_GFX12, WLS_GROUP_CACHE, WLS_WITH_RETURN, WLS_MOD_GLC),
    FLAG("slc", BEFORE_GFX12, WLS_GROUP_CACHE, 0, WLS_MOD_SLC),
    FLAG("dlc", WLS_GFX10 | WLS_GFX11, WLS_GROUP_CACHE, 0, WLS_MOD_DLC),
    FLAG("scc", WLS_GFX90A, WLS_GROUP_CACHE, 0, WLS_MOD_SC1),
    FLAG("sc0", FROM_GFX942, WLS_GROUP_CACHE, WLS_WITH_RETURN, WLS_MOD_GLC),
    FLAG("sc1", FROM_GFX942, WLS_GROUP_CACHE, 0, WLS_MOD_SC1),
    FLAG("nt", FROM_GFX942, WLS_GROUP_CACHE, 0, WLS_MOD_SLC),
    VALUE("th", WLS_GFX12, WLS_GROUP_CACHE, NAME, SETS_HINT),
    VALUE("scope", WLS_GFX12, WLS_GROUP_CACHE, NAME, SETS_SCOPE),
    FLAG("nv", WLS_GFX9 | WLS_GFX12, WLS_GROUP_CACHE, 0, 0),
    FLAG("scale_offset", WLS_GFX12, WLS_GROUP_CACHE, 0, 0),

    SDWA("dst_sel", SETS_DST_SEL),
    SDWA("dst_unused", SETS_DST_UNUSED),
    SDWA("src0_sel", NO_EFFECT),
    SDWA("src1_sel", NO_EFFECT),
    DPP("row_mask", ALL, NUMBER),
    DPP("bank_mask", ALL, NUMBER),
    VALUE("bound_ctrl", ALL, WLS_GROUP_LANES, NUMBER, NO_EFFECT),
    VALUE("fi", WLS_GFX950 | WLS_RDNA, WLS_GROUP_LANES, NUMBER, NO_EFFECT),
    DPP("quad_perm", ALL, BRACKETED),
    DPP("row_shl", ALL, NUMBER),
    DPP("row_shr", ALL, NUMBER),
    DPP("row_ror", ALL, NUMBER),
    DPP("row_mirror", ALL, NO_VALUE),
    DPP("row_half_mirror", ALL, NO_VALUE),
    DPP("row_bcast", WLS_GCN, NUMBER),
    DPP("row_newbcast", WLS_GFX90A | FROM_GFX942, NUMBER),
    DPP("wave_shl", WLS_GCN, NUMBER),
    DPP("wave_shr", WLS_GCN, NUMBER),
    DPP("wave_rol", WLS_GCN, NUMBER),
    DPP("wave_ror", WLS_GCN, NUMBER),
    DPP("row_share", WLS_RDNA, NUMBER),
    DPP("row_xmask", WLS_RDNA, NUMBER),
    DPP("dpp8", WLS_RDNA, BRACKETED),

    FLAG("idxen", ALL, WLS_GROUP_BUFFER, WLS_WITH_IDXEN, WLS_MOD_IDXEN),
    FLAG("lds", WLS_GCN | WLS_GFX10, WLS_GROUP_BUFFER | WLS_GROUP_FLAT, WLS_WITH_LDS, 0),
    FLAG("tfe", ALL, WLS_GROUP_BUFFER | WLS_GROUP_IMAGE, WLS_WITH_TFE, 0),
    FLAG("swz", ALL, WLS_GROUP_BUFFER, 0, 0),
    VALUE("format", ALL, WLS_GROUP_BUFFER, BRACKETED, NO_EFFECT),
    VALUE("dfmt", WLS_GCN, WLS_GROUP_BUFFER, NUMBER, NO_EFFECT),
    VALUE("nfmt", WLS_GCN, WLS_GROUP_BUFFER, NUMBER, NO_EFFECT),
    FLAG("gds", BEFORE_GFX12, WLS_GROUP_DS, WLS_WITH_GDS, 0),

    VALUE("dmask", ALL, WLS_GROUP_IMAGE, NUMBER, SETS_DMASK),
    VALUE("dim", WLS_RDNA, WLS_GROUP_IMAGE, NAME, NO_EFFECT),
    FLAG("unorm", ALL, WLS_GROUP_IMAGE, 0, 0),
    FLAG("da", WLS_GCN, WLS_GROUP_IMAGE, 0, 0),
    FLAG("r128", ALL, WLS_GROUP_IMAGE, 0, WLS_MOD_R128),
    FLAG("a16", ALL & ~WLS_GFX803, WLS_GROUP_IMAGE, 0, 0),
    FLAG("d16", ALL, WLS_GROUP_IMAGE, WLS_WITH_D16, 0),
    FLAG("lwe", ALL, WLS_GROUP_IMAGE, 0, 0),

    VALUE("cbsz", WLS_GFX9, WLS_GROUP_MATRIX, NUMBER, SETS_FORMAT_A),
    VALUE("blgp", WLS_GFX9, WLS_GROUP_MATRIX, NUMBER, SETS_FORMAT_B),
    VALUE("abid", WLS_GFX9, WLS_GROUP_MATRIX, NUMBER, NO_EFFECT),
    VALUE("neg", FROM_GFX942, WLS_GROUP_MATRIX, BIT_LIST, NO_EFFECT),
    VALUE("index_key", WLS_GFX12, WLS_GROUP_MATRIX, NUMBER, NO_EFFECT),
    VALUE("matrix_a_fmt", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, SETS_FORMAT_A),
    VALUE("matrix_b_fmt", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, SETS_FORMAT_B),
    VALUE("matrix_a_scale", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, NO_EFFECT),
    VALUE("matrix_b_scale", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, NO_EFFECT),
    VALUE("matrix_a_scale_fmt", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, NO_EFFECT),
    VALUE("matrix_b_scale_fmt", WLS_GFX1250, WLS_GROUP_MATRIX, NAME, NO_EFFECT),
    FLAG("matrix_a_reuse", WLS_GFX1250, WLS_GROUP_MATRIX, 0, 0),
    FLAG("matrix_b_reuse", WLS_GFX1250, WLS_GROUP_MATRIX, 0, 0),
    VALUE("bitop3", WLS_GFX950 | WLS_GFX1250, WLS_GROUP_BITOP, NUMBER, NO_EFFECT),
    VALUE("byte_sel", WLS_GFX12, WLS_GROUP_SELECT, NUMBER, NO_EFFECT),
    VALUE("scale_sel", WLS_GFX1250, WLS_GROUP_SELECT, NUMBER, NO_EFFECT),
    FLAG("high", WLS_GCN | WLS_GFX10, WLS_GROUP_SELECT, 0, 0),

    FLAG("done", ALL, WLS_GROUP_EXPORT, 0, WLS_MOD_DONE),
    FLAG("compr", WLS_GCN | WLS_GFX10, WLS_GROUP_EXPORT, 0, 0),
    FLAG("vm", WLS_GCN | WLS_GFX10, WLS_GROUP_EXPORT, 0, 0),
    FLAG("row_en", WLS_GFX11 | WLS_GFX12, WLS_GROUP_EXPORT, WLS_WITH_ROW, 0),
    VALUE("wait_exp", WLS_GFX11 | WLS_GFX12, WLS_GROUP_INTERP, NUMBER, SETS_WAIT_EXP),
    VALUE("wait_vdst", WLS_GFX11, WLS_GROUP_LDSDIR, NUMBER, SETS_WAIT_VA_VDST),
    VALUE("wait_va_vdst", WLS_GFX12, WLS_GROUP_LDSDIR, NUMBER, SETS_WAIT_VA_VDST),
    VALUE("wait_vm_vsrc", WLS_GFX12, WLS_GROUP_LDSDIR, NUMBER, SETS_WAIT_VM_VSRC),
};

/* The names of values that are kept. A hint is 1 if it makes an atomic return its old value. */
static const struct {
    char name[24];
    uint8_t effect, value;
} value_names[] = {
    {"DWORD", SETS_DST_SEL, 6},
    {"BYTE_0", SETS_DST_SEL, 0},
    {"BYTE_1", SETS_DST_SEL, 1},
    {"BYTE_2", SETS_DST_SEL, 2},
    {"BYTE_3", SETS_DST_SEL, 3},
    {"WORD_0", SETS_DST_SEL, 4},
    {"WORD_1", SETS_DST_SEL, 5},
    {"UNUSED_PAD", SETS_DST_UNUSED, 0},
    {"UNUSED_SEXT", SETS_DST_UNUSED, 1},
    {"UNUSED_PRESERVE", SETS_DST_UNUSED, 2},
    {"SCOPE_CU", SETS_SCOPE, 0},
    {"SCOPE_SE", SETS_SCOPE, 1},
    {"SCOPE_DEV", SETS_SCOPE, 2},
    {"SCOPE_SYS", SETS_SCOPE, 3},
    {"MATRIX_FMT_FP8", SETS_FORMAT_A, 0},
    {"MATRIX_FMT_BF8", SETS_FORMAT_A, 1},
    {"MATRIX_FMT_FP6", SETS_FORMAT_A, 2},
    {"MATRIX_FMT_BF6", SETS_FORMAT_A, 3},
    {"MATRIX_FMT_FP4", SETS_FORMAT_A, 4},
    {"TH_ATOMIC_RETURN", SETS_HINT, 1},
    {"TH_ATOMIC_RT_RETURN", SETS_HINT, 1},
    {"TH_ATOMIC_NT_RETURN", SETS_HINT, 1},
    {"TH_ATOMIC_RT", SETS_HINT, 0},
    {"TH_ATOMIC_NT", SETS_HINT, 0},
    {"TH_ATOMIC_CASCADE_RT", SETS_HINT, 0},
    {"TH_ATOMIC_CASCADE_NT", SETS_HINT, 0},
    {"TH_DEFAULT", SETS_HINT, 0},
};

enum {
    SELECTS_DWORD = 6,
    PRESERVES_UNUSED = 2,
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

/* For values that the analysis can do without. */
static wls_status read_any_number(wls_statement *statement, int64_t *value, bool *is_known)
{
    wls_status status = wls_read_number(statement, "a modifier", INT32_MIN, UINT32_MAX, value);
    *is_known = status == WLS_OK;
    return status == WLS_ERR_NEEDS_LLVM ? WLS_OK : status;
}

static wls_status read_offset(wls_statement *statement, int64_t *value)
{
    wls_cursor ahead = statement->cursor;
    bool is_known = false;
    if (wls_is_letter(wls_peek(&ahead, 0)) &&
        wls_text_is_ignoring_case(wls_take_word(&ahead), "swizzle") && wls_take(&ahead, '('))
        WLS_TRY(skip_past(statement, ')')); /* a lane pattern, and no address */
    else
        WLS_TRY(read_any_number(statement, value, &is_known));
    statement->modifier_bits |= is_known ? 0 : WLS_MOD_UNKNOWN_OFFSET;
    return WLS_OK;
}

static wls_status read_bit_list(wls_statement *statement, int64_t *bits)
{
    if (!wls_take(&statement->cursor, '['))
        return wls_expected(statement, "`[`");
    unsigned count = 0;
    do {
        int64_t bit;
        WLS_TRY(wls_read_number(statement, "a bit", 0, 1, &bit));
        *bits |= bit << count++;
    } while (count < 4 && wls_take(&statement->cursor, ','));
    return wls_take(&statement->cursor, ']') ? WLS_OK : wls_expected(statement, "`]`");
}

static bool is_plain_hint(wls_text name)
{
    wls_keyword keyword = wls_keyword_of(name);
    wls_text lower = {keyword.letters, sizeof keyword.letters};
    return wls_text_starts_with(lower, "th_load_") || wls_text_starts_with(lower, "th_store_");
}

static wls_status read_name(wls_statement *statement, const modifier_row *row, int64_t *value)
{
    wls_cursor before = statement->cursor;
    if (row->effect != NO_EFFECT && wls_is_digit(wls_peek(&before, 0)))
        return wls_read_number(statement, row->name.letters, 0, 7, value);
    wls_text name = wls_take_word(&statement->cursor);
    if (name.size > 0 && (row->effect == NO_EFFECT ||
                          (row->effect == SETS_HINT &&
                           !(statement->any_form->traits & WLS_IS_ATOMIC) && is_plain_hint(name))))
        return WLS_OK;
    unsigned wanted = row->effect == SETS_FORMAT_B ? SETS_FORMAT_A : row->effect;
    for (size_t i = 0; i < WLS_COUNT_OF(value_names); i++) {
        if (value_names[i].effect == wanted &&
            wls_text_is_ignoring_case(name, value_names[i].name)) {
            *value = value_names[i].value;
            return WLS_OK;
        }
    }
    return wls_fail(statement->error, WLS_ERR_MALFORMED, "`%.*s` is no value for `%s:` here",
                    WLS_SHOW(name), row->name.letters);
}

static wls_status read_value(wls_statement *statement, const modifier_row *row, int64_t *value)
{
    static const uint8_t largest[] = {
        [SETS_FORMAT_A] = 7, [SETS_FORMAT_B] = 7,      [SETS_OMOD] = 4,         [SETS_DMASK] = 15,
        [SETS_WAIT_EXP] = 7, [SETS_WAIT_VA_VDST] = 15, [SETS_WAIT_VM_VSRC] = 1,
    };
    bool is_known;
    if (row->syntax == NAME)
        return read_name(statement, row, value);
    if (row->syntax == BIT_LIST)
        return read_bit_list(statement, value);
    if (row->syntax == BRACKETED && wls_take(&statement->cursor, '['))
        return skip_past(statement, ']');
    if (row->effect == SETS_OFFSET || row->effect == SETS_OFFSET1)
        return read_offset(statement, value);
    if (row->effect == NO_EFFECT)
        return read_any_number(statement, value, &is_known);
    return wls_read_number(statement, row->name.letters, 0, largest[row->effect], value);
}

static void keep_value(wls_statement *statement, effect what, int64_t value)
{
    switch (what) {
    case NO_EFFECT:
        break;
    case SETS_OFFSET:
        statement->offset = (int32_t)value;
        break;
    case SETS_OFFSET1:
        statement->offset1 = (uint8_t)value;
        break;
    case SETS_OP_SEL:
        statement->op_sel = (uint8_t)value;
        break;
    case SETS_OP_SEL_HI:
        statement->op_sel_hi = (uint8_t)value;
        statement->has_op_sel_hi = true;
        break;
    case SETS_FORMAT_A:
        statement->format_a = (uint8_t)value;
        break;
    case SETS_FORMAT_B:
        statement->format_b = (uint8_t)value;
        break;
    case SETS_OMOD:
        statement->modifier_bits |= value != 1 ? WLS_MOD_OMOD : 0;
        break;
    case SETS_DMASK:
        statement->dmask = (uint8_t)value;
        break;
    case SETS_DST_SEL:
        statement->modifier_bits |= value != SELECTS_DWORD ? WLS_MOD_DST_SEL : 0;
        break;
    case SETS_DST_UNUSED:
        statement->pads_result = value != PRESERVES_UNUSED;
        break;
    case SETS_HINT:
        statement->with |= value & 1 ? WLS_WITH_RETURN : 0;
        break;
    case SETS_SCOPE:
        statement->modifier_bits |= value != 0 ? WLS_MOD_SCOPED : 0;
        break;
    case SETS_WAIT_EXP:
        statement->wait_exp = (uint8_t)value;
        break;
    case SETS_WAIT_VA_VDST:
        statement->wait_va_vdst = (uint8_t)value;
        break;
    case SETS_WAIT_VM_VSRC:
        statement->wait_vm_vsrc = (uint8_t)value;
        break;
    }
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
    if (has_value)
        WLS_TRY(read_value(statement, row, &value));
    keep_value(statement, row->effect, value);
    statement->modifier_bits |= row->bits;
    return wls_add_modifier(statement, (wls_modifier){name, row->groups, row->with});
}
