#include "executor/events.h"

hardware describe_hardware(const wls_function *function, executor_rules rules)
{
    const wls_target *target = &function->target;
    hardware chip = {
        .target = target,
        .flat_is_global = rules.flat_is_global == WLS_ON || function->descriptor.split_groups ||
                          (!rules.flat_is_global && wls_target_in(target, WLS_GFX803)),
        .memory_ordered = wls_target_in(target, WLS_GCN) || function->descriptor.memory_ordered,
    };
    for (int counter = 0; counter < WLS_COUNTER_COUNT; counter++)
        chip.capacity[counter] = (uint8_t)wls_counter_limit(target, counter);
    return chip;
}

static void join(raised_events *events, wls_counter_id counter, queue_id queue)
{
    events->list[events->count].counter = counter;
    events->list[events->count++].queue = queue;
    events->most_added[counter]++;
}

/* The counter itself, or the older one that does its job on this chip. */
static wls_counter_id or_else(const hardware *chip, wls_counter_id counter, wls_counter_id older)
{
    return chip->capacity[counter] ? counter : older;
}

static bool is_generic(const hardware *chip, const wls_operation *operation)
{
    return operation->encoding == WLS_FLAT && !chip->flat_is_global &&
           !wls_has(operation, WLS_IS_PREFETCH);
}

static queue_id load_type(const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_BVH))
        return QUEUE_BVH;
    bool samples =
        wls_has(operation, WLS_IS_SAMPLE) || operation->mnemonic == WLS_OP_IMAGE_MSAA_LOAD;
    return samples ? QUEUE_SAMPLE : QUEUE_LOAD;
}

static void join_load(const hardware *chip, queue_id type, raised_events *events)
{
    wls_counter_id own = type == QUEUE_BVH      ? WLS_CNT_BVH
                         : type == QUEUE_SAMPLE ? WLS_CNT_SAMPLE
                                                : WLS_CNT_LOAD;
    if (chip->capacity[own])
        join(events, own, type);
    else
        join(events, WLS_CNT_LOAD, chip->memory_ordered ? QUEUE_LOAD : type);
}

static void join_store(const hardware *chip, queue_id type, raised_events *events)
{
    if (chip->capacity[WLS_CNT_STORE])
        join(events, WLS_CNT_STORE, type);
    else
        join(events, WLS_CNT_LOAD, QUEUE_LOAD);
}

static void add_cache_events(const hardware *chip, const wls_operation *operation,
                             raised_events *events)
{
    switch (operation->mnemonic) {
    case WLS_OP_BUFFER_WBL2:
    case WLS_OP_BUFFER_INV:
    case WLS_OP_GLOBAL_INV:
        join_load(chip, QUEUE_LOAD, events);
        break;
    case WLS_OP_GLOBAL_WB:
    case WLS_OP_GLOBAL_WBINV:
        join_store(chip, QUEUE_STORE, events);
        break;
    default:
        events->most_added[WLS_CNT_LOAD]++;
    }
}

static void add_access_events(const hardware *chip, const wls_operation *operation,
                              raised_events *events)
{
    const char *name = wls_mnemonic_name(operation->mnemonic);
    bool leaves_lds = strstr(name, "store") != NULL;
    bool is_store = wls_has(operation, WLS_IS_LDS_DMA)
                        ? leaves_lds
                        : wls_has(operation, WLS_STORES) && !wls_has(operation, WLS_RETURNS);
    if (operation->encoding == WLS_TENSOR) {
        join(events, WLS_CNT_TENSOR, leaves_lds ? QUEUE_TENSOR_OUT : QUEUE_TENSOR_IN);
    } else if (wls_has(operation, WLS_IS_ASYNC)) {
        join(events, WLS_CNT_ASYNC, leaves_lds ? QUEUE_ASYNC_OUT : QUEUE_ASYNC_IN);
        events->most_added[leaves_lds ? WLS_CNT_STORE : WLS_CNT_LOAD]++;
    } else if (is_generic(chip, operation) && wls_target_in(chip->target, WLS_GCN)) {
        join(events, WLS_CNT_LOAD, QUEUE_UNORDERED);
        join(events, WLS_CNT_DS, QUEUE_UNORDERED);
    } else {
        bool is_scratch = operation->encoding == WLS_SCRATCH;
        if (is_store)
            join_store(chip, is_scratch ? QUEUE_SCRATCH_STORE : QUEUE_STORE, events);
        else
            join_load(chip, load_type(operation), events);
        if (is_generic(chip, operation))
            join(events, WLS_CNT_DS, QUEUE_LDS);
        else if (operation->encoding == WLS_FLAT)
            events->most_added[WLS_CNT_DS]++;
    }
}

static void add_vector_memory_events(const hardware *chip, const wls_operation *operation,
                                     bool expert_mode, raised_events *events)
{
    if (wls_has(operation, WLS_IS_CACHE_CONTROL))
        add_cache_events(chip, operation, events);
    else if (!wls_has(operation, WLS_IS_PREFETCH))
        add_access_events(chip, operation, events);
    if (operation->encoding == WLS_TENSOR)
        return;
    if (wls_has(operation, WLS_IS_CACHE_CONTROL | WLS_IS_ASYNC | WLS_IS_PREFETCH))
        events->most_added[WLS_CNT_X]++; /* LLVM 22 does not count these */
    else if (chip->capacity[WLS_CNT_X])
        join(events, WLS_CNT_X, QUEUE_VECTOR_TRANSLATION);
    bool has_descriptor = operation->encoding == WLS_BUFFER || operation->encoding == WLS_IMAGE;
    if (expert_mode)
        join(events, WLS_CNT_VM_VSRC, has_descriptor ? QUEUE_BUFFER_SOURCES : QUEUE_FLAT_SOURCES);
}

static void add_lds_events(const wls_operation *operation, bool expert_mode, raised_events *events)
{
    if (wls_has(operation, WLS_IS_GDS)) {
        join(events, WLS_CNT_DS, QUEUE_GDS);
        join(events, WLS_CNT_EXP, QUEUE_GDS_SOURCES);
    } else if (wls_has(operation, WLS_IS_ASYNC)) {
        join(events, WLS_CNT_ASYNC, QUEUE_UNORDERED);
    } else {
        join(events, WLS_CNT_DS, QUEUE_LDS);
    }
    if (expert_mode)
        join(events, WLS_CNT_VM_VSRC, QUEUE_LDS_SOURCES);
}

static void add_scalar_events(const hardware *chip, const wls_operation *operation,
                              raised_events *events)
{
    wls_counter_id counter = or_else(chip, WLS_CNT_KM, WLS_CNT_DS);
    if (wls_has(operation, WLS_IS_SMEM)) {
        join(events, counter, QUEUE_UNORDERED);
        const wls_operand *result = wls_find_operand(operation, WLS_ROLE_DST);
        events->most_added[counter] += result && result->registers.count > 1;
        if (chip->capacity[WLS_CNT_X])
            join(events, WLS_CNT_X, QUEUE_SCALAR_TRANSLATION);
    } else if (wls_has(operation, WLS_IS_MESSAGE)) {
        join(events, counter, wls_has(operation, WLS_RETURNS) ? QUEUE_REPLY : QUEUE_MESSAGE);
    } else if (operation->mnemonic == WLS_OP_S_BARRIER_SIGNAL_ISFIRST ||
               operation->mnemonic == WLS_OP_S_BARRIER_LEAVE ||
               operation->mnemonic == WLS_OP_S_GET_BARRIER_STATE) {
        join(events, counter, QUEUE_UNORDERED);
    }
}

static queue_id export_queue(const hardware *chip, const wls_operation *operation)
{
    enum {
        DEPTH = 8,
        POSITION0 = 12,
        PRIMITIVE = 20,
        PARAMETER0 = 32
    };
    int32_t target = wls_find_operand(operation, WLS_ROLE_IMMEDIATE)->value;
    if (target >= PARAMETER0)
        return QUEUE_PARAMETER;
    if (target >= PRIMITIVE)
        return target == PRIMITIVE ? QUEUE_PRIMITIVE : QUEUE_DUAL_SOURCE;
    if (target >= POSITION0)
        return QUEUE_POSITION;
    return target == DEPTH && wls_target_in(chip->target, WLS_GFX11) ? QUEUE_DEPTH : QUEUE_COLOUR;
}

static queue_id alu_queue(const wls_operation *operation)
{
    if (operation->mnemonic == WLS_OP_V_WMMA_F32_16X16X4_F32)
        return QUEUE_PLAIN_ALU; /* 32-bit inputs do not use the matrix unit */
    if (wls_has(operation, WLS_IS_MATRIX) || wls_has(operation, WLS_IS_DOT))
        return QUEUE_MATRIX;
    if (wls_has(operation, WLS_IS_TRANS))
        return QUEUE_TRANSCENDENTAL;
    return wls_has(operation, WLS_IS_DOUBLE) ? QUEUE_DOUBLE : QUEUE_PLAIN_ALU;
}

raised_events events_of(const hardware *chip, const wls_operation *operation, bool expert_mode)
{
    raised_events events = {0};
    if (wls_has(operation, WLS_IS_VMEM))
        add_vector_memory_events(chip, operation, expert_mode, &events);
    else if (wls_has(operation, WLS_IS_DS))
        add_lds_events(operation, expert_mode, &events);
    else if (wls_has(operation, WLS_IS_SMEM | WLS_IS_SALU))
        add_scalar_events(chip, operation, &events);
    else if (wls_has(operation, WLS_IS_LDSDIR))
        join(&events, WLS_CNT_EXP, QUEUE_LDS_DIRECT);
    else if (wls_has(operation, WLS_IS_EXPORT))
        join(&events, WLS_CNT_EXP, export_queue(chip, operation));
    else if (expert_mode)
        join(&events, WLS_CNT_VA_VDST, alu_queue(operation));
    return events;
}

/* gfx1150 to gfx1152 may run these as plain loads, so they keep order with nothing. */
static bool may_bypass_sampler(const hardware *chip, const wls_operation *operation)
{
    const wls_processor *processor = chip->target->processor;
    return processor->families == WLS_GFX1150 && strcmp(processor->name, "gfx1153") != 0 &&
           (operation->mnemonic == WLS_OP_IMAGE_SAMPLE ||
            operation->mnemonic == WLS_OP_IMAGE_SAMPLE_L ||
            operation->mnemonic == WLS_OP_IMAGE_SAMPLE_LZ);
}

bool may_overwrite(const hardware *chip, wls_counter_id counter, const wls_operation *earlier,
                   const wls_operand *result, const wls_operation *later,
                   const wls_operand *written)
{
    if (counter == WLS_CNT_DS)
        return wls_has(earlier, WLS_IS_DS) && wls_has(later, WLS_IS_DS) &&
               !wls_has(earlier, WLS_IS_GDS) && !wls_has(later, WLS_IS_GDS);
    /* Before gfx10 LLVM gives a FLAT load no type, since all types return in order there. */
    bool same_type = load_type(earlier) == load_type(later) ||
                     (earlier->encoding == WLS_FLAT && wls_target_in(chip->target, WLS_GCN));
    if (!wls_has(earlier, WLS_IS_VMEM) || !wls_has(later, WLS_IS_VMEM) ||
        later->encoding == WLS_FLAT || !same_type || may_bypass_sampler(chip, earlier) ||
        may_bypass_sampler(chip, later))
        return false;
    unsigned halves = WLS_LOW_HALF | WLS_HIGH_HALF;
    bool other_half = ((result->use ^ written->use) & halves) == halves;
    return other_half || !wls_target_in(chip->target, WLS_GFX12);
}
