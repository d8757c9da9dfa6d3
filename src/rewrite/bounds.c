#include "rewrite/bounds.h"

enum {
    UNKNOWN = UINT8_MAX,
    PATIENCE = 4, /* how often a loop may raise the bounds before they become unknown */
};

wls_counter_bounds wls_bounds_at_entry(const wls_function *function)
{
    wls_counter_bounds bounds = {0};
    if (function->callable)
        memset(bounds.of, UNKNOWN, sizeof bounds.of);
    return bounds;
}

void wls_lower_bounds(wls_counter_bounds *bounds, const wls_wait *wait)
{
    for (wls_counter_id counter = 0; counter < WLS_FIRST_DEPCTR; counter++)
        if (wls_waits_for(wait, counter))
            bounds->of[counter] = WLS_MIN(bounds->of[counter], wait->count[counter]);
}

void wls_step_bounds(wls_counter_bounds *bounds, const wls_event_model *model,
                     const wls_instruction *instruction)
{
    const wls_operation *operation = instruction->operation;
    if (operation->wait)
        wls_lower_bounds(bounds, operation->wait);
    if ((wls_has(operation, WLS_IS_CALL) && instruction->flow != WLS_FLOW_LOCAL) ||
        operation->mnemonic == WLS_OP_S_TRAP) {
        memset(bounds->of, UNKNOWN, sizeof bounds->of);
        return;
    }
    wls_events events;
    wls_events_of(model, operation, false, &events);
    for (unsigned i = 0; i < events.count; i++) {
        uint8_t *bound = &bounds->of[events.items[i].counter];
        *bound = (uint8_t)WLS_MIN(*bound + events.items[i].increment, UNKNOWN);
    }
}

bool wls_join_bounds(wls_counter_bounds *into, const wls_counter_bounds *from, bool closes_loop)
{
    bool changed = false;
    for (wls_counter_id counter = 0; counter < WLS_FIRST_DEPCTR; counter++) {
        if (from->of[counter] <= into->of[counter])
            continue;
        into->of[counter] = closes_loop && into->growths >= PATIENCE ? UNKNOWN : from->of[counter];
        changed = true;
    }
    if (changed && closes_loop && into->growths < PATIENCE)
        into->growths++;
    return changed;
}
