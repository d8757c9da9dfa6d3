/* Reads a formula's sources, has arithmetic.c compute, and fits the result to its register. */
#include "analysis/lowering.h"

#include "analysis/arithmetic.h"
#include "analysis/masks.h"

static wls_term *read_running(const wls_register_reader *reader, unsigned number)
{
    return reader->read(reader->context, number, false);
}

wls_term *wls_read_mask(const wls_register_reader *reader, unsigned first)
{
    wls_term *low = read_running(reader, first);
    if (reader->wave_size == 32)
        return low;
    return wls_binary_term(reader->terms, WLS_TERM_PAIR, low, read_running(reader, first + 1));
}

static wls_term *read_half(const wls_register_reader *reader, const wls_formula_source *source,
                           unsigned half)
{
    wls_term *word =
        half < source->registers.count
            ? read_running(reader, source->registers.first + half)
            : wls_constant_term(reader->terms, (uint32_t)(source->constant >> 32 * half));
    if (source->width == 0)
        return word;
    return wls_field_term(reader->terms, word, source->shift, source->width, source->is_extended);
}

/* Unless `needs_high`, a 64-bit source's high half is left 0. */
static wls_term *read_source(const wls_register_reader *reader, const wls_formula *formula,
                             const wls_formula_source *source, bool needs_high)
{
    wls_term *low = read_half(reader, source, 0);
    if (formula->bits < 64)
        return low;
    wls_term *high =
        needs_high ? read_half(reader, source, 1) : wls_constant_term(reader->terms, 0);
    return wls_binary_term(reader->terms, WLS_TERM_PAIR, low, high);
}

/* A running lane's bit of a mask does not depend on any EXEC that the mask was cut down to. */
static wls_term *read_lane_bit(const wls_register_reader *reader, const wls_formula_source *source)
{
    if (source->is_constant)
        return wls_constant_term(reader->terms, source->constant != 0);
    wls_term *mask = wls_read_mask(reader, source->registers.first);
    wls_term *exec = wls_read_mask(reader, WLS_EXEC_LO);
    for (unsigned depth = 0; depth < WLS_TERM_DEPTH && mask->form.kind == WLS_TERM_AND; depth++) {
        if (wls_covers(mask->form.operands[0], exec))
            mask = mask->form.operands[1];
        else if (wls_covers(mask->form.operands[1], exec))
            mask = mask->form.operands[0];
        else
            break;
    }
    return wls_binary_term(reader->terms, WLS_TERM_LANE_BIT, mask, NULL);
}

static wls_computation computation_of(wls_terms *terms, const wls_formula *formula)
{
    return (wls_computation){
        .terms = terms,
        .how = formula->first,
        .bits = formula->bits,
        .inverts = formula->inverts,
        .amount = formula->amount,
        .is_signed = formula->is_signed,
    };
}

static wls_computation read_sources(const wls_register_reader *reader, const wls_formula *formula,
                                    bool needs_high)
{
    wls_computation work = computation_of(reader->terms, formula);
    work.a = read_source(reader, formula, &formula->a, needs_high);
    work.b = read_source(reader, formula, &formula->b, needs_high);
    if (formula->is_vector)
        work.c = read_source(reader, formula, &formula->c, needs_high);
    if (wls_reads_carry(formula))
        work.carry = formula->is_vector ? read_lane_bit(reader, &formula->carry)
                                        : read_running(reader, WLS_SCC);
    return work;
}

static wls_term *compute(const wls_formula *formula, const wls_computation *work)
{
    wls_term *first = wls_compute(work);
    if (!formula->then)
        return first;
    return wls_compute(&(wls_computation){.terms = work->terms,
                                          .how = formula->then,
                                          .bits = work->bits,
                                          .is_signed = work->is_signed,
                                          .a = first,
                                          .b = work->c});
}

static wls_term *cross_lanes(const wls_register_reader *reader, const wls_formula *formula)
{
    wls_terms *terms = reader->terms;
    if (formula->first == WLS_DO_READ_FIRST)
        return wls_binary_term(terms, WLS_TERM_READ_FIRST, read_half(reader, &formula->a, 0),
                               wls_read_mask(reader, WLS_EXEC_LO));
    wls_term *lane = wls_binary_term(terms, WLS_TERM_AND, read_half(reader, &formula->b, 0),
                                     wls_constant_term(terms, reader->wave_size - 1));
    if (formula->first == WLS_DO_READ_LANE)
        return wls_binary_term(terms, WLS_TERM_READ_LANE,
                               reader->read(reader->context, formula->a.registers.first, true),
                               lane);
    wls_term *old = reader->read(reader->context, formula->result.first, true);
    return wls_make_term(terms, (wls_term_form){{old, read_half(reader, &formula->a, 0), lane},
                                                .kind = WLS_TERM_WRITE_LANE});
}

static wls_term *place_in_field(const wls_register_reader *reader, const wls_formula *formula,
                                wls_term *value)
{
    wls_terms *terms = reader->terms;
    value = wls_binary_term(terms, WLS_TERM_MULTIPLY,
                            wls_field_term(terms, value, 0, formula->result_width, false),
                            wls_constant_term(terms, UINT32_C(1) << formula->result_shift));
    if (!formula->keeps_other_bits)
        return value;
    uint32_t field = ((UINT32_C(1) << formula->result_width) - 1) << formula->result_shift;
    wls_term *kept =
        wls_binary_term(terms, WLS_TERM_AND, read_running(reader, formula->result.first),
                        wls_constant_term(terms, ~field));
    return wls_binary_term(terms, WLS_TERM_OR, kept, value);
}

static wls_term *lower_result(const wls_register_reader *reader, const wls_formula *formula,
                              unsigned half)
{
    if (formula->first >= WLS_DO_READ_LANE)
        return cross_lanes(reader, formula);
    /* Addresses are often the low half of 64-bit work, and need not depend on the high one. */
    bool carries_only_up = formula->first == WLS_DO_ADD || formula->first == WLS_DO_SUBTRACT ||
                           formula->first == WLS_DO_MULTIPLY || formula->first == WLS_DO_SHIFT_LEFT;
    wls_computation work = read_sources(reader, formula, half || !carries_only_up);
    wls_term *result = compute(formula, &work);
    if (formula->bits == 64)
        return wls_half_term(reader->terms, result, half);
    return formula->result_width ? place_in_field(reader, formula, result) : result;
}

static wls_term *lower_flag(const wls_register_reader *reader, const wls_formula *formula,
                            unsigned half)
{
    wls_terms *terms = reader->terms;
    if (formula->flag_effect == WLS_FLAG_UNSPECIFIED)
        return NULL;
    wls_computation work = read_sources(reader, formula, true);
    wls_term *flag = compute(formula, &work);
    if (formula->flag_effect == WLS_FLAG_NONZERO)
        flag = wls_is_not_zero_term(terms, flag);
    else if (formula->flag_effect != WLS_FLAG_COMPARISON)
        flag = wls_compute_flag(&work, formula->flag_effect, flag);
    if (!formula->is_vector)
        return flag;
    bool is_wide = reader->wave_size == 64;
    wls_term *passing =
        wls_make_term(terms, (wls_term_form){{flag}, .kind = WLS_TERM_BALLOT, .is_wide = is_wide});
    wls_term *mask =
        wls_binary_term(terms, WLS_TERM_AND, wls_read_mask(reader, WLS_EXEC_LO), passing);
    return is_wide ? wls_half_term(terms, mask, half) : mask;
}

static bool is_known(const wls_formula_source *source)
{
    return source->is_constant || source->registers.count;
}

static bool can_lower(const wls_formula *formula)
{
    const wls_formula_source *carry = &formula->carry;
    bool is_mask = carry->registers.count ||
                   (carry->is_constant && (!carry->constant || (int32_t)carry->constant == -1));
    return formula->first != WLS_DO_GET_PC && is_known(&formula->a) && is_known(&formula->b) &&
           is_known(&formula->c) && (is_mask || !wls_reads_carry(formula)) &&
           (formula->first != WLS_DO_READ_LANE || formula->a.registers.count);
}

wls_term *wls_lower(const wls_register_reader *reader, const wls_formula *formula, unsigned number)
{
    if (!can_lower(formula))
        return NULL;
    if (wls_registers_hold(formula->result, number))
        return lower_result(reader, formula, number - formula->result.first);
    if (wls_registers_hold(formula->saved, number))
        return read_running(reader, WLS_EXEC_LO + number - formula->saved.first);
    if (wls_registers_hold(formula->flag, number))
        return lower_flag(reader, formula, number - formula->flag.first);
    if (wls_registers_hold(formula->flag_copy, number))
        return lower_flag(reader, formula, number - formula->flag_copy.first);
    return NULL;
}

wls_term *wls_lower_operation(const wls_register_reader *reader, const wls_operation *operation,
                              unsigned number)
{
    wls_formula copies[2];
    if (wls_find_copies(operation, copies))
        return wls_lower(reader, &copies[number == copies[1].result.first], number);
    wls_formula formula;
    wls_term *term = NULL;
    for (unsigned half = 0; !term && half <= WLS_SECOND; half += WLS_SECOND)
        if (wls_find_formula(operation, half, &formula))
            term = wls_lower(reader, &formula, number);
    return term;
}

uint32_t wls_fold_formula(wls_terms *terms, const wls_formula *formula, uint32_t a, uint32_t b)
{
    wls_computation work = computation_of(terms, formula);
    work.a = wls_constant_term(terms, a);
    work.b = wls_constant_term(terms, b);
    return wls_compute(&work)->form.low;
}
