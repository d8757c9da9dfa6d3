/* The callees are laid out after the caller, with each call and return as a jump, and the hazard
 * check runs on the whole. Of what it finds, the new pairs are those that have an end in a
 * callee and a path through the caller.
 *
 * Each call gets its own copy of the callee, so that each gets its own finding. Past a budget the
 * calls share one. That adds paths from one call to another's return, but both ends of a pair on
 * such a path are in the caller. */
#include "check/hazards/across_calls.h"

#include "base/bits.h"
#include "base/map.h"
#include "check/hazards/check_hazards.h"
#include "ir/join.h"

enum {
    SPARE_INSTRUCTIONS = 1 << 12, /* for copies, beyond twice the caller's own */
    DEEPEST_CALL = 4,
};

typedef struct copy {
    const wls_function *function;
    uint32_t start;
    WLS_LIST(uint32_t) returns; /* its own, and those of the functions that it ends by calling */
} copy;

typedef struct inliner {
    wls_joiner joiner;
    WLS_LIST(copy) copies; /* by start; the first is the caller */
    wls_map copy_of_function;
    uint64_t budget;
    bool keeps_calls; /* the caller's stay as they are, each beside a twin that enters the callee */
} inliner;

static void add_jump(inliner *state, uint32_t from, uint32_t to)
{
    state->joiner.instructions.items[from].flow = WLS_FLOW_LOCAL;
    WLS_PUSH(state->joiner.arena, &state->joiner.jumps, (wls_jump){from, to});
}

/* Repeats a call at the end, with a way to it from the instruction before the call. */
static uint32_t add_twin(inliner *state, uint32_t call)
{
    wls_joiner *joiner = &state->joiner;
    wls_instruction twin = joiner->instructions.items[call];
    twin.target = WLS_NONE;
    WLS_PUSH(joiner->arena, &joiner->jumps, (wls_jump){call - 1, joiner->instructions.count});
    WLS_PUSH(joiner->arena, &joiner->instructions, twin);
    return joiner->instructions.count - 1;
}

static uint32_t add_copy(inliner *state, const wls_function *function, unsigned depth);

static void link_call(inliner *state, uint32_t caller, const wls_call_site *site, unsigned depth)
{
    wls_arena *arena = state->joiner.arena;
    wls_text key = {(const char *)&site->callee, sizeof(const wls_function *)};
    uint32_t callee = wls_map_get(&state->copy_of_function, key);
    if (callee == WLS_NONE || site->callee->instruction_count <= state->budget) {
        state->budget -= callee == WLS_NONE ? 0 : site->callee->instruction_count;
        callee = add_copy(state, site->callee, depth + 1);
        *wls_map_at(arena, &state->copy_of_function, key) = callee;
    }
    copy *from = &state->copies.items[caller];
    const copy *to = &state->copies.items[callee];
    bool is_tail_call = from->function->instructions[site->from].flow == WLS_FLOW_TAIL_CALL;
    uint32_t call = from->start + site->from;
    add_jump(state, state->keeps_calls && caller == 0 ? add_twin(state, call) : call, to->start);
    for (uint32_t i = 0; i < to->returns.count; i++) {
        if (is_tail_call)
            WLS_PUSH(arena, &from->returns, to->returns.items[i]);
        else
            add_jump(state, to->returns.items[i], call + 1);
    }
}

static uint32_t add_copy(inliner *state, const wls_function *function, unsigned depth)
{
    uint32_t index = state->copies.count;
    copy added = {function, wls_join_function(&state->joiner, function, 0), {0}};
    wls_join_stop(&state->joiner, &function->target, WLS_NONE);
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (function->instructions[i].flow == WLS_FLOW_RETURN)
            WLS_PUSH(state->joiner.arena, &added.returns, added.start + i);
    WLS_PUSH(state->joiner.arena, &state->copies, added);
    for (uint32_t i = 0; i < function->call_count && depth < DEEPEST_CALL; i++)
        link_call(state, index, &function->calls[i], depth);
    return index;
}

static int compare_with_copy(const void *key, const void *element)
{
    uint32_t instruction = *(const uint32_t *)key;
    const copy *held = element;
    return instruction < held->start
               ? -1
               : instruction > held->start + held->function->instruction_count;
}

static const copy *copy_holding(const inliner *state, uint32_t instruction)
{
    return bsearch(&instruction, state->copies.items, state->copies.count, sizeof(copy),
                   compare_with_copy);
}

/* The calls at which a finding's path first and last enters or leaves the caller, or WLS_NONE. */
typedef struct crossings {
    uint32_t first, last;
} crossings;

static crossings find_crossings(const wls_cfg *whole, uint32_t own_count,
                                const wls_finding *finding)
{
    crossings calls = {WLS_NONE, WLS_NONE};
    for (uint32_t i = 0; i < finding->path_length; i++) {
        const wls_edge *edge = &whole->edges[finding->path[i]];
        uint32_t from = whole->blocks[edge->from].end - 1, to = whole->blocks[edge->to].first;
        if ((from < own_count) == (to < own_count))
            continue;
        calls.last = from < own_count ? from : to - 1;
        calls.first = calls.first == WLS_NONE ? calls.last : calls.first;
    }
    return calls;
}

static const char *kept(const wls_pass *pass, const char *text)
{
    return text ? wls_string(pass->keep, wls_text_of(text)) : NULL;
}

/* "`v_mov_b32 v1, v2` at line 12 in f" */
static const char *name_in_callee(const wls_pass *pass, const inliner *state, uint32_t instruction)
{
    const copy *callee = copy_holding(state, instruction);
    uint32_t index = instruction - callee->start;
    return wls_format(pass->scratch, "`%.*s` at %s in %s",
                      WLS_SHOW(wls_operation_text(wls_operation_at(callee->function, index))),
                      wls_place_name(pass->scratch, callee->function, index),
                      callee->function->name);
}

static void add_finding(const wls_pass *pass, const inliner *state, const wls_finding *found,
                        crossings calls)
{
    uint32_t own_count = pass->cfg->function->instruction_count;
    uint32_t consumer = found->consumer < own_count ? found->consumer : calls.last;
    wls_finding *finding = wls_add_finding(pass, found->rule, found->severity, 0, consumer);
    finding->producer = found->producer < own_count ? found->producer : calls.first;
    finding->registers = found->registers;
    finding->cure = found->cure;
    finding->message = kept(pass, found->message);
    finding->producer_note = kept(pass, found->producer_note);
    finding->consumer_note = kept(pass, found->consumer_note);
    finding->note = kept(pass, found->note);
    if (found->producer >= own_count) {
        const copy *callee = copy_holding(state, found->producer);
        finding->callee = callee->function;
        finding->producer_in_callee = found->producer - callee->start;
        finding->producer_note = wls_format(
            pass->keep, "%s, in `%s`, which is called at %s",
            found->producer_note ? found->producer_note : "starts it", callee->function->name,
            wls_place_name(pass->scratch, pass->cfg->function, calls.first));
    }
    if (found->consumer < own_count)
        return;
    finding->consumer_note =
        wls_format(pass->keep, "this leads to %s", name_in_callee(pass, state, found->consumer));
    /* The callee's own fields are not the caller's to change, so it waits for all. */
    if (finding->cure.kind == WLS_CURE_OPERAND) {
        finding->cure = (wls_cure){.kind = WLS_CURE_WAIT};
        wls_wait_require(&finding->cure.wait, WLS_CNT_VA_VDST, 0);
    }
}

/* `all` gets the findings, and the graph that they are on. */
static wls_status check_joined(const wls_pass *pass, inliner *state, bool terse, wls_findings *all)
{
    const wls_function *function = pass->cfg->function;
    add_copy(state, function, 0);
    wls_cfg *whole = WLS_NEW(pass->scratch, wls_cfg);
    wls_build_cfg(wls_joined_function(&state->joiner, function), pass->scratch, pass->scratch,
                  whole);
    wls_check_options options = *pass->options;
    options.terse = terse;
    *all = (wls_findings){.paths = whole};
    return wls_check_hazards(
        &(wls_pass){whole, &options, pass->scratch, pass->scratch, all, pass->error});
}

bool wls_may_have_hazards(const wls_pass *pass)
{
    const wls_cfg *cfg = pass->cfg;
    /* Without calls nothing would be saved. A call that starts a block can have no twin. */
    bool may = cfg->function->call_count == 0;
    for (uint32_t i = 0; i < cfg->function->call_count; i++) {
        uint32_t call = cfg->function->calls[i].from;
        may |= cfg->blocks[wls_block_of(cfg, call)].first == call;
    }
    if (may)
        return true;
    wls_arena_mark mark = wls_arena_save(pass->scratch);
    inliner state = {.joiner = {.arena = pass->scratch}, .keeps_calls = true};
    wls_findings all;
    may = check_joined(pass, &state, true, &all) != WLS_OK || all.list.count > 0;
    wls_arena_restore(pass->scratch, mark);
    return may;
}

wls_status wls_check_across_calls(const wls_pass *pass)
{
    const wls_function *function = pass->cfg->function;
    uint32_t count = function->instruction_count;
    if (function->call_count == 0)
        return WLS_OK;
    inliner state = {.joiner = {.arena = pass->scratch},
                     .budget = (uint64_t)2 * count + SPARE_INSTRUCTIONS};
    wls_findings all;
    WLS_TRY(check_joined(pass, &state, false, &all));

    /* A rule that no call may cross has already been reported at the call. */
    uint64_t *is_reported = wls_new_bits(pass->scratch, count);
    for (uint32_t i = 0; i < pass->findings->list.count; i++)
        if (pass->findings->list.items[i].rule->kind == WLS_KIND_HAZARD)
            wls_set_bit(is_reported, pass->findings->list.items[i].consumer);
    for (uint32_t i = 0; i < all.list.count; i++) {
        const wls_finding *found = &all.list.items[i];
        if (found->producer == WLS_NONE || (found->producer < count && found->consumer < count))
            continue;
        crossings calls = find_crossings(all.paths, count, found);
        if (calls.last != WLS_NONE &&
            (found->consumer < count || !wls_has_bit(is_reported, calls.last)))
            add_finding(pass, &state, found, calls);
    }
    return WLS_OK;
}
