/* Reads a mnemonic, and sorts what follows it into operands and modifiers. */
#include "isa/statement.h"

#include "isa/expression.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>

enum {
    LONGEST_WORD = 63,
    LONGEST_QUOTE = 40,
};

wls_status wls_expected(wls_statement *statement, const char *what)
{
    wls_text rest = wls_text_between(statement->cursor.at, statement->cursor.end);
    if (rest.size == 0)
        return wls_fail(statement->error, WLS_ERR_MALFORMED, "expected %s at the end of `%.*s`",
                        what, WLS_SHOW(statement->name));
    rest.size = WLS_MIN(rest.size, LONGEST_QUOTE);
    return wls_fail(statement->error, WLS_ERR_MALFORMED, "expected %s, but found `%.*s`", what,
                    WLS_SHOW(rest));
}

/* Leaves the cursor where it was if there is no expression. */
static wls_evaluation take_expression(wls_cursor *cursor, int64_t *value)
{
    wls_text rest = wls_text_between(cursor->at, cursor->end);
    wls_evaluation evaluation = wls_take_expression(&rest, NULL, value);
    if (evaluation != WLS_EXPRESSION_INVALID)
        cursor->at = rest.data;
    return evaluation;
}

wls_status wls_read_number(wls_statement *statement, const char *what, int64_t least, int64_t most,
                           int64_t *value)
{
    const char *start = statement->cursor.at;
    wls_evaluation evaluation = take_expression(&statement->cursor, value);
    if (evaluation == WLS_EXPRESSION_INVALID)
        return wls_expected(statement, what);
    if (evaluation == WLS_EXPRESSION_SYMBOLIC) {
        wls_text text = wls_text_trim(wls_text_between(start, statement->cursor.at));
        return wls_fail(statement->error, WLS_ERR_NEEDS_LLVM,
                        "the value of `%.*s` is needed for %s", WLS_SHOW(text), what);
    }
    if (*value < least || *value > most)
        return wls_fail(statement->error, WLS_ERR_MALFORMED,
                        "%" PRId64 " is out of range for %s on %s (%" PRId64 " to %" PRId64 ")",
                        *value, what, statement->target->processor->name, least, most);
    return WLS_OK;
}

static bool take_suffix(wls_text *name, const char *suffix)
{
    size_t size = strlen(suffix);
    if (name->size <= size || memcmp(name->data + name->size - size, suffix, size) != 0)
        return false;
    name->size -= size;
    return true;
}

static wls_status unknown_mnemonic(const wls_statement *statement, wls_text name)
{
    const char *here = statement->target->processor->name;
    wls_text typed = {statement->name.data, WLS_MIN(statement->name.size, LONGEST_WORD)};
    wls_opcode opcode;
    const wls_processor *other;
    for (size_t i = 0; (other = wls_processor_at(i)); i++)
        if (wls_find_opcode(name, 1u << other->isa, &opcode))
            return wls_fail(statement->error, WLS_ERR_UNSUPPORTED,
                            "%s has no instruction `%.*s`; it exists on other targets, such as %s",
                            here, WLS_SHOW(typed), other->name);
    const char *nearest = wls_nearest_mnemonic(name, wls_target_isa(statement->target));
    if (nearest)
        return wls_fail(statement->error, WLS_ERR_UNSUPPORTED,
                        "unknown instruction `%.*s`; did you mean `%s`?", WLS_SHOW(typed), nearest);
    return wls_fail(statement->error, WLS_ERR_UNSUPPORTED, "unknown instruction `%.*s`",
                    WLS_SHOW(typed));
}

static wls_status read_mnemonic(wls_statement *statement)
{
    wls_skip_blanks(&statement->cursor);
    statement->name = wls_take_word(&statement->cursor);
    if (statement->name.size == 0)
        return wls_expected(statement, "an instruction");
    char lower[LONGEST_WORD];
    wls_text name = {lower, WLS_MIN(statement->name.size, sizeof lower)};
    for (size_t i = 0; i < name.size; i++)
        lower[i] = wls_lower(statement->name.data[i]);
    if (take_suffix(&name, "_dpp"))
        statement->with = WLS_WITH_DPP;
    else if (take_suffix(&name, "_sdwa"))
        statement->with = WLS_WITH_SDWA;
    statement->is_e64 = take_suffix(&name, "_e64");
    statement->is_e32 = !statement->is_e64 && take_suffix(&name, "_e32");
    if (!wls_find_opcode(name, wls_target_isa(statement->target), &statement->opcode))
        return unknown_mnemonic(statement, name);
    statement->any_form = &wls_forms[statement->opcode.choices->form];
    return WLS_OK;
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

static wls_status read_float(wls_statement *statement, wls_token *token)
{
    wls_cursor *cursor = &statement->cursor;
    bool is_negative = wls_take(cursor, '-');
    char digits[LONGEST_WORD + 1] = {0}, *end;
    memcpy(digits, cursor->at, WLS_MIN((size_t)(cursor->end - cursor->at), LONGEST_WORD));
    /* The caller's locale may write its decimal point as a comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        wls_out_of_memory();
    float value = strtof_l(digits, &end, plain);
    freelocale(plain);
    if (wls_is_word_character(*end))
        return wls_expected(statement, "a number");
    cursor->at += end - digits;
    value = is_negative ? -value : value;
    memcpy(&token->operand.value, &value, sizeof value);
    token->syntax = WLS_FLOAT;
    return WLS_OK;
}

/* Between the bars of |x|, a bar ends the expression instead of being an operator. */
static wls_status read_constant(wls_statement *statement, wls_token *token, bool is_in_bars)
{
    wls_cursor *cursor = &statement->cursor;
    const char *start = cursor->at;
    token->operand.kind = WLS_OPERAND_CONSTANT;
    token->fits = WLS_TAKES_CONSTANT;
    if (is_at_float(*cursor))
        return read_float(statement, token);
    const char *bar = is_in_bars ? memchr(start, '|', (size_t)(cursor->end - start)) : NULL;
    wls_cursor inside = {start, bar ? bar : cursor->end};
    wls_evaluation evaluation = take_expression(&inside, &token->integer);
    if (evaluation == WLS_EXPRESSION_INVALID)
        return wls_expected(statement, "an operand");
    cursor->at = inside.at;
    token->operand.value = (int32_t)token->integer;
    token->syntax = WLS_INTEGER;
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
    int open = is_extended + take_call(cursor, "neg");
    open += take_call(cursor, "abs");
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
    token->operand.use |= is_altered ? WLS_ALTERED : 0;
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
    **token = (wls_token){.start = statement->cursor.at, .widths = UINT32_MAX, .list_size = 1};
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
        finish_token(statement, token);
    } while (wls_take(&statement->cursor, ','));
    statement->tokens[first].list_size = (uint8_t)(statement->token_count - first);
    statement->tokens[first].fits = WLS_TAKES_LIST;
    statement->operand_count++;
    return wls_take(&statement->cursor, ']') ? WLS_OK : wls_expected(statement, "`]`");
}

/* A label may look like a register. */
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
    if (!is_at_target(statement))
        WLS_TRY(wls_read_registers(statement, token, &found));
    if (!found && wls_is_letter(*statement->cursor.at) &&
        !(statement->any_form->traits & WLS_IS_SALU)) {
        WLS_TRY(wls_read_modifier(statement, &found));
        if (found)
            return WLS_OK;
    }
    if (!found && statement->any_form->traits & WLS_IS_SALU) {
        WLS_TRY(wls_read_immediate(statement, &token->integer, &found));
        if (found) {
            token->operand =
                (wls_operand){.kind = WLS_OPERAND_CONSTANT, .value = (int32_t)token->integer};
            token->fits = WLS_TAKES_CONSTANT;
        }
    }
    if (!found)
        WLS_TRY(read_wrapped(statement, token));
    finish_token(statement, token);
    statement->operand_count++;
    return WLS_OK;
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

wls_status wls_read_statement(wls_statement *statement, const wls_target *target, wls_cursor cursor,
                              wls_error *error)
{
    memset(statement, 0, offsetof(wls_statement, tokens));
    statement->target = target;
    statement->error = error;
    statement->cursor = cursor;
    WLS_TRY(read_mnemonic(statement));
    wls_cursor *rest = &statement->cursor;
    for (wls_skip_blanks(rest); rest->at < rest->end && *rest->at != ':'; wls_take(rest, ','))
        WLS_TRY(read_item(statement));
    drop_unused_result(statement);
    return WLS_OK;
}
