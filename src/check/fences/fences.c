/* One quick pass picks out the accesses that could be part of a shape. Most functions have none,
 * and only the others pay for values.
 *
 * Back edges are left out here and in the shapes. What follows a store only by going round a loop
 * belongs to the next piece of work, such as the ticket that a persistent kernel draws. */
#include "check/fences/fences.h"

#include "check/fences/memory_model.h"
#include "check/fences/parts.h"

/* What may have happened on the way to a place. */
enum {
    STORED = 1 << 0,
    STORED_THEN_BARRIER = 1 << 1,
    STORED_SINCE_BARRIER = 1 << 2,
    STORED_SINCE_WAIT = 1 << 3,
    STORED_ACROSS_BARRIER = 1 << 4, /* where the barrier does not order that */

    WIDEST_FLAG = 8, /* bytes */
};

typedef struct survey {
    wls_fence_check *check;
    wls_points flags, stores, loads;
    bool has_loop;
} survey;

const wls_rule *wls_fence_rule_at(size_t index)
{
    return index < WLS_FENCE_RULE_COUNT ? &wls_fence_rules[index] : NULL;
}

static unsigned note_access(survey *found, wls_point point, const wls_operation *operation,
                            unsigned history)
{
    wls_arena *scratch = found->check->pass->scratch;
    bool is_global = wls_is_global_access(operation);
    if (!wls_has(operation, WLS_STORES)) {
        if (is_global && (history & (STORED_SINCE_BARRIER | STORED_ACROSS_BARRIER)))
            WLS_PUSH(scratch, &found->loads, point);
        return history;
    }
    if ((is_global || wls_has(operation, WLS_IS_SMEM)) && (history & STORED_THEN_BARRIER) &&
        operation->access_bytes <= WIDEST_FLAG && !wls_has(operation, WLS_IS_FP_ATOMIC))
        WLS_PUSH(scratch, &found->flags, point);
    if (!is_global)
        return history;
    if (wls_has(operation, WLS_IS_ATOMIC))
        return history | STORED;
    WLS_PUSH(scratch, &found->stores, point);
    return history | STORED | STORED_SINCE_BARRIER | STORED_SINCE_WAIT;
}

static unsigned note_barrier(const wls_function *function, const wls_operation *operation,
                             unsigned history)
{
    if (wls_arrives_at_barrier(operation) && (history & STORED_SINCE_WAIT) &&
        wls_group_spans_caches(function))
        history |= STORED_ACROSS_BARRIER;
    if (wls_waits_at_barrier(operation) && (history & STORED))
        history = (history | STORED_THEN_BARRIER) & ~(unsigned)STORED_SINCE_BARRIER;
    return history;
}

static unsigned survey_block(survey *found, uint32_t block, unsigned history)
{
    const wls_function *function = found->check->function;
    const wls_block *span = &found->check->cfg->blocks[block];
    for (uint32_t at = span->first; at < span->end; at++) {
        const wls_operation *operation = wls_operation_at(function, at);
        if (!wls_has(operation,
                     history ? WLS_LOADS | WLS_STORES | WLS_IS_BARRIER | WLS_IS_WAIT : WLS_STORES))
            continue;
        if (wls_has(operation, WLS_IS_BARRIER))
            history = note_barrier(function, operation, history);
        else if (!wls_has(operation, WLS_IS_WAIT))
            history = note_access(found, (wls_point){block, at}, operation, history);
        else if (operation->wait &&
                 wls_waits_for_zero(operation->wait, wls_store_counter(&function->target)))
            history &= ~(unsigned)STORED_SINCE_WAIT;
    }
    return history;
}

static void survey_function(survey *found)
{
    const wls_cfg *cfg = found->check->cfg;
    uint8_t *at_top = WLS_NEW_ARRAY(found->check->pass->scratch, uint8_t, cfg->block_count);
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t block = cfg->order[rank];
        unsigned history = survey_block(found, block, at_top[block]);
        for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++) {
            const wls_edge *edge = wls_outgoing(cfg, block, i);
            at_top[edge->to] |= (uint8_t)history;
            found->has_loop |= wls_retreats(cfg, edge);
        }
    }
}

wls_status wls_check_fences(const wls_pass *pass)
{
    wls_fence_check check = {.pass = pass, .cfg = pass->cfg, .function = pass->cfg->function};
    survey found = {.check = &check};
    survey_function(&found);
    if (found.has_loop)
        wls_check_polls(&check);
    if (found.loads.count)
        WLS_TRY(wls_check_exchanges(&check, &found.stores, &found.loads));
    return wls_check_flags(&check, &found.flags);
}
