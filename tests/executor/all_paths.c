/* Walks every path, by following one operation at a time from its issue until it is done.
 *
 * When an operation completes never depends on older ones, so each search starts with an empty
 * machine. It depends on younger ones only through how many stand behind it in a few queues. Two
 * paths that agree on those numbers at an instruction have the same future, so only one goes on.
 * Queues have a capacity, so the search ends. */
#include "executor/machine.h"

typedef struct position {
    uint64_t releasers; /* a hash of where the events stand that would release a source lock */
    uint32_t instruction;
    wave_mode mode;
    uint16_t unordered_counters;
    uint8_t depth[QUEUE_COUNT + 1];
} position;

_Static_assert(sizeof(position) == 16 + QUEUE_COUNT + 1, "padding would make equal keys differ");

typedef struct saved_path {
    uint32_t instruction;
    wave_mode mode;
    uint32_t next_serial;
    const queued_event *events;
    uint32_t event_count;
} saved_path;

typedef struct search {
    machine wave;
    wls_arena *arena;
    wls_map visited;
    WLS_LIST(saved_path) paths;
} search;

static bool first_visit(search *state, const position *here)
{
    wls_text key = {(const char *)here, sizeof *here};
    if (wls_map_get(&state->visited, key) != WLS_NONE)
        return false;
    key.data = (const char *)WLS_COPY(state->arena, position, here, 1);
    *wls_map_at(state->arena, &state->visited, key) = 0;
    return true;
}

/* Measures each queue from the oldest event that matters: the followed one, or one whose
 * completion would release a source lock of the followed one. */
static position position_of(const machine *wave, uint32_t instruction)
{
    position here = {.instruction = instruction, .mode = wave->mode};
    uint32_t held = 0;
    for (uint32_t i = 0; i < wave->pending.count; i++) {
        const queued_event *event = &wave->pending.items[i];
        bool is_followed = event->serial == 0;
        if (is_followed)
            held |= QUEUE_BIT(event->queue);
        if (is_followed && event->queue == QUEUE_UNORDERED)
            here.unordered_counters |= (uint16_t)(1u << event->counter);
        bool releases = !is_followed && (event->passed & held);
        if (is_followed || releases || here.depth[event->queue])
            here.depth[event->queue]++;
        if (releases) {
            uint64_t place[] = {here.releasers, event->queue, here.depth[event->queue],
                                event->passed, event->serial == event[-1].serial};
            here.releasers = wls_hash(place, sizeof place);
        }
    }
    return here;
}

static bool is_in_flight(const machine *wave)
{
    return wave->pending.count && wave->pending.items[0].serial == 0;
}

static void save_path(search *state, uint32_t instruction)
{
    const machine *wave = &state->wave;
    position here = position_of(wave, instruction);
    if (!is_in_flight(wave) || !first_visit(state, &here))
        return;
    saved_path path = {
        .instruction = instruction,
        .mode = wave->mode,
        .next_serial = wave->next_serial,
        .events = WLS_COPY(state->arena, queued_event, wave->pending.items, wave->pending.count),
        .event_count = wave->pending.count,
    };
    WLS_PUSH(state->arena, &state->paths, path);
}

static void run_to_next_branch(search *state, uint32_t at)
{
    machine *wave = &state->wave;
    for (; at < wave->function->instruction_count && is_in_flight(wave); at++) {
        issue(wave, at);
        if (!wls_has(wls_operation_at(wave->function, at), WLS_IS_CONTROL))
            continue;
        successors next;
        find_successors(wave->function, at, &next);
        if (next.falls_through)
            save_path(state, at + 1);
        take_branch(wave);
        for (uint32_t i = 0; i < next.jump_count; i++)
            save_path(state, next.jumps[i].to);
        return;
    }
}

/* The machine holds just the events to follow, and stands before instruction `from`. */
static void follow(search *state, uint32_t from)
{
    machine *wave = &state->wave;
    wave->kept_queues = 0;
    for (uint32_t i = 0; i < wave->pending.count; i++)
        wave->kept_queues |= QUEUE_BIT(wave->pending.items[i].queue);
    if (wave->kept_queues & (TRANSLATION_QUEUES | SOURCE_QUEUES))
        wave->kept_queues |= RESULT_QUEUES;
    wave->kept_queues &= ~UNORDERED_QUEUES;

    wls_arena_mark mark = wls_arena_save(state->arena);
    run_to_next_branch(state, from);
    while (state->paths.count) {
        saved_path path = state->paths.items[--state->paths.count];
        wave->mode = path.mode;
        wave->next_serial = path.next_serial;
        wave->pending.count = path.event_count; /* it held this many before */
        memcpy(wave->pending.items, path.events, path.event_count * sizeof *path.events);
        run_to_next_branch(state, path.instruction);
    }
    wls_arena_restore(state->arena, mark);
    *state = (search){.wave = *wave, .arena = state->arena};
    wave->pending.count = wave->next_serial = 0;
}

typedef WLS_LIST(position) position_list;

/* Each instruction that can be reached, once for every mode that it can be reached in. */
static position_list find_starts(wls_arena *arena, const wls_function *function)
{
    search state = {.arena = arena};
    position_list found = {0}, work = {0};
    WLS_PUSH(arena, &work, (position){0});
    while (work.count) {
        position here = work.items[--work.count];
        if (here.instruction >= function->instruction_count || !first_visit(&state, &here))
            continue;
        WLS_PUSH(arena, &found, here);
        const wls_operation *operation = wls_operation_at(function, here.instruction);
        wave_mode mode = mode_after(&function->target, here.mode, operation);
        successors next;
        find_successors(function, here.instruction, &next);
        for (uint32_t i = 0; i < next.jump_count; i++)
            WLS_PUSH(arena, &work, (position){.instruction = next.jumps[i].to, .mode = mode});
        if (next.falls_through)
            WLS_PUSH(arena, &work, (position){.instruction = here.instruction + 1, .mode = mode});
    }
    return found;
}

fault_list execute_all_paths(wls_arena *arena, const wls_function *function, executor_rules rules)
{
    wls_arena scratch = {0};
    search state = {.wave = new_machine(arena, function, rules), .arena = &scratch};
    machine *wave = &state.wave;
    wave->watched_end = 1;
    position_list starts = find_starts(&scratch, function);
    if (function->callable) {
        enter_from_caller(wave);
        follow(&state, 0);
    }
    for (uint32_t i = 0; i < starts.count; i++) {
        uint32_t producer = starts.items[i].instruction;
        wave->mode = starts.items[i].mode;
        issue(wave, producer);
        if (wave->pending.count)
            follow(&state, producer + 1);
        wave->pending.count = wave->next_serial = 0;
    }
    fault_list faults = wave->faults;
    wls_arena_free(&scratch);
    return faults;
}
