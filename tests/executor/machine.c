/* A wait of N lets any N events stay. Whichever the hardware picks, they are the newest N of an
 * ordered queue at most, and anything unordered; so that is what the machine keeps. */
#include "executor/machine.h"

#define COUNTER_BIT(counter) (1u << (counter))
/* The calling convention has the callee drain these, on entry and before it returns. */
#define CALLEE_COUNTERS                                                                            \
    (COUNTER_BIT(WLS_CNT_LOAD) | COUNTER_BIT(WLS_CNT_DS) | COUNTER_BIT(WLS_CNT_EXP) |              \
     COUNTER_BIT(WLS_CNT_SAMPLE) | COUNTER_BIT(WLS_CNT_BVH) | COUNTER_BIT(WLS_CNT_KM))

machine new_machine(wls_arena *arena, const wls_function *function, executor_rules rules)
{
    return (machine){
        .function = function,
        .rules = rules,
        .chip = describe_hardware(function, rules),
        .arena = arena,
        .watched_end = UINT32_MAX,
    };
}

void enter_from_caller(machine *wave)
{
    for (int counter = 0; counter < WLS_COUNTER_COUNT; counter++) {
        wave->bounds[counter] = wave->chip.capacity[counter];
        queued_event event = {.producer = WLS_NONE, .counter = (uint8_t)counter};
        if (wave->chip.capacity[counter] && (CALLEE_COUNTERS & COUNTER_BIT(counter)))
            WLS_PUSH(wave->arena, &wave->pending, event);
    }
    wave->next_serial = 1;
}

/* Completion */

static void drop_gone(machine *wave)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < wave->pending.count; i++)
        if (wave->pending.items[i].queue != QUEUE_NONE)
            wave->pending.items[kept++] = wave->pending.items[i];
    wave->pending.count = kept;
}

static void empty_queues(machine *wave, uint32_t queues)
{
    for (uint32_t i = 0; i < wave->pending.count; i++)
        if (queues & QUEUE_BIT(wave->pending.items[i].queue))
            wave->pending.items[i].queue = QUEUE_NONE;
    drop_gone(wave);
}

/* An operation that leaves a counter has read its sources, and so have those that were ahead of it.
 */
static void release_sources(machine *wave, const queued_event *done)
{
    queued_event *events = wave->pending.items;
    uint32_t ahead = done->passed & ~UNORDERED_QUEUES;
    for (uint32_t i = 0; i < wave->pending.count && events[i].serial <= done->serial; i++)
        if (QUEUE_BIT(events[i].queue) & (events[i].serial == done->serial ? done->passed : ahead))
            events[i].queue = QUEUE_NONE;
}

static void wait_until(machine *wave, wls_counter_id counter, unsigned count)
{
    wave->bounds[counter] = (uint8_t)WLS_MIN(wave->bounds[counter], count);
    unsigned younger[QUEUE_COUNT] = {0};
    for (uint32_t i = wave->pending.count; i-- > 0;) {
        queued_event *event = &wave->pending.items[i];
        if (event->counter != counter || event->queue == QUEUE_NONE)
            continue;
        unsigned behind = UNORDERED_QUEUES & QUEUE_BIT(event->queue) ? 0 : younger[event->queue]++;
        if (behind < count)
            continue;
        event->queue = QUEUE_NONE;
        if (event->passed)
            release_sources(wave, event);
    }
    drop_gone(wave);
}

/* LLVM takes a wait on asynccnt to release the transfers' own sources; only zero is trusted. */
static void release_transfers(machine *wave)
{
    for (uint32_t i = 0; i < wave->pending.count; i++) {
        queued_event *event = &wave->pending.items[i];
        if ((SOURCE_QUEUES & QUEUE_BIT(event->queue)) &&
            wls_has(wls_operation_at(wave->function, event->producer), WLS_IS_ASYNC))
            event->released = true;
    }
}

static void apply_wait(machine *wave, const wls_wait *wait)
{
    if (wls_waits_for_zero(wait, WLS_CNT_ASYNC))
        release_transfers(wave);
    for (int counter = 0; wait->counters >> counter; counter++)
        if (wls_waits_for(wait, counter))
            wait_until(wave, counter, wait->count[counter]);
}

void take_branch(machine *wave)
{
    empty_queues(wave, TRANSLATION_QUEUES);
}

static bool same_barrier(const wls_operation *signal, const wls_operation *wait)
{
    return signal->mnemonic == WLS_OP_S_BARRIER_SIGNAL_ISFIRST &&
           signal->operands[0].kind == WLS_OPERAND_CONSTANT &&
           (uint16_t)signal->operands[0].value == (uint16_t)wait->operands[0].value;
}

static void finish_barrier_signals(machine *wave, const wls_operation *wait)
{
    for (uint32_t i = 0; i < wave->pending.count; i++) {
        queued_event *event = &wave->pending.items[i];
        if (event->producer != WLS_NONE &&
            same_barrier(wls_operation_at(wave->function, event->producer), wait))
            event->queue = QUEUE_NONE;
    }
    drop_gone(wave);
}

static bool overwrites_source(const wls_operation *later, const wls_operation *earlier)
{
    for (unsigned i = 0; i < later->operand_count; i++)
        if ((later->operands[i].use & WLS_WRITE) &&
            wls_find_use(earlier, WLS_READ, later->operands[i].registers))
            return true;
    return false;
}

/* A vector access that overwrites the source of another is held until that one is translated. */
static void finish_overwritten_translations(machine *wave, const wls_operation *access)
{
    bool found = false;
    for (uint32_t i = wave->pending.count; i-- > 0;) {
        queued_event *event = &wave->pending.items[i];
        if (event->queue != QUEUE_VECTOR_TRANSLATION)
            continue;
        found |= overwrites_source(access, wls_operation_at(wave->function, event->producer));
        if (found)
            event->queue = QUEUE_NONE;
    }
    drop_gone(wave);
}

/* What the hardware waits for unasked before the instruction reads its operands. */
static void stall(machine *wave, const wls_instruction *instruction, const raised_events *events)
{
    const wls_operation *operation = instruction->operation;
    for (unsigned i = 0; i < events->count; i++) {
        wls_counter_id counter = events->list[i].counter;
        wait_until(wave, counter, wave->chip.capacity[counter] - 1u);
        if (counter == WLS_CNT_X)
            empty_queues(wave, TRANSLATION_QUEUES & ~QUEUE_BIT(events->list[i].queue));
    }
    if (wls_has(operation, WLS_IS_BARRIER | WLS_IS_MESSAGE | WLS_IS_CALL | WLS_IS_JUMP))
        empty_queues(wave, TRANSLATION_QUEUES);
    if (operation->mnemonic == WLS_OP_S_BARRIER_WAIT)
        finish_barrier_signals(wave, operation);
}

/* Faults */

static void record(machine *wave, fault_kind kind, const queued_event *event, uint32_t consumer)
{
    fault found = {kind, event->producer, consumer, event->counter};
    wls_text key = {(const char *)&found, sizeof found};
    if (wls_map_get(&wave->faults_seen, key) != WLS_NONE)
        return;
    key.data = (const char *)WLS_COPY(wave->arena, fault, &found, 1);
    *wls_map_at(wave->arena, &wave->faults_seen, key) = 0;
    WLS_PUSH(wave->arena, &wave->faults, found);
}

/* Which register an indexed operand names is unknown, so it proves no fault. */
static bool is_indexed(wave_mode mode, const wls_operation *operation, const wls_operand *operand)
{
    static const wls_role roles[] = {WLS_ROLE_SRC0, WLS_ROLE_SRC1, WLS_ROLE_SRC2, WLS_ROLE_DST};
    if (wls_has(operation, WLS_IS_VALU) && wls_is_vector(operand->registers.first))
        for (unsigned i = 0; i < WLS_COUNT_OF(roles); i++)
            if (mode.indexed >> i & 1 && operand->role == roles[i])
                return true;
    return operand->use & WLS_INDEXED;
}

/* Whether the event keeps others from writing a register that it only reads. */
static bool locks_source(const queued_event *event, const wls_operation *reader,
                         const wls_operand *source)
{
    unsigned first = source->registers.first;
    if (ALU_QUEUES & QUEUE_BIT(event->queue))
        return wls_has(reader, WLS_IS_WMMA) && wls_is_vector(first);
    if (TRANSLATION_QUEUES & QUEUE_BIT(event->queue))
        return true;
    if (EXPORT_QUEUES & QUEUE_BIT(event->queue))
        return wls_is_vector(first) || first == WLS_EXEC_LO || first == WLS_EXEC_HI;
    return (SOURCE_QUEUES & QUEUE_BIT(event->queue)) && wls_is_vector(first);
}

static bool holds_result(const queued_event *event, const wls_operand *operand)
{
    if (!(operand->use & WLS_WRITE))
        return false;
    if (ALU_QUEUES & QUEUE_BIT(event->queue))
        return wls_is_vector(operand->registers.first);
    return RESULT_QUEUES & QUEUE_BIT(event->queue);
}

static void check_registers(machine *wave, const queued_event *event, uint32_t consumer)
{
    const wls_operation *earlier = wls_operation_at(wave->function, event->producer);
    const wls_operation *later = wls_operation_at(wave->function, consumer);
    bool is_alu_event = ALU_QUEUES & QUEUE_BIT(event->queue);
    if (is_alu_event && wls_has(later, WLS_IS_VALU))
        return;
    /* Translations go in order, so this one's result comes after the earlier one has ended. */
    if (event->queue == QUEUE_VECTOR_TRANSLATION && wls_has(later, WLS_IS_VMEM))
        return;
    for (const wls_operand *held = earlier->operands;
         held < earlier->operands + earlier->operand_count; held++) {
        bool is_result = holds_result(event, held);
        bool is_locked = (held->use & WLS_READ) && locks_source(event, earlier, held);
        for (unsigned i = 0; (is_result || is_locked) && i < later->operand_count; i++) {
            const wls_operand *used = &later->operands[i];
            if (!(used->use & (WLS_READ | WLS_WRITE)) ||
                !wls_registers_overlap(held->registers, used->registers) ||
                is_indexed(wave->mode, later, used))
                continue;
            if (is_result && (used->use & WLS_READ))
                record(wave, FAULT_READ, event, consumer);
            else if (is_result &&
                     !may_overwrite(&wave->chip, event->counter, earlier, held, later, used))
                record(wave, FAULT_WRITE, event, consumer);
            else if (is_locked && (used->use & WLS_WRITE))
                record(wave, FAULT_SOURCE, event, consumer);
        }
    }
}

static bool is_gs_done(const wls_target *target, const wls_operation *operation)
{
    enum {
        MESSAGE_ID = 0xf,
        GS_DONE = 3
    };
    return wls_target_in(target, WLS_GCN | WLS_GFX10) && operation->mnemonic == WLS_OP_S_SENDMSG &&
           (operation->operands[0].value & MESSAGE_ID) == GS_DONE;
}

static bool runs_alone(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_GWS) || operation->mnemonic == WLS_OP_DS_ORDERED_COUNT;
}

/* The places that need an empty counter, though no register may be at stake. */
static bool must_be_drained(const machine *wave, const queued_event *event,
                            const wls_instruction *instruction)
{
    const wls_target *target = wave->chip.target;
    const wls_operation *earlier = wls_operation_at(wave->function, event->producer);
    const wls_operation *later = instruction->operation;
    if (event->queue == QUEUE_GDS && !wls_has(later, WLS_IS_WAIT) &&
        (runs_alone(earlier) || runs_alone(later)))
        return true;
    if (event->queue == QUEUE_VECTOR_TRANSLATION && !wls_has(earlier, WLS_IS_ATOMIC) &&
        wls_has(later, WLS_IS_ATOMIC) &&
        (later->encoding == WLS_GLOBAL || later->encoding == WLS_FLAT))
        return true;
    if (instruction->flow == WLS_FLOW_RETURN)
        return (CALLEE_COUNTERS & COUNTER_BIT(event->counter)) &&
               !wls_has(earlier, WLS_IS_CACHE_CONTROL);
    if (wls_has(later, WLS_IS_BARRIER))
        return wls_target_in(target, WLS_GFX803 | WLS_GFX900 | WLS_GFX906 | WLS_GFX908);
    return is_gs_done(target, later) && event->counter == WLS_CNT_LOAD;
}

static void check_event(machine *wave, const queued_event *event, uint32_t consumer)
{
    const wls_instruction *instruction = &wave->function->instructions[consumer];
    if (event->producer == WLS_NONE) {
        if (wls_find_use(instruction->operation, WLS_READ | WLS_WRITE,
                         (wls_registers){0, WLS_REGISTER_COUNT}) &&
            instruction->flow != WLS_FLOW_TAIL_CALL)
            record(wave, FAULT_ENTRY, event, consumer);
        return;
    }
    check_registers(wave, event, consumer);
    if (must_be_drained(wave, event, instruction))
        record(wave, FAULT_DRAIN, event, consumer);
}

/* Issue */

static void enqueue(machine *wave, uint32_t instruction, const raised_events *events)
{
    uint32_t locks = 0;
    for (unsigned i = 0; i < events->count; i++)
        locks |= QUEUE_BIT(events->list[i].queue) & (TRANSLATION_QUEUES | SOURCE_QUEUES);
    uint32_t serial = wave->next_serial++;
    for (unsigned i = 0; i < events->count; i++) {
        uint32_t bit = QUEUE_BIT(events->list[i].queue);
        queued_event event = {
            .producer = instruction,
            .serial = serial,
            /* Of the two counters of a FLAT access, only the first speaks for its sources.
             * For asynccnt, see release_transfers(). */
            .passed = i == 0 && (RESULT_QUEUES & bit) && events->list[i].counter != WLS_CNT_ASYNC
                          ? locks
                          : 0,
            .counter = (uint8_t)events->list[i].counter,
            .queue = (uint8_t)events->list[i].queue,
        };
        if (serial < wave->watched_end || (wave->kept_queues & bit))
            WLS_PUSH(wave->arena, &wave->pending, event);
    }
    for (int counter = 0; counter < WLS_COUNTER_COUNT; counter++)
        wave->bounds[counter] = (uint8_t)WLS_MIN(
            wave->bounds[counter] + events->most_added[counter], wave->chip.capacity[counter]);
}

static void run_callee(machine *wave)
{
    for (int counter = 0; counter < WLS_COUNTER_COUNT; counter++) {
        if (CALLEE_COUNTERS & COUNTER_BIT(counter))
            wait_until(wave, counter, 0);
        else
            wave->bounds[counter] = wave->chip.capacity[counter];
    }
    empty_queues(wave, SOURCE_QUEUES | ALU_QUEUES);
}

wave_mode mode_after(const wls_target *target, wave_mode mode, const wls_operation *operation)
{
    enum {
        SCHED_MODE = 26,
        ID_AND_OFFSET = 0x7ff,
        EXPERT = 2
    };
    const wls_operand *operands = operation->operands;
    switch (operation->mnemonic) {
    case WLS_OP_S_SETREG_IMM32_B32:
        if (wls_target_in(target, WLS_GFX12) && (operands[0].value & ID_AND_OFFSET) == SCHED_MODE)
            mode.expert = (operands[1].value & 3) == EXPERT;
        break;
    case WLS_OP_S_SET_GPR_IDX_ON:
        mode.indexed = operands[1].value & 15;
        break;
    case WLS_OP_S_SET_GPR_IDX_MODE:
        mode.indexed = mode.indexed ? operands[0].value & 15 : 0;
        break;
    case WLS_OP_S_SET_GPR_IDX_OFF:
        mode.indexed = 0;
        break;
    }
    return mode;
}

void issue(machine *wave, uint32_t index)
{
    const wls_instruction *instruction = &wave->function->instructions[index];
    const wls_operation *operation = instruction->operation;
    if (wave->rules.added_waits)
        apply_wait(wave, &wave->rules.added_waits[index]);
    if (operation->wait)
        apply_wait(wave, operation->wait);
    raised_events events = events_of(&wave->chip, operation, wave->mode.expert);
    stall(wave, instruction, &events);
    for (uint32_t i = 0; i < wave->pending.count; i++)
        if (wave->pending.items[i].serial < wave->watched_end && !wave->pending.items[i].released)
            check_event(wave, &wave->pending.items[i], index);
    if (wls_has(operation, WLS_IS_VMEM))
        finish_overwritten_translations(wave, operation);
    if (events.count || wls_has(operation, WLS_IS_VMEM))
        enqueue(wave, index, &events);
    if (wls_has(operation, WLS_IS_CALL) && instruction->flow != WLS_FLOW_LOCAL)
        run_callee(wave);
    bool was_expert = wave->mode.expert;
    wave->mode = mode_after(wave->chip.target, wave->mode, operation);
    if (was_expert && !wave->mode.expert)
        empty_queues(wave, SOURCE_QUEUES | ALU_QUEUES);
}

void find_successors(const wls_function *function, uint32_t index, successors *found)
{
    const wls_instruction *instruction = &function->instructions[index];
    const wls_operation *operation = instruction->operation;
    *found = (successors){
        .falls_through = !wls_has(operation, WLS_IS_CONTROL) ||
                         wls_has(operation, WLS_IS_CONDITIONAL) ||
                         (wls_has(operation, WLS_IS_CALL) && instruction->flow != WLS_FLOW_LOCAL &&
                          instruction->flow != WLS_FLOW_TAIL_CALL),
    };
    if (!wls_has(operation, WLS_IS_BRANCH) && instruction->flow != WLS_FLOW_LOCAL)
        return;
    if (instruction->target != WLS_NONE) {
        found->only = (wls_jump){index, instruction->target};
        found->jumps = &found->only;
        found->jump_count = 1;
        return;
    }
    for (uint32_t i = function->jump_count; i-- > 0;)
        if (function->jumps[i].from == index) {
            found->jumps = &function->jumps[i];
            found->jump_count++;
        }
}

bool is_observable(const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_WAIT | WLS_IS_BRANCH))
        return false;
    switch (operation->mnemonic) {
    case WLS_OP_S_NOP:
    case WLS_OP_V_NOP:
    case WLS_OP_S_DELAY_ALU:
    case WLS_OP_S_CLAUSE:
    case WLS_OP_S_SET_VGPR_MSB:
        return false;
    case WLS_OP_S_GETREG_B32:
        return true;
    default:
        return !wls_has(operation, WLS_IS_ALU) ||
               wls_has(operation, WLS_IS_CONTROL | WLS_IS_BARRIER | WLS_IS_MESSAGE |
                                      WLS_IS_RELATIVE | WLS_HAS_SIDE_EFFECTS);
    }
}

const char *describe_faults(wls_arena *arena, const wls_function *function, fault_list faults)
{
    static const char *const verbs[] = {
        [FAULT_READ] = "reads the result of",
        [FAULT_WRITE] = "overwrites the result of",
        [FAULT_SOURCE] = "overwrites a source of",
        [FAULT_ENTRY] = "runs before the operations of",
    };
    wls_builder text = {.arena = arena};
    for (uint32_t i = 0; i < faults.count; i++) {
        const fault *at = &faults.items[i];
        wls_appendf(&text, "%s %s %s (%s)\n", wls_place_name(arena, function, at->consumer),
                    verbs[at->kind],
                    at->producer == WLS_NONE ? "the caller"
                                             : wls_place_name(arena, function, at->producer),
                    wls_counter_name(&function->target, at->counter));
    }
    return wls_built(&text);
}
