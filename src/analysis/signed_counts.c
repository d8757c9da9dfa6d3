#include "analysis/signed_counts.h"

#include "analysis/conditions.h"

/* A value that is computed, such as a difference, may well be meant to be negative. */
static wls_term *count_behind(wls_term *bound)
{
    uint32_t offset;
    bound = wls_without_offset(bound, &offset);
    unsigned kind = bound->form.kind;
    return kind == WLS_TERM_ENTRY || kind == WLS_TERM_ARGUMENT || kind == WLS_TERM_RESULT ? bound
                                                                                          : NULL;
}

static wls_term *count_tested_by(wls_term *condition, uint32_t header)
{
    wls_term *order = condition;
    /* An order that is turned round is an inverted one plus a constant. */
    while (order->form.kind == WLS_TERM_WITHIN || wls_has_constant(order, WLS_TERM_ADD) ||
           wls_has_constant(order, WLS_TERM_XOR))
        order = order->form.operands[0];
    for (unsigned i = 0; order->form.kind == WLS_TERM_SIGNED_ORDER && i < 2; i++) {
        uint32_t offset;
        const wls_term *counter = wls_without_offset(order->form.operands[i], &offset);
        if (counter->form.kind == WLS_TERM_MERGE && counter->form.block == header &&
            order->form.operands[!i]->birth < counter->birth)
            return count_behind(order->form.operands[!i]);
    }
    return NULL;
}

wls_term **wls_find_signed_counts(wls_analyses *analyses, wls_arena *arena)
{
    const wls_cfg *cfg = analyses->cfg;
    const wls_loops *loops = wls_loops_of(analyses);
    wls_term **counts = NULL;
    for (const wls_edge *edge = cfg->edges; edge < cfg->edges + cfg->edge_count; edge++) {
        uint32_t loop = loops->innermost[edge->from];
        if (loop == WLS_NONE || wls_loop_holds(loops, loop, edge->to))
            continue;
        wls_term *condition = wls_edge_condition(wls_values_of(analyses), edge);
        wls_term *count = condition ? count_tested_by(condition, loops->loops[loop].header) : NULL;
        if (!count)
            continue;
        counts = counts ? counts : WLS_NEW_ARRAY(arena, wls_term *, cfg->block_count);
        counts[edge->from] = count;
    }
    return counts;
}
