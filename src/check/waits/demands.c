/* Which of the events in flight stand in the way of an instruction, and under which rule. */
#include "check/waits/tracker_parts.h"
#include "input/image_address.h"
#include "isa/features.h"

enum {
    HALVES = WLS_LOW_HALF | WLS_HIGH_HALF,
    MESSAGE_GS_DONE = 3,
    MESSAGE_RELEASE_VGPRS = 3,
    NO_RULE = WLS_WAIT_RULE_COUNT,
};

/* A rule, and for WLS_RULE_DISPUTED the reason. */
typedef struct verdict {
    unsigned rule;
    const char *dispute;
} verdict;

static const char *const doubt_notes[] = {
    [WLS_DOUBT_FLAT] = "LLVM and Mesa trust only a wait for zero while a flat access is pending",
    [WLS_DOUBT_DRAIN] = "a barrier, message or jump in between drains xcnt, but LLVM 22 does not "
                        "rely on that",
    [WLS_DOUBT_TRANSLATION] = "LLVM takes the translation to be over once a later access has "
                              "overwritten one of its sources, but no other source says so",
    [WLS_DOUBT_ASYNC_SOURCE] = "an async transfer is translated like any other access, but LLVM "
                               "does not wait on xcnt for it",
    [WLS_DOUBT_CACHE_CONTROL] = "LLVM counts a cache operation on vm_vsrc, though it reads no VGPR",
    [WLS_DOUBT_WIDE_COMPARE] =
        "the wait counts on a 64-bit integer compare to finish in order with "
        "ordinary VALUs, as LLVM 22 does but later versions do not",
};

static verdict disputed(const char *dispute)
{
    return (verdict){WLS_RULE_DISPUTED, dispute};
}

static bool target_in(const wls_tracker *tracker, wls_families families)
{
    return wls_target_in(&tracker->function->target, families);
}

/* Of the instruction at hand; WLS_EVENT_KIND_COUNT if it raises no event. */
static unsigned own_kind(const wls_tracker *tracker)
{
    return tracker->events.count ? tracker->events.items[0].kind : WLS_EVENT_KIND_COUNT;
}

static const wls_operation *producer_of(const wls_tracker *tracker, const wls_pending_event *record)
{
    return wls_operation_at(tracker->function, record->instruction);
}

/* Returns the new demand, or NULL if the rule has no quarrel with this record. */
static wls_demand *demand(wls_tracker *tracker, const wls_pending_event *record, verdict found)
{
    if (found.rule == NO_RULE)
        return NULL;
    if (record->age == WLS_PRESUMED_DONE) {
        const wls_wait_rule *rule = &wls_wait_rules[found.rule];
        if (rule->weight != WLS_WEIGHT_ERROR && !rule->cautious)
            return NULL;
        found = record->doubt == WLS_DOUBT_BACK_PRESSURE ? (verdict){WLS_RULE_BACK_PRESSURE, NULL}
                                                         : disputed(doubt_notes[record->doubt]);
    }
    wls_demand made = {.record = *record,
                       .rule = found.rule,
                       .weight = wls_wait_rules[found.rule].weight,
                       .note = found.dispute};
    if (record->age == WLS_PRESUMED_DONE && record->doubt == WLS_DOUBT_WIDE_COMPARE &&
        (record->use & WLS_WRITE))
        made.weight = WLS_WEIGHT_WARNING;
    if (found.rule == WLS_RULE_EXPERT_VALU_SOURCE &&
        wls_has(producer_of(tracker, record), WLS_IS_WMMA))
        made.weight = WLS_WEIGHT_ERROR;
    made.wary_count = (uint8_t)tracker->scheme->proof(tracker, record, record->wary_age);
    made.count = (uint8_t)tracker->scheme->proof(tracker, record, wls_age_of(record));
    WLS_PUSH(tracker->arena, &tracker->demands, made);
    return &tracker->demands.items[tracker->demands.count - 1];
}

/* ---- Registers ---- */

static bool is_point_sample(const wls_operation *operation)
{
    return operation->mnemonic == WLS_OP_IMAGE_SAMPLE ||
           operation->mnemonic == WLS_OP_IMAGE_SAMPLE_L ||
           operation->mnemonic == WLS_OP_IMAGE_SAMPLE_LZ;
}

/* The processors that may run a point sample as a plain load. Not all of their family do (LLVM
 * AMDGPU.td, FeaturePointSampleAccel). */
static const struct {
    const char *processor;
    verdict verdict;
} point_sample_rows[] = {
    {"gfx1150", {WLS_RULE_OVERWRITE, NULL}},
    {"gfx1151", {WLS_RULE_OVERWRITE, NULL}},
    {"gfx1152", {WLS_RULE_OVERWRITE, NULL}},
    {"gfx11-generic",
     {WLS_RULE_DISPUTED, "gfx1150 may run a point sample as a plain load, but LLVM does not allow "
                         "for that in generic code"}},
};

static verdict judge_point_sample(const wls_tracker *tracker)
{
    for (size_t i = 0; i < WLS_COUNT_OF(point_sample_rows); i++)
        if (strcmp(point_sample_rows[i].processor, tracker->function->target.processor->name) == 0)
            return point_sample_rows[i].verdict;
    return (verdict){NO_RULE, NULL};
}

static bool in_other_half(const wls_pending_event *record, const wls_operand *operand)
{
    return (record->use & HALVES) && (operand->use & HALVES) &&
           !(record->use & operand->use & HALVES);
}

/* A vector load of that kind, not FLAT, writes a register that an older one has yet to write. */
static verdict judge_load_over_load(const wls_tracker *tracker, const wls_pending_event *record,
                                    const wls_operand *operand, unsigned kind)
{
    const wls_operation *producer = producer_of(tracker, record);
    /* If a flat load went to LDS, its record on the other counter says so. */
    bool same_type = kind == (record->kind == WLS_EVENT_FLAT_LOAD ? WLS_EVENT_LOAD : record->kind);
    if (same_type && target_in(tracker, WLS_LOADS_WRITE_IN_ORDER)) {
        if (is_point_sample(tracker->operation) || is_point_sample(producer))
            return judge_point_sample(tracker);
        if (wls_is_ordered(wls_order_of(tracker, record)))
            return (verdict){NO_RULE, NULL};
    }
    if (producer->encoding == WLS_FLAT && target_in(tracker, WLS_HAS_ONE_VECTOR_QUEUE))
        return disputed("a flat load may be out of order, but LLVM does not wait on vmcnt before "
                        "another load overwrites it");
    if (same_type && in_other_half(record, operand))
        return disputed("LLVM 22 waits between loads into the two halves of a register, but later "
                        "versions and Mesa do not");
    return (verdict){WLS_RULE_OVERWRITE, NULL};
}

/* The instruction writes, and does not read, a register that a load has yet to write. */
static verdict judge_overwrite(const wls_tracker *tracker, const wls_pending_event *record,
                               const wls_operand *operand)
{
    const uint64_t lds = WLS_KIND_BIT(WLS_EVENT_LDS_READ) | WLS_KIND_BIT(WLS_EVENT_LDS_WRITE);
    const uint64_t loads = WLS_KIND_BIT(WLS_EVENT_LOAD) | WLS_KIND_BIT(WLS_EVENT_SAMPLE) |
                           WLS_KIND_BIT(WLS_EVENT_BVH) | WLS_KIND_BIT(WLS_EVENT_FLAT_LOAD);
    unsigned kind = own_kind(tracker);
    if ((WLS_KIND_BIT(kind) & lds) && (WLS_KIND_BIT(record->kind) & lds))
        return disputed("LLVM waits between two LDS reads into one register, but Mesa does not");
    if ((WLS_KIND_BIT(kind) & loads) && (WLS_KIND_BIT(record->kind) & loads) &&
        tracker->operation->encoding != WLS_FLAT)
        return judge_load_over_load(tracker, record, operand, kind);
    return (verdict){WLS_RULE_OVERWRITE, NULL};
}

static verdict judge_translation(const wls_tracker *tracker, const wls_pending_event *record)
{
    /* A later vector access is translated after this one, and only then writes its result. */
    if (record->kind != WLS_EVENT_SCALAR_TRANSLATION && wls_has(tracker->operation, WLS_IS_VMEM))
        return (verdict){NO_RULE, NULL};
    return (verdict){WLS_RULE_REPLAY, NULL};
}

/* The operand and the record share a register, and one of them writes it. */
static verdict judge_conflict(const wls_tracker *tracker, const wls_pending_event *record,
                              const wls_operand *operand)
{
    bool alu_or_source = record->counter == WLS_CNT_VA_VDST || !(record->use & WLS_WRITE);
    if (alu_or_source && in_other_half(record, operand))
        return (verdict){NO_RULE, NULL};
    switch (record->counter) {
    case WLS_CNT_VA_VDST:
        return (verdict){
            record->use & WLS_WRITE ? WLS_RULE_EXPERT_VALU : WLS_RULE_EXPERT_VALU_SOURCE, NULL};
    case WLS_CNT_VM_VSRC:
        return (verdict){WLS_RULE_EXPERT_SOURCE, NULL};
    case WLS_CNT_X:
        return judge_translation(tracker, record);
    default:
        if (!(record->use & WLS_WRITE))
            return (verdict){WLS_RULE_SOURCE, NULL};
        if (operand->use & WLS_READ)
            return (verdict){WLS_RULE_READ, NULL};
        return judge_overwrite(tracker, record, operand);
    }
}

/* Looks through the records that hold registers in one way: as results, or as sources. `guess`
 * is the rule that stands in for any other if the operand only may name them, or NO_RULE. */
static void demand_held(wls_tracker *tracker, const wls_operand *operand, wls_registers registers,
                        unsigned guess, unsigned held_as)
{
    /* Even in expert mode, the interlock from VALU to VALU stays on. */
    unsigned interlocked =
        wls_has(tracker->operation, WLS_IS_VALU) ? WLS_COUNTER_BIT(WLS_CNT_VA_VDST) : 0;
    bool held = (tracker->busy & interlocked) != 0;
    for (unsigned left = tracker->busy & ~interlocked; left;) {
        const wls_timeline *timeline = &tracker->timelines[wls_take_counter(&left)];
        for (uint32_t i = 0; i < timeline->count; i++) {
            const wls_pending_event *record = &timeline->items[i];
            if (!(record->use & held_as) || !wls_registers_overlap(record->registers, registers))
                continue;
            held = true;
            verdict found = judge_conflict(tracker, record, operand);
            if (guess != NO_RULE && found.rule != NO_RULE)
                found = (verdict){guess, NULL};
            wls_demand *made = demand(tracker, record, found);
            if (made) {
                made->registers = wls_registers_shared(record->registers, registers);
                made->reads = held_as == WLS_WRITE && (operand->use & WLS_READ);
            }
        }
    }
    if (!held)
        wls_refresh_shortcuts(tracker);
}

static void demand_registers(wls_tracker *tracker)
{
    const wls_operation *operation = tracker->operation;
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (!(operand->use & (WLS_READ | WLS_WRITE)))
            continue;
        bool indexed = wls_is_indexed(operation, operand, tracker->modes);
        unsigned guess = indexed ? WLS_RULE_INDEXED : NO_RULE;
        wls_registers registers =
            indexed ? wls_index_reach(operand->registers) : operand->registers;
        if (wls_has_any_register(&tracker->results, registers))
            demand_held(tracker, operand, registers, guess, WLS_WRITE);
        if ((operand->use & WLS_WRITE) && wls_has_any_register(&tracker->sources, registers))
            demand_held(tracker, operand, registers, guess, WLS_READ);
        if (operand->use & WLS_MAY_BE_LONGER)
            demand_held(tracker, operand, wls_rest_of_image_address(operation, operand),
                        WLS_RULE_IMAGE_ADDRESS, WLS_WRITE);
    }
}

/* ---- Whole kinds of event ---- */

static void demand_kinds(wls_tracker *tracker, wls_wait_rule_id rule, uint64_t kinds,
                         unsigned counters)
{
    if (!(tracker->kinds & kinds))
        return;
    uint64_t present = 0;
    for (unsigned left = tracker->busy; left;) {
        const wls_timeline *timeline = &tracker->timelines[wls_take_counter(&left)];
        for (uint32_t i = 0; i < timeline->count; i++) {
            const wls_pending_event *record = &timeline->items[i];
            present |= WLS_KIND_BIT(record->kind);
            if ((WLS_KIND_BIT(record->kind) & kinds) &&
                (WLS_COUNTER_BIT(record->counter) & counters))
                demand(tracker, record, (verdict){rule, NULL});
        }
    }
    tracker->kinds = present;
}

#define ALL_COUNTERS (~0u)
/* Cache operations touch no register, so LLVM 22 leaves them in flight where it drains the rest. */
#define DRAINED_KINDS (~(WLS_KIND_BIT(WLS_EVENT_INVALIDATE) | WLS_KIND_BIT(WLS_EVENT_WRITE_BACK)))

static bool touches_registers(const wls_operation *operation)
{
    for (unsigned i = 0; i < operation->operand_count; i++)
        if (operation->operands[i].use & (WLS_READ | WLS_WRITE))
            return true;
    return false;
}

static void demand_at_barrier(wls_tracker *tracker)
{
    unsigned mnemonic = tracker->operation->mnemonic;
    if (mnemonic != WLS_OP_S_BARRIER && mnemonic != WLS_OP_S_BARRIER_SIGNAL &&
        mnemonic != WLS_OP_S_BARRIER_SIGNAL_ISFIRST)
        return;
    if (target_in(tracker, WLS_DRAINS_FOR_BARRIER)) {
        demand_kinds(tracker, WLS_RULE_BARRIER, DRAINED_KINDS, ALL_COUNTERS);
        return;
    }
    demand_kinds(tracker, WLS_RULE_WRITE_AT_BARRIER, WLS_KIND_BIT(WLS_EVENT_LDS_WRITE),
                 ALL_COUNTERS);
    demand_kinds(tracker, WLS_RULE_TRANSFER_AT_BARRIER, WLS_TRANSFERS_TO_LDS, ALL_COUNTERS);
}

static void demand_at_message(wls_tracker *tracker)
{
    unsigned message = wls_immediate_field(tracker->operation);
    if (target_in(tracker, WLS_HAS_GS_DONE) && (message & 0xf) == MESSAGE_GS_DONE)
        demand_kinds(tracker, WLS_RULE_GS_DONE, DRAINED_KINDS, WLS_COUNTER_BIT(WLS_CNT_LOAD));
    if (target_in(tracker, WLS_HAS_VGPR_RELEASE) && (message & 0xff) == MESSAGE_RELEASE_VGPRS)
        demand_kinds(tracker, WLS_RULE_SCRATCH_RELEASE, WLS_KIND_BIT(WLS_EVENT_SCRATCH_STORE),
                     ALL_COUNTERS);
}

/* Whether the access could be the one by which an acquire reads its flag. */
static bool may_acquire(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_VMEM) && wls_has(operation, WLS_LOADS) &&
           (wls_has(operation, WLS_IS_ATOMIC) ||
            (operation->modifiers & (WLS_MOD_GLC | WLS_MOD_SC1 | WLS_MOD_SCOPED)));
}

static void demand_at_invalidate(wls_tracker *tracker)
{
    for (unsigned left =
             tracker->busy & (WLS_COUNTER_BIT(WLS_CNT_LOAD) | WLS_COUNTER_BIT(WLS_CNT_STORE));
         left;) {
        const wls_timeline *timeline = &tracker->timelines[wls_take_counter(&left)];
        for (uint32_t i = 0; i < timeline->count; i++) {
            const wls_pending_event *record = &timeline->items[i];
            if (record->kind != WLS_EVENT_CALLER && may_acquire(producer_of(tracker, record)))
                demand(tracker, record, (verdict){WLS_RULE_ACQUIRE, NULL});
        }
    }
    if (own_kind(tracker) != WLS_EVENT_INVALIDATE &&
        tracker->operation->mnemonic != WLS_OP_BUFFER_INVL2)
        demand_kinds(tracker, WLS_RULE_INVALIDATE, DRAINED_KINDS, WLS_COUNTER_BIT(WLS_CNT_LOAD));
}

/* A replay starts from the access that faulted and runs all later ones again, an atomic too. */
static void demand_at_atomic(wls_tracker *tracker)
{
    const wls_timeline *timeline = &tracker->timelines[WLS_CNT_X];
    for (uint32_t i = 0; i < timeline->count; i++) {
        const wls_pending_event *record = &timeline->items[i];
        if (wls_order_of(tracker, record) != WLS_EVENT_VECTOR_TRANSLATION)
            continue;
        verdict found = {WLS_RULE_ATOMIC_REPLAY, NULL};
        if (record->kind == WLS_EVENT_ATOMIC_TRANSLATION)
            found = disputed("LLVM waits on xcnt between two atomics, but hipBLASLt does not");
        wls_demand *made = demand(tracker, record, found);
        if (made && made->weight == WLS_WEIGHT_ERROR &&
            tracker->operation->encoding == WLS_BUFFER) {
            made->weight = WLS_WEIGHT_WARNING;
            made->note = "hipBLASLt waits before a buffer atomic too, but LLVM 22 does not";
        }
    }
}

static void demand_at_memory(wls_tracker *tracker)
{
    const wls_operation *operation = tracker->operation;
    unsigned kind = own_kind(tracker);
    if (kind == WLS_EVENT_GWS)
        demand_kinds(tracker, WLS_RULE_WAVE_SYNC, WLS_KIND_BIT(WLS_EVENT_GDS), ALL_COUNTERS);
    if (!wls_has(operation, WLS_IS_VMEM))
        return;
    if (wls_has(operation, WLS_IS_ATOMIC))
        demand_at_atomic(tracker);
    if (wls_has(operation, WLS_IS_CACHE_CONTROL)) {
        if (kind != WLS_EVENT_WRITE_BACK && kind != WLS_EVENT_STORE)
            demand_at_invalidate(tracker);
    } else if (wls_has(operation, WLS_STORES) && operation->encoding != WLS_SCRATCH) {
        demand_kinds(tracker, WLS_RULE_WRITE_BACK, WLS_KIND_BIT(WLS_EVENT_WRITE_BACK),
                     ALL_COUNTERS);
    }
}

static void demand_at_scalar(wls_tracker *tracker)
{
    const wls_operation *operation = tracker->operation;
    if (tracker->function->instructions[tracker->instruction].flow == WLS_FLOW_RETURN)
        demand_kinds(tracker, WLS_RULE_RETURN, DRAINED_KINDS,
                     WLS_CALLEE_COUNTERS | WLS_EXPERT_COUNTERS);
    else if (wls_has(operation, WLS_IS_BARRIER))
        demand_at_barrier(tracker);
    else if (wls_has(operation, WLS_IS_MESSAGE))
        demand_at_message(tracker);
    else if (operation->mnemonic == WLS_OP_S_ALLOC_VGPR &&
             operation->operands[0].kind == WLS_OPERAND_CONSTANT &&
             operation->operands[0].value == 0)
        demand_kinds(tracker, WLS_RULE_SCRATCH_RELEASE, WLS_KIND_BIT(WLS_EVENT_SCRATCH_STORE),
                     ALL_COUNTERS);
}

/* The wait after a GWS instruction must be for zero, however old it is. */
static void demand_after_wave_sync(wls_tracker *tracker)
{
    uint32_t first = tracker->demands.count;
    demand_kinds(tracker, WLS_RULE_WAVE_SYNC, WLS_KIND_BIT(WLS_EVENT_GWS), ALL_COUNTERS);
    for (uint32_t i = first; i < tracker->demands.count; i++)
        tracker->demands.items[i].count = tracker->demands.items[i].wary_count = 0;
}

void wls_find_demands(wls_tracker *tracker)
{
    const wls_operation *operation = tracker->operation;
    tracker->demands.count = 0;
    if (!tracker->busy || wls_has(operation, WLS_IS_WAIT) || wls_is_skipped(tracker))
        return;
    if ((tracker->kinds & WLS_KIND_BIT(WLS_EVENT_CALLER)) &&
        (touches_registers(operation) || wls_has(operation, WLS_IS_CONTROL | WLS_IS_BARRIER)))
        demand_kinds(tracker, WLS_RULE_ENTRY, WLS_KIND_BIT(WLS_EVENT_CALLER), ALL_COUNTERS);
    if (tracker->kinds & WLS_KIND_BIT(WLS_EVENT_GWS))
        demand_after_wave_sync(tracker);
    demand_registers(tracker);
    if (wls_has(operation, WLS_IS_VMEM | WLS_IS_DS))
        demand_at_memory(tracker);
    else if (wls_has(operation, WLS_IS_SALU))
        demand_at_scalar(tracker);
}

bool wls_tracker_needs(wls_tracker *tracker, uint32_t instruction, wls_needs *needs)
{
    wls_arrive(tracker, instruction);
    wls_find_demands(tracker);
    if (tracker->demands.count == 0)
        return false;
    *needs = (wls_needs){0};
    for (uint32_t i = 0; i < tracker->demands.count; i++) {
        const wls_demand *demand = &tracker->demands.items[i];
        const wls_wait_rule *rule = &wls_wait_rules[demand->rule];
        wls_counter_id counter = demand->record.counter;
        if (demand->weight == WLS_WEIGHT_ERROR)
            wls_wait_require(&needs->required, counter, demand->count);
        if (rule->weight == WLS_WEIGHT_ERROR || rule->cautious)
            wls_wait_require(&needs->cautious, counter, demand->wary_count);
        if (demand->weight == WLS_WEIGHT_WARNING)
            wls_wait_require(&needs->hinted, counter, demand->count);
    }
    return true;
}
