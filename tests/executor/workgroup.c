/* Starts the waves, and steps them through branches, waits and barriers. */
#include "executor/workgroup.h"

#include "base/bits.h"
#include "executor/group_memory.h"
#include "executor/lds_watch.h"
#include "executor/machine.h"

enum {
    DEFAULT_STEP_LIMIT = 100000
};

/* ---- Counters ---- */

static void complete(running_wave *wave, const counted_event *event)
{
    if (event->access && event->access->done_at == WLS_NONE)
        event->access->done_at = wave->clock.signals[wave->number];
}

/* An event is done if `count` younger ones of its queue are there, which would be pending too. */
static void drain(running_wave *wave, wls_counter_id counter, unsigned count)
{
    unsigned younger[QUEUE_COUNT] = {0};
    counted_event *events = wave->counters[counter].items;
    uint32_t total = wave->counters[counter].count, kept = 0;
    for (uint32_t i = total; i-- > 0;) {
        bool ordered = !(QUEUE_BIT(events[i].queue) & UNORDERED_QUEUES);
        if (count == 0 || (ordered && younger[events[i].queue]++ >= count)) {
            complete(wave, &events[i]);
            events[i].queue = QUEUE_NONE;
        }
    }
    for (uint32_t i = 0; i < total; i++)
        if (events[i].queue != QUEUE_NONE)
            events[kept++] = events[i];
    wave->counters[counter].count = kept;
}

static void apply_wait(running_wave *wave, const wls_wait *wait)
{
    for (int counter = 0; counter < WLS_FIRST_DEPCTR; counter++)
        if (wls_waits_for(wait, counter))
            drain(wave, counter, wait->count[counter]);
}

/* Issue stalls until a full counter has room. */
static void make_room(const running_group *group, running_wave *wave, const raised_events *events)
{
    for (unsigned i = 0; i < events->count; i++) {
        wls_counter_id counter = events->list[i].counter;
        if (wave->counters[counter].count >= group->chip.capacity[counter])
            drain(wave, counter, group->chip.capacity[counter] - 1u);
    }
}

static void count_events(running_group *group, running_wave *wave, const raised_events *events,
                         lds_access *access)
{
    for (unsigned i = 0; i < events->count; i++) {
        wls_counter_id counter = events->list[i].counter;
        bool ends_access = access && (access->is_transfer ? i == 0 : counter == WLS_CNT_DS);
        if (ends_access || !(QUEUE_BIT(events->list[i].queue) & UNORDERED_QUEUES))
            WLS_PUSH(group->arena, &wave->counters[counter],
                     (counted_event){events->list[i].queue, ends_access ? access : NULL});
    }
}

/* ---- Barriers ---- */

static void merge_clocks(vector_clock *into, const vector_clock *from)
{
    for (unsigned i = 0; i < MOST_GROUP_WAVES; i++)
        into->signals[i] = WLS_MAX(into->signals[i], from->signals[i]);
}

static void complete_if_full(running_group *group, group_barrier *barrier)
{
    if (barrier->arrivals == 0 || barrier->arrivals < barrier->members)
        return;
    barrier->arrivals = 0;
    WLS_PUSH(group->arena, &barrier->completions, barrier->gathered);
}

static void arrive(running_group *group, running_wave *wave, unsigned number)
{
    group_barrier *barrier = &group->barriers[number];
    wave->clock.signals[wave->number]++;
    merge_clocks(&barrier->gathered, &wave->clock);
    barrier->arrivals++;
    if (number == 0) {
        group->run.signals[wave->number]++;
        wave->arrived_for = barrier->completions.count + 1;
    }
    complete_if_full(group, barrier);
}

static bool pass(running_group *group, running_wave *wave, unsigned number)
{
    const group_barrier *barrier = &group->barriers[number];
    if (wave->passed[number] >= barrier->completions.count)
        return false;
    merge_clocks(&wave->clock, &barrier->completions.items[wave->passed[number]++]);
    return true;
}

/* Hardware drains a wave that ends, and the barrier no longer waits for it. */
static void end_wave(running_group *group, running_wave *wave)
{
    for (int counter = 0; counter < WLS_FIRST_DEPCTR; counter++)
        drain(wave, counter, 0);
    group_barrier *barrier = &group->barriers[0];
    wave->ended = true;
    wave->clock.signals[wave->number]++;
    merge_clocks(&barrier->gathered, &wave->clock);
    barrier->members--;
    barrier->arrivals -= barrier->arrivals && wave->arrived_for > barrier->completions.count;
    complete_if_full(group, barrier);
}

/* False if the wave must wait. The cluster's barrier orders nothing within a group. */
static bool run_barrier(running_group *group, running_wave *wave, const wls_operation *operation)
{
    const wls_operand *operand = operation->operand_count ? &operation->operands[0] : NULL;
    uint32_t word = (uint32_t)operand_value(wave->registers, operation, operand, 0);
    bool in_m0 = operand && operand->kind == WLS_OPERAND_REGISTERS;
    int id = in_m0 ? (int)extend(word, (number_type){'i', 6}) : (int16_t)word;
    bool named = id > 0 && id < BARRIER_COUNT;
    if (named && in_m0 && (word >> 16 & 0x7f))
        group->barriers[id].members = word >> 16 & 0x7f;
    switch (operation->mnemonic) {
    case WLS_OP_S_BARRIER:
        if (group->run.signals[wave->number] == wave->passed[0])
            arrive(group, wave, 0);
        return pass(group, wave, 0);
    case WLS_OP_S_BARRIER_SIGNAL_ISFIRST:
        wave->registers->scalars[WLS_SCC] = group->barriers[named ? id : 0].arrivals == 0;
        /* fall through */
    case WLS_OP_S_BARRIER_SIGNAL:
        if (named || id == -1)
            arrive(group, wave, named ? (unsigned)id : 0);
        return true;
    case WLS_OP_S_BARRIER_JOIN:
        wave->joined = named ? (unsigned)id : 0;
        if (named)
            wave->passed[id] = group->barriers[id].completions.count;
        return true;
    case WLS_OP_S_BARRIER_WAIT:
        return id == -1 ? pass(group, wave, 0)
                        : id < 0 || !wave->joined || pass(group, wave, wave->joined);
    default:
        return true;
    }
}

/* ---- Steps ---- */

static void record_other(running_group *group, const running_wave *wave, group_effect_kind kind)
{
    const wls_operation *operation = wls_operation_at(group->function, wave->at);
    if (!group->launch->records_effects)
        return;
    uint64_t hash = stir(operation->mnemonic, hash_of_modifiers(operation));
    uint64_t exec = lane_mask(wave->registers, WLS_EXEC_LO);
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (operand->kind != WLS_OPERAND_REGISTERS)
            hash = stir(hash, operand_value(wave->registers, operation, operand, 0));
        for (unsigned n = 0; (operand->use & WLS_READ) && n < operand->registers.count; n++) {
            unsigned number = operand->registers.first + n;
            for (uint64_t left = wls_is_vector(number) ? exec : 1; left; left &= left - 1)
                hash = stir(
                    hash, register_value(wave->registers, number, (unsigned)__builtin_ctzll(left)));
        }
    }
    WLS_PUSH(group->arena, &group->run.effects,
             (group_effect){.data = {(uint32_t)hash},
                            .instruction = wave->at,
                            .kind = (uint8_t)kind,
                            .wave = wave->number});
}

static void stop(running_group *group, running_wave *wave, group_ending why)
{
    wave->stopped = true;
    group->run.ending = why;
}

/* WLS_NONE if it is not a condition that the executor has. */
static uint32_t is_taken(const wave_registers *registers, const wls_operation *branch)
{
    const char *name = wls_mnemonic_name(branch->mnemonic) + strlen("s_cbranch_");
    if (!strncmp(name, "scc", 3))
        return registers->scalars[WLS_SCC] == (name[3] == '1');
    if (!strncmp(name, "vcc", 3) || !strncmp(name, "exec", 4))
        return (lane_mask(registers, name[0] == 'v' ? WLS_VCC_LO : WLS_EXEC_LO) != 0) ==
               (strstr(name, "nz") != NULL);
    return strncmp(name, "cdbg", 4) ? WLS_NONE : 0;
}

/* Of several places, a jump can only go back to the latest call. */
static uint32_t jump_target(running_wave *wave, const successors *next)
{
    uint32_t back = wave->returns.count ? wave->returns.items[wave->returns.count - 1] : WLS_NONE;
    for (uint32_t i = 0; i < next->jump_count; i++)
        if (next->jumps[i].to == back) {
            wave->returns.count--;
            return back;
        }
    return next->jump_count == 1 ? next->jumps[0].to : WLS_NONE;
}

static void follow_control(running_group *group, running_wave *wave, const wls_operation *operation)
{
    uint32_t taken =
        wls_has(operation, WLS_IS_CONDITIONAL) ? is_taken(wave->registers, operation) : 1;
    wls_flow flow = group->function->instructions[wave->at].flow;
    successors next;
    find_successors(group->function, wave->at, &next);
    if (wls_has(operation, WLS_IS_END) || flow == WLS_FLOW_RETURN || flow == WLS_FLOW_TAIL_CALL) {
        end_wave(group, wave);
    } else if (taken == 0) {
        wave->at++;
    } else if (flow == WLS_FLOW_CALL) {
        record_other(group, wave, GROUP_MESSAGE);
        wave->at++;
    } else {
        uint32_t to = taken == 1 ? jump_target(wave, &next) : WLS_NONE;
        if (wls_has(operation, WLS_IS_CALL))
            WLS_PUSH(group->arena, &wave->returns, wave->at + 1);
        if (to == WLS_NONE)
            stop(group, wave, GROUP_LOST);
        wave->at = to;
    }
}

static void note_uses(running_wave *wave, const wls_operation *operation)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        for (unsigned n = 0; (operand->use & WLS_READ) && n < operand->registers.count; n++)
            if (wave->loaded[operand->registers.first + n])
                wave->loaded[operand->registers.first + n]->is_used = true;
    }
}

static void note_results(running_wave *wave, const wls_operation *operation, lds_access *access)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        for (unsigned n = 0; (operand->use & WLS_WRITE) && n < operand->registers.count; n++) {
            lds_access **loaded = &wave->loaded[operand->registers.first + n];
            if (*loaded && (operand->use & WLS_PARTIAL))
                (*loaded)->is_used = true;
            *loaded = access;
        }
    }
}

static void run_work(running_group *group, running_wave *wave, const wls_operation *operation)
{
    raised_events events = events_of(&group->chip, operation, false);
    make_room(group, wave, &events);
    note_uses(wave, operation);
    lds_access *access = NULL;
    if (is_plain_memory_operation(operation)) {
        access = run_memory_operation(group, wave);
    } else {
        if (wls_has(operation, WLS_STORES | WLS_IS_MESSAGE | WLS_IS_EXPORT | WLS_IS_CACHE_CONTROL))
            record_other(group, wave, GROUP_MESSAGE);
        if (!group->steps[wave->at])
            group->steps[wave->at] = decode_alu_step(group->arena, operation);
        run_alu_step(wave->registers, group->steps[wave->at]);
    }
    note_results(wave, operation, access);
    count_events(group, wave, &events, access);
}

/* False if the wave should let the others run. */
static bool step(running_group *group, running_wave *wave)
{
    const wls_operation *operation = wls_operation_at(group->function, wave->at);
    wls_set_bit(group->run.reached, wave->at);
    if (operation->wait)
        apply_wait(wave, operation->wait);
    if (wls_has(operation, WLS_IS_BARRIER)) {
        if (!run_barrier(group, wave, operation))
            return false;
        record_other(group, wave, GROUP_BARRIER);
    } else if (wls_has(operation, WLS_IS_CONTROL)) {
        wave->steps++;
        follow_control(group, wave, operation);
        return true;
    } else if (!wls_has(operation, WLS_IS_WAIT) &&
               (!wave->registers->skips_vectors || wls_has(operation, WLS_IS_SALU | WLS_IS_SMEM))) {
        run_work(group, wave, operation);
    }
    wave->steps++;
    wave->at++;
    return operation->mnemonic != WLS_OP_S_SLEEP;
}

/* Whether anything changed. */
static bool run_wave(running_group *group, running_wave *wave)
{
    uint32_t limit = group->launch->step_limit ? group->launch->step_limit : DEFAULT_STEP_LIMIT;
    uint32_t before = wave->steps + wave->clock.signals[wave->number];
    while (!wave->ended && !wave->stopped) {
        if (wave->at >= group->function->instruction_count)
            end_wave(group, wave);
        else if (wave->steps >= limit)
            stop(group, wave, GROUP_OUT_OF_STEPS);
        else if (!step(group, wave))
            break;
    }
    return wave->steps + wave->clock.signals[wave->number] != before;
}

/* ---- Starting ---- */

/* As in LLVM's AMDGPUUsage, "Initial Kernel Execution State". */
static void start_wave(running_group *group, running_wave *wave, const uint32_t size[3])
{
    const wls_target *target = &group->function->target;
    const group_launch *launch = group->launch;
    wave_registers *registers = wave->registers = new_wave_registers(group->arena, target);
    for (unsigned number = 0; number < WLS_EXEC_LO; number++)
        registers->scalars[number] = modest_number(stir(stir(launch->seed, number), 1));
    if (wls_target_in(target, WLS_GFX12)) /* the wave's number, and the group's */
        memcpy(&registers->scalars[WLS_TTMP0 + 7], (uint32_t[]){0, (uint32_t)wave->number << 25, 0},
               3 * sizeof(uint32_t));
    for (uint32_t i = 0; i < launch->registers.count; i++)
        registers->scalars[launch->registers.items[i].place] = launch->registers.items[i].value;
    bool packed =
        wls_target_in(target, WLS_GFX90A | WLS_GFX942 | WLS_GFX950 | WLS_GFX11 | WLS_GFX12);
    uint64_t exec = 0;
    for (unsigned lane = 0; lane < target->wave_size; lane++) {
        uint32_t item = wave->number * target->wave_size + lane;
        uint32_t ids[3] = {item % size[0], item / size[0] % size[1], item / size[0] / size[1]};
        if (ids[2] >= size[2])
            break;
        exec |= UINT64_C(1) << lane;
        for (unsigned axis = 0; axis < 3; axis++)
            lanes_of(registers, WLS_VGPR0 + (packed ? 0 : axis))[lane] |=
                ids[axis] << (packed ? 10 * axis : 0);
    }
    registers->scalars[WLS_EXEC_LO] = (uint32_t)exec;
    registers->scalars[WLS_EXEC_HI] = (uint32_t)(exec >> 32);
}

static void start_waves(running_group *group)
{
    const uint32_t *given = group->launch->size;
    unsigned lanes = group->function->target.wave_size;
    uint32_t size[3] = {given[0] ? given[0] : lanes, WLS_MAX(given[1], 1), WLS_MAX(given[2], 1)};
    unsigned count = WLS_MIN((size[0] * size[1] * size[2] + lanes - 1) / lanes, MOST_GROUP_WAVES);
    group->run.wave_count = group->barriers[0].members = count;
    group->waves = WLS_NEW_ARRAY(group->arena, running_wave, count);
    for (unsigned i = 0; i < count; i++) {
        group->waves[i].number = (uint8_t)i;
        start_wave(group, &group->waves[i], size);
    }
}

group_run run_with_witnesses(wls_arena *arena, const wls_function *function,
                             const group_launch *launch, const race_witness *witnesses,
                             uint32_t witness_count)
{
    running_group group = {
        .arena = arena,
        .function = function,
        .launch = launch,
        .chip = describe_hardware(function, (executor_rules){0}),
        .steps = WLS_NEW_ARRAY(arena, const alu_step *, function->instruction_count),
        .witnesses = witnesses,
        .witness_count = witness_count,
        .run = {.first_overrun = WLS_NONE,
                .reached = wls_new_bits(arena, function->instruction_count)},
    };
    start_memory(&group);
    start_watching(&group);
    start_waves(&group);
    for (bool moved = true; moved;) {
        moved = false;
        for (unsigned i = 0; i < group.run.wave_count; i++)
            moved |= run_wave(&group, &group.waves[i]);
    }
    if (group.run.ending == GROUP_FINISHED && group.barriers[0].members)
        group.run.ending = GROUP_DEADLOCKED;
    finish_watching(&group);
    return group.run;
}

group_run run_workgroup(wls_arena *arena, const wls_function *function, const group_launch *launch)
{
    return run_with_witnesses(arena, function, launch, NULL, 0);
}
