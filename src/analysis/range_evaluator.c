/* Walks edges with the ranges that each path has shown, and leaves out each edge whose condition
 * contradicts them. Terms name values and not registers, so only edges need work. */
#include "analysis/range_evaluator.h"

#include "analysis/loop_exits.h"

enum {
    USUAL_RANGES = 64,
    MERGES_BEFORE_DROPPING = 4,
    FIRST_ITERATIONS = 1, /* that are told apart where a counter is not tested against constants */
};

typedef WLS_LIST(uint32_t) index_list;

/* The values that a term has been renewed with. */
typedef struct history {
    index_list first_ranges;
    uint32_t may_be_zero, may_be_one; /* bits */
} history;

typedef struct explorer {
    const wls_cfg *cfg;
    const wls_relevance *relevance;
    wls_term *const *counts;
    wls_trip_limits limits;
    wls_arena *arena;
    uint32_t *incoming_index; /* of each edge, among those into its target */
    WLS_LIST(const wls_range *) ranges;
    wls_map range_indices;
    history *histories;    /* by term */
    uint32_t *last_ranges; /* by term: the index that it last had, which saves most look-ups */
    wls_facts facts;
    wls_range places; /* that the copy at hand may jump to */
} explorer;

static wls_term *term_at(const explorer *walk, uint32_t id)
{
    return walk->relevance->terms->all.items[id];
}

static uint32_t range_index(explorer *walk, const wls_range *range)
{
    wls_text key = {(const char *)range, sizeof *range};
    uint32_t *index = wls_map_add(walk->arena, &walk->range_indices, &key);
    if (*index == WLS_NONE) {
        *index = walk->ranges.count;
        WLS_PUSH(walk->arena, &walk->ranges, (const wls_range *)key.data);
    }
    return *index;
}

static void add_arriving(explorer *walk, wls_fact_list *arriving, const wls_term *term,
                         const wls_range *range)
{
    if (wls_ranges_equal(range, term->range))
        return;
    uint32_t *last = &walk->last_ranges[term->id];
    if (walk->ranges.count == 0 || !wls_ranges_equal(walk->ranges.items[*last], range))
        *last = range_index(walk, range);
    WLS_PUSH(walk->arena, arriving, (wls_fact){term->id, *last});
}

/* Loop counters */

static wls_thresholds bounds_of(const explorer *walk, const wls_term *term)
{
    return term->form.kind == WLS_TERM_MERGE ? walk->relevance->bounds[wls_bounds_slot(term)]
                                             : (wls_thresholds){0};
}

static void round_out(wls_interval *rounded, wls_interval part, uint32_t bound)
{
    if (bound <= part.low)
        rounded->low = WLS_MAX(rounded->low, bound);
    else if (bound > part.high)
        rounded->high = WLS_MIN(rounded->high, bound - 1);
}

/* Keeps of a counter only what the tests of it can tell apart, and the low bits that its steps
 * leave alone. */
static wls_range widen(explorer *walk, const wls_term *term, const wls_range *range)
{
    wls_thresholds bounds = bounds_of(walk, term);
    wls_range wider = {0};
    for (unsigned i = 0; i < range->count; i++) {
        wls_interval rounded = {0, UINT32_MAX};
        round_out(&rounded, range->parts[i], 1);
        round_out(&rounded, range->parts[i], WLS_SIGN_BIT);
        for (uint32_t k = 0; k < bounds.count; k++)
            round_out(&rounded, range->parts[i], bounds.items[k]);
        wider = wls_range_join(wider, wls_range_between(rounded.low, rounded.high));
    }
    walk->facts.work += bounds.count / 16;
    const history *past = &walk->histories[term->id];
    uint32_t varying = past->may_be_zero & past->may_be_one;
    uint32_t masks = term->use->masks | ((varying & -varying) - 1);
    wider = wls_range_meet(wider, wls_range_with_bits(range->zeros & masks, range->ones & masks));
    return wls_range_meet(wider, *term->range);
}

/* Whether renewing the term from `before`, again and again, can give ever new values. */
static bool can_count(const wls_term *term, const wls_term *before)
{
    uint32_t members[WLS_RANGE_PARTS];
    bool is_place = term->form.kind == WLS_TERM_MERGE && term->form.low >= WLS_PLACE0;
    return before->form.operands[0] && !term->form.is_wide && !is_place &&
           !wls_range_members(before->range, members, WLS_RANGE_PARTS);
}

static bool is_among_first_values(explorer *walk, const wls_term *term, const wls_range *range)
{
    index_list *seen = &walk->histories[term->id].first_ranges;
    for (uint32_t i = 0; i < seen->count; i++)
        if (wls_ranges_equal(walk->ranges.items[seen->items[i]], range))
            return true;
    bool has_known_trips = wls_range_is_constant(range) &&
                           (walk->limits.keeps_constants || bounds_of(walk, term).count);
    if (seen->count >= (has_known_trips ? walk->limits.iterations : FIRST_ITERATIONS))
        return false;
    WLS_PUSH(walk->arena, seen, range_index(walk, range));
    return true;
}

/* Edges */

static void load_facts(explorer *walk, const wls_copy *copy)
{
    wls_clear_facts(&walk->facts);
    for (uint32_t i = 0; i < copy->fact_count; i++) {
        wls_fact fact = copy->facts[i];
        wls_set_fact(&walk->facts, term_at(walk, fact.term), walk->ranges.items[fact.value]);
        walk->last_ranges[fact.term] = fact.value;
    }
    walk->facts.work += 1 + copy->fact_count / 4;
}

static bool cross(void *context, const wls_copy *copy, uint32_t edge, wls_fact_list *arriving)
{
    explorer *walk = context;
    wls_facts *facts = &walk->facts;
    uint32_t block = walk->cfg->edges[edge].to;
    if (!wls_range_holds(&walk->places,
                         wls_place_of(walk->cfg->function, walk->cfg->blocks[block].first)))
        return false;
    load_facts(walk, copy);
    wls_term *count = walk->counts ? walk->counts[copy->block] : NULL;
    if (count && !wls_assume(facts, count, wls_range_between(0, WLS_SIGN_BIT - 1)))
        return false;
    wls_term *condition = walk->relevance->conditions[edge];
    if (condition &&
        !(wls_assume(facts, condition, wls_range_of(1)) && wls_conclude_from_exits(facts)))
        return false;

    for (uint32_t i = 0; i < facts->subjects.count; i++) {
        const wls_term *term = facts->subjects.items[i];
        if (wls_is_live(term, block) &&
            term->birth < wls_birth_at_top(walk->cfg->blocks[block].rank))
            add_arriving(walk, arriving, term, wls_fact_of(term));
    }
    const wls_renewals *renewals = &walk->relevance->renewals[block];
    for (uint32_t i = 0; i < renewals->count; i++) {
        const wls_term *term = renewals->items[i].term;
        wls_term *before = renewals->items[i].before[walk->incoming_index[edge]];
        wls_range range = wls_range_meet(wls_evaluate_term(facts, before), *term->range);
        if (wls_retreats(walk->cfg, &walk->cfg->edges[edge]))
            range = wls_range_meet(range, renewals->items[i].after_first_trip);
        if (range.count == 0)
            return false;
        walk->histories[term->id].may_be_zero |= ~range.ones;
        walk->histories[term->id].may_be_one |= ~range.zeros;
        if (can_count(term, before) && !is_among_first_values(walk, term, &range))
            range = widen(walk, term, &range);
        add_arriving(walk, arriving, term, &range);
    }
    facts->work += renewals->count;
    return true;
}

/* A return has an edge for every caller, and this rules out most of them at a glance. */
static void enter(void *context, const wls_copy *copy)
{
    explorer *walk = context;
    wls_term *place = walk->relevance->jumps_to[copy->block];
    if (place)
        load_facts(walk, copy);
    walk->places = place ? wls_evaluate_term(&walk->facts, place) : wls_any_value;
}

/* After a few merges, a fact that still changes is dropped. */
static uint32_t join(void *context, const wls_copy *copy, wls_fact kept, uint32_t arriving)
{
    explorer *walk = context;
    wls_range joined =
        wls_range_join(*walk->ranges.items[kept.value], *walk->ranges.items[arriving]);
    uint32_t range = range_index(walk, &joined);
    return range == kept.value || copy->merges < MERGES_BEFORE_DROPPING ? range : WLS_NONE;
}

wls_evaluator wls_range_evaluator(const wls_cfg *cfg, const wls_relevance *relevance,
                                  wls_term *const *counts, wls_trip_limits limits, wls_arena *arena)
{
    uint32_t term_count = relevance->terms->all.count;
    explorer *walk = WLS_NEW(arena, explorer);
    *walk = (explorer){
        .cfg = cfg,
        .relevance = relevance,
        .counts = counts,
        .limits = limits,
        .arena = arena,
        .incoming_index = WLS_NEW_ARRAY(arena, uint32_t, cfg->edge_count),
        .histories = WLS_NEW_ARRAY(arena, history, term_count),
        .last_ranges = WLS_NEW_ARRAY(arena, uint32_t, term_count),
        .ranges = {WLS_NEW_RAW(arena, const wls_range *, USUAL_RANGES), 0, USUAL_RANGES},
    };
    wls_start_facts(&walk->facts, relevance->terms, arena);
    for (uint32_t block = 0; block < cfg->block_count; block++)
        for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++)
            walk->incoming_index[cfg->incoming[cfg->blocks[block].first_incoming + i]] = i;
    return (wls_evaluator){walk, enter, cross, join, &walk->facts.work, relevance->keeps_facts,
                           {0}};
}
