/* Waves go the same way at a uniform branch. If they reach it at different times, as when one runs
 * a barrier behind the other, the first one's way is kept in the state until the second takes it.
 */
#include "check/workgroup/schedule.h"

enum {
    MOST_DECISIONS = 4,
    OLDEST_DECISION = 2, /* in barriers passed */
    BOTH = 3,
    SPARE_TURNS = 512,
    TURNS_FOR_EACH_BLOCK = 8,
};

typedef struct decision {
    uint32_t block;
    uint8_t side, edge_kind, age, unused;
} decision;

/* Equal states have equal bytes. */
typedef struct pair_state {
    wls_position at[2];
    uint32_t signalled[2]; /* the barriers that it has signalled and the other has yet to pass */
    decision decisions[MOST_DECISIONS];
    uint8_t decision_count;
    uint8_t joined[2];
    bool is_aligned;
    bool after_handshake; /* until the next barrier */
    bool are_parted;      /* by a branch that may be uniform; until they meet again */
    bool are_adrift;      /* one has guessed at a branch around a barrier; until they share one */
    bool has_guessed;     /* a side has ended, or was lost, at a branch that is not known */
    bool are_guarded;     /* they have passed a branch that may pick one wave; until a barrier */
} pair_state;

typedef struct builder {
    const wls_choices *choices;
    const wls_group *group;
    const uint32_t *waves;
    bool always_doubtful;
    bool is_forgetful; /* only decisions about barriers are kept */
    wls_map numbers;
    WLS_LIST(const pair_state *) states;
    WLS_LIST(wls_turn) turns;
    WLS_LIST(wls_edge) edges;
    WLS_LIST(wls_crossing) crossings;
    /* The turn at hand. */
    uint32_t number;
    wls_turn turn;
    uint32_t last_barrier[2], distance[2]; /* after it */
} builder;

static bool is_alone(const builder *b)
{
    return b->waves[1] == 0;
}

static uint32_t instruction_at(const builder *b, wls_position position)
{
    const wls_group_step *step = wls_step_at(b->group, position);
    return step ? step->instruction : b->group->graph.cfg.blocks[position.block].end - 1;
}

static bool are_together(const builder *b, const pair_state *s)
{
    const wls_block *blocks = b->group->graph.cfg.blocks;
    return !wls_has_ended(s->at[0]) && !wls_has_ended(s->at[1]) && s->at[0].step == s->at[1].step &&
           blocks[s->at[0].block].first == blocks[s->at[1].block].first;
}

static void add_edge(builder *b, pair_state next, wls_crossing crossing)
{
    wls_arena *arena = b->group->arena;
    next.are_parted &= !are_together(b, &next);
    uint32_t to = wls_map_get(&b->numbers, (wls_text){(const char *)&next, sizeof next});
    if (to == WLS_NONE) {
        const pair_state *kept = WLS_COPY(arena, pair_state, &next, 1);
        to = *wls_map_at(arena, &b->numbers, (wls_text){(const char *)kept, sizeof next}) =
            b->states.count;
        WLS_PUSH(arena, &b->states, kept);
        WLS_PUSH(arena, &b->turns,
                 (wls_turn){.at = {next.at[0], next.at[1]},
                            .kind = WLS_MOVE_NONE,
                            .is_aligned = next.is_aligned,
                            .is_doubtful = b->always_doubtful || next.after_handshake ||
                                           next.are_parted || next.are_adrift,
                            .is_guarded = next.are_guarded,
                            .reached_by = b->number == WLS_NONE ? WLS_NONE : b->edges.count,
                            .last_barrier = {b->last_barrier[0], b->last_barrier[1]},
                            .distance = {b->distance[0], b->distance[1]}});
    }
    if (b->number == WLS_NONE)
        return;
    WLS_PUSH(arena, &b->edges, (wls_edge){b->number, to, WLS_EDGE_NEXT});
    WLS_PUSH(arena, &b->crossings, crossing);
}

static const wls_crossing stays = {{WLS_NONE, WLS_NONE}};

/* ---- Steps and barriers ---- */

static unsigned barrier_at(const builder *b, const pair_state *s, unsigned side)
{
    const wls_group_step *step = wls_step_at(b->group, s->at[side]);
    unsigned number =
        wls_barrier_of(b->group, s->at[side].block, step, wls_first_wave(b->waves[side])).number;
    bool is_named = number >= 1 && number <= WLS_MOST_NAMED_BARRIERS;
    if (step->kind == WLS_STEP_AWAIT && is_named)
        return s->joined[side] ? s->joined[side] : WLS_OTHER_BARRIER;
    return number;
}

/* Whether the other side takes part in the barrier, as one of `waves`. */
static bool involves_other(const builder *b, const pair_state *s, unsigned side, unsigned barrier,
                           const uint32_t *waves)
{
    return barrier <= WLS_MOST_NAMED_BARRIERS && !wls_has_ended(s->at[!side]) &&
           (waves[barrier] & b->waves[!side]);
}

/* Takes one step, unless it is one that ends a run. A signal does if the last one is still open. */
static bool take_step(const builder *b, pair_state *s, unsigned side)
{
    const wls_group_step *step = wls_step_at(b->group, s->at[side]);
    if (!step || (step->kind == WLS_STEP_AWAIT && !is_alone(b)))
        return false;
    if (step->kind == WLS_STEP_SIGNAL) {
        unsigned barrier = barrier_at(b, s, side);
        if (involves_other(b, s, side, barrier, b->choices->waiters)) {
            if (s->signalled[side] >> barrier & 1)
                return false;
            s->signalled[side] |= 1u << barrier;
        }
    } else if (step->kind == WLS_STEP_JOIN && !is_alone(b)) {
        unsigned barrier = barrier_at(b, s, side);
        s->joined[side] = (uint8_t)(barrier <= WLS_MOST_NAMED_BARRIERS ? barrier : 0);
    }
    s->after_handshake |= step->kind == WLS_STEP_HANDSHAKE && !is_alone(b);
    s->at[side].step++;
    return true;
}

static bool can_step(const builder *b, const pair_state *s, unsigned side)
{
    pair_state trial = *s;
    return !wls_has_ended(s->at[side]) && take_step(b, &trial, side);
}

static void run(builder *b, const pair_state *s, unsigned movers)
{
    pair_state next = *s;
    unsigned first = movers & 1 ? 0 : 1;
    b->turn.kind = WLS_MOVE_RUN;
    b->turn.movers = (uint8_t)movers;
    for (;; b->turn.end++) {
        const wls_group_step *step = wls_step_at(b->group, next.at[first]);
        bool may_block = step && step->kind == WLS_STEP_SIGNAL;
        if ((movers == BOTH && may_block && !can_step(b, &next, 1)) || !take_step(b, &next, first))
            break;
        if (movers == BOTH)
            take_step(b, &next, 1);
    }
    for (unsigned side = 0; side < 2; side++)
        if (movers >> side & 1)
            b->distance[side] +=
                instruction_at(b, next.at[side]) -
                (s->at[side].step ? instruction_at(b, s->at[side])
                                  : b->group->graph.cfg.blocks[s->at[side].block].first);
    add_edge(b, next, stays);
}

static bool can_pass(const builder *b, const pair_state *s, unsigned side)
{
    const wls_group_step *step =
        wls_has_ended(s->at[side]) ? NULL : wls_step_at(b->group, s->at[side]);
    if (!step || step->kind != WLS_STEP_AWAIT)
        return false;
    unsigned barrier = barrier_at(b, s, side);
    return !involves_other(b, s, side, barrier, b->choices->signallers) ||
           (s->signalled[!side] >> barrier & 1);
}

static void remove_decision(pair_state *s, unsigned index)
{
    s->decision_count--;
    memmove(&s->decisions[index], &s->decisions[index + 1],
            (s->decision_count - index) * sizeof(decision));
    s->decisions[s->decision_count] = (decision){0};
}

/* False if the other side never came to a branch that decides which barriers meet. */
static bool age_decisions(const builder *b, pair_state *s)
{
    for (unsigned i = s->decision_count; i-- > 0;) {
        if (!s->is_aligned && ++s->decisions[i].age <= OLDEST_DECISION)
            continue;
        if (!s->is_aligned && b->choices->branches[s->decisions[i].block].steers_barriers)
            return false;
        remove_decision(s, i);
    }
    return true;
}

static void pass_barrier(builder *b, const pair_state *s, unsigned movers)
{
    pair_state next = *s;
    bool is_groups = false;
    b->turn.kind = WLS_MOVE_AWAIT;
    b->turn.movers = (uint8_t)movers;
    for (unsigned side = 0; side < 2; side++) {
        if (!(movers >> side & 1))
            continue;
        unsigned barrier = b->turn.awaited[side] = (uint8_t)barrier_at(b, s, side);
        is_groups |= barrier == WLS_GROUP_BARRIER;
        next.signalled[!side] &= ~(1u << barrier);
        if (barrier <= WLS_MOST_NAMED_BARRIERS) {
            b->last_barrier[side] = instruction_at(b, s->at[side]);
            b->distance[side] = 0;
        }
        next.at[side].step++;
    }
    if (is_groups && (wls_has_ended(s->at[0]) || wls_has_ended(s->at[1]))) {
        b->turn.is_doubtful |= s->has_guessed;
        return; /* all that the ended side did is now behind the other */
    }
    if (is_groups) {
        next.is_aligned &= are_together(b, s);
        next.are_adrift &= !are_together(b, s);
        next.after_handshake = next.are_parted = next.are_guarded = false;
        /* Only an unknown branch can have brought one class to two barriers. */
        b->turn.is_lost = !are_together(b, s) && (s->are_parted || b->waves[0] == b->waves[1]);
        b->turn.is_lost |= !age_decisions(b, &next);
    }
    if (!b->turn.is_lost)
        add_edge(b, next, stays);
}

/* ---- Branches ---- */

static bool is_at_branch(const builder *b, const pair_state *s, unsigned side)
{
    return !wls_has_ended(s->at[side]) && !wls_step_at(b->group, s->at[side]);
}

static unsigned count_ways(const builder *b, uint32_t block, unsigned side)
{
    const wls_cfg *cfg = &b->group->graph.cfg;
    unsigned count = 0;
    for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++)
        count += wls_may_follow(b->group, wls_outgoing(cfg, block, i), b->waves[side]);
    return count;
}

/* A branch that may differ between waves, around a barrier. In working code it does not differ, so
 * it is followed as if it were uniform; but nothing after it is proved. */
static bool is_suspect(const wls_branch_role *role)
{
    return !role->is_uniform && role->steers_barriers && !role->has_dead_end;
}

/* Whether the side's way here depends on the other's. */
static bool is_at_shared_test(const builder *b, const pair_state *s, unsigned side)
{
    uint32_t block = s->at[side].block;
    const wls_branch_role *role = &b->choices->branches[block];
    return ((role->is_uniform && !b->is_forgetful) || role->steers_barriers) &&
           (role->waves_testing & b->waves[!side]) && !wls_has_ended(s->at[!side]) &&
           count_ways(b, block, side) > 1;
}

static bool agrees(const builder *b, unsigned side, uint32_t block, uint32_t others_block)
{
    return wls_tests_agree(b->choices, (uint32_t[]){block, others_block},
                           (uint32_t[]){b->waves[side], b->waves[!side]});
}

/* The decision of the other side that this one must follow, or WLS_NONE. */
static uint32_t decision_for(const builder *b, const pair_state *s, unsigned side)
{
    for (unsigned i = 0; i < s->decision_count; i++)
        if (s->decisions[i].side != side &&
            agrees(b, side, s->at[side].block, s->decisions[i].block))
            return i;
    return WLS_NONE;
}

static void enter(const builder *b, pair_state *s, unsigned side, uint32_t edge, bool is_known)
{
    uint32_t to = edge == WLS_NONE ? WLS_NONE : b->group->graph.cfg.edges[edge].to;
    bool ends = to == WLS_NONE || wls_is_dead_end(b->choices, to);
    s->at[side] = (wls_position){ends ? WLS_NONE : to, 0};
    if (!ends)
        return;
    s->has_guessed |= !is_known;
    s->signalled[!side] = 0;
    s->joined[side] = 0;
    for (unsigned i = s->decision_count; i-- > 0;)
        if (s->decisions[i].side != side)
            remove_decision(s, i);
}

/* The side's nth way out of its block, as an edge of the lane graph; WLS_NONE past the last. */
static uint32_t nth_way(const builder *b, const pair_state *s, unsigned side, unsigned nth)
{
    const wls_cfg *cfg = &b->group->graph.cfg;
    const wls_block *block = &cfg->blocks[s->at[side].block];
    for (uint32_t edge = block->first_edge; edge < block->first_edge + block->edge_count; edge++)
        if (wls_may_follow(b->group, &cfg->edges[edge], b->waves[side]) && nth-- == 0)
            return edge;
    return WLS_NONE;
}

static bool are_same_way(const builder *b, uint32_t one, uint32_t other)
{
    const wls_cfg *cfg = &b->group->graph.cfg;
    const wls_edge *first = &cfg->edges[one], *second = &cfg->edges[other];
    return first->kind == second->kind &&
           (first->kind != WLS_EDGE_JUMP ||
            cfg->blocks[first->to].first == cfg->blocks[second->to].first);
}

/* Code that runs with no lane on does nothing, so one side skipping it adds nothing new. */
static void branch_together(builder *b, const pair_state *s)
{
    const wls_branch_role *role = &b->choices->branches[s->at[0].block];
    const wls_branch_role *other = &b->choices->branches[s->at[1].block];
    bool go_alike = role->is_uniform && other->is_uniform &&
                    !(s->is_aligned &&
                      wls_tests_differ(b->choices, (uint32_t[]){s->at[0].block, s->at[1].block}));
    bool may_part = !go_alike && !role->only_skips && !role->steers_barriers;
    b->turn.kind = WLS_MOVE_BRANCH;
    b->turn.movers = BOTH;
    b->turn.is_lost = is_suspect(role) || is_suspect(other);
    for (unsigned i = 0; nth_way(b, s, 0, i) != WLS_NONE; i++)
        for (unsigned j = 0; nth_way(b, s, 1, j) != WLS_NONE; j++) {
            wls_crossing crossing = {{nth_way(b, s, 0, i), nth_way(b, s, 1, j)}};
            pair_state next = *s;
            next.are_parted |= !are_same_way(b, crossing.edges[0], crossing.edges[1]);
            if (!may_part && !are_same_way(b, crossing.edges[0], crossing.edges[1]))
                continue;
            next.are_guarded |= may_part;
            enter(b, &next, 0, crossing.edges[0], false);
            enter(b, &next, 1, crossing.edges[1], false);
            add_edge(b, next, crossing);
        }
}

/* Neither has a choice. They move at once, or the first would run ahead round a loop. */
static void go_on_together(builder *b, const pair_state *s)
{
    pair_state next = *s;
    wls_crossing crossing = {{nth_way(b, s, 0, 0), nth_way(b, s, 1, 0)}};
    b->turn.kind = WLS_MOVE_BRANCH;
    b->turn.movers = BOTH;
    enter(b, &next, 0, crossing.edges[0], true);
    enter(b, &next, 1, crossing.edges[1], true);
    add_edge(b, next, crossing);
}

/* With nothing to say which way the other side goes, only the way into a loop is likely to be
 * matched by it. */
static bool leads_deepest(const builder *b, const pair_state *s, unsigned side, uint32_t edge)
{
    const wls_edge *edges = b->group->graph.cfg.edges;
    for (unsigned i = 0; nth_way(b, s, side, i) != WLS_NONE; i++) {
        uint32_t other = nth_way(b, s, side, i);
        if (other != edge && !wls_is_dead_end(b->choices, edges[other].to) &&
            wls_barriers_ahead_of(b->choices, edges[other].to)->depth >=
                wls_barriers_ahead_of(b->choices, edges[edge].to)->depth)
            return false;
    }
    return !wls_is_dead_end(b->choices, edges[edge].to);
}

static bool add_decision(const builder *b, pair_state *s, unsigned side, uint32_t edge)
{
    const wls_edge *way = &b->group->graph.cfg.edges[edge];
    if (s->decision_count == MOST_DECISIONS) {
        if (b->choices->branches[s->decisions[0].block].steers_barriers)
            return false;
        remove_decision(s, 0);
    }
    s->decisions[s->decision_count++] =
        (decision){way->from, (uint8_t)side, (uint8_t)way->kind, 0, 0};
    return true;
}

static void branch_alone(builder *b, const pair_state *s, unsigned side)
{
    uint32_t block = s->at[side].block;
    const wls_branch_role *role = &b->choices->branches[block];
    unsigned ways = count_ways(b, block, side);
    uint32_t given = ways > 1 ? decision_for(b, s, side) : WLS_NONE;
    bool is_open = ways > 1 && given == WLS_NONE && !wls_has_ended(s->at[!side]);
    bool leads =
        is_open && is_at_shared_test(b, s, side) && !s->are_parted && b->waves[0] != b->waves[1];
    bool is_unmatched = is_open && !leads && role->steers_barriers;
    b->turn.kind = WLS_MOVE_BRANCH;
    b->turn.movers = (uint8_t)(1u << side);
    b->turn.is_lost = (is_unmatched && !role->has_dead_end) || (is_open && is_suspect(role));
    for (unsigned i = 0; i < WLS_MAX(ways, 1); i++) {
        wls_crossing crossing = stays;
        uint32_t edge = crossing.edges[side] = nth_way(b, s, side, i);
        pair_state next = *s;
        if (given != WLS_NONE &&
            b->group->graph.cfg.edges[edge].kind != s->decisions[given].edge_kind)
            continue;
        if (given != WLS_NONE)
            remove_decision(&next, given);
        if (is_unmatched && !leads_deepest(b, s, side, edge))
            continue;
        next.has_guessed |= ways > 1 && given == WLS_NONE && !leads && role->steers_barriers;
        next.are_adrift |= b->turn.is_lost;
        next.are_guarded |= is_open && !role->is_uniform && !role->only_skips;
        if (leads && !add_decision(b, &next, side, edge)) {
            b->turn.is_lost = true;
            continue;
        }
        enter(b, &next, side, edge, ways <= 1 || !role->steers_barriers);
        add_edge(b, next, crossing);
    }
}

/* ---- Who moves ---- */

/* Of some sides, the one that is earlier in the program. */
static unsigned further_back(const builder *b, const pair_state *s, unsigned sides)
{
    if (sides != BOTH)
        return sides >> 1;
    const wls_lane_graph *graph = &b->group->graph;
    uint32_t ranks[2];
    for (unsigned side = 0; side < 2; side++)
        ranks[side] = graph->original->blocks[graph->blocks[s->at[side].block].original].rank;
    return ranks[0] != ranks[1] ? ranks[1] < ranks[0] : s->at[1].step < s->at[0].step;
}

static bool can_branch_together(const builder *b, const pair_state *s, unsigned testing)
{
    if (testing == BOTH)
        return agrees(b, 0, s->at[0].block, s->at[1].block);
    return are_together(b, s) && is_at_branch(b, s, 0) && s->decision_count == 0 &&
           count_ways(b, s->at[0].block, 0) > 1 && count_ways(b, s->at[1].block, 1) > 1;
}

/* The sides that can leave their block without the other, and those that should wait for it. */
static void sort_branching(const builder *b, const pair_state *s, unsigned *free, unsigned *testing)
{
    for (unsigned side = 0; side < 2; side++) {
        if (!is_at_branch(b, s, side))
            continue;
        bool waits = is_at_shared_test(b, s, side) && decision_for(b, s, side) == WLS_NONE;
        *(waits ? testing : free) |= 1u << side;
    }
}

static void take_turn(builder *b, const pair_state *s)
{
    unsigned stepping = can_step(b, s, 0) | (unsigned)can_step(b, s, 1) << 1;
    unsigned passing = can_pass(b, s, 0) | (unsigned)can_pass(b, s, 1) << 1;
    unsigned branching = 0, testing = 0;
    sort_branching(b, s, &branching, &testing);
    if (stepping == BOTH && are_together(b, s)) {
        run(b, s, BOTH);
    } else if (branching == BOTH && are_together(b, s) && count_ways(b, s->at[0].block, 0) <= 1 &&
               count_ways(b, s->at[1].block, 1) <= 1) {
        go_on_together(b, s);
    } else if (can_branch_together(b, s, testing)) {
        branch_together(b, s);
    } else if (stepping | branching) {
        unsigned side = further_back(b, s, stepping | branching);
        if (stepping >> side & 1)
            run(b, s, 1u << side);
        else
            branch_alone(b, s, side);
    } else if (passing == BOTH || (passing && !testing)) {
        pass_barrier(b, s, passing);
    } else if (testing) {
        branch_alone(b, s, further_back(b, s, testing));
    } else {
        b->turn.is_lost =
            !wls_has_ended(s->at[0]) || !wls_has_ended(s->at[1]); /* each blocks the other */
    }
}

static void make_schedule(const wls_choices *choices, const uint32_t waves[2], bool is_forgetful,
                          uint32_t *budget, wls_schedule *schedule)
{
    const wls_group *group = choices->group;
    builder b = {.choices = choices,
                 .group = group,
                 .waves = waves,
                 .always_doubtful = waves[1] && (choices->has_unknown_barrier ||
                                                 wls_are_linked_indirectly(choices, waves)),
                 .is_forgetful = is_forgetful,
                 .number = WLS_NONE,
                 .last_barrier = {WLS_NONE, WLS_NONE}};
    add_edge(&b, (pair_state){.at = {{0, 0}, {waves[1] ? 0 : WLS_NONE, 0}}, .is_aligned = true},
             stays);
    *schedule = (wls_schedule){.choices = choices, .waves = {waves[0], waves[1]}};
    for (b.number = 0; b.number < b.states.count; b.number++) {
        b.turn = b.turns.items[b.number];
        memcpy(b.last_barrier, b.turn.last_barrier, sizeof b.last_barrier);
        memcpy(b.distance, b.turn.distance, sizeof b.distance);
        if (*budget == 0) {
            b.turn.is_lost = schedule->is_cut_short = true;
        } else {
            --*budget;
            take_turn(&b, b.states.items[b.number]);
        }
        b.turns.items[b.number] = b.turn;
    }
    schedule->turns = b.turns.items;
    schedule->crossings = b.crossings.items;
    schedule->cfg = (wls_cfg){.function = group->function,
                              .blocks = WLS_NEW_ARRAY(group->arena, wls_block, b.turns.count),
                              .block_count = b.turns.count,
                              .edges = b.edges.items,
                              .edge_count = b.edges.count};
    wls_link_cfg(&schedule->cfg, group->arena, group->arena);
}

void wls_make_schedule(const wls_choices *choices, const uint32_t waves[2], uint32_t *budget,
                       wls_schedule *schedule)
{
    /* Decisions that are kept can multiply the turns. */
    if (waves[1] && waves[0] != waves[1]) {
        uint32_t usual = WLS_MIN(*budget, SPARE_TURNS + TURNS_FOR_EACH_BLOCK *
                                                            choices->group->graph.cfg.block_count);
        uint32_t left = usual;
        make_schedule(choices, waves, false, &left, schedule);
        *budget -= usual - left;
        if (!schedule->is_cut_short)
            return;
    }
    make_schedule(choices, waves, waves[1] && waves[0] != waves[1], budget, schedule);
}
