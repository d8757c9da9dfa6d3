/* Most functions need nothing of the others, and their jumps need no analysis. For the rest, the
 * functions that control can reach are laid out as in the file, so that distances hold while the
 * jumps are followed. Then they are laid out again with this function first. */
#include "analysis/links.h"

#include "analysis/jumps.h"
#include "input/branches.h"
#include "ir/join.h"
#include "ir/pc_sums.h"
#include "ir/vgpr_msb.h"

enum {
    MOST_MEMBERS = 256,
    /* A hazard can pass through a short callee to the next, and a return through a tail call. */
    DEEPEST_CALL = 3,
    SHORT_CALLEE = 32, /* instructions */
};

/* What all the functions that are prepared together share. */
typedef struct session {
    const wls_module *module;
    wls_loader *loader;
    wls_arena *keep, *scratch;
    wls_error *error;
    wls_map callee_of_index;
    WLS_LIST(const wls_function *) callees; /* NULL for one that cannot be analysed */
} session;

typedef struct member {
    uint32_t index; /* in the module */
    wls_function *function;
    uint32_t start; /* in the layout of the file */
} member;

typedef struct call {
    uint32_t from, callee;
} call;

typedef struct linker {
    session *all;
    uint32_t index;
    WLS_LIST(member) members; /* by index */
    WLS_LIST(call) calls;
    bool is_called; /* as its reader says */
    bool has_grown;
} linker;

/* ---- Where instructions lead ------------------------------------------------------------- */

bool wls_find_sum_destination(const wls_module *module, uint32_t index,
                              const wls_function *function, uint32_t base, wls_code_place *place)
{
    const wls_instruction *from = &function->instructions[base];
    wls_pc_sum sum;
    if (!wls_read_pc_sum(function->instructions, function->instruction_count, base, &sum))
        return false;
    wls_lead lead =
        sum.term->kind == WLS_OPERAND_SYMBOL
            ? (wls_lead){&function->instructions[sum.holder], from->address + from->size}
            : (wls_lead){NULL, wls_pc_sum_address(from, &sum)};
    return module->find_code(module, index, lead, place);
}

/* For a branch or s_call that its reader left with no target. */
static bool find_direct_exit(const session *all, const member *from, uint32_t at,
                             wls_code_place *place)
{
    const wls_instruction *instruction = &from->function->instructions[at];
    return instruction->target == WLS_NONE &&
           wls_has(instruction->operation, WLS_IS_BRANCH | WLS_IS_CALL) &&
           wls_find_operand(instruction->operation, WLS_ROLE_TARGET) &&
           all->module->find_code(all->module, from->index,
                                  (wls_lead){instruction, wls_branch_address(instruction)}, place);
}

static bool keeps_convention(const wls_operation *operation, const wls_code_place *place)
{
    bool is_computed = place->is_in_bytes && !wls_find_operand(operation, WLS_ROLE_TARGET);
    return !wls_has(operation, WLS_IS_BRANCH) && !place->is_kernel &&
           place->offset <= (is_computed ? WLS_CALL_SLACK : 0);
}

/* ---- Members ----------------------------------------------------------------------------- */

/* Where the member with that index is, or belongs. */
static uint32_t member_slot(const linker *link, uint32_t index)
{
    uint32_t slot = 0;
    while (slot < link->members.count && link->members.items[slot].index < index)
        slot++;
    return slot;
}

static member *find_member(const linker *link, uint32_t index)
{
    member *found = link->members.items + member_slot(link, index);
    return found < link->members.items + link->members.count && found->index == index ? found
                                                                                      : NULL;
}

static wls_status load_member(linker *link, uint32_t index, member *loaded)
{
    session *all = link->all;
    *loaded = (member){index, WLS_NEW(all->keep, wls_function), 0};
    WLS_TRY(wls_load_function(all->module, index, all->loader, all->keep, loaded->function,
                              all->error));
    all->loader->keeps_operations = true;
    uint32_t slot = member_slot(link, index);
    WLS_PUSH(all->keep, &link->members, *loaded);
    member *members = link->members.items;
    memmove(members + slot + 1, members + slot, (link->members.count - 1 - slot) * sizeof *members);
    members[slot] = *loaded;
    return WLS_OK;
}

static bool may_run_off_end(const wls_function *function)
{
    uint32_t last = function->instruction_count - 1;
    for (uint32_t i = 0; i <= last; i++)
        if (function->instructions[i].target > last && function->instructions[i].target != WLS_NONE)
            return true;
    return wls_falls_through(wls_operation_at(function, last));
}

/* Adds a function, with all those that it branches or runs into. */
static wls_status borrow(linker *link, uint32_t index)
{
    if (find_member(link, index))
        return WLS_OK;
    if (link->members.count == MOST_MEMBERS)
        return wls_fail(link->all->error, WLS_ERR_LIMIT,
                        "it branches or runs into more than %d other functions", MOST_MEMBERS - 1);
    member added;
    WLS_TRY(load_member(link, index, &added));
    link->has_grown = true;
    wls_code_place place;
    for (uint32_t i = 0; i < added.function->instruction_count; i++)
        if (find_direct_exit(link->all, &added, i, &place) &&
            !keeps_convention(wls_operation_at(added.function, i), &place))
            WLS_TRY(borrow(link, place.function));
    return added.function->runs_on && may_run_off_end(added.function) ? borrow(link, index + 1)
                                                                      : WLS_OK;
}

static wls_status note_exit(linker *link, const wls_operation *operation, uint32_t from,
                            const wls_code_place *place)
{
    if (!keeps_convention(operation, place))
        return borrow(link, place->function);
    WLS_PUSH(link->all->keep, &link->calls, (call){from, place->function});
    return WLS_OK;
}

/* ---- A function on its own --------------------------------------------------------------- */

/* What compilers do to s[30:31] between a function's entry and its return. */
static bool keeps_return_address(const wls_operation *operation)
{
    return !wls_has(operation, WLS_IS_RELATIVE) &&
           (!wls_find_use(operation, WLS_WRITE, (wls_registers){WLS_RETURN_ADDRESS, 2}) ||
            wls_has(operation, WLS_IS_CALL) || operation->mnemonic == WLS_OP_V_READLANE_B32 ||
            operation->mnemonic == WLS_OP_S_MOV_B32 || operation->mnemonic == WLS_OP_S_MOV_B64);
}

static bool is_usual_return(const wls_operation *operation)
{
    return (operation->mnemonic == WLS_OP_S_SETPC_B64 ||
            operation->mnemonic == WLS_OP_S_SET_PC_I64) &&
           operation->operands[0].kind == WLS_OPERAND_REGISTERS &&
           operation->operands[0].registers.first == WLS_RETURN_ADDRESS;
}

/* Whether an s_getpc is for data, or for a function that the linker will supply. */
static bool leads_to_no_code(const linker *link, const wls_function *function, uint32_t base)
{
    wls_pc_sum sum;
    wls_code_place place;
    if (!wls_read_pc_sum(function->instructions, function->instruction_count, base, &sum))
        return false;
    const wls_operation *holder = wls_operation_at(function, sum.holder);
    bool is_placed = sum.term->kind == WLS_OPERAND_SYMBOL
                         ? memchr(holder->text, '@', holder->text_size) != NULL
                         : function->instructions[base].address != WLS_NO_ADDRESS;
    return is_placed &&
           !wls_find_sum_destination(link->all->module, link->index, function, base, &place);
}

/* Whether an s_getpc is for the start of another function of the module, which is then `place`. */
static bool leads_to_callee(const linker *link, const wls_function *function, uint32_t base,
                            wls_code_place *place)
{
    return wls_find_sum_destination(link->all->module, link->index, function, base, place) &&
           place->function != link->index &&
           keeps_convention(wls_operation_at(function, base), place);
}

/* Whether every call leaves the function and every jump is a return, so that no value matters but
 * to tell which function is called. `calls_within` is set if that may be one of the module. */
static bool has_plain_jumps(const linker *link, const wls_function *function, bool *calls_within)
{
    bool returns = false, calls = false;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_instruction *instruction = &function->instructions[i];
        if (!wls_has(instruction->operation, WLS_IS_CALL | WLS_IS_JUMP))
            continue;
        if (is_usual_return(instruction->operation) && !function->descriptor.present)
            returns = true;
        else if (wls_has(instruction->operation, WLS_IS_CALL) && instruction->target == WLS_NONE)
            calls = true;
        else
            return false;
    }
    for (uint32_t i = 0; (returns || calls) && i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        wls_code_place place;
        if (returns && !keeps_return_address(operation))
            return false;
        if (!wls_gets_pc(operation) || leads_to_no_code(link, function, i))
            continue;
        if (!leads_to_callee(link, function, i, &place))
            return false;
        *calls_within = true;
    }
    return !wls_find_preload_edge(function, &(wls_jump){0});
}

/* The s_getpc in the same block that, with one sum, makes the address of the call that ends the
 * block; or WLS_NONE. */
static uint32_t find_base_of_call(const wls_function *function, const wls_block *block)
{
    const wls_operation *call_operation = wls_operation_at(function, block->end - 1);
    const wls_operand *address = &call_operation->operands[1];
    uint32_t sum_at = WLS_NONE;
    for (uint32_t at = block->end - 1;
         address->kind == WLS_OPERAND_REGISTERS && at-- > block->first;) {
        const wls_operation *operation = wls_operation_at(function, at);
        wls_pc_sum sum;
        if (wls_has(operation, WLS_IS_RELATIVE))
            break;
        if (!wls_find_use(operation, WLS_WRITE, (wls_registers){address->registers.first, 1}))
            continue;
        if (sum_at != WLS_NONE)
            return wls_gets_pc(operation) &&
                           wls_read_pc_sum(function->instructions, function->instruction_count, at,
                                           &sum) &&
                           sum.holder == sum_at
                       ? at
                       : WLS_NONE;
        sum_at = at;
    }
    return WLS_NONE;
}

/* False if some call's address is not made just before it. */
static bool note_plain_calls(linker *link, const wls_cfg *cfg)
{
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        const wls_block *block = &cfg->blocks[cfg->order[rank]];
        wls_code_place place;
        if (!wls_has(wls_operation_at(cfg->function, block->end - 1), WLS_IS_CALL))
            continue;
        uint32_t base = find_base_of_call(cfg->function, block);
        if (base == WLS_NONE) {
            link->calls.count = 0;
            return false;
        }
        if (leads_to_callee(link, cfg->function, base, &place))
            WLS_PUSH(link->all->keep, &link->calls, (call){block->end - 1, place.function});
    }
    return true;
}

/* Notes the direct ways out of the blocks that can run, and settles plain jumps. */
static wls_status visit_block_ends(linker *link, member own, const wls_cfg *cfg, bool is_plain)
{
    wls_function *function = own.function;
    wls_code_place place;
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t at = cfg->blocks[cfg->order[rank]].end - 1;
        wls_instruction *last = &function->instructions[at];
        if (is_plain && wls_has(last->operation, WLS_IS_CALL | WLS_IS_JUMP)) {
            last->flow = wls_has(last->operation, WLS_IS_CALL) ? WLS_FLOW_CALL : WLS_FLOW_RETURN;
            function->callable |= last->flow == WLS_FLOW_RETURN;
        }
        if (find_direct_exit(link->all, &own, at, &place))
            WLS_TRY(note_exit(link, last->operation, at, &place));
        if (function->runs_on && wls_runs_off_end(cfg, cfg->order[rank]))
            WLS_TRY(borrow(link, own.index + 1));
    }
    return WLS_OK;
}

/* ---- Several functions as one ------------------------------------------------------------ */

static const member *member_holding(const linker *link, uint32_t instruction)
{
    const member *holder = link->members.items + link->members.count - 1;
    while (holder->start > instruction)
        holder--;
    return holder;
}

/* A jump that cannot be followed may go to a label of another function. */
static wls_status borrow_destinations(linker *link, const wls_function *laid_out)
{
    WLS_LIST(uint32_t) wanted = {0};
    wls_code_place place;
    for (uint32_t i = 0; i < laid_out->instruction_count; i++)
        if (wls_reads_pc(wls_operation_at(laid_out, i)) &&
            wls_find_sum_destination(link->all->module, member_holding(link, i)->index, laid_out, i,
                                     &place))
            WLS_PUSH(link->all->scratch, &wanted, place.function);
    for (uint32_t i = 0; i < wanted.count; i++)
        WLS_TRY(borrow(link, wanted.items[i]));
    return WLS_OK;
}

/* If this adds members, what it has found is void. */
static wls_status follow_jumps(linker *link, wls_function *laid_out)
{
    session *all = link->all;
    wls_exits exits = {0};
    wls_status status = wls_resolve_jumps(laid_out, all->keep, all->scratch, &exits, all->error);
    if (status != WLS_OK) {
        wls_error first_error = *all->error;
        if (borrow_destinations(link, laid_out) == WLS_OK && link->has_grown)
            return WLS_OK;
        *all->error = first_error;
        return status;
    }
    wls_code_place place;
    for (uint32_t i = 0; i < exits.count && !link->has_grown; i++) {
        const wls_exit *exit = &exits.items[i];
        if (all->module->find_code(all->module, member_holding(link, exit->from)->index, exit->lead,
                                   &place))
            WLS_TRY(note_exit(link, wls_operation_at(laid_out, exit->from), exit->from, &place));
    }
    return WLS_OK;
}

static void aim_direct_exits(linker *link, const member *from, wls_function *laid_out)
{
    wls_code_place place;
    for (uint32_t i = 0; i < from->function->instruction_count; i++) {
        if (!find_direct_exit(link->all, from, i, &place))
            continue;
        const member *to = find_member(link, place.function);
        if (keeps_convention(wls_operation_at(from->function, i), &place)) {
            WLS_PUSH(link->all->keep, &link->calls, (call){from->start + i, place.function});
        } else if (to) {
            uint64_t start = to->function->instructions[0].address;
            uint32_t target = place.is_in_bytes
                                  ? wls_instruction_at_address(to->function, start + place.offset)
                                  : (uint32_t)place.offset;
            if (target != WLS_NONE)
                laid_out->instructions[from->start + i].target = to->start + target;
        }
    }
}

static wls_function *lay_out_as_in_file(linker *link)
{
    wls_joiner joiner = {.arena = link->all->keep};
    member *members = link->members.items;
    for (uint32_t i = 0; i < link->members.count; i++)
        members[i].start = wls_join_function(&joiner, members[i].function, 0);
    const member *own = find_member(link, link->index);
    joiner.jumps.count = 0;
    wls_function *laid_out = wls_joined_function(&joiner, own->function);
    laid_out->entry = own->start;
    laid_out->callable = link->is_called;
    link->calls.count = 0;
    for (uint32_t i = 0; i < link->members.count; i++) {
        aim_direct_exits(link, &members[i], laid_out);
        laid_out->has_inner_entry |= members[i].function->has_inner_entry;
    }
    return laid_out;
}

/* The members from this function on, and then those before it. */
static wls_function *lay_out_from_entry(linker *link, const wls_function *laid_out)
{
    wls_joiner joiner = {.arena = link->all->keep};
    uint32_t *moved = WLS_NEW_RAW(link->all->scratch, uint32_t, laid_out->instruction_count + 1);
    uint32_t first = member_slot(link, link->index), count = link->members.count;
    for (uint32_t n = 0; n < count; n++) {
        const member *piece = &link->members.items[(first + n) % count];
        uint32_t start = wls_join_function(&joiner, piece->function, n ? WLS_BORROWED : 0);
        bool is_last = (first + n) % count == count - 1;
        for (uint32_t i = 0; i < piece->function->instruction_count + is_last; i++)
            moved[piece->start + i] = start + i;
        if (!piece->function->runs_on || !find_member(link, piece->index + 1))
            wls_join_stop(&joiner, &laid_out->target, WLS_NONE);
        else if (n == count - 1)
            wls_join_stop(&joiner, &laid_out->target, 0);
    }
    for (uint32_t i = 0; i < laid_out->instruction_count; i++) {
        const wls_instruction *old = &laid_out->instructions[i];
        joiner.instructions.items[moved[i]].flow = old->flow;
        joiner.instructions.items[moved[i]].target =
            old->target == WLS_NONE ? WLS_NONE : moved[old->target];
    }
    joiner.jumps.count = 0;
    for (uint32_t i = 0; i < laid_out->jump_count; i++)
        WLS_PUSH(joiner.arena, &joiner.jumps,
                 (wls_jump){moved[laid_out->jumps[i].from], moved[laid_out->jumps[i].to]});
    for (uint32_t i = 0; i < link->calls.count; i++)
        link->calls.items[i].from = moved[link->calls.items[i].from];
    wls_function *function = wls_joined_function(&joiner, laid_out);
    function->entry = 0;
    return function;
}

/* Each section of a relocatable object starts at address 0, so they cannot be laid out as one. */
static bool has_rising_addresses(const wls_function *laid_out)
{
    for (uint32_t i = 1; i < laid_out->instruction_count; i++)
        if (laid_out->instructions[i].address < laid_out->instructions[i - 1].address)
            return false;
    return true;
}

static wls_status join_members(linker *link, wls_function **function)
{
    wls_function *laid_out;
    do {
        link->has_grown = false;
        laid_out = lay_out_as_in_file(link);
        if (!has_rising_addresses(laid_out))
            return wls_fail(link->all->error, WLS_ERR_UNSUPPORTED,
                            "it jumps into the code of another section");
        WLS_TRY(follow_jumps(link, laid_out));
    } while (link->has_grown);
    *function = lay_out_from_entry(link, laid_out);
    return WLS_OK;
}

/* ---- Preparing --------------------------------------------------------------------------- */

/* The graph has no edge for such a branch, so going on would call unseen code clean. */
static wls_status refuse_open_branches(const wls_cfg *cfg, wls_error *error)
{
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t last = cfg->blocks[cfg->order[rank]].end - 1;
        const wls_instruction *branch = &cfg->function->instructions[last];
        if (!wls_has(branch->operation, WLS_IS_BRANCH) || branch->target != WLS_NONE)
            continue;
        wls_set_error(error, "`%.*s` goes to no instruction in this file",
                      WLS_SHOW(wls_operation_text(branch->operation)));
        wls_locate_error(error, cfg->function, last);
        return WLS_ERR_MALFORMED;
    }
    return WLS_OK;
}

static wls_status build_graph(linker *link, wls_function **function, wls_cfg *cfg)
{
    session *all = link->all;
    member own;
    WLS_TRY(load_member(link, link->index, &own));
    *function = own.function;
    link->is_called = own.function->callable;
    bool calls_within = false;
    bool is_plain =
        own.function->executed_order || has_plain_jumps(link, own.function, &calls_within);
    if (is_plain) {
        wls_build_cfg(own.function, all->keep, all->scratch, cfg);
        is_plain = !calls_within || note_plain_calls(link, cfg);
    }
    if (!is_plain) {
        WLS_TRY(follow_jumps(link, own.function));
        wls_build_cfg(own.function, all->keep, all->scratch, cfg);
    }
    if (own.function->executed_order)
        return WLS_OK;
    WLS_TRY(visit_block_ends(link, own, cfg, is_plain));
    if (link->has_grown) {
        WLS_TRY(join_members(link, function));
        wls_build_cfg(*function, all->keep, all->scratch, cfg);
    }
    return refuse_open_branches(cfg, all->error);
}

static wls_status prepare(session *all, uint32_t index, unsigned depth, wls_cfg *cfg);

/* A callee that cannot be analysed is reported under its own name. */
static const wls_function *prepare_callee(session *all, const uint32_t *index, unsigned depth)
{
    wls_text key = {(const char *)index, sizeof *index};
    uint32_t slot = wls_map_get(&all->callee_of_index, key);
    if (slot == WLS_NONE) {
        slot = *wls_map_at(all->keep, &all->callee_of_index, key) = all->callees.count;
        WLS_PUSH(all->keep, &all->callees, NULL);
        wls_cfg cfg;
        if (prepare(all, *index, depth, &cfg) == WLS_OK)
            all->callees.items[slot] = cfg.function;
    }
    return all->callees.items[slot];
}

static void prepare_callees(const linker *link, wls_function *function, unsigned depth)
{
    wls_call_site *calls = WLS_NEW_RAW(link->all->keep, wls_call_site, link->calls.count);
    function->calls = calls;
    for (uint32_t i = 0; i < link->calls.count && depth < DEEPEST_CALL; i++) {
        const call *made = &link->calls.items[i];
        if (depth && function->instruction_count > SHORT_CALLEE &&
            function->instructions[made->from].flow != WLS_FLOW_TAIL_CALL)
            continue;
        const wls_function *callee = prepare_callee(link->all, &made->callee, depth + 1);
        if (callee)
            calls[function->call_count++] = (wls_call_site){made->from, callee};
    }
}

static wls_status prepare(session *all, uint32_t index, unsigned depth, wls_cfg *cfg)
{
    linker link = {.all = all, .index = index};
    wls_function *function;
    WLS_TRY(build_graph(&link, &function, cfg));
    prepare_callees(&link, function, depth);
    return wls_resolve_vgpr_msb(function, cfg, all->keep, all->scratch, all->error);
}

wls_status wls_prepare_function(const wls_module *module, uint32_t index, wls_loader *loader,
                                wls_arena *keep, wls_arena *scratch, wls_cfg *cfg, wls_error *error)
{
    session all = {module, loader, keep, scratch, error, {0}, {0}};
    wls_arena_mark mark = wls_arena_save(scratch);
    bool keeps_earlier = loader->keeps_operations;
    wls_status status = prepare(&all, index, 0, cfg);
    loader->keeps_operations = keeps_earlier;
    wls_arena_restore(scratch, mark);
    return status;
}
