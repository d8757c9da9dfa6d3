/* The rule table as a whole, and what can be learnt from it without any code at hand. */
#include "check/hazards/rule.h"

const wls_hazard wls_hazard_at_call = {
    WLS_RULE("hazard-at-call", WLS_ALL_FAMILIES, "a hazard is still open at a call or return",
             "The code on the far side of a call, tail call or return cannot know what ran just "
             "before it, and might begin with the consumer of any hazard. Mesa's compiler cures "
             "every open hazard before such a jump, and LLVM only `valu-read-sgpr`, so this is "
             "reported only under --strict. The cure is that of the open hazard.",
             "the resolve_all functions in " WLS_MESA),
};

const wls_hazard *wls_hazard_at(size_t index)
{
    static const wls_hazard_table *const tables[] = {
        &wls_gcn_hazards,   &wls_matrix_hazards, &wls_gfx10_hazards,
        &wls_gfx11_hazards, &wls_gfx12_hazards,
    };
    for (size_t i = 0; i < WLS_COUNT_OF(tables); i++) {
        if (index < tables[i]->count)
            return &tables[i]->hazards[index];
        index -= tables[i]->count;
    }
    return index == 0 ? &wls_hazard_at_call : NULL;
}

const wls_rule *wls_hazard_rule_at(size_t index)
{
    const wls_hazard *hazard = wls_hazard_at(index);
    return hazard ? &hazard->rule : NULL;
}

static uint32_t counters_behind(wls_hazard_effects effects)
{
    static const struct {
        wls_hazard_effects effect;
        uint32_t counters;
    } compounds[] = {
        {ZEROES_ALL_COUNTERS, ZEROES(WLS_CNT_LOAD) | ZEROES(WLS_CNT_DS) | ZEROES(WLS_CNT_EXP)},
        {ZEROES_ALL_FIELDS, ZEROES(WLS_COUNTER_COUNT) - ZEROES(WLS_FIRST_DEPCTR)},
        {ZEROES_BOTH_SDST, ZEROES(WLS_CNT_SA_SDST) | ZEROES(WLS_CNT_VA_SDST)},
        {WAITS_ON_COUNTER, ZEROES(WLS_CNT_STORE + 1) - 1},
        {MAKES_TENSOR_ROOM, ZEROES(WLS_CNT_TENSOR)},
    };
    uint32_t counters = effects & (ZEROES(WLS_COUNTER_COUNT) - 1);
    for (size_t i = 0; i < WLS_COUNT_OF(compounds); i++)
        if (effects & compounds[i].effect)
            counters |= compounds[i].counters;
    return counters;
}

wls_hazard_waits wls_waits_that_end_hazards(const wls_target *target)
{
    wls_hazard_waits waits = {0};
    const wls_hazard *hazard;
    for (size_t i = 0; (hazard = wls_hazard_at(i)); i++) {
        for (size_t j = 0; j < hazard->row_count; j++) {
            const wls_hazard_row *row = &hazard->rows[j];
            if (!wls_row_holds(hazard, row, target))
                continue;
            uint32_t counters = counters_behind(row->ended_on);
            uint32_t guards = row->marking ? row->remedy->cure.wait.counters : 0;
            waits.for_sgpr_reads |= guards;
            waits.for_others |= counters & ~guards;
        }
    }
    return waits;
}
