/* Forward dataflow over the segments, through both versions at once. Comparing what each version
 * may have in flight would not do: that loses which path it is on.
 *
 * An event's age is the number of later ones in its queue, and a wait for N ends those of age N or
 * more. State: the ages that events still in flight in the new version can have, grouped by how
 * much older the same event is in the old version, or by its having ended there. There are finitely
 * many groups and ages, and a join only adds to them, so the iteration ends. */
#include "compare/fences.h"

#include "analysis/events.h"
#include "compare/behaviour.h"
#include "ir/dataflow.h"
#include "isa/identity.h"

enum {
    /* One for each ordered class, then one for the unordered events of each counter. */
    QUEUE_COUNT = (int)WLS_EVENT_KIND_COUNT + (int)WLS_FIRST_DEPCTR,
    AGE_LIMIT = 64, /* no counter holds as many, so an older event has ended */
    ENDED = AGE_LIMIT,
    NONE_ENDED = -2 * AGE_LIMIT,
};
_Static_assert(QUEUE_COUNT <= 64, "a set of queues is one word");

/* What an access is, as far as it bears on whether it may stay in flight. */
typedef enum access_kind {
    PLAIN_LOAD,
    MOVED_LOAD, /* a plain one that the old version makes in another segment, or not at all */
    LDS_STORE,
    LOAD_INTO_LDS,
    PLAIN_STORE,
    SCRATCH_ACCESS,
    TRANSLATION, /* of an address, which a fault makes the hardware repeat */
    SYNCHRONISING,
    CALLERS, /* whatever the caller left in flight */
} access_kind;

/* An instruction that waits, raises an event or is an access. */
typedef struct step {
    uint32_t instruction;
    uint32_t partner; /* of one of the new version: the old version's step, or WLS_NONE */
    uint64_t queues;
    const wls_wait *wait;
    wls_behaviour behaviour;
    bool is_access, is_call;
    bool is_end_of_code; /* it stands for whatever follows a fragment */
} step;

typedef WLS_LIST(step) step_list;

/* Events in flight. */
typedef struct group {
    uint64_t ages;
    uint32_t instruction; /* of the new version: one of them, or WLS_NONE for a caller's */
    uint32_t wait;        /* of the old version, that ended it there */
    uint8_t queue, kind;
    bool is_fenced; /* that wait was not one for a load */
    int8_t lead;    /* the old version's age less the new one's, or ENDED */
} group;

typedef WLS_LIST(group) group_list;

/* A segment's events are numbered from 0 in each queue, and those before it from -1 down. */
typedef struct progress {
    int32_t count;
    int32_t ended; /* those below this number have */
    uint32_t wait; /* that ended them */
} progress;

typedef struct segment_flights {
    step_list steps[WLS_VERSIONS];
    uint64_t queues;
    group_list at_top;
    bool is_reached;
} segment_flights;

typedef struct fence_check {
    wls_proof *proof;
    wls_event_model model;
    segment_flights *segments;
    group_list at_bottom;
    const bool *awaits_load; /* each instruction of the old version: see find_waits_for_loads() */
    /* Of the segment and the queue in hand. */
    const step_list *steps;
    unsigned queue;
    WLS_LIST(progress) before[WLS_VERSIONS]; /* each step, and the end */
} fence_check;

static bool is_ordered(unsigned queue)
{
    return queue < WLS_EVENT_KIND_COUNT;
}

static unsigned counter_of(const fence_check *check, unsigned queue)
{
    return is_ordered(queue) ? check->model.events[queue].counter : queue - WLS_EVENT_KIND_COUNT;
}

/* A callee brings these counters to zero (LLVM SIInsertWaitcnts.cpp). */
static bool callee_waits_for(unsigned counter)
{
    return counter <= WLS_CNT_KM && counter != WLS_CNT_STORE;
}

/* Steps */

static uint64_t queues_of(const fence_check *check, const wls_operation *operation)
{
    wls_events events;
    wls_events_of(&check->model, operation, false, &events);
    uint64_t queues = 0;
    for (const wls_event *event = events.items; event < events.items + events.count; event++)
        if (event->order != WLS_UNCERTAIN)
            queues |= UINT64_C(1) << (wls_is_ordered(event->order)
                                          ? event->order
                                          : WLS_EVENT_KIND_COUNT + event->counter);
    return queues;
}

/* `step_of` is for each instruction of the old version. */
static void find_steps(fence_check *check, uint32_t segment, unsigned version, uint32_t *step_of)
{
    wls_proof *proof = check->proof;
    const wls_segment_code *code = &proof->pairing->segments[segment].code[version];
    segment_flights *flights = &check->segments[segment];
    for (uint32_t i = 0; i < code->count; i++) {
        uint32_t instruction = code->instructions[i];
        const wls_instruction *at = &proof->functions[version]->instructions[instruction];
        const wls_visit *execution = &proof->executions[version][instruction];
        step made = {instruction,
                     WLS_NONE,
                     queues_of(check, at->operation),
                     at->operation->wait,
                     .is_access = execution->is_access,
                     .is_call = at->flow == WLS_FLOW_CALL};
        if (!made.queues && !made.is_access &&
            !(made.wait && made.wait->counters % (1u << WLS_FIRST_DEPCTR)))
            continue;
        made.behaviour = wls_behaviour_of(proof->functions[version], instruction);
        if (version == WLS_ORIGINAL)
            step_of[instruction] = flights->steps[version].count;
        else if (execution->has_partner)
            made.partner = step_of[execution->partner];
        flights->queues |= made.queues;
        WLS_PUSH(&proof->round, &flights->steps[version], made);
    }
    if (proof->pairing->segments[segment].end == WLS_ENDS_CODE)
        WLS_PUSH(&proof->round, &flights->steps[version],
                 (step){.instruction = wls_last_in(code),
                        .partner = flights->steps[WLS_ORIGINAL].count - version,
                        .is_access = true,
                        .is_end_of_code = true});
}

/* The old version's last access on that counter before a step, in its segment or one that
 * dominates. */
static const step *find_last_access(fence_check *check, uint32_t segment, uint32_t place,
                                    unsigned counter)
{
    for (;; segment = check->proof->pairing->segments[segment].dominator, place = WLS_NONE) {
        const step_list *steps = &check->segments[segment].steps[WLS_ORIGINAL];
        for (uint32_t i = WLS_MIN(place, steps->count); wls_spend(check->proof, 1) && i-- > 0;)
            for (uint64_t queues = steps->items[i].queues; queues; queues &= queues - 1)
                if (counter_of(check, (unsigned)__builtin_ctzll(queues)) == counter)
                    return &steps->items[i];
        if (segment == 0 || !wls_spend(check->proof, 1))
            return NULL;
    }
}

/* Where loads and stores share a counter, a wait for a load covers the stores before it, wanted or
 * not. Such a wait leaves something in flight, or follows a load; a fence follows its stores. */
static const bool *find_waits_for_loads(fence_check *check)
{
    wls_proof *proof = check->proof;
    bool *found =
        WLS_NEW_ARRAY(&proof->round, bool, proof->functions[WLS_ORIGINAL]->instruction_count);
    for (uint32_t segment = 0; segment < proof->pairing->graph.block_count; segment++) {
        const step_list *steps = &check->segments[segment].steps[WLS_ORIGINAL];
        for (uint32_t i = 0; i < steps->count; i++) {
            const wls_wait *wait = steps->items[i].wait;
            if (!wait || !wls_waits_for(wait, WLS_CNT_LOAD))
                continue;
            const step *last = wait->count[WLS_CNT_LOAD]
                                   ? NULL
                                   : find_last_access(check, segment, i, WLS_CNT_LOAD);
            found[steps->items[i].instruction] =
                wait->count[WLS_CNT_LOAD] ||
                (last && last->behaviour.is_plain && !last->behaviour.writes);
        }
    }
    return found;
}

static bool steps_agree(const step_list *steps)
{
    if (steps[0].count != steps[1].count)
        return false;
    for (uint32_t i = 0; i < steps[0].count; i++) {
        const step *old = &steps[0].items[i], *new = &steps[1].items[i];
        if (old->queues != new->queues || !wls_same_wait(old->wait, new->wait) ||
            (new->is_access && new->partner != i))
            return false;
    }
    return true;
}

static void count_events(fence_check *check, unsigned version)
{
    unsigned counter = counter_of(check, check->queue);
    progress now = {0, NONE_ENDED, WLS_NONE};
    check->before[version].count = 0;
    for (uint32_t i = 0; i < check->steps[version].count; i++) {
        const step *at = &check->steps[version].items[i];
        if (at->wait && wls_waits_for(at->wait, counter) &&
            (is_ordered(check->queue) || at->wait->count[counter] == 0) &&
            now.count - at->wait->count[counter] > now.ended)
            now = (progress){now.count, now.count - at->wait->count[counter], at->instruction};
        WLS_PUSH(&check->proof->round, &check->before[version], now);
        if (at->is_call && callee_waits_for(counter))
            now = (progress){now.count, now.count, at->instruction};
        now.count += (int32_t)(at->queues >> check->queue & 1);
    }
    WLS_PUSH(&check->proof->round, &check->before[version], now);
}

/* Which pairs need an order */

static access_kind kind_of(const fence_check *check, const step *access)
{
    wls_behaviour does = access->behaviour;
    if (counter_of(check, check->queue) == WLS_CNT_X)
        return TRANSLATION;
    if (does.writes == WLS_SPACE_LDS && (does.reads & WLS_SPACE_GLOBAL))
        return LOAD_INTO_LDS;
    if (!does.is_plain)
        return SYNCHRONISING;
    if ((does.reads | does.writes) == WLS_SPACE_SCRATCH)
        return SCRATCH_ACCESS;
    if (!does.writes)
        return access->partner == WLS_NONE ? MOVED_LOAD : PLAIN_LOAD;
    return does.writes == WLS_SPACE_LDS ? LDS_STORE : PLAIN_STORE;
}

/* Whether the two could be the ends of a fence only in code that gives no sign of synchronising.
 * Two that have `crossed` have been shown not to overlap. */
static bool are_unrelated(access_kind earlier, wls_behaviour later, bool crossed)
{
    if (!later.is_plain || later.writes)
        return later.is_plain && earlier == MOVED_LOAD;
    if (earlier == LDS_STORE || earlier == LOAD_INTO_LDS)
        return crossed || !(later.reads & WLS_SPACE_LDS);
    return earlier != PLAIN_STORE || later.reads == WLS_SPACE_LDS || crossed;
}

/* What the user's word that there are no fences leaves: barriers, messages, cache operations, calls
 * and whatever touches LDS that a transfer may be using still rely on the waits before them. */
static bool needs_no_fence(const fence_check *check, access_kind earlier, const step *later)
{
    const wls_operation *operation =
        wls_operation_at(check->proof->functions[WLS_EDITED], later->instruction);
    wls_behaviour does = later->behaviour;
    if (wls_has(operation, WLS_IS_END))
        return earlier != LOAD_INTO_LDS && earlier != CALLERS;
    bool is_transfer = earlier == LOAD_INTO_LDS || earlier == CALLERS;
    return !(does.writes & WLS_SPACE_OUTSIDE) && !wls_has(operation, WLS_IS_LDS_DMA) &&
           !(is_transfer && ((does.reads | does.writes) & WLS_SPACE_LDS)) &&
           !(earlier == TRANSLATION && does.writes);
}

static bool may_stay_in_flight(const fence_check *check, access_kind earlier, const step *later,
                               bool crossed)
{
    if (later->is_end_of_code)
        return false;
    wls_behaviour does = later->behaviour;
    unsigned spaces = does.reads | does.writes;
    /* Scratch memory is each lane's own, and LDS runs a wave's accesses in order. */
    if (spaces == WLS_SPACE_SCRATCH ||
        (does.is_plain && (earlier == SCRATCH_ACCESS || earlier == TRANSLATION)) ||
        (spaces == WLS_SPACE_LDS && check->queue == WLS_EVENT_LDS_READ && earlier < SYNCHRONISING &&
         (later->queues >> WLS_EVENT_LDS_READ & 1)))
        return true;
    if (check->proof->options->assume_no_fences && needs_no_fence(check, earlier, later)) {
        wls_rely_on(check->proof, WLS_PREMISE_NO_FENCES);
        return true;
    }
    if (earlier >= SYNCHRONISING)
        return false;
    if (wls_has(wls_operation_at(check->proof->functions[WLS_EDITED], later->instruction),
                WLS_IS_END))
        return earlier != LOAD_INTO_LDS;
    if (!are_unrelated(earlier, does, crossed))
        return false;
    wls_rely_on(check->proof, WLS_PREMISE_PLAIN_ACCESSES);
    return true;
}

/* Vector memory keeps a wave's accesses to one address in order. */
static bool passes_store(const fence_check *check, const group *earlier, const step *later,
                         uint32_t wait)
{
    const wls_operation *operation =
        wls_operation_at(check->proof->functions[WLS_EDITED], later->instruction);
    if (earlier->kind != PLAIN_STORE || later->is_end_of_code || !later->behaviour.is_plain ||
        later->behaviour.writes || !wls_has(operation, WLS_IS_VMEM) ||
        operation->encoding == WLS_IMAGE || counter_of(check, check->queue) != WLS_CNT_LOAD ||
        wait == WLS_NONE || !check->awaits_load[wait])
        return false;
    wls_rely_on(check->proof, WLS_PREMISE_WAITS_FOR_LOADS);
    return true;
}

static void judge(const fence_check *check, const group *earlier, const step *later, uint32_t wait,
                  bool crossed)
{
    wls_proof *proof = check->proof;
    if (proof->mismatch || may_stay_in_flight(check, earlier->kind, later, crossed) ||
        passes_store(check, earlier, later, wait))
        return;
    wls_builder reason = {.arena = &proof->round};
    if (earlier->instruction == WLS_NONE)
        wls_appendf(&reason, "what the caller started");
    else
        wls_appendf(&reason, "the access at %s",
                    wls_name_place(proof, WLS_EDITED, earlier->instruction));
    wls_appendf(&reason, crossed ? " now comes after %s" : " may still be in flight at %s",
                later->is_end_of_code ? "the end"
                                      : wls_name_place(proof, WLS_EDITED, later->instruction));
    if (wait == WLS_NONE)
        wls_appendf(&reason, ", and a load has moved between blocks, so a fence may be lost");
    else
        wls_appendf(&reason, "; %s waited for it, and may have been a fence",
                    wls_name_place(proof, WLS_ORIGINAL, wait));
    wls_note_mismatch(
        proof,
        (wls_mismatch){.verdict = wait == WLS_NONE ? WLS_VERDICT_UNPROVED : WLS_VERDICT_DIFFERS,
                       {.at = {wait, later->instruction}, .reason = wls_built(&reason)}});
}

/* The dataflow */

static uint64_t ages_below(int32_t limit)
{
    return limit <= 0 ? 0 : limit >= AGE_LIMIT ? UINT64_MAX : (UINT64_C(1) << limit) - 1;
}

/* Of a group that came into the segment: the ages that only the old version has ended. */
static uint64_t ended_only_in_old(const group *events, progress old, progress new)
{
    uint64_t in_flight = events->ages & ages_below(-new.ended);
    return events->lead == ENDED ? in_flight : in_flight & ~ages_below(-old.ended - events->lead);
}

/* Where the old version is at a step of the new one. For a load that it makes elsewhere, we must
 * take it to have waited for everything. */
static progress old_progress_at(const fence_check *check, const step *later)
{
    return later->partner == WLS_NONE ? (progress){0, INT32_MAX / 2, WLS_NONE}
                                      : check->before[WLS_ORIGINAL].items[later->partner];
}

static bool add_group(wls_arena *arena, group_list *list, group added)
{
    for (uint32_t i = 0; i < list->count; i++) {
        group *known = &list->items[i];
        if (known->queue == added.queue && known->kind == added.kind && known->lead == added.lead &&
            known->is_fenced == added.is_fenced) {
            bool grows = added.ages & ~known->ages;
            known->ages |= added.ages;
            return grows;
        }
    }
    if (added.ages)
        WLS_PUSH(arena, list, added);
    return added.ages != 0;
}

/* Adds a group to those at the segment's bottom, made older by that many events. */
static void carry_out(fence_check *check, group events, int32_t older, int32_t lead)
{
    if (is_ordered(events.queue))
        events.ages = older >= AGE_LIMIT ? 0 : events.ages << older;
    events.lead = (int8_t)WLS_MAX(WLS_MIN(lead, ENDED), -AGE_LIMIT);
    events.is_fenced =
        lead == ENDED && (events.wait == WLS_NONE || !check->awaits_load[events.wait]);
    add_group(&check->proof->round, &check->at_bottom, events);
}

static void follow_group(fence_check *check, const group *events)
{
    const step_list *steps = &check->steps[WLS_EDITED];
    for (uint32_t i = 0; i < steps->count; i++) {
        progress new = check->before[WLS_EDITED].items[i],
                 old = old_progress_at(check, &steps->items[i]);
        if (steps->items[i].is_access && ended_only_in_old(events, old, new))
            judge(check, events, &steps->items[i], events->lead == ENDED ? events->wait : old.wait,
                  false);
    }
    progress old = check->before[WLS_ORIGINAL].items[check->steps[WLS_ORIGINAL].count];
    progress new = check->before[WLS_EDITED].items[steps->count];
    group ended = *events, others = *events;
    ended.ages = ended_only_in_old(events, old, new);
    ended.wait = events->lead == ENDED ? events->wait : old.wait;
    others.ages &= ages_below(-new.ended) & ~ended.ages;
    carry_out(check, ended, new.count, ENDED);
    carry_out(check, others, new.count,
              is_ordered(events->queue) ? events->lead + old.count - new.count : 0);
}

static void follow_event(fence_check *check, uint32_t place)
{
    const step_list *steps = &check->steps[WLS_EDITED];
    const step *own = &steps->items[place];
    const progress *edited = check->before[WLS_EDITED].items;
    int32_t number = edited[place].count;
    int32_t old_number = own->partner == WLS_NONE
                             ? INT32_MIN
                             : check->before[WLS_ORIGINAL].items[own->partner].count;
    group events = {
        1, own->instruction, WLS_NONE, (uint8_t)check->queue, (uint8_t)kind_of(check, own), false,
        0};
    for (uint32_t i = place + 1;; i++) {
        if (edited[i].ended > number ||
            (is_ordered(check->queue) && edited[i].count - number > AGE_LIMIT) ||
            !wls_spend(check->proof, i % 8 == 0))
            return;
        if (i == steps->count)
            break;
        progress old = old_progress_at(check, &steps->items[i]);
        if (steps->items[i].is_access && old.ended > old_number)
            judge(check, &events, &steps->items[i], own->partner == WLS_NONE ? WLS_NONE : old.wait,
                  false);
    }
    progress old = check->before[WLS_ORIGINAL].items[check->steps[WLS_ORIGINAL].count];
    int32_t age = edited[steps->count].count - number - 1;
    events.wait = own->partner == WLS_NONE ? WLS_NONE : old.wait;
    carry_out(check, events, age,
              old.ended > old_number     ? ENDED
              : is_ordered(check->queue) ? old.count - old_number - 1 - age
                                         : 0);
}

/* An access may also have moved behind one that the old version began only after it had ended. */
static void judge_crossings(fence_check *check)
{
    const step_list *steps = &check->steps[WLS_EDITED];
    const progress *old = check->before[WLS_ORIGINAL].items;
    int32_t most_ended = NONE_ENDED; /* at the steps so far */
    for (uint32_t place = 0; place < steps->count; place++) {
        const step *own = &steps->items[place];
        if (own->partner == WLS_NONE)
            continue;
        int32_t number = old[own->partner].count;
        group events = {.instruction = own->instruction, .kind = (uint8_t)kind_of(check, own)};
        bool has_crossed = (own->queues >> check->queue & 1) && most_ended > number;
        for (uint32_t i = place; has_crossed && i > 0 && wls_spend(check->proof, i % 8 == 0); i--) {
            const step *other = &steps->items[i - 1];
            if (other->partner != WLS_NONE && old[other->partner].ended > number)
                judge(check, &events, other, old[other->partner].wait, true);
        }
        most_ended = WLS_MAX(most_ended, old[own->partner].ended);
    }
}

static void transfer(void *context, uint32_t segment)
{
    fence_check *check = context;
    const segment_flights *flights = &check->segments[segment];
    uint64_t queues = flights->queues;
    for (uint32_t i = 0; i < flights->at_top.count; i++)
        queues |= UINT64_C(1) << flights->at_top.items[i].queue;
    check->steps = flights->steps;
    check->at_bottom.count = 0;
    const step_list *steps = &flights->steps[WLS_EDITED];
    for (; queues && wls_spend(check->proof, 1 + steps->count * flights->at_top.count / 8);
         queues &= queues - 1) {
        check->queue = (unsigned)__builtin_ctzll(queues);
        for (unsigned version = 0; version < WLS_VERSIONS; version++)
            count_events(check, version);
        judge_crossings(check);
        for (uint32_t i = 0; i < flights->at_top.count; i++)
            if (flights->at_top.items[i].queue == check->queue)
                follow_group(check, &flights->at_top.items[i]);
        for (uint32_t i = 0; i < steps->count; i++)
            if (steps->items[i].is_access && (steps->items[i].queues >> check->queue & 1))
                follow_event(check, i);
    }
}

static bool join(void *context, const wls_edge *edge)
{
    fence_check *check = context;
    segment_flights *target = &check->segments[edge->to];
    bool changed = !target->is_reached;
    target->is_reached = true;
    for (uint32_t i = 0; i < check->at_bottom.count; i++) {
        changed |= add_group(&check->proof->round, &target->at_top, check->at_bottom.items[i]);
    }
    return changed && !check->proof->mismatch;
}

void wls_compare_fences(wls_proof *proof)
{
    const wls_cfg *graph = &proof->pairing->graph;
    const wls_function *function = proof->functions[WLS_ORIGINAL];
    fence_check check = {.proof = proof,
                         .segments =
                             WLS_NEW_ARRAY(&proof->round, segment_flights, graph->block_count)};
    wls_init_event_model(&check.model, function,
                         wls_choose_flat_policy(function, proof->options->check.flat_is_global));
    uint32_t *step_of = WLS_NEW_RAW(&proof->round, uint32_t, function->instruction_count);
    bool agree = true;
    for (uint32_t segment = 0; segment < graph->block_count; segment++) {
        for (unsigned version = 0; version < WLS_VERSIONS; version++)
            find_steps(&check, segment, version, step_of);
        agree &= steps_agree(check.segments[segment].steps);
    }
    if (agree)
        return;
    check.awaits_load = find_waits_for_loads(&check);
    for (unsigned counter = 0; function->callable && counter <= WLS_CNT_KM; counter++)
        add_group(&proof->round, &check.segments[0].at_top,
                  (group){1, WLS_NONE, WLS_NONE, (uint8_t)(WLS_EVENT_KIND_COUNT + counter), CALLERS,
                          false, 0});
    wls_dataflow problem = {
        .name = "search for fences", .context = &check, .transfer = transfer, .join = join};
    wls_error ignored;
    if (wls_solve(graph, &problem, &proof->round, &ignored) != WLS_OK)
        proof->budget = -1;
}
