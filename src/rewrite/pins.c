/* The checks see one function from one start, so they cannot speak for other code.
 *
 * - All stays that other code can reach by entering the function in its midst.
 * - If other code can enter at the start, each counter may hold its events until a wait for zero,
 *   and every wait on that counter stays until then.
 * - A hazard may start on one side of a call, return or entry and end on the other, so the s_nops
 *   near one stay. So do the nearest waits, which are wait states too.
 *
 * Each state only grows at a join and is bounded, so the iterations end. */
#include "rewrite/pins.h"

#include "base/bits.h"
#include "check/hazards/check_hazards.h"
#include "ir/dataflow.h"
#include "rewrite/bounds.h"

enum {
    LONGEST_HAZARD = 20, /* in wait states: the result of a 16-pass MFMA on gfx950 */
    LONGEST_WITHOUT_MATRIX = 5,
};

typedef struct foreign {
    uint32_t counters; /* that may hold other code's events */
    int wait_states;   /* for which a hazard could still reach other code, or come from it */
    bool is_reached;
} foreign;

typedef struct pinner {
    const wls_cfg *cfg;
    bool backward;
    int reach_of_waits; /* in wait states */
    foreign *of_block, working;
    uint64_t *pinned;
} pinner;

static bool leaves_function(const wls_instruction *instruction)
{
    return wls_has(instruction->operation, WLS_IS_CALL | WLS_IS_JUMP) &&
           instruction->flow != WLS_FLOW_LOCAL;
}

static void transfer(void *context, uint32_t block)
{
    pinner *state = context;
    const wls_function *function = state->cfg->function;
    const wls_block *extent = &state->cfg->blocks[block];
    foreign *now = &state->working;
    *now = state->of_block[block];
    for (uint32_t n = 0; n < extent->end - extent->first; n++) {
        uint32_t i = state->backward ? extent->end - 1 - n : extent->first + n;
        const wls_operation *operation = wls_operation_at(function, i);
        if (operation->wait && (operation->wait->counters & now->counters)) {
            wls_set_bit(state->pinned, i);
            for (wls_counter_id counter = 0; counter < WLS_FIRST_DEPCTR; counter++)
                if (wls_waits_for_zero(operation->wait, counter))
                    now->counters &= ~(1u << counter);
        }
        if (now->wait_states > 0) {
            int distance = LONGEST_HAZARD - now->wait_states;
            if (operation->mnemonic == WLS_OP_S_NOP || distance < state->reach_of_waits)
                wls_set_bit(state->pinned, i);
            now->wait_states -= (int)wls_wait_states(&function->target, operation);
        }
        if (leaves_function(&function->instructions[i]))
            now->wait_states = LONGEST_HAZARD;
    }
}

static bool join(void *context, const wls_edge *edge)
{
    pinner *state = context;
    foreign *into = &state->of_block[state->backward ? edge->from : edge->to], old = *into;
    *into = (foreign){old.counters | state->working.counters,
                      WLS_MAX(old.wait_states, state->working.wait_states), true};
    return !old.is_reached || into->counters != old.counters ||
           into->wait_states != old.wait_states;
}

static wls_status pin_near_other_code(const wls_editor *editor, pinner *state)
{
    const wls_cfg *cfg = state->cfg;
    state->of_block = WLS_NEW_ARRAY(editor->scratch, foreign, cfg->block_count);
    if (!state->backward && editor->ways_in.start_is_open)
        state->of_block[0] = (foreign){WLS_MEMORY_COUNTERS, LONGEST_HAZARD, true};
    for (uint32_t block = 0; state->backward && block < cfg->block_count; block++)
        if (wls_runs_off_end(cfg, block))
            state->of_block[block].wait_states = LONGEST_HAZARD;
    wls_dataflow problem = {.name = "search for what other code relies on",
                            .context = state,
                            .backward = state->backward,
                            .transfer = transfer,
                            .join = join};
    return wls_solve(cfg, &problem, editor->scratch, editor->error);
}

static void pin_range(uint64_t *pinned, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        wls_set_bit(pinned, i);
}

/* A jump that the function's own start never reaches has not been followed, and may go anywhere. */
static void pin_what_is_entered(const wls_editor *editor, const wls_draft *draft, uint64_t *pinned)
{
    const wls_cfg *cfg = &draft->cfg;
    const wls_function *function = cfg->function;
    uint64_t *seen = wls_new_bits(editor->scratch, cfg->block_count);
    WLS_LIST(uint32_t) starts = {0};
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_has_bit(editor->ways_in.entered, wls_lineage_of(draft, i).original))
            WLS_PUSH(editor->scratch, &starts, i);
    while (starts.count) {
        uint32_t start = starts.items[--starts.count], block = wls_block_of(cfg, start);
        if (wls_has_bit(pinned, start) && wls_has_bit(seen, block))
            continue;
        for (uint32_t i = start; i < cfg->blocks[block].end && !wls_has_bit(pinned, i); i++)
            wls_set_bit(pinned, i);
        const wls_instruction *last = &function->instructions[cfg->blocks[block].end - 1];
        if (leaves_function(last) && last->flow == WLS_FLOW_OPEN) {
            pin_range(pinned, 0, function->instruction_count);
            return;
        }
        for (uint32_t n = 0; !wls_has_bit(seen, block) && n < cfg->blocks[block].edge_count; n++)
            WLS_PUSH(editor->scratch, &starts, cfg->blocks[wls_outgoing(cfg, block, n)->to].first);
        wls_set_bit(seen, block);
    }
}

/* The checks count a wait as a wait state only across calls within the file. */
static int find_reach_of_waits(const wls_editor *editor, const wls_function *function)
{
    if (editor->source->map->module->function_count == 1 ||
        !(function->callable || function->call_count))
        return 0;
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (wls_has(wls_operation_at(function, i), WLS_IS_MATRIX))
            return LONGEST_HAZARD;
    return LONGEST_WITHOUT_MATRIX;
}

/* A fragment may be pasted after other code, and one with a name may be called. What that waits for
 * before it has started anything can only be its caller's. */
static void pin_entry_waits(const wls_function *function, uint64_t *pinned)
{
    bool is_first = true;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        is_first &= wls_has(operation, WLS_IS_WAIT) ||
                    (*function->name && operation->mnemonic == WLS_OP_S_NOP);
        if (is_first || (*function->name && wls_is_counter_wait(operation)))
            wls_set_bit(pinned, i);
        else if (wls_has(operation, WLS_IS_VMEM | WLS_IS_SMEM | WLS_IS_DS))
            return;
    }
}

wls_status wls_find_pins(const wls_editor *editor, const wls_draft *draft, const uint64_t **pinned)
{
    const wls_function *function = draft->cfg.function;
    pinner state = {.cfg = &draft->cfg,
                    .pinned = wls_new_bits(editor->scratch, function->instruction_count)};
    *pinned = state.pinned;
    pin_what_is_entered(editor, draft, state.pinned);
    state.reach_of_waits = find_reach_of_waits(editor, function);
    if (!function->descriptor.present)
        pin_entry_waits(function, state.pinned);
    WLS_TRY(pin_near_other_code(editor, &state));
    state.backward = true;
    return pin_near_other_code(editor, &state);
}
