/* A round drives the tracker to a fixed point, making at each instruction the wait that it needs.
 * That is always safe, but not always least: on its first trip through a loop, a round lets events
 * past a wait that it later strengthens, and the blocks beyond never forget them. So the next round
 * starts afresh with the last one's waits taken as made, and keeps only what is still needed. When
 * two rounds agree, each wait is exactly what its own instruction needs, given all the others.
 *
 * Waits within loops are then tried on the edges that enter those loops, and stay there if the
 * instruction no longer needs its own.
 *
 * The rounds are limited in number. If they run out, the waits that the last one assumed are kept
 * with those that it found, which is safe. */
#include "rewrite/plan.h"

#include "analysis/analyses.h"
#include "base/bits.h"
#include "check/waits/tracker.h"
#include "ir/dataflow.h"
#include "rewrite/bounds.h"
#include "rewrite/place.h"
#include "rewrite/preheader.h"

enum {
    MOST_ROUNDS = 6,
};

/* An instruction that has needed a wait in some round. */
typedef struct site {
    uint32_t instruction;
    wls_wait assumed, needed;
} site;

typedef struct need {
    uint32_t instruction;
    wls_wait wait;
} need;

/* One counter of a site's wait, tried before one of the loops around it. */
typedef struct hoist {
    uint32_t site, loop;
    wls_counter_id counter;
    bool used, withdrawn;
} hoist;

typedef struct block_state {
    wls_wait_state pending;
    wls_counter_bounds bounds;
    WLS_LIST(need) needs; /* on the latest visit */
    bool visited;
} block_state;

typedef WLS_LIST(uint32_t) indices;

typedef struct planner {
    const wls_editor *editor;
    const wls_plan_request *request;
    const wls_cfg *cfg; /* the draft's own graph, which has the loops */
    wls_arena *arena;
    wls_tracker *tracker;
    wls_event_model model;
    wls_counter_bounds
        bounds; /* the working state, with the tracker's; kept only if doubts are heeded */
    block_state *blocks;
    bool revised; /* some block's needs changed between two visits */

    WLS_LIST(site) sites;
    uint32_t *site_of; /* for each instruction: its index + 1, or 0 */

    wls_loops loops;
    WLS_LIST(hoist) hoists; /* each site's and counter's together, innermost loop first */
    indices *hoists_of;     /* for each loop; NULL until hoists are tried */
    wls_wait *on_edge;      /* for each edge of `paths`, on its latest join */
    wls_wait_state block_end, loop_entry;
} planner;

/* ---- One round --------------------------------------------------------------------------- */

static void make_wait(planner *plan, const wls_wait *wait)
{
    wls_tracker_wait(plan->tracker, wait);
    wls_lower_bounds(&plan->bounds, wait);
}

/* The part of a wait that is within the limit, and that would have an effect. */
static wls_wait restrain(const planner *plan, const wls_wait *wait, const wls_wait *limit)
{
    wls_wait kept = {0};
    for (wls_counter_id counter = 0; limit && counter < WLS_FIRST_DEPCTR; counter++) {
        unsigned count = WLS_MAX(wait->count[counter], limit->count[counter]);
        if (wls_waits_for(wait, counter) && wls_waits_for(limit, counter) &&
            count < plan->bounds.of[counter])
            wls_wait_require(&kept, counter, count);
    }
    return kept;
}

/* What the working state needs for an instruction, if the wait stands at `place`. */
static bool find_need(planner *plan, uint32_t instruction, uint32_t place, const wls_wait *due,
                      wls_wait *wait)
{
    const wls_plan_request *request = plan->request;
    wls_needs needs;
    bool reworded = request->edits->at[instruction] != NULL;
    bool any = !reworded && wls_tracker_needs(plan->tracker, instruction, &needs) &&
               (needs.required.counters || due || request->heeds_doubts);
    if (!any && !due)
        return false;
    *wait = any ? needs.cautious : (wls_wait){0};
    if (due)
        wls_wait_combine(wait, due);
    if (request->limits)
        *wait = restrain(plan, wait, request->limits[place]);
    else if (due && !any && request->heeds_doubts)
        *wait = restrain(plan, due, due);
    return wait->counters != 0;
}

static void record_need(planner *plan, block_state *block, uint32_t nth, need found)
{
    if (nth == block->needs.count) {
        WLS_PUSH(plan->arena, &block->needs, found);
        plan->revised |= block->visited;
        return;
    }
    need *old = &block->needs.items[nth];
    plan->revised |=
        old->instruction != found.instruction || !wls_waits_equal(&old->wait, &found.wait);
    *old = found;
}

static void step(planner *plan, uint32_t instruction)
{
    const wls_edit *edit = plan->request->edits->at[instruction];
    if (edit) {
        if (edit->operation)
            make_wait(plan, edit->operation->wait);
        return;
    }
    wls_tracker_step(plan->tracker, instruction);
    if (plan->request->heeds_doubts)
        wls_step_bounds(&plan->bounds, &plan->model,
                        &plan->cfg->function->instructions[instruction]);
}

static void transfer(void *context, uint32_t index)
{
    planner *plan = context;
    block_state *block = &plan->blocks[index];
    const wls_block *extent = &plan->request->paths->blocks[index];
    wls_tracker_load(plan->tracker, &block->pending);
    plan->bounds = block->bounds;
    uint32_t count = 0;
    for (uint32_t i = extent->first; i < extent->end; i++) {
        wls_wait wait;
        if (find_need(plan, i, i, plan->request->due[i], &wait)) {
            record_need(plan, block, count++, (need){i, wait});
            make_wait(plan, &wait);
        }
        if (plan->site_of[i])
            make_wait(plan, &plan->sites.items[plan->site_of[i] - 1].assumed);
        step(plan, i);
    }
    plan->revised |= count != block->needs.count;
    block->needs.count = count;
    block->visited = true;
}

/* The loop that an edge of `paths` enters at its header, or WLS_NONE. */
static uint32_t loop_entered(const planner *plan, const wls_edge *edge)
{
    const wls_block *blocks = plan->request->paths->blocks;
    uint32_t to = wls_block_of(plan->cfg, blocks[edge->to].first);
    if (!wls_is_loop_header(&plan->loops, to) ||
        plan->cfg->blocks[to].first != blocks[edge->to].first)
        return WLS_NONE;
    uint32_t loop = plan->loops.innermost[to];
    uint32_t from = wls_block_of(plan->cfg, blocks[edge->from].end - 1);
    return wls_loop_holds(&plan->loops, loop, from) ? WLS_NONE : loop;
}

static void save_state(planner *plan, wls_wait_state *state)
{
    wls_clear_wait_state(state);
    wls_tracker_join(plan->tracker, state, NULL);
}

/* Makes the waits that a loop's hoists need in the working state, and returns them as one. */
static wls_wait wait_before_loop(planner *plan, const indices *hoists, uint32_t place)
{
    wls_wait all = {0};
    save_state(plan, &plan->loop_entry);
    for (uint32_t i = 0; i < hoists->count; i++) {
        hoist *one = &plan->hoists.items[hoists->items[i]];
        if (one->withdrawn)
            continue;
        wls_wait wait;
        bool any = find_need(plan, plan->sites.items[one->site].instruction, place, NULL, &wait);
        /* Asking applied the waits that the instruction implies, which have not happened yet. */
        wls_tracker_load(plan->tracker, &plan->loop_entry);
        if (!any || !wls_waits_for(&wait, one->counter))
            continue;
        one->used = true;
        wls_wait_require(&all, one->counter, wait.count[one->counter]);
        make_wait(plan, &all);
        save_state(plan, &plan->loop_entry);
    }
    return all;
}

static bool join_working_state(planner *plan, const wls_edge *edge)
{
    block_state *to = &plan->blocks[edge->to];
    bool changed = wls_tracker_join(plan->tracker, &to->pending, edge);
    if (plan->request->heeds_doubts)
        changed |=
            wls_join_bounds(&to->bounds, &plan->bounds, wls_retreats(plan->request->paths, edge));
    return changed;
}

static bool join(void *context, const wls_edge *edge)
{
    planner *plan = context;
    const wls_cfg *paths = plan->request->paths;
    uint32_t loop = plan->hoists_of ? loop_entered(plan, edge) : WLS_NONE;
    if (loop == WLS_NONE || plan->hoists_of[loop].count == 0)
        return join_working_state(plan, edge);

    wls_counter_bounds bounds = plan->bounds;
    save_state(plan, &plan->block_end);
    plan->on_edge[edge - paths->edges] =
        wait_before_loop(plan, &plan->hoists_of[loop], paths->blocks[edge->from].end - 1);
    bool changed = join_working_state(plan, edge);
    wls_tracker_load(plan->tracker, &plan->block_end);
    plan->bounds = bounds;
    return changed;
}

static site *site_at(planner *plan, uint32_t instruction)
{
    if (!plan->site_of[instruction]) {
        WLS_PUSH(plan->arena, &plan->sites, (site){.instruction = instruction});
        plan->site_of[instruction] = plan->sites.count;
    }
    return &plan->sites.items[plan->site_of[instruction] - 1];
}

/* Leaves what each site needs in its `needed`. */
static wls_status run_round(planner *plan)
{
    const wls_cfg *paths = plan->request->paths;
    for (uint32_t i = 0; i < paths->block_count; i++) {
        block_state *block = &plan->blocks[i];
        wls_clear_wait_state(&block->pending);
        block->bounds = (wls_counter_bounds){0};
        block->needs.count = 0;
        block->visited = false;
    }
    for (uint32_t i = 0; i < plan->hoists.count; i++)
        plan->hoists.items[i].used = false;
    plan->revised = false;
    wls_tracker_enter(plan->tracker);
    wls_tracker_join(plan->tracker, &plan->blocks[0].pending, NULL);
    plan->blocks[0].bounds = wls_bounds_at_entry(paths->function);
    wls_dataflow problem = {
        .name = "planning waits", .context = plan, .transfer = transfer, .join = join};
    WLS_TRY(wls_solve(paths, &problem, plan->arena, plan->editor->error));

    for (uint32_t i = 0; i < plan->sites.count; i++)
        plan->sites.items[i].needed = (wls_wait){0};
    for (uint32_t i = 0; i < paths->block_count; i++)
        for (uint32_t j = 0; j < plan->blocks[i].needs.count; j++) {
            const need *found = &plan->blocks[i].needs.items[j];
            wls_wait_combine(&site_at(plan, found->instruction)->needed, &found->wait);
        }
    return WLS_OK;
}

/* ---- Leaving loops ----------------------------------------------------------------------- */

static bool is_silenced(const planner *plan, const site *at)
{
    return plan->request->silenced && wls_has_bit(plan->request->silenced, at->instruction);
}

/* The counters of a site's wait that might leave a loop: those that only its registers need. */
static uint32_t counters_to_hoist(const planner *plan, const site *at)
{
    const wls_plan_request *request = plan->request;
    const wls_operation *operation = wls_operation_at(plan->cfg->function, at->instruction);
    if (wls_has(operation, WLS_IS_WAIT | WLS_IS_CALL | WLS_IS_JUMP) || is_silenced(plan, at))
        return 0;
    const wls_wait *due = request->due[at->instruction];
    return at->needed.counters & WLS_MEMORY_COUNTERS & ~(due ? due->counters : 0);
}

static void propose_hoists(planner *plan)
{
    const wls_loop *loops = plan->loops.loops;
    const uint64_t *preheaders =
        wls_find_preheaders(plan->editor, plan->request->edits->draft, &plan->loops);
    plan->hoists_of = WLS_NEW_ARRAY(plan->arena, indices, plan->loops.count);
    plan->on_edge = WLS_NEW_ARRAY(plan->arena, wls_wait, plan->request->paths->edge_count);

    for (uint32_t i = 0; i < plan->sites.count; i++) {
        const site *at = &plan->sites.items[i];
        uint32_t innermost = plan->loops.innermost[wls_block_of(plan->cfg, at->instruction)];
        for (uint32_t left = counters_to_hoist(plan, at); left; left &= left - 1) {
            uint32_t loop = innermost;
            for (int n = 0; n < WLS_MOST_LOOPS_LEFT && loop != WLS_NONE;
                 n++, loop = loops[loop].parent) {
                if (!wls_has_bit(preheaders, loop))
                    continue;
                WLS_PUSH(plan->arena, &plan->hoists_of[loop], plan->hoists.count);
                WLS_PUSH(plan->arena, &plan->hoists,
                         (hoist){.site = i,
                                 .loop = loop,
                                 .counter = (wls_counter_id)__builtin_ctz(left)});
            }
        }
    }
}

/* Withdraws each hoist that a wait further in makes pointless. Says whether any of those was used,
 * in which case the round must be run again. */
static bool withdraw_hoists(planner *plan)
{
    bool changed = false, waits_further_in = false;
    for (uint32_t i = 0; i < plan->hoists.count; i++) {
        hoist *one = &plan->hoists.items[i];
        if (i == 0 || one[-1].site != one->site || one[-1].counter != one->counter)
            waits_further_in = wls_waits_for(&plan->sites.items[one->site].needed, one->counter);
        if (waits_further_in) {
            one->withdrawn = true;
            changed |= one->used;
        }
        waits_further_in |= one->used;
    }
    return changed;
}

/* ---- Rounds ------------------------------------------------------------------------------ */

/* Takes what the round needed as made in the next, and says whether that is a change. */
static bool assume_needs(planner *plan)
{
    bool changed = false;
    for (uint32_t i = 0; i < plan->sites.count; i++) {
        site *at = &plan->sites.items[i];
        changed |= !wls_waits_equal(&at->assumed, &at->needed);
        at->assumed = at->needed;
    }
    return changed;
}

/* Leaves the waits to make in each site's `assumed`. */
static wls_status settle(planner *plan)
{
    for (int round = 1; round < MOST_ROUNDS; round++) {
        /* With nothing assumed, and no block repeated or revised, no event can be stale. */
        bool fresh = plan->sites.count == 0 && plan->request->paths == plan->cfg;
        WLS_TRY(run_round(plan));
        bool withdrawn = withdraw_hoists(plan);
        if (!(assume_needs(plan) || withdrawn) || (fresh && !plan->revised))
            return WLS_OK;
    }
    WLS_TRY(run_round(plan));
    for (uint32_t i = 0; i < plan->sites.count; i++)
        wls_wait_combine(&plan->sites.items[i].assumed, &plan->sites.items[i].needed);
    return WLS_OK;
}

static void gather(planner *plan, wls_wait_plan *result)
{
    const wls_cfg *paths = plan->request->paths;
    wls_arena *keep = plan->editor->keep;
    uint32_t *after =
        WLS_NEW_ARRAY(plan->arena, uint32_t, plan->on_edge ? plan->cfg->block_count : 0);
    for (uint32_t i = 0; plan->on_edge && i < paths->edge_count; i++) {
        if (!plan->on_edge[i].counters)
            continue;
        uint32_t last = paths->blocks[paths->edges[i].from].end - 1;
        if (wls_side_of_edge(&paths->edges[i]) == WLS_BEFORE) {
            wls_wait_combine(&site_at(plan, last)->assumed, &plan->on_edge[i]);
            continue;
        }
        uint32_t *planned = &after[wls_block_of(plan->cfg, last)];
        if (!*planned) {
            WLS_PUSH(keep, result, (wls_planned_wait){last, WLS_AFTER, true, {0}});
            *planned = result->count;
        }
        wls_wait_combine(&result->items[*planned - 1].wait, &plan->on_edge[i]);
    }
    for (uint32_t i = 0; i < plan->sites.count; i++) {
        const site *at = &plan->sites.items[i];
        if (at->assumed.counters && !is_silenced(plan, at))
            WLS_PUSH(
                keep, result,
                (wls_planned_wait){at->instruction, WLS_BEFORE, !at->needed.counters, at->assumed});
    }
}

static wls_status plan_waits(planner *plan, wls_wait_plan *result)
{
    WLS_TRY(settle(plan));
    if (plan->sites.count == 0)
        return WLS_OK;
    plan->loops = *wls_loops_of(wls_analyses_of(plan->cfg));
    if (plan->loops.count)
        propose_hoists(plan);
    if (plan->hoists.count)
        WLS_TRY(settle(plan));
    gather(plan, result);
    return WLS_OK;
}

wls_status wls_plan_waits(const wls_editor *editor, const wls_plan_request *request,
                          wls_wait_plan *plan)
{
    const wls_cfg *cfg = &request->edits->draft->cfg;
    wls_tracker_options options = {
        .tracking = editor->options.tracking,
        .flat = request->limits
                    ? WLS_FLAT_DISTRUSTED
                    : wls_choose_flat_policy(cfg->function, editor->options.flat_is_global),
        .doubts = true};
    wls_arena_mark mark = wls_arena_save(editor->scratch);
    planner state = {.editor = editor, .request = request, .cfg = cfg, .arena = editor->scratch};
    state.tracker = wls_new_tracker(state.arena, request->paths, &options);
    state.blocks = WLS_NEW_ARRAY(state.arena, block_state, request->paths->block_count);
    state.site_of = WLS_NEW_ARRAY(state.arena, uint32_t, cfg->function->instruction_count);
    wls_init_event_model(&state.model, cfg->function, options.flat);
    *plan = (wls_wait_plan){0};
    wls_status status = plan_waits(&state, plan);
    wls_arena_restore(editor->scratch, mark);
    return status;
}

void wls_place_planned(const wls_editor *editor, wls_edits *edits, const wls_planned_wait *planned,
                       const wls_reason *reason)
{
    wls_cure cure = {
        .kind = WLS_CURE_WAIT, .after = planned->side == WLS_AFTER, .wait = planned->wait};
    wls_place_cure(editor, edits, planned->instruction, &cure, reason);
}
