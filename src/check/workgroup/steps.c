#include "check/workgroup/steps.h"

#include "analysis/effects.h"
#include "base/bits.h"
#include "isa/register_set.h"

typedef struct lister {
    wls_group *group;
    wls_event_model model;
    const uint8_t *modes;
    uint64_t orders;       /* a bit for each ordered class that has an LDS access */
    const uint64_t *polls; /* reads of LDS that a loop spins on */
    uint32_t *first_probe; /* for each instruction */
    WLS_LIST(wls_probe) probes;
    WLS_LIST(wls_group_step) steps;
    uint32_t block_start, access_count;
} lister;

static unsigned use_of(const wls_group *group, const wls_operation *operation)
{
    return operation->encoding != WLS_FLAT || group->census.counts_flat ? wls_lds_use_of(operation)
                                                                        : 0;
}

/* ---- Flags in LDS ---- */

static bool waits_on_memory(const wls_group *group, uint32_t first, uint32_t end)
{
    wls_register_set loaded = {0};
    for (int trip = 0; trip < 2; trip++)
        for (uint32_t i = first; i < end; i++) {
            const wls_operation *operation = wls_operation_at(group->function, i);
            wls_effect_list effects;
            wls_effects_at(group->analyses, i, &effects);
            bool depends = use_of(group, operation) & WLS_READS_LDS;
            WLS_EACH_EFFECT (effect, &effects, WLS_READS)
                depends |= wls_has_any_register(&loaded, effect->registers);
            uint32_t target = group->function->instructions[i].target;
            if (depends && wls_has(operation, WLS_IS_CONDITIONAL) &&
                (target <= first || target >= end))
                return true;
            WLS_EACH_EFFECT (effect, &effects, WLS_MAY_WRITE) {
                if (depends)
                    wls_add_registers(&loaded, effect->registers);
                else if (effect->how & WLS_SURELY_WRITES)
                    wls_remove_registers(&loaded, effect->registers);
            }
        }
    return false;
}

/* Whether it looks at the same place on every trip. Its register may be set afresh for each. */
static bool stays_put(const wls_group *group, uint32_t read, uint32_t first, uint32_t end)
{
    wls_registers address = {
        (uint16_t)wls_lds_address_register(wls_operation_at(group->function, read)), 1};
    if (wls_lds_address_register(wls_operation_at(group->function, read)) == WLS_NONE)
        return true;
    for (uint32_t i = first; i < end; i++) {
        const wls_operation *operation = wls_operation_at(group->function, i);
        wls_effect_list effects;
        wls_effects_at(group->analyses, i, &effects);
        if (operation->mnemonic != WLS_OP_V_MOV_B32 && !use_of(group, operation) &&
            wls_affects(&effects, WLS_MAY_WRITE, address))
            return false;
    }
    return true;
}

/* A short loop with no barrier, whose exit depends on what it reads from one place in LDS, may be
 * waiting for another wave. */
static void find_poll(const lister *l, uint32_t first, uint32_t end, uint64_t *polls)
{
    uint32_t read = WLS_NONE;
    for (uint32_t i = end; i-- > first;) {
        const wls_operation *operation = wls_operation_at(l->group->function, i);
        if (wls_has(operation, WLS_IS_BARRIER) || use_of(l->group, operation) == WLS_WRITES_LDS)
            return;
        read = use_of(l->group, operation) & WLS_READS_LDS ? i : read;
    }
    if (read == WLS_NONE || !waits_on_memory(l->group, first, end))
        return;
    for (uint32_t i = read; i < end; i++)
        if (use_of(l->group, wls_operation_at(l->group->function, i)) &&
            !stays_put(l->group, i, first, end))
            return;
    wls_set_bit(polls, read);
}

static const uint64_t *find_polls(const lister *l)
{
    enum {
        LONGEST_POLL = 48 /* instructions */
    };
    const wls_cfg *cfg = l->group->pass->cfg;
    uint64_t *polls = wls_new_bits(l->group->arena, cfg->function->instruction_count);
    for (const wls_edge *edge = cfg->edges; edge < cfg->edges + cfg->edge_count; edge++) {
        uint32_t first = cfg->blocks[edge->to].first, end = cfg->blocks[edge->from].end;
        if (first < end && end - first <= LONGEST_POLL)
            find_poll(l, first, end, polls);
    }
    return polls;
}

/* ---- Probes ---- */

static void add_probe(lister *l, uint32_t instruction, unsigned number, bool splits)
{
    WLS_PUSH(l->group->arena, &l->probes, (wls_probe){instruction, (uint16_t)number, splits});
}

/* What it stores, and where in memory it loads from. */
static void probe_sources(lister *l, uint32_t instruction, const wls_operation *operation)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if (!(operand->use & WLS_READ) || (operand->use & WLS_HIDDEN))
            continue;
        for (unsigned n = 0; n < operand->registers.count; n++)
            add_probe(l, instruction, operand->registers.first + n, false);
    }
}

static void list_probes(lister *l, const uint64_t *sources)
{
    const wls_function *function = l->group->function;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (!wls_has(operation, WLS_IS_DS | WLS_IS_VMEM | WLS_IS_SALU))
            continue;
        l->first_probe[i] = l->probes.count;
        if (use_of(l->group, operation)) {
            wls_probe probes[WLS_MOST_FOOTPRINT_PROBES];
            for (unsigned n = 0, count = wls_footprint_probes(function, i, probes); n < count; n++)
                add_probe(l, i, probes[n].number, probes[n].splits);
            wls_events events;
            wls_events_of(&l->model, operation, false, &events);
            for (unsigned n = 0; n < events.count; n++)
                l->orders |= UINT64_C(1) << events.items[n].order;
        } else if (wls_has(operation, WLS_IS_BARRIER) ||
                   operation->mnemonic == WLS_OP_S_BARRIER_INIT ||
                   operation->mnemonic == WLS_OP_S_BARRIER_JOIN) {
            if (wls_find_use(operation, WLS_READ, (wls_registers){WLS_M0, 1}))
                add_probe(l, i, WLS_M0, true);
        }
        if (sources && wls_has_bit(sources, i))
            probe_sources(l, i, operation);
    }
}

/* ---- Steps ---- */

static wls_group_step *add_step(lister *l, wls_group_step_kind kind, uint32_t instruction)
{
    WLS_PUSH(l->group->arena, &l->steps,
             (wls_group_step){.instruction = instruction,
                              .kind = (uint8_t)kind,
                              .first_probe = l->first_probe[instruction],
                              .access = l->access_count});
    return &l->steps.items[l->steps.count - 1];
}

static void add_event(lister *l, uint32_t instruction, const wls_event *event)
{
    /* One that VSKIP may leave out cannot be relied on to push older ones through. */
    if (!wls_is_ordered(event->order) || !(l->orders >> event->order & 1) ||
        (l->modes[instruction] & WLS_MAY_SKIP))
        return;
    wls_group_step *last =
        l->steps.count > l->block_start ? &l->steps.items[l->steps.count - 1] : NULL;
    if (!last || last->kind != WLS_STEP_EVENTS || last->order != event->order ||
        last->count == UINT8_MAX)
        last = add_step(l, WLS_STEP_EVENTS, instruction);
    last->order = event->order;
    last->count++;
}

static void add_memory_steps(lister *l, uint32_t instruction, const wls_operation *operation)
{
    wls_events events;
    wls_events_of(&l->model, operation, false, &events);
    unsigned use = use_of(l->group, operation);
    /* The LDS half of a flat access is its second event. */
    unsigned own = !use ? WLS_NONE : operation->encoding == WLS_FLAT;
    bool arrives = wls_has(operation, WLS_IS_DS) && wls_has(operation, WLS_IS_ASYNC);
    if (wls_has_bit(l->polls, instruction) || arrives)
        add_step(l, WLS_STEP_HANDSHAKE, instruction);
    for (unsigned i = 0; i < events.count; i++) {
        if (i != own) {
            add_event(l, instruction, &events.items[i]);
            continue;
        }
        wls_group_step *step = add_step(l, WLS_STEP_ACCESS, instruction);
        step->counter = events.items[i].counter;
        step->order = events.items[i].order;
        l->access_count++;
    }
    if ((use & WLS_LDS_ATOMIC) && wls_has(operation, WLS_RETURNS))
        add_step(l, WLS_STEP_HANDSHAKE, instruction);
}

static void add_scalar_steps(lister *l, uint32_t instruction, const wls_operation *operation)
{
    /* A callee waits for these as it starts (LLVM SIInsertWaitcnts.cpp). */
    static const wls_wait at_call = {.counters = 1u << WLS_CNT_LOAD | 1u << WLS_CNT_DS};
    switch (operation->mnemonic) {
    case WLS_OP_S_BARRIER:
        add_step(l, WLS_STEP_SIGNAL, instruction);
        add_step(l, WLS_STEP_AWAIT, instruction);
        break;
    case WLS_OP_S_BARRIER_SIGNAL:
    case WLS_OP_S_BARRIER_SIGNAL_ISFIRST:
        add_step(l, WLS_STEP_SIGNAL, instruction);
        break;
    case WLS_OP_S_BARRIER_WAIT:
        add_step(l, WLS_STEP_AWAIT, instruction);
        break;
    case WLS_OP_S_BARRIER_JOIN:
        add_step(l, WLS_STEP_JOIN, instruction);
        break;
    case WLS_OP_S_BARRIER_INIT:
        add_step(l, WLS_STEP_INIT, instruction);
        break;
    case WLS_OP_S_BARRIER_LEAVE:
        add_step(l, WLS_STEP_HANDSHAKE, instruction);
        break;
    default:
        if (l->group->function->instructions[instruction].flow == WLS_FLOW_CALL) {
            add_step(l, WLS_STEP_WAIT, instruction)->wait = &at_call;
            add_step(l, WLS_STEP_HANDSHAKE, instruction);
        }
    }
}

static void add_steps(lister *l, uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(l->group->function, instruction);
    if (l->group->given && l->group->given[instruction])
        add_step(l, WLS_STEP_WAIT, instruction)->wait = l->group->given[instruction];
    if (operation->wait && (operation->wait->counters & ((1u << WLS_FIRST_DEPCTR) - 1)))
        add_step(l, WLS_STEP_WAIT, instruction)->wait = operation->wait;
    if (wls_has(operation, WLS_IS_SALU))
        add_scalar_steps(l, instruction, operation);
    else if (wls_has(operation, WLS_IS_DS | WLS_IS_VMEM) && (l->modes[instruction] & WLS_MAY_ISSUE))
        add_memory_steps(l, instruction, operation);
}

void wls_list_steps(wls_group *group, const uint64_t *sources)
{
    const wls_cfg *cfg = group->pass->cfg;
    const wls_function *function = group->function;
    lister l = {.group = group,
                .modes = wls_modes_of(group->analyses),
                .first_probe = WLS_NEW_ARRAY(group->arena, uint32_t, function->instruction_count)};
    wls_init_event_model(&l.model, function,
                         wls_choose_flat_policy(function, group->pass->options->flat_is_global));
    l.polls = find_polls(&l);
    list_probes(&l, sources);

    wls_group_steps *steps = WLS_NEW_ARRAY(group->arena, wls_group_steps, cfg->block_count);
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        l.block_start = l.steps.count;
        l.access_count = 0;
        for (uint32_t i = cfg->blocks[block].first; i < cfg->blocks[block].end; i++)
            add_steps(&l, i);
        steps[block] = (wls_group_steps){NULL, l.steps.count - l.block_start, l.access_count};
    }
    /* Only now has the list stopped moving. */
    for (uint32_t block = 0, first = 0; block < cfg->block_count; first += steps[block++].count)
        steps[block].items = steps[block].count ? l.steps.items + first : NULL;
    group->steps = steps;
    group->probes = l.probes.items;
    group->probe_count = l.probes.count;
}
