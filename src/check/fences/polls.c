/* A loop that waits for memory to change, and may never see it change.
 *
 * Such a loop is short, writes no global memory, and has no count: each way out depends on nothing
 * that changes but loads from fixed addresses. The masks in which compilers gather the lanes that
 * have left go round the loop too, but through bitwise operations only. */
#include "analysis/conditions.h"
#include "check/fences/memory_model.h"
#include "check/fences/parts.h"
#include "isa/features.h"
#include "isa/register_set.h"

enum {
    LONGEST_POLL = 64, /* instructions */
    MOST_VISITS = 256, /* to terms */
};

/* What lies between a term and the way out. A count is a value that goes round the loop through
 * arithmetic. */
typedef enum passage {
    WITHIN_TRIP,
    ROUND_LOOP,
    ROUND_LOOP_AND_ARITHMETIC,
} passage;

typedef struct visit {
    const wls_term *term;
    passage passed;
} visit;

typedef struct poll_loop {
    const wls_fence_check *check;
    const wls_loops *loops;
    uint32_t loop;
    wls_point points[LONGEST_POLL]; /* of all its instructions */
    unsigned point_count;
    wls_traits invalidated; /* WLS_IS_SMEM and WLS_IS_VMEM, for the caches that it invalidates */

    uint32_t birth; /* of the terms that change from trip to trip, at the earliest */
    visit *visits;
    unsigned visit_count;
    wls_point load; /* one that a way out depends on; its block is WLS_NONE until there is one */
} poll_loop;

static const wls_operation *operation_at(const poll_loop *poll, unsigned index)
{
    return wls_operation_at(poll->check->function, poll->points[index].instruction);
}

/* False if the loop is too long for a poll, or does what no plain poll does. */
static bool gather_points(poll_loop *poll)
{
    const wls_cfg *cfg = poll->check->cfg;
    uint32_t first_rank = cfg->blocks[poll->loops->loops[poll->loop].header].rank;
    uint32_t end_rank = WLS_MIN(first_rank + LONGEST_POLL, cfg->reachable_count);
    for (uint32_t rank = first_rank; rank < end_rank; rank++) {
        uint32_t block = cfg->order[rank];
        if (!wls_loop_holds(poll->loops, poll->loop, block))
            continue;
        if (poll->point_count + cfg->blocks[block].end - cfg->blocks[block].first > LONGEST_POLL)
            return false;
        for (uint32_t at = cfg->blocks[block].first; at < cfg->blocks[block].end; at++) {
            const wls_operation *operation = wls_operation_at(cfg->function, at);
            if (wls_has(operation, WLS_IS_CALL) ||
                (wls_has(operation, WLS_STORES) && !wls_has(operation, WLS_IS_DS)))
                return false;
            if (wls_is_invalidate(operation))
                poll->invalidated |= operation->traits & (WLS_IS_SMEM | WLS_IS_VMEM);
            poll->points[poll->point_count++] = (wls_point){block, at};
        }
    }
    return true;
}

static bool is_cached_load(const poll_loop *poll, const wls_operation *operation)
{
    return wls_has(operation, WLS_LOADS) && wls_has(operation, WLS_RETURNS) &&
           (wls_is_global_access(operation) || wls_has(operation, WLS_IS_SMEM)) &&
           !wls_has(operation, poll->invalidated) &&
           wls_may_hit_own_cache(&poll->check->function->target, operation);
}

static bool reads_any(const wls_operation *operation, const wls_register_set *registers)
{
    for (unsigned i = 0; i < operation->operand_count; i++) {
        const wls_operand *operand = &operation->operands[i];
        if ((operand->use & (WLS_READ | WLS_HIDDEN)) == WLS_READ &&
            wls_has_any_register(registers, operand->registers))
            return true;
    }
    return false;
}

static void mark_results(const wls_operation *operation, bool changes, wls_register_set *changing)
{
    for (unsigned i = 0; i < operation->operand_count; i++)
        if (operation->operands[i].use & WLS_WRITE)
            (changes ? wls_add_registers : wls_remove_registers)(changing,
                                                                 operation->operands[i].registers);
}

/* Saves asking for values in the many loops that step through memory. */
static bool may_poll(const poll_loop *poll)
{
    wls_register_set changing = {0};
    for (unsigned i = 0; i < poll->point_count; i++)
        mark_results(operation_at(poll, i), true, &changing);
    for (unsigned i = 0; i < poll->point_count; i++) {
        const wls_operation *operation = operation_at(poll, i);
        bool changes = reads_any(operation, &changing);
        if (!changes && is_cached_load(poll, operation))
            return true;
        mark_results(operation, changes || !wls_has(operation, WLS_IS_ALU), &changing);
    }
    return false;
}

static const wls_term *unmasked_value(const poll_loop *poll, wls_point point, unsigned number)
{
    const wls_term *term = wls_value_at(wls_fence_values(poll->check), point, number);
    while (term->form.kind == WLS_TERM_MASKED)
        term = term->form.operands[0];
    return term;
}

static bool adds_to_argument(const wls_term *term, unsigned depth)
{
    if (term->form.kind == WLS_TERM_MASKED && depth)
        return adds_to_argument(term->form.operands[0], depth - 1);
    if (term->form.kind == WLS_TERM_ADD && depth)
        return adds_to_argument(term->form.operands[0], depth - 1) ||
               adds_to_argument(term->form.operands[1], depth - 1);
    return term->form.kind == WLS_TERM_ARGUMENT;
}

/* LDS has no cache. A host cannot pass a flat address in it. */
static bool may_be_lds(const poll_loop *poll, wls_point point, const wls_operation *load)
{
    if (load->encoding != WLS_FLAT ||
        wls_target_in(&poll->check->function->target, WLS_LACKS_GLOBAL_ENCODING))
        return false;
    const wls_operand *address = wls_find_operand(load, WLS_ROLE_ADDRESS);
    return !address || address->registers.count != 2 ||
           !adds_to_argument(unmasked_value(poll, point, address->registers.first + 1u),
                             WLS_TERM_DEPTH);
}

static bool has_fixed_address(const poll_loop *poll, wls_point point, const wls_operation *load)
{
    for (unsigned i = 0; i < load->operand_count; i++) {
        const wls_operand *operand = &load->operands[i];
        if (!(operand->use & WLS_READ) || (operand->use & WLS_HIDDEN))
            continue;
        for (unsigned word = 0; word < operand->registers.count; word++) {
            const wls_term *term = unmasked_value(poll, point, operand->registers.first + word);
            if (term->form.kind == WLS_TERM_ANYTHING || term->birth >= poll->birth)
                return false;
        }
    }
    return true;
}

static bool changes_only_by_polls(poll_loop *poll, const wls_term *term, passage passed);

static bool merges_only_polls(poll_loop *poll, const wls_term *merge, passage passed)
{
    const wls_cfg *cfg = poll->check->cfg;
    if (merge->form.block == poll->loops->loops[poll->loop].header) {
        if (passed == ROUND_LOOP_AND_ARITHMETIC)
            return false;
        passed = ROUND_LOOP;
    }
    for (uint32_t i = 0; i < cfg->blocks[merge->form.block].incoming_count; i++) {
        const wls_term *operand = wls_merge_operand(wls_fence_values(poll->check), merge,
                                                    wls_incoming(cfg, merge->form.block, i));
        if (!changes_only_by_polls(poll, operand, passed))
            return false;
    }
    return true;
}

static bool changes_only_by_polls(poll_loop *poll, const wls_term *term, passage passed)
{
    unsigned kind = term->form.kind;
    if (kind == WLS_TERM_ANYTHING || poll->visit_count == MOST_VISITS)
        return false;
    if (term->birth < poll->birth)
        return true;
    for (unsigned i = 0; i < poll->visit_count; i++)
        if (poll->visits[i].term == term && poll->visits[i].passed == passed)
            return true;
    poll->visits[poll->visit_count++] = (visit){term, passed};
    if (kind == WLS_TERM_MERGE)
        return merges_only_polls(poll, term, passed);
    if (kind == WLS_TERM_RESULT) {
        poll->load = (wls_point){term->form.block, term->form.high};
        const wls_operation *load = wls_operation_at(poll->check->function, term->form.high);
        return is_cached_load(poll, load) && has_fixed_address(poll, poll->load, load) &&
               !may_be_lds(poll, poll->load, load);
    }
    if (passed == ROUND_LOOP && kind >= WLS_TERM_ADD && kind <= WLS_TERM_FUNCTION &&
        !wls_is_bitwise(kind))
        passed = ROUND_LOOP_AND_ARITHMETIC;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && term->form.operands[i]; i++)
        if (!changes_only_by_polls(poll, term->form.operands[i], passed))
            return false;
    return true;
}

static bool exits_only_on_polls(poll_loop *poll)
{
    const wls_cfg *cfg = poll->check->cfg;
    for (unsigned i = 0; i < poll->point_count; i++) {
        const wls_block *block = &cfg->blocks[poll->points[i].block];
        for (uint32_t nth = 0;
             poll->points[i].instruction == block->first && nth < block->edge_count; nth++) {
            const wls_edge *edge = wls_outgoing(cfg, poll->points[i].block, nth);
            if (wls_loop_holds(poll->loops, poll->loop, edge->to))
                continue;
            const wls_term *condition = wls_edge_condition(wls_fence_values(poll->check), edge);
            if (!condition || !changes_only_by_polls(poll, condition, WITHIN_TRIP))
                return false;
        }
    }
    return poll->load.block != WLS_NONE;
}

static void report(const poll_loop *poll)
{
    const wls_function *function = poll->check->function;
    wls_finding *finding =
        wls_add_finding(poll->check->pass, &wls_fence_rules[WLS_FENCE_CACHED_POLL], WLS_WARNING,
                        poll->load.block, poll->load.instruction);
    finding->message = "this load may keep hitting its own cache, and the loop ends only when it "
                       "sees a new value";
    finding->consumer_note = "the same address on every trip";
    finding->help =
        wls_format(poll->check->pass->keep, "give it `%s`, or invalidate the cache inside the loop",
                   wls_bypass_modifiers(&function->target,
                                        wls_operation_at(function, poll->load.instruction)));
}

void wls_check_polls(const wls_fence_check *check)
{
    const wls_loops *loops = wls_loops_of(wls_analyses_of(check->cfg));
    visit visits[MOST_VISITS];
    for (uint32_t loop = 0; loop < loops->count; loop++) {
        if (loops->loops[loop].end != loop + 1)
            continue;
        poll_loop poll = {
            .check = check,
            .loops = loops,
            .loop = loop,
            .birth = wls_birth_at_top(check->cfg->blocks[loops->loops[loop].header].rank),
            .visits = visits,
            .load.block = WLS_NONE,
        };
        if (gather_points(&poll) && may_poll(&poll) && exits_only_on_polls(&poll))
            report(&poll);
    }
}
