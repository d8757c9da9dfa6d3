/* Most masks that are not known are bounds checks, or compare loaded data. So each scenario has the
 * first workgroup on the first trip of its loops, large arguments, and random data. */
#include "check/workgroup/scenarios.h"

#include "analysis/lane_arithmetic.h"
#include "analysis/primitives.h"
#include "analysis/values.h"
#include "base/hash.h"

enum {
    MOST_DEPTH = 64,
    MOST_WORK = 1 << 20,
    LARGE_ARGUMENT = 1 << 12,
};

struct wls_scenario_value {
    wls_lane_value value;
    bool is_set;
};

typedef struct evaluation {
    wls_scenarios *all;
    wls_lane_values *values;
    unsigned scenario, depth;
    bool has_failed;
} evaluation;

static wls_lane_value evaluate(evaluation *e, wls_lane_value value);

static uint32_t random_number(const evaluation *e, uint32_t symbol, unsigned item)
{
    uint32_t key[] = {e->scenario, symbol, item};
    return (uint32_t)wls_hash(key, sizeof key);
}

static wls_lane_value choose_leaf(const evaluation *e, uint32_t number, bool is_base)
{
    const wls_lane_symbol *symbol = &e->values->symbols.items[number];
    unsigned kind = symbol->recipe.kind;
    if (kind == WLS_TERM_ANYTHING)
        kind = wls_terms_of(wls_values_of(e->all->group->analyses))
                   ->all.items[symbol->recipe.low]
                   ->form.kind;
    if (symbol->is_group_uniform) {
        uint32_t chosen = kind == WLS_TERM_MERGE || kind == WLS_TERM_ENTRY ? 0 : LARGE_ARGUMENT;
        return wls_lane_constant(wls_range_holds(&symbol->range, chosen) ? chosen
                                 : chosen ? wls_range_greatest(&symbol->range)
                                          : wls_range_least(&symbol->range));
    }
    /* A loop's mask has its lanes on; in every other scenario, data is small enough to be in
     * bounds. */
    if (is_base && kind == WLS_TERM_MERGE)
        return wls_lane_constant(UINT32_MAX);
    uint32_t numbers[WLS_MOST_ITEMS], mask = is_base || e->scenario % 2 ? UINT32_MAX : UINT8_MAX;
    for (unsigned i = 0; i < (is_base ? e->values->waves : e->values->items); i++)
        numbers[i] = (random_number(e, number, i) & mask) | symbol->range.ones;
    return wls_tabulate(e->values, numbers, is_base);
}

static wls_lane_value work_out(evaluation *e, uint32_t number, bool is_base)
{
    wls_lane_recipe recipe = e->values->symbols.items[number].recipe;
    bool crosses_lanes = recipe.kind >= WLS_TERM_BALLOT && recipe.kind <= WLS_TERM_READ_FIRST;
    if (!crosses_lanes && !wls_can_fold(recipe.kind))
        return choose_leaf(e, number, is_base);
    wls_lane_value *operands = recipe.operands;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS; i++)
        operands[i] = evaluate(e, operands[i]);
    switch (recipe.kind) {
    case WLS_TERM_BALLOT:
        return wls_ballot_lanes(e->values, operands[0], recipe.low);
    case WLS_TERM_LANE_BIT:
        return wls_lane_bits_of_mask(e->values, operands);
    case WLS_TERM_READ_LANE:
        return wls_read_one_lane(e->values, operands[0], operands[1]);
    case WLS_TERM_READ_FIRST:
        return wls_read_first_lane(e->values, operands[0], operands + 1);
    default:
        return wls_compute_lanes(e->values, &recipe);
    }
}

static wls_lane_value evaluate_symbol(evaluation *e, uint32_t number, bool is_base)
{
    e->has_failed |= e->depth == MOST_DEPTH || number >= e->all->symbol_count;
    if (number == 0 || e->has_failed)
        return wls_lane_constant(0);
    struct wls_scenario_value *kept = &e->all->symbols[e->scenario][number];
    if (!kept->is_set) {
        e->depth++;
        wls_lane_value whole = work_out(e, number, is_base);
        e->depth--;
        /* A symbol stands only for those bits of its recipe that were not known. */
        kept->value = wls_combine_lanes(e->values, WLS_TERM_AND, whole,
                                        e->values->symbols.items[number].bits);
        kept->is_set = !e->has_failed;
    }
    return kept->value;
}

static wls_lane_value evaluate(evaluation *e, wls_lane_value value)
{
    wls_lane_value base = evaluate_symbol(e, value.base, true),
                   spread = evaluate_symbol(e, value.spread, false);
    return wls_combine_lanes(e->values, WLS_TERM_ADD, wls_known_part(value),
                             wls_combine_lanes(e->values, WLS_TERM_ADD, base, spread));
}

bool wls_bytes_in_scenario(wls_scenarios *scenarios, unsigned scenario, const wls_site *site,
                           wls_byte_set *bytes)
{
    wls_group *group = scenarios->group;
    evaluation e = {scenarios, group->graph.values, .scenario = scenario};
    if (scenarios->work >= MOST_WORK)
        return false;
    if (!scenarios->symbol_count)
        scenarios->symbol_count = e.values->symbols.count;
    if (!scenarios->symbols[scenario])
        scenarios->symbols[scenario] =
            WLS_NEW_ARRAY(group->arena, struct wls_scenario_value, scenarios->symbol_count);
    uint64_t work_before = e.values->work;
    wls_lds_footprint footprint = site->footprint;
    for (unsigned half = 0; half < WLS_COUNT_OF(footprint.exec); half++)
        footprint.exec[half] = evaluate(&e, footprint.exec[half]);
    scenarios->work += e.values->work - work_before;
    *bytes = wls_place_footprint(&group->sets, &footprint);
    return !e.has_failed;
}
