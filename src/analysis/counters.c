#include "analysis/counters.h"

enum {
    LARGEST_STEP = 256,
    LARGEST_START = 1 << 30,
};

typedef struct counter {
    const wls_term *start;
    bool goes_up, goes_down;
} counter;

/* False unless it has one first value, and every way round steps it in one direction. */
static bool read_counter(wls_values *values, const wls_term *merge, counter *found)
{
    const wls_cfg *cfg = wls_analyses_behind(values)->cfg;
    uint32_t block = merge->form.block;
    *found = (counter){0};
    if (merge->form.kind != WLS_TERM_MERGE || merge->varies || block == 0)
        return false;
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, block, i);
        wls_term *operand = wls_merge_operand(values, merge, edge);
        if (!wls_retreats(cfg, edge)) {
            if (found->start && found->start != operand)
                return false;
            found->start = operand;
            continue;
        }
        uint32_t step;
        if (wls_without_offset(operand, &step) != merge || step == 0 ||
            WLS_MIN(step, -step) > LARGEST_STEP)
            return false;
        *(step <= LARGEST_STEP ? &found->goes_up : &found->goes_down) = true;
    }
    return found->start && found->goes_up != found->goes_down;
}

wls_range wls_range_after_first_trip(wls_values *values, const wls_term *term)
{
    counter found;
    if (read_counter(values, term, &found) && wls_is_constant_term(found.start)) {
        uint32_t start = found.start->form.low;
        if (WLS_MIN(start, -start) <= LARGEST_START)
            return found.goes_up ? wls_range_between(start + 1, WLS_SIGN_BIT - 1)
                                 : wls_range_between(WLS_SIGN_BIT, start - 1);
    }
    bool is_order = term->form.kind == WLS_TERM_ORDER || term->form.kind == WLS_TERM_SIGNED_ORDER;
    for (unsigned i = 0; is_order && i < 2; i++)
        if (read_counter(values, term->form.operands[i], &found) &&
            found.start == term->form.operands[!i])
            return wls_range_without(WLS_SAME); /* it may start next to an overflow */
    return wls_any_value;
}
