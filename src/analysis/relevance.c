/* A branch matters if a finding can be reached from it before its operations have surely ended.
 * The parts of its condition are then live from there back to their births, and through merges to
 * the values that they came from. Each term becomes live in each block once, so the search ends.
 * Whatever is left out here costs only precision. */
#include "analysis/relevance.h"

#include "analysis/conditions.h"
#include "analysis/counters.h"
#include "analysis/loop_exits.h"
#include "base/bits.h"

enum {
    HAZARD_REACH = 64,     /* instructions before a finding that no counter's wait can cure */
    BLOCKS_PAST_DRAIN = 6, /* the branches that lead to a full wait can still be tested again */
    LONGEST_IDLE_SKIP = 1024,
    MOST_LIVE_WORK = 1 << 22,
    MOST_MASK_BITS = 2,
    ORDER_DEPTH = 3, /* reaches a comparison through the terms that turn it round */
};

/* Where to look */

/* What a search backward from findings is still looking for. */
typedef struct reach {
    uint32_t counters; /* that no wait for zero has been met on */
    uint32_t instructions;
    uint32_t spare_blocks;
} reach;

static bool is_open(reach found)
{
    return found.counters || found.instructions || found.spare_blocks;
}

static reach reach_across(const wls_function *function, uint32_t first, uint32_t end, reach below)
{
    bool was_pending = below.counters || below.instructions;
    for (uint32_t at = first; at < end && below.counters; at++) {
        const wls_wait *wait = wls_operation_at(function, at)->wait;
        for (wls_counter_id counter = 0; wait && counter < WLS_FIRST_DEPCTR; counter++)
            if (wls_waits_for_zero(wait, counter))
                below.counters &= ~(1u << counter);
    }
    below.instructions -= WLS_MIN(below.instructions, end - first);
    below.spare_blocks = was_pending ? BLOCKS_PAST_DRAIN : below.spare_blocks - 1;
    return below;
}

typedef struct region_finder {
    const wls_cfg *cfg;
    wls_arena *arena;
    reach *at_end; /* of each block */
    WLS_LIST(uint32_t) pending;
} region_finder;

static void reach_predecessors(region_finder *finder, uint32_t block, reach found)
{
    for (uint32_t i = 0; i < finder->cfg->blocks[block].incoming_count; i++) {
        uint32_t from = wls_incoming(finder->cfg, block, i)->from;
        reach *known = &finder->at_end[from];
        reach joined = {known->counters | found.counters,
                        WLS_MAX(known->instructions, found.instructions),
                        WLS_MAX(known->spare_blocks, found.spare_blocks)};
        if (memcmp(known, &joined, sizeof joined) != 0)
            WLS_PUSH(finder->arena, &finder->pending, from);
        *known = joined;
    }
}

static const reach *find_returns(const wls_cfg *cfg, wls_arena *arena)
{
    reach *at_end = WLS_NEW_ARRAY(arena, reach, cfg->block_count);
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        const wls_block *block = &cfg->blocks[cfg->order[rank]];
        at_end[cfg->order[rank]].spare_blocks =
            block->edge_count > 1 &&
            wls_has(wls_operation_at(cfg->function, block->end - 1), WLS_IS_JUMP);
    }
    return at_end;
}

static reach reach_of(const wls_finding *finding)
{
    if (finding->rule->kind == WLS_KIND_WAIT && finding->cure.kind == WLS_CURE_WAIT)
        return (reach){.counters = finding->cure.wait.counters};
    return (reach){.instructions = HAZARD_REACH};
}

/* The blocks whose last branch matters are those with an open reach. */
static const reach *find_region(const wls_cfg *cfg, const wls_findings *findings, wls_scope scope,
                                wls_arena *arena)
{
    region_finder finder = {cfg, arena, .at_end = WLS_NEW_ARRAY(arena, reach, cfg->block_count)};
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        uint32_t block = finding->consumer_block;
        if (!wls_is_within_block(cfg, finding))
            reach_predecessors(&finder, block, reach_of(finding));
        else if (scope == WLS_SCOPE_EVERY_FINDING)
            reach_predecessors(&finder, block, (reach){.spare_blocks = BLOCKS_PAST_DRAIN});
    }
    while (finder.pending.count) {
        uint32_t block = finder.pending.items[--finder.pending.count];
        reach_predecessors(&finder, block,
                           reach_across(cfg->function, cfg->blocks[block].first,
                                        cfg->blocks[block].end, finder.at_end[block]));
    }
    return finder.at_end;
}

/* The region, and every block that leads to it. */
static uint64_t *find_upstream(const wls_cfg *cfg, const reach *region, wls_arena *arena)
{
    uint64_t *upstream = wls_new_bits(arena, cfg->block_count);
    WLS_LIST(uint32_t) pending = {0};
    for (uint32_t block = 0; block < cfg->block_count; block++)
        if (is_open(region[block]))
            WLS_PUSH(arena, &pending, block);
    while (pending.count) {
        uint32_t block = pending.items[--pending.count];
        if (wls_has_bit(upstream, block))
            continue;
        wls_set_bit(upstream, block);
        for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++)
            WLS_PUSH(arena, &pending, wls_incoming(cfg, block, i)->from);
    }
    return upstream;
}

/* Whether the branch only skips arithmetic, so that both ways leave the same operations in flight.
 * `ends` has a bit for each finding's producer and consumer. */
static bool is_idle(const wls_function *function, uint32_t branch, const uint64_t *ends)
{
    const wls_traits busy = WLS_IS_MEMORY | WLS_IS_EXPORT | WLS_IS_LDSDIR | WLS_IS_MESSAGE |
                            WLS_IS_CALL | WLS_IS_JUMP | WLS_IS_END;
    uint32_t target = function->instructions[branch].target;
    if (target <= branch || target - branch > LONGEST_IDLE_SKIP)
        return false;
    for (uint32_t at = branch + 1; at < target; at++) {
        const wls_instruction *skipped = &function->instructions[at];
        if (wls_has(skipped->operation, busy) || skipped->operation->wait ||
            wls_has_bit(ends, at) ||
            (wls_has(skipped->operation, WLS_IS_BRANCH) &&
             (skipped->target <= at || skipped->target > target)))
            return false;
    }
    return true;
}

/* Compiled code tests EXEC at each `if` that lanes may disagree on, and few of those relate. */
static void drop_minor_branches(const wls_cfg *cfg, const wls_findings *findings, wls_arena *arena,
                                wls_term **of_edge)
{
    uint64_t *ends = wls_new_bits(arena, cfg->function->instruction_count);
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const wls_finding *finding = &findings->list.items[i];
        wls_set_bit(ends, finding->consumer);
        if (finding->producer != WLS_NONE)
            wls_set_bit(ends, finding->producer);
    }
    for (uint32_t edge = 0; edge < cfg->edge_count; edge++) {
        uint32_t branch = cfg->blocks[cfg->edges[edge].from].end - 1;
        if (!of_edge[edge] || wls_is_constant_term(of_edge[edge]))
            continue;
        if (wls_tests_exec(wls_operation_at(cfg->function, branch)) ||
            is_idle(cfg->function, branch, ends))
            of_edge[edge] = NULL;
    }
}

/* What to keep */

typedef struct demand {
    wls_term *term;
    uint32_t block; /* at whose end the term is needed */
} demand;

typedef struct liveness {
    const wls_cfg *cfg;
    wls_arena *arena;
    wls_values *values;
    wls_relevance *relevance;
    WLS_LIST(demand) pending;
    bool is_lean;
    uint32_t search;
    uint64_t work;
} liveness;

static void note_bounds(liveness *live, const wls_term_form *test)
{
    if (test->operands[0]->form.kind != WLS_TERM_MERGE)
        return;
    wls_thresholds *bounds = &live->relevance->bounds[wls_bounds_slot(test->operands[0])];
    WLS_PUSH(live->arena, bounds, test->low);
    WLS_PUSH(live->arena, bounds, test->high + 1);
}

/* A loop that swaps two buffers tests a bit of its counter, or of its counter plus a constant. */
static void note_mask(liveness *live, wls_term *subject, const wls_term *mask)
{
    if (!wls_is_constant_term(mask) || __builtin_popcount(mask->form.low) > MOST_MASK_BITS)
        return;
    if (subject->form.kind == WLS_TERM_ADD)
        subject = subject->form.operands[0];
    wls_use_of(live->arena, subject)->masks |= mask->form.low;
}

static void mark_tested(liveness *live, wls_term *term, uint8_t depth)
{
    wls_term_use *use = wls_use_of(live->arena, term);
    if (use->tested > depth)
        return;
    if (!use->tested && term->form.kind == WLS_TERM_WITHIN)
        note_bounds(live, &term->form);
    if (term->form.kind == WLS_TERM_AND)
        note_mask(live, term->form.operands[0], term->form.operands[1]);
    use->tested = depth + 1;
    if (term->form.kind >= WLS_TERM_BALLOT)
        return;
    for (unsigned i = 0; depth > 0 && i < WLS_TERM_OPERANDS && term->form.operands[i]; i++)
        mark_tested(live, term->form.operands[i], depth - 1);
}

/* Whether a path can know more of the term than follows from its operands. */
static bool can_hold_fact(const wls_term *term)
{
    const wls_term_form *form = &term->form;
    switch (form->kind) {
    case WLS_TERM_ANYTHING:
    case WLS_TERM_CONSTANT:
    case WLS_TERM_WITHIN:
        return false;
    case WLS_TERM_MERGE:
        return true;
    case WLS_TERM_ORDER:
    case WLS_TERM_SIGNED_ORDER:
        return term->use->tested || term->use->is_earlier_test;
    case WLS_TERM_PAIR:
        return term->use->tested || (form->operands[0]->form.kind == WLS_TERM_MERGE &&
                                     form->operands[1]->form.kind == WLS_TERM_MERGE);
    case WLS_TERM_ADD:
    case WLS_TERM_XOR:
        return term->use->is_bit_subject ||
               (term->use->tested && !wls_is_constant_term(form->operands[1]));
    default:
        return term->use->tested;
    }
}

/* Facts about the values that went into a sum, a product or a choice seldom decide a test of it. */
static uint8_t cost_of_looking_into(const liveness *live, const wls_term_form *form)
{
    if (form->kind == WLS_TERM_MULTIPLY_HIGH || form->kind == WLS_TERM_SHIFT_RIGHT_BY)
        return WLS_TERM_DEPTH + 1;
    bool blends = form->kind == WLS_TERM_ADD || form->kind == WLS_TERM_MULTIPLY ||
                          form->kind == WLS_TERM_MINIMUM
                      ? !wls_is_constant_term(form->operands[1])
                      : form->kind == WLS_TERM_SELECT && live->is_lean &&
                            !(wls_is_constant_term(form->operands[0]) &&
                              wls_is_constant_term(form->operands[1]));
    if (form->kind >= WLS_TERM_BALLOT || (blends && live->is_lean))
        return WLS_TERM_DEPTH + 1;
    return blends ? WLS_TERM_DEPTH / 2 + 1 : 1;
}

static void demand_parts(liveness *live, wls_term *term, uint32_t block, uint8_t depth)
{
    wls_term_use *use = wls_use_of(live->arena, term);
    if (use->visited == live->search && use->visited_depth >= depth)
        return;
    use->visited = live->search;
    use->visited_depth = depth;
    live->work++;
    if (can_hold_fact(term))
        WLS_PUSH(live->arena, &live->pending, (demand){term, block});
    if (use->loop_test && depth > 0)
        demand_parts(live, use->loop_test->earlier_order, block, WLS_MIN(depth - 1, ORDER_DEPTH));
    uint8_t cost = cost_of_looking_into(live, &term->form);
    for (unsigned i = 0; depth >= cost && i < WLS_TERM_OPERANDS && term->form.operands[i]; i++)
        demand_parts(live, term->form.operands[i], block, depth - cost);
}

static void demand_term(liveness *live, wls_term *term, uint32_t block)
{
    live->search++;
    demand_parts(live, term, block, WLS_TERM_DEPTH);
}

static void add_renewal(liveness *live, wls_term *term, uint32_t block)
{
    uint32_t count = live->cfg->blocks[block].incoming_count;
    wls_renewal renewal = {term, WLS_NEW_RAW(live->arena, wls_term *, count),
                           wls_range_after_first_trip(live->values, term)};
    for (uint32_t i = 0; i < count; i++) {
        const wls_edge *edge = wls_incoming(live->cfg, block, i);
        renewal.before[i] = wls_term_before_edge(live->values, edge, term);
        demand_term(live, renewal.before[i], edge->from);
    }
    WLS_PUSH(live->arena, &live->relevance->renewals[block], renewal);
}

static void meet_demand(liveness *live, demand need)
{
    const wls_cfg *cfg = live->cfg;
    const wls_block *block = &cfg->blocks[need.block];
    wls_term_use *use = need.term->use;
    if (need.term->birth > wls_birth_at_top(block->rank) || wls_is_live(need.term, need.block))
        return;
    if (!use->live) {
        use->live = wls_new_bits(live->arena, cfg->block_count);
        live->work += WLS_WORDS_FOR(cfg->block_count);
    }
    wls_set_bit(use->live, need.block);
    live->relevance->keeps_facts[need.block] = true;
    if (need.term->birth == wls_birth_at_top(block->rank)) {
        add_renewal(live, need.term, need.block);
        return;
    }
    for (uint32_t i = 0; i < block->incoming_count; i++)
        WLS_PUSH(live->arena, &live->pending,
                 (demand){need.term, wls_incoming(cfg, need.block, i)->from});
}

static void find_conditions(liveness *live, const uint64_t *wanted)
{
    const wls_cfg *cfg = live->cfg;
    wls_relevance *relevance = live->relevance;
    for (uint32_t id = 0; id < relevance->terms->all.count; id++)
        relevance->terms->all.items[id]->use = NULL;
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t block = cfg->order[rank], first = cfg->blocks[block].first_edge;
        if (!wls_has_bit(wanted, block))
            continue;
        relevance->jumps_to[block] = wls_jump_target(live->values, block);
        for (uint32_t edge = first; edge < first + cfg->blocks[block].edge_count; edge++)
            relevance->conditions[edge] = wls_edge_condition(live->values, &cfg->edges[edge]);
    }
}

bool wls_find_relevance(const wls_cfg *cfg, const wls_findings *findings, wls_scope scope,
                        wls_arena *arena, wls_relevance *relevance)
{
    wls_values *values = wls_values_of(wls_analyses_of(cfg));
    *relevance = (wls_relevance){.terms = wls_terms_of(values),
                                 .conditions = WLS_NEW_ARRAY(arena, wls_term *, cfg->edge_count),
                                 .jumps_to = WLS_NEW_ARRAY(arena, wls_term *, cfg->block_count),
                                 .renewals = WLS_NEW_ARRAY(arena, wls_renewals, cfg->block_count),
                                 .keeps_facts = WLS_NEW_ARRAY(arena, bool, cfg->block_count)};
    const reach *region = scope == WLS_SCOPE_RETURNS ? find_returns(cfg, arena)
                                                     : find_region(cfg, findings, scope, arena);
    liveness live = {cfg, arena, values, relevance, .is_lean = scope == WLS_SCOPE_LEAN};
    find_conditions(&live, find_upstream(cfg, region, arena));
    wls_term **of_edge = relevance->conditions;
    if (live.is_lean)
        drop_minor_branches(cfg, findings, arena, of_edge);
    for (uint32_t edge = 0; edge < cfg->edge_count; edge++)
        if (of_edge[edge])
            mark_tested(&live, of_edge[edge], WLS_TERM_DEPTH);
    wls_find_loop_tests(relevance->terms, arena);
    for (uint32_t edge = 0; edge < cfg->edge_count; edge++)
        if (of_edge[edge] && is_open(region[cfg->edges[edge].from]))
            demand_term(&live, of_edge[edge], cfg->edges[edge].from);
    for (; live.pending.count && live.work < MOST_LIVE_WORK; live.work++)
        meet_demand(&live, live.pending.items[--live.pending.count]);
    return live.pending.count == 0 && !wls_values_are_exhausted(values);
}
