#include "analysis/events.h"

#include "isa/features.h"

#include <assert.h>

typedef struct event_row {
    wls_event_kind kind;
    wls_families families;
    wls_counter_id counter;
    unsigned order;
    const char *source;
} event_row;

#define LLVM_EVENTS "LLVM AMDGPUHWEvents.cpp"
#define LLVM_WAITS "LLVM SIInsertWaitcnts.cpp"
#define MESA_WAITS "Mesa aco_insert_waitcnt.cpp"
#define ROCJITSU "AMD rocjitsu waitcheck"

enum {
    ALL = WLS_ALL_FAMILIES,
    GFX10_11 = WLS_GFX10 | WLS_GFX11,
    BEFORE_GFX12 = WLS_GCN | GFX10_11,
};

static const event_row event_rows[] = {
    {WLS_EVENT_LOAD, ALL, WLS_CNT_LOAD, WLS_EVENT_LOAD, LLVM_EVENTS},
    {WLS_EVENT_LDS_DMA, ALL, WLS_CNT_LOAD, WLS_EVENT_LOAD, LLVM_EVENTS},
    /* Before gfx10, all vector memory is one class on one counter. */
    {WLS_EVENT_SAMPLE, WLS_GCN, WLS_CNT_LOAD, WLS_EVENT_LOAD, LLVM_EVENTS},
    {WLS_EVENT_STORE, WLS_GCN, WLS_CNT_LOAD, WLS_EVENT_LOAD, LLVM_EVENTS},
    {WLS_EVENT_SCRATCH_STORE, WLS_GCN, WLS_CNT_LOAD, WLS_EVENT_LOAD, LLVM_EVENTS},
    {WLS_EVENT_ATOMIC, WLS_GCN, WLS_CNT_LOAD, WLS_EVENT_LOAD, LLVM_EVENTS},
    /* The descriptor's MEM_ORDERED bit merges these two with the loads. */
    {WLS_EVENT_SAMPLE, GFX10_11, WLS_CNT_LOAD, WLS_EVENT_SAMPLE, MESA_WAITS},
    {WLS_EVENT_BVH, GFX10_11, WLS_CNT_LOAD, WLS_EVENT_BVH, MESA_WAITS},
    {WLS_EVENT_SAMPLE, WLS_GFX12, WLS_CNT_SAMPLE, WLS_EVENT_SAMPLE, LLVM_EVENTS},
    {WLS_EVENT_BVH, WLS_GFX12, WLS_CNT_BVH, WLS_EVENT_BVH, LLVM_EVENTS},
    {WLS_EVENT_STORE, WLS_RDNA, WLS_CNT_STORE, WLS_EVENT_STORE, MESA_WAITS},
    {WLS_EVENT_ATOMIC, WLS_RDNA, WLS_CNT_STORE, WLS_EVENT_STORE, MESA_WAITS},
    {WLS_EVENT_SCRATCH_STORE, WLS_RDNA, WLS_CNT_STORE, WLS_EVENT_SCRATCH_STORE, LLVM_EVENTS},

    {WLS_EVENT_INVALIDATE, WLS_GCN, WLS_CNT_LOAD, WLS_EVENT_LOAD, "llvm-project PR 220694"},
    {WLS_EVENT_WRITE_BACK, WLS_GCN, WLS_CNT_LOAD, WLS_EVENT_LOAD, "llvm-project PR 178316"},
    {WLS_EVENT_INVALIDATE, WLS_GFX12, WLS_CNT_LOAD, WLS_EVENT_LOAD, "llvm-project PR 135340"},
    {WLS_EVENT_WRITE_BACK, WLS_GFX12, WLS_CNT_STORE, WLS_EVENT_STORE, LLVM_EVENTS},

    /* Before gfx10, the half of a FLAT access that has nothing to do reports back early. */
    {WLS_EVENT_FLAT_LOAD, WLS_GCN, WLS_CNT_LOAD, WLS_UNORDERED, "LLVM AMDGPUUsage, GFX6-GFX9"},
    {WLS_EVENT_FLAT_STORE, WLS_GCN, WLS_CNT_LOAD, WLS_UNORDERED, "LLVM AMDGPUUsage, GFX6-GFX9"},
    {WLS_EVENT_FLAT_LDS, WLS_GCN, WLS_CNT_DS, WLS_UNORDERED, "LLVM AMDGPUUsage, GFX6-GFX9"},
    {WLS_EVENT_FLAT_LOAD, WLS_RDNA, WLS_CNT_LOAD, WLS_EVENT_LOAD, LLVM_WAITS},
    {WLS_EVENT_FLAT_STORE, WLS_RDNA, WLS_CNT_STORE, WLS_EVENT_STORE, LLVM_WAITS},
    {WLS_EVENT_FLAT_LDS, WLS_RDNA, WLS_CNT_DS, WLS_EVENT_LDS_READ, LLVM_WAITS},

    {WLS_EVENT_LDS_READ, ALL, WLS_CNT_DS, WLS_EVENT_LDS_READ, LLVM_EVENTS},
    {WLS_EVENT_LDS_WRITE, ALL, WLS_CNT_DS, WLS_EVENT_LDS_READ, LLVM_EVENTS},
    {WLS_EVENT_GDS, BEFORE_GFX12, WLS_CNT_DS, WLS_EVENT_GDS, LLVM_EVENTS},
    {WLS_EVENT_GWS, BEFORE_GFX12, WLS_CNT_DS, WLS_EVENT_GDS, LLVM_EVENTS},
    {WLS_EVENT_SCALAR, BEFORE_GFX12, WLS_CNT_DS, WLS_UNORDERED, LLVM_WAITS},
    {WLS_EVENT_MESSAGE, BEFORE_GFX12, WLS_CNT_DS, WLS_EVENT_MESSAGE, LLVM_EVENTS},
    {WLS_EVENT_MESSAGE_RESULT, BEFORE_GFX12, WLS_CNT_DS, WLS_EVENT_MESSAGE_RESULT, MESA_WAITS},
    {WLS_EVENT_SCALAR, WLS_GFX12, WLS_CNT_KM, WLS_UNORDERED, LLVM_WAITS},
    {WLS_EVENT_MESSAGE, WLS_GFX12, WLS_CNT_KM, WLS_EVENT_MESSAGE, LLVM_EVENTS},
    {WLS_EVENT_MESSAGE_RESULT, WLS_GFX12, WLS_CNT_KM, WLS_EVENT_MESSAGE_RESULT, MESA_WAITS},
    {WLS_EVENT_BARRIER_RESULT, WLS_GFX12, WLS_CNT_KM, WLS_UNORDERED, "llvm-project PR 157843"},

    /* The sources split exports in different places; this is the finest split. */
    {WLS_EVENT_EXPORT_COLOUR, ALL, WLS_CNT_EXP, WLS_EVENT_EXPORT_COLOUR, LLVM_EVENTS},
    {WLS_EVENT_EXPORT_DEPTH, ALL & ~WLS_GFX11, WLS_CNT_EXP, WLS_EVENT_EXPORT_COLOUR, LLVM_EVENTS},
    {WLS_EVENT_EXPORT_DEPTH, WLS_GFX11, WLS_CNT_EXP, WLS_EVENT_EXPORT_DEPTH, ROCJITSU},
    {WLS_EVENT_EXPORT_POSITION, ALL, WLS_CNT_EXP, WLS_EVENT_EXPORT_POSITION, LLVM_EVENTS},
    {WLS_EVENT_EXPORT_PARAMETER, ALL, WLS_CNT_EXP, WLS_EVENT_EXPORT_PARAMETER, LLVM_EVENTS},
    {WLS_EVENT_EXPORT_PRIMITIVE, ALL, WLS_CNT_EXP, WLS_EVENT_EXPORT_PRIMITIVE, MESA_WAITS},
    {WLS_EVENT_EXPORT_DUAL_SOURCE, ALL, WLS_CNT_EXP, WLS_EVENT_EXPORT_DUAL_SOURCE, MESA_WAITS},
    {WLS_EVENT_GDS_SOURCES, BEFORE_GFX12, WLS_CNT_EXP, WLS_EVENT_GDS_SOURCES, LLVM_EVENTS},
    {WLS_EVENT_LDS_DIRECT, WLS_RDNA, WLS_CNT_EXP, WLS_EVENT_LDS_DIRECT, LLVM_EVENTS},

    /* No source orders the two directions of a transfer, so each is its own class. */
    {WLS_EVENT_ASYNC_LOAD, WLS_GFX1250, WLS_CNT_ASYNC, WLS_EVENT_ASYNC_LOAD,
     "llvm-project PR 185810"},
    {WLS_EVENT_ASYNC_STORE, WLS_GFX1250, WLS_CNT_ASYNC, WLS_EVENT_ASYNC_STORE,
     "llvm-project PR 185810"},
    {WLS_EVENT_TENSOR_LOAD, WLS_GFX1250, WLS_CNT_TENSOR, WLS_EVENT_TENSOR_LOAD, LLVM_WAITS},
    {WLS_EVENT_TENSOR_STORE, WLS_GFX1250, WLS_CNT_TENSOR, WLS_EVENT_TENSOR_STORE, LLVM_WAITS},
    {WLS_EVENT_VECTOR_TRANSLATION, WLS_GFX1250, WLS_CNT_X, WLS_EVENT_VECTOR_TRANSLATION,
     LLVM_WAITS},
    {WLS_EVENT_ATOMIC_TRANSLATION, WLS_GFX1250, WLS_CNT_X, WLS_EVENT_VECTOR_TRANSLATION,
     LLVM_WAITS},
    {WLS_EVENT_SCALAR_TRANSLATION, WLS_GFX1250, WLS_CNT_X, WLS_UNORDERED, LLVM_WAITS},
    {WLS_EVENT_ASYNC_TRANSLATION, WLS_GFX1250, WLS_CNT_X, WLS_UNCERTAIN, ROCJITSU},

    {WLS_EVENT_LDS_SOURCES, WLS_GFX12, WLS_CNT_VM_VSRC, WLS_EVENT_LDS_SOURCES, LLVM_EVENTS},
    {WLS_EVENT_FLAT_SOURCES, WLS_GFX12, WLS_CNT_VM_VSRC, WLS_EVENT_FLAT_SOURCES, LLVM_EVENTS},
    {WLS_EVENT_VMEM_SOURCES, WLS_GFX12, WLS_CNT_VM_VSRC, WLS_EVENT_VMEM_SOURCES, LLVM_EVENTS},
    {WLS_EVENT_VALU, WLS_GFX12, WLS_CNT_VA_VDST, WLS_EVENT_VALU, LLVM_EVENTS},
    {WLS_EVENT_VALU_TRANS, WLS_GFX12, WLS_CNT_VA_VDST, WLS_EVENT_VALU_TRANS, LLVM_EVENTS},
    {WLS_EVENT_VALU_DOUBLE, WLS_GFX12, WLS_CNT_VA_VDST, WLS_EVENT_VALU_DOUBLE, LLVM_EVENTS},
    {WLS_EVENT_VALU_MATRIX, WLS_GFX12, WLS_CNT_VA_VDST, WLS_EVENT_VALU_MATRIX, LLVM_EVENTS},

    {WLS_EVENT_MAYBE_LOAD, ALL, WLS_CNT_LOAD, WLS_UNCERTAIN, ROCJITSU},
    {WLS_EVENT_MAYBE_STORE, WLS_RDNA, WLS_CNT_STORE, WLS_UNCERTAIN, ROCJITSU},
    {WLS_EVENT_MAYBE_LDS, ALL, WLS_CNT_DS, WLS_UNCERTAIN, LLVM_EVENTS},
    {WLS_EVENT_MAYBE_ASYNC, WLS_GFX1250, WLS_CNT_ASYNC, WLS_UNCERTAIN, ROCJITSU},
    {WLS_EVENT_MAYBE_TENSOR, WLS_GFX1250, WLS_CNT_TENSOR, WLS_UNCERTAIN, LLVM_WAITS},
    {WLS_EVENT_MAYBE_TRANSLATION, WLS_GFX1250, WLS_CNT_X, WLS_UNCERTAIN, LLVM_EVENTS},
};

static const struct {
    const char *name;
    unsigned holds;
} kinds[WLS_EVENT_KIND_COUNT] = {
    [WLS_EVENT_LOAD] = {"load", WLS_WRITE},
    [WLS_EVENT_SAMPLE] = {"image sample", WLS_WRITE},
    [WLS_EVENT_BVH] = {"ray intersection", WLS_WRITE},
    [WLS_EVENT_STORE] = {"store", 0},
    [WLS_EVENT_SCRATCH_STORE] = {"scratch store", 0},
    [WLS_EVENT_ATOMIC] = {"atomic", 0},
    [WLS_EVENT_LDS_DMA] = {"load into LDS", 0},
    [WLS_EVENT_INVALIDATE] = {"cache invalidate", 0},
    [WLS_EVENT_WRITE_BACK] = {"cache write-back", 0},
    [WLS_EVENT_FLAT_LOAD] = {"flat load", WLS_WRITE},
    [WLS_EVENT_FLAT_STORE] = {"flat store", 0},
    [WLS_EVENT_FLAT_LDS] = {"flat access", WLS_WRITE},
    [WLS_EVENT_LDS_READ] = {"LDS read", WLS_WRITE},
    [WLS_EVENT_LDS_WRITE] = {"LDS write", WLS_WRITE},
    [WLS_EVENT_GDS] = {"GDS access", WLS_WRITE},
    [WLS_EVENT_GWS] = {"global wave sync", WLS_WRITE},
    [WLS_EVENT_SCALAR] = {"scalar memory access", WLS_WRITE},
    [WLS_EVENT_MESSAGE] = {"message", 0},
    [WLS_EVENT_MESSAGE_RESULT] = {"message", WLS_WRITE},
    [WLS_EVENT_BARRIER_RESULT] = {"barrier signal", WLS_WRITE},
    [WLS_EVENT_EXPORT_COLOUR] = {"colour export", WLS_READ},
    [WLS_EVENT_EXPORT_DEPTH] = {"depth export", WLS_READ},
    [WLS_EVENT_EXPORT_POSITION] = {"position export", WLS_READ},
    [WLS_EVENT_EXPORT_PRIMITIVE] = {"primitive export", WLS_READ},
    [WLS_EVENT_EXPORT_DUAL_SOURCE] = {"dual-source export", WLS_READ},
    [WLS_EVENT_EXPORT_PARAMETER] = {"parameter export", WLS_READ},
    [WLS_EVENT_GDS_SOURCES] = {"GDS access", WLS_READ},
    [WLS_EVENT_LDS_DIRECT] = {"direct LDS load", WLS_WRITE},
    [WLS_EVENT_ASYNC_LOAD] = {"async load into LDS", 0},
    [WLS_EVENT_ASYNC_STORE] = {"async store from LDS", 0},
    [WLS_EVENT_TENSOR_LOAD] = {"tensor load into LDS", 0},
    [WLS_EVENT_TENSOR_STORE] = {"tensor store from LDS", 0},
    [WLS_EVENT_VECTOR_TRANSLATION] = {"vector address translation", WLS_READ},
    [WLS_EVENT_ATOMIC_TRANSLATION] = {"atomic address translation", WLS_READ},
    [WLS_EVENT_SCALAR_TRANSLATION] = {"scalar address translation", WLS_READ},
    [WLS_EVENT_ASYNC_TRANSLATION] = {"async address translation", WLS_READ},
    [WLS_EVENT_LDS_SOURCES] = {"LDS source read", WLS_READ},
    [WLS_EVENT_FLAT_SOURCES] = {"flat or global source read", WLS_READ},
    [WLS_EVENT_VMEM_SOURCES] = {"buffer or image source read", WLS_READ},
    [WLS_EVENT_VALU] = {"vector ALU operation", WLS_READ | WLS_WRITE},
    [WLS_EVENT_VALU_TRANS] = {"transcendental operation", WLS_READ | WLS_WRITE},
    [WLS_EVENT_VALU_DOUBLE] = {"double-precision operation", WLS_READ | WLS_WRITE},
    [WLS_EVENT_VALU_MATRIX] = {"matrix operation", WLS_READ | WLS_WRITE},
    [WLS_EVENT_MAYBE_LOAD] = {"possible load", 0},
    [WLS_EVENT_MAYBE_STORE] = {"possible store", 0},
    [WLS_EVENT_MAYBE_LDS] = {"possible LDS access", 0},
    [WLS_EVENT_MAYBE_ASYNC] = {"possible async transfer", 0},
    [WLS_EVENT_MAYBE_TENSOR] = {"possible tensor transfer", 0},
    [WLS_EVENT_MAYBE_TRANSLATION] = {"possible address translation", 0},
    [WLS_EVENT_CALLER] = {"work of the caller", 0},
};

const char *wls_event_name(wls_event_kind kind)
{
    return kinds[kind].name;
}

unsigned wls_event_holds(wls_event_kind kind)
{
    return kinds[kind].holds;
}

wls_flat_policy wls_choose_flat_policy(const wls_function *function, wls_setting flat_is_global)
{
    if (flat_is_global != WLS_UNSPECIFIED)
        return flat_is_global == WLS_ON ? WLS_FLAT_GLOBAL : WLS_FLAT_GENERIC;
    bool global = wls_target_in(&function->target, WLS_LACKS_GLOBAL_ENCODING) ||
                  function->descriptor.split_groups;
    return global ? WLS_FLAT_GLOBAL : WLS_FLAT_GENERIC;
}

void wls_init_event_model(wls_event_model *model, const wls_function *function,
                          wls_flat_policy flat)
{
    *model = (wls_event_model){.flat_is_global = flat == WLS_FLAT_GLOBAL};
    wls_event *events = model->events;
    for (size_t i = 0; i < WLS_COUNT_OF(event_rows); i++) {
        const event_row *row = &event_rows[i];
        if (wls_target_in(&function->target, row->families))
            events[row->kind] =
                (wls_event){(uint8_t)row->kind, (uint8_t)row->counter, (uint8_t)row->order, 1};
    }
    events[WLS_EVENT_CALLER].order = WLS_UNORDERED;
    for (unsigned kind = WLS_EVENT_SAMPLE; kind <= WLS_EVENT_BVH; kind++)
        if (function->descriptor.memory_ordered && events[kind].counter == WLS_CNT_LOAD)
            events[kind].order = WLS_EVENT_LOAD;
    if (flat == WLS_FLAT_DISTRUSTED)
        for (unsigned kind = WLS_EVENT_FLAT_LOAD; kind <= WLS_EVENT_FLAT_LDS; kind++)
            events[kind].order = WLS_UNORDERED;
}

static void add(const wls_event_model *model, wls_events *events, wls_event_kind kind)
{
    if (model->events[kind].increment == 0)
        return;
    assert(events->count < WLS_COUNT_OF(events->items));
    events->items[events->count++] = model->events[kind];
}

static void count_last_twice(wls_events *events)
{
    if (events->count)
        events->items[events->count - 1].increment = 2;
}

static wls_event_kind cache_control_kind(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_BUFFER_INV:
    case WLS_OP_GLOBAL_INV:
        return WLS_EVENT_INVALIDATE;
    case WLS_OP_BUFFER_WBL2:
        return WLS_EVENT_WRITE_BACK;
    case WLS_OP_GLOBAL_WB:
    case WLS_OP_GLOBAL_WBINV:
        /* With no scope it has no cache to write, and only counts as a store does. Compilers open
         * gfx1250's kernels with one (llvm-project PR 208467). */
        return operation->modifiers & WLS_MOD_SCOPED ? WLS_EVENT_WRITE_BACK : WLS_EVENT_STORE;
    default: /* LLVM does not count the older invalidates */
        return WLS_EVENT_MAYBE_LOAD;
    }
}

static wls_event_kind tensor_kind(const wls_operation *operation)
{
    switch (operation->mnemonic) {
    case WLS_OP_TENSOR_LOAD_TO_LDS:
        return WLS_EVENT_TENSOR_LOAD;
    case WLS_OP_TENSOR_STORE_FROM_LDS:
        return WLS_EVENT_TENSOR_STORE;
    default:
        return WLS_EVENT_MAYBE_TENSOR;
    }
}

static wls_event_kind access_kind(const wls_operation *operation)
{
    if (wls_has(operation, WLS_IS_LDS_DMA))
        return wls_has(operation, WLS_STORES) ? WLS_EVENT_STORE : WLS_EVENT_LDS_DMA;
    if (wls_has(operation, WLS_STORES) && !wls_has(operation, WLS_RETURNS)) {
        if (wls_has(operation, WLS_IS_ATOMIC))
            return WLS_EVENT_ATOMIC;
        return operation->encoding == WLS_SCRATCH ? WLS_EVENT_SCRATCH_STORE : WLS_EVENT_STORE;
    }
    if (wls_has(operation, WLS_IS_BVH))
        return WLS_EVENT_BVH;
    return wls_has(operation, WLS_IS_SAMPLE) ? WLS_EVENT_SAMPLE : WLS_EVENT_LOAD;
}

static void add_access(const wls_event_model *model, const wls_operation *operation,
                       wls_events *events)
{
    wls_event_kind kind = access_kind(operation);
    if (wls_has(operation, WLS_IS_ASYNC)) {
        bool load = kind == WLS_EVENT_LDS_DMA;
        add(model, events, load ? WLS_EVENT_ASYNC_LOAD : WLS_EVENT_ASYNC_STORE);
        add(model, events, load ? WLS_EVENT_MAYBE_LOAD : WLS_EVENT_MAYBE_STORE);
    } else if (operation->encoding != WLS_FLAT) {
        add(model, events, kind);
    } else if (model->flat_is_global) {
        add(model, events, kind);
        add(model, events, WLS_EVENT_MAYBE_LDS);
    } else {
        add(model, events, kind == WLS_EVENT_LOAD ? WLS_EVENT_FLAT_LOAD : WLS_EVENT_FLAT_STORE);
        add(model, events, WLS_EVENT_FLAT_LDS);
    }
}

static void add_vmem(const wls_event_model *model, const wls_operation *operation, bool expert,
                     wls_events *events)
{
    if (wls_has(operation, WLS_IS_CACHE_CONTROL)) {
        add(model, events, cache_control_kind(operation));
        add(model, events, WLS_EVENT_MAYBE_TRANSLATION);
    } else if (operation->encoding == WLS_TENSOR) {
        add(model, events, tensor_kind(operation));
        add(model, events, WLS_EVENT_MAYBE_TRANSLATION);
    } else if (wls_has(operation, WLS_IS_PREFETCH)) {
        add(model, events, WLS_EVENT_MAYBE_TRANSLATION);
    } else {
        add_access(model, operation, events);
        add(model, events,
            wls_has(operation, WLS_IS_ASYNC)    ? WLS_EVENT_ASYNC_TRANSLATION
            : wls_has(operation, WLS_IS_ATOMIC) ? WLS_EVENT_ATOMIC_TRANSLATION
                                                : WLS_EVENT_VECTOR_TRANSLATION);
    }
    /* A tensor instruction reads no VGPR, and LLVM 22 does not count it on vm_vsrc. */
    if (expert && operation->encoding != WLS_TENSOR) {
        bool flat = operation->encoding == WLS_FLAT || operation->encoding == WLS_GLOBAL ||
                    operation->encoding == WLS_SCRATCH;
        add(model, events, flat ? WLS_EVENT_FLAT_SOURCES : WLS_EVENT_VMEM_SOURCES);
    }
}

static void add_ds(const wls_event_model *model, const wls_operation *operation, bool expert,
                   wls_events *events)
{
    if (wls_has(operation, WLS_IS_GDS)) {
        bool sync =
            wls_has(operation, WLS_IS_GWS) || operation->mnemonic == WLS_OP_DS_ORDERED_COUNT;
        add(model, events, sync ? WLS_EVENT_GWS : WLS_EVENT_GDS);
        add(model, events, WLS_EVENT_GDS_SOURCES);
    } else if (wls_has(operation, WLS_IS_ASYNC)) {
        add(model, events, WLS_EVENT_MAYBE_ASYNC);
    } else {
        add(model, events,
            wls_has(operation, WLS_STORES) ? WLS_EVENT_LDS_WRITE : WLS_EVENT_LDS_READ);
    }
    if (expert)
        add(model, events, WLS_EVENT_LDS_SOURCES);
}

static void add_smem(const wls_event_model *model, const wls_operation *operation,
                     wls_events *events)
{
    add(model, events, WLS_EVENT_SCALAR);
    /* A fetch of two dwords or more counts twice (ROCm/rocm-systems PR 10925). */
    const wls_operand *result = wls_find_operand(operation, WLS_ROLE_DST);
    if (operation->access_bytes > 4 ||
        (result && (result->use & WLS_WRITE) && result->registers.count > 1))
        count_last_twice(events);
    add(model, events, WLS_EVENT_SCALAR_TRANSLATION);
}

static void add_salu(const wls_event_model *model, const wls_operation *operation,
                     wls_events *events)
{
    if (wls_has(operation, WLS_IS_MESSAGE))
        add(model, events,
            wls_has(operation, WLS_RETURNS) ? WLS_EVENT_MESSAGE_RESULT : WLS_EVENT_MESSAGE);
    else if (operation->mnemonic == WLS_OP_S_GET_BARRIER_STATE)
        add(model, events, WLS_EVENT_SCALAR);
    else if (operation->mnemonic == WLS_OP_S_BARRIER_SIGNAL_ISFIRST ||
             operation->mnemonic == WLS_OP_S_BARRIER_LEAVE)
        add(model, events, WLS_EVENT_BARRIER_RESULT);
}

static void add_valu(const wls_event_model *model, const wls_operation *operation,
                     wls_events *events)
{
    /* A WMMA with 32-bit inputs runs on the ordinary ALU (isXDLWMMA in LLVM's SIInstrInfo.cpp). */
    if (wls_has(operation, WLS_IS_MATRIX | WLS_IS_DOT) &&
        operation->mnemonic != WLS_OP_V_WMMA_F32_16X16X4_F32)
        add(model, events, WLS_EVENT_VALU_MATRIX);
    else if (wls_has(operation, WLS_IS_TRANS))
        add(model, events, WLS_EVENT_VALU_TRANS);
    else if (wls_has(operation, WLS_IS_DOUBLE))
        add(model, events, WLS_EVENT_VALU_DOUBLE);
    else
        add(model, events, WLS_EVENT_VALU);
    /* A scaled matrix instruction issues as two (LLVM SIInsertWaitcnts.cpp). */
    if (wls_has(operation, WLS_IS_MATRIX) && wls_find_operand(operation, WLS_ROLE_SCALE))
        count_last_twice(events);
}

/* By the export's target number (LLVM SIDefines.h). */
static wls_event_kind export_kind(const wls_operation *operation)
{
    unsigned target = wls_immediate_field(operation);
    if (target >= 32)
        return WLS_EVENT_EXPORT_PARAMETER;
    if (target >= 21)
        return WLS_EVENT_EXPORT_DUAL_SOURCE;
    if (target == 20)
        return WLS_EVENT_EXPORT_PRIMITIVE;
    if (target >= 12)
        return WLS_EVENT_EXPORT_POSITION;
    return target == 8 ? WLS_EVENT_EXPORT_DEPTH : WLS_EVENT_EXPORT_COLOUR;
}

void wls_events_of(const wls_event_model *model, const wls_operation *operation, bool expert,
                   wls_events *events)
{
    events->count = 0;
    if (wls_has(operation, WLS_IS_VALU)) {
        if (expert)
            add_valu(model, operation, events);
    } else if (wls_has(operation, WLS_IS_SALU)) {
        add_salu(model, operation, events);
    } else if (wls_has(operation, WLS_IS_VMEM)) {
        add_vmem(model, operation, expert, events);
    } else if (wls_has(operation, WLS_IS_DS)) {
        add_ds(model, operation, expert, events);
    } else if (wls_has(operation, WLS_IS_SMEM)) {
        add_smem(model, operation, events);
    } else if (wls_has(operation, WLS_IS_LDSDIR)) {
        add(model, events, WLS_EVENT_LDS_DIRECT);
    } else {
        add(model, events, export_kind(operation));
    }
}
