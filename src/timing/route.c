/* Without its back edges the graph is acyclic, so the best way through a loop or the function is
 * one pass over its blocks in reverse order. A way that meets an inner loop's header first goes
 * round that loop for all but its last trip, and then carries on through it to an exit. Loops are
 * planned innermost first. */
#include "timing/route.h"

#include "timing/placement.h"

enum {
    /* Instructions that a loop runs in order to settle. */
    USUAL_SETTLING = 384,
    MOST_SETTLING = 4096,
    LEAST_SETTLING = 64,
    SETTLING_BUDGET = 1 << 19, /* over all loops and waves */
    HUGE_TRIP = 8192,
    PERIOD = 12, /* a window of so many trips holds a whole number of any short cycle */
};

/* More executions than this could overflow a count of clocks. */
#define MOST_EXECUTED 1e12

/* ---- Subroutines ------------------------------------------------------------------------- */

static bool calls_subroutine(const wls_instruction *instruction)
{
    return wls_has(instruction->operation, WLS_IS_CALL) && instruction->flow == WLS_FLOW_LOCAL;
}

const wls_cfg *wls_without_subroutines(const wls_cfg *cfg, wls_arena *keep, wls_arena *scratch)
{
    const wls_function *function = cfg->function;
    uint32_t count = function->instruction_count, first = 0;
    while (first < count && !calls_subroutine(&function->instructions[first]))
        first++;
    if (first == count)
        return cfg;

    wls_function *flat = WLS_COPY(keep, wls_function, function, 1);
    flat->instructions = WLS_COPY(keep, wls_instruction, function->instructions, count);
    for (uint32_t i = first; i < count; i++)
        if (calls_subroutine(&flat->instructions[i]))
            flat->instructions[i].flow = WLS_FLOW_CALL;
    wls_jump *jumps = WLS_NEW_ARRAY(keep, wls_jump, function->jump_count);
    flat->jumps = jumps;
    flat->jump_count = 0;
    for (uint32_t i = 0; i < function->jump_count; i++)
        if (!calls_subroutine(&function->instructions[function->jumps[i].from]))
            jumps[flat->jump_count++] = function->jumps[i];
    wls_cfg *result = WLS_NEW(keep, wls_cfg);
    wls_build_cfg(flat, keep, scratch, result);
    return result;
}

/* ---- Repeating a way --------------------------------------------------------------------- */

/* How many trips to write out: some to settle, and a window to measure. */
typedef struct sample {
    uint64_t head, window;
} sample;

static sample sample_for(const wls_planner *planner, const wls_way *way)
{
    uint64_t trips = planner->settling / way->stop_count;
    if (trips >= PERIOD)
        return (sample){trips, trips - trips % PERIOD};
    /* Waves drift against each other, so several need a longer window than one does. */
    uint64_t least = planner->waves > 1 ? 6 : 2;
    /* Each level of a nest multiplies the route's length, and its inner loops have settled. */
    if (way->stop_count > (way->has_trips ? planner->settling : HUGE_TRIP))
        return (sample){1, 1};
    return (sample){WLS_MAX(trips, 2), WLS_MAX(trips - trips % 2, least)};
}

static wls_status append_trips(const wls_planner *planner, wls_way *whole, const wls_way *way,
                               uint64_t count, uint64_t weight, wls_error *error)
{
    whole->has_trips = true;
    whole->stop_count += count * way->stop_count;
    whole->executed += (double)(count * weight) * way->executed;
    if (whole->executed > MOST_EXECUTED)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "with these trip counts a wave runs over 10^12 instructions");
    if (whole->stop_count * planner->waves > WLS_MOST_RECORDS)
        return wls_fail(error, WLS_ERR_LIMIT,
                        "over %d instructions to simulate; choose fewer waves, trips or lines",
                        WLS_MOST_RECORDS);
    for (uint64_t trip = 0; trip < count; trip++) {
        for (uint32_t i = 0; i < way->legs.count; i++) {
            wls_leg leg = way->legs.items[i];
            leg.weight *= weight;
            leg.ends_trip |= i + 1 == way->legs.count;
            WLS_PUSH(planner->scratch, &whole->legs, leg);
        }
    }
    return WLS_OK;
}

static wls_status append_repeated(const wls_planner *planner, wls_way *whole, const wls_way *way,
                                  uint64_t trips, wls_error *error)
{
    if (trips == 0)
        return WLS_OK;
    sample size = sample_for(planner, way);
    if (trips < size.head + 2 * size.window)
        return append_trips(planner, whole, way, trips, 1, error);
    uint64_t rest = trips - size.head;
    WLS_TRY(append_trips(planner, whole, way, size.head + rest % size.window, 1, error));
    return append_trips(planner, whole, way, size.window, rest / size.window, error);
}

/* ---- Choosing a way ---------------------------------------------------------------------- */

typedef struct choice {
    double executed;      /* from this block to the way's end */
    const wls_edge *edge; /* NULL at an exit */
    uint32_t wanted;      /* loops on that way */
    bool is_open;         /* its own edge can be taken */
    bool arrives;         /* at a proper end, rather than in a loop with no exit */
} choice;

/* The loop that a way through `region` goes round on reaching the block, or WLS_NONE. */
static uint32_t loop_entered(const wls_planner *planner, uint32_t region, uint32_t block)
{
    uint32_t loop = planner->loops->innermost[block];
    return loop != region && wls_is_loop_header(planner->loops, block) ? loop : WLS_NONE;
}

static bool is_better(const wls_planner *planner, const choice *a, const choice *b)
{
    if (!b->edge || a->arrives != b->arrives)
        return !b->edge || a->arrives;
    if (a->is_open != b->is_open)
        return a->is_open;
    if (a->wanted != b->wanted && !planner->shortest)
        return a->wanted > b->wanted;
    if (a->executed == b->executed)
        return a->edge->kind == WLS_EDGE_NOT_TAKEN;
    return (a->executed < b->executed) == planner->shortest;
}

/* Whether the function can end after this block, by running off its end if in no other way. */
static bool is_exit(const wls_cfg *cfg, uint32_t block)
{
    const wls_block *at = &cfg->blocks[block];
    return at->edge_count == 0 || (at->end == cfg->function->instruction_count &&
                                   wls_falls_through(wls_operation_at(cfg->function, at->end - 1)));
}

static void choose(const wls_planner *planner, uint32_t region, uint32_t block, choice *choices)
{
    const wls_cfg *cfg = planner->cfg;
    choice best = {0};
    for (uint32_t i = 0; i < cfg->blocks[block].edge_count; i++) {
        const wls_edge *edge = wls_outgoing(cfg, block, i);
        bool is_closed = planner->is_closed && planner->is_closed[edge - cfg->edges];
        choice option = {.edge = edge, .is_open = !is_closed, .arrives = true};
        if (region == WLS_NONE || edge->to != planner->loops->loops[region].header) {
            if (wls_retreats(cfg, edge) ||
                (region != WLS_NONE && !wls_loop_holds(planner->loops, region, edge->to)))
                continue;
            option.executed = choices[edge->to].executed;
            option.wanted = choices[edge->to].wanted;
            option.arrives = choices[edge->to].arrives;
        }
        if (is_better(planner, &option, &best))
            best = option;
    }
    if (region == WLS_NONE && !best.arrives && is_exit(cfg, block))
        best = (choice){.arrives = true};
    best.executed += cfg->blocks[block].end - cfg->blocks[block].first;
    uint32_t loop = loop_entered(planner, region, block);
    if (loop != WLS_NONE) {
        best.executed += (double)(planner->trips[loop] - 1) * planner->rounds[loop].executed;
        best.wanted += planner->is_wanted[loop];
    }
    choices[block] = best;
}

static wls_status follow_choices(const wls_planner *planner, uint32_t region, uint32_t start,
                                 const choice *choices, wls_way *way, wls_error *error)
{
    for (uint32_t block = start;;) {
        uint32_t loop = loop_entered(planner, region, block);
        if (loop != WLS_NONE)
            WLS_TRY(append_repeated(planner, way, &planner->rounds[loop], planner->trips[loop] - 1,
                                    error));
        const wls_edge *edge = choices[block].edge;
        bool taken = edge && (edge->kind == WLS_EDGE_TAKEN || edge->kind == WLS_EDGE_JUMP);
        uint32_t size = planner->cfg->blocks[block].end - planner->cfg->blocks[block].first;
        WLS_PUSH(planner->scratch, &way->legs, (wls_leg){1, block, taken, false});
        way->stop_count += size;
        way->executed += size;
        if (!edge || edge->to == start)
            return WLS_OK;
        block = edge->to;
    }
}

typedef WLS_LIST(uint32_t) block_list;

/* For each loop, its blocks from last to first. */
static block_list *list_members(const wls_planner *planner)
{
    const wls_loops *loops = planner->loops;
    block_list *members = WLS_NEW_ARRAY(planner->scratch, block_list, loops->count);
    for (uint32_t rank = planner->cfg->reachable_count; rank-- > 0;) {
        uint32_t block = planner->cfg->order[rank];
        for (uint32_t loop = loops->innermost[block]; loop != WLS_NONE;
             loop = loops->loops[loop].parent)
            WLS_PUSH(planner->scratch, &members[loop], block);
    }
    return members;
}

wls_status wls_plan_routes(wls_planner *planner, wls_error *error)
{
    const wls_cfg *cfg = planner->cfg;
    const wls_loops *loops = planner->loops;
    for (uint32_t loop = 0; loop < loops->count; loop++)
        if (loops->loops[loop].depth > WLS_DEEPEST_NEST)
            return wls_fail(error, WLS_ERR_LIMIT, "loops are nested over %d deep",
                            WLS_DEEPEST_NEST);
    uint32_t share = SETTLING_BUDGET / planner->waves / (loops->count + 1);
    uint32_t wanted = WLS_MIN(WLS_MAX(2 * planner->latency, USUAL_SETTLING), MOST_SETTLING);
    planner->settling = WLS_MAX(WLS_MIN(share, wanted), LEAST_SETTLING);
    planner->through = (wls_way){0};
    planner->rounds = WLS_NEW_ARRAY(planner->scratch, wls_way, loops->count);

    choice *choices = WLS_NEW_ARRAY(planner->scratch, choice, cfg->block_count);
    const block_list *members = list_members(planner);
    for (uint32_t loop = loops->count; loop-- > 0;) {
        for (uint32_t i = 0; i < members[loop].count; i++)
            choose(planner, loop, members[loop].items[i], choices);
        WLS_TRY(follow_choices(planner, loop, loops->loops[loop].header, choices,
                               &planner->rounds[loop], error));
    }
    for (uint32_t rank = cfg->reachable_count; rank-- > 0;)
        choose(planner, WLS_NONE, cfg->order[rank], choices);
    return follow_choices(planner, WLS_NONE, 0, choices, &planner->through, error);
}

/* ---- Writing it out ---------------------------------------------------------------------- */

bool wls_is_one_trip(const wls_function *function)
{
    const wls_operation *last = wls_operation_at(function, function->instruction_count - 1);
    if (!function->executed_order || !wls_has(last, WLS_IS_BRANCH))
        return false;
    /* A label that is not there may be anywhere, and the top of the stretch is the likeliest. */
    return wls_branch_distance(last) < 0 ||
           wls_find_operand(last, WLS_ROLE_TARGET)->kind == WLS_OPERAND_SYMBOL;
}

/* For a branch that has no edge in the graph. Most backward ones close a loop, and are taken. */
static bool is_likely_taken(const wls_function *function, uint32_t instruction)
{
    const wls_operation *operation = wls_operation_at(function, instruction);
    if (!wls_has(operation, WLS_IS_CONDITIONAL))
        return wls_has(operation, WLS_IS_BRANCH | WLS_IS_CALL | WLS_IS_JUMP);
    return function->executed_order &&
           (wls_branch_distance(operation) < 0 || wls_skips_code(function, instruction) ||
            (instruction + 1 == function->instruction_count && wls_is_one_trip(function)));
}

static void write_out(const wls_planner *planner, const wls_way *way, wls_route *route)
{
    wls_stop *stops = WLS_NEW_RAW(planner->scratch, wls_stop, way->stop_count);
    *route = (wls_route){.stops = stops, .length = (uint32_t)way->stop_count};
    for (const wls_leg *leg = way->legs.items; leg < way->legs.items + way->legs.count; leg++) {
        const wls_block *block = &planner->cfg->blocks[leg->block];
        for (uint32_t i = block->first; i < block->end; i++)
            *stops++ =
                (wls_stop){leg->weight, i, is_likely_taken(planner->cfg->function, i), false};
        stops[-1].taken |= leg->taken;
        stops[-1].ends_trip = leg->ends_trip;
    }
}

wls_status wls_route_along(const wls_planner *planner, const wls_way *way, uint64_t times,
                           wls_route *route, wls_error *error)
{
    /* The last trip is written out, so that the waves finish as they really would. */
    wls_way whole = {0};
    WLS_TRY(append_repeated(planner, &whole, way, times - 1, error));
    WLS_TRY(append_trips(planner, &whole, way, 1, 1, error));
    write_out(planner, &whole, route);
    return WLS_OK;
}

wls_status wls_steady_route(const wls_planner *planner, const wls_way *way, wls_route *route,
                            wls_error *error)
{
    sample size = sample_for(planner, way);
    wls_way whole = {0};
    WLS_TRY(append_trips(planner, &whole, way, size.head + size.window + 1, 1, error));
    write_out(planner, &whole, route);
    route->from = (uint32_t)(size.head * way->stop_count);
    route->to = (uint32_t)((size.head + size.window) * way->stop_count);
    route->trips = (uint32_t)size.window;
    return WLS_OK;
}
