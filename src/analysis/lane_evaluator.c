/* A merge that an address depends on tells copies apart; one that only branches depend on is
 * joined. Round a loop it keeps its exact value only for so many trips. After that it is
 * generalised to a symbol plus its table and its low bits, and in the end to a symbol alone. */
#include "analysis/lane_evaluator.h"

#include "analysis/conditions.h"
#include "analysis/deciders.h"
#include "analysis/facts.h"
#include "analysis/uniformity.h"

enum {
    WAVES = 0, /* the `term` of the fact that says which waves get here */
    /* Values of one merge that are told apart: of buffers that rotate; of a counter in a loop whose
     * trips are known, if just its low bits matter; and of any other such counter. */
    MOST_ROTATING = 12,
    MOST_PARTLY_USED = 16,
    MOST_COUNTED = 130,
    MOST_TURNS = 32, /* of a counter that only says which way round the buffers end up */
    MOST_UNROLLED_INSTRUCTIONS = 1 << 14,
};

typedef WLS_LIST(wls_lane_value) value_list;

/* The values that a merge has had: first, those from the end of its loop. */
typedef struct history {
    value_list exact, general;
    /* Outside a loop's header: the base of its first value, plus 1; and whether another has
     * differed, or been vague. Copies for sizes that come from different arguments would multiply,
     * and make nothing exact. So would those for each load that a branch may skip. */
    uint32_t first_base;
    bool is_mixed;
} history;

typedef struct loop_state {
    bool is_counted; /* some copy has known whether it leaves */
    bool rotates;    /* an address goes through a cycle of values */
    uint32_t instructions;
} loop_state;

typedef struct explorer {
    wls_lane_problem problem;
    const wls_cfg *cfg;
    const wls_loops *loops;
    wls_terms *terms;
    wls_lane_values *lanes;
    wls_arena *arena;
    value_list kept; /* a fact's value is an index into this */
    wls_map kept_indices;
    history **histories; /* by term */
    loop_state *loop_states;
    wls_fact_list *guards; /* for each edge */
    uint32_t waves;        /* of the copy at hand */
} explorer;

static uint32_t keep(explorer *walk, wls_lane_value value)
{
    wls_text key = {(const char *)&value, sizeof value};
    uint32_t *index = wls_map_add(walk->arena, &walk->kept_indices, &key);
    if (*index == WLS_NONE) {
        *index = walk->kept.count;
        WLS_PUSH(walk->arena, &walk->kept, value);
    }
    walk->lanes->work += 8;
    return *index;
}

static wls_term *term_of(const explorer *walk, wls_fact fact)
{
    return walk->terms->all.items[fact.term & ~WLS_MINOR_FACT];
}

static bool is_demanded(wls_bit_demand bits)
{
    return bits.is_whole || bits.low_bits;
}

/* Generalising */

/* The ones below the lowest zero. */
static uint32_t low_run_of(uint32_t bits)
{
    return bits & ~(bits + 1);
}

/* Leaves of the value its table and the bits of `mask`, a run of low ones, and names the rest after
 * the merge. False if nothing is left. */
static bool generalise(explorer *walk, const wls_term *merge, uint32_t mask, wls_lane_value *value)
{
    const wls_lane_symbol *base = &walk->lanes->symbols.items[value->base];
    mask &= low_run_of(base->range.zeros);
    if (value->spread || (value->table == 0 && mask == 0))
        return false;
    wls_lane_value known = {.table = value->table, .constant = value->constant & mask};
    bool is_uniform = base->is_group_uniform && wls_waves_choose_alike(walk->problem.values, merge);
    wls_lane_symbol rest = {
        .recipe = {WLS_TERM_MERGE, merge->id, mask, {known, wls_lane_constant(is_uniform)}},
        .range = wls_range_with_bits(mask, 0),
        .birth = merge->birth,
        .is_group_uniform = is_uniform,
    };
    known.base = wls_name_lanes(walk->lanes, rest, true).base;
    *value = known;
    return true;
}

/* What differs from wave to wave and is not known, as a mask that depends on data, is no reason for
 * a copy: no address is the more exact for it. */
static bool is_vague(const explorer *walk, wls_lane_value value)
{
    return value.spread || !walk->lanes->symbols.items[value.base].is_group_uniform;
}

/* Nor is an unknown count that only masks depend on: they stay unknown whatever is added to it. */
static bool is_worth_a_copy(const explorer *walk, const wls_term *merge, wls_lane_value value)
{
    wls_bit_demand bits = wls_bits_demanded(walk->problem.demand, merge);
    return !is_vague(walk, value) &&
           (bits.reaches_address || bits.low_bits || (bits.is_whole && !value.base));
}

/* The bits on which two values agree in each wave, and a symbol named after the merge for the rest.
 * Neither has a spread. */
static wls_lane_value common_bits(explorer *walk, const wls_term *merge, wls_lane_value a,
                                  wls_lane_value b)
{
    wls_lane_values *lanes = walk->lanes;
    uint32_t ones[WLS_MOST_WAVES], unknown[WLS_MOST_WAVES], all_unknown = 0;
    for (unsigned wave = 0; wave < lanes->waves; wave++) {
        wls_known_bits first = wls_lane_bits(lanes, a, wave * lanes->lanes);
        wls_known_bits second = wls_lane_bits(lanes, b, wave * lanes->lanes);
        all_unknown |= unknown[wave] = first.unknown | second.unknown | (first.ones ^ second.ones);
        ones[wave] = first.ones & ~unknown[wave];
    }
    wls_lane_value known = wls_tabulate(lanes, ones, true),
                   bits = wls_tabulate(lanes, unknown, true);
    wls_lane_symbol rest = {
        .recipe = {WLS_TERM_MERGE, merge->id, 0, {known, wls_lane_constant(0), bits}},
        .range = wls_range_with_bits(~all_unknown, 0),
        .bits = bits,
        .birth = merge->birth};
    known.base = wls_name_lanes(lanes, rest, true).base;
    return known;
}

static bool has_room_for(explorer *walk, value_list *seen, wls_lane_value value, uint32_t most)
{
    walk->lanes->work += seen->count / 2;
    for (uint32_t i = 0; i < seen->count; i++)
        if (wls_lane_values_equal(seen->items[i], value))
            return true;
    if (seen->count >= most)
        return false;
    WLS_PUSH(walk->arena, seen, value);
    return true;
}

static history *history_of(explorer *walk, const wls_term *merge)
{
    if (!walk->histories[merge->id])
        walk->histories[merge->id] = WLS_NEW(walk->arena, history);
    return walk->histories[merge->id];
}

/* What a trip adds to the merge, if that is the same on every trip; else NULL. */
static wls_term *step_of(const wls_term *merge, const wls_term *next)
{
    for (unsigned i = 0; next->form.kind == WLS_TERM_ADD && i < 2; i++)
        if (next->form.operands[i] == merge && next->form.operands[!i]->birth < merge->birth)
            return next->form.operands[!i];
    return NULL;
}

static uint32_t most_exact_values(const explorer *walk, const wls_term *merge, bool counts)
{
    uint32_t loop = walk->loops->innermost[merge->form.block];
    bool is_whole = wls_bits_demanded(walk->problem.demand, merge).is_whole;
    /* A second trip shows how one trip's addresses lie against the next one's. */
    uint32_t uncounted = counts ? is_whole : MOST_ROTATING;
    if (loop == WLS_NONE || !walk->loop_states[loop].is_counted)
        return uncounted;
    uint32_t most = is_whole ? MOST_COUNTED : MOST_PARTLY_USED;
    uint32_t affordable = MOST_UNROLLED_INSTRUCTIONS / walk->loop_states[loop].instructions;
    return WLS_MAX(uncounted, WLS_MIN(most, affordable));
}

/* The low bits that adding it leaves alone. It may be known only here, as the group's size is. */
static uint32_t bits_below_step(explorer *walk, wls_term *step)
{
    wls_range range = wls_lane_range(walk->lanes, wls_evaluate_lanes(walk->problem.terms, step, 0));
    return low_run_of(range.zeros | step->range->zeros);
}

/* For a value that has come round a loop. False if nothing can be kept of it. */
static bool limit_trips(explorer *walk, const wls_term *merge, wls_term *next,
                        wls_lane_value *value)
{
    wls_bit_demand bits = wls_bits_demanded(walk->problem.demand, merge);
    bool is_stale = wls_lane_value_birth(walk->lanes, *value) >= merge->birth;
    wls_term *step = step_of(merge, next);
    uint32_t left_alone = step && is_demanded(bits) ? bits_below_step(walk, step) : 0;
    if (!is_worth_a_copy(walk, merge, *value))
        return !is_stale || generalise(walk, merge, bits.reaches_address ? left_alone : 0, value);
    history *past = history_of(walk, merge);
    if (!is_stale && has_room_for(walk, &past->exact, *value, most_exact_values(walk, merge, step)))
        return true;
    uint32_t mask = bits.low_bits ? UINT32_MAX >> __builtin_clz(bits.low_bits) : 0;
    wls_lane_value general = *value;
    if (generalise(walk, merge, mask | left_alone, &general) &&
        has_room_for(walk, &past->general, general, MOST_ROTATING)) {
        *value = general;
        return true;
    }
    return generalise(walk, merge, 0, value) &&
           has_room_for(walk, &past->general, *value, 2 * MOST_ROTATING);
}

/* Edges */

/* Whether to keep apart the trips of a short loop that rotates buffers, so as to leave it with the
 * right one. */
static bool counts_turns(explorer *walk, const wls_term *merge, wls_lane_value value)
{
    uint32_t loop = walk->loops->innermost[merge->form.block];
    const loop_state *state = loop == WLS_NONE ? NULL : &walk->loop_states[loop];
    return state && state->is_counted && state->rotates && wls_is_lane_constant(value) &&
           has_room_for(walk, &history_of(walk, merge)->exact, value,
                        WLS_MIN(MOST_TURNS, MOST_UNROLLED_INSTRUCTIONS / state->instructions));
}

static bool ends_in_exec_test(const explorer *walk, uint32_t block)
{
    return wls_tests_exec(wls_operation_at(walk->cfg->function, walk->cfg->blocks[block].end - 1));
}

/* All waves are taken to pass a branch on EXEC together. So an SGPR that only some of them set
 * beyond it must not have a copy for each value, as if they all agreed on that too. */
static bool is_set_under_exec(explorer *walk, const wls_term *merge)
{
    if (merge->varies || !wls_bits_demanded(walk->problem.demand, merge).reaches_address)
        return false;
    const wls_deciders *deciders =
        wls_deciders_of(wls_analyses_behind(walk->problem.values), merge->form.block);
    for (uint32_t i = 0; i < deciders->blocks.count; i++)
        if (ends_in_exec_test(walk, deciders->blocks.items[i]))
            return !wls_waves_choose_alike(walk->problem.values, merge);
    return false;
}

static bool is_mixed(explorer *walk, const wls_term *merge, wls_lane_value value)
{
    const wls_lane_recipe *recipe = &walk->lanes->symbols.items[value.base].recipe;
    bool keeps_low_bits = recipe->kind == WLS_TERM_MERGE && recipe->high;
    if ((keeps_low_bits && !is_vague(walk, value)) ||
        wls_is_loop_header(walk->loops, merge->form.block))
        return false;
    history *past = history_of(walk, merge);
    if (!past->first_base) {
        past->first_base = value.base + 1;
        past->is_mixed = is_set_under_exec(walk, merge);
    }
    return past->is_mixed |= past->first_base != value.base + 1 || is_vague(walk, value);
}

static void add_merge(explorer *walk, wls_term *merge, const wls_edge *edge,
                      wls_fact_list *arriving)
{
    wls_term *next = wls_merge_operand(walk->problem.values, merge, edge);
    wls_lane_value value = wls_evaluate_lanes(walk->problem.terms, next, 0);
    bool retreats = edge && wls_retreats(walk->cfg, edge);
    bool is_stale = wls_lane_value_birth(walk->lanes, value) >= merge->birth;
    walk->lanes->work += 16;
    if (retreats && is_vague(walk, value) && wls_is_same_in_wave(walk->lanes, value))
        value = is_stale ? common_bits(walk, merge, value, value) : value;
    else if (retreats ? !limit_trips(walk, merge, next, &value) : is_stale)
        return;
    bool splits;
    if (is_demanded(wls_bits_demanded(walk->problem.demand, merge)))
        splits = (retreats || !is_mixed(walk, merge, value)) && is_worth_a_copy(walk, merge, value);
    else
        splits = retreats && counts_turns(walk, merge, value);
    WLS_PUSH(walk->arena, arriving,
             (wls_fact){merge->id | (splits ? 0 : WLS_MINOR_FACT), keep(walk, value)});
}

static uint32_t waves_along(explorer *walk, uint32_t edge)
{
    wls_term *condition = walk->problem.conditions[edge];
    uint32_t waves = walk->waves;
    if (!condition)
        return waves;
    wls_lane_value holds = wls_evaluate_lanes(walk->problem.terms, condition, 0);
    for (uint32_t left = waves; left; left &= left - 1) {
        unsigned wave = (unsigned)__builtin_ctz(left);
        wls_known_bits bits = wls_lane_bits(walk->lanes, holds, wave * walk->lanes->lanes);
        if (!(bits.ones | bits.unknown))
            waves &= ~(UINT32_C(1) << wave);
    }
    /* Compiled code has such a branch at every `if`, and a copy for each set of waves would
     * multiply. Those that do not come this way would have no lane on. */
    return waves && ends_in_exec_test(walk, walk->cfg->edges[edge].from) ? walk->waves : waves;
}

/* A branch with one edge leaves the function by the other way. */
static bool decides_exit(explorer *walk, uint32_t block, uint32_t loop)
{
    const wls_block *span = &walk->cfg->blocks[block];
    for (uint32_t edge = span->first_edge; edge < span->first_edge + span->edge_count; edge++) {
        wls_term *condition = walk->problem.conditions[edge];
        if (condition && condition->has_merge &&
            (span->edge_count == 1 ||
             !wls_loop_holds(walk->loops, loop, walk->cfg->edges[edge].to)) &&
            wls_lanes_are_known(wls_evaluate_lanes(walk->problem.terms, condition, 0)))
            return true;
    }
    return false;
}

static void enter(void *context, const wls_copy *copy)
{
    explorer *walk = context;
    wls_clear_bindings(walk->problem.terms);
    walk->waves = walk->kept.items[copy->facts[0].value].constant;
    for (uint32_t i = 1; i < copy->fact_count; i++)
        wls_bind_term(walk->problem.terms, term_of(walk, copy->facts[i]),
                      walk->kept.items[copy->facts[i].value]);
    walk->lanes->work += 16 + 2 * copy->fact_count;
    uint32_t loop = walk->loops->innermost[copy->block];
    if (loop != WLS_NONE && !walk->loop_states[loop].is_counted)
        walk->loop_states[loop].is_counted = decides_exit(walk, copy->block, loop);
}

static bool has_fact(const wls_fact *facts, uint32_t count, uint32_t term)
{
    for (uint32_t i = 0; i < count; i++)
        if (facts[i].term == term)
            return true;
    return false;
}

static bool cross(void *context, const wls_copy *copy, uint32_t index, wls_fact_list *arriving)
{
    explorer *walk = context;
    const wls_edge *edge = &walk->cfg->edges[index];
    uint32_t waves = walk->problem.all_paths ? walk->waves : waves_along(walk, index);
    if (!waves)
        return false;
    WLS_PUSH(walk->arena, arriving, (wls_fact){WAVES, keep(walk, wls_lane_constant(waves))});
    uint32_t birth = wls_birth_at_top(walk->cfg->blocks[edge->to].rank);
    for (uint32_t i = 1; i < copy->fact_count; i++) {
        const wls_term *term = term_of(walk, copy->facts[i]);
        if (term->birth < birth && (term->form.kind != WLS_TERM_MERGE ||
                                    wls_is_merge_live(walk->problem.demand, term, edge->to))) {
            wls_fact fact = copy->facts[i];
            const history *past =
                term->form.kind == WLS_TERM_MERGE ? walk->histories[term->id] : NULL;
            fact.term |= past && past->is_mixed ? WLS_MINOR_FACT : 0;
            WLS_PUSH(walk->arena, arriving, fact);
        }
    }
    const wls_term_list *own = wls_live_merges(walk->problem.demand, edge->to);
    for (uint32_t i = 0; i < own->count; i++)
        add_merge(walk, own->items[i], edge, arriving);
    for (uint32_t i = 0; i < walk->guards[index].count; i++) {
        wls_fact guard = walk->guards[index].items[i];
        wls_term *term = term_of(walk, guard);
        if (term->birth < birth && !has_fact(copy->facts, copy->fact_count, guard.term) &&
            !wls_lanes_are_known(wls_evaluate_lanes(walk->problem.terms, term, 0)))
            WLS_PUSH(walk->arena, arriving, guard);
    }
    walk->lanes->work += 16 + 8 * (uint64_t)arriving->count;
    return true;
}

static uint32_t join(void *context, const wls_copy *copy, wls_fact kept, uint32_t arriving)
{
    (void)copy;
    explorer *walk = context;
    wls_lane_value a = walk->kept.items[kept.value], b = walk->kept.items[arriving];
    if (kept.term == WAVES)
        return keep(walk, wls_lane_constant(a.constant | b.constant));
    if ((is_vague(walk, a) || is_vague(walk, b)) && wls_is_same_in_wave(walk->lanes, a) &&
        wls_is_same_in_wave(walk->lanes, b))
        return keep(walk, common_bits(walk, term_of(walk, kept), a, b));
    wls_lane_value weaker = walk->lanes->symbols.items[a.base].is_group_uniform ? b : a;
    const wls_lane_symbol *symbols = walk->lanes->symbols.items;
    uint32_t agreed = low_run_of(~(a.constant ^ b.constant) & symbols[a.base].range.zeros &
                                 symbols[b.base].range.zeros);
    wls_term *merge = term_of(walk, kept);
    bool keeps_stride = a.table && wls_bits_demanded(walk->problem.demand, merge).reaches_address;
    if (a.table != b.table || a.spread || b.spread ||
        !generalise(walk, merge, keeps_stride ? agreed : 0, &weaker))
        return WLS_NONE;
    return keep(walk, weaker);
}

/* Setting up */

static bool tests_demanded(const explorer *walk, const wls_term *term, unsigned depth)
{
    const wls_term_form *form = &term->form;
    if (depth == 0 || form->kind >= WLS_TERM_BALLOT || form->kind == WLS_TERM_MERGE)
        return false;
    if (!form->is_wide && is_demanded(wls_bits_demanded(walk->problem.demand, term)) &&
        !wls_is_launch_mask(term))
        return true;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && form->operands[i]; i++)
        if (tests_demanded(walk, form->operands[i], depth - 1))
            return true;
    return false;
}

/* A guard such as `s8 == 0` makes a constant of a value that an address depends on. The range
 * evaluator says what follows from each condition. */
static void find_guards(explorer *walk)
{
    wls_facts facts;
    wls_start_facts(&facts, walk->terms, walk->arena);
    for (uint32_t edge = 0; edge < walk->cfg->edge_count; edge++) {
        wls_term *condition = walk->problem.conditions[edge];
        wls_clear_facts(&facts);
        if (!condition || !tests_demanded(walk, condition, WLS_TERM_DEPTH) ||
            !wls_assume(&facts, condition, wls_range_of(1)))
            continue;
        for (uint32_t i = 0; i < facts.subjects.count; i++) {
            const wls_term *term = facts.subjects.items[i];
            if (term->form.is_wide || term->form.kind == WLS_TERM_MERGE ||
                !wls_range_is_constant(wls_fact_of(term)) ||
                !is_demanded(wls_bits_demanded(walk->problem.demand, term)))
                continue;
            wls_allow_binding(walk->problem.terms, term);
            wls_lane_value value = wls_lane_constant(wls_fact_of(term)->ones);
            WLS_PUSH(walk->arena, &walk->guards[edge],
                     (wls_fact){term->id | WLS_MINOR_FACT, keep(walk, value)});
        }
    }
}

static bool rotates_buffers(explorer *walk, uint32_t header)
{
    const wls_term_list *merges = wls_live_merges(walk->problem.demand, header);
    for (uint32_t i = 0; i < merges->count; i++) {
        wls_term *merge = merges->items[i];
        for (uint32_t n = 0; n < walk->cfg->blocks[header].incoming_count; n++) {
            const wls_edge *edge = wls_incoming(walk->cfg, header, n);
            if (!wls_retreats(walk->cfg, edge) ||
                !is_demanded(wls_bits_demanded(walk->problem.demand, merge)))
                continue;
            wls_term *next = wls_merge_operand(walk->problem.values, merge, edge);
            if (next != merge && !step_of(merge, next))
                return true;
        }
    }
    return false;
}

static void measure_loops(explorer *walk)
{
    const wls_loops *loops = walk->loops;
    for (uint32_t block = 0; block < walk->cfg->block_count; block++)
        if (loops->innermost[block] != WLS_NONE)
            walk->loop_states[loops->innermost[block]].instructions +=
                walk->cfg->blocks[block].end - walk->cfg->blocks[block].first;
    for (uint32_t loop = 0; loop < loops->count; loop++)
        walk->loop_states[loop].rotates = rotates_buffers(walk, loops->loops[loop].header);
    for (uint32_t loop = loops->count; loop-- > 0;)
        if (loops->loops[loop].parent != WLS_NONE)
            walk->loop_states[loops->loops[loop].parent].instructions +=
                walk->loop_states[loop].instructions;
}

wls_evaluator wls_lane_evaluator(const wls_lane_problem *problem, wls_arena *arena)
{
    wls_analyses *analyses = wls_analyses_behind(problem->values);
    explorer *walk = WLS_NEW(arena, explorer);
    *walk = (explorer){*problem,
                       analyses->cfg,
                       wls_loops_of(analyses),
                       wls_terms_of(problem->values),
                       wls_lane_values_of(problem->terms),
                       .arena = arena};
    walk->histories = WLS_NEW_ARRAY(arena, history *, walk->terms->all.count);
    walk->loop_states = WLS_NEW_ARRAY(arena, loop_state, walk->loops->count);
    walk->guards = WLS_NEW_ARRAY(arena, wls_fact_list, walk->cfg->edge_count);
    measure_loops(walk);
    if (!problem->all_paths)
        find_guards(walk);

    wls_evaluator evaluator = {walk, enter, cross, join, .work = &walk->lanes->work};
    uint32_t waves = UINT32_MAX >> (WLS_MOST_WAVES - walk->lanes->waves);
    WLS_PUSH(arena, &evaluator.at_entry, (wls_fact){WAVES, keep(walk, wls_lane_constant(waves))});
    const wls_term_list *merges = wls_live_merges(problem->demand, 0);
    for (uint32_t i = 0; i < merges->count; i++)
        add_merge(walk, merges->items[i], NULL, &evaluator.at_entry);
    return evaluator;
}

uint32_t wls_entered_waves(const wls_evaluator *evaluator)
{
    const explorer *walk = evaluator->context;
    return walk->waves;
}
