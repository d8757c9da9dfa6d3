/* Works out where calls and indirect jumps go, by following code addresses through registers.
 *
 * Model: a set of possible values for each scalar register (addresses.h), at each place that
 * control can reach other than by falling through. Each target found opens more code, so this
 * walks instructions rather than a graph. A subroutine's return goes to all its callers; the
 * feasible paths pair them up again. Sets only grow and their size is bounded, so the walk ends.
 * A called function is taken to keep the registers that its caller goes on to use. */
#include "values/jumps.h"

#include "base/bits.h"
#include "input/branches.h"
#include "values/addresses.h"

#include <stdlib.h>

enum {
    RETURN_ADDRESS = 30, /* s[30:31], in LLVM's calling convention (AMDGPUUsage) */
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

typedef struct walker {
    wls_function *function;
    wls_addresses addresses;
    bool keeps_apart;      /* arrivals that hold different code addresses */
    arrival **arrivals;    /* of each instruction */
    departure *departures; /* likewise */
    uint64_t *waiting;     /* the instructions with an arrival that is */
    uint64_t *reached;
    uint64_t *is_target; /* of a branch: there a walk stops, so that paths merge */
    WLS_LIST(wls_jump) jumps;
    wls_map jump_set;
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

static void add_jump(walker *walk, wls_jump jump)
{
    wls_arena *arena = walk->addresses.arena;
    wls_text key = {(const char *)&jump, sizeof jump};
    if (wls_map_get(&walk->jump_set, key) != WLS_NONE)
        return;
    key.data = wls_string(arena, key);
    *wls_map_at(arena, &walk->jump_set, key) = walk->jumps.count;
    WLS_PUSH(arena, &walk->jumps, jump);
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
            wls_has(wls_operation_at(walk->function, 0), WLS_IS_WAIT)) &&
           is_from_entry(walk, state, RETURN_ADDRESS);
}

static wls_status jump_outward(walker *walk, const uint32_t *state, uint32_t instruction,
                               wls_atom_kind target, wls_registers through)
{
    if (walk->function->descriptor.present)
        return cannot_follow(walk, instruction,
                             target == WLS_ATOM_OUTSIDE
                                 ? "it leaves the kernel"
                                 : "its target is not known, and a kernel cannot return");
    if (through.count && is_from_entry(walk, state, through.first))
        return set_flow(walk, instruction, WLS_FLOW_RETURN);
    if (target != WLS_ATOM_OUTSIDE && target != WLS_ATOM_LINKED) {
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
    bool is_recursive = is_call && targets.count == 1 && targets.atoms[0].value == 0;
    if (kind == WLS_ATOM_CODE && !is_recursive)
        return jump_locally(walk, state, instruction, targets, through);
    if (!is_call)
        return jump_outward(walk, state, instruction, kind, through);
    if (kind != WLS_ATOM_OUTSIDE && kind != WLS_ATOM_LINKED && kind != WLS_ATOM_CODE)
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
        if (instruction->target == WLS_NONE || instruction->target == 0)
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

/* If the code before a kernel's entry for preloaded arguments does not lead to it, an edge from the
 * end of that code stands for the entry. */
static bool find_second_entry(const wls_function *function, wls_jump *entry)
{
    entry->to = wls_preload_entry(function);
    for (entry->from = 0; entry->to != WLS_NONE && entry->from < entry->to; entry->from++) {
        const wls_instruction *last = &function->instructions[entry->from];
        if (!wls_falls_through(last->operation))
            return last->target != entry->to;
    }
    return false;
}

static wls_status walk_function(walker *walk, wls_arena *scratch)
{
    const wls_function *function = walk->function;
    uint32_t count = function->instruction_count;
    walk->arrivals = WLS_NEW_ARRAY(scratch, arrival *, count);
    walk->departures = WLS_NEW_ARRAY(scratch, departure, count);
    walk->waiting = wls_new_bits(scratch, count);
    walk->reached = wls_new_bits(scratch, count);
    walk->is_target = wls_new_bits(scratch, count);
    for (uint32_t i = 0; i < count; i++)
        if (function->instructions[i].target < count)
            wls_set_bit(walk->is_target, function->instructions[i].target);
    uint32_t *state = wls_start_addresses(&walk->addresses, function, scratch);
    arrive(walk, 0, state);
    wls_jump second_entry;
    if (find_second_entry(function, &second_entry)) {
        add_jump(walk, second_entry);
        arrive(walk, second_entry.to, state);
    }
    for (uint32_t at = 0; at != WLS_NONE;) {
        if (walk->addresses.work > WORK_FOR_ANY_FUNCTION + (uint64_t)WORK_PER_INSTRUCTION * count)
            return wls_fail(walk->error, WLS_ERR_LIMIT,
                            "its jumps have too many targets to follow");
        wls_clear_bit(walk->waiting, at);
        for (arrival *next = walk->arrivals[at]; next; next = next->next) {
            if (!next->is_waiting)
                continue;
            next->is_waiting = false;
            memcpy(state, next->state, wls_address_slots(&walk->addresses) * sizeof *state);
            WLS_TRY(walk_from(walk, state, at));
        }
        at = wls_next_bit(walk->waiting, count, at);
        if (at == WLS_NONE)
            at = wls_next_bit(walk->waiting, count, 0);
    }
    return check_unknown_pointers(walk);
}

static int compare_jumps(const void *left, const void *right)
{
    const wls_jump *a = left, *b = right;
    return a->from != b->from ? WLS_ORDER(a->from, b->from) : WLS_ORDER(a->to, b->to);
}

static wls_status follow_all(wls_function *function, bool keeps_apart, wls_arena *keep,
                             wls_arena *scratch, wls_error *error)
{
    walker walk = {.function = function,
                   .keeps_apart = keeps_apart,
                   .unknown_call = WLS_NONE,
                   .unknown_jump = WLS_NONE,
                   .error = error};
    WLS_TRY(walk_function(&walk, scratch));
    if (walk.jumps.count) {
        qsort(walk.jumps.items, walk.jumps.count, sizeof(wls_jump), compare_jumps);
        function->jumps = WLS_COPY(keep, wls_jump, walk.jumps.items, walk.jumps.count);
        function->jump_count = walk.jumps.count;
    }
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        wls_flow flow = function->instructions[i].flow;
        function->callable |= flow == WLS_FLOW_RETURN || flow == WLS_FLOW_TAIL_CALL;
    }
    return WLS_OK;
}

/* Some callers leave an address in one register and an offset to go with it in another, and then
 * the sets have pairs that never occur. This slower walk keeps each address with its own offset. */
static bool follow_apart(wls_function *function, wls_arena *keep, wls_arena *scratch)
{
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_has(wls_operation_at(function, i), WLS_IS_CALL | WLS_IS_JUMP))
            function->instructions[i].flow = WLS_FLOW_OPEN;
    wls_error ignored;
    return follow_all(function, true, keep, scratch, &ignored) == WLS_OK;
}

typedef enum jump_style {
    NO_JUMPS,
    ONLY_RETURNS, /* each jump is through a return address that nothing writes */
    OTHER_JUMPS,
} jump_style;

static bool is_usual_return(const wls_operation *operation)
{
    return (operation->mnemonic == WLS_OP_S_SETPC_B64 ||
            operation->mnemonic == WLS_OP_S_SET_PC_I64) &&
           operation->operands[0].kind == WLS_OPERAND_REGISTERS &&
           operation->operands[0].registers.first == RETURN_ADDRESS;
}

static jump_style find_style(const wls_function *function)
{
    bool returns = false;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (!wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP))
            continue;
        if (!is_usual_return(operation) || function->descriptor.present)
            return OTHER_JUMPS;
        returns = true;
    }
    for (uint32_t i = 0; returns && i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (wls_has(operation, WLS_IS_RELATIVE) ||
            wls_find_use(operation, WLS_WRITE, (wls_registers){RETURN_ADDRESS, 2}))
            return OTHER_JUMPS;
    }
    if (find_second_entry(function, &(wls_jump){0}))
        return OTHER_JUMPS;
    return returns ? ONLY_RETURNS : NO_JUMPS;
}

static void mark_returns(wls_function *function, const wls_cfg *cfg)
{
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        wls_instruction *last = &function->instructions[cfg->blocks[cfg->order[rank]].end - 1];
        if (wls_has(last->operation, WLS_IS_JUMP)) {
            last->flow = WLS_FLOW_RETURN;
            function->callable = true;
        }
    }
}

wls_status wls_resolve_jumps(wls_function *function, wls_arena *keep, wls_arena *scratch,
                             wls_cfg *cfg, wls_error *error)
{
    jump_style style = find_style(function);
    if (style == OTHER_JUMPS) {
        wls_arena_mark mark = wls_arena_save(scratch);
        wls_status status = follow_all(function, false, keep, scratch, error);
        if (status != WLS_OK && follow_apart(function, keep, scratch))
            status = WLS_OK;
        wls_arena_restore(scratch, mark);
        WLS_TRY(status);
    }
    wls_build_cfg(function, keep, scratch, cfg);
    if (style == ONLY_RETURNS)
        mark_returns(function, cfg);
    return WLS_OK;
}
