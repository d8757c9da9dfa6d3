/* Matrix code works on tiles, each of which many workgroups load. An address that does not depend
 * on the workgroup is the same for them all. A loop that
 * only loads may be a product of tiles too, or a sum over data that it sees once; and stores are
 * gathered in L2. Anything else is taken to pass through. */
#include "timing/reuse.h"

#include "analysis/effects.h"
#include "ir/dataflow.h"
#include "ir/launch.h"
#include "isa/register_set.h"
#include "timing/placement.h"

/* ---- What depends on the workgroup ------------------------------------------------------- */

/* Forward dataflow on the registers that may. A join only adds some, so it ends. */
typedef struct dependence {
    wls_analyses *analyses;
    wls_register_set *at_top; /* of each block */
    bool *is_reached;
    wls_register_set current;
    bool *depends; /* for each instruction: some input does */
} dependence;

/* With no descriptor, only the usual places of the argument pointer and the work-item's id are
 * taken to be the same in every workgroup. */
static void start_dependence(const wls_function *function, wls_register_set *set)
{
    wls_entry_state entry = wls_entry_state_of(function);
    wls_add_registers(set, (wls_registers){0, WLS_REGISTER_COUNT});
    wls_remove_registers(set, (wls_registers){WLS_SGPR0, entry.is_known ? entry.user_sgprs : 2});
    wls_remove_registers(set, (wls_registers){WLS_VGPR0, WLS_MAX(entry.workitem_ids, 1)});
}

static void transfer(void *context, uint32_t block)
{
    dependence *state = context;
    const wls_block *code = &state->analyses->cfg->blocks[block];
    state->current = state->at_top[block];
    for (uint32_t i = code->first; i < code->end; i++) {
        wls_effect_list effects;
        wls_effects_at(state->analyses, i, &effects);
        bool depends = false;
        WLS_EACH_EFFECT (effect, &effects, WLS_READS)
            depends |= effect->registers.first != WLS_EXEC_LO &&
                       wls_has_any_register(&state->current, effect->registers);
        WLS_EACH_EFFECT (effect, &effects, depends ? WLS_MAY_WRITE : WLS_SURELY_WRITES)
            (depends ? wls_add_registers : wls_remove_registers)(&state->current,
                                                                 effect->registers);
        state->depends[i] = depends;
    }
}

static bool join(void *context, const wls_edge *edge)
{
    dependence *state = context;
    bool is_first = !state->is_reached[edge->to];
    state->is_reached[edge->to] = true;
    return wls_unite_registers(&state->at_top[edge->to], &state->current) || is_first;
}

/* For each instruction, whether its inputs depend on the workgroup. NULL if no load's do: such code
 * is a fragment or a toy, and tells nothing. */
static const bool *find_dependence(wls_analyses *analyses, const wls_program *program,
                                   wls_arena *scratch)
{
    const wls_cfg *cfg = analyses->cfg;
    dependence state = {.analyses = analyses,
                        .at_top = WLS_NEW_ARRAY(scratch, wls_register_set, cfg->block_count),
                        .is_reached = WLS_NEW_ARRAY(scratch, bool, cfg->block_count),
                        .depends = WLS_NEW_ARRAY(scratch, bool, program->instruction_count)};
    start_dependence(analyses->function, &state.at_top[0]);
    wls_dataflow problem = {.name = "dependence on the workgroup",
                            .context = &state,
                            .transfer = transfer,
                            .join = join};
    wls_error ignored;
    if (wls_solve(cfg, &problem, scratch, &ignored) != WLS_OK)
        return NULL;
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        const wls_traffic *traffic = &program->instructions[i].cost.traffic;
        if (traffic->bytes && !traffic->is_store && state.depends[i])
            return state.depends;
    }
    return NULL;
}

/* ---- Judging ----------------------------------------------------------------------------- */

/* For each instruction, a number for the innermost loop around it, or WLS_NONE. In executed order
 * the loops are what backward branches span, and they share one number. */
static uint32_t *find_repeats(const wls_cfg *cfg, const wls_loops *loops, wls_arena *scratch)
{
    const wls_function *function = cfg->function;
    uint32_t *loop_of = WLS_NEW_RAW(scratch, uint32_t, function->instruction_count);
    for (uint32_t block = 0; block < cfg->block_count; block++)
        for (uint32_t i = cfg->blocks[block].first; i < cfg->blocks[block].end; i++)
            loop_of[i] = loops->innermost[block];
    int64_t spanned = 0;
    for (uint32_t i = function->instruction_count; function->executed_order && i-- > 0;) {
        spanned = WLS_MAX(spanned, -(int64_t)wls_branch_distance(wls_operation_at(function, i)));
        loop_of[i] = spanned > 0 ? 0 : WLS_NONE;
        spanned -= wls_likely_size(&function->instructions[i]);
    }
    return loop_of;
}

void wls_judge_reuse(wls_analyses *analyses, wls_arena *scratch, wls_program *program)
{
    const wls_function *function = analyses->function;
    const wls_loops *loops = wls_loops_of(analyses);
    const uint32_t *loop_of = find_repeats(analyses->cfg, loops, scratch);
    bool *stores = WLS_NEW_ARRAY(scratch, bool, loops->count + 1);
    uint32_t units = 0;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_cost *cost = &program->instructions[i].cost;
        units |= 1u << cost->unit;
        if (cost->traffic.is_store && loop_of[i] != WLS_NONE)
            stores[loop_of[i]] = true;
    }
    bool is_tiled = units >> WLS_UNIT_MATRIX & 1;
    bool reads_arguments = (units >> WLS_UNIT_SMEM & 1) && !function->callable;
    const bool *depends =
        reads_arguments && !is_tiled ? find_dependence(analyses, program, scratch) : NULL;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        wls_traffic *traffic = &program->instructions[i].cost.traffic;
        bool accumulates = loop_of[i] != WLS_NONE && !stores[loop_of[i]];
        if (!traffic->bytes || traffic->reuse == WLS_RESIDENT)
            continue;
        if (depends && !depends[i])
            wls_make_resident(program->model, &program->instructions[i].cost);
        else if (is_tiled)
            traffic->reuse = WLS_REUSED;
        else
            traffic->reuse = accumulates || traffic->is_store ? WLS_MAYBE_REUSED : WLS_STREAMED;
    }
}
