/* Operators, their precedence and their results follow llvm/lib/MC/MCParser/AsmParser.cpp and
 * MCExpr.cpp, which differ from C: & | ^ bind tighter than + -, and a true comparison is -1. */
#include "isa/expression.h"

#include "isa/cursor.h"

enum {
    DEEPEST_NESTING = 100
};

typedef struct evaluator {
    wls_cursor cursor;
    const wls_symbols *symbols;
    unsigned depth;
    bool is_symbolic, is_invalid;
} evaluator;

#define PAIR(a, b) ((a) << 8 | (b))

static int precedence(int sign)
{
    switch (sign) {
    case PAIR('|', '|'):
        return 1;
    case PAIR('&', '&'):
        return 2;
    case PAIR('=', '='):
    case PAIR('!', '='):
    case PAIR('<', '>'):
    case PAIR('<', '='):
    case PAIR('>', '='):
    case '<':
    case '>':
        return 3;
    case '+':
    case '-':
        return 4;
    case '|':
    case '^':
    case '&':
    case '!':
        return 5;
    case '*':
    case '/':
    case '%':
    case PAIR('<', '<'):
    case PAIR('>', '>'):
        return 6;
    default:
        return 0;
    }
}

static uint64_t fail(evaluator *state)
{
    state->is_invalid = true;
    return 0;
}

static uint64_t divide(evaluator *state, int sign, int64_t a, int64_t b)
{
    if (b == 0)
        return state->is_symbolic ? 0 : fail(state);
    if (b == -1) /* the one quotient that can overflow */
        return sign == '/' ? 0 - (uint64_t)a : 0;
    return (uint64_t)(sign == '/' ? a / b : a % b);
}

static uint64_t truth(bool holds)
{
    return holds ? UINT64_MAX : 0;
}

static uint64_t apply(evaluator *state, int sign, uint64_t a, uint64_t b)
{
    switch (sign) {
    case PAIR('|', '|'):
        return a || b;
    case PAIR('&', '&'):
        return a && b;
    case PAIR('=', '='):
        return truth(a == b);
    case PAIR('!', '='):
    case PAIR('<', '>'):
        return truth(a != b);
    case PAIR('<', '='):
        return truth((int64_t)a <= (int64_t)b);
    case PAIR('>', '='):
        return truth((int64_t)a >= (int64_t)b);
    case '<':
        return truth((int64_t)a < (int64_t)b);
    case '>':
        return truth((int64_t)a > (int64_t)b);
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '|':
        return a | b;
    case '^':
        return a ^ b;
    case '&':
        return a & b;
    case '!':
        return a | ~b;
    case '*':
        return a * b;
    case PAIR('<', '<'):
        return a << (b & 63);
    case PAIR('>', '>'):
        return a >> (b & 63);
    default:
        return divide(state, sign, (int64_t)a, (int64_t)b);
    }
}

static uint64_t take_number(evaluator *state)
{
    wls_cursor *cursor = &state->cursor;
    unsigned base = *cursor->at == '0' ? 8 : 10;
    char prefix = wls_lower(wls_peek(cursor, 1));
    unsigned prefixed = base != 8 ? 0 : prefix == 'x' ? 16 : prefix == 'b' ? 2 : 0;
    if (wls_digit_value(wls_peek(cursor, 2)) < prefixed) {
        base = prefixed;
        cursor->at += 2;
    }
    uint64_t value = 0;
    for (unsigned digit; (digit = wls_digit_value(wls_peek(cursor, 0))) < base; cursor->at++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return fail(state);
    wls_text suffix = wls_take_word(cursor);
    if (suffix.size == 0)
        return value;
    if (wls_text_is(suffix, "b") || wls_text_is(suffix, "f")) { /* a numbered label */
        state->is_symbolic = true;
        return 0;
    }
    suffix = wls_text_after(suffix, wls_lower(suffix.data[0]) == 'u');
    bool is_c_suffix = suffix.size == 0 || wls_text_is_ignoring_case(suffix, "l") ||
                       wls_text_is_ignoring_case(suffix, "ll");
    return is_c_suffix ? value : fail(state);
}

static uint64_t take_character(evaluator *state)
{
    static const char escapes[] = "tnbfr", meanings[] = "\t\n\b\f\r";
    wls_cursor *cursor = &state->cursor;
    int is_escaped = wls_peek(cursor, 1) == '\\';
    if (wls_peek(cursor, 2 + is_escaped) != '\'')
        return fail(state);
    char c = cursor->at[1 + is_escaped];
    const char *escape = is_escaped ? strchr(escapes, c) : NULL;
    cursor->at += 3 + is_escaped;
    return (uint8_t)(escape ? meanings[escape - escapes] : c);
}

static uint64_t take_binary(evaluator *state, int lowest);

/* The functions of AMDGPUMCExpr.cpp. All but max, or and lit depend on the target. */
static uint64_t take_call(evaluator *state, wls_text name)
{
    bool is_max = wls_text_is(name, "max");
    uint64_t value = take_binary(state, 1);
    while (!state->is_invalid && wls_take(&state->cursor, ',')) {
        uint64_t next = take_binary(state, 1);
        value = is_max ? (uint64_t)WLS_MAX((int64_t)value, (int64_t)next) : value | next;
    }
    if (!is_max && !wls_text_is(name, "or") && !wls_text_starts_with(name, "lit"))
        state->is_symbolic = true;
    return wls_take(&state->cursor, ')') ? value : fail(state);
}

static bool is_function(wls_text name)
{
    static const char *const functions[] = {"max",     "or",         "lit",       "lit64",
                                            "alignto", "extrasgprs", "occupancy", "totalnumvgprs"};
    for (size_t i = 0; i < WLS_COUNT_OF(functions); i++)
        if (wls_text_is(name, functions[i]))
            return true;
    return false;
}

static uint64_t take_symbol(evaluator *state)
{
    wls_cursor *cursor = &state->cursor;
    wls_text name = wls_take_word(cursor);
    if (name.size == 0) {
        const char *close =
            wls_peek(cursor, 0) == '"'
                ? memchr(cursor->at + 1, '"', (size_t)(cursor->end - cursor->at - 1))
                : NULL;
        if (!close)
            return fail(state);
        name = wls_text_between(cursor->at + 1, close);
        cursor->at = close + 1;
    }
    if (is_function(name) && wls_take(cursor, '('))
        return take_call(state, name);
    bool is_relocated = false;
    for (; wls_peek(cursor, 0) == '@'; is_relocated = true) {
        cursor->at++;
        wls_take_word(cursor);
    }
    int64_t value = 0;
    if (!is_relocated && state->symbols &&
        state->symbols->find(state->symbols->context, name, &value))
        return (uint64_t)value;
    state->is_symbolic = true;
    return 0;
}

static uint64_t take_unary(evaluator *state);

static uint64_t take_primary(evaluator *state)
{
    wls_cursor *cursor = &state->cursor;
    if (wls_is_digit(wls_peek(cursor, 0)))
        return take_number(state);
    if (wls_take(cursor, '-'))
        return 0 - take_unary(state);
    if (wls_take(cursor, '+'))
        return take_unary(state);
    if (wls_take(cursor, '~'))
        return ~take_unary(state);
    if (wls_take(cursor, '!'))
        return !take_unary(state);
    if (wls_take(cursor, '(')) {
        uint64_t value = take_binary(state, 1);
        return wls_take(cursor, ')') ? value : fail(state);
    }
    return wls_peek(cursor, 0) == '\'' ? take_character(state) : take_symbol(state);
}

/* Every cycle of calls passes through here, so this bounds the recursion. */
static uint64_t take_unary(evaluator *state)
{
    if (state->depth == DEEPEST_NESTING)
        return fail(state);
    state->depth++;
    wls_skip_blanks(&state->cursor);
    uint64_t value = take_primary(state);
    wls_skip_blanks(&state->cursor);
    state->depth--;
    return value;
}

static uint64_t take_binary(evaluator *state, int lowest)
{
    wls_cursor *cursor = &state->cursor;
    uint64_t value = take_unary(state);
    while (!state->is_invalid && cursor->at < cursor->end) {
        int sign = PAIR((uint8_t)*cursor->at, (uint8_t)wls_peek(cursor, 1));
        int size = *cursor->at && precedence(sign) ? 2 : 1;
        sign >>= size == 1 ? 8 : 0;
        if (precedence(sign) < lowest)
            break;
        cursor->at += size;
        value = apply(state, sign, value, take_binary(state, precedence(sign) + 1));
    }
    return value;
}

wls_evaluation wls_take_expression(wls_text *rest, const wls_symbols *symbols, int64_t *value)
{
    evaluator state = {.cursor = {rest->data, rest->data + rest->size}, .symbols = symbols};
    uint64_t result = take_binary(&state, 1);
    *rest = wls_text_between(state.cursor.at, state.cursor.end);
    *value = state.is_invalid || state.is_symbolic ? 0 : (int64_t)result;
    return state.is_invalid    ? WLS_EXPRESSION_INVALID
           : state.is_symbolic ? WLS_EXPRESSION_SYMBOLIC
                               : WLS_EXPRESSION_KNOWN;
}

wls_evaluation wls_evaluate(wls_text text, const wls_symbols *symbols, int64_t *value)
{
    wls_evaluation evaluation = wls_take_expression(&text, symbols, value);
    if (text.size == 0)
        return evaluation;
    *value = 0;
    return WLS_EXPRESSION_INVALID;
}
