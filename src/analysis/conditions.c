#include "analysis/conditions.h"

static wls_term *if_named(wls_values *values, wls_term *term)
{
    return term == wls_terms_of(values)->anything ? NULL : term;
}

wls_term *wls_jump_target(wls_values *values, uint32_t block)
{
    const wls_cfg *cfg = wls_analyses_behind(values)->cfg;
    wls_point last = {block, cfg->blocks[block].end - 1};
    const wls_operation *jump = wls_operation_at(cfg->function, last.instruction);
    if (cfg->blocks[block].edge_count < 2 || !wls_has(jump, WLS_IS_CALL | WLS_IS_JUMP) ||
        jump->mnemonic == WLS_OP_S_ADD_PC_I64)
        return NULL;
    const wls_operand *target = &jump->operands[wls_has(jump, WLS_IS_CALL)];
    if (target->kind != WLS_OPERAND_REGISTERS)
        return NULL;
    return if_named(values, wls_value_at(values, last, WLS_PLACE0 + target->registers.first));
}

wls_term *wls_edge_condition(wls_values *values, const wls_edge *edge)
{
    const wls_cfg *cfg = wls_analyses_behind(values)->cfg;
    wls_terms *terms = wls_terms_of(values);
    wls_point last = {edge->from, cfg->blocks[edge->from].end - 1};
    uint16_t mnemonic = wls_operation_at(cfg->function, last.instruction)->mnemonic;
    wls_term *tested;
    if (mnemonic == WLS_OP_S_CBRANCH_SCC0 || mnemonic == WLS_OP_S_CBRANCH_SCC1) {
        tested = wls_value_at(values, last, WLS_SCC);
    } else if (mnemonic == WLS_OP_S_CBRANCH_VCCZ || mnemonic == WLS_OP_S_CBRANCH_VCCNZ) {
        tested = wls_value_at(values, last, WLS_VCCNZ);
    } else if (wls_tests_exec(wls_operation_at(cfg->function, last.instruction))) {
        tested = wls_exec_at(values, last);
    } else {
        wls_term *target = wls_jump_target(values, edge->from);
        uint32_t place = wls_place_of(cfg->function, cfg->blocks[edge->to].first);
        return target ? wls_within_term(terms, target, place, place) : NULL;
    }
    if (edge->kind != WLS_EDGE_TAKEN && edge->kind != WLS_EDGE_NOT_TAKEN)
        return NULL;
    bool wants_zero = mnemonic == WLS_OP_S_CBRANCH_SCC0 || mnemonic == WLS_OP_S_CBRANCH_VCCZ ||
                      mnemonic == WLS_OP_S_CBRANCH_EXECZ;
    return if_named(values, wants_zero == (edge->kind == WLS_EDGE_TAKEN)
                                ? wls_is_zero_term(terms, tested)
                                : wls_is_not_zero_term(terms, tested));
}
