/* One pass in reverse post-order propagates constants along the edges that the first wave can take.
 * At a loop's header, the values that its exits test are then stepped trip by trip. */
#include "analysis/trips.h"

#include "analysis/conditions.h"
#include "analysis/lane_demand.h"
#include "analysis/lane_terms.h"
#include "analysis/primitives.h"
#include "base/bits.h"

enum {
    MOST_WORK = 1 << 22,
    MOST_WORK_FOR_LOOP = 1 << 20,
};

typedef struct loop_exit {
    wls_term *stays; /* 1 where control stays in the loop; NULL if nothing is known */
    bool is_on_every_trip;
} loop_exit;

typedef WLS_LIST(loop_exit) exit_list;

typedef struct counter {
    wls_analyses *analyses;
    const wls_cfg *cfg;
    const wls_loops *loops;
    wls_values *values;
    wls_lane_demand *demand;
    wls_lane_terms *terms;
    wls_lane_values *lanes;
    wls_term **conditions; /* of each edge */
    uint64_t *can_take;    /* a bit for each edge */
    exit_list *exits;      /* of each loop */
} counter;

/* 1 or 0; WLS_NONE if it is not known. */
static uint32_t truth_of(counter *c, wls_term *condition)
{
    if (!condition)
        return WLS_NONE;
    wls_known_bits bits = wls_lane_bits(c->lanes, wls_evaluate_lanes(c->terms, condition, 0), 0);
    return bits.unknown ? WLS_NONE : bits.ones;
}

/* `passed` is, for each loop, the furthest rank that an edge within it has skipped ahead to. */
static void note_exits(counter *c, uint32_t block, uint32_t *passed)
{
    const wls_block *span = &c->cfg->blocks[block];
    const wls_operation *last = wls_operation_at(c->cfg->function, span->end - 1);
    for (uint32_t loop = c->loops->innermost[block]; loop != WLS_NONE;
         loop = c->loops->loops[loop].parent) {
        loop_exit way_out = {.is_on_every_trip = passed[loop] <= span->rank};
        unsigned staying = 0;
        for (uint32_t edge = span->first_edge; edge < span->first_edge + span->edge_count; edge++) {
            uint32_t to = c->cfg->edges[edge].to;
            if (!wls_loop_holds(c->loops, loop, to))
                continue;
            way_out.stays = staying++ ? NULL : c->conditions[edge];
            passed[loop] = to == c->loops->loops[loop].header
                               ? UINT32_MAX
                               : WLS_MAX(passed[loop], c->cfg->blocks[to].rank);
        }
        if (staying < WLS_MAX(span->edge_count, 1u + wls_has(last, WLS_IS_CONDITIONAL)))
            WLS_PUSH(c->analyses->arena, &c->exits[loop], way_out);
    }
}

/* What the edges agree on: those that close the merge's loop, or those that can be taken into it.
 */
static bool value_along(counter *c, wls_term *merge, bool comes_round, wls_lane_value *agreed)
{
    const wls_block *block = &c->cfg->blocks[merge->form.block];
    bool has_value = block->rank == 0 && !comes_round;
    if (has_value)
        *agreed = wls_evaluate_lanes(c->terms, wls_merge_operand(c->values, merge, NULL), 0);
    for (uint32_t i = 0; i < block->incoming_count; i++) {
        uint32_t index = c->cfg->incoming[block->first_incoming + i];
        const wls_edge *edge = &c->cfg->edges[index];
        if (comes_round ? !wls_retreats(c->cfg, edge) : !wls_has_bit(c->can_take, index))
            continue;
        wls_lane_value value =
            wls_evaluate_lanes(c->terms, wls_merge_operand(c->values, merge, edge), 0);
        c->lanes->work += 16;
        if (has_value && !wls_lane_values_equal(value, *agreed))
            return false;
        *agreed = value;
        has_value = true;
    }
    return has_value && wls_lanes_are_known(*agreed);
}

/* Gives the header's merges their values for the first trip, or for the next. */
static void start_trip(counter *c, const wls_term_list *merges, bool comes_round,
                       wls_lane_value *room)
{
    for (uint32_t i = 0; i < merges->count; i++)
        if (!value_along(c, merges->items[i], comes_round, &room[i]))
            room[i].base = WLS_NONE;
    wls_clear_bindings(c->terms);
    for (uint32_t i = 0; i < merges->count; i++)
        if (room[i].base != WLS_NONE)
            wls_bind_term(c->terms, merges->items[i], room[i]);
}

/* For the usual loop, which adds a constant to a counter and tests it against constants: the trips
 * that are left after the present one, which stays. 0 for any other. */
static uint64_t trips_left(counter *c, const exit_list *exits, uint32_t header)
{
    const wls_term_form *test = &exits->items[0].stays->form;
    if (exits->count != 1 || !exits->items[0].is_on_every_trip || test->kind != WLS_TERM_WITHIN)
        return 0;
    wls_term *merge = test->operands[0];
    if (merge->form.kind != WLS_TERM_MERGE || merge->form.block != header)
        return 0;
    uint32_t step = 0, value = wls_evaluate_lanes(c->terms, merge, 0).constant;
    for (uint32_t i = 0; i < c->cfg->blocks[header].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(c->cfg, header, i);
        if (wls_retreats(c->cfg, edge) &&
            (step || wls_without_offset(wls_merge_operand(c->values, merge, edge), &step) != merge))
            return 0;
    }
    if (step == 0)
        return 0;
    uint64_t left = 1 + (uint64_t)(step < WLS_SIGN_BIT ? (test->high - value) / step
                                                       : (value - test->low) / -step);
    return wls_fold(test, value + (uint32_t)left * step, 0, 0) ? 0 : left;
}

static uint64_t count_trips(counter *c, uint32_t loop)
{
    uint32_t header = c->loops->loops[loop].header;
    const wls_term_list *merges = wls_live_merges(c->demand, header);
    const exit_list *exits = &c->exits[loop];
    wls_lane_value *room = WLS_NEW_ARRAY(c->analyses->arena, wls_lane_value, merges->count);
    uint64_t most_work = WLS_MIN(c->lanes->work + MOST_WORK_FOR_LOOP, MOST_WORK);
    for (uint64_t trips = 1; exits->count && c->lanes->work++ < most_work; trips++) {
        start_trip(c, merges, trips > 1, room);
        for (uint32_t i = 0; i < exits->count; i++) {
            uint32_t stays = truth_of(c, exits->items[i].stays);
            if (stays != 1)
                return stays == 0 && exits->items[i].is_on_every_trip ? trips : 0;
        }
        uint64_t left = trips == 1 ? trips_left(c, exits, header) : 0;
        if (left)
            return trips + left;
    }
    return 0;
}

static void pass_block(counter *c, uint32_t block, uint64_t *trips)
{
    const wls_block *span = &c->cfg->blocks[block];
    bool is_reached = block == 0, is_entered_again = false;
    for (uint32_t i = 0; i < span->incoming_count; i++) {
        is_reached |= wls_has_bit(c->can_take, c->cfg->incoming[span->first_incoming + i]);
        is_entered_again |= wls_retreats(c->cfg, wls_incoming(c->cfg, block, i));
    }
    uint32_t loop = c->loops->innermost[block];
    if (!is_reached && (loop == WLS_NONE || !c->loops->loops[loop].irreducible))
        return;
    if (wls_is_loop_header(c->loops, block) && !c->loops->loops[loop].irreducible) {
        trips[loop] = count_trips(c, loop);
        wls_clear_bindings(c->terms);
    }
    const wls_term_list *merges = wls_live_merges(c->demand, block);
    wls_lane_value value;
    for (uint32_t i = 0; !is_entered_again && i < merges->count; i++)
        if (value_along(c, merges->items[i], false, &value))
            wls_fix_term(c->terms, merges->items[i], value);
    wls_clear_bindings(c->terms);
    for (uint32_t edge = span->first_edge; edge < span->first_edge + span->edge_count; edge++)
        if (!wls_retreats(c->cfg, &c->cfg->edges[edge]) && truth_of(c, c->conditions[edge]))
            wls_set_bit(c->can_take, edge);
}

const uint64_t *wls_trips_of(wls_analyses *analyses)
{
    if (analyses->trips)
        return analyses->trips;
    wls_arena *arena = analyses->arena;
    const wls_cfg *cfg = analyses->cfg;
    counter c = {analyses, cfg, .loops = wls_loops_of(analyses)};
    uint64_t *trips = WLS_NEW_ARRAY(arena, uint64_t, c.loops->count);
    if (c.loops->count == 0)
        return analyses->trips = trips;
    wls_workgroup group = wls_workgroup_of(analyses->function);
    c.values = wls_values_of(analyses);
    c.demand = wls_new_lane_demand(c.values, arena);
    c.terms = wls_new_lane_terms(
        c.values, group.origin >= WLS_SIZE_REQUIRED ? group.size : (uint32_t[3]){0}, arena);
    c.lanes = wls_lane_values_of(c.terms);
    c.conditions = WLS_NEW_ARRAY(arena, wls_term *, cfg->edge_count);
    c.can_take = wls_new_bits(arena, cfg->edge_count);
    c.exits = WLS_NEW_ARRAY(arena, exit_list, c.loops->count);
    uint32_t *passed = WLS_NEW_ARRAY(arena, uint32_t, c.loops->count);
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        const wls_block *span = &cfg->blocks[cfg->order[rank]];
        for (uint32_t edge = span->first_edge; edge < span->first_edge + span->edge_count; edge++) {
            c.conditions[edge] = wls_edge_condition(c.values, &cfg->edges[edge]);
            wls_demand_lanes(c.demand, c.conditions[edge], cfg->order[rank], WLS_JUST_TO_READ);
        }
        note_exits(&c, cfg->order[rank], passed);
    }
    bool is_settled = wls_settle_lane_demand(c.demand);
    for (uint32_t rank = 0; is_settled && rank < cfg->reachable_count && c.lanes->work < MOST_WORK;
         rank++)
        pass_block(&c, cfg->order[rank], trips);
    return analyses->trips = trips;
}
