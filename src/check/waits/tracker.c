/* What an instruction does to the events in flight. */
#include "check/waits/tracker_parts.h"
#include "isa/features.h"

/* Counters that hold sources for as long as another counter's event might need them. */
#define SOURCE_COUNTERS (WLS_COUNTER_BIT(WLS_CNT_X) | WLS_COUNTER_BIT(WLS_CNT_VM_VSRC))

wls_tracker *wls_new_tracker(wls_arena *arena, const wls_cfg *cfg,
                             const wls_tracker_options *options)
{
    wls_tracker *tracker = WLS_NEW(arena, wls_tracker);
    tracker->arena = arena;
    tracker->cfg = cfg;
    tracker->function = cfg->function;
    tracker->options = *options;
    tracker->scheme = &wls_event_scheme;
    if (options->tracking == WLS_TRACK_BRACKETS) {
        tracker->scheme = &wls_bracket_scheme;
        tracker->options.doubts = false; /* what LLVM credits, it credits for good */
    }
    wls_init_event_model(&tracker->model, cfg->function, options->flat);
    wls_init_counters(&tracker->counters, &cfg->function->target);
    return tracker;
}

unsigned wls_tracker_bound(const wls_tracker *tracker, wls_counter_id counter)
{
    if ((unsigned)counter >= WLS_TRACKED_COUNTERS ||
        (WLS_COUNTER_BIT(counter) & WLS_EXPERT_COUNTERS))
        return wls_counter_limit(&tracker->function->target, counter); /* hazards use these too */
    return wls_counter_outstanding(&tracker->counters.of[counter]);
}

uint32_t wls_tracker_youngest(const wls_tracker *tracker, wls_event_kind kind)
{
    const wls_timeline *timeline = &tracker->timelines[tracker->model.events[kind].counter];
    const wls_pending_event *youngest = NULL;
    for (uint32_t i = 0; i < timeline->count; i++)
        if (timeline->items[i].kind == kind &&
            (!youngest || timeline->items[i].age < youngest->age))
            youngest = &timeline->items[i];
    return youngest ? youngest->instruction : WLS_NONE;
}

bool wls_tracker_is_expert(const wls_tracker *tracker)
{
    return (tracker->modes & WLS_MAY_BE_EXPERT) != 0;
}

bool wls_presume_done(const wls_tracker *tracker, wls_pending_event *record, wls_doubt doubt)
{
    if (record->age != WLS_PRESUMED_DONE)
        record->doubt = (uint8_t)doubt;
    record->age = WLS_PRESUMED_DONE;
    return tracker->options.doubts || doubt == WLS_DOUBT_WIDE_COMPARE;
}

bool wls_has_unordered_flat(const wls_tracker *tracker, wls_counter_id counter)
{
    const uint64_t flat = WLS_KIND_BIT(WLS_EVENT_FLAT_LOAD) | WLS_KIND_BIT(WLS_EVENT_FLAT_STORE) |
                          WLS_KIND_BIT(WLS_EVENT_FLAT_LDS);
    if (!(tracker->kinds & flat) || wls_is_ordered(tracker->model.events[WLS_EVENT_FLAT_LDS].order))
        return false;
    const wls_timeline *timeline = &tracker->timelines[counter];
    for (uint32_t i = 0; i < timeline->count; i++)
        if (WLS_KIND_BIT(timeline->items[i].kind) & flat)
            return true;
    return false;
}

/* ---- Waits ---- */

static void note_if_idle(wls_tracker *tracker, wls_counter_id counter)
{
    if (tracker->timelines[counter].count == 0)
        tracker->busy &= ~WLS_COUNTER_BIT(counter);
    if (tracker->busy == 0)
        tracker->kinds = 0;
}

/* An operation that is done has read its sources, and so have those that read theirs before it. */
static void release_sources(wls_tracker *tracker, wls_counter_id counter, unsigned count)
{
    if (counter > WLS_CNT_ASYNC)
        return;
    for (unsigned left = tracker->busy & SOURCE_COUNTERS; left;) {
        wls_counter_id holder = wls_take_counter(&left);
        WLS_KEEP_RECORDS(&tracker->timelines[holder], record, record->followers[counter] <= count);
        note_if_idle(tracker, holder);
    }
}

/* `instruction` is the one that makes the wait, or WLS_NONE. */
static void wait_on(wls_tracker *tracker, wls_counter_id counter, unsigned count,
                    uint32_t instruction)
{
    tracker->scheme->wait(tracker, counter, count);
    wls_timeline *timeline = &tracker->timelines[counter];
    for (uint32_t i = 0; i < timeline->count && instruction != WLS_NONE; i++) {
        timeline->items[i].weak_wait = instruction;
        timeline->items[i].age_at_wait = wls_age_of(&timeline->items[i]);
    }
    note_if_idle(tracker, counter);
    release_sources(tracker, counter, count);
}

static void apply_wait(wls_tracker *tracker, const wls_wait *wait, uint32_t instruction)
{
    unsigned counters = wait->counters & (WLS_COUNTER_BIT(WLS_TRACKED_COUNTERS) - 1);
    /* Zeros go first, since they may be what puts the other counters back in order. */
    for (unsigned left = counters; left;) {
        wls_counter_id counter = wls_take_counter(&left);
        if (wait->count[counter] == 0) {
            wait_on(tracker, counter, 0, instruction);
            counters &= ~WLS_COUNTER_BIT(counter);
        }
    }
    while (counters) {
        wls_counter_id counter = wls_take_counter(&counters);
        if (wait->count[counter] < wls_capacity(tracker, counter))
            wait_on(tracker, counter, wait->count[counter], instruction);
    }
}

void wls_tracker_wait(wls_tracker *tracker, const wls_wait *wait)
{
    apply_wait(tracker, wait, WLS_NONE);
}

static bool may_not_count(const wls_tracker *tracker, const wls_pending_event *record)
{
    return (record->flags & WLS_SKIPPING) && wls_is_skippable(tracker->operation);
}

/* Acts as a wait that the hardware makes unasked, if this tracker believes in it. */
static void presume_wait(wls_tracker *tracker, wls_counter_id counter, unsigned count,
                         wls_doubt doubt)
{
    if (!(tracker->scheme->credits >> doubt & 1))
        return;
    WLS_KEEP_RECORDS(&tracker->timelines[counter], record,
                     record->age < count || may_not_count(tracker, record) ||
                         wls_presume_done(tracker, record, doubt));
    note_if_idle(tracker, counter);
}

/* ---- Arriving ---- */

/* Back-pressure: an instruction stalls until its event fits, and only then reads its operands
 * (ROCm/rocm-systems PR 10926). For expcnt, LLVM relies on that too. */
static void make_room(wls_tracker *tracker, const wls_event *event)
{
    wls_counter_id counter = event->counter;
    if (event->order == WLS_UNCERTAIN)
        return;
    unsigned room = wls_capacity(tracker, counter) - event->increment;
    if (counter == WLS_CNT_EXP) {
        WLS_KEEP_RECORDS(&tracker->timelines[counter], record,
                         record->age < room || may_not_count(tracker, record));
        note_if_idle(tracker, counter);
    } else if (wls_counter_outstanding(&tracker->counters.of[counter]) > room) {
        presume_wait(tracker, counter, room, WLS_DOUBT_BACK_PRESSURE);
    }
}

/* Scalar and vector translations never overlap: the first of one kind drains the other. */
static void switch_translations(wls_tracker *tracker, const wls_event *event)
{
    if (event->counter != WLS_CNT_X || event->order == WLS_UNCERTAIN)
        return;
    bool scalar = event->kind == WLS_EVENT_SCALAR_TRANSLATION;
    WLS_KEEP_RECORDS(&tracker->timelines[WLS_CNT_X], record,
                     (record->kind == WLS_EVENT_SCALAR_TRANSLATION) == scalar);
    note_if_idle(tracker, WLS_CNT_X);
}

static bool waits_at_same_barrier(const wls_tracker *tracker, const wls_pending_event *record)
{
    if (record->kind != WLS_EVENT_BARRIER_RESULT)
        return false;
    const wls_operation *signal = wls_operation_at(tracker->function, record->instruction);
    const wls_operand *signalled = &signal->operands[0],
                      *awaited = &tracker->operation->operands[0];
    return signal->mnemonic == WLS_OP_S_BARRIER_SIGNAL_ISFIRST &&
           signalled->kind == WLS_OPERAND_CONSTANT && awaited->kind == WLS_OPERAND_CONSTANT &&
           (uint16_t)signalled->value == (uint16_t)awaited->value;
}

void wls_arrive(wls_tracker *tracker, uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(tracker->function, instruction);
    tracker->instruction = instruction;
    tracker->operation = operation;
    tracker->events.count = 0;
    if (wls_is_skipped(tracker))
        return;
    if (operation->wait)
        apply_wait(tracker, operation->wait, instruction);
    wls_events_of(&tracker->model, operation, wls_tracker_is_expert(tracker), &tracker->events);
    if (!tracker->busy)
        return;

    for (unsigned i = 0; i < tracker->events.count; i++) {
        make_room(tracker, &tracker->events.items[i]);
        switch_translations(tracker, &tracker->events.items[i]);
    }
    if (operation->mnemonic == WLS_OP_S_BARRIER_WAIT) {
        WLS_KEEP_RECORDS(&tracker->timelines[WLS_CNT_KM], record,
                         !waits_at_same_barrier(tracker, record));
        note_if_idle(tracker, WLS_CNT_KM);
    }
    /* Barriers, messages and changes of the PC drain xcnt (llvm-project PR 198823). A conditional
     * branch does so only along its taken edge. */
    if (!(tracker->busy & WLS_COUNTER_BIT(WLS_CNT_X)))
        return;
    if (wls_has(operation, WLS_IS_CALL))
        wait_on(tracker, WLS_CNT_X, 0, WLS_NONE);
    else if (wls_has(operation, WLS_IS_BARRIER | WLS_IS_MESSAGE | WLS_IS_BRANCH | WLS_IS_JUMP) &&
             !wls_has(operation, WLS_IS_CONDITIONAL))
        presume_wait(tracker, WLS_CNT_X, 0, WLS_DOUBT_DRAIN);
}

/* ---- Issuing ---- */

static void mark_held(wls_tracker *tracker, const wls_pending_event *record)
{
    wls_add_registers(record->use & WLS_WRITE ? &tracker->results : &tracker->sources,
                      record->registers);
}

void wls_refresh_shortcuts(wls_tracker *tracker)
{
    tracker->results = tracker->sources = (wls_register_set){0};
    for (unsigned left = tracker->busy; left;) {
        const wls_timeline *timeline = &tracker->timelines[wls_take_counter(&left)];
        for (uint32_t i = 0; i < timeline->count; i++)
            mark_held(tracker, &timeline->items[i]);
    }
}

void wls_hold(wls_tracker *tracker, const wls_pending_event *record)
{
    wls_add_record(tracker->arena, &tracker->timelines[record->counter], record);
    tracker->busy |= WLS_COUNTER_BIT(record->counter);
    tracker->kinds |= WLS_KIND_BIT(record->kind);
    mark_held(tracker, record);
}

static void doubt_age(wls_pending_event *record, wls_doubt doubt)
{
    if (record->doubt == WLS_DOUBT_NONE)
        record->doubt = (uint8_t)doubt;
}

/* With a FLAT access among them, some trust no count on a counter but zero. Marking the records
 * keeps that from spreading at a join to those that never shared a path with it. */
static void doubt_beside_flat(wls_tracker *tracker, const wls_event *event)
{
    if (!tracker->options.doubts || !wls_has_unordered_flat(tracker, event->counter))
        return;
    bool is_flat = tracker->operation->encoding == WLS_FLAT;
    wls_timeline *timeline = &tracker->timelines[event->counter];
    for (uint32_t i = 0; i < timeline->count; i++) {
        wls_pending_event *record = &timeline->items[i];
        if (is_flat || record->instruction == tracker->instruction) {
            record->flags |= WLS_BESIDE_FLAT;
            record->wary_age = 0;
            doubt_age(record, WLS_DOUBT_FLAT);
        }
    }
}

/* Such a WMMA lowers va_vdst only after every earlier VALU has, whatever its class (llvm-project PR
 * 218326). */
static bool ends_after_all_valus(const wls_tracker *tracker, const wls_event *event)
{
    enum {
        FEWEST_RESULTS = 8
    };
    return event->kind == WLS_EVENT_VALU_MATRIX && wls_has(tracker->operation, WLS_IS_WMMA) &&
           wls_target_in(&tracker->function->target, WLS_HAS_ORDERED_WMMA) &&
           wls_find_operand(tracker->operation, WLS_ROLE_DST)->registers.count >= FEWEST_RESULTS;
}

/* LLVM 22 orders a compare of 64-bit integers with ordinary VALUs, and later versions with f64. */
static bool is_wide_compare(const wls_tracker *tracker, const wls_event *event)
{
    if (event->kind != WLS_EVENT_VALU || !wls_has(tracker->operation, WLS_IS_COMPARE))
        return false;
    const char *name = wls_mnemonic_name(tracker->operation->mnemonic);
    return strcmp(name + strlen(name) - 2, "64") == 0;
}

static void age_records(wls_tracker *tracker, const wls_event *event)
{
    wls_timeline *timeline = &tracker->timelines[event->counter];
    unsigned oldest = wls_capacity(tracker, event->counter) - 1;
    bool follows_all = ends_after_all_valus(tracker, event);
    bool wide_compare = is_wide_compare(tracker, event);
    for (uint32_t i = 0; i < timeline->count; i++) {
        wls_pending_event *record = &timeline->items[i];
        if (wls_order_of(tracker, record) != event->order && !follows_all &&
            !(wide_compare && record->kind == WLS_EVENT_VALU_DOUBLE))
            continue;
        if (may_not_count(tracker, record)) {
            record->flags |= WLS_SKIPPED;
            continue;
        }
        if (record->age < oldest)
            record->age++;
        if (event->counter == WLS_CNT_VM_VSRC && wls_has(tracker->operation, WLS_IS_CACHE_CONTROL))
            doubt_age(record, WLS_DOUBT_CACHE_CONTROL);
        else if (wide_compare && record->kind == WLS_EVENT_VALU)
            doubt_age(record, WLS_DOUBT_WIDE_COMPARE);
        else if (record->wary_age < oldest && !(record->flags & WLS_BESIDE_FLAT))
            record->wary_age++;
    }
}

/* The counters whose events are all in one ordered class, on the targets that hold sources. */
#define ONE_CLASS_COUNTERS                                                                         \
    (WLS_COUNTER_BIT(WLS_CNT_LOAD) | WLS_COUNTER_BIT(WLS_CNT_DS) |                                 \
     WLS_COUNTER_BIT(WLS_CNT_SAMPLE) | WLS_COUNTER_BIT(WLS_CNT_BVH))

/* This operation cannot end before an older one has read its sources, if the two read theirs in
 * order, or if it must end after another operation of which that is true. */
static void follow_sources(wls_tracker *tracker, const wls_event *holder)
{
    const wls_event *own = &tracker->events.items[0];
    if (!wls_is_ordered(own->order) || own->counter > WLS_CNT_BVH)
        return;
    bool ends_last = (WLS_COUNTER_BIT(own->counter) & ONE_CLASS_COUNTERS) != 0;
    wls_timeline *timeline = &tracker->timelines[holder->counter];
    for (uint32_t i = 0; i < timeline->count; i++) {
        uint8_t *followers = &timeline->items[i].followers[own->counter];
        bool reads_in_order = wls_is_ordered(holder->order) &&
                              wls_order_of(tracker, &timeline->items[i]) == holder->order;
        if (((ends_last && *followers) || reads_in_order) &&
            *followers < wls_capacity(tracker, own->counter))
            ++*followers;
    }
}

/* Vector translations run in order, so LLVM takes an access that overwrites the source of an
 * earlier one to have waited for it. */
static void overtake_translations(wls_tracker *tracker)
{
    const wls_timeline *timeline = &tracker->timelines[WLS_CNT_X];
    unsigned youngest = WLS_PRESUMED_DONE;
    for (uint32_t i = 0; i < timeline->count; i++)
        if (timeline->items[i].age < youngest &&
            wls_find_use(tracker->operation, WLS_WRITE, timeline->items[i].registers))
            youngest = timeline->items[i].age;
    if (youngest != WLS_PRESUMED_DONE)
        presume_wait(tracker, WLS_CNT_X, youngest, WLS_DOUBT_TRANSLATION);
}

/* The ways in which the event holds this operand. */
static unsigned held_use(const wls_event *event, const wls_operand *operand)
{
    unsigned use = operand->use & wls_event_holds(event->kind);
    if (!use || wls_is_vector(operand->registers.first) || event->counter == WLS_CNT_X)
        return use;
    if (WLS_COUNTER_BIT(event->counter) & WLS_EXPERT_COUNTERS)
        return 0;
    return use == WLS_WRITE || operand->registers.first == WLS_EXEC_LO ? use : 0;
}

static void record_event(wls_tracker *tracker, const wls_event *event)
{
    wls_pending_event blank = {.instruction = tracker->instruction,
                               .instance = WLS_NONE,
                               .weak_wait = WLS_NONE,
                               .counter = event->counter,
                               .kind = event->kind,
                               .flags = WLS_UNEXCUSED};
    const wls_event *own = &tracker->events.items[0];
    if ((WLS_COUNTER_BIT(event->counter) & SOURCE_COUNTERS) && own != event &&
        own->order != WLS_UNCERTAIN && own->counter <= WLS_CNT_ASYNC) {
        blank.own_counter = own->counter;
        blank.followers[own->counter] = 1;
    }

    bool holds_any = false;
    for (unsigned i = 0; i < tracker->operation->operand_count; i++) {
        const wls_operand *operand = &tracker->operation->operands[i];
        unsigned use = held_use(event, operand);
        if (!use)
            continue;
        wls_pending_event record = blank;
        record.registers = operand->registers;
        record.use = (uint8_t)((use & WLS_WRITE ? WLS_WRITE : WLS_READ) |
                               (operand->use & (WLS_LOW_HALF | WLS_HIGH_HALF)));
        if (event->kind == WLS_EVENT_ASYNC_TRANSLATION &&
            !wls_presume_done(tracker, &record, WLS_DOUBT_ASYNC_SOURCE))
            continue;
        wls_hold(tracker, &record);
        holds_any = true;
    }
    if (holds_any || event->order == WLS_UNCERTAIN)
        return;
    wls_hold(tracker, &blank);
}

static void raise_event(wls_tracker *tracker, const wls_event *event)
{
    wls_counter_raise(&tracker->counters.of[event->counter], event->increment);
    if (event->order == WLS_EVENT_VECTOR_TRANSLATION)
        overtake_translations(tracker);
    if (WLS_COUNTER_BIT(event->counter) & SOURCE_COUNTERS)
        follow_sources(tracker, event);
    if (wls_is_ordered(event->order))
        age_records(tracker, event);
    record_event(tracker, event);
    doubt_beside_flat(tracker, event);
}

/* The callee waits for some counters at both its ends, and may leave anything on the others. */
static void return_from_call(wls_tracker *tracker)
{
    for (wls_counter_id counter = 0; (unsigned)counter < WLS_TRACKED_COUNTERS; counter++) {
        if (WLS_COUNTER_BIT(counter) & (WLS_CALLEE_COUNTERS | WLS_EXPERT_COUNTERS))
            wait_on(tracker, counter, 0, WLS_NONE);
        else
            wls_counter_set(&tracker->counters.of[counter], wls_capacity(tracker, counter));
    }
}

/* Events that issue from here on need no flag: that they issued shows that VSKIP was off. */
static void note_vskip(wls_tracker *tracker)
{
    for (unsigned left = tracker->busy; left;) {
        wls_timeline *timeline = &tracker->timelines[wls_take_counter(&left)];
        for (uint32_t i = 0; i < timeline->count; i++) {
            timeline->items[i].flags &= (uint8_t)~WLS_SKIPPING;
            if (tracker->modes & WLS_MAY_SKIP)
                timeline->items[i].flags |= WLS_SKIPPING;
        }
    }
}

static void change_modes(wls_tracker *tracker)
{
    wls_mode_change change =
        wls_mode_change_of(&tracker->function->target, tracker->operation, tracker->modes);
    tracker->modes = wls_changed_modes(tracker->modes, change);
    if (change.cleared & WLS_MAY_SKIP)
        note_vskip(tracker);
    /* The interlocks are back, and cover what is already in flight. */
    if (change.cleared & WLS_MAY_BE_EXPERT)
        wls_tracker_wait(tracker, &(wls_wait){.counters = WLS_EXPERT_COUNTERS});
}

void wls_issue(wls_tracker *tracker)
{
    for (unsigned i = 0; i < tracker->events.count; i++)
        raise_event(tracker, &tracker->events.items[i]);
    if (!wls_has(tracker->operation, WLS_IS_SALU | WLS_IS_SMEM))
        return;
    if (tracker->function->instructions[tracker->instruction].flow == WLS_FLOW_CALL)
        return_from_call(tracker);
    if (wls_may_change_modes(tracker->operation, tracker->modes))
        change_modes(tracker);
}

void wls_tracker_step(wls_tracker *tracker, uint32_t instruction)
{
    wls_arrive(tracker, instruction);
    wls_issue(tracker);
}
