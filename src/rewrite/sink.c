/* Drops, sinks and splits counter waits.
 *
 * Machine code does not say why a wait is there: one that seems to guard a register may also be the
 * fence before a store that another wave is watching for. So call every instruction an observer
 * unless it is plain arithmetic, a direct branch, a nop or a wait, and keep to this rule:
 *
 *   On every path, when an observer issues, each counter is bounded at least as tightly as the
 *   original code bounded it there.
 *
 * A wait that is taken out is deferred over a stretch of code that has no observer, one way in and
 * one way out, and is made at its end. Within the stretch the planner waits for what registers
 * need, but never for more than was deferred. It leaves out any wait, the last included, that the
 * counter's bound already meets. */
#include "rewrite/bounds.h"
#include "rewrite/fences.h"
#include "rewrite/place.h"
#include "rewrite/plan.h"
#include "rewrite/proposal.h"

typedef struct sinker {
    wls_proposal *proposal;
    const wls_editor *editor;
    const wls_cfg *cfg;
    /* For each wait instruction, its counters that only registers depend on; NULL if that is not
     * to be assumed of any. */
    const uint16_t *register_only;
    wls_wait dropped; /* the strongest of those waits, which is a limit everywhere */
    const wls_wait **due, **limits;
    bool any;
} sinker;

static bool is_observer(const wls_instruction *instruction)
{
    const wls_operation *operation = instruction->operation;
    switch (operation->mnemonic) {
    case WLS_OP_S_NOP:
    case WLS_OP_V_NOP:
    case WLS_OP_S_CLAUSE:
    case WLS_OP_S_DELAY_ALU:
        return false;
    }
    if (wls_has(operation, WLS_IS_WAIT))
        return false;
    if (wls_has(operation, WLS_IS_BRANCH))
        return instruction->target == WLS_NONE;
    return !wls_has(operation, WLS_IS_ALU) || operation->encoding == WLS_VINTERP ||
           wls_has(operation, WLS_IS_CONTROL | WLS_IS_BARRIER | WLS_IS_MESSAGE | WLS_IS_RELATIVE |
                                  WLS_HAS_SIDE_EFFECTS | WLS_IS_CACHE_CONTROL);
}

static bool can_take_out(const sinker *state, uint32_t index)
{
    const wls_operation *operation = wls_operation_at(state->cfg->function, index);
    return wls_is_counter_wait(operation) && state->proposal->allowed[index] != WLS_MUST_KEEP &&
           wls_is_ordinary_wait(state->editor, operation);
}

/* The last instruction to which the wait at `first` can be deferred. Every path from
 * the wait gets there, with no observer on the way, and no other path does. The waits between the
 * two are on all of those paths. */
static uint32_t end_of_stretch(const sinker *state, uint32_t first, uint32_t block)
{
    const wls_cfg *cfg = state->cfg;
    const wls_function *function = cfg->function;
    uint32_t last = first;
    uint32_t reach = first; /* of the branches so far, and of those that come back into them */
    for (uint32_t i = first + 1; i < function->instruction_count; i++) {
        if (i == cfg->blocks[block].end) {
            for (uint32_t n = 0; n < cfg->blocks[block].edge_count; n++) {
                uint32_t to = cfg->blocks[wls_outgoing(cfg, block, n)->to].first;
                if (to <= first)
                    return last;
                reach = WLS_MAX(reach, to);
            }
            if (cfg->blocks[++block].rank == WLS_NONE)
                return last;
            for (uint32_t n = 0; n < cfg->blocks[block].incoming_count; n++) {
                uint32_t after = cfg->blocks[wls_incoming(cfg, block, n)->from].end;
                if (after <= first)
                    return last;
                reach = WLS_MAX(reach, after);
            }
        }
        const wls_instruction *instruction = &function->instructions[i];
        bool on_every_path = reach <= i;
        if (wls_is_counter_wait(instruction->operation) &&
            (!on_every_path || state->proposal->allowed[i] != WLS_MAY_MOVE))
            return last;
        if (wls_obstacle_to_placing(state->editor, state->proposal->edits.draft, i, WLS_BEFORE))
            return last;
        if (on_every_path)
            last = i;
        if (is_observer(instruction) || instruction->target == function->instruction_count)
            return last;
    }
    return last;
}

static const wls_wait *copy_wait(const sinker *state, const wls_wait *wait)
{
    return WLS_COPY(state->editor->scratch, wls_wait, wait, 1);
}

static void take_out_stretch(sinker *state, wls_edit_range stretch)
{
    static const wls_reason sunk = {.purpose = WLS_FOR_SINKING},
                            unfenced = {.purpose = WLS_FOR_NO_FENCES};
    wls_wait deferred = {0};
    const wls_wait *limit = NULL;
    for (uint32_t i = stretch.first; i <= stretch.last; i++) {
        if (can_take_out(state, i)) {
            const wls_wait *wait = wls_operation_at(state->cfg->function, i)->wait;
            bool may_drop = state->register_only && state->proposal->allowed[i] == WLS_MAY_MOVE;
            uint32_t register_only = may_drop ? state->register_only[i] : 0;
            wls_wait kept = wls_wait_only(wait, ~register_only),
                     dropped = wls_wait_only(wait, register_only);
            wls_wait_combine(&deferred, &kept);
            wls_wait_combine(&state->dropped, &dropped);
            limit = copy_wait(state, &deferred);
            wls_replace(&state->proposal->edits, i, NULL, register_only ? &unfenced : &sunk);
        }
        state->limits[i] = limit;
    }
    state->due[stretch.last] = deferred.counters ? limit : NULL;
    state->any = true;
    if (stretch.last > stretch.first)
        WLS_PUSH(state->editor->scratch, &state->proposal->stretches, stretch);
}

static void take_out_waits(sinker *state)
{
    const wls_cfg *cfg = state->cfg;
    const wls_function *function = cfg->function;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        if (!can_take_out(state, i))
            continue;
        uint32_t block = wls_block_of(cfg, i);
        if (cfg->blocks[block].rank == WLS_NONE)
            continue;
        bool moves = state->proposal->allowed[i] == WLS_MAY_MOVE;
        wls_edit_range stretch = {i, moves ? end_of_stretch(state, i, block) : i};
        take_out_stretch(state, stretch);
        i = stretch.last;
    }
}

/* Registers may need a dropped wait anywhere. */
static void widen_limits(sinker *state)
{
    const wls_wait *narrow = NULL, *wide = &state->dropped;
    for (uint32_t i = 0; i < state->cfg->function->instruction_count; i++) {
        if (state->limits[i] != narrow) {
            narrow = state->limits[i];
            wls_wait both = state->dropped;
            if (narrow)
                wls_wait_combine(&both, narrow);
            wide = copy_wait(state, &both);
        }
        state->limits[i] = wide;
    }
}

static wls_status propose(wls_proposal *proposal, const uint16_t *register_only)
{
    static const wls_reason reason = {.purpose = WLS_FOR_SINKING};
    const wls_editor *editor = proposal->editor;
    const wls_cfg *cfg = &proposal->edits.draft->cfg;
    uint32_t count = cfg->function->instruction_count;
    sinker state = {.proposal = proposal,
                    .editor = editor,
                    .cfg = cfg,
                    .register_only = register_only,
                    .due = WLS_NEW_ARRAY(editor->scratch, const wls_wait *, count),
                    .limits = WLS_NEW_ARRAY(editor->scratch, const wls_wait *, count)};
    take_out_waits(&state);
    if (!state.any)
        return WLS_OK;
    if (state.dropped.counters)
        widen_limits(&state);

    wls_plan_request request = {.edits = &proposal->edits,
                                .paths = cfg,
                                .due = state.due,
                                .heeds_doubts = true,
                                .limits = state.limits};
    wls_wait_plan plan;
    WLS_TRY(wls_plan_waits(editor, &request, &plan));
    for (uint32_t i = 0; i < plan.count; i++)
        wls_place_planned(editor, &proposal->edits, &plan.items[i], &reason);
    return WLS_OK;
}

wls_status wls_propose_sinking(wls_proposal *proposal)
{
    return propose(proposal, NULL);
}

wls_status wls_propose_without_fences(wls_proposal *proposal)
{
    const uint16_t *register_only;
    WLS_TRY(wls_find_register_waits(&proposal->edits.draft->cfg, proposal->editor->scratch,
                                    &register_only, proposal->editor->error));
    return propose(proposal, register_only);
}
