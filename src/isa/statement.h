/* An instruction's text, read but not yet matched with a form. Private to this folder.
 *
 * Reading (statement.c, modifier.c, immediate.c) sorts the text into operands and modifiers.
 * Matching (match.c) picks the form that they fit, and operation.c builds the result from both. */
#ifndef WLS_ISA_STATEMENT_H
#define WLS_ISA_STATEMENT_H

#include "isa/cursor.h"
#include "isa/table.h"

enum {
    WLS_MOST_TOKENS = 18, /* an image instruction with 13 addresses has 16 */
    WLS_MOST_MODIFIERS = 16,
    WLS_WIDEST_TUPLE = 32,
};

typedef enum wls_constant_syntax {
    WLS_NO_CONSTANT,
    WLS_INTEGER,
    WLS_FLOAT,
    WLS_FORCED_LITERAL, /* lit(), or a relocation */
} wls_constant_syntax;

/* One printed operand, or one entry of an NSA list. */
typedef struct wls_token {
    wls_operand operand; /* without its role, WLS_READ or WLS_WRITE */
    int64_t integer;     /* a constant before it is cut to 32 bits; a double's bits */
    const char *start, *end;
    uint32_t widths; /* as in a slot, which must share a bit of these and of `fits` */
    uint16_t fits;
    uint8_t syntax;    /* wls_constant_syntax */
    bool is_float;     /* even within lit() */
    bool list_goes_on; /* the next token belongs to the same list */
} wls_token;

/* Kinds of modifier; a form takes all of a kind or none. */
enum {
    WLS_GROUP_CACHE = 1 << 0,
    WLS_GROUP_OFFSET = 1 << 1,
    WLS_GROUP_DS = 1 << 2,
    WLS_GROUP_BUFFER = 1 << 3,
    WLS_GROUP_FLAT = 1 << 4,
    WLS_GROUP_IMAGE = 1 << 5,
    WLS_GROUP_EXPORT = 1 << 6,
    WLS_GROUP_SIGN = 1 << 7,   /* neg, abs and sext on a register */
    WLS_GROUP_OUTPUT = 1 << 8, /* clamp, mul, div */
    WLS_GROUP_SELECT = 1 << 9, /* op_sel and its kin */
    WLS_GROUP_MATRIX = 1 << 10,
    WLS_GROUP_DPP = 1 << 11,
    WLS_GROUP_LANES = 1 << 12, /* fi, bound_ctrl */
    WLS_GROUP_SDWA = 1 << 13,
    WLS_GROUP_INTERP = 1 << 14,
    WLS_GROUP_LDSDIR = 1 << 15,
    WLS_GROUP_BITOP = 1 << 16,
};

typedef struct wls_modifier {
    wls_text name;
    uint32_t groups; /* it suits a form that takes any of these */
    uint16_t with;
} wls_modifier;

/* Registers that go by a letter and a number. The size is 0 where the target has none. */
typedef struct wls_register_file {
    uint16_t first, size, fits;
} wls_register_file;

enum {
    WLS_VGPRS,
    WLS_SGPRS,
    WLS_AGPRS,
    WLS_TTMPS,
    WLS_FILE_COUNT
};

typedef struct wls_statement {
    const wls_target *target;
    const wls_register_file *files;
    wls_isas isa;
    wls_error *error;
    wls_cursor cursor;
    wls_opcode opcode;
    const wls_form *any_form; /* for what all the mnemonic's forms share */
    wls_text name;            /* the mnemonic as it was typed */
    /* Reading clears the fields from here to `tokens`, and fills in what it counts of the rest. */
    bool is_e32, is_e64;
    bool has_op_sel_hi;
    uint16_t with;
    uint8_t op_sel, op_sel_hi, offset1, format_a, format_b, dmask;
    uint8_t wait_exp, wait_va_vdst, wait_vm_vsrc; /* 0 unless given, as in the machine word */
    uint8_t operand_count;                        /* a list counts once */
    uint8_t token_count, modifier_count, field_count;
    uint32_t modifier_bits;
    uint16_t hidden_reads; /* WLS_FORM bits, for the registers behind vccz and the like */
    int32_t offset;
    wls_token tokens[WLS_MOST_TOKENS];
    wls_modifier modifiers[WLS_MOST_MODIFIERS];
    wls_field fields[WLS_MOST_MODIFIERS + 1]; /* as they were typed */
} wls_statement;

/* A word in lower case, padded with NULs so that it compares as a block. Longer words are cut. */
typedef struct wls_keyword {
    char letters[32];
} wls_keyword;

static inline wls_keyword wls_keyword_of(wls_text word)
{
    wls_keyword keyword = {{0}};
    memcpy(keyword.letters, word.data, WLS_MIN(word.size, sizeof keyword.letters));
    for (size_t i = 0; i < sizeof keyword.letters; i++) /* a fixed count, to be vectorized */
        keyword.letters[i] = wls_lower(keyword.letters[i]);
    return keyword;
}

static inline bool wls_same_keyword(const wls_keyword *a, const wls_keyword *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* Reads up to the end of the text, or up to the `::` of a VOPD pair. WLS_ERR_UNSUPPORTED comes
 * with no message: wls_unknown_mnemonic makes it, which takes a search of the whole table. */
wls_status wls_read_statement(wls_statement *statement, const wls_target *target,
                              const wls_cursor *cursor, wls_error *error);
wls_status wls_unknown_mnemonic(wls_statement *statement);

/* WLS_FILE_COUNT of them. */
const wls_register_file *wls_register_files(const wls_target *target);
/* The fast way to take vcc_lo, off and the few other names that compilers print often. */
bool wls_take_common_name(const wls_target *target, wls_cursor *cursor, wls_token *token);
/* If a register or a list of them comes next, reads it and sets `found`. */
wls_status wls_read_registers(wls_statement *statement, wls_token *token, bool *found);
/* Likewise for a modifier. */
wls_status wls_read_modifier(wls_statement *statement, bool *found);
wls_status wls_add_modifier(wls_statement *statement, wls_modifier modifier);
wls_status wls_unknown_modifier(const wls_statement *statement, wls_text name);
/* The WLS_GROUP bits that a form takes. */
uint32_t wls_modifier_groups(const wls_form *form);
/* Likewise for hwreg(), the terms of a wait, and the other spellings of a 16-bit field. */
wls_status wls_read_immediate(wls_statement *statement, int64_t *value, bool *found);
/* "mrt0" is 0, "pos0" is 12. */
bool wls_export_target(wls_text name, int32_t *number);

/* The first form that fits, which is the one that the assembler would choose. */
wls_status wls_match_form(const wls_statement *statement, const wls_form **form);

static inline void wls_set_registers(wls_token *token, unsigned first, unsigned count,
                                     uint16_t fits)
{
    token->operand.kind = WLS_OPERAND_REGISTERS;
    token->operand.registers = (wls_registers){(uint16_t)first, (uint16_t)count};
    token->widths = 1u << (count - 1);
    token->fits = fits;
}

/* What the number of a tuple's first register must be a multiple of. */
static inline unsigned wls_tuple_alignment(const wls_register_file *file, unsigned count)
{
    return file->fits != WLS_TAKES_SGPR ? 1 : count > 2 ? 4 : count;
}

static inline wls_text wls_token_text(const wls_token *token)
{
    return wls_text_between(token->start, token->end);
}

/* Whether the text leaves out the form's optional operands. */
static inline bool wls_omits_operands(const wls_statement *statement, const wls_form *form)
{
    return statement->operand_count < form->slot_count;
}

#endif
