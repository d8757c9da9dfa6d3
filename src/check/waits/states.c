/* Moves a tracker's working state to and from the states kept for blocks.
 *
 * A join takes the union of the records, and the least of each age. There are finitely many keys
 * and ages only fall, so a state stops changing. */
#include "check/waits/tracker_parts.h"

/* A loop that raises a counter and never waits would take a round for each step of the bound. */
enum {
    GROWTHS_BEFORE_WIDENING = 3
};

void wls_tracker_load(wls_tracker *tracker, const wls_wait_state *state)
{
    for (unsigned left = tracker->busy; left;)
        tracker->timelines[wls_take_counter(&left)].count = 0;
    tracker->busy = 0;
    tracker->kinds = 0;
    tracker->modes = state->modes;
    for (unsigned counter = 0; counter < WLS_TRACKED_COUNTERS; counter++)
        wls_counter_set(&tracker->counters.of[counter], state->bounds[counter]);
    for (uint32_t i = 0; i < state->count; i++)
        wls_hold(tracker, &state->records[i]);
}

void wls_tracker_enter(wls_tracker *tracker)
{
    wls_tracker_load(tracker, &(wls_wait_state){.modes = WLS_ENTRY_MODES});
    if (!tracker->function->callable)
        return;
    for (unsigned counter = 0; counter < WLS_TRACKED_COUNTERS; counter++) {
        unsigned capacity = wls_capacity(tracker, counter);
        wls_counter_set(&tracker->counters.of[counter], capacity);
        if (capacity && (WLS_COUNTER_BIT(counter) & WLS_CALLEE_COUNTERS))
            wls_hold(tracker, &(wls_pending_event){.instruction = WLS_NONE,
                                                   .instance = WLS_NONE,
                                                   .weak_wait = WLS_NONE,
                                                   .counter = (uint8_t)counter,
                                                   .kind = WLS_EVENT_CALLER});
    }
}

/* One join in progress. */
typedef struct joining {
    wls_tracker *tracker;
    const wls_wait_state *state;
    const wls_edge *edge;
    uint32_t next; /* of the state's records */
    bool changed;
} joining;

static uint32_t extend_trail(const joining *join, uint32_t previous)
{
    wls_tracker *tracker = join->tracker;
    if (!join->edge || !tracker->options.witnesses)
        return previous;
    wls_trail_link link = {(uint32_t)(join->edge - tracker->cfg->edges), previous,
                           previous == WLS_NONE ? 1 : tracker->trail.items[previous].length + 1};
    /* Records from one block mostly come one after another, and can share the link. */
    uint32_t count = tracker->trail.count;
    if (count == 0 || memcmp(&tracker->trail.items[count - 1], &link, sizeof link) != 0)
        WLS_PUSH(tracker->arena, &tracker->trail, link);
    return tracker->trail.count - 1;
}

static void copy_records_below(joining *join, uint64_t key)
{
    const wls_wait_state *state = join->state;
    for (; join->next < state->count && wls_record_key(&state->records[join->next]) < key;
         join->next++)
        WLS_PUSH(join->tracker->arena, &join->tracker->merged, state->records[join->next]);
}

static void join_record(joining *join, wls_pending_event record)
{
    wls_tracker *tracker = join->tracker;
    bool drained = record.counter == WLS_CNT_X && join->edge &&
                   join->edge->kind == WLS_EDGE_TAKEN &&
                   (tracker->scheme->credits >> WLS_DOUBT_DRAIN & 1);
    if (drained && !wls_presume_done(tracker, &record, WLS_DOUBT_DRAIN))
        return;
    uint64_t key = wls_record_key(&record);
    copy_records_below(join, key);
    const wls_wait_state *state = join->state;
    if (join->next < state->count && wls_record_key(&state->records[join->next]) == key) {
        wls_pending_event merged = state->records[join->next++];
        if (wls_is_younger(&record, &merged))
            record.instance = extend_trail(join, record.instance);
        join->changed |= wls_merge_records(&merged, &record);
        record = merged;
    } else {
        record.instance = extend_trail(join, record.instance);
        join->changed = true;
    }
    WLS_PUSH(tracker->arena, &tracker->merged, record);
}

static bool join_records(wls_tracker *tracker, wls_wait_state *state, const wls_edge *edge)
{
    joining join = {tracker, state, edge, 0, false};
    tracker->merged.count = 0;
    for (unsigned left = tracker->busy; left;) {
        const wls_timeline *timeline = &tracker->timelines[wls_take_counter(&left)];
        for (uint32_t i = 0; i < timeline->count; i++)
            join_record(&join, timeline->items[i]);
    }
    if (!join.changed)
        return false;
    copy_records_below(&join, UINT64_MAX);
    state->count = tracker->merged.count;
    if (state->count > state->capacity) {
        state->capacity = WLS_MAX(state->count, state->capacity + state->capacity / 4);
        state->records = WLS_NEW_RAW(tracker->arena, wls_pending_event, state->capacity);
    }
    memcpy(state->records, tracker->merged.items, state->count * sizeof(wls_pending_event));
    return true;
}

static bool join_bounds(const wls_tracker *tracker, wls_wait_state *state, const wls_edge *edge)
{
    bool closes_loop = edge && wls_retreats(tracker->cfg, edge);
    bool widen = closes_loop && state->growths == GROWTHS_BEFORE_WIDENING;
    bool grew = false;
    for (unsigned counter = 0; counter < WLS_TRACKED_COUNTERS; counter++) {
        unsigned bound = wls_counter_outstanding(&tracker->counters.of[counter]);
        if (bound > state->bounds[counter]) {
            state->bounds[counter] = (uint8_t)(widen ? wls_capacity(tracker, counter) : bound);
            grew = true;
        }
    }
    if (grew && closes_loop && !widen)
        state->growths++;
    return grew;
}

/* The graph reaches the entry for preloaded arguments by an edge from the code before it. A wave
 * that starts there has run none of that code. */
static bool starts_wave(const wls_cfg *cfg, const wls_edge *edge)
{
    const wls_function *function = cfg->function;
    if (!edge || edge->kind != WLS_EDGE_JUMP || !function->jump_count)
        return false;
    const wls_jump *first = &function->jumps[0];
    return first->from == cfg->blocks[edge->from].end - 1 &&
           first->to == cfg->blocks[edge->to].first && first->to == wls_preload_entry(function) &&
           !wls_has(wls_operation_at(function, first->from), WLS_IS_CALL | WLS_IS_JUMP);
}

bool wls_tracker_join(wls_tracker *tracker, wls_wait_state *state, const wls_edge *edge)
{
    bool changed = !state->reached || (tracker->modes & ~(unsigned)state->modes);
    state->reached = true;
    state->modes |= (uint8_t)tracker->modes;
    /* Even a bound that is not passed on stays above the age of every record that is. */
    changed |= join_bounds(tracker, state, edge) && tracker->options.bounds;
    return (!starts_wave(tracker->cfg, edge) && join_records(tracker, state, edge)) || changed;
}
