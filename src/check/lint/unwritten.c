/* Walks down a value's term, and works out which of its bits come from unwritten registers.
 *
 * Compilers leave unwritten whatever cannot matter: the high half of a word, the lanes of a mask
 * that are off, the arm of a select that is not taken. So a bit counts only where nothing else in
 * the term may hide it. A merge that is met again while it is being worked out closes a loop, and
 * adds nothing to what its other operands say. */
#include "check/lint/unwritten.h"

enum {
    STEP_BUDGET = 512,
    DEEPEST_MERGE = 32,
};

typedef struct origin_search {
    wls_values *values;
    const wls_register_set *unset;
    wls_paths_wanted paths;
    unsigned budget;
    const wls_term *open_merges[DEEPEST_MERGE];
    unsigned open_count;
} origin_search;

typedef struct unwritten_bits {
    uint32_t bits;
    uint32_t origin; /* a register; WLS_NONE for a loop that is being closed */
} unwritten_bits;

static const unwritten_bits none = {0, WLS_NONE};

static unwritten_bits bits_of(origin_search *search, wls_term *term);

static unwritten_bits either(unwritten_bits a, unwritten_bits b)
{
    return (unwritten_bits){a.bits | b.bits, a.bits && a.origin != WLS_NONE ? a.origin : b.origin};
}

static unwritten_bits both(unwritten_bits a, unwritten_bits b)
{
    uint32_t bits = a.bits & b.bits;
    return bits ? (unwritten_bits){bits, a.origin != WLS_NONE ? a.origin : b.origin} : none;
}

static unwritten_bits with_bits(unwritten_bits from, uint32_t bits)
{
    return from.bits && bits ? (unwritten_bits){bits, from.origin} : none;
}

/* A carry takes a bit's effect upward. */
static unwritten_bits carried_up(unwritten_bits from)
{
    return with_bits(from, from.bits | (0 - from.bits));
}

static unwritten_bits bits_of_merge(origin_search *search, const wls_term *merge)
{
    bool every = search->paths == WLS_EVERY_PATH;
    unwritten_bits result = {every ? UINT32_MAX : 0, WLS_NONE};
    for (unsigned i = 0; i < search->open_count; i++)
        if (search->open_merges[i] == merge)
            return result;
    if (search->open_count == DEEPEST_MERGE || merge->form.block == 0)
        return none;
    const wls_cfg *cfg = wls_analyses_behind(search->values)->cfg;
    search->open_merges[search->open_count++] = merge;
    for (uint32_t i = 0; i < cfg->blocks[merge->form.block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, merge->form.block, i);
        unwritten_bits operand = bits_of(search, wls_merge_operand(search->values, merge, edge));
        result = every ? both(result, operand) : either(result, operand);
        if (every && !result.bits)
            break;
    }
    search->open_count--;
    return result;
}

static unwritten_bits bits_of_and(origin_search *search, const wls_term *term)
{
    wls_term *a = term->form.operands[0], *b = term->form.operands[1];
    unwritten_bits left = bits_of(search, a);
    if (wls_is_constant_term(b))
        return with_bits(left, left.bits & b->form.low);
    /* The outcome of a compare is cut down to the lanes that run, and still decides those. */
    unwritten_bits right = bits_of(search, b);
    if (a->form.kind == WLS_TERM_BALLOT && left.bits)
        return left;
    return b->form.kind == WLS_TERM_BALLOT && right.bits ? right : both(left, right);
}

static unwritten_bits bits_of_any_operand(origin_search *search, const wls_term *term)
{
    unwritten_bits result = none;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && term->form.operands[i]; i++)
        result = either(result, bits_of(search, term->form.operands[i]));
    return result;
}

/* Of an operation that may ignore some of its operands. */
static unwritten_bits bits_of_all_operands(origin_search *search, const wls_term *term)
{
    unwritten_bits result = none;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && term->form.operands[i]; i++) {
        if (wls_is_constant_term(term->form.operands[i]))
            continue;
        unwritten_bits operand = bits_of(search, term->form.operands[i]);
        if (operand.bits != UINT32_MAX)
            return none;
        result = either(result, operand);
    }
    return result;
}

/* Whether every bit of the result depends on each source: plain arithmetic on 32-bit floats. */
static bool mixes_its_sources(const wls_operation *operation)
{
    static const char *const stems[] = {"v_cmp_",        "v_add_",        "v_sub_",
                                        "v_mul_",        "v_rcp_",        "v_cvt_f32_u32",
                                        "v_cvt_f32_i32", "v_cvt_u32_f32", "v_cvt_i32_f32"};
    wls_text name = wls_text_of(wls_mnemonic_name(operation->mnemonic));
    if (wls_has(operation, WLS_IS_DPP | WLS_IS_SDWA) || operation->encoding == WLS_VOPD ||
        !strstr(name.data, "_f32"))
        return false;
    for (size_t i = 0; i < WLS_COUNT_OF(stems); i++)
        if (wls_text_starts_with(name, stems[i]))
            return true;
    return false;
}

/* Of an instruction that terms do not model. */
static unwritten_bits bits_of_result(origin_search *search, const wls_term *term)
{
    wls_point point = {term->form.block, term->form.high};
    const wls_operation *operation =
        wls_operation_at(wls_analyses_behind(search->values)->function, point.instruction);
    for (wls_role role = WLS_ROLE_SRC0; role <= WLS_ROLE_SRC1 && mixes_its_sources(operation);
         role++) {
        const wls_operand *source = wls_find_operand(operation, role);
        if (!source || source->kind != WLS_OPERAND_REGISTERS)
            continue;
        unwritten_bits bits =
            bits_of(search, wls_value_at(search->values, point, source->registers.first));
        if (bits.bits == UINT32_MAX && bits.origin != WLS_NONE)
            return bits;
    }
    return none;
}

static unwritten_bits bits_of(origin_search *search, wls_term *term)
{
    if (search->budget == 0)
        return none;
    search->budget--;
    wls_term *const *operands = term->form.operands;
    unwritten_bits first;
    switch (term->form.kind) {
    case WLS_TERM_ENTRY:
        return term->form.low < WLS_REGISTER_COUNT &&
                       wls_has_register(search->unset, term->form.low)
                   ? (unwritten_bits){UINT32_MAX, term->form.low}
                   : none;
    case WLS_TERM_MERGE:
        return bits_of_merge(search, term);
    case WLS_TERM_RESULT:
        return bits_of_result(search, term);
    case WLS_TERM_AND:
        return bits_of_and(search, term);
    case WLS_TERM_OR:
    case WLS_TERM_XOR:
    case WLS_TERM_PAIR:
        return bits_of_any_operand(search, term);
    case WLS_TERM_ADD:
        return carried_up(bits_of_any_operand(search, term));
    case WLS_TERM_MULTIPLY:
        first = carried_up(bits_of_any_operand(search, term));
        return wls_has_constant(term, WLS_TERM_MULTIPLY) && wls_constant_in(term)
                   ? with_bits(first, first.bits << __builtin_ctz(wls_constant_in(term)))
                   : first;
    case WLS_TERM_SHIFT_RIGHT:
        first = bits_of(search, operands[0]);
        return with_bits(first, first.bits >> term->form.low);
    case WLS_TERM_WITHIN:
    case WLS_TERM_ORDER:
    case WLS_TERM_SIGNED_ORDER:
    case WLS_TERM_MULTIPLY_HIGH:
    case WLS_TERM_POWER_OF_TWO:
    case WLS_TERM_COUNT_ONES:
    case WLS_TERM_BALLOT:
    case WLS_TERM_LANE_BIT:
        return with_bits(bits_of_any_operand(search, term), UINT32_MAX);
    case WLS_TERM_HALF:
    case WLS_TERM_READ_LANE:
    case WLS_TERM_READ_FIRST:
        return bits_of(search, operands[0]);
    case WLS_TERM_SELECT:
        return either(with_bits(bits_of(search, operands[2]), UINT32_MAX),
                      both(bits_of(search, operands[0]), bits_of(search, operands[1])));
    case WLS_TERM_MASKED:
        first = bits_of(search, operands[0]);
        return first.bits ? both(first, bits_of(search, wls_masked_off(search->values, term)))
                          : none;
    case WLS_TERM_MINIMUM:
    case WLS_TERM_SHIFT_RIGHT_BY:
    case WLS_TERM_FUNCTION:
        return bits_of_all_operands(search, term);
    default:
        return none;
    }
}

uint32_t wls_unwritten_origin(wls_values *values, const wls_register_set *unset, wls_point point,
                              unsigned number, wls_paths_wanted paths)
{
    origin_search search = {
        .values = values, .unset = unset, .paths = paths, .budget = STEP_BUDGET};
    unwritten_bits found = bits_of(&search, wls_value_at(values, point, number));
    return found.bits ? found.origin : WLS_NONE;
}
