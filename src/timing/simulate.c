/* An in-order simulator that steps from instruction to instruction, not from clock to clock.
 *
 * Each wave knows the earliest time at which its next instruction could issue, going by its own
 * registers, counters and gates. The wave that can issue first, given the shared units, does so.
 * Each step issues one instruction, and every wave follows the same route, so the one that is
 * furthest behind is never held at a barrier: the run ends after waves * stops steps. */
#include "timing/simulate.h"

enum {
    COUNTER_SLOTS = 64
}; /* a power of two, and more than any counter holds */

/* A time, and the record that it is due to. */
typedef struct mark {
    uint64_t time;
    uint32_t record;
} mark;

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
    mark *falls;
} counter;

typedef struct wave {
    uint32_t position, first_record;
    uint32_t trips;
    uint8_t priority;
    const wls_timed *next; /* NULL at the end of the route */
    bound slot;            /* when the previous instruction lets the next one issue */
    bound own;             /* the same, with all else that depends on this wave alone */
    bound operands;
    uint64_t queue_turn; /* when its last queued instruction is out of the way */

    value *values;
    value *other_halves; /* what a write to half a register left of the value before it */
    mark gates[WLS_GATE_COUNT];
    counter counters[WLS_COUNTER_COUNT];
    uint64_t order_done[WLS_EVENT_KIND_COUNT];
    mark streams[WLS_STREAM_COUNT][WLS_STREAM_DEPTH]; /* results, the latest first */
    wls_delay delays[2];

    uint32_t barriers; /* signalled so far */
    mark arrival;      /* at the last of them */
    bool at_barrier;
} wave;

typedef struct unit {
    mark free[WLS_MOST_COPIES];
    uint32_t copies, queue;
    mark port; /* a queue takes one instruction in each issue interval */
    mark starts[WLS_LONGEST_QUEUE];
    uint32_t oldest; /* in `starts` */
} unit;

typedef struct machine {
    wls_run *run;
    wave *waves;
    unit units[WLS_UNIT_COUNT];
    uint32_t interval;
    bool cold;
    uint64_t warm_at; /* when the first scalar load returns */
} machine;

static inline void delay_until(bound *limit, mark until, wls_cause cause)
{
    if (until.time > limit->time)
        *limit = (bound){until.time, until.record, cause};
}

/* ---- Counters ---------------------------------------------------------------------------- */

static void raise_counter(counter *level, mark fall)
{
    uint32_t at = level->count++;
    uint32_t first = at >= COUNTER_SLOTS ? at - COUNTER_SLOTS + 1 : 0;
    for (; at > first && level->falls[(at - 1) % COUNTER_SLOTS].time > fall.time; at--)
        level->falls[at % COUNTER_SLOTS] = level->falls[(at - 1) % COUNTER_SLOTS];
    level->falls[at % COUNTER_SLOTS] = fall;
}

/* When the counter is at most `most`. */
static mark fall_to(const counter *level, uint32_t most)
{
    if (level->count <= most || most >= COUNTER_SLOTS)
        return (mark){0};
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
        raise_counter(&self->counters[raise->counter], (mark){fall, record});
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

static void await_operands(const wls_run *run, wave *self)
{
    const wls_timed *timed = self->next;
    const wls_access *inputs = wls_inputs(run->program, timed);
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
    delay_until(&self->own, (mark){holding.ready, holding.record}, WLS_CAUSE_REGISTER);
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

/* Lets go each wave of this one's group that the whole group has caught up with. */
static void release_barrier(const machine *state, const wave *self)
{
    uint32_t size = state->run->group;
    uint32_t first = (uint32_t)(self - state->waves) / size * size;
    wave *members = state->waves + first;
    size = WLS_MIN(size, state->run->waves - first);

    uint32_t passed = UINT32_MAX;
    mark last = {0, WLS_NONE};
    for (const wave *member = members; member < members + size; member++) {
        passed = WLS_MIN(passed, member->barriers);
        if (member->arrival.time > last.time)
            last = member->arrival;
    }
    for (wave *member = members; member < members + size; member++) {
        if (!member->at_barrier || member->barriers > passed)
            continue;
        member->at_barrier = false;
        delay_until(&member->own, (mark){last.time + member->next->cost.latency, last.record},
                    WLS_CAUSE_BARRIER);
    }
}

/* Works out all that the wave's next instruction needs but the units. */
static void prepare(const machine *state, wave *self)
{
    const wls_run *run = state->run;
    if (self->position == run->route->length) {
        self->next = NULL;
        return;
    }
    const wls_timed *timed =
        &run->program->instructions[run->route->stops[self->position].instruction];
    self->next = timed;
    self->own = self->slot;
    await_operands(run, self);
    await_delays(self);
    await_counters(run->program, self);
    delay_until(&self->own, self->gates[timed->cost.gate], WLS_CAUSE_PIPELINE);

    if (timed->signals_barrier) {
        self->barriers++;
        self->arrival = (mark){self->own.time, self->slot.record};
    }
    self->at_barrier = timed->awaits_barrier;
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
    return cost->use_count && state->units[cost->uses[0].unit].queue;
}

static inline bound earliest_issue(const machine *state, const wave *self)
{
    const wls_cost *cost = &self->next->cost;
    bound issue = self->own;
    if (is_queued(state, cost)) {
        const unit *shared = &state->units[cost->uses[0].unit];
        delay_until(&issue, shared->starts[shared->oldest], WLS_CAUSE_UNIT);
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
    if (is_queued(state, cost)) {
        await_units(state, cost, &start);
        if (self->operands.time > start.time)
            start = self->operands;
        unit *shared = &state->units[cost->uses[0].unit];
        shared->starts[shared->oldest] = (mark){start.time, record};
        shared->oldest = shared->oldest + 1 == shared->queue ? 0 : shared->oldest + 1;
        if (shared->copies == 1 && cost->uses[0].clocks)
            shared->port = (mark){issue + state->interval, record};
        if (self->next->waits_in_queue)
            self->queue_turn = start.time + state->interval;
    }
    for (unsigned i = 0; i < cost->use_count; i++) {
        unit *shared = &state->units[cost->uses[i].unit];
        if (cost->uses[i].clocks)
            shared->free[freest_copy(shared)] = (mark){start.time + cost->uses[i].clocks, record};
    }
    return start;
}

/* ---- Issuing ----------------------------------------------------------------------------- */

/* Which of two waves that can issue in the same clock goes first; `old` is the older. Waves take
 * turns at the memory units. Elsewhere hardware favours priority and then age, but here a wave that
 * is a trip behind goes first, so that one wave's rate in a loop is the rate of all. */
static bool goes_before(const wave *young, const wave *old)
{
    if (wls_is_memory_unit(young->next->cost.unit) &&
        young->next->cost.unit == old->next->cost.unit && young->own.time != old->own.time)
        return young->own.time < old->own.time;
    if (young->trips != old->trips)
        return young->trips < old->trips;
    return young->priority > old->priority;
}

/* `issue` comes in as the previous issue, which no later one can precede. */
static wave *pick_wave(const machine *state, bound *issue)
{
    uint64_t now = issue->time;
    wave *picked = NULL;
    for (wave *self = state->waves; self < state->waves + state->run->waves; self++) {
        uint64_t soonest = WLS_MAX(self->own.time, now);
        if ((picked && soonest > issue->time) || !self->next || self->at_barrier)
            continue;
        /* It has to be ready before this time to be picked. */
        uint64_t deadline = picked ? issue->time + goes_before(self, picked) : UINT64_MAX;
        if (soonest >= deadline)
            continue;
        bound earliest = earliest_issue(state, self);
        if (earliest.time < deadline) {
            picked = self;
            *issue = earliest;
        }
    }
    return picked;
}

static uint64_t result_time(machine *state, const wls_timed *timed, uint64_t start)
{
    uint64_t done = start + timed->cost.latency;
    if (timed->cost.unit != WLS_UNIT_SMEM)
        return done;
    if (state->cold)
        state->warm_at = done + state->run->program->cold_miss;
    state->cold = false;
    return WLS_MAX(done, state->warm_at);
}

static void issue_next(machine *state, wave *self, bound issue)
{
    const wls_timed *timed = self->next;
    const wls_cost *cost = &timed->cost;
    const wls_stop *stop = &state->run->route->stops[self->position];
    uint32_t record = self->first_record + self->position;
    bound start = take_units(state, self, record, issue.time);
    uint64_t done = raise_counters(self, record, start.time, result_time(state, timed, start.time));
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
            self->gates[gap->gate] = (mark){closed + gap->clocks, record};
    if (timed->stream != WLS_STREAM_NONE) {
        mark *stream = self->streams[timed->stream];
        for (unsigned i = WLS_STREAM_DEPTH - 1; i > 0; i--)
            stream[i] = stream[i - 1];
        stream[0] = (mark){done, record};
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

static void start_wave(const wls_run *run, wls_arena *arena, uint32_t index, wave *self)
{
    self->first_record = index * run->route->length;
    self->slot.record = WLS_NONE;
    self->values = WLS_NEW_ARRAY(arena, value, WLS_REGISTER_COUNT);
    self->other_halves = WLS_NEW_RAW(arena, value, WLS_REGISTER_COUNT);
    for (unsigned id = 0; id < WLS_COUNTER_COUNT; id++)
        self->counters[id].falls = WLS_NEW_RAW(arena, mark, COUNTER_SLOTS);
}

void wls_simulate(wls_run *run, wls_arena *arena)
{
    const wls_model *model = run->program->model;
    if (!run->records)
        run->records = WLS_NEW_RAW(arena, wls_execution, (size_t)run->waves * run->route->length);
    wls_arena_mark before = wls_arena_save(arena);
    machine *state = WLS_NEW(arena, machine);
    state->run = run;
    state->interval = model->figures[WLS_ISSUE_INTERVAL];
    state->cold = run->cold;
    for (unsigned i = 0; i < WLS_UNIT_COUNT; i++) {
        state->units[i].copies = wls_unit_copies(model, i);
        state->units[i].queue = model->figures[WLS_UNIT_FIGURE(i, WLS_QUEUE)];
    }
    state->waves = WLS_NEW_ARRAY(arena, wave, run->waves);
    for (uint32_t i = 0; i < run->waves; i++)
        start_wave(run, arena, i, &state->waves[i]);
    for (uint32_t i = 0; i < run->waves; i++)
        prepare(state, &state->waves[i]);

    bound issue = {0};
    for (wave *self = pick_wave(state, &issue); self; self = pick_wave(state, &issue)) {
        issue_next(state, self, issue);
        prepare(state, self);
    }
    wls_arena_restore(arena, before);
}
