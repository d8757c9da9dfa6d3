/* Works out where calls and indirect jumps go, by following code addresses through registers.
 *
 * Model: a set of possible values for each scalar register (addresses.h), at each place that
 * control can reach other than by falling through. Each target found opens more code, so this
 * walks instructions rather than a graph. A subroutine's return goes to all its callers; the
 * feasible paths pair them up again. Sets only grow and their size is bounded, so the walk ends.
 * A called function is taken to keep the registers that its caller goes on to use. */
#include "analysis/jumps.h"

#include "base/bits.h"
#include "ir/pc_sums.h"

#include <stdlib.h>

enum {
    WORK_FOR_ANY_FUNCTION = 1 << 24,
    WORK_PER_INSTRUCTION = 1 << 10,
};

/* What comes to an instruction other than by falling through. */
typedef struct arrival {
    struct arrival *next;
    uint32_t *state;
    bool is_waiting; /* it has changed since it was last walked from */
} arrival;

/* What a jump last passed on, and where. */
typedef struct departure {
    uint32_t *state;
    wls_atom_set targets;
} departure;

/* A call or jump that leaves the function, with an address that it may go to. */
typedef struct outward {
    uint32_t from;
    wls_atom to;
} outward;

typedef struct walker {
    wls_function *function;
    wls_addresses addresses;
    bool keeps_apart;      /* arrivals that hold different code addresses */
    bool goes_on;          /* with the other paths, where a jump cannot be followed */
    arrival **arrivals;    /* of each instruction */
    departure *departures; /* likewise */
    uint64_t *waiting;     /* the instructions with an arrival that is */
    uint64_t *reached;
    uint64_t *is_target; /* of a branch: there a walk stops, so that paths merge */
    WLS_LIST(wls_jump) jumps;
    WLS_LIST(struct outward) outwards;
    wls_map seen;                        /* of both */
    uint32_t unknown_call, unknown_jump; /* one through a pointer of which nothing is known */
    wls_error *error;
} walker;

static wls_status cannot_follow(const walker *walk, uint32_t instruction, const char *why)
{
    wls_set_error(walk->error, "cannot follow `%.*s`: %s",
                  WLS_SHOW(wls_operation_text(wls_operation_at(walk->function, instruction))), why);
    wls_locate_error(walk->error, walk->function, instruction);
    return WLS_ERR_UNSUPPORTED;
}

static void arrive(walker *walk, uint32_t instruction, const uint32_t *state)
{
    if (instruction >= walk->function->instruction_count)
        return;
    wls_addresses *addresses = &walk->addresses;
    arrival **link = &walk->arrivals[instruction];
    while (*link && walk->keeps_apart && !wls_hold_same_code(addresses, (*link)->state, state))
        link = &(*link)->next;
    if (!*link) {
        *link = WLS_NEW(addresses->arena, arrival);
        (*link)->state = WLS_COPY(addresses->arena, uint32_t, state, wls_address_slots(addresses));
        addresses->work += wls_address_slots(addresses);
    } else if (!wls_join_addresses(addresses, (*link)->state, state)) {
        return;
    }
    (*link)->is_waiting = true;
    wls_set_bit(walk->waiting, instruction);
}

static wls_status set_flow(const walker *walk, uint32_t instruction, wls_flow flow)
{
    uint8_t *known = &walk->function->instructions[instruction].flow;
    if (*known != WLS_FLOW_OPEN && (*known == WLS_FLOW_LOCAL) != (flow == WLS_FLOW_LOCAL))
        return cannot_follow(walk, instruction, "it stays in the function only on some paths");
    *known = (uint8_t)flow;
    return WLS_OK;
}

static bool is_new(walker *walk, const void *item, size_t size)
{
    wls_text key = {item, size};
    if (wls_map_get(&walk->seen, key) != WLS_NONE)
        return false;
    key.data = wls_string(walk->addresses.arena, key);
    *wls_map_at(walk->addresses.arena, &walk->seen, key) = 0;
    return true;
}

static void add_jump(walker *walk, wls_jump jump)
{
    if (is_new(walk, &jump, sizeof jump))
        WLS_PUSH(walk->addresses.arena, &walk->jumps, jump);
}

static void add_outwards(walker *walk, uint32_t instruction, wls_atom_set targets)
{
    for (uint32_t i = 0; i < targets.count && wls_is_outside(targets.atoms[i]); i++) {
        outward way = {instruction, targets.atoms[i]};
        if (is_new(walk, &way, sizeof way))
            WLS_PUSH(walk->addresses.arena, &walk->outwards, way);
    }
}

static wls_registers link_registers(const wls_operation *operation)
{
    return wls_has(operation, WLS_IS_CALL) && operation->operands[0].kind == WLS_OPERAND_REGISTERS
               ? operation->operands[0].registers
               : (wls_registers){0};
}

/* Notes that the state goes to `targets`, and returns the targets that have had it already. A
 * return gains its targets one by one, and would otherwise visit them all each time. */
static wls_atom_set depart(walker *walk, const uint32_t *state, uint32_t instruction,
                           wls_atom_set targets)
{
    departure *last = &walk->departures[instruction];
    size_t slots = wls_address_slots(&walk->addresses);
    wls_atom_set served = last->targets;
    if (!last->state)
        last->state = WLS_NEW_ARRAY(walk->addresses.arena, uint32_t, slots);
    if (memcmp(last->state, state, slots * sizeof *state) != 0)
        served.count = 0;
    memcpy(last->state, state, slots * sizeof *state);
    last->targets = targets;
    return served;
}

/* Tensile's long branch tests the sign of a constant distance, and then adds or subtracts it. The
 * arm that never runs would make a false target. */
static bool rules_out(const walker *walk, const uint32_t *state, const wls_operation *branch,
                      bool taken)
{
    wls_atom_set scc = wls_atoms_in(&walk->addresses, state, WLS_SCC);
    if (!wls_atoms_are(scc, WLS_ATOM_CONSTANT) || scc.count != 1)
        return false;
    bool is_set = scc.atoms[0].value != 0;
    return (branch->mnemonic == WLS_OP_S_CBRANCH_SCC1 && is_set != taken) ||
           (branch->mnemonic == WLS_OP_S_CBRANCH_SCC0 && is_set == taken);
}

/* A subroutine may return to the very branch that called it, with an SCC that sends it on. Joined
 * with the caller's state, that would look like another call, from an address that is not one. */
static void land(walker *walk, uint32_t target, const uint32_t *state)
{
    if (target < walk->function->instruction_count &&
        rules_out(walk, state, wls_operation_at(walk->function, target), true))
        wls_set_bit(walk->reached, target++);
    arrive(walk, target, state);
}

/* `through` is the pair that held the targets. Along each edge it holds just that one. */
static wls_status jump_locally(walker *walk, uint32_t *state, uint32_t instruction,
                               wls_atom_set targets, wls_registers through)
{
    wls_addresses *addresses = &walk->addresses;
    wls_registers link = link_registers(wls_operation_at(walk->function, instruction));
    WLS_TRY(set_flow(walk, instruction, WLS_FLOW_LOCAL));
    wls_set_code_address(addresses, state, through, instruction);
    wls_atom_set served = depart(walk, state, instruction, targets);
    for (uint32_t i = 0, old = 0; i < targets.count; i++) {
        while (old < served.count && served.atoms[old].value < targets.atoms[i].value)
            old++;
        if (old < served.count && served.atoms[old].value == targets.atoms[i].value)
            continue;
        uint32_t target = wls_instruction_of_atom(addresses, targets.atoms[i]);
        if (target == WLS_NONE)
            return cannot_follow(walk, instruction, "it goes into the middle of an instruction");
        add_jump(walk, (wls_jump){instruction, target});
        wls_set_code_address(addresses, state, through, target);
        wls_set_code_address(addresses, state, link, instruction + 1);
        land(walk, target, state);
    }
    return WLS_OK;
}

static wls_status call_outward(walker *walk, uint32_t *state, uint32_t instruction)
{
    wls_registers link = link_registers(wls_operation_at(walk->function, instruction));
    wls_set_code_address(&walk->addresses, state, link, instruction + 1);
    arrive(walk, instruction + 1, state);
    return set_flow(walk, instruction, WLS_FLOW_CALL);
}

/* Whether the pair holds what some pair held on entry. */
static bool is_from_entry(const walker *walk, const uint32_t *state, unsigned first)
{
    wls_atom_set low = wls_atoms_in(&walk->addresses, state, first);
    wls_atom_set high = wls_atoms_in(&walk->addresses, state, first + 1);
    return wls_atoms_are(low, WLS_ATOM_ENTRY) && wls_atoms_are(high, WLS_ATOM_ENTRY) &&
           high.atoms[0].value == low.atoms[0].value + 1;
}

/* A jump through a pointer is a tail call only in a function that was itself called (compilers
 * begin those with a wait), and that hands its return address on. */
static bool may_be_tail_call(const walker *walk, const uint32_t *state)
{
    return (walk->function->callable ||
            wls_has(wls_operation_at(walk->function, walk->function->entry), WLS_IS_WAIT)) &&
           is_from_entry(walk, state, WLS_RETURN_ADDRESS);
}

static wls_status jump_outward(walker *walk, const uint32_t *state, uint32_t instruction,
                               bool is_fixed, wls_registers through)
{
    if (walk->function->descriptor.present)
        return cannot_follow(walk, instruction,
                             is_fixed ? "it leaves the kernel"
                                      : "its target is not known, and a kernel cannot return");
    if (through.count && is_from_entry(walk, state, through.first))
        return set_flow(walk, instruction, WLS_FLOW_RETURN);
    if (!is_fixed) {
        if (!may_be_tail_call(walk, state))
            return cannot_follow(walk, instruction, "its target is not known");
        walk->unknown_jump = instruction;
    }
    return set_flow(walk, instruction, WLS_FLOW_TAIL_CALL);
}

static wls_status follow_targets(walker *walk, uint32_t *state, uint32_t instruction,
                                 wls_atom_set targets, wls_registers through)
{
    bool is_call = wls_has(wls_operation_at(walk->function, instruction), WLS_IS_CALL);
    wls_atom_kind kind = targets.atoms[0].kind;
    if (kind == WLS_ATOM_UNSIZED)
        return cannot_follow(walk, instruction,
                             "its target is a count of bytes away; check the assembled code");
    if (kind == WLS_ATOM_LOST ||
        (kind == WLS_ATOM_CODE && through.count &&
         !wls_atoms_are(wls_atoms_in(&walk->addresses, state, through.first + 1u), WLS_ATOM_HIGH)))
        return cannot_follow(walk, instruction,
                             "its target is computed from values that are not constants");
    bool is_recursive =
        is_call && kind == WLS_ATOM_CODE && targets.count == 1 &&
        wls_instruction_of_atom(&walk->addresses, targets.atoms[0]) == walk->function->entry;
    if (kind == WLS_ATOM_CODE && !is_recursive)
        return jump_locally(walk, state, instruction, targets, through);
    bool is_fixed = is_recursive || wls_is_outside(targets.atoms[0]);
    add_outwards(walk, instruction, targets);
    if (!is_call)
        return jump_outward(walk, state, instruction, is_fixed, through);
    if (!is_fixed)
        walk->unknown_call = instruction;
    return call_outward(walk, state, instruction);
}

static wls_status follow(walker *walk, uint32_t *state, uint32_t index)
{
    const wls_instruction *instruction = &walk->function->instructions[index];
    const wls_operation *operation = instruction->operation;
    switch (operation->mnemonic) {
    case WLS_OP_S_CALL_B64:
    case WLS_OP_S_CALL_I64:
        if (instruction->target == WLS_NONE || instruction->target == walk->function->entry)
            return call_outward(walk, state, index);
        wls_set_code_address(&walk->addresses, state, link_registers(operation), index + 1);
        arrive(walk, instruction->target, state);
        return set_flow(walk, index, WLS_FLOW_LOCAL);
    case WLS_OP_S_ADD_PC_I64:
        return follow_targets(walk, state, index,
                              wls_relative_target(&walk->addresses, state, index),
                              (wls_registers){0});
    case WLS_OP_S_SETPC_B64:
    case WLS_OP_S_SET_PC_I64:
    case WLS_OP_S_SWAPPC_B64:
    case WLS_OP_S_SWAP_PC_I64: {
        const wls_operand *source = &operation->operands[wls_has(operation, WLS_IS_CALL)];
        if (source->kind != WLS_OPERAND_REGISTERS)
            return cannot_follow(walk, index, "its target is not in registers");
        return follow_targets(walk, state, index,
                              wls_atoms_in(&walk->addresses, state, source->registers.first),
                              source->registers);
    }
    case WLS_OP_S_RFE_B64:
    case WLS_OP_S_RFE_I64:
    case WLS_OP_S_RFE_RESTORE_B64:
        return WLS_OK; /* ends a trap handler, which has no calling convention to keep */
    default:
        return cannot_follow(walk, index, "forks and joins are not supported");
    }
}

static wls_status walk_from(walker *walk, uint32_t *state, uint32_t start)
{
    const wls_function *function = walk->function;
    bool after_get_pc = false;
    for (uint32_t at = start; at < function->instruction_count; at++) {
        if (at != start && (walk->arrivals[at] || wls_has_bit(walk->is_target, at))) {
            arrive(walk, at, state);
            break;
        }
        const wls_operation *operation = wls_operation_at(function, at);
        wls_set_bit(walk->reached, at);
        if (wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP))
            return follow(walk, state, at);
        wls_apply_to_addresses(&walk->addresses, state, at);
        after_get_pc |= wls_gets_pc(operation);
        if (!wls_has(operation, WLS_IS_BRANCH | WLS_IS_END))
            continue;
        if (!(after_get_pc && rules_out(walk, state, operation, true)))
            arrive(walk, function->instructions[at].target, state);
        if (!wls_falls_through(operation) ||
            (after_get_pc && rules_out(walk, state, operation, false)))
            break;
        after_get_pc = false;
    }
    return WLS_OK;
}

/* Whether there is more than padding that nothing leads to. */
static bool has_unreached_code(const walker *walk)
{
    for (uint32_t i = 0; i < walk->function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(walk->function, i);
        if (!wls_has_bit(walk->reached, i) && operation->mnemonic != WLS_OP_S_NOP &&
            !wls_has(operation, WLS_IS_END))
            return true;
    }
    return false;
}

/* An unknown pointer was taken to lead to another function; see that it cannot lead here. */
static wls_status check_unknown_pointers(const walker *walk)
{
    uint32_t unknown = WLS_MIN(walk->unknown_call, walk->unknown_jump);
    if (unknown != WLS_NONE && walk->addresses.escaped)
        return cannot_follow(walk, unknown, "its target may be an address that was stored away");
    if (walk->unknown_jump != WLS_NONE && has_unreached_code(walk))
        return cannot_follow(walk, walk->unknown_jump, "its target is not known");
    return WLS_OK;
}

/* The edge comes from the end of the code before the entry. */
bool wls_find_preload_edge(const wls_function *function, wls_jump *entry)
{
    entry->to = wls_preload_entry(function);
    for (entry->from = function->entry; entry->to != WLS_NONE && entry->from < entry->to;
         entry->from++) {
        const wls_instruction *last = &function->instructions[entry->from];
        if (!wls_falls_through(last->operation))
            return last->target != entry->to;
    }
    return false;
}

static wls_status settle(walker *walk, uint32_t *state, uint32_t start)
{
    uint32_t count = walk->function->instruction_count;
    for (uint32_t at = start; at != WLS_NONE;) {
        if (walk->addresses.work > WORK_FOR_ANY_FUNCTION + (uint64_t)WORK_PER_INSTRUCTION * count)
            return wls_fail(walk->error, WLS_ERR_LIMIT,
                            "its jumps have too many targets to follow");
        wls_clear_bit(walk->waiting, at);
        for (arrival *next = walk->arrivals[at]; next; next = next->next) {
            if (!next->is_waiting)
                continue;
            next->is_waiting = false;
            memcpy(state, next->state, wls_address_slots(&walk->addresses) * sizeof *state);
            wls_status status = walk_from(walk, state, at);
            if (status != WLS_OK && !walk->goes_on)
                return status;
        }
        at = wls_next_bit(walk->waiting, count, at);
        if (at == WLS_NONE)
            at = wls_next_bit(walk->waiting, count, 0);
    }
    return WLS_OK;
}

/* `walk` has only its function, its way of walking and its error. */
static wls_status walk_function(walker *walk, wls_address_survey *survey, wls_arena *scratch)
{
    wls_function *function = walk->function;
    uint32_t count = function->instruction_count;
    walk->unknown_call = walk->unknown_jump = WLS_NONE;
    walk->arrivals = WLS_NEW_ARRAY(scratch, arrival *, count);
    walk->departures = WLS_NEW_ARRAY(scratch, departure, count);
    walk->waiting = wls_new_bits(scratch, count);
    walk->reached = wls_new_bits(scratch, count);
    walk->is_target = wls_new_bits(scratch, count);
    function->jump_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        function->instructions[i].flow = WLS_FLOW_OPEN;
        if (function->instructions[i].target < count)
            wls_set_bit(walk->is_target, function->instructions[i].target);
    }
    uint32_t *state = wls_start_addresses(&walk->addresses, function, scratch);
    walk->addresses.survey = survey;
    arrive(walk, function->entry, state);
    wls_jump preload;
    if (wls_find_preload_edge(function, &preload)) {
        add_jump(walk, preload);
        arrive(walk, preload.to, state);
    }
    WLS_TRY(settle(walk, state, function->entry));
    return check_unknown_pointers(walk);
}

/* Some callers leave an address in one register and an offset to go with it in another, and then
 * the sets have pairs that never occur. A second, slower walk keeps each with its own offset. */
static wls_status walk_either_way(walker *walk, wls_address_survey *survey, wls_arena *scratch)
{
    wls_error ignored;
    walker apart = {.function = walk->function, .keeps_apart = true, .error = &ignored};
    wls_status status = walk_function(walk, survey, scratch);
    if (status != WLS_OK && survey)
        *survey = (wls_address_survey){.unbounded = WLS_NONE};
    if (status == WLS_OK || walk_function(&apart, survey, scratch) != WLS_OK)
        return status;
    apart.error = walk->error;
    *walk = apart;
    return WLS_OK;
}

static wls_lead lead_of(const wls_function *function, wls_atom atom)
{
    const wls_instruction *all = function->instructions;
    if (atom.kind == WLS_ATOM_FAR)
        return (wls_lead){NULL, all->address == WLS_NO_ADDRESS
                                    ? WLS_NO_ADDRESS
                                    : all->address + (uint64_t)(int32_t)atom.value};
    if (atom.value == WLS_NONE)
        return (wls_lead){NULL, WLS_NO_ADDRESS};
    uint32_t base = atom.value;
    while (base > 0 && atom.value - base < WLS_PC_SUM_REACH && !wls_reads_pc(all[base].operation))
        base--;
    return (wls_lead){&all[atom.value], all[base].address + all[base].size};
}

wls_status wls_resolve_jumps(wls_function *function, wls_arena *keep, wls_arena *scratch,
                             wls_exits *exits, wls_error *error)
{
    wls_arena_mark mark = wls_arena_save(scratch);
    walker walk = {.function = function, .error = error};
    wls_status status = walk_either_way(&walk, NULL, scratch);
    if (status == WLS_OK) {
        WLS_SORT(&walk.jumps, wls_compare_jumps);
        function->jumps = WLS_COPY(keep, wls_jump, walk.jumps.items, walk.jumps.count);
        function->jump_count = walk.jumps.count;
        for (uint32_t i = 0; i < walk.outwards.count; i++)
            WLS_PUSH(keep, exits,
                     (wls_exit){walk.outwards.items[i].from,
                                lead_of(function, walk.outwards.items[i].to)});
        for (uint32_t i = 0; i < function->instruction_count; i++) {
            wls_flow flow = function->instructions[i].flow;
            function->callable |= flow == WLS_FLOW_RETURN || flow == WLS_FLOW_TAIL_CALL;
        }
    }
    wls_arena_restore(scratch, mark);
    return status;
}

/* An offset into code that runs depends on the size of every instruction there. One into data
 * that lies among the instructions does not, and nor does a pointer to the function itself. */
static void judge_loose_addresses(const walker *walk, wls_address_survey *survey)
{
    for (uint32_t i = 0; i < survey->taken.count; i++) {
        const wls_taken_address *taken = &survey->taken.items[i];
        if (!taken->is_loose || taken->offset == 0)
            continue;
        uint32_t to = wls_instruction_of_atom(&walk->addresses,
                                              (wls_atom){WLS_ATOM_CODE, (uint32_t)taken->offset});
        if (to < walk->function->instruction_count && wls_has_bit(walk->reached, to))
            survey->unbounded = taken->instruction;
    }
}

wls_address_survey wls_survey_addresses(wls_function *function, wls_arena *arena)
{
    wls_error ignored;
    wls_address_survey survey = {.unbounded = WLS_NONE};
    walker walk = {.function = function, .error = &ignored};
    wls_status status = walk_either_way(&walk, &survey, arena);
    if (status != WLS_OK) {
        survey = (wls_address_survey){.unbounded = WLS_NONE};
        walk = (walker){.function = function, .goes_on = true, .error = &ignored};
        status = walk_function(&walk, &survey, arena);
    }
    walk.goes_on = true;
    uint32_t *state = WLS_NEW_RAW(arena, uint32_t, wls_address_slots(&walk.addresses));
    for (uint32_t i = 0; i < function->instruction_count && status != WLS_ERR_LIMIT; i++) {
        if (wls_has_bit(walk.reached, i) || !wls_reads_pc(wls_operation_at(function, i)))
            continue;
        memset(state, 0, wls_address_slots(&walk.addresses) * sizeof *state);
        arrive(&walk, i, state);
        status = settle(&walk, state, i);
    }
    judge_loose_addresses(&walk, &survey);
    if (status == WLS_ERR_LIMIT)
        survey.unbounded = 0;
    return survey;
}
