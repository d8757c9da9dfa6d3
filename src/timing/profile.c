/* Reads a run's records in two ways. Going forward along the first wave, it charges each clock to
 * one cause. Going backward from the end, from each record to the one that held it up, it finds
 * the critical path; that ends because each step leads to a record that was made earlier. */
#include "timing/profile.h"

#include "timing/memory_path.h"

#include <stdlib.h>

/* The share of the time for which a unit is busy, if it counts as full. */
#define SATURATED 0.85

const char *wls_cause_name(wls_cause cause)
{
    static const char *const names[WLS_CAUSE_COUNT] = {
        [WLS_CAUSE_ISSUE] = "issue",         [WLS_CAUSE_NOP] = "nop",
        [WLS_CAUSE_BRANCH] = "taken_branch", [WLS_CAUSE_BARRIER] = "barrier",
        [WLS_CAUSE_REGISTER] = "register",   [WLS_CAUSE_HINT] = "delay_hint",
        [WLS_CAUSE_WAIT] = "wait",           [WLS_CAUSE_COUNTER_FULL] = "counter_full",
        [WLS_CAUSE_UNIT] = "unit_busy",      [WLS_CAUSE_PIPELINE] = "pipeline",
        [WLS_CAUSE_DRAIN] = "drain",         [WLS_CAUSE_OTHER_WAVES] = "other_waves",
        [WLS_CAUSE_FETCH] = "fetch",         [WLS_CAUSE_BANDWIDTH] = "bandwidth",
    };
    return names[cause];
}

const char *wls_cause_meaning(wls_cause cause)
{
    static const char *const meanings[WLS_CAUSE_COUNT] = {
        [WLS_CAUSE_ISSUE] = "issuing an instruction",
        [WLS_CAUSE_NOP] = "idle in s_nop or s_sleep",
        [WLS_CAUSE_BRANCH] = "refilling after a taken branch",
        [WLS_CAUSE_FETCH] = "waiting for code that is not in the instruction cache",
        [WLS_CAUSE_BARRIER] = "waiting for the other waves of its workgroup",
        [WLS_CAUSE_REGISTER] = "waiting for an operand",
        [WLS_CAUSE_HINT] = "held by s_delay_alu",
        [WLS_CAUSE_WAIT] = "in a wait instruction, until earlier work is done",
        [WLS_CAUSE_COUNTER_FULL] = "held because too many accesses are in flight",
        [WLS_CAUSE_UNIT] = "waiting for a busy unit, or for room in its queue",
        [WLS_CAUSE_PIPELINE] = "in a fixed gap that the hardware puts between two instructions",
        [WLS_CAUSE_DRAIN] = "done, but for its last instructions in their units",
        [WLS_CAUSE_OTHER_WAVES] = "done, while other waves are not",
        [WLS_CAUSE_BANDWIDTH] = "held by the bandwidth of memory",
    };
    return meanings[cause];
}

static const wls_cost *cost_of(const wls_run *run, uint32_t record)
{
    return &run->program->instructions[run->records[record].instruction].cost;
}

static const wls_stop *stop_of(const wls_run *run, uint32_t record)
{
    return &run->route->stops[record % run->route->length];
}

static wls_unit unit_charged(const wls_run *run, uint32_t record, wls_cause cause)
{
    bool is_nobodys = cause == WLS_CAUSE_BARRIER || cause == WLS_CAUSE_FETCH;
    return is_nobodys ? WLS_UNIT_ISSUE : cost_of(run, record)->unit;
}

/* ---- The end of a run -------------------------------------------------------------------- */

typedef struct ending {
    uint64_t time;
    uint32_t record;
    wls_cause cause;
} ending;

static uint64_t drained_at(const wls_execution *record, const wls_cost *cost)
{
    uint64_t time = cost->unit <= WLS_UNIT_SALU ? record->done : 0;
    for (unsigned i = 0; i < cost->use_count; i++)
        time = WLS_MAX(time, record->start + cost->uses[i].clocks);
    return time;
}

/* When the records in [first, end) have issued and left their units, and those for an ALU have
 * their results. The latency of a memory access that nothing waits for does not count. */
static ending find_ending(const wls_run *run, uint32_t first, uint32_t end)
{
    ending last = {0, first, WLS_CAUSE_ISSUE};
    for (uint32_t wave = first; wave < end; wave += run->route->length) {
        for (uint32_t i = 0; i < run->route->length; i++) {
            const wls_execution *record = &run->records[wave + i];
            const wls_cost *cost = cost_of(run, wave + i);
            const wls_stop *stop = &run->route->stops[i];
            uint64_t issued = record->issue + wls_issue_clocks(cost, stop);
            if (issued >= last.time)
                last = (ending){issued, wave + i, wls_issue_cause(cost, stop)};
            if (drained_at(record, cost) > last.time)
                last = (ending){drained_at(record, cost), wave + i, WLS_CAUSE_DRAIN};
        }
    }
    return last;
}

/* With turnover the SIMD is always full, so one wave's life is the time in which all are replaced.
 */
static ending end_of_run(const wls_run *run, uint32_t first)
{
    uint32_t waves = run->has_turnover ? 1 : run->waves;
    return find_ending(run, first, first + waves * run->route->length);
}

static const wls_execution *typical_wave(const wls_run *run)
{
    return run->records + run->typical;
}

/* The time between two stops counts as often as the later one does. */
uint64_t wls_issue_span(const wls_run *run, uint32_t from, uint32_t to)
{
    const wls_execution *records = typical_wave(run);
    uint64_t clocks = 0;
    for (uint32_t i = from + 1; i <= to; i++)
        clocks += run->route->stops[i].weight * (records[i].issue - records[i - 1].issue);
    return clocks;
}

uint64_t wls_run_clocks(const wls_run *run)
{
    const wls_route *route = run->route;
    if (route->trips)
        return wls_issue_span(run, route->from, route->to);
    uint32_t last = route->length - 1;
    const wls_execution *records = typical_wave(run);
    return records[0].issue + wls_issue_span(run, 0, last) + end_of_run(run, run->typical).time -
           records[last].issue;
}

/* ---- Charging each clock ----------------------------------------------------------------- */

wls_blame wls_blame_for_stall(const wls_run *run, uint32_t record)
{
    const wls_execution *stalled = &run->records[record];
    uint32_t blocker = stalled->issue_after == WLS_NONE ? record : stalled->issue_after;
    /* A queue that is full of instructions which lack operands is not short of capacity. */
    const wls_execution *ahead = &run->records[blocker];
    if (stalled->issue_cause == WLS_CAUSE_UNIT && ahead->start_cause == WLS_CAUSE_REGISTER &&
        ahead->start == stalled->issue)
        return (wls_blame){WLS_CAUSE_REGISTER, ahead->start_after};
    return (wls_blame){stalled->issue_cause, blocker};
}

/* Charges the time for which the first wave was stalled before the stop at `position`. */
static void charge_stall(const wls_run *run, uint32_t position, uint64_t clocks,
                         wls_time_profile *profile, wls_tally *tallies)
{
    const wls_execution *record = &typical_wave(run)[position];
    wls_blame blame = wls_blame_for_stall(run, run->typical + position);
    profile->causes.clocks[blame.cause][unit_charged(run, blame.record, blame.cause)] += clocks;
    if (!tallies)
        return;
    wls_tally *tally = &tallies[record->instruction];
    tally->stall += clocks;
    if (clocks > tally->worst_stall) {
        tally->worst_stall = clocks;
        tally->cause = (uint8_t)blame.cause;
        tally->blocker = run->records[blame.record].instruction;
    }
}

/* Charges the clocks for which a stop was issuing, and returns them. */
static uint32_t charge_issue(const wls_run *run, uint32_t position, uint64_t weight,
                             wls_time_profile *profile)
{
    const wls_cost *cost = cost_of(run, position);
    const wls_stop *stop = &run->route->stops[position];
    uint32_t clocks = wls_issue_clocks(cost, stop);
    profile->causes.clocks[wls_issue_cause(cost, stop)][cost->unit] += weight * clocks;
    return clocks;
}

static void count_execution(const wls_run *run, uint32_t position, uint64_t clock,
                            wls_time_profile *profile, wls_tally *tallies)
{
    const wls_execution *record = &typical_wave(run)[position];
    const wls_cost *cost = cost_of(run, position);
    const wls_stop *stop = &run->route->stops[position];
    profile->instructions += stop->weight;
    profile->use[WLS_UNIT_ISSUE] += (double)stop->weight * wls_issue_clocks(cost, stop);
    for (unsigned i = 0; i < cost->use_count; i++)
        profile->use[cost->uses[i].unit] +=
            (double)stop->weight * cost->uses[i].clocks * run->waves;
    if (cost->traffic.bytes) {
        double runs = (double)stop->weight * run->waves;
        profile->bytes += stop->weight * cost->traffic.bytes;
        profile->bandwidth_use[cost->traffic.is_store] +=
            runs * wls_transfer_clocks(run->program->model, &run->scenario, &cost->traffic);
    }
    if (!tallies)
        return;
    wls_tally *tally = &tallies[record->instruction];
    if (tally->executions == 0) {
        tally->issue = clock;
        tally->start = clock + record->start - record->issue;
    }
    tally->executions += stop->weight;
}

/* Charges the time from the issue of stop `from` to that of `to`, and counts the stops before
 * `to`. Returns the time of the last. */
static uint64_t charge_span(const wls_run *run, uint32_t from, uint32_t to,
                            wls_time_profile *profile, wls_tally *tallies)
{
    const wls_execution *records = typical_wave(run);
    uint64_t clock = records[from].issue;
    for (uint32_t i = from + 1; i <= to; i++) {
        count_execution(run, i - 1, clock, profile, tallies);
        uint64_t weight = run->route->stops[i].weight;
        uint64_t gap = records[i].issue - records[i - 1].issue;
        uint64_t stall = gap - charge_issue(run, i - 1, weight, profile);
        if (stall)
            charge_stall(run, i, weight * stall, profile, tallies);
        clock += weight * gap;
    }
    return clock;
}

static void charge_route(const wls_run *run, wls_time_profile *profile, wls_tally *tallies)
{
    uint32_t last = run->route->length - 1;
    const wls_execution *records = typical_wave(run);
    if (records[0].issue)
        charge_stall(run, 0, records[0].issue, profile, tallies);
    count_execution(run, last, charge_span(run, 0, last, profile, tallies), profile, tallies);
    uint64_t issued = records[last].issue + charge_issue(run, last, 1, profile);
    ending first_wave = find_ending(run, run->typical, run->typical + run->route->length);
    profile->causes.clocks[WLS_CAUSE_DRAIN][cost_of(run, first_wave.record)->unit] +=
        first_wave.time - issued;
    profile->causes.clocks[WLS_CAUSE_OTHER_WAVES][WLS_UNIT_ISSUE] +=
        end_of_run(run, run->typical).time - first_wave.time;
}

/* ---- The critical path ------------------------------------------------------------------- */

typedef struct member {
    wls_critical critical;
    uint64_t longest; /* of its links, which gives the cause */
    uint32_t visits;
} member;

typedef struct walk {
    const wls_run *run;
    wls_arena *scratch;
    uint32_t lowest;     /* instruction on the route */
    uint32_t *member_of; /* from that one on: 1 + the index in `members`, or 0 */
    WLS_LIST(member) members;
    uint32_t *trip_of; /* for each stop: how many trips have ended before it */
    wls_charges charges;
} walk;

static void start_walk(walk *state)
{
    const wls_route *route = state->run->route;
    uint32_t highest = 0, trip = 0;
    state->lowest = UINT32_MAX;
    state->trip_of = WLS_NEW_RAW(state->scratch, uint32_t, route->length);
    for (uint32_t i = 0; i < route->length; i++) {
        state->lowest = WLS_MIN(state->lowest, route->stops[i].instruction);
        highest = WLS_MAX(highest, route->stops[i].instruction);
        state->trip_of[i] = trip;
        trip += route->stops[i].ends_trip;
    }
    state->member_of = WLS_NEW_ARRAY(state->scratch, uint32_t, highest - state->lowest + 1);
}

/* Notes that record `from` held up record `to`. */
static void add_link(walk *state, uint32_t from, uint32_t to, wls_cause cause, uint64_t clocks)
{
    const wls_run *run = state->run;
    uint32_t instruction = run->records[from].instruction;
    uint32_t *index = &state->member_of[instruction - state->lowest];
    if (*index == 0) {
        WLS_PUSH(state->scratch, &state->members,
                 (member){.critical = {.instruction = instruction, .cause = (uint8_t)cause}});
        *index = state->members.count;
    }
    member *entry = &state->members.items[*index - 1];
    clocks *= stop_of(run, to)->weight;
    state->charges.clocks[cause][unit_charged(run, from, cause)] += clocks;
    entry->critical.clocks += clocks;
    entry->visits++;
    if (clocks > entry->longest) {
        entry->longest = clocks;
        entry->critical.cause = (uint8_t)cause;
    }
    uint32_t length = run->route->length;
    if (cause >= WLS_CAUSE_REGISTER && cause <= WLS_CAUSE_WAIT)
        entry->critical.loop_carried |=
            state->trip_of[from % length] != state->trip_of[to % length];
}

/* Goes back from a record's issue, or its start, until the time is `earliest`. */
static void walk_back(walk *state, uint32_t at, bool from_start, uint64_t earliest)
{
    const wls_execution *records = state->run->records;
    for (;;) {
        const wls_execution *record = &records[at];
        bool queued = from_start && record->start_after != WLS_NONE;
        uint64_t time = queued ? record->start : record->issue;
        uint32_t before = queued ? record->start_after : record->issue_after;
        wls_cause cause = queued ? record->start_cause : record->issue_cause;
        bool is_replaced = at >= state->run->waves * state->run->route->length;
        if (time < earliest ||
            (time == earliest && (earliest || before == WLS_NONE || is_replaced)))
            return;
        /* A barrier can be the very first instruction. */
        if (before == WLS_NONE) {
            add_link(state, at, at, cause, time - earliest);
            return;
        }
        /* A queue's port is taken at issue, which may be before that instruction's start. */
        from_start = wls_counts_from_start(cause) && records[before].start <= time;
        uint64_t since = from_start ? records[before].start : records[before].issue;
        add_link(state, before, at, cause, time - WLS_MAX(since, earliest));
        at = before;
    }
}

static int compare_members(const void *a, const void *b)
{
    return WLS_ORDER(((const member *)a)->critical.instruction,
                     ((const member *)b)->critical.instruction);
}

/* With turnover the path is that of one wave, which need not have lived as long as the mean. */
static void scale_path(walk *state, uint64_t clocks)
{
    member *end = state->members.items + state->members.count;
    uint64_t walked = 0;
    for (const member *entry = state->members.items; entry < end; entry++)
        walked += entry->critical.clocks;
    for (member *entry = state->members.items; entry < end && walked; entry++) {
        uint64_t own = entry->critical.clocks;
        entry->critical.clocks = (uint64_t)((double)clocks * ((double)own / (double)walked));
        walked -= own;
        clocks -= entry->critical.clocks;
    }
}

static void keep_path(walk *state, wls_arena *keep, wls_time_profile *profile)
{
    if (state->members.count)
        qsort(state->members.items, state->members.count, sizeof(member), compare_members);
    wls_critical *path = WLS_NEW_ARRAY(keep, wls_critical, state->members.count);
    profile->path = path;
    /* The walk starts at the loop's top, which need not be on the chain that repeats. */
    uint32_t least_visits = profile->trips >= 4 ? 2 : 1;
    for (uint32_t i = 0; i < state->members.count; i++) {
        const member *entry = &state->members.items[i];
        if (entry->visits >= least_visits ||
            entry->critical.clocks * profile->trips >= profile->clocks)
            path[profile->path_length++] = entry->critical;
    }
}

/* The unit whose instructions account for most of the critical path, and how they mostly do. */
static wls_bottleneck blame_path(const wls_charges *charges)
{
    wls_bottleneck found = {.unit = WLS_UNIT_ISSUE, .instruction = WLS_NONE};
    uint64_t total = 0, most = 0;
    for (unsigned unit = 0; unit < WLS_UNIT_COUNT; unit++) {
        uint64_t sum = 0;
        for (unsigned cause = 0; cause < WLS_CAUSE_COUNT; cause++)
            sum += charges->clocks[cause][unit];
        total += sum;
        if (sum > most) {
            most = sum;
            found.unit = unit;
        }
    }
    found.share = total ? (double)most / (double)total : 0;
    for (unsigned cause = 0; cause < WLS_CAUSE_COUNT; cause++)
        if (charges->clocks[cause][found.unit] > charges->clocks[found.cause][found.unit])
            found.cause = cause;
    return found;
}

static void find_bottleneck(const walk *state, wls_time_profile *profile)
{
    wls_bottleneck *found = &profile->bottleneck;
    *found = blame_path(&state->charges);
    if (wls_bandwidth_use(profile) >= SATURATED && found->unit == WLS_UNIT_VMEM)
        *found = (wls_bottleneck){
            .unit = WLS_UNIT_VMEM, .cause = WLS_CAUSE_BANDWIDTH, .instruction = WLS_NONE};
    if (found->cause == WLS_CAUSE_UNIT || found->cause == WLS_CAUSE_BANDWIDTH)
        return;
    /* Each of several waves may mostly wait while together they keep a unit full. Then shorter
     * waits would gain next to nothing. */
    for (unsigned unit = 0; unit < WLS_UNIT_ISSUE && state->run->waves > 1; unit++) {
        if (profile->use[unit] >= SATURATED) {
            *found =
                (wls_bottleneck){.unit = unit, .cause = WLS_CAUSE_UNIT, .instruction = WLS_NONE};
            return;
        }
    }
    uint64_t most = 0;
    for (const wls_critical *at = profile->path; at < profile->path + profile->path_length; at++) {
        const wls_cost *cost = &state->run->program->instructions[at->instruction].cost;
        if (cost->unit == found->unit && at->cause == found->cause && at->clocks > most) {
            most = at->clocks;
            found->instruction = at->instruction;
        }
    }
}

void wls_profile_run(const wls_run *run, wls_arena *keep, wls_arena *scratch,
                     wls_time_profile *profile, wls_tally *tallies)
{
    const wls_route *route = run->route;
    *profile = (wls_time_profile){.clocks = wls_run_clocks(run), .trips = WLS_MAX(route->trips, 1)};
    walk state = {.run = run, .scratch = scratch};
    start_walk(&state);
    if (route->trips) {
        charge_span(run, route->from, route->to, profile, tallies);
        walk_back(&state, route->to, false, run->records[route->from].issue);
    } else {
        charge_route(run, profile, tallies);
        ending end = end_of_run(run, 0);
        const wls_execution *last = &run->records[end.record];
        bool drains = end.cause == WLS_CAUSE_DRAIN;
        bool holds_unit = drains && wls_is_memory_unit(cost_of(run, end.record)->unit);
        add_link(&state, end.record, end.record, holds_unit ? WLS_CAUSE_UNIT : end.cause,
                 end.time - (drains ? last->start : last->issue));
        walk_back(&state, end.record, drains, 0);
        if (run->has_turnover)
            scale_path(&state, profile->clocks);
    }
    for (unsigned unit = 0; unit < WLS_UNIT_COUNT; unit++) {
        double capacity = (double)profile->clocks * wls_unit_copies(run->program->model, unit);
        profile->use[unit] = capacity > 0 ? WLS_MIN(profile->use[unit] / capacity, 1) : 0;
    }
    for (double *use = profile->bandwidth_use; use < profile->bandwidth_use + 2; use++)
        *use = profile->clocks ? WLS_MIN(*use / (double)profile->clocks, 1) : 0;
    keep_path(&state, keep, profile);
    find_bottleneck(&state, profile);
}
