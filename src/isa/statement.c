/* Reads a mnemonic, and sorts what follows it into operands and modifiers. */
#include "isa/statement.h"

#include "isa/number.h"

#include <locale.h>
#include <stdlib.h>

enum {
    LONGEST_WORD = 63,
};

static inline bool take_suffix(wls_text *name, const char *suffix)
{
    size_t size = strlen(suffix);
    if (name->size <= size || memcmp(name->data + name->size - size, suffix, size) != 0)
        return false;
    name->size -= size;
    return true;
}

static inline wls_text without_suffix(wls_statement *statement, wls_text name)
{
    statement->with = take_suffix(&name, "_dpp")    ? WLS_WITH_DPP
                      : take_suffix(&name, "_sdwa") ? WLS_WITH_SDWA
                                                    : 0;
    statement->is_e64 = take_suffix(&name, "_e64");
    statement->is_e32 = !statement->is_e64 && take_suffix(&name, "_e32");
    return name;
}

/* `lower` has room for LONGEST_WORD characters. */
static wls_text normal_name(wls_statement *statement, char *lower)
{
    size_t size = WLS_MIN(statement->name.size, LONGEST_WORD);
    for (size_t i = 0; i < size; i++)
        lower[i] = wls_lower(statement->name.data[i]);
    return without_suffix(statement, (wls_text){lower, size});
}

wls_status wls_unknown_mnemonic(wls_statement *statement)
{
    char lower[LONGEST_WORD];
    wls_text name = normal_name(statement, lower);
    const char *here = statement->target->processor->name;
    wls_text typed = {statement->name.data, WLS_MIN(statement->name.size, LONGEST_WORD)};
    wls_opcode opcode;
    wls_target narrow = {.processor = statement->target->processor, .wave_size = 32};
    if (wls_find_opcode(name, wls_target_isa(&narrow), &opcode))
        return wls_fail(statement->error, WLS_ERR_UNSUPPORTED,
                        "`%.*s` exists only in wave32 code (--wave32)", WLS_SHOW(typed));
    const wls_processor *other;
    for (size_t i = 0; (other = wls_processor_at(i)); i++)
        if (wls_find_opcode(name, 1u << other->isa, &opcode))
            return wls_fail(statement->error, WLS_ERR_UNSUPPORTED,
                            "%s has no instruction `%.*s`; it exists on other targets, such as %s",
                            here, WLS_SHOW(typed), other->name);
    const char *nearest = wls_nearest_mnemonic(name, statement->isa);
    if (nearest)
        return wls_fail(statement->error, WLS_ERR_UNSUPPORTED,
                        "unknown instruction `%.*s`; did you mean `%s`?", WLS_SHOW(typed), nearest);
    return wls_fail(statement->error, WLS_ERR_UNSUPPORTED, "unknown instruction `%.*s`",
                    WLS_SHOW(typed));
}

/* Compilers print a mnemonic in lower case with a space after it, so that is tried first. */
static wls_status read_mnemonic(wls_statement *statement)
{
    wls_cursor *cursor = &statement->cursor;
    wls_skip_blanks(cursor);
    const char *space = memchr(cursor->at, ' ', (size_t)(cursor->end - cursor->at));
    statement->name = wls_text_between(cursor->at, space ? space : cursor->end);
    if (wls_find_opcode(without_suffix(statement, statement->name), statement->isa,
                        &statement->opcode)) {
        cursor->at += statement->name.size;
        return WLS_OK;
    }
    statement->name = wls_take_word(cursor);
    if (statement->name.size == 0)
        return wls_expected(statement, "an instruction");
    char lower[LONGEST_WORD];
    bool is_known =
        wls_find_opcode(normal_name(statement, lower), statement->isa, &statement->opcode);
    return is_known ? WLS_OK : WLS_ERR_UNSUPPORTED;
}

static inline void set_integer(wls_token *token)
{
    token->operand.kind = WLS_OPERAND_CONSTANT;
    token->operand.value = (int32_t)token->integer;
    token->fits = WLS_TAKES_CONSTANT;
    token->syntax = WLS_INTEGER;
}

static bool is_at_float(wls_cursor cursor)
{
    cursor.at += wls_peek(&cursor, 0) == '-';
    wls_skip_blanks(&cursor);
    bool is_hex = wls_lower(wls_peek(&cursor, 1)) == 'x';
    if (!wls_is_digit(wls_peek(&cursor, wls_peek(&cursor, 0) == '.')))
        return false;
    for (char c; wls_is_word_character(c = wls_lower(wls_peek(&cursor, 0))); cursor.at++)
        if (c == '.' || c == (is_hex ? 'p' : 'e'))
            return true;
    return false;
}

static wls_status read_magnitude(wls_statement *statement, double *value)
{
    wls_cursor *cursor = &statement->cursor;
    const char *at = cursor->at;
    if (wls_peek(cursor, 1) == '.' && wls_is_digit(wls_peek(cursor, 2)) &&
        !wls_is_word_character(wls_peek(cursor, 3))) { /* the usual 1.0 or 0.5 */
        *value = (double)((at[0] - '0') * 10 + (at[2] - '0')) / 10;
        cursor->at += 3;
        return WLS_OK;
    }
    char digits[LONGEST_WORD + 1] = {0}, *end;
    memcpy(digits, at, WLS_MIN((size_t)(cursor->end - at), LONGEST_WORD));
    /* The caller's locale may write its decimal point as a comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        wls_out_of_memory();
    *value = strtod_l(digits, &end, plain);
    freelocale(plain);
    if (wls_is_word_character(*end))
        return wls_expected(statement, "a number");
    cursor->at += end - digits;
    return WLS_OK;
}

static wls_status read_float(wls_statement *statement, wls_token *token)
{
    bool is_negative = wls_take(&statement->cursor, '-');
    double value = 0;
    WLS_TRY(read_magnitude(statement, &value));
    value = is_negative ? -value : value;
    set_integer(token);
    float narrow = (float)value;
    memcpy(&token->operand.value, &narrow, sizeof narrow);
    memcpy(&token->integer, &value, sizeof value);
    token->syntax = WLS_FLOAT;
    token->is_float = true;
    return WLS_OK;
}

/* Between the bars of |x|, a bar ends the expression instead of being an operator. */
static wls_status read_constant(wls_statement *statement, wls_token *token, bool is_in_bars)
{
    wls_cursor *cursor = &statement->cursor;
    const char *start = cursor->at;
    if (is_at_float(*cursor))
        return read_float(statement, token);
    const char *bar = is_in_bars ? memchr(start, '|', (size_t)(cursor->end - start)) : NULL;
    wls_cursor inside = {start, bar ? bar : cursor->end};
    wls_evaluation evaluation = wls_take_number(&inside, &token->integer);
    if (evaluation == WLS_EXPRESSION_INVALID)
        return wls_expected(statement, "an operand");
    cursor->at = inside.at;
    set_integer(token);
    if (evaluation == WLS_EXPRESSION_SYMBOLIC) {
        token->operand.kind = WLS_OPERAND_SYMBOL;
        token->fits |= WLS_TAKES_NAME;
        if (memchr(start, '@', (size_t)(cursor->at - start)))
            token->syntax = WLS_FORCED_LITERAL;
    }
    return WLS_OK;
}

/* Takes `name(`. */
static bool take_call(wls_cursor *cursor, const char *name)
{
    if (wls_lower(wls_peek(cursor, 0)) != name[0])
        return false;
    wls_cursor ahead = *cursor;
    if (!wls_text_is_ignoring_case(wls_take_word(&ahead), name) || !wls_take(&ahead, '('))
        return false;
    *cursor = ahead;
    return true;
}

/* A minus sign negates a register or an absolute value; before anything else it is arithmetic. */
static bool take_negation(wls_statement *statement)
{
    wls_cursor before = statement->cursor;
    if (!wls_take(&statement->cursor, '-'))
        return false;
    wls_cursor after = statement->cursor;
    wls_token ignored = {0};
    bool is_register;
    wls_read_registers(statement, &ignored, &is_register);
    wls_cursor ahead = after;
    bool negates = is_register || wls_peek(&after, 0) == '|' || take_call(&ahead, "abs");
    statement->cursor = negates ? after : before;
    return negates;
}

/* An operand other than a plain register: -|v1|, sext(v2), neg(abs(1.0)), lit(4), a constant. */
static wls_status read_wrapped(wls_statement *statement, wls_token *token)
{
    wls_cursor *cursor = &statement->cursor;
    bool is_negated = take_negation(statement);
    bool is_extended = take_call(cursor, "sext");
    bool is_in_neg = take_call(cursor, "neg"), is_in_abs = take_call(cursor, "abs");
    int open = is_extended + is_in_neg + is_in_abs;
    bool is_in_bars = wls_take(cursor, '|');
    bool is_altered = is_negated || open > 0 || is_in_bars;
    bool is_forced = take_call(cursor, "lit") || take_call(cursor, "lit64");
    bool is_register = false;
    if (is_altered)
        WLS_TRY(wls_read_registers(statement, token, &is_register));
    if (!is_register)
        WLS_TRY(read_constant(statement, token, is_in_bars));
    if (is_forced && !wls_take(cursor, ')'))
        return wls_expected(statement, "`)`");
    if (is_in_bars && !wls_take(cursor, '|'))
        return wls_expected(statement, "`|`");
    for (; open > 0; open--)
        if (!wls_take(cursor, ')'))
            return wls_expected(statement, "`)`");
    if (is_forced)
        token->syntax = WLS_FORCED_LITERAL;
    token->operand.use |= (is_negated != is_in_neg ? WLS_NEGATED : 0) |
                          (is_in_abs || is_in_bars ? WLS_ABSOLUTE : 0) |
                          (is_extended ? WLS_SIGN_EXTENDED : 0);
    if (!is_altered || !is_register) /* the assembler folds the sign into a constant */
        return WLS_OK;
    uint16_t with = is_extended && !statement->is_e64 && !statement->with ? WLS_WITH_SDWA : 0;
    wls_text text = wls_text_trim(wls_text_between(token->start, cursor->at));
    return wls_add_modifier(statement, (wls_modifier){text, WLS_GROUP_SIGN, with});
}

static wls_status start_token(wls_statement *statement, wls_token **token)
{
    if (statement->token_count == WLS_MOST_TOKENS)
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "too many operands for `%.*s`",
                        WLS_SHOW(statement->name));
    *token = &statement->tokens[statement->token_count];
    **token = (wls_token){.start = statement->cursor.at, .widths = UINT32_MAX};
    return WLS_OK;
}

static void finish_token(wls_statement *statement, wls_token *token)
{
    token->end = statement->cursor.at;
    while (wls_is_blank(token->end[-1]))
        token->end--;
    statement->token_count++;
}

/* From gfx10 an image's addresses may lie anywhere: the non-sequential address (NSA) form. */
static wls_status read_address_list(wls_statement *statement)
{
    unsigned first = statement->token_count;
    do {
        wls_token *token;
        bool is_register;
        WLS_TRY(start_token(statement, &token));
        WLS_TRY(wls_read_registers(statement, token, &is_register));
        if (!is_register || token->fits != WLS_TAKES_VGPR) {
            statement->cursor.at = token->start;
            return wls_expected(statement, "a VGPR");
        }
        token->list_goes_on = true;
        finish_token(statement, token);
    } while (wls_take(&statement->cursor, ','));
    statement->tokens[statement->token_count - 1].list_goes_on = false;
    statement->tokens[first].fits = WLS_TAKES_LIST;
    statement->operand_count++;
    return wls_take(&statement->cursor, ']') ? WLS_OK : wls_expected(statement, "`]`");
}

static bool is_at_target(const wls_statement *statement)
{
    const wls_form *form = statement->any_form;
    return statement->operand_count < form->slot_count &&
           wls_slots[form->first_slot + statement->operand_count].role == WLS_ROLE_TARGET;
}

static wls_status read_item(wls_statement *statement)
{
    if (statement->any_form->encoding == WLS_IMAGE && statement->operand_count == 1 &&
        wls_target_in(statement->target, WLS_RDNA) && wls_take(&statement->cursor, '['))
        return read_address_list(statement);
    wls_token *token;
    WLS_TRY(start_token(statement, &token));
    bool found = false;
    if (statement->any_form->traits & WLS_IS_SALU) {
        WLS_TRY(wls_read_immediate(statement, &token->integer, &found));
        if (found)
            set_integer(token);
    }
    if (!found && !is_at_target(statement))
        WLS_TRY(wls_read_registers(statement, token, &found));
    if (!found && wls_is_letter(*statement->cursor.at) &&
        !(statement->any_form->traits & WLS_IS_SALU)) {
        WLS_TRY(wls_read_modifier(statement, &found));
        if (found)
            return WLS_OK;
    }
    if (!found)
        WLS_TRY(read_wrapped(statement, token));
    finish_token(statement, token);
    statement->operand_count++;
    return WLS_OK;
}

/* Up to three digits, or else a number that is out of every range. */
static inline unsigned take_index(wls_cursor *cursor)
{
    unsigned index = (unsigned)(wls_peek(cursor, 0) - '0');
    if (index > 9)
        return UINT16_MAX;
    cursor->at++;
    /* Between brackets a leading zero would mean octal. */
    for (; index - 1 < 99 && wls_is_digit(wls_peek(cursor, 0)); cursor->at++)
        index = index * 10 + (unsigned)(*cursor->at - '0');
    return index;
}

/* v4, s[2:3], a[0:15] */
static inline bool take_plain_registers(wls_cursor *cursor, const wls_register_file *file,
                                        wls_token *token)
{
    cursor->at++;
    bool is_range = wls_peek(cursor, 0) == '[';
    cursor->at += is_range;
    unsigned first = take_index(cursor), last = first;
    if (is_range) {
        if (wls_peek(cursor, 0) != ':')
            return false;
        cursor->at++;
        last = take_index(cursor);
        if (wls_peek(cursor, 0) != ']' || last - first >= WLS_WIDEST_TUPLE ||
            first & (wls_tuple_alignment(file, last - first + 1) - 1))
            return false;
        cursor->at++;
    }
    wls_set_registers(token, file->first + first, last - first + 1, file->fits);
    return last < file->size &&
           (cursor->at == cursor->end || *cursor->at == ',' || *cursor->at == ' ');
}

/* The fast way through a run of operands as compilers print most of them. It stops, with no
 * error, at anything else; read_item takes every form, these included. */
static void read_plain_operands(wls_statement *statement)
{
    wls_cursor cursor = statement->cursor;
    const wls_register_file *files = statement->files;
    bool may_be_named = statement->any_form->encoding != WLS_SOPP;
    wls_token *token = &statement->tokens[statement->token_count], *first = token;
    for (; token < statement->tokens + WLS_MOST_TOKENS && cursor.at < cursor.end; token++) {
        wls_cursor ahead = cursor;
        char c = *ahead.at;
        *token = (wls_token){.start = ahead.at, .widths = UINT32_MAX};
        if (c <= '9') {
            if (!wls_take_plain_number(&ahead, &token->integer))
                break;
            set_integer(token);
        } else if ((c == 'v' || c == 's' || c == 'a') && wls_peek(&ahead, 1) < 'a') {
            int file = c == 'v' ? WLS_VGPRS : c == 's' ? WLS_SGPRS : WLS_AGPRS;
            if (!take_plain_registers(&ahead, &files[file], token))
                break;
        } else if (!may_be_named || !wls_take_common_name(statement->target, &ahead, token)) {
            break;
        }
        token->end = ahead.at;
        cursor = ahead;
        if (cursor.end - cursor.at > 2 && memcmp(cursor.at, ", ", 2) == 0 && cursor.at[2] > '/')
            cursor.at += 2;
        else
            wls_take(&cursor, ',');
    }
    statement->cursor = cursor;
    statement->token_count += (uint8_t)(token - first);
    statement->operand_count += (uint8_t)(token - first);
}

/* Up to LLVM 14, a buffer load to LDS named a result register that it does not write. */
static void drop_unused_result(wls_statement *statement)
{
    if (statement->with & WLS_WITH_LDS && statement->any_form->encoding == WLS_BUFFER &&
        statement->operand_count == 4 && statement->tokens[0].fits == WLS_TAKES_VGPR) {
        statement->operand_count--;
        statement->token_count--;
        memmove(statement->tokens, statement->tokens + 1,
                statement->token_count * sizeof(wls_token));
    }
}

wls_status wls_read_statement(wls_statement *statement, const wls_target *target,
                              const wls_cursor *cursor, wls_error *error)
{
    size_t cleared = offsetof(wls_statement, is_e32);
    memset((char *)statement + cleared, 0, offsetof(wls_statement, tokens) - cleared);
    statement->target = target;
    statement->error = error;
    statement->cursor = *cursor;
    statement->isa = wls_target_isa(target);
    statement->files = wls_register_files(target);
    WLS_TRY(read_mnemonic(statement));
    const wls_form *form = statement->any_form = &wls_forms[statement->opcode.choices->form];
    /* A label may look like a register, and so does an image's modifier `a16`. */
    bool may_be_plain = !(form->traits & WLS_IS_CONTROL) && form->encoding != WLS_IMAGE;
    wls_cursor *rest = &statement->cursor;
    for (wls_skip_blanks(rest);; wls_take(rest, ',')) {
        if (may_be_plain)
            read_plain_operands(statement);
        if (rest->at == rest->end || *rest->at == ':')
            break;
        WLS_TRY(read_item(statement));
    }
    drop_unused_result(statement);
    return WLS_OK;
}
