/* Runs a tracker over the graph, and notes where an instruction needs a wait that is not there.
 *
 * After an error it goes on as if the wait had been made, so that one root cause gives one fault.
 * That only removes events, so every fault is real; and if none is left at the fixed point, no wait
 * was assumed, and the code is clean as it stands. A warning's wait excuses events from further
 * warnings but leaves them in flight, so it hides no error.
 *
 * Each visit to a block replaces its faults, so clean code is walked no more than the solver asks.
 */
#include "check/waits/faults.h"

#include "check/waits/mechanisms.h"
#include "ir/dataflow.h"

typedef struct search {
    wls_faults *faults;
    wls_tracker *tracker;
    wls_wait_state *states;
    wls_mechanisms mechanisms;
    uint64_t *visited;        /* blocks, in this solution */
    wls_fault *const *pinned; /* faults whose cures are made whether needed or not; or NULL */
    wls_fault **tail;         /* of the current block's faults, once it has one */
    wls_fault *spare;
    uint32_t block;
    bool is_revisit, faults_on_revisit;
} search;

/* An instruction gets at most one fault from each group, in this order. The caller of the pass
 * merges the errors on one instruction. */
typedef enum fault_group {
    ENTRY,
    ERRORS,
    WARNINGS,
    GROUP_COUNT,
    IGNORED = GROUP_COUNT,
} fault_group;

static fault_group group_of(const search *s, const wls_demand *demand)
{
    if (demand->rule == WLS_RULE_ENTRY)
        return ENTRY;
    wls_weight weight = demand->weight;
    if (weight == WLS_WEIGHT_ERROR)
        return ERRORS;
    bool wanted = weight == WLS_WEIGHT_WARNING || s->faults->pass->options->strict;
    return wanted && (demand->record.flags & WLS_UNEXCUSED) ? WARNINGS : IGNORED;
}

/* Of two demands under one rule, the one that sets the cure explains it better. */
static bool explains_better(const wls_demand *demand, const wls_demand *other)
{
    if (demand->rule != other->rule)
        return demand->rule < other->rule;
    if (demand->record.counter != other->record.counter)
        return demand->record.counter < other->record.counter;
    return demand->count < other->count;
}

static bool gather(const search *s, fault_group group, wls_fault *fault)
{
    const wls_tracker *tracker = s->tracker;
    const wls_demand *best = NULL;
    wls_wait cure = {0};
    for (uint32_t i = 0; i < tracker->demands.count; i++) {
        const wls_demand *demand = &tracker->demands.items[i];
        if (group_of(s, demand) != group)
            continue;
        wls_wait_require(&cure, demand->record.counter, demand->count);
        if (!best || explains_better(demand, best))
            best = demand;
    }
    if (best)
        *fault = (wls_fault){NULL, tracker->instruction, cure, *best};
    return best != NULL;
}

static void excuse(wls_tracker *tracker, const wls_wait *wait)
{
    for (unsigned left = wait->counters & tracker->busy; left;) {
        wls_counter_id counter = wls_take_counter(&left);
        wls_timeline *timeline = &tracker->timelines[counter];
        for (uint32_t i = 0; i < timeline->count; i++) {
            wls_pending_event *record = &timeline->items[i];
            if (wait->count[counter] <= tracker->scheme->proof(tracker, record, wls_age_of(record)))
                record->flags &= (uint8_t)~WLS_UNEXCUSED;
        }
    }
}

static void assume_cure(wls_tracker *tracker, const wls_fault *fault)
{
    if (fault->demand.rule == WLS_RULE_ENTRY) {
        /* That wait belongs before any loop, where it covers nothing but the caller's work. */
        for (unsigned left = tracker->busy; left;) {
            wls_counter_id counter = wls_take_counter(&left);
            WLS_KEEP_RECORDS(&tracker->timelines[counter], record,
                             record->kind != WLS_EVENT_CALLER);
        }
        return;
    }
    if (fault->demand.weight == WLS_WEIGHT_ERROR)
        wls_tracker_wait(tracker, &fault->cure);
    excuse(tracker, &fault->cure);
}

static void note_fault(search *s, const wls_fault *fault)
{
    wls_faults *faults = s->faults;
    if (!faults->in_block)
        faults->in_block = WLS_NEW_ARRAY(s->tracker->arena, wls_fault *, faults->cfg->block_count);
    if (!s->tail)
        s->tail = &faults->in_block[s->block];
    wls_fault *copy = s->spare;
    if (copy)
        s->spare = copy->next;
    else
        copy = WLS_NEW(s->tracker->arena, wls_fault);
    *copy = *fault;
    *s->tail = copy;
    s->tail = &copy->next;
    s->faults_on_revisit |= s->is_revisit;
}

static void forget_faults(search *s, uint32_t block)
{
    s->tail = NULL;
    for (wls_fault **list = s->faults->in_block ? &s->faults->in_block[block] : NULL;
         list && *list;) {
        wls_fault *fault = *list;
        *list = fault->next;
        fault->next = s->spare;
        s->spare = fault;
    }
}

static void weigh_demands(search *s)
{
    if (!s->faults->pass->options->repairing)
        wls_credit_mechanisms(&s->mechanisms, s->tracker, s->block);
}

void wls_count_unproved(wls_faults *faults, uint32_t instruction)
{
    if (!faults->unproved)
        faults->unproved =
            wls_new_bits(faults->pass->keep, faults->cfg->function->instruction_count);
    faults->pass->findings->unproved += !wls_has_bit(faults->unproved, instruction);
    wls_set_bit(faults->unproved, instruction);
}

static void judge_demands(search *s)
{
    /* This rule is counted even where it is not reported. */
    for (uint32_t i = 0; i < s->tracker->demands.count; i++)
        if (s->tracker->demands.items[i].rule == WLS_RULE_IMAGE_ADDRESS)
            wls_count_unproved(s->faults, s->tracker->instruction);
    weigh_demands(s);
    for (fault_group group = 0; group < GROUP_COUNT; group++) {
        wls_fault fault;
        if (!gather(s, group, &fault))
            continue;
        note_fault(s, &fault);
        assume_cure(s->tracker, &fault);
        if (group != WARNINGS) {
            wls_find_demands(s->tracker);
            weigh_demands(s);
        }
    }
}

static void transfer(void *context, uint32_t block)
{
    search *s = context;
    wls_tracker *tracker = s->tracker;
    s->block = block;
    s->is_revisit = wls_has_bit(s->visited, block);
    wls_set_bit(s->visited, block);
    forget_faults(s, block);

    const wls_wait *const *given = s->faults->given;
    const wls_fault *pinned = s->pinned ? s->pinned[block] : NULL;
    wls_tracker_load(tracker, &s->states[block]);
    const wls_block *span = &s->faults->cfg->blocks[block];
    for (uint32_t instruction = span->first; instruction < span->end; instruction++) {
        wls_arrive(tracker, instruction);
        if (given && given[instruction])
            wls_tracker_wait(tracker, given[instruction]);
        for (; pinned && pinned->instruction == instruction; pinned = pinned->next)
            assume_cure(tracker, pinned);
        wls_find_demands(tracker);
        if (tracker->demands.count)
            judge_demands(s);
        wls_issue(tracker);
        const wls_traits scalar_store = WLS_IS_SMEM | WLS_STORES;
        s->faults->has_scalar_store |= (tracker->operation->traits & scalar_store) == scalar_store;
    }
}

static bool join(void *context, const wls_edge *edge)
{
    search *s = context;
    return wls_tracker_join(s->tracker, &s->states[edge->to], edge) ||
           !wls_has_bit(s->visited, edge->to);
}

/* Grows the states, from whatever they are, to a fixed point. */
static wls_status solve(search *s)
{
    const wls_faults *faults = s->faults;
    s->visited = wls_new_bits(faults->pass->scratch, faults->cfg->block_count);
    wls_tracker_enter(s->tracker);
    wls_tracker_join(s->tracker, &s->states[0], NULL);
    wls_dataflow problem = {.name = "wait check", .context = s, .transfer = transfer, .join = join};
    return wls_solve(faults->cfg, &problem, faults->pass->scratch, faults->pass->error);
}

/* A fault that shows only on a loop's second round comes too late: the events that its cure would
 * have stopped are already in the later states. So find the least states with every cure in place,
 * and go on from those with none in place, since some of the cures were for such leftovers. */
static wls_status solve_without_leftovers(search *s)
{
    for (uint32_t block = 0; block < s->faults->cfg->block_count; block++)
        wls_clear_wait_state(&s->states[block]);
    s->pinned = s->faults->in_block;
    s->faults->in_block = NULL;
    WLS_TRY(solve(s));
    s->pinned = NULL;
    return solve(s);
}

wls_tracker_options wls_check_tracking(const wls_pass *pass)
{
    const wls_check_options *options = pass->options;
    return (wls_tracker_options){
        .tracking = options->tracking,
        .flat = wls_choose_flat_policy(pass->cfg->function, options->flat_is_global),
        .doubts = options->strict,
    };
}

wls_status wls_find_faults(wls_faults *faults)
{
    wls_arena *scratch = faults->pass->scratch;
    wls_tracker_options options = wls_check_tracking(faults->pass);
    options.witnesses = !faults->pass->options->terse;
    faults->tracker = wls_new_tracker(scratch, faults->cfg, &options);
    faults->in_block = NULL;
    search s = {.faults = faults,
                .tracker = faults->tracker,
                .states = WLS_NEW_ARRAY(scratch, wls_wait_state, faults->cfg->block_count)};
    WLS_TRY(solve(&s));
    return s.faults_on_revisit ? solve_without_leftovers(&s) : WLS_OK;
}
