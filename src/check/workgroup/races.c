/* A race detector that runs on every path at once. Each access, as it issues, is compared with the
 * other side's open ones.
 *
 * State: the open accesses, each with the fewest younger events on any path. Joins add accesses and
 * lower ages, both of which are bounded, so the iteration ends. After a race it goes on as if the
 * missing wait or barrier were there, so that one cause gives one conflict. */
#include "check/workgroup/races.h"

#include "base/bits.h"
#include "check/workgroup/open_accesses.h"
#include "ir/dataflow.h"

typedef struct search {
    const wls_schedule *schedule;
    wls_group *group;
    wls_conflicts *conflicts;
    wls_arena *arena; /* for what ends with this search */
    uint64_t *budget;
    bool is_alone;
    bool is_mirrored; /* the sides are of one class and never part, so the first stands for both */

    /* Turns that follow each other with no fork or join form a stretch: a block of this graph,
     * whose `first` is its first turn and whose `end` is its last. Only stretches keep a state. */
    wls_cfg stretches;
    uint32_t *stretch_at;   /* for each turn that starts one; else WLS_NONE */
    wls_open_state *states; /* before each stretch */
    wls_open_state now, leaving;
    wls_wave_state waves[2];
    wls_open_index index;
    uint64_t *lost; /* blocks of the lane graph whose accesses are all unproved */

    uint32_t number;
    const wls_turn *turn;
    bool is_doubtful;
} search;

static const wls_site *site_of(const search *s, const wls_open_access *access)
{
    return &s->group->sites[access->site];
}

/* The side whose open accesses meet those that this one issues. */
static unsigned other_side(const search *s, unsigned side)
{
    return s->is_alone || s->is_mirrored ? side : !side;
}

static bool moves(const search *s, unsigned side)
{
    return (s->turn->movers >> side & 1) && !(side && s->is_mirrored);
}

static void spend(search *s, uint64_t work)
{
    *s->budget -= WLS_MIN(*s->budget, work);
}

/* ---- Paths ---- */

static const wls_open_access *find_open(const wls_open_accesses *open, const wls_open_access *like)
{
    const wls_open_access *found = NULL;
    for (uint32_t i = 0; i < open->count; i++)
        if (open->items[i].site == like->site &&
            (!found || open->items[i].barrier == like->barrier))
            found = &open->items[i];
    return found;
}

/* Whether that turn issues the access. */
static bool issues(const search *s, const wls_turn *turn, unsigned side, const wls_site *site)
{
    wls_position at = turn->at[side];
    if (turn->kind != WLS_MOVE_RUN || !(turn->movers >> side & 1) || at.block != site->block)
        return false;
    return (size_t)(site->step - wls_step_at(s->group, at)) < turn->end;
}

/* The way that the second access's wave has come since the first issued. */
static void find_path(const search *s, unsigned side, const wls_open_access *access,
                      wls_conflict *conflict)
{
    enum {
        LONGEST_PATH = 256
    };
    const wls_schedule *schedule = s->schedule;
    const wls_cfg *cfg = &schedule->cfg;
    unsigned owner = other_side(s, side);
    uint32_t edges[LONGEST_PATH], length = 0, turn = s->number;
    bool may_be_here = access->came_by == WLS_NONE; /* it may have issued in this stretch */
    for (unsigned turns = 0;
         !may_be_here || !issues(s, &schedule->turns[turn], owner, conflict->first); turns++) {
        uint32_t way = cfg->incoming[cfg->blocks[turn].first_incoming];
        if (s->stretch_at[turn] != WLS_NONE) {
            access = find_open(&s->states[s->stretch_at[turn]].sides[owner], access);
            way = access ? access->came_by : WLS_NONE;
            may_be_here = true;
        }
        if (way == WLS_NONE || length == LONGEST_PATH || turns == 8 * LONGEST_PATH)
            return;
        uint32_t edge = schedule->crossings[way].edges[side];
        if (edge != WLS_NONE)
            edges[LONGEST_PATH - ++length] = s->group->graph.original_edges[edge];
        turn = cfg->edges[way].from;
    }
    conflict->path = WLS_COPY(s->group->arena, uint32_t, edges + LONGEST_PATH - length, length);
    conflict->path_length = length;
}

/* ---- Conflicts ---- */

static void note(search *s, unsigned side, const wls_open_access *access,
                 const wls_conflict *conflict, uint32_t place)
{
    wls_conflict *kept = wls_note_conflict(s->conflicts, conflict, place);
    if (kept && !kept->is_in_own_code)
        find_path(s, side, access, kept);
}

/* The flags that an access needs for the cure to close it, so that a warning hides no error. */
static unsigned flags_cured_by(const wls_conflict *conflict)
{
    return conflict->is_past_guess ? WLS_OPEN_PAST_GUESS : 0;
}

static bool has_flags(const wls_open_access *access, unsigned flags)
{
    return (access->flags & flags) == flags;
}

/* Whether the wait that some barrier was found to lack would have closed it. */
static bool is_cured(const search *s, const wls_open_access *access)
{
    const wls_conflict *conflict =
        access->barrier == WLS_NONE
            ? NULL
            : wls_conflict_at(s->conflicts, WLS_RACE_IN_FLIGHT, access->barrier);
    wls_counter_id counter = site_of(s, access)->counter;
    return conflict && has_flags(access, flags_cured_by(conflict)) &&
           wls_waits_for(&conflict->cure, counter) &&
           access->age_at_barrier >= conflict->cure.count[counter];
}

static uint32_t distance_of(const search *s, unsigned side, const wls_site *site)
{
    wls_position at = s->turn->at[side];
    uint32_t start = at.step ? wls_step_at(s->group, at)->instruction
                             : s->group->graph.cfg.blocks[at.block].first;
    return s->turn->distance[side] + site->instruction - start;
}

/* In code of their own, the accesses that one missing barrier leaves open do not come in order. So
 * the later of the two is told by distance, and the barrier before it stands for the place. */
static void note_in_own_code(search *s, unsigned side, const wls_open_access *access,
                             wls_conflict conflict)
{
    conflict.is_in_own_code = true;
    conflict.distance = distance_of(s, side, conflict.second);
    if (access->distance > conflict.distance) {
        const wls_site *first = conflict.first;
        unsigned wave = conflict.judgement.waves[0];
        conflict.first = conflict.second;
        conflict.second = first;
        conflict.judgement.waves[0] = conflict.judgement.waves[1];
        conflict.judgement.waves[1] = wave;
        conflict.distance = access->distance;
        conflict.cure = (wls_wait){0};
        side = !side;
    }
    uint32_t barrier = s->turn->last_barrier[side];
    note(s, side, access, &conflict, barrier == WLS_NONE ? conflict.second->instruction : barrier);
}

static bool only_counts_undecided(const search *s)
{
    return !s->group->pass->options->strict && !s->group->pass->options->repairing;
}

/* Returns whether a barrier is now taken to stand before the second access. */
static bool note_race(search *s, unsigned side, const wls_open_access *access,
                      wls_conflict conflict)
{
    const wls_group *group = s->group;
    const wls_site *first = conflict.first, *second = conflict.second;
    bool is_undecided = conflict.judgement.kind == WLS_UNDECIDED;
    uint32_t age = access->barrier != WLS_NONE
                       ? access->age_at_barrier
                       : wls_age_of_open(&s->waves[other_side(s, side)], access);
    conflict.barrier = access->barrier;
    conflict.phase = s->turn->last_barrier[side];
    if (age != WLS_NONE)
        wls_wait_require(&conflict.cure, first->counter, age);
    conflict.rule = is_undecided                                          ? WLS_RACE_UNPROVED
                    : access->barrier != WLS_NONE                         ? WLS_RACE_IN_FLIGHT
                    : conflict.judgement.kind == WLS_COLLIDES_WITH_ITSELF ? WLS_RACE_ONE_WRITE
                                                                          : WLS_RACE_NO_BARRIER;
    if (is_undecided) {
        wls_set_bit(s->conflicts->unproved, first->instruction);
        wls_set_bit(s->conflicts->unproved, second->instruction);
        if (only_counts_undecided(s))
            return false;
    }
    if (conflict.rule == WLS_RACE_NO_BARRIER && !s->turn->is_aligned &&
        !(group->waves_at[first->instruction] & s->schedule->waves[side]) &&
        !(group->waves_at[second->instruction] & s->schedule->waves[!side])) {
        note_in_own_code(s, side, access, conflict);
        return false;
    }
    note(s, side, access, &conflict,
         access->barrier != WLS_NONE ? access->barrier : second->instruction);
    return conflict.rule == WLS_RACE_NO_BARRIER;
}

static void note_overlap(search *s, const wls_open_access *access, wls_conflict conflict)
{
    conflict.is_only_source =
        conflict.judgement.kind == WLS_UNDECIDED && s->now.may_be_blank &&
        !(access->flags & WLS_OPEN_DOUBTFUL) && conflict.second->use == WLS_READS_LDS &&
        wls_operation_at(s->group->function, conflict.second->instruction)->encoding == WLS_DS;
    bool is_sure = conflict.judgement.kind == WLS_COLLIDES || conflict.is_only_source;
    conflict.rule = is_sure ? WLS_TRANSFER_OVERLAP : WLS_TRANSFER_UNPROVED;
    conflict.barrier = WLS_NONE;
    wls_wait_require(&conflict.cure, conflict.first->counter,
                     wls_age_of_open(&s->waves[0], access));
    note(s, 0, access, &conflict, conflict.second->instruction);
}

/* A wave's ds_ instructions run in order, and so do its transfers of one kind. */
static bool are_in_order(const wls_site *a, const wls_site *b)
{
    return !((a->use | b->use) & WLS_LDS_TRANSFER) || (a->order == b->order && a->use == b->use);
}

static void assume_barrier(search *s, unsigned flags)
{
    for (unsigned side = 0; side < 2; side++)
        for (uint32_t i = 0; i < s->now.sides[side].count; i++)
            if (has_flags(&s->now.sides[side].items[i], flags))
                s->now.sides[side].items[i].flags |= WLS_OPEN_EXCUSED;
}

/* Whether the two can at worst be undecided, and are counted as that already. */
static bool has_nothing_to_add(const search *s, const wls_open_access *access, const wls_site *site)
{
    const wls_site *first = site_of(s, access);
    return !s->is_alone && only_counts_undecided(s) &&
           wls_has_bit(s->conflicts->unproved, first->instruction) &&
           wls_has_bit(s->conflicts->unproved, site->instruction) &&
           wls_are_apart(&s->group->sets, &first->bytes, &site->bytes, WLS_OVERLAP_AT_A_KNOWN_BYTE);
}

static void compare_with_open(search *s, unsigned side, const wls_site *site)
{
    unsigned owner = other_side(s, side);
    const wls_open_accesses *open = &s->now.sides[owner];
    wls_encounter encounter = {.open_block = s->turn->at[owner].block,
                               .site = site,
                               .waves = {s->schedule->waves[owner], s->schedule->waves[side]},
                               .own = s->is_alone ? NULL : &s->now.sides[side],
                               .is_aligned = s->turn->is_aligned,
                               .is_doubtful = s->is_doubtful,
                               .is_guarded = s->turn->is_guarded};
    unsigned overlap = wls_pairs_wave_with_itself(s->group, &encounter) ? WLS_OVERLAP_IN_ONE_WAVE
                                                                        : WLS_OVERLAP_ACROSS_WAVES;
    bool lacks_barrier = false;
    unsigned flags_excused = WLS_OPEN_PAST_GUESS;
    spend(s, open->count);
    for (uint32_t i = open->count; i-- > 0;) {
        const wls_open_access *access = encounter.open = &open->items[i];
        const wls_site *first = site_of(s, access);
        if (!wls_may_conflict(first, site))
            continue;
        if (s->is_alone
                ? are_in_order(first, site) || wls_age_of_open(&s->waves[0], access) == WLS_NONE
                : is_cured(s, access) ||
                      (access->barrier == WLS_NONE && (access->flags & WLS_OPEN_EXCUSED)))
            continue;
        if (wls_are_apart(&s->group->sets, &first->bytes, &site->bytes, overlap) ||
            has_nothing_to_add(s, access, site))
            continue;
        spend(s, 8);
        wls_conflict conflict = {.first = first,
                                 .second = site,
                                 .is_past_guess = access->flags & WLS_OPEN_PAST_GUESS,
                                 .judgement =
                                     wls_judge_encounter(&s->conflicts->judge, &encounter)};
        if (conflict.judgement.kind == WLS_HARMLESS)
            continue;
        if (s->is_alone) {
            note_overlap(s, access, conflict);
        } else if (note_race(s, side, access, conflict)) {
            lacks_barrier = true;
            flags_excused &= flags_cured_by(&conflict);
        }
    }
    if (lacks_barrier)
        assume_barrier(s, flags_excused);
}

/* ---- Steps ---- */

static void wait_for(search *s, unsigned side, const wls_wait *wait, unsigned flags)
{
    wls_wait_for_open(&s->waves[side], wait, flags);
    spend(s, s->now.sides[side].count);
    if (!s->is_alone)
        return;
    for (uint32_t i = 0; i < s->now.sides[0].count; i++) {
        const wls_open_access *access = &s->now.sides[0].items[i];
        if ((access->flags & WLS_OPEN_DONE) && (site_of(s, access)->use & WLS_WRITES_LDS))
            s->now.may_be_blank = false;
    }
    WLS_KEEP_OPEN(&s->now.sides[0], access, !(access->flags & WLS_OPEN_DONE));
}

static void assume_overlap_cured(search *s, unsigned side, const wls_site *site)
{
    const wls_conflict *overlap =
        wls_conflict_at(s->conflicts, WLS_TRANSFER_OVERLAP, site->instruction);
    if (overlap)
        wait_for(s, side, &overlap->cure, flags_cured_by(overlap));
}

static void issue(search *s, unsigned side, const wls_group_step *step)
{
    uint32_t number = s->group->first_site[s->turn->at[side].block] + step->access;
    const wls_site *site = &s->group->sites[number];
    /* Two sides of one class that move together would each find the same. */
    bool is_twin =
        side == 0 && s->turn->movers == 3 && s->schedule->waves[0] == s->schedule->waves[1];
    if (!is_twin)
        compare_with_open(s, side, site);
    assume_overlap_cured(s, side, site);
    s->waves[side].issued[site->order] += !site->may_be_skipped;
    bool is_doubtful = s->is_doubtful || site->footprint.may_signal;
    WLS_PUSH(s->arena, &s->now.sides[side],
             (wls_open_access){.site = number,
                               .barrier = WLS_NONE,
                               .signal = WLS_NONE,
                               .came_by = WLS_NONE,
                               .distance = distance_of(s, side, site),
                               .issued = s->waves[side].issued[site->order],
                               .result = wls_new_result(s->group, site),
                               .flags = WLS_OPEN_OWN_BLOCK | (is_doubtful ? WLS_OPEN_DOUBTFUL : 0) |
                                        (s->turn->is_doubtful ? 0 : WLS_OPEN_UNPARTED),
                               .trips_since = WLS_THIS_TRIP});
    if (s->is_mirrored)
        compare_with_open(s, side, site);
    s->now.may_be_blank &= (site->use & (WLS_WRITES_LDS | WLS_LDS_TRANSFER)) != WLS_WRITES_LDS;
}

static void signal_barrier(search *s, unsigned side, const wls_group_step *step)
{
    s->now.may_be_blank = false;
    unsigned barrier = wls_barrier_of(s->group, s->turn->at[side].block, step,
                                      wls_first_wave(s->schedule->waves[side]))
                           .number;
    if (s->is_alone || barrier > WLS_MOST_NAMED_BARRIERS)
        return;
    WLS_KEEP_OPEN(&s->now.sides[side], access, !is_cured(s, access));
    wls_signal_open(&s->waves[side], step->instruction, barrier);
}

static void shake_hands(search *s)
{
    s->is_doubtful = !s->is_alone;
    s->now.may_be_blank = false;
    for (unsigned side = 0; side < 2; side++)
        for (uint32_t i = 0; i < s->now.sides[side].count; i++) {
            wls_open_access *access = &s->now.sides[side].items[i];
            /* Within a wave, a flag can only tell that an async or tensor transfer is done. */
            if (!s->is_alone || site_of(s, access)->counter >= WLS_CNT_ASYNC)
                access->flags |= WLS_OPEN_DOUBTFUL;
        }
}

static void run_steps(search *s)
{
    for (uint32_t i = 0; i < s->turn->end; i++)
        for (unsigned side = 0; side < 2; side++) {
            if (!moves(s, side))
                continue;
            const wls_group_step *step = wls_step_at(s->group, s->turn->at[side]) + i;
            if (step->kind == WLS_STEP_ACCESS)
                issue(s, side, step);
            else if (step->kind == WLS_STEP_WAIT)
                wait_for(s, side, step->wait, 0);
            else if (step->kind == WLS_STEP_EVENTS)
                s->waves[side].issued[step->order] += step->count;
            else if (step->kind == WLS_STEP_SIGNAL)
                signal_barrier(s, side, step);
            else if (step->kind == WLS_STEP_HANDSHAKE)
                shake_hands(s);
        }
    for (unsigned side = 0; side < 2; side++)
        if (moves(s, side))
            wls_finish_turn(&s->waves[side]);
}

/* ---- Edges ---- */

/* Hardware drains a wave as it ends, and the barrier then counts it as there. */
static void leave_block(search *s, wls_open_state *state, unsigned side, uint32_t lane_edge,
                        bool ends)
{
    wls_result_tracer *tracer = &s->conflicts->judge.results;
    uint32_t block = s->turn->at[side].block;
    uint32_t next = lane_edge == WLS_NONE ? WLS_NONE : s->group->graph.cfg.edges[lane_edge].to;
    for (uint32_t i = 0; i < state->sides[side].count; i++) {
        wls_open_access *access = &state->sides[side].items[i];
        const wls_site *site = site_of(s, access);
        if (access->result != WLS_RESULT_USED)
            access->result = wls_result_after(tracer, site, block,
                                              access->flags & WLS_OPEN_OWN_BLOCK, access->result);
        access->flags &= (uint8_t)~WLS_OPEN_OWN_BLOCK;
        if (wls_may_test_remainder(s->schedule->choices, block, site))
            access->flags |= WLS_OPEN_PAST_GUESS;
        if (!ends)
            continue;
        if (next != WLS_NONE && wls_may_be_used(tracer, site, next, false, access->result))
            access->result = WLS_RESULT_USED;
        access->flags |= WLS_OPEN_DONE;
        access->signalled |= access->signal == WLS_NONE ? 1u << WLS_GROUP_BARRIER : 0;
    }
    for (unsigned owner = 0; owner < 2 && !ends && s->group->has_changing_symbols; owner++)
        for (uint32_t i = 0; i < state->sides[owner].count; i++) {
            wls_open_access *access = &state->sides[owner].items[i];
            uint32_t birth = site_of(s, access)->birth;
            if (birth && !wls_survives_into(&s->group->graph, birth, next))
                access->flags |= WLS_OPEN_STALE;
        }
}

static bool goes_round(const search *s, const wls_crossing *crossing)
{
    const wls_lane_graph *graph = &s->group->graph;
    for (unsigned side = 0; side < 2; side++) {
        uint32_t edge = crossing->edges[side];
        if (edge != WLS_NONE &&
            wls_retreats(graph->original, &graph->original->edges[graph->original_edges[edge]]))
            return true;
    }
    return false;
}

static void cross(search *s, wls_open_state *state, uint32_t edge)
{
    const wls_schedule *schedule = s->schedule;
    /* Only the comparison of stored values asks, and the first pass makes none. */
    if (s->conflicts->judge.values.probed && goes_round(s, &schedule->crossings[edge]))
        for (unsigned side = 0; side < 2; side++)
            wls_count_trip(&state->sides[side]);
    for (unsigned side = 0; side < 2 && s->turn->kind == WLS_MOVE_BRANCH; side++)
        if (moves(s, side))
            leave_block(s, state, side, schedule->crossings[edge].edges[side],
                        wls_has_ended(schedule->turns[schedule->cfg.edges[edge].to].at[side]));
}

/* ---- What stays unproved ---- */

static void mark_steps(search *s, wls_position from)
{
    for (const wls_group_step *step; (step = wls_step_at(s->group, from)); from.step++)
        if (step->kind == WLS_STEP_ACCESS)
            wls_set_bit(s->conflicts->unproved, step->instruction);
}

/* All that is open, and all that either side may yet do, is unproved. */
static void give_up(search *s)
{
    const wls_cfg *cfg = &s->group->graph.cfg;
    if (!s->lost)
        s->lost = wls_new_bits(s->arena, cfg->block_count);
    WLS_LIST(wls_position) ahead = {0};
    for (unsigned side = 0; side < 2; side++) {
        const wls_open_accesses *open = &s->now.sides[side];
        for (uint32_t i = 0; i < open->count; i++)
            wls_set_bit(s->conflicts->unproved, site_of(s, &open->items[i])->instruction);
        if (!wls_has_ended(s->turn->at[side]))
            WLS_PUSH(s->arena, &ahead, s->turn->at[side]);
    }
    while (ahead.count) {
        wls_position at = ahead.items[--ahead.count];
        mark_steps(s, at);
        for (uint32_t i = 0; i < cfg->blocks[at.block].edge_count; i++) {
            uint32_t next = wls_outgoing(cfg, at.block, i)->to;
            if (!wls_has_bit(s->lost, next))
                WLS_PUSH(s->arena, &ahead, (wls_position){next, 0});
            wls_set_bit(s->lost, next);
        }
    }
}

/* The older hints on a barrier stand if an unproved write is in flight there. */
static void note_writes_at_barrier(search *s)
{
    for (unsigned side = 0; side < 2; side++) {
        const wls_open_accesses *open = &s->now.sides[side];
        for (uint32_t i = 0; i < open->count; i++) {
            const wls_site *site = site_of(s, &open->items[i]);
            if (open->items[i].signal != WLS_NONE && (site->use & WLS_WRITES_LDS))
                WLS_PUSH(s->group->arena, &s->conflicts->writes_at_barriers,
                         (wls_write_at_barrier){site->instruction, open->items[i].signal});
        }
    }
}

/* ---- The search ---- */

static void take_turn(search *s, uint32_t number)
{
    s->number = number;
    s->turn = &s->schedule->turns[number];
    s->is_doubtful = s->turn->is_doubtful;
    spend(s, 16 + (uint64_t)s->now.sides[0].count + s->now.sides[1].count);
    if (s->turn->is_lost && !s->is_alone)
        give_up(s);
    if (s->turn->kind == WLS_MOVE_RUN)
        run_steps(s);
    if (s->turn->kind != WLS_MOVE_AWAIT)
        return;
    note_writes_at_barrier(s);
    for (unsigned side = 0; side < 2; side++)
        if (moves(s, side))
            wls_close_accesses(&s->now.sides[other_side(s, side)], s->turn->awaited[side]);
}

static void copy_state(search *s, wls_open_state *into, const wls_open_state *from)
{
    for (unsigned side = 0; side < 2; side++)
        wls_copy_open(s->arena, &into->sides[side], &from->sides[side]);
    into->may_be_blank = from->may_be_blank;
}

static void transfer(void *context, uint32_t stretch)
{
    search *s = context;
    const wls_cfg *cfg = &s->schedule->cfg;
    const wls_block *span = &s->stretches.blocks[stretch];
    copy_state(s, &s->now, &s->states[stretch]);
    for (uint32_t turn = span->first; *s->budget; turn = wls_outgoing(cfg, turn, 0)->to) {
        take_turn(s, turn);
        if (turn == span->end)
            break;
        cross(s, &s->now, cfg->blocks[turn].first_edge);
    }
}

static bool join(void *context, const wls_edge *edge)
{
    search *s = context;
    if (*s->budget == 0)
        return false;
    const wls_block *span = &s->stretches.blocks[edge->from];
    uint32_t nth = (uint32_t)(edge - s->stretches.edges) - span->first_edge;
    uint32_t number = s->schedule->cfg.blocks[span->end].first_edge + nth;
    /* Every loop has a stretch with two ways in, so the others need no test for a change. */
    bool is_only_way = s->stretches.blocks[edge->to].incoming_count == 1 && edge->to != 0;
    wls_open_state *into = &s->states[edge->to];
    wls_open_state *from = is_only_way ? into : nth + 1 == span->edge_count ? &s->now : &s->leaving;
    if (from != &s->now)
        copy_state(s, from, &s->now);
    cross(s, from, number);
    bool changed = is_only_way || !into->is_reached || (from->may_be_blank && !into->may_be_blank);
    into->may_be_blank |= from->may_be_blank;
    into->is_reached = true;
    for (unsigned side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < from->sides[side].count; i++)
            from->sides[side].items[i].came_by = number;
        if (!is_only_way)
            changed |= wls_join_open(s->arena, &s->index, &into->sides[side], &from->sides[side]);
        spend(s, 4 * (uint64_t)from->sides[side].count);
    }
    return changed;
}

static void find_stretches(search *s)
{
    const wls_cfg *cfg = &s->schedule->cfg;
    wls_arena *arena = s->arena;
    WLS_LIST(wls_block) spans = {0};
    WLS_LIST(wls_edge) edges = {0};
    s->stretch_at = WLS_NEW_RAW(arena, uint32_t, cfg->block_count);
    for (uint32_t turn = 0; turn < cfg->block_count; turn++) {
        bool starts = turn == 0 || cfg->blocks[turn].incoming_count != 1 ||
                      cfg->blocks[wls_incoming(cfg, turn, 0)->from].edge_count != 1;
        s->stretch_at[turn] = starts ? spans.count : WLS_NONE;
        if (starts)
            WLS_PUSH(arena, &spans, (wls_block){.first = turn});
    }
    for (uint32_t stretch = 0; stretch < spans.count; stretch++) {
        uint32_t last = spans.items[stretch].first;
        while (cfg->blocks[last].edge_count == 1 &&
               s->stretch_at[wls_outgoing(cfg, last, 0)->to] == WLS_NONE)
            last = wls_outgoing(cfg, last, 0)->to;
        spans.items[stretch].end = last;
        for (uint32_t i = 0; i < cfg->blocks[last].edge_count; i++)
            WLS_PUSH(
                arena, &edges,
                (wls_edge){stretch, s->stretch_at[wls_outgoing(cfg, last, i)->to], WLS_EDGE_NEXT});
    }
    s->stretches = (wls_cfg){.function = cfg->function,
                             .blocks = spans.items,
                             .block_count = spans.count,
                             .edges = edges.items,
                             .edge_count = edges.count};
    wls_link_cfg(&s->stretches, arena, arena);
}

static bool never_part(const wls_schedule *schedule)
{
    for (const wls_turn *turn = schedule->turns; turn < schedule->turns + schedule->cfg.block_count;
         turn++)
        if (memcmp(&turn->at[0], &turn->at[1], sizeof *turn->at) != 0)
            return false;
    return schedule->waves[0] == schedule->waves[1];
}

bool wls_find_races(const wls_schedule *schedule, wls_conflicts *conflicts, uint64_t *budget)
{
    wls_group *group = conflicts->judge.group;
    search s = {.schedule = schedule,
                .group = group,
                .conflicts = conflicts,
                .arena = conflicts->states,
                .budget = budget,
                .is_alone = schedule->waves[1] == 0,
                .is_mirrored = never_part(schedule)};
    find_stretches(&s);
    s.states = WLS_NEW_ARRAY(s.arena, wls_open_state, s.stretches.block_count);
    s.index.last_of_site = WLS_NEW_ARRAY(s.arena, uint32_t, group->site_count);
    for (unsigned side = 0; side < 2; side++)
        s.waves[side] = (wls_wave_state){.group = group, .open = &s.now.sides[side]};
    s.states[0] = (wls_open_state){.is_reached = true, .may_be_blank = group->is_whole_kernel};
    uint64_t work_before = group->sets.work;
    wls_dataflow problem = {
        .name = "search for races", .context = &s, .transfer = transfer, .join = join};
    wls_error ignored; /* a search that does not settle is past its budget too */
    bool settled = wls_solve(&s.stretches, &problem, s.arena, &ignored) == WLS_OK;
    wls_arena_restore(s.arena, (wls_arena_mark){0});
    spend(&s, group->sets.work - work_before);
    return settled && *budget > 0 && !(s.is_alone && schedule->is_cut_short);
}
