/* Asks the wait tracker which store may be in flight at each barrier. */
#include "check/fences/memory_model.h"
#include "check/fences/parts.h"
#include "check/waits/tracker.h"
#include "ir/dataflow.h"

typedef struct store_tracking {
    wls_fence_check *check;
    wls_tracker *tracker;
    wls_wait_state *states;
} store_tracking;

static uint32_t youngest_store(const store_tracking *run)
{
    static const wls_event_kind kinds[] = {WLS_EVENT_STORE, WLS_EVENT_FLAT_STORE, WLS_EVENT_ATOMIC};
    for (size_t i = 0; i < WLS_COUNT_OF(kinds); i++) {
        uint32_t store = wls_tracker_youngest(run->tracker, kinds[i]);
        if (store != WLS_NONE &&
            wls_is_global_access(wls_operation_at(run->check->function, store)))
            return store;
    }
    return WLS_NONE;
}

static void transfer(void *context, uint32_t block)
{
    store_tracking *run = context;
    const wls_block *span = &run->check->cfg->blocks[block];
    wls_tracker_load(run->tracker, &run->states[block]);
    for (uint32_t at = span->first; at < span->end; at++) {
        if (wls_arrives_at_barrier(wls_operation_at(run->check->function, at)))
            run->check->stores_in_flight[at] = youngest_store(run);
        wls_tracker_step(run->tracker, at);
    }
}

static bool join(void *context, const wls_edge *edge)
{
    store_tracking *run = context;
    return !wls_retreats(run->check->cfg, edge) &&
           wls_tracker_join(run->tracker, &run->states[edge->to], edge);
}

static wls_status track_stores(wls_fence_check *check)
{
    const wls_pass *pass = check->pass;
    wls_tracker_options options = {
        .flat = wls_choose_flat_policy(check->function, pass->options->flat_is_global)};
    store_tracking run = {check, wls_new_tracker(pass->scratch, check->cfg, &options),
                          WLS_NEW_ARRAY(pass->scratch, wls_wait_state, check->cfg->block_count)};
    check->stores_in_flight =
        WLS_NEW_RAW(pass->scratch, uint32_t, check->function->instruction_count);
    wls_tracker_enter(run.tracker);
    wls_tracker_join(run.tracker, &run.states[0], NULL);
    wls_dataflow problem = {
        .name = "fence check", .context = &run, .transfer = transfer, .join = join};
    return wls_solve(check->cfg, &problem, pass->scratch, pass->error);
}

wls_status wls_find_store_in_flight(wls_fence_check *check, uint32_t barrier, uint32_t *store)
{
    if (!check->stores_in_flight)
        WLS_TRY(track_stores(check));
    *store = check->stores_in_flight[barrier];
    return WLS_OK;
}
