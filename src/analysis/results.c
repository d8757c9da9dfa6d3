#include "analysis/results.h"

#include "analysis/arithmetic.h"
#include "analysis/effects.h"

/* One instruction, as it is being asked about. */
typedef struct writer {
    wls_analyses *analyses;
    wls_arguments *arguments;
    const wls_register_reader *reader;
    wls_terms *terms;
    wls_point point;
    const wls_operation *operation;
    wls_effect_list effects;
    bool is_exact; /* it touches just the registers that it names */
} writer;

const wls_range *wls_register_range(unsigned number)
{
    static const wls_range zero_or_one = {1, {{0, 1}}, ~UINT32_C(1), 0};
    return number == WLS_SCC || number == WLS_VCCNZ ? &zero_or_one : NULL;
}

static wls_term *read_before(const writer *w, unsigned number)
{
    return w->reader->read(w->reader->context, number, true);
}

static wls_term *named_here(const writer *w, wls_term_form form, unsigned number)
{
    form.low = number;
    form.high = w->point.instruction;
    form.block = w->point.block;
    uint32_t birth = wls_birth_at_top(w->analyses->cfg->blocks[w->point.block].rank) + 1;
    return wls_register_term(w->terms, form, birth, wls_register_range(number));
}

static wls_term *not_modelled(const writer *w, unsigned number)
{
    return named_here(w, (wls_term_form){.kind = WLS_TERM_RESULT}, number);
}

bool wls_ends_preamble(const wls_function *function, uint32_t instruction)
{
    return function->jump_count && function->jumps[0].from == instruction &&
           function->jumps[0].to == wls_preload_entry(function);
}

/* A callee leaves EXEC as it was. Where firmware starts a kernel past its preamble, a register that
 * the preamble leaves at its entry value has that value either way. */
static wls_term *after_other_code(const writer *w, unsigned number)
{
    const wls_function *function = w->analyses->function;
    if (function->instructions[w->point.instruction].flow == WLS_FLOW_CALL &&
        (number == WLS_EXEC_LO || number == WLS_EXEC_HI))
        return read_before(w, number);
    if (wls_ends_preamble(function, w->point.instruction) && !wls_register_range(number) &&
        read_before(w, number) == wls_entry_term(w->arguments, number))
        return read_before(w, number);
    return not_modelled(w, number);
}

static wls_term *register_result(const writer *w, unsigned number)
{
    if (wls_runs_other_code(w->analyses->function, w->point.instruction))
        return after_other_code(w, number);
    if (!w->is_exact)
        return not_modelled(w, number);
    wls_term *term = wls_has(w->operation, WLS_IS_ALU)
                         ? wls_lower_operation(w->reader, w->operation, number)
                         : wls_loaded_argument(w->arguments, w->reader, w->operation, number);
    if (term && w->operation->mnemonic == WLS_OP_V_WRITELANE_B32)
        return term;
    if (!wls_is_vector(number))
        return term ? term : not_modelled(w, number);
    /* Matrix instructions, and those that cross lanes, may write lanes that do not run. */
    if (wls_has(w->operation, WLS_IS_MATRIX | WLS_IS_PERMLANE | WLS_IS_DPP | WLS_IS_LDSDIR) ||
        w->operation->mnemonic == WLS_OP_V_WRITELANE_B32)
        return not_modelled(w, number);
    term = term ? term : not_modelled(w, number);
    wls_term *exec = wls_read_mask(w->reader, WLS_EXEC_LO);
    if (term == w->terms->anything || exec == w->terms->anything)
        return w->terms->anything;
    if (wls_term_is(exec, UINT32_MAX))
        return term;
    return named_here(w, (wls_term_form){{term, exec}, .kind = WLS_TERM_MASKED}, number);
}

/* A write to half of VCC leaves VCCZ stale on GCN (LLVM's partialVCCWritesUpdateVCCZ). */
static wls_term *vccnz_result(const writer *w)
{
    wls_registers vcc = {WLS_VCC_LO, (uint16_t)(w->reader->wave_size / 32)};
    WLS_EACH_EFFECT (effect, &w->effects, WLS_MAY_WRITE) {
        if (wls_registers_shared(effect->registers, vcc).count < vcc.count)
            continue;
        wls_term *mask = register_result(w, WLS_VCC_LO);
        if (vcc.count == 2)
            mask = wls_binary_term(w->terms, WLS_TERM_PAIR, mask, register_result(w, WLS_VCC_HI));
        return wls_is_not_zero_term(w->terms, mask);
    }
    return not_modelled(w, WLS_VCCNZ);
}

/* Places. jumps.c has shown that a local jump's register was made by just these steps. */

static wls_term *next_place(const writer *w)
{
    const wls_function *function = w->analyses->function;
    if (w->point.instruction + 1 >= function->instruction_count)
        return w->terms->anything;
    return wls_constant_term(w->terms, wls_place_of(function, w->point.instruction + 1));
}

static wls_term *place_in(const writer *w, const wls_formula_source *source)
{
    return source->registers.count ? read_before(w, WLS_PLACE0 + source->registers.first)
                                   : w->terms->anything;
}

static wls_term *place_result(const writer *w, unsigned number)
{
    const wls_instruction *at = &w->analyses->function->instructions[w->point.instruction];
    wls_formula formula;
    if (wls_has(w->operation, WLS_IS_CALL) && at->flow == WLS_FLOW_LOCAL)
        return w->operation->operands[0].registers.first == number ? next_place(w)
                                                                   : w->terms->anything;
    if (!w->is_exact || !wls_find_formula(w->operation, 0, &formula) || formula.is_vector ||
        formula.result.first != number)
        return w->terms->anything;
    const wls_formula_source *b = &formula.b;
    switch (formula.first) {
    case WLS_DO_GET_PC:
        return next_place(w);
    case WLS_DO_MOVE:
        return place_in(w, &formula.a);
    case WLS_DO_SELECT:
        return wls_select_term(w->terms, read_before(w, WLS_SCC), place_in(w, &formula.a),
                               place_in(w, b));
    case WLS_DO_ADD:
    case WLS_DO_SUBTRACT:
        if (at->address == WLS_NO_ADDRESS || !(b->is_constant || b->registers.count))
            return w->terms->anything;
        return wls_compute(&(wls_computation){
            w->terms, formula.first, 32, .a = place_in(w, &formula.a),
            .b = b->is_constant ? wls_constant_term(w->terms, (uint32_t)b->constant)
                                : read_before(w, b->registers.first)});
    default:
        return w->terms->anything;
    }
}

wls_term *wls_result_of(wls_analyses *analyses, wls_arguments *arguments,
                        const wls_register_reader *reader, wls_point point, unsigned number)
{
    writer w;
    w.analyses = analyses;
    w.arguments = arguments;
    w.reader = reader;
    w.terms = reader->terms;
    w.point = point;
    w.operation = wls_operation_at(analyses->function, point.instruction);
    wls_effects_at(analyses, point.instruction, &w.effects);
    w.is_exact = !(wls_modes_of(analyses)[point.instruction] & WLS_MAY_SKIP) ||
                 !wls_is_skippable(w.operation);
    WLS_EACH_EFFECT (effect, &w.effects, WLS_INEXACT)
        w.is_exact = false;
    if (number >= WLS_PLACE0)
        return place_result(&w, number - WLS_PLACE0);
    return number == WLS_VCCNZ ? vccnz_result(&w) : register_result(&w, number);
}
