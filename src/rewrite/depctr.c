/* Merges the s_waitcnt_depctr waits that stand between an ALU write of a scalar register and a
 * read.
 *
 * The catalogue of hazards may be incomplete, so this preserves rather than models: every write and
 * read that had a wait on the write's field between them still have one. It takes no credit for the
 * waits that hardware makes unasked, and treats a call as reading everything.
 *
 * A site is such a wait. Going backward, we find the registers that may be read before the next
 * site, and those that may be read at all. Going forward, a site defers the wait for the writes
 * that it covered. It stays only if such a register may be read before the next site, and then it
 * waits for all of them that may ever be read; otherwise they go on to the next site, in whatever
 * block. No wait is ever added to a path, and none is deferred into a loop.
 *
 * The sets only grow at joins, and a site that has stayed once always will, so both iterations end.
 */
#include "analysis/effects.h"
#include "check/hazards/check_hazards.h"
#include "ir/dataflow.h"
#include "ir/loops.h"
#include "rewrite/place.h"
#include "rewrite/proposal.h"

enum {
    /* Compilers put these waits at the read (LLVM AMDGPUWaitSGPRHazards.cpp), where they cannot
     * sink any further, so the later of two moves up instead. */
    WAITS_AT_READS = WLS_GFX1200,
};

enum {
    SALU_WRITES,
    VALU_WRITES,
    VALU_VCC_WRITES,
    FIELD_COUNT
};
static const wls_counter_id counter_of[FIELD_COUNT] = {WLS_CNT_SA_SDST, WLS_CNT_VA_SDST,
                                                       WLS_CNT_VA_VCC};

/* A bit for each scalar register below M0. EXEC, M0 and SCC take no part in these hazards. */
typedef unsigned __int128 sgprs __attribute__((aligned(8)));
#define ALL_SGPRS (((sgprs)1 << WLS_M0) - 1)
#define VCC ((sgprs)3 << WLS_VCC_LO)

typedef struct effects {
    sgprs reads, writes[FIELD_COUNT];
} effects;

typedef struct future {
    sgprs read_soon[FIELD_COUNT]; /* before the next site, or a lasting wait on that field */
    sgprs read_ever;
} future;

typedef struct past {
    sgprs unwaited[FIELD_COUNT]; /* in the original code too */
    sgprs deferred[FIELD_COUNT];
    wls_wait deferred_wait; /* the counts that were waited for */
    bool reached;
} past;

typedef struct site {
    future after;
    wls_wait wait; /* what it becomes */
} site;

typedef struct merger {
    const wls_cfg *cfg;
    wls_loops loops;
    effects *made; /* by each instruction */
    site **sites;  /* for each instruction, or NULL */
    future *at_end, coming;
    past *at_start, gone;
} merger;

static sgprs bits_of(wls_registers registers)
{
    unsigned end = WLS_MIN(registers.first + registers.count, (unsigned)WLS_M0);
    return registers.first < end ? ((sgprs)1 << end) - ((sgprs)1 << registers.first) : 0;
}

static effects effects_of(const wls_cfg *cfg, uint32_t index)
{
    const wls_instruction *instruction = &cfg->function->instructions[index];
    const wls_operation *operation = instruction->operation;
    if (wls_has(operation, WLS_IS_CALL | WLS_IS_JUMP) ||
        wls_runs_other_code(cfg->function, index) ||
        (wls_has(operation, WLS_IS_BRANCH) && instruction->target == WLS_NONE))
        return (effects){ALL_SGPRS, {ALL_SGPRS, ALL_SGPRS & ~VCC, VCC}};
    wls_effect_list list;
    wls_effects_at(wls_analyses_of(cfg), index, &list);
    sgprs reads = 0, writes = 0;
    WLS_EACH_EFFECT (effect, &list, WLS_READS | WLS_MAY_WRITE) {
        /* A write that may leave some bits as they were reads them. */
        reads |= effect->how & WLS_READS || !(effect->how & WLS_SURELY_WRITES)
                     ? bits_of(effect->registers)
                     : 0;
        writes |= effect->how & WLS_MAY_WRITE ? bits_of(effect->registers) : 0;
    }
    sgprs by_valu = wls_has(operation, WLS_IS_VALU) ? writes : 0;
    return (effects){reads,
                     {wls_has(operation, WLS_IS_SALU) ? writes : 0, by_valu & ~VCC, by_valu & VCC}};
}

static bool add_to(sgprs *into, sgprs more)
{
    bool changed = (more & ~*into) != 0;
    *into |= more;
    return changed;
}

/* ---- Backward: what may be read ---------------------------------------------------------- */

static void look_ahead(void *context, uint32_t block)
{
    merger *state = context;
    future *coming = &state->coming;
    *coming = state->at_end[block];
    for (uint32_t i = state->cfg->blocks[block].end; i-- > state->cfg->blocks[block].first;) {
        const wls_instruction *instruction = &state->cfg->function->instructions[i];
        const wls_wait *wait = instruction->operation->wait;
        sgprs reads = state->made[i].reads;
        if (state->sites[i])
            state->sites[i]->after = *coming;
        coming->read_ever |= reads;
        for (int field = 0; field < FIELD_COUNT; field++) {
            coming->read_soon[field] |= reads;
            if (state->sites[i] || (wait && wls_waits_for_zero(wait, counter_of[field])))
                coming->read_soon[field] = 0;
        }
    }
}

static bool join_futures(void *context, const wls_edge *edge)
{
    merger *state = context;
    future *into = &state->at_end[edge->from];
    uint32_t loop = state->loops.innermost[edge->to];
    bool enters_loop = loop != WLS_NONE && !wls_loop_holds(&state->loops, loop, edge->from);
    bool changed = add_to(&into->read_ever, state->coming.read_ever);
    for (int field = 0; field < FIELD_COUNT; field++)
        changed |= add_to(&into->read_soon[field],
                          enters_loop ? state->coming.read_ever : state->coming.read_soon[field]);
    return changed;
}

/* ---- Forward: what is deferred ----------------------------------------------------------- */

static void make_wait(past *gone, const wls_wait *wait)
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        wls_counter_id counter = counter_of[field];
        if (wls_waits_for_zero(wait, counter))
            gone->unwaited[field] = 0;
        if (wls_waits_for(wait, counter) &&
            wait->count[counter] <= gone->deferred_wait.count[counter]) {
            gone->deferred[field] = 0;
            gone->deferred_wait = wls_wait_only(&gone->deferred_wait, ~(1u << counter));
        }
    }
}

static void pass_site(past *gone, site *at, const wls_wait *original)
{
    bool stays = at->wait.counters != 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        wls_counter_id counter = counter_of[field];
        if (wls_waits_for(original, counter) && gone->unwaited[field]) {
            gone->deferred[field] |= gone->unwaited[field];
            wls_wait_require(&gone->deferred_wait, counter, original->count[counter]);
        }
        if (wls_waits_for_zero(original, counter))
            gone->unwaited[field] = 0;
        stays |= (gone->deferred[field] & at->after.read_soon[field]) != 0;
    }
    for (int field = 0; stays && field < FIELD_COUNT; field++)
        if (gone->deferred[field] & at->after.read_ever)
            wls_wait_require(&at->wait, counter_of[field],
                             gone->deferred_wait.count[counter_of[field]]);
    make_wait(gone, &at->wait);
}

static void carry_deferred(void *context, uint32_t block)
{
    merger *state = context;
    state->gone = state->at_start[block];
    for (uint32_t i = state->cfg->blocks[block].first; i < state->cfg->blocks[block].end; i++) {
        const wls_instruction *instruction = &state->cfg->function->instructions[i];
        if (state->sites[i])
            pass_site(&state->gone, state->sites[i], instruction->operation->wait);
        else if (instruction->operation->wait)
            make_wait(&state->gone, instruction->operation->wait);
        effects made = state->made[i];
        for (int field = 0; field < FIELD_COUNT; field++)
            state->gone.unwaited[field] |= made.writes[field];
    }
}

static bool join_pasts(void *context, const wls_edge *edge)
{
    merger *state = context;
    past *into = &state->at_start[edge->to];
    wls_wait deferred_wait = into->deferred_wait;
    wls_wait_combine(&into->deferred_wait, &state->gone.deferred_wait);
    bool changed = !into->reached || !wls_waits_equal(&deferred_wait, &into->deferred_wait);
    into->reached = true;
    for (int field = 0; field < FIELD_COUNT; field++) {
        changed |= add_to(&into->unwaited[field], state->gone.unwaited[field]);
        changed |= add_to(&into->deferred[field], state->gone.deferred[field]);
    }
    return changed;
}

/* ---- Upward ------------------------------------------------------------------------------ */

/* Whether the only way into a block is from the one before it, within one loop. */
static bool continues_previous(const merger *state, uint32_t block)
{
    return block > 0 && state->cfg->blocks[block].incoming_count == 1 &&
           wls_incoming(state->cfg, block, 0)->from == block - 1 &&
           state->loops.innermost[block] == state->loops.innermost[block - 1];
}

static bool guards_any(const site *at, const effects *writes)
{
    for (int field = 0; field < FIELD_COUNT; field++)
        if (wls_waits_for(&at->wait, counter_of[field]) &&
            (writes->writes[field] & at->after.read_ever))
            return true;
    return false;
}

static void move_up(merger *state, wls_proposal *proposal, uint32_t from, uint32_t to)
{
    wls_wait_combine(&state->sites[to]->wait, &state->sites[from]->wait);
    state->sites[from]->wait = (wls_wait){0};
    /* Waiting sooner can cost more than the instruction saves, so have each group timed. That
     * depends on how many waves there are, which a kernel with no descriptor does not say. */
    if (!state->cfg->function->descriptor.present && !state->cfg->function->callable)
        return;
    uint32_t count = proposal->stretches.count;
    if (count && proposal->stretches.items[count - 1].first == to)
        proposal->stretches.count--;
    WLS_PUSH(proposal->editor->scratch, &proposal->stretches, (wls_edit_range){to, from});
}

/* Folds each site into the one before it, if it guards no write between the two. */
static void merge_upward(merger *state, wls_proposal *proposal)
{
    uint32_t earlier = WLS_NONE;
    effects since = {0};
    for (uint32_t block = 0; block < state->cfg->block_count; block++) {
        if (!continues_previous(state, block))
            earlier = WLS_NONE;
        for (uint32_t i = state->cfg->blocks[block].first; i < state->cfg->blocks[block].end; i++) {
            const site *at = state->sites[i];
            effects made = state->made[i];
            for (int field = 0; field < FIELD_COUNT; field++)
                since.writes[field] |= made.writes[field];
            if (!at || !at->wait.counters)
                continue;
            if (earlier != WLS_NONE && proposal->allowed[i] == WLS_MAY_MOVE &&
                !guards_any(at, &since)) {
                move_up(state, proposal, i, earlier);
            } else {
                earlier = i;
                since = (effects){0};
            }
        }
    }
}

/* ---- The pass ---------------------------------------------------------------------------- */

static bool find_sites(merger *state, const wls_proposal *proposal)
{
    const wls_function *function = state->cfg->function;
    uint32_t fields = 0;
    for (int field = 0; field < FIELD_COUNT; field++)
        fields |= 1u << counter_of[field];
    fields &= ~wls_waits_that_end_hazards(&function->target).for_others;

    bool any = false;
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const wls_operation *operation = wls_operation_at(function, i);
        if (operation->wait && !(operation->wait->counters & ~fields) &&
            proposal->allowed[i] != WLS_MUST_KEEP &&
            wls_is_ordinary_wait(proposal->editor, operation) &&
            state->cfg->blocks[wls_block_of(state->cfg, i)].rank != WLS_NONE) {
            state->sites[i] = WLS_NEW(proposal->editor->scratch, site);
            any = true;
        }
    }
    return any;
}

static wls_status solve(merger *state, const wls_editor *editor)
{
    const wls_cfg *cfg = state->cfg;
    state->loops = *wls_loops_of(wls_analyses_of(cfg));
    state->made = WLS_NEW_RAW(editor->scratch, effects, cfg->function->instruction_count);
    for (uint32_t i = 0; i < cfg->function->instruction_count; i++)
        state->made[i] = effects_of(cfg, i);
    state->at_end = WLS_NEW_ARRAY(editor->scratch, future, cfg->block_count);
    for (uint32_t block = 0; block < cfg->block_count; block++)
        if (wls_runs_off_end(cfg, block))
            state->at_end[block] = (future){{ALL_SGPRS, ALL_SGPRS, ALL_SGPRS}, ALL_SGPRS};
    wls_dataflow reads = {.name = "search for scalar reads",
                          .context = state,
                          .backward = true,
                          .transfer = look_ahead,
                          .join = join_futures};
    WLS_TRY(wls_solve(cfg, &reads, editor->scratch, editor->error));

    state->at_start = WLS_NEW_ARRAY(editor->scratch, past, cfg->block_count);
    state->at_start[0].reached = true;
    for (int field = 0; editor->ways_in.start_is_open && field < FIELD_COUNT; field++)
        state->at_start[0].unwaited[field] = ALL_SGPRS;
    wls_dataflow deferrals = {.name = "merging of waits",
                              .context = state,
                              .transfer = carry_deferred,
                              .join = join_pasts};
    return wls_solve(cfg, &deferrals, editor->scratch, editor->error);
}

wls_status wls_propose_merging(wls_proposal *proposal)
{
    static const wls_reason reason = {.purpose = WLS_FOR_MERGING};
    const wls_editor *editor = proposal->editor;
    merger state = {.cfg = &proposal->edits.draft->cfg};
    const wls_function *function = state.cfg->function;
    state.sites = WLS_NEW_ARRAY(editor->scratch, site *, function->instruction_count);
    if (!find_sites(&state, proposal))
        return WLS_OK;
    WLS_TRY(solve(&state, editor));
    if (wls_target_in(&function->target, WAITS_AT_READS))
        merge_upward(&state, proposal);
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (state.sites[i])
            wls_set_wait(editor, &proposal->edits, i, &state.sites[i]->wait, &reason);
    return WLS_OK;
}
