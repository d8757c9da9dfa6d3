/* Finds pairs of instructions that come closer together than a row of the rule table allows.
 *
 * State: a token for each producer whose hazard may still be open, with its age. A join keeps the
 * youngest token of each subject, so the shortest path counts, and so does every producer in range.
 * Saved states only ever gain a subject or lose some age, and both are bounded, so the iteration
 * ends. After a fault, the state goes on as if the cure had been made.
 * Needs the CFG and leaves the function unchanged. */
#include "check/hazards/engine.h"
#include "ir/dataflow.h"

enum {
    PATH_EDGES_PER_INSTRUCTION = 32,
    SPARE_PATH_EDGES = 1 << 16,
};

typedef struct block_state {
    wls_saved_state at_top;
    bool was_visited, has_hit;
} block_state;

typedef struct analysis {
    wls_engine engine;
    block_state *blocks;
    bool is_as_before; /* the block just visited ends as it did the last time */
    bool cures_grew;   /* a block that was visited again has hits, perhaps new ones */
} analysis;

static void transfer(void *context, uint32_t index)
{
    analysis *run = context;
    wls_engine *engine = &run->engine;
    block_state *block = &run->blocks[index];
    bool only_new_tokens = block->at_top.only_tokens_changed && !engine->reporting;
    wls_load_state(&engine->state, &block->at_top, engine->pass->scratch);
    run->is_as_before = !wls_step_through_block(engine, index, only_new_tokens);
    if (!run->is_as_before)
        block->has_hit = engine->has_hit;
    run->cures_grew |= block->was_visited && engine->has_hit;
    block->was_visited = true;
}

static bool join_into(analysis *run, uint32_t block, uint32_t edge)
{
    wls_engine *engine = &run->engine;
    return wls_join_state(&run->blocks[block].at_top, &engine->state, edge, &engine->trails,
                          engine->pass->scratch);
}

static bool join(void *context, const wls_edge *edge)
{
    analysis *run = context;
    return !run->is_as_before &&
           join_into(run, edge->to, (uint32_t)(edge - run->engine.pass->cfg->edges));
}

static wls_status solve(analysis *run)
{
    const wls_pass *pass = run->engine.pass;
    wls_dataflow problem = {
        .name = "hazard check", .context = run, .transfer = transfer, .join = join};
    wls_enter_function(&run->engine);
    join_into(run, 0, WLS_NONE);
    return wls_solve(pass->cfg, &problem, pass->scratch, pass->error);
}

static bool closes_a_loop(const wls_cfg *cfg, uint32_t block)
{
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++)
        if (wls_retreats(cfg, wls_incoming(cfg, block, i)))
            return true;
    return false;
}

/* A cure that only the back edge calls for was not there on the first trip round a loop, and the
 * tokens of that trip would cause findings that it mends. So start again, from what is now known
 * at the loops' heads. */
static void forget_first_trips(analysis *run)
{
    const wls_cfg *cfg = run->engine.pass->cfg;
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        run->blocks[block].at_top.reached = false;
        if (!closes_a_loop(cfg, block))
            run->blocks[block].at_top.tokens.count = 0;
    }
}

static wls_status check_paths(analysis *run)
{
    const wls_pass *pass = run->engine.pass;
    run->blocks = WLS_NEW_ARRAY(pass->scratch, block_state, pass->cfg->block_count);
    wls_find_wanted_rows(&run->engine);
    WLS_TRY(solve(run));
    if (run->cures_grew && run->engine.options.assumption != WLS_NONE_IS_CURED) {
        forget_first_trips(run);
        WLS_TRY(solve(run));
    }
    /* Report only now: before the fixed point, a block's state is incomplete. */
    run->engine.reporting = true;
    for (uint32_t block = 0; block < pass->cfg->block_count; block++)
        if (run->blocks[block].has_hit)
            transfer(run, block);
    return WLS_OK;
}

wls_status wls_run_hazard_engine(const wls_pass *pass, const wls_hazard_plan *plan,
                                 wls_engine_options options)
{
    const wls_function *function = pass->cfg->function;
    analysis run = {.engine = {
                        .pass = pass,
                        .function = function,
                        .plan = plan,
                        .options = options,
                        .clause.first = WLS_NONE,
                        .path_budget = SPARE_PATH_EDGES + (uint64_t)function->instruction_count *
                                                              PATH_EDGES_PER_INSTRUCTION,
                    }};
    wls_check_layout(&run.engine);
    return plan->active ? check_paths(&run) : WLS_OK;
}

static wls_status plan_and_run(const wls_pass *pass, wls_hazard_level demand,
                               wls_assumption assumption)
{
    const wls_hazard_plan *plan = wls_make_plan(pass->cfg->function, demand, pass->scratch);
    return wls_run_hazard_engine(pass, plan, (wls_engine_options){.assumption = assumption});
}

wls_status wls_check_hazards(const wls_pass *pass)
{
    wls_hazard_level demand = pass->options->strict      ? WLS_DEMAND_ANY
                              : pass->options->repairing ? WLS_DEMAND_REPAIR
                                                         : WLS_DEMAND_USUAL;
    return plan_and_run(pass, demand, WLS_ERRORS_ARE_CURED);
}

wls_status wls_find_hazard_cures(const wls_pass *pass, wls_hazard_level demand)
{
    return plan_and_run(pass, demand, WLS_ALL_ARE_CURED);
}
