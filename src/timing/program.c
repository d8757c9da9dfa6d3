#include "timing/program.h"

typedef struct builder {
    const wls_model *model;
    wls_arena *arena;
    wls_event_model events;
    uint32_t awaited; /* bit N: the function waits for counter N somewhere */
    WLS_LIST(wls_access) accesses;
} builder;

/* ---- Registers --------------------------------------------------------------------------- */

static void add_accesses(builder *state, const wls_operation *operation, wls_timed *timed)
{
    const wls_operand *end = operation->operands + operation->operand_count;
    timed->first_access = state->accesses.count;
    for (const wls_operand *operand = operation->operands; operand < end; operand++) {
        wls_access input = {.registers = operand->registers};
        if (operand->use & WLS_READ) {
            input.advance = wls_read_advance(state->model, &timed->cost, operation, operand);
            input.half = operand->use & (WLS_LOW_HALF | WLS_HIGH_HALF);
        } else if (operand->use & WLS_PARTIAL) {
            input.kind = wls_has(operation, WLS_IS_ALU) ? WLS_INPUT_MERGE : WLS_INPUT_LATE_MERGE;
        } else {
            continue;
        }
        WLS_PUSH(state->arena, &state->accesses, input);
        timed->input_count++;
    }
    for (const wls_operand *operand = operation->operands; operand < end; operand++) {
        if (!(operand->use & WLS_WRITE))
            continue;
        bool halved = operand->registers.count == 1;
        uint8_t half = halved ? operand->use & (WLS_LOW_HALF | WLS_HIGH_HALF) : 0;
        WLS_PUSH(state->arena, &state->accesses,
                 (wls_access){.registers = operand->registers, .half = half});
        timed->output_count++;
    }
}

/* ---- Counters ---------------------------------------------------------------------------- */

static void add_raise(const builder *state, wls_timed *timed, wls_raise raise)
{
    /* The dependency counters never fill up, so they matter only if something waits for them. */
    bool matters = raise.counter < WLS_FIRST_DEPCTR || (state->awaited >> raise.counter & 1);
    if (matters && timed->raise_count < WLS_MOST_RAISES)
        timed->raises[timed->raise_count++] = raise;
}

static void add_events(const builder *state, const wls_operation *operation, wls_timed *timed)
{
    wls_events events;
    wls_events_of(&state->events, operation, true, &events);
    for (unsigned i = 0; i < events.count; i++) {
        const wls_event *event = &events.items[i];
        if (event->order == WLS_UNCERTAIN || event->counter >= WLS_FIRST_DEPCTR)
            continue;
        /* After the first come the LDS side of a FLAT access, which is taken to miss LDS, and
         * locks on sources. All those end once the instruction is under way. */
        add_raise(state, timed,
                  (wls_raise){state->model->figures[WLS_SOURCE_READ], event->counter, event->order,
                              .until_done = i == 0});
    }
}

static void add_dependency_counter(const builder *state, wls_timed *timed, wls_counter_id counter,
                                   uint32_t clocks)
{
    add_raise(state, timed, (wls_raise){clocks, (uint8_t)counter, WLS_UNORDERED, false});
}

/* Hardware keeps the fields of s_waitcnt_depctr in every mode, whether correctness needs them or
 * not, so a wait for one costs time even where src/check/waits sees no event. */
static void add_dependency_counters(const builder *state, const wls_operation *operation,
                                    wls_timed *timed)
{
    const uint32_t *figures = state->model->figures;
    bool sgpr = wls_find_use(operation, WLS_WRITE, (wls_registers){WLS_SGPR0, WLS_VCC_LO});
    bool vcc = wls_find_use(operation, WLS_WRITE, (wls_registers){WLS_VCC_LO, 2});
    if (wls_has(operation, WLS_IS_VALU)) {
        add_dependency_counter(state, timed, WLS_CNT_VA_VDST, timed->cost.latency);
        if (sgpr)
            add_dependency_counter(state, timed, WLS_CNT_VA_SDST, figures[WLS_VALU_SGPR_SETTLE]);
        if (vcc)
            add_dependency_counter(state, timed, WLS_CNT_VA_VCC, figures[WLS_VALU_SGPR_SETTLE]);
    } else if (wls_has(operation, WLS_IS_VMEM | WLS_IS_DS)) {
        add_dependency_counter(state, timed, WLS_CNT_VM_VSRC, figures[WLS_SOURCE_READ]);
    } else if (wls_has(operation, WLS_IS_SALU) && (sgpr || vcc)) {
        add_dependency_counter(state, timed, WLS_CNT_SA_SDST, figures[WLS_SALU_SGPR_SETTLE]);
    }
}

/* ---- Hints, barriers and priority -------------------------------------------------------- */

/* One instid field of s_delay_alu, as in LLVM's AMDGPUInsertDelayAlu.cpp. */
static wls_delay decode_delay(uint32_t id, uint32_t skip)
{
    enum {
        VALU_DEP_1 = 1,
        TRANS32_DEP_1 = 5,
        FMA_ACCUM_CYCLE_1 = 8,
        SALU_CYCLE_1 = 9,
        END = 12
    };
    wls_delay delay = {.skip = (uint8_t)skip};
    if (id >= VALU_DEP_1 && id < TRANS32_DEP_1) {
        delay.stream = WLS_STREAM_VALU;
        delay.back = (uint8_t)(id - VALU_DEP_1);
    } else if (id >= TRANS32_DEP_1 && id < FMA_ACCUM_CYCLE_1) {
        delay.stream = WLS_STREAM_TRANS;
        delay.back = (uint8_t)(id - TRANS32_DEP_1);
    } else if (id >= SALU_CYCLE_1 && id < END) {
        /* Every length is the compiler's figure for the last scalar result to arrive. */
        delay.stream = WLS_STREAM_SALU;
    }
    return delay;
}

static wls_stream stream_of(const wls_operation *operation, const wls_cost *cost)
{
    if (wls_has(operation, WLS_IS_VALU))
        return wls_has(operation, WLS_IS_TRANS) ? WLS_STREAM_TRANS : WLS_STREAM_VALU;
    return cost->unit == WLS_UNIT_SALU ? WLS_STREAM_SALU : WLS_STREAM_NONE;
}

static void add_control(const wls_operation *operation, wls_timed *timed)
{
    uint32_t immediate = wls_immediate_field(operation);
    switch (operation->mnemonic) {
    case WLS_OP_S_DELAY_ALU:
        timed->delays[0] = decode_delay(immediate & 0xf, 0);
        timed->delays[1] = decode_delay(immediate >> 7 & 0xf, immediate >> 4 & 7);
        break;
    case WLS_OP_S_SETPRIO:
        timed->sets_priority = true;
        timed->priority = immediate & 3;
        break;
    case WLS_OP_S_BARRIER:
        timed->signals_barrier = timed->awaits_barrier = true;
        break;
    case WLS_OP_S_BARRIER_SIGNAL:
    case WLS_OP_S_BARRIER_SIGNAL_ISFIRST:
        timed->signals_barrier = true;
        break;
    case WLS_OP_S_BARRIER_WAIT:
        timed->awaits_barrier = true;
        break;
    }
}

void wls_build_program(const wls_function *function, const wls_model *model,
                       const wls_check_options *options, wls_arena *arena, wls_program *program)
{
    builder state = {.model = model, .arena = arena};
    wls_init_event_model(&state.events, function,
                         wls_choose_flat_policy(function, options->flat_is_global));
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_operation_at(function, i)->wait)
            state.awaited |= wls_operation_at(function, i)->wait->counters;

    *program = (wls_program){
        .model = model,
        .instructions = WLS_NEW_ARRAY(arena, wls_timed, function->instruction_count),
        .instruction_count = function->instruction_count,
    };
    for (unsigned counter = 0; counter < WLS_FIRST_DEPCTR; counter++)
        program->capacities[counter] = (uint8_t)wls_counter_limit(&function->target, counter);
    bool queued = model->figures[WLS_UNIT_FIGURE(WLS_UNIT_VALU, WLS_QUEUE)] != 0;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        wls_timed *timed = &program->instructions[i];
        wls_cost_of(model, &function->target, operation, &timed->cost);
        timed->wait = operation->wait;
        timed->waits_in_queue = queued && wls_has(operation, WLS_IS_VALU);
        timed->stream = (uint8_t)stream_of(operation, &timed->cost);
        add_accesses(&state, operation, timed);
        add_events(&state, operation, timed);
        if (state.awaited >> WLS_FIRST_DEPCTR)
            add_dependency_counters(&state, operation, timed);
        add_control(operation, timed);
    }
    program->accesses = state.accesses.items;
    program->access_count = state.accesses.count;
}
