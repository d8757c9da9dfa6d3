/* A flag that may be seen before the data that it announces.
 *
 * A flag is a constant that one lane or one wave of the group stores or adds after a barrier, or
 * that all store coherently to one address. From each, this walks back to the barriers before it,
 * and on to the stores before those. */
#include "analysis/conditions.h"
#include "analysis/lane_values.h"
#include "base/bits.h"
#include "check/fences/memory_model.h"
#include "check/fences/parts.h"
#include "ir/launch.h"

enum {
    MOST_CANDIDATES = 64,  /* in one function */
    FARTHEST_MOVE = 512,   /* instructions from a constant's v_mov to its store */
    FARTHEST_ELECTION = 8, /* blocks from a branch on the wave's number to the flag */
    WAY_VARIANTS = 8,
};

/* ---- What is a flag ---- */

/* These add or take one, and their data is only where the count wraps. */
static bool counts_by_one(const wls_operation *operation)
{
    const char *name = wls_mnemonic_name(operation->mnemonic);
    return strstr(name, "atomic_inc") || strstr(name, "atomic_dec");
}

/* Saves asking for the value of data that was plainly computed. */
static bool may_be_constant(const wls_function *function, uint32_t store, wls_registers data)
{
    uint32_t first = store - WLS_MIN(store, FARTHEST_MOVE);
    for (uint32_t at = store; at-- > first;) {
        const wls_operation *operation = wls_operation_at(function, at);
        if (wls_find_use(operation, WLS_WRITE, (wls_registers){data.first, 1}))
            return strstr(wls_mnemonic_name(operation->mnemonic), "_mov") != NULL ||
                   operation->encoding == WLS_VOPD;
    }
    return true;
}

/* Compilers turn an atomic add of a constant into one lane's add of it times the running lanes. */
static bool is_constant_for_each_lane(const wls_term *term)
{
    switch (term->form.kind) {
    case WLS_TERM_ADD:
    case WLS_TERM_MULTIPLY:
        return is_constant_for_each_lane(term->form.operands[0]) &&
               is_constant_for_each_lane(term->form.operands[1]);
    case WLS_TERM_MASKED:
        return is_constant_for_each_lane(term->form.operands[0]);
    default:
        return term->form.kind == WLS_TERM_CONSTANT || term->form.kind == WLS_TERM_COUNT_ONES;
    }
}

enum {
    FROM_IDS = 1 << 0,
    FROM_ELSEWHERE = 1 << 1,
};

/* What a term is made of, besides constants and the group's size. */
static unsigned sources_of(const wls_term *term, unsigned depth)
{
    /* The low bits of an id are the lane's number, of which every wave has all. */
    if (wls_has_constant(term, WLS_TERM_AND) && wls_constant_in(term) < WLS_MOST_LANES &&
        term->form.operands[0]->form.kind == WLS_TERM_ENTRY)
        return FROM_ELSEWHERE;
    switch (term->form.kind) {
    case WLS_TERM_ENTRY:
        return wls_is_vector(term->form.low) ? FROM_IDS : FROM_ELSEWHERE;
    case WLS_TERM_ANYTHING:
    case WLS_TERM_LANE:
    case WLS_TERM_RESULT:
    case WLS_TERM_MERGE:
        return FROM_ELSEWHERE;
    case WLS_TERM_READ_FIRST:
    case WLS_TERM_MASKED:
        return depth ? sources_of(term->form.operands[0], depth - 1) : FROM_ELSEWHERE;
    default:
        break;
    }
    unsigned sources = 0;
    for (unsigned i = 0; i < WLS_TERM_OPERANDS && term->form.operands[i]; i++)
        sources |= depth ? sources_of(term->form.operands[i], depth - 1) : FROM_ELSEWHERE;
    return sources;
}

typedef enum election {
    EVERYONE,
    SOME_BY_ID,
    ONE_BY_ID,
} election;

/* Whom a mask, or the condition that makes it, singles out. */
static election election_by(const wls_term *term, unsigned depth)
{
    wls_term *const *operands = term->form.operands;
    switch (depth ? term->form.kind : WLS_TERM_ANYTHING) {
    case WLS_TERM_AND: {
        election left = election_by(operands[0], depth - 1);
        election right = election_by(operands[1], depth - 1);
        return WLS_MAX(left, right);
    }
    case WLS_TERM_XOR:
        return wls_has_constant(term, WLS_TERM_XOR) && election_by(operands[0], depth - 1)
                   ? SOME_BY_ID
                   : EVERYONE;
    case WLS_TERM_BALLOT:
        return election_by(operands[0], depth - 1);
    case WLS_TERM_WITHIN:
        if (operands[0]->form.is_wide || operands[0]->form.kind == WLS_TERM_BALLOT ||
            (operands[0]->form.kind == WLS_TERM_AND && !operands[0]->varies &&
             election_by(operands[0], depth - 1)))
            return election_by(operands[0], depth - 1) ? SOME_BY_ID : EVERYONE;
        if (sources_of(operands[0], WLS_TERM_DEPTH) != FROM_IDS)
            return EVERYONE;
        return term->form.low == term->form.high &&
                       (operands[0]->form.kind != WLS_TERM_ORDER || term->form.low == WLS_SAME) &&
                       operands[0]->form.kind != WLS_TERM_SIGNED_ORDER
                   ? ONE_BY_ID
                   : SOME_BY_ID;
    default:
        return EVERYONE;
    }
}

static election election_of_lanes(wls_values *values, wls_point point)
{
    const wls_term *exec = wls_exec_at(values, point);
    bool is_first_lane =
        exec->form.kind == WLS_TERM_PAIR
            ? wls_term_is(exec->form.operands[0], 1) && wls_term_is(exec->form.operands[1], 0)
            : !exec->form.is_wide && wls_term_is(exec, 1);
    return is_first_lane ? ONE_BY_ID : election_by(exec, WLS_TERM_DEPTH);
}

static bool follows_branch_on_wave(const wls_fence_check *check, uint32_t block)
{
    const wls_cfg *cfg = check->cfg;
    wls_values *values = wls_fence_values(check);
    for (unsigned i = 0; i < FARTHEST_ELECTION && cfg->blocks[block].incoming_count == 1; i++) {
        const wls_edge *edge = wls_incoming(cfg, block, 0);
        const wls_term *condition = wls_edge_condition(values, edge);
        if (condition && election_by(condition, WLS_TERM_DEPTH))
            return true;
        block = edge->from;
    }
    return false;
}

static bool has_one_address(wls_values *values, wls_point point, const wls_operation *operation)
{
    const wls_operand *address = wls_find_operand(operation, WLS_ROLE_ADDRESS);
    return !address || address->kind != WLS_OPERAND_REGISTERS ||
           !wls_value_at(values, point, address->registers.first)->varies;
}

static bool holds_constant(const wls_fence_check *check, wls_point point, wls_registers data)
{
    const wls_operation *operation = wls_operation_at(check->function, point.instruction);
    const wls_term *value = wls_value_at(wls_fence_values(check), point, data.first);
    /* A plain store of zero starts a sum or a count more often than it announces anything. */
    bool is_plain =
        !wls_has(operation, WLS_IS_ATOMIC) && !wls_is_coherent(&check->function->target, operation);
    return is_constant_for_each_lane(value) && !(is_plain && wls_term_is(value, 0));
}

/* Whether it goes to one word, and not once from each wave: a wave that counts itself in can wait
 * for its own stores. */
static bool speaks_for_group(const wls_fence_check *check, wls_point point)
{
    const wls_operation *operation = wls_operation_at(check->function, point.instruction);
    wls_values *values = wls_fence_values(check);
    election lanes = wls_has(operation, WLS_IS_VMEM) ? election_of_lanes(values, point) : EVERYONE;
    bool is_coherent_store =
        !wls_has(operation, WLS_IS_ATOMIC) && wls_is_coherent(&check->function->target, operation);
    return lanes == ONE_BY_ID ||
           (has_one_address(values, point, operation) &&
            (lanes || is_coherent_store || follows_branch_on_wave(check, point.block)));
}

/* Data that the whole group stores. A barrier before it is not the one that a flag follows. */
static bool is_group_store(const wls_fence_check *check, wls_point point)
{
    const wls_operation *operation = wls_operation_at(check->function, point.instruction);
    wls_values *values = wls_fence_values(check);
    return wls_is_global_access(operation) && wls_has(operation, WLS_STORES) &&
           !has_one_address(values, point, operation) && !election_of_lanes(values, point);
}

/* ---- What comes before it ---- */

typedef struct way_back {
    uint32_t block, end;
    uint32_t barrier; /* the one nearest to the flag, once the way has crossed it; or WLS_NONE */
    bool is_written_back;
    bool is_released; /* between the barrier and the flag, for the whole group */
} way_back;

typedef struct flag_search {
    wls_fence_check *check;
    wls_point flag;
    wls_reach reach;
    bool needs_write_back;
    WLS_LIST(way_back) ways;
    uint64_t *seen; /* a bit for each block and each variant of a way */
    /* What was found; WLS_NONE if nothing. */
    uint32_t barrier, store_in_flight, cached_store;
} flag_search;

/* Up to gfx950 a workgroup's accesses pass through one cache in order, so LLVM lets one wave's
 * release after a barrier stand for them all. */
static bool releases_whole_group(const flag_search *search, const wls_operation *operation)
{
    const wls_function *function = search->check->function;
    if (!wls_target_in(&function->target, WLS_GCN) || wls_group_spans_caches(function))
        return false;
    if (wls_needs_write_back(&function->target, WLS_REACHES_AGENT))
        return wls_is_write_back(operation);
    return operation->wait && wls_waits_for_zero(operation->wait, WLS_CNT_LOAD);
}

static bool stays_in_cache(const flag_search *search, const wls_operation *operation)
{
    const wls_operand *address = wls_find_operand(operation, WLS_ROLE_ADDRESS);
    return wls_is_global_access(operation) && wls_has(operation, WLS_STORES) &&
           !wls_has(operation, WLS_IS_ATOMIC) && address &&
           address->kind == WLS_OPERAND_REGISTERS &&
           wls_reach_of(&search->check->function->target, operation) < search->reach;
}

/* Sets `*goes_on` if the way reaches the top of its block with something still to look for. */
static wls_status follow_way(flag_search *search, way_back *way, bool *goes_on)
{
    const wls_function *function = search->check->function;
    *goes_on = false;
    for (uint32_t at = way->end; at-- > search->check->cfg->blocks[way->block].first;) {
        const wls_operation *operation = wls_operation_at(function, at);
        bool has_crossed = way->barrier != WLS_NONE;
        way->is_written_back |= wls_is_write_back(operation) &&
                                wls_reach_of(&function->target, operation) >= search->reach;
        way->is_released |= !has_crossed && releases_whole_group(search, operation);
        if (wls_has(operation, WLS_IS_CALL) || (has_crossed && way->is_written_back) ||
            (!has_crossed && way->block != search->flag.block &&
             is_group_store(search->check, (wls_point){way->block, at})))
            return WLS_OK;
        if (has_crossed && stays_in_cache(search, operation)) {
            search->cached_store = at;
            return WLS_OK;
        }
        if (!has_crossed && wls_arrives_at_barrier(operation)) {
            search->barrier = way->barrier = at;
            if (!way->is_released)
                WLS_TRY(wls_find_store_in_flight(search->check, at, &search->store_in_flight));
            if (search->store_in_flight != WLS_NONE || !search->needs_write_back)
                return WLS_OK;
        }
    }
    *goes_on = true;
    return WLS_OK;
}

static void branch_out(flag_search *search, way_back way)
{
    const wls_cfg *cfg = search->check->cfg;
    size_t variant = (way.barrier != WLS_NONE) * 4u + way.is_released * 2u + way.is_written_back;
    for (uint32_t i = 0; i < cfg->blocks[way.block].incoming_count; i++) {
        const wls_edge *edge = wls_incoming(cfg, way.block, i);
        size_t bit = (size_t)edge->from * WAY_VARIANTS + variant;
        if (wls_retreats(cfg, edge) || wls_has_bit(search->seen, bit))
            continue;
        wls_set_bit(search->seen, bit);
        way_back further = way;
        further.block = edge->from;
        further.end = cfg->blocks[edge->from].end;
        WLS_PUSH(search->check->pass->scratch, &search->ways, further);
    }
}

static wls_finding *report(const flag_search *search, wls_fence_rule_id rule, uint32_t store)
{
    wls_finding *finding = wls_add_finding(search->check->pass, &wls_fence_rules[rule], WLS_WARNING,
                                           search->flag.block, search->flag.instruction);
    finding->producer = store;
    finding->consumer_note = "one constant for the whole group, so it looks like a flag";
    return finding;
}

static void report_too_early(const flag_search *search)
{
    wls_finding *finding = report(search, WLS_FENCE_FLAG_TOO_EARLY, search->store_in_flight);
    finding->message = "this flag may be seen before the stores of the group's other waves";
    finding->producer_note = "still in flight at the barrier";
    finding->barrier = search->barrier;
    finding->barrier_note = "does not wait for stores";
    finding->cure = (wls_cure){.kind = WLS_CURE_WAIT, .elsewhere = true, .place = search->barrier};
    wls_wait_require(&finding->cure.wait, wls_store_counter(&search->check->function->target), 0);
}

static void report_no_write_back(const flag_search *search)
{
    wls_finding *finding = report(search, WLS_FENCE_NO_WRITE_BACK, search->cached_store);
    finding->message =
        search->reach == WLS_REACHES_SYSTEM
            ? "this flag reaches the host and other GPUs, but the data before it may still be in a "
              "cache"
            : "this flag reaches the whole GPU, but the data before it may still be in a cache";
    finding->producer_note = "does not reach as far, and nothing writes the cache back";
    finding->cure =
        (wls_cure){.kind = WLS_CURE_INSERT,
                   .text = wls_write_back_text(&search->check->function->target, search->reach)};
}

static bool may_have_two_waves(const wls_function *function)
{
    wls_workgroup group = wls_workgroup_of(function);
    return group.origin == WLS_SIZE_UNKNOWN || group.workitems > function->target.wave_size;
}

/* `cured` is the barrier of the last finding, whose cure will do for every flag after it. */
static wls_status check_flag(wls_fence_check *check, wls_point flag, uint32_t *cured)
{
    const wls_target *target = &check->function->target;
    wls_reach reach = wls_reach_of(target, wls_operation_at(check->function, flag.instruction));
    flag_search search = {
        .check = check,
        .flag = flag,
        .reach = reach,
        .needs_write_back = wls_needs_write_back(target, reach),
        .seen = wls_new_bits(check->pass->scratch, (size_t)check->cfg->block_count * WAY_VARIANTS),
        .store_in_flight = WLS_NONE,
        .cached_store = WLS_NONE,
    };
    WLS_PUSH(check->pass->scratch, &search.ways,
             (way_back){flag.block, flag.instruction, .barrier = WLS_NONE});
    while (search.ways.count && search.store_in_flight == WLS_NONE) {
        way_back way = search.ways.items[--search.ways.count];
        bool goes_on;
        WLS_TRY(follow_way(&search, &way, &goes_on));
        if (goes_on)
            branch_out(&search, way);
    }
    if (search.barrier == *cured ||
        (search.store_in_flight == WLS_NONE && search.cached_store == WLS_NONE))
        return WLS_OK;
    if (search.store_in_flight == WLS_NONE)
        report_no_write_back(&search);
    else if (may_have_two_waves(check->function))
        report_too_early(&search);
    *cured = search.barrier;
    return WLS_OK;
}

wls_status wls_check_flags(wls_fence_check *check, const wls_points *stores)
{
    uint32_t cured = WLS_NONE;
    for (uint32_t i = 0, tried = 0; i < stores->count && tried < MOST_CANDIDATES; i++) {
        wls_point point = stores->items[i];
        const wls_operation *operation = wls_operation_at(check->function, point.instruction);
        const wls_operand *data = wls_find_operand(operation, WLS_ROLE_DATA);
        bool counts = counts_by_one(operation);
        if (!data || data->kind != WLS_OPERAND_REGISTERS ||
            !(counts || may_be_constant(check->function, point.instruction, data->registers)))
            continue;
        tried++;
        if ((counts || holds_constant(check, point, data->registers)) &&
            speaks_for_group(check, point))
            WLS_TRY(check_flag(check, point, &cured));
    }
    return WLS_OK;
}
