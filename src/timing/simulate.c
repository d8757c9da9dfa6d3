/* An in-order simulator that steps from instruction to instruction, not from clock to clock.
 *
 * Each wave knows the earliest time at which its next instruction could issue, going by its own
 * registers, counters and gates. The wave that can issue first, given the shared units, does so.
 * Each step issues one instruction, and every wave follows the same route, so the one that is
 * furthest behind is never held at a barrier: the run ends after waves * stops steps. */
#include "timing/simulate.h"

#include "timing/memory_path.h"

#include <assert.h>

enum {
    COUNTER_SLOTS = 64, /* a power of two, and more than any counter holds */
    EARLIER_ROUNDS = 2, /* with turnover, in which the waves get out of step */
};

/* The latest of several times, and why. The first to be offered wins a tie. */
typedef struct bound {
    uint64_t time;
    uint32_t record;
    wls_cause cause;
} bound;

typedef struct value {
    uint64_t ready;
    uint32_t record;
    uint8_t unit;
    uint8_t half; /* that was written */
} value;

/* When a counter's latest raises fall, as a ring in order of time. */
typedef struct counter {
    uint32_t count; /* ever raised */
    wls_instant *falls;
} counter;

typedef struct wave {
    uint32_t position, first_record;
    uint32_t age; /* the order in which the waves were launched */
    uint32_t trips, fetch_line;
    uint8_t priority;
    const wls_timed *next; /* NULL at the end of the route */
    bound slot;            /* when the previous instruction lets the next one issue */
    bound own;             /* the same, with all else that depends on this wave alone */
    bound operands;
    uint64_t ready;      /* `own.time`, or UINT64_MAX if it is at a barrier or has ended */
    uint8_t first_unit;  /* of the next instruction */
    uint64_t queue_turn; /* when its last queued instruction is out of the way */

    value *values;
    value *other_halves; /* what a write to half a register left of the value before it */
    wls_instant gates[WLS_GATE_COUNT];
    counter counters[WLS_COUNTER_COUNT];
    uint64_t order_done[WLS_EVENT_KIND_COUNT];
    wls_instant streams[WLS_STREAM_COUNT][WLS_STREAM_DEPTH]; /* results, the latest first */
    wls_delay delays[2];

    uint32_t barriers;   /* signalled so far */
    wls_instant arrival; /* at the last of them */
    bool at_barrier;
    uint64_t memory_stall; /* clocks that it has waited for memory since the last barrier */
} wave;

typedef struct unit {
    wls_instant free[WLS_MOST_COPIES];
    uint32_t copies;
    wls_instant port; /* a queue takes one instruction in each issue interval */
    wls_fifo queue;
    uint64_t open_at; /* nothing can issue to it sooner */
} unit;

typedef struct machine {
    wls_run *run;
    wave *waves;
    unit units[WLS_UNIT_COUNT];
    wls_memory_path memory;
    /* For each place in the instruction cache: 1 + its line, or 0. NULL if no fetch can miss. */
    uint32_t *cached_lines;
    uint32_t cache_size;
    uint32_t interval, launched;
    uint64_t launches[WLS_MOST_SIMD_WAVES]; /* of the waves that are reported */
    bool cold;
    uint64_t warm_at; /* when the first scalar load returns */
} machine;

static inline void delay_until(bound *limit, wls_instant until, wls_cause cause)
{
    if (until.time > limit->time)
        *limit = (bound){until.time, until.record, cause};
}

/* ---- Counters ---------------------------------------------------------------------------- */

static void raise_counter(counter *level, wls_instant fall)
{
    uint32_t at = level->count++;
    uint32_t first = at >= COUNTER_SLOTS ? at - COUNTER_SLOTS + 1 : 0;
    for (; at > first && level->falls[(at - 1) % COUNTER_SLOTS].time > fall.time; at--)
        level->falls[at % COUNTER_SLOTS] = level->falls[(at - 1) % COUNTER_SLOTS];
    level->falls[at % COUNTER_SLOTS] = fall;
}

/* When the counter is at most `most`. */
static wls_instant fall_to(const counter *level, uint32_t most)
{
    if (level->count <= most || most >= COUNTER_SLOTS)
        return (wls_instant){0};
    return level->falls[(level->count - 1 - most) % COUNTER_SLOTS];
}

static void await_counters(const wls_program *program, wave *self)
{
    const wls_timed *timed = self->next;
    for (uint32_t rest = timed->wait ? timed->wait->counters : 0; rest; rest &= rest - 1) {
        int id = __builtin_ctz(rest);
        delay_until(&self->own, fall_to(&self->counters[id], timed->wait->count[id]),
                    WLS_CAUSE_WAIT);
    }
    for (unsigned i = 0; i < timed->raise_count; i++) {
        unsigned id = timed->raises[i].counter;
        if (program->capacities[id])
            delay_until(&self->own, fall_to(&self->counters[id], program->capacities[id] - 1u),
                        WLS_CAUSE_COUNTER_FULL);
    }
}

/* Returns when the instruction is done, which an older one of its order can put off. */
static uint64_t raise_counters(wave *self, uint32_t record, uint64_t start, uint64_t done)
{
    const wls_timed *timed = self->next;
    for (const wls_raise *raise = timed->raises; raise < timed->raises + timed->raise_count;
         raise++) {
        uint64_t fall = raise->until_done ? done : start + raise->clocks;
        if (wls_is_ordered(raise->order)) {
            fall = WLS_MAX(fall, self->order_done[raise->order]);
            self->order_done[raise->order] = fall;
        }
        raise_counter(&self->counters[raise->counter], (wls_instant){fall, record});
        if (raise->until_done)
            done = fall;
    }
    return done;
}

/* ---- Registers --------------------------------------------------------------------------- */

typedef struct source {
    uint64_t ready;
    uint32_t record;
    uint16_t number;
    uint8_t kind;     /* wls_input_kind */
    bool holds_issue; /* only results from the vector pipeline can be waited for in its queue */
} source;

static bool outranks(const source *a, const source *b)
{
    if (a->ready != b->ready)
        return a->ready > b->ready;
    if (a->record != b->record)
        return a->record < b->record;
    return a->number != b->number ? a->number < b->number : a->kind < b->kind;
}

/* The register of an input that is ready last. */
static source latest_source(const wave *self, const wls_access *input)
{
    source latest = {0};
    for (unsigned i = 0; i < input->registers.count; i++) {
        unsigned number = input->registers.first + i;
        const value *held = &self->values[number];
        if (input->half && held->half && held->half != input->half)
            held = &self->other_halves[number];
        int64_t ready = (int64_t)held->ready;
        if (held->unit == input->advance.unit && ready > 0)
            ready -= input->advance.clocks;
        if (ready <= (int64_t)self->slot.time)
            continue;
        source candidate = {(uint64_t)ready, held->record, (uint16_t)number, input->kind,
                            !self->next->waits_in_queue || held->unit > WLS_UNIT_VALU};
        if (outranks(&candidate, &latest))
            latest = candidate;
    }
    return latest;
}

static void note_dependency(const wls_run *run, wls_dependency *worst, const source *from,
                            uint64_t otherwise)
{
    if (from->ready > otherwise + worst->cycles)
        *worst = (wls_dependency){(uint32_t)(from->ready - otherwise),
                                  run->records[from->record].instruction, from->number,
                                  from->kind != WLS_INPUT_READ};
}

/* Most instructions find all their operands ready, and this is a quick way to tell. */
static bool may_lack_operand(const wave *self, const wls_access *inputs, unsigned count)
{
    for (const wls_access *input = inputs; input < inputs + count; input++) {
        int64_t due = (int64_t)self->slot.time + WLS_MIN(input->advance.clocks, 0);
        const value *held = &self->values[input->registers.first];
        for (unsigned i = 0; i < input->registers.count; i++)
            if ((int64_t)held[i].ready > due || held[i].half)
                return true;
    }
    return false;
}

static void await_operands(const wls_run *run, wave *self)
{
    const wls_timed *timed = self->next;
    const wls_access *inputs = wls_inputs(run->program, timed);
    self->operands.time = 0;
    if (!may_lack_operand(self, inputs, timed->input_count))
        return;
    bool noting = run->dependencies && self->first_record == 0;
    uint64_t otherwise = WLS_MAX(self->slot.time, timed->waits_in_queue ? self->queue_turn : 0);
    source critical = {0}, blocking = {0}, holding = {0};
    for (unsigned i = 0; i < timed->input_count; i++) {
        source from = latest_source(self, &inputs[i]);
        if (from.ready == 0)
            continue;
        if (noting)
            note_dependency(run, &run->access_dependencies[timed->first_access + i], &from,
                            otherwise);
        if (outranks(&from, &critical))
            critical = from;
        if (from.kind == WLS_INPUT_LATE_MERGE)
            from.ready -= WLS_MIN(from.ready, timed->cost.latency);
        if (outranks(&from, &blocking))
            blocking = from;
        if (from.holds_issue && outranks(&from, &holding))
            holding = from;
    }
    if (noting)
        note_dependency(run, &run->dependencies[timed - run->program->instructions], &critical,
                        otherwise);
    self->operands = (bound){blocking.ready, blocking.record, WLS_CAUSE_REGISTER};
    delay_until(&self->own, (wls_instant){holding.ready, holding.record}, WLS_CAUSE_REGISTER);
}

static void write_results(const wls_program *program, wave *self, uint32_t record, uint64_t done)
{
    const wls_access *outputs = wls_outputs(program, self->next);
    for (const wls_access *output = outputs; output < outputs + self->next->output_count;
         output++) {
        value *held = &self->values[output->registers.first];
        if (output->half && held->half != output->half)
            self->other_halves[output->registers.first] = *held;
        for (unsigned i = 0; i < output->registers.count; i++)
            held[i] = (value){done, record, self->next->cost.unit, output->half};
    }
}

/* ---- Delay hints and barriers ------------------------------------------------------------ */

static void await_delays(wave *self)
{
    for (wls_delay *delay = self->delays; delay < self->delays + 2; delay++) {
        if (delay->stream == WLS_STREAM_NONE || delay->skip-- > 0)
            continue;
        delay_until(&self->own, self->streams[delay->stream][delay->back], WLS_CAUSE_HINT);
        delay->stream = WLS_STREAM_NONE;
    }
}

static wave *group_of(const machine *state, const wave *self, uint32_t *size)
{
    uint32_t first = (uint32_t)(self - state->waves) / state->run->group * state->run->group;
    *size = WLS_MIN(state->run->group, state->run->waves - first);
    return state->waves + first;
}

/* Lets go each wave of this one's group that the whole group has caught up with. */
static void release_barrier(const machine *state, const wave *self)
{
    uint32_t size;
    wave *members = group_of(state, self, &size);
    uint32_t passed = UINT32_MAX;
    wls_instant last = {0, WLS_NONE};
    for (const wave *member = members; member < members + size; member++) {
        passed = WLS_MIN(passed, member->barriers);
        if (member->arrival.time > last.time)
            last = member->arrival;
    }
    for (wave *member = members; member < members + size; member++) {
        if (!member->at_barrier || member->barriers > passed)
            continue;
        member->at_barrier = false;
        uint64_t skew = member->memory_stall * state->run->scenario.skew_percent / 100;
        member->memory_stall = 0;
        delay_until(&member->own,
                    (wls_instant){last.time + skew + member->next->cost.latency, last.record},
                    WLS_CAUSE_BARRIER);
        member->ready = member->own.time;
    }
}

/* The cache is taken to be direct-mapped. Unless it starts cold, earlier waves have filled it. */
static void fetch(const machine *state, wave *self)
{
    uint32_t line = self->next->fetch_line + 1;
    if (!state->cached_lines || line == self->fetch_line)
        return;
    uint32_t *place = &state->cached_lines[line % state->cache_size];
    if (*place != line && (*place || state->run->scenario.cold_code)) {
        uint64_t miss = state->run->program->model->figures[WLS_FETCH_MISS];
        self->own = (bound){self->slot.time + miss, self->slot.record, WLS_CAUSE_FETCH};
    }
    *place = self->fetch_line = line;
}

/* Works out all that the wave's next instruction needs but the units. */
static void prepare(const machine *state, wave *self)
{
    const wls_run *run = state->run;
    if (self->position == run->route->length) {
        self->next = NULL;
        self->ready = UINT64_MAX;
        return;
    }
    const wls_timed *timed =
        &run->program->instructions[run->route->stops[self->position].instruction];
    self->next = timed;
    self->own = self->slot;
    fetch(state, self);
    await_operands(run, self);
    await_delays(self);
    await_counters(run->program, self);
    delay_until(&self->own, self->gates[timed->cost.gate], WLS_CAUSE_PIPELINE);

    if (timed->signals_barrier) {
        self->barriers++;
        self->arrival = (wls_instant){self->own.time, self->slot.record};
    }
    self->at_barrier = timed->awaits_barrier;
    self->ready = self->at_barrier ? UINT64_MAX : self->own.time;
    self->first_unit = timed->cost.use_count ? timed->cost.uses[0].unit : WLS_UNIT_ISSUE;
    if (timed->signals_barrier || timed->awaits_barrier)
        release_barrier(state, self);
}

/* ---- Units ------------------------------------------------------------------------------- */

static uint32_t freest_copy(const unit *shared)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < shared->copies; i++)
        if (shared->free[i].time < shared->free[best].time)
            best = i;
    return best;
}

static inline void await_units(const machine *state, const wls_cost *cost, bound *limit)
{
    for (unsigned i = 0; i < cost->use_count; i++) {
        const unit *shared = &state->units[cost->uses[i].unit];
        delay_until(limit, shared->free[freest_copy(shared)], WLS_CAUSE_UNIT);
    }
}

static inline bool is_queued(const machine *state, const wls_cost *cost)
{
    return cost->use_count && state->units[cost->uses[0].unit].queue.size;
}

static inline bound earliest_issue(const machine *state, const wave *self)
{
    const wls_cost *cost = &self->next->cost;
    bound issue = self->own;
    if (is_queued(state, cost)) {
        const unit *shared = &state->units[cost->uses[0].unit];
        delay_until(&issue, wls_room_in(&shared->queue), WLS_CAUSE_UNIT);
        if (cost->traffic.bytes)
            delay_until(&issue, wls_room_in(&state->memory.queue), WLS_CAUSE_UNIT);
        delay_until(&issue, shared->port, WLS_CAUSE_UNIT);
    } else {
        await_units(state, cost, &issue);
    }
    /* A chain of accumulating instructions is as fast as its unit, so the unit takes the blame. */
    if (issue.cause == WLS_CAUSE_REGISTER && !is_queued(state, cost)) {
        bound units = {0};
        await_units(state, cost, &units);
        if (units.time == issue.time)
            issue = units;
    }
    issue.time = (issue.time + state->interval - 1) & ~(uint64_t)(state->interval - 1);
    return issue;
}

static bound take_units(machine *state, wave *self, uint32_t record, uint64_t issue)
{
    const wls_cost *cost = &self->next->cost;
    bound start = {issue, WLS_NONE, WLS_CAUSE_ISSUE};
    if (cost->traffic.bytes)
        delay_until(&start, wls_room_in_cache(&state->memory, &cost->traffic), WLS_CAUSE_UNIT);
    if (is_queued(state, cost)) {
        await_units(state, cost, &start);
        if (self->operands.time > start.time)
            start = self->operands;
        unit *shared = &state->units[cost->uses[0].unit];
        wls_occupy(&shared->queue, 1, (wls_instant){start.time, record});
        if (shared->copies == 1 && cost->uses[0].clocks)
            shared->port = (wls_instant){issue + state->interval, record};
        if (self->next->waits_in_queue)
            self->queue_turn = start.time + state->interval;
    }
    for (unsigned i = 0; i < cost->use_count; i++) {
        unit *shared = &state->units[cost->uses[i].unit];
        if (cost->uses[i].clocks)
            shared->free[freest_copy(shared)] =
                (wls_instant){start.time + cost->uses[i].clocks, record};
        shared->open_at = shared->queue.size
                              ? WLS_MAX(wls_room_in(&shared->queue).time, shared->port.time)
                              : shared->free[freest_copy(shared)].time;
    }
    return start;
}

/* ---- Issuing ----------------------------------------------------------------------------- */

/* Which of two waves that can issue in the same clock goes first. Hardware favours priority and
 * then age. But where no wave is ever replaced, one would stay the oldest for good, and its rate
 * would not be that of all. So there, waves take turns at the memory units, and none gets more than
 * a trip ahead of another. Where waves are replaced they take turns at the vector unit: traces show
 * no young wave being shut out of it for long. */
static bool goes_before(const wls_run *run, const wave *a, const wave *b)
{
    bool far_apart = !run->has_turnover && (a->trips > b->trips + 1 || b->trips > a->trips + 1);
    if (a->priority != b->priority && !far_apart)
        return a->priority > b->priority;
    unsigned wanted = a->next->cost.unit;
    bool takes_turns = run->has_turnover ? wanted == WLS_UNIT_VALU : wls_is_memory_unit(wanted);
    if (takes_turns && wanted == b->next->cost.unit && a->own.time != b->own.time)
        return a->own.time < b->own.time;
    return a->trips != b->trips && !run->has_turnover ? a->trips < b->trips : a->age < b->age;
}

/* `issue` comes in as the previous issue, which no later one can precede. */
static wave *pick_wave(const machine *state, bound *issue)
{
    uint64_t now = issue->time;
    wave *picked = NULL;
    issue->time = UINT64_MAX - 1;
    for (wave *self = state->waves, *end = self + state->run->waves; self < end; self++) {
        if (self->ready > issue->time)
            continue;
        uint64_t soonest =
            WLS_MAX(WLS_MAX(self->ready, now), state->units[self->first_unit].open_at);
        if (soonest > issue->time ||
            (picked && soonest == issue->time && !goes_before(state->run, self, picked)))
            continue;
        bound earliest = earliest_issue(state, self);
        if (!picked || earliest.time < issue->time ||
            (earliest.time == issue->time && goes_before(state->run, self, picked))) {
            picked = self;
            *issue = earliest;
        }
    }
    return picked;
}

static uint64_t result_time(machine *state, const wls_cost *cost, wls_instant start)
{
    const wls_scenario *scenario = &state->run->scenario;
    uint64_t done = start.time + cost->latency;
    if (cost->traffic.bytes) {
        int64_t latency = (int64_t)cost->latency + wls_extra_latency(scenario, &cost->traffic);
        return wls_send(&state->memory, &cost->traffic, start,
                        start.time + (uint64_t)WLS_MAX(latency, 0));
    }
    if (cost->unit != WLS_UNIT_SMEM)
        return done;
    if (state->cold)
        state->warm_at = done + scenario->cold_miss;
    state->cold = false;
    return WLS_MAX(done, state->warm_at);
}

static void note_memory_stall(const wls_run *run, wave *self, bound issue)
{
    if (issue.cause != WLS_CAUSE_WAIT)
        return;
    const wls_timed *awaited = &run->program->instructions[run->records[issue.record].instruction];
    if (awaited->cost.unit == WLS_UNIT_VMEM)
        self->memory_stall += issue.time - self->slot.time;
}

static void issue_next(machine *state, wave *self, bound issue)
{
    const wls_timed *timed = self->next;
    const wls_cost *cost = &timed->cost;
    const wls_stop *stop = &state->run->route->stops[self->position];
    uint32_t record = self->first_record + self->position;
    bound start = take_units(state, self, record, issue.time);
    uint64_t done = result_time(state, cost, (wls_instant){start.time, record});
    done = raise_counters(self, record, start.time, done);
    note_memory_stall(state->run, self, issue);
    state->run->records[record] = (wls_execution){.issue = issue.time,
                                                  .start = start.time,
                                                  .done = done,
                                                  .issue_after = issue.record,
                                                  .start_after = start.record,
                                                  .instruction = stop->instruction,
                                                  .issue_cause = (uint8_t)issue.cause,
                                                  .start_cause = (uint8_t)start.cause};

    write_results(state->run->program, self, record, done);
    uint64_t closed = wls_is_memory_unit(cost->unit) ? issue.time : start.time;
    for (const wls_closure *gap = cost->gaps; gap < cost->gaps + cost->gap_count; gap++)
        if (closed + gap->clocks > self->gates[gap->gate].time)
            self->gates[gap->gate] = (wls_instant){closed + gap->clocks, record};
    if (timed->stream != WLS_STREAM_NONE) {
        wls_instant *stream = self->streams[timed->stream];
        for (unsigned i = WLS_STREAM_DEPTH - 1; i > 0; i--)
            stream[i] = stream[i - 1];
        stream[0] = (wls_instant){done, record};
    }
    if (cost->kind == WLS_CLASS_HINT)
        memcpy(self->delays, timed->delays, sizeof self->delays);
    if (timed->sets_priority)
        self->priority = timed->priority;
    self->trips += stop->ends_trip;
    self->slot =
        (bound){issue.time + wls_issue_clocks(cost, stop), record, wls_issue_cause(cost, stop)};
    self->position++;
}

/* ---- Launching waves --------------------------------------------------------------------- */

static void allocate_wave(wls_arena *arena, wave *self)
{
    self->values = WLS_NEW_RAW(arena, value, WLS_REGISTER_COUNT);
    self->other_halves = WLS_NEW_RAW(arena, value, WLS_REGISTER_COUNT);
    self->counters[0].falls =
        WLS_NEW_RAW(arena, wls_instant, (size_t)WLS_COUNTER_COUNT * COUNTER_SLOTS);
}

static uint32_t waves_launched(const wls_run *run)
{
    return run->has_turnover ? (EARLIER_ROUNDS + 2) * run->waves - run->group : run->waves;
}

static void launch_wave(machine *state, wave *self, bound slot)
{
    const wls_run *run = state->run;
    uint32_t age = state->launched++;
    uint32_t earlier = run->has_turnover ? EARLIER_ROUNDS * run->waves : 0;
    uint32_t place = age < earlier                ? run->waves + age
                     : age < earlier + run->waves ? age - earlier
                                                  : age;
    wls_instant *falls = self->counters[0].falls;
    *self = (wave){.first_record = place * run->route->length,
                   .age = age,
                   .slot = slot,
                   .values = memset(self->values, 0, WLS_REGISTER_COUNT * sizeof(value)),
                   .other_halves = self->other_halves};
    for (size_t id = 0; id < WLS_COUNTER_COUNT; id++)
        self->counters[id].falls = falls + id * COUNTER_SLOTS;
    if (place < run->waves)
        state->launches[place] = slot.time;
}

static void launch_waves(machine *state, wave *first, uint32_t count, bound slot)
{
    for (uint32_t i = 0; i < count; i++)
        launch_wave(state, first + i, slot);
    for (uint32_t i = 0; i < count; i++)
        prepare(state, first + i);
}

/* Replaces the group of a wave that has ended, if it was the last of it. */
static void replace_group(machine *state, const wave *ended)
{
    uint32_t count;
    wave *members = group_of(state, ended, &count);
    for (uint32_t i = 0; i < count; i++)
        if (members[i].next)
            return;
    uint32_t left = waves_launched(state->run) - state->launched;
    launch_waves(state, members, WLS_MIN(count, left), ended->slot);
}

static uint64_t since(uint64_t time, uint64_t origin)
{
    return WLS_MAX(time, origin) - origin;
}

static size_t record_count(const wls_run *run)
{
    return (size_t)waves_launched(run) * run->route->length;
}

static void restart_clock(const wls_run *run, uint64_t origin)
{
    wls_execution *end = run->records + record_count(run);
    for (wls_execution *record = run->records; record < end; record++) {
        record->issue = since(record->issue, origin);
        record->start = since(record->start, origin);
        record->done = since(record->done, origin);
    }
}

/* Counts each wave's times from its own launch. A stall's cause is that of its longest instance. */
static void average_waves(const machine *state)
{
    const wls_run *run = state->run;
    uint32_t length = run->route->length;
    assert(run->waves > 0);
    for (uint32_t i = 0; i < length; i++) {
        wls_execution *mean = &run->records[run->typical + i];
        uint64_t issue = 0, start = 0, done = 0, longest = 0;
        for (uint32_t w = 0; w < run->waves; w++) {
            const wls_execution *record = &run->records[w * length + i];
            uint64_t launch = state->launches[w];
            uint64_t gap = record->issue - (i ? record[-1].issue : launch);
            if (gap >= longest) {
                longest = gap;
                *mean = *record;
            }
            issue += record->issue - launch;
            start += record->start - launch;
            done += record->done - launch;
        }
        mean->issue = issue / run->waves;
        mean->start = start / run->waves;
        mean->done = done / run->waves;
    }
}

static machine *new_machine(wls_run *run, wls_arena *arena)
{
    const wls_model *model = run->program->model;
    const uint32_t *figures = model->figures;
    machine *state = WLS_NEW(arena, machine);
    state->run = run;
    state->interval = figures[WLS_ISSUE_INTERVAL];
    state->cold = run->cold;
    for (unsigned i = 0; i < WLS_UNIT_COUNT; i++) {
        state->units[i].copies = wls_unit_copies(model, i);
        state->units[i].queue = wls_new_fifo(arena, figures[WLS_UNIT_FIGURE(i, WLS_QUEUE)]);
    }
    state->memory = wls_new_memory_path(model, &run->scenario, arena);
    state->cache_size = figures[WLS_FETCH_CACHE_BYTES] / figures[WLS_FETCH_LINE_BYTES];
    if (state->cache_size &&
        (run->scenario.cold_code || run->program->code_bytes > figures[WLS_FETCH_CACHE_BYTES]))
        state->cached_lines = WLS_NEW_ARRAY(arena, uint32_t, state->cache_size);
    state->waves = WLS_NEW_RAW(arena, wave, run->waves);
    for (uint32_t i = 0; i < run->waves; i++)
        allocate_wave(arena, &state->waves[i]);
    return state;
}

void wls_simulate(wls_run *run, wls_arena *arena)
{
    run->typical = run->has_turnover ? (uint32_t)record_count(run) : 0;
    if (!run->records)
        run->records = WLS_NEW_RAW(arena, wls_execution,
                                   WLS_MAX(record_count(run), run->typical + run->route->length));
    wls_arena_mark before = wls_arena_save(arena);
    machine *state = new_machine(run, arena);
    for (uint32_t first = 0; first < run->waves; first += run->group) {
        bound slot = {first / run->group * run->stagger, WLS_NONE, WLS_CAUSE_ISSUE};
        launch_waves(state, state->waves + first, WLS_MIN(run->group, run->waves - first), slot);
    }
    bound issue = {0};
    for (wave *self = pick_wave(state, &issue); self; self = pick_wave(state, &issue)) {
        issue_next(state, self, issue);
        prepare(state, self);
        if (!self->next && run->has_turnover)
            replace_group(state, self);
    }
    if (run->has_turnover) {
        average_waves(state);
        restart_clock(run, state->launches[0] & ~(uint64_t)(state->interval - 1));
    }
    wls_arena_restore(arena, before);
}
