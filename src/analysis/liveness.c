/* Backward dataflow over the effects. A join only adds registers, so it ends. */
#include "analysis/liveness.h"

#include "analysis/effects.h"
#include "ir/dataflow.h"

typedef struct wls_liveness {
    wls_analyses *analyses;
    wls_register_set named;      /* by some operand of the function */
    wls_register_set *at_bottom; /* of each block */
    wls_register_set current;
} wls_liveness;

static void step_back(const wls_liveness *liveness, uint32_t instruction, wls_register_set *live)
{
    wls_effect_list effects;
    wls_effects_at(liveness->analyses, instruction, &effects);
    WLS_EACH_EFFECT (effect, &effects, WLS_SURELY_WRITES)
        wls_remove_registers(live, effect->registers);
    WLS_EACH_EFFECT (effect, &effects, WLS_READS) {
        wls_add_registers(live, effect->registers);
        for (size_t i = 0; (effect->how & WLS_INEXACT) && i < WLS_COUNT_OF(live->words); i++)
            live->words[i] &= liveness->named.words[i];
    }
}

static void walk_back(const wls_liveness *liveness, uint32_t block, uint32_t first,
                      wls_register_set *live)
{
    *live = liveness->at_bottom[block];
    for (uint32_t i = liveness->analyses->cfg->blocks[block].end; i-- > first;)
        step_back(liveness, i, live);
}

static void transfer(void *context, uint32_t block)
{
    wls_liveness *liveness = context;
    walk_back(liveness, block, liveness->analyses->cfg->blocks[block].first, &liveness->current);
}

static bool join(void *context, const wls_edge *edge)
{
    wls_liveness *liveness = context;
    return wls_unite_registers(&liveness->at_bottom[edge->from], &liveness->current);
}

static void find_named(const wls_function *function, wls_register_set *named)
{
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        for (unsigned k = 0; k < operation->operand_count; k++)
            if (operation->operands[k].kind == WLS_OPERAND_REGISTERS)
                wls_add_registers(named, operation->operands[k].registers);
    }
}

static const wls_liveness *liveness_of(wls_analyses *analyses)
{
    if (analyses->liveness)
        return analyses->liveness;
    const wls_cfg *cfg = analyses->cfg;
    wls_liveness *liveness = WLS_NEW(analyses->arena, wls_liveness);
    liveness->analyses = analyses;
    liveness->at_bottom = WLS_NEW_ARRAY(analyses->arena, wls_register_set, cfg->block_count);
    find_named(analyses->function, &liveness->named);
    wls_dataflow problem = {.name = "liveness",
                            .context = liveness,
                            .backward = true,
                            .transfer = transfer,
                            .join = join};
    wls_error ignored;
    if (wls_solve(cfg, &problem, analyses->arena, &ignored) != WLS_OK)
        for (uint32_t block = 0; block < cfg->block_count; block++)
            liveness->at_bottom[block] = liveness->named; /* past the budget, all may be live */
    return analyses->liveness = liveness;
}

void wls_live_in(wls_analyses *analyses, uint32_t block, wls_register_set *live)
{
    wls_live_before(analyses, block, analyses->cfg->blocks[block].first, live);
}

void wls_live_out(wls_analyses *analyses, uint32_t block, wls_register_set *live)
{
    *live = liveness_of(analyses)->at_bottom[block];
}

void wls_step_back(wls_analyses *analyses, uint32_t instruction, wls_register_set *live)
{
    step_back(liveness_of(analyses), instruction, live);
}

void wls_live_before(wls_analyses *analyses, uint32_t block, uint32_t instruction,
                     wls_register_set *live)
{
    walk_back(liveness_of(analyses), block, instruction, live);
}
