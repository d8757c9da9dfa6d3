#include "check/workgroup/barriers.h"

#include "base/bits.h"
#include "check/workgroup/rules.h"

/* ---- Signals and waits ---- */

typedef struct visit {
    uint32_t block;
    uint32_t signal; /* that has not been waited for, or WLS_NONE */
    uint32_t edge;   /* of the lane graph, by which it came; WLS_NONE at the entry */
    uint32_t before; /* the visit that it came from */
    uint32_t length; /* of the path since the signal */
} visit;

typedef struct pairing {
    const wls_group *group;
    unsigned barrier;
    uint32_t waves;
    bool is_ever_signalled;
    uint64_t *reported; /* instructions */
    WLS_LIST(visit) visits;
} pairing;

static const char *barrier_name(unsigned barrier)
{
    return barrier == WLS_CLUSTER_BARRIER ? "the cluster's barrier" : "the workgroup's barrier";
}

static wls_finding *report(pairing *p, const visit *at, uint32_t instruction, wls_severity severity,
                           const char *message)
{
    const wls_pass *pass = p->group->pass;
    if (wls_has_bit(p->reported, instruction))
        return NULL;
    wls_set_bit(p->reported, instruction);
    wls_finding *finding = wls_add_finding(pass, wls_group_rule_at(WLS_BARRIER_PAIRING), severity,
                                           p->group->graph.blocks[at->block].original, instruction);
    finding->producer = at->signal;
    if (pass->options->terse)
        return NULL;
    finding->message = wls_format(pass->keep, "%s %s", barrier_name(p->barrier), message);
    finding->producer_note = "signalled here";
    finding->path_length = at->signal == WLS_NONE ? 0 : at->length;
    uint32_t *path = WLS_NEW_RAW(pass->keep, uint32_t, finding->path_length);
    for (uint32_t i = finding->path_length; i-- > 0; at = &p->visits.items[at->before])
        path[i] = p->group->graph.original_edges[at->edge];
    finding->path = path;
    return finding;
}

static void take_step(pairing *p, visit *at, const wls_group_step *step)
{
    wls_finding *finding = NULL;
    if (step->kind == WLS_STEP_SIGNAL) {
        if (at->signal != WLS_NONE)
            finding = report(p, at, step->instruction, WLS_ERROR,
                             "is signalled again with no wait between");
        if (finding)
            finding->help = "put an s_barrier_wait between the two, on every path";
        at->signal = step->instruction;
        at->length = 0;
        return;
    }
    /* One wave signals the cluster's barrier for all of its group. */
    if (at->signal == WLS_NONE && (p->barrier == WLS_GROUP_BARRIER || !p->is_ever_signalled))
        finding =
            report(p, at, step->instruction, WLS_ERROR, "is waited for with no signal before");
    if (finding)
        finding->help = "the wait never ends: put an s_barrier_signal before it";
    at->signal = WLS_NONE;
}

static bool is_step_of(const pairing *p, uint32_t block, const wls_group_step *step)
{
    return (step->kind == WLS_STEP_SIGNAL || step->kind == WLS_STEP_AWAIT) &&
           wls_barrier_of(p->group, block, step, wls_first_wave(p->waves)).number == p->barrier;
}

static void end_with_signal(pairing *p, const visit *at)
{
    const wls_group *group = p->group;
    uint32_t last = group->graph.cfg.blocks[at->block].end - 1;
    if (!wls_has(wls_operation_at(group->function, last), WLS_IS_END) ||
        wls_has_bit(p->reported, at->signal))
        return;
    /* The finding goes on the signal, in a block that holds it. */
    while (at->length > 0 && p->visits.items[at->before].signal == at->signal &&
           at->edge != WLS_NONE)
        at = &p->visits.items[at->before];
    visit place = {.block = at->length ? p->visits.items[at->before].block : at->block,
                   .signal = WLS_NONE};
    wls_finding *finding = report(p, &place, at->signal, WLS_WARNING,
                                  "is signalled, and the wave may end with no wait");
    if (finding)
        finding->help = "put an s_barrier_wait after it, on every path";
}

/* Visits each block at most twice: with a signal open, and with none. */
static void follow_signals(pairing *p)
{
    const wls_group *group = p->group;
    const wls_cfg *cfg = &group->graph.cfg;
    uint64_t *seen = wls_new_bits(group->arena, 2 * (size_t)cfg->block_count);
    p->visits.count = 0;
    WLS_PUSH(group->arena, &p->visits, (visit){0, WLS_NONE, WLS_NONE, 0, 0});
    for (uint32_t number = 0; number < p->visits.count; number++) {
        visit at = p->visits.items[number];
        const wls_group_steps *steps = wls_steps_in(group, at.block);
        for (uint32_t i = 0; i < steps->count; i++)
            if (is_step_of(p, at.block, &steps->items[i]))
                take_step(p, &at, &steps->items[i]);
        if (at.signal != WLS_NONE && cfg->blocks[at.block].edge_count == 0)
            end_with_signal(p, &at);
        for (uint32_t i = 0; i < cfg->blocks[at.block].edge_count; i++) {
            const wls_edge *edge = wls_outgoing(cfg, at.block, i);
            size_t state = 2 * (size_t)edge->to + (at.signal != WLS_NONE);
            if (wls_has_bit(seen, state) || !wls_may_follow(group, edge, p->waves))
                continue;
            wls_set_bit(seen, state);
            WLS_PUSH(
                group->arena, &p->visits,
                (visit){edge->to, at.signal, (uint32_t)(edge - cfg->edges), number, at.length + 1});
        }
    }
}

typedef struct barrier_use {
    bool is_named, is_signalled;
} barrier_use;

static barrier_use use_of_barrier(const wls_group *group, unsigned barrier)
{
    barrier_use use = {0};
    for (uint32_t block = 0; block < group->graph.cfg.block_count; block++) {
        const wls_group_steps *steps = wls_steps_in(group, block);
        for (uint32_t i = 0; i < steps->count; i++) {
            const wls_group_step *step = &steps->items[i];
            /* A callee may hold the other half. */
            if (group->function->instructions[step->instruction].flow == WLS_FLOW_CALL &&
                barrier != WLS_GROUP_BARRIER)
                return (barrier_use){0};
            if (step->kind != WLS_STEP_SIGNAL && step->kind != WLS_STEP_AWAIT)
                continue;
            unsigned number =
                wls_barrier_of(group, block, step, wls_first_wave(group->graph.blocks[block].waves))
                    .number;
            if (number == WLS_UNKNOWN_BARRIER)
                return (barrier_use){0};
            use.is_named |= number == barrier;
            use.is_signalled |= number == barrier && step->kind == WLS_STEP_SIGNAL;
        }
    }
    return use;
}

void wls_check_pairing(const wls_group *group)
{
    static const unsigned barriers[] = {WLS_GROUP_BARRIER, WLS_CLUSTER_BARRIER};
    pairing p = {.group = group,
                 .reported = wls_new_bits(group->arena, group->function->instruction_count)};
    for (unsigned i = 0; i < WLS_COUNT_OF(barriers); i++) {
        barrier_use use = use_of_barrier(group, barriers[i]);
        p.barrier = barriers[i];
        p.is_ever_signalled = use.is_signalled;
        for (unsigned c = 0; c < group->class_count && use.is_named; c++) {
            p.waves = group->classes[c];
            follow_signals(&p);
        }
    }
}

/* ---- Counts ---- */

static const wls_turn *turn_before(const wls_schedule *schedule, const wls_turn *turn)
{
    return turn->reached_by == WLS_NONE
               ? NULL
               : &schedule->turns[schedule->cfg.edges[turn->reached_by].from];
}

static uint32_t first_instruction(const wls_group *group, wls_position at)
{
    return wls_has_ended(at) ? WLS_NONE : group->graph.cfg.blocks[at.block].first;
}

static bool touches_memory(const wls_function *function, const wls_block *block)
{
    for (uint32_t i = block->first; i < block->end; i++)
        if (wls_has(wls_operation_at(function, i), WLS_IS_VMEM | WLS_IS_DS))
            return true;
    return false;
}

/* Marks the instructions that start the blocks which some waves can reach from a block. */
static uint64_t *blocks_ahead(const wls_group *group, uint32_t start, uint32_t waves)
{
    const wls_cfg *cfg = &group->graph.cfg;
    uint64_t *seen = wls_new_bits(group->arena, cfg->block_count);
    uint64_t *starts = wls_new_bits(group->arena, group->function->instruction_count);
    WLS_LIST(uint32_t) open = {0};
    WLS_PUSH(group->arena, &open, start);
    while (open.count) {
        uint32_t block = open.items[--open.count];
        wls_set_bit(starts, cfg->blocks[block].first);
        for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++) {
            const wls_edge *edge = wls_outgoing(cfg, block, i);
            if (!wls_has_bit(seen, edge->to) && wls_may_follow(group, edge, waves))
                WLS_PUSH(group->arena, &open, edge->to);
            wls_set_bit(seen, edge->to);
        }
    }
    return starts;
}

/* Whether the side that ended went round the barrier and on with the others' work, and did not
 * just leave. */
static bool went_round(const wls_schedule *schedule, const wls_turn *turn, unsigned waiter)
{
    const wls_group *group = schedule->choices->group;
    const uint64_t *after = blocks_ahead(group, turn->at[waiter].block, schedule->waves[waiter]);
    while (turn_before(schedule, turn) &&
           first_instruction(group, turn_before(schedule, turn)->at[0]) !=
               first_instruction(group, turn_before(schedule, turn)->at[1]))
        turn = turn_before(schedule, turn);
    uint32_t parting = turn->reached_by == WLS_NONE
                           ? WLS_NONE
                           : schedule->crossings[turn->reached_by].edges[!waiter];
    if (parting == WLS_NONE)
        return false;
    const uint64_t *taken =
        blocks_ahead(group, group->graph.cfg.edges[parting].to, schedule->waves[!waiter]);
    const wls_cfg *cfg = group->pass->cfg;
    for (const wls_block *block = cfg->blocks; block < cfg->blocks + cfg->block_count; block++)
        if (wls_has_bit(after, block->first) && wls_has_bit(taken, block->first) &&
            touches_memory(group->function, block))
            return true;
    return false;
}

/* The first barrier on the way here that the ended side never comes to, if the two then went on in
 * the same code; else the one that is left over. */
static wls_position extra_barrier(const wls_schedule *schedule, const wls_turn *last,
                                  unsigned waiter)
{
    const wls_group *group = schedule->choices->group;
    wls_position found = last->at[waiter];
    bool shares_code =
        group->waves_at[wls_step_at(group, found)->instruction] & schedule->waves[!waiter];
    for (const wls_turn *turn = last; turn && shares_code; turn = turn_before(schedule, turn))
        if (turn->kind == WLS_MOVE_AWAIT && (turn->movers >> waiter & 1) &&
            !(group->waves_at[wls_step_at(group, turn->at[waiter])->instruction] &
              schedule->waves[!waiter]))
            found = turn->at[waiter];
    return found;
}

static void report_count(const wls_schedule *schedule, const wls_turn *turn, unsigned waiter)
{
    const wls_group *group = schedule->choices->group;
    const wls_pass *pass = group->pass;
    wls_position at = extra_barrier(schedule, turn, waiter);
    wls_finding *finding = wls_add_finding(pass, wls_group_rule_at(WLS_BARRIER_COUNT), WLS_WARNING,
                                           group->graph.blocks[at.block].original,
                                           wls_step_at(group, at)->instruction);
    if (pass->options->terse)
        return;
    finding->message = wls_format(pass->keep, "wave %u passes more barriers than wave %u",
                                  wls_first_wave(schedule->waves[waiter]),
                                  wls_first_wave(schedule->waves[!waiter]));
    finding->note =
        "barriers pair up by their count, not by their place, and the last one opens only "
        "when the other wave ends";
    finding->help = "let every wave reach this barrier, or give the others one of their own";
}

bool wls_check_counts(const wls_schedule *schedule)
{
    for (const wls_turn *turn = schedule->turns; turn < schedule->turns + schedule->cfg.block_count;
         turn++) {
        unsigned waiter = turn->movers >> 1;
        if (turn->kind != WLS_MOVE_AWAIT || turn->is_doubtful ||
            !wls_has_ended(turn->at[!waiter]) || turn->awaited[waiter] != WLS_GROUP_BARRIER)
            continue;
        if (!turn->is_aligned || went_round(schedule, turn, waiter)) {
            report_count(schedule, turn, waiter);
            return true;
        }
    }
    return false;
}
