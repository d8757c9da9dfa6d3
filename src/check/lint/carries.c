/* Finds a carry that is overwritten between the two halves of a 64-bit add or subtract.
 *
 * Compilers and people also feed a compare into an add-with-carry, for `c + (a == b)`. So a carry
 * is lost only where an add into the register below made one, something replaced it unread, and the
 * sources or a later use show that the two registers are one number. */
#include "check/lint/parts.h"

enum {
    STEP_BUDGET = 256, /* instructions, over all the paths back from one high half */
    FARTHEST_USE = 64, /* instructions after it */

    MAKES_CARRY = 1 << 0,
    TAKES_CARRY = 1 << 1,
    CHAINS_CARRY = MAKES_CARRY | TAKES_CARRY,
};

/* gfx803's vector adds are left out: all of them make a carry, wanted or not. */
static const uint8_t carry_roles[WLS_MNEMONIC_COUNT] = {
    [WLS_OP_S_ADD_U32] = MAKES_CARRY,           [WLS_OP_S_SUB_U32] = MAKES_CARRY,
    [WLS_OP_S_ADD_CO_U32] = MAKES_CARRY,        [WLS_OP_S_SUB_CO_U32] = MAKES_CARRY,
    [WLS_OP_V_ADD_CO_U32] = MAKES_CARRY,        [WLS_OP_V_SUB_CO_U32] = MAKES_CARRY,
    [WLS_OP_V_SUBREV_CO_U32] = MAKES_CARRY,     [WLS_OP_S_ADDC_U32] = CHAINS_CARRY,
    [WLS_OP_S_SUBB_U32] = CHAINS_CARRY,         [WLS_OP_S_ADD_CO_CI_U32] = CHAINS_CARRY,
    [WLS_OP_S_SUB_CO_CI_U32] = CHAINS_CARRY,    [WLS_OP_V_ADDC_CO_U32] = CHAINS_CARRY,
    [WLS_OP_V_SUBB_CO_U32] = CHAINS_CARRY,      [WLS_OP_V_SUBBREV_CO_U32] = CHAINS_CARRY,
    [WLS_OP_V_ADD_CO_CI_U32] = CHAINS_CARRY,    [WLS_OP_V_SUB_CO_CI_U32] = CHAINS_CARRY,
    [WLS_OP_V_SUBREV_CO_CI_U32] = CHAINS_CARRY,
};

typedef struct carry_search {
    const wls_pass *pass;
    uint32_t block, high_half;
    const wls_operation *high;
    wls_registers carry;
    unsigned budget;
} carry_search;

/* What has touched the carry between some place and the high half. */
typedef struct carry_trail {
    uint32_t first_writer; /* or WLS_NONE */
    bool is_read_first;
    uint32_t last_writer;
    bool comes_from_add; /* the last writer makes a carry too */
} carry_trail;

static bool is_register_below(const wls_operand *low, const wls_operand *high)
{
    return low->kind == WLS_OPERAND_REGISTERS && high->kind == WLS_OPERAND_REGISTERS &&
           low->registers.first + 1 == high->registers.first;
}

static bool has_source_below(const wls_operation *low, const wls_operation *high)
{
    for (wls_role mine = WLS_ROLE_SRC0; mine <= WLS_ROLE_SRC1; mine++)
        for (wls_role theirs = WLS_ROLE_SRC0; theirs <= WLS_ROLE_SRC1; theirs++)
            if (is_register_below(wls_find_operand(low, mine), wls_find_operand(high, theirs)))
                return true;
    return false;
}

static void report(const carry_search *search, uint32_t low_half, uint32_t writer, bool is_sure)
{
    wls_arena *arena = search->pass->keep;
    const char *carry = wls_registers_name(arena, search->carry);
    wls_finding *finding =
        wls_add_finding(search->pass, &wls_lint_rules[WLS_LINT_LOST_CARRY],
                        is_sure ? WLS_ERROR : WLS_WARNING, search->block, search->high_half);
    finding->producer = low_half;
    finding->wait = writer;
    finding->message =
        wls_format(arena, "the carry in %s is overwritten before this high half takes it", carry);
    finding->producer_note = "the low half makes the carry";
    finding->wait_note = wls_format(arena, "this overwrites %s", carry);
    finding->consumer_note = "takes that in place of the carry";
    finding->help = "move the high half up, to just after the low half";
}

/* A sum that is below one of its addends has carried, and some code works the carry out so. */
static bool compares_with_addend(const wls_operation *writer, const wls_operation *low)
{
    if (!strstr(wls_mnemonic_name(writer->mnemonic), "_cmp_") ||
        !wls_find_use(writer, WLS_READ, low->operands[0].registers))
        return false;
    for (wls_role role = WLS_ROLE_SRC0; role <= WLS_ROLE_SRC1; role++) {
        const wls_operand *addend = wls_find_operand(low, role);
        if (addend->kind == WLS_OPERAND_REGISTERS &&
            addend->registers.first != low->operands[0].registers.first &&
            wls_find_use(writer, WLS_READ, addend->registers))
            return true;
    }
    return false;
}

/* The next operand that reads both halves of the result, while they still hold it; or NULL. */
static const wls_operand *find_use_as_pair(const carry_search *search)
{
    const wls_function *function = search->pass->cfg->function;
    uint16_t high = search->high->operands[0].registers.first;
    wls_registers pair = {(uint16_t)(high - 1), 2};
    uint32_t end = WLS_MIN(search->high_half + FARTHEST_USE, function->instruction_count);
    for (uint32_t at = search->high_half + 1; at < end; at++) {
        const wls_operation *operation = wls_operation_at(function, at);
        const wls_operand *use = wls_find_use(operation, WLS_READ, (wls_registers){high, 1});
        if (use && wls_registers_hold(use->registers, pair.first))
            return use;
        if (wls_find_use(operation, WLS_WRITE, pair) || !wls_falls_through(operation))
            break;
    }
    return NULL;
}

/* `low_half` adds into the register below. If it takes a carry too, it is the high half of
 * another sum as likely as not. */
static void judge_low_half(carry_search *search, uint32_t low_half, carry_trail trail)
{
    const wls_function *function = search->pass->cfg->function;
    const wls_operation *low = wls_operation_at(function, low_half);
    if (trail.first_writer == WLS_NONE || trail.is_read_first ||
        (carry_roles[low->mnemonic] & TAKES_CARRY) ||
        compares_with_addend(wls_operation_at(function, trail.last_writer), low))
        return;
    unsigned first = low->operands[0].registers.first;
    if (wls_is_scalar(first) && (first - WLS_SGPR0) % 2)
        return;
    bool has_paired_source = has_source_below(low, search->high);
    const wls_operand *use = trail.comes_from_add ? NULL : find_use_as_pair(search);
    if (has_paired_source || use) {
        report(search, low_half, trail.first_writer,
               has_paired_source || use->role == WLS_ROLE_ADDRESS || use->role == WLS_ROLE_BASE);
        search->budget = 0;
    }
}

/* Returns false once the path has shown all that it can. */
static bool step_back(carry_search *search, uint32_t at, carry_trail *trail)
{
    const wls_operation *operation = wls_operation_at(search->pass->cfg->function, at);
    bool writes = wls_find_use(operation, WLS_WRITE, search->carry) != NULL;
    bool makes_carry = writes && (carry_roles[operation->mnemonic] & MAKES_CARRY);
    if (makes_carry && is_register_below(operation->operands, search->high->operands)) {
        judge_low_half(search, at, *trail);
        return false;
    }
    if (makes_carry && trail->first_writer == WLS_NONE) {
        if (has_source_below(operation, search->high))
            return false; /* it is the low half, wherever its result goes */
        trail->comes_from_add = true;
    }
    if (writes) {
        trail->last_writer = trail->first_writer == WLS_NONE ? at : trail->last_writer;
        trail->first_writer = at;
        trail->is_read_first = false;
    }
    /* s_barrier_signal_isfirst reads SCC only to leave it alone in a group of one wave. */
    trail->is_read_first |=
        wls_find_use(operation, WLS_READ, search->carry) && !wls_has(operation, WLS_IS_BARRIER);
    wls_registers below = {(uint16_t)(search->high->operands[0].registers.first - 1), 1};
    return !wls_find_use(operation, WLS_WRITE, below) && !wls_has(operation, WLS_IS_CALL);
}

static void walk_back(carry_search *search, uint32_t block, uint32_t end, carry_trail trail)
{
    const wls_cfg *cfg = search->pass->cfg;
    for (uint32_t at = end; at-- > cfg->blocks[block].first;) {
        if (search->budget == 0 || at == search->high_half)
            return;
        search->budget--;
        if (!step_back(search, at, &trail))
            return;
    }
    for (uint32_t i = 0; i < cfg->blocks[block].incoming_count; i++) {
        uint32_t from = wls_incoming(cfg, block, i)->from;
        walk_back(search, from, cfg->blocks[from].end, trail);
    }
}

static void check_high_half(const wls_pass *pass, uint32_t block, uint32_t instruction)
{
    const wls_operation *high = wls_operation_at(pass->cfg->function, instruction);
    const wls_operand *mask = wls_find_operand(high, WLS_ROLE_MASK);
    if (high->operands[0].kind != WLS_OPERAND_REGISTERS ||
        (mask && mask->kind != WLS_OPERAND_REGISTERS))
        return;
    carry_search search = {.pass = pass,
                           .block = block,
                           .high_half = instruction,
                           .high = high,
                           .carry = mask ? mask->registers : (wls_registers){WLS_SCC, 1},
                           .budget = STEP_BUDGET};
    walk_back(&search, block, instruction, (carry_trail){.first_writer = WLS_NONE});
}

void wls_check_carries(const wls_pass *pass)
{
    const wls_cfg *cfg = pass->cfg;
    for (uint32_t rank = 0; rank < cfg->reachable_count; rank++) {
        uint32_t block = cfg->order[rank];
        for (uint32_t at = cfg->blocks[block].first; at < cfg->blocks[block].end; at++)
            if (carry_roles[wls_operation_at(cfg->function, at)->mnemonic] & TAKES_CARRY)
                check_high_half(pass, block, at);
    }
}
