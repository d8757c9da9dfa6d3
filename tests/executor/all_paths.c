/* Walks every path, by following one operation at a time from its issue until it is done.
 *
 * When an operation completes never depends on older ones, so each search starts with an empty
 * machine. Younger ones only ever push it on, by queueing behind it. So a path is dropped where an
 * earlier one stood at the same instruction with the operation no further on in any way. Queues
 * have a capacity, so the search ends. */
#include "executor/machine.h"

enum {
    DONE = UINT8_MAX
};

/* How many events stand behind each one that matters to the followed operation. */
typedef struct progress {
    uint8_t own[QUEUE_COUNT];
    uint8_t own_unordered[WLS_COUNTER_COUNT];
    /* The oldest of the later operations whose completion would release its sources, counted with
     * that operation itself. */
    uint8_t releaser[QUEUE_COUNT];
} progress;

typedef struct place {
    uint32_t instruction;
    wave_mode mode;
    uint16_t unused; /* leaves no padding, as this is a map key */
} place;

typedef struct saved_path {
    place at;
    progress reached;
    uint32_t earlier; /* the previous path to this place, or WLS_NONE */
    uint32_t next_serial;
    const queued_event *events;
    uint32_t event_count;
} saved_path;

typedef struct search {
    machine wave;
    wls_arena scratch;
    wls_map latest_paths; /* by place */
    WLS_LIST(saved_path) paths;
} search;

static uint32_t *entry_for(wls_arena *arena, wls_map *map, place at)
{
    return wls_map_at(arena, map, (wls_text){(char *)WLS_COPY(arena, place, &at, 1), sizeof at});
}

static progress progress_of(const machine *wave)
{
    progress reached;
    memset(&reached, DONE, sizeof reached);
    const queued_event *events = wave->pending.items;
    uint32_t held = 0;
    for (uint32_t i = 0; i < wave->pending.count && events[i].serial == 0; i++)
        held |= QUEUE_BIT(events[i].queue) & SOURCE_QUEUES;
    if (held)
        memset(reached.releaser, 0, sizeof reached.releaser);
    uint8_t behind[QUEUE_COUNT] = {0};
    for (uint32_t i = wave->pending.count; i-- > 0;) {
        const queued_event *event = &events[i];
        uint8_t depth = ++behind[event->queue];
        if (event->serial == 0 && event->queue == QUEUE_UNORDERED)
            reached.own_unordered[event->counter] = 0;
        else if (event->serial == 0)
            reached.own[event->queue] = event->released ? DONE : depth;
        else if (event->passed & held)
            reached.releaser[event->queue] = depth;
    }
    return reached;
}

static bool is_no_further(const progress *a, const progress *b)
{
    for (size_t i = 0; i < sizeof *a; i++)
        if (((const uint8_t *)a)[i] > ((const uint8_t *)b)[i])
            return false;
    return true;
}

static bool is_in_flight(const machine *wave)
{
    return wave->pending.count && wave->pending.items[0].serial == 0;
}

static void save_path(search *state, uint32_t instruction)
{
    const machine *wave = &state->wave;
    if (!is_in_flight(wave))
        return;
    place at = {.instruction = instruction, .mode = wave->mode};
    progress reached = progress_of(wave);
    uint32_t *latest = entry_for(&state->scratch, &state->latest_paths, at);
    for (uint32_t i = *latest; i != WLS_NONE; i = state->paths.items[i].earlier)
        if (is_no_further(&state->paths.items[i].reached, &reached))
            return;
    saved_path path = {
        .at = at,
        .reached = reached,
        .earlier = *latest,
        .next_serial = wave->next_serial,
        .events = WLS_COPY(&state->scratch, queued_event, wave->pending.items, wave->pending.count),
        .event_count = wave->pending.count,
    };
    *latest = state->paths.count;
    WLS_PUSH(&state->scratch, &state->paths, path);
}

static void issue_and_note(machine *wave, uint32_t at)
{
    const wls_operation *operation = wls_operation_at(wave->function, at);
    uint32_t producer = wave->pending.items[0].producer, before = wave->pending.count;
    issue(wave, at);
    if (!wave->rules.waited_for || !operation->wait || producer == WLS_NONE)
        return;
    bool had_no_effect = wls_has(operation, WLS_IS_WAIT) && wave->pending.count == before &&
                         !wls_waits_for(operation->wait, WLS_CNT_ASYNC);
    instruction_list *list = &wave->rules.waited_for[at];
    if (!had_no_effect && (!list->count || list->items[list->count - 1] != producer))
        WLS_PUSH(wave->arena, list, producer);
}

static void run_to_next_branch(search *state, uint32_t at)
{
    machine *wave = &state->wave;
    for (; at < wave->function->instruction_count && is_in_flight(wave); at++) {
        issue_and_note(wave, at);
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

    wls_arena_mark mark = wls_arena_save(&state->scratch);
    run_to_next_branch(state, from);
    for (uint32_t i = 0; i < state->paths.count; i++) {
        saved_path path = state->paths.items[i];
        wave->mode = path.at.mode;
        wave->next_serial = path.next_serial;
        wave->pending.count = path.event_count; /* it held this many before */
        memcpy(wave->pending.items, path.events, path.event_count * sizeof *path.events);
        run_to_next_branch(state, path.at.instruction);
    }
    wls_arena_restore(&state->scratch, mark);
    *state = (search){.wave = *wave, .scratch = state->scratch};
    wave->pending.count = wave->next_serial = 0;
}

typedef WLS_LIST(place) place_list;

/* Each instruction that can be reached, once for every mode that it can be reached in. */
static place_list find_starts(wls_arena *arena, const wls_function *function)
{
    wls_map seen = {0};
    place_list found = {0}, work = {0};
    WLS_PUSH(arena, &work, (place){0});
    while (work.count) {
        place here = work.items[--work.count];
        uint32_t *visit = entry_for(arena, &seen, here);
        if (here.instruction >= function->instruction_count || *visit != WLS_NONE)
            continue;
        *visit = found.count;
        WLS_PUSH(arena, &found, here);
        const wls_operation *operation = wls_operation_at(function, here.instruction);
        wave_mode mode = mode_after(&function->target, here.mode, operation);
        successors next;
        find_successors(function, here.instruction, &next);
        for (uint32_t i = 0; i < next.jump_count; i++)
            WLS_PUSH(arena, &work, (place){.instruction = next.jumps[i].to, .mode = mode});
        if (next.falls_through)
            WLS_PUSH(arena, &work, (place){.instruction = here.instruction + 1, .mode = mode});
    }
    return found;
}

fault_list execute_all_paths(wls_arena *arena, const wls_function *function, executor_rules rules)
{
    search state = {.wave = new_machine(arena, function, rules)};
    machine *wave = &state.wave;
    wave->watched_end = 1;
    place_list starts = find_starts(&state.scratch, function);
    bool *chosen = WLS_NEW_ARRAY(&state.scratch, bool, function->instruction_count);
    for (uint32_t i = 0; rules.producers && i < rules.producers->count; i++)
        chosen[rules.producers->items[i]] = true;
    if (function->callable) {
        enter_from_caller(wave);
        follow(&state, 0);
    }
    for (uint32_t i = 0; i < starts.count; i++) {
        uint32_t producer = starts.items[i].instruction;
        if (rules.producers && !chosen[producer])
            continue;
        wave->mode = starts.items[i].mode;
        issue(wave, producer);
        if (wave->pending.count)
            follow(&state, producer + 1);
        wave->pending.count = wave->next_serial = 0;
    }
    wls_arena_free(&state.scratch);
    return wave->faults;
}
