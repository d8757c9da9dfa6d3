#include "report/term_text.h"

#include "analysis/results.h"

enum {
    SHOWN_DEPTH = 4
};

static const char *const names[] = {
    [WLS_TERM_ANYTHING] = "?",
    [WLS_TERM_LANE] = "lane",
    [WLS_TERM_ADD] = "+",
    [WLS_TERM_MULTIPLY] = "*",
    [WLS_TERM_MULTIPLY_HIGH] = "mul_hi",
    [WLS_TERM_AND] = "&",
    [WLS_TERM_OR] = "|",
    [WLS_TERM_XOR] = "^",
    [WLS_TERM_MINIMUM] = "min",
    [WLS_TERM_SHIFT_RIGHT_BY] = ">>",
    [WLS_TERM_POWER_OF_TWO] = "power_of_two",
    [WLS_TERM_COUNT_ONES] = "count_ones",
    [WLS_TERM_FUNCTION] = "function",
    [WLS_TERM_ORDER] = "order",
    [WLS_TERM_SIGNED_ORDER] = "signed_order",
    [WLS_TERM_PAIR] = "pair",
    [WLS_TERM_BALLOT] = "ballot",
    [WLS_TERM_LANE_BIT] = "lane_bit",
    [WLS_TERM_READ_LANE] = "read_lane",
    [WLS_TERM_READ_FIRST] = "read_first",
    [WLS_TERM_WRITE_LANE] = "write_lane",
    [WLS_TERM_MASKED] = "masked",
};

static const char *number_text(wls_arena *arena, uint32_t number)
{
    return number + 16 <= 16 + 64 ? wls_format(arena, "%d", (int32_t)number)
                                  : wls_format(arena, "%#x", number);
}

static const char *register_text(wls_arena *arena, const wls_term_form *form)
{
    if (form->low == WLS_VCCNZ || form->low >= WLS_PLACE0)
        return form->low == WLS_VCCNZ ? "vccnz" : "place";
    const char *name =
        wls_registers_name(arena, (wls_registers){(uint16_t)form->low, form->is_wide ? 2 : 1});
    return form->lanes < WLS_ONE_LANE
               ? name
               : wls_format(arena, "%s[%d]", name, form->lanes - WLS_ONE_LANE);
}

static const char *text_of(wls_arena *arena, const wls_function *function, const wls_term *term,
                           unsigned depth)
{
    const wls_term_form *form = &term->form;
    if (depth == 0 && form->operands[0])
        return wls_format(arena, "t%u", term->id);
    const char *parts[WLS_TERM_OPERANDS] = {"", "", ""};
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form->operands[i]; i++)
        parts[i] = text_of(arena, function, form->operands[i], depth - 1);
    switch (form->kind) {
    case WLS_TERM_CONSTANT:
        return number_text(arena, form->low);
    case WLS_TERM_ENTRY:
        return wls_format(arena, "%s@entry", register_text(arena, form));
    case WLS_TERM_ARGUMENT:
        return wls_format(arena, "%s[%#x]",
                          form->high == WLS_KERNEL_ARGUMENTS ? "argument" : "packet", form->low);
    case WLS_TERM_RESULT:
        return wls_format(arena, "%s@(%s)", register_text(arena, form),
                          wls_place_name(arena, function, form->high));
    case WLS_TERM_MERGE:
        return wls_format(arena, "%s@b%u", register_text(arena, form), form->block);
    case WLS_TERM_SHIFT_RIGHT:
        return wls_format(arena, "(%s >> %u)", parts[0], form->low);
    case WLS_TERM_SELECT:
        return wls_format(arena, "(%s ? %s : %s)", parts[2], parts[0], parts[1]);
    case WLS_TERM_WITHIN:
        return wls_format(arena, "(%s in %s..%s)", parts[0], number_text(arena, form->low),
                          number_text(arena, form->high));
    case WLS_TERM_HALF:
        return wls_format(arena, "%s(%s)", form->low ? "high" : "low", parts[0]);
    default:
        break;
    }
    const char *name = names[form->kind];
    if (!form->operands[0])
        return name;
    if (strlen(name) <= 2)
        return wls_format(arena, "(%s %s %s)", parts[0], name, parts[1]);
    bool has_third = form->operands[2] && form->kind != WLS_TERM_SIGNED_ORDER;
    return wls_format(arena, "%s(%s%s%s%s%s)", name, parts[0], form->operands[1] ? ", " : "",
                      parts[1], has_third ? ", " : "", has_third ? parts[2] : "");
}

const char *wls_term_text(wls_arena *arena, const wls_function *function, const wls_term *term)
{
    return text_of(arena, function, term, SHOWN_DEPTH);
}

const char *wls_lane_value_text(wls_arena *arena, const wls_lane_values *values,
                                wls_lane_value value)
{
    const char *text = number_text(arena, value.constant);
    if (value.table) {
        bool by_wave = values->tables.items[value.table].shift != 0;
        text = wls_format(
            arena, "[%s, %s, ..., %s] by %s", text,
            number_text(arena, wls_lane_number(values, value, by_wave ? values->lanes : 1)),
            number_text(arena, wls_lane_number(values, value, values->items - 1)),
            by_wave ? "wave" : "work-item");
    }
    if (value.spread)
        text = wls_format(arena, "x%u(each lane's own) + %s", value.spread, text);
    return value.base ? wls_format(arena, "x%u + %s", value.base, text) : text;
}
